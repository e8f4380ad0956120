"""A group of runs as censored data, and what follows from it without a model.

A run stopped by a limit is censored there. One that was stuck or in error never succeeds, so it stays
at risk for ever and the success curve keeps its plateau.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from labsreport.errors import InputError
from labsreport.runs import Runs

Floats = NDArray[np.float64]
TAIL = 0.025  # every interval is two-sided at 95%
Z = float(special.ndtri(1 - TAIL))


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. A quantity that the runs bound on one side only has 0 or inf."""

    value: float
    low: float
    high: float

    def inverse(self) -> "Estimate":
        with np.errstate(divide="ignore"):
            return Estimate(*(1 / np.array([self.value, self.high, self.low])).tolist())


@dataclass(frozen=True, eq=False)
class SuccessCurve:
    """The Kaplan-Meier estimate of Pr[success within effort]: a step up at each distinct `effort`.

    `low` and `high` are a pointwise 95% band. `end` is the greatest effort that any run spent.
    """

    effort: Floats
    probability: Floats
    low: Floats
    high: Floats
    end: float

    def at(self, effort: ArrayLike) -> Floats:
        """The probability of success within `effort`."""
        return np.append(0.0, self.probability)[np.searchsorted(self.effort, effort, side="right")]

    def quantiles(self, probabilities: ArrayLike) -> Floats:
        """The least effort that reaches each probability, or inf. Along a flat step it is the midpoint."""
        wanted = np.asarray(probabilities, float)
        rounding = 1e-9
        first = self._reaching(self.probability, wanted - rounding)
        beyond = self._reaching(self.probability, wanted + rounding)
        return np.where(np.isfinite(beyond), (first + beyond) / 2, first)

    def quantile(self, probability: float) -> Estimate:
        """One quantile with its interval. If the curve stays below it, only `low` is finite."""
        value = float(self.quantiles(probability))
        low = min(float(self._reaching(self.high, probability)), self.end, value)
        return Estimate(value, low, max(float(self._reaching(self.low, probability)), value))

    def _reaching(self, heights: Floats, wanted: ArrayLike) -> Floats:
        return np.append(self.effort, np.inf)[np.searchsorted(np.maximum.accumulate(heights), wanted)]


@dataclass(frozen=True, eq=False)
class Sample:
    """The effort that each run spent, whether it succeeded, and whether it never would.

    >>> sample = Sample(np.array([1.0, 3.0, 4.0]), np.array([True, True, False]), np.zeros(3, bool))
    >>> sample.rate.value, sample.curve.quantile(0.5).value
    (0.25, 3.0)
    """

    spent: Floats
    success: NDArray[np.bool_]
    never: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.spent)

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Sample":
        return Sample(self.spent[rows], self.success[rows], self.never[rows])

    @cached_property
    def successes(self) -> int:
        return int(self.success.sum())

    @property
    def times(self) -> Floats:
        """When each run left the risk set: at its success or its limit, or at inf if it never succeeds."""
        return np.where(self.never, np.inf, self.spent)

    @cached_property
    def curve(self) -> SuccessCurve:
        """The success curve. Its band is Wilson's, on Peto's effective number of runs."""
        effort, events = np.unique(self.spent[self.success], return_counts=True)
        at_risk = len(self) - np.searchsorted(np.sort(self.times), effort)
        survival = np.cumprod(1 - events / at_risk)
        effective_runs = at_risk / np.append(1.0, survival)[:-1]
        low, high = wilson_interval(1 - survival, effective_runs)
        return SuccessCurve(effort, 1 - survival, low, high, float(self.spent.max(initial=0)))

    @cached_property
    def rate(self) -> Estimate:
        """Successes per unit of effort spent, the λ of an exponential, with its chi-square interval.

        Its inverse is the expected effort if every failed run is started afresh (ERT).
        """
        total, successes = float(self.spent.sum()), self.successes
        if total == 0:
            return Estimate(np.inf if successes else 0.0, 0.0, np.inf)
        low = special.gammaincinv(successes, TAIL) if successes else 0.0
        high = special.gammaincinv(successes + (successes < len(self)), 1 - TAIL)
        return Estimate(successes / total, float(low) / total, float(high) / total)

    @property
    def mean(self) -> Estimate:
        """The effort spent per success, 1/`rate`: inf, with a finite lower bound, if none succeeded."""
        return self.rate.inverse()


def sample_of(table: pd.DataFrame, variable: str) -> Sample:
    """The rows of a `Runs.table` as censored data. A crash whose effort is unknown counts as none spent."""
    success = table["success"].to_numpy(bool)
    never = table["status"].isin(["stuck", "error"]).to_numpy()
    return Sample(table[variable].to_numpy(float, na_value=0.0), success, never)


def samples_by_size(table: pd.DataFrame, variable: str) -> dict[int, Sample]:
    """A sample for each size, in rising order of size."""
    whole = sample_of(table, variable)
    order = np.argsort(table["size"].to_numpy(), kind="stable")
    sizes, starts = np.unique(table["size"].to_numpy()[order], return_index=True)
    return {int(size): whole[rows] for size, rows in zip(sizes, np.split(order, starts)[1:], strict=True)}


def choose_variable(runs: Runs, variable: str | None = None, prefer: str = "evaluations") -> str:
    """The effort to analyse: `variable` if given, else `prefer` if the runs have it, else the other."""
    if not runs.variables:
        raise InputError("neither evaluations nor seconds are known for all of these runs")
    if variable is None:
        return prefer if prefer in runs.variables else runs.variables[0]
    if variable not in runs.variables:
        raise InputError(f"these runs have no variable {variable!r}; use {' or '.join(runs.variables)}")
    return variable


def wilson_interval(share: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a proportion. Unlike SciPy's, it takes arrays and fractional trials."""
    share, pull = np.asarray(share, float), Z**2 / np.asarray(trials, float)
    middle, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.clip((middle - half) / (1 + pull), 0, share), np.clip((middle + half) / (1 + pull), share, 1)
