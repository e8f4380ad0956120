"""Rank tests of two independent samples, alone or combined over strata, and Holm's correction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from labsreport.analysis.sample import Floats, Sample

SMALL_SAMPLE = 30  # below this, the log-rank test with its usual variance rejects too often


@dataclass(frozen=True)
class RankTest:
    """`z` is positive if the first sample is the better. `p` is two-sided.

    `least_tail` is the chance of the most extreme outcome in that direction, which no true tail is below.
    """

    name: str
    z: float
    p: float
    weight: float
    least_tail: float


def rank_sum(first: Sample, second: Sample) -> RankTest:
    """The Wilcoxon-Mann-Whitney test, for samples that no limit has censored."""
    x, y = first.times, second.times
    ties = stats.tiecorrect(stats.rankdata(np.concatenate([x, y])))
    if ties == 0:
        return RankTest("rank-sum", 0.0, 1.0, 0.0, 1.0)
    m, n = len(x), len(y)
    # SciPy's own choice is exact whenever one sample is small, which is slow if the other is large.
    test = stats.mannwhitneyu(x, y, method="exact" if ties == 1 and m * n <= 400 else "asymptotic")
    spread = math.sqrt(ties * m * n * (m + n + 1) / 12)
    z = (m * n / 2 - float(test.statistic)) / spread
    pooled = np.concatenate([x, y])
    ahead, behind = (m, n) if z > 0 else (n, m)
    best, worst = int((pooled < pooled.max()).sum()), int((pooled > pooled.min()).sum())
    least = max(_all_from(ahead, m + n, best), _all_from(behind, m + n, worst))
    return RankTest("rank-sum", z, _bounded(float(test.pvalue), least), spread / (m + n + 1), least)


def log_rank(first: Sample, second: Sample) -> RankTest:
    """The log-rank test. A run that would never succeed stays at risk throughout."""
    last = max(first.spent.max(), second.spent.max())
    x, y = (stats.CensoredData.right_censored(np.minimum(s.times, last), ~s.success) for s in (first, second))
    events, m, n = first.successes + second.successes, len(first), len(second)
    with np.errstate(invalid="ignore", divide="ignore"):
        test = stats.logrank(x, y) if events else None
    if test is None or not np.isfinite(test.statistic):  # at no success were both still at risk
        return RankTest("log-rank", 0.0, 1.0, 0.0, 1.0)
    z = float(test.statistic)
    if min(m, n) < SMALL_SAMPLE:
        z = min(z, _permutation_z(first, second), key=abs)
    least = _all_from(m if z > 0 else n, m + n, events)
    # On the scale of the rank-sum's weights, which it equals when no run failed.
    weight = math.sqrt(events * m * n / (m + n) / (m + n + 1) / 12)
    return RankTest("log-rank", z, _bounded(_two_sided(z), least), weight, least)


def combine(tests: Sequence[RankTest]) -> RankTest:
    """One test from several strata, each weighted by its information (for rank-sums, van Elteren's)."""
    if len(tests) == 1:
        return tests[0]
    name = "stratified " + ("log-rank" if any(test.name == "log-rank" for test in tests) else "rank-sum")
    weight = math.hypot(*(test.weight for test in tests))
    z = sum(test.weight * test.z for test in tests) / weight if weight else 0.0
    least = math.prod(test.least_tail for test in tests)
    return RankTest(name, z, _bounded(_two_sided(z), least), weight, least)


def holm(p_values: Sequence[float]) -> Floats:
    """Adjust p-values so that the chance of any false rejection in the family stays within the level.

    >>> holm([0.04, 0.01, 0.03]).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def _permutation_z(first: Sample, second: Sample) -> float:
    """The log-rank statistic over the standard deviation that it has when the runs are shuffled."""
    success = np.concatenate([first.success, second.success])
    times = np.concatenate([first.times, second.times])
    _, place, leaving = np.unique(times, return_inverse=True, return_counts=True)
    hazard = np.cumsum(np.bincount(place, success) / leaving[::-1].cumsum()[::-1])
    scores = success - hazard[place]
    variance = len(first) * len(second) / len(scores) * scores.var(ddof=1)
    return float(scores[: len(first)].sum() / math.sqrt(variance))


def _two_sided(z: float) -> float:
    return 2 * float(special.ndtr(-abs(z)))


def _all_from(group: int, total: int, leaders: int) -> float:
    """The chance that the first `leaders` of `total` shuffled runs, or all it has, are from one group."""
    drawn = np.arange(min(group, leaders))
    return float(np.prod((group - drawn) / (total - drawn)))


def _bounded(p: float, least_tail: float) -> float:
    """With few runs or successes, the normal approximation can give a p that no permutation could."""
    return min(1.0, max(p, 2 * least_tail))
