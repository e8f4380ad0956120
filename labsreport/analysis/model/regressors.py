"""Facts about a size, other than the size itself, that enter the trend."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labsreport.analysis.model.trends import SCALES
from labsreport.analysis.sample import Floats
from labsreport.errors import InputError, InsufficientData
from labsreport.runs import Runs

SOLUTION_COUNT = "classes"  # the column of `Runs.sizes` that counts a size's distinct solutions
SPARE_SIZES = 3  # beyond the parameters, before the count is used unasked


@dataclass(frozen=True, eq=False)
class Regressor:
    """A number for each size. One that is positive at all training sizes enters as its logarithm."""

    column: str
    values: dict[int, float]
    logged: bool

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


def row_at(regressors: Sequence[Regressor], size: int, given: Mapping[str, float]) -> tuple[Floats, float]:
    """The regressors' values at a size, and the factor on its variance about the trend.

    A size's success rate is a sum over its solutions, each more or less easy to find. The fewer they are,
    the less that averages out, so the variance goes as 1 / count.
    """
    row = np.array([regressor.at(size, given) for regressor in regressors])
    counts = [
        value for r, value in zip(regressors, row, strict=True) if r.column == SOLUTION_COUNT and r.logged
    ]
    return row, float(np.exp(-sum(counts)))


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
        regressors.append(Regressor(column, values, all(values.get(size, 1) > 0 for size in sizes)))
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
