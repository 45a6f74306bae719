"""A PyTorch program on one host thread and one GPU, as its profiler traces it. Times are in microseconds."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .pytorch import PID, event, write_trace

US = 1000
H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3", "computeMajor": 9, "computeMinor": 0, "numSms": 132}
BF16 = "c10::BFloat16"

Shapes = Sequence[Sequence[int]]


class TorchProgram:
    def __init__(self, start_us: float = 1e6) -> None:
        self.events: list[str] = []
        self.host = self.gpu = round(start_us * US)  # when each is free again
        self.thread = PID
        self._correlation = 0

    @contextlib.contextmanager
    def _span(self, category: str, name: str, args: Mapping[str, object]) -> Iterator[None]:
        start = self.host
        self.host += US
        yield
        self.host += US
        self.events.append(event(category, name, start, self.host - start, tid=self.thread, **args))

    def range(self, name: str) -> contextlib.AbstractContextManager[None]:
        return self._span("user_annotation", name, {})

    def function(self, name: str) -> contextlib.AbstractContextManager[None]:
        """Such as "model.py(31): forward"."""
        return self._span("python_function", name, {})

    def module(self, name: str) -> contextlib.AbstractContextManager[None]:
        return self.function(f"nn.Module: {name}")

    def operator(
        self, name: str, shapes: Shapes = (), types: str | Sequence[str] = BF16, **args: object
    ) -> contextlib.AbstractContextManager[None]:
        """One type is that of all tensors. `values` are the arguments that are no tensors."""
        if isinstance(types, str):
            types = [types if shape else "Scalar" for shape in shapes]
        if shapes:
            args |= {"Input Dims": shapes, "Input type": types}
        if "values" in args:
            args["Concrete Inputs"] = args.pop("values")
        return self._span("cpu_op", name, args)

    def call(self, function: str, us: float = 4) -> int:
        """Returns its correlation."""
        self._correlation += 1
        start, self.host = self.host, self.host + round(us * US)
        self.events.append(
            event(
                "cuda_runtime",
                function,
                start,
                self.host - start,
                tid=self.thread,
                correlation=self._correlation,
            )
        )
        return self._correlation

    def ran(self, correlation: int, name: str, us: float, category: str = "kernel", **args: object) -> None:
        start = max(self.host + US, self.gpu)
        self.gpu = start + round(us * US)
        place = {
            "device": 0,
            "stream": 7,
            "correlation": correlation,
            "grid": [132, 1, 1],
            "block": [256, 1, 1],
        }
        self.events.append(event(category, name, start, self.gpu - start, tid=PID, **(place | args)))

    def launch(self, name: str, us: float, **args: object) -> None:
        self.ran(self.call("cudaLaunchKernel"), name, us, "kernel", **args)

    def run(
        self, operator: str, shapes: Shapes, kernel: str, us: float, types: str | Sequence[str] = BF16
    ) -> None:
        """An operator that launches one kernel."""
        with self.operator(operator, shapes, types):
            self.launch(kernel, us)

    def work(self, us: float) -> None:
        self.host += round(us * US)

    def synchronize(self) -> None:
        self.call("cudaDeviceSynchronize", max(self.gpu - self.host, 0) / US + 1)

    def write(self, path: Path, **top: object) -> Path:
        return write_trace(path, self.events, {"deviceProperties": [H100], **top})
