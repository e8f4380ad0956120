"""The parts of the model, fitted to some sizes and joined into a forecast for any size and target."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Real

import numpy as np

from labsreport.analysis.distribution.restarts import (
    ENOUGH_SUCCESSES,
    Origin,
    RestartAdvice,
    advise,
    repeated_runs,
)
from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.model.failures import fit_stuck_runs, with_restarts
from labsreport.analysis.model.features import Features, Given
from labsreport.analysis.model.run_times import fit_run_times
from labsreport.analysis.model.targets import FEWEST_SIZES
from labsreport.analysis.sample import Floats, Sample
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.prediction.forecast import LEVELS, LOG_LARGEST, Forecast
from labsreport.prediction.regression import Point
from labsreport.wording import size_ranges

_LEAST_RARITY = 0.3  # below it, the effort is that of a part of one descent
_ABOVE_FLOOR = 1.2  # times the median of the fastest size
_SURE = 0.999  # the posterior probability that a cutoff lets some runs succeed
_CLEAR = 3  # times the part of that median which the fitted start-up time leaves


class Predictor:
    def __init__(self, features: Features, sizes: Sequence[SizeSummary]) -> None:
        self.features, self._targets, self._groups = features, features.targets, features.targets.groups
        self.solver, self.variable = self._groups.solvers[0], self._groups.variable
        self.sizes, self.train = tuple(sizes), tuple(sorted({each.size for each in sizes}))
        _require_enough(sizes, self.variable)
        self._points = {each: features.point(each.size, each.target) for each in sizes}
        timed = {point: each.solvable for each, point in self._points.items() if len(each.solvable)}
        self._run_times = fit_run_times(list(timed), list(timed.values()), self._targets.has_facts)
        self._stuck = fit_stuck_runs(list(self._points.values()), sizes, self._targets.has_facts)
        self._typical: dict[SizeSummary, Floats] = {}

    def target_at(self, size: int, target: float | None = None) -> float | None:
        """`target` if the model can predict it at this size. The default continues those of the runs."""
        default = self._targets.default(self.train, whole_number("the size", size, 1))
        if isinstance(target, bool) or not (
            target is None or (isinstance(target, Real) and math.isfinite(target))
        ):
            raise InputError(f"the target must be a number, not {target!r}")
        target = default if target is None else float(target)
        if not self._targets.has_facts:
            trained = self.sizes[-1].target if self._targets.stepped else default
            if target not in (trained, None):
                raise InsufficientData(
                    f"the model was not fitted to target {target:g}, and labsreport cannot predict across "
                    f"targets on this problem; for size {size}, fit runs that have that target"
                )
            return trained
        if not (facts := self.features.facts(size, target)):
            raise InsufficientData(f"no best value is known at size {size}; give the target there")
        if facts.solvable < 0.5:
            raise InsufficientData(
                f"target {target:g} {'probably has' if facts.solvable else 'has'} no solution at size "
                f"{size}, so no budget meets it; choose an easier target"
            )
        if facts.rarity < min(_LEAST_RARITY, *(point.features[0] for point in self._points.values())):
            raise InsufficientData(
                f"at size {size} nearly every descent meets target {target:g}, which is easier than any that "
                "the model was fitted to; choose a harder one, or just run it"
            )
        return target

    def forecast(
        self,
        size: int,
        regressors: Given = None,
        *,
        target: float | None = None,
        restarts: bool = True,
        use_own: bool = True,
    ) -> Forecast:
        """The posterior at a size. Keep it to answer many questions about that size.

        Without `restarts`, it is that of a single run. Without `use_own`, the runs at this very size inform
        only the trend, and not how far the size lies from it.
        """
        target = self.target_at(size, target)
        point = self.features.point(size := int(size), target, regressors)
        log_times = self._run_times.log_times(point, use_own)
        if self.variable == "evaluations":
            log_times = np.maximum(log_times, 0)
        good = self._stuck.shares(point, use_own)
        ending = good * (1 - self._run_times.cure_fractions)
        if (ending == 1).all():
            return Forecast(size, log_times, why_bound=self._why_bound(size))
        single = Forecast(size, log_times, ending[:, None] * LEVELS, why_bound=self._why_bound(size))
        cutoff = self._cutoff(point) if restarts and self.cure_fraction else None
        # A restart needs the same instance again, and a way to tell when to give up on a run.
        if restarts and self._has_repeats and (cutoff or not self.cure_fraction):
            return with_restarts(single, self._stuck, good, cutoff)
        return single

    def rarity(self, size: int, target: float | None) -> float:
        """The rarity of a target, on a problem that defines it."""
        if not (facts := self.features.facts(size, target)):
            raise InsufficientData("the rarity of a target is not defined for this problem")
        return facts.rarity

    @cached_property
    def cure_fraction(self) -> float:
        """The share of the runs that never end, or 0 if it is more probable that all do."""
        return float(np.quantile(self._run_times.cure_fractions, 0.5, method="higher"))

    @property
    def start_up(self) -> float:
        """The effort that every run spends before it can succeed, or 0 if the runs show none."""
        return self._run_times.start_up

    @cached_property
    def _has_repeats(self) -> bool:
        return bool(self._groups.instance.max() + 1 < len(self._groups.instance))

    def _why_bound(self, size: int) -> str | None:
        """Where most sizes sit on a start-up time, three must stand clear of it and of its uncertain part."""
        floor, means = self._run_times.floor, np.array([each.mean.value for each in self.sizes])
        is_above = means > _ABOVE_FLOOR * floor
        is_clear = is_above & (means - self.start_up > _CLEAR * (floor - self.start_up))
        if size <= self.train[-1] or is_above.mean() > 0.5 or is_clear.sum() >= FEWEST_SIZES:
            return None
        return (
            f"most training sizes take little more than a start-up time of {floor:.3g} "
            f"{self.variable}, which hides the growth; run larger sizes"
        )

    def _cutoff(self, point: Point) -> float | None:
        with suppress(InsufficientData):
            return self._advice(point).best_cutoff
        return None

    def _advice(self, point: Point) -> RestartAdvice:
        """Advice from the runs of the nearest sizes, each moved to the same quantile at this point."""
        sources, size = dict(self._nearest_runs(point.size)), int(point.size)
        samples = [sample for own in sources.values() for sample in own]
        origin = Origin(tuple(sorted(each.size for each in sources)))
        if all(self._points[each] == point for each in sources):
            return advise(samples, size, self.variable, origin)

        single, good = Forecast(size, self._run_times.log_times(point)), self._stuck.shares(point)
        here = _typical(single.log_times)
        samples = [
            _rescaled(sample, self._typical_at(each), here) for each in sources for sample in sources[each]
        ]
        every = Sample.joined(samples)
        stuck, odds = every.never.sum(), float(1 / np.median(good) - 1)
        # An error in the scale moves every quantile, so the best known of them bounds it.
        scale_errors = np.ptp(np.quantile(single.quantiles([0.1, 0.5, 0.9]), [0.5, _SURE], axis=0), axis=0)
        origin = origin._replace(
            stuck_weight=odds * (len(every) - stuck) / max(stuck, 1),
            log_variance=float(np.log(single.means(every.spent.max()) / good).var()),
            margin=float(np.exp(min(*scale_errors, LOG_LARGEST / 3))),
        )
        return advise([every] if len(sources) > 1 else samples, size, self.variable, origin)

    def _nearest_runs(self, size: float) -> Iterator[tuple[SizeSummary, list[Sample]]]:
        """The nearest sizes with their repeated runs, until those are enough.

        The model rescales a size as a whole, so only sizes that have one instance each can be pooled.
        """
        hardest = {each.size: each for each in self.sizes if each.successes}.values()
        successes = 0
        for each in sorted(hardest, key=lambda each: (abs(each.size - size), -each.size)):
            is_one_instance = not np.ptp(np.asarray(each.sample.instance))
            if (is_one_instance or not successes) and (own := repeated_runs(each.sample)):
                yield each, list(own.values())
                successes += each.successes
                if successes >= ENOUGH_SUCCESSES or not is_one_instance:
                    return

    def _typical_at(self, summary: SizeSummary) -> Floats:
        if summary not in self._typical:
            self._typical[summary] = _typical(self._run_times.log_times(self._points[summary]))
        return self._typical[summary]


def _typical(log_times: Floats) -> Floats:
    return np.asarray(np.median(log_times, axis=0))


def _rescaled(sample: Sample, there: Floats, here: Floats) -> Sample:
    """Move each run from a table of log quantiles to the same place in another."""
    shifts = np.interp(sample.spent, np.exp(there), np.minimum(here - there, LOG_LARGEST / 3))
    return replace(sample, spent=sample.spent * np.exp(shifts))


def _require_enough(sizes: Sequence[SizeSummary], variable: str) -> None:
    solved = [summary for summary in sizes if summary.successes]
    if sizes and sizes[0].size < 1:
        raise InsufficientData("a trend needs sizes of 1 or more; leave size 0 out of the training sizes")
    if not solved and (cut := [summary for summary in sizes if summary.limited]):
        raise InsufficientData(
            f"no run succeeded, which gives only a bound: at size {cut[-1].size} the mean is above "
            f"{cut[-1].mean.low:.3g} {variable}; raise the limit on each run, or run smaller sizes"
        )
    if not solved and sizes:
        raise InsufficientData("no run succeeded: all got stuck or ended in error; set an easier target")
    if len({summary.size for summary in solved}) < FEWEST_SIZES:
        where = f"some only at {size_ranges(each.size for each in solved)}" if solved else "none"
        raise InsufficientData(
            f"a trend with an interval needs successes at {FEWEST_SIZES} sizes or more, but there are "
            f"{where}; run more sizes"
        )
    if not any(each.sample.spent[each.sample.success].any() for each in solved):
        raise InsufficientData(f"every success took 0 {variable}; measure more finely or run larger sizes")
