"""Two solvers' runs at one size, set against each other instance by instance."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labsreport.analysis.comparing.kolmogorov import KolmogorovSmirnov, kolmogorov_smirnov
from labsreport.analysis.comparing.two_sample import RankTest, log_rank, rank_sum
from labsreport.analysis.sample import Floats, Rows, Sample


class PairedRuns:
    """The runs on the instances that both solvers ran. Lower is better, be it effort or δ."""

    def __init__(self, samples: Sequence[Sample], instances: Sequence[Rows], on_time: bool) -> None:
        self.on_time = on_time
        self.instances = np.intersect1d(instances[0], instances[1])
        shared = [np.isin(own, self.instances) for own in instances]
        self.samples = [s if kept.all() else s[kept] for s, kept in zip(samples, shared, strict=True)]
        self.blocks = [
            np.searchsorted(self.instances, i[kept]) for i, kept in zip(instances, shared, strict=True)
        ]
        self.counts = [np.bincount(block) for block in self.blocks]

    @cached_property
    def solved(self) -> NDArray[np.bool_]:
        """For each instance, whether either solver succeeded on it."""
        first, second = (self._total(side, sample.success) for side, sample in enumerate(self.samples))
        return np.asarray(first + second > 0)

    @cached_property
    def wins(self) -> list[Floats]:
        """For each side and instance, the share of pairs of runs that this side is known to have won."""
        levels = np.unique(np.concatenate([sample.times for sample in self.samples]))
        width = 2 * len(levels)
        # A run still going at some effort is behind one that succeeded at just that effort.
        keys = [
            block * width + 2 * np.searchsorted(levels, sample.times) + ~sample.success
            for sample, block in zip(self.samples, self.blocks, strict=True)
        ]
        shares = []
        for side, other in ((0, 1), (1, 0)):
            ends = self.counts[other].cumsum()[self.blocks[side]]
            beaten = ends - np.searchsorted(np.sort(keys[other]), keys[side], side="right")
            shares.append(self._total(side, beaten * self.samples[side].success) / np.multiply(*self.counts))
        return shares

    @property
    def effects(self) -> Floats:
        """For each instance, the chance that the first side's run beats the second's; a draw counts half."""
        return 0.5 + (self.wins[0] - self.wins[1]) / 2

    @cached_property
    def scores(self) -> list[tuple[Floats, Floats]]:
        """For each side, the least and the most that its score on each instance can be.

        That is its mean δ, or the log of its effort per success. Both sides are cut off at the same effort.
        """
        until, scores = min(sample.horizon for sample in self.samples), []
        for side, sample in enumerate(self.samples):
            if self.on_time:
                successes = self._total(side, np.isfinite(sample.success_times(until)))
                spent = np.minimum(np.where(successes[self.blocks[side]], sample.spent, sample.times), until)
                with np.errstate(divide="ignore"):
                    least = np.log(self._total(side, spent) / np.maximum(successes, 1))
                scores.append((least, np.where(successes, least, np.inf)))
            else:
                mean = self._total(side, sample.spent) / self.counts[side]
                scores.append((mean, mean))
        return scores

    @property
    def differences(self) -> Floats:
        """For each instance, the first side's score minus the second's; infinite if only one failed."""
        (_, first), (_, second) = self.scores
        return _minus(first, second)

    @property
    def log_speedups(self) -> Floats:
        """Two rows: the least and the most by which the second side's score can exceed the first's."""
        (first_least, first_most), (second_least, second_most) = self.scores
        bounds = np.array([_minus(second_least, first_most), _minus(second_most, first_least)])
        return bounds[:, (first_most < np.inf) | (second_most < np.inf)]

    @cached_property
    def by_instance(self) -> list[tuple[Sample, Sample]]:
        first, second = self.samples
        if len(self.instances) == 1:
            return [(first, second)]
        return [(first[self.blocks[0] == i], second[self.blocks[1] == i]) for i in range(len(self.instances))]

    @cached_property
    def tests(self) -> list[RankTest]:
        """For each instance, the test of its independent runs."""
        return [
            log_rank(*pair) if self.on_time and not all(s.success.all() for s in pair) else rank_sum(*pair)
            for pair in self.by_instance
        ]

    def kolmogorov_smirnov(self) -> KolmogorovSmirnov:
        until = min(sample.horizon for sample in self.samples)
        return kolmogorov_smirnov(*(sample.success_times(until) for sample in self.samples))

    @cached_property
    def leads(self) -> tuple[bool, bool]:
        """For each side, whether its distribution function is anywhere above the other's."""
        curves = [sample.curve for sample in self.samples]
        steps = np.concatenate([curve.effort for curve in curves])
        steps = steps[steps <= min(sample.curve.known_until for sample in self.samples)]
        lead = curves[0].at(steps) - curves[1].at(steps)
        return bool((lead > 1e-9).any()), bool((lead < -1e-9).any())

    def _total(self, side: int, values: NDArray[Any]) -> Floats:
        return np.bincount(self.blocks[side], values, len(self.instances)).astype(float)


def _minus(first: Floats, second: Floats) -> Floats:
    """Equal infinities, and means that differ only by rounding, have no difference."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isclose(first, second, rtol=1e-12, atol=0), 0.0, first - second)
