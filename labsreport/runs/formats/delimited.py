"""CSV and TSV files, as spreadsheets and editors save them. Each row is split into cells once."""

import csv
from array import array
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, cycle, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from labsreport.errors import InputError, abridged
from labsreport.runs.columns import MAX_ROWS, typed_seeds
from labsreport.runs.formats import esa
from labsreport.runs.formats.decimals import Sample, as_number, decimal_mark, is_number
from labsreport.runs.formats.layout import NOT_ROWS, Layout, filled_width, find_layout
from labsreport.runs.formats.spreadsheet import original_text
from labsreport.runs.tables.options import Columns
from labsreport.runs.tables.roles import is_standard, named_columns, role_of
from labsreport.textfile import COMMENT_MARKS, is_comment, is_filler, open_text, split_cells

_HEAD_ROWS = 2_000
_BATCH = 10_000  # rows that are Python strings at one time
_SUMMARIES = ("total", "totals", "grand total", "sum", "average", "mean", "median")
_COUNTS = ("size", "evaluations", "max_evaluations")
_NUMBERS = (*_COUNTS, "seconds", "max_seconds", "cutoff", "value", "target", "best_known")
_LABELS = ("solver", "instance", "seed", "sequence", "prefix", "reason", "problem")
_MISSING = ("", "NA", "NaN", "nan")
_BOOLEANS = {"true": True, "false": False}

_Row = tuple[int, list[str]]  # its line, and its cells


class _Batch(NamedTuple):
    lines: list[int]  # of its rows
    cells: list[str]  # row after row, since a list for each would keep the garbage collector busy


def read_delimited(path: Path, columns: Columns, decimal: str | None, encoding: str) -> pd.DataFrame:
    """The table in a file, indexed by line. `attrs["notes"]` tells of what was passed over."""
    _refuse_too_many_lines(path)
    commented: list[str] = []
    padded: list[str] = []
    with open_text(path, encoding) as file:
        head = list(islice(file, _HEAD_ROWS))
        layout = find_layout(path, head, columns)
        batches = _batches(layout, chain(head[layout.start :], file), commented, padded)
        first = next(batches, None)
        if first is None:
            raise InputError(f"{path} has a header but no run below it; add a row for each run")
        roles = _roles(layout.names, columns)
        decimal = decimal or decimal_mark(_samples(layout, first, roles), layout.delimiter)
        frame = _frame(layout, chain([first], batches), roles, decimal)
    last = frame.iloc[-1, 0]
    lines_like_last: Any = frame.index[frame.iloc[:, 0] == last] if str(last).lower() in _SUMMARIES else []
    if len(set(lines_like_last)) == 1 and lines_like_last[0] > frame.index[0]:
        raise InputError(
            f"{path}, line {frame.index[-1]}: {last!r} sums up the runs, and is not one; remove the row"
        )
    skipped = {
        "Rows that are commented out are not read": commented,
        "Empty cells that end a row count as padding; write inf for a timeout": padded,
    }
    frame.attrs["notes"] = [
        f"{what} ({path.name}, line {abridged(lines, most=5)})." for what, lines in skipped.items() if lines
    ]
    return frame


def _refuse_too_many_lines(path: Path) -> None:
    """Counting takes a hundredth of the time of parsing, so a file past the limit is refused at once."""
    if path.stat().st_size > MAX_ROWS:
        with path.open("rb") as file:
            if sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b"")) > MAX_ROWS + 1:
                raise InputError(f"{path} has more lines than the limit of {MAX_ROWS:,}; split it")


