"""Runs that a limit stopped, but that would never have succeeded.

They show as a success curve that levels off before the limit. A mixture in which a share of the runs never
ends (Berkson and Gage's cure model) is held against the families in which all do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from labsreport.analysis.distribution.families import FAMILIES, LOGNORMAL, WEIBULL, Family
from labsreport.analysis.distribution.joint_fit import JointFit, fit_jointly
from labsreport.analysis.distribution.likelihood import Pool
from labsreport.analysis.distribution.size_summary import SizeSummary, with_endless_runs

FEWEST_LIMITED = 3
SLOWED = 0.7  # the mixture is tried only if successes near the limit come at less than this of their rate
SURE, POSSIBLE = -3.0, 0.0  # its AIC, less that of the best family


@dataclass(frozen=True)
class Endless:
    """The sizes, with the runs that never end counted as stuck; and a share that only may never end."""

    sizes: Sequence[SizeSummary]
    possible_share: float = 0.0


def find_endless(sizes: Sequence[SizeSummary]) -> Endless:
    solved = [summary for summary in sizes if summary.successes]
    cut = [summary for summary in solved if summary.limited]
    if sum(summary.limited for summary in cut) < FEWEST_LIMITED:
        return Endless(sizes)
    if _succeed_at_the_limit(cut):
        return Endless(with_endless_runs(sizes, [summary.limited for summary in sizes]))
    if not _slow_down(cut):
        return Endless(sizes)
    pool, at = Pool([summary.solvable for summary in solved]), np.array([each.size for each in solved], float)
    mixtures = [(*_fit_mixture(family, pool, at), family) for family in (WEIBULL, LOGNORMAL)]
    share, fit, family = min(mixtures, key=lambda mixture: mixture[1].aic)
    lead = fit.aic + 2 - min(fit_jointly(each, pool, at).aic for each in FAMILIES.values())
    if lead > SURE:
        return Endless(sizes, share if lead < POSSIBLE else 0.0)

    centres = dict(zip(at.tolist(), np.exp(fit.log_centre), strict=True))
    expected = []
    for summary in sizes:
        spent = summary.solvable.spent[summary.solvable.limited] / centres.get(summary.size, np.inf)
        running = (1 - share) * np.exp(
            family.log_survival(np.maximum(spent, 1e-300), fit.shape(summary.size))
        )
        expected.append(np.sum(share / (share + running)))
    counts = np.diff(np.cumsum(expected).round(), prepend=0)  # rounded so that the total stays right
    return Endless(with_endless_runs(sizes, counts.astype(int).tolist()))


def _succeed_at_the_limit(cut: Sequence[SizeSummary]) -> bool:
    """Whether successes take as long as failures: then runs have a fixed length, and none was cut."""
    samples = [summary.solvable for summary in cut]
    as_long = sum(
        np.sum(each.success & (each.spent >= np.median(each.spent[each.limited]))) for each in samples
    )
    return bool(as_long > 0.4 * sum(each.successes for each in samples)) and all(
        np.ptp(each.spent) <= each.spent.mean() / 2 for each in samples
    )


def _slow_down(cut: Sequence[SizeSummary]) -> bool:
    seen = due = 0.0
    for sample in (summary.solvable for summary in cut):
        halfway = sample.spent[sample.limited].max() / 2
        seen += np.sum(sample.success & (sample.spent > halfway))
        due += np.maximum(sample.spent - halfway, 0).sum() * sample.successes / sample.spent.sum()
    return seen < SLOWED * due


def _fit_mixture(family: Family, pool: Pool, sizes: np.ndarray) -> tuple[float, JointFit]:
    """The most likely share of endless runs, and the fit of the others."""

    def fit(share: float) -> JointFit:
        endless, ending = np.log(share), np.log1p(-share)
        mixture = replace(
            family,
            log_density=lambda z, shape: ending + family.log_density(z, shape),
            log_survival=lambda z, shape: np.logaddexp(endless, ending + family.log_survival(z, shape)),
        )
        return fit_jointly(mixture, pool, sizes)

    most = 1 - pool.successes.sum() / pool.runs.sum()
    best = optimize.minimize_scalar(lambda at: fit(at).aic, bounds=(0, most), options={"xatol": most / 20})
    return float(best.x), fit(best.x)
