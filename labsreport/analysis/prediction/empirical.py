"""When no family fits: a trend for each empirical quantile, as the median's trend times a power of the size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from labsreport.analysis.prediction.forecast import LEVELS, MEDIAN, PROBITS
from labsreport.analysis.prediction.likelihood import SharedFit
from labsreport.analysis.prediction.sizes import SizeSummary
from labsreport.analysis.survival import Floats, Z

RUNS_BEYOND = 3  # a quantile counts as measured if this many runs lie on either side of it
BORROWED_ERROR = 0.3  # the relative error granted to a tail that is taken from a family that does not fit


@dataclass(frozen=True, eq=False)
class EmpiricalQuantiles:
    """Each size's log median, and for each of LEVELS a line in log size through log(quantile / median)."""

    log_centre: Floats
    centre_variance: Floats
    lines: Floats
    line_covariance: Floats  # per unit of residual variance
    residual_variances: Floats
    borrowed_variances: Floats
    measured_up_to: float

    def offsets(self, size: int) -> tuple[Floats, Floats]:
        row = np.array([1, np.log(size)])
        offsets = row @ self.lines
        # Lines may cross when they are extended, but quantiles may not.
        below, above = np.sort(np.minimum(offsets[:MEDIAN], 0)), np.sort(np.maximum(offsets[MEDIAN:], 0))
        variances = self.residual_variances * (1 + row @ self.line_covariance @ row) + self.borrowed_variances
        return np.concatenate([below, above]), variances


def fit_quantiles(sizes: Sequence[SizeSummary], closest: SharedFit) -> EmpiricalQuantiles:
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
    root_weights = np.sqrt(successes / successes.mean())[:, None]
    design = root_weights * np.column_stack([np.ones(len(sizes)), np.log([size.size for size in sizes])])
    offsets = root_weights * (quantiles - log_median[:, None])
    lines = np.linalg.lstsq(design, offsets)[0]
    return EmpiricalQuantiles(
        log_median,
        (np.array(spans) / (2 * Z)) ** 2 + (BORROWED_ERROR * borrowed[:, MEDIAN]) ** 2,
        lines,
        np.linalg.inv(design.T @ design),
        np.sum((offsets - design @ lines) ** 2, axis=0) / (len(sizes) - 2),
        BORROWED_ERROR**2 * np.mean((borrowed - borrowed[:, [MEDIAN]]) ** 2, axis=0),
        float(np.median(tops)),
    )


def _log_quantiles(summary: SizeSummary, closest: SharedFit) -> tuple[Floats, Floats, float]:
    """Kaplan-Meier quantiles, continued by the closest family's tails; those tails; and where the upper begins."""
    curve = summary.solvable.curve
    margin = min(RUNS_BEYOND / len(summary.solvable), 0.5, curve.probability[-1])
    measured = np.clip(LEVELS, margin, min(1 - margin, curve.probability[-1]))
    fitted, at_edge = closest.family.log_quantile(np.array([LEVELS, measured]), closest.shape(summary.size))
    tails = np.maximum(fitted - at_edge, -10)
    return np.log(curve.quantiles(measured)) + tails, tails, float(measured[-1])
