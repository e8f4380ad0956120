"""A distribution as a table: its quantiles at fixed probabilities, which are dense in both tails."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.sample import Floats

_RARE = np.concatenate(
    [np.outer([1e-6, 1e-5, 1e-4], [1, 2, 5]).ravel(), np.array([1, 1.5, 2, 2.5, 3, 5, 7]) / 1e3]
)
_LOWER_HALF = np.union1d(np.append(_RARE, [0.015, 0.025]), np.arange(1, 50) / 100)
LEVELS = np.concatenate([_LOWER_HALF, [0.5], 1 - _LOWER_HALF[::-1]])  # the probabilities that have an offset
PROBITS = special.ndtri(LEVELS)
MEDIAN = len(_LOWER_HALF)
MOST_VARIANCE = 9  # of an offset; a normal's low quantiles have no logarithm


@dataclass(frozen=True, eq=False)
class Offsets:
    """log(quantile / centre) at each of LEVELS, with its variance: a row a family, the chosen one first."""

    weights: Floats
    values: Floats
    variances: Floats

    @classmethod
    def of(cls, values: Floats, variances: Floats | None = None) -> "Offsets":
        """Of one family alone."""
        return cls(np.ones(1), values[None], (0 * values if variances is None else variances)[None])

    def at(self, probit: Any) -> tuple[Floats, Floats]:
        """The offsets and variances at one probit or at many, with the families on the last axis."""
        values, variances = (
            np.stack([np.interp(probit, PROBITS, row) for row in rows], axis=-1)
            for rows in (self.values, self.variances)
        )
        return values, variances

    def spread_at(self, probit: Any) -> Any:
        """The variance about the chosen family's offset, with the other families' departures from it."""
        values, variances = self.at(probit)
        return np.minimum(variances + (values - values[..., :1]) ** 2, MOST_VARIANCE) @ self.weights

    def mixed_with(self, other: "Offsets") -> "Offsets":
        """Both, with equal weight."""
        return Offsets(
            weights=np.append(self.weights, other.weights) / 2,
            values=np.vstack([self.values, other.values]),
            variances=np.vstack([self.variances, other.variances]),
        )
