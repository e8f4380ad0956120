"""Facts about a size, other than the size itself, that enter the trend."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labsreport.analysis.distribution.identify import Distribution
from labsreport.analysis.model.forms import SCALES
from labsreport.analysis.model.regression import Observations
from labsreport.analysis.model.trends import Trend, fit_trend
from labsreport.analysis.sample import Floats
from labsreport.errors import InputError, InsufficientData
from labsreport.runs import Runs

SOLUTION_COUNT = "classes"  # the column of `Runs.sizes` that counts a size's distinct solutions
SPARE_SIZES = 3  # beyond the parameters, before the count is used unasked
# The relative variance of the rates at which a search finds single solutions. Among the optimal sequences
# of one length from 29 to 44, that of `saw` and `tabu` is 0.3 to 1.3.
SOLUTION_SPREAD = 1.0
SOLUTION_SLOPE = (-1.0, 0.05)  # twice the solutions, half the effort; with a standard deviation

Row = tuple[Floats, float]  # the regressors at a size, and the variance that they leave about the trend
Efforts = dict[int, tuple[float, float]]  # the log effort at each size, and its sampling variance


@dataclass(frozen=True, eq=False)
class Regressor:
    """A number for each size. One that is positive at all training sizes enters as its logarithm."""

    column: str
    values: dict[int, float]
    logged: bool
    counts_solutions: bool

    @property
    def name(self) -> str:
        return f"log {self.column}" if self.logged else self.column

    def at(self, size: int, given: Mapping[str, float]) -> float:
        value = given.get(self.column, self.values.get(size))
        if value is None:
            raise InsufficientData(
                f"the regressor {self.column} is not known at size {size}; give its value there"
            )
        if (
            not isinstance(value, int | float | np.number)
            or not (0 if self.logged else -np.inf) < value < np.inf
        ):
            kind = "a number above 0" if self.logged else "a finite number"
            raise InputError(f"the regressor {self.column} must be {kind} at size {size}, not {value!r}")
        return float(np.log(value) if self.logged else value)


def row_at(regressors: Sequence[Regressor], size: int, given: Mapping[str, float]) -> Row:
    """The regressors' values at a size, and its own variance about the trend.

    A size's success rate is a sum over its solutions, each more or less easy to find. The fewer they are,
    the less that averages out, so the variance goes as 1 / count.
    """
    row = np.array([regressor.at(size, given) for regressor in regressors])
    counts = [value for each, value in zip(regressors, row, strict=True) if each.counts_solutions]
    return row, float(SOLUTION_SPREAD * np.exp(-counts[0])) if counts else 0.0


def fit_efforts(efforts: Efforts, distribution: Distribution, regressors: Sequence[Regressor]) -> Trend:
    sizes = sorted(efforts)
    log_efforts, sampling = np.array([efforts[size] for size in sizes]).T
    rows, own = map(np.array, zip(*(row_at(regressors, size, {}) for size in sizes), strict=True))
    expected = {column: SOLUTION_SLOPE for column, each in enumerate(regressors) if each.counts_solutions}
    observed = Observations(np.array(sizes, float), log_efforts, sampling + own, rows, expected)
    names = tuple(regressor.name for regressor in regressors)
    return fit_trend(observed, distribution.statistic, names, distribution.has_start_up)


def values_by_size(runs: Runs, column: str) -> dict[int, float]:
    """A numeric column of `runs.sizes`, or the mean at each size of one of `runs.table`; else nothing."""
    frame = runs.sizes if column in runs.sizes else runs.table
    if column not in frame or not pd.api.types.is_numeric_dtype(frame[column]):
        return {}
    series = (frame[column] if frame is runs.sizes else frame.groupby("size")[column].mean()).dropna()
    return dict(zip(series.index.tolist(), series.astype(float).tolist(), strict=True))


def default_regressors(runs: Runs, sizes: Sequence[int]) -> tuple[Regressor, ...]:
    """The number of solutions, if it is known and varies, and there are sizes enough to learn its effect."""
    if SOLUTION_COUNT not in runs.sizes or len(sizes) < 3 + SPARE_SIZES:
        return ()
    try:
        return named_regressors(runs, [SOLUTION_COUNT], sizes)
    except InputError:
        return ()


def named_regressors(runs: Runs, columns: Iterable[str], sizes: Sequence[int]) -> tuple[Regressor, ...]:
    regressors = []
    for column in columns:
        if not (values := values_by_size(runs, column)):
            raise InputError(f"the runs have no numeric column {column!r} to use as a regressor")
        logged = all(values.get(size, 1) > 0 for size in sizes)
        regressors.append(
            Regressor(column, values, logged, logged and column == SOLUTION_COUNT in runs.sizes)
        )
    if len(sizes) < len(regressors) + 3:
        raise InputError(
            f"with these regressors a trend needs successes at {len(regressors) + 3} sizes, not {len(sizes)}"
        )
    rows = np.array([row_at(regressors, size, {})[0] for size in sizes])
    for scale in SCALES.values() if regressors else ():
        design = np.column_stack([np.ones(len(sizes)), scale(np.array(sizes, float)), rows])
        design /= np.maximum(np.linalg.norm(design, axis=0), 1e-300)
        if np.linalg.matrix_rank(design, tol=1e-5) < design.shape[1]:
            names = " and ".join(regressor.column for regressor in regressors)
            raise InputError(
                f"the effect of {names} cannot be told from that of the size, since it is constant "
                "or follows the size; leave it out"
            )
    return tuple(regressors)
