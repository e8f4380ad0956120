"""The Anderson-Darling test for censored runs and fitted parameters, without simulation.

Under the null hypothesis A² is a weighted sum of chi-squares. The weights are the eigenvalues
of the covariance of the Kaplan-Meier curve, less the part that fitting the parameters absorbs.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from labsreport.analysis.distribution.families import EXPONENTIAL, SHIFTED_EXPONENTIAL, SMALLEST, Family
from labsreport.analysis.sample import Floats, Sample

_NODES = np.sin(np.linspace(0, np.pi / 2, 41)[1:-1]) ** 2  # dense in the tails, where A² puts its weight
_EARLIER = np.minimum.outer(np.arange(len(_NODES)), np.arange(len(_NODES)))
_FOLLOWED = 0.25  # A² ends where the limits have cut all but this share of the runs


@dataclass(frozen=True, eq=False)
class AndersonDarling:
    statistic: float
    null_weights: Floats


def anderson_darling(sample: Sample, family: Family, centre: float, shape: float) -> AndersonDarling:
    """Test a maximum-likelihood fit to a sample in which every failure is a censored run."""
    if family is SHIFTED_EXPONENTIAL:
        # Exponential runs have no memory: what follows the first success is exponential again.
        first = sample.spent[sample.success].min()
        later = sample[sample.spent > first]
        later = Sample(later.spent - first, later.success, later.never)
        return anderson_darling(later, EXPONENTIAL, later.mean.value, 1)

    def log_survival(effort: Floats) -> Floats:
        return np.minimum(family.log_survival(effort / centre, shape), -SMALLEST)

    curve, complete = sample.curve, sample.successes == len(sample)
    top = 1.0 if complete else float(-np.expm1(log_survival(np.array(curve.end))))
    levels = np.clip(top * _NODES, 1e-12, 1 - 1e-12)
    z = family.quantile(levels, shape)
    followed, end = np.ones(len(z)), np.inf
    if not complete:
        limits = Sample(sample.spent, ~sample.success, sample.never).curve
        followed = np.maximum(1 - limits.at(z * centre), 1 / len(sample))
        end = min(float(limits.quantiles(1 - _FOLLOWED)), curve.end)
    steps = curve.effort[curve.effort <= end]
    edges = log_survival(steps if complete else np.append(steps, end))
    statistic = len(sample) * _integral(edges, curve.probability[: len(steps)], complete)

    step = 1e-4 * min(shape, 1) if family is not EXPONENTIAL else 1e-4
    nudged = [family.log_survival(z * (1 + step), shape)]
    if family is not EXPONENTIAL:
        nudged.append(family.log_survival(z, shape * (1 + 1e-4)))
    slopes = np.array(nudged) - family.log_survival(z, shape)
    return AndersonDarling(statistic, _null_weights(levels, top, followed, slopes, z * centre <= end))


def _integral(log_survival: Floats, heights: Floats, to_one: bool) -> float:
    """∫ (F̂ − u)² / (u(1 − u)) du from 0, where F̂ rises to `heights` at the given values of log(1 − u)."""
    if to_one:
        heights = heights[:-1]
    u = -np.expm1(log_survival)
    between = heights**2 * np.diff(np.log(u)) - (1 - heights) ** 2 * np.diff(log_survival)
    return float(between.sum() - log_survival[0] - (1 + np.log(u[-1]) if to_one else u[-1]))


def _null_weights(
    levels: Floats, top: float, followed: Floats, slopes: Floats, counted: NDArray[np.bool_]
) -> Floats:
    """`slopes` has the change in log survival at each level, a row a fitted parameter."""
    greenwood = np.maximum(np.diff(1 / (1 - levels), prepend=1) / followed, 1e-30)
    scores = np.diff(slopes, prepend=0) / np.sqrt(greenwood)
    absorbed = np.cumsum(np.linalg.qr(scores.T)[0].T * np.sqrt(greenwood), axis=1)
    covariance = np.cumsum(greenwood)[_EARLIER] - absorbed.T @ absorbed
    edges = np.concatenate([[0], levels, [top]])
    scale = np.sqrt(np.abs(edges[2:] - edges[:-2]) / 2 * (1 - levels) / levels) * counted
    return np.maximum(np.linalg.eigvalsh(covariance * np.outer(scale, scale)), 1e-30)


def p_value(tests: Iterable[AndersonDarling]) -> float:
    """The p-value of one A², or of the sum of several independent ones, by a saddlepoint approximation."""
    tests = list(tests)
    weights = np.concatenate([test.null_weights for test in tests])
    statistic = sum(test.statistic for test in tests) / weights.max()
    weights = weights / weights.max()
    if abs(statistic / weights.sum() - 1) < 1e-3:  # the formula is 0/0 at the mean
        statistic = weights.sum() * 1.001
    if not 1e-9 < statistic < 1e9:
        return float(statistic < 1)
    saddle = optimize.brentq(
        lambda t: np.sum(weights / (1 - 2 * t * weights)) - statistic,
        -len(weights) / statistic,
        0.5 - 0.25 / statistic,
    )
    w = np.sign(saddle) * np.sqrt(2 * saddle * statistic + np.log1p(-2 * saddle * weights).sum())
    v = saddle * np.sqrt(2 * np.sum((weights / (1 - 2 * saddle * weights)) ** 2))
    return float(special.ndtr(-w - np.log(v / w) / w))
