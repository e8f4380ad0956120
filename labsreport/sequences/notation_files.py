"""Files of many sequences: one a line, or a table with a column of them."""

from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path

from labsreport.errors import InputError, whole_number
from labsreport.sequences.notation import parse_sequence
from labsreport.sequences.notation_codecs import Elements
from labsreport.textfile import Header, find_header, is_filler, open_text, split_cells

MAX_FILE_BYTES = 100_000_000
MAX_ELEMENTS = 100_000_000

_ROLES = {
    **dict.fromkeys(["sequence", "text", "code", "seq", "hex", "bits"], "sequence"),
    **dict.fromkeys(["length", "l", "n", "size"], "length"),
    "notation": "notation",
}
_Entry = tuple[int, str, str, str]  # line number, text, notation, length


def read_sequences(
    path: str | PathLike[str], notation: str | None = None, length: int | None = None, encoding: str = "utf-8"
) -> list[Elements]:
    """Read a file with a sequence on each line, or a table with a `sequence` column.

    A table's own `length` and `notation` columns go before the arguments. One sequence wrapped over
    several lines is read as one if it is in brackets, or if `length` shows it.
    """
    path = Path(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes; split it")
    with open_text(path, encoding) as file:
        lines = file.readlines()
    header = find_header(lines, lambda names: "sequence" in _roles(names))
    if header and header.delimiter == " " and "length" not in _roles(header.names):
        header = None  # a sentence about sequences
    if header and header.is_commented and len(header.names) == 1:
        header = None
    entries = list(_rows(path, lines, header) if header else _lines(lines))
    if not entries:
        raise InputError(f"{path} holds no sequence; write one on each line")

    sequences, total = [], 0
    for number, text, own_notation, own_length in entries:
        try:
            sequences.append(
                parse_sequence(text, own_notation.lower() or notation, _length(own_length) or length)
            )
        except InputError as error:
            if length and not header and not sequences:
                with suppress(InputError):
                    return [parse_sequence(" ".join(entry[1] for entry in entries), notation, length)]
            raise InputError(f"{path}, line {number}: {error}") from None
        total += len(sequences[-1])
        if total > MAX_ELEMENTS:
            raise InputError(f"{path} holds more than the limit of {MAX_ELEMENTS:,} elements; split it")
    return sequences


def _roles(names: list[str]) -> list[str | None]:
    return [_ROLES.get(name.lower()) for name in names]


def _length(cell: str) -> int | None:
    try:
        return whole_number("length", float(cell), 1) if cell else None
    except ValueError:
        raise InputError(f"{cell[:40]!r} in the length column is not a length; correct it") from None


def _lines(lines: list[str]) -> Iterator[_Entry]:
    """Each line that is not filler; an open bracket carries on to the line that closes it."""
    numbered = (
        (number, line.partition("#")[0]) for number, line in enumerate(lines, 1) if not is_filler(line)
    )
    for number, line in numbered:
        parts = [line]
        if "[" in line:
            while "]" not in parts[-1] and (following := next(numbered, None)):
                parts.append(following[1])
        yield number, " ".join(parts), "", ""


def _rows(path: Path, lines: list[str], header: Header) -> Iterator[_Entry]:
    roles = _roles(header.names)
    for role in ("sequence", "length"):
        if roles.count(role) > 1:
            raise InputError(f"{path} has two columns that could be the {role}; rename one")
    for number, line in enumerate(lines[header.index + 1 :], header.index + 2):
        if is_filler(line):
            continue
        cells = split_cells(line, header.delimiter) if len(roles) > 1 else [line.strip()]
        if any(cells[len(roles) :]):
            raise InputError(
                f"{path}, line {number}: more cells than the header has; put the sequence in quotes"
            )
        if cells != header.names:
            row = dict(zip(roles, cells, strict=False))
            yield number, row.get("sequence", ""), row.get("notation", ""), row.get("length", "")
