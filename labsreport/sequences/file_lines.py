"""The lines of a text file: which are sequences, which carry one on, and which are titles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from labsreport.errors import InputError
from labsreport.sequences.notation import without_typography
from labsreport.sequences.printed_arrays import OPENING, R_INDEX
from labsreport.textfile import is_comment, is_filler

ELEMENT = re.compile(r"[+-]|[+-]?[01](?:\.0*)?(?:e\+?0+)?|true|false", re.IGNORECASE)
# No count, date or word looks like these. Round numbers such as 10000 are left out.
UNMISTAKABLE = re.compile(r"(?=-*\+)[+-]{3,}|(?!1+0{3,}\b)[01]{5,}|[\[({][-+01., ;]{5,}[\])}]")

LABEL = re.compile(r"(?:best )?(?:sequence|seq|code|solution)\s*[:=]\s*(?=[-+0-9])", re.IGNORECASE)

_LONGEST_TITLE = 10_000  # characters
_PLAIN = re.compile(r"(?!---)[-+01.e, ]+")  # most lines: they need none of the other patterns
_HEX_DIGITS = r"(?!\d+e\d{1,2}\b)(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{4,}"
_QUOTED = re.compile(r"""["']([^"']{3,})["']""")
_HOLDS_SEQUENCE = re.compile(
    rf"(?<![\w.+-])(?:{UNMISTAKABLE.pattern}|0x[0-9a-f]+|{_HEX_DIGITS})(?![\w+-]|\.\d)"
    r"|(?:(?<![\w.])(?:-?1|0|true|false|[+-])[ ,;]+){4}",
    re.IGNORECASE,
)
_WORD_VALUES = re.compile(r"\W*(?:true|false|nan|inf|n/?a|null|none|div/0|value!|ref!)(?!\w)", re.IGNORECASE)
_WORDS = re.compile(r"(?![a-f]{3})[^\W\d]{3}|[^\W\d]\s?[:=]|^>|^[=_*~]{3}", re.IGNORECASE)
_SHORT_NAME = re.compile(r'\W*[g-z]\d?"?(?:[\s,;]|$)', re.IGNORECASE)  # such as R's x and V1
_RULE = re.compile(r"[ |:]*-{3}[- |:]*")
_ARRAY_START = re.compile(OPENING + r"[\[({][\[({\s]*(?:[-+0-9\"']|true|false|np\.|$)", re.IGNORECASE)
_INNER_ARRAY = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_R_MATRIX_ROW = re.compile(r"\[(\d+),\]")
_MATLAB_COLUMNS = re.compile(r"Columns? (\d+)(?: through \d+)?$")


class Entry(NamedTuple):
    """The text of one sequence, or of one element, with what its row says about it."""

    line: int  # from 1
    text: str
    notation: str = ""
    length: str = ""


@dataclass
class Layout:
    entries: list[Entry] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)  # what was read as what, in words
    ignored_columns: list[str] = field(default_factory=list)
    titles: list[int] = field(default_factory=list)  # line numbers


def uncommented(line: str) -> str:
    text, mark, rest = line.partition("#")
    is_name = text[-1:].isalpha() and rest[:1].isdigit()  # as x#1
    return text if mark and is_comment(mark + rest) and not is_name else line


def cells_of(text: str) -> list[str]:
    return re.findall(r"""[^\s,;"'\[\]]+""", without_typography(text))


def has_words(text: str) -> bool:
    return bool(_WORDS.search(text) or _SHORT_NAME.match(text)) and not _WORD_VALUES.match(text)


def is_title(text: str) -> bool:
    """Words with no sequence among them. A mistyped or labelled sequence must not pass for a title."""
    return len(text) <= _LONGEST_TITLE and has_words(text) and not _HOLDS_SEQUENCE.search(text)


def is_rule(text: str) -> bool:
    """Whether the text could underline a title or a header."""
    return bool(_RULE.fullmatch(text))


