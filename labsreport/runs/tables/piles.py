"""Timeouts that a table writes as plain numbers. They show as a pile at the largest effort."""

from decimal import ROUND_DOWN, Context

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES, Flags, Floats
from labsreport.runs.endings import NEAR_LIMIT
from labsreport.runs.tables.options import TableOptions, cutoff_option
from labsreport.runs.tables.words import Said

_CASE = ["solver", "size", "instance"]
_FEWEST = 3
_NEAR_TOP = 0.5  # of the longest effort: no shorter run bears on a pile
_WIDTH = 0.05  # of a pile, at most
_FINEST = 2e-5  # of a pile's width, for efforts that are equal
_WELL_BELOW = 0.8  # the efforts between this share of the pile and the pile show how dense runs are there
_CHANCE = 1e-5  # that a table with no timeouts has such a pile
_ROUND_ODDS = 30  # for a limit, if the pile is at a number such as 5000 or 3600
_ROUNDED_DOWN = Context(4, ROUND_DOWN)  # for a limit that a user must type


def settle_piles(table: pd.DataFrame, options: TableOptions) -> list[str]:
    """Unmarked runs that pile up just short of their limit met it. Any other such pile is asked about."""
    is_judged = options.has_target or (table["value"].notna() & table["target"].notna()).all()
    if is_judged or options.cutoff == np.inf or not (table["said"] == Said.FINISHED).any():
        return []
    notes = []
    for variable in VARIABLES:
        if table[variable].isna().all() or not (piled := _piled(table, variable)).any():
            continue
        limit = table[f"max_{variable}"]
        at_limit = (table[variable] >= NEAR_LIMIT * limit).to_numpy()
        # A stated limit that no run comes near may be wrong. One that some meet is believed.
        is_explained = at_limit | (limit.notna().to_numpy() & at_limit.any())
        if (piled & ~is_explained).any():
            raise _question(table[variable][piled & ~is_explained], variable)
        if count := (piled & at_limit).sum():
            table.loc[piled & at_limit, "said"] = Said.LIMIT.value
            notes.append(f"{count:,} runs pile up just short of their limit: counted as stopped by it.")
    return notes


def _piled(table: pd.DataFrame, variable: str) -> Flags:
    """The runs that nothing marks as failed, in a pile of the table, of a solver, or of one of its sizes."""
    efforts = table[variable].where(table["said"] == Said.FINISHED).to_numpy()
    solvers, sizes = (pd.factorize(table[name])[0] for name in ("solver", "size"))
    piled, tried = np.zeros(len(table), bool), 0
    for keys in (np.zeros(len(table), np.int8), solvers, solvers * (sizes.max() + 1) + sizes):
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        if len(groups) == tried:
            continue
        tried = len(groups)
        for rows in groups:
            own = efforts[rows]
            near_top = own[own > _NEAR_TOP * np.fmax.reduce(own)]
            floor = _pile_floor(near_top, _CHANCE / len(groups)) if len(near_top) >= _FEWEST else None
            if floor and _is_doubtful(table[_CASE].take(rows).assign(effort=own), floor):
                piled[rows[own >= floor]] = True
    return piled


def _pile_floor(efforts: Floats, chance: float) -> float | None:
    """The least effort of a pile at the top of these, unless it could be there by `chance`.

    Each of the longest efforts is tried as the pile's floor. The score is a bound on the binomial chance
    that so many of the runs nearby fall into so narrow a band.
    """
    ordered = np.sort(efforts)[::-1]
    count = np.arange(len(ordered))
    top = ordered[count // 10]  # a few runs are slow to die
    inside = count - count // 10
    nearby = np.searchsorted(-ordered, -_WELL_BELOW * ordered, side="right")
    band = np.maximum(top / ordered - 1, _FINEST) / (1 - _WELL_BELOW)
    score = inside * np.log(np.e * nearby * band / np.maximum(inside, 1))
    ends_tie = np.append(ordered[1:] < ordered[:-1], True)
    score[(count < _FEWEST - 1) | (top > (1 + _WIDTH) * ordered) | ~ends_tie] = 0
    last = int(score.argmin())
    if score[last] > np.log(chance * _ROUND_ODDS if _is_round(ordered[last]) else chance):
        return None
    # The densest part of a pile scores best. Its stragglers lie no further below than that part is wide.
    return float(ordered[ordered >= 2 * ordered[last] - top[last]].min())


def _is_round(effort: float) -> bool:
    """Whether it is close to a number of seconds, minutes or hours that has one significant digit."""
    return any(abs(float(f"{effort / unit:.0e}") * unit / effort - 1) < _WIDTH / 10 for unit in (1, 60, 3600))


def _is_doubtful(runs: pd.DataFrame, floor: float) -> bool:
    """Whether a pile has no plainer cause: a coarse clock, or repeated timings of one deterministic case."""
    is_piled, is_low = runs["effort"] >= floor, runs["effort"] < _WELL_BELOW * floor
    ties = runs["effort"][runs["effort"] < floor].value_counts().sort_index().tail(3)
    if not is_low.any() or (ties.max() > 1 and is_piled.sum() <= 2 * ties.max() + 2):
        return False
    piled_cases = runs.loc[is_piled, _CASE].drop_duplicates()
    if len(piled_cases.merge(runs.loc[is_low, _CASE].drop_duplicates())):  # the same case can end sooner
        return True
    problems, efforts = len(piled_cases[_CASE[1:]].drop_duplicates()), runs["effort"][is_piled]
    is_unrepeated = len(efforts) <= 2 * len(piled_cases)
    return problems > 1 and (is_unrepeated or efforts.median() <= floor * (1 + _WIDTH / 50))


def _question(efforts: "pd.Series[float]", variable: str) -> InputError:
    if efforts.min() < _WELL_BELOW * efforts.quantile(0.9):
        mend = f"add a column max_{variable} with each run's limit"
    elif efforts.nunique() == 1:  # it may be a penalty, as PAR2 is
        mend = f"give {cutoff_option(variable, efforts.min())}, or their limit if that is less"
    else:
        mend = f"give {cutoff_option(variable, float(_ROUNDED_DOWN.create_decimal(str(efforts.min()))))}"
    return InputError(
        f"{len(efforts):,} runs pile up at the largest effort ({efforts.median():,.6g} {variable}), and "
        f"nothing marks them as failed; if they timed out, {mend}; if they succeeded, --cutoff inf"
    )
