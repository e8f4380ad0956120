"""The scaling diagram: measured effort against size, as a view of the trend engine."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from labsreport.analysis.description import GroupSamples, run_time_distribution
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.regression import Observations
from labsreport.analysis.model.target_steps import FEWEST_SIZES, SizeSet, Targets
from labsreport.analysis.model.trends import Trend, fit_trend
from labsreport.analysis.sample import Estimate, Floats, Sample, Z
from labsreport.errors import InsufficientData

AXES = {"linear": "linear", "polynomial": "log-log", "exponential": "semilog"}  # on which each is straight
FEWEST_SUCCESSES = 3  # a size with fewer is in the diagram by luck, and too low
HEAVY_TAIL = 2.0  # mean over median; for exponential run times it is 1.44


@dataclass(frozen=True, eq=False)
class SolverScaling:
    """The `statistic` ("mean" or "median") of one solver's effort at the sizes where it is known.

    `trend` is fitted to those of them in `fitted`, in the size alone; None if they are too few.
    """

    statistic: str
    sizes: Floats = field(repr=False)
    efforts: Floats = field(repr=False)
    fitted: tuple[int, ...] = field(repr=False)
    observed: Observations = field(repr=False)
    trend: Trend | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Scaling:
    solvers: Mapping[str, SolverScaling]
    distributions: GroupSamples


def scaling_diagram(
    runs: RunsOrGroups, variable: str | None = None, train: Iterable[int] | None = None
) -> Scaling:
    """Each solver's effort against size, with the trend fitted to the sizes in `train`.

    By default those are all; if the target steps between sizes, those with that of the largest.

    The effort is the mean per success, or the median where a few long runs would decide the mean.

    >>> import pandas as pd
    >>> from labsreport import Runs
    >>> sizes = np.repeat([10, 20, 30, 40, 50], 5)
    >>> runs = Runs(pd.DataFrame({"size": sizes, "seconds": sizes**3}))
    >>> fit = scaling_diagram(runs).solvers["solver"].trend.chosen
    >>> fit.name, round(fit.parameters["b"], 6)
    ('polynomial', 3.0)
    """
    groups, wanted = Groups.of(runs, variable), set[int]()
    distributions = run_time_distribution(groups)
    with suppress(InsufficientData):  # no trend carries across a step, but the diagram shows it
        wanted = set(Targets.of(groups).training_sizes(list(groups.sizes), train, None))
    solvers = {name: solver_scaling(distributions.of_solver(name), wanted) for name in distributions.solvers}
    return Scaling(solvers, distributions)


def solver_scaling(
    samples: Mapping[int, Sample], train: SizeSet | None = None, statistic: str | None = None
) -> SolverScaling:
    statistic = statistic or _steadier_statistic(samples.values())
    estimates: dict[int, Estimate] = {
        size: estimate
        for size, sample in samples.items()
        if sample.successes >= min(FEWEST_SUCCESSES, len(sample))
        and 0 < (estimate := sample.mean if statistic == "mean" else sample.median).value < np.inf
    }
    fitted = tuple(size for size in estimates if size > 0 and (train is None or size in train))
    observed = Observations.of(
        fitted,
        np.log([estimates[size].value for size in fitted]),
        [_log_variance(samples[size], estimates[size]) for size in fitted],
    )
    return SolverScaling(
        statistic=statistic,
        sizes=np.array(list(estimates), float),
        efforts=np.array([estimate.value for estimate in estimates.values()]),
        fitted=fitted,
        observed=observed,
        trend=fit_trend(observed, statistic) if len(fitted) >= FEWEST_SIZES else None,
    )


def _steadier_statistic(samples: Iterable[Sample]) -> str:
    ratios = [each.mean.value / each.median.value for each in samples if 0 < each.median.value < np.inf]
    return "median" if len(ratios) > FEWEST_SIZES and np.median(ratios) > HEAVY_TAIL else "mean"


def _log_variance(sample: Sample, estimate: Estimate) -> float:
    """From the width of the interval; where that is open, as for the mean."""
    if 0 < estimate.low < estimate.high < np.inf:
        return float(np.log(estimate.high / estimate.low) / (2 * Z)) ** 2
    return sample.log_mean_variance
