"""How each run of a table ended, and the effort that it spent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError, positive_number
from labsreport.runs import cells
from labsreport.runs.cells import STATUSES, Flags, Floats
from labsreport.runs.columns import VARIABLES, seconds_per_unit

Cutoff = float | Mapping[str, float] | None
Given = Mapping[str, "pd.Series[Any]"]

SUCCESS, LIMIT = STATUSES.index("success"), STATUSES.index("limit")
_STATUS_CODES = {word: STATUSES.index(status) for word, status in cells.STATUS_WORDS.items()}


def settle_outcomes(given: Given, solvers: "pd.Series[str]", missed: Flags, cutoff: Cutoff) -> dict[str, Any]:
    """The columns success, status, evaluations, seconds and their limits.

    `given` holds the user's column for each role; `missed` marks the runs whose value is short of the target.
    """
    spent, said = {}, {}
    for variable in VARIABLES:
        if variable in given:
            spent[variable], said[variable] = cells.efforts(given[variable])
            spent[variable] *= _unit(given, variable)
    gaps = _gaps(spent, solvers)
    limits = _limits(given, gaps, cutoff)

    stated = _stated_status(given)
    status = np.maximum.reduce(list(said.values()))
    if stated is None:
        for variable, effort in spent.items():
            status[(status == SUCCESS) & (gaps[variable] | (effort >= limits[variable]) | missed)] = LIMIT
    else:
        for variable in spent:
            conflict = (stated == SUCCESS) & (said[variable] != SUCCESS)
            cells.refuse(given[variable], conflict, "marks a failure, but the row says success; correct one")
        status = np.maximum(status, stated)

    no_effort = np.isnan(list(spent.values())).all(axis=0)
    for variable, effort in spent.items():
        cells.refuse(
            given[variable], no_effort & (status == SUCCESS), "is no effort for a success; fill it in"
        )
        # Where the row states its failure and its other effort, an empty cell is only a missing measurement.
        timed_out = gaps[variable] & (status == LIMIT)
        if stated is not None and cutoff is None:
            timed_out &= no_effort | (said[variable] == LIMIT)
        effort[timed_out] = limits[variable][timed_out]
        if cutoff is not None:  # a penalty, such as ten times the cutoff, is not effort that was spent
            np.fmin(effort, limits[variable], out=effort, where=(status == LIMIT) & ~np.isnan(effort))
        if all(np.isnan(limit[timed_out]).all() for limit in limits.values()):
            _ask_for_cutoff(given[variable], timed_out, variable)
    for variable in spent:
        _ask_for_cutoff(
            given[variable], np.isnan(list(spent.values())).all(axis=0) & (status == LIMIT), variable
        )

    return {
        "success": status == SUCCESS,
        "status": pd.Index(STATUSES, dtype=str).take(status),
        **{variable: spent.get(variable, np.nan) for variable in VARIABLES},
        **{f"max_{variable}": limits[variable] for variable in VARIABLES},
    }


def _ask_for_cutoff(column: "pd.Series[Any]", unknown: Flags, variable: str) -> None:
    cells.refuse(
        column,
        unknown,
        f"marks a run that failed ({unknown.sum():,} in all), but not when it was stopped; "
        f"give the limit in {variable} with --cutoff (in Python, cutoff=)",
    )


def _unit(given: Given, role: str) -> float:
    return seconds_per_unit(given[role].name) if role.endswith("seconds") else 1.0


def _gaps(spent: Mapping[str, Floats], solvers: "pd.Series[str]") -> dict[str, Flags]:
    """The cells without a number, leaving out an effort that a solver never records beside one it does."""
    empty = pd.DataFrame(spent).isna()
    if empty.any(axis=None):
        unrecorded = empty.groupby(solvers).transform("all")
        empty &= ~unrecorded | unrecorded.all(axis=1).to_numpy()[:, None]
    return {variable: empty[variable].to_numpy() for variable in spent}


def _limits(given: Given, gaps: Mapping[str, Flags], cutoff: Cutoff) -> dict[str, Floats]:
    """Each run's limit on each variable: from the table, else from `cutoff`, else NaN."""
    rows = len(given["size"])
    limits = {}
    for variable in VARIABLES:
        role = f"max_{variable}"
        limits[variable] = (
            _read_limit(given[role]) * _unit(given, role) if role in given else np.full(rows, np.nan)
        )

    # A limit with no unit belongs to the only effort that is recorded, or to the only one with gaps.
    candidates = list(gaps) if len(gaps) == 1 else [variable for variable in gaps if gaps[variable].any()]
    if "cutoff" in given and len(candidates) == 1:
        column = _read_limit(given["cutoff"]) * _unit(given, candidates[0])
        np.copyto(limits[candidates[0]], column, where=np.isnan(limits[candidates[0]]))
    if cutoff is not None and not isinstance(cutoff, Mapping):
        if len(candidates) != 1:
            raise InputError(
                "the cutoff could be in evaluations or in seconds; say which, as in "
                f"--cutoff seconds={cutoff} (in Python, cutoff={{'seconds': {cutoff}}})"
            )
        cutoff = {candidates[0]: cutoff}
    for variable, limit in (cutoff or {}).items():
        if variable not in VARIABLES:
            raise InputError(f"a cutoff is in evaluations or seconds, not in {variable!r}")
        limits[variable][np.isnan(limits[variable])] = positive_number("the cutoff", limit)
    return limits


def _read_limit(column: "pd.Series[Any]") -> Floats:
    limit = cells.numbers(column)
    return np.where((limit > 0) & (limit < np.inf), limit, np.nan)  # 0, -1 and inf all stand for "no limit"


def _stated_status(given: Given) -> NDArray[np.int8] | None:
    """Each run's index in STATUSES, if the table has a column that tells."""
    truth = {word: SUCCESS if is_true else LIMIT for word, is_true in cells.TRUTH_WORDS.items()}
    yes_or_no = "is neither true nor false; write 1 or 0"
    stated = []
    if "status" in given:
        stated.append(
            cells.look_up(given["status"], _STATUS_CODES, f"is no status; write one of {', '.join(STATUSES)}")
        )
    if "success" in given:
        stated.append(cells.look_up(given["success"], truth | _STATUS_CODES, yes_or_no))
    if "censored" in given:
        opposite = {word: LIMIT - code for word, code in truth.items()}
        stated.append(cells.look_up(given["censored"], opposite | {"": SUCCESS}, yes_or_no))
    if "status" in given and "success" in given:
        conflict = (stated[0] != SUCCESS) & (stated[1] == SUCCESS)
        cells.refuse(given["status"], conflict, "marks a failure, but the row says success; correct one")
    return np.maximum.reduce(stated) if stated else None
