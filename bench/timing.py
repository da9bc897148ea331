"""Fair timing: variants take turns, so that a slow spell of the machine hits them all."""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from statistics import median
from typing import TypeVar

import torch

from ..attention.regions import Region, Stage
from .meter import Meter

Name = TypeVar("Name", bound=Hashable)
# Two characters at a quarter of the picture each.
BOXES = {"Ada": (0.0, 0.5, 0.5, 1.0), "Bo": (0.5, 0.25, 1.0, 0.75)}
STAGE: Stage = tuple(Region(name, box) for name, box in BOXES.items())


def seconds(work: Callable[[], object], device: torch.device) -> float:
    """Wall time; but on one CPU thread, that process's own time, which other programs spare."""
    alone = device.type == "cpu" and torch.get_num_threads() == 1
    clock = time.process_time if alone else time.perf_counter
    wait = torch.get_device_module(device).synchronize
    wait()
    start = clock()
    work()
    wait()
    return clock() - start


def peak_bytes(work: Callable[[], object], device: torch.device) -> int:
    """The most memory that `work` held at once, beyond what was there before."""
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        work()
        return torch.cuda.max_memory_allocated() - before
    with Meter() as meter:
        work()
    return int(meter.peak)


def interleaved(
    works: Mapping[Name, Callable[[], object]], rounds: int, device: torch.device
) -> dict[Name, list[float]]:
    times: dict[Name, list[float]] = {name: [] for name in works}
    for turn in range(rounds):
        for name in list(works)[:: -1 if turn % 2 else 1]:
            times[name].append(seconds(works[name], device))
    return times


def spread(values: Sequence[float], digits: int = 2) -> str:
    """The median, then the lowest and highest."""
    return f"{median(values):.{digits}f} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
