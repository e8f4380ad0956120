"""Files of sequences: one a line, an element a line, a table with a column of them, or an array."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labsreport.errors import InputError, abridged, whole_number
from labsreport.sequences.file_formats import ARRAY_SUFFIXES, MAX_ELEMENTS, read_array
from labsreport.sequences.file_lines import (
    ELEMENT,
    Entry,
    Layout,
    cells_of,
    read_lines,
)
from labsreport.sequences.file_tables import Hints, read_table
from labsreport.sequences.notation import check_notation, parse_sequence
from labsreport.sequences.values import MAX_LENGTH, as_sequences
from labsreport.textfile import open_text

MAX_FILE_BYTES = 100_000_000

_BY_ELEMENT = (None, "signs", "bits", "list", "bit-list", "skew-half-bits")
_FEW_COLUMNS = 8  # rows this short, in a taller matrix, are more likely the chips of a few codes
Sequences = list[NDArray[np.int_]]


@dataclass(frozen=True, repr=False)
class SequenceFile:
    sequences: Sequences
    roles: list[str]  # what was read as what, in words; nothing for a sequence a line
    ignored: list[str]  # all that the file holds besides, apart from comments


def read_sequences(
    path: str | PathLike[str],
    notation: str | None = None,
    length: int | None = None,
    encoding: str = "utf-8",
    column: str | int | Mapping[str, str] | None = None,
) -> Sequences:
    """Read a file with a sequence on each line, an element on each line, a table, or an array.

    `column` is the name or number of a table's column of sequences, or of an array in a .mat or .h file;
    a dict names columns by role, as in {"length": "N"}. A table's own `length` and `notation` columns go
    before the arguments. Where the file allows two readings, the error names the argument that decides.
    """
    return read_sequence_file(path, notation, length, encoding, column).sequences


def read_sequence_file(
    path: str | PathLike[str],
    notation: str | None = None,
    length: int | None = None,
    encoding: str = "utf-8",
    column: str | int | Mapping[str, str] | None = None,
) -> SequenceFile:
    """As `read_sequences`, with an account of how the file was read."""
    path = Path(path)
    if notation is not None:
        check_notation(notation)
    if length is not None:
        length = whole_number("length", length, 1, MAX_LENGTH)
    chosen = {} if column is None else column if isinstance(column, Mapping) else {"sequence": column}
    chosen = {role: str(name) for role, name in chosen.items()}
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes; split it")
    try:
        if path.suffix.lower() in ARRAY_SUFFIXES:
            return _read_array_file(path, length, encoding, chosen.get("sequence"))
        return _read_text_file(path, encoding, Hints(notation=notation, length=length, columns=chosen))
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None


def _read_array_file(path: Path, length: int | None, encoding: str, name: str | None) -> SequenceFile:
    array, others = read_array(path, name, encoding)
    matrix = np.atleast_2d(np.squeeze(array))
    # NumPy and C keep a sequence in a row. MATLAB's users keep it either way.
    few_columns = MAX_LENGTH if path.suffix.lower() == ".mat" else _FEW_COLUMNS
    in_columns = matrix.ndim == 2 and _is_by_column(len(matrix), matrix.shape[1], length, few_columns)
    rows = as_sequences(matrix.T if in_columns else matrix)
    if length not in (None, rows.shape[1]):
        raise InputError(f"its sequences have {rows.shape[1]:,} elements, not {length:,}; check the length")
    if not len(rows):
        raise InputError("it holds no sequence; give another file")
    roles = ["a sequence from each column"] if in_columns else []
    return SequenceFile(sequences=list(rows.astype(np.int_)), roles=roles, ignored=others)


def _is_by_column(rows: int, columns: int, length: int | None, few_columns: int = _FEW_COLUMNS) -> bool:
    if length is None and columns < rows and columns <= few_columns:
        raise InputError(
            f"it has {rows:,} rows of {columns:,} elements; give --length {rows} if each column is a "
            f"sequence, or --length {columns} if each row is"
        )
    return length == rows != columns


def _read_text_file(path: Path, encoding: str, hints: Hints) -> SequenceFile:
    notation, length = hints.notation, hints.length
    with open_text(path, encoding) as file:
        lines = ["" if line.startswith("```") else line for line in file]  # Markdown's fences
    table = read_table(lines, hints)
    layout = table or read_lines(lines, notation)
    if not layout.entries:
        raise InputError("it holds no sequence; write one on each line, or name a table's with --column")
    sequences = _down_columns(layout, notation, length) or _each_entry(
        layout.entries, notation, length, may_wrap=table is None
    )
    ignored = [
        f"{noun}{'s' if len(names) > 1 else ''} {abridged(names)}"
        for noun, names in [
            ("column", [repr(name) for name in layout.ignored_columns]),
            ("line", [str(number) for number in sorted(layout.titles)]),
        ]
        if names
    ]
    return SequenceFile(sequences=sequences, roles=layout.roles, ignored=ignored)


def _down_columns(layout: Layout, notation: str | None, length: int | None) -> Sequences | None:
    """The sequences, if the file has an element of each on a line."""
    entries = layout.entries
    if notation not in _BY_ELEMENT or len(entries) < 2 or entries[0].length or entries[0].notation:
        return None
    width = len(cells_of(entries[0].text))
    if width > 1 and (length != len(entries) if length else width > _FEW_COLUMNS or "[" in entries[0].text):
        return None
    split = {text: cells_of(text) for text in {entry.text for entry in entries}}
    fitting = {
        text for text, cells in split.items() if len(cells) == width and all(map(ELEMENT.fullmatch, cells))
    }
    if not fitting <= set("+-−"):
        fitting -= set("+-")  # among numbers, a dash stands for a gap
    strays = [entry for entry in entries if entry.text not in fitting]
    if strays:
        if width == 1 and 2 * len(strays) <= len(entries):
            raise InputError(
                f"line {strays[0].line}: {strays[0].text[:40]!r} is not one element, as the other lines "
                "are; correct it, or begin it with #"
            )
        return None
    if width > 1 and not _is_by_column(len(entries), width, length):
        return None
    layout.roles.append("one element a line" if width == 1 else "a sequence from each column")
    blocks = _blocks(entries, length) if width == 1 else [entries]
    own_notation = notation if notation == "skew-half-bits" else None
    return [
        parse_sequence(_as_list([split[entry.text][place] for entry in block]), own_notation, length)
        for block in blocks
        for place in range(width)
    ]


def _as_list(elements: list[str]) -> str:
    """In brackets, 1s are never run lengths. Each is spelled short, as savetxt's take 25 characters."""
    short = {element: re.sub(r"(?<=[01])[.eE].*", "", element) for element in set(elements)}
    return f"[{' '.join(short[element] for element in elements)}]"


