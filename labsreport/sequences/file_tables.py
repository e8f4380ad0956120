"""Tables with a column of sequences: the header, and the role of each column."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from labsreport.errors import InputError, abridged
from labsreport.sequences.file_lines import (
    ELEMENT,
    LABEL,
    UNMISTAKABLE,
    Entry,
    Layout,
    cells_of,
    has_words,
    is_rule,
    is_title,
    uncommented,
)
from labsreport.sequences.notation import parse_sequence
from labsreport.textfile import DELIMITERS, is_comment, is_filler, split_cells

_NAMES = {
    "sequence": ("sequence", "text", "code", "seq", "hex", "bits", "octal"),
    "length": ("length", "l", "n", "size"),
    "notation": ("notation",),
}
_HEADER_WITHIN = 200  # lines
_LONGEST_HEADER = 10_000  # characters
_MOST_COLUMNS = 200
_NO_ROW = re.compile(r"\s*(?:[\w.]*\(|[\[{])|.*(?:=|<-)")  # an array, or an assignment
_ROWS_SAMPLED = 200  # to tell a column of sequences by its cells


@dataclass(frozen=True)
class Hints:
    """What the user says about a file."""

    notation: str | None
    length: int | None
    columns: Mapping[str, str]  # names or numbers, by role

    def is_sequence(self, line: str) -> bool:
        """Whether a line is one sequence from end to end, if only in a notation yet to be chosen."""
        text = uncommented(line)
        if len(cells := cells_of(text)) > 1 and all(map(ELEMENT.fullmatch, set(cells))):
            return True
        try:
            parse_sequence(text, self.notation, self.length)
        except InputError:
            return False
        return not has_words(text) or "[" in text


@dataclass(frozen=True)
class _Table:
    names: list[str]  # "1", "2", ... without a header
    delimiter: str
    header: int | None  # among the lines, from 0
    first_row: int

    def cells(self, line: str) -> list[str]:
        if len(self.names) == 1:
            return [uncommented(line).strip()]
        cells = split_cells(line.partition(" #")[0], self.delimiter)
        if " #" in line and len(cells) != len(self.names):  # no comment, but text such as 'code #2'
            cells = split_cells(line, self.delimiter)
        if self.delimiter == "\t" and len(cells) != len(self.names) == len(line.split()):
            return line.split()  # lined up by eye, with spaces or with several tabs
        return cells

    def rows(self, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(islice(lines, self.first_row, None), self.first_row + 1):
            if not is_filler(line) and (cells := self.cells(line)) != self.names:
                yield number, cells


def read_table(lines: list[str], hints: Hints) -> Layout | None:
    """The layout of a table, or None if the lines are none."""
    chosen = hints.columns
    for role in chosen:
        if role not in _NAMES:
            raise InputError(f"a column's role is {', '.join(_NAMES)}, not {role!r}")
    wanted = [chosen["sequence"].lower()] if "sequence" in chosen else list(_NAMES["sequence"])
    table = _with_named_column(lines, wanted, hints) or _by_shape(lines, hints)
    if table is None:
        if chosen:
            raise InputError("there is no table to take a column from; leave out --column")
        return None
    places = {role: place for role in _NAMES if (place := _place(table, role, chosen)) is not None}
    if "sequence" not in places:
        places = {"sequence": _place_by_cells(table, lines, places.get("length")), **places}
    if places.get("length") == places["sequence"]:
        del places["length"]
    above = enumerate(lines[: table.first_row if table.header is None else table.header], 1)
    return Layout(
        entries=list(_entries(table, lines, places)),
        roles=[f"the {role} from column {table.names[place]!r}" for role, place in places.items()],
        ignored_columns=[
            name for place, name in enumerate(table.names) if name and place not in places.values()
        ],
        titles=[number for number, line in above if not is_filler(line)],
    )


def _next_row(lines: list[str], index: int) -> int | None:
    """The first row below a header, past any underline."""
    for below in range(index + 1, len(lines)):
        if not is_filler(lines[below]) and not (below == index + 1 and is_rule(lines[below].strip())):
            return below
    return None


def _names(line: str, delimiter: str) -> list[str]:
    return split_cells(line.lstrip("#%/ ") if is_comment(line) else line, delimiter)


def _with_named_column(lines: list[str], wanted: list[str], hints: Hints) -> _Table | None:
    """The first plain line that is a header with a wanted name, or else the last such comment."""
    found = None
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        if len(line) > _LONGEST_HEADER or not any(name in line.lower() for name in wanted):
            continue
        below = _next_row(lines, index)
        if below is None:
            break
        tables = (_Table(_names(line, each), each, header=index, first_row=below) for each in DELIMITERS)
        table = next((each for each in tables if _is_borne_out(each, lines, wanted, hints)), None)
        if table and not is_comment(line):
            return table
        found = table or found
    return found


def _is_borne_out(table: _Table, lines: list[str], wanted: list[str], hints: Hints) -> bool:
    """A title or a comment can use a header's words, so the row below must fit the header."""
    row = lines[table.first_row]
    cells = table.cells(row)
    below_wanted = [cell for name, cell in zip(table.names, cells, strict=False) if name.lower() in wanted]
    if all(map(is_title, below_wanted)):
        return False
    is_commented = is_comment(lines[table.header or 0])
    if len(table.names) == 1:
        return not is_commented
    is_whole = not hints.columns and hints.is_sequence(row) and not _has_own_length(cells)
    if table.delimiter == " " or is_commented:
        return len(cells) == len(table.names) and not is_whole
    return len(cells) == len(table.names) or (len(cells) > 1 and not is_whole)


