"""What pilots say of a search's mean time: a posterior on a grid, in NumPy alone to keep `solve` light.

The log of a problem's mean time is linear in its rarity, with normal scatter. Some problems are also lucky:
an algebraic start lies near a solution, and they are far easier than the line says. Successes are Poisson.
"""

from collections.abc import Sequence
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from labsreport.search.estimate.pilots import Tally
from labsreport.search.rarity import solution_scatter

Floats = NDArray[np.float64]

_STEP = 0.1
LOG_MEANS = np.arange(-15, 70, _STEP)  # in CPU seconds
_OFFSETS = _STEP * np.arange(-300, 301)
_SLOPES = np.geomspace(0.003, 30, 161)
_SLOPE_PRIOR = 1 / (1 + (np.log(_SLOPES) / 0.5) ** 2)  # Cauchy about 1
_SCATTERS = {0.25: 0.4, 0.5: 0.4, 1.0: 0.15, 2.0: 0.05}  # with their prior weights
_LUCKY_SHARES = {0.01: 0.5, 0.2: 0.2, 0.5: 0.2, 0.9: 0.1}
_MEAN_LUCK = 3.0  # the log of the factor by which it helps; exponential
_BEND = 0.15  # the error of the line, as a share of how far it is carried
_SHORTEST_MEAN = 5e-4  # seconds; below it, a run is mostly its start
_LEVELS = np.arange(-8, 12, 2 * _STEP)  # of the line, at the rarest of the easier problems that was solved


def posterior(own: Tally, easier: Sequence[Tally], classes: float) -> Floats:
    """The probability of each of LOG_MEANS, for a problem with the pilots `own` and so many solutions."""
    easier = [tally for tally in easier if tally.seconds > _SHORTEST_MEAN * tally.successes]
    solved = [tally.rarity for tally in easier if tally.successes]
    prior = _carried(own.rarity, easier, max(solved)) if solved else np.zeros(len(LOG_MEANS))
    prior = _spread(prior, _normal(solution_scatter(classes)))
    # The floor lets the problem's own successes overrule any line.
    belief = (prior + 1e-6 / len(LOG_MEANS)) * _likelihood(own)
    return np.asarray(belief / belief.sum())


def _likelihood(tally: Tally) -> Floats:
    logs = -tally.successes * LOG_MEANS - tally.seconds * np.exp(-LOG_MEANS)
    return np.asarray(np.exp(logs - logs.max()))


def _normal(deviation: float) -> Floats:
    density = np.exp(-((_OFFSETS / max(deviation, _STEP / 4)) ** 2) / 2)
    return np.asarray(density / density.sum())


def _spread(values: Floats, kernel: Floats, mode: Literal["constant", "edge"] = "constant") -> Floats:
    return np.convolve(np.pad(values, len(kernel) // 2, mode), kernel, "valid")


def _carried(rarity: float, easier: Sequence[Tally], anchor: float) -> Floats:
    """The belief about a problem from the easier ones alone."""
    luck = np.exp(_OFFSETS / _MEAN_LUCK) * (_OFFSETS < 0)
    likelihoods = [_likelihood(tally) for tally in easier]

    def line(at: float) -> Floats:
        return _LEVELS[:, None] + _SLOPES * (at - anchor)

    places = np.clip(np.round((line(rarity) - LOG_MEANS[0]) / _STEP), 0, len(LOG_MEANS) - 1).astype(int)
    kernels, log_weights = [], []
    for scatter, share in product(_SCATTERS, _LUCKY_SHARES):
        kernel = (1 - share) * _normal(scatter) + share * _spread(luck / luck.sum(), _normal(scatter))
        log_weight = np.log(_SCATTERS[scatter] * _LUCKY_SHARES[share] * _SLOPE_PRIOR)
        for tally, likelihood in zip(easier, likelihoods, strict=True):
            on_line = np.log(_spread(likelihood, kernel[::-1], "edge") + 1e-9)
            log_weight = log_weight + np.interp(line(tally.rarity), LOG_MEANS, on_line)
        kernels.append(kernel)
        log_weights.append(log_weight)

    weights = np.exp(np.array(log_weights) - np.max(log_weights))
    weights /= weights.sum()
    rise = float(weights.sum(axis=(0, 1)) @ _SLOPES) * abs(rarity - anchor)
    belief = np.zeros(len(LOG_MEANS))
    for weight, kernel in zip(weights, kernels, strict=True):
        belief += _spread(np.bincount(places.ravel(), weight.ravel(), len(belief)).astype(float), kernel)
    return _spread(belief, _normal(_BEND * rise))
