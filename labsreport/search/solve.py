"""`solve`: from a user's arguments to the best sequence found."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from numpy.typing import ArrayLike

from labsreport.errors import whole_number
from labsreport.search.machine import usable_cores
from labsreport.search.plan import Search, lowest_possible, plan_search
from labsreport.search.race import run_race
from labsreport.search.run import MAX_SEED, Result

DEFAULT_SECONDS = 10.0
MAX_WORKERS = 1024
_HASHABLE = frozenset([int, float, bool, str, type(None)])


def solve(
    length: int,
    objective: str = "psl",
    target: int | None = None,
    solver: str = "auto",
    skew: bool = False,
    prefix: ArrayLike | str | None = None,
    seed: int = 1,
    max_evaluations: int | None = None,
    max_seconds: float | None = None,
    workers: int | None = 1,
    *,
    start: ArrayLike | str | None = None,
    settings: Mapping[str, int] | None = None,
    on_improvement: Callable[[Result], None] | None = None,
    cancelled: threading.Event | None = None,
) -> Result:
    """Search for a sequence whose `objective` ("psl" or "energy") is at most `target`.

    Without a target, the search runs to its limit, 10 seconds if none is given, and stops early only at
    a proved optimum. `skew` keeps to skew-symmetric sequences, `prefix` fixes the first elements, and
    `start` is a sequence to improve. `workers` threads race; None means every usable core.
    `on_improvement` is handed the best so far as it improves. Setting `cancelled` returns that best.

    >>> result = solve(44, target=3)
    >>> result.success, result.value, result.solver
    (True, 3, 'slide')
    """
    seed = whole_number("seed", seed, 0, MAX_SEED)
    workers = usable_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    problem = (length, objective, target, solver, skew, prefix, start, max_evaluations, max_seconds, settings)
    plan: Callable[..., Search] = _remembered_plan if _HASHABLE.issuperset(map(type, problem)) else _plan
    search = plan(*problem)
    result = run_race(search, seed, workers, on_improvement, cancelled)
    return replace(result, target=None) if target is None else result


def _plan(*problem: Any) -> Search:
    """`plan_search`, and where there is no target, the default limit and a stop at a proved optimum."""
    length, objective, target, solver, skew, prefix, start, max_evaluations, max_seconds, settings = problem
    if target is None and max_evaluations is None and max_seconds is None:
        max_seconds = DEFAULT_SECONDS
    search = plan_search(
        length, objective, target, solver, skew, prefix, start, max_evaluations, max_seconds, settings
    )
    if target is None and solver != "exact":  # exact proves its own optimum
        return replace(search, target=lowest_possible(search.length, objective, search.skew))
    return search


_remembered_plan = lru_cache(maxsize=1, typed=True)(_plan)  # for a loop over seeds
