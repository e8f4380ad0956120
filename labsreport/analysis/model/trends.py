"""Trends of log effort against size: a random-effects regression for each form, and their weights.

A size's log effort scatters about the trend by its sampling variance plus τ², the variance between sizes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.sample import Floats

SCALES: dict[str, Callable[[Any], Any]] = {
    "exponential": lambda size: size,
    "polynomial": np.log,
    "root-exponential": np.sqrt,
}
_FORMULAS = {
    "exponential": "{a:.3g}·{b:.5g}^n",
    "polynomial": "{a:.3g}·n^{b:.3g}",
    "root-exponential": "{a:.3g}·{b:.5g}^√n",
    "linear": "{a:.3g} + {b:.3g}·n",
}
PRIORS = {"exponential": 0.4, "polynomial": 0.3, "root-exponential": 0.2, "linear": 0.1}
STEEPEST_LINE = 12.0  # the log of its growth; beyond it a line is at zero at the first size
ODDS_ON_UNEVEN = 10
NEGLIGIBLE = 1e-3  # weight
PLAUSIBLE = 0.05  # the weight from which the data do not rule out a form
NO_REGRESSORS = np.empty(0)
NO_SCATTER_PRIOR = 0.25  # the prior probability of τ = 0; the rest is half-Cauchy with scale 1


@dataclass(frozen=True, eq=False)
class Observations:
    """An entry a size, in rising order. `regressors` has a column each; `unevenness` scales τ²."""

    sizes: Floats
    log_efforts: Floats
    variances: Floats
    regressors: Floats
    unevenness: Floats


@dataclass(frozen=True)
class _Form:
    """Growth from the first training size: log effort rises by `rise` until the last."""

    name: str
    first: float
    last: float

    def growth(self, size: Any, rise: float) -> tuple[Any, Any]:
        """The log growth at a size, and its derivative by `rise`. A line that has crossed zero gives NaN."""
        scale = SCALES.get(self.name, SCALES["exponential"])
        along = (scale(size) - scale(self.first)) / (scale(self.last) - scale(self.first))
        if self.name in SCALES:
            return rise * along, along
        factor = 1 + along * np.expm1(rise)
        factor = np.where(factor > 0, factor, np.nan)
        return np.log(factor), along * np.exp(rise) / factor

    def bounded(self, rise: float) -> float:
        return rise if self.name in SCALES else float(np.clip(rise, 0, STEEPEST_LINE))

    def parameters(self, start: float, rise: float) -> tuple[float, float]:
        if self.name not in SCALES:
            slope = np.exp(start) * np.expm1(rise) / (self.last - self.first)
            return float(np.exp(start) - slope * self.first), float(slope)
        scale = SCALES[self.name]
        slope = rise / (scale(self.last) - scale(self.first))
        return parameters_of_line(self.name, slope, start - slope * scale(self.first))


def parameters_of_line(name: str, slope: float, intercept: float) -> tuple[float, float]:
    """A form's a and b, from the line that log effort follows on its scale."""
    a, base = np.exp(np.minimum([intercept, slope], 700)).tolist()
    return a, float(slope) if name == "polynomial" else base


@dataclass(frozen=True, eq=False)
class TrendFit:
    """One form, fitted to logarithms.

    `parameters` has a and b of `formula`, and the coefficient of each regressor in the log effort. `miss` is
    the typical factor by which the form, fitted to the sizes below, missed the next one. `scatter` is τ.
    """

    name: str
    parameters: dict[str, float]
    weight: float
    miss: float
    r_squared: float
    scatter: float
    _fit: "_Regression" = field(repr=False)

    @property
    def formula(self) -> str:
        factors = [
            f"·{name[4:]}^{value:.3g}" if name.startswith("log ") else f"·exp({value:.3g}·{name})"
            for name, value in list(self.parameters.items())[2:]
        ]
        growth = _FORMULAS[self.name].format(a=self.parameters["a"], b=self.parameters["b"])
        return (f"({growth})" if factors and self.name == "linear" else growth) + "".join(factors)

    def predict(
        self, size: float, regressors: Floats = NO_REGRESSORS, unevenness: float = 1.0
    ) -> tuple[float, float]:
        """The log effort at a new size, and its variance with that size's own scatter."""
        fit = self._fit
        growth, slope = fit.form.growth(size, fit.coefficients[1])
        row = np.array([1, slope, *(regressors - fit.regressor_means)])
        centre = fit.coefficients[0] + growth + row[2:] @ fit.coefficients[2:]
        own_scatter = self.scatter**2 * (unevenness / fit.mean_unevenness if fit.mean_unevenness else 1)
        return float(centre), float(row @ fit.covariance @ row + own_scatter)


