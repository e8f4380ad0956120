"""The posterior of the run-time distribution at every size, from the runs that did not get stuck.

A run takes a start-up time and then a generalised gamma time, whose log median and log σ are each a
regression on the size. A share of the runs may never end. The likelihood of each size is approximated by
a normal curve (Laplace's method), and these curves are the observations of the two regressions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from labsreport.analysis.distribution.families import generalised_gamma
from labsreport.analysis.distribution.likelihood import CensoredSamples, maximise
from labsreport.analysis.model.residuals import corrected
from labsreport.analysis.sample import Floats, Rows, Sample
from labsreport.prediction.forecast import LEVELS, LOG_LARGEST
from labsreport.prediction.regression import DRAWS, Axis, Point, Posterior, Prior, choose, regress
from labsreport.prediction.trend import fit_trend

Censored = tuple[Floats, NDArray[np.bool_]]  # efforts, and which of them are successes

# docs/model.md lists these priors.
_EXPONENTIAL = 0.3
_LOGNORMAL = 0.01  # the Q that stands for the limit at 0
_SKEWS = {-1: 1, -0.5: 1, -0.25: 1, _LOGNORMAL: 3, 0.25: 1, 0.5: 1, 0.75: 1, 1: 2, 1.5: 0.5, 2.5: 0.25}
_CURE, _CURE_FRACTIONS = 0.05, (0.05, 0.1, 0.2, 0.35, 0.6)
_START_UPS = {0: 0.25, 0.5: 0.25, 0.85: 0.25, 0.97: 0.2, 0.995: 0.05}  # as shares of the shortest run
_SIGMA_PRIOR = Prior(
    axes=[Axis(0, 0.5), Axis(0, 0.5, slope=(0, 0))],
    departures={(0, 0): 0.85, (0.5, 2): 0.05, (1.5, 2): 0.05, (4, 2): 0.05},
    taus={0: 0.7, 0.05: 0.07, 0.1: 0.07, 0.2: 0.07, 0.4: 0.05, 0.8: 0.03, 1.6: 0.01},
    knot_power=0,
    line=(1.5, 0.7),
)
_LOG_SIGMAS = (-7, 1.6)  # the range of a prediction

_CROWDED = 3  # the median of the fastest size over the shortest run, below which a start-up time is tried
_MOST_EFFORTS = 24  # distinct ones at a size; neighbours are merged
_FEWEST_RESIDUALS = 10  # successes at a size; with fewer, the fit follows the runs too closely
_ENOUGH_RESIDUALS = 400  # from the largest sizes, whose shape is nearest to that of a prediction
_RESIDUAL_DRAWS = 128  # whose medians standardise the residuals
_MOST_SHAPE_SIZES = 200
_SHAPE_DRAWS = 12  # over which the likelihood of a size's median is averaged
_NEGLIGIBLE = 25  # this much less log evidence from the shapes, and a start-up time is not followed up

# Each scenario is a skew and a cure fraction. The last is the exponential, which has no free shape.
_SCENARIOS = np.array(
    [(skew, 0, (1 - _CURE) * weight / sum(_SKEWS.values())) for skew, weight in _SKEWS.items()]
    + [(skew, cure, _CURE / 2 / len(_CURE_FRACTIONS)) for skew in (_LOGNORMAL, 1) for cure in _CURE_FRACTIONS]
    + [(1, 0, 0)]
)
_SKEW, _CURE_FRACTION, _WEIGHT = _SCENARIOS.T[..., None]
_STANDARD = np.log(generalised_gamma(_SKEW, _CURE_FRACTION).quantile(LEVELS, 1))  # by scenario and level


@dataclass(frozen=True, eq=False)
class _Shapes:
    """Draws of the distribution's shape: a scenario, and σ at any size."""

    log_evidence: float
    scenarios: Rows
    sigma: Posterior | None = None
    fixed_log_sigma: float = 0.0  # where there is no regression

    def sigmas(self, points: Sequence[Point], count: int = DRAWS) -> Floats:
        """A row for each of the first `count` draws, and a column for each point."""
        logs = np.full(len(points), self.fixed_log_sigma)
        if self.sigma:
            logs = np.clip(
                self.sigma.first(count).draws_at([Point(each.size) for each in points]), *_LOG_SIGMAS
            )
        return np.asarray(np.exp(np.where(self.scenarios[:count, None] < 0, 0, logs)))