def _blocks(entries: list[Entry], length: int | None) -> list[list[Entry]]:
    """An empty line or a comment among the elements may, or may not, begin another sequence."""
    gaps = [place for place, (above, below) in enumerate(pairwise(entries), 1) if below.line > above.line + 1]
    blocks = [entries[start:end] for start, end in pairwise([0, *gaps, len(entries)])]
    sizes = {len(block) for block in blocks}
    if len(blocks) == 1 or sizes == {1}:
        return [entries]
    if length is None:
        several = f"--length {min(sizes)} if each part is" if len(sizes) == 1 else "a file to each part"
        raise InputError(
            f"line {blocks[1][0].line}: the elements go on after a gap; "
            f"give --length {len(entries)} if they are one sequence, or {several}"
        )
    return blocks if sizes == {length} else [entries]


def _each_entry(entries: list[Entry], notation: str | None, length: int | None, may_wrap: bool) -> Sequences:
    sequences: list[NDArray[Any]] = []
    total = 0
    for entry in entries:
        own_notation = entry.notation.lower() or notation
        try:
            if not (own_notation or entry.length) and ELEMENT.fullmatch(entry.text):
                raise InputError(f"{entry.text!r} is a single element; correct it, or give --notation")
            sequences.append(parse_sequence(entry.text, own_notation, _length(entry.length) or length))
        except InputError as error:
            if length and may_wrap and not sequences:
                with suppress(InputError):
                    return [parse_sequence(" ".join(entry.text for entry in entries), notation, length)]
            may_be_table = may_wrap and 1 < len(cells_of(entry.text)) <= _FEW_COLUMNS
            hint = ". Begin a title with #; for a table, give --column" if may_be_table else ""
            raise InputError(f"line {entry.line}: {error}{hint}") from None
        total += len(sequences[-1])
        if total > MAX_ELEMENTS:
            raise InputError(f"it holds more than the limit of {MAX_ELEMENTS:,} elements; split it")
    return sequences


def _length(cell: str) -> int | None:
    try:
        return whole_number("length", float(cell), 1) if cell else None
    except ValueError:
        raise InputError(f"{cell[:40]!r} in the length column is not a length; correct it") from None
