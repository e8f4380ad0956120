"""How many times faster one solver is than another. No distribution of run times is assumed."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special, stats

from labsreport.analysis.sample import TAIL, Estimate, Floats, Sample, Z


def independent_speedup(pairs: Sequence[tuple[Sample, Sample]]) -> Estimate | None:
    """The second's effort per success over the first's, as a geometric mean over the pairs of samples.

    The interval is Welch's, on the logarithm. Pairs that neither solved say nothing, and are left out.
    """
    pairs = [pair for pair in pairs if all(sample.spent.sum() > 0 for sample in pair)]
    solved = [(first, second) for first, second in pairs if first.successes or second.successes]
    if not all(any(pair[side].successes for pair in solved) for side in (0, 1)):
        return _bound(solved)
    if not all(sample.successes for pair in solved for sample in pair):
        return _common_ratio(solved)
    centre = float(np.mean([math.log(second.mean.value / first.mean.value) for first, second in solved]))
    samples = [sample for pair in solved for sample in pair]
    if any(len(sample) == 1 for sample in samples):
        return Estimate(math.exp(centre), 0.0, math.inf)
    variances = (
        np.array([s.influence @ s.influence * len(s) / (len(s) - 1) for s in samples]) / len(solved) ** 2
    )
    half = 0.0
    if variances.any():
        freedom = np.array([min(sample.successes + 2, len(sample) - 1) for sample in samples])
        welch = variances.sum() ** 2 / (variances**2 / freedom).sum()
        half = float(stats.t.isf(TAIL, welch)) * math.sqrt(variances.sum())
    return Estimate(math.exp(centre), math.exp(centre - half), math.exp(centre + half))


def paired_speedup(least: Floats, most: Floats) -> Estimate | None:
    """The median over instances of a ratio whose logarithm is known to lie between `least` and `most`.

    The interval holds the ratios that the sign test accepts. Without failures, its ends are order statistics.
    """
    (low, below), (high, above) = _from_below(least, most), _from_below(-most, -least)
    if math.isnan(below - above):
        return None
    return Estimate(math.exp((below - above) / 2), math.exp(low), math.exp(-high))


def _from_below(least: Floats, most: Floats) -> tuple[float, float]:
    """The first value that the sign test does not find too small, and the first with no majority above it."""
    values = np.unique(np.concatenate([[-np.inf], least, most]))
    above = len(least) - np.searchsorted(np.sort(least), values, side="right")
    below = np.searchsorted(np.sort(most), values, side="right")
    accepted = special.bdtr(below, above + below, 0.5) > TAIL
    return float(values[accepted.argmax()]), float(values[(below >= above).argmax()])


def _common_ratio(pairs: Sequence[tuple[Sample, Sample]]) -> Estimate:
    """The likeliest common ratio of success rates. Dropping a solver's unsolved sizes would flatter it."""
    successes = np.array([[sample.successes for sample in pair] for pair in pairs])
    log_efforts = np.log([first.spent.sum() / second.spent.sum() for first, second in pairs])
    total = successes.sum(axis=1)
    reach = np.abs(log_efforts).max() + math.log(total.sum()) + 1
    centre = optimize.brentq(
        lambda x: total @ special.expit(x + log_efforts) - successes[:, 0].sum(), -reach, reach
    )
    share = special.expit(centre + log_efforts)  # of each pair's successes, that expected of the first
    half = Z / math.sqrt(total @ (share * (1 - share)))
    with np.errstate(over="ignore"):
        return Estimate(*np.exp([centre, centre - half, centre + half]).tolist())


def _bound(pairs: Sequence[tuple[Sample, Sample]]) -> Estimate | None:
    ahead = [second.mean.low / first.mean.high for first, second in pairs if first.successes]
    behind = [second.mean.high / first.mean.low for first, second in pairs if second.successes]
    if bool(ahead) == bool(behind):
        return None
    return Estimate(math.inf, min(ahead), math.inf) if ahead else Estimate(0.0, 0.0, max(behind))
