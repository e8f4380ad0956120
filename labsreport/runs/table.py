"""`Runs`: the one form in which runs reach analysis, wherever they came from."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError, abridged
from labsreport.runs.columns import VARIABLES
from labsreport.runs.labs import problem_named
from labsreport.runs.outcomes import Cutoff
from labsreport.runs.standard import standard_table, standard_traces


class Runs:
    """Runs of one or more solvers. Treat it as immutable.

    `table` needs a size and an effort (evaluations or seconds), under any of their usual names;
    `columns` maps a role to any other name, as in `{"seconds": "t_cpu"}`. A run whose effort is `inf`,
    `timeout` or empty was stopped at `cutoff`. `name` is the solver of a table that names none.
    `traces` has a row an improvement, with a value and an effort, and is indexed by the
    label of its run in `table`.

    >>> runs = Runs(pd.DataFrame({"N": [10, 10, 20], "Time": [0.5, 0.7, "timeout"]}), cutoff=60)
    >>> runs.table[["size", "status", "seconds"]]
       size   status  seconds
    0    10  success      0.5
    1    10  success      0.7
    2    20    limit     60.0

    Attributes:
        table: a row a run: solver, size, instance, run, seed, objective, target, value, success, status,
            evaluations, seconds, max_evaluations, max_seconds, then any other columns.
            The effort of a failed run is what it spent.
        traces: a row an improvement, indexed by the row of its run in `table`, in order of effort.
        sizes: facts about sizes, also those not run, indexed by size.
        problem: what is known of the problem; its `name` is "labs", another, or empty.
        maximise: whether a higher value is better.
        notes: sentences to show with every result from these runs.
        record: the reproducibility record.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        traces: pd.DataFrame | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        cutoff: Cutoff = None,
        name: str = "solver",
        maximise: bool = False,
        problem: str | None = None,
        sizes: pd.DataFrame | None = None,
        record: Mapping[str, Any] | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        if not isinstance(table, pd.DataFrame):
            raise InputError(
                f"Runs takes a pandas DataFrame, not {type(table).__name__}; for a file, use read_runs"
            )
        self.table = standard_table(table, columns or {}, cutoff, name, maximise)
        self.traces = standard_traces(traces, self.table, table.index)
        self.maximise = maximise
        self.problem = problem_named(problem)
        self.record = dict(record or {})
        self.notes = tuple(dict.fromkeys(notes))
        self._sizes = sizes

    @cached_property
    def sizes(self) -> pd.DataFrame:
        return self.problem.size_facts(self.table) if self._sizes is None else self._sizes

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The efforts that are known for every run that succeeded or met a limit."""
        needed = self.table["status"].isin(["success", "limit"])
        known = self.table[list(VARIABLES)].notna()
        return tuple(name for name in VARIABLES if known[name].any() and known[name][needed].all())

    @cached_property
    def solvers(self) -> tuple[str, ...]:
        """The solvers' names, in order of first appearance."""
        return tuple(self.table["solver"].unique())

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<Runs: {self.describe()}>"

    def describe(self) -> str:
        """One line on what the runs are: how many, of which solvers, at which sizes, and how many failed."""
        if self.table.empty:
            return "no runs"
        sizes = np.unique(self.table["size"])
        span = f"size {sizes[0]}" if len(sizes) == 1 else f"{len(sizes)} sizes from {sizes[0]} to {sizes[-1]}"
        failures = self.table["status"][~self.table["success"]].value_counts()
        kinds = ", ".join(f"{count:,} {status}" for status, count in failures.items())
        failed = f"{failures.sum():,} failed ({kinds})" if kinds else "none failed"
        return f"{len(self):,} run{'s' * (len(self) > 1)} of {abridged(self.solvers)} at {span}; {failed}"

    def select(self, solver: str | Iterable[str] | None = None, sizes: Iterable[int] | None = None) -> "Runs":
        """The runs of one or more solvers, at the given sizes, with their traces."""
        keep = np.ones(len(self), bool)
        if solver is not None:
            names = [solver] if isinstance(solver, str) else list(solver)
            for name in names:
                if name not in self.solvers:
                    raise InputError(
                        f"there are no runs of {name!r}; the solvers are {abridged(self.solvers)}"
                    )
            keep &= self.table["solver"].isin(names).to_numpy()
        if sizes is not None:
            keep &= self.table["size"].isin(list(sizes)).to_numpy()
        if keep.all():
            return self
        traces = self.traces[keep[self.traces.index]]
        new_row = np.cumsum(keep) - 1
        return self.with_tables(
            self.table[keep].reset_index(drop=True), traces.set_axis(new_row[traces.index])
        )

    def with_tables(self, table: pd.DataFrame, traces: pd.DataFrame, notes: Iterable[str] = ()) -> "Runs":
        """These runs with other tables, already in the standard form, and with further notes."""
        runs = object.__new__(Runs)
        runs.table, runs.traces, runs.notes = table, traces, tuple(dict.fromkeys([*self.notes, *notes]))
        runs.maximise, runs.problem, runs.record, runs._sizes = (
            self.maximise,
            self.problem,
            self.record,
            self._sizes,
        )
        return runs


def require_runs(runs: object) -> None:
    """Refuse anything but a `Runs` with some runs. Its notes say why an unfinished campaign has none."""
    if not isinstance(runs, Runs):
        raise InputError(
            f"expected a Runs, not {type(runs).__name__}; use read_runs(path) or Runs(dataframe)"
        )
    if not len(runs):
        raise InputError(" ".join(["there are no runs.", *runs.notes]))
