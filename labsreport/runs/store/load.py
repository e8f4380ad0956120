"""From the rows of a store to `Runs`."""

import json
import sqlite3
import tempfile
from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd

from labsreport.runs.columns import STANDARD_COLUMNS, STATUSES
from labsreport.runs.runs import Runs
from labsreport.runs.store.database import Store
from labsreport.runs.store.plan import Campaign, Key, Plan, Series
from labsreport.runs.store.record import notes_on, record_of
from labsreport.runs.store.schema import FINISHED_RUNS, TRACE_FIELDS, TRACE_NUMBER

_CHUNK = 10_000  # rows that are Python objects at one time
_POINT_BYTES = len(TRACE_FIELDS) * TRACE_NUMBER.itemsize
_TEXT = pd.Series([""]).dtype  # as this version of pandas holds it
_NUMBERS = {
    "series": "i4",
    "machine": "i4",
    "run": "i8",
    "seed": "u8",
    "value": "f8",
    "evaluations": "f8",
    "seconds": "f8",
}
_TEXTS: dict[str, Any] = {"status": pd.CategoricalDtype(list(STATUSES)), "sequence": _TEXT, "reason": _TEXT}
_MACHINE_COLUMNS = {"machine": "processor", "kernel": "kernel", "host": "host"}


def _traces(points: Any, counts: Any) -> pd.DataFrame:
    """Traces wait in a temporary file until they are wanted: they outweigh all the rest."""
    values = np.asarray(points).reshape(-1, len(TRACE_FIELDS))
    owners = np.repeat(np.arange(len(counts)), counts)
    return pd.DataFrame(values, owners, list(TRACE_FIELDS), copy=False)


def load_runs(store: Store, plan: Plan, ends: Mapping[Key, int]) -> Runs:
    """The finished runs of the series in `ends`, up to the run number that it gives for each."""
    rank = {label: index for index, label in enumerate(plan.solvers)}
    keys = sorted(ends, key=lambda key: (rank[key.solver], key))
    by_series = _series_table(plan, [plan.series[key] for key in keys]).set_axis(
        [store.ids[key] for key in keys]
    )
    try:
        with tempfile.TemporaryFile() as spill:
            found, counts = _fetch(_rows(store, plan.campaign, {key: ends[key] for key in keys}), spill)
            points = np.memmap(spill, TRACE_NUMBER, "c") if spill.tell() else np.empty(0)
        described = store.machines()
        machines = {row: json.loads(described[row]) for row in found["machine"].unique()}
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise sqlite3.DatabaseError(f"a run is unreadable: {error}") from None
    on_machine = found.pop("machine")
    absent = [name for name in ("sequence", "reason") if found[name].isna().all()]
    shared = by_series.reindex(found.pop("series")).reset_index(drop=True)
    runs = Runs.from_typed(
        pd.concat([shared, found.drop(columns=absent)], axis=1),
        partial(_traces, points, counts),
        maximise=plan.campaign.maximise,
        problem=plan.campaign.problem,
        record=record_of(store, plan, list(machines.values())),
        notes=notes_on(plan, list(machines.values())),
    )
    del shared, found  # the peak of memory is here
    for column, fact in _MACHINE_COLUMNS.items():
        facts = pd.Series({row: machine[fact] for row, machine in machines.items()}, dtype=_TEXT)
        runs.table[column] = facts.reindex(on_machine).array
    return runs


def _rows(store: Store, campaign: Campaign, ends: Mapping[Key, int]) -> Iterator[tuple[Any, ...]]:
    names = ", ".join(f"runs.{name}" for name in (*_NUMBERS, *_TEXTS))
    in_shards = f"(run + ?) % {campaign.shard_count:d} IN ({','.join(f'{n:d}' for n in campaign.shards)})"
    wanted = f"series.id = ? AND run < ? AND {in_shards}"
    statement = f"SELECT {names}, trace FROM {FINISHED_RUNS} WHERE {wanted} ORDER BY run"
    spans = ((store.ids[key], end, key.shard_offset) for key, end in ends.items())
    return chain.from_iterable(store.query(statement, *span) for span in spans)


def _fetch(rows: Iterator[tuple[Any, ...]], spill: IO[bytes]) -> tuple[pd.DataFrame, Any]:
    """The table of `rows`, and the number of points in each trace. The points go to `spill`."""
    # Buffers that grow in place: joining chunks would hold each column twice.
    numbers = {name: bytearray() for name in _NUMBERS}
    texts = {name: [pd.Series([], dtype=kind)] for name, kind in _TEXTS.items()}
    lengths = array("i")
    while chunk := list(islice(rows, _CHUNK)):
        columns = dict(zip([*_NUMBERS, *_TEXTS, "trace"], zip(*chunk, strict=True), strict=True))
        for name, kind in _NUMBERS.items():
            numbers[name] += np.array(columns[name], kind).tobytes()
        for name, kind in _TEXTS.items():
            texts[name].append(pd.Series(columns[name], dtype=kind))
        lengths.extend(map(len, columns["trace"]))
        spill.write(b"".join(columns["trace"]))
    counts, rest = np.divmod(lengths, _POINT_BYTES)
    if rest.any():
        raise ValueError("its trace is cut short")
    table: dict[str, Any] = {name: np.frombuffer(numbers[name], kind) for name, kind in _NUMBERS.items()}
    table |= {name: pd.concat(texts.pop(name), ignore_index=True) for name in _TEXTS}
    return pd.DataFrame(table, copy=False), counts


def _series_table(plan: Plan, series: Sequence[Series]) -> pd.DataFrame:
    """A row for each series, with the columns that its runs share."""
    table = pd.DataFrame([vars(each) for each in series]).drop(columns=["runs", "settings"])
    numbers = ["target", "best_known", "max_evaluations", "max_seconds"]
    table = table.astype(dict.fromkeys(numbers, float)).dropna(axis="columns", how="all")
    table["objective"] = plan.campaign.objective
    if plan.campaign.problem == "labs":
        table["skew"] = plan.campaign.skew
    taken = {
        *STANDARD_COLUMNS,
        *table,
        *_NUMBERS,
        *_TEXTS,
        *_MACHINE_COLUMNS,
        "problem",
        "maximise",
        "function",
    }
    for name, column in pd.DataFrame([dict(each.settings) for each in series]).items():
        table[f"{name} (setting)" if name in taken else name] = column
    return table.astype(dict.fromkeys(["solver", "instance", "objective"], "category"))
