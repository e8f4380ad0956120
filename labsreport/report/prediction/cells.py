"""Estimates as columns of a table. Where the runs give only a bound, the printed cell says so."""

import math
from typing import Any

import pandas as pd

from labsreport.analysis import Budget, Estimate
from labsreport.formats import MISSING, interval, number, percent
from labsreport.report.document import Column, Text


def spread(key: str, estimate: Estimate | Budget | None) -> dict[str, Any]:
    """An estimate as three columns of a CSV file."""
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None,) * 3
    return dict(zip(_keys(key), values, strict=True))


def _keys(key: str) -> tuple[str, ...]:
    return key, f"{key}_low", f"{key}_high"


def _value(value: float, low: float, high: float) -> str:
    if pd.isna(value):
        return MISSING
    if math.isinf(value) and low > 0:
        return f">{number(low, 2)}"
    return f"<{number(high, 2)}" if value == 0 and 0 < high < math.inf else number(value)


def value_column(heading: Text, key: str, group: str = "") -> Column:
    return Column(heading, _keys(key), _value, group)


def interval_column(key: str, group: str = "") -> Column:
    return Column("95% interval", _keys(key)[1:], interval, group)


def difference(share: Any) -> str:
    """A signed relative difference."""
    if pd.isna(share):
        return MISSING
    if abs(share) < 0.005:
        return "0%"
    if share <= -0.995:
        return "<−99%"
    return f"+{number(100 * share, 2)}%" if share >= 1 else "+" * int(share > 0) + percent(share)
