"""One run-time distribution for all sizes: which family, and how far each quantile lies from its centre."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy import optimize, special

from labsreport.analysis.distribution import goodness
from labsreport.analysis.distribution.empirical import EmpiricalQuantiles, fit_quantiles
from labsreport.analysis.distribution.families import EXPONENTIAL, FAMILIES, SHIFTED_EXPONENTIAL, Family
from labsreport.analysis.distribution.joint_fit import TEST_LEVEL, JointFit, fit_jointly
from labsreport.analysis.distribution.levels import LEVELS, MOST_VARIANCE, Offsets
from labsreport.analysis.distribution.likelihood import Pool
from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.sample import Floats
from labsreport.errors import InsufficientData

HEAD_START = 6.0  # the AIC by which a rival must beat the exponential
BLINDING_SHARE = 0.5  # of runs cut by a limit, at which none of that head start is left
OUTCLASSED = 10.0  # a family this much AIC behind the best is no candidate
FAINT = 4.0  # a rival this far behind the chosen family weighs too little to be worth its test
NEGLIGIBLE_SHIFT = 0.02  # as a share of the mean at the largest size
MOST_TESTED = 100  # sizes; a sum over more would add up the small-sample error of each A²
FEWEST_SPARE_SUCCESSES = 10  # beyond one a size, to learn a shape from
FLOOR, NARROWER = 0.3, 0.6  # with a start-up time: a fast run over the centre, and the ratio of the spreads
_FAST_AND_SLOW = special.ndtri([0.05, 0.9])


@dataclass(frozen=True)
class FamilyVerdict:
    """A family over all sizes.

    `p_value` is that of the sum of the sizes' A², or None if no size can be tested. `aic` is counted
    from the best family's. A family is `rejected` if it fails the test or is far behind in AIC.
    `weight` is its share in the predictions.
    """

    family: str
    p_value: float | None
    aic: float
    rejected: bool
    weight: float


@dataclass(frozen=True)
class ShapeTrend:
    """The shape parameter at the smallest and the largest training size, and the test of its drift."""

    name: str
    first: float
    last: float
    drifts: bool
    p_value: float


@dataclass(frozen=True, eq=False)
class Distribution:
    """The chosen `family`, or "empirical" if none fits; `closest` is then the one with the best AIC.

    `tested` is False if the runs are too few to tell families apart, so that the exponential is assumed.
    """

    family: str
    closest: str
    tested: bool
    _sizes: Sequence[SizeSummary] = field(repr=False)  # those with a success
    _fits: dict[str, JointFit] = field(repr=False)
    _weights: dict[str, float] = field(repr=False)
    _empirical: EmpiricalQuantiles | None = field(repr=False)

    @property
    def statistic(self) -> str:
        return "median" if self._empirical else self._fit.family.statistic

    @property
    def _fit(self) -> JointFit:
        return self._fits[self.closest]

    @cached_property
    def verdicts(self) -> tuple[FamilyVerdict, ...]:
        best = min(fit.aic for fit in self._fits.values())
        verdicts = []
        for name, fit in self._fits.items():
            p_value, weight = _p_value(fit.family, self._sizes), self._weights.get(name, 0.0)
            rejected = weight == 0 or (self.tested and p_value is not None and p_value < TEST_LEVEL)
            verdicts.append(FamilyVerdict(name, p_value, fit.aic - best, rejected, weight))
        return tuple(verdicts)

    @property
    def shape(self) -> ShapeTrend | None:
        """How the closest family's shape changes with size; None for the exponential, which has none."""
        fit, family = self._fit, self._fit.family
        if family is EXPONENTIAL:
            return None
        first, last = (float(fit.shape(self._sizes[end].size)) ** family.shape_power for end in (0, -1))
        return ShapeTrend(family.shape_name, first, last, fit.drift_p_value < TEST_LEVEL, fit.drift_p_value)

    def centres(self) -> dict[int, tuple[float, float]]:
        """The log of the statistic at each size with a success, and its sampling variance."""
        source = self._empirical or self._fit
        columns = zip(self._sizes, source.log_centre, source.centre_variance, strict=True)
        return {summary.size: (centre, variance) for summary, centre, variance in columns}

    def stand_in(self, unsolved: SizeSummary, predicted: float) -> tuple[float, float]:
        """For a size without a success, a log centre and a variance that pull on the trend as its runs do.

        They are one Newton step on the log-likelihood, from the `predicted` log centre or, if that is
        lower, from the one at which a single success was due. If none was due, the variance is inf.
        """
        family, shape, spent = self._fit.family, self._fit.shape(unsolved.size), unsolved.solvable.spent
        to_median = float(family.log_quantile(0.5, shape)) if self._empirical else 0.0
        longest = float(np.log(spent.max()))

        def due(log_centre: float) -> float:
            log_z = np.maximum(np.log(spent) - log_centre + to_median, -600)
            return float(-family.log_survival(np.exp(log_z), shape).sum())

        start = max(predicted, longest - 60)
        if due(longest + 60) > 1:  # a normal with much of its mass below zero
            return predicted, np.inf
        if due(start) > 1:
            start = optimize.brentq(lambda log_centre: due(log_centre) - 1, start, longest + 60)
        step = 1e-4
        below, here, above = (due(start + side * step) for side in (-1, 0, 1))
        slope, curvature = (below - above) / (2 * step), (below + above - 2 * here) / step**2
        if here < 0.01 or slope <= 0:
            return predicted, np.inf
        curvature = max(curvature, slope**2 / here)
        return start + slope / curvature, 1 / curvature

    def offsets(self, size: int) -> Offsets:
        """log(quantile / centre) under each family that stands."""
        offsets = self._offsets(size)
        if self.has_start_up:  # the spread grows only until the start-up time has faded
            return offsets.mixed_with(self._offsets(min(size, self._sizes[-1].size)))
        return offsets

    @cached_property
    def has_start_up(self) -> bool:
        """Whether the runs of the smallest size stand on a floor that those of the largest have left."""
        first, last = (self._offsets(self._sizes[end].size).at(_FAST_AND_SLOW)[0][:, 0] for end in (0, -1))
        return bool(first[0] > np.log(FLOOR) and np.ptp(first) < NARROWER * np.ptp(last))

    def _offsets(self, size: int) -> Offsets:
        if self._empirical:
            return Offsets.of(*self._empirical.offsets(size))
        values, variances = [], []
        for name in self._weights:
            fit = self._fits[name]
            own, nudged = (fit.family.log_quantile(LEVELS, fit.shape(size) * np.exp(by)) for by in (0, 1e-3))
            values.append(own + np.polyval(self._centre_gaps[name], size))
            sampling = ((nudged - own) / 1e-3 + fit.centre_slope) ** 2 * fit.log_shape_variance(size)
            variances.append(np.minimum(sampling, MOST_VARIANCE))
        return Offsets(np.array(list(self._weights.values())), np.array(values), np.array(variances))

    @cached_property
    def _centre_gaps(self) -> dict[str, Floats]:
        """A line in the size from the chosen family's log centre to each rival's, since limits part them."""
        sizes, weights = np.array([summary.size for summary in self._sizes]), self._fit.centre_variance**-0.5
        degree = min(1, len(sizes) - 1)
        return {
            name: np.polyfit(sizes, self._fits[name].log_centre - self._fit.log_centre, degree, w=weights)
            for name in self._weights
        }

    @property
    def measured_up_to(self) -> float:
        """The highest probability whose quantile is trended as measured, if no family fits; else 1."""
        return self._empirical.measured_up_to if self._empirical else 1.0


