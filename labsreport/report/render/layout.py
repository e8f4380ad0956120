"""What both renderings share: the arrangement of figures and headings, and the set-up of Jinja."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import jinja2

from labsreport.report.document import Block, Column, Figure, Piece, Table

_WIDEST_PAIRED = 3.7  # inches


def arranged(blocks: Sequence[Block], width: float) -> list[tuple[str, Any]]:
    """Each block with the name of its kind. Neighbouring figures come as lists of up to two."""
    rows: list[tuple[str, Any]] = []
    for block in blocks:
        if not isinstance(block, Figure):
            is_text = isinstance(block, Piece | tuple)
            rows.append(("Paragraph" if is_text else type(block).__name__, block))
        elif rows and rows[-1][0] == "Figures" and len(rows[-1][1]) == 1 and width <= _WIDEST_PAIRED:
            rows[-1][1].append(block)
        else:
            rows.append(("Figures", [block]))
    return rows


def column_groups(table: Table) -> list[tuple[str, list[Column]]]:
    """The headings that span several columns; empty if the table has none."""
    groups = [(name, list(columns)) for name, columns in groupby(table.columns, lambda column: column.group)]
    return groups if any(name for name, _ in groups) else []


def environment(folder: str, **options: Any) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("labsreport.templates", folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    templates.filters |= {"arranged": arranged, "column_groups": column_groups}
    return templates
