"""How fast effort grows: the model's regression in the size alone, on one kind of axes at a time."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.description import GroupSamples, run_time_distribution
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.targets import FEWEST_SIZES, SizeSet, Targets
from labsreport.analysis.sample import TAIL, Estimate, Floats, Sample, Z
from labsreport.errors import InputError, InsufficientData
from labsreport.prediction.regression import DRAWS, Point, Posterior
from labsreport.prediction.trend import AXES, fit_trend
from labsreport.wording import named_sizes

# The power of the size in which the logarithm of each form is linear.
POWERS = {"exponential": 1, "polynomial": 0, "root-exponential": 0.5}
FEWEST_SUCCESSES = 3  # a size with fewer is in the diagram by luck, and too low
HEAVY_TAIL = 2.0  # mean over median; for exponential run times it is 1.44
PLAUSIBLE = 0.05  # the posterior probability from which the runs do not rule out a form
_FORMULAS = {"exponential": "{b:.5g}^n", "polynomial": "n^{b:.3g}", "root-exponential": "{b:.5g}^√n"}


def finite_exp(log: Any) -> Any:
    """The exponential, held below the largest float, since a wild fit must not overflow."""
    return np.exp(np.minimum(log, 700))


def scale(form: str, size: Any) -> Any:
    """The function of the size in which the logarithm of a form is linear."""
    return np.power(size, POWERS[form]) if POWERS[form] else np.log(size)


def base(form: str, slope: Any) -> Any:
    """The b of a·bⁿ, a·nᵇ or a·b^√n, from the slope on `scale`."""
    return finite_exp(slope) if POWERS[form] else slope


@dataclass(frozen=True)
class TrendFit:
    """One form of growth, as it stands at the largest size.

    Attributes
    ----------
    name : {"exponential", "polynomial", "root-exponential"}
        The form a·bⁿ, a·nᵇ or a·b^√n.
    weight : float
        Its posterior probability among these three.
    b : Estimate
    log_a : float
    """

    name: str
    weight: float
    b: Estimate
    log_a: float = field(repr=False)

    @property
    def parameters(self) -> dict[str, float]:
        """The values of a and b."""
        return {"a": float(finite_exp(self.log_a)), "b": self.b.value}

    @property
    def formula(self) -> str:
        """The form with its parameters, as text."""
        return f"{{a:.3g}}·{_FORMULAS[self.name]}".format_map(self.parameters)

    def predict(self, size: Any) -> Any:
        """The effort on this line at a size, or at an array of them."""
        slope = np.log(self.b.value) if POWERS[self.name] else self.b.value
        return finite_exp(self.log_a + slope * scale(self.name, size))


@dataclass(frozen=True)
class Trend:
    """The growth of the run time with the size, in three forms.

    Attributes
    ----------
    statistic : {"mean", "median"}
        Which statistic of the run time was fitted.
    candidates : tuple of TrendFit
        The fit of each form, with the most probable first.
    """

    statistic: str
    candidates: tuple[TrendFit, ...]

    def __repr__(self) -> str:
        return f"<Trend: {self.statistic} = {self.chosen.formula}, with weight {self.chosen.weight:.0%}>"

    @property
    def chosen(self) -> TrendFit:
        """The most probable form."""
        return self.candidates[0]

    @property
    def likelier_form(self) -> str:
        """Whichever of "exponential" and "polynomial" is the more probable."""
        return next(fit.name for fit in self.candidates if fit.name != "root-exponential")

    def form(self, name: str) -> TrendFit:
        """The fit of the form with this name."""
        if name not in POWERS:
            raise InputError(
                f"there is no growth rate for the form {name!r}; choose from {', '.join(POWERS)}"
            )
        return next(fit for fit in self.candidates if fit.name == name)


@dataclass(frozen=True)
class GrowthRate(Estimate):
    """The b of a·bⁿ, a·nᵇ or a·b^√n at the largest size.

    Attributes
    ----------
    value, low, high : float
        The posterior median of b and its 95% interval.
    solver, form, statistic : str
        As given to `growth_rate`.
    plausible : bool
        False if the runs rule this form out, so that the rate will not hold at larger sizes.
    sizes : tuple of int
        The sizes that it was fitted to.
    """

    solver: str
    form: str
    statistic: str
    plausible: bool
    sizes: tuple[int, ...] = field(repr=False)


@dataclass(frozen=True)
class GrowthDifference:
    """Two growth rates, fitted to the sizes that both solvers have.

    Attributes
    ----------
    first, second : GrowthRate
    difference : Estimate
        First over second for a scaling base, and first minus second for a degree.
    p_value : float
        Twice the posterior probability that the difference has the other sign.
    """

    first: GrowthRate
    second: GrowthRate
    difference: Estimate
    p_value: float

    @property
    def differs(self) -> bool:
        """Whether the rates differ at the 5% level."""
        return self.p_value < 2 * TAIL


@dataclass(frozen=True, eq=False)
class SolverScaling:
    """The `statistic` ("mean" or "median") of one solver's effort at the sizes where it is known.

    `trend` is fitted to those of them in `fitted`, and is None if they are too few.
    """

    statistic: str
    sizes: Floats = field(repr=False)
    efforts: Floats = field(repr=False)
    fitted: tuple[int, ...] = field(repr=False)
    logs: Floats = field(repr=False)  # a row of the log efforts at `fitted`, and a row of their variances
    trend: Trend | None = field(repr=False)

    def require_trend(self, solver: str) -> Trend:
        if not self.trend:
            known = f"only at {named_sizes(self.fitted)}" if self.fitted else "at none"
            raise InsufficientData(
                f"a growth rate needs the {self.statistic} at {FEWEST_SIZES} sizes or more, but that of "
                f"{solver} is known {known}; run more sizes, or allow each run more time"
            )
        return self.trend

    def rate(self, solver: str, form: str) -> GrowthRate:
        fit = self.require_trend(solver).form(form)
        return GrowthRate(
            **asdict(fit.b),
            solver=solver,
            form=form,
            statistic=self.statistic,
            plausible=fit.weight >= PLAUSIBLE,
            sizes=self.fitted,
        )


@dataclass(frozen=True, eq=False)
class Scaling:
    """The data of a scaling diagram.

    Attributes
    ----------
    solvers : dict
        For each solver, its `sizes`, its mean or median `efforts` there, and their `trend`.
    distributions : GroupSamples
        The run times behind them.
    """

    solvers: Mapping[str, SolverScaling]
    distributions: GroupSamples


def scaling_diagram(
    runs: RunsOrGroups, variable: str | None = None, train: Iterable[int] | None = None
) -> Scaling:
    """Each solver's effort against the size, with its growth.

    The effort is the mean for each success, or the median where a few long runs would decide the mean.

    Parameters
    ----------
    runs : Runs
    variable : {"evaluations", "seconds"}, optional
        The default is evaluations for one solver, and seconds for several.
    train : iterable of int, optional
        The sizes to fit, by default all. If the target steps among them, those with that of the largest.

    Returns
    -------
    Scaling

    Examples
    --------
    >>> import pandas as pd
    >>> from labsreport import Runs
    >>> sizes = np.repeat([10, 20, 30, 40, 50], 5)
    >>> runs = Runs(pd.DataFrame({"size": sizes, "seconds": sizes**3}))
    >>> fit = scaling_diagram(runs).solvers["solver"].trend.chosen
    >>> fit.name, round(fit.parameters["b"], 2)
    ('polynomial', 3.0)
    """
    groups, wanted = Groups.of(runs, variable), set[int]()
    distributions, targets = run_time_distribution(groups), Targets(groups)
    with suppress(InsufficientData):  # no trend carries across a step, but the diagram shows it
        wanted = set(targets.without_steps(targets.chosen(train)))
    solvers = {name: solver_scaling(distributions.of_solver(name), wanted) for name in distributions.solvers}
    return Scaling(solvers, distributions)


def growth_rate(
    runs: RunsOrGroups,
    solver: str | None = None,
    form: str = "exponential",
    statistic: str = "mean",
    sizes: Iterable[int] | None = None,
    variable: str | None = None,
) -> GrowthRate:
    """Estimate how fast a solver's effort grows with the size.

    This is the slope of the prediction model's regression at the largest size. Small sizes, where start-up
    times and lower-order terms bend the curve, count for less. The interval includes the between-size
    variance.

    Parameters
    ----------
    runs : Runs
    solver : str, optional
        It may be left out if the runs are of one solver.
    form : {"exponential", "polynomial", "root-exponential"}
        These give the scaling base b of a·bⁿ, the degree b of a·nᵇ, and the b of a·b^√n.
    statistic : {"mean", "median"}
        The mean is the effort of all runs divided by the number of successes.
    sizes : iterable of int, optional
        The default is all. If the target steps between sizes, it is those with the target of the largest.
    variable : {"evaluations", "seconds"}, optional
        The default is evaluations, if the runs have them.

    Returns
    -------
    GrowthRate

    Examples
    --------
    >>> import pandas as pd
    >>> from labsreport import Runs
    >>> sizes = np.repeat(range(10, 20), 100)
    >>> effort = np.random.default_rng(1).exponential(1.5**sizes)
    >>> rate = growth_rate(Runs(pd.DataFrame({"size": sizes, "seconds": effort})))
    >>> rate.low < 1.5 < rate.high < 1.2 * rate.low
    True
    """
    groups = Groups.of_solver(runs, solver, variable)
    return _scaling(groups, sizes, statistic).rate(groups.solvers[0], form)


def compare_growth(
    runs: RunsOrGroups,
    first: str,
    second: str,
    form: str = "exponential",
    statistic: str = "mean",
    sizes: Iterable[int] | None = None,
    variable: str | None = None,
) -> GrowthDifference:
    """Test whether the run times of two solvers grow at different rates.

    The regression is fitted to the ratio of their run times, so a size that is hard for both adds no noise.

    Parameters
    ----------
    runs : Runs
        Runs of both solvers, at three or more common sizes.
    first, second : str
        The solvers.
    form, statistic, sizes, variable
        As for `growth_rate`.

    Returns
    -------
    GrowthDifference

    Examples
    --------
    >>> import pandas as pd
    >>> from labsreport import Runs
    >>> sizes, bases = np.tile(range(10, 20), 100), np.repeat([1.3, 1.5], 500)
    >>> seconds = np.random.default_rng(1).exponential(bases**sizes)
    >>> runs = Runs(pd.DataFrame({"solver": np.repeat(["a", "b"], 500), "size": sizes, "seconds": seconds}))
    >>> compare_growth(runs, "a", "b").differs
    True
    """
    if first == second:
        raise InputError(f"a comparison of growth needs two solvers, not {first!r} twice")
    ours = Groups.of_solver(runs, first, variable)
    theirs = Groups.of_solver(runs, second, ours.variable)
    one = _scaling(ours, sizes, statistic)
    other = _scaling(theirs, one.fitted, statistic)
    one = one if one.fitted == other.fitted else _scaling(ours, other.fitted, statistic)
    rates = one.rate(first, form), other.rate(second, form)
    slopes = _tangent(form, _regress(form, one.fitted, one.logs + other.logs * [[-1], [1]]))[1]
    p_value = max(2 * min(np.mean(slopes > 0), np.mean(slopes < 0)), 1 / DRAWS)
    return GrowthDifference(*rates, Estimate.of_draws(base(form, slopes)), float(p_value))


def solver_scaling(
    samples: Mapping[int, Sample], train: SizeSet | None = None, statistic: str | None = None
) -> SolverScaling:
    statistic = statistic or steadier_statistic(list(samples.values()))
    estimates: dict[int, Estimate] = {
        size: estimate
        for size, sample in samples.items()
        if sample.successes >= min(FEWEST_SUCCESSES, len(sample))
        and 0 < (estimate := getattr(sample, statistic)).value < np.inf
    }
    fitted = tuple(size for size in estimates if size > 0 and (train is None or size in train))
    logs = np.array([_log_effort(samples[size], estimates[size]) for size in fitted]).T
    return SolverScaling(
        statistic,
        sizes=np.array(list(estimates), float),
        efforts=np.array([estimate.value for estimate in estimates.values()]),
        fitted=fitted,
        logs=logs,
        trend=Trend(statistic, _fit_forms(fitted, logs)) if len(fitted) >= FEWEST_SIZES else None,
    )


def steadier_statistic(samples: Sequence[Sample]) -> str:
    """The mean, or the median if the means are typically far above the medians."""
    ratios = [each.mean.value / each.median.value for each in samples if 0 < each.median.value < np.inf]
    is_heavy = len(ratios) > max(FEWEST_SIZES, len(samples) / 2) and np.median(ratios) > HEAVY_TAIL
    return "median" if is_heavy else "mean"


def _log_effort(sample: Sample, estimate: Estimate) -> tuple[float, float]:
    """Its variance comes from the width of the interval or, where that is open, from that of the mean."""
    if 0 < estimate.low < estimate.high < np.inf:
        return np.log(estimate.value), float(np.log(estimate.high / estimate.low) / (2 * Z)) ** 2
    return np.log(estimate.value), sample.log_mean_variance


def _regress(form: str, sizes: Sequence[int], logs: Floats) -> Posterior:
    return fit_trend(
        list(map(Point, sizes)), *logs, axes=[axis for axis in AXES if axis.power == POWERS[form]]
    )


def _tangent(form: str, posterior: Posterior) -> tuple[Floats, Floats]:
    level, slope = posterior.tangent()
    return level, slope / (POWERS[form] or 1)


def _fit_forms(sizes: Sequence[int], logs: Floats) -> tuple[TrendFit, ...]:
    posteriors = {form: _regress(form, sizes, logs) for form in POWERS}
    priors, fits = {axis.power: np.log(axis.weight) for axis in AXES}, []
    weights = special.softmax([each.log_evidence + priors[POWERS[form]] for form, each in posteriors.items()])
    for (form, posterior), weight in zip(posteriors.items(), weights.tolist(), strict=True):
        level, slopes = _tangent(form, posterior)
        log_a = float(np.median(level) - np.median(slopes) * scale(form, sizes[-1]))
        fits.append(TrendFit(form, weight, Estimate.of_draws(base(form, slopes)), log_a))
    return tuple(sorted(fits, key=lambda fit: -fit.weight))


def _scaling(groups: Groups, sizes: Iterable[int] | None, statistic: str) -> SolverScaling:
    if statistic not in ("mean", "median"):
        raise InputError(f"the statistic is 'mean' or 'median', not {statistic!r}")
    groups.require_successes_to_count()
    targets = Targets(groups)
    chosen = set(targets.without_steps(targets.chosen(sizes), strict=sizes is not None))
    scaling = solver_scaling({size: each for (_, size), each in groups.samples.items()}, chosen, statistic)
    scaling.require_trend(groups.solvers[0])
    return scaling
