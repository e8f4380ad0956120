"""The questions that are asked about a table, where a guess could change a result.

Each names the option that answers it. None may be raised by an ordinary table.
"""

from collections.abc import Iterable, Mapping
from shlex import quote
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError, abridged
from labsreport.runs.columns import VARIABLES, Flags
from labsreport.runs.tables import cells
from labsreport.runs.tables.options import column_option
from labsreport.runs.tables.roles import IGNORE
from labsreport.runs.tables.words import TRUTH_WORDS, Said, distinct_words, status_word

_FEW = 6  # distinct values, in a column that might say how runs ended
_RANK_GAP = 0.25  # between the mean rank of its runs' efforts and the others', as a share of all ranks
_STANDARD_ERRORS = 3.3  # so that a column of noise raises a question about once in a thousand


def ask_about_failures(table: pd.DataFrame, unused: pd.DataFrame, roles: Mapping[str, Any]) -> None:
    """Ask about a column that played no role, but might say that some of the successes failed."""
    successes = (table["said"] <= Said.SUCCESS).to_numpy()
    is_settled = (table["said"] == Said.SUCCESS).any() and not successes.all()
    for header, column in unused[successes].items():
        if column.head(1000).nunique() > 4 * _FEW:
            continue
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        words = distinct_words(pd.Series(distinct))
        is_flag = words <= {"", *TRUTH_WORDS}
        has_failures = any(status_word(cell) >= Said.FAILED and cell != "other" for cell in distinct)
        could_mark = not is_settled and 1 < len(words) <= _FEW and 2 * len(words) <= len(codes)
        if has_failures or (could_mark and _goes_with_effort(table[successes], codes, is_flag)):
            role = "success" if is_flag or "status" in roles else "status"
            shown = abridged([str(cell)[:20] for cell in distinct], most=_FEW)
            reverse = ", or failed= if true marks them" if is_flag else ""
            raise InputError(
                f"the column {header!r} ({shown}) could mark failed runs; "
                f"if so, give {column_option(role, header)}{reverse}; {_if_not(header, roles)}"
            )


def _goes_with_effort(table: pd.DataFrame, codes: Any, is_flag: bool) -> bool:
    """Whether the runs with one of the codes are clearly longer or shorter than the others of their size."""
    levels = pd.Series(codes, table.index)
    # A fact about the size, the solver or the instance is no outcome, though all of a solver's runs can fail.
    for name in ["size"] if is_flag else ["size", "solver", "instance"]:
        has_repeats = 2 * table[name].nunique() <= len(table)
        if has_repeats and levels.groupby(table[name]).nunique().max() == 1:
            return False
    sizes = table["size"] if 4 * table["size"].nunique() <= len(table) else np.zeros(len(table))
    for variable in VARIABLES:
        by_size = table[variable].groupby(sizes)
        ranks = ((by_size.rank() - 0.5) / by_size.transform("count")).dropna()
        groups = ranks.groupby(levels).agg(["mean", "count"])
        share = groups["count"] / len(ranks)
        gap = ((groups["mean"] - 0.5) / (1 - share))[share < 1].abs()
        standard_error = (12 * groups["count"] * (1 - share)) ** -0.5
        is_apart = is_flag & (gap > 0.499)  # the most that a small table can show
        if (((gap >= _RANK_GAP) & (gap >= _STANDARD_ERRORS * standard_error[gap.index])) | is_apart).any():
            return True
    return False


def ask_about_pairing(table: pd.DataFrame, unused: pd.DataFrame, roles: Mapping[str, Any]) -> None:
    """Ask about a column whose names come back, equally often, for each solver: instances, or settings."""
    solvers, names = pd.factorize(table["solver"])
    if len(names) < 2:
        return
    for header, column in unused.items():
        codes, distinct = pd.factorize(column)
        is_number = pd.api.types.is_numeric_dtype(column)
        if pd.api.types.is_float_dtype(column) or (is_number and "instance" in roles):
            continue
        if not (2 if "instance" in roles else 3) <= len(distinct) <= 2 * len(table) / len(names):
            continue
        if (
            (codes < 0).any()
            or _follows(codes, table[["size", "instance"]])
            or _follows(codes, table[["seed"]])
        ):
            continue
        counts = np.zeros((len(names), len(distinct)), np.int64)
        np.add.at(counts, (solvers, codes), 1)
        usual = np.median(counts, axis=1, keepdims=True)
        is_counter = is_number and _follows(codes, table[["run"]])
        if ((counts == usual) & (counts > 0)).mean() >= 0.8 and not is_counter:
            instance = f"{roles['instance']}+{header}" if "instance" in roles else header
            raise InputError(
                f"the column {header!r} has the same names for each solver, so it could pair their runs; "
                f"if it is the instance, give {column_option('instance', instance)}; "
                f"{_if_not(header, roles)}"
            )


def _follows(codes: Any, known: pd.DataFrame) -> bool:
    """Whether the known columns already tell apart all the runs that the codes do."""
    return bool(len(known.assign(code=codes).drop_duplicates()) == len(known.drop_duplicates()))


def value_column(unused: pd.DataFrame, target: "pd.Series[Any]") -> Any:
    """The column that a target is for, where none has the name of a value: the one that meets it."""
    numeric = [header for header in unused if not cells.is_text(unused[header])]
    levels = cells.numbers(target)
    meeting = [header for header in numeric if (cells.numbers(unused[header]) == levels).mean() >= 0.1]
    if len(meeting) == 1:
        return meeting[0]
    for header in meeting or numeric:
        if unused[header].nunique() > 1:
            raise InputError(
                f"there is a target but no value to hold against it; if {header!r} is the value, "
                f"give {column_option('value', header)}; {_if_not(header, {})}"
            )
    return None


def repeated_runs(table: pd.DataFrame, unused: pd.DataFrame, labels: Iterable[str]) -> Flags:
    """The rows that repeat an earlier one. `labels` are those of run and seed that the table gives.

    Run numbers start again in each batch, and a seed may be timed twice, so one alone needs the effort too.
    """
    labels = [name for name in labels if table[name].notna().all()]
    if not labels:
        return np.zeros(len(table), bool)
    key = table[["solver", "size", "instance", "objective", "target", *labels]]
    repeats = key.duplicated().to_numpy()
    if repeats.any():
        settings = unused.select_dtypes(exclude="float").astype(str)
        efforts = table[list(VARIABLES) if len(labels) == 1 else []]
        repeats = pd.concat([key, settings, efforts], axis=1, ignore_index=True).duplicated().to_numpy()
    return repeats


def _if_not(header: object, roles: Mapping[str, Any]) -> str:
    ignore = f"otherwise --column {quote(f'{IGNORE}={header}')}"
    if "solver" not in roles:
        return ignore
    joined = f"solver={roles['solver']}+{header}"
    return f"if it is a setting, --column {quote(joined)}; {ignore}"
