"""Writes runs as IOHprofiler logs, which IOHanalyzer and iohinspector read."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.formats.ioh import OWN_KEY
from labsreport.runs.formats.json_export import to_document, write_json
from labsreport.runs.runs import Runs

_FORMAT_VERSION = "0.3.3"  # the release of IOHexperimenter from which logs have this layout
_SUCCESS = 1.0  # the value at which runs without any are logged when they succeed


def write_ioh(runs: Runs, folder: Path) -> None:
    """A subfolder for each solver, with an index for each function and a .dat file for each size."""
    if "evaluations" not in runs.variables:
        raise InputError("IOHprofiler logs count evaluations, which these runs lack; export to .csv or .json")
    if not runs.has_sizes:
        raise InputError("IOHprofiler logs need a dimension, which these runs lack; export to .csv or .json")
    table = runs.table
    functions = table["function"].fillna("").astype(str) if "function" in table else table["objective"]
    function_ids = _numbers_for(functions, r"f(\d{1,4})\b")
    instance_ids = _numbers_for(table["instance"], r"(?:.*/)?(\d{1,4})$")
    unknown = _worse_than_all(runs)
    log = _log(runs, unknown)
    for (solver, function), group in table.groupby([table["solver"], functions], sort=False):
        group = group.sort_values("size", kind="stable")
        number = function_ids[str(function)]
        home = folder / f"{runs.solvers.index(solver) + 1}-{re.sub(r'[^A-Za-z0-9]+', '_', str(solver))[:40]}"
        (home / f"data_f{number}").mkdir(parents=True)
        columns = ["evaluations", "raw_y"] + ["seconds"] * bool(log.loc[group.index, "seconds"].notna().any())
        scenarios = []
        for size, at_size in group.groupby("size"):
            path = f"data_f{number}/IOHprofiler_f{number}_DIM{size}.dat"
            lines = log.loc[at_size.index]
            _write_dat(home / path, lines[columns])
            instances = at_size["instance"].map(instance_ids).tolist()
            scenarios.append({"dimension": size, "path": path, "runs": _summaries(lines, instances)})
        own = to_document(runs.with_tables(group, runs.traces.iloc[:0]))
        untraced = np.flatnonzero(~group.index.isin(runs.traces.index))
        index = {
            "version": _FORMAT_VERSION,
            "suite": "unknown_suite",
            "function_id": number,
            "function_name": re.sub(r"^f\d+ ", "", str(function)) or runs.problem.name or "unknown",
            "maximization": runs.maximise,
            "algorithm": {"name": solver, "info": "exported by labsreport"},
            "attributes": columns,
            "scenarios": scenarios,
            OWN_KEY: own | {"rows": group.index.tolist(), "untraced": untraced.tolist(), "unknown": unknown},
        }
        write_json(home / f"IOHprofiler_f{number}.json", index)


def _numbers_for(labels: "pd.Series[str]", pattern: str) -> dict[str, int]:
    """The format wants numbers: the ones in the labels if each has its own, else 1, 2, 3, ..."""
    names = labels.unique().tolist()
    own = [int(match[1]) for name in names if (match := re.match(pattern, name))]
    return dict(zip(names, own if len(set(own)) == len(names) else range(1, len(names) + 1), strict=True))


def _worse_than_all(runs: Runs) -> float:
    """Stands for a value that is not known. iohinspector's log scale needs it finite, and above 0."""
    values = np.concatenate([runs.table["value"], runs.traces["value"]])
    values = values[np.isfinite(values)]
    worst = float((values.min() if runs.maximise else values.max()) if len(values) else _SUCCESS)
    if runs.maximise and worst > 0:
        return worst / 2
    step = abs(worst) or 1.0
    return worst - step if runs.maximise else worst + step


def _log(runs: Runs, worst: float) -> pd.DataFrame:
    """The lines of every run, indexed by its row: evaluation 1, each improvement, and the last evaluation.

    Readers find the start of a run by its evaluation 1. Where the value there is not known it is written as
    `worst`, which leaves the hitting time of every real value as it is.
    """
    table, traces = runs.table, runs.traces[["evaluations", "value", "seconds"]]
    has_values = len(traces) or table["value"].notna().any()
    final = table["value"] if has_values else table["success"].map({True: _SUCCESS, False: worst})
    ends = pd.DataFrame(
        {
            "evaluations": table.get("total_evaluations", table["evaluations"]).fillna(table["evaluations"]),
            "value": traces["value"].groupby(level=0).last().reindex(table.index).fillna(final).fillna(worst),
            "seconds": table.get("total_seconds", table["seconds"]),
        }
    )
    last_logged = traces["evaluations"].groupby(level=0).max().reindex(table.index)
    starts = pd.DataFrame({"evaluations": 1.0, "value": worst, "seconds": table["seconds"] * 0}, table.index)
    log = pd.concat([starts, traces, ends[~(ends["evaluations"] <= last_logged)]]).sort_index(kind="stable")
    log["evaluations"] = np.ceil(log["evaluations"].fillna(1).clip(1, 2**62)).astype(np.int64)
    is_superseded = (log["evaluations"] == 1) & (log["evaluations"].groupby(level=0).shift(-1) == 1)
    return log[~is_superseded.to_numpy()].rename(columns={"value": "raw_y"})


def _write_dat(path: Path, lines: pd.DataFrame) -> None:
    header = " ".join(lines.columns) + "\n"
    with path.open("w", encoding="ascii", newline="\n") as file:
        for line in zip(*(lines[name].tolist() for name in lines.columns), strict=True):
            file.write(header * (line[0] == 1) + " ".join(map(str, line)) + "\n")


def _summaries(lines: pd.DataFrame, instances: list[int]) -> list[dict[str, Any]]:
    by_run = lines.groupby(level=0, sort=False)
    best = by_run["raw_y"].last()
    found_at = lines["evaluations"][(lines["raw_y"] == by_run["raw_y"].transform("last")).to_numpy()]
    columns = (
        by_run["evaluations"].last().tolist(),
        found_at.groupby(level=0, sort=False).first().tolist(),
        np.nan_to_num(best.to_numpy()).tolist(),  # JSON has no infinity
    )
    return [
        {"instance": instance, "evals": evals, "best": {"evals": at, "y": value, "x": []}}
        for instance, evals, at, value in zip(instances, *columns, strict=True)
    ]
