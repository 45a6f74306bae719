"""Puts the model, its counters and its code together as a launch."""

import random
from typing import Any, Literal

from .counters import basic_counters, detailed_counters
from .device import Device
from .kernel import Kernel
from .launch import Launch
from .metrics import Metric
from .model import Execution
from .program import program_of, source_counters
from .standard_sections import BASIC_SECTIONS, DETAILED_SECTIONS

_DEFAULT_DEVICE = Device()


def profile(
    kernel: Kernel,
    device: Device = _DEFAULT_DEVICE,
    *,
    section_set: Literal["basic", "full"] = "full",
    noise: float = 0,
    rng: random.Random | None = None,
    **fields: Any,
) -> Launch:
    """The launch that a profiler would record, with any further `fields` of Launch, such as `nvtx`.

    `noise` is the relative standard deviation of its time. It is drawn from `rng`, to be repeatable.
    """
    if noise and rng is None:
        raise ValueError("noise needs a seeded rng")
    run = Execution(kernel, device, slowdown=rng.lognormvariate(0, noise) if rng else 1)
    program = program_of(run)
    full = section_set == "full"

    counters = basic_counters(run) | (detailed_counters(run) if full else {})
    metrics = [Metric(name, float(value)) for name, value in counters.items()]
    modelled: dict[str, Any] = {
        "name": kernel.name,
        "metrics": metrics + (source_counters(run, program) if full else []),
        "device": device,
        "grid": kernel.grid,
        "block": kernel.block,
        "sections": BASIC_SECTIONS + (DETAILED_SECTIONS if full else ()),
        "modules": [program.module],
    }
    return Launch(**modelled | fields)
