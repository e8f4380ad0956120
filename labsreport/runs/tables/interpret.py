"""Brings a user's table, and its traces, into the standard columns, and accounts for every row and column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import (
    MAX_ROWS,
    NO_SIZE,
    STANDARD_COLUMNS,
    TRACE_VALUES,
    VARIABLES,
    Floats,
    run_numbers,
)
from labsreport.runs.endings import FAILED, decide_endings
from labsreport.runs.tables import cells, doubts
from labsreport.runs.tables.limits import Given
from labsreport.runs.tables.options import TableOptions, column_option
from labsreport.runs.tables.outcomes import read_outcomes
from labsreport.runs.tables.piles import settle_piles
from labsreport.runs.tables.roles import (
    IGNORE,
    OUTCOME_ROLES,
    ColumnRoles,
    assign_roles,
    is_standard,
    named_columns,
    require_roles,
    with_joined_columns,
)
from labsreport.runs.tables.wide import solver_columns, stacked

_STATUS_OF_SAID = pd.Index(["success", "success", FAILED, "limit", "stuck", "error"], dtype=str)


@dataclass(frozen=True)
class Interpreted:
    """`table` has the standard columns and then the user's others. Its index is each run's source row."""

    table: pd.DataFrame
    column_roles: ColumnRoles
    notes: list[str]


def interpret(frame: pd.DataFrame, options: TableOptions, solver: str, source: str) -> Interpreted:
    """Read a table whose runs are of `solver` unless it names theirs. Raises an InputError to ask."""
    frame = with_joined_columns(frame.reset_index(drop=True), options.columns)
    roles = assign_roles(frame, options.columns)
    if solvers := solver_columns(frame, roles, options):
        variable = options.wide or "seconds"
        frame, roles[variable] = stacked(frame, solvers, options)
        roles["solver"] = "solver"
    if len(frame) > MAX_ROWS:
        raise InputError(
            f"{len(frame):,} runs are more than the limit of {MAX_ROWS:,}; analyse a part of them"
        )
    require_roles(frame, roles, options)
    places = frame.index.to_numpy()
    try:
        table, notes = _standard_table(frame.reset_index(drop=True), roles, options, solver)
    except cells.CellError as error:
        raise cells.CellError(int(places[error.row]), error.column, error.complaint) from None
    played = {role: str(header) for role, header in roles.items()}
    if solvers:
        del played["solver"], played[variable]
    ignored = tuple(str(header) for header in frame.columns if header not in roles.values())
    column_roles = ColumnRoles(source, played, ignored, solvers=tuple(map(str, solvers)), wide=options.wide)
    return Interpreted(table.set_axis(places[table.index]), column_roles, notes)


def _standard_table(
    frame: pd.DataFrame, roles: dict[str, Any], options: TableOptions, solver: str
) -> tuple[pd.DataFrame, list[str]]:
    is_ours = is_standard(frame.columns)
    dismissed = named_columns(frame.columns, options.columns).get(IGNORE, [])
    unused = frame.drop(columns=[*roles.values(), *dismissed])
    if "target" in roles and roles.keys().isdisjoint(["value", *OUTCOME_ROLES]):
        header = doubts.value_column(unused, frame[roles["target"]])
        if header is not None:
            roles["value"], unused = header, unused.drop(columns=header)
    given = {role: frame[header] for role, header in roles.items()}
    notes = []
    if "instance" in given and not is_ours and _names_each_block_once(given["instance"]):
        given["instance"] = given["instance"].ffill()
        notes.append("A row that names no instance is of the one above it.")
    table = _plain_columns(given, frame.index, solver)
    table = table.assign(**read_outcomes(given, table, options))

    if not is_ours:
        doubts.ask_about_pairing(table, unused, roles)
        doubts.ask_about_failures(table, unused, roles)
        notes += settle_piles(table, options)
    repeats = doubts.repeated_runs(table, unused, [name for name in ("run", "seed") if name in roles])
    if repeats.any() and options.repeats is None and not is_ours:
        cells.refuse(
            given["run" if "run" in given else "seed"],
            repeats,
            f"repeats an earlier run ({repeats.sum():,} in all); "
            "give --repeats drop to count each once, or --repeats keep (in Python, repeats=)",
        )
    table["status"] = _STATUS_OF_SAID.take(table.pop("said").to_numpy())
    for header in frame.columns:
        if header not in roles.values():
            name = str(header)
            table[f"{name} (original)" if name in (*STANDARD_COLUMNS, *table) else name] = frame[header]
    if repeats.any() and options.repeats == "drop":
        table = table[~repeats]
        notes.append(f"Rows that repeat an earlier run were left out: {repeats.sum():,}.")
    decided, decisions = decide_endings(table)
    return (table if is_ours and not decisions else decided), notes + decisions


def _names_each_block_once(names: "pd.Series[Any]") -> bool:
    """As a spreadsheet saves merged cells."""
    if not names.hasnans or pd.isna(names.iloc[0]):
        return False
    return bool(2 * names.count() <= len(names) and names.dropna().is_unique)


def _plain_columns(given: Given, index: "pd.Index[int]", solver: str) -> pd.DataFrame:
    """The standard columns that each come from one of the user's."""

    def text(role: str, default: str) -> "pd.Series[str]":
        return cells.labels(given[role]) if role in given else pd.Series(default, index, dtype=str)

    def number(role: str) -> Floats:
        return cells.numbers(given[role]) if role in given else np.full(len(index), np.nan)

    def sizes(column: "pd.Series[Any]") -> Any:
        return cells.whole_numbers(column, 1, f"do without sizes: {column_option(IGNORE, column.name)}")

    has_sizes = "size" in given and given["size"].replace(NO_SIZE, np.nan).notna().any()
    columns = {
        "solver": text("solver", solver),
        "size": sizes(given["size"]) if has_sizes else NO_SIZE,
        "instance": text("instance", ""),
        "seed": given.get("seed", np.nan),
        "objective": text("objective", ""),
        "target": number("target"),
        "value": number("value"),
    }
    table = pd.DataFrame(columns, copy=False)
    if "solver" in given:
        cells.refuse(given["solver"], (table["solver"] == "").to_numpy(), "names no solver; fill it in")
    if "best_known" in given:
        table["best_known"] = number("best_known")
    has_numbers = (
        "run" in given and pd.api.types.is_integer_dtype(given["run"]) and given["run"].notna().all()
    )
    table["run"] = given["run"].astype(np.int64) if has_numbers else run_numbers(table)
    return table


def interpret_traces(traces: pd.DataFrame | None, labels: "pd.Index[Any]") -> pd.DataFrame | None:
    """Traces indexed by the row of their run. They come indexed by its label, one of `labels`."""
    if traces is None or traces.empty:
        return None
    if "value" not in traces or not traces.columns.isin(VARIABLES).any():
        raise InputError("traces need a column 'value', and one of 'evaluations' and 'seconds'")
    rows = labels.get_indexer(traces.index) if labels.is_unique else np.array([-1])
    if (rows < 0).any():
        raise InputError("the index of the traces must give, for each row, its run's label in the table")
    return pd.DataFrame(traces.reindex(columns=TRACE_VALUES).apply(cells.numbers)).set_axis(rows)
