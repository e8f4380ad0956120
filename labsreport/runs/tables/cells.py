"""What the cells of a table of runs mean: numbers, labels, and words for how a run ended."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError
from labsreport.runs.columns import STATUSES, Flags, Floats

_BLANK = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}
_WORDS = {
    "success": "success successful succeeded solved ok sat unsat satisfiable unsatisfiable optimal found",
    "limit": "limit timeout timedout to tl tle timelimit cutoff censored unsolved fail failed failure dnf",
    "stuck": "stuck",
    "error": "error crash crashed memout oom wrong",
}
STATUS_WORDS = {word: status for status, words in _WORDS.items() for word in words.split()}
# Spreadsheets translate TRUE and FALSE into the language of their menus.
TRUTH_WORDS = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero"], True),
    **dict.fromkeys(["0", "false", "f", "no", "n", "falsch", "faux", "falso"], False),
}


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


def word(cell: object) -> str:
    """A cell without case, spaces or punctuation between letters; '' for every way of saying 'no entry'."""
    text = str(cell).strip().lower()
    if text in _BLANK:
        return ""
    return re.sub(r"(?<=[a-z])[\s_/.-]+|(?<=^[01])[.,]0+$", "", text)


def words(column: "pd.Series[Any]") -> "pd.Categorical[str]":
    """`word` of every cell, worked out once for each distinct one."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return pd.Categorical([word(cell) for cell in distinct]).take(codes)


def look_up(column: "pd.Series[Any]", meanings: Mapping[str, int], complaint: str) -> NDArray[np.int8]:
    """The meaning of every cell. A cell that has none is refused."""
    said = words(column)
    found = np.array([meanings.get(each, -1) for each in said.categories], np.int8).take(said.codes)
    refuse(column, found < 0, complaint)
    return found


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


def whole_numbers(column: "pd.Series[Any]", low: int) -> NDArray[np.int64]:
    values, _ = _convert(column)
    is_whole = (values >= low) & (values <= 2**53) & (values == np.floor(values))
    refuse(column, ~is_whole, f"is not a whole number of at least {low}; correct it, or remove the row")
    return values.astype(np.int64)


def efforts(column: "pd.Series[Any]") -> tuple[Floats, NDArray[np.int8]]:
    """A column of run times: the numbers, and the index in STATUSES of what each cell says of its run.

    `inf`, `-1` and `timeout` give (NaN, limit), `>3600` gives (3600, limit), `crashed` gives (NaN, error).
    A number or an empty cell says nothing against the run, and gives success.
    """
    values, is_other = _convert(column)
    said = np.zeros(len(column), np.int8)
    limit = STATUSES.index("limit")
    if is_other.any():
        texts = pd.Series(words(column[is_other]), dtype=str).replace("∞", "timeout")
        bounds = pd.to_numeric(texts.str.extract(r"^(?:>=?|≥)(.+)$")[0], errors="coerce")
        meanings = texts.map({word: STATUSES.index(status) for word, status in STATUS_WORDS.items()})
        values[is_other] = bounds
        said[is_other] = meanings.fillna(bounds.notna() * limit)
    never = (values == np.inf) | (values == -1)
    values[never], said[never] = np.nan, limit
    refuse(column, is_other & (said == 0), "is not a number; write a number, or 'timeout' for a failed run")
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
