"""The cells of a user's table as numbers, labels and efforts."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError
from labsreport.runs.columns import Flags, Floats
from labsreport.runs.tables.words import Said, Sayings, status_word, word

_BOUND = re.compile(r"(?:>=?|≥) *(\d*\.?\d+(?:e[-+]?\d+)?)")


class CellError(InputError):
    """A bad cell. It knows its place, so that a reader can name the file and the line."""

    def __init__(self, row: int, column: str, complaint: str) -> None:
        super().__init__(row, column, complaint)
        self.row, self.column, self.complaint = row, column, complaint

    def __str__(self) -> str:
        return f"row {self.row} (counted from 0), column {self.column!r}: {self.complaint}"


def refuse(column: "pd.Series[Any]", bad: Flags, complaint: str) -> None:
    """Raise a CellError for the first cell marked `bad`, if there is one."""
    if bad.any():
        row = int(bad.argmax())
        cell = column.iloc[row]
        shown = "an empty cell" if pd.isna(cell) is True or str(cell).strip() == "" else repr(str(cell)[:40])
        raise CellError(row, str(column.name), f"{shown} {complaint}")


def labels(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A column as text, with '' where there is no entry."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("").astype(str)
    codes, distinct = pd.factorize(column)
    texts = [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in distinct]
    return pd.Series(pd.Index([*texts, ""], dtype=str).take(codes))


def is_text(column: "pd.Series[Any]") -> bool:
    """Whether any cell holds something other than a number."""
    return bool(_convert(column)[1].any())


def numbers(column: "pd.Series[Any]") -> Floats:
    """A column as floats, with NaN where there is no entry."""
    values, is_other = _convert(column)
    refuse(column, is_other, "is not a number; correct it, or leave the cell empty")
    return values


def whole_numbers(column: "pd.Series[Any]", low: int, or_else: str) -> NDArray[np.int64]:
    values, _ = _convert(column)
    is_whole = (values >= low) & (values <= 2**53) & (values == np.floor(values))
    refuse(column, ~is_whole, f"is not a whole number of at least {low}; correct it, or {or_else}")
    return values.astype(np.int64)


def efforts(column: "pd.Series[Any]", own: Mapping[str, int]) -> tuple[Floats, Sayings]:
    """A column of run times: the numbers, and what each cell says of its run. `own` has the user's words.

    `inf`, `-1` and `timeout` give (NaN, LIMIT), `>3600` gives (3600, LIMIT), `crashed` gives (NaN, ERROR).
    """
    values, is_other = _convert(column)
    said = np.zeros(len(column), np.int8)
    if is_other.any():
        codes, texts = pd.factorize(column[is_other])
        bounds = [_BOUND.fullmatch(str(text).strip().lower()) for text in texts]
        values[is_other] = np.take([float(bound[1]) if bound else np.nan for bound in bounds], codes)
        said[is_other] = np.take([own.get(word(text), status_word(text)) for text in texts], codes)
        said[is_other & ~np.isnan(values)] = Said.LIMIT
    never = (values == np.inf) | (values == -1)
    values[never], said[never] = np.nan, Said.LIMIT
    refuse(
        column,
        is_other & (said < Said.FAILED),
        "is not a number; correct it or, if it marks a failure, give --status WORD=limit or WORD=error",
    )
    refuse(column, values < 0, "is negative; write the effort spent, or 'timeout' for a failed run")
    return values, said


def _convert(column: "pd.Series[Any]") -> tuple[Floats, Flags]:
    """The cells as floats, and which of them are neither a number nor empty."""
    if pd.api.types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, copy=True, na_value=np.nan), np.zeros(len(column), bool)
    codes, distinct = pd.factorize(column)
    values = np.full(len(distinct) + 1, np.nan)  # the last place is for code -1, a missing cell
    is_other = np.zeros(len(values), bool)
    for place, cell in enumerate(distinct.tolist()):
        try:
            values[place] = float(cell)
        except (TypeError, ValueError, OverflowError):
            is_other[place] = word(cell) != ""
    return values[codes], is_other[codes]
