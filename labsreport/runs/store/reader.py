"""From a store to `Runs`, leaving out what would bias the analysis of an unfinished campaign."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labsreport.runs.columns import role_of
from labsreport.runs.store.database import Store
from labsreport.runs.store.files import reading
from labsreport.runs.store.plan import Campaign, Key, Numbers, Plan, Series, name_shards
from labsreport.runs.store.schema import FINISHED_RUNS, FORMAT, TRACE_FIELDS, TRACE_NUMBER
from labsreport.runs.table import Runs

BLOCK = 10
_RUNS_A_WORKER = 4
_CHUNK = 20_000  # rows that are Python objects at one time
_COLUMNS = {
    "series": np.int64,
    "machine": np.int64,
    "run": np.int64,
    "seed": np.uint64,
    "value": float,
    "status": "str",
    "evaluations": float,
    "seconds": float,
    "sequence": "str",
    "reason": "str",
}


def read_store(path: Path) -> Runs:
    """The runs of a store that are safe to analyse. Its notes say what was left out."""
    with reading(path) as store:
        plan = store.plan()
        workers = _most_workers(store)
        ends, planned, finished = {}, 0, 0
        for key, series in plan.series.items():
            share, missing = plan.campaign.share(series), store.missing(plan.campaign, series)
            ends[key] = safe_end(share, missing, workers)
            planned, finished = planned + len(share), finished + len(share) - len(missing)
        runs = load_runs(store, plan, ends)
    runs.record["sources"] = [path.name]
    if finished == planned:
        return runs
    note = (
        f"The campaign is unfinished: {finished:,} of {planned:,} runs are saved. "
        f"Short runs finish first, so only {len(runs):,} are used: for each solver and size, "
        "those that were started before any missing one, where they are enough to be a fair sample."
    )
    return runs.with_tables(runs.table, runs.traces, [note])


def safe_end(share: Numbers, missing: Numbers, workers: int) -> int:
    """The run number below which a series can be analysed.

    Runs start in order, so those after the first gap are there because they were short. So are those
    before it, if they all started at about the same time: hence several for each worker. Whole blocks
    take out most of the say that the last runs' own lengths have in where the sample ends.

    >>> [safe_end(np.arange(100), np.array([27, 31]), workers) for workers in (2, 64)]
    [20, 0]
    """
    if not len(missing):
        return int(share.max(initial=-1)) + 1
    count = np.searchsorted(share, missing[0]) // BLOCK * BLOCK
    return int(share[count]) if count >= _RUNS_A_WORKER * workers else 0


def _most_workers(store: Store) -> int:
    """How many runs can have been under way together, counting the shards as simultaneous."""
    by_shard = store.query("SELECT max(workers) FROM sittings GROUP BY shard")
    return int(sum(workers for (workers,) in by_shard))


def load_runs(store: Store, plan: Plan, ends: Mapping[Key, int]) -> Runs:
    """The finished runs of the series in `ends`, up to the run number that it gives for each."""
    rank = {label: index for index, label in enumerate(plan.solvers)}
    keys = sorted(ends, key=lambda key: (rank[key.solver], key))
    series = [plan.series[key] for key in keys]
    found, traces = _fetch(store, plan.campaign, {key: ends[key] for key in keys})
    described = store.machines()
    machines = {row: json.loads(described[row]) for row in found["machine"].unique()}
    by_series = _series_table(plan, series).set_axis([store.ids[key] for key in keys])
    by_machine = pd.DataFrame(list(machines.values()), list(machines), ["processor", "kernel", "host"])
    parts: list[pd.DataFrame] = [
        by_series.reindex(found.pop("series")),
        by_machine.rename(columns={"processor": "machine"}).reindex(found.pop("machine")),
        found.dropna(axis="columns", how="all"),
    ]
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    if not len(table):
        table["seconds"] = np.nan
    campaign = plan.campaign
    return Runs(
        table,
        traces,
        maximise=campaign.maximise,
        problem=campaign.problem,
        record=_record(store, plan, list(machines.values())),
        notes=_notes(plan, list(machines.values())),
    )


def _fetch(store: Store, campaign: Campaign, ends: Mapping[Key, int]) -> tuple[pd.DataFrame, pd.DataFrame]:
    names = ", ".join(f"runs.{name}" for name in _COLUMNS)
    in_shards = f"(run + ?) % {campaign.shard_count:d} IN ({','.join(f'{n:d}' for n in campaign.shards)})"
    wanted = f"series.id = ? AND run < ? AND {in_shards}"
    statement = f"SELECT {names}, trace FROM {FINISHED_RUNS} WHERE {wanted} ORDER BY run"
    spans = ((store.ids[key], end, key.shard_offset) for key, end in ends.items())
    rows = chain.from_iterable(store.query(statement, *span) for span in spans)
    tables, points, counts = [], bytearray(), []
    try:
        while True:
            chunk = list(islice(rows, _CHUNK))
            *columns, traces = zip(*chunk, strict=True) if chunk else [()] * (len(_COLUMNS) + 1)
            typed = zip(_COLUMNS.items(), columns, strict=True)
            tables.append(pd.DataFrame({name: _column(cells, kind) for (name, kind), cells in typed}))
            points += b"".join(traces)
            counts.append(
                np.fromiter(map(len, traces), np.int64) // (len(TRACE_FIELDS) * TRACE_NUMBER.itemsize)
            )
            if len(chunk) < _CHUNK:
                break
        table = pd.concat(tables, ignore_index=True)
        values = np.frombuffer(points, TRACE_NUMBER).reshape(-1, len(TRACE_FIELDS))
        owners = np.repeat(np.arange(len(table)), np.concatenate(counts))
        return table, pd.DataFrame(values, owners, list(TRACE_FIELDS), copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise sqlite3.DatabaseError(f"a run is unreadable: {error}") from None


def _column(cells: Sequence[Any], kind: Any) -> Any:
    if kind == "str":
        return pd.Series(list(cells), dtype=pd.Series([""]).dtype)  # text as this version of pandas holds it
    return np.array(cells, kind)


def _series_table(plan: Plan, series: Sequence[Series]) -> pd.DataFrame:
    """A row for each series, with the columns that its runs share."""
    table = pd.DataFrame([vars(each) for each in series]).drop(columns=["runs", "settings"])
    numbers = ["target", "best_known", "max_evaluations", "max_seconds"]
    table = table.astype(dict.fromkeys(numbers, float)).dropna(axis="columns", how="all")
    table["objective"] = plan.campaign.objective
    if plan.campaign.problem == "labs":
        table["skew"] = plan.campaign.skew
    taken = {*table, *_COLUMNS, "kernel", "host", "prefix", "start", "problem", "maximise", "function"}
    for name, column in pd.DataFrame([dict(each.settings) for each in series]).items():
        table[f"{name} (setting)" if name in taken or role_of(name) else name] = column
    return table


def _record(store: Store, plan: Plan, machines: Sequence[Mapping[str, str]]) -> dict[str, Any]:
    study = {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(plan.campaign).items()}
    del study["shards"], study["shard_count"]
    study["runs"] = max(series.runs for series in plan.series.values())
    study["store_format"] = FORMAT
    if sittings := store.sittings():
        study["started"], study["saved"] = min(each.started for each in sittings), sittings[-1].saved
    solvers = {}
    for label, solver in plan.solvers.items():
        solvers[label] = {**vars(solver), "settings": _common_settings(plan, label)}
        del solvers[label]["label"]
    kinds = {json.dumps({k: v for k, v in machine.items() if k != "host"}) for machine in machines}
    return {"study": study, "solvers": solvers, "machines": [json.loads(kind) for kind in sorted(kinds)]}


def _common_settings(plan: Plan, label: str) -> dict[str, Any]:
    """A solver's settings. The table of runs gives those that depend on the size."""
    settings: dict[str, Any] = {}
    for series in plan.series.values():
        for name, value in series.settings.items() if series.solver == label else ():
            settings[name] = value if settings.get(name, value) == value else "varies with size"
    return settings


def _notes(plan: Plan, machines: Sequence[Mapping[str, str]]) -> Iterator[str]:
    campaign = plan.campaign
    if campaign.missing_shards:
        yield (
            f"The store lacks {name_shards(campaign.missing_shards, campaign.shard_count)}; "
            "'labsreport merge' joins shards."
        )
    kinds = sorted({f"{machine['processor']} with the {machine['kernel']} kernel" for machine in machines})
    if len(kinds) > 1:
        yield (
            f"The runs were timed on different processors or kernels ({'; '.join(kinds)}), "
            "so their seconds are not comparable; their evaluations are."
        )
