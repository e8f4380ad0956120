"""Predictions held against runs that the model has not seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.model.forecast import Budget, Forecast, check_probability, is_too_wide
from labsreport.analysis.model.plain import PlainModel
from labsreport.analysis.sample import Estimate, wilson_interval
from labsreport.errors import InputError

PROBABILITIES = (0.9, 0.95, 0.99)
Prediction = tuple[Forecast, PlainModel]


def _ratio(predicted: float, empirical: float) -> float | None:
    return predicted / empirical if 0 < empirical < np.inf and 0 < predicted < np.inf else None


def _difference(predicted: float, empirical: float) -> float | None:
    """(predicted − empirical) / empirical."""
    return ratio - 1 if (ratio := _ratio(predicted, empirical)) else None


@dataclass(frozen=True)
class BudgetCheck:
    """The budget for one probability: predicted, measured, and by the plain method.

    `achieved` and `plain_achieved` are the shares of runs that succeeded within the assured and the plain
    budget, or None if the runs were cut before it. `predicted` is None if it would take restarts.
    """

    probability: float
    predicted: Budget | None
    empirical: Estimate
    plain: float
    achieved: Estimate | None
    plain_achieved: Estimate | None

    @property
    def plain_difference(self) -> float | None:
        return _difference(self.plain, self.empirical.value)


@dataclass(frozen=True)
class SizeCheck:
    """One size: its `statistic` (mean or median), its λ and its budgets, predicted and measured."""

    size: int
    runs: int
    successes: int
    statistic: str
    predicted: Estimate
    empirical: Estimate
    rate: Estimate = field(repr=False)
    empirical_rate: Estimate = field(repr=False)
    plain_rate: float = field(repr=False)
    budgets: tuple[BudgetCheck, ...] = field(repr=False)

    @property
    def ratio(self) -> float | None:
        """Predicted over measured; None if the runs give only a bound."""
        return _ratio(self.predicted.value, self.empirical.value)

    @property
    def too_few_sizes(self) -> bool:
        """Whether the interval is so wide that any runs would lie in it."""
        return is_too_wide(self.predicted.low, self.predicted.high)

    @property
    def inside(self) -> bool:
        """Whether prediction and measurement agree at 95%, allowing for the errors of both."""
        if self.too_few_sizes:
            return False
        predicted, empirical = self.predicted, self.empirical
        if not self.ratio:
            return empirical.low <= predicted.high and predicted.low <= empirical.high
        lesser, greater = sorted([predicted, empirical], key=lambda estimate: estimate.value)
        if greater.low == 0:
            return True
        leeway = np.hypot(np.log(lesser.high / lesser.value), np.log(greater.value / greater.low))
        return bool(abs(np.log(self.ratio)) <= leeway + 1e-9)

    @property
    def plain_rate_difference(self) -> float | None:
        return _difference(self.plain_rate, self.empirical_rate.value)


@dataclass(frozen=True)
class Validation:
    """A check for each size, and the reason for each size that has none."""

    checks: tuple[SizeCheck, ...]
    skipped: dict[int, str]

    def __repr__(self) -> str:
        inside = sum(check.inside for check in self.checks)
        return f"<Validation: {inside} of {len(self.checks)} sizes agree, {len(self.skipped)} skipped>"

    @property
    def typical_miss(self) -> float | None:
        """exp(mean |log(predicted / measured)|)."""
        return _typical(check.ratio for check in self.checks)

    @property
    def plain_typical_miss(self) -> float | None:
        """The same for the plain method, which predicts the mean."""
        return _typical(_ratio(check.plain_rate, check.empirical_rate.value) for check in self.checks)


def _typical(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio]
    return float(np.exp(np.mean(np.abs(np.log(known))))) if known else None


def measured(summary: SizeSummary, statistic: str, overdue: float = np.inf) -> Estimate:
    """The mean or the median of the runs that did not get stuck, which is what the trend predicts."""
    sample = summary.solvable
    if (stuck := sample.limited & (sample.spent >= overdue)).any():
        sample = sample[~stuck]
    return sample.mean if statistic == "mean" else sample.median


def overdue(forecast: Forecast) -> float:
    """The effort from which a run that met its limit counts as stuck: inf, unless some runs never end."""
    if not forecast.restarted or not (forecast.restarted.cutoff or forecast.restarted.shot):
        return np.inf
    level = 0.01 if forecast.restarted.shot else 0.95
    return float(np.exp(forecast.trend.mean + forecast.offsets.at(special.ndtri(level))[0][0]))


def check_sizes(
    sizes: Iterable[SizeSummary],
    predict: Callable[[int], Prediction],
    statistic: str,
    probabilities: Sequence[float],
) -> Validation:
    """Check each size against its prediction. One that `predict` refuses is skipped, with the reason."""
    for probability in probabilities:
        check_probability(probability)
    checks, skipped = [], {}
    for summary in sizes:
        try:
            checks.append(_check_size(*predict(summary.size), statistic, summary, probabilities))
        except InputError as error:
            skipped[summary.size] = str(error)
    return Validation(tuple(checks), skipped)


def _check_size(
    forecast: Forecast,
    plain: PlainModel,
    statistic: str,
    summary: SizeSummary,
    probabilities: Sequence[float],
) -> SizeCheck:
    return SizeCheck(
        summary.size,
        summary.runs,
        summary.successes,
        statistic,
        forecast.typical(statistic),
        measured(summary, statistic, overdue(forecast)),
        forecast.rate(),
        summary.rate,
        float(plain.rate(summary.size)),
        tuple(_check_budget(forecast, plain, summary, probability) for probability in probabilities),
    )


def _check_budget(
    forecast: Forecast, plain: PlainModel, summary: SizeSummary, probability: float
) -> BudgetCheck:
    plain_budget = plain.budget(summary.size, probability)
    budget = forecast.budget(probability)
    predicted = None if budget.restarts else budget
    return BudgetCheck(
        probability,
        predicted,
        summary.curve.quantile(probability),
        plain_budget,
        _achieved(summary, predicted.assured) if predicted and not predicted.why_bound else None,
        _achieved(summary, plain_budget),
    )


def _achieved(summary: SizeSummary, budget: float) -> Estimate | None:
    curve = summary.curve
    if budget > summary.solvable.curve.known_until:
        return None
    steps = int(np.searchsorted(curve.effort, budget, side="right"))
    if steps == 0:
        return Estimate(0.0, 0.0, float(wilson_interval(0, summary.runs)[1]))
    return Estimate(*(float(heights[steps - 1]) for heights in (curve.probability, curve.low, curve.high)))
