"""`read_runs`: from any supported source to `Runs`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.combine import combine
from labsreport.runs.formats.delimited import read_delimited
from labsreport.runs.formats.ioh import is_index, read_ioh
from labsreport.runs.formats.json_export import FORMAT, from_document, parse_json, well_formed
from labsreport.runs.runs import Runs
from labsreport.runs.store import is_store, read_store
from labsreport.runs.tables import cells
from labsreport.runs.tables.outcomes import Cutoff
from labsreport.runs.targets import Target, at_levels, target_levels
from labsreport.textfile import open_text

MAX_FILE_BYTES = 2_000_000_000


@dataclass(frozen=True)
class _TableOptions:
    cutoff: Cutoff
    columns: Mapping[str, str]
    maximise: bool
    decimal: str | None
    encoding: str


def read_runs(
    source: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    cutoff: Cutoff = None,
    target: Target | None = None,
    columns: Mapping[str, str] | None = None,
    maximise: bool = False,
    name: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Runs:
    """Read one or more stores, tables (CSV, TSV, JSON), or IOHprofiler folders and zips.

    Args:
        cutoff: where failed runs were stopped, if a table does not say: a number, or `{"seconds": 3600}`.
        target: the value that counts as a success: a number, `{size: number}`, or "size".
            IOHprofiler logs default to the best value that any run reached.
        columns: the column for a role, where its name is unusual: `{"seconds": "t_cpu"}`.
        maximise: whether higher values in a table are better.
        name: the solver of tables that name none; by default, each file's name.
        decimal: a table's decimal mark, "." or ",", where its numbers do not show it.
        encoding: a table's encoding.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "walksat.csv")
    ...     _ = path.write_text("n;Time\\n200;0,25\\n200;timeout\\n")
    ...     read_runs(path, cutoff=60)
    <Runs: 2 runs of walksat at size 200; 1 failed (1 limit)>
    """
    if isinstance(source, pd.DataFrame):
        raise InputError("read_runs takes file names; for a DataFrame, use Runs(dataframe)")
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is '.' or ',', not {decimal!r}")
    paths = [Path(each) for each in ([source] if isinstance(source, str | PathLike) else source)]
    options = _TableOptions(cutoff, columns or {}, maximise, decimal, encoding)
    names = _source_names(paths)
    runs = combine(
        {str(path): _read(path, name or own, options) for path, own in zip(paths, names, strict=True)}
    )
    runs.record.setdefault("sources", [path.resolve().name for path in paths])
    if target is not None:
        runs = at_levels(runs, target_levels(target, runs.table["size"]))
    if "function" in runs.table and len(runs.traces):
        runs = _with_best_values(runs)
    if len(runs) and not runs.variables and (runs.table["status"] != "error").any():
        raise InputError(
            "neither evaluations nor seconds are known for all these runs; fill in one, or read them apart"
        )
    partial = [name for name in VARIABLES if name not in runs.variables and runs.table[name].notna().any()]
    notes = [
        f"Some runs lack their {name}, so only {runs.variables[0]} can be used for all."
        for name in partial
        if runs.variables
    ]
    return runs.with_notes(notes) if notes else runs


def _source_names(paths: Sequence[Path]) -> list[str]:
    """A name for each source: its stem, or as much more as tells it from the others."""
    if not paths:
        raise InputError("no file of runs was given; name at least one")
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist; name a store, a table or an IOHprofiler folder")
    for path, count in Counter(path.resolve() for path in paths).items():
        if count > 1:
            raise InputError(f"{path} is given twice, so its runs would count double; give it once")
    stems = Counter(path.stem for path in paths)
    return [path.stem if stems[path.stem] == 1 else path.as_posix() for path in paths]


def _read(path: Path, name: str, options: _TableOptions) -> Runs:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".zip", ".info"):
        return read_ioh(path)
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook; save its sheet as CSV")
    if path.is_file() and is_store(path):
        return read_store(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes; split it")
    if suffix == ".json":
        return _read_json(path, name, options)
    frame, line_numbers = read_delimited(path, options.columns, options.decimal, options.encoding)
    try:
        return _from_table(frame, name, options)
    except cells.CellError as error:
        raise InputError(
            f"{path}, line {line_numbers[error.row]}, column {error.column!r}: {error.complaint}"
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_json(path: Path, name: str, options: _TableOptions) -> Runs:
    with open_text(path, options.encoding) as file:
        text = file.read()
    with well_formed(str(path)):
        document = parse_json(str(path), text)
        if is_index(document):
            return read_ioh(path)
        if isinstance(document, list):
            return _from_table(pd.DataFrame(document), name, options)
        if isinstance(document, dict) and document.get("format") == FORMAT:
            return from_document(document)
    raise InputError(
        f"{path} is not an export, an IOHprofiler index or a list of runs; write an object for each run"
    )


def _from_table(frame: pd.DataFrame, name: str, options: _TableOptions) -> Runs:
    """Runs from a user's table, or from our CSV, which has the problem and the direction as columns."""
    problem, maximise = None, options.maximise
    if is_export := "maximise" in frame:
        flags = cells.look_up(frame.pop("maximise"), cells.TRUTH_WORDS, "is neither true nor false")
        maximise |= bool(flags.any())
        problems = list(cells.labels(frame.pop("problem")).unique()) if "problem" in frame else []
        problem = problems[0] or None if len(problems) == 1 else None
    runs = Runs(
        frame, columns=options.columns, cutoff=options.cutoff, name=name, maximise=maximise, problem=problem
    )
    if maximise or is_export or runs.table["value"].isna().all():
        return runs
    stopped = runs.table["status"] == "limit"
    shortfall = (runs.table["target"] - runs.table["value"])[stopped].dropna()
    if len(shortfall) and (shortfall > 0).all():
        raise InputError(
            "every failed run has a value below its target, so higher seems better; give --maximise"
        )
    return runs.with_tables(
        runs.table, runs.traces, ["Lower values count as better; --maximise reverses that."]
    )


def _with_best_values(runs: Runs) -> Runs:
    """IOHprofiler logs name no optimum: the best value of any run stands in, and is the default target."""
    table = runs.table
    best = table.groupby(["function", "size"], dropna=False)["value"].transform(
        "max" if runs.maximise else "min"
    )
    if "best_known" not in table:
        runs = runs.with_tables(table.assign(best_known=best), runs.traces)
    if table["target"].notna().all():
        return runs
    note = "No target was given, so a success is reaching the best value that any run found at that size."
    runs = at_levels(runs, table["target"].fillna(best).to_numpy())
    return runs.with_tables(runs.table, runs.traces, [note])
