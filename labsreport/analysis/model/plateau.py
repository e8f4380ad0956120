"""The share of runs that do not get stuck, at which the success curve levels off."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.sample import TAIL, Estimate, Floats

_NODES, _WEIGHTS = special.roots_hermitenorm(21)


@dataclass(frozen=True, eq=False)
class Plateau:
    """A logistic regression on the size. Its slope is 0 unless the runs show one."""

    coefficients: Floats
    covariance: Floats
    scatter: float  # the variance of the logit between sizes
    freedom: int
    stuck_cost: float = 0.0  # the mean effort of a stuck run, over that of the others at its size

    def at(self, size: int) -> Estimate:
        row = np.array([1.0, size])
        logit, error = row @ self.coefficients, np.sqrt(row @ self.covariance @ row + self.scatter)
        low, high = special.expit(logit + error * special.stdtrit(self.freedom, [TAIL, 1 - TAIL]))
        average = np.average(special.expit(logit + error * _NODES), weights=_WEIGHTS)
        return Estimate(float(np.clip(average, low, high)), float(low), float(high))


def fit_plateau(sizes: Sequence[SizeSummary]) -> Plateau | None:
    """None if no run got stuck."""
    stuck, runs = np.array([(summary.stuck, summary.runs) for summary in sizes], float).T
    if not stuck.any():
        return None
    # Half a run of each kind, spread over the sizes, keeps the fit finite where all or none get stuck.
    share, runs = (runs - stuck + 0.5 / len(sizes)) / (runs + 1 / len(sizes)), runs + 1 / len(sizes)
    line = np.column_stack([np.ones(len(sizes)), [summary.size for summary in sizes]])
    sloped = _logistic(line, share, runs)
    steepness = abs(sloped.coefficients[1]) / np.sqrt(sloped.covariance[1, 1])
    fit = (
        sloped
        if steepness > special.stdtrit(sloped.freedom, 1 - TAIL)
        else _logistic(line[:, :1], share, runs)
    )
    mixed = [summary for summary in sizes if summary.stuck and summary.successes]
    costs = [each.sample.spent[each.sample.never].mean() / each.solvable.mean.value for each in mixed]
    return replace(
        fit, stuck_cost=float(np.average(costs, weights=[e.successes for e in mixed])) if mixed else 1.0
    )


def _logistic(design: Floats, share: Floats, runs: Floats) -> Plateau:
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
    return Plateau(
        np.pad(coefficients, padding),
        np.pad(dispersion * np.linalg.inv(information), padding),
        (dispersion - 1) / float(weights.mean()),
        freedom,
    )
