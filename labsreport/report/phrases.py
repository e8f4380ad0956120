"""Efforts, δ and lists of solvers in words, the same in every section."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis import Budgets, GapScale
from labsreport.runs import Runs
from labsreport.runs.problem import Problem
from labsreport.wording import counted, exact, fixed, listing, number, p_value, span

UNITS = {"evaluations": "evaluations", "seconds": "s"}
EFFORT_LABELS = {"evaluations": "Evaluations", "seconds": "Run time (s)"}
EFFORT_NOUNS = {"evaluations": "number of evaluations", "seconds": "run time"}


def effort(value: float, variable: str) -> str:
    return f"{measured(value)}\N{NO-BREAK SPACE}{UNITS[variable]}"


def round_effort(value: float, variable: str) -> str:
    """An effort that was chosen rather than measured, so it has no trailing zeros."""
    return f"{_short(value, 3)}\N{NO-BREAK SPACE}{UNITS[variable]}"


def goal(runs: Runs) -> str:
    """What a run must reach: 'the peak sidelobe level 3' or, without one common target, 'its target'."""
    targets = runs.table["target"].unique()
    if len(targets) > 1 or pd.isna(targets[0]):
        return "its target"
    return f"the {runs.problem.objective_name(runs.table['objective'].iloc[0])} {exact(targets[0])}"


def gap(value: Any, scale: GapScale) -> str:
    """δ as a percentage or, if it is absolute, as a number."""
    if pd.isna(value) or math.isinf(value) or value == 0:
        return number(value)
    return _short(value, 3) if scale.absolute else _short(100 * value, 3 if value >= 1 else 2) + "%"


def level(alpha: float, scale: GapScale) -> str:
    return f"δ ≤ {gap(alpha, scale)}" if alpha else "δ = 0"


def gap_format(scale: GapScale) -> Callable[[Any], str]:
    return partial(gap, scale=scale)


def gap_definition(scale: GapScale) -> str:
    difference = "best − value" if scale.maximise else "value − best"
    where = f"where best is the {scale.reference} for the instance"
    if scale.absolute:
        return (
            f"Quality is the absolute difference δ = {difference}, {where}. A best of zero rules out a "
            "relative difference."
        )
    return f"Quality is the relative difference δ = ({difference})/|best|, {where}."


def quality_moment(budgets: Budgets, size: int, variable: str) -> str:
    if not budgets:
        return "at the end of the runs"
    return f"after {span([budgets.least[size], budgets[size]], partial(effort, variable=variable))}"


def budget_range(budgets: Budgets, variable: str, problem: Problem) -> str:
    low, high = effort(min(budgets.least.values()), variable), effort(max(budgets.values()), variable)
    cause = problem.size_noun if budgets.least == budgets else "instance"
    return low if low == high else f"{low} to {high}, depending on the {cause}"


def measured(value: float) -> str:
    """Three digits, but a whole number under 100 as it is: 24 evaluations, not 24.0."""
    return exact(value) if value < 100 and value % 1 == 0 else number(value)


def quantile(value: float, exceeds: float) -> str:
    """A quantile that the runs may not reach: then a bound, or ∞ if they never would."""
    return f">{measured(exceeds)}" if math.isinf(value) and math.isfinite(exceeds) else measured(value)


def solved_count(count: float) -> str:
    """A number of instances solved, which is a mean if runs were repeated."""
    return exact(round(count)) if abs(count - round(count)) < 1e-9 else fixed(count, 2 if count < 20 else 1)


def p_equals(p: float) -> str:
    """'p = 0.03' or 'p < 0.001'."""
    shown = p_value(p)
    return f"p < {shown[1:]}" if shown.startswith("<") else f"p = {shown}"


def some(names: Sequence[str], noun: str = "solver") -> str:
    """A few names, or how many there are."""
    return listing(names) if len(names) <= 6 else counted(len(names), noun)


def extremes(values: "pd.Series[float]", show: Callable[[float], str]) -> str:
    """'from 2 (a) to 9 (b)', where the index holds the names; or '2 for a and b' if all look alike."""
    shown = values.map(show)
    low, high = show(values.min()), show(values.max())
    least, most = (some(list(shown.index[shown == end])) for end in (low, high))
    if len(values) == 1:
        return low
    return f"{low} for {least}" if low == high else f"between {low} ({least}) and {high} ({most})"


def _short(value: float, digits: int) -> str:
    """At most `digits` significant digits, without trailing zeros."""
    value = float(f"{value:.10g}")  # so that one mean, summed in two orders, rounds one way
    mantissa = f"{value:.{digits - 1}e}".split("e")[0]
    return number(value, max(1, len(mantissa.replace(".", "").rstrip("0"))))