def read_lines(lines: list[str], notation: str | None) -> Layout:
    """The layout of a file that is no table."""
    layout = Layout()
    numbered = (
        Entry(number, uncommented(line).strip().rstrip(",;\t"))
        for number, line in enumerate(lines, 1)
        if not is_filler(line)
    )
    pieces: list[tuple[int, list[str]]] = []  # of each entry: its first line, and its text line by line
    block_start = row = 0  # of a matrix that R or MATLAB prints in blocks of columns
    in_later_block = False
    for number, text, *_ in numbered:
        if not in_later_block and _PLAIN.fullmatch(text):
            pieces.append((number, [text]))
            continue
        columns = _MATLAB_COLUMNS.match(text) or re.match(r"\[,(\d+)\]", text)
        r_index = R_INDEX.match(text)
        if columns:
            in_later_block, row = columns[1] != "1", 0
            block_start = block_start if in_later_block else len(pieces)
        elif in_later_block and block_start + row < len(pieces):
            pieces[block_start + row][1].append(_R_MATRIX_ROW.sub("", text))
            row += 1
        elif r_index and r_index[1] != "1" and pieces:
            pieces[-1][1].append(text)
        elif r_index or _R_MATRIX_ROW.match(text):
            pieces.append((number, [_R_MATRIX_ROW.sub("", text)]))
        elif _ARRAY_START.match(text):
            pieces += [(number, [part]) for part in _rows_of(_to_last_bracket(number, text, numbered))]
        elif label := LABEL.match(text):
            pieces.append((number, [text[label.end() :]]))
        elif _is_heading(text, notation) or (layout.titles[-1:] == [number - 1] and is_rule(text)):
            layout.titles.append(number)
        else:
            pieces.append((number, [text.replace('"', "")]))
    layout.entries = [Entry(number, " ".join(parts)) for number, parts in pieces]
    indented = [entry for entry in layout.entries if entry.text.startswith((",", ";"))]
    if 0 < len(indented) < len(layout.entries):
        raise InputError(f"line {indented[0].line}: the first cell is empty; fill it")
    if _begins_with_length(layout.entries):
        layout.titles.append(layout.entries.pop(0).line)
    return layout


def _is_heading(text: str, notation: str | None) -> bool:
    is_runs = notation == "runs-letters" and text.isalnum() and not text.isalpha()
    return not is_runs and is_title(text)


def _to_last_bracket(number: int, text: str, following: Iterator[Entry]) -> str:
    """An array's whole text: an open bracket carries on to the line that closes it."""
    parts, depth = [], 0
    while True:
        parts.append(text)
        depth += sum(map(text.count, "[({")) - sum(map(text.count, "])}"))
        if depth <= 0:
            return " ".join(parts)
        if (entry := next(following, None)) is None:
            raise InputError(f"line {number}: a bracket is never closed; copy all of the array")
        text = entry.text


def _rows_of(array: str) -> list[str]:
    """The rows of a 2-D array, or the texts of a list of them; any other array whole."""
    if _QUOTED.search(array) and re.fullmatch(OPENING + r"[\[({][\s,]*[\])}]+", _QUOTED.sub("", array)):
        return _QUOTED.findall(array)
    nested = re.search(r"[\[{]\s*(?=[\[{])", array)
    if not nested:
        return [array]
    between = _INNER_ARRAY.sub("", array[nested.end() :])
    if not re.fullmatch(r"[\s,]*[\]}](?:,\s*dtype=[\w.]+)?\)?", between):
        return [array]  # to be refused whole, since part of it is in no row
    return [f"[{row}]" for row in _INNER_ARRAY.findall(array, nested.end())]


def _begins_with_length(entries: list[Entry]) -> bool:
    """Whether the first line only counts the elements below it."""
    if len(entries) < 2 or not re.fullmatch("[1-9][0-9]{0,7}", entries[0].text):
        return False
    stated, second = int(entries[0].text), entries[1].text
    if ELEMENT.fullmatch(second):
        return stated == len(entries) - 1 > 1
    return stated == len(re.findall("[+-]?[01]|[+-]", second)) > len(entries[0].text) + 1
