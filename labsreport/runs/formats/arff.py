"""ARFF, in which the Algorithm Selection Library (ASlib) keeps `algorithm_runs.arff`.

SciPy's reader refuses attributes of type string, and every ASlib file has them.
"""

import csv
import re
from pathlib import Path

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import MAX_ROWS
from labsreport.textfile import open_text

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))\s+(\S+)""", re.IGNORECASE)
_NUMERIC = ("numeric", "real", "integer")


def read_arff(path: Path, encoding: str) -> pd.DataFrame:
    """The data, indexed by line, with the cutoff that the scenario's `description.txt` gives."""
    types, rows = {}, {}
    with open_text(path, encoding) as file:
        lines = ((number, line.strip()) for number, line in enumerate(file, 1))
        lines = ((number, line) for number, line in lines if line and not line.startswith("%"))
        for _, line in lines:
            if line.lower().startswith("@data"):
                break
            if attribute := _ATTRIBUTE.match(line):
                types[attribute[1] or attribute[2] or attribute[3]] = attribute[4].lower()
        for number, line in lines:
            rows[number] = _cells(line)
            if len(rows[number]) != len(types) or line.startswith("{"):
                raise InputError(
                    f"{path}, line {number}: this is not a row of {len(types)} cells; correct it"
                )
            if len(rows) > MAX_ROWS:
                raise InputError(f"{path} has more runs than the limit of {MAX_ROWS:,}; split it")
    if not rows:
        raise InputError(f"{path} holds no runs; ARFF needs @ATTRIBUTE lines, then @DATA and its rows")
    frame = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="line"), list(types))
    for name, kind in types.items():
        frame[name] = frame[name].str.strip().mask(lambda column: column == "?")
        numbers = pd.to_numeric(frame[name], errors="coerce")
        if kind in _NUMERIC and numbers.count() == frame[name].count():
            frame[name] = numbers
    cutoff = _scenario_cutoff(path.with_name("description.txt"))
    return frame if cutoff is None else frame.assign(algorithm_cutoff_time=cutoff)


def _cells(line: str) -> list[str]:
    quote = re.search(r"""(?:^|,)\s*(['"])""", line)
    if quote is None:
        return line.split(",")
    try:
        return next(csv.reader([line], quotechar=quote[1], escapechar="\\", skipinitialspace=True))
    except csv.Error:
        return []


def _scenario_cutoff(description: Path) -> float | None:
    text = description.read_bytes() if description.is_file() else b""
    stated = re.search(rb"^algorithm_cutoff_time: *'?(\d+(?:\.\d*)?(?:[eE]\+?\d+)?)", text, re.MULTILINE)
    return float(stated[1]) if stated else None
