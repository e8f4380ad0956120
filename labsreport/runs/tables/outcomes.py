"""What a table says of how each run ended, and of the effort that it spent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import abridged
from labsreport.runs.columns import VARIABLES, Flags, Floats
from labsreport.runs.endings import NEAR_LIMIT
from labsreport.runs.tables import cells
from labsreport.runs.tables.limits import Given, stated_limits
from labsreport.runs.tables.options import TableOptions, pair_option
from labsreport.runs.tables.roles import OUTCOME_ROLES
from labsreport.runs.tables.units import unit_of
from labsreport.runs.tables.words import UNKNOWN, Said, Sayings, own_words, read_words
from labsreport.runs.targets import reaches

_CONTRADICTION = "marks a failure, but the row says success; correct one"


def read_outcomes(given: Given, table: pd.DataFrame, options: TableOptions) -> dict[str, Any]:
    """The efforts, their limits, and what is `said` of each run. `table` has its solver, value and target."""
    own = own_words(options.statuses)
    spent, marks = {}, {}
    for variable in VARIABLES:
        if variable in given:
            spent[variable], marks[variable] = cells.efforts(given[variable], own)
    if "seconds" in given:
        spent["seconds"] *= unit_of(given["seconds"].name, options.units) or 1.0
    gaps = _gaps(spent, marks, table["solver"])
    is_stated = not given.keys().isdisjoint(OUTCOME_ROLES)
    stated = _stated(given, own) if is_stated else np.zeros(len(table), np.int8)
    for variable, mark in marks.items():
        cells.refuse(given[variable], (stated == Said.SUCCESS) & (mark >= Said.FAILED), _CONTRADICTION)
    said = np.maximum.reduce([stated, *marks.values()])

    # A limit with no unit belongs to the only effort with gaps, or else to the only one that is recorded.
    recorded = [name for name in spent if not np.isnan(spent[name]).all()]
    owners = [name for name in spent if gaps[name].any()] or recorded
    limits = stated_limits(given, spent, owners, options, is_needed=not is_stated)

    has_no_effort = np.isnan(list(spent.values())).all(axis=0)
    has_no_limit = np.isnan([limits[variable] for variable in spent]).all(axis=0)
    _judge(said, table, spent, limits, options.maximise)
    for variable, effort in spent.items():
        timed_out = gaps[variable] & (said != Said.SUCCESS) & (said <= Said.LIMIT)
        if is_stated and options.cutoff is None:
            # Where the row states its ending and its other effort, an empty cell is a missing measurement.
            timed_out &= has_no_effort | (marks[variable] >= Said.FAILED)
        column, unknown = given[variable], timed_out & has_no_limit
        cells.refuse(
            column,
            gaps[variable] & has_no_effort & (said == Said.SUCCESS),
            "is no effort for a success; fill it in",
        )
        cells.refuse(
            column,
            unknown,
            f"marks a run that failed ({unknown.sum():,} in all), but not when it was stopped; "
            f"give the limit in {variable} with --cutoff (in Python, cutoff=)",
        )
        said[timed_out] = Said.LIMIT
        # A score far above the limit, such as PAR10's ten times the cutoff, is not effort that was spent.
        is_penalty = np.isin(said, [Said.FAILED, Said.LIMIT]) & (effort / 2 >= limits[variable])
        if (
            is_stated and options.cutoff is None
        ):  # a run can overshoot its limit, but not by an exact multiple
            is_penalty &= effort % limits[variable] == 0
        np.copyto(effort, limits[variable], where=timed_out | is_penalty)

    return {
        "said": said,
        **{variable: spent.get(variable, np.nan) for variable in VARIABLES},
        **{f"max_{variable}": limits[variable] for variable in VARIABLES},
    }


def _judge(
    said: Sayings,
    table: pd.DataFrame,
    spent: Mapping[str, Floats],
    limits: Mapping[str, Floats],
    maximise: bool,
) -> None:
    """Where the table leaves a run's ending open, its value and its limit tell."""
    value, target = table["value"].to_numpy(), table["target"].to_numpy()
    is_open = said == Said.FINISHED
    reached = reaches(value, target, maximise)
    said[is_open & ~np.isnan(value) & ~np.isnan(target) & ~reached] = Said.FAILED
    for variable, effort in spent.items():
        limit = limits[variable]
        is_fixed_budget = np.isnan(target).all() and (~np.isnan(value) & (effort >= NEAR_LIMIT * limit)).all()
        is_over = np.where(reached, effort > limit, effort >= limit)
        if not is_fixed_budget:
            said[(said == Said.FINISHED) & is_over] = Said.LIMIT


def _gaps(
    spent: Mapping[str, Floats], marks: Mapping[str, Sayings], solvers: "pd.Series[str]"
) -> dict[str, Flags]:
    """The cells without a number, leaving out an effort that a solver never records beside one it does."""
    gaps = pd.DataFrame(spent).isna()
    if gaps.any(axis=None):
        unrecorded = (gaps & (pd.DataFrame(marks) == Said.FINISHED)).groupby(solvers).transform("all")
        gaps &= ~unrecorded | unrecorded.all(axis=1).to_numpy()[:, None]
    return {variable: gaps[variable].to_numpy() for variable in spent}


def _stated(given: Given, own: Mapping[str, int]) -> Sayings:
    """What the columns that are there to tell how runs ended say, together."""
    stated = {role: read_words(given[role], role, own) for role in OUTCOME_ROLES if role in given}
    if "exit_code" in stated and len(stated) > 1:  # the others know better what its codes mean
        del stated["exit_code"]
    for role, said in stated.items():
        if unknown := [str(cell) for cell in cells.labels(given[role][said == UNKNOWN]).unique()]:
            others = (
                f" (nor is {abridged([repr(each) for each in unknown[1:]], most=8)})" if unknown[1:] else ""
            )
            cells.refuse(
                given[role],
                said == UNKNOWN,
                f"is no status that is known{others}; say whether it is success, limit, stuck, error or just "
                f"failed, with {pair_option('--status', 'statuses', unknown[0], 'KIND')}",
            )
    if "status" in stated and "success" in stated:
        disagree = (stated["status"] >= Said.FAILED) & (stated["success"] == Said.SUCCESS)
        cells.refuse(given["status"], disagree, _CONTRADICTION)
    return np.asarray(np.maximum.reduce(list(stated.values())))
