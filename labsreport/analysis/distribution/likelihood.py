"""Censored maximum likelihood at all sizes at once: a centre a size, and a shape a size or a shared one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labsreport.analysis.distribution.families import (
    EXPONENTIAL,
    SHIFTED_EXPONENTIAL,
    Family,
    Function,
)
from labsreport.analysis.sample import Floats, Sample

MOST_POINTS = 1000  # a size with more distinct efforts has them merged into narrow bins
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
        return np.asarray(solved + self.censored.total(family.log_survival, log_centre, log_shape))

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
    centre_slope: Floats  # how far the best log centre moves with the log shape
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
    centre_slope = -mixed / by_centre
    return Optimum(
        log_centre,
        log_shape,
        here,
        centre_step=width * centre_score / by_centre,
        centre_variance=width**2 / by_centre,
        centre_slope=width * centre_slope,
        shape_score=shape_score + centre_slope * centre_score,
        shape_information=by_shape + centre_slope * mixed,
    )


def information_matrix(design: Floats, point: Optimum) -> Floats:
    return (design.T * np.maximum(np.abs(point.shape_information), 1e-6)) @ design


def maximise(
    family: Family, objective: Objective, log_centre: Floats, log_shape: Floats, design: Floats | None
) -> Optimum:
    """Damped Newton steps. The log shape moves within the columns of `design`, or freely without one.

    SciPy's `fit` goes size by size, and can share no parameter between them.
    """

    def expand(log_centre: Floats, log_shape: Floats) -> Optimum:
        width = np.exp(-log_shape if family is SHIFTED_EXPONENTIAL else log_shape)
        return _expand(objective, log_centre, log_shape, np.minimum(width, 1))

    log_shape = family.bounded(log_shape)
    point, damping = expand(log_centre, log_shape), np.ones(len(log_centre))
    for _ in range(100):
        if design is None:
            step = np.clip(point.shape_score / np.maximum(np.abs(point.shape_information), 1e-6), -1, 1)
        else:
            step = design @ np.linalg.solve(information_matrix(design, point), design.T @ point.shape_score)
            step /= max(1, np.abs(step).max())
        step = family.bounded(point.log_shape + step) - point.log_shape
        move = damping * np.clip(point.centre_step + point.centre_slope * step, -2, 2)
        step *= damping
        if max(np.abs(step).max(), np.abs(move / np.sqrt(point.centre_variance)).max() / 10) < 5e-4:
            break
        trial = expand(point.log_centre + move, point.log_shape + step)
        gain = trial.value - point.value
        better = (gain if design is None else np.full(len(gain), gain.sum())) > 0
        point = Optimum(*(np.where(better, new, vars(point)[name]) for name, new in vars(trial).items()))
        damping = np.where(better, np.minimum(2 * damping, 1), damping / 4)
    return point


def fit_each(family: Family, pool: Pool) -> tuple[Floats, Floats, Floats]:
    """The centre, the shape and the log-likelihood of each size by itself."""
    if family in (EXPONENTIAL, SHIFTED_EXPONENTIAL):
        shift = pool.fastest * (family is SHIFTED_EXPONENTIAL)
        beyond = sum(p.sums(np.maximum(p.effort - shift[p.group], 0)) for p in (pool.solved, pool.censored))
        scale = np.asarray(beyond / pool.successes)
        return shift + scale, shift / scale, -pool.successes * (np.log(scale) + 1)
    log_centre, variance = pool.first_guess(family)
    top = maximise(
        family, lambda *at: pool.log_likelihood(family, *at), log_centre, np.log(variance) / 2, None
    )
    return np.exp(top.log_centre), np.exp(top.log_shape), top.value
