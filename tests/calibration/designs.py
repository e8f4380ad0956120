"""Simulated solvers whose truth is known. Most of them break an assumption of the plain method."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from labsreport.runs import Runs


def exponential_trend(size):
    return np.exp(0.35 * (size - 35))


def polynomial_trend(size):
    return (size / 35) ** 6


def never(size):
    return 0.0


class TwoModes(NamedTuple):
    """A share of the runs is lucky, and the others take `factor` times as long."""

    lucky: float
    factor: float

    def rvs(self, count, random_state):
        slowness = np.where(random_state.random(count) < self.lucky, 1, self.factor)
        return slowness * random_state.lognormal(0, 0.5, count)


@dataclass(frozen=True)
class Design:
    """A run takes `start_up` and then `law` times `trend`, times its size's own luck."""

    name: str
    law: stats.rv_continuous = stats.expon()  # noqa: RUF009
    trend: Callable = exponential_trend
    sizes: Sequence[int] = range(29, 41)
    target: int = 43
    runs: int = 30
    scatter: float = 0.0
    start_up: float = 0.0
    jitter: float = 0.0  # of the start-up time, in the log
    limit: Callable | None = None  # of the size
    stuck: Callable = never  # the share of a size's runs that end by themselves, without success
    stuck_after: float = 1.0  # their effort, over that of the others
    endless: float = 0.0  # the share that never end

    def draw(self, rng, size, count):
        """The efforts of runs without a limit, and whether each succeeds."""
        scale = self.trend(size) * rng.lognormal(0, self.scatter)
        effort = self.start_up * rng.lognormal(0, self.jitter, count)
        effort += scale * self.law.rvs(count, random_state=rng)
        stuck, endless = rng.random(count) < self.stuck(size), rng.random(count) < self.endless
        effort[stuck] *= self.stuck_after
        effort[endless] = np.inf
        return effort, ~stuck & ~endless

    def campaign(self, rng):
        drawn = [self.draw(rng, size, self.runs) for size in self.sizes]
        effort, succeeds = map(np.concatenate, zip(*drawn, strict=True))
        sizes = np.repeat(self.sizes, self.runs)
        limit = self.limit(sizes) if self.limit else np.inf
        status = np.where(effort > limit, "limit", np.where(succeeds, "success", "stuck"))
        table = {"solver": "simulated", "size": sizes, "seconds": np.minimum(effort, limit), "status": status}
        return Runs.from_typed(pd.DataFrame(table))


def times(factor, trend=exponential_trend):
    return lambda size: factor * trend(size)


def _plain(trend, law, censored, scatter, runs):
    name = f"{trend.__name__[:-6]} trend, {law.dist.name}, {censored:.0%} cut, scatter {scatter}, {runs} runs"
    limit = times(law.isf(censored), trend) if censored else None
    return Design(name, law, trend, range(29, 44), 46, runs, scatter, limit=limit)


def _shots(name, chance, jitter=0.025, target=75):
    law, sizes = stats.lognorm(jitter), range(20, 66, 5)
    return Design(
        name, law, lambda size: size / 1000, sizes, target, 200, stuck=lambda size: 1 - chance(size)
    )


PLAIN = [
    _plain(*choices)
    for choices in itertools.product(
        (exponential_trend, polynomial_trend),
        (stats.expon(), stats.lognorm(1)),
        (0, 0.4),
        (0, 0.4),
        (20, 100),
    )
]
HARD = [
    _shots("shots, with a chance that falls exponentially", lambda size: 0.6 * np.exp(-0.073 * (size - 20))),
    _shots("shots, with a chance that falls as a power", lambda size: 0.7 * (size / 20) ** -3, 1e-9),
    _shots("shots that mostly succeed at first", lambda size: -np.expm1(-4 * np.exp(-0.13 * (size - 20)))),
    _shots("shots, at a size that was run", lambda size: 0.6 * np.exp(-0.073 * (size - 20)), target=25),
    Design("start-up of 0.2 s", start_up=0.2),
    Design("start-up of 1 s", start_up=1),
    Design("start-up of 5 s", start_up=5),
    Design("start-up of 1 s that varies by 10%", start_up=1, jitter=0.1),
    Design("start-up of 1 s, sizes scatter", start_up=1, scatter=0.3),
    Design("start-up of 1 s, lognormal runs", stats.lognorm(1), start_up=1, jitter=0.03),
    Design("start-up of 1 s, polynomial trend", trend=lambda size: (size / 300) ** 3,
           sizes=range(50, 601, 50), target=1000, start_up=1),
    Design("bend from n to n^2.2", stats.lognorm(0.3), lambda size: 2e-5 * size + 2e-11 * size**2.2,
          [200, *range(10_000, 400_001, 20_000)], 1_000_000, 6),
    Design("bend from n to n^3", stats.lognorm(0.5), lambda size: size + size**3 / 200**2,
          [20, 30, 50, 70, 100, 150, 200, 300, 400, 500], 1500, 30),
    Design("bend from n² to 1.42^n", stats.expon(), lambda size: (size / 35) ** 2 + exponential_trend(size),
          range(20, 41, 2), 44, 50),
    Design("lognormal, σ = 1.5, half cut", stats.lognorm(1.5), limit=times(1)),
    Design("lognormal, σ = 2, 30% cut", stats.lognorm(2), limit=times(2.85)),
    Design("lognormal, σ = 1.5, one limit", stats.lognorm(1.5), limit=lambda size: 3.0),
    Design("Weibull, k = 0.6, half cut", stats.weibull_min(0.6), limit=times(0.543)),
    Design("Pareto, α = 1.5, 20% cut", stats.lomax(1.5), limit=times(1.92)),
    Design("a tenth never end", endless=0.1, limit=times(10)),
    Design("a tenth never end, short limit", endless=0.1, limit=times(5)),
    Design("30% never end, lognormal, one limit", stats.lognorm(1), endless=0.3, limit=lambda size: 50.0),
    Design("3% get stuck", stuck=lambda size: 0.03),
    Design("20% get stuck", stuck=lambda size: 0.2),
    Design("more get stuck with size, early", stuck=stats.logistic(38, 4).cdf, stuck_after=0.2),
    Design("20% get stuck, lognormal, scatter", stats.lognorm(1), scatter=0.3, stuck=lambda size: 0.2),
    Design("two modes, 70% are 300 times as slow", TwoModes(0.3, 300)),
    Design("two modes, 20% are 30 times as slow", TwoModes(0.8, 30)),
]  # fmt: skip


def efforts_to_success(effort, succeeds, budget):
    """What each success costs: in one run or, if the budget says so, in runs made in turn."""
    if not budget.restarts:
        return np.where(succeeds, effort, np.inf)
    cutoff = budget.cutoff or np.inf
    clock = np.cumsum(np.minimum(effort, cutoff))
    return np.diff(clock[succeeds & (effort <= cutoff)], prepend=0)
