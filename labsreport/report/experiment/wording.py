"""Words and numbers that the sections on experiments share."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis.experiment import GapScale
from labsreport.formats import MISSING, counted, exact, listing, number, p_value
from labsreport.report.terms import Terms

UNITS = {"evaluations": "evaluations", "seconds": "s"}
EFFORT_NOUNS = {"evaluations": "number of evaluations", "seconds": "run time"}


def effort_number(value: float, variable: str) -> str:
    """Small counts are shown whole: 24 evaluations, not 24.0."""
    is_count = variable == "evaluations" and value < 1000 and (value >= 10 or value % 1 == 0)
    return exact(math.ceil(value)) if is_count else number(value)


def effort(value: float, variable: str) -> str:
    return f"{effort_number(value, variable)}\N{NO-BREAK SPACE}{UNITS[variable]}"


def round_effort(value: float, variable: str) -> str:
    """An effort that was chosen rather than measured, so it has no trailing zeros."""
    return f"{_short(value, 3)}\N{NO-BREAK SPACE}{UNITS[variable]}"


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
    shown = values.map(show)
    low, high = show(values.min()), show(values.max())
    least, most = (some(list(shown.index[shown == end])) for end in (low, high))
    return f"{low} for {least}" if low == high else f"between {low} ({least}) and {high} ({most})"


def _short(value: float, digits: int) -> str:
    """At most `digits` significant digits, without trailing zeros."""
    value = float(f"{value:.10g}")  # so that one mean, summed in two orders, rounds one way
    mantissa = f"{value:.{digits - 1}e}".split("e")[0]
    return number(value, max(1, len(mantissa.replace(".", "").rstrip("0"))))
