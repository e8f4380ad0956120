"""The limits that a table, or its user, states."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError, positive_number
from labsreport.runs.columns import VARIABLES, Floats
from labsreport.runs.endings import NEAR_LIMIT
from labsreport.runs.tables import cells
from labsreport.runs.tables.options import TableOptions, cutoff_option
from labsreport.runs.tables.units import unit_of, unit_question

Given = Mapping[str, "pd.Series[Any]"]  # the user's column for each role


def stated_limits(
    given: Given, spent: Mapping[str, Floats], owners: list[str], options: TableOptions, is_needed: bool
) -> dict[str, Floats]:
    """Each run's limit on each variable: from the table, else from the cutoff, else NaN.

    `owners` are the variables that a limit with no unit could belong to. If `is_needed`, that must be clear.
    """
    limits = {variable: np.full(len(next(iter(spent.values()))), np.nan) for variable in VARIABLES}
    columns = {variable: given[f"max_{variable}"] for variable in VARIABLES if f"max_{variable}" in given}
    if "cutoff" in given and len(owners) == 1:
        columns.setdefault(owners[0], given["cutoff"])
    elif "cutoff" in given and owners and is_needed:
        name = given["cutoff"].name
        raise InputError(
            f"the column {name!r} could limit evaluations or seconds; "
            f"say which with --column max_seconds={name} or --column max_evaluations={name}"
        )
    time_unit = (unit_of(given["seconds"].name, options.units) if "seconds" in given else None) or 1.0
    longest = float(np.fmax.reduce(spent.get("seconds", []), initial=0.0))
    for variable, column in columns.items():
        limit = cells.numbers(column)
        limit[~((limit > 0) & (limit < np.inf))] = np.nan  # 0, -1 and inf all stand for "no limit"
        if variable == "seconds" and not np.isnan(limit).all():
            unit = unit_of(column.name, options.units)
            limit *= unit or _evident_unit(column.name, np.nanmax(limit), longest, time_unit)
        limits[variable] = limit

    for variable, cutoff in _cutoffs(options, owners, longest, time_unit).items():
        limits[variable][np.isnan(limits[variable])] = cutoff
    if "seconds" in given and (penalised := re.fullmatch(r"par\W?(\d+)", str(given["seconds"].name).lower())):
        cutoff = longest / max(1, int(penalised[1]))
        scores = spent["seconds"]
        if not ((scores > cutoff / NEAR_LIMIT) & (scores < longest)).any():
            limits["seconds"][np.isnan(limits["seconds"])] = cutoff
    return limits


def _evident_unit(header: object, limit: float, longest: float, time_unit: float) -> float:
    """A limit that names no unit is in seconds or in that of the times. The longest run may show which."""
    fitting = [unit for unit in {1.0, time_unit} if NEAR_LIMIT <= longest / (limit * unit) <= 1 / NEAR_LIMIT]
    if time_unit != 1 and len(fitting) != 1:
        raise unit_question(header, "could be seconds, or that of the times")
    return fitting[0] if fitting else 1.0


def _cutoffs(options: TableOptions, owners: list[str], longest: float, time_unit: float) -> dict[str, float]:
    cutoff = options.cutoff
    if cutoff is None or cutoff == np.inf:
        return {}
    if not isinstance(cutoff, Mapping):
        number = positive_number("the cutoff", cutoff)
        if len(owners) > 1:
            raise InputError(
                "the cutoff could be in evaluations or in seconds; "
                f"say which, as in {cutoff_option('seconds', number)}"
            )
        fits_seconds = NEAR_LIMIT <= longest / number <= 1 / NEAR_LIMIT
        if (
            owners == ["seconds"]
            and time_unit != 1
            and longest * NEAR_LIMIT <= number * time_unit
            and not fits_seconds
        ):
            raise InputError(
                f"the cutoff {number:g} could be in seconds, or in the unit of the times; "
                f"give it in seconds, as in {cutoff_option('seconds', round(number * time_unit, 9))}"
            )
        return dict.fromkeys(owners, number)
    for variable in cutoff.keys() - set(VARIABLES):
        raise InputError(f"a cutoff is in evaluations or seconds, not in {variable!r}")
    return {variable: positive_number("the cutoff", limit) for variable, limit in cutoff.items()}
