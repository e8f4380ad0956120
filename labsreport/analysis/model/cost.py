"""What further runs will cost."""

from collections.abc import Mapping
from dataclasses import astuple
from functools import cache

import numpy as np
from scipy import special

from labsreport.analysis.groups import Groups
from labsreport.analysis.model.fitted import Model, fit_size_model
from labsreport.analysis.model.target_steps import Targets
from labsreport.analysis.sample import Estimate, Floats, Sample
from labsreport.errors import InputError, InsufficientData, positive_number, whole_number
from labsreport.runs import Runs

FEWEST_FOR_MEAN = 5  # runs at a size, before their own mean is preferred to the trend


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
                unit = seconds_per_evaluation(runs, size) if variable == "evaluations" else 1.0
                each = Estimate(*unit * np.array(astuple(model.forecast(size).mean(limit / unit, count))))
            except InputError:
                if np.isinf(limit):
                    raise
                each = Estimate(limit, 0.0, limit)
        total += count * np.minimum([each.value, each.low, each.high], limit)
    return Estimate(*total.tolist())


def _shows_cost(sample: Sample, limit: float) -> bool:
    """Runs that were cut well short of the planned limit do not show what the planned ones will spend."""
    cut = sample.spent[sample.limited]
    return len(sample) >= FEWEST_FOR_MEAN and (len(cut) == 0 or cut.mean() > limit / 2)


def _mean_cost(spent: Floats, count: int) -> Estimate:
    mean = float(spent.mean())
    error = spent.std(ddof=1) / mean * np.sqrt(1 / len(spent) + 1 / count) if mean else 0
    factor = float(np.exp(special.stdtrit(len(spent) - 1, 0.975) * error))
    return Estimate(mean, mean / factor, mean * factor)
