"""The reproducibility record: what was run, how it ended, and on what."""

import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from labsreport.errors import abridged
from labsreport.report.document import Block, Column, Section, Table, prose
from labsreport.report.results import Results
from labsreport.runs import Runs
from labsreport.wording import counted, duration, exact, listing, size_ranges, span

_MOST_LISTED = 8
_STUDY_ITEMS = {
    "seed": "Campaign seed",
    "started": "Started",
    "saved": "Last saved",
    "store_format": "Store format",
}
_LIBRARIES = ["labsreport", "NumPy", "SciPy", "pandas", "Matplotlib"]


def _by_size(runs: Runs, column: str) -> str:
    """A column's values, with the sizes that have each if they differ."""
    pairs = runs.table[["size", column]].drop_duplicates()
    if pairs[column].nunique(dropna=False) == 1:
        return exact(pairs[column].iloc[0])
    groups = pairs.groupby(column)["size"]
    return abridged(
        [f"{exact(value)} at {size_ranges(sizes)}" for value, sizes in groups], "; ", _MOST_LISTED
    )


def _facts(runs: Runs) -> Iterator[tuple[str, str]]:
    table, record, size = runs.table, runs.record, runs.problem.size_noun
    if sources := record.get("sources"):
        yield "Read from", abridged([str(source) for source in sources], "; ", _MOST_LISTED)
    if runs.problem.title:
        yield "Problem", runs.problem.title
    if table["value"].notna().any():
        name = runs.problem.objective_name(table["objective"].iloc[0])
        yield "Objective", f"{name}, {'maximised' if runs.maximise else 'minimised'}"
    for column in table.columns.intersection(pd.Index(runs.problem.identity[1:])):
        if chosen := [str(each) for each in table[column].dropna().unique() if each]:
            yield column.capitalize(), listing(chosen)
    if runs.has_sizes:
        yield f"{size.capitalize()}s", size_ranges(table["size"].unique())
    if (instances := table.groupby("size")["instance"].nunique()).max() > 1:
        yield "Instances", span(instances, exact) + (f" a {size}" if runs.has_sizes else "")
    limits = {
        "target": "Target",
        "max_evaluations": "Limit on evaluations",
        "max_seconds": "Limit on seconds",
    }
    for column, name in limits.items():
        if table[column].notna().any():
            yield name, _by_size(runs, column)
    for key, name in _STUDY_ITEMS.items():
        if key in record.get("study", {}):
            yield name, str(record["study"][key])
    machines, spellings = record.get("machines", []), {name.lower(): name for name in _LIBRARIES}
    for key in dict.fromkeys(key for machine in machines for key in machine):
        values = dict.fromkeys(str(machine[key]) for machine in machines if key in machine)
        yield (
            spellings.get(key) or key.replace("_", " ").capitalize(),
            abridged(list(values), "; ", _MOST_LISTED),
        )
    if not machines:
        yield "Machine", "not recorded with the runs"
    versions = [f"{name} {version(name)}" for name in _LIBRARIES]
    yield "Analysed with", listing([*versions, f"Python {platform.python_version()}"])


def _outcome_table(runs: Runs) -> Table:
    table = runs.table
    counts = pd.crosstab(table["solver"], table["status"]).reindex(index=list(runs.solvers))
    counts = counts.reindex(columns=["success", "limit", "stuck", "error"], fill_value=0)
    spent = table.groupby("solver")[["evaluations", "seconds"]].sum(min_count=1).dropna(axis=1, how="all")
    data = counts.assign(runs=counts.sum(axis=1)).join(spent).rename_axis(index="solver", columns=None)
    columns = [
        Column("Solver", "solver"),
        Column("Runs", "runs"),
        Column("Success", "success", group="Ended by"),
    ]
    columns += [
        Column(end.capitalize(), end, group="Ended by") for end in counts.columns[1:] if data[end].any()
    ]
    if "evaluations" in spent:
        columns.append(Column("Evaluations", "evaluations", group="Total"))
    if "seconds" in spent:
        columns.append(Column("Time", "seconds", duration, "Total"))
    caption = (
        "How the runs ended: by reaching the target, at a limit on effort, stuck (the solver gave up), "
        "or in error (a crash or a wrong answer)."
    )
    return Table("record-outcomes", caption, data.reset_index(), columns)


def _solver_table(solvers: Mapping[str, Mapping[str, Any]]) -> Table:
    data = pd.DataFrame(
        {
            "solver": label,
            "method": solver.get("summary") or None,
            "command": solver.get("command") or solver.get("function") or None,
            "settings": ", ".join(f"{k} = {v}" for k, v in solver.get("settings", {}).items()) or None,
            "version": str(solver.get("version") or "") or None,
        }
        for label, solver in solvers.items()
    ).dropna(axis="columns", how="all")
    columns = [Column(name.capitalize(), name) for name in data.columns]
    return Table("record-solvers", "The solvers and their settings.", data, columns)


def _error_table(errors: pd.DataFrame) -> Table:
    counts = errors.fillna({"reason": "not given"}).groupby(["solver", "reason"]).size()
    most = counts.sort_values(ascending=False, kind="stable").head(_MOST_LISTED)
    caption = "Why runs ended in error"
    if len(counts) > len(most):
        caption += f": the commonest of {counted(len(counts), 'reason')}"
    columns = [
        Column("Solver", "solver"),
        Column("Runs", "runs"),
        Column("Reason", "reason", lambda text: str(text)[:300]),
    ]
    return Table("record-errors", caption + ".", most.reset_index(name="runs"), columns)


def record_section(results: Results) -> Section:
    runs = results.all_runs
    facts = Table(
        "record",
        "The experiment and its setting.",
        pd.DataFrame(list(_facts(runs)), columns=["item", "value"]),
        [Column("Item", "item"), Column("Value", "value")],
    )
    outcomes = _outcome_table(runs)
    text = prose(
        "{facts} records what was run and on what, and {outcomes} how the runs ended. The same runs and "
        "software give the same report.",
        facts=facts,
        outcomes=outcomes,
    )
    blocks: list[Block] = [text, facts, outcomes]
    described = runs.record.get("solvers", {})
    if solvers := {label: described[label] for label in runs.solvers if label in described}:
        blocks.append(_solver_table(solvers))
    errors = runs.table[runs.table["status"] == "error"]
    if len(errors) and "reason" in errors:
        blocks.append(_error_table(errors))
    return Section("Reproducibility record", blocks)
