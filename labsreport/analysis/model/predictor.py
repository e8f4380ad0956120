"""The distribution, the trend and the plateau, joined into a forecast for any size."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from labsreport.analysis.distribution.endless import find_endless
from labsreport.analysis.distribution.identify import Distribution, identify_distribution
from labsreport.analysis.distribution.size_summary import SizeSummary, summarise_sizes
from labsreport.analysis.groups import Groups
from labsreport.analysis.model.forecast import Forecast
from labsreport.analysis.model.plain import PlainModel, fit_plain
from labsreport.analysis.model.plateau import Plateau, fit_plateau
from labsreport.analysis.model.regressors import (
    Regressor,
    Row,
    default_regressors,
    fit_efforts,
    named_regressors,
    row_at,
)
from labsreport.analysis.model.restarted import best_cutoff_level, with_restarts
from labsreport.analysis.model.target_steps import FEWEST_SIZES, Targets
from labsreport.analysis.model.trends import Trend
from labsreport.analysis.sample import Estimate
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.wording import size_ranges

MOST_SIZES = 20_000
DOUBT = 1.5  # times the most likely share of endless runs, where there may be none
Given = Mapping[str, float] | None


@dataclass(frozen=True, eq=False)
class SolverRuns:
    """One solver's runs and how to read them: what a model and its backtests have in common."""

    groups: Groups
    targets: Targets
    summaries: tuple[SizeSummary, ...]
    columns: list[str] | None  # the regressors that were asked for
    asked: Iterable[int] | None = None  # the training sizes, if some were asked for

    @classmethod
    def of(cls, groups: Groups, columns: Iterable[str] | None) -> Self:
        if len(groups.sizes) > MOST_SIZES:
            raise InsufficientData(
                f"a model takes at most {MOST_SIZES:,} sizes, not {len(groups.sizes):,}; round them into "
                "groups"
            )
        names = None if columns is None else [columns] if isinstance(columns, str) else list(columns)
        return cls(groups, Targets.of(groups), summarise_sizes(groups), names)


