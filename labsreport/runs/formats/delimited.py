"""CSV and TSV files, as spreadsheets and editors save them.

`layout` picks out the lines that hold runs and remembers their numbers; pandas parses them.
"""

from array import array
from collections.abc import Iterator, Mapping
from functools import partial
from io import BytesIO
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError
from labsreport.runs.columns import MAX_ROWS, typed_seeds
from labsreport.runs.formats.decimals import Sample, as_number, decimal_mark
from labsreport.runs.formats.layout import Layout, find_layout, records
from labsreport.runs.formats.spreadsheet import original_text
from labsreport.runs.tables.roles import named_roles, role_of
from labsreport.textfile import open_text, split_cells

_HEAD_LINES = 2_000
_BATCH = 25_000  # a row number within it fits 16 bits
_SUMMARIES = ("total", "totals", "grand total", "sum", "average", "mean", "median")
_COUNTS = ("size", "evaluations", "max_evaluations")
_NUMBERS = (*_COUNTS, "seconds", "max_seconds", "cutoff", "value", "target", "best_known")
_LABELS = ("solver", "instance", "seed", "sequence", "prefix", "reason", "problem")
# Before 3.1, pandas rounds the last digit of a float unless told not to; from 3.1 the option is deprecated.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}

# A batch of one column: its distinct cells, and which of them each row has.
_Piece = tuple["pd.Series[Any]", NDArray[np.uint16]]


def read_delimited(
    path: Path, columns: Mapping[str, str], decimal: str | None, encoding: str
) -> tuple[pd.DataFrame, "array[int]"]:
    """The table in a file, and the line that each of its rows came from."""
    _refuse_too_many_lines(path)
    with open_text(path, encoding) as file:
        head = list(islice(file, _HEAD_LINES))
        layout = find_layout(path, head, columns)
        first = layout.header.index + 1
        roles = {name: role_of(name) or name.lower() for name in layout.names}
        roles |= {name: role for role, name in named_roles(layout.names, columns).items()}
        decimal = decimal or decimal_mark(_samples(layout, head, roles), layout.header.delimiter)
        line_numbers = array("Q")
        rows = records(layout, enumerate(chain(head[first:], file), first + 1), line_numbers)
        frame = _parse(layout, rows, roles, decimal)
    if len(frame) > 1 and str(last := frame.iloc[-1, 0]).lower() in _SUMMARIES and last != frame.iloc[-2, 0]:
        raise InputError(
            f"{path}, line {line_numbers[-1]}: {last!r} sums up the runs, and is not one; remove the row"
        )
    return frame, line_numbers


def _refuse_too_many_lines(path: Path) -> None:
    """Counting takes a hundredth of the time of parsing, so a file past the limit is refused at once."""
    if path.stat().st_size > MAX_ROWS:
        with path.open("rb") as file:
            if sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b"")) > MAX_ROWS + 1:
                raise InputError(f"{path} has more lines than the limit of {MAX_ROWS:,}; split it")


def _samples(layout: Layout, head: list[str], roles: Mapping[str, str]) -> Iterator[Sample]:
    line_numbers = array("Q")
    first = layout.header.index + 1
    for record in records(layout, enumerate(head[first:], first + 1), line_numbers):
        for name, cell in zip(layout.names, split_cells(record, layout.header.delimiter), strict=False):
            if roles[name] in _NUMBERS:
                yield Sample(
                    f"{layout.path}, line {line_numbers[-1]}, column {name!r}", cell, roles[name] in _COUNTS
                )


def _parse(layout: Layout, rows: Iterator[str], roles: Mapping[str, str], decimal: str) -> pd.DataFrame:
    """In batches, so that only one batch of cells is ever held as Python strings."""
    labels = [name for name in layout.names if roles[name] in _LABELS]
    pieces: dict[str, list[_Piece]] = {name: [] for name in layout.names}
    while batch := list(islice(rows, _BATCH)):
        try:
            frame = pd.read_csv(
                BytesIO("".join(batch).encode()),
                sep=layout.header.delimiter,
                names=layout.names,
                index_col=False,
                dtype=dict.fromkeys(labels, object),
                keep_default_na=False,
                na_values={
                    name: [""] if name in labels else ["", "NA", "NaN", "nan"] for name in layout.names
                },
                skipinitialspace=True,
                decimal=decimal,
                low_memory=False,
                **_EXACT_FLOATS,
            )
        except pd.errors.ParserError:
            frame = pd.DataFrame()
        if len(frame) != len(batch):
            raise InputError(f"{layout.path} has a stray quotation mark, so its rows run together; remove it")
        for name in layout.names:
            pieces[name].append(_tidy(frame[name], roles[name], decimal))
    if not any(pieces.values()):
        raise InputError(f"{layout.path} has a header but no run below it; add a row for each run")
    return pd.DataFrame({name: _join(pieces.pop(name)) for name in layout.names}, copy=False)


def _tidy(column: "pd.Series[Any]", role: str, decimal: str) -> _Piece:
    """Text without padding and spreadsheet guards, and numbers that pandas left as text as numbers."""
    codes, found = pd.factorize(column, use_na_sentinel=False)
    distinct = pd.Series(found)
    if role == "seed":
        distinct = typed_seeds(distinct)
    elif not pd.api.types.is_numeric_dtype(distinct):
        read = partial(as_number, mark=decimal) if role in _NUMBERS else original_text
        distinct = pd.Series([read(cell.strip()) if type(cell) is str else cell for cell in found.tolist()])
    return distinct, codes.astype(np.uint16)


def _join(pieces: list[_Piece]) -> "pd.Series[Any]":
    column = pd.concat([distinct for distinct, _ in pieces], ignore_index=True)
    if len(column) == sum(len(codes) for _, codes in pieces):  # no cell repeats, so it is already in order
        return column
    starts = accumulate((len(distinct) for distinct, _ in pieces), initial=0)
    rows = np.concatenate(
        [codes + np.int64(start) for (_, codes), start in zip(pieces, starts, strict=False)]
    )
    return pd.Series(column.array.take(rows), dtype=column.dtype, copy=False)
