"""CSV, TSV and the Empirical Scaling Analyzer's layout, as spreadsheets and editors save them.

Python picks out the lines that hold runs and remembers their numbers; pandas parses them.
"""

import re
import warnings
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from io import TextIOBase
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES, named_roles, role_of
from labsreport.runs.decimals import Sample, decimal_mark, plain_number
from labsreport.runs.spreadsheet import original_text
from labsreport.runs.standard import MAX_ROWS
from labsreport.textfile import DELIMITERS, Header, find_header, is_filler, open_text, split_cells

_HEAD_LINES = 2_000
_STRAY_QUOTE = "has a stray quotation mark, so its rows cannot be told apart; remove it"
_COUNTS = ("size", "evaluations", "max_evaluations")
_NUMBERS = (*_COUNTS, "seconds", "max_seconds", "cutoff", "value", "target", "best_known")
_LABELS = ("solver", "instance", "seed", "sequence", "prefix", "reason", "problem")
# Before 3.1, pandas rounds the last digit of a float unless told not to; from 3.1 the option is deprecated.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def read_delimited(
    path: Path, columns: Mapping[str, str], decimal: str | None, encoding: str
) -> tuple[pd.DataFrame, "array[int]"]:
    """The table in a file, and the line that each of its rows came from."""
    _refuse_too_many_lines(path)
    with open_text(path, encoding) as file:
        head = list(islice(file, _HEAD_LINES))
        layout = _find_layout(path, head, columns)
        first = layout.header.index + 1
        roles = {name: role_of(name) or name.lower() for name in layout.names}
        roles |= {name: role for role, name in named_roles(layout.names, columns).items()}
        decimal = decimal or decimal_mark(_samples(layout, head, roles), layout.header.delimiter)
        line_numbers = array("Q")
        records = _records(layout, enumerate(chain(head[first:], file), first + 1), line_numbers)
        frame = _parse(layout, records, roles, decimal)
    if len(frame) != len(line_numbers):
        raise InputError(f"{path} {_STRAY_QUOTE}")
    for name in frame.columns:
        if not pd.api.types.is_numeric_dtype(frame[name]):
            frame[name] = _tidy(frame[name], decimal if roles[name] in _NUMBERS else None)
    return frame, line_numbers


def _refuse_too_many_lines(path: Path) -> None:
    """Counting takes a hundredth of the time of parsing, so a file past the limit is refused at once."""
    if path.stat().st_size > MAX_ROWS:
        with path.open("rb") as file:
            if sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b"")) > MAX_ROWS + 1:
                raise InputError(f"{path} has more lines than the limit of {MAX_ROWS:,}; split it")


@dataclass(frozen=True)
class _Layout:
    path: Path
    header: Header
    names: list[str]
    times_per_row: int  # the most in any of the first rows, in the Scaling Analyzer's layout; else 0


def _find_layout(path: Path, head: list[str], columns: Mapping[str, str]) -> _Layout:
    def is_header(names: list[str]) -> bool:
        roles = {*map(role_of, names), *named_roles(names, columns)}
        return ("size" in roles and not roles.isdisjoint(VARIABLES)) or _is_analyzer_header(names)

    header = find_header(head, is_header) or _likeliest_header(path, head)
    names = [original_text(name) for name in header.names]
    while names and not names[-1]:
        names.pop()
    if header.is_commented and _is_analyzer_header(names):
        rows = (
            split_cells(line, header.delimiter) for line in head[header.index + 1 :] if not is_filler(line)
        )
        effort = names[2] if role_of(names[2]) or names[2] in columns.values() else "seconds"
        return _Layout(path, header, ["instance", "size", effort], max([3, *map(_filled_width, rows)]) - 2)
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{path}, line {header.index + 1}: two columns are named {name!r}; rename one")
    return _Layout(path, header, names, 0)


def _is_analyzer_header(names: list[str]) -> bool:
    """Instance, size, and then only run times."""
    names = [name.lower() for name in names if name]
    if len(names) < 3 or "instance" not in names[0] or "size" not in names[1]:
        return False
    stems = {re.sub(r"[\d\W_]", "", name) for name in names[2:]} - {""}
    return len(stems) == 1 and ("time" in names[2] or role_of(names[2]) in VARIABLES)


def _likeliest_header(path: Path, head: list[str]) -> Header:
    """The first line as wide as the rows, so that the complaint about its names can list them."""
    rows = [(index, line) for index, line in enumerate(head[:50]) if not is_filler(line)]
    if not rows:
        raise InputError(f"{path} holds no runs; it needs a header, then a row for each run")
    delimiter = max(DELIMITERS, key=lambda each: sum(each in line for _, line in rows))
    widths = [_filled_width(split_cells(line, delimiter)) for _, line in rows]
    index, line = rows[widths.index(max(widths))]
    return Header(index, delimiter, split_cells(line, delimiter), is_commented=False)


