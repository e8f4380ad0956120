"""What the runs of each size show by themselves: estimates, fitted families and their diagnostics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from labsreport.analysis.distribution import goodness
from labsreport.analysis.distribution.families import EXPONENTIAL, FAMILIES, Family
from labsreport.analysis.distribution.likelihood import Pool, fit_each
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.sample import Estimate, Floats, Quantile, Sample, SuccessCurve
from labsreport.errors import InputError, InsufficientData

FEWEST_TO_TEST = 5  # successes
PLOT_POINTS = 200


@dataclass(frozen=True)
class FamilyFit:
    """A family's maximum-likelihood fit at one size, and its Anderson-Darling test."""

    family: str
    aic: float
    centre: float
    shape: float
    _sample: Sample = field(repr=False, compare=False)

    @property
    def parameters(self) -> dict[str, float]:
        return FAMILIES[self.family].parameters(self.centre, self.shape)

    @cached_property
    def test(self) -> goodness.AndersonDarling:
        return goodness.anderson_darling(self._sample, FAMILIES[self.family], self.centre, self.shape)

    @property
    def statistic(self) -> float:
        return self.test.statistic

    @cached_property
    def p_value(self) -> float:
        return goodness.p_value([self.test])


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics:
    """A histogram, a Q-Q plot and a survival curve of one size against one family.

    Densities are those of all runs, so with failures their area is below 1. With logarithmic bins
    they are per unit of log10(effort).
    """

    size: int
    family: str
    edges: Floats
    densities: Floats
    effort: Floats
    density: Floats
    survival: Floats
    fitted_quantiles: Floats
    observed_quantiles: Floats


class _FamilyFitter:
    """Fits a family to all sizes in one pass, when it is first asked for."""

    def __init__(self, samples: Mapping[int, Sample]) -> None:
        self._samples = {
            size: sample
            for size, sample in samples.items()
            if sample.successes >= FEWEST_TO_TEST and np.ptp(sample.spent[sample.success]) > 0
        }
        self._fits: dict[Family, dict[int, FamilyFit]] = {}

    @cached_property
    def _pool(self) -> Pool:
        return Pool(list(self._samples.values()))

    def fit(self, family: Family, size: int) -> FamilyFit | None:
        if size not in self._samples:
            return None
        if family not in self._fits:
            columns = (column.tolist() for column in fit_each(family, self._pool))
            penalty = 2 if family is EXPONENTIAL else 4
            self._fits[family] = {
                each: FamilyFit(family.name, penalty - 2 * log_likelihood, centre, shape, self._samples[each])
                for each, centre, shape, log_likelihood in zip(self._samples, *columns, strict=True)
            }
        return self._fits[family][size]


@dataclass(frozen=True, eq=False)
class SizeSummary:
    """The runs of one size. `limited` were stopped by a limit; `stuck` ended by themselves or in error."""

    size: int
    runs: int
    successes: int
    limited: int
    stuck: int
    sample: Sample = field(repr=False)
    solvable: Sample = field(repr=False)  # what families are fitted to: no stuck runs, and no zeros
    _fitter: _FamilyFitter = field(repr=False)

    @property
    def rate(self) -> Estimate:
        """λ: successes per unit of effort. With no success it is 0, and `high` bounds it."""
        return self.sample.rate

    @property
    def mean(self) -> Estimate:
        """1/λ. With no success it is inf, and `low` bounds it."""
        return self.sample.mean

    @property
    def median(self) -> Quantile:
        return self.sample.median

    @property
    def curve(self) -> SuccessCurve:
        return self.sample.curve

    def fit(self, family: Family) -> FamilyFit | None:
        return self._fitter.fit(family, self.size)

    @property
    def fits(self) -> dict[str, FamilyFit]:
        """Each family's fit; none with fewer than five successes, or if they all took the same effort."""
        return {name: fit for name, family in FAMILIES.items() if (fit := self.fit(family))}

    def diagnostics(self, family: str, log_bins: bool = False) -> Diagnostics:
        """The numbers for plotting these runs against a family's fit to them."""
        if family not in FAMILIES:
            raise InputError(f"there is no family {family!r}; choose from {', '.join(FAMILIES)}")
        form = FAMILIES[family]
        if (fit := self.fit(form)) is None:
            raise InsufficientData(
                f"size {self.size} has no fitted distribution: "
                f"that takes {FEWEST_TO_TEST} successes, not all with the same effort"
            )
        curve, share = self.solvable.curve, len(self.solvable) / self.runs
        space, start = (np.geomspace, curve.effort[0]) if log_bins else (np.linspace, 0)
        edges = space(start, curve.effort[-1], min(int(2 * self.successes ** (1 / 3)) + 3, 41))
        mass = share * np.diff(curve.at(edges[1:]), prepend=0)
        effort = space(start or curve.end / 1000, curve.end, PLOT_POINTS)
        density = share * np.exp(form.log_density(effort / fit.centre, fit.shape)) / fit.centre
        midway = (curve.probability + np.append(0, curve.probability[:-1])) / 2
        shown = np.unique(np.linspace(0, len(midway) - 1, PLOT_POINTS).round().astype(int))
        return Diagnostics(
            self.size,
            family,
            edges,
            mass / np.diff(np.log10(edges) if log_bins else edges),
            effort,
            density * effort * np.log(10) if log_bins else density,
            1 + share * np.expm1(form.log_survival(effort / fit.centre, fit.shape)),
            fit.centre * form.quantile(midway[shown], fit.shape),
            curve.effort[shown],
        )


def summarise_sizes(
    runs: RunsOrGroups, solver: str | None = None, variable: str | None = None
) -> tuple[SizeSummary, ...]:
    """Summarise one solver's runs at each size, in rising order of size.

    >>> from labsreport import Runs
    >>> import pandas as pd
    >>> runs = Runs(pd.DataFrame({"size": 10, "seconds": [1, 3, 4], "success": [True, True, False]}))
    >>> summarise_sizes(runs)[0].rate.value
    0.25
    """
    groups = Groups.of_solver(runs, solver, variable)
    groups.require_successes_to_count()
    samples = {size: sample for (_, size), sample in groups.samples.items()}
    # A zero is an effort below the clock's resolution: it counts as half of the least that was seen.
    least = min(sample.spent[sample.spent > 0].min(initial=np.inf) for sample in samples.values())
    zero = least / 2 if np.isfinite(least) else 0.0
    solvable = {
        size: replace(sample, spent=np.maximum(sample.spent, zero))[~sample.never]
        for size, sample in samples.items()
    }
    return _summaries(samples, solvable)


def with_endless_runs(sizes: Sequence[SizeSummary], counts: Sequence[int]) -> tuple[SizeSummary, ...]:
    """The summaries, with so many of each size's runs that met a limit, the longest, counted as stuck."""
    solvable = {}
    for summary, count in zip(sizes, counts, strict=True):
        sample = summary.solvable
        longest_first = np.argsort(-sample.spent * sample.limited, kind="stable")
        solvable[summary.size] = sample[longest_first[min(count, summary.limited) :]]
    return _summaries({summary.size: summary.sample for summary in sizes}, solvable)


def _summaries(samples: Mapping[int, Sample], solvable: Mapping[int, Sample]) -> tuple[SizeSummary, ...]:
    fitter = _FamilyFitter(solvable)
    return tuple(
        SizeSummary(
            size,
            len(sample),
            sample.successes,
            limited=len(solvable[size]) - sample.successes,
            stuck=len(sample) - len(solvable[size]),
            sample=sample,
            solvable=solvable[size],
            _fitter=fitter,
        )
        for size, sample in samples.items()
    )