def _batches(
    layout: Layout, file: Iterator[str], commented: list[str], padded: list[str]
) -> Iterator[_Batch]:
    number = layout.start + 1
    while lines := list(islice(file, _BATCH)):
        text, delimiter = "".join(lines), layout.delimiter
        if _are_plain(layout, lines, text):  # the usual case, and much quicker
            yield _Batch(
                list(range(number, number + len(lines))), text[:-1].replace("\n", delimiter).split(delimiter)
            )
            number += len(lines)
            continue
        run_on: list[str] = []  # the lines past the batch that its last quoted cell takes
        rows = _rows(layout, enumerate(lines, number), _kept(file, run_on), commented)
        batch = _Batch([], [])
        for line_number, cells in esa.one_run_a_row(layout.path, rows, padded) if layout.is_esa else rows:
            batch.lines.append(line_number)
            batch.cells.extend(cells)
        if batch.lines:
            yield batch
        number += len(lines) + len(run_on)


def _kept(lines: Iterator[str], kept: list[str]) -> Iterator[str]:
    for line in lines:
        kept.append(line)
        yield line


def _are_plain(layout: Layout, lines: list[str], text: str) -> bool:
    """Whether every line is a row of the header's width, with nothing in it to look at more closely."""
    marks = ['"', "\0", max(layout.header, key=len, default='"')]
    if layout.is_esa or layout.delimiter == " " or text[-1] != "\n" or any(mark in text for mark in marks):
        return False
    widths = set(map(str.count, lines, repeat(layout.delimiter)))
    return widths == {len(layout.names) - 1} and "".join(map(itemgetter(0), lines)).isalnum()


def _rows(
    layout: Layout, lines: Iterator[tuple[int, str]], rest: Iterator[str], commented: list[str]
) -> Iterator[_Row]:
    """Every line that holds a run. Those that would, but for a comment mark, are added to `commented`."""
    delimiter, width = layout.delimiter, len(layout.names)
    separator = None if delimiter == " " else delimiter
    longest_name = max(layout.header, key=len, default="\0")
    for number, line in lines:
        if line.startswith(NOT_ROWS):
            continue
        if not line[0].isalnum() and is_filler(line):
            if not _has_shape_of_row(layout, line):
                continue
            if _is_commented_out(layout, line):
                commented.append(str(number))
                continue
        if "\0" in line:
            raise InputError(f"{layout.path}, line {number}: this is not text; save the file as CSV in UTF-8")
        if '"' in line:
            cells = _quoted_cells(layout, number, line, chain(map(itemgetter(1), lines), rest))
        else:
            cells = line.rstrip("\n").split(separator)
        if longest_name in line and [cell.strip("\ufeff ") for cell in cells] == layout.header:
            continue  # the header again, where files were joined
        if len(cells) != width and not layout.is_esa:
            cells = _fitted(layout, number, cells, is_cut=line[-1] != "\n")
        yield number, cells


def _has_shape_of_row(layout: Layout, line: str) -> bool:
    if not is_comment(line) or len(line) > csv.field_size_limit():
        return False
    cells = split_cells(line, layout.delimiter)
    if cells[0] in COMMENT_MARKS and layout.delimiter == " ":
        del cells[0]
    fits = layout.is_esa or len(cells) >= len(layout.names) >= filled_width(cells)
    return fits and any(map(is_number, cells[1:])) and cells[1:] != layout.header[1:]


def _is_commented_out(layout: Layout, line: str) -> bool:
    """The mark is part of a name, as in #SAT, unless a space follows it or the column holds numbers."""
    text = line.lstrip(' \t"')
    return text.lstrip("#%/")[:1].isspace() or role_of(layout.names[0]) in _NUMBERS


