"""A document as LaTeX that pdflatex compiles with the packages of a small TeX installation."""

import math
import re
import textwrap
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

import jinja2
from anyascii import anyascii
from pylatexenc import latexencode

from labsreport.formats import RAISED_RUN, lowered
from labsreport.report.document import Cite, Document, Math, Piece, Ref, Table, Text, pieces
from labsreport.report.references import WORKS
from labsreport.report.render.layout import column_groups, environment

_PAGE_LINES = 46  # of a table's body; a longer table is continued
_UNBROKEN_ROWS = 20
_LINE_POINTS = 489
_LINE_CHARACTERS = 112  # about what a line of a table holds

# What pylatexenc can spell without further packages or fonts. Anything else is romanised.
_FOREIGN = re.compile(r"[^ -~\xa0-¬®-·¹-ňŊ-žΑ-ΡΣ-Ωα-ω–—‘’‚“”„†‡•…‰€←→↔∂∈∑−∓√∝∞∼≈≠≡≤≥≪≫⁰⁴-⁻]")


def _rule(pattern: str, replacement: object) -> latexencode.UnicodeToLatexConversionRule:
    rule = [(re.compile(pattern), replacement)]
    return latexencode.UnicodeToLatexConversionRule(latexencode.RULE_REGEX, rule)


_ENCODER = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[
        _rule(RAISED_RUN, lambda run: "\\ensuremath{^{" + lowered(run[0]).replace("−", "-") + "}}"),
        _rule(r"[\[\]*]", r"{\g<0>}"),  # the end of a row or an item would take these as its options
        _rule(r"([-,'])(?=\1)", r"\1\\kern0pt{}"),  # no ligatures
        _rule("`", r"{\\textasciigrave}"),
        _rule('"', r"{\\textquotedbl}"),
        _rule("\xa0×\xa0", r"\\ensuremath{\\,{\\times}\\,}"),
        _rule("ű", r"\\H{u}"),  # pylatexenc 2 gives these a single accent
        _rule("Ű", r"\\H{U}"),
        "defaults",
    ],
    replacement_latex_protection="braces-all",
)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """Plain text as LaTeX that prints it."""
    spaced = re.sub(r"[^\S\xa0]+", " ", unicodedata.normalize("NFC", text))
    latin = _FOREIGN.sub(lambda match: anyascii(match[0]) if match[0].isprintable() else "", spaced)
    return str(_ENCODER.unicode_to_latex(latin))


def _piece(part: Piece) -> str:
    if isinstance(part, Cite):
        return f"~\\cite{{{part.key}}}"
    if isinstance(part, Math):
        return f"${part.source}$"
    if isinstance(part, Ref):
        return f"{part.kind}~\\ref{{{part.kind.lower()}:{part.name}}}"
    # A very long word, such as a file name, may break anywhere.
    stretches = re.split(r"([^ ]{28,})", part)
    return "".join(
        "\\allowbreak{}".join(map(escape, textwrap.wrap(stretch, 6))) if i % 2 else escape(stretch)
        for i, stretch in enumerate(stretches)
    )


def _text(content: Text) -> str:
    return "".join(_piece(part) for part in pieces(content))


def _heading_lines(heading: Text, width: int) -> list[str]:
    """Break a heading at its spaces, so that it is not much wider than its column."""
    words, lengths = [""], [0]
    for part in pieces(heading):
        chunks: list[Piece] = [*part.split(" ")] if isinstance(part, str) else [part]
        for i, chunk in enumerate(chunks):
            if i:
                words.append("")
                lengths.append(0)
            words[-1] += _piece(chunk)
            lengths[-1] += len(chunk) if isinstance(chunk, str) else 3
    lines, used = [words[0]], lengths[0]
    for word, length in zip(words[1:], lengths[1:], strict=True):
        if used + 1 + length > width and length > 3:
            lines.append(word)
            used = length
        else:
            lines[-1] += " " + word
            used += 1 + length
    return lines


