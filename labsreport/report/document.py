"""What a report is made of, whatever it is rendered to.

A `str` is always plain text, which the renderers escape. Maths and cross-references come from `prose`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, LiteralString, TypeAlias

import pandas as pd

from labsreport.formats import MISSING, exact, number


@dataclass(frozen=True)
class Math:
    """Inline LaTeX maths. Never holds a user's text."""

    source: str


@dataclass(frozen=True)
class Ref:
    """Becomes "Table 3" or "Figure 2"."""

    kind: str
    name: str


Text: TypeAlias = "str | Math | Ref | tuple[Text, ...]"


@dataclass(frozen=True)
class Column:
    """A printed column: `show` is called with a row's values under `keys`.

    By default text stands as it is, integers in full and floats to three digits. Neighbours with the same
    `group` share a heading above their own. `code` sets the cells in a typewriter font.
    """

    heading: Text
    keys: str | tuple[str, ...]
    show: Callable[..., Text] | None = None
    group: str = ""
    code: bool = False

    def values(self, data: pd.DataFrame) -> pd.DataFrame:
        return data[[self.keys] if isinstance(self.keys, str) else list(self.keys)]

    def cells(self, data: pd.DataFrame) -> list[Text]:
        return [(self.show or _cell)(*row) for row in self.values(data).itertuples(index=False)]

    def is_numeric(self, data: pd.DataFrame) -> bool:
        first = self.values(data).iloc[:, 0]
        return first.dtype.kind in "iuf" or bool(first.isna().all())


def _cell(value: Any) -> str:
    if pd.isna(value):
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return exact(value)
    return number(value) if isinstance(value, float) else str(value)


@dataclass(frozen=True, eq=False)
class Table:
    """`data` is the CSV file, at full precision; `columns` say how it is printed. `name` names the files."""

    name: str
    caption: Text
    data: pd.DataFrame
    columns: Sequence[Column]


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure of one column's width. `draw` is called with its axes, one argument a panel, row by row.

    `height` is in inches, without the legend. With `shared`, the panels have common x and y axes.
    """

    name: str
    caption: Text
    draw: Callable[..., object]
    height: float = 2.3
    grid: tuple[int, int] = (1, 1)
    shared: bool = False


@dataclass(frozen=True)
class Equation:
    """LaTeX maths on a line of its own."""

    source: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Calculator:
    """The form that predicts in the browser, where `script` reads `model`. Paper has no counterpart."""

    model: Mapping[str, Any]
    script: str
    size_name: str
    size: int  # the one that it opens with
    unit: str
    basis: str  # the sizes that the model was fitted to


Block: TypeAlias = "Text | Table | Figure | Equation | Bullets | Calculator"


@dataclass(frozen=True)
class Section:
    """A heading and its blocks. A block of `Text` is a paragraph."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Part:
    """What one analysis gives to a report: sections, sentences for the opening, and a line for each
    section that the data do not support."""

    sections: Sequence[Section] = ()
    findings: Sequence[Text] = ()
    omissions: Sequence[Text] = ()


def joined(parts: Sequence[Part]) -> Part:
    return Part(
        [section for part in parts for section in part.sections],
        [finding for part in parts for finding in part.findings],
        [omission for part in parts for omission in part.omissions],
    )


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]

    @property
    def tables(self) -> list[Table]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Figure)]


def prose(template: LiteralString, /, **fields: "Text | int | Table | Figure") -> Text:
    """Fill in a sentence. In the template, `$...$` is maths and `{name}` is a field.

    A field that is a string stays plain text whatever it holds; a table or a figure becomes a reference.

    >>> prose("{solver} needs $2^{L}$ steps", solver="$x$")
    ('$x$', ' needs ', Math(source='2^{L}'), ' steps')
    """
    parts: list[Text] = []
    for piece in filter(None, re.split(r"(\$[^$]+\$|\{\w+\})", template)):
        if piece.startswith("$"):
            parts.append(Math(piece[1:-1]))
        elif piece.startswith("{"):
            field = fields[piece[1:-1]]
            if isinstance(field, Table | Figure):
                field = Ref(type(field).__name__, field.name)
            parts.append(field if isinstance(field, Math | Ref | tuple) else str(field))
        else:
            parts.append(piece)
    return tuple(parts)


def pieces(text: Text) -> Iterator[str | Math | Ref]:
    """The parts of `text`, in reading order."""
    if isinstance(text, tuple):
        for part in text:
            yield from pieces(part)
    else:
        yield text
