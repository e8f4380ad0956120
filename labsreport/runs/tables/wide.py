"""A table with a row for each instance and a column for each solver."""

from typing import Any

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.tables import cells
from labsreport.runs.tables.options import TableOptions
from labsreport.runs.tables.roles import IGNORE, named_columns
from labsreport.runs.tables.units import unit_of
from labsreport.runs.tables.words import own_words


def solver_columns(frame: pd.DataFrame, roles: dict[str, Any], options: TableOptions) -> list[Any]:
    """The columns that each hold one solver's efforts, if the table is wide. Adds its instances to `roles`.

    Unless the user says that it is wide, it must name its instances, and have no effort or solver column.
    """
    if roles.keys() & {"solver", *VARIABLES} or not len(frame.columns):
        return []
    taken = [*roles.values(), *named_columns(frame.columns, options.columns).get(IGNORE, [])]
    free = [header for header in frame.columns if header not in taken]
    first, instance = frame.columns[0], roles.get("instance")
    if instance is None and first in free and not _holds_efforts(frame[first], options):
        instance = free.pop(0)
    solvers = [header for header in free if _holds_efforts(frame[header], options)]
    is_evident = (
        instance is not None and len(solvers) > 1 and not roles.keys() & {"status", "success", "value"}
    )
    if not (options.wide or is_evident):
        return []
    if instance is not None:
        roles["instance"] = instance
    return solvers


def _holds_efforts(column: "pd.Series[Any]", options: TableOptions) -> bool:
    """Mostly, so that a solver with a mistyped cell is refused rather than left out."""
    try:
        cells.efforts(column, own_words(options.statuses))
    except cells.CellError:
        return bool(pd.to_numeric(column, errors="coerce").notna().mean() > 0.2)
    return bool(column.notna().any()) and not pd.api.types.is_bool_dtype(column)


def stacked(frame: pd.DataFrame, solvers: list[Any], options: TableOptions) -> tuple[pd.DataFrame, Any]:
    """A row for each cell of the solvers' columns, and the header of its effort, which keeps their unit."""
    for header in solvers:
        cells.efforts(frame[header], own_words(options.statuses))  # a bad cell is named in its own column
    if options.wide != "evaluations" and len({unit_of(header, options.units) for header in solvers}) > 1:
        raise InputError("the solvers' columns are in different units; give each the same")
    shared, effort = frame.drop(columns=solvers), str(solvers[0])
    parts = [shared.assign(solver=str(header), **{effort: frame[header]}) for header in solvers]
    return pd.concat(parts), effort
