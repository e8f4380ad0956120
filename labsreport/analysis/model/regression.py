"""One form fitted to the log efforts of several sizes: a random-effects regression, and its evidence.

A size's log effort scatters about the trend by its own variance plus τ², the variance between sizes.
The coefficients are the level, one for each regressor, the rise, and the form's bends.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labsreport.analysis.model.forms import LARGEST_EXPONENT, Form
from labsreport.analysis.sample import Floats

NO_SCATTER_PRIOR = 0.25  # the prior probability of τ = 0; the rest is half-Cauchy with scale 1
_NUDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Observations:
    """An entry a size, in rising order. `regressors` has a column each.

    `expected` has the mean and standard deviation of what is known of a column's coefficient beforehand.
    """

    sizes: Floats
    log_efforts: Floats
    variances: Floats
    regressors: Floats
    expected: Mapping[int, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, sizes: Any, log_efforts: Any, variances: Any) -> "Observations":
        """Without regressors."""
        return cls(
            np.array(sizes, float), np.array(log_efforts), np.array(variances), np.empty((len(sizes), 0))
        )


@dataclass(frozen=True, eq=False)
class Curve:
    """A form, laid over the training sizes."""

    form: Form
    origin: float  # of the form's scale
    span: float
    regressor_means: Floats

    @property
    def rise_index(self) -> int:
        return 1 + len(self.regressor_means)

    def exposure(self, sizes: Floats, coefficients: Floats) -> Floats:
        return self.form.exposure(self._along(sizes), coefficients[self.rise_index :])

    def _along(self, sizes: Floats) -> Floats:
        return np.asarray((self.form.scale(sizes) - self.origin) / self.span)

    def at(self, sizes: Floats, regressors: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        """The log efforts, and their derivatives by the coefficients, a row a size."""
        along = self._along(sizes)
        linear, shape = coefficients[: self.rise_index], coefficients[self.rise_index :]
        columns = np.column_stack([np.ones(len(sizes)), regressors - self.regressor_means])
        if self.form.is_straight:
            design = np.column_stack([columns, along])
            return design @ coefficients, design
        nudged = shape[:, None] + _NUDGE * np.eye(len(shape), len(shape) + 1, 1)
        growth = self.form.growth(along[:, None], *nudged)
        slopes = (growth[:, 1:] - growth[:, :1]) / _NUDGE
        return columns @ linear + growth[:, 0], np.column_stack([columns, slopes])


@dataclass(frozen=True, eq=False)
class Regression:
    curve: Curve
    coefficients: Floats
    covariance: Floats
    scatter: float
    log_evidence: float
    miss: float
    r_squared: float

    def predict(self, size: float, regressors: Floats) -> tuple[float, float]:
        """The log effort at a new size, and its variance with that size's own scatter."""
        sizes = np.array([size], float)
        (centre,), (row,) = self.curve.at(sizes, regressors[None], self.coefficients)
        (scatter,) = self.scatter * self.curve.exposure(sizes, self.coefficients)
        return float(centre), float(row @ self.covariance @ row + scatter**2)

    @property
    def rise(self) -> float:
        return float(self.coefficients[self.curve.rise_index])

    @property
    def slope(self) -> tuple[float, float]:
        """Of a straight form on its scale, and its standard error."""
        index, span = self.curve.rise_index, self.curve.span
        return self.rise / span, float(np.sqrt(self.covariance[index, index])) / span


@dataclass(frozen=True, eq=False)
class _Prior:
    means: Floats
    precisions: Floats  # 0 for a coefficient of which nothing is known


def regress(form: Form, observed: Observations, rise: float = 0.0, scatter: float = 0.0) -> Regression:
    """Fit a form. One that is not straight starts from this rise and this τ."""
    origin, end = form.scale(observed.sizes[[0, -1]]).tolist()
    curve = Curve(form, origin, end - origin, observed.regressors.mean(axis=0))
    sampling, efforts = np.maximum(observed.variances, 1e-10), observed.log_efforts
    coefficients = np.zeros(curve.rise_index + 1 + form.bends)
    coefficients[[0, curve.rise_index]] = efforts[0], np.clip(rise, *form.rises)
    prior = _Prior(np.zeros(len(coefficients)), np.zeros(len(coefficients)))
    prior.precisions[curve.rise_index + 1 :] = 1
    for column, (mean, deviation) in observed.expected.items():
        prior.means[1 + column], prior.precisions[1 + column] = mean, deviation**-2

    exposure = np.ones(len(efforts))
    for _ in range(1 if form.is_straight else 2):  # the best curve and τ depend on each other
        coefficients = _most_likely(
            curve, observed, 1 / (sampling + (scatter * exposure) ** 2), prior, coefficients
        )
        fitted, design = curve.at(observed.sizes, observed.regressors, coefficients)
        response = efforts - fitted + design @ ((coefficients - prior.means) * (prior.precisions > 0))
        exposure = curve.exposure(observed.sizes, coefficients)
        spread = np.sqrt((np.mean((efforts - fitted) ** 2) + np.median(sampling)) / np.mean(exposure**2))
        scatters = spread * np.linspace(0, 2, 41) ** 2
        variances = sampling + np.outer(scatters, exposure) ** 2
        scatter, log_evidence, miss = _weigh(design, response, scatters, variances, prior.precisions)
    weights = 1 / (sampling + (scatter * exposure) ** 2)
    coefficients = _most_likely(curve, observed, weights, prior, coefficients)
    fitted, design = curve.at(observed.sizes, observed.regressors, coefficients)
    information = _steadied((design.T * weights) @ design + np.diag(prior.precisions))
    total = np.sum((efforts - efforts.mean()) ** 2)
    return Regression(
        curve,
        coefficients,
        covariance=np.asarray(np.linalg.inv(information), float),
        scatter=scatter,
        log_evidence=log_evidence,
        miss=miss,
        r_squared=float(1 - np.sum((efforts - fitted) ** 2) / total) if total > 1e-20 else 1.0,
    )


