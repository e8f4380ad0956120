"""What ended a failed run, where its source says only that it failed.

A limit must be stated or evident. It is evident where failures pile up at one effort that the successes
stay below. Any other failure ended by itself: it gave up, or it was a shot of fixed length.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.runs.columns import VARIABLES, Flags, Floats

GroupNumbers = NDArray[np.int32]

FAILED = "failed"  # the status of a run until `decide_endings` makes it limit or stuck
NEAR_LIMIT = 0.9  # a limit on wall time can stop a run this far short of it in processor time

# Where one limit may hold, widest first, and how far from their middle its failures may lie. A solver that
# gives up after a set amount of work piles up loosely too, so a limit of its own must show more sharply.
_SCOPES: dict[tuple[str, ...], float] = {
    (): 0.05,
    ("solver",): 0.02,
    ("size",): 0.05,
    ("solver", "size"): 0.02,
    ("size", "instance"): 0.02,
    ("solver", "size", "instance"): 0.02,
}
_PILE = 3  # failures; two will do if they differ by no more than _TIE
_TIE = 0.005
_LARGE_PILE = 8
_NEARLY_ALL = 0.9
_SHOT_SHARE = 1 / 3  # of successes as long as the failures: about 3/4 for shots, and none under a limit


@dataclass(frozen=True)
class _Keys:
    """For each run, whether it succeeded, and the number of its group in each scope."""

    success: Flags
    groups: dict[tuple[str, ...], GroupNumbers]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "_Keys":
        codes = {name: pd.factorize(table[name])[0] for name in ("solver", "size", "instance")}
        groups: dict[tuple[str, ...], GroupNumbers] = {(): np.zeros(len(table), np.int32)}
        for scope in list(_SCOPES)[1:]:
            wider, last = groups[scope[:-1]], codes[scope[-1]]
            if not last.any():
                groups[scope] = wider
            else:
                groups[scope] = pd.factorize(last * len(table) + wider)[0].astype(np.int32)
        return cls(success=(table["status"] == "success").to_numpy(), groups=groups)


def decide_endings(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with every FAILED status decided and every evident limit filled in, and notes that say so.

    >>> table = pd.DataFrame({"solver": "a", "size": 9, "instance": "", "seconds": [8, 3, 60, 60.1]})
    >>> table["status"] = ["success", "failed", "failed", "failed"]
    >>> decide_endings(table)[0]["status"].tolist()
    ['success', 'stuck', 'limit', 'limit']
    """
    undecided, stopped = (table["status"].isin([status]).to_numpy() for status in (FAILED, "limit"))
    if not (undecided | stopped).any():
        return table, []
    efforts = {name: table[name].to_numpy() for name in VARIABLES if name in table and table[name].count()}
    stated = {name: np.asarray(table.get(f"max_{name}", np.full(len(table), np.nan))) for name in efforts}
    at_stated, has_stated, is_shot = np.zeros((3, len(table)), bool)
    for name, effort in efforts.items():
        at_stated |= effort >= NEAR_LIMIT * stated[name]
        has_stated |= ~np.isnan(stated[name])

    keys, at_limit, limits, notes = _Keys.of(table), at_stated.copy(), {}, []
    for name, effort in efforts.items():
        unlimited = np.isnan(stated[name])
        evident = _evident_limits(keys, effort, (undecided | stopped) & unlimited & ~at_limit)
        limit = np.where(unlimited, evident, stated[name])
        met = effort >= NEAR_LIMIT * limit
        shots = _of_shot_solvers(keys, effort / limit, met & undecided)
        if (piled := limit[met & undecided & ~at_limit & ~shots]).size:
            notes.append(_pile_note(piled, name))
        at_limit |= met
        is_shot |= shots
        limit[shots & unlimited] = np.nan
        if len(efforts) == 1:  # a run that is said to have met a limit shows where it was
            np.copyto(limit, effort, where=stopped & unlimited & ~met)
        limits[f"max_{name}"] = limit

    stuck = undecided & (is_shot | ~at_limit)
    stuck_note = "counted as stuck, which more time would not help."
    reasons = {
        f"took as long as the successes, as shots of a fixed length do: {stuck_note}": is_shot,
        f"ended well short of the stated limit: {stuck_note}": ~is_shot & has_stated,
        f"ended with no limit stated or in sight: {stuck_note} If limits stopped them, say so with "
        "--cutoff, or with --status WORD=limit.": ~is_shot & ~has_stated,
    }
    for reason, applies in reasons.items():
        if count := (stuck & applies).sum():
            notes.append(f"{_failed_runs(count)} {reason}")
    return table.assign(status=table["status"].mask(undecided, "limit").mask(stuck, "stuck"), **limits), notes


