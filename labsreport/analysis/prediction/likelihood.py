"""Censored maximum likelihood at all sizes at once: a centre a size, and a shape a size or a shared one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.prediction.families import (
    EXPONENTIAL,
    LOG_ROOT_2PI,
    SHIFTED_EXPONENTIAL,
    Family,
    Function,
    log_gamma_survival,
)
from labsreport.analysis.survival import Floats, Sample

LOG_SHAPES = np.log(1e-3), np.log(1e3)
MOST_POINTS = 1000  # a size with more distinct efforts has them merged into narrow bins
DRIFT_LEVEL, UNEVEN_LEVEL = 0.05, 0.01
_STEP = 3e-3
_STENCIL = np.array([[0, 1, -1, 0, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1]])[..., None] * _STEP

Objective = Callable[[Floats, Floats], Floats]  # a size's log-likelihood at its log centre and log shape


class Points:
    """The distinct efforts of several sizes, with their counts, in one array."""

    def __init__(self, groups: Sequence[Floats]) -> None:
        parts = [_distinct(group) for group in groups]
        self.effort, self.count = (np.concatenate(column) for column in zip(*parts, strict=True))
        lengths = np.array([len(effort) for effort, _ in parts])
        self.group = np.repeat(np.arange(len(parts)), lengths)
        self._filled = lengths > 0
        self._starts = (np.cumsum(lengths) - lengths)[self._filled]

    def sums(self, terms: Floats) -> Floats:
        """Each size's total of `terms`, whose last axis has a term a point."""
        totals = np.zeros((*terms.shape[:-1], len(self._filled)))
        totals[..., self._filled] = np.add.reduceat(terms * self.count, self._starts, axis=-1)
        return totals

    def total(self, function: Function, log_centre: Floats, log_shape: Floats) -> Floats:
        z = self.effort * np.exp(-log_centre)[..., self.group]
        return self.sums(function(z, np.exp(log_shape)[..., self.group]))


def _distinct(efforts: Floats) -> tuple[Floats, Any]:
    values, counts = np.unique(efforts, return_counts=True)
    if len(values) <= MOST_POINTS:
        return values, counts
    logs = np.log(values)
    starts = np.unique(np.round(logs * 100 / logs.std()), return_index=True)[1]
    merged = np.add.reduceat(counts, starts)
    return np.add.reduceat(values * counts, starts) / merged, merged


