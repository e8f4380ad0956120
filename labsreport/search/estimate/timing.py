"""`estimate_solve`: the time that `solve` would take on this machine."""

import math
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from labsreport.display import displayed
from labsreport.errors import InputError, positive_number, whole_number
from labsreport.search.estimate.pilots import Pilot, PilotRun, easier_tallies, tally
from labsreport.search.estimate.posterior import LOG_MEANS, Floats, posterior
from labsreport.search.machine import usable_cores
from labsreport.search.plan import Search, lowest_possible, plan_search
from labsreport.search.rarity import chance_of_solution, expected_classes
from labsreport.search.run import MAX_SEED
from labsreport.search.solve import MAX_WORKERS
from labsreport.search.solvers import SOLVERS

PILOT_SECONDS = 7.0
ASSURED = 0.95
_WIDEST = 1e5  # the ratio of an interval's ends, beyond which only the lower one is given
_FEWEST_FOR_START = 4  # successes, to tell a time that every run needs


@displayed
@dataclass(frozen=True, eq=False)
class SolveTime:
    """Seconds on the clock until a search succeeds, if its target has a solution.

    Attributes:
        mean: the best estimate of the mean over seeds; `low` to `high` is its 95% interval.
        assured: the time within which the search succeeds with a chance of 95%, allowing for what is unknown.
            Where the pilots give only the bound `low`, this and `high` are inf. So is this alone if the
            target may well have no solution.
        solvable: roughly the chance that any sequence meets the target.
        cores: how many the pilots were given, which is less than their threads on a busy machine.
        pilot_seconds: their CPU time. `pilot_successes` counts those that met the target itself.
    """

    solver: str
    mean: float
    low: float
    high: float
    assured: float
    solvable: float
    cores: float
    pilot_seconds: float
    pilot_successes: int
    _start: float = field(repr=False)  # the time that every run needs, which more cores do not shorten
    _means: Floats = field(repr=False)  # of the time after that, each with its weight
    _weights: Floats = field(repr=False)

    def chance(self, seconds: float) -> float:
        """That the search has succeeded within this time."""
        return float(self._weights @ -np.expm1(-max(seconds - self._start, 0) / self._means))


def estimate_solve(
    length: int,
    objective: str = "psl",
    target: int | None = None,
    solver: str = "auto",
    skew: bool = False,
    prefix: ArrayLike | str | None = None,
    seed: int = 1,
    workers: int | None = 1,
    *,
    start: ArrayLike | str | None = None,
    settings: Mapping[str, int] | None = None,
    seconds: float = PILOT_SECONDS,
    cancelled: threading.Event | None = None,
) -> SolveTime:
    """Estimate how long `solve` takes with the same arguments, from pilot runs of at most `seconds`.

    >>> estimate = estimate_solve(32, target=3)
    >>> estimate.low < estimate.mean < estimate.high < 1
    True
    """
    seconds = positive_number("seconds", seconds)
    if target is None:
        raise InputError("an estimate is of the time to reach a target; give one")
    search = plan_search(length, objective, target, solver, skew, prefix, start, None, seconds, settings)
    if target < (lowest := lowest_possible(search.length, objective, search.skew)):
        raise InputError(f"target {target} has no solution at length {length}; raise it to {lowest} or more")
    if SOLVERS[search.solver].guarantee != SOLVERS["saw"].guarantee:
        raise InputError(f"an estimate needs a solver that restarts, and {solver} does not; choose auto")
    threads = usable_cores()
    if workers is not None:
        threads = min(threads, whole_number("workers", workers, 1, MAX_WORKERS))
    seeds = np.random.SeedSequence(whole_number("seed", seed, 0, MAX_SEED)).spawn(threads)
    target = int(target)
    pilots = [Pilot(search, target, seconds, each, cancelled or threading.Event()) for each in seeds]

    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a plain search does without

    began = time.monotonic()
    with ThreadPoolExecutor(threads) as pool:
        try:
            runs = [run for made in pool.map(Pilot.run, pilots) for run in made]
        except BaseException:
            for pilot in pilots:
                pilot.deadline = began
            raise
    if not runs:
        raise InputError("the estimate was stopped before its first pilot run")
    return summarise_pilots(search, target, runs, threads)


def summarise_pilots(search: Search, target: int, runs: Sequence[PilotRun], threads: int) -> SolveTime:
    """The time of a race on as many threads as made these runs."""
    share = sum(run.seconds for run in runs) / sum(run.clock_seconds for run in runs)  # of a core, for each
    problem = search.length, search.objective, target, search.skew, len(search.prefix or "")
    own = [run for run in runs if run.length == search.length]
    start, found = _time_to_start(own, target), tally(search, own, target)
    after_start = replace(found, seconds=sum(max(run.spent_on(target) - start, 0) for run in own))
    weights = posterior(after_start, easier_tallies(search, target, runs), expected_classes(*problem))
    log_means = LOG_MEANS - math.log(threads * share)
    below = np.cumsum(weights) - weights / 2
    low, mean, high = (start / share + np.exp(np.interp([0.025, 0.5, 0.975], below, log_means))).tolist()
    estimate = SolveTime(
        solver=search.solver,
        mean=mean,
        low=low,
        high=math.inf,
        assured=math.inf,
        solvable=1.0 if found.successes else chance_of_solution(*problem),
        cores=threads * share,
        pilot_seconds=sum(run.seconds for run in runs),
        pilot_successes=found.successes,
        _start=start / share,
        _means=np.exp(log_means),
        _weights=weights,
    )
    if high > _WIDEST * low or weights[LOG_MEANS[-1] - 1 < LOG_MEANS].sum() > 0.01:
        return estimate
    if estimate.solvable <= ASSURED:
        return replace(estimate, high=high)
    times = np.geomspace(low, 100 * high, 1000)
    assured = float(np.interp(ASSURED / estimate.solvable, [estimate.chance(each) for each in times], times))
    return replace(estimate, high=high, assured=assured)


def _time_to_start(own: Sequence[PilotRun], target: int) -> float:
    """The unbiased shift of an exponential. It matters at long lengths, where one descent does the work."""
    times = [run.spent_on(target) for run in own if run.reached(target)]
    if len(times) < _FEWEST_FOR_START:
        return 0.0
    beyond = sum(max(run.spent_on(target) - min(times), 0) for run in own)
    return max(min(times) - beyond / (len(times) - 1) / len(times), 0.0)
