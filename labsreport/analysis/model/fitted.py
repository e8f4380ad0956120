"""`fit_model`, and what a fitted model offers beyond predictions: checks, curves and notes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.calculator import describe_forecasts
from labsreport.analysis.model.forecast import LOG_LARGEST, Budget, Forecast, Probability
from labsreport.analysis.model.law import Law, has_law
from labsreport.analysis.model.predictor import Given, Predictor, SolverRuns
from labsreport.analysis.model.regressors import values_by_size
from labsreport.analysis.model.target_steps import FEWEST_SIZES, size_set
from labsreport.analysis.model.validation import (
    PROBABILITIES,
    Prediction,
    Validation,
    check_sizes,
    measured,
    overdue,
)
from labsreport.analysis.sample import Estimate, Floats
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.runs import Runs
from labsreport.wording import named_sizes, size_ranges

MOST_BACKTESTS = 50
BACKTEST_WORK = 20_000  # sizes, summed over all the refits
TABULATED_SIZES = 45


@dataclass(frozen=True, eq=False, repr=False)
class TrendCurve:
    """The predicted `statistic` with its 95% band, each form's own curve, and what was measured."""

    statistic: str
    sizes: Floats
    value: Floats
    low: Floats
    high: Floats
    rivals: dict[str, Floats]
    observed: dict[int, Estimate]