class Pool:
    """Samples of positive efforts, each with a success, and with no run that never succeeds."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.solved = Points([sample.spent[sample.success] for sample in samples])
        self.censored = Points([sample.spent[~sample.success] for sample in samples])
        self.runs = np.array([len(sample) for sample in samples])
        self.successes = np.array([sample.successes for sample in samples])
        self.spent = np.array([sample.spent.sum() for sample in samples])
        self.fastest = np.array([sample.spent[sample.success].min() for sample in samples])

    def log_likelihood(self, family: Family, log_centre: Floats, log_shape: Floats) -> Floats:
        solved = self.solved.total(family.log_density, log_centre, log_shape) - self.successes * log_centre
        return solved + self.censored.total(family.log_survival, log_centre, log_shape)

    def first_guess(self, family: Family) -> tuple[Floats, Floats]:
        """The log centre and the squared shape from moments, as if no run had been cut."""

        def mean(function: Callable[[Floats], Floats]) -> Floats:
            return np.asarray(
                sum(p.sums(function(p.effort)) for p in (self.solved, self.censored)) / self.runs
            )

        mean_log, log_mean = mean(np.log), np.log(self.spent / self.runs)
        log_variance = mean(lambda effort: np.log(effort) ** 2) - mean_log**2
        return (log_mean if family.statistic == "mean" else mean_log), np.maximum(log_variance, 1e-6)


@dataclass(frozen=True, eq=False)
class Optimum:
    """A point of the likelihood and its derivatives there, an entry a size. Shape is profiled over centre."""

    log_centre: Floats
    log_shape: Floats
    value: Floats
    centre_step: Floats
    centre_variance: Floats
    lean: Floats  # how far the best log centre moves with the log shape
    shape_score: Floats
    shape_information: Floats


def _expand(objective: Objective, log_centre: Floats, log_shape: Floats, width: Floats) -> Optimum:
    here, right, left, up, down, right_up, left_down = objective(
        log_centre + _STENCIL[0] * width, log_shape + _STENCIL[1]
    )
    by_centre, by_shape = (2 * here - right - left) / _STEP**2, (2 * here - up - down) / _STEP**2
    mixed = ((2 * here - right_up - left_down) / _STEP**2 - by_centre - by_shape) / 2
    centre_score, shape_score = (right - left) / (2 * _STEP), (up - down) / (2 * _STEP)
    by_centre = np.maximum(np.abs(by_centre), 1e-6)  # far from the top, the surface need not be concave
    lean = -mixed / by_centre
    return Optimum(
        log_centre,
        log_shape,
        here,
        centre_step=width * centre_score / by_centre,
        centre_variance=width**2 / by_centre,
        lean=width * lean,
        shape_score=shape_score + lean * centre_score,
        shape_information=by_shape + lean * mixed,
    )


def _information(design: Floats, point: Optimum) -> Floats:
    return (design.T * np.maximum(np.abs(point.shape_information), 1e-6)) @ design


def _maximise(
    objective: Objective, log_centre: Floats, log_shape: Floats, design: Floats | None, sign: int = 1
) -> Optimum:
    """Damped Newton steps. The log shape moves within the columns of `design`, or freely without one.

    A distribution's width is about shape**sign. SciPy's `fit` takes a thousand times as long, size by size.
    """

    def expand(log_centre: Floats, log_shape: Floats) -> Optimum:
        return _expand(objective, log_centre, log_shape, np.minimum(np.exp(sign * log_shape), 1))

    point, damping = expand(log_centre, log_shape), np.ones(len(log_centre))
    for _ in range(100):
        if design is None:
            step = np.clip(point.shape_score / np.maximum(np.abs(point.shape_information), 1e-6), -1, 1)
        else:
            step = design @ np.linalg.solve(_information(design, point), design.T @ point.shape_score)
            step /= max(1, np.abs(step).max())
        step = np.clip(point.log_shape + step, *LOG_SHAPES) - point.log_shape
        move = damping * np.clip(point.centre_step + point.lean * step, -2, 2)
        step *= damping
        if max(np.abs(step).max(), np.abs(move / np.sqrt(point.centre_variance)).max() / 10) < 5e-4:
            break
        trial = expand(point.log_centre + move, point.log_shape + step)
        gain = trial.value - point.value
        better = (gain if design is None else np.full(len(gain), gain.sum())) > 0
        point = Optimum(
            *(np.where(better, new, old) for new, old in zip(*map(_fields, (trial, point)), strict=True))
        )
        damping = np.where(better, np.minimum(2 * damping, 1), damping / 4)
    return point


def _fields(point: Optimum) -> Any:
    return vars(point).values()


def fit_each(family: Family, pool: Pool) -> tuple[Floats, Floats, Floats]:
    """The centre, the shape and the log-likelihood of each size by itself."""
    if family in (EXPONENTIAL, SHIFTED_EXPONENTIAL):
        shift = pool.fastest * (family is SHIFTED_EXPONENTIAL)
        beyond = sum(p.sums(np.maximum(p.effort - shift[p.group], 0)) for p in (pool.solved, pool.censored))
        scale = np.asarray(beyond / pool.successes)
        return shift + scale, shift / scale, -pool.successes * (np.log(scale) + 1)
    log_centre, variance = pool.first_guess(family)
    top = _maximise(lambda *at: pool.log_likelihood(family, *at), log_centre, np.log(variance) / 2, None)
    return np.exp(top.log_centre), np.exp(top.log_shape), top.value


@dataclass(frozen=True, eq=False)
class SharedFit:
    """One family at all sizes, with log shape = `coefficients` @ (1, log size); the slope is 0 unless it drifts.

    `aic` rests on the likelihood with the centres integrated out, as REML does, so that many sizes with
    few runs each do not favour a narrow shape.
    """

    family: Family
    log_centre: Floats
    centre_variance: Floats
    aic: float
    coefficients: Floats
    covariance: Floats
    shape_scatter: float = 0.0  # the variance of the log shape between sizes
    lean: float = 0.0
    drift_p_value: float = 1.0

    def shape(self, size: Any) -> Any:
        return np.exp(np.clip(self.coefficients[0] + self.coefficients[1] * np.log(size), *LOG_SHAPES))

    def log_shape_variance(self, size: float) -> float:
        row = np.array([1, np.log(size)])
        return float(row @ self.covariance @ row) + self.shape_scatter


def fit_shared(family: Family, pool: Pool, sizes: Floats) -> SharedFit:
    """Fit one shape to all sizes, or a power of the size if a score test finds a drift."""
    if family is EXPONENTIAL:
        return _exponential(pool)
    shifted = family is SHIFTED_EXPONENTIAL
    if shifted:
        objective, sign = _shifted_objective(pool), -1
        log_centre = np.log(pool.spent / pool.successes)
        guess = np.median(pool.fastest / np.maximum(np.exp(log_centre) - pool.fastest, pool.fastest / 1e3))
    else:
        # Adding the log shape is the Cox-Reid adjustment for a centre whose information is 1/shape².
        objective, sign = lambda centre, shape: pool.log_likelihood(family, centre, shape) + shape, 1
        log_centre, variance = pool.first_guess(family)
        guess = np.sqrt(np.average(variance, weights=pool.runs))
    line = np.column_stack([np.ones(len(sizes)), np.log(sizes)])
    design = line[:, :1]
    top = _maximise(
        objective, log_centre, np.full(len(sizes), np.clip(np.log(guess), *LOG_SHAPES)), design, sign
    )
    score = line.T @ (top.shape_score - top.shape_score.mean())
    drift_p_value = float(special.chdtrc(1, score @ np.linalg.solve(_information(line, top), score)))
    if drift_p_value < DRIFT_LEVEL:
        design = line
        top = _maximise(objective, top.log_centre, top.log_shape, design, sign)

    evidence = (
        top.value if shifted else top.value - top.log_shape + np.log(top.centre_variance) / 2 + LOG_ROOT_2PI
    )
    count = design.shape[1]
    dispersion, information = _dispersion(top, count), _information(design, top)
    return SharedFit(
        family,
        top.log_centre,
        top.centre_variance,
        aic=float(2 * count - 2 * evidence.sum()),
        coefficients=np.pad(np.linalg.lstsq(design, top.log_shape)[0], (0, 2 - count)),
        covariance=np.pad(dispersion * np.linalg.inv(information), (0, 2 - count)),
        shape_scatter=float((dispersion - 1) * len(sizes) / information[0, 0]),
        lean=float(np.average(top.lean, weights=1 / top.centre_variance)),
        drift_p_value=drift_p_value,
    )


def _dispersion(top: Optimum, parameters: int) -> float:
    """How many times more the sizes' own shapes vary than sampling explains, if that is significant."""
    information = np.abs(top.shape_information)
    pearson = float(np.sum(top.shape_score**2 / np.maximum(information, max(information.mean(), 1e-6))))
    freedom = len(information) - parameters
    return pearson / freedom if special.chdtrc(freedom, pearson) < UNEVEN_LEVEL else 1.0


