"""What recording an event costs its caller, beside a bare read of the clock in the same language."""

import subprocess
import timeit

import common
import profdb

EVENTS = 200_000


def main() -> None:
    with common.scratch() as folder:
        output = subprocess.check_output(
            [common.BUILD / "bin/bench_event_cost", folder / "cpp.sqlite"], text=True
        )
        costs = {what: float(ns) for what, ns in map(str.split, output.splitlines())}
        clock = costs.pop("clock")
        for what, ns in costs.items():
            common.report(
                f"C++ {what} / clock read", ns / clock, at_most=5, detail=f"{ns:.0f} ns, {clock:.0f} ns"
            )

        with profdb.EventTracing(folder / "python.sqlite") as tracing:

            def ns_per_call(statement: str) -> float:
                tracing.end_frame()
                tracing.flush()
                seconds = timeit.timeit(statement, "import time", number=EVENTS, globals={"tracing": tracing})
                return seconds / EVENTS * 1e9

            clock, value, duration, scope = common.medians(
                lambda: ns_per_call("time.monotonic_ns()"),
                lambda: ns_per_call("tracing.record('renderer', 0, 'triangles', 1000)"),
                lambda: ns_per_call("tracing.record_time_duration('renderer', 0, 'shade', 1000, 100)"),
                lambda: ns_per_call("with tracing.scope('renderer', 0, 'shade'): pass"),
            )
            assert tracing.dropped == 0
        for what, ns in (("record", value), ("record_time_duration", duration), ("scope", scope)):
            common.report(
                f"Python {what} / clock read", ns / clock, at_most=5, detail=f"{ns:.0f} ns, {clock:.0f} ns"
            )


if __name__ == "__main__":
    main()