class Model(Predictor):
    """Predictions of one solver's effort at any size, with 95% intervals. `fit_model` makes one.

    Attributes:
        train: the training sizes; `sizes` has a summary of the runs of each.
        distribution: the family of the run times, and the verdict on each rival.
        trend: the forms of growth with size, best first.
        plain: the published method, fitted to the same runs.
    """

    def __repr__(self) -> str:
        return (
            f"<Model of {self.solver} at {named_sizes(self.train)}: {self.distribution.family} "
            f"{self.variable}, {self.trend.statistic} {self.trend.chosen.formula}>"
        )

    def budget(
        self, size: int, probability: float, regressors: Given = None, *, target: float | None = None
    ) -> Budget:
        """The effort within which a run succeeds with this probability. Book `assured`.

        `regressors` gives the values at `size` of any that the runs do not hold. `target` is by default that
        of the runs or, if they ran to the best known values, the one at `size`.
        """
        return self.forecast(size, regressors, target=target).budget(probability)

    def probability(
        self, size: int, budget: float, regressors: Given = None, *, target: float | None = None
    ) -> Probability:
        """The chance that a run succeeds within this effort."""
        return self.forecast(size, regressors, target=target).probability(budget)

    def typical(self, size: int, regressors: Given = None, *, target: float | None = None) -> Estimate:
        """The mean or the median, as `trend.statistic` says, of the runs that do not get stuck."""
        return self.forecast(size, regressors, target=target).typical(self.trend.statistic)

    def forecast(self, size: int, regressors: Given = None, *, target: float | None = None) -> Forecast:
        if not self.needs_law(size, target):
            return super().forecast(size, regressors)
        if regressors:
            raise InputError("a prediction for another target takes no regressors; leave them out")
        return self.law.forecast(size, target=target)

    @cached_property
    def law(self) -> Law:
        """The model for every target, which answers where the trend in the size cannot."""
        return Law(self._source.groups, self._source.asked)

    def needs_law(self, size: int, target: float | None = None) -> bool:
        """Whether `law` answers: for a target other than the trend's, or one that more runs speak of."""
        size, source = whole_number("the size", size, 1), self._source
        targets, is_refused = source.targets, bool(source.targets.refusal(self.train, size))
        if target is None:
            return is_refused and targets.are_best_known(self.train) and has_law(source.groups)
        own = targets.at(self.train, size)
        if target != own or not has_law(source.groups):
            return target != own
        return is_refused or (source.asked is None and len(self.train) < len(source.summaries))

    def validate(
        self, runs: Runs, sizes: Iterable[int] | None = None, probabilities: Sequence[float] = PROBABILITIES
    ) -> Validation:
        """Hold the predictions against runs at other sizes: by default, all that were not trained on."""
        source = self._source
        if runs is not source.groups.runs:
            several = isinstance(runs, Runs) and len(runs.solvers) > 1
            source = SolverRuns.of(
                Groups.of_solver(runs, self.solver if several else None, self.variable), None
            )
        present = {summary.size: summary for summary in source.summaries}
        wanted = set(present) - set(self.train) if sizes is None else size_set("sizes", sizes)
        if not (found := [summary for size, summary in present.items() if size in wanted]):
            raise InputError(
                f"none of the sizes to validate has runs; the runs are at {size_ranges(present)}"
            )
        facts = {r.column: values_by_size(source.groups.runs, r.column) for r in self._regressors}

        def predict(size: int) -> Prediction:
            source.targets.require(size, self._source.targets.level(self.train))
            given = {column: values[size] for column, values in facts.items() if size in values}
            return self.forecast(size, given), self.plain

        return check_sizes(found, predict, self.trend.statistic, probabilities)

    def backtest(self, probabilities: Sequence[float] = PROBABILITIES) -> Validation:
        """Predict each size that was run from a model fitted afresh to the smaller ones.

        At most 50 sizes are predicted, at even steps, and fewer if there are many hundreds.
        """
        peers = self._peers
        if len(peers) <= FEWEST_SIZES:
            raise InsufficientData(
                f"a backtest needs runs at {FEWEST_SIZES + 1} sizes or more, not {len(peers)}"
            )

        def predict(size: int) -> Prediction:
            earlier = Predictor.fit(self._source, [summary for summary in peers if summary.size < size])
            return earlier.forecast(size), earlier.plain

        count = min(MOST_BACKTESTS, 2 + BACKTEST_WORK // len(peers))
        places = np.unique(np.linspace(FEWEST_SIZES, len(peers) - 1, count).round().astype(int))
        return check_sizes([peers[place] for place in places], predict, self.trend.statistic, probabilities)

    def trend_curve(self, up_to: int | None = None) -> TrendCurve:
        """The trend from the smallest training size to `up_to`, by default the largest size that was run."""
        largest = self._peers[-1].size if up_to is None else whole_number("up_to", up_to, self.train[-1])
        sizes, statistic = self._tabulated_sizes(largest), self.trend.statistic
        value, low, high = np.array([astuple(self.typical(size)) for size in sizes]).T
        shown = [
            fit.name for fit in self.trend.candidates if not fit.bends or fit.name in self.trend.plausible
        ]
        centres = [
            {fit.name: fit.predict(size, row[0])[0] for fit in trend.candidates if fit.name in shown}
            for size in sizes
            for trend, row in [self._trend_and_row(size, {})]
        ]
        rivals = {
            name: np.exp(np.minimum([at_size[name] for at_size in centres], LOG_LARGEST))
            for name in centres[0]
            if all(name in at_size for at_size in centres)
        }
        observed = {each.size: measured(each, statistic, self._overdue(each.size)) for each in self._peers}
        return TrendCurve(statistic, np.array(sizes, float), value, low, high, rivals, observed)

    def calculator(self) -> dict[str, Any]:
        """What forecast.js needs, ready for JSON, up to three times the largest training size."""
        sizes = self._tabulated_sizes(3 * self.train[-1])
        return describe_forecasts([self.forecast(size) for size in sizes], self._smooth)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the predictions must know."""
        notes, distribution, source = [], self.distribution, self._source
        ran = [summary.size for summary in source.summaries]
        if others := [size for size in ran if not source.targets.alike(self.train, size)]:
            notes.append(
                f"The runs at {named_sizes(others)} have another target, and are left out of the model."
            )
        if unsolved := [summary.size for summary in self.sizes if not summary.successes]:
            notes.append(
                f"No run succeeded at {named_sizes(unsolved)}, so the effort there has only a lower bound."
            )
        if not distribution.tested:
            notes.append("The runs are too few to identify their distribution; the exponential is assumed.")
        if distribution.family == "empirical" and any(np.ptp(each.sample.spent) for each in self.sizes):
            notes.append(
                "No family of distributions fits the runs, so each empirical quantile has its own trend. "
                f"Above {100 * distribution.measured_up_to:.4g}%, where the runs end, "
                f"the tail is that of the closest, the {distribution.closest}."
            )
        runs = sum(summary.runs for summary in self.sizes)
        if stuck := sum(summary.stuck for summary in self.sizes):
            notes.append(
                f"{stuck:,} of {runs:,} runs got stuck or ended in error, which only a restart mends."
            )
        if self.endless:
            notes.append(
                f"Successes stop coming before the limit, so about {self.endless:,} of the {runs:,} runs "
                "would never have ended, which only a restart mends."
            )
        if self.trend.chosen.bends:
            notes.append(
                "The trend bends: no single rate of growth fits all sizes. It is taken as "
                f"{self.trend.chosen.formula}."
            )
        if zeros := sum(int(np.sum(summary.sample.times == 0)) for summary in self.sizes):
            notes.append(
                f"{zeros:,} of {runs:,} runs took 0 {self.variable}, counted as half the least above 0."
            )
        return tuple(notes)

    def _overdue(self, size: int) -> float:
        return overdue(self.forecast(size)) if self.endless and self.can_predict(size) else np.inf

    @property
    def _peers(self) -> list[SizeSummary]:
        """The sizes that were run to the model's target, from the smallest training size up."""
        return [
            summary
            for summary in self._source.summaries
            if summary.size >= self.train[0] and self._source.targets.alike(self.train, summary.size)
        ]

    @property
    def _smooth(self) -> bool:
        """Whether predictions depend on the size alone, and not on facts about each size."""
        targets = self._source.targets
        return not self._regressors and not (targets.stepped and targets.best_known)

    def _tabulated_sizes(self, largest: int) -> list[int]:
        smallest = self.train[0]
        if self._smooth:
            sizes = {*np.geomspace(smallest, largest, TABULATED_SIZES).round().astype(int).tolist()}
        else:
            sizes = {*self._source.targets.best_known}.union(*(r.values for r in self._regressors))
        return [size for size in sorted(sizes) if smallest <= size <= largest and self.can_predict(size)]


def fit_model(
    runs: RunsOrGroups,
    train: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
    regressors: Iterable[str] | None = None,
    like: int | None = None,
) -> Model | Law:
    """Fit a solver's run-time distribution and its trend with size.

    Runs that have no such trend, since no three sizes share a target or none has one, give a `Law` if their
    problem has one. It has the same `budget` and `probability`.

    Args:
        train: the sizes to learn from. By default all; if the target steps between sizes, those that have
            the target of size `like`, or else of the largest sizes.
        variable: "evaluations" (the default if the runs have them) or "seconds".
        regressors: numeric columns of `runs.sizes` or `runs.table` to add to the trend. The default is the
            number of optimal solutions, where it is known; `[]` leaves it out.

    >>> import pandas as pd
    >>> sizes = np.repeat(range(10, 20), 200)
    >>> effort = np.random.default_rng(1).exponential(2.0**sizes)
    >>> model = fit_model(Runs(pd.DataFrame({"size": sizes, "evaluations": effort})))
    >>> model.distribution.family, model.trend.chosen.name
    ('exponential', 'exponential')
    >>> budget = model.budget(22, 0.95)
    >>> budget.low < 3 * 2**22 < budget.high
    True
    """
    groups = Groups.of_solver(runs, solver, variable)
    asked = None if train is None else size_set("train", train)
    try:
        return fit_size_model(groups, asked, regressors=regressors, like=like)
    except InsufficientData:
        if regressors is None and groups.table["target"].nunique() != 1:
            with suppress(InsufficientData):
                return Law(groups, asked)
        raise


def fit_size_model(
    runs: RunsOrGroups,
    train: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
    regressors: Iterable[str] | None = None,
    like: int | None = None,
) -> Model:
    """`fit_model`, for callers that need the trend in the size."""
    source = SolverRuns.of(Groups.of_solver(runs, solver, variable), regressors)
    source = replace(source, asked=train)
    sizes = set(source.targets.training_sizes([summary.size for summary in source.summaries], train, like))
    return Model.fit(source, [summary for summary in source.summaries if summary.size in sizes])
