"""The forecast for runs made in turn until one succeeds, for probabilities that one run cannot reach.

For shots of fixed length t that succeed with chance r, the budget is the time to solution
t·ln(1 − p)/ln(1 − r) (Rønnow et al. 2014). Otherwise it is a quantile of the gamma distribution with the
mean and variance of the total.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.distribution.levels import LEVELS, Offsets
from labsreport.analysis.model.forecast import GRID, LOG_LARGEST, MASS, Forecast
from labsreport.analysis.model.trends import Mixture
from labsreport.analysis.sample import Estimate

SHOT_SPREAD = 0.3  # in the log: shots differ by less, from the 10% to the 90% quantile and from failed ones
CUTOFF_LEVELS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)  # the shares of good runs that a cutoff may let finish
CUTOFF_SLACK = 1.1  # a longer cutoff is kept if it costs only this many times the best
GAMMA_ERROR = 0.4  # the share of its departure from the exponential by which the gamma may be wrong


@dataclass(frozen=True)
class _Runs:
    """Moments of the effort of one run, in units of the trend's centre. A good run does not get stuck."""

    finishing: float  # the share of good runs that end before the cutoff
    good: float
    good_square: float
    stuck: float
    stuck_square: float
    cutoff: float

    @classmethod
    def of(cls, single: Forecast, level: float | None) -> "_Runs":
        """With a cutoff at this quantile of the good runs, or with none."""
        cutoff = float(np.exp(single.offsets.at(special.ndtri(level))[0][0])) if level else np.inf
        efforts = np.minimum(np.exp(np.minimum(single.offsets.at(GRID)[0][:, 0], 100)), cutoff)
        good, square = float(MASS @ efforts), float(MASS @ efforts**2)
        if level:
            return cls(level, good, square, cutoff, cutoff**2, cutoff)
        return cls(1.0, good, square, single.stuck_cost * good, single.stuck_cost**2 * square, cutoff)

    def log_total(self, log_runs: Any) -> Any:
        """The mean effort to a success, if one in exp(`log_runs`) runs is good."""
        stuck_runs = np.expm1(np.clip(log_runs, 0, LOG_LARGEST / 2))
        return np.log((self.good + stuck_runs * self.stuck) / self.finishing)

    def relative_variance(self, good_share: float) -> float:
        """Of the effort to a success, a geometric sum."""
        mean = good_share * self.good + (1 - good_share) * self.stuck
        square = good_share * self.good_square + (1 - good_share) * self.stuck_square
        cut = (1 - self.finishing) * self.cutoff if self.finishing < 1 else 0.0
        failed = good_share * cut + (1 - good_share) * self.stuck
        return max(good_share * self.finishing * square / mean**2 + 2 * failed / mean - 1, 1e-6)


def best_cutoff_level(single: Forecast) -> float:
    """Where runs may never end: the share of the good ones that are worth waiting for."""
    log_runs = -np.log(max(single.plateau.value, 1e-300))
    costs = {level: _Runs.of(single, level).log_total(log_runs) for level in CUTOFF_LEVELS}
    return max(level for level, cost in costs.items() if cost <= min(costs.values()) + np.log(CUTOFF_SLACK))


def with_restarts(single: Forecast, log_runs: Mixture, cutoff_level: float | None) -> Forecast:
    """`log_runs` is what is believed of the number of runs for each one that is not stuck."""
    are_shots = _are_shots(single)
    runs = _Runs.of(single, None if are_shots else cutoff_level)
    totals = runs.log_total(log_runs.centres)
    # The total bends upward in the number of runs, so its error is read off well above the centre.
    errors = (runs.log_total(log_runs.centres + 2 * np.sqrt(log_runs.variances)) - totals) / 2
    trend = single.trend.plus(Mixture(log_runs.weights, totals, errors**2))
    good_share = float(np.exp(-np.clip(log_runs.mean, 1e-9, 30)))
    if are_shots:
        offsets = Offsets.of(np.log(good_share * np.maximum(np.log1p(-LEVELS) / np.log1p(-good_share), 1)))
    else:
        shape_variance = single.offsets.spread_at(special.ndtri(min(runs.finishing, 0.8)))
        offsets = _gamma_offsets(runs.relative_variance(good_share), float(shape_variance))
    centre = float(np.exp(min(single.trend.mean, LOG_LARGEST)))
    return replace(
        single,
        statistic="mean",
        trend=trend,
        offsets=offsets,
        plateau=Estimate(1.0, 1.0, 1.0),
        cutoff=centre * runs.cutoff if np.isfinite(runs.cutoff) else None,
        shot=centre * runs.good if are_shots else None,
    )


def _are_shots(single: Forecast) -> bool:
    spread = np.ptp(single.offsets.at(special.ndtri([0.1, 0.9]))[0][:, 0])
    return bool(spread < SHOT_SPREAD and abs(single.stuck_cost - 1) < SHOT_SPREAD / 2)


def _gamma_offsets(relative_variance: float, variance: float) -> Offsets:
    quantiles = special.gammaincinv(1 / relative_variance, LEVELS) * relative_variance
    offsets = np.log(np.maximum(quantiles, 1e-30))
    error = np.minimum(GAMMA_ERROR * np.abs(offsets - np.log(-np.log1p(-LEVELS))), 1)
    return Offsets.of(offsets, variance + error**2 * min(relative_variance, 1))
