"""Quality at equal effort, since a better result counts only if it took no longer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labsreport.analysis.groups import GroupKey, Groups, RunsOrGroups
from labsreport.analysis.quality.gaps import GapScale
from labsreport.analysis.quality.robustness import deltas_by_run
from labsreport.analysis.sample import Floats, Sample
from labsreport.errors import InputError, InsufficientData, positive_number


@dataclass(frozen=True, eq=False)
class Fairness:
    """`table`, a row a solver: mean `effort`, mean δ at the end (`final`) and at the `budgets` (`equal`).

    `unsolved` counts the runs that had no solution by the budget, and are left out of `equal`.
    """

    table: pd.DataFrame
    budgets: Mapping[int, float]
    variable: str
    scale: GapScale


def equal_efforts(groups: Groups, budget: float | None = None) -> dict[int, float]:
    """For each size, the effort at which to compare quality; none if a solver lacks traces.

    By default it is when a limit first stopped a run or, if sooner, when a quarter of all runs had
    succeeded: no run is cut short before it, and the better solvers still differ.
    """
    if groups.traced != groups.valued:
        if budget is not None:
            raise InputError(f"a budget needs traces in {groups.variable} from every solver; leave it out")
        return {}
    efforts = {}
    for size in groups.sizes:
        cells = [groups.rows[solver, size] for solver in groups.valued if (solver, size) in groups.rows]
        if not cells:
            continue
        pooled = groups.sample[np.concatenate(cells)]
        if budget is not None:
            if positive_number("the budget", budget) > pooled.horizon:
                raise InputError(
                    f"a limit stopped a run of size {size} after {pooled.horizon:g} {groups.variable}, "
                    f"so its quality at {budget:g} is unknown; give a smaller budget"
                )
            efforts[size] = float(budget)
        elif groups.success_is_arbitrary:
            efforts[size] = min(float(groups.sample.spent[rows].max()) for rows in cells)
        else:
            quarter_done = float(np.sort(pooled.success_times())[len(pooled) // 4])
            efforts[size] = min(pooled.horizon, quarter_done, float(pooled.spent.max()))
    return efforts


def deltas_at(groups: Groups, efforts: Mapping[int, float]) -> Floats:
    """Each run's δ at its size's effort or, given no efforts, at its end."""
    if not efforts:
        return groups.gaps.final
    return groups.progress.delta_at(groups.table["size"].map(efforts).to_numpy(float))


def quality_samples(groups: Groups, efforts: Mapping[int, float]) -> dict[GroupKey, Sample]:
    """δ in the form of a run time, so that both share their tests: no solution is never succeeding."""
    whole = Sample.of_values(deltas_at(groups, efforts))
    return {key: whole[rows] for key, rows in groups.rows.items() if key[0] in groups.valued}


def fairness(runs: RunsOrGroups, variable: str | None = None, budget: float | None = None) -> Fairness:
    """Each solver's quality at equal effort, and at the end of its runs, on instances that all ran."""
    groups = Groups.of(runs, variable)
    budgets = equal_efforts(groups, budget)
    if not budgets:
        raise InsufficientData(f"quality at equal effort needs traces in {groups.variable} from every solver")
    runs_of = deltas_by_run(groups, equal=deltas_at(groups, budgets))
    by_instance = runs_of.groupby(["solver", "instance"], sort=False).mean()
    table = by_instance.groupby("solver", sort=False).mean()
    table["unsolved"] = runs_of["equal"].isna().groupby(runs_of["solver"]).sum()
    return Fairness(table.reset_index(), budgets, groups.variable, groups.gaps.scale)