@dataclass(frozen=True, eq=False)
class Predictor:
    solver: str
    variable: str
    train: tuple[int, ...]
    sizes: tuple[SizeSummary, ...] = field(repr=False)
    distribution: Distribution
    trend: Trend = field(repr=False)
    plain: PlainModel
    endless: int  # how many of the runs that met a limit would never have ended
    _may_be_endless: float = field(repr=False)  # a share of the runs, if that is in doubt
    _source: SolverRuns = field(repr=False)
    _regressors: tuple[Regressor, ...] = field(repr=False)
    _size_only: Trend | None = field(repr=False)  # for sizes at which a default regressor is not known
    _plateau: Plateau | None = field(repr=False)

    @classmethod
    def fit(cls, source: SolverRuns, sizes: Sequence[SizeSummary]) -> Self:
        if not source.groups.runs.has_sizes:
            raise InsufficientData("the runs have no sizes; name their column with --column size=NAME")
        solved = [summary for summary in sizes if summary.successes]
        _require_enough(sizes, solved, source.groups.variable)
        train, solved_sizes = tuple(summary.size for summary in sizes), [summary.size for summary in solved]
        regressors: tuple[Regressor, ...] = ()
        if source.columns is not None:
            regressors = named_regressors(source.groups.runs, source.columns, solved_sizes)
        elif source.targets.are_best_known(train):
            regressors = default_regressors(source.groups.runs, solved_sizes)
        found = find_endless(sizes)
        distribution = identify_distribution(found.sizes)
        return cls(
            solver=source.groups.solvers[0],
            variable=source.groups.variable,
            train=train,
            sizes=tuple(sizes),
            distribution=distribution,
            trend=_trend(found.sizes, distribution, regressors),
            plain=fit_plain(solved),
            endless=sum(each.stuck for each in found.sizes) - sum(each.stuck for each in sizes),
            _may_be_endless=found.possible_share,
            _source=source,
            _regressors=regressors,
            _size_only=_trend(found.sizes, distribution, ())
            if regressors and source.columns is None
            else None,
            _plateau=fit_plateau(found.sizes),
        )

    def rate(self, size: int, regressors: Given = None) -> Estimate:
        """λ: successes per unit of effort."""
        return self.forecast(size, regressors).rate()

    def can_predict(self, size: int) -> bool:
        try:
            self._trend_and_row(size, {})
        except InputError:
            return False
        return True

    def forecast(self, size: int, regressors: Given = None) -> Forecast:
        """All that the model believes about a size; for many questions about one size, ask this."""
        single = self._one_run(whole_number("the size", size, 1), regressors or {})
        if not self._plateau:
            return single
        return replace(
            single, restarted=with_restarts(single, self._plateau.log_runs(size), self._cutoff_level)
        )

    def _one_run(self, size: int, given: Mapping[str, float]) -> Forecast:
        trend, (regressors, own_variance) = self._trend_and_row(size, given)
        if not trend.regressors:
            own_variance = max(self._least_scatter(size) ** 2 - trend.chosen.scatter**2, 0)
        plateau = self._plateau.at(size) if self._plateau else Estimate(1.0, 1.0, 1.0)
        return Forecast(
            size=size,
            statistic=trend.statistic,
            trend=trend.predict(size, regressors, own_variance),
            freedom=trend.freedom,
            offsets=self.distribution.offsets(size),
            plateau=replace(plateau, low=plateau.low * (1 - min(DOUBT * self._may_be_endless, 1))),
            stuck_cost=self._plateau.stuck_cost if self._plateau else 0.0,
        )

    def _least_scatter(self, size: int) -> float:
        """A target with few solutions can be far off the trend, however close the training sizes are."""
        target = self._source.targets.at(self.train, size)
        facts = None if target is None else self._source.groups.target_facts(size, target)
        return facts.scatter if facts else 0.0

    @cached_property
    def _cutoff_level(self) -> float | None:
        solved = [summary.size for summary in self.sizes if summary.successes]
        return best_cutoff_level(self._one_run(solved[-1], {})) if self.endless else None

    def trend_at(self, size: int) -> Trend:
        """`trend`, or the trend in the size alone where a default regressor is not known."""
        return self._size_only if self._size_only and size not in self._regressors[0].values else self.trend

    def _trend_and_row(self, size: int, given: Mapping[str, float]) -> tuple[Trend, Row]:
        if reason := self._source.targets.refusal(self.train, size):
            raise InsufficientData(reason)
        if unknown := set(given) - {regressor.column for regressor in self._regressors}:
            raise InputError(f"the model has no regressor {min(unknown)!r}; name it when you fit the model")
        trend = self.trend if given else self.trend_at(size)
        return trend, row_at(self._regressors if trend.regressors else (), size, given)


def _require_enough(sizes: Sequence[SizeSummary], solved: Sequence[SizeSummary], variable: str) -> None:
    if sizes[0].size < 1:
        raise InsufficientData("a trend needs sizes of 1 or more; leave size 0 out of the training sizes")
    if not solved:
        if not (cut := [summary for summary in sizes if summary.limited]):
            raise InsufficientData("no run succeeded: all got stuck or ended in error; set an easier target")
        raise InsufficientData(
            f"no run succeeded, which gives only a bound: at size {cut[-1].size} the mean is above "
            f"{cut[-1].mean.low:.3g} {variable}; raise the limit or run smaller sizes"
        )
    if len(solved) < FEWEST_SIZES:
        raise InsufficientData(
            f"a trend with an interval needs successes at {FEWEST_SIZES} sizes or more, "
            f"but there are some only at {size_ranges(size.size for size in solved)}; run more sizes"
        )
    if not any(size.sample.spent[size.sample.success].any() for size in solved):
        raise InsufficientData(f"every success took 0 {variable}; measure more finely or run larger sizes")


def _trend(
    sizes: Sequence[SizeSummary], distribution: Distribution, regressors: tuple[Regressor, ...]
) -> Trend:
    """Fit the trend to the sizes with a success, and again with what those without one add to it."""
    solved, stand_ins = distribution.centres(), {}
    trend = fit_efforts(solved, distribution, regressors)
    for summary in sizes:
        if summary.limited and not summary.successes and all(summary.size in r.values for r in regressors):
            predicted = trend.predict(summary.size, *row_at(regressors, summary.size, {}))
            stand_ins[summary.size] = distribution.stand_in(summary, predicted.mean)
    telling = {size: stand_in for size, stand_in in stand_ins.items() if np.isfinite(stand_in[1])}
    return fit_efforts(solved | telling, distribution, regressors) if telling else trend
