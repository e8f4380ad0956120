"""Words and numbers that the sections on experiments share."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis.experiment import GapScale
from labsreport.report.formats import MISSING, counted, exact, listing, number, p_value
from labsreport.report.terms import Terms

UNITS = {"evaluations": "evaluations", "seconds": "s"}
EFFORT_NOUNS = {"evaluations": "number of evaluations", "seconds": "run time"}


def effort_number(value: float, variable: str) -> str:
    """Small counts are shown whole: 24 evaluations, not 24.0."""
    return exact(value) if variable == "evaluations" and value < 1000 and value % 1 == 0 else number(value)


def effort(value: float, variable: str) -> str:
    return f"{effort_number(value, variable)}\N{NO-BREAK SPACE}{UNITS[variable]}"


def round_effort(value: float, variable: str) -> str:
    """An effort that was chosen rather than measured, so it has no trailing zeros."""
    shown = exact(float(f"{value:.3g}")) if 1e-3 <= value < 1e5 else number(value).replace(".00\xa0", "\xa0")
    return f"{shown}\N{NO-BREAK SPACE}{UNITS[variable]}"


def gap(value: Any, scale: GapScale) -> str:
    """δ as a percentage or, if it is absolute, as a number."""
    if pd.isna(value) or math.isinf(value) or value == 0:
        return number(value)
    if scale.absolute:
        return exact(float(f"{value:.3g}"))
    return f"{number(100 * value, 3 if value >= 0.1 else 2)}%"


def gap_format(scale: GapScale) -> Callable[[Any], str]:
    return partial(gap, scale=scale)


def gap_definition(scale: GapScale) -> str:
    difference = "best − value" if scale.maximise else "value − best"
    where = f"where best is the {scale.reference} for the instance"
    if scale.absolute:
        return f"Quality is the absolute difference δ = {difference}, {where}: it is zero for at least one, which rules out a relative difference."
    return f"Quality is the relative difference δ = ({difference})/|best|, {where}."


def quality_moment(budgets: Mapping[int, float], size: int, variable: str) -> str:
    return f"after {effort(budgets[size], variable)}" if budgets else "at the end of the runs"


def budget_range(budgets: Mapping[int, float], variable: str, terms: Terms) -> str:
    low, high = (effort(extreme(budgets.values()), variable) for extreme in (min, max))
    return low if low == high else f"{low} to {high}, depending on the {terms.size}"


def beyond(value: float, known_until: float, variable: str) -> str:
    """An effort that may not have been reached: then a bound, or ∞ if it never would be."""
    if math.isinf(value) and math.isfinite(known_until):
        return f">{effort_number(known_until, variable)}"
    return effort_number(value, variable)


def p_equals(p: float) -> str:
    """'p = 0.03' or 'p < 0.001'."""
    shown = p_value(p)
    return f"p < {shown[1:]}" if shown.startswith("<") else f"p = {shown}"


def name_or_dash(name: object) -> str:
    return name if isinstance(name, str) else MISSING


def some(names: Sequence[str], noun: str = "solver") -> str:
    """A few names, or how many there are."""
    return listing(names) if len(names) <= 6 else counted(len(names), noun)


def extremes(values: "pd.Series[float]", show: Callable[[float], str]) -> str:
    """'from 2 (a) to 9 (b)', where the index holds the names; or '2 for a and b' if all look alike."""
    shown = values.sort_values().map(show)
    low, high = shown.iloc[0], shown.iloc[-1]
    if low == high:
        return f"{low} for {some(list(values.index))}"
    return f"between {low} ({some(list(shown.index[shown == low]))}) and {high} ({some(list(shown.index[shown == high]))})"
