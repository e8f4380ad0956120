"""What the runs of each size show by themselves: estimates, fitted families and their diagnostics."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from labsreport.analysis.distribution import goodness
from labsreport.analysis.distribution.families import EXPONENTIAL, FAMILIES, Family
from labsreport.analysis.distribution.likelihood import CensoredSamples, fit_each
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.sample import Estimate, Floats, Quantile, Sample, SuccessCurve
from labsreport.errors import InputError, InsufficientData

FEWEST_TO_TEST = 5  # successes
PLOT_POINTS = 200


@dataclass(frozen=True)
class FamilyFit:
    """The maximum-likelihood fit of one family of distributions at one size.

    Attributes
    ----------
    family : str
        The name of the family.
    aic : float
        Akaike's information criterion.
    centre, shape : float
        The mean or median, and the shape, in the form that all families share. `parameters` has the usual
        ones.
    """

    family: str
    aic: float
    centre: float
    shape: float
    _sample: Sample = field(repr=False, compare=False)

    @property
    def parameters(self) -> dict[str, float]:
        """The family's usual parameters, by name."""
        return FAMILIES[self.family].parameters(self.centre, self.shape)

    @cached_property
    def test(self) -> goodness.AndersonDarling:
        """The Anderson-Darling test of the fit."""
        return goodness.anderson_darling(self._sample, FAMILIES[self.family], self.centre, self.shape)

    @property
    def statistic(self) -> float:
        """The Anderson-Darling statistic A²."""
        return self.test.statistic

    @cached_property
    def p_value(self) -> float:
        """The p-value of A², which allows for the fitted parameters and for censoring."""
        return goodness.p_value([self.test])


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics:
    """The numbers of a histogram, a Q-Q plot and a survival curve, for one size and one family.

    Attributes
    ----------
    size, family
        The size, and the name of the fitted family.
    edges, densities : numpy.ndarray
        The histogram. Its area is the share of runs that succeeded. With logarithmic bins, a density is per
        unit of log10(effort).
    effort, density, survival : numpy.ndarray
        The fitted density and survival function, at each effort.
    fitted_quantiles, observed_quantiles : numpy.ndarray
        The points of the Q-Q plot.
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
    """Fits a family to all samples in one pass, when it is first asked for."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._samples = [
            sample
            for sample in samples
            if sample.successes >= FEWEST_TO_TEST and np.ptp(sample.spent[sample.success]) > 0
        ]
        self._fits: dict[Family, dict[Sample, FamilyFit]] = {}

    def fit(self, family: Family, sample: Sample) -> FamilyFit | None:
        if family not in self._fits and self._samples:
            columns = fit_each(
                family, CensoredSamples([(each.spent, each.success) for each in self._samples])
            ).T.tolist()
            penalty = 2 if family is EXPONENTIAL else 4
            self._fits[family] = {
                each: FamilyFit(family.name, penalty - 2 * log_likelihood, centre, shape, each)
                for each, (centre, shape, log_likelihood) in zip(self._samples, columns, strict=True)
            }
        return self._fits.get(family, {}).get(sample)


@dataclass(frozen=True, eq=False)
class SizeSummary:
    """The runs of one solver at one size, to one target.

    Attributes
    ----------
    size : int
    target : float or None
        None if the runs have no target, or one for each instance.
    runs, successes, limited, stuck : int
        How many runs there are, and how many succeeded, met a limit, and ended by themselves or in error.
    sample : Sample
        All the runs.
    solvable : Sample
        The runs that did not get stuck, to which distributions are fitted.
    """

    size: int
    target: float | None
    runs: int
    successes: int
    limited: int
    stuck: int
    sample: Sample = field(repr=False)
    solvable: Sample = field(repr=False)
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
        """The Kaplan-Meier median."""
        return self.sample.median

    @property
    def curve(self) -> SuccessCurve:
        """The Kaplan-Meier estimate of the run-time distribution."""
        return self.sample.curve

    def fit(self, family: Family) -> FamilyFit | None:
        """One family's fit, or None if the successes are too few."""
        return self._fitter.fit(family, self.solvable)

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
        shown = np.unique(np.linspace(0, len(curve.effort) - 1, PLOT_POINTS).round().astype(int))
        return Diagnostics(
            self.size,
            family,
            edges,
            mass / np.diff(np.log10(edges) if log_bins else edges),
            effort,
            density * effort * np.log(10) if log_bins else density,
            1 + share * np.expm1(form.log_survival(effort / fit.centre, fit.shape)),
            fit.centre * form.quantile(curve.plotting_positions[shown], fit.shape),
            curve.effort[shown],
        )


def summarise_sizes(
    runs: RunsOrGroups, solver: str | None = None, variable: str | None = None
) -> tuple[SizeSummary, ...]:
    """Summarise one solver's runs at each size, in rising order of size.

    Parameters
    ----------
    runs : Runs
    solver : str, optional
        It may be left out if the runs are of one solver.
    variable : {"evaluations", "seconds"}, optional
        The effort. The default is evaluations, if the runs have them.

    Returns
    -------
    tuple of SizeSummary

    Examples
    --------
    >>> from labsreport import Runs
    >>> import pandas as pd
    >>> runs = Runs(pd.DataFrame({"size": 10, "seconds": [1, 3, "timeout"]}), cutoff=4)
    >>> summarise_sizes(runs)[0].rate.value
    0.25
    """
    groups = Groups.of_solver(runs, solver, variable)
    groups.require_successes_to_count()
    return summarise(
        [(size, groups.targets.get(size), sample) for (_, size), sample in groups.samples.items()]
    )


def summarise(cells: Sequence[tuple[int, float | None, Sample]]) -> tuple[SizeSummary, ...]:
    """Summarise each size, target and sample."""
    # A zero is an effort below the clock's resolution: it counts as half of the least that was seen.
    least = min((each.spent[each.spent > 0].min(initial=np.inf) for *_, each in cells), default=np.inf)
    zero = least / 2 if np.isfinite(least) else 0.0
    solvable = [replace(each, spent=np.maximum(each.spent, zero))[~each.never] for *_, each in cells]
    fitter = _FamilyFitter(solvable)
    return tuple(
        SizeSummary(
            size,
            target,
            runs=len(sample),
            successes=sample.successes,
            limited=len(rest) - sample.successes,
            stuck=len(sample) - len(rest),
            sample=sample,
            solvable=rest,
            _fitter=fitter,
        )
        for (size, target, sample), rest in zip(cells, solvable, strict=True)
    )
