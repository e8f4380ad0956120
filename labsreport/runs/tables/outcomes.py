"""How each run of a table ended, and the effort that it spent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError, positive_number
from labsreport.runs.columns import STATUSES, VARIABLES, Flags, Floats
from labsreport.runs.tables import cells
from labsreport.runs.tables.roles import seconds_per_unit

Cutoff = float | Mapping[str, float] | None
Given = Mapping[str, "pd.Series[Any]"]

SUCCESS, LIMIT = STATUSES.index("success"), STATUSES.index("limit")
_STATUS_CODES = {word: STATUSES.index(status) for word, status in cells.STATUS_WORDS.items()}
_CONTRADICTION = "marks a failure, but the row says success; correct one"


def settle_outcomes(given: Given, solvers: "pd.Series[str]", missed: Flags, cutoff: Cutoff) -> dict[str, Any]:
    """The columns success, status, evaluations, seconds and their limits.

    `given` holds the user's column for each role; `missed` marks the runs whose value is short of the target.
    """
    spent, said = {}, {}
    for variable in VARIABLES:
        if variable in given:
            spent[variable], said[variable] = cells.efforts(given[variable])
            spent[variable] *= _unit(given, variable)
    gaps = _gaps(spent, said, solvers)
    stated = _stated_status(given)
    limits = _limits(given, spent, gaps, cutoff, decides_status=stated is None)

    status = np.maximum.reduce(list(said.values()))
    for variable, effort in spent.items():
        if stated is None:
            status[(status == SUCCESS) & (gaps[variable] | (effort >= limits[variable]) | missed)] = LIMIT
        else:
            cells.refuse(given[variable], (stated == SUCCESS) & (said[variable] != SUCCESS), _CONTRADICTION)
            status = np.maximum(status, stated)

    stopped = status == LIMIT
    has_no_effort = np.isnan(list(spent.values())).all(axis=0)
    has_no_limit = np.isnan([limits[variable] for variable in spent]).all(axis=0)
    for variable, effort in spent.items():
        column = given[variable]
        cells.refuse(
            column,
            gaps[variable] & has_no_effort & (status == SUCCESS),
            "is no effort for a success; fill it in",
        )
        timed_out = gaps[variable] & stopped
        if stated is not None and cutoff is None:
            # Where the row states its failure and its other effort, an empty cell is a missing measurement.
            timed_out &= has_no_effort | (said[variable] == LIMIT)
        unknown = timed_out & has_no_limit
        cells.refuse(
            column,
            unknown,
            f"marks a run that failed ({unknown.sum():,} in all), but not when it was stopped; "
            f"give the limit in {variable} with --cutoff (in Python, cutoff=)",
        )
        # A score far above the limit, such as PAR10's ten times the cutoff, is not effort that was spent.
        is_penalty = stopped & (effort / 2 >= limits[variable]) & (stated is None or cutoff is not None)
        np.copyto(effort, limits[variable], where=timed_out | is_penalty)

    return {
        "success": status == SUCCESS,
        "status": pd.Index(STATUSES, dtype=str).take(status),
        **{variable: spent.get(variable, np.nan) for variable in VARIABLES},
        **{f"max_{variable}": limits[variable] for variable in VARIABLES},
    }


def _unit(given: Given, role: str) -> float:
    return seconds_per_unit(given[role].name) if role.endswith("seconds") else 1.0


def _gaps(
    spent: Mapping[str, Floats], said: Mapping[str, Any], solvers: "pd.Series[str]"
) -> dict[str, Flags]:
    """The cells without a number, leaving out an effort that a solver never records beside one it does."""
    gaps = pd.DataFrame(spent).isna()
    if gaps.any(axis=None):
        unrecorded = (gaps & (pd.DataFrame(said) == SUCCESS)).groupby(solvers).transform("all")
        gaps &= ~unrecorded | unrecorded.all(axis=1).to_numpy()[:, None]
    return {variable: gaps[variable].to_numpy() for variable in spent}


def _limits(
    given: Given, spent: Mapping[str, Floats], gaps: Mapping[str, Flags], cutoff: Cutoff, decides_status: bool
) -> dict[str, Floats]:
    """Each run's limit on each variable: from the table, else from `cutoff`, else NaN."""
    limits = {variable: np.full(len(next(iter(spent.values()))), np.nan) for variable in VARIABLES}
    for variable in VARIABLES:
        if (role := f"max_{variable}") in given:
            limits[variable] = _read_limit(given[role]) * _unit(given, role)

    # A limit with no unit belongs to the only effort with gaps, or else to the only one that is recorded.
    owners = [name for name in spent if gaps[name].any()] or [
        name for name in spent if not np.isnan(spent[name]).all()
    ]
    if "cutoff" in given and len(owners) == 1:
        column = _read_limit(given["cutoff"]) * _unit(given, owners[0])
        np.copyto(limits[owners[0]], column, where=np.isnan(limits[owners[0]]))
    elif "cutoff" in given and owners and decides_status:
        name = given["cutoff"].name
        raise InputError(
            f"the column {name!r} could limit evaluations or seconds; "
            f"say which with --column max_seconds={name} or --column max_evaluations={name}"
        )
    if cutoff is not None and not isinstance(cutoff, Mapping):
        if len(owners) > 1:
            raise InputError(
                "the cutoff could be in evaluations or in seconds; say which, as in "
                f"--cutoff seconds={cutoff} (in Python, cutoff={{'seconds': {cutoff}}})"
            )
        cutoff = dict.fromkeys(owners, cutoff)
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
    untruth = {word: LIMIT if is_true else SUCCESS for word, is_true in cells.TRUTH_WORDS.items()}
    yes_or_no = "is neither true nor false; write 1 or 0"
    readers = {
        "status": (_STATUS_CODES, f"is no status; write one of {', '.join(STATUSES)}"),
        "success": (truth | _STATUS_CODES, yes_or_no),
        "censored": (untruth | {"": SUCCESS}, yes_or_no),
    }
    stated = {role: cells.look_up(given[role], *reader) for role, reader in readers.items() if role in given}
    if "status" in stated and "success" in stated:
        cells.refuse(
            given["status"], (stated["status"] != SUCCESS) & (stated["success"] == SUCCESS), _CONTRADICTION
        )
    return np.maximum.reduce(list(stated.values())) if stated else None
