"""Times an external solver, leaving out its wait for a core.

CPU time alone would flatter a solver that sleeps, reads or uses a GPU, and overcharge one with threads.
Linux counts the wait in each task's `schedstat` (Documentation/scheduler/sched-stats.rst). Elsewhere it
is unknown, and taken as zero.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_SAMPLE_SECONDS = 0.02


class Usage(NamedTuple):
    """Seconds on the wall, on a core, and in the queue for one."""

    wall: float
    cpu: float
    queued: float

    @property
    def seconds(self) -> float:
        """What the wall would have shown with cores to spare. For one busy thread that is its CPU time."""
        return max(self.wall - self.queued, min(self.wall, self.cpu))


class Stopwatch:
    """Of a process and its descendants. One that served earlier runs is counted from the first sample."""

    def __init__(self, process: int, is_new: bool) -> None:
        self._process = process
        self._began = self._sampled_at = time.monotonic()
        self._has_origin = is_new
        self._last: dict[str, tuple[float, float]] = {}
        self._cpu = self._queued = 0.0

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def tick(self) -> None:
        if time.monotonic() - self._sampled_at >= _SAMPLE_SECONDS:
            self.sample()

    def sample(self) -> None:
        self._sampled_at = time.monotonic()
        now = dict(_tasks(str(self._process)))
        if not self._has_origin:
            self._last, self._has_origin = now, True
        for task, (cpu, queued) in now.items():
            cpu_before, queued_before = self._last.get(task, (0.0, 0.0))
            self._cpu += cpu - cpu_before
            self._queued += queued - queued_before
        self._last = now or self._last

    def usage(self) -> Usage:
        """As far as the samples tell."""
        return Usage(self.elapsed(), self._cpu, self._queued)

    def completed(self, counted: Usage) -> Usage:
        """`counted` has the exact CPU time. What no sample saw of it is taken to have queued alike."""
        queued = self._queued * max(1, counted.cpu / self._cpu) if self._cpu else 0
        return counted._replace(queued=max(counted.queued, queued))


def _tasks(process: str) -> Iterator[tuple[str, tuple[float, float]]]:
    with suppress(OSError, ValueError):  # it has just ended, or this is not Linux
        for task in os.listdir(f"/proc/{process}/task"):
            cpu, queued, _ = _words(f"/proc/{process}/task/{task}/schedstat")
            yield task, (int(cpu) / 1e9, int(queued) / 1e9)
            for child in _words(f"/proc/{process}/task/{task}/children"):
                yield from _tasks(child.decode())


def _words(path: str) -> list[bytes]:
    with open(path, "rb", buffering=0) as file:
        return file.read().split()
