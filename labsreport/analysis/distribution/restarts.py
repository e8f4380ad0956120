"""The best restart cutoff and the speed-up on several cores, for the runs of one instance or of several.

The runs themselves give the distribution, since the gain depends on its exact shape near the
cutoff. A restart does not draw an easier instance, so each instance has a sample of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from labsreport.analysis.sample import Estimate, Floats, Sample, Z
from labsreport.errors import InsufficientData

FEWEST_FOR_ADVICE = 10  # successes, in all and within a cutoff
FEWEST_EACH = 3  # the same on each instance
ENOUGH_SUCCESSES = 100  # with fewer at a size, the model adds the runs of other sizes
SUCCESSES_A_CORE = 5  # with fewer, the time on many cores would rest on the one or two fastest runs
CUTOFFS_TRIED = 50


@dataclass(frozen=True)
class CoreCount:
    """The effort until the first of several independent runs succeeds.

    Attributes
    ----------
    cores : int
        How many runs go at once.
    expected : float
        The mean effort on each core.
    speedup : float
        How many times less that is than on one core.
    """

    cores: int
    expected: float
    speedup: float


@dataclass(frozen=True, eq=False)
class RestartAdvice:
    """What restarts and several cores would gain at one size.

    Attributes
    ----------
    size, variable, runs
        The size, the kind of effort, and the number of runs on which the advice rests.
    sizes : tuple of int
        The sizes of those runs. The model rescales the runs of other sizes to `size`.
    expected : Estimate
        The mean effort to a success if only failed runs are started afresh.
    cores : tuple of CoreCount
        The effort until the first of 1, 2, 4, ... independent runs succeeds.
    cutoffs, costs : ndarray
        The cutoffs that were tried, and the mean effort to a success if every run is restarted there.
    best_cutoff : float
        The cutoff whose cost has the lowest upper confidence limit.
    cutoff : float or None
        The same if its gain is significant, and otherwise None.
    expected_with_cutoff, gain : float
        The mean effort to a success with `cutoff`, and the factor by which that is below `expected`.
    instance_count : int
        Over several instances, efforts are means over them, and one cutoff serves all.
    instances : mapping
        The advice for each instance that has enough runs of its own.
    left_out : tuple of str
        The instances with too few successes.
    """

    size: int
    variable: str
    runs: int
    sizes: tuple[int, ...]
    expected: Estimate
    cores: tuple[CoreCount, ...] = field(repr=False)
    cutoff: float | None
    expected_with_cutoff: float
    gain: float
    best_cutoff: float = field(repr=False)
    cutoffs: Floats = field(repr=False)
    costs: Floats = field(repr=False)
    instance_count: int = 1
    instances: Mapping[str, "RestartAdvice"] = field(default_factory=dict, repr=False)
    left_out: tuple[str, ...] = field(default=(), repr=False)

    @property
    def is_rescaled(self) -> bool:
        """Whether the advice is a prediction that uses runs of other sizes."""
        return self.sizes != (self.size,)


class Origin(NamedTuple):
    """The sizes that some runs came from, and what their rescaling to another size entails."""

    sizes: tuple[int, ...]
    stuck_weight: float = 1.0  # how many runs each stuck run stands for
    log_variance: float = 0.0  # of the factor by which the runs were rescaled
    margin: float = 1.0  # how many times too small that factor may be


def repeated_runs(sample: Sample) -> dict[int, Sample]:
    """The runs of each instance that has enough successes, by the number of the instance."""
    numbers = np.asarray(sample.instance)
    found, counts = np.unique(numbers[sample.success & (sample.spent > 0)], return_counts=True)
    order, wanted = np.argsort(numbers, kind="stable"), found[counts >= FEWEST_EACH]
    starts, ends = np.searchsorted(numbers[order], [wanted, wanted + 1])
    return {
        int(each): sample[order[start:end]] for each, start, end in zip(wanted, starts, ends, strict=True)
    }


def advise(samples: Sequence[Sample], size: int, variable: str, origin: Origin) -> RestartAdvice:
    """The advice for instances from `repeated_runs`."""
    solved = [np.sort(sample.spent[sample.success & (sample.spent > 0)]) for sample in samples]
    pooled = np.sort(np.concatenate([[], *solved]))
    if len(pooled) < FEWEST_FOR_ADVICE:
        raise InsufficientData(
            f"advice on restarts needs {FEWEST_FOR_ADVICE} timed successes in repeated runs of one instance, "
            f"or of several with {FEWEST_EACH} each, but there are {len(pooled)}"
        )
    shortest = origin.margin * max(pooled[FEWEST_FOR_ADVICE - 1], *(each[FEWEST_EACH - 1] for each in solved))
    ranks = np.geomspace(np.searchsorted(pooled, shortest, side="right"), len(pooled), CUTOFFS_TRIED)
    cutoffs = np.unique(np.maximum(pooled[ranks.round().astype(int) - 1], shortest))
    weighted = [_Weighted(sample, np.where(sample.never, origin.stuck_weight, 1)) for sample in samples]
    expected, influence = _mean_cost(weighted, np.inf)
    with_each = [_mean_cost(weighted, cutoff) for cutoff in cutoffs]
    costs = np.array([cost for cost, _ in with_each])
    # Each cutoff is charged with one more success beyond it, since it was put just after one that it keeps.
    one_more = 1 / len(pooled)
    errors = np.hypot([np.linalg.norm(own - influence) for _, own in with_each], one_more)
    # The best of many cutoffs looks good by chance alone, so a gain must pass a Bonferroni test.
    upper_limits = np.log(costs) + one_more - special.ndtri(0.05 / len(cutoffs)) * errors
    best = int(np.argmin(upper_limits))
    is_proven = upper_limits[best] < np.log(expected)
    with_cutoff = float(costs[best]) if is_proven else expected
    most_cores = max(min(sample.successes for sample in samples) // SUCCESSES_A_CORE, 1)
    counts = [2**power for power in range(most_cores.bit_length())]
    on_cores = {
        cores: float(np.mean([_first_success(*each, cores) for each in weighted])) for cores in counts
    }
    return RestartAdvice(
        size=size,
        variable=variable,
        runs=sum(map(len, samples)),
        sizes=origin.sizes,
        expected=_with_interval(expected, samples, origin.log_variance),
        cores=tuple(CoreCount(cores, each, expected / each) for cores, each in on_cores.items() if each > 0),
        cutoff=float(cutoffs[best]) if is_proven else None,
        best_cutoff=float(cutoffs[best]),
        expected_with_cutoff=with_cutoff,
        gain=expected / with_cutoff,
        cutoffs=cutoffs,
        costs=costs,
        instance_count=len(samples),
    )


class _Weighted(NamedTuple):
    sample: Sample
    weights: Floats


def _mean_cost(samples: Sequence[_Weighted], cutoff: float) -> tuple[float, Floats]:
    """The effort per success, averaged over the instances, and each run's influence on its log."""
    costs, influences = [], []
    for sample, weights in samples:
        spent, success = weights * np.minimum(sample.spent, cutoff), sample.success & (sample.spent <= cutoff)
        costs.append(spent.sum() / success.sum())
        influences.append((spent - costs[-1] * success) / success.sum())
    return float(np.mean(costs)), np.concatenate(influences) / sum(costs)