def _steadied(information: Floats) -> Floats:
    """A regressor may be constant over the first sizes; a slight ridge lets it wait until it varies."""
    identity = np.eye(information.shape[-1])
    whole = information if information.ndim == 2 else information[:, -1:]
    return information + (1e-12 * whole + 1e-30) * identity


def _most_likely(
    curve: Curve, observed: Observations, weights: Floats, prior: _Prior, start: Floats
) -> Floats:
    """Damped Gauss-Newton steps; a straight form needs one. SciPy's would cost more than all of the model."""

    def expand(at: Floats) -> tuple[float, Floats]:
        fitted, design = curve.at(observed.sizes, observed.regressors, at)
        residuals, weighted = observed.log_efforts - fitted, design.T * weights
        pull = prior.precisions * (at - prior.means)
        information = _steadied(weighted @ design + np.diag(prior.precisions))
        step = np.linalg.solve(information, weighted @ residuals - pull)
        return float(weights @ residuals**2 + pull @ (at - prior.means)), np.asarray(step)

    best, (misfit, step) = start, expand(start)
    if curve.form.is_straight:
        return start + step
    for _ in range(60):
        trial = best + step / max(1, np.abs(step[curve.rise_index + 1 :]).max(initial=0))
        trial[curve.rise_index] = np.clip(trial[curve.rise_index], *curve.form.rises)
        trial_misfit, next_step = expand(trial)
        gain = misfit - trial_misfit
        if gain > 0:
            best, misfit, step = trial, trial_misfit, next_step
        else:
            step = step / 3
        if abs(gain) < 0.01:
            break
    return best


def _weigh(
    design: Floats, response: Floats, scatters: Floats, variances: Floats, precisions: Floats
) -> tuple[float, float, float]:
    """Judge a form by how it predicts each size from those below it, with τ integrated out over `scatters`.

    `variances` has a row for each of them.
    Gives the posterior root mean square of τ, the log of the restricted likelihood, and the typical miss.
    """
    free = design[:, precisions == 0]
    weighted = design / variances[..., None]
    information = _steadied(np.diag(precisions) + np.cumsum(weighted[..., None] * design[:, None, :], axis=1))
    moments = np.cumsum(weighted * response[:, None], axis=1)
    # Each size after the first few, which only fix the free coefficients, is predicted from those before it.
    first, before = free.shape[1], slice(free.shape[1] - 1, -1)
    gains = np.linalg.solve(information[:, before], design[first:, :, None])[..., 0]
    errors = response[first:] - np.sum(gains * moments[:, before], axis=2)
    error_variances = variances[:, first:] + np.sum(gains * design[first:], axis=2)
    # Measured against the design's own volume, the likelihood does not depend on a form's units.
    volume = np.linalg.slogdet(information[:, -1])[1] - np.linalg.slogdet(_steadied(free.T @ free))[1]
    misfit = np.sum(errors**2 / error_variances, axis=1)
    log_likelihood = -(misfit + np.log(variances).sum(axis=1) + volume) / 2
    scatter_prior = (1 - NO_SCATTER_PRIOR) * np.gradient(np.arctan(scatters)) * 2 / np.pi
    scatter_prior[0] += NO_SCATTER_PRIOR
    posterior = scatter_prior * np.exp(log_likelihood - log_likelihood.max())
    scatter = float(np.sqrt(np.average(scatters**2, weights=posterior)))
    later = errors[
        np.searchsorted(scatters, scatter), errors.shape[1] // 3 :
    ]  # the first have little to go on
    miss = float(np.exp(min(np.abs(later).mean(), LARGEST_EXPONENT)))
    return scatter, float(np.log(posterior.sum()) + log_likelihood.max()), miss
