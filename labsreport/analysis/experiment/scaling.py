"""The scaling diagram: run time against size, and the axes on which it is straightest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from labsreport.analysis.experiment.distributions import Distributions, run_time_distribution
from labsreport.analysis.survival import Floats, Sample
from labsreport.runs import Runs

AXES = {"linear": "linear", "polynomial": "log-log", "exponential": "semilog"}
LEAST_SIZES = 4
LEAST_SUCCESSES = 3  # a size with fewer is in the diagram by luck, and too low
HEAVY_TAIL = 2.0  # mean over median; for exponential run times it is 1.44
CLEAR_ODDS = 7.0


@dataclass(frozen=True)
class Line:
    """A straight line on the axes of `growth`. `error` is its root-mean-square miss in the logarithm."""

    growth: str
    slope: float
    intercept: float
    error: float

    def at(self, sizes: Floats) -> Floats:
        height = self.intercept + self.slope * (np.log(sizes) if self.growth == "polynomial" else sizes)
        return height if self.growth == "linear" else np.exp(height)


@dataclass(frozen=True, eq=False)
class SolverScaling:
    """The `statistic` ("mean" or "median") of one solver's effort at the sizes where it is known.

    `lines` are fitted to it, straightest first, given at least four sizes. `plausible` names the growths that
    the data cannot tell from the straightest; it is empty if effort does not grow significantly.
    """

    statistic: str
    sizes: Floats
    efforts: Floats
    lines: tuple[Line, ...]
    plausible: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Scaling:
    solvers: Mapping[str, SolverScaling]
    distributions: Distributions


def scaling_diagram(runs: Runs, variable: str | None = None) -> Scaling:
    """Each solver's effort against size, with straight lines on linear, log-log and semilog axes.

    Lines go through the means (effort per success), or through the medians where tails are so heavy that a
    few runs would decide the means.

    >>> import pandas as pd
    >>> runs = Runs(pd.DataFrame({"size": [10, 20, 30, 40, 50], "seconds": [1, 8, 27, 64, 125]}))
    >>> line = scaling_diagram(runs).solvers["solver"].lines[0]
    >>> line.growth, round(line.slope, 6)
    ('polynomial', 3.0)
    """
    distributions = run_time_distribution(runs, variable)
    return Scaling(
        {name: _scaling(distributions.of_solver(name)) for name in distributions.solvers}, distributions
    )


def _scaling(samples: Mapping[int, Sample]) -> SolverScaling:
    means = np.array([sample.mean.value for sample in samples.values()])
    medians = np.array([sample.curve.quantiles(0.5) for sample in samples.values()])
    both = np.isfinite(medians) & (medians > 0)
    is_heavy = both.sum() >= LEAST_SIZES and np.median(means[both] / medians[both]) > HEAVY_TAIL
    efforts = medians if is_heavy else means
    enough = np.array([sample.successes >= min(LEAST_SUCCESSES, len(sample)) for sample in samples.values()])
    known = enough & np.isfinite(efforts) & (efforts > 0)
    sizes, efforts = np.array(list(samples), float)[known], efforts[known]
    lines: list[Line] = []
    plausible = []
    if len(sizes) >= LEAST_SIZES:
        lines = sorted((_line(growth, sizes, efforts) for growth in AXES), key=lambda line: line.error)
        if (
            np.ptp(efforts)
            and stats.linregress(np.log(sizes), np.log(efforts), alternative="greater").pvalue < 0.05
        ):
            # With normal errors, the odds of two lines are the ratio of their misses to the power n - 2.
            bound = lines[0].error * CLEAR_ODDS ** (1 / (len(sizes) - 2)) + 1e-6
            plausible = [line.growth for line in lines if line.error <= bound]
    return SolverScaling("median" if is_heavy else "mean", sizes, efforts, tuple(lines), tuple(plausible))


def _line(growth: str, sizes: Floats, efforts: Floats) -> Line:
    """Least squares on the logarithm of the effort for all three axes, so that their misses compare."""
    logs = np.log(efforts)
    if growth == "linear":

        def misses_of(ends: Floats) -> Floats:
            """The line is given by the logs of its heights at both ends, which keeps it above zero."""
            return np.log(np.interp(sizes, sizes[[0, -1]], np.exp(ends))) - logs

        fit = optimize.least_squares(misses_of, logs[[0, -1]])
        slope, intercept = np.polyfit(sizes[[0, -1]], np.exp(fit.x), 1)
        misses = fit.fun
    else:
        x = np.log(sizes) if growth == "polynomial" else sizes
        slope, intercept = np.polyfit(x, logs, 1)
        misses = slope * x + intercept - logs
    return Line(growth, float(slope), float(intercept), math.sqrt(np.mean(misses**2)))