def _exponential_evidence(pool: Pool) -> Floats:
    successes = pool.successes
    return np.asarray(LOG_ROOT_2PI - successes * (np.log(pool.spent / successes) + 1) - np.log(successes) / 2)


def _exponential(pool: Pool) -> SharedFit:
    # log(spent/successes) is too low by this much without censoring, and too high by it when most runs are cut.
    bias = (np.log(pool.successes) - special.digamma(pool.successes)) * (
        2 * (pool.successes / pool.runs) ** 2 - 1
    )
    return SharedFit(
        EXPONENTIAL,
        np.log(pool.spent / pool.successes) + bias,
        special.polygamma(1, pool.successes),
        aic=float(-2 * _exponential_evidence(pool).sum()),
        coefficients=np.zeros(2),
        covariance=np.zeros((2, 2)),
    )


def _shifted_objective(pool: Pool) -> Objective:
    """The shift makes the likelihood jump, which Newton cannot climb, but its integral over the scale is smooth.

    This is that integral, times a normal curve about the estimate of the mean.
    """
    unshifted = _exponential_evidence(pool)

    def objective(log_centre: Floats, log_shape: Floats) -> Floats:
        ratio = np.exp(log_shape)
        gain = pool.runs * ratio + log_gamma_survival(pool.successes, ratio * pool.spent / pool.fastest)
        mean = (1 + ratio) * pool.spent / (pool.successes + pool.runs * ratio)
        return np.asarray(
            unshifted + gain - pool.successes * ((log_centre - np.log(mean)) * (1 + ratio)) ** 2 / 2
        )

    return objective
