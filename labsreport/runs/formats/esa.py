"""The layout of Mu and Pushak's Empirical Scaling Analyzer: an instance, its size, and its times."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.formats.decimals import is_number
from labsreport.runs.tables.roles import role_of


def is_header(names: list[str]) -> bool:
    names = [name.lower() for name in names if name]
    if len(names) < 3 or "instance" not in names[0] or "size" not in names[1]:
        return False
    stems = {re.sub(r"[\d\W_]", "", name) for name in names[2:]} - {""}
    return len(stems) == 1 and ("time" in names[2] or role_of(names[2]) in VARIABLES)


def is_row(cells: list[str]) -> bool:
    """Whether a row shows the layout by itself. Three numbers could be any three columns."""
    return len(cells) >= 3 and not is_number(cells[0]) and bool(re.fullmatch(r"\d+([.,]0+)?", cells[1]))


def one_run_a_row(
    path: Path, rows: Iterable[tuple[int, list[str]]], padded: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """An empty cell before the last time is a timeout. Lines with some after it are added to `padded`."""
    for number, cells in rows:
        if len(cells) < 3:
            raise InputError(f"{path}, line {number}: this row lacks its size or its time; complete it")
        if len(cells) > 3 and not cells[-1].strip():
            padded.append(str(number))
        while len(cells) > 3 and not cells[-1].strip():
            cells.pop()
        for time in cells[2:]:
            yield number, [*cells[:2], time]