@dataclass(frozen=True, eq=False)
class _GivenStartUp:
    start_up: float
    shapes: _Shapes
    trend: Posterior
    points: Sequence[Point]
    runs: Sequence[Censored]  # less the start-up time
    design_effects: Floats

    @cached_property
    def standard(self) -> Floats:
        """For each draw, the quantiles of the standardised log run time, corrected by the residuals."""
        standard = _STANDARD[self.shapes.scenarios]
        counts = np.array([len(spent) * (success.sum() >= _FEWEST_RESIDUALS) for spent, success in self.runs])
        at_larger_sizes = counts.sum() - counts.cumsum()
        used = np.flatnonzero((counts > 0) & (at_larger_sizes < _ENOUGH_RESIDUALS)).tolist()
        # With a cure fraction, the family describes only runs that end, and a censored run may never end.
        if not used or _CURE_FRACTION[self.shapes.scenarios].any():
            return standard
        points, trend = [self.points[index] for index in used], self.trend.first(_RESIDUAL_DRAWS)
        centres, sigmas = (
            np.repeat(np.median(each, axis=0), counts[used])
            for each in (trend.draws_at(points), self.shapes.sigmas(points, _RESIDUAL_DRAWS))
        )
        spent, success = map(np.concatenate, zip(*(self.runs[index] for index in used), strict=True))
        residuals = np.exp(np.clip((np.log(spent) - centres) / sigmas, -LOG_LARGEST, LOG_LARGEST))
        sample = Sample(residuals, success, np.zeros_like(success))
        return corrected(standard, sample, self.design_effects[used].mean())


@dataclass(frozen=True, eq=False)
class RunTimes:
    """A fit for each start-up time, and which of them each draw comes from."""

    floor: float  # the median of the fastest size if its runs crowd against the shortest, or else 0
    _fits: Sequence[_GivenStartUp]
    _choice: Rows

    def log_times(self, point: Point, use_own: bool = True) -> Floats:
        """For each draw, the log quantiles at `LEVELS` of the runs that end."""
        table = np.empty((DRAWS, len(LEVELS)))
        for index in np.unique(self._choice):
            fit, rows = self._fits[index], self._choice == index
            spread = fit.shapes.sigmas([point])[rows] * fit.standard[rows]
            rest = fit.trend.draws(point, use_own)[rows, None] + spread
            table[rows] = np.logaddexp(np.log(fit.start_up), rest) if fit.start_up else rest
        return table

    @property
    def start_up(self) -> float:
        """The posterior median of the start-up time."""
        return float(np.median(np.array([fit.start_up for fit in self._fits])[self._choice]))

    @property
    def cure_fractions(self) -> Floats:
        """For each draw, the share of runs that never end."""
        return np.asarray(
            _CURE_FRACTION[np.choose(self._choice, [f.shapes.scenarios for f in self._fits]), 0]
        )

    @property
    def trend(self) -> Posterior:
        """The regression of the log median, at the most probable start-up time."""
        return self._fits[int(np.bincount(self._choice).argmax())].trend


def fit_run_times(points: Sequence[Point], samples: Sequence[Sample], has_facts: bool) -> RunTimes:
    """Each sample has runs with positive efforts, and none that got stuck."""
    # A start-up time lies below every run, so it matters only if the runs crowd against the shortest.
    solved = [sample for sample in samples if sample.successes]
    floor = min(float(np.median(sample.spent)) for sample in solved)
    floor = floor if floor < _CROWDED * min(each.spent[each.success].min() for each in solved) else 0.0
    runs = _unrounded(samples)
    shortest = min(spent[success].min(initial=np.inf) for spent, success in runs)
    priors = {float(share * shortest): weight for share, weight in _START_UPS.items() if floor or not share}
    rests = {
        start_up: [(np.maximum(spent, shortest) - start_up, success) for spent, success in runs]
        for start_up in priors
    }
    shapes = {start_up: _fit_shapes(points, rest) for start_up, rest in rests.items()}
    effects = np.array([sample.design_effect for sample in samples])
    fits, log_weights, best = [], [], max(each.log_evidence for each in shapes.values())
    for start_up, own in shapes.items():
        if own.log_evidence > best - _NEGLIGIBLE:
            values, variances, is_bound = _log_medians(points, rests[start_up], own)
            trend = fit_trend(points, values, variances * effects, is_bound, has_facts=has_facts)
            fits.append(_GivenStartUp(start_up, own, trend, points, rests[start_up], effects))
            log_weights.append(np.log(priors[start_up]) + own.log_evidence + trend.log_evidence)
    return RunTimes(floor, fits, choose(np.array(log_weights), stream=3)[0])


def _unrounded(samples: Sequence[Sample]) -> list[Censored]:
    """Spread equal run times evenly over the clock's resolution, since ties would look like a sharp edge."""
    solved = [np.sort(sample.spent[sample.success]) for sample in samples]
    gaps = np.concatenate([np.diff(each) for each in solved])
    resolution = gaps[gaps > 0].min() if gaps.any() and not gaps.all() else 0
    runs = []
    for sample, times in zip(samples, solved, strict=True):
        first, last = (np.searchsorted(times, times, side) for side in ("left", "right"))
        times = times + np.minimum(resolution, 2 * times) * (
            (np.arange(len(times)) + 0.5 - first) / (last - first) - 0.5
        )
        runs.append((np.append(times, sample.spent[~sample.success]), np.arange(len(sample)) < len(times)))
    return runs