def _filled_width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)


def _samples(layout: _Layout, head: list[str], roles: Mapping[str, str]) -> Iterator[Sample]:
    line_numbers = array("Q")
    first = layout.header.index + 1
    for record in _records(layout, enumerate(head[first:], first + 1), line_numbers):
        for name, cell in zip(layout.names, split_cells(record, layout.header.delimiter), strict=False):
            if roles[name] in _NUMBERS:
                yield Sample(
                    f"{layout.path}, line {line_numbers[-1]}, column {name!r}", cell, roles[name] in _COUNTS
                )


def _records(layout: _Layout, lines: Iterator[tuple[int, str]], line_numbers: "array[int]") -> Iterator[str]:
    """The text of each run, with as many cells as the header. Appends its line to `line_numbers`."""
    delimiter, width = layout.header.delimiter, len(layout.names)
    longest_name = max(layout.header.names, key=len)
    opens_quote = re.compile(rf'(?:^|[{delimiter}]) *"(?:[^"]|"")*+$')
    for number, line in lines:
        if not line[0].isalnum() and is_filler(line):
            continue
        if "\0" in line:
            raise InputError(f"{layout.path}, line {number}: this is not text; save the file as CSV in UTF-8")
        if '"' in line and line.count('"') % 2 and opens_quote.search(line):
            line += "".join(_until_closing_quote(lines, f"{layout.path}, line {number}"))
        if longest_name in line and split_cells(line.lstrip("\ufeff"), delimiter) == layout.header.names:
            continue  # the header again, where files were joined
        if line.count(delimiter) == width - 1 and line[-1] == "\n" and delimiter != " ":
            line_numbers.append(number)
            yield line
        else:
            row = split_cells(line, delimiter)
            if len(row) < width and line[-1] != "\n":
                raise InputError(
                    f"{layout.path}, line {number}: the file ends in mid-row; complete or remove it"
                )
            for cells in _fit_to_header(layout, number, row):
                line_numbers.append(number)
                yield delimiter.join('"{}"'.format(cell.replace('"', '""')) for cell in cells) + "\n"
        if len(line_numbers) > MAX_ROWS:
            raise InputError(f"{layout.path} has more runs than the limit of {MAX_ROWS:,}; split it")


def _until_closing_quote(lines: Iterable[tuple[int, str]], place: str) -> Iterator[str]:
    for _, line in lines:
        yield line
        if line.count('"') % 2:
            return
    raise InputError(f"{place}: a quotation mark is never closed; close or remove it")


def _fit_to_header(layout: _Layout, number: int, cells: list[str]) -> list[list[str]]:
    """The runs in a row that may have more or fewer cells than the header."""
    place, width, filled = f"{layout.path}, line {number}", len(layout.names), _filled_width(cells)
    if layout.times_per_row and len(cells) > width:
        times = cells[2 : max(filled, 2 + layout.times_per_row)]
        if len(times) > 1 and not times[-1] and not layout.header.names[-1]:
            raise InputError(
                f"{place}: its empty last cell could be padding or a timeout; remove it, or write inf"
            )
        return [[*cells[:2], time] for time in times]
    # Spreadsheets leave out empty cells at the end of a row. Between spaces, no cell shows as empty.
    if filled > width or (len(cells) < width and layout.header.delimiter == " "):
        raise InputError(
            f"{place}: {filled} cells under a header of {width}; correct it, or quote the text in it"
        )
    return [(cells + [""] * width)[:width]]


class _Stream(TextIOBase):
    """Records as the file object that pandas wants, without all of them in memory at once."""

    def __init__(self, records: Iterator[str]) -> None:
        self.records = records

    def read(self, size: int | None = -1) -> str:
        return "".join(islice(self.records, 4096))


def _parse(layout: _Layout, records: Iterator[str], roles: Mapping[str, str], decimal: str) -> pd.DataFrame:
    labels = [name for name in layout.names if roles[name] in _LABELS]
    stream: Any = _Stream(records)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                stream,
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
                **_EXACT_FLOATS,
            )
    except pd.errors.ParserError:
        raise InputError(f"{layout.path} {_STRAY_QUOTE}") from None
    return frame


def _tidy(column: "pd.Series[Any]", decimal: str | None) -> "pd.Series[Any]":
    """Text without padding and spreadsheet guards; with `decimal`, its numbers in plain form."""

    def tidy(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        return plain_number(cell.strip(), decimal) if decimal else original_text(cell.strip())

    codes, distinct = pd.factorize(column)
    return pd.Series(np.array([*map(tidy, distinct.tolist()), None], object)[codes], dtype=object)
