"""Runs made ready for experimental analysis: checked, and split by solver and size."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labsreport.analysis.experiment.gaps import Gaps, Progress, Rows, progress_of, quality_gaps
from labsreport.analysis.survival import Floats, Sample, choose_variable, sample_of
from labsreport.errors import InputError, positive_number
from labsreport.runs import Runs, require_runs

Cell = tuple[str, int]  # a solver and a size


class Bench:
    """By default one solver's effort is in evaluations; that of several, whose costs differ, in seconds."""

    def __init__(self, runs: Runs, variable: str | None = None) -> None:
        require_runs(runs)
        objectives = sorted(set(runs.table["objective"].unique()) - {""})
        if len(objectives) > 1:
            raise InputError(f"the runs mix the objectives {' and '.join(objectives)}; analyse one at a time")
        self.runs, self.table, self.solvers = runs, runs.table, runs.solvers
        self.variable = choose_variable(runs, variable, "seconds" if len(self.solvers) > 1 else "evaluations")
        self.sample = sample_of(self.table, self.variable)
        self.sizes = tuple(int(size) for size in np.unique(self.table["size"]))
        groups = self.table.groupby(["solver", "size"]).indices
        self.rows: dict[Cell, Rows] = {
            (solver, size): np.asarray(groups[solver, size])
            for solver in self.solvers
            for size in self.sizes
            if (solver, size) in groups
        }

    @cached_property
    def instance(self) -> Rows:
        """A number for each run's instance; instances of two sizes never share one."""
        return np.asarray(self.table.groupby(["size", "instance"]).ngroup(), np.intp)

    @cached_property
    def times(self) -> dict[Cell, Sample]:
        """The effort to reach the target, which must be one target for all runs of an instance."""
        targets = self.table["target"].groupby(self.instance)
        mixed = (targets.transform("min") < targets.transform("max")).to_numpy()
        if mixed.any():
            row = mixed.argmax()
            found = self.table["target"][self.instance == self.instance[row]]
            raise InputError(
                f"runs of one instance of size {self.table['size'][row]} have the targets {found.min():g} "
                f"and {found.max():g}, so times do not compare; keep one target or name the instances"
            )
        return {cell: self.sample[rows] for cell, rows in self.rows.items()}

    @cached_property
    def gaps(self) -> Gaps:
        return quality_gaps(self.runs)

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.runs, self.gaps, self.variable)

    @cached_property
    def valued(self) -> tuple[str, ...]:
        """The solvers that recorded values."""
        return self._solvers_among(np.isfinite(self.gaps.final))

    @cached_property
    def traced(self) -> tuple[str, ...]:
        """The solvers that recorded values, and a trace for every run that has one."""
        has_trace = np.zeros(len(self.table), bool)
        has_trace[self.runs.traces.index[self.runs.traces[self.variable].notna()]] = True
        lacking = self._solvers_among(np.isfinite(self.gaps.final) & ~has_trace)
        return tuple(solver for solver in self.valued if solver not in lacking)

    @cached_property
    def success_is_arbitrary(self) -> bool:
        """Whether success only means that a run ended: no target, no failure, and results that differ."""
        if self.table["target"].notna().any() or self.table["status"].isin(["limit", "stuck"]).any():
            return False
        values = self.table["value"].where(self.table["success"]).groupby(self.instance)
        return bool((values.min() < values.max()).any())

    def size(self, size: int | None = None) -> int:
        """`size`, checked. By default the largest that most solvers ran and half of them mostly solved."""
        if size is None:
            return max(self.sizes, key=self._merit)
        if size not in self.sizes:
            raise InputError(f"there are no runs of size {size}; choose from {list(self.sizes)}")
        return size

    def equal_efforts(self, budget: float | None = None) -> dict[int, float]:
        """For each size, the effort at which to compare quality; none if a solver lacks traces.

        By default it is when a limit first stopped a run or, if sooner, when a quarter of all runs had
        succeeded: no run is cut short before it, and the better solvers still differ.
        """
        if self.traced != self.valued:
            if budget is not None:
                raise InputError(f"a budget needs traces in {self.variable} from every solver; leave it out")
            return {}
        efforts = {}
        for size in self.sizes:
            cells = [self.rows[solver, size] for solver in self.valued if (solver, size) in self.rows]
            if not cells:
                continue
            pooled = self.sample[np.concatenate(cells)]
            if budget is not None:
                if positive_number("the budget", budget) > horizon([pooled]):
                    raise InputError(
                        f"a limit stopped a run of size {size} after {horizon([pooled]):g} {self.variable}, "
                        f"so its quality at {budget:g} is unknown; give a smaller budget"
                    )
                efforts[size] = float(budget)
            elif self.success_is_arbitrary:
                efforts[size] = min(float(self.sample.spent[rows].max()) for rows in cells)
            else:
                quarter_done = float(np.sort(known_times(pooled))[len(pooled) // 4])
                efforts[size] = min(horizon([pooled]), quarter_done, float(pooled.spent.max()))
        return efforts

    def deltas(self, efforts: dict[int, float]) -> Floats:
        """Each run's δ at its size's effort or, given no efforts, at its end."""
        if not efforts:
            return self.gaps.final
        return self.progress.delta_at(self.table["size"].map(efforts).to_numpy(float))

    def qualities(self, deltas: Floats) -> dict[Cell, Sample]:
        """δ in the form of a run time, so that both share their tests: no solution is never succeeding."""
        whole = Sample(deltas, np.isfinite(deltas), np.isinf(deltas))
        return {cell: whole[rows] for cell, rows in self.rows.items() if cell[0] in self.valued}

    def _solvers_among(self, chosen: NDArray[np.bool_]) -> tuple[str, ...]:
        found = {solver for (solver, _), rows in self.rows.items() if chosen[rows].any()}
        return tuple(solver for solver in self.solvers if solver in found)

    def _merit(self, size: int) -> tuple[int, int, bool, int]:
        cells = [self.rows[solver, size] for solver in self.solvers if (solver, size) in self.rows]
        shares = [self.sample.success[rows].mean() for rows in cells]
        solved = sum(share >= 0.5 for share in shares)
        return len(cells), min(solved, math.ceil(len(cells) / 2)), any(shares), size


def horizon(samples: Iterable[Sample]) -> float:
    """The least effort at which a limit stopped a run. Up to it, every run's state is known."""
    return min(float(s.spent[~s.success & ~s.never].min(initial=np.inf)) for s in samples)


def known_times(sample: Sample, until: float = np.inf) -> Floats:
    """Each run's effort to succeed, or inf if it had not succeeded by `until`."""
    return np.where(sample.success & (sample.spent <= until), sample.spent, np.inf)


def known_until(sample: Sample) -> float:
    """Where the success curve ends: at the longest run if a limit stopped it, else never."""
    longest = sample.times.max()
    return np.inf if sample.success[sample.times == longest].all() else float(longest)
