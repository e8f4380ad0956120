"""The share of runs that do not get stuck, at which the success curve levels off.

It is constant unless the runs show a slope. While most runs do not get stuck, it is a logistic regression
on the size. Once most do, the number of runs for each good one grows as an effort does, and gets a trend.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from labsreport.analysis.distribution.levels import LEVELS, Offsets
from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.model.forecast import Forecast
from labsreport.analysis.model.regression import Observations
from labsreport.analysis.model.trends import Mixture, Trend, fit_trend
from labsreport.analysis.sample import TAIL, Estimate, Floats

FEW_GOOD_RUNS = 5  # at a size; the logarithm of fewer is biased
_NODES, _WEIGHTS = special.roots_hermitenorm(21)


@dataclass(frozen=True, eq=False)
class _Logistic:
    coefficients: Floats
    covariance: Floats
    scatter: float  # the variance of the logit between sizes
    freedom: int

    def at(self, size: float) -> tuple[float, float]:
        """The logit of the share, and its standard error."""
        row = np.array([1.0, size])
        return float(row @ self.coefficients), float(np.sqrt(row @ self.covariance @ row + self.scatter))


@dataclass(frozen=True, eq=False)
class Plateau:
    stuck_cost: float  # the mean effort of a stuck run, over that of the others at its size
    _logistic: _Logistic
    _trend: Trend | None

    def at(self, size: int) -> Estimate:
        if self._trend:
            runs = Forecast(size, "mean", self.log_runs(size), self._trend.freedom, Offsets.of(0 * LEVELS))
            share = runs.typical("mean").inverse()
            return Estimate(*np.clip([share.value, share.low, share.high], 0, 1).tolist())
        logit, error = self._logistic.at(size)
        low, high = special.expit(logit + error * special.stdtrit(self._logistic.freedom, [TAIL, 1 - TAIL]))
        average = np.average(special.expit(logit + error * _NODES), weights=_WEIGHTS)
        return Estimate(float(np.clip(average, low, high)), float(low), float(high))

    def log_runs(self, size: int) -> Mixture:
        """The logarithm of the number of runs for each one that does not get stuck."""
        if self._trend:
            return self._trend.predict(size)
        logit, error = self._logistic.at(size)
        centre, high = -special.log_expit([logit, logit - 2 * error])
        return Mixture.of(centre, ((high - centre) / 2) ** 2)


def fit_plateau(sizes: Sequence[SizeSummary]) -> Plateau | None:
    """None if no run got stuck."""
    at, stuck, runs = np.array([(each.size, each.stuck, each.runs) for each in sizes], float).T
    if not stuck.any():
        return None
    # Half a run of each kind, spread over the sizes, keeps the fit finite where all or none get stuck.
    padded = runs + 1 / len(sizes)
    share, line = (runs - stuck + 0.5 / len(sizes)) / padded, np.column_stack([np.ones(len(sizes)), at])
    fit, trend = _fit_logistic(line, share, padded), None
    if abs(fit.coefficients[1]) / np.sqrt(fit.covariance[1, 1]) <= special.stdtrit(fit.freedom, 1 - TAIL):
        fit = _fit_logistic(line[:, :1], share, padded)
    elif fit.coefficients[1] < 0 and fit.at(at[-1])[0] < 0:
        trend = _trend_of_runs(at, runs - stuck, runs, runs * special.expit(line @ fit.coefficients))
    mixed = [summary for summary in sizes if summary.stuck and summary.successes]
    costs = [_stuck_effort(summary) / summary.solvable.mean.value for summary in mixed]
    stuck_cost = float(np.average(costs, weights=[each.successes for each in mixed])) if mixed else 1.0
    return Plateau(stuck_cost, fit, trend)


def _trend_of_runs(sizes: Floats, good: Floats, runs: Floats, due: Floats) -> Trend:
    """A size with few good runs enters through a step of Poisson regression, from those `due`."""
    due = np.maximum(due, np.maximum(good / 2, 1e-6))
    variances = (1 - (due + 0.5) / (runs + 1)) / due
    counted, stepped = np.log((runs + 0.5) / (good + 0.5)), np.log(runs / due) + 1 - good / due
    return fit_trend(
        Observations.of(sizes, np.where(due >= FEW_GOOD_RUNS, counted, stepped), variances), "mean"
    )


def _stuck_effort(summary: SizeSummary) -> float:
    return max(float(summary.sample.spent.sum() - summary.solvable.spent.sum()), 0) / summary.stuck


def _fit_logistic(design: Floats, share: Floats, runs: Floats) -> _Logistic:
    """Iteratively reweighted least squares, with the dispersion of a quasi-binomial model."""
    logit = special.logit((share * runs + 0.5) / (runs + 1))
    for _ in range(30):
        fitted = special.expit(np.clip(logit, -30, 30))
        weights = runs * fitted * (1 - fitted)
        residuals = runs * (share - fitted) / weights
        information = (design.T * weights) @ design
        coefficients = np.linalg.solve(information, design.T @ (weights * logit + runs * (share - fitted)))
        logit = design @ coefficients
    freedom, padding = len(share) - design.shape[1], (0, 2 - design.shape[1])
    dispersion = max(1.0, float(np.sum(np.maximum(weights, 1) ** -1 * (weights * residuals) ** 2)) / freedom)
    return _Logistic(
        np.pad(coefficients, padding),
        np.pad(dispersion * np.linalg.inv(information), padding),
        (dispersion - 1) / float(weights.mean()),
        freedom,
    )
