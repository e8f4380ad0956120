"""Breaks a table's headings and text into lines so that it fits a width, and deals its rows out to pages.

Widths are in ems, and are estimates for Computer Modern, which is wider than Times.
"""

import math
import re
import textwrap
from dataclasses import dataclass
from functools import lru_cache

from labsreport.report.document import Math, Piece, Table, Text, pieces
from labsreport.report.render.latex_text import latex_text
from labsreport.report.render.layout import column_groups

_PAGE_LINES = 38  # of a table's body, which with its caption then fills a page of llncs
_GAP = 0.75  # between columns
_TEXT_WIDTHS = (90, 70, 56, 48, 42, 36, 32, 28, 24, 20, 16, 12)  # in characters, tried in turn
_EMS = {
    r"[ \xa0.,:;()\[\]il|'fj-]": 0.35,
    r"[0-9aceorstz/*–]": 0.53,
    r"[bdghknpquvxy]": 0.6,
    r"[⁰¹²³⁴-⁻]": 0.45,
}
_OTHER_EMS, _CODE_EMS = 0.86, 0.55

Lines = list[Text]


@dataclass(frozen=True)
class Grid:
    """A table's cells as LaTeX."""

    alignment: str
    groups: list[tuple[str, int, int]]  # heading, first column, last column
    headings: list[str]
    pages: list[list[list[str]]]
    width: float


@lru_cache(maxsize=4096)
def _ems(text: Text) -> float:
    letters = "".join(_visible(part) for part in pieces(text))
    counts = {pattern: len(re.findall(pattern, letters)) for pattern in _EMS}
    others = len(letters) - sum(counts.values())
    return sum(_EMS[pattern] * count for pattern, count in counts.items()) + _OTHER_EMS * others


def _visible(part: Piece) -> str:
    """Letters about as wide as the part."""
    if isinstance(part, Math):
        return re.sub(r"[{}^_ ]", "", re.sub(r"\\[a-zA-Z]+", "W", part.source))
    return part if isinstance(part, str) else "Table 00"


def _heading_lines(heading: Text, room: float) -> Lines:
    """Broken at its spaces, so that it is not much wider than its column."""
    words: list[tuple[Text, ...]] = [()]
    for part in pieces(heading):
        first, *others = part.split(" ") if isinstance(part, str) else [part]
        words[-1] += (first,)
        words += [(word,) for word in others]
    lines: Lines = [words[0]]
    for word in words[1:]:
        if _ems((lines[-1], " ", word)) > room and _ems(word) > 1.5:
            lines.append(word)
        else:
            lines[-1] = (lines[-1], " ", word)
    return lines


def _cell_lines(cell: Text, characters: int) -> Lines:
    first, *others = [*pieces(cell)] or [""]
    is_long_text = isinstance(first, str) and not others and len(first) > characters
    return [*textwrap.wrap(str(first), characters)] or [""] if is_long_text else [cell]


def _stacked(lines: Lines, anchor: str, align: str, code: bool = False) -> str:
    texts = [f"\\texttt{{{latex_text(line)}}}" if code else latex_text(line) for line in lines]
    body = " \\\\ ".join(texts)
    return f"\\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{body}\\end{{tabular}}" if texts[1:] else body


def _pages(heights: list[int]) -> list[slice]:
    """As few pages as will do for rows of so many lines, evenly filled."""
    share = sum(heights) / max(1, math.ceil(sum(heights) / _PAGE_LINES))
    starts, used = [0], 0
    for row, height in enumerate(heights):
        if used and (used >= share or used + height > _PAGE_LINES):
            starts.append(row)
            used = 0
        used += height
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(heights)], strict=True)]


def fit_table(table: Table, room: float) -> Grid:
    """With its text wrapped as little as `room` allows. A table of many numbers may still be wider."""
    columns, alignment = table.columns, ""
    for column in columns:
        alignment += "r" if column.is_numeric(table.data) else "l"
    spans, last = [], 0
    for name, members in column_groups(table):
        spans.append((name, last, last := last + len(members)))

    for characters in _TEXT_WIDTHS:
        cells, headings, widths = [], [], []
        for column, texts, align in zip(columns, table.cells, alignment, strict=True):
            cells.append([_cell_lines(text, characters) if align == "l" else [text] for text in texts])
            lines = [line for cell in cells[-1] for line in cell]
            body = max(
                (_CODE_EMS * len(str(line)) if column.code else _ems(line) for line in lines), default=0
            )
            headings.append(_heading_lines(column.heading, max(body, characters / 8)))
            widths.append(max(body, *map(_ems, headings[-1])) + _GAP)
        above = [_heading_lines(name, sum(widths[start:end]) - _GAP) for name, start, end in spans]
        excess = [
            max(0, *(_ems(line) + _GAP - sum(widths[start:end]) for line in lines))
            for lines, (_, start, end) in zip(above, spans, strict=True)
        ]
        if (width := sum(widths) + sum(excess)) <= room:
            break

    rows = list(zip(*cells, strict=True))
    stacked = [
        [_stacked(cell, "t", "l", column.code) for cell, column in zip(row, columns, strict=True)]
        for row in rows
    ]
    return Grid(
        alignment=alignment,
        groups=[
            (_stacked(lines, "b", "c"), start + 1, end)
            for lines, (_, start, end) in zip(above, spans, strict=True)
        ],
        headings=[_stacked(lines, "b", align) for lines, align in zip(headings, alignment, strict=True)],
        pages=[stacked[page] for page in _pages([max(map(len, row)) for row in rows])],
        width=width,
    )
