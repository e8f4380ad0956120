"""The rate at which effort grows with size, and whether two solvers' rates differ."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scipy import special

from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.forms import FORMS, SCALES, parameters_of_line
from labsreport.analysis.model.regression import Observations, regress
from labsreport.analysis.model.scaling import SolverScaling, solver_scaling
from labsreport.analysis.model.target_steps import FEWEST_SIZES, Targets
from labsreport.analysis.sample import TAIL, Estimate
from labsreport.errors import InputError, InsufficientData
from labsreport.wording import named_sizes


@dataclass(frozen=True)
class GrowthRate(Estimate):
    """The b of a·bⁿ, a·nᵇ or a·b^√n, with its 95% interval, fitted to a statistic at `sizes`.

    `plausible` is False if the runs rule this form out, so that the rate holds only on average over them.
    """

    solver: str
    form: str
    statistic: str
    plausible: bool
    sizes: tuple[int, ...] = field(repr=False)


@dataclass(frozen=True)
class GrowthDifference:
    """Two rates, fitted to the sizes that both solvers have, and the test that they are equal.

    `difference` is first over second for the base of an exponential, and first minus second for a degree.
    """

    first: GrowthRate
    second: GrowthRate
    difference: Estimate
    p_value: float

    @property
    def differs(self) -> bool:
        return self.p_value < 2 * TAIL


def growth_rate(
    runs: RunsOrGroups,
    solver: str | None = None,
    form: str = "exponential",
    statistic: str = "mean",
    sizes: Iterable[int] | None = None,
    variable: str | None = None,
) -> GrowthRate:
    """How fast a solver's effort grows with size. The interval allows for the scatter between sizes.

    Args:
        form: "exponential" gives the factor for each unit of size, "polynomial" the degree, and
            "root-exponential" the factor for each unit of its square root.
        statistic: "mean", the effort per success, or "median".
        sizes: by default all; if the target steps between sizes, those with that of the largest.

    >>> import numpy as np
    >>> import pandas as pd
    >>> from labsreport import Runs
    >>> sizes = np.repeat(range(10, 20), 100)
    >>> effort = np.random.default_rng(1).exponential(1.5**sizes)
    >>> rate = growth_rate(Runs(pd.DataFrame({"size": sizes, "seconds": effort})))
    >>> round(rate.low, 2), round(rate.value, 2), round(rate.high, 2)
    (1.47, 1.51, 1.55)
    """
    groups = Groups.of_solver(runs, solver, variable)
    return rate_of(groups.solvers[0], _scaling(groups, sizes, statistic), form)


def compare_growth(
    runs: RunsOrGroups,
    first: str,
    second: str,
    form: str = "exponential",
    statistic: str = "mean",
    sizes: Iterable[int] | None = None,
    variable: str | None = None,
) -> GrowthDifference:
    """Test whether two solvers' efforts grow at different rates. The arguments are those of `growth_rate`.

    The trend is fitted to the ratio of their efforts, so a size that is hard for both adds no noise.
    """
    if first == second:
        raise InputError(f"a comparison of growth needs two solvers, not {first!r} twice")
    ours = Groups.of_solver(runs, first, variable)
    theirs = Groups.of_solver(runs, second, ours.variable)
    common = _scaling(theirs, _scaling(ours, sizes, statistic).fitted, statistic).fitted
    one, other = _scaling(ours, common, statistic), _scaling(theirs, common, statistic)
    rates = rate_of(first, one, form), rate_of(second, other, form)
    ratios = one.observed.log_efforts - other.observed.log_efforts
    variances = one.observed.variances + other.observed.variances
    slope, error = regress(FORMS[form], Observations.of(common, ratios, variances)).slope
    freedom = len(common) - 2
    return GrowthDifference(
        *rates,
        difference=Estimate(*_interval(form, slope, error, freedom)),
        p_value=float(2 * special.stdtr(freedom, -abs(slope) / error)),
    )


def rate_of(solver: str, scaling: SolverScaling, form: str) -> GrowthRate:
    """The slope of one form in a scaling diagram."""
    if form not in SCALES:
        raise InputError(f"there is no growth rate for the form {form!r}; choose from {', '.join(SCALES)}")
    if not (scaling.trend and (fit := scaling.trend.form(form))):
        raise InsufficientData(
            f"the growth of {solver} needs its {scaling.statistic} at {FEWEST_SIZES} sizes"
        )
    return GrowthRate(
        *_interval(form, *fit.slope, scaling.trend.freedom),
        solver=solver,
        form=form,
        statistic=scaling.statistic,
        plausible=form in scaling.trend.plausible,
        sizes=scaling.fitted,
    )


def _interval(form: str, slope: float, error: float, freedom: int) -> tuple[float, float, float]:
    margin = error * float(special.stdtrit(freedom, 1 - TAIL))
    value, low, high = (parameters_of_line(SCALES[form], slope + by, 0)["b"] for by in (0, -margin, margin))
    return value, low, high


def _scaling(groups: Groups, sizes: Iterable[int] | None, statistic: str) -> SolverScaling:
    if statistic not in ("mean", "median"):
        raise InputError(f"the statistic is 'mean' or 'median', not {statistic!r}")
    groups.require_successes_to_count()
    chosen = set(Targets.of(groups).training_sizes(list(groups.sizes), sizes, None))
    samples = {size: sample for (_, size), sample in groups.samples.items() if size in chosen}
    scaling = solver_scaling(samples, statistic=statistic)
    if not scaling.trend:
        known = f"only at {named_sizes(scaling.fitted)}" if scaling.fitted else "at none"
        raise InsufficientData(
            f"a growth rate needs the {statistic} at {FEWEST_SIZES} sizes or more, but that of "
            f"{groups.solvers[0]} is known {known}; run more sizes, or raise the limit"
        )
    return scaling