def _evident_limits(keys: _Keys, effort: Floats, unexplained: Flags) -> Floats:
    """Each run's evident limit, or NaN. `unexplained` marks the failures that may show one."""
    limits, rows = np.full(len(effort), np.nan), np.flatnonzero(unexplained & (effort > 0))
    successes = np.where(keys.success & (effort >= 0), effort, -np.inf)
    for scope, tolerance in _SCOPES.items():
        if not len(rows):
            break
        groups = keys.groups[scope]
        if scope[-1:] == ("instance",) and groups is keys.groups[scope[:-1]]:
            continue
        longest = np.full(groups.max() + 1, -np.inf)
        np.maximum.at(longest, groups, successes)
        failures, group, solver = effort[rows], groups[rows], keys.groups["solver",][rows]
        is_late = failures >= NEAR_LIMIT * longest[group]
        level = _quantiles(failures[is_late], group[is_late], len(longest), 0.5)[group]
        offset = failures / level - 1
        late, near = _count(is_late, group), _count(np.abs(offset) <= tolerance, group)
        below = _count((offset < -tolerance) & (offset > -6 * tolerance), group)
        is_pile = (near >= _PILE) | (_count(np.abs(offset) <= _TIE, group) >= 2)
        is_pile &= (2 * near > late) & (near > 2 * below)
        of_solver = np.bincount(solver)[solver]
        # Among many groups a few runs come close by chance, so small piles must be the rule for the solver.
        if "size" in scope:
            is_rule = 2 * _count(is_pile & is_late, solver) >= of_solver
            is_pile &= is_rule | (near >= _LARGE_PILE) | (_count(offset == 0, group) >= 2)
        # One failure makes no pile. But if a solver's all come after its successes, they were stopped.
        if "solver" in scope:
            is_last = (late == 1) & (longest[group] >= 0) & (level > longest[group])
            is_pile |= is_last & (_count((is_last | is_pile) & is_late, solver) >= _NEARLY_ALL * of_solver)
        found = np.full(len(longest), np.nan)
        found[group[is_pile]] = level[is_pile]
        np.copyto(limits, found[groups], where=~np.isnan(found[groups]) & ~unexplained)
        limits[rows[is_pile]] = level[is_pile]
        rows = rows[~(is_pile & (np.abs(offset) <= 1 - NEAR_LIMIT))]
    return limits


def _of_shot_solvers(keys: _Keys, used: Floats, at_limit: Flags) -> Flags:
    """The runs of each solver whose successes use as much of a limit as the failures that seem to meet it."""
    if not at_limit.any():
        return at_limit
    solver, group = keys.groups["solver",], keys.groups["solver", "size"]
    lower_quartile = _quantiles(used[at_limit], group[at_limit], group.max() + 1, 0.25)[group]
    is_known = keys.success & ~np.isnan(lower_quartile)
    return _count(is_known & (used >= lower_quartile), solver) > _SHOT_SHARE * _count(is_known, solver)


def _count(flags: Flags, group: GroupNumbers) -> Floats:
    """For each run, how many in its group have the flag."""
    return np.bincount(group, flags).astype(np.float64)[group]


def _quantiles(values: Floats, group: GroupNumbers, groups: int, level: float) -> Floats:
    """The quantile of each group's values, or NaN."""
    found, quantiles = pd.Series(values).groupby(group).quantile(level), np.full(groups, np.nan)
    quantiles[found.index] = found
    return quantiles


def _pile_note(limits: Floats, variable: str) -> str:
    low, high = f"{limits.min():,.4g}", f"{limits.max():,.4g}"
    where = f"a limit of {low}" if low == high else f"limits from {low} to {high}"
    return f"{_failed_runs(len(limits))} evidently met {where} {variable}: counted as censored there."


def _failed_runs(count: int) -> str:
    return "1 failed run" if count == 1 else f"{count:,} failed runs"
