"""Python's nvtx package, with each kind of payload that it can send."""

import multiprocessing

import numpy as np
import nvtx


@nvtx.annotate("work", domain="python")
def work() -> None:
    nvtx.mark("in child", domain="python")


with nvtx.annotate("outer", domain="python", category="io", payload=7):
    nvtx.mark("float", payload=2.5)
    nvtx.mark("list", payload=[1, 2, 3])
    nvtx.mark("scalar", payload=np.array(1.5, dtype=np.float32))
    nvtx.mark("half", payload=np.array([0.5, -2], dtype=np.float16))
    nvtx.mark("text", payload=["größe", "ab"])
    nvtx.mark("empty", payload=np.array([], dtype=np.int32))
    nvtx.mark("record", payload=np.array((1, 2.5, [3, 4]), dtype=[("a", "u1"), ("b", "f8"), ("c", "i2", 2)]))
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
nvtx.end_range(nvtx.start_range("started", domain="python"))
