"""What competitions and solver benchmarks publish: instances solved, PAR scores, and curves over instances.

They describe the runs and are no tests. Every instance counts once, shared equally among a solver's runs on
it, and one that a solver did not run is one that it did not solve.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from labsreport.analysis.comparing.compared_runs import OVERSHOOT, least_step
from labsreport.analysis.comparing.comparison import Comparison
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.sample import LEAST_INSTANCES, Steps
from labsreport.errors import InputError, InsufficientData, abridged, positive_number


@dataclass(frozen=True, eq=False)
class Scores:
    """`table` has a row a solver, with the most instances `solved` first and then the lowest `par2`.

    It also has `par10`, the instances that the solver `ran`, and those that it solved `alone`.
    `virtual_best` has the scores of picking the best solver for each instance. `limits` are the least and the
    greatest that a failure was charged for; if the runs state none, the longest run is `assumed` to be it.
    """

    table: pd.DataFrame = field(repr=False)
    virtual_best: Mapping[str, float]
    instances: int
    variable: str
    limits: tuple[float, float] | None
    assumed: bool
    unequal_limits: bool
    repeated: bool


@dataclass(frozen=True, eq=False)
class InstanceCurves:
    """A step function for each solver, the best first, and one for the `virtual_best` solver."""

    curves: Mapping[str, Steps] = field(repr=False)
    virtual_best: Steps = field(repr=False)
    instances: int
    variable: str


@dataclass(frozen=True, eq=False)
class PairScatter:
    """`table` has a row for each instance that both ran: each one's median effort, or inf if unsolved."""

    first: str
    second: str
    table: pd.DataFrame = field(repr=False)
    variable: str


def instances_solved(runs: RunsOrGroups) -> "pd.Series[float]":
    """How many instances each solver solves in one run. With repeated runs it is a mean."""
    return _ByInstance(runs, None).shares.sum().rename("solved")


def par_scores(runs: RunsOrGroups, factor: float = 2, variable: str | None = None) -> "pd.Series[float]":
    """Each solver's penalised average run time: a failure costs `factor` times the limit of its instance.

    >>> from labsreport import Runs
    >>> table = pd.DataFrame({"size": 9, "instance": ["x", "y"], "seconds": [20, "timeout"]})
    >>> par_scores(Runs(table, cutoff=60), 10).tolist()
    [310.0]
    """
    return _ByInstance(runs, variable).penalised(positive_number("the factor", factor)).mean().rename("par")


def virtual_best(runs: RunsOrGroups, variable: str | None = None) -> pd.DataFrame:
    """For each size and instance, the `solver` that solves it most often and then fastest, and its `effort`.

    The effort is the median run's. Where no solver succeeded, it is inf and there is no solver.
    """
    data = _ByInstance(runs, variable)
    efforts = data.medians.to_numpy()[
        np.arange(len(data.best)), data.medians.columns.get_indexer(pd.Index(data.best))
    ]
    table = pd.DataFrame({"solver": data.best.where(data.shares.any(axis=1)), "effort": efforts})
    return table.fillna({"effort": np.inf}).set_axis(data.names)


def solver_scores(runs: RunsOrGroups, variable: str | None = None) -> Scores:
    """The table of a competition: instances solved, PAR2 and PAR10, with the virtual best solver's."""
    data = _ByInstance(runs, variable)
    solves = data.shares > 0
    table = pd.DataFrame(
        {
            "ran": data.medians.count(),
            "solved": data.shares.sum(),
            "alone": solves[solves.sum(axis=1) == 1].sum(),
            "par2": data.penalised(2).mean(),
            "par10": data.penalised(10).mean(),
        }
    )
    stated = data.stated_limits
    charged = data.limits[(data.shares < 1).any(axis=1)]
    return Scores(
        table=table.loc[data.ranking].rename_axis("solver").reset_index(),
        virtual_best={
            "solved": float(data.shares.max(axis=1).sum()),
            "par2": float(data.penalised(2).min(axis=1).mean()),
            "par10": float(data.penalised(10).min(axis=1).mean()),
        },
        instances=len(data.shares),
        variable=data.groups.variable,
        limits=(float(charged.min()), float(charged.max())) if len(charged) else None,
        assumed=bool(stated.isna().all(axis=None)),
        unequal_limits=bool((stated.max(axis=1) > OVERSHOOT * stated.min(axis=1)).any()),
        repeated=bool((data.runs["weight"] < 1).any()),
    )


def scores_beside(comparison: Comparison, groups: Groups) -> Scores | None:
    """The scores that go with a comparison, if it is on time and there are instances to count."""
    if comparison.on != "time" or not groups.sample.successes or groups.instance.max() + 1 < LEAST_INSTANCES:
        return None
    return solver_scores(groups)


def cactus(runs: RunsOrGroups, variable: str | None = None) -> InstanceCurves:
    """How many instances each solver solves within an effort for each instance."""
    data = _ByInstance(runs, variable)
    table, end = data.runs, float(data.limits.max())
    by_solver = dict(iter(table.groupby("solver")))
    best = table[table["solver"] == table["instance"].map(data.best)]
    return InstanceCurves(
        curves={
            name: _count_up(by_solver[name]["effort"], by_solver[name]["weight"], end)
            for name in data.ranking
        },
        virtual_best=_count_up(best["effort"], best["weight"], end),
        instances=len(data.shares),
        variable=data.groups.variable,
    )


