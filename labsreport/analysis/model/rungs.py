"""The sizes and targets that runs measure: their own targets, and easier ones from their traces."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labsreport.analysis.groups import Groups
from labsreport.analysis.sample import Sample
from labsreport.runs.problem import TargetFacts
from labsreport.runs.targets import at_levels

FactsAt = Callable[[int, float], TargetFacts]

_LEAST_OWN_RARITY = 1.0  # below these, a run is mostly its first descent
_LEAST_TRACED_RARITY = 2.0
_GAP = 1.5  # in rarity, between two targets of one size; closer ones would count the same runs twice
_REACHED = 0.25  # the share of runs that a traced target needs; one that only the luckiest met would flatter


@dataclass(frozen=True, eq=False)
class Rung:
    """One size and target. Those of one size share their runs, and so are not independent."""

    size: int
    target: float
    rarity: float
    sample: Sample = field(repr=False)
    table: pd.DataFrame = field(repr=False)  # the runs, as if they had been stopped at this target


def find_rungs(groups: Groups, facts_at: FactsAt) -> tuple[Rung, ...]:
    """In rising order of rarity."""
    runs = groups.runs
    sign = -1 if runs.maximise else 1
    traced = (
        runs.traces.groupby("size")["value"].unique() if len(runs.traces) and groups.traced else pd.Series()
    )
    ladders = {}
    for (_, size), rows in groups.rows.items():
        table = groups.table.iloc[rows]
        own = table["target"].dropna().unique()
        passed = np.sort(sign * np.asarray(traced.get(size, []), float))
        if len(passed):
            hardest = (sign * table["value"]).quantile(_REACHED, interpolation="higher")
            passed = passed[passed >= hardest]
        ladders[size] = _ladder(size, own if len(own) == 1 else [], sign * passed, facts_at)

    rungs = []
    for step in range(max(map(len, ladders.values()))):
        targets = {size: ladder[step] for size, ladder in ladders.items() if step < len(ladder)}
        part = runs.select(sizes=targets)
        levels = np.asarray(part.table["size"].map(targets), np.float64)
        table, _ = at_levels(part.table, part.traces, levels, runs.maximise)
        judged = Groups(part.with_tables(table, part.traces), groups.variable)
        for (solver, size), rows in judged.rows.items():
            rungs.append(
                Rung(
                    size=size,
                    target=targets[size],
                    rarity=facts_at(size, targets[size]).rarity,
                    sample=judged.samples[solver, size],
                    table=judged.table.iloc[rows],
                )
            )
    return tuple(sorted(rungs, key=lambda rung: rung.rarity))


def _ladder(size: int, own: Iterable[float], passed: Iterable[float], facts_at: FactsAt) -> list[float]:
    """A size's targets, hardest first: the runs' own, then some of the values that they `passed`."""
    ladder, last = [], np.inf
    for target in own:
        if (facts := facts_at(size, target)).solvable and facts.rarity >= _LEAST_OWN_RARITY:
            ladder, last = [float(target)], facts.rarity
    for target in passed:
        if (rarity := facts_at(size, target).rarity) < _LEAST_TRACED_RARITY:
            break
        if rarity < last - _GAP:
            ladder.append(float(target))
            last = rarity
    return ladder
