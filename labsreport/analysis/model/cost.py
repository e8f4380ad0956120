"""What further runs will cost."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from functools import cache

import numpy as np
import scipy

from labsreport.analysis.groups import Groups
from labsreport.analysis.model.fitted import Model, fit_size_model
from labsreport.analysis.model.forecast import LOG_LARGEST
from labsreport.analysis.model.target_steps import Targets
from labsreport.analysis.sample import TAIL, Estimate, Sample, Z
from labsreport.errors import InputError, InsufficientData, positive_number, whole_number
from labsreport.runs import Runs

FEWEST_FOR_MEAN = 5  # finished runs at a size, before their own mean is preferred to the trend
_FREEDOM = 5  # of Student's t, the shape of a prediction's error in the log


@dataclass(frozen=True)
class SizeCost(Estimate):
    is_measured: bool  # and not predicted


def seconds_per_evaluation(runs: Runs, size: int, solver: str | None = None) -> float:
    """The time of an evaluation where the runs were made: measured at `size`, or else a power of the size."""
    runs = Groups.of_solver(runs, solver).runs
    if len(runs.variables) < 2:
        raise InsufficientData("the time of an evaluation needs runs with both evaluations and seconds")
    totals = runs.table.groupby("size")[["seconds", "evaluations"]].sum()
    totals = totals[(totals > 0).all(axis=1) & (totals.index > 0)]
    if totals.empty:
        raise InsufficientData("the time of an evaluation needs runs that took more than 0 seconds")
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
    costs = size_costs(runs, planned, solver, max_evaluations=max_evaluations, max_seconds=max_seconds)
    value = sum(cost.value for cost in costs.values())
    # The errors of measured sizes partly cancel; those of predicted sizes share the trend's.
    measured = [cost for cost in costs.values() if cost.is_measured]
    predicted = [cost for cost in costs.values() if not cost.is_measured]
    below = math.hypot(*(c.value - c.low for c in measured), sum(c.value - c.low for c in predicted))
    above = math.hypot(*(c.high - c.value for c in measured), sum(c.high - c.value for c in predicted))
    return Estimate(float(value), max(value - below, 0.0), value + above)


def size_costs(
    runs: Runs,
    planned: Mapping[int, int],
    solver: str | None = None,
    *,
    max_evaluations: float | None = None,
    max_seconds: float | None = None,
) -> dict[int, SizeCost]:
    """The terms of `campaign_cost`."""
    timed = Groups.of_solver(runs, solver, "seconds")
    runs, samples = timed.runs, {size: sample for (_, size), sample in timed.samples.items()}
    # Evaluations make the better trend, since they carry none of the clock's noise.
    targets, variable = Targets.of(timed), runs.variables[0]
    likes: dict[float | None, int] = {}

    @cache
    def model_like(size: int) -> Model:
        # A run that ends by itself stops costing, whether or not it succeeded.
        ended = runs.table["status"] != "limit"
        table = runs.table.assign(success=ended, status=np.where(ended, "success", "limit"))
        known = runs.with_tables(table.dropna(subset=variable), runs.traces.iloc[:0])
        return fit_size_model(known, variable=variable, like=size)

    def predicted(size: int, limit: float, count: int) -> Estimate:
        try:
            model = model_like(
                likes.setdefault(targets.best_known.get(size) if targets.stepped else None, size)
            )
            unit = seconds_per_evaluation(runs, size) if variable == "evaluations" else 1.0
            return Estimate(*unit * np.array(astuple(model.forecast(size).mean(limit / unit, count))))
        except InputError:
            if np.isinf(limit):
                raise
            return Estimate(limit, 0.0, limit)

    costs = {}
    for size, count in planned.items():
        if not whole_number("the number of runs", count, 0):
            continue
        limit = np.inf if max_seconds is None else positive_number("max_seconds", max_seconds)
        if max_evaluations is not None:
            limit = min(
                limit,
                positive_number("max_evaluations", max_evaluations) * seconds_per_evaluation(runs, size),
            )
        own = _finished(samples[size], limit) if size in samples else None
        if own and own.successes >= FEWEST_FOR_MEAN:
            each, is_measured = _measured(own, count), True
        else:
            each, is_measured = predicted(size, limit, count), False
            each = _updated(each, own) if own else each
        value, low, high = (count * np.minimum(astuple(each), limit)).tolist()
        costs[size] = SizeCost(value, low, high, is_measured)
    return costs


def _finished(sample: Sample, limit: float) -> Sample:
    """A run that is under way, or was cut well short of the planned limit, counts as not finished."""
    is_whole = ~sample.limited | (sample.stopped & (sample.spent > limit / 2))
    return replace(
        sample, spent=np.minimum(sample.spent, limit), success=is_whole, never=np.zeros_like(is_whole)
    )


def _measured(own: Sample, count: int) -> Estimate:
    """The mean of `count` further runs, which have their own luck."""
    mean = own.mean
    if not 0 < mean.low < mean.high:
        return Estimate(mean.value, mean.value, mean.value)
    luck = Z * np.sqrt(own.log_mean_variance * own.successes / count)
    below, above = np.exp(np.hypot(np.log([mean.value / mean.low, mean.high / mean.value]), luck))
    return Estimate(mean.value, mean.value / below, mean.value * above)


def _updated(predicted: Estimate, own: Sample) -> Estimate:
    """A predicted mean, given a few runs at its very size, which are taken as exponential."""
    if not 0 < predicted.low < predicted.high < np.inf:
        return predicted
    centre, low, high = np.log(astuple(predicted))
    prior, t = scipy.stats.t(_FREEDOM), np.linspace(-20, 20, 4001)
    log_means = centre + t * np.where(t < 0, centre - low, high - centre) / prior.isf(TAIL)
    log_means = np.clip(log_means, -LOG_LARGEST / 2, LOG_LARGEST / 2)
    belief = prior.logpdf(t) - own.successes * log_means - own.spent.sum() * np.exp(-log_means)
    below = np.cumsum(np.exp(belief - belief.max()))
    return Estimate(*np.exp(np.interp([0.5, TAIL, 1 - TAIL], below / below[-1], log_means)).tolist())
