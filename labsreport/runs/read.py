"""`read_runs`: from any supported source to `Runs`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.combine import combine
from labsreport.runs.formats.arff import read_arff
from labsreport.runs.formats.csv_export import pop_shared_columns
from labsreport.runs.formats.delimited import read_delimited
from labsreport.runs.formats.hyperfine import hyperfine_table, is_hyperfine
from labsreport.runs.formats.ioh import is_index, read_logs
from labsreport.runs.formats.ioh_runs import finish_logs, is_raw_log
from labsreport.runs.formats.json_export import FORMAT, from_document, parse_json, well_formed
from labsreport.runs.formats.pytest_benchmark import is_pytest_benchmark, pytest_benchmark_table
from labsreport.runs.runs import Runs
from labsreport.runs.store import is_store, read_store
from labsreport.runs.tables import cells, doubts
from labsreport.runs.tables.interpret import interpret
from labsreport.runs.tables.options import Columns, Cutoff, TableOptions
from labsreport.runs.tables.roles import IGNORE, named_columns
from labsreport.runs.targets import Target
from labsreport.textfile import open_text

MAX_FILE_BYTES = 2_000_000_000


@dataclass(frozen=True)
class _Source:
    path: Path
    solver: str  # if it names none
    options: TableOptions
    decimal: str | None
    encoding: str


def read_runs(
    source: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    cutoff: Cutoff = None,
    target: Target | None = None,
    columns: Columns | None = None,
    statuses: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    wide: str | None = None,
    repeats: str | None = None,
    maximise: bool = False,
    name: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Runs:
    """Read stores, tables (CSV, TSV, ARFF, JSON), and folders or zips of IOHprofiler or COCO logs.

    `column_roles` of the result says how each table was read. Where a guess could change a result,
    an InputError asks instead, and names the argument that answers it.

    Args:
        cutoff: where failed runs were stopped, if a table does not say: a number, or `{"seconds": 3600}`.
            `inf` says that there was no limit.
        target: the value that counts as a success: a number, `{size: number}`, "size", or "best" for
            each instance's best value in any run.
        columns: the column for a role, where its name is unusual: `{"seconds": "t_cpu"}`. Of a list, each
            table uses the name that it has; "solver+mode" joins two columns; `{"ignore": [...]}` gives none.
        statuses: what words mean: `{"ER": "error"}`. The kinds are success, limit, stuck, error and failed.
        units: the unit of a column of times, where its name does not show it: `{"limit": "ms"}`.
        wide: "seconds" or "evaluations", if a table has a column of those for each solver.
        repeats: "drop" or "keep", for rows that repeat an earlier run.
        maximise: whether higher values in a table are better.
        name: the solver of tables that name none; by default, each file's name.
        decimal: a table's decimal mark, "." or ",", where its numbers do not show it.
        encoding: a table's encoding.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "walksat.csv")
    ...     _ = path.write_text("n;Time\\n200;0,25\\n200;timeout\\n")
    ...     runs = read_runs(path, cutoff=60)
    >>> runs
    <Runs: 2 runs of walksat at size 200; 1 failed (1 limit)>
    >>> print(runs.column_roles[0])
    Columns of walksat.csv: size from 'n', seconds from 'Time'.
    """
    if isinstance(source, pd.DataFrame):
        raise InputError("read_runs takes file names; for a DataFrame, use Runs(dataframe)")
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is '.' or ',', not {decimal!r}")
    paths = [Path(each) for each in ([source] if isinstance(source, str | PathLike) else source)]
    options = TableOptions(
        columns=columns or {},
        statuses=statuses or {},
        units=units or {},
        cutoff=cutoff,
        wide=wide,
        repeats=repeats,
        maximise=maximise,
        has_target=target is not None,
        is_one_of_several=len(paths) > 1,
    )
    parts = {
        str(path): _read(_Source(path, name or own_name, options, decimal, encoding))
        for path, own_name in zip(paths, _source_names(paths), strict=True)
    }
    # What the names in one folder of logs must tell apart depends on the others.
    if logs := {key: parts.pop(key) for key in list(parts) if is_raw_log(parts[key])}:
        parts[next(iter(logs))] = finish_logs(combine(logs), has_target=target is not None)
    runs = combine({str(path): parts[str(path)] for path in paths if str(path) in parts})
    runs.record.setdefault("sources", [path.resolve().name for path in paths])
    if len(runs.column_roles) > 1:
        _check_tables_together(runs, options)
    if target is not None:
        runs = runs.with_target(target)
    return _with_usable_effort(runs)


def _source_names(paths: Sequence[Path]) -> list[str]:
    """A name for each source: its stem, or as much more as tells it from the others."""
    if not paths:
        raise InputError("no file of runs was given; name at least one")
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist; name a store, a table or a folder of logs")
    for path, count in Counter(path.resolve() for path in paths).items():
        if count > 1:
            raise InputError(f"{path} is given twice, so its runs would count double; give it once")
    stems = Counter(path.stem for path in paths)
    return [path.stem if stems[path.stem] == 1 else path.as_posix() for path in paths]


def _read(source: _Source) -> Runs:
    path, suffix = source.path, source.path.suffix.lower()
    if path.is_dir() or suffix in (".zip", ".info"):
        return read_logs(path)
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook; save its sheet as CSV")
    if path.is_file() and is_store(path):
        return read_store(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes; split it")
    if suffix == ".json":
        return _read_json(source)
    if suffix == ".arff":
        return _from_table(read_arff(path, source.encoding), source)
    return _from_table(read_delimited(path, source.options.columns, source.decimal, source.encoding), source)


def _read_json(source: _Source) -> Runs:
    path = source.path
    with open_text(path, source.encoding) as file:
        text = file.read()
    with well_formed(str(path)):
        document = parse_json(str(path), text)
        if is_index(document):
            return read_logs(path)
        if isinstance(document, list):
            return _from_table(pd.DataFrame(document), source)
        if is_hyperfine(document):
            return _from_table(hyperfine_table(document, source.options.columns), source)
        if is_pytest_benchmark(document):
            return _from_table(pytest_benchmark_table(document), source)
        if isinstance(document, dict) and document.get("format") == FORMAT:
            return from_document(document)
    raise InputError(
        f"{path} is not from labsreport, IOHprofiler, hyperfine or pytest-benchmark, nor a list of runs; "
        "write an object for each run"
    )


def _from_table(frame: pd.DataFrame, source: _Source) -> Runs:
    """Runs from a user's table, or from our CSV, which they may have edited."""
    options, problem, notes = source.options, None, frame.attrs.pop("notes", [])
    try:
        if is_export := "maximise" in frame:
            maximise, problem, kept_notes = pop_shared_columns(frame)
            options, notes = replace(options, maximise=options.maximise or maximise), notes + kept_notes
        read = interpret(frame, options, source.solver, source.path.name)
    except cells.CellError as error:
        if frame.index.name != "line":
            raise InputError(f"{source.path}, {error}") from None
        place = f"{source.path}, line {frame.index[error.row]}, column {error.column!r}"
        raise InputError(f"{place}: {error.complaint}") from None
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None
    if not (options.maximise or is_export or read.table["value"].isna().all()):
        missed = read.table[read.table["status"].isin(["limit", "stuck"])]
        shortfall = (missed["target"] - missed["value"]).dropna()
        if len(shortfall) and (shortfall > 0).all():
            raise InputError(
                "every failed run has a value below its target, so higher seems better; give --maximise"
            )
        notes.append("Lower values count as better; --maximise reverses that.")
    return Runs.from_typed(
        read.table,
        maximise=options.maximise,
        problem=problem,
        notes=notes + read.notes,
        column_roles=[read.column_roles],
    )


def _check_tables_together(runs: Runs, options: TableOptions) -> None:
    """What no table shows by itself: a column that none has, and one that pairs the runs of several."""
    tables = runs.column_roles
    for role in options.columns.keys() - {IGNORE}:
        if not any(named_columns(each.roles.values(), options.columns)[role] for each in tables):
            raise InputError(f"no table has a column {options.columns[role]!r} to use as {role}; correct it")
    if not any("instance" in each.roles for each in tables):
        unused = [name for name in tables[0].ignored if all(name in each.ignored for each in tables)]
        dismissed = named_columns(unused, options.columns).get(IGNORE, [])
        doubts.ask_about_pairing(runs.table, runs.table.filter(unused).drop(columns=dismissed), {})


def _with_usable_effort(runs: Runs) -> Runs:
    if len(runs) and not runs.variables and (runs.table["status"] != "error").any():
        raise InputError(
            "neither evaluations nor seconds are known for all these runs; fill in one, or read them apart"
        )
    partial = [name for name in VARIABLES if name not in runs.variables and runs.table[name].notna().any()]
    if not (partial and runs.variables):
        return runs
    return runs.with_notes(
        [f"Some runs lack their {partial[0]}, so only {runs.variables[0]} can be used for all."]
    )
