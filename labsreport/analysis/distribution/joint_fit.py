"""One family at all sizes: a centre a size, and a shape that is shared or drifts with the size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.distribution.families import (
    EXPONENTIAL,
    SHIFTED_EXPONENTIAL,
    Family,
    log_gamma_survival,
)
from labsreport.analysis.distribution.likelihood import Objective, Optimum, Pool, information_matrix, maximise
from labsreport.analysis.sample import Floats

TEST_LEVEL = 0.01  # of every test on the distribution; it is strict because there are several


@dataclass(frozen=True, eq=False)
class JointFit:
    """One family at all sizes, with log shape = `coefficients` @ (1, log size).

    `aic` counts the shape's parameters only, since every family has a centre a size.
    """

    family: Family
    log_centre: Floats
    centre_variance: Floats
    aic: float
    coefficients: Floats
    covariance: Floats
    shape_scatter: float = 0.0  # the variance of the log shape between sizes
    centre_slope: float = 0.0
    drift_p_value: float = 1.0

    def shape(self, size: Any) -> Any:
        return np.exp(
            self.family.bounded(self.coefficients[0] + self.coefficients[1] * np.log(np.maximum(size, 1)))
        )

    def log_shape_variance(self, size: float) -> float:
        row = np.array([1, np.log(max(size, 1))])
        return float(row @ self.covariance @ row) + self.shape_scatter


def fit_jointly(family: Family, pool: Pool, sizes: Floats) -> JointFit:
    """Fit one shape to all sizes, or a power of the size if the runs show a drift."""
    if family is EXPONENTIAL:
        return _exponential(pool)
    if family is SHIFTED_EXPONENTIAL:
        objective, log_centre = _shifted_objective(pool), np.log(pool.spent / pool.successes)
        guess = np.min(pool.fastest / np.maximum(np.exp(log_centre) - pool.fastest, pool.fastest / 1e3))
    else:
        objective, (log_centre, variance) = _adjusted_objective(family, pool), pool.first_guess(family)
        guess = np.sqrt(np.average(variance, weights=pool.runs))
    line = np.column_stack([np.ones(len(sizes)), np.log(np.maximum(sizes, 1))])
    design = line[:, :1]
    top = maximise(family, objective, log_centre, np.full(len(sizes), np.log(guess)), design)
    # The score test is free; only if it hints at a drift is one fitted, for the likelihood-ratio test.
    drift_p_value = _score_test(line, top) if len(sizes) > 1 else 1.0
    if drift_p_value < 5 * TEST_LEVEL:
        drifting = maximise(family, objective, top.log_centre, top.log_shape, line)
        drift_p_value = float(special.chdtrc(1, 2 * max(drifting.value.sum() - top.value.sum(), 0)))
        if drift_p_value < TEST_LEVEL:
            design, top = line, drifting

    log_likelihood = top.value
    if family is not SHIFTED_EXPONENTIAL:
        # Compare families with their centres integrated out, against the exponential's 1/successes.
        spread = np.log(top.centre_variance * pool.successes) / 2
        log_likelihood = top.value + (spread - top.log_shape * family.spreads) * pool.successes / pool.runs
    count = design.shape[1]
    dispersion, information = _dispersion(top, count), information_matrix(design, top)
    return JointFit(
        family,
        top.log_centre,
        top.centre_variance,
        aic=float(2 * count - 2 * log_likelihood.sum()),
        coefficients=np.pad(np.linalg.lstsq(design, top.log_shape)[0], (0, 2 - count)),
        covariance=np.pad(dispersion * np.linalg.inv(information), (0, 2 - count)),
        shape_scatter=float((dispersion - 1) * len(sizes) / information[0, 0]),
        centre_slope=float(np.average(top.centre_slope, weights=1 / top.centre_variance)),
        drift_p_value=drift_p_value,
    )


def _score_test(line: Floats, top: Optimum) -> float:
    centred = line - line.mean(axis=0) * [0, 1]
    score = centred.T @ (top.shape_score - top.shape_score.mean())
    return float(special.chdtrc(1, score @ np.linalg.solve(information_matrix(centred, top), score)))


def _dispersion(top: Optimum, parameters: int) -> float:
    """How many times more the sizes' own shapes vary than sampling explains, if that is significant."""
    information = np.abs(top.shape_information)
    pearson = float(np.sum(top.shape_score**2 / np.maximum(information, max(information.mean(), 1e-6))))
    freedom = len(information) - parameters
    return pearson / freedom if freedom and special.chdtrc(freedom, pearson) < TEST_LEVEL else 1.0


def _exponential_log_likelihood(pool: Pool) -> Floats:
    return np.asarray(-pool.successes * (np.log(pool.spent / pool.successes) + 1))


def _exponential(pool: Pool) -> JointFit:
    return JointFit(
        EXPONENTIAL,
        np.log(pool.spent) - special.digamma(pool.successes),  # log(spent / successes), without its bias
        special.polygamma(1, pool.successes),
        aic=float(-2 * _exponential_log_likelihood(pool).sum()),
        coefficients=np.zeros(2),
        covariance=np.zeros((2, 2)),
    )


def _adjusted_objective(family: Family, pool: Pool) -> Objective:
    """Fitting a centre to each size makes the shape look narrow. The Cox-Reid term mends that.

    Censoring makes the full term too strong, so it is scaled by the share of runs that succeeded.
    """
    share = pool.successes / pool.runs * family.spreads
    return lambda log_centre, log_shape: (
        pool.log_likelihood(family, log_centre, log_shape) + share * log_shape
    )


def _shifted_objective(pool: Pool) -> Objective:
    """The shift makes the likelihood jump, but its integral over the scale is smooth enough for Newton.

    This is that integral, times a normal curve about the estimate of the mean.
    """
    unshifted = _exponential_log_likelihood(pool)

    def objective(log_centre: Floats, log_shape: Floats) -> Floats:
        ratio = np.exp(log_shape)
        gain = pool.runs * ratio + log_gamma_survival(pool.successes, ratio * pool.spent / pool.fastest)
        mean = (1 + ratio) * pool.spent / (pool.successes + pool.runs * ratio)
        return np.asarray(
            unshifted + gain - pool.successes * ((log_centre - np.log(mean)) * (1 + ratio)) ** 2 / 2
        )

    return objective
