"""`compare`: which solver is better, overall and at each size."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from labsreport.analysis.comparing.comparison import Comparison, sole_winner
from labsreport.analysis.comparing.friedman import Friedman, friedman
from labsreport.analysis.comparing.paired_runs import PairedRuns
from labsreport.analysis.comparing.speedup import independent_speedup
from labsreport.analysis.comparing.verdicts import Outcome, Verdict, decide, weigh
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.quality.equal_effort import equal_efforts, quality_samples
from labsreport.analysis.sample import Rows, Sample
from labsreport.errors import InputError, InsufficientData, positive_number
from labsreport.runs import Runs, require_runs

MAX_SOLVERS = 50  # every pair is tested, so the work grows with the square
EFFORT_TOLERANCE = 1.1

PairsBySize = dict[tuple[str, str], dict[int, PairedRuns]]


def compare(
    runs: RunsOrGroups,
    *solvers: str,
    on: str | None = None,
    variable: str | None = None,
    budget: float | None = None,
    level: float = 0.05,
) -> Comparison:
    """Test which of two or more solvers (default: all) is better.

    They are compared `on` "time" to reach the target or, if no run reached one, on "quality" at equal
    effort, which `budget` may set. Effort is in seconds where the runs have them, unless `variable` is
    "evaluations". `level` bounds the chance of any false verdict in a family of tests.

    >>> table = pd.DataFrame({"solver": ["a"] * 6 + ["b"] * 6, "size": 20, "seconds": range(1, 13)})
    >>> result = compare(Runs(table))
    >>> result.winner, result.pair("a", "b").test, round(result.pair("a", "b").speedup.value, 2)
    ('a', 'rank-sum', 2.71)
    """
    if not positive_number("the level", level) < 1:
        raise InputError(f"the level must lie between 0 and 1, as in 0.05, not {level!r}")
    every = runs.runs if isinstance(runs, Groups) else runs
    names = _names(every, solvers)
    chosen = every.select(names)
    groups = Groups.of(runs if chosen is every else chosen, variable)
    is_chosen = on is None and budget is None
    on = _criterion(groups, on, budget)
    budgets = equal_efforts(groups, budget) if on == "quality" else {}
    pairings, notes = _paired_runs(groups, names, on, budgets)
    if is_chosen and on == "quality":
        why = (
            "The runs have no target and their results differ"
            if groups.sample.successes
            else "No run reached a target"
        )
        notes = (f"{why}, so there is no verdict on time.", *notes)

    def least_pairs(tests: int) -> float:
        """With fewer instances Wilcoxon's test could not reach the level, however clear the result."""
        return math.log2(2 * tests / level) if groups.table["instance"].nunique() > 1 else math.inf

    sized = [(pair, size, pairing) for pair, at in pairings.items() for size, pairing in at.items()]
    enough = least_pairs(max(1, len(sized)))
    by_size = decide([weigh(*pair, size, [pairing], enough) for pair, size, pairing in sized], level)
    enough = least_pairs(len(pairings))
    overall = decide([weigh(*pair, None, list(at.values()), enough) for pair, at in pairings.items()], level)
    if on == "quality" and not budgets:
        by_size, overall = (
            [_if_fair(groups, verdict) for verdict in family] for family in (by_size, overall)
        )
    victories = {(v.first, v.second, v.winner) for v in by_size}
    overall = [
        replace(v, outcome=Outcome.DEPENDS_ON_SIZE, winner=None)
        if {(v.first, v.second, v.first), (v.first, v.second, v.second)} <= victories
        else v
        for v in overall
    ]
    ranking = _ranking(names, overall)
    return Comparison(
        winner=sole_winner(overall),
        solvers=ranking,
        on=on,
        variable=groups.variable,
        level=level,
        overall=_in_order(overall, ranking),
        by_size=_in_order(by_size, ranking),
        friedman=_friedman(names, pairings),
        budgets=budgets,
        scale=groups.gaps.scale if on == "quality" else None,
        notes=notes,
    )


def _names(runs: Runs, solvers: Sequence[str]) -> tuple[str, ...]:
    require_runs(runs)
    if not all(isinstance(name, str) for name in solvers):
        raise InputError("give each solver's name as an argument of its own, as in compare(runs, 'a', 'b')")
    names = tuple(dict.fromkeys(solvers or runs.solvers))
    if len(names) < 2:
        raise InsufficientData(
            f"a comparison needs two different solvers, not only {names[0]!r}; add another"
        )
    if len(names) > MAX_SOLVERS:
        raise InsufficientData(
            f"{len(names)} solvers are more than the limit of {MAX_SOLVERS}; name some of them"
        )
    return names