@dataclass(frozen=True)
class Trend:
    """The forms that were fitted to a `statistic` of each size, best first."""

    statistic: str
    regressors: tuple[str, ...]
    candidates: tuple[TrendFit, ...]
    freedom: int
    uneven: bool  # whether the scatter falls as the number of solutions rises

    @property
    def chosen(self) -> TrendFit:
        return self.candidates[0]

    @property
    def plausible(self) -> tuple[str, ...]:
        """The forms that the data do not rule out, best first."""
        return tuple(fit.name for fit in self.candidates if fit.weight >= PLAUSIBLE)

    def form(self, name: str) -> TrendFit | None:
        """The fit of one form. Efforts that fall with size have no linear one."""
        return next((fit for fit in self.candidates if fit.name == name), None)

    def predict(self, size: float, regressors: Floats, unevenness: float) -> tuple[Floats, Floats, Floats]:
        """The weights, log efforts and variances of the forms that matter, best first."""
        rows = np.array([(fit.weight, *fit.predict(size, regressors, unevenness)) for fit in self.candidates])
        rows = rows[np.isfinite(rows[:, 1])]
        weights, centres, variances = rows[rows[:, 0] >= NEGLIGIBLE * rows[0, 0]].T
        weights = np.maximum(weights, 1e-300)
        return weights / weights.sum(), centres, variances


@dataclass(frozen=True, eq=False)
class _Regression:
    form: _Form
    coefficients: Floats  # the log effort at the first size, the rise, and one a regressor
    covariance: Floats
    regressor_means: Floats
    mean_unevenness: float | None  # None if the scatter is the same at all sizes
    scatter: float
    score: float
    miss: float
    r_squared: float


def fit_trend(observed: Observations, statistic: str, regressors: tuple[str, ...]) -> Trend:
    """Fit every form. The scatter follows `unevenness`, unless the sizes clearly favour an even one."""
    fits, uneven = _regress_all(observed), bool(np.ptp(observed.unevenness))
    if uneven:
        even = _regress_all(replace(observed, unevenness=np.ones(len(observed.sizes))))
        if even[0].score > fits[0].score + np.log(ODDS_ON_UNEVEN):
            fits, uneven = [replace(fit, mean_unevenness=None) for fit in even], False
    candidates = []
    for fit, weight in zip(fits, special.softmax([fit.score for fit in fits]), strict=True):
        start, rise, *slopes = fit.coefficients.tolist()
        a, b = fit.form.parameters(start - fit.regressor_means @ slopes, rise)
        parameters = {"a": a, "b": b, **dict(zip(regressors, slopes, strict=True))}
        candidates.append(
            TrendFit(fit.form.name, parameters, float(weight), fit.miss, fit.r_squared, fit.scatter, fit)
        )
    return Trend(statistic, regressors, tuple(candidates), len(observed.sizes) - 2 - len(regressors), uneven)


def _regress_all(observed: Observations) -> list[_Regression]:
    """Best first. Efforts that fall with size get no line, which would pass zero."""
    fits = [_regress(name, observed, 0.0) for name in SCALES]
    if (rise := fits[0].coefficients[1]) > 0:
        fits.append(_regress("linear", observed, min(rise, STEEPEST_LINE)))
    return sorted(fits, key=lambda fit: -fit.score)


