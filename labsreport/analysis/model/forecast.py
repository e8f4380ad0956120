"""What is believed about one size, and the budgets and probabilities that follow. forecast.js mirrors it.

The log of the true budget for probability p is a mixture of Student's t, one for each trend, located at
the trend's centre plus the offset of p. Everything is read from that one distribution, `confidence`.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import optimize, special

from labsreport.analysis.distribution.levels import LEVELS, PROBITS
from labsreport.analysis.sample import TAIL, Estimate, Floats, Z
from labsreport.errors import InputError, InsufficientData, positive_number

GRID = np.linspace(-5, 5, 1001)  # probits, for integrals over the probability
MASS = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()
LOG_LARGEST = 690.0  # of a budget that a float can hold


@dataclass(frozen=True)
class Budget:
    """The effort within which a run succeeds with `probability`.

    `value` is the best estimate, and `low` to `high` its 95% interval. `assured` is the one to book: it
    delivers the probability on average, since it allows for the chance that the estimate is too low.
    It is never below `value`.
    """

    size: int
    probability: float
    value: float
    low: float
    high: float
    assured: float


@dataclass(frozen=True)
class Probability:
    """The chance of success within `budget`, with its 95% interval.

    `assured` is the one to promise: the average over what is unknown, or `value` if that is less.
    """

    size: int
    budget: float
    value: float
    low: float
    high: float
    assured: float


@dataclass(frozen=True, eq=False)
class Forecast:
    size: int
    statistic: str  # the centre: "mean" or "median"
    weights: Floats  # these three have an entry a trend
    centres: Floats
    variances: Floats
    freedom: int
    offsets: Floats  # log(quantile / centre) at each of LEVELS, among runs that do not get stuck
    offset_variances: Floats
    plateau: Estimate  # the share of runs that do not get stuck
    stuck_cost: float = 0.0  # the mean effort of a stuck run, over that of the others

    def confidence(self, log_budget: float, offset: Any, variance: Any) -> Any:
        """The probability that the true quantile with this offset is within the budget."""
        scale = np.sqrt(np.add.outer(variance, self.variances))
        return (
            special.stdtr(self.freedom, (log_budget - np.add.outer(offset, self.centres)) / scale)
            @ self.weights
        )

    def offset(self, probit: Any) -> tuple[Any, Any]:
        return np.interp(probit, PROBITS, self.offsets), np.interp(probit, PROBITS, self.offset_variances)

    def typical(self, statistic: str) -> Estimate:
        """The mean or the median of the runs that do not get stuck."""
        if statistic == self.statistic:
            return self._estimate(0.0, 0.0)
        return self._estimate(*self.offset(0.0)) if statistic == "median" else self.mean()

    def mean(self, limit: float = np.inf, runs: float = np.inf) -> Estimate:
        """The mean effort of so many runs, each stopped at `limit`. None of them gets stuck."""
        offsets, variances = self.offset(GRID)
        centre, low, high = np.log(np.clip(astuple(self._estimate(0.0, 0.0)), 1e-300, 1e300))
        # For an end of the interval, every quantile is moved to the end of its own.
        own = special.stdtrit(self.freedom, 1 - TAIL) * np.sqrt(variances)
        moves = np.array([0 * own, -np.hypot(centre - low, own), np.hypot(high - centre, own)])
        log_efforts = np.minimum(centre + offsets + moves, np.log(limit))
        centre, low, high = special.logsumexp(log_efforts, axis=1, b=MASS)
        relative_variance = MASS @ np.expm1(log_efforts[0] - centre) ** 2
        luck = Z * np.sqrt(np.log1p(relative_variance / runs))
        ends = [centre, centre - np.hypot(centre - low, luck), centre + np.hypot(high - centre, luck)]
        return Estimate(*np.minimum(np.exp(np.minimum(ends, LOG_LARGEST)), limit).tolist())

    def rate(self) -> Estimate:
        """Successes per unit of all effort spent, that of stuck runs included, like `Sample.rate`."""
        shares = np.array([self.plateau.value, self.plateau.low, self.plateau.high])
        useful = shares / np.maximum(shares + (1 - shares) * self.stuck_cost, 1e-300)
        return Estimate(*(useful * astuple(self.typical("mean").inverse())).tolist())

    def budget(self, probability: float) -> Budget:
        check_probability(probability)
        if probability >= self.plateau.value:
            raise InsufficientData(
                f"no budget reaches a probability of {probability:g} at size {self.size}: about "
                f"{1 - self.plateau.value:.1%} of runs get stuck or fail; ask for less, or restart such runs"
            )

        def effort(level: float, plateau: float) -> float:
            return (
                self._effort(level, *self.offset(special.ndtri(probability / plateau)))
                if probability < plateau
                else np.inf
            )

        value, on_grid = effort(0.5, self.plateau.value), self.offset(GRID)
        assured = _solve(
            lambda at: self.plateau.value * (MASS @ self.confidence(at, *on_grid)) - probability,
            np.log(np.clip(value, 1e-300, 1e300)),
        )
        assured = max(assured, value)
        if not np.isfinite(assured):
            raise InsufficientData(
                f"size {self.size} is too far from the training sizes: its budget is above 1e300"
            )
        low, high = effort(TAIL, self.plateau.high), effort(1 - TAIL, self.plateau.low)
        return Budget(self.size, float(probability), value, low, high, assured)

    def probability(self, budget: float) -> Probability:
        budget = positive_number("the budget", budget)
        log_budget = float(np.log(budget))
        at_levels = self.confidence(log_budget, self.offsets, self.offset_variances)

        def reached(level: float) -> float:
            """The probability whose true budget is within this one with confidence `level`."""
            beyond = np.flatnonzero(at_levels < level)
            if len(beyond) == 0 or beyond[0] == 0:
                return float(len(beyond) == 0)
            bracket = PROBITS[beyond[0] - 1] - 1e-9, PROBITS[beyond[0]] + 1e-9
            root = optimize.brentq(lambda z: self.confidence(log_budget, *self.offset(z)) - level, *bracket)
            return float(special.ndtr(root))

        value = self.plateau.value * reached(0.5)
        average = self.plateau.value * float(MASS @ self.confidence(log_budget, *self.offset(GRID)))
        low, high = self.plateau.low * reached(1 - TAIL), self.plateau.high * reached(TAIL)
        return Probability(self.size, budget, value, low, high, min(average, value))

    def _estimate(self, offset: float, variance: float) -> Estimate:
        return Estimate(*(self._effort(level, offset, variance) for level in (0.5, TAIL, 1 - TAIL)))

    def _effort(self, level: float, offset: float, variance: float) -> float:
        start = self.centres[0] + offset
        return _solve(lambda at: self.confidence(at, offset, variance) - level, start)


def _solve(rising: Callable[[float], float], start: float) -> float:
    """The effort at whose logarithm `rising` is zero, or 0 or inf if no float is."""
    near = float(np.clip(start, -LOG_LARGEST, LOG_LARGEST))
    step = 0.5 if rising(near) < 0 else -0.5
    while True:
        far = float(np.clip(near + step, -LOG_LARGEST, LOG_LARGEST))
        if rising(far) * step >= 0:
            return float(np.exp(optimize.brentq(rising, near, far, xtol=1e-9)))
        if far == near:
            return np.inf if step > 0 else 0.0
        near, step = far, 2 * step


def check_probability(probability: object) -> None:
    if not isinstance(probability, Real) or not LEVELS[0] <= float(probability) <= LEVELS[-1]:
        raise InputError(
            f"the probability must be from 0.000001 to 0.999999, such as 0.95, not {probability!r}"
        )
