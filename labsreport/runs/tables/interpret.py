"""Brings any table of runs, and its traces, into the standard form."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import IDENTITY, MAX_ROWS, NO_SIZE, TRACE_VALUES, VARIABLES, Floats, run_numbers
from labsreport.runs.tables import cells
from labsreport.runs.tables.outcomes import Cutoff, settle_outcomes
from labsreport.runs.tables.roles import assign_roles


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

    def number(role: str) -> Floats:
        return cells.numbers(given[role]) if role in given else np.full(len(frame), np.nan)

    table = pd.DataFrame(
        {
            "solver": text("solver", solver),
            "size": cells.whole_numbers(given["size"], 1) if "size" in given else NO_SIZE,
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
        "seed": given.get("seed", np.nan),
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
