"""What is believed about one size, and the budgets and probabilities that follow. forecast.js mirrors it.

The log of the true budget for probability p is a mixture of Student's t, one for each trend and family,
located at the trend's centre plus the family's offset of p. Everything is read from that one distribution,
`confidence`.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from functools import cache, cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy import optimize, special

from labsreport.analysis.distribution.levels import LEVELS, PROBITS, Offsets
from labsreport.analysis.model.trends import Mixture
from labsreport.analysis.sample import TAIL, Estimate, Floats, Z
from labsreport.errors import InputError, InsufficientData, positive_number

GRID = np.linspace(-5, 5, 501)  # probits, for integrals over the probability
MASS = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()
LOG_LARGEST = 690.0  # of a budget that a float can hold
WIDEST = 1e5  # the ratio of an interval's ends, beyond which it says nothing
WARINESS = 7  # the further weight of a high form; with it the assured budget holds when the highest is true
_TABLE_STEPS = 4096


@dataclass(frozen=True)
class Budget:
    """The effort within which a run succeeds with `probability`.

    `value` is the best estimate, and `low` to `high` its 95% interval. `assured` is the one to book: it
    delivers the probability on average, since it allows for the chance that the estimate is too low.
    It is never below `value`.

    With `restarts`, one run cannot be relied on to reach the probability. The effort is then the total of
    runs made in turn: a new one starts when one fails or, if there is a `cutoff`, has spent that much.
    If the runs give only a bound, that is `low`; `high` and `assured` are inf, and `why_bound` says why.
    """

    size: int
    probability: float
    value: float
    low: float
    high: float
    assured: float
    restarts: bool = False
    cutoff: float | None = None
    why_bound: str | None = None


@dataclass(frozen=True)
class Probability:
    """The chance of success within `budget`, with its 95% interval.

    `assured` is the one to promise: the average over what is unknown, or `value` if that is less.
    It is that of one run. If runs can get stuck and restarts would do better, `restarted` has their chance.
    """

    size: int
    budget: float
    value: float
    low: float
    high: float
    assured: float
    restarted: "Probability | None" = None
    cutoff: float | None = None  # of the restarts


@dataclass(frozen=True, eq=False)
class Forecast:
    size: int
    statistic: str  # the centre: "mean" or "median"
    trend: Mixture = field(repr=False)
    freedom: int
    offsets: Offsets = field(repr=False)  # among runs that do not get stuck
    plateau: Estimate = Estimate(1.0, 1.0, 1.0)  # noqa: RUF009  # the share of those runs
    stuck_cost: float = 0.0  # the mean effort of a stuck run, over that of the others
    restarted: "Forecast | None" = field(default=None, repr=False)  # if runs get stuck
    cutoff: float | None = None  # of a forecast with restarts: when to give up on a run,
    shot: float | None = None  # and the length of a run, if that is fixed

    def confidence(self, log_budget: float, offsets: Floats, variances: Floats, weights: Any = None) -> Any:
        """The probability that the true quantile with these offsets, one a family, is within the budget."""
        errors = np.sqrt(variances[..., None] + self.trend.variances)
        below = _student(self.freedom, (log_budget - offsets[..., None] - self.trend.centres) / errors)
        return below @ (self.trend.weights if weights is None else weights) @ self.offsets.weights

    def _average_chance(self, log_budget: float) -> float:
        """Of success within a budget. Too much costs less than too little, so high forms count for more."""
        weights = self.trend.weights * (
            1 + WARINESS * special.expit(10 * (self.trend.centres - self.trend.mean))
        )
        return self.plateau.value * float(
            MASS @ self.confidence(log_budget, *self._on_grid, weights / weights.sum())
        )

    @cached_property
    def _on_grid(self) -> tuple[Floats, Floats]:
        return self.offsets.at(GRID)

    def typical(self, statistic: str) -> Estimate:
        """The mean or the median of the runs that do not get stuck."""
        if statistic == self.statistic:
            return self._centre()
        return self._estimate(*self.offsets.at(0.0)) if statistic == "median" else self.mean()

    def mean(self, limit: float = np.inf, runs: float = np.inf) -> Estimate:
        """The mean effort of so many runs, each stopped at `limit`. None of them gets stuck."""
        offsets, variances = self._on_grid[0][:, 0], self.offsets.spread_at(GRID)
        centre, low, high = np.log(np.clip(astuple(self._centre()), 1e-300, 1e300))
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
        if self.restarted and probability >= self.plateau.low:
            return replace(self.restarted.budget(probability), restarts=True, cutoff=self.restarted.cutoff)

        def effort(level: float, plateau: float) -> float:
            if probability >= plateau:
                return np.inf
            return self._effort(level, *self.offsets.at(special.ndtri(probability / plateau)))

        value = effort(0.5, self.plateau.value)
        if not np.isfinite(value):
            raise InsufficientData(
                f"size {self.size} is too far from the training sizes: its budget is above 1e300"
            )
        low, high = effort(TAIL, self.plateau.high), effort(1 - TAIL, self.plateau.low)
        if self.shot:
            value, low = max(value, self.shot), max(low, self.shot)
        if why_bound := self._why_bound(probability, low, high):
            return Budget(self.size, float(probability), value, low, np.inf, np.inf, why_bound=why_bound)
        assured = _solve(lambda at: self._average_chance(at) - probability, np.log(max(value, 1e-300)))
        assured = max(assured, value)
        if self.shot:  # a part of a shot is of no use, but the last must have time to end
            assured, high = (float((np.ceil(each / self.shot) + 0.1) * self.shot) for each in (assured, high))
        return Budget(self.size, float(probability), value, low, high, assured)

    def _why_bound(self, probability: float, low: float, high: float) -> str | None:
        if probability >= self.plateau.low:
            return "the runs that met their limit may never end; raise the limit"
        if not is_too_wide(low, high):
            return None
        if is_too_wide(*astuple(self._centre())[1:]):
            return f"there are too few sizes to predict size {self.size}; run more, or nearer to it"
        return "too few runs reach so far into the tail; make more runs, or raise their limit"

    def probability(self, budget: float) -> Probability:
        budget = positive_number("the budget", budget)
        log_budget = float(np.log(budget))
        at_levels = self.confidence(log_budget, self.offsets.values.T, self.offsets.variances.T)

        def reached(level: float) -> float:
            """The probability whose true budget is within this one with confidence `level`."""
            beyond = np.flatnonzero(at_levels < level)
            if len(beyond) == 0 or beyond[0] == 0:
                return float(len(beyond) == 0)
            bracket = PROBITS[beyond[0] - 1] - 1e-9, PROBITS[beyond[0]] + 1e-9
            root = optimize.brentq(
                lambda z: self.confidence(log_budget, *self.offsets.at(z)) - level, *bracket
            )
            return float(special.ndtr(root))

        value = self.plateau.value * reached(0.5)
        average = self._average_chance(log_budget)
        low, high = self.plateau.low * reached(1 - TAIL), self.plateau.high * reached(TAIL)
        found = Probability(self.size, budget, value, low, high, min(average, value), cutoff=self.cutoff)
        if self.restarted and budget >= 2 * (self.restarted.shot or 0):
            restarted = self.restarted.probability(budget)
            if restarted.value > self.plateau.low:
                return replace(found, restarted=restarted)
        return found

    def _centre(self) -> Estimate:
        none = np.zeros(len(self.offsets.weights))
        return self._estimate(none, none)

    def _estimate(self, offsets: Floats, variances: Floats) -> Estimate:
        return Estimate(*(self._effort(level, offsets, variances) for level in (0.5, TAIL, 1 - TAIL)))

    def _effort(self, level: float, offsets: Floats, variances: Floats) -> float:
        start = self.trend.centres[0] + offsets[0]
        return _solve(lambda at: self.confidence(at, offsets, variances) - level, start)


def is_too_wide(low: float, high: float) -> bool:
    return not high <= WIDEST * low


def _student(freedom: int, t: Floats) -> Floats:
    """Student's distribution function. For many values a table is far faster than SciPy, and within 1e-6."""
    if t.size < 200:
        return np.asarray(special.stdtr(freedom, t))
    place = (np.arctan(t) / np.pi + 0.5) * _TABLE_STEPS
    table, index = _student_table(freedom), np.minimum(place.astype(int), _TABLE_STEPS - 1)
    return np.asarray(table[index] + (place - index) * (table[index + 1] - table[index]))


@cache
def _student_table(freedom: int) -> Floats:
    return np.asarray(special.stdtr(freedom, np.tan(np.linspace(-np.pi / 2, np.pi / 2, _TABLE_STEPS + 1))))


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
