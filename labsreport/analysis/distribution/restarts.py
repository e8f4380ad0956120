"""What restarts and more cores would bring, from repeated runs of one instance."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.sample import Estimate, Floats, Sample
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.formats import size_ranges

FEWEST_FOR_ADVICE = 10  # successes, in all and within a cutoff
SUCCESSES_A_CORE = 5  # with fewer, the time on many cores would rest on the one or two fastest runs
CUTOFFS_TRIED = 50


@dataclass(frozen=True)
class CoreCount:
    """The expected effort on each core until the first of `cores` independent runs succeeds."""

    cores: int
    expected: float
    speedup: float


@dataclass(frozen=True, eq=False)
class RestartAdvice:
    """`expected` is the effort to a success when only failed runs are started afresh.

    `costs` is that effort when every run is restarted at each of `cutoffs`. `cutoff` is the best of them,
    or None if none gains more than chance would; `gain` is the factor that it saves.
    """

    size: int
    variable: str
    runs: int
    expected: Estimate
    cores: tuple[CoreCount, ...]
    cutoff: float | None
    expected_with_cutoff: float
    gain: float
    cutoffs: Floats = field(repr=False)
    costs: Floats = field(repr=False)


def restart_advice(
    runs: RunsOrGroups, size: int, solver: str | None = None, variable: str | None = None
) -> RestartAdvice:
    """The expected effort on several cores, and the best restart cutoff, from repeated runs of one instance.

    >>> from labsreport import Runs
    >>> import pandas as pd
    >>> lucky_or_not = Runs(pd.DataFrame({"size": 9, "seconds": [1, 1000] * 50}))
    >>> advice = restart_advice(lucky_or_not, 9)
    >>> advice.expected.value, advice.cutoff, advice.expected_with_cutoff
    (500.5, 1.0, 2.0)
    """
    groups = Groups.of_solver(runs, solver, variable)
    key = groups.solvers[0], whole_number("the size", size, 0)
    if key not in groups.rows:
        raise InputError(
            f"advice on restarts needs runs at size {size}; they are at {size_ranges(groups.sizes)}"
        )
    if (instances := len(np.unique(groups.instance[groups.rows[key]]))) > 1:
        raise InsufficientData(
            f"the runs at size {size} are on {instances:,} instances, and a restart does not draw an "
            "easier one; advice on restarts and cores needs repeated runs of one instance"
        )
    if size in groups.target_conflicts:
        raise InsufficientData(groups.target_conflicts[size])
    sample = groups.samples[key]
    solved = np.sort(sample.spent[sample.success & (sample.spent > 0)])
    if len(solved) < FEWEST_FOR_ADVICE:
        raise InsufficientData(
            f"advice on restarts needs {FEWEST_FOR_ADVICE} timed successes at size {size}, not {len(solved)}"
        )

    ranks = np.geomspace(FEWEST_FOR_ADVICE, len(solved), CUTOFFS_TRIED).round().astype(int)
    cutoffs = np.unique(solved[ranks - 1])
    expected, cut = sample.mean.value, [sample.cut_at(cutoff) for cutoff in cutoffs]
    costs = np.array([each.mean.value for each in cut])
    errors = np.array([np.linalg.norm(each.influence - sample.influence) for each in cut])
    # The best of many cutoffs looks good by chance alone, so a gain must pass a Bonferroni test.
    proven = np.log(expected / costs) > -special.ndtri(0.05 / len(cutoffs)) * errors + 1e-9
    best = int(np.argmin(np.where(proven, costs, np.inf)))
    with_cutoff = float(costs[best]) if proven.any() else expected
    counts = [2**power for power in range((sample.successes // SUCCESSES_A_CORE).bit_length())]
    on_cores = {cores: _first_success(sample, cores) for cores in counts}
    return RestartAdvice(
        size=size,
        variable=groups.variable,
        runs=len(sample),
        expected=sample.mean,
        cores=tuple(CoreCount(cores, each, expected / each) for cores, each in on_cores.items() if each > 0),
        cutoff=float(cutoffs[best]) if proven.any() else None,
        expected_with_cutoff=with_cutoff,
        gain=expected / with_cutoff,
        cutoffs=cutoffs,
        costs=costs,
    )


def _first_success(sample: Sample, cores: int) -> float:
    """The mean time to the first success over all sets of `cores` runs. If all fail, all start again."""

    def all_among(count: Floats) -> Floats:
        """The chance that a set falls wholly among `count` of the runs."""
        spare, runs = np.maximum(count - cores, 0), len(sample)
        log_sets = special.gammaln(count + 1) - special.gammaln(spare + 1)
        log_all_sets = special.gammaln(runs + 1) - special.gammaln(runs - cores + 1)
        return np.where(count >= cores, np.exp(log_sets - log_all_sets), 0)

    order = np.argsort(sample.spent)
    solved, failed = (np.append(0, np.cumsum(ended[order])) for ended in (sample.success, ~sample.success))
    running = all_among(len(sample) - solved[:-1]) - all_among(failed[:-1])
    return float(np.diff(sample.spent[order], prepend=0) @ running / (1 - all_among(failed[-1:])[0]))
