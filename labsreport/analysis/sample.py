"""A group of runs as censored data, and what follows from it without a model.

A run that a limit stopped is censored there. One that got stuck or ended in error never succeeds, so it stays
at risk for ever, and the success curve levels off below 1. Runs on one instance are correlated. If three or
more instances have repeated runs, every interval is therefore about further instances of the same kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray
from scipy import special

from labsreport.analysis.distribution.unfinished import completed_mean
from labsreport.prediction.forecast import TAIL as TAIL
from labsreport.prediction.forecast import Estimate as Estimate
from labsreport.prediction.regression import Floats as Floats
from labsreport.prediction.regression import Rows as Rows

Z = float(special.ndtri(1 - TAIL))
LEAST_INSTANCES = 3  # on fewer, their spread cannot be judged, and a result is about them alone
NARROW_LEVEL = 0.01  # of the test that runs are less spread than exponential ones


@dataclass(frozen=True)
class Quantile(Estimate):
    """A quantile of the run time, with its 95% interval.

    Attributes
    ----------
    value, low, high : float
        The quantile and its interval. `value` is inf if too few runs succeeded to reach it.
    exceeds : float
        In that case, the effort that the quantile is known to exceed.
    """

    exceeds: float = np.nan


@dataclass(frozen=True, eq=False)
class Steps:
    """A step function.

    Attributes
    ----------
    x, y : numpy.ndarray
        The function has the value ``y[i]`` from ``x[i]`` on.
    before : float
        Its value before the first step.
    end : float
        The largest argument at which it is known.
    """

    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    before: float
    end: float

    def at(self, x: ArrayLike) -> Floats:
        """The value at one or more points."""
        return np.append(self.before, self.y)[np.searchsorted(self.x, x, side="right")]


@dataclass(frozen=True, eq=False)
class SuccessCurve:
    """The Kaplan-Meier estimate of the probability of success within an effort.

    Attributes
    ----------
    effort, probability : numpy.ndarray
        Each distinct effort at which a run succeeded, and the estimate from there on.
    low, high : numpy.ndarray
        A pointwise 95% band.
    end : float
        The greatest effort that any run spent.
    known_until : float
        That effort if a limit stopped the longest run, and otherwise inf.
    first_high : float
        The top of the band before the first step.
    """

    effort: Floats = field(repr=False)
    probability: Floats = field(repr=False)
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    end: float
    known_until: float
    first_high: float = field(default=0.0, repr=False)

    @property
    def steps(self) -> Steps:
        """The curve as a step function."""
        return Steps(self.effort, self.probability, 0.0, self.known_until)

    @property
    def plotting_positions(self) -> Floats:
        """The probability half-way up each step, which is never 0 or 1."""
        return self.probability - np.diff(self.probability, prepend=0) / 2

    def at(self, effort: ArrayLike) -> Floats:
        """The probability of success within `effort`."""
        return self.steps.at(effort)

    def quantiles(self, probabilities: ArrayLike) -> Floats:
        """The least effort that reaches each probability, or inf. Along a flat step it is the midpoint."""
        wanted = np.asarray(probabilities, float)
        rounding = 1e-9
        first = self._reaching(self.probability, wanted - rounding)
        beyond = self._reaching(self.probability, wanted + rounding)
        return np.where(np.isfinite(beyond), (first + beyond) / 2, first)

    def quantile(self, probability: float) -> Quantile:
        """One quantile with its interval. If the curve stays below it, only `low` is finite."""
        value = float(self.quantiles(probability))
        low = min(float(self._reaching(self.high, probability)), self.end, value)
        if self.first_high >= probability:
            low = 0.0
        high = max(float(self._reaching(self.low, probability)), value)
        return Quantile(value, low, high, exceeds=self.known_until if np.isinf(value) else np.nan)

    def _reaching(self, heights: Floats, wanted: ArrayLike) -> Floats:
        return np.append(self.effort, np.inf)[np.searchsorted(np.maximum.accumulate(heights), wanted)]


@dataclass(frozen=True, eq=False)
class Sample:
    """A group of runs as censored data.

    Attributes
    ----------
    spent : numpy.ndarray
        The effort that each run spent.
    success, never : numpy.ndarray
        Whether each run succeeded, and whether it never would have. A run that is neither is censored.
    instance : numpy.ndarray or None
        A number for each run's instance.
    under_way : numpy.ndarray or None
        Which runs of an unfinished campaign have not ended.

    Examples
    --------
    >>> sample = Sample(np.array([1.0, 3.0, 4.0]), np.array([True, True, False]), np.zeros(3, bool))
    >>> sample.rate.value, sample.median.value
    (0.25, 3.0)
    """

    spent: Floats
    success: NDArray[np.bool_]
    never: NDArray[np.bool_]
    instance: Rows | None = None
    under_way: NDArray[np.bool_] | None = None

    @classmethod
    def of_values(cls, values: Floats, instance: Rows | None = None) -> "Sample":
        """Values that no limit has cut, such as δ. An infinite one stands for a run that never gets there."""
        return cls(values, np.isfinite(values), np.isinf(values), instance)

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        """The runs of several samples, as if they were of one instance."""
        columns = zip(*((each.spent, each.success, each.never) for each in samples), strict=True)
        return cls(*map(np.concatenate, columns))

    def __repr__(self) -> str:
        return f"<Sample: {self.successes:,} of {len(self):,} runs succeeded>"

    def __len__(self) -> int:
        return len(self.spent)

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Sample":
        return Sample(
            spent=self.spent[rows],
            success=self.success[rows],
            never=self.never[rows],
            instance=None if self.instance is None else self.instance[rows],
            under_way=None if self.under_way is None else self.under_way[rows],
        )

    @cached_property
    def successes(self) -> int:
        """How many runs succeeded."""
        return int(self.success.sum())

    @property
    def times(self) -> Floats:
        """When each run left the risk set: at its success or its limit, or at inf if it never succeeds."""
        return np.where(self.never, np.inf, self.spent)

    @property
    def limited(self) -> NDArray[np.bool_]:
        """Which runs are censored: a limit stopped them, or they are under way."""
        return ~self.success & ~self.never

    @property
    def stopped(self) -> NDArray[np.bool_]:
        """Which runs a limit stopped for good."""
        return self.limited if self.under_way is None else self.limited & ~self.under_way

    @property
    def horizon(self) -> float:
        """The least effort at which a limit stopped a run. Up to it, every run's state is known."""
        return float(self.spent[self.stopped].min(initial=np.inf))

    def success_times(self, until: float | Floats = np.inf) -> Floats:
        """Each run's effort to succeed, or inf if it had not succeeded by `until`."""
        return np.where(self.success & (self.spent <= until), self.spent, np.inf)

    @cached_property
    def clusters(self) -> Rows | None:
        """Each run's instance, numbered from 0, if there are enough instances and some run is a repeat."""
        if self.instance is None:
            return None
        found, number = np.unique(self.instance, return_inverse=True)
        return number if LEAST_INSTANCES <= len(found) < len(self) else None

    @cached_property
    def design_effect(self) -> float:
        """How many runs are worth one independent run, judged by how their ranks cluster by instance.

        It includes the uncertainty of a variance measured on few instances (Korn and Graubard, 1998).
        """
        if self.clusters is None:
            return 1.0
        ranks = scipy.stats.rankdata(self.success_times()) - (len(self) + 1) / 2
        totals = np.bincount(self.clusters, ranks)
        inflation = (
            len(totals) * totals.var(ddof=1) / (ranks @ ranks) if ranks.any() else len(self) / len(totals)
        )
        return float(max(inflation, 1.0) * student_factor(len(totals)))

    @cached_property
    def curve(self) -> SuccessCurve:
        """The success curve. Its band is Wilson's, on Peto's effective number of runs."""
        effort, events = np.unique(self.spent[self.success], return_counts=True)
        at_risk = len(self) - np.searchsorted(np.sort(self.times), effort)
        # Without censoring it is a plain share, which a product would only round.
        share = 1 - np.cumprod(1 - events / at_risk) if self.limited.any() else events.cumsum() / len(self)
        effective_runs = at_risk / (1 - np.append(0.0, share)[:-1]) / self.design_effect
        low, high = wilson_interval(share, effective_runs)
        longest = float(self.times.max(initial=0))
        known_until = longest if self.limited[self.times == longest].any() else np.inf
        return SuccessCurve(
            effort=effort,
            probability=share,
            low=low,
            high=high,
            end=float(self.spent.max(initial=0)),
            known_until=known_until,
            first_high=float(wilson_interval(0, effective_runs[:1])[1].max(initial=0)),
        )

    @property
    def median(self) -> Quantile:
        """The Kaplan-Meier median, with its interval."""
        return self.curve.quantile(0.5)

    @property
    def influence(self) -> Floats:
        """Each run's influence on the logarithm of the effort per success (the delta method)."""
        return np.asarray(self.spent / self.spent.sum() - self.success / self.successes)

    @cached_property
    def log_mean_variance(self) -> float:
        """The sampling variance of the logarithm of `mean`, for a sample with a success."""
        if self.clusters is None or not self.spent.any():
            return self._variance_over_runs()
        totals = np.bincount(self.clusters, self.influence)
        count = len(totals)
        # A few instances seldom hold the hard ones that carry a mean; Cox's lognormal formula allows for it.
        spent, successes = (np.bincount(self.clusters, values) for values in (self.spent, self.success))
        spread = np.log(spent[spent > 0] / np.maximum(successes[spent > 0], 1)).var() * count / (count - 1)
        lognormal = spread / count + spread**2 / (2 * (count - 1))
        measured = max(count * totals.var(ddof=1), lognormal) * student_factor(count)
        return max(float(measured), self._variance_over_runs())

    def _variance_over_runs(self) -> float:
        """It is 1/successes for exponential runs. A spread measured on few runs is often too small, so that
        is kept unless the runs are more spread, or clearly less.
        """
        exponential = 1 / self.successes
        if len(self) == 1 or not self.spent.any():
            return exponential
        measured = float(self.influence @ self.influence) * len(self) / (len(self) - 1)
        shape = (min(self.successes + 1, len(self)) - 1) / 4  # of measured/exponential, which is near gamma
        if special.gammainc(shape, shape * measured / exponential) >= NARROW_LEVEL:
            return max(measured, exponential)
        return measured * float(student_factor(len(self)))

    @cached_property
    def rate(self) -> Estimate:
        """Successes per unit of effort spent: the λ of an exponential.

        The interval is the chi-square one, for as many successes as give `log_mean_variance`.
        """
        is_unfinished = self.limited.any() and not (self.stopped | self.never).any() and self.clusters is None
        if is_unfinished and (mean := completed_mean(self.spent[self.success], self.spent[~self.success])):
            return mean.inverse()
        total, successes = float(self.spent.sum()), self.successes
        if total == 0:
            return Estimate(np.inf if successes else 0.0, 0.0, np.inf)
        if not successes:
            return Estimate(0.0, 0.0, float(-np.log(TAIL)) / total)
        value = successes / total
        if self.log_mean_variance < 1e-20:
            return Estimate(value, value, value)
        count = 1 / self.log_mean_variance
        low = special.gammaincinv(count, TAIL)
        high = special.gammaincinv(count + (successes < len(self)), 1 - TAIL)
        return Estimate(value, value * float(low) / count, value * float(high) / count)

    @property
    def mean(self) -> Estimate:
        """The effort per success if every failed run is started afresh (ERT), which is 1/`rate`.

        It is inf, with a finite lower bound, if no run succeeded.
        """
        return self.rate.inverse()


def student_factor(count: ArrayLike) -> Floats:
    """What a variance measured on `count` values is multiplied by, for a normal interval to be Student's."""
    return np.asarray((special.stdtrit(np.asarray(count) - 1, 1 - TAIL) / Z) ** 2)


def wilson_interval(share: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a proportion. Unlike SciPy's, it takes arrays and fractional trials."""
    share, shrinkage = np.asarray(share, float), Z**2 / np.asarray(trials, float)
    middle, half = share + shrinkage / 2, np.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4)
    return np.clip((middle - half) / (1 + shrinkage), 0, share), np.clip(
        (middle + half) / (1 + shrinkage), share, 1
    )