def _has_own_length(cells: list[str]) -> bool:
    """Whether one cell counts the characters of another, as in '10 1110010110', which is no 12 bits."""
    return len(cells) <= _MOST_COLUMNS and any(len(cell) > 2 and str(len(cell)) in cells for cell in cells)


def _by_shape(lines: list[str], hints: Hints) -> _Table | None:
    """A table whose header, if it has one, has no name that we know."""
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        if is_filler(line) or is_rule(line.strip()):
            continue
        if LABEL.match(line):
            break
        for delimiter in DELIMITERS:
            table = _beginning_at(lines, index, delimiter)
            if table and _has_other_columns(table, lines, hints):
                return table
        if not is_title(line):
            break
    return None


def _beginning_at(lines: list[str], index: int, delimiter: str) -> _Table | None:
    """The table that has this line as its header, or else as its first row."""
    if delimiter not in lines[index] or (delimiter != " " and lines[index].count(delimiter) > _MOST_COLUMNS):
        return None
    cells = split_cells(uncommented(lines[index]), delimiter)
    if not 2 <= sum(map(bool, cells)) <= _MOST_COLUMNS or _NO_ROW.match(lines[index][:100]):
        return None
    below = _next_row(lines, index)
    if _are_names(cells):
        if below is None or _are_names(split_cells(lines[below], delimiter)):
            return None
        return _Table(cells, delimiter, header=index, first_row=below)
    if index and is_comment(lines[index - 1]):
        names = _names(lines[index - 1], delimiter)
        if len(names) == len(cells) and _are_names(names):
            return _Table(names, delimiter, header=index - 1, first_row=index)
    return _Table([str(place + 1) for place in range(len(cells))], delimiter, header=None, first_row=index)


def _has_other_columns(table: _Table, lines: list[str], hints: Hints) -> bool:
    """Whether the first row is more than a sequence written in groups, and more than a title."""
    row = uncommented(lines[table.first_row])
    cells = table.cells(row)
    if len(cells) != len(table.names):
        return False
    if hints.columns:
        below = _next_row(lines, table.first_row)
        is_repeated = below is not None and len(table.cells(lines[below])) == len(cells)
        return table.header is not None or table.delimiter != " " or is_repeated or not is_title(row)
    if all(map(ELEMENT.fullmatch, cells)):
        return False
    is_headed = table.header is not None and not is_comment(lines[table.header])
    evident = sum(bool(UNMISTAKABLE.fullmatch(cell)) for cell in cells)
    if (is_headed and table.delimiter != " ") or (
        _has_own_length(cells) and (evident or table.header is not None)
    ):
        return True
    if not hints.is_sequence(row):
        return 0 < evident < len(cells)
    are_groups = table.delimiter == " " and 2 * len(cells[0]) > len(cells[1])
    if hints.length is None and (is_headed or (evident and not are_groups)):
        raise InputError(
            f"line {table.first_row + 1}: this can be a table's row, or one sequence in groups; "
            "give --column for the one, or --length for the other"
        )
    return False


def _are_names(cells: list[str]) -> bool:
    return all(re.match(r"[^\W\d]|$", cell) and not ELEMENT.fullmatch(cell) for cell in cells) and any(
        map(has_words, cells)
    )


def _place(table: _Table, role: str, chosen: Mapping[str, str]) -> int | None:
    names = [name.lower() for name in table.names]
    if role in chosen:
        name = chosen[role].lower()
        places = [place for place, other in enumerate(names) if other == name]
        if not places and name.isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        if not places:
            raise InputError(f"there is no column {chosen[role]!r}; choose among {abridged(table.names)}")
    else:
        places = [place for place, name in enumerate(names) if name in _NAMES[role]]
    if len(places) > 1:
        raise _question(table, places, role)
    return places[0] if places else None


def _question(table: _Table, places: list[int], role: str) -> InputError:
    names = abridged([table.names[place] or "(unnamed)" for place in places])
    option = "--column " if role == "sequence" else f"--column {role}="
    return InputError(
        f"which column holds the {role}: {names}? Choose with {option}NAME, or by number from 1"
    )


def _place_by_cells(table: _Table, lines: list[str], length_place: int | None) -> int:
    """The one column that can only be sequences."""
    rows = [cells for _, cells in islice(table.rows(lines), _ROWS_SAMPLED) if len(cells) >= len(table.names)]
    places = []
    for place, column in enumerate(zip(*rows, strict=False)):
        are_elements = all(re.fullmatch(r"[-+01., ;\[\](){}]+", cell) for cell in column)
        fit_lengths = length_place is not None and all(
            str(len(row[place])) == row[length_place] for row in rows
        )
        if are_elements and (fit_lengths or any(map(UNMISTAKABLE.fullmatch, column))):
            places.append(place)
    if len(places) != 1:
        raise _question(table, places or list(range(len(table.names))), "sequence")
    return places[0]


def _entries(table: _Table, lines: list[str], places: dict[str, int]) -> Iterator[Entry]:
    name = table.names[places["sequence"]].lower()
    for number, cells in table.rows(lines):
        if any(cells[len(table.names) :]):
            raise InputError(f"line {number}: more cells than the table has; put the sequence in quotes")
        if table.delimiter == " " and len(cells) < len(table.names):
            raise InputError(
                f"line {number}: fewer cells than the table has; fill the gap, or begin it with #"
            )
        row = {role: cells[place] for role, place in places.items() if place < len(cells)}
        text = row.get("sequence", "")
        if not text:
            raise InputError(
                f"line {number}: the sequence's cell is empty; fill it, or begin the line with #"
            )
        prefix = {"hex": "0x", "octal": "0o"}.get(name, "") if text.isdecimal() else ""
        yield Entry(number, prefix + text, row.get("notation", ""), row.get("length", ""))
