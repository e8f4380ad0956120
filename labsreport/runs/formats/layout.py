"""Where the rows of a text table begin, what separates their cells, and what its columns are called."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.formats import esa
from labsreport.runs.formats.decimals import is_number
from labsreport.runs.formats.spreadsheet import original_text
from labsreport.runs.tables.options import Columns
from labsreport.runs.tables.roles import named_columns, role_of
from labsreport.runs.tables.words import Said, status_word
from labsreport.textfile import COMMENT_MARKS, DELIMITERS, is_comment, is_filler, split_cells

NOT_ROWS = ("sep=", "```")  # a hint for Excel, and the fence of pasted Markdown
_HEADER_WITHIN = 200  # lines


@dataclass(frozen=True)
class Layout:
    """`start` counts the lines above the first row. `header` is the file's own, or empty."""

    path: Path
    delimiter: str
    start: int
    header: list[str]
    names: list[str]
    is_esa: bool = False


@dataclass(frozen=True)
class _Line:
    index: int
    delimiter: str
    cells: list[str]
    is_comment: bool


def find_layout(path: Path, head: list[str], columns: Columns) -> Layout:
    """The layout of a file that begins with the lines `head`."""
    head = ["\n" if line.startswith(NOT_ROWS) else line for line in head[:_HEADER_WITHIN]]
    header = _named_header(head, columns) or _first_full_line(path, head)
    if _is_row(header.cells):
        return _without_header(path, header)
    names = [original_text(name) for name in header.cells[: filled_width(header.cells)]]
    start = header.index + 1
    if header.is_comment and esa.is_header(names):
        effort = names[2] if role_of(names[2]) or any(named_columns(names[2:], columns).values()) else "time"
        return Layout(path, header.delimiter, start, header.cells, ["instance", "size", effort], is_esa=True)
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            _refuse_stacked_headers(path, head, header.delimiter)
            raise InputError(f"{path}, line {start}: two columns are named {name!r}; rename one")
    return Layout(path, header.delimiter, start, header.cells, names)


def is_effort(cell: str) -> bool:
    return is_number(cell) or cell.lower() in ("inf", "nan", "na", "n/a") or status_word(cell) >= Said.FAILED


def filled_width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _is_row(cells: list[str]) -> bool:
    """Whether a line holds numbers, and names at most in its first cell."""
    figures = [cell for cell in cells[1:] if cell] or cells[:1]
    return all(map(is_effort, figures)) and (len(figures) == len(cells) or any(map(is_number, cells)))


def _named_header(head: list[str], columns: Columns) -> _Line | None:
    """The line that names an effort and another role.

    A title or a comment can use the same words. So a line split by spaces yields to one with a real
    delimiter, a comment to a plain line, and an earlier line to the one that directly follows it.
    """
    found: dict[tuple[bool, bool], _Line] = {}
    for line in _split_every_way(head):
        named = {role for role, headers in named_columns(line.cells, columns).items() if headers}
        roles = {*map(role_of, line.cells), *named} - {None}
        if not ((len(roles) > 1 and not roles.isdisjoint(VARIABLES)) or esa.is_header(line.cells)):
            continue
        if any(map(is_number, line.cells)) and not line.cells[0][:1].isalpha():
            continue
        below = next((each for each in head[line.index + 1 :] if not is_filler(each)), "")
        if not esa.is_header(line.cells) and not _heads(line, below):
            continue
        rank = (line.delimiter == " ", line.is_comment)
        if rank not in found or all(map(is_filler, head[found[rank].index + 1 : line.index])):
            found[rank] = line
    return found[min(found)] if found else None


def _heads(line: _Line, below: str) -> bool:
    """A sentence or a comment is a header only if a row of its width follows."""
    if line.delimiter != " " and not line.is_comment:
        return True
    cells = split_cells(below, line.delimiter)
    return len(cells) >= filled_width(line.cells) >= filled_width(cells) and any(map(is_effort, cells))


def _split_every_way(head: list[str]) -> Iterator[_Line]:
    for index, text in enumerate(head):
        # Rows of numbers are most lines, and never a header.
        if len(text) > csv.field_size_limit() or not re.search(r"[^\W\d_eE]", text):
            continue
        for delimiter in DELIMITERS:
            if delimiter in text.strip():
                cells = split_cells(text, delimiter)
                if is_comment(text):
                    cells = cells[1:] if cells[0] in COMMENT_MARKS and delimiter == " " else cells
                    cells[0] = cells[0].lstrip("#%/ ")
                yield _Line(index, delimiter, cells, is_comment(text))


def _first_full_line(path: Path, head: list[str]) -> _Line:
    """The first line that is as wide as the rows, which a title is not."""
    lines = [(index, text) for index, text in enumerate(head) if not is_filler(text)]
    if not lines:
        raise InputError(f"{path} holds no runs; it needs a header, then a row for each run")
    last = [text.strip() for _, text in lines[len(lines) // 3 :]]
    usual = (each for each in DELIMITERS if 2 * sum(each in text for text in last) >= len(last))
    delimiter = next(usual, "\t")
    rows = [_Line(index, delimiter, split_cells(text, delimiter), False) for index, text in lines]
    first_row = next((place for place, row in enumerate(rows) if any(map(is_number, row.cells))), 0)
    above = rows[first_row - 1] if first_row else None
    if above is None or filled_width(above.cells) < filled_width(rows[first_row].cells):
        return rows[first_row]
    if all(map(is_effort, above.cells)):  # a list of times that begins with timeouts
        return next(row for row in rows if all(map(is_effort, row.cells)))
    # Above a bare list, several words are a title, unless they name a time or its unit, or hold one.
    text = above.cells[0]
    is_title = (
        len(above.cells) == 1 and " " in text and not (role_of(text) or re.search(r"\(|\d[.,]\d|^\d", text))
    )
    return rows[first_row] if is_title else above


def _without_header(path: Path, row: _Line) -> Layout:
    if filled_width(row.cells) == 1:
        return Layout(path, row.delimiter, row.index, [], ["time"])
    if esa.is_row(row.cells):
        return Layout(path, row.delimiter, row.index, [], ["instance", "size", "time"], is_esa=True)
    raise InputError(
        f"{path}, line {row.index + 1}: this is a row of numbers with no header above it; "
        "add a line that names the columns, such as size,seconds"
    )


def _refuse_stacked_headers(path: Path, head: list[str], delimiter: str) -> None:
    rows = (split_cells(text, delimiter) for text in head if not is_filler(text))
    count = 0
    for cells in rows:
        if any(map(is_number, cells[1:])):
            break
        count += filled_width(cells) > 1
    if count > 1:
        raise InputError(
            f"{path} has {count} header rows, as BenchExec's tables do, and only one can be read; "
            "give it one header and a row for each run, or a single column of times for each solver"
        )
