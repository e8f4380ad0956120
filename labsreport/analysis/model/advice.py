"""`restart_advice`: which runs answer the question, and whether it takes a model of all sizes."""

from contextlib import suppress
from dataclasses import replace

from labsreport.analysis.distribution.restarts import (
    ENOUGH_SUCCESSES,
    Origin,
    RestartAdvice,
    advise,
    repeated_runs,
)
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.fitted import fit_model
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.wording import size_ranges


def restart_advice(
    runs: RunsOrGroups,
    size: int | None = None,
    solver: str | None = None,
    variable: str | None = None,
    instance: str | None = None,
) -> RestartAdvice:
    """Find the best restart cutoff (Luby, Sinclair and Zuckerman 1993) and the speed-up on several cores.

    If the size has fewer than 100 successes, or was not run at all, the advice is that of
    `Model.restart_advice`, which also draws on the other sizes. Runs of several instances at one size are
    never pooled.

    Parameters
    ----------
    runs : Runs
        They need ten successes, and three on an instance.
    size : int, optional
        It may be left out if the runs have only one size.
    solver : str, optional
        It may be left out if the runs are of one solver.
    variable : {"evaluations", "seconds"}, optional
        The effort. The default is evaluations, if the runs have them.
    instance : str, optional
        Give the advice for this instance alone.

    Returns
    -------
    RestartAdvice

    Examples
    --------
    >>> from labsreport import Runs
    >>> import pandas as pd
    >>> lucky_or_not = Runs(pd.DataFrame({"size": 9, "seconds": [1, 1000] * 50, "success": True}))
    >>> advice = restart_advice(lucky_or_not, 9)
    >>> advice.expected.value, advice.cutoff, advice.expected_with_cutoff
    (500.5, 1.0, 2.0)
    """
    groups = Groups.of_solver(runs, solver, variable)
    if instance is not None:
        groups = Groups(groups.runs.select(instances=str(instance)), groups.variable)
    groups.require_successes_to_count()
    if size is None and len(groups.sizes) > 1:
        raise InputError(
            f"advice on restarts is for one size or instance; choose from {size_ranges(groups.sizes)}"
        )
    size = groups.sizes[0] if size is None else whole_number("the size", size, 0)
    if size not in groups.sizes:
        return fit_model(groups, like=size).restart_advice(size)
    if size in groups.target_conflicts:
        raise InsufficientData(groups.target_conflicts[size])

    rows, here = groups.rows[groups.solvers[0], size], Origin((size,))
    names = dict(zip(groups.instance[rows].tolist(), groups.table["instance"].iloc[rows], strict=True))
    if len(names) == 1 and groups.sample[rows].successes < ENOUGH_SUCCESSES:
        with suppress(InsufficientData):  # the sizes may be too few for a model
            return fit_model(groups, like=size).restart_advice(size)
    usable, instances = repeated_runs(groups.sample[rows]), {}
    for number in usable if len(names) > 1 else ():
        with suppress(InsufficientData):
            instances[names[number]] = advise([usable[number]], size, groups.variable, here)
    return replace(
        advise(list(usable.values()), size, groups.variable, here),
        instances=instances,
        left_out=tuple(sorted(name for number, name in names.items() if number not in usable)),
    )
