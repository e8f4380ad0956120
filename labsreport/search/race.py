"""One search, raced on any number of threads."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from labsreport._core import Searcher
from labsreport.search.plan import Search
from labsreport.search.run import MAX_SEED, Result, make_searcher, result_of

_SLICE_SECONDS = 0.002  # the losers of a race stop within this
_SEED_STRIDE = 0xD1B54A32D192ED03  # keeps the workers of neighbouring seeds apart
_MOST_SPARE_STEPS = 2**16  # of a walk; a searcher for longer ones holds megabytes

# Setting up costs more than a search that succeeds at once, so the last searcher serves the next seed.
_spare: deque[tuple[Search, Searcher]] = deque(maxlen=1)


def _searcher_for(search: Search) -> Searcher:
    try:
        last, searcher = _spare.pop()
    except IndexError:
        return make_searcher(search)
    return searcher if last is search and searcher.has_current_kernel() else make_searcher(search)


class _Race:
    """What the threads of one `solve` share."""

    over, shown, quiet_until = False, float("inf"), 0.0

    def __init__(
        self, on_improvement: Callable[[Result], None] | None, cancelled: threading.Event | None
    ) -> None:
        self.on_improvement, self.cancelled = on_improvement, cancelled
        self.lock = threading.Lock()

    def run(self, search: Search, seed: int) -> Result:
        try:
            searcher = _searcher_for(search)
            status = searcher.begin(seed, _SLICE_SECONDS)
            while not (status or self.over or (self.cancelled and self.cancelled.is_set())):
                if self.on_improvement and searcher.progress.value < self.shown:
                    self.show_in_passing(lambda: result_of(search, searcher, seed, "interrupted"))
                status = searcher.advance(_SLICE_SECONDS)
            if status == "success":
                self.over = True
            result = result_of(search, searcher, seed, status or "interrupted")
            if search.length * search.settings.get("walk_factor", 1) <= _MOST_SPARE_STEPS:
                _spare.append((search, searcher))
            if self.on_improvement:
                self.show(result)
            return result
        except BaseException:
            self.over = True
            raise

    def show_in_passing(self, make_result: Callable[[], Result]) -> None:
        """Checking and saving a long sequence is slow, so it gets at most a tenth of the time."""
        began = time.perf_counter()
        if began >= self.quiet_until:
            self.show(make_result())
            self.quiet_until = began + 10 * (time.perf_counter() - began)

    def show(self, result: Result) -> None:
        with self.lock:
            if self.on_improvement and result.value < self.shown:
                self.shown = result.value
                self.on_improvement(result)

    def run_all(self, searches: list[Search], seed: int) -> list[Result]:
        from concurrent.futures import ThreadPoolExecutor  # slow to import, and one worker does without

        with ThreadPoolExecutor(len(searches)) as pool:
            try:
                seeds = [(seed + worker * _SEED_STRIDE) & MAX_SEED for worker in range(len(searches))]
                return list(pool.map(self.run, searches, seeds))
            finally:
                self.over = True


def _shares(search: Search, workers: int) -> list[Search]:
    """One search a worker, which together keep the limit on evaluations."""
    if search.max_evaluations is None:
        return [search] * workers
    each, extra = divmod(search.max_evaluations, workers)
    limits = [each + (worker < extra) for worker in range(workers)]
    return [replace(search, max_evaluations=limit) for limit in limits if limit]


def _combine(results: list[Result], seed: int, seconds: float) -> Result:
    """The best of a race, with the evaluations of all and their joint trace."""
    best = min(results, key=lambda result: (result.value, not result.success, result.seconds))
    trace = np.sort(np.concatenate([result.trace for result in results]), order="seconds")
    trace = trace[np.unique(np.minimum.accumulate(trace["value"]), return_index=True)[1][::-1]]
    trace["evaluations"] = sum(
        np.interp(
            trace["seconds"],
            [0, *result.trace["seconds"], result.seconds],
            [0, *result.trace["evaluations"], result.evaluations],
        )
        for result in results
    )
    evaluations = sum(result.evaluations for result in results)
    return replace(best, evaluations=evaluations, seconds=seconds, seed=seed, trace=trace)


def run_race(
    search: Search,
    seed: int,
    workers: int,
    on_improvement: Callable[[Result], None] | None = None,
    cancelled: threading.Event | None = None,
) -> Result:
    """Run a search on `workers` threads, until one succeeds or all reach their limit."""
    shared = _Race(on_improvement, cancelled)
    if workers == 1 or search.solver == "exact":  # threads would all walk the same tree
        return shared.run(search, seed)
    began = time.perf_counter()
    results = shared.run_all(_shares(search, workers), seed)
    return _combine(results, seed, time.perf_counter() - began)
