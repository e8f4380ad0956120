"""One model for every size and target: log(effort / size) against the rarity of the target.

Each rung of the runs stands in for a size, so the distribution, the trend and the forecast are the usual
ones. What the law itself may get wrong is then added to the forecast's variance.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.forecast import Budget, Forecast, Probability
from labsreport.analysis.model.predictor import Predictor, SolverRuns
from labsreport.analysis.model.rungs import Rung, find_rungs
from labsreport.analysis.model.target_steps import FEWEST_SIZES, size_set
from labsreport.analysis.model.trends import Mixture
from labsreport.analysis.sample import Estimate, Floats
from labsreport.display import html_table
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.runs import Runs
from labsreport.runs.problem import TargetFacts
from labsreport.wording import size_ranges

_RESOLUTION = 10_000  # stand-in sizes to a unit of rarity
_LEAST_RARITY = 0.3  # below it, the effort is that of a part of one descent
# Deviations of log effort, from runs of seven solvers (docs/law.md).
_SIZE_DRIFT = 1.0  # for each factor e beyond the sizes that were run
_BEND = 0.1  # as a share of the rise beyond the rarest rung
_FLATTENING = 0.6  # for each unit of rarity below the commonest rung


@dataclass(frozen=True)
class RungCheck:
    """The mean effort of a rung, as measured and as the law predicts it."""

    rung: Rung
    measured: Estimate
    predicted: Estimate

    @property
    def ratio(self) -> float:
        """Predicted over measured; 0 if no run succeeded."""
        return self.predicted.value / self.measured.value


class Law:
    """Predictions of one solver's effort at any size and target, with 95% intervals. `fit_law` makes one.

    Attributes:
        train: the training sizes.
        rungs: the pairs of a size and a target that the law was fitted to.
        held_out: those at the other sizes.
    """

    def __init__(self, groups: Groups, train: Iterable[int] | None = None) -> None:
        self._groups = groups
        self.solver, self.variable = groups.solvers[0], groups.variable
        wanted = groups.sizes if train is None else size_set("train", train)
        if not has_law(groups):
            raise InsufficientData(
                "nothing is known of how targets compare on this problem; read the runs with that target "
                "(target= or --target), and fit those"
            )
        every = find_rungs(groups, self._facts)
        self.rungs = tuple(rung for rung in every if rung.size in wanted)
        self.held_out = tuple(rung for rung in every if rung.size not in wanted)
        self.train = tuple(sorted({rung.size for rung in self.rungs}))
        self._solved = [rung for rung in self.rungs if rung.sample.successes]
        self._solved_sizes = sorted({rung.size for rung in self._solved})
        if len(self._solved_sizes) < FEWEST_SIZES:
            raise InsufficientData(
                f"a law for all targets needs {FEWEST_SIZES} sizes or more at which runs met a target that "
                f"takes more than one descent, not {len(self._solved_sizes)}; run larger sizes, or for longer"
            )
        table = pd.concat([rung.table for rung in self.rungs], ignore_index=True)
        efforts = table[[self.variable, f"max_{self.variable}"]].div(table["size"], axis=0)
        stand_ins = np.concatenate([np.full(len(rung.table), _stand_in(rung.rarity)) for rung in self.rungs])
        table = efforts.assign(solver=self.solver, status=table["status"], size=stand_ins)
        source = SolverRuns.of(Groups(Runs.from_typed(table), self.variable), [])
        self._predictor = Predictor.fit(source, source.summaries)
        self.distribution = self._predictor.distribution
        line = self._predictor.trend.form("exponential")
        assert line is not None  # the straight forms are always fitted
        self._line = line

    def __repr__(self) -> str:
        return f"<Law of {self.solver} from {len(self.rungs)} rungs at sizes {size_ranges(self.train)}>"

    def _repr_html_(self) -> str:
        shown = {"solver": self.solver, "variable": self.variable, "slope": self.slope, "rungs": self.rungs}
        return html_table("Law", shown)

    def budget(self, size: int, probability: float, *, target: float | None = None) -> Budget:
        """The effort within which a run meets `target`, by default the best known, with this probability."""
        return self.forecast(size, target=target).budget(probability)

    def probability(self, size: int, budget: float, *, target: float | None = None) -> Probability:
        """The chance that a run meets `target` within this effort."""
        return self.forecast(size, target=target).probability(budget)

    def typical(self, size: int, *, target: float | None = None) -> Estimate:
        """The mean effort to `target` of the runs that do not get stuck."""
        return self.forecast(size, target=target).typical("mean")

    def forecast(self, size: int, *, target: float | None = None) -> Forecast:
        """All that the law believes about a size and a target."""
        size = whole_number("the size", size, 1)
        target = self.choose_target(size, target)
        facts = self._facts(size, target)
        if facts.solvable < 0.5:
            verdict = "probably has" if facts.solvable else "has"
            raise InsufficientData(
                f"target {target:g} {verdict} no solution at size {size}, so no budget meets it; "
                "choose an easier target"
            )
        if facts.rarity < _LEAST_RARITY:
            raise InsufficientData(
                f"at size {size} nearly every descent meets target {target:g}, and the law is of targets "
                "that take a search; choose a harder one, or just run it"
            )
        return self._forecast(size, facts)

    def choose_target(self, size: int, target: float | None) -> float:
        """`target`, checked, or else the best known at this size."""
        if target is None:
            target = self._groups.runs.sizes.get("target", pd.Series()).dropna().get(size)
            if target is None:
                raise InsufficientData(f"no best value is known at size {size}; give the target there")
        if isinstance(target, bool) or not isinstance(target, Real) or not math.isfinite(target):
            raise InputError(f"the target must be a number, not {target!r}")
        return float(target)

    def notes_at(self, size: int, target: float) -> tuple[str, ...]:
        """What a reader of one prediction must know."""
        notes, facts, sizes = [], self._facts(size, target), self._solved_sizes
        if facts.solvable < 0.99:
            notes.append(
                f"Target {target:g} may have no solution at size {size}; the prediction assumes one."
            )
        if not sizes[0] / 1.5 <= size <= sizes[-1] * 1.5:
            notes.append(
                f"Size {size} is far from the training sizes, {sizes[0]} to {sizes[-1]}, which widens the "
                "interval; short runs to easier targets near it would narrow it."
            )
        return tuple(notes)

    @property
    def slope(self) -> float:
        """Of log effort against rarity."""
        return self._line.predict(2 * _RESOLUTION)[0] - self._line.predict(_RESOLUTION)[0]

    def line(self, rarities: Iterable[float]) -> Floats:
        """The mean effort, divided by the size, at each rarity."""
        middle = self._solved[len(self._solved) // 2]
        effort = self._forecast(middle.size, TargetFacts(middle.rarity)).typical("mean").value / middle.size
        return np.array([effort * math.exp(self.slope * (rarity - middle.rarity)) for rarity in rarities])

    @property
    def fitted_miss(self) -> float:
        """The typical factor between the line and the rungs that it was fitted to."""
        means = [rung.sample.mean.value / rung.size for rung in self._solved]
        return _typical_factor(self.line(rung.rarity for rung in self._solved) / means)

    @cached_property
    def checks(self) -> tuple[RungCheck, ...]:
        """The law against the rarest rung of each size that was held out."""
        rarest = {rung.size: rung for rung in self.held_out}
        return tuple(
            RungCheck(
                rung=rung,
                measured=rung.sample.mean,
                predicted=self._forecast(size, self._facts(size, rung.target)).typical("mean"),
            )
            for size, rung in sorted(rarest.items())
        )

    @property
    def typical_miss(self) -> float | None:
        """The typical factor between prediction and measurement in `checks`, where a run succeeded."""
        ratios = [check.ratio for check in self.checks if check.ratio]
        return _typical_factor(np.array(ratios)) if ratios else None

    def _facts(self, size: int, target: float) -> TargetFacts:
        facts = self._groups.target_facts(size, target)
        assert facts is not None  # checked when the law was fitted
        return facts

    def _forecast(self, size: int, facts: TargetFacts) -> Forecast:
        at = _stand_in(facts.rarity)
        usual = self._predictor.forecast(at)
        centre, variance = self._line.predict(at)
        scatter, sizes, solved = self._line.scatter**2, self._solved_sizes, self._solved
        # The rungs of a size share its runs and its luck, so they count as one.
        variance = scatter + max(variance - scatter, 0) * len(solved) / len(sizes)
        variance += max(facts.scatter**2 - scatter, 0)
        variance += (_SIZE_DRIFT * math.log(max(sizes[0] / size, size / sizes[-1], 1))) ** 2
        variance += (_BEND * self.slope * max(facts.rarity - solved[-1].rarity, 0)) ** 2
        variance += (_FLATTENING * max(solved[0].rarity - facts.rarity, 0)) ** 2
        trend = Mixture.of(centre + math.log(size), variance)
        if restarted := usual.restarted:
            restarted = replace(
                restarted,
                size=size,
                trend=restarted.trend.plus(Mixture.of(trend.mean - usual.trend.mean, variance)),
                cutoff=restarted.cutoff and restarted.cutoff * size,
                shot=restarted.shot and restarted.shot * size,
            )
        freedom = min(usual.freedom, len(sizes) - 1)
        return replace(usual, size=size, trend=trend, freedom=freedom, restarted=restarted)


def _stand_in(rarity: float) -> int:
    return round(_RESOLUTION * rarity)


def _typical_factor(ratios: Floats) -> float:
    return float(np.exp(np.abs(np.log(ratios)).mean()))


def has_law(groups: Groups) -> bool:
    """Whether the problem of these runs says how rare each target is."""
    return groups.target_facts(groups.sizes[-1], 0) is not None


def fit_law(
    runs: RunsOrGroups,
    train: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
) -> Law:
    """Fit one law to a solver's runs at the `train` sizes, by default all, whatever their targets."""
    return Law(Groups.of_solver(runs, solver, variable), train)
