"""Trends of log effort against size: a random-effects regression for each form, and their weights.

A size's log effort scatters about the trend by its sampling variance plus τ², the variance between sizes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.survival import Floats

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
NEGLIGIBLE = 1e-3  # weight
OPT = dict(weights="reml", q=0.5, temper=1.0, prior=0)


@dataclass(frozen=True, eq=False)
class Observations:
    """An entry a size, in rising order. `regressors` has a column each; a size's τ² is scaled by `unevenness`."""

    sizes: Floats
    log_efforts: Floats
    variances: Floats
    regressors: Floats
    unevenness: Floats

    def __getitem__(self, rows: Any) -> "Observations":
        return Observations(*(column[rows] for column in vars(self).values()))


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
        return rise if self.name in SCALES else float(np.clip(rise, 0, 30))

    def parameters(self, start: float, rise: float) -> dict[str, float]:
        if self.name not in SCALES:
            slope = np.exp(start) * np.expm1(rise) / (self.last - self.first)
            return {"a": float(np.exp(start) - slope * self.first), "b": float(slope)}
        scale = SCALES[self.name]
        slope = rise / (scale(self.last) - scale(self.first))
        a, b = np.exp(np.minimum([start - slope * scale(self.first), slope], 700)).tolist()
        return {"a": a, "b": float(slope) if self.name == "polynomial" else b}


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

    def predict(self, size: float, regressors: Floats, unevenness: float) -> tuple[float, float]:
        """The log effort at a new size, and its variance with that size's own scatter."""
        fit = self._fit
        growth, slope = fit.form.growth(size, fit.coefficients[1])
        row = np.array([1, slope, *(regressors - fit.regressor_means)])
        centre = fit.coefficients[0] + growth + row[2:] @ fit.coefficients[2:]
        return float(centre), float(row @ fit.covariance @ row + self.scatter**2 * unevenness)


@dataclass(frozen=True)
class Trend:
    """The forms that were fitted to a `statistic` of each size, best first."""

    statistic: str
    regressors: tuple[str, ...]
    candidates: tuple[TrendFit, ...]
    freedom: int

    @property
    def chosen(self) -> TrendFit:
        return self.candidates[0]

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
    scatter: float
    score: float
    miss: float
    r_squared: float


def fit_trend(observed: Observations, statistic: str, regressors: tuple[str, ...]) -> Trend:
    """Fit every form. Efforts that fall with size get no line, which would pass zero."""
    fits = [_regress(name, observed, 0.0) for name in SCALES]
    if (rise := fits[0].coefficients[1]) > 0:
        fits.append(_regress("linear", observed, rise))
    fits.sort(key=lambda fit: -round(fit.score, 6))
    candidates = []
    for fit, weight in zip(fits, special.softmax([fit.score * OPT["temper"] for fit in fits]), strict=True):
        start, rise, *slopes = fit.coefficients.tolist()
        parameters = fit.form.parameters(start - fit.regressor_means @ slopes, rise)
        parameters.update(zip(regressors, slopes, strict=True))
        candidates.append(
            TrendFit(fit.form.name, parameters, float(weight), fit.miss, fit.r_squared, fit.scatter, fit)
        )
    return Trend(statistic, regressors, tuple(candidates), len(observed.sizes) - 2 - len(regressors))


def _regress(name: str, observed: Observations, rise: float) -> _Regression:
    form = _Form(name, observed.sizes[0], observed.sizes[-1])
    means = observed.regressors.mean(axis=0)
    sampling = np.maximum(observed.variances, 1e-10)
    level = observed.log_efforts.mean()
    design = np.column_stack([np.ones((len(sampling), 2)), observed.regressors - means])
    root_weights = (sampling + np.median(sampling)) ** -0.5
    for _ in range(20):  # Gauss-Newton; only the line needs a second step
        growth, design[:, 1] = form.growth(observed.sizes, rise := form.bounded(rise))
        response = observed.log_efforts - level - growth
        step = np.linalg.lstsq(design * root_weights[:, None], response * root_weights)[0]
        if name in SCALES or abs(form.bounded(rise + step[1]) - rise) < 1e-3:
            break
        rise += np.clip(step[1], -2, 2)

    # The posterior of τ on a grid, under a flat prior.
    spread = np.sqrt(
        np.mean((response - design @ step) ** 2 / observed.unevenness)
        + np.median(sampling / observed.unevenness)
    )
    scatters = spread * np.linspace(0, 2, 41) ** 2
    variances = sampling + np.outer(scatters**2, observed.unevenness)
    errors, error_variances = _next_size_errors(design, response, variances)
    information = np.einsum("ki,tk,kj->tij", design, 1 / variances, design)
    surprise = np.sum(errors**2 / error_variances, axis=1)
    if OPT["weights"] == "reml":
        volume = (
            np.log(variances).sum(axis=1)
            + np.linalg.slogdet(information)[1]
            - np.linalg.slogdet(design.T @ design)[1]
        )
    else:
        volume = np.log(error_variances).sum(axis=1)
    log_likelihood = -(surprise + volume) / 2
    density = np.exp(log_likelihood - log_likelihood.max())
    mass = np.append(0, np.cumsum(np.diff(scatters) * (density[1:] + density[:-1]) / 2))
    scatter = float(np.interp(mass[-1] * OPT["q"], mass, scatters))
    if OPT["prior"]:
        scatter = scatters[np.argmax(density)]

    weights = 1 / (sampling + scatter**2 * observed.unevenness)
    covariance = np.linalg.inv((design.T * weights) @ design)
    coefficients = covariance @ (design.T @ (weights * response))
    residuals = response - design @ coefficients
    coefficients[:2] = coefficients[0] + level, form.bounded(coefficients[1] + rise)
    total = np.sum((observed.log_efforts - level) ** 2)
    later = errors[np.searchsorted(scatters, scatter), errors.shape[1] // 3 :]
    return _Regression(
        form,
        coefficients,
        covariance,
        means,
        scatter,
        score=float(np.log(mass[-1]) + log_likelihood.max()),
        miss=float(np.exp(min(np.abs(later).mean(), 700))),
        r_squared=float(1 - np.sum(residuals**2) / total) if total > 1e-20 else 1.0,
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