def _quoted_cells(layout: Layout, number: int, line: str, lines: Iterator[str]) -> list[str]:
    """The cells of a row that may run on into the following lines."""

    def texts() -> Iterator[str]:
        yield line.strip(" \n") + "\n" if layout.delimiter == " " else line
        yield from lines
        raise csv.Error("it is never closed")

    try:
        return next(csv.reader(texts(), delimiter=layout.delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(
            f"{layout.path}, line {number}: a quotation mark runs rows together ({error}); close or remove it"
        ) from None


def _fitted(layout: Layout, number: int, cells: list[str], is_cut: bool) -> list[str]:
    """A row with as many cells as the header."""
    place, width, filled = f"{layout.path}, line {number}", len(layout.names), filled_width(cells)
    if len(cells) < width and is_cut:
        raise InputError(f"{place}: the file ends in mid-row; complete or remove it")
    if len(cells) == 1 and width > 2:
        raise InputError(f"{place}: {cells[0][:40]!r} is not a row; remove it, or begin it with '# '")
    # Spreadsheets leave out empty cells at the end of a row. Between spaces, no cell shows as empty.
    if filled > width or (len(cells) < width and layout.delimiter == " "):
        raise InputError(
            f"{place}: {filled} cells under a header of {width}; correct it, or quote the text in it"
        )
    return (cells + [""] * width)[:width]


def _roles(names: list[str], columns: Columns) -> dict[str, str]:
    """What each column seems to be, which decides whether its cells are labels or numbers."""
    roles = {name: name if is_standard(names) else role_of(name) or name.lower() for name in names}
    if set(roles.values()).isdisjoint(["evaluations", "seconds"]):  # perhaps a column for each solver
        roles |= {name: "seconds" for name in names[1:] if not role_of(name)}
    return roles | {name: role for role, named in named_columns(names, columns).items() for name in named}


def _samples(layout: Layout, batch: _Batch, roles: Mapping[str, str]) -> Iterator[Sample]:
    width = len(layout.names)
    for place, (name, cell) in enumerate(zip(cycle(layout.names), batch.cells[: _HEAD_ROWS * width])):
        if roles[name] in _NUMBERS and ("." in cell or "," in cell):
            where = f"{layout.path}, line {batch.lines[place // width]}, column {name!r}"
            yield Sample(where, cell.strip(), roles[name] in _COUNTS)


def _frame(layout: Layout, batches: Iterator[_Batch], roles: Mapping[str, str], decimal: str) -> pd.DataFrame:
    pieces: dict[str, list[pd.Series[Any]]] = {name: [] for name in layout.names}
    lines = array("q")
    for batch in batches:
        lines.extend(batch.lines)
        if len(lines) > MAX_ROWS:
            raise InputError(f"{layout.path} has more runs than the limit of {MAX_ROWS:,}; split it")
        for place, name in enumerate(layout.names):
            pieces[name].append(_column(batch.cells[place :: len(layout.names)], roles[name], decimal))
    joined = {name: pd.concat(pieces.pop(name), ignore_index=True) for name in layout.names}
    return pd.DataFrame(joined, copy=False).set_axis(pd.Index(np.asarray(lines), name="line"))


def _column(texts: list[str], role: str, decimal: str) -> "pd.Series[Any]":
    """Numbers as numbers, and text without padding or spreadsheet guards."""
    joined = "" if role in _LABELS else "".join(texts)
    if joined and "_" not in joined and (decimal == "." or "." not in joined):  # Python reads 1_0 as 10
        for kind in (int, float):  # the usual case, and much quicker
            with suppress(ValueError, OverflowError):
                return pd.Series(np.fromiter(map(kind, texts), kind, len(texts)))
    codes, found = pd.factorize(np.array(texts, object))
    stripped = [text.strip() for text in found.tolist()]
    if role in _LABELS:
        distinct = pd.Series([original_text(normalize("NFC", text)) or np.nan for text in stripped])
        distinct = typed_seeds(distinct) if role == "seed" else distinct
    else:
        distinct = pd.Series(_values(stripped, role in _NUMBERS, decimal))
    return pd.Series(distinct.array.take(codes), dtype=distinct.dtype, copy=False)


def _values(texts: list[str], is_numeric: bool, decimal: str) -> list[Any]:
    numbers = [np.nan if text in _MISSING else as_number(text, decimal) for text in texts]
    if is_numeric or not any(isinstance(number, str) for number in numbers):
        return numbers
    if all(text in _MISSING or text.lower() in _BOOLEANS for text in texts):
        return [_BOOLEANS.get(text.lower(), np.nan) for text in texts]
    return [np.nan if text in _MISSING else original_text(text) for text in texts]