def _fit_shapes(points: Sequence[Point], runs: Sequence[Censored]) -> _Shapes:
    """The evidence is that of the runs, with a flat prior on the log median of each size."""
    solved = [spent[success] for spent, success in runs]
    varied = [index for index, each in enumerate(solved) if len(each) and np.ptp(each)]
    varied = varied[:: len(varied) // _MOST_SHAPE_SIZES + 1]
    # A size that is not used for the shape counts as one observation, whose density is that of a logarithm.
    others = -sum(
        np.log(solved[index]).mean() for index in {*range(len(runs))} - {*varied} if len(solved[index])
    )
    if not varied:
        is_constant = any(len(each) > 1 for each in solved)
        scenario = list(_SKEWS).index(_LOGNORMAL) if is_constant else -1
        return _Shapes(others, np.full(DRAWS, scenario), fixed_log_sigma=_LOG_SIGMAS[0])

    pool = CensoredSamples([runs[index] for index in varied], _MOST_EFFORTS)
    count = len(_SCENARIOS) - 1 if len(pool.censored.effort) else len(_SKEWS)
    family, share = generalised_gamma(_SKEW[:count], _CURE_FRACTION[:count]), pool.successes / pool.runs
    log_median, guess = pool.first_guess(family)

    def adjustment(log_sigma: Floats) -> Floats:
        """Integrates the median out (Cox and Reid 1987), and keeps the top finite where few runs succeed."""
        return np.asarray(share * log_sigma - (log_sigma - guess) ** 2 / 8)

    top = maximise(
        family,
        lambda *at: pool.log_likelihood(family, *at) + adjustment(at[1]),
        log_median,
        np.tile(guess, (count, 1)),
    )
    # The log of a variance estimate is that of a chi-square variable: it is biased, and has a known variance.
    half_df = np.maximum(top.shape_information, 2) / 4
    values = top.log_shape + (np.log(half_df) - special.digamma(half_df)) / 2
    volume = np.log(np.pi**2 * top.centre_variance / half_df) / 2 + 1 / (12 * half_df)
    log_priors = np.log(_WEIGHT[:count, 0]) + np.sum(top.value - adjustment(top.log_shape) + volume, axis=1)

    def fit(rows: slice) -> Posterior:
        at = [Point(points[index].size) for index in varied]
        variances, span = special.polygamma(1, half_df[rows]) / 4, (points[0].size, points[-1].size)
        return regress(at, values[rows], variances, _SIGMA_PRIOR, 1, log_priors[rows], span)

    totals, successes = pool.mean(np.asarray) * pool.runs, pool.successes
    exponential = np.sum(special.gammaln(successes) - successes * np.log(totals) - 1 / (12 * successes))

    def with_exponential(sigma: Posterior) -> _Shapes:
        weights = np.log([1 - _EXPONENTIAL, _EXPONENTIAL]) + np.array([sigma.log_evidence, exponential])
        is_exponential, log_evidence = choose(weights, stream=2)
        return _Shapes(log_evidence + others, np.where(is_exponential, -1, sigma.scenarios), sigma)

    shapes = with_exponential(fit(slice(None)))
    # A cure fraction is kept only if it is more probable than not.
    if 0 < np.mean(_CURE_FRACTION[shapes.scenarios] > 0) < 0.5:
        return with_exponential(fit(slice(len(_SKEWS))))
    return shapes


def _log_medians(
    points: Sequence[Point], runs: Sequence[Censored], shapes: _Shapes
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Each size's log median and its variance. Without a success, the likelihood gives a lower bound."""
    scenarios = shapes.scenarios[:_SHAPE_DRAWS]
    family = generalised_gamma(_SKEW[scenarios], _CURE_FRACTION[scenarios])
    sigmas = shapes.sigmas(points, _SHAPE_DRAWS)
    solved = np.array([success.any() for _, success in runs])
    pool, fixed = (
        CensoredSamples([each for each in runs if each[1].any()], _MOST_EFFORTS),
        np.log(sigmas[:, solved]),
    )
    top = maximise(
        family,
        lambda centre, shape: pool.log_likelihood(family, centre, fixed + 0 * shape) - (shape - fixed) ** 2,
        pool.first_guess(family)[0],
        fixed,
    )
    values, variances = np.empty((2, *sigmas.shape))
    # The likelihood is skewed, so its mean lies off its mode.
    values[:, solved] = top.log_centre + _SKEW[scenarios] * top.centre_variance / (2 * sigmas[:, solved])
    variances[:, solved] = top.centre_variance
    for index in np.flatnonzero(~solved).tolist():
        # Where the chance that all runs fail is 16%, 50% and 84%, as at -1, 0 and 1 standard deviations.
        limits = runs[index][0]
        each = 1 - np.array([0.16, 0.5, 0.84]) ** (1 / len(limits))
        low, middle, high = np.log(np.median(limits) / family.quantile(each, sigmas[:, [index]])).T
        values[:, index], variances[:, index] = middle, ((high - low) / 2) ** 2
    # Quantiles, since a rare draw of a heavy tail can put the median of censored runs very far away.
    low, middle, high = np.quantile(values, [0.16, 0.5, 0.84], axis=0)
    return middle, ((high - low) / 2) ** 2 + np.median(variances, axis=0), ~solved
