"""Which lines of a text file hold runs: below a header, or in the Empirical Scaling Analyzer's layout."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from labsreport.errors import InputError
from labsreport.runs.columns import MAX_ROWS, VARIABLES
from labsreport.runs.formats.spreadsheet import original_text
from labsreport.runs.tables.roles import named_roles, role_of
from labsreport.textfile import DELIMITERS, Header, find_header, is_filler, split_cells


@dataclass(frozen=True)
class Layout:
    path: Path
    header: Header
    names: list[str]
    times_per_row: int  # the most in any of the first rows, in the Scaling Analyzer's layout; else 0


def find_layout(path: Path, head: list[str], columns: Mapping[str, str]) -> Layout:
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
        return Layout(path, header, ["instance", "size", effort], max([3, *map(_filled_width, rows)]) - 2)
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{path}, line {header.index + 1}: two columns are named {name!r}; rename one")
    return Layout(path, header, names, 0)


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


def records(layout: Layout, lines: Iterator[tuple[int, str]], line_numbers: "array[int]") -> Iterator[str]:
    """The text of each run, with as many cells as the header. Appends its line to `line_numbers`."""
    delimiter, width = layout.header.delimiter, len(layout.names)
    longest_name = max(layout.header.names, key=len)
    starts_with_label = role_of(layout.names[0]) in ("solver", "instance", "run")
    opens_quote = re.compile(rf'(?:^|[{delimiter}]) *"(?:[^"]|"")*+$')
    for number, line in lines:
        if not line[0].isalnum() and is_filler(line):
            if starts_with_label and re.match('"?#[0-9]', line) and line.count(delimiter) == width - 1:
                raise InputError(
                    f"{layout.path}, line {number}: this could be a comment or a run; "
                    "write '# ' for a comment, or put an apostrophe before the name"
                )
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


def _fit_to_header(layout: Layout, number: int, cells: list[str]) -> list[list[str]]:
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