def _cell_lines(cell: Text, width: int | None, code: bool) -> list[str]:
    if not isinstance(cell, str):
        return [_text(cell)]
    lines = [escape(line) for line in (textwrap.wrap(cell, width) if width else [cell])]
    return [f"\\texttt{{{line}}}" for line in lines] if code else lines


def _stacked(lines: list[str], anchor: str, align: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    body = " \\\\ ".join(lines)
    return f"\\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{body}\\end{{tabular}}"


@dataclass(frozen=True)
class _Grid:
    """A table's cells as LaTeX, with its rows dealt out to pages."""

    alignment: str
    groups: list[tuple[str, int, int]]  # heading, first column, last column
    headings: list[str]
    pages: list[list[list[str]]]
    may_break: bool  # long, and sure to fit the line unshrunk: a longtable leaves no gap before it


def _wrap_width(numeric: list[bool], widths: list[int]) -> int:
    """The widest that a column of text may be if the table is to fit a line."""
    for limit in range(90, 18, -2):
        wrapped = [
            width if fixed else min(width, limit) for width, fixed in zip(widths, numeric, strict=True)
        ]
        if sum(wrapped) + 2 * len(widths) <= _LINE_CHARACTERS:
            return limit
    return 18


def _points(text: Text) -> float:
    """A bound on the width of text in a table."""
    letters = "".join(part if isinstance(part, str) else "WW" for part in pieces(text))
    narrow, middling = (
        len(re.findall(kind, letters)) for kind in (r"[ \xa0.,()\[\]-]", r"[0-9a-ln-vx-z*⁰¹²³⁴-⁹]")
    )
    return 3.6 * narrow + 5.2 * middling + 9.6 * (len(letters) - narrow - middling)


def _pages(rows: list[list[list[str]]]) -> list[list[list[str]]]:
    """Deal rows, whose cells are lists of lines, to as few pages as will do, and evenly."""
    heights = [max(map(len, row)) for row in rows]
    share = sum(heights) / max(1, math.ceil(sum(heights) / _PAGE_LINES))
    pages: list[list[list[str]]] = [[]]
    used = 0
    for row, height in zip(rows, heights, strict=True):
        if used and (used >= share or used + height > _PAGE_LINES):
            pages.append([])
            used = 0
        used += height
        pages[-1].append([_stacked(cell, "t", "l") for cell in row])
    return pages


def _grid(table: Table) -> _Grid:
    columns = list(table.columns)
    cells = [column.cells(table.data) for column in columns]
    numeric = [column.is_numeric(table.data) for column in columns]
    widths = [max([7, *(len(cell) for cell in column if isinstance(cell, str))]) for column in cells]
    limit = _wrap_width(numeric, widths)
    alignment = "".join("r" if fixed else "l" for fixed in numeric)

    rows = [
        [
            _cell_lines(cell, None if fixed else limit, column.code)
            for cell, column, fixed in zip(row, columns, numeric, strict=True)
        ]
        for row in zip(*cells, strict=True)
    ]
    groups, last = [], 0
    for name, members in column_groups(table):
        first, last = last + 1, last + len(members)
        lines_above = _heading_lines(name, sum(width + 3 for width in widths[first - 1 : last]))
        groups.append((_stacked(lines_above, "b", "c"), first, last))
    headings = [
        _stacked(_heading_lines(column.heading, max(12, min(width, limit))), "b", align)
        for column, width, align in zip(columns, widths, alignment, strict=True)
    ]
    natural = (
        max(map(_points, [column.heading, *own])) + 10 for column, own in zip(columns, cells, strict=True)
    )
    may_break = len(rows) > _UNBROKEN_ROWS and sum(natural) <= _LINE_POINTS
    return _Grid(alignment, groups, headings, _pages(rows), may_break)


@cache
def _templates() -> jinja2.Environment:
    templates = environment(
        "latex",
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
    )
    templates.filters |= {"text": _text, "grid": _grid}
    return templates


def render_table(table: Table) -> str:
    """The table alone, to `\\input`: a booktabs `tabular`, or a `longtable` if it outgrows a page."""
    return _templates().get_template("table.tex").render(table=table)


def render_latex(document: Document) -> str:
    return _templates().get_template("report.tex").render(document=document, works=WORKS)
