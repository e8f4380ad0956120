"""A table with a row for each instance and a column for each solver."""

from typing import Any

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.tables import cells
from labsreport.runs.tables.options import TableOptions
from labsreport.runs.tables.roles import IGNORE, named_columns
from labsreport.runs.tables.units import SECONDS_IN, tokens, unit_of
from labsreport.runs.tables.words import own_words

_SHARED_ROLES = {"instance", "size", "run", "seed", "cutoff", "max_seconds"}


def solver_columns(frame: pd.DataFrame, roles: dict[str, Any], options: TableOptions) -> list[Any]:
    """The columns that each hold one solver's efforts, if the table is wide. Adds its instances to `roles`.

    Unless the user says that it is wide, it must name its instances, and have no effort or solver column.
    """
    if roles.keys() & {"solver", *VARIABLES} or not len(frame.columns):
        return []
    taken = [*roles.values(), *named_columns(frame.columns, options.columns).get(IGNORE, [])]
    free = [header for header in frame.columns if header not in taken]
    solvers = [header for header in free if _holds_efforts(frame[header], options)]
    labels = [header for header in free if header not in solvers and frame[header].notna().any()]
    instance = roles.get("instance", labels[0] if labels else None)
    free = [header for header in free if header != instance]
    is_evident = (
        instance is not None and roles.keys() <= _SHARED_ROLES and _are_times(frame, solvers, free, options)
    )
    if not (options.wide or is_evident):
        return []
    if instance is not None:
        roles["instance"] = instance
    return solvers


def _are_times(frame: pd.DataFrame, solvers: list[Any], free: list[Any], options: TableOptions) -> bool:
    """Whether the columns look like several solvers' times, rather than several measures of one run."""
    is_named_time = {any("time" in word for word in tokens(header)) for header in solvers}
    are_counts = all(pd.api.types.is_integer_dtype(frame[header]) for header in solvers)
    has_few_others = len(solvers) >= max(2, 2 * (len(free) - len(solvers)))
    return has_few_others and len(is_named_time) == 1 and (options.cutoff is not None or not are_counts)


def _holds_efforts(column: "pd.Series[Any]", options: TableOptions) -> bool:
    """Mostly, so that a solver with a mistyped cell is refused rather than left out."""
    try:
        cells.efforts(column, own_words(options.statuses))
    except cells.CellError:
        return bool(pd.to_numeric(column, errors="coerce").notna().mean() > 0.2)
    return bool(column.notna().any()) and not pd.api.types.is_bool_dtype(column)


def _ends_in_unit(header: object) -> bool:
    words = tokens(header)
    return len(words) > 1 and words[-1] in SECONDS_IN


def stacked(frame: pd.DataFrame, solvers: list[Any], options: TableOptions) -> tuple[pd.DataFrame, Any]:
    """A row for each cell of the solvers' columns, and the header of its effort, which keeps their unit."""
    for header in solvers:
        cells.efforts(frame[header], own_words(options.statuses))  # a bad cell is named in its own column
    # A solver's name may hold anything, so a unit counts only where each name ends in one.
    has_units = options.wide != "evaluations" and all(_ends_in_unit(header) for header in solvers)
    if has_units and len({unit_of(header, {}) for header in solvers}) > 1:
        raise InputError("the solvers' columns are in different units; give each the same")
    shared, effort = frame.drop(columns=solvers), str(solvers[0]) if has_units else options.wide or "seconds"
    parts = [shared.assign(solver=str(header), **{effort: frame[header]}) for header in solvers]
    return pd.concat(parts), effort
