"""Brings any table of runs, and its traces, into the standard form."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs import cells
from labsreport.runs.columns import VARIABLES, assign_roles
from labsreport.runs.outcomes import Cutoff, settle_outcomes

MAX_ROWS = 10_000_000
IDENTITY = ["solver", "size", "instance", "run"]
TRACE_VALUES = [*VARIABLES, "value"]


def standard_table(
    frame: pd.DataFrame, columns: Mapping[str, str], cutoff: Cutoff, solver: str, maximise: bool
) -> pd.DataFrame:
    """The standard columns, followed by the user's others."""
    if len(frame) > MAX_ROWS:
        raise InputError(
            f"{len(frame):,} runs are more than the limit of {MAX_ROWS:,}; analyse a part of them"
        )
    frame = frame.reset_index(drop=True)
    roles = assign_roles(frame, columns)
    given = {role: frame[header] for role, header in roles.items()}

    def text(role: str, default: str) -> "pd.Series[str]":
        return cells.labels(given[role]) if role in given else pd.Series(default, frame.index, dtype=str)

    def number(role: str) -> cells.Floats:
        return cells.numbers(given[role]) if role in given else np.full(len(frame), np.nan)

    table = pd.DataFrame(
        {
            "solver": text("solver", solver),
            "size": cells.whole_numbers(given["size"], 1),
            "instance": text("instance", ""),
        },
        copy=False,
    )
    if "solver" in given:
        cells.refuse(given["solver"], (table["solver"] == "").to_numpy(), "names no solver; fill it in")
    if "run" in given and pd.api.types.is_integer_dtype(given["run"]) and given["run"].notna().all():
        table["run"] = given["run"].astype(np.int64)
    else:
        table["run"] = run_numbers(table)
    target, value = number("target"), number("value")
    missed = value < target if maximise else value > target
    standard: dict[str, Any] = {
        **{name: table[name] for name in IDENTITY},
        "seed": cells.seeds(given.get("seed", pd.Series(np.nan, frame.index))),
        "objective": text("objective", ""),
        "target": target,
        "value": value,
        **settle_outcomes(given, table["solver"], missed, cutoff),
    }
    if "best_known" in given:
        standard["best_known"] = number("best_known")
    for header in frame.columns:
        if header not in roles.values():
            name = str(header)
            standard[f"{name} (original)" if name in standard else name] = frame[header]
    return pd.DataFrame(standard, copy=False)


def run_numbers(table: pd.DataFrame) -> "pd.Series[int]":
    """0, 1, 2, ... among the runs of one solver on one instance."""
    # Grouping by a million distinct names at once takes far more memory than grouping by hashes.
    step = 100_000
    slices = (table[IDENTITY[:3]].iloc[start : start + step] for start in range(0, len(table) + 1, step))
    hashes = pd.concat([pd.util.hash_pandas_object(rows, index=False) for rows in slices])
    return hashes.groupby(hashes, sort=False).cumcount()


def standard_traces(
    traces: pd.DataFrame | None, table: pd.DataFrame, labels: "pd.Index[Any]"
) -> pd.DataFrame:
    """Traces indexed by the row of their run, in order of effort. They refer to runs by `labels`."""
    if traces is None or traces.empty:
        rows, values = np.empty(0, np.int64), pd.DataFrame(columns=TRACE_VALUES, dtype=np.float64)
    else:
        if "value" not in traces or not traces.columns.isin(VARIABLES).any():
            raise InputError("traces need a column 'value', and one of 'evaluations' and 'seconds'")
        rows = labels.get_indexer(traces.index) if labels.is_unique else np.array([-1])
        if (rows < 0).any():
            raise InputError("the index of the traces must give, for each row, its run's label in the table")
        values = traces.reindex(columns=TRACE_VALUES).apply(cells.numbers)
        if not _in_order(rows, values):
            order = np.lexsort((values["seconds"], values["evaluations"], rows))
            rows, values = rows[order], values.iloc[order]
    return pd.concat([table[IDENTITY].take(rows), values.set_axis(rows)], axis=1).set_axis(rows)


def _in_order(rows: Any, values: pd.DataFrame) -> bool:
    step = np.diff(rows)
    falls = (np.diff(values[list(VARIABLES)].to_numpy(), axis=0) < 0).any(axis=1)
    return not ((step < 0) | ((step == 0) & falls)).any()
