"""The same runs, judged against another target."""

from collections.abc import Mapping
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES, Floats
from labsreport.runs.runs import Runs

Target = float | Mapping[int, float] | Literal["size"]


def target_levels(target: Target, sizes: "pd.Series[int]") -> Floats:
    """The target of each run."""
    if isinstance(target, str) and target == "size":
        return np.asarray(sizes, np.float64)
    by_size = target if isinstance(target, Mapping) else dict.fromkeys(sizes.unique().tolist(), target)
    for size in sizes.unique():
        if size not in by_size:
            raise InputError(
                f"there is no target for size {size}; give one for every size, as in 16=32,100=180"
            )
        level = by_size[size]
        if not isinstance(level, Real) or not np.isfinite(float(level)):
            raise InputError(f"a target is a number, a number for each size, or 'size'; not {level!r}")
    return sizes.map(by_size).to_numpy(np.float64)


def at_levels(runs: Runs, levels: Floats) -> Runs:
    """Runs whose effort is the first at which their trace reached their level, or else all that they spent.

    The whole length of a run stays in `total_evaluations` and `total_seconds`, for the next target.
    """
    table, traces = runs.table.copy(), runs.traces
    if (table["target"] == levels).all():
        return runs
    sign = -1 if runs.maximise else 1
    is_error = (table["status"] == "error").to_numpy()
    is_untraced = ~table.index.isin(traces.index) & ~is_error
    if (is_untraced & table["success"] & table["value"].isna()).any():
        raise InputError("these runs have no values, so no target applies to them; leave the target out")
    ended_within = is_untraced & (sign * table["value"] <= sign * levels).to_numpy()
    if (ended_within & (sign * table["target"] < sign * levels)).any():
        raise InputError("these runs have no traces to show when they passed an easier target; leave it out")

    hits = traces[
        (sign * traces["value"].to_numpy() <= sign * levels[traces.index]) & ~is_error[traces.index]
    ]
    hits = hits[~hits.index.duplicated()]
    for variable in VARIABLES:
        total = table.get(f"total_{variable}", table[variable]).fillna(table[variable])
        if len(traces) and total.notna().any():
            table[f"total_{variable}"] = total
        table[variable] = total.mask(table.index.isin(hits.index), hits[variable])
    table["target"] = levels
    table["success"] = table.index.isin(hits.index) | ended_within
    table["status"] = table["status"].replace("success", "limit").mask(table["success"], "success")
    return runs.with_tables(table, traces)