def _with_interval(mean: float, samples: Sequence[Sample], log_variance: float) -> Estimate:
    """For these very instances, not for others of their kind."""
    if len(samples) == 1 and not log_variance:
        return samples[0].mean
    means, variances = np.array([(sample.mean.value, sample.log_mean_variance) for sample in samples]).T
    factor = float(np.exp(Z * np.sqrt((means / means.sum()) ** 2 @ variances + log_variance)))
    return Estimate(mean, mean / factor, mean * factor)


def _first_success(sample: Sample, weights: Floats, cores: int) -> float:
    """The mean time to the first success over all sets of `cores` runs. If all fail, all start again."""

    def log_sets(count: Floats) -> Floats:
        """The log of a binomial coefficient, in a form that stays accurate for huge counts."""
        return np.where(count >= cores, -special.betaln(np.maximum(count - cores, 0) + 1, cores), -np.inf)

    order, runs = np.argsort(sample.spent), weights.sum()
    solved, failed = (
        np.append(0, np.cumsum((weights * ended)[order])) for ended in (sample.success, ~sample.success)
    )
    none_solved, all_failed = np.exp(log_sets(np.array([runs - solved, failed])) - log_sets(runs))
    running = (none_solved - all_failed)[:-1]
    return float(np.diff(sample.spent[order], prepend=0) @ running / (1 - all_failed[-1]))
