"""When no family fits: a trend for each empirical quantile, as the median's times one for their ratio."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.distribution.joint_fit import JointFit
from labsreport.analysis.distribution.levels import LEVELS, MEDIAN, PROBITS
from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.model.forms import SCALES
from labsreport.analysis.sample import Floats, Z

RUNS_BEYOND = 3  # a quantile counts as measured if this many runs lie on either side of it
BORROWED_ERROR = 0.3  # the relative error granted to a tail that is taken from a family that does not fit


@dataclass(frozen=True, eq=False)
class _Lines:
    """For each of LEVELS, a weighted line through log(quantile / median) against one scale of size."""

    scale: Callable[[Any], Any]
    coefficients: Floats
    covariance: Floats  # per unit of residual variance
    residual_variances: Floats

    @classmethod
    def through(
        cls, scale: Callable[[Any], Any], sizes: Floats, offsets: Floats, weights: Floats
    ) -> "_Lines":
        roots = np.sqrt(weights / weights.mean())[:, None]
        design = roots * np.column_stack([np.ones(len(sizes)), scale(sizes)])
        inverse = np.linalg.pinv(design)
        coefficients = inverse @ (roots * offsets)
        residual_variances = np.sum((roots * offsets - design @ coefficients) ** 2, axis=0) / max(
            len(sizes) - 2, 1
        )
        return cls(scale, coefficients, inverse @ inverse.T, residual_variances)

    def at(self, size: int) -> tuple[Floats, Floats]:
        row = np.array([1, self.scale(max(size, 1.0))])
        return row @ self.coefficients, self.residual_variances * (1 + row @ self.covariance @ row)


@dataclass(frozen=True, eq=False)
class EmpiricalQuantiles:
    log_centre: Floats  # each size's log median
    centre_variance: Floats
    lines: list[_Lines]
    borrowed_variances: Floats
    measured_up_to: float

    def offsets(self, size: int) -> tuple[Floats, Floats]:
        """Noisy quantiles seldom tell the scales apart, so each counts equally."""
        means, variances = np.array([lines.at(size) for lines in self.lines]).swapaxes(0, 1)
        offsets = means.mean(axis=0)
        # Lines may cross when they are extended, but quantiles may not.
        below, above = np.sort(np.minimum(offsets[:MEDIAN], 0)), np.sort(np.maximum(offsets[MEDIAN:], 0))
        return np.concatenate([below, above]), variances.mean(axis=0) + means.var(
            axis=0
        ) + self.borrowed_variances


def fit_quantiles(sizes: Sequence[SizeSummary], closest: JointFit) -> EmpiricalQuantiles:
    quantiles, borrowed, tops = map(
        np.array, zip(*(_log_quantiles(size, closest) for size in sizes), strict=True)
    )
    log_median = quantiles[:, MEDIAN]
    successes = np.array([summary.successes for summary in sizes])
    # The median's standard error, from the order statistics that bound its 95% interval.
    halves = special.ndtri(np.minimum(0.5 + Z / 2 / np.sqrt([len(size.solvable) for size in sizes]), 0.99))
    spans = [
        np.ptp(np.interp([-half, half], PROBITS, row)) for half, row in zip(halves, quantiles, strict=True)
    ]
    at, offsets = np.maximum([summary.size for summary in sizes], 1.0), quantiles - log_median[:, None]
    return EmpiricalQuantiles(
        log_median,
        (np.array(spans) / (2 * Z)) ** 2 + (BORROWED_ERROR * borrowed[:, MEDIAN]) ** 2,
        [_Lines.through(scale, at, offsets, successes) for scale in SCALES.values()],
        BORROWED_ERROR**2 * np.mean((borrowed - borrowed[:, [MEDIAN]]) ** 2, axis=0),
        float(np.median(tops)),
    )


def _log_quantiles(summary: SizeSummary, closest: JointFit) -> tuple[Floats, Floats, float]:
    """Kaplan-Meier quantiles with the closest family's tails; those tails; and where the upper begins."""
    curve = summary.solvable.curve
    margin = min(RUNS_BEYOND / len(summary.solvable), 0.5, curve.probability[-1])
    measured = np.clip(LEVELS, margin, min(1 - margin, curve.probability[-1]))
    fitted, at_edge = closest.family.log_quantile(np.array([LEVELS, measured]), closest.shape(summary.size))
    tails = np.maximum(fitted - at_edge, -10)
    return np.log(curve.quantiles(measured)) + tails, tails, float(measured[-1])
