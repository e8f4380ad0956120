"""`fit_model`: the distribution, the trend and the plateau, joined into predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labsreport.analysis.prediction.calculator import describe_forecasts
from labsreport.analysis.prediction.distribution import Distribution, identify_distribution
from labsreport.analysis.prediction.forecast import Budget, Forecast, Probability
from labsreport.analysis.prediction.plain import PlainModel, fit_plain
from labsreport.analysis.prediction.plateau import Plateau, fit_plateau
from labsreport.analysis.prediction.regressors import (
    Regressor,
    default_regressors,
    named_regressors,
    row_at,
    values_by_size,
)
from labsreport.analysis.prediction.scope import FEWEST_SIZES, Targets, in_brief, one_solver, size_set
from labsreport.analysis.prediction.sizes import SizeSummary, summarise_sizes
from labsreport.analysis.prediction.trends import Observations, Trend, fit_trend
from labsreport.analysis.prediction.validation import PROBABILITIES, Validation, check_size, measured
from labsreport.analysis.survival import Estimate, Floats, choose_variable
from labsreport.errors import InputError, whole_number
from labsreport.runs import Runs

MOST_SIZES = 20_000
MOST_BACKTESTS = 50
Given = Mapping[str, float] | None


@dataclass(frozen=True, eq=False)
class TrendCurve:
    """The predicted `statistic` with its 95% band, each form's own curve, and what was measured."""

    statistic: str
    sizes: Floats
    value: Floats
    low: Floats
    high: Floats
    rivals: dict[str, Floats]
    observed: dict[int, Estimate]


@dataclass(frozen=True, eq=False)
class _Source:
    """One solver's runs and how to read them: what a model and its backtests have in common."""

    runs: Runs
    variable: str
    targets: Targets
    summaries: tuple[SizeSummary, ...]
    columns: Iterable[str] | None  # the regressors that were asked for