def _p_value(family: Family, sizes: Sequence[SizeSummary]) -> float | None:
    fits = [fit for summary in sizes if (fit := summary.fit(family))]
    stride = -(-len(fits) // MOST_TESTED)
    return goodness.p_value(fit.test for fit in fits[::stride]) if fits else None


def identify_distribution(sizes: Sequence[SizeSummary]) -> Distribution:
    """Choose one family for the sizes that `summarise_sizes` gave; one size is enough."""
    if not (sizes := [summary for summary in sizes if summary.successes and summary.solvable.spent.any()]):
        raise InsufficientData("a distribution needs a run that succeeded, with an effort above 0")
    pool = Pool([summary.solvable for summary in sizes])
    at = np.array([summary.size for summary in sizes], float)
    spare = int(pool.successes.sum()) - len(sizes)
    constant = spare > 0 and all(np.ptp(summary.solvable.spent) == 0 for summary in sizes)
    tested = constant or spare >= FEWEST_SPARE_SUCCESSES
    fits = {
        family.name: fit_jointly(family, pool, at)
        for family in (FAMILIES.values() if tested else [EXPONENTIAL])
    }
    # Limits hide the tail, and with it the evidence that a rival would need to make up a head start.
    censored = 1 - pool.successes.sum() / pool.runs.sum()
    head_start = HEAD_START * max(1 - censored / BLINDING_SHARE, 0)
    scores = {name: fit.aic - head_start * (fit.family is EXPONENTIAL) for name, fit in fits.items()}

    @cache
    def passes(name: str) -> bool:
        p_value = _p_value(FAMILIES[name], sizes) if tested else None
        return p_value is None or p_value >= TEST_LEVEL

    # Every solver needs a few steps to start. Many runs reveal that, but it is no reason to change family.
    best = fits[min(scores, key=scores.__getitem__)]
    if (
        best.family is SHIFTED_EXPONENTIAL
        and best.shape(at[-1]) < NEGLIGIBLE_SHIFT
        and passes(EXPONENTIAL.name)
    ):
        scores[EXPONENTIAL.name] = best.aic  # the exponential is listed first, so it wins the tie
    ranked = sorted(scores, key=scores.__getitem__)
    close = [name for name in ranked if scores[name] - scores[ranked[0]] < OUTCLASSED and not constant]
    standing: list[str] = []
    for name in close:
        if (standing and scores[name] - scores[standing[0]] > FAINT) or passes(name):
            standing.append(name)
    if not standing:
        quantiles = fit_quantiles(sizes, fits[ranked[0]])
        return Distribution("empirical", ranked[0], tested, sizes, fits, {}, quantiles)
    shares = special.softmax([-scores[name] / 2 for name in standing]).tolist()
    weights = dict(zip(standing, shares, strict=True))
    return Distribution(standing[0], standing[0], tested, sizes, fits, weights, None)
