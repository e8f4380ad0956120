"""Runs of a planned search: from the C core to a checked result."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from labsreport import _core
from labsreport.display import displayed
from labsreport.errors import InputError, whole_number
from labsreport.search.plan import Search, elements_of, plan_search
from labsreport.search.solvers import default_settings
from labsreport.sequences import best_known, is_skew_symmetric
from labsreport.sequences.measures import correlate_by_fft

SLICE_SECONDS = 0.02  # between chances to cancel
MAX_SEED = 2**64 - 1
_CORRELATE_UP_TO = 400


@displayed
@dataclass(frozen=True, slots=True, eq=False)
class Result:
    """The outcome of a search. `value` was recomputed from `sequence`, apart from the search."""

    sequence: NDArray[np.int_] = field(repr=False)
    value: int
    status: str  # "success", "limit", "stuck" (it ended by itself) or "interrupted"
    evaluations: int
    seconds: float
    solver: str
    objective: str
    target: int | None
    seed: int
    trace: NDArray[np.void] = field(repr=False)  # a record an improvement: evaluations, seconds, value

    @property
    def success(self) -> bool:
        return self.status == "success"


def make_searcher(search: Search, count_classes: bool = False) -> _core.Searcher:
    free_half = search.length // 2 + 1 if search.skew else search.length
    prefix = (search.prefix or "")[:free_half]
    return _core.Searcher(
        search.solver,
        search.objective,
        elements_of(search.start or prefix),
        length=search.length,
        skew=search.skew,
        count_classes=count_classes,
        prefix_length=len(prefix),
        target=-1 if search.target is None else search.target,
        max_evaluations=search.max_evaluations or 0,
        max_seconds=search.max_seconds or 0,
        **(default_settings(search.solver, search.length, search.skew) | search.settings),
    )


def _recount(sequence: NDArray[np.int8], objective: str) -> int:
    length = len(sequence)
    sidelobes: NDArray[np.float64 | np.int64]
    if length <= _CORRELATE_UP_TO:
        wide = sequence.astype(np.float64)
        sidelobes = np.correlate(wide, wide, "full")[length:]
    else:
        sidelobes = correlate_by_fft(sequence)[1:]
    if objective == "energy":
        return int(sidelobes.dot(sidelobes))
    sizes = np.abs(sidelobes)
    return int(sizes[sizes.argmax()])  # a third of the time of max()


def check_result(search: Search, sequence: NDArray[np.int8], claimed: int) -> None:
    """Recompute the value with NumPy, which shares nothing with the kernels."""
    if (
        _recount(sequence, search.objective) != claimed
        or len(sequence) != search.length
        or sequence.tobytes().strip(b"\x01\xff")
        or (search.skew and not is_skew_symmetric(sequence))
        or (search.prefix and not np.array_equal(sequence[: len(search.prefix)], elements_of(search.prefix)))
    ):
        raise RuntimeError(
            f"the {_core.kernel_name()} kernel gave a wrong result for {search}; please report it"
        )


def result_of(search: Search, searcher: _core.Searcher, seed: int, status: str) -> Result:
    progress, sequence = searcher.progress, searcher.sequence()
    check_result(search, sequence, progress.value)
    return Result(
        sequence=sequence.astype(np.int_),
        value=progress.value,
        status=status,
        evaluations=progress.evaluations,
        seconds=progress.seconds,
        solver=search.solver,
        objective=search.objective,
        target=search.target,
        seed=seed,
        trace=searcher.trace(),
    )


def run_seeds(
    search: Search, seeds: Iterable[int], cancelled: threading.Event | None = None
) -> Iterator[Result]:
    """The run of each seed, in order. Once `cancelled` is set, the run under way is dropped."""
    searcher = make_searcher(search)
    for seed in map(int, seeds):
        status = searcher.begin(seed, SLICE_SECONDS)
        while not (cancelled and cancelled.is_set()) and status is None:
            status = searcher.advance(SLICE_SECONDS)
        if status is None:
            return
        yield result_of(search, searcher, seed, status)
        if cancelled and cancelled.is_set():
            return


def count_classes(length: int, objective: str = "psl", value: int | None = None, skew: bool = False) -> int:
    """Count the sequences whose objective is at most `value`, up to negation, reversal and alternation.

    `value` defaults to the best known. The count is exhaustive, so its time grows exponentially.

    >>> count_classes(28)
    2
    """
    if value is None and (value := best_known(length).value(objective, skew)) is None:
        raise InputError("no value is published for this search; give the value to count up to")
    search = plan_search(length, objective, whole_number("value", value, 0), "exact", skew)
    searcher = make_searcher(search, count_classes=True)
    status = searcher.begin(0, SLICE_SECONDS)
    while status is None:
        status = searcher.advance(SLICE_SECONDS)
    return int(searcher.progress.classes)