@dataclass(frozen=True, eq=False)
class Model:
    """Predictions of one solver's effort at any size, with 95% intervals. `fit_model` makes one."""

    solver: str
    variable: str
    train: tuple[int, ...]
    sizes: tuple[SizeSummary, ...] = field(repr=False)
    distribution: Distribution
    trend: Trend = field(repr=False)
    plain: PlainModel
    _source: _Source = field(repr=False)
    _regressors: tuple[Regressor, ...] = field(repr=False)
    _size_only: Trend | None = field(repr=False)  # for sizes at which a default regressor is not known
    _plateau: Plateau | None = field(repr=False)

    def budget(self, size: int, probability: float, regressors: Given = None) -> Budget:
        """The effort within which a run succeeds with this probability. Book `assured`.

        `regressors` gives the values at `size` of any that the runs do not hold.
        """
        return self.forecast(size, regressors).budget(probability)

    def probability(self, size: int, budget: float, regressors: Given = None) -> Probability:
        """The chance that a run succeeds within this effort."""
        return self.forecast(size, regressors).probability(budget)

    def typical(self, size: int, regressors: Given = None) -> Estimate:
        """The mean or the median, as `trend.statistic` says, of the runs that do not get stuck."""
        return self.forecast(size, regressors).typical(self.trend.statistic)

    def rate(self, size: int, regressors: Given = None) -> Estimate:
        """λ = 1/mean, of the runs that do not get stuck."""
        return self.forecast(size, regressors).typical("mean").inverse()

    def can_predict(self, size: int) -> bool:
        try:
            self._trend_at(size, {})
        except InputError:
            return False
        return True

    def forecast(self, size: int, regressors: Given = None) -> Forecast:
        """All that the model believes about a size; for many questions about one size, ask this."""
        size = whole_number("the size", size, 1)
        trend, row = self._trend_at(size, regressors or {})
        reach = self._plateau.at(size) if self._plateau else Estimate(1.0, 1.0, 1.0)
        return Forecast(
            size,
            trend.statistic,
            *trend.predict(size, *row),
            trend.freedom,
            *self.distribution.offsets(size),
            reach,
        )

    def _trend_at(self, size: int, given: Mapping[str, float]) -> tuple[Trend, tuple[Floats, float]]:
        if reason := self._source.targets.refusal(self.train, size):
            raise InputError(reason)
        for column in set(given) - {regressor.column for regressor in self._regressors}:
            raise InputError(f"the model has no regressor {column!r}; name it when you fit the model")
        if self._size_only and not given and size not in self._regressors[0].values:
            return self._size_only, row_at((), size, {})
        return self.trend, row_at(self._regressors, size, given)

    def validate(
        self, runs: Runs, sizes: Iterable[int] | None = None, probabilities: Sequence[float] = PROBABILITIES
    ) -> Validation:
        """Hold the predictions against runs at other sizes: by default, all that were not trained on."""
        source = self._source
        if runs is not source.runs:
            source = _read(
                runs, self.solver if len(getattr(runs, "solvers", ())) > 1 else None, self.variable, None
            )
        present = {summary.size: summary for summary in source.summaries}
        wanted = set(present) - set(self.train) if sizes is None else size_set("sizes", sizes)
        if not (found := [size for size in present if size in wanted]):
            raise InputError(
                f"there are no runs at the sizes to validate; the runs are at {in_brief(present)}"
            )
        facts = {r.column: values_by_size(source.runs, r.column) for r in self._regressors}
        checks, skipped = [], {}
        if len(wanted) <= 2 * len(found) + 2:  # a list of sizes, and not a range that merely encloses them
            skipped = {size: f"there are no runs at size {size}" for size in wanted if size not in present}
        for size in found:
            try:
                source.targets.require(size, self._source.targets.level(self.train))
                given = {column: values[size] for column, values in facts.items() if size in values}
                checks.append(
                    check_size(
                        self.forecast(size, given),
                        self.plain,
                        self.trend.statistic,
                        present[size],
                        probabilities,
                    )
                )
            except InputError as error:
                skipped[size] = str(error)
        return Validation(tuple(checks), dict(sorted(skipped.items())))

    def backtest(self, probabilities: Sequence[float] = PROBABILITIES) -> Validation:
        """Predict each size that was run from a model fitted afresh to the smaller ones with its target.

        With more than 50 sizes, 50 are taken at even steps.
        """
        source, checks, skipped = self._source, [], {}
        peers = [
            size
            for size in source.summaries
            if size.size >= self.train[0] and source.targets.alike(self.train, size.size)
        ]
        for index in np.unique(np.linspace(FEWEST_SIZES, len(peers) - 1, MOST_BACKTESTS).round().astype(int)):
            if FEWEST_SIZES <= index < len(peers):
                try:
                    earlier = _fit(source, tuple(peers[:index]))
                    forecast = earlier.forecast(peers[index].size)
                    checks.append(
                        check_size(forecast, earlier.plain, self.trend.statistic, peers[index], probabilities)
                    )
                except InputError as error:
                    skipped[peers[index].size] = str(error)
        if not checks and not skipped:
            raise InputError(f"a backtest needs runs at {FEWEST_SIZES + 1} sizes or more, not {len(peers)}")
        return Validation(tuple(checks), skipped)

    def trend_curve(self, up_to: int | None = None) -> TrendCurve:
        """The trend from the smallest training size to `up_to`, by default the largest size that was run."""
        peers = [size for size in self._source.summaries if self._source.targets.alike(self.train, size.size)]
        sizes, _ = self._tabulated_sizes(
            peers[-1].size if up_to is None else whole_number("up_to", up_to, self.train[0])
        )
        value, low, high = np.array([[*vars(self.typical(size)).values()] for size in sizes]).T
        rivals: dict[str, Floats] = {fit.name: np.full(len(sizes), np.nan) for fit in self.trend.candidates}
        for index, size in enumerate(sizes):
            trend, row = self._trend_at(size, {})
            for fit in trend.candidates:
                if fit.name in rivals:
                    rivals[fit.name][index] = np.exp(min(fit.predict(size, *row)[0], 690))
        observed = {size.size: measured(size, self.trend.statistic) for size in peers}
        return TrendCurve(self.trend.statistic, np.array(sizes, float), value, low, high, rivals, observed)

    def calculator(self) -> dict[str, Any]:
        """What `calculator_script` needs, ready for JSON, for sizes up to three times the largest trained on."""
        sizes, smooth = self._tabulated_sizes(3 * self.train[-1])
        return describe_forecasts([self.forecast(size) for size in sizes], smooth)

    def _tabulated_sizes(self, largest: int) -> tuple[list[int], bool]:
        """Sizes that stand for the range, and whether predictions run smoothly between them."""
        smallest, targets = self.train[0], self._source.targets
        smooth = not self._regressors and not (targets.stepped and targets.best_known)
        if smooth:
            sizes = {*np.geomspace(smallest, largest, 60).round().astype(int).tolist()}
        else:
            sizes = {*targets.best_known, *self.train, *(size for r in self._regressors for size in r.values)}
        return [
            size for size in sorted(sizes) if smallest <= size <= largest and self.can_predict(size)
        ], smooth

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the predictions must know."""
        notes, distribution = [], self.distribution
        if others := [
            size.size
            for size in self._source.summaries
            if not self._source.targets.alike(self.train, size.size)
        ]:
            notes.append(f"Sizes {in_brief(others)} have another target, and are left out of the model.")
        if unsolved := [size.size for size in self.sizes if not size.successes]:
            notes.append(
                f"No run succeeded at size {in_brief(unsolved)}, which gives only a lower bound on the effort there."
            )
        if not distribution.tested:
            notes.append(
                "There are too few runs a size to identify the distribution, so it is taken to be exponential."
            )
        if distribution.family == "empirical":
            notes.append(
                "No family of distributions fits the runs, so each empirical quantile has its own trend; "
                f"above {100 * distribution.measured_up_to:.4g}%, where the runs end, the tail is the {distribution.closest}'s."
            )
        if self._plateau:
            stuck, runs = sum(size.stuck for size in self.sizes), sum(size.runs for size in self.sizes)
            notes.append(
                f"{stuck:,} of {runs:,} runs got stuck or ended in error; no budget makes such a run succeed."
            )
        if zeros := sum(int(np.sum(size.sample.spent[size.sample.success] == 0)) for size in self.sizes):
            notes.append(
                f"{zeros:,} runs took 0 {self.variable}; each counts as half of the least effort above 0."
            )
        return tuple(notes)


def fit_model(
    runs: Runs,
    train: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
    regressors: Iterable[str] | None = None,
    like: int | None = None,
) -> Model:
    """Fit a solver's run-time distribution and its trend with size.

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
    source = _read(
        runs,
        solver,
        variable,
        regressors if regressors is None or isinstance(regressors, str) else list(regressors),
    )
    sizes = set(source.targets.training_sizes([summary.size for summary in source.summaries], train, like))
    return _fit(source, tuple(summary for summary in source.summaries if summary.size in sizes))


