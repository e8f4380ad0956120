"""What ended a failed run, where its source says only that it failed.

A limit must be stated or evident. It is evident where failures pile up at one effort that the successes
stay below. Any other failure ended by itself: it gave up, or it was a shot of fixed length.
"""

import numpy as np
import pandas as pd

from labsreport.runs.columns import VARIABLES, Flags

FAILED = "failed"  # the status of a run until `decide_endings` makes it limit or stuck
NEAR_LIMIT = 0.9  # a limit on wall time can stop a run this far short of it in processor time

# Where one limit may hold, from the widest scope to the narrowest. A solver that gives up after a set amount
# of work also piles up loosely, so its own limit must show more sharply than one that stops every solver.
_SCOPES = (
    ([], 0.05),
    (["solver"], 0.02),
    (["size"], 0.05),
    (["solver", "size"], 0.02),
    (["size", "instance"], 0.02),
    (["solver", "size", "instance"], 0.02),
)
_PILE = 3  # failures; two will do if they differ by no more than _TIE
_TIE = 0.005
_SHOT_SHARE = 1 / 3  # of successes as long as the failures: about 3/4 for shots, and none under a limit


def decide_endings(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with every FAILED status decided and every evident limit filled in, and notes that say so.

    >>> table = pd.DataFrame({"solver": "a", "size": 9, "instance": "", "seconds": [8, 3, 60, 60.1]})
    >>> table["status"] = ["success", "failed", "failed", "failed"]
    >>> decide_endings(table)[0]["status"].tolist()
    ['success', 'stuck', 'limit', 'limit']
    """
    undecided = (table["status"] == FAILED).to_numpy()
    stopped = (table["status"] == "limit").to_numpy()
    if not (undecided | stopped).any():
        return table, []
    keys = pd.DataFrame({name: pd.factorize(table[name])[0] for name in ("solver", "size", "instance")})
    runs = keys.assign(success=(table["status"] == "success").to_numpy())
    efforts = [name for name in VARIABLES if name in table and table[name].notna().any()]
    table = table.copy(deep=False)
    stated = table.reindex(columns=[f"max_{name}" for name in efforts]).set_axis(efforts, axis=1)
    at_stated = (table[efforts] >= NEAR_LIMIT * stated).any(axis=1).to_numpy()

    notes = []
    at_limit, is_shot = at_stated.copy(), np.zeros(len(table), bool)
    for variable in efforts:
        runs["effort"] = table[variable].to_numpy()
        unlimited = stated[variable].isna().to_numpy()
        evident = _evident_limits(runs, (undecided | stopped) & unlimited & ~at_limit)
        runs["limit"] = np.where(unlimited, evident, stated[variable])
        met = (runs["effort"] >= NEAR_LIMIT * runs["limit"]).to_numpy()
        shots = _of_shot_solvers(runs, met & undecided)
        if (piled := runs["limit"][met & undecided & ~at_limit & ~shots]).size:
            notes.append(_pile_note(piled, variable))
        table[f"max_{variable}"] = runs["limit"].mask(shots & unlimited).to_numpy()
        at_limit |= met
        is_shot |= shots
    if len(efforts) == 1:  # a run that is said to have met a limit shows where it was
        limit = f"max_{efforts[0]}"
        table[limit] = table[limit].mask(stopped & ~at_limit & unlimited, table[efforts[0]])

    stuck = undecided & (is_shot | ~at_limit)
    table["status"] = table["status"].mask(undecided, "limit").mask(stuck, "stuck")
    has_stated = stated.notna().any(axis=1).to_numpy()
    reasons = {
        "took as long as the successes, as shots of a fixed length do": stuck & is_shot,
        "ended well short of the stated limit": stuck & ~is_shot & has_stated,
        "ended with no limit stated or in sight": stuck & ~is_shot & ~has_stated,
    }
    for reason, rows in reasons.items():
        if rows.any():
            notes.append(
                f"{_failed_runs(rows.sum())} {reason}: counted as stuck, which more time would not help."
            )
    if (stuck & ~is_shot & ~has_stated).any():
        notes[-1] += " If limits stopped them, say so with --cutoff, or with --status WORD=limit."
    return table, notes


def _evident_limits(runs: pd.DataFrame, unexplained: Flags) -> "pd.Series[float]":
    """Each run's evident limit, or NaN."""
    effort, limits = runs["effort"], pd.Series(np.nan, runs.index)
    failures = effort.where(unexplained & (effort > 0))
    for scope, tolerance in _SCOPES:
        if failures.isna().all():
            break
        group = runs.groupby(scope, sort=False).ngroup() if scope else pd.Series(0, runs.index)
        longest_success = effort.where(runs["success"]).groupby(group).transform("max")
        late = failures.mask(failures < NEAR_LIMIT * longest_success)
        level = late.groupby(group).transform("median")
        offset = failures / level - 1
        counts = pd.DataFrame(
            {
                "late": late.notna(),
                "near": offset.abs() <= tolerance,
                "tied": offset.abs() <= _TIE,
                "below": (offset < -tolerance) & (offset > -6 * tolerance),
            }
        )
        counts = counts.groupby(group).transform("sum")
        is_pile = (counts["near"] >= _PILE) | (counts["tied"] >= 2)
        is_pile &= (2 * counts["near"] > counts["late"]) & (counts["near"] > 2 * counts["below"])
        # Among many small groups some pile up by chance, so piles must be the rule for the solver.
        is_pile &= _share(is_pile, late.notna(), runs["solver"]).fillna(1) >= 0.5
        if "solver" in scope:
            # One failure makes no pile. But if each of a solver's is the longest of its runs, it was stopped.
            is_last = (counts["late"] == 1) & (level > longest_success)
            is_pile |= is_last & (_share(is_last & late.notna(), failures.notna(), runs["solver"]) == 1)
        is_settled = unexplained & failures.isna()
        limits = limits.mask(is_pile & ~is_settled, level)
        failures = failures.mask(is_pile & (failures >= NEAR_LIMIT * level))
    return limits


def _of_shot_solvers(runs: pd.DataFrame, at_limit: Flags) -> Flags:
    """The runs of each solver whose successes take as long as the failures that seem to meet a limit."""
    if not at_limit.any():
        return at_limit
    used = runs["effort"] / runs["limit"]
    lower_quartile = used.where(at_limit).groupby([runs["solver"], runs["size"]]).transform("quantile", 0.25)
    share = _share(used >= lower_quartile, runs["success"] & lower_quartile.notna(), runs["solver"])
    return (share > _SHOT_SHARE).to_numpy()


def _share(
    flags: "pd.Series[bool]", among: "pd.Series[bool]", solver: "pd.Series[int]"
) -> "pd.Series[float]":
    """For each run, the share of `flags` in those of its solver's runs that `among` marks."""
    return flags.astype(float).where(among).groupby(solver).transform("mean")


def _pile_note(limits: "pd.Series[float]", variable: str) -> str:
    low, high = f"{limits.min():,.4g}", f"{limits.max():,.4g}"
    where = f"a limit of {low}" if low == high else f"limits from {low} to {high}"
    return f"{_failed_runs(len(limits))} evidently met {where} {variable}: counted as censored there."


def _failed_runs(count: int) -> str:
    return "1 failed run" if count == 1 else f"{count:,} failed runs"
