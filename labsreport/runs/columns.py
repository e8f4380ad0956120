"""The standard columns of a table of runs and of its traces, and their types. Nothing here guesses."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MAX_ROWS = 10_000_000
NO_SIZE = 0  # the size of every run in a table that gives none
STATUSES = ("success", "limit", "stuck", "error")
VARIABLES = ("evaluations", "seconds")
IDENTITY = ["solver", "size", "instance", "run"]
TRACE_VALUES = [*VARIABLES, "value"]
STANDARD_COLUMNS = (
    *IDENTITY,
    *("seed", "objective", "target", "value", "success", "status"),
    *VARIABLES,
    *("max_evaluations", "max_seconds"),
)
_OPTIONAL = {*STANDARD_COLUMNS} - {"solver", "size", "status"}
_TEXT = pd.Series([""]).dtype  # as this version of pandas holds it
_TYPES: dict[str, Any] = {
    **dict.fromkeys(["solver", "instance", "objective", "status"], _TEXT),
    **dict.fromkeys(["size", "run"], np.int64),
    **dict.fromkeys([*TRACE_VALUES, "target", "max_evaluations", "max_seconds", "best_known"], np.float64),
}


def typed_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Every standard column with its type, then the others. `frame` needs a solver, a size and a status."""
    frame = frame.reset_index(drop=True)
    given = dict(zip(frame.columns, frame.dtypes, strict=True))
    if not frame["status"].isin(STATUSES).all():
        raise InputError(f"a run's status is not one of {', '.join(STATUSES)}; correct it")
    mended: dict[str, Any] = {"success": frame["status"].isin(["success"])}
    for name, kind in _TYPES.items():
        if name in given and given[name] != kind:
            mended[name] = frame[name].astype(str if kind is _TEXT else kind)
        elif name not in given and name in _OPTIONAL:
            mended[name] = "" if kind is _TEXT else np.nan
    if given.get("seed") != pd.UInt64Dtype():
        mended["seed"] = typed_seeds(frame.get("seed", pd.Series(np.nan, frame.index)))
    if "under_way" in given:
        mended["under_way"] = frame["under_way"].isin([True])
    frame = frame.assign(**mended)
    if "run" not in given:
        frame["run"] = run_numbers(frame)
    order = list(dict.fromkeys([*STANDARD_COLUMNS, *given]))
    return frame if list(frame.columns) == order else frame[order]


def typed_seeds(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Seeds as unsigned 64-bit integers where they all are such, else as they came: they only label runs."""
    try:
        if pd.api.types.is_numeric_dtype(column):
            with np.errstate(invalid="ignore"):
                return column.astype("UInt64")
        # One by one, as pandas would go through floats and round them.
        values, known = np.zeros(len(column), np.uint64), column.notna().to_numpy()
        values[known] = [int(str(seed)) for seed in column[known].tolist()]
        return pd.Series(pd.arrays.IntegerArray(values, ~known))
    except (TypeError, ValueError, OverflowError):
        return column


def run_numbers(table: pd.DataFrame) -> "pd.Series[int]":
    """0, 1, 2, ... among the runs of one solver on one instance."""
    # Grouping by a million distinct names at once takes far more memory than grouping by hashes.
    step = 100_000
    slices = (table[IDENTITY[:3]].iloc[start : start + step] for start in range(0, len(table) + 1, step))
    hashes = pd.concat([pd.util.hash_pandas_object(rows, index=False) for rows in slices])
    return hashes.groupby(hashes, sort=False).cumcount()


def typed_traces(traces: pd.DataFrame | None, table: pd.DataFrame) -> pd.DataFrame:
    """Traces in order of run and effort, each row with its run's identity. Their index is the run's row."""
    if traces is None:
        traces = pd.DataFrame()
    rows = traces.index.to_numpy(np.int64)
    if len(rows) and not 0 <= rows.min() <= rows.max() < len(table):
        raise InputError("a trace belongs to no run; correct its row")
    values = traces.reindex(columns=TRACE_VALUES).astype(np.float64)
    if not _in_order(rows, values):
        order = np.lexsort((values["seconds"], values["evaluations"], rows))
        rows, values = rows[order], values.iloc[order]
    return pd.concat([table[IDENTITY].take(rows), values.set_axis(rows)], axis=1).set_axis(rows)


def _in_order(rows: NDArray[np.int64], values: pd.DataFrame) -> bool:
    step = np.diff(rows)
    falls = (np.diff(values[list(VARIABLES)].to_numpy(), axis=0) < 0).any(axis=1)
    return not ((step < 0) | ((step == 0) & falls)).any()
