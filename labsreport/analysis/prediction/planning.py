"""Planning: what a campaign will cost, and what restarts and more cores would bring."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from labsreport.analysis.prediction.model import Model, fit_model
from labsreport.analysis.prediction.scope import Targets, in_brief, one_solver
from labsreport.analysis.survival import (
    Estimate,
    Floats,
    Sample,
    Z,
    choose_variable,
    sample_of,
    samples_by_size,
)
from labsreport.errors import InputError, positive_number, whole_number
from labsreport.runs import Runs

FEWEST_FOR_MEAN = 5  # runs at a size, before their own mean is preferred to the trend
FEWEST_FOR_ADVICE = 10  # successes, in all and within a cutoff
CUTOFFS_TRIED = 50


def seconds_per_evaluation(runs: Runs, size: int, solver: str | None = None) -> float:
    """The time of an evaluation on the machine that made the runs: measured at `size`, or a power of the size."""
    runs = one_solver(runs, solver)
    if len(runs.variables) < 2:
        raise InputError("the time of an evaluation needs runs with both evaluations and seconds")
    totals = runs.table.groupby("size")[["seconds", "evaluations"]].sum()
    totals = totals[(totals > 0).all(axis=1) & (totals.index > 0)]
    if totals.empty:
        raise InputError("the time of an evaluation needs runs that took more than 0 seconds")
    costs = totals["seconds"] / totals["evaluations"]
    if size in costs.index or len(costs) < 3:
        return float(costs.to_numpy()[np.abs(costs.index - size).argmin()])
    # Short runs are mostly overhead, so long ones count for more; and a larger size is never cheaper.
    log_sizes, weights = np.log(costs.index.to_numpy(float)), totals["seconds"].to_numpy()
    power = max(np.polyfit(log_sizes, np.log(costs), 1, w=np.sqrt(weights))[0], 0)
    return float(np.exp(np.average(np.log(costs) + power * (np.log(size) - log_sizes), weights=weights)))


def campaign_cost(
    runs: Runs,
    planned: Mapping[int, int],
    solver: str | None = None,
    *,
    max_evaluations: float | None = None,
    max_seconds: float | None = None,
) -> Estimate:
    """The core-seconds for so many further runs at each size, on the machine that made `runs`.

    A size that has been run enough costs its own mean, and any other what the model predicts.

    >>> import pandas as pd
    >>> pilot = Runs(pd.DataFrame({"size": 10, "seconds": [1, 2, 3, 4, 5]}))
    >>> campaign_cost(pilot, {10: 100}).value
    300.0
    """
    runs = one_solver(runs, solver)
    samples = samples_by_size(runs.table, choose_variable(runs, "seconds"))
    targets = Targets.of(runs)
    likes: dict[float | None, int] = {}

    @cache
    def model_like(size: int) -> Model:
        return fit_model(runs, variable="seconds", like=size)

    total = np.zeros(3)
    for size, count in planned.items():
        if not whole_number("the number of runs", count, 0):
            continue
        limit = np.inf if max_seconds is None else positive_number("max_seconds", max_seconds)
        if max_evaluations is not None:
            limit = min(
                limit,
                positive_number("max_evaluations", max_evaluations) * seconds_per_evaluation(runs, size),
            )
        if size in samples and _shows_cost(samples[size], limit):
            each = _mean_cost(np.minimum(samples[size].spent, limit), count)
        else:
            try:
                model = model_like(
                    likes.setdefault(targets.best_known.get(size) if targets.stepped else None, size)
                )
                each = model.forecast(size).mean(limit, count)
            except InputError:
                if np.isinf(limit):
                    raise
                each = Estimate(limit, 0.0, limit)
        total += count * np.minimum([each.value, each.low, each.high], limit)
    return Estimate(*total.tolist())


def _shows_cost(sample: Sample, limit: float) -> bool:
    """Runs that were cut well short of the planned limit do not show what the planned ones will spend."""
    cut = sample.spent[~sample.success & ~sample.never]
    return len(sample) >= FEWEST_FOR_MEAN and (len(cut) == 0 or cut.mean() > limit / 2)


def _mean_cost(spent: Floats, count: int) -> Estimate:
    mean = float(spent.mean())
    error = spent.std(ddof=1) / mean * np.sqrt(1 / len(spent) + 1 / count) if mean else 0
    factor = float(np.exp(special.stdtrit(len(spent) - 1, 0.975) * error))
    return Estimate(mean, mean / factor, mean * factor)


@dataclass(frozen=True)
class CoreCount:
    """The expected effort on each core until the first of `cores` independent runs succeeds."""

    cores: int
    expected: float
    speedup: float


@dataclass(frozen=True, eq=False)
class RestartAdvice:
    """`expected` is the effort to a success when only failed runs are started afresh.

    `costs` is that effort when every run is restarted at each of `cutoffs`. `cutoff` is the best of them,
    or None if none gains more than chance would; `gain` is the factor that it saves.
    """

    size: int
    variable: str
    runs: int
    expected: Estimate
    cores: tuple[CoreCount, ...]
    cutoff: float | None
    expected_with_cutoff: float
    gain: float
    cutoffs: Floats
    costs: Floats


def restart_advice(
    runs: Runs, size: int, solver: str | None = None, variable: str | None = None
) -> RestartAdvice:
    """The expected effort on several cores, and the best restart cutoff, from repeated runs of one instance.

    >>> import pandas as pd
    >>> lucky_or_not = Runs(pd.DataFrame({"size": 9, "seconds": [1, 1000] * 50}))
    >>> advice = restart_advice(lucky_or_not, 9)
    >>> advice.expected.value, advice.cutoff, advice.expected_with_cutoff
    (500.5, 1.0, 2.0)
    """
    runs = one_solver(runs, solver)
    variable, here = choose_variable(runs, variable), runs.select(sizes=[whole_number("the size", size, 0)])
    if not len(here):
        raise InputError(
            f"advice on restarts needs runs at size {size}; they are at {in_brief(runs.table['size'].unique())}"
        )
    if (instances := here.table["instance"].nunique()) > 1:
        raise InputError(
            f"the runs at size {size} are on {instances:,} instances, and a restart does not draw an easier one; "
            "advice on restarts and cores needs repeated runs of one instance"
        )
    Targets.of(here).require(size, None)
    sample = sample_of(here.table, variable)
    solved = np.sort(sample.spent[sample.success & (sample.spent > 0)])
    if len(solved) < FEWEST_FOR_ADVICE:
        raise InputError(
            f"advice on restarts needs {FEWEST_FOR_ADVICE} timed successes at size {size}, not {len(solved)}"
        )

    ranks = np.geomspace(FEWEST_FOR_ADVICE, len(solved), CUTOFFS_TRIED).round().astype(int)
    cutoffs = np.unique(solved[ranks - 1])
    expected, influence = _cost_of_success(sample, np.inf)
    costs, errors = np.zeros((2, len(cutoffs)))
    for index, cutoff in enumerate(cutoffs):
        costs[index], own_influence = _cost_of_success(sample, cutoff)
        errors[index] = np.linalg.norm(own_influence - influence)
    # The best of many cutoffs looks good by chance alone, so a gain must pass a Bonferroni test.
    proven = np.log(expected / costs) > -special.ndtri(0.05 / len(cutoffs)) * errors + 1e-9
    best = int(np.argmin(np.where(proven, costs, np.inf)))
    with_cutoff = float(costs[best]) if proven.any() else expected
    factor = float(np.exp(Z * np.linalg.norm(influence)))
    counts = 2 ** np.arange(int(np.log2(sample.successes / 2)) + 1)
    on_cores = {int(cores): _first_success(sample, cores) for cores in counts}
    return RestartAdvice(
        size,
        variable,
        len(sample),
        Estimate(expected, expected / factor, expected * factor),
        tuple(
            CoreCount(cores, effort, expected / effort) for cores, effort in on_cores.items() if effort > 0
        ),
        float(cutoffs[best]) if proven.any() else None,
        with_cutoff,
        expected / with_cutoff,
        cutoffs,
        costs,
    )


def _cost_of_success(sample: Sample, cutoff: float) -> tuple[float, Floats]:
    """The effort per success with restarts at `cutoff`, and each run's influence on its logarithm."""
    spent, solved = np.minimum(sample.spent, cutoff), sample.success & (sample.spent <= cutoff)
    return float(spent.sum() / solved.sum()), spent / spent.sum() - solved / solved.sum()


def _first_success(sample: Sample, cores: int) -> float:
    """The mean, over all sets of `cores` runs, of the time to their first success. If all fail, all start again."""

    def all_among(count: Floats) -> Floats:
        """The chance that a set falls wholly among `count` of the runs."""
        spare, runs = np.maximum(count - cores, 0), len(sample)
        log_sets = special.gammaln(count + 1) - special.gammaln(spare + 1)
        log_all_sets = special.gammaln(runs + 1) - special.gammaln(runs - cores + 1)
        return np.where(count >= cores, np.exp(log_sets - log_all_sets), 0)

    order = np.argsort(sample.spent)
    solved, failed = (np.append(0, np.cumsum(ended[order])) for ended in (sample.success, ~sample.success))
    running = all_among(len(sample) - solved[:-1]) - all_among(failed[:-1])
    return float(np.diff(sample.spent[order], prepend=0) @ running / (1 - all_among(failed[-1:])[0]))