def performance_profile(runs: RunsOrGroups, variable: str | None = None) -> InstanceCurves:
    """The share of the instances that each solver solves within a factor of the fastest solver's effort.

    After Dolan and Moré (2002). The effort on an instance is that of the median run.

    >>> from labsreport import Runs
    >>> table = pd.DataFrame({"solver": list("aabb"), "size": [1, 2, 1, 2], "seconds": [1, 6, 2, 2]})
    >>> performance_profile(Runs(table)).curves["a"].at([1, 2, 3]).tolist()
    [0.5, 0.5, 1.0]
    """
    data = _ByInstance(runs, variable)
    efforts = data.medians.clip(lower=least_step(np.append(data.runs["effort"], 0)) / 2)
    ratios = efforts.div(efforts.min(axis=1), axis=0)
    weights = pd.Series(1 / len(ratios), ratios.index)
    return InstanceCurves(
        curves={name: _count_up(ratios[name], weights, np.inf) for name in data.ranking},
        virtual_best=_count_up(ratios.min(axis=1), weights, np.inf),
        instances=len(ratios),
        variable=data.groups.variable,
    )


def pair_scatter(runs: RunsOrGroups, first: str, second: str, variable: str | None = None) -> PairScatter:
    """Two solvers' efforts on each instance."""
    data = _ByInstance(runs, variable)
    if first == second or not {first, second} <= set(data.groups.solvers):
        raise InputError(f"name two different solvers of {abridged(data.groups.solvers)}")
    table = data.medians[[first, second]].set_axis(data.names).dropna()
    if table.empty:
        raise InsufficientData(f"{first} and {second} ran no instance in common")
    return PairScatter(first=first, second=second, table=table, variable=data.groups.variable)


class _ByInstance:
    """Tables with a row an instance and a column a solver."""

    def __init__(self, runs: RunsOrGroups, variable: str | None) -> None:
        self.groups = groups = Groups.of(runs, variable)
        groups.require_one_target()
        sample = groups.sample
        stops = np.where(sample.stopped, sample.spent, np.nan)
        self.runs = pd.DataFrame(
            {
                "instance": groups.instance,
                "solver": groups.table["solver"],
                "effort": sample.success_times(),
                "success": sample.success,
                "success_effort": sample.spent * sample.success,
                "limit": np.where(np.isfinite(groups.limits), groups.limits, stops),
            }
        )
        self.cells = self.runs.groupby(["instance", "solver"])
        self.runs["weight"] = 1 / self.cells["effort"].transform("size")

    @cached_property
    def names(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(
            self.groups.table[["size", "instance"]].groupby(self.groups.instance).first()
        )

    @cached_property
    def shares(self) -> pd.DataFrame:
        return self._wide(self.cells["success"].mean()).fillna(0)

    @cached_property
    def medians(self) -> pd.DataFrame:
        """As `Sample.median` has it: the middle of two runs, but the success if just half of them failed."""
        rank, count = self.cells["effort"].rank(method="first"), self.cells["effort"].transform("size")
        lower, upper = (
            self._wide(self.runs[rank == place].set_index(["instance", "solver"])["effort"])
            for place in ((count + 1) // 2, count // 2 + 1)
        )
        return ((lower + upper) / 2).where(np.isfinite(upper), lower)

    @cached_property
    def stated_limits(self) -> pd.DataFrame:
        return self._wide(self.cells["limit"].median())

    @cached_property
    def limits(self) -> "pd.Series[float]":
        """The highest of each instance, so that a short limit makes no failure cheap."""
        limits = self.stated_limits.max(axis=1)
        return limits.fillna(limits.max() if limits.notna().any() else self.groups.sample.spent.max())

    def penalised(self, factor: float) -> pd.DataFrame:
        successes = self._wide(self.cells["success_effort"].mean()).fillna(0)
        return successes + (1 - self.shares).mul(factor * self.limits, axis=0)

    @cached_property
    def best(self) -> "pd.Series[str]":
        is_surest = self.shares.eq(self.shares.max(axis=1), axis=0)
        return self.penalised(2).where(is_surest).idxmin(axis=1).astype(str)

    @cached_property
    def ranking(self) -> list[str]:
        solved, par2 = self.shares.sum().round(9), self.penalised(2).mean()
        return sorted(self.groups.solvers, key=lambda solver: (-solved[solver], par2[solver]))

    def _wide(self, by_cell: "pd.Series[float]") -> pd.DataFrame:
        return by_cell.unstack()[list(self.groups.solvers)]


def _count_up(values: "pd.Series[float]", weights: "pd.Series[float]", end: float) -> Steps:
    totals = weights.groupby(values.where(np.isfinite(values))).sum().cumsum()
    x, y = np.asarray(totals.index, float), np.asarray(totals, float)
    return Steps(x, y, 0.0, max(end, x.max(initial=0)))
