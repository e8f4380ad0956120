"""The probabilities at which a distribution is tabulated: dense in both tails."""

import numpy as np
from scipy import special

_RARE = np.concatenate(
    [np.outer([1e-6, 1e-5, 1e-4], [1, 2, 5]).ravel(), np.array([1, 1.5, 2, 2.5, 3, 5, 7]) / 1e3]
)
_LOWER_HALF = np.union1d(np.append(_RARE, [0.015, 0.025]), np.arange(1, 50) / 100)
LEVELS = np.concatenate([_LOWER_HALF, [0.5], 1 - _LOWER_HALF[::-1]])  # the probabilities that have an offset
PROBITS = special.ndtri(LEVELS)
MEDIAN = len(_LOWER_HALF)