def _criterion(groups: Groups, on: str | None, budget: float | None) -> str:
    if on not in (None, "time", "quality"):
        raise InputError(f"solvers are compared on 'time' or on 'quality', not on {on!r}")
    if on == "time" and budget is not None:
        raise InputError("a budget is for comparing quality; leave it out to compare time")
    if on is None:
        all_valued = groups.table["value"].notna().groupby(groups.table["solver"]).any().all()
        timed = groups.sample.successes and not groups.success_is_arbitrary
        on = "time" if budget is None and (timed or not all_valued) else "quality"
    if on == "quality" and (lacking := set(groups.solvers) - set(groups.valued)):
        raise InsufficientData(f"{min(lacking)!r} has no values, so its quality is unknown; leave it out")
    return on


def _paired_runs(
    groups: Groups, names: Sequence[str], on: str, budgets: dict[int, float]
) -> tuple[PairsBySize, tuple[str, ...]]:
    samples = groups.times if on == "time" else quality_samples(groups, budgets)
    instances, pooled = _instances(groups)
    pairings: PairsBySize = {pair: {} for pair in combinations(names, 2)}
    unmatched = False
    for pair, at in pairings.items():
        for size in groups.sizes:
            cells = [(solver, size) for solver in pair]
            if all(cell in samples for cell in cells):
                own = [instances[groups.rows[cell]] for cell in cells]
                pairing = PairedRuns([samples[cell] for cell in cells], own, on == "time")
                unmatched |= int(np.sum(pairing.counts)) < sum(map(len, own))
                if len(pairing.instances):
                    at[size] = pairing
            else:
                unmatched |= any(cell in samples for cell in cells)
    notes = {
        "Each pair of solvers is compared only on the sizes and instances that both ran.": unmatched,
        "Where solvers ran different instances of a size, all count as drawn from one population.": pooled,
    }
    return pairings, tuple(note for note, applies in notes.items() if applies)


def _instances(groups: Groups) -> tuple[Rows, bool]:
    """Each run's instance. Where solvers mostly ran different instances of a size, all count as one."""
    table = groups.table
    shared = table["solver"].groupby(groups.instance).transform("nunique") > 1
    best_share = shared.groupby([table["size"], table["solver"]]).mean().groupby("size").max()
    contested = table.groupby("size")["solver"].nunique() > 1
    pooled = table["size"].map((best_share < 0.5) & contested).to_numpy(bool)
    first_of_size = pd.Series(groups.instance).groupby(table["size"]).transform("min").to_numpy()
    return np.where(pooled, first_of_size, groups.instance), bool(pooled.any())


def _if_fair(groups: Groups, verdict: Verdict) -> Verdict:
    """Without traces, final results decide only if the better solver did not take clearly longer."""
    if verdict.winner is None:
        return verdict
    whole = Sample(
        groups.sample.spent, np.ones_like(groups.sample.success), np.zeros_like(groups.sample.never)
    )
    sizes = groups.sizes if verdict.size is None else [verdict.size]
    cells = [((verdict.rival_of(verdict.winner), size), (verdict.winner, size)) for size in sizes]
    rows = [(groups.rows[a], groups.rows[b]) for a, b in cells if a in groups.rows and b in groups.rows]
    longer = independent_speedup([(whole[loser], whole[winner]) for loser, winner in rows])
    by_chance = longer is not None and 0 < longer.low <= 1
    if longer is None or longer.value <= EFFORT_TOLERANCE or by_chance:
        return verdict
    return replace(verdict, outcome=Outcome.UNEQUAL_EFFORT, winner=None)


def _ranking(names: Sequence[str], overall: Sequence[Verdict]) -> tuple[str, ...]:
    def standing(solver: str) -> tuple[int, float]:
        own = [v for v in overall if solver in (v.first, v.second)]
        net_wins = sum(1 if v.winner == solver else -1 for v in own if v.winner is not None)
        return net_wins, sum(effect - 0.5 for v in own if (effect := v.seen_from(solver).effect) is not None)

    return tuple(sorted(names, key=standing, reverse=True))


def _in_order(verdicts: Sequence[Verdict], ranking: Sequence[str]) -> tuple[Verdict, ...]:
    turned = (
        verdict.seen_from(min(verdict.first, verdict.second, key=ranking.index)) for verdict in verdicts
    )
    return tuple(
        sorted(turned, key=lambda verdict: (ranking.index(verdict.first), ranking.index(verdict.second)))
    )


def _friedman(names: Sequence[str], pairings: PairsBySize) -> Friedman | None:
    """On each instance that all ran and that tells two apart, solvers rank by their chances of winning."""
    if len(names) < 3 or not all(pairings.values()):
        return None

    def column(at: dict[int, PairedRuns]) -> "pd.Series[float]":
        index = np.concatenate([pairing.instances for pairing in at.values()])
        return pd.Series(np.concatenate([pairing.effects for pairing in at.values()]) - 0.5, index)

    leads = pd.concat([column(at) for at in pairings.values()], axis=1, join="inner").to_numpy()
    leads = leads[leads.any(axis=1)]
    sides = np.array([[(name == second) - (name == first) for name in names] for first, second in pairings])
    return friedman(names, (leads @ sides).round(12)) if len(leads) > 1 else None
