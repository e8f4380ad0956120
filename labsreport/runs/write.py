"""`export`: from `Runs` to CSV, JSON or IOHprofiler logs."""

import shutil
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.formats.ioh_export import write_ioh
from labsreport.runs.formats.json_export import to_document, write_json
from labsreport.runs.formats.spreadsheet import spreadsheet_text
from labsreport.runs.runs import Runs, require_runs
from labsreport.runs.store import is_store
from labsreport.textfile import replacing

_FORMAT_OF_SUFFIX = {".csv": "csv", ".json": "json", ".zip": "ioh", "": "ioh"}


def export(runs: Runs, path: str | PathLike[str], format: str | None = None) -> Path:
    """Write runs in a form that `read_runs` reads back, and return the path.

    `format` is "csv" (no traces), "json" or "ioh"; by default it follows the name, where a .zip or a name
    without a suffix means IOHprofiler logs. The result appears whole or not at all. It replaces a file of
    that name, but never a store, or a folder that has anything in it.

    >>> from tempfile import TemporaryDirectory
    >>> runs = Runs(pd.DataFrame({"size": [10, 20], "evaluations": [150, 2100]}))
    >>> with TemporaryDirectory() as folder:
    ...     export(runs, Path(folder, "runs.csv")).name
    'runs.csv'
    """
    path = Path(path)
    require_runs(runs)
    format = format or _FORMAT_OF_SUFFIX.get(path.suffix.lower())
    if format not in _FORMAT_OF_SUFFIX.values():
        raise InputError(
            f"no format is known for {path}; end it in .csv, .json or .zip, or give --format csv, json or ioh"
        )
    _check_destination(path, is_folder=format == "ioh" and path.suffix.lower() != ".zip")
    with replacing(path) as draft:
        if format == "csv":
            _write_csv(runs, draft)
        elif format == "json":
            write_json(draft, to_document(runs))
        elif draft.suffix == ".zip":
            logs = draft.with_suffix("")
            write_ioh(runs, logs)
            shutil.make_archive(str(logs), "zip", logs)
        else:
            write_ioh(runs, draft)
    return path


def _check_destination(path: Path, is_folder: bool) -> None:
    if not path.exists():
        return
    if is_folder and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(f"{path} exists and is not an empty folder; remove it, or choose another name")
    if not is_folder and (not path.is_file() or is_store(path)):
        raise InputError(f"{path} is {'a store' if path.is_file() else 'not a file'}; choose another name")


def _write_csv(runs: Runs, path: Path) -> None:
    table = runs.table.assign(maximise=runs.maximise)
    if "problem" not in table:
        table["problem"] = runs.problem.name
    written = pd.DataFrame(
        {spreadsheet_text(str(name)): _csv_cells(column) for name, column in table.items()}
    )
    # The byte-order mark is how Excel knows UTF-8; with CRLF, the csv module quotes both kinds of line break.
    written.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _csv_cells(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if pd.api.types.is_float_dtype(column):
        known = column.dropna()
        return column.astype("Int64") if ((known.abs() < 2**53) & (known == known.round())).all() else column
    if pd.api.types.is_numeric_dtype(column):
        return column
    return column.astype(object).map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
