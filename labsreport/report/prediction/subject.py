"""The solver that the prediction sections are about: its runs, and the words for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import LiteralString

from labsreport import analysis
from labsreport.analysis.survival import choose_variable
from labsreport.formats import exact, number, size_ranges
from labsreport.report.document import Column, Figure, Math, Table, Text, prose
from labsreport.report.terms import Terms, terms_of
from labsreport.runs import Runs

PROBABILITY = 0.95  # of the budgets that the prose quotes
COUNT_COLUMN = Column(Math("c"), "classes", exact)
COUNT_MEANING = prose("$c$ is the published number of optimal solutions, up to symmetry")


@dataclass(frozen=True, eq=False)
class Subject:
    """`runs` are those of `solver` alone, and `summaries` cover all of their sizes."""

    runs: Runs
    solver: str
    variable: str
    terms: Terms
    summaries: Sequence[analysis.SizeSummary]
    has_rivals: bool

    @property
    def effort(self) -> str:
        return "number of evaluations" if self.variable == "evaluations" else "run time"

    @property
    def size_column(self) -> Column:
        return Column(Math(self.terms.symbol), "size", str)

    def solution_count(self, size: int) -> dict[str, float | None]:
        """The entry of a table's row that `COUNT_COLUMN` prints."""
        return {"classes": self.runs.sizes["classes"].get(size)}

    def at(self, size: int) -> Math:
        return Math(f"{self.terms.symbol} = {size}")

    def amount(self, effort: float) -> str:
        return f"{number(effort)} evaluations" if self.variable == "evaluations" else f"{number(effort)} s"

    def sizes(self, sizes: Iterable[int]) -> str:
        """'length 44', 'sizes 10, 20 and 40', or 'sizes 10–80' for all that were run in that range."""
        listed = sorted(set(sizes))
        between = [summary.size for summary in self.summaries if listed[0] <= summary.size <= listed[-1]]
        if len(listed) > 3 and listed == between:
            return f"{self.terms.size}s {listed[0]}–{listed[-1]}"
        return f"{self.terms.size}{'s' * (len(listed) > 1)} {size_ranges(listed)}"

    def say(self, template: LiteralString, /, **fields: "Text | int | Table | Figure") -> Text:
        """`prose`, with the fields solver, of_solver, effort, unit, per_unit, size and n filled in."""
        words: dict[str, Text] = {
            "solver": self.solver,
            "of_solver": f" of {self.solver}" * self.has_rivals,
            "effort": self.effort,
            "unit": self.variable,
            "per_unit": f"per {self.variable.removesuffix('s')}",
            "size": self.terms.size,
            "n": Math(self.terms.symbol),
        }
        return prose(template, **(words | fields))


def choose_subject(runs: Runs, solver: str | None, variable: str | None) -> Subject:
    """The given solver, else the first of those that reached the target at most sizes."""
    if solver is None:
        solved = runs.table[runs.table["success"]].groupby("solver")["size"].nunique()
        solver = max(runs.solvers, key=lambda name: solved.get(name, 0))
    own = runs.select(solver)
    variable = choose_variable(own, variable)
    summaries = analysis.summarise_sizes(own, solver, variable)
    return Subject(own, solver, variable, terms_of(runs), summaries, len(runs.solvers) > 1)