def _regress(name: str, observed: Observations, rise: float) -> _Regression:
    form = _Form(name, observed.sizes[0], observed.sizes[-1])
    level, means = observed.log_efforts.mean(), observed.regressors.mean(axis=0)
    sampling = np.maximum(observed.variances, 1e-10)
    design = np.column_stack([np.ones((len(sampling), 2)), observed.regressors - means])
    root_weights = (sampling + np.median(sampling)) ** -0.5
    for _ in range(20):  # Gauss-Newton; only the line needs a second step
        growth, design[:, 1] = form.growth(observed.sizes, rise)
        response = observed.log_efforts - level - growth
        step = np.linalg.lstsq(design * root_weights[:, None], response * root_weights)[0]
        if name in SCALES or abs(form.bounded(rise + step[1]) - rise) < 1e-3:
            break
        rise = form.bounded(rise + np.clip(step[1], -2, 2))

    unevenness = observed.unevenness / observed.unevenness.mean()
    spread = np.sqrt(np.mean(((response - design @ step) ** 2 + np.median(sampling)) / unevenness))
    scatter, score, miss = _weigh(design, response, sampling, unevenness, spread)
    score += np.log(PRIORS[name])
    weights = 1 / (sampling + scatter**2 * unevenness)
    covariance = np.linalg.inv((design.T * weights) @ design)
    coefficients = covariance @ (design.T @ (weights * response))
    residuals, total = response - design @ coefficients, np.sum((observed.log_efforts - level) ** 2)
    coefficients[:2] = coefficients[0] + level, form.bounded(coefficients[1] + rise)
    r_squared = float(1 - np.sum(residuals**2) / total) if total > 1e-20 else 1.0
    return _Regression(
        form, coefficients, covariance, means, observed.unevenness.mean(), scatter, score, miss, r_squared
    )


def _weigh(
    design: Floats, response: Floats, sampling: Floats, unevenness: Floats, spread: float
) -> tuple[float, float, float]:
    """Judge a form by how it predicts each size from those below it, with τ integrated out on a grid.

    Gives the posterior root mean square of τ, the log of the restricted likelihood, and the typical miss.
    """
    scatters = spread * np.linspace(0, 2, 41) ** 2
    variances = sampling + np.outer(scatters**2, unevenness)
    errors, error_variances = _next_size_errors(design, response, variances)
    information = np.einsum("ki,tk,kj->tij", design, 1 / variances, design)
    # Measured against the design's own volume, the likelihood does not depend on a form's units.
    volume = np.linalg.slogdet(information)[1] - np.linalg.slogdet(design.T @ design)[1]
    log_likelihood = (
        -(np.sum(errors**2 / error_variances, axis=1) + np.log(variances).sum(axis=1) + volume) / 2
    )
    prior = (1 - NO_SCATTER_PRIOR) * np.gradient(np.arctan(scatters)) * 2 / np.pi
    prior[0] += NO_SCATTER_PRIOR
    posterior = prior * np.exp(log_likelihood - log_likelihood.max())
    scatter = float(np.sqrt(np.average(scatters**2, weights=posterior)))
    later = errors[
        np.searchsorted(scatters, scatter), errors.shape[1] // 3 :
    ]  # the first have little to go on
    return (
        scatter,
        float(np.log(posterior.sum()) + log_likelihood.max()),
        float(np.exp(min(np.abs(later).mean(), 700))),
    )


def _next_size_errors(design: Floats, response: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Predict each size from those below it. Gives the errors and their variances, a row for each τ."""
    count = design.shape[1]
    weighted = design / variances[..., None]
    information = np.cumsum(weighted[..., None] * design[:, None, :], axis=1)[:, count - 1 : -1]
    moments = np.cumsum(weighted * response[:, None], axis=1)[:, count - 1 : -1]
    # A regressor may be constant over the first sizes; the ridge lets it wait until it varies.
    ridge = 1e-12 * information[:, -1:] * np.eye(count)
    gains = np.linalg.solve(information + ridge + 1e-30 * np.eye(count), design[count:, :, None])[..., 0]
    errors = response[count:] - np.sum(gains * moments, axis=2)
    return errors, variances[:, count:] + np.sum(gains * design[count:], axis=2)