def _read(runs: Runs, solver: str | None, variable: str | None, columns: Iterable[str] | None) -> _Source:
    runs = one_solver(runs, solver)
    variable = choose_variable(runs, variable)
    if (count := runs.table["size"].nunique()) > MOST_SIZES:
        raise InputError(
            f"a model takes at most {MOST_SIZES:,} sizes, not {count:,}; round the sizes into groups"
        )
    return _Source(runs, variable, Targets.of(runs), summarise_sizes(runs, variable=variable), columns)


def _fit(source: _Source, sizes: tuple[SizeSummary, ...]) -> Model:
    solved = [summary for summary in sizes if summary.successes]
    _require_enough(sizes, solved, source.variable)
    train, solved_sizes = tuple(size.size for size in sizes), [size.size for size in solved]
    if source.columns is not None:
        regressors = named_regressors(source.runs, source.columns, solved_sizes)
    else:
        regressors = (
            default_regressors(source.runs, solved_sizes) if source.targets.are_best_known(train) else ()
        )
    distribution = identify_distribution(solved)
    return Model(
        source.runs.solvers[0],
        source.variable,
        train,
        sizes,
        distribution,
        _trend(sizes, distribution, regressors),
        fit_plain(solved),
        source,
        regressors,
        _trend(sizes, distribution, ()) if regressors and source.columns is None else None,
        fit_plateau(sizes),
    )


def _require_enough(sizes: Sequence[SizeSummary], solved: Sequence[SizeSummary], variable: str) -> None:
    if sizes[0].size < 1:
        raise InputError("a trend needs sizes of 1 or more; leave size 0 out of the training sizes")
    if not solved:
        largest = sizes[-1]
        bound = (
            f" (at size {largest.size} the mean is above {largest.mean.low:.3g} {variable})"
            if largest.limited
            else ""
        )
        raise InputError(
            f"no run succeeded, which gives only a bound{bound}; raise the limit or run smaller sizes"
        )
    if len(solved) < FEWEST_SIZES:
        raise InputError(
            f"a trend with an interval needs successes at {FEWEST_SIZES} sizes or more, "
            f"but there are some only at {in_brief(size.size for size in solved)}; run more sizes"
        )
    if not any(size.sample.spent[size.sample.success].any() for size in solved):
        raise InputError(f"every success took 0 {variable}; measure more finely or run larger sizes")


def _trend(
    sizes: Sequence[SizeSummary], distribution: Distribution, regressors: tuple[Regressor, ...]
) -> Trend:
    """Fit the trend. A size without a success enters only if the trend would pass below its bound."""
    centres = iter(zip(*distribution.centres(), strict=True))
    sizes = [
        size
        for size in sizes
        if size.successes or (size.limited and all(size.size in r.values for r in regressors))
    ]
    efforts = [next(centres) if size.successes else (distribution.least_centre(size), 1.0) for size in sizes]
    rows, unevenness = zip(*(row_at(regressors, size.size, {}) for size in sizes), strict=True)
    observed = Observations(
        np.array([size.size for size in sizes], float),
        *np.array(efforts).T,
        np.array(rows),
        np.array(unevenness),
    )
    names, used = tuple(r.name for r in regressors), np.array([size.successes > 0 for size in sizes])
    trend = fit_trend(observed[used], distribution.statistic, names)
    contradicted = [
        index
        for index in np.flatnonzero(~used)
        if trend.predict(sizes[index].size, rows[index], 1)[1][0] < observed.log_efforts[index]
    ]
    used[contradicted] = True
    return fit_trend(observed[used], distribution.statistic, names) if contradicted else trend
