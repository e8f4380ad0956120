"""Joins stores, such as the shards of one campaign."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from labsreport.errors import InputError
from labsreport.runs.store.database import Store
from labsreport.runs.store.files import drafting, is_blank, reading, sole_writer
from labsreport.runs.store.plan import Conflict, Key, Plan, join


@dataclass(frozen=True)
class Merged:
    """What a merged store holds. `missing_runs` counts those of the shards that it has."""

    runs: int
    duplicates: int
    missing_runs: int
    missing_shards: tuple[int, ...]
    shard_count: int


class _Run(NamedTuple):
    """A row of the table `runs`."""

    series: int
    machine: int
    max_evaluations: int | None
    max_seconds: float | None
    run: int
    seed: int
    status: str
    value: float | None
    evaluations: int | None
    seconds: float
    sequence: str | None
    reason: str | None
    trace: bytes


def merge_stores(stores: Iterable[str | PathLike[str]], out: str | PathLike[str]) -> Merged:
    """Join `stores` into the store `out`, which keeps any runs that it has.

    A run that stands in two stores is kept once. If the two differ, or the stores' settings conflict,
    an InputError names the difference and `out` stays as it was.
    """
    if isinstance(stores, str | PathLike):
        raise InputError("merge_stores takes a list of stores, not one name")
    sources, out = [Path(store) for store in stores], Path(out)
    if not sources:
        raise InputError("no store was given; name at least one")
    with sole_writer(out), drafting(out) as merged:
        others = [source for source in sources if source.resolve() != out.resolve()]
        plan, duplicates = None, 0
        for source in sources if is_blank(out) else [out, *others]:
            with reading(source) as store:
                try:
                    plan = store.plan() if plan is None else join(plan, store.plan())
                    merged.set_plan(plan)
                    duplicates += copy_runs(store, merged)
                except Conflict as conflict:
                    raise InputError(
                        f"{source} conflicts with the stores before it, where {conflict}; leave it out"
                    ) from None
        assert plan is not None
        return _summary(merged, plan, duplicates)


def copy_runs(source: Store, destination: Store) -> int:
    """Copy the runs and their record into a store that plans them. Returns how many it had already."""
    duplicates = 0
    with destination.transaction():
        machines = {row: destination.machine_id(text) for row, text in source.machines().items()}
        for key in source.ids:
            duplicates += _copy_series(source, destination, key, machines)
        known = set(destination.sittings())
        destination.database.executemany(
            "INSERT INTO sittings VALUES (NULL, ?, ?, ?, ?)",
            [astuple(sitting) for sitting in source.sittings() if sitting not in known],
        )
    return duplicates


def _copy_series(source: Store, destination: Store, key: Key, machines: Mapping[int, int]) -> int:
    series, duplicates = destination.ids[key], 0
    places = ",".join("?" * len(_Run._fields))
    for _, machine, *rest in source.query("SELECT * FROM runs WHERE series = ?", source.ids[key]):
        new = _Run(series, machines[machine], *rest)
        if destination.query(f"INSERT OR IGNORE INTO runs VALUES ({places})", *new).rowcount:
            continue
        duplicates += 1
        found = destination.query("SELECT * FROM runs WHERE series = ? AND run = ?", series, new.run)
        old = _Run(*found.fetchone())
        if _outlasts(new, old):
            destination.query(f"INSERT OR REPLACE INTO runs VALUES ({places})", *new)
        elif not _outlasts(old, new):
            _require_same(key, old, new)
    return duplicates


def _outlasts(one: _Run, other: _Run) -> bool:
    """Whether `other` met a limit that `one` was allowed to pass."""
    limits = [(one.max_evaluations, other.max_evaluations), (one.max_seconds, other.max_seconds)]
    is_higher = any(theirs is not None and (ours is None or ours > theirs) for ours, theirs in limits)
    return other.status == "limit" and is_higher


def _require_same(key: Key, old: _Run, new: _Run) -> None:
    # Where a clock cut a run, its twin may rightly differ. The first stays: the better would be a bias.
    by_clock = any(
        run.status == "limit" and run.max_seconds and run.seconds >= 0.9 * run.max_seconds
        for run in (old, new)
    )
    for name in ["seed"] if by_clock else ["seed", "status", "value", "evaluations", "sequence"]:
        before, now = getattr(old, name), getattr(new, name)
        if before != now:
            raise Conflict(f"run {old.run} of {key} has {name} {before!s:.80}, not {now!s:.80}")


def _summary(store: Store, plan: Plan, duplicates: int) -> Merged:
    campaign = plan.campaign
    (runs,) = store.query("SELECT count(*) FROM runs").fetchone()
    missing = sum(len(store.missing(campaign, series)) for series in plan.series.values())
    return Merged(runs, duplicates, missing, campaign.missing_shards, campaign.shard_count)
