"""An open store: its plan, and the saving of runs."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from labsreport.runs.store.plan import Campaign, Key, Numbers, Plan, Series, SolverRecord
from labsreport.runs.store.schema import FINISHED_RUNS, Row

_ROWS_A_STATEMENT = 64  # each statement hands over the GIL, which costs more than a row does


@dataclass(frozen=True)
class Finished:
    """Runs of one series that one machine made."""

    series: Series
    machine: Mapping[str, str]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Sitting:
    """One start or resumption of a campaign."""

    started: str
    saved: str
    workers: int
    shard: str


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._sitting: int | None = None
        self._opened = _now()

    def plan(self) -> Plan:
        try:
            entries = {key: json.loads(value) for key, value in self.query("SELECT key, value FROM campaign")}
            entries |= {name: tuple(entries[name]) for name in ("train", "validate", "shards")}
            campaign = Campaign(**entries)
            solvers = [SolverRecord(*row) for row in self._records("solvers", SolverRecord)]
            series = [Series(*row[:-1], json.loads(row[-1])) for row in self._records("series", Series)]  # type: ignore[call-arg]
        except (KeyError, TypeError, ValueError) as error:
            raise sqlite3.DatabaseError(f"its plan is unreadable: {error}") from None
        return Plan(campaign, {each.label: each for each in solvers}, {each.key: each for each in series})

    def set_plan(self, plan: Plan) -> None:
        """Add to, or raise, what the store is to hold."""
        with self.transaction():
            entries = [(key, json.dumps(value)) for key, value in asdict(plan.campaign).items()]
            self.database.executemany("INSERT OR REPLACE INTO campaign VALUES (?, ?)", entries)
            self._upsert("solvers", [vars(solver) for solver in plan.solvers.values()])
            series = [vars(each) | {"settings": json.dumps(each.settings)} for each in plan.series.values()]
            self._upsert("series", series)
        vars(self).pop("ids", None)

    @cached_property
    def ids(self) -> dict[Key, int]:
        """The row of each series."""
        return {Key(*key): row for row, *key in self.query("SELECT id, solver, size, instance FROM series")}

    def missing(self, campaign: Campaign, series: Series) -> Numbers:
        """The numbers of the runs that `campaign` wants of `series` and that are not finished."""
        found = self.query(f"SELECT run FROM {FINISHED_RUNS} WHERE series.id = ?", self.ids[series.key])
        finished = np.fromiter(chain.from_iterable(found), np.int64)
        share = campaign.share(series)
        return np.setdiff1d(share, finished, assume_unique=True) if len(finished) else share

    def save(self, groups: Sequence[Finished], workers: int, shard: str) -> None:
        """Save all of `groups` or nothing. Saving a run again replaces it."""
        with self.transaction():
            for group in groups:
                series = group.series
                machine = self.machine_id(json.dumps(group.machine))
                shared = (self.ids[series.key], machine, series.max_evaluations, series.max_seconds)
                for first in range(0, len(group.rows), _ROWS_A_STATEMENT):
                    rows = group.rows[first : first + _ROWS_A_STATEMENT]
                    places = ",".join(["(?1,?2,?3,?4,?,?,?,?,?,?,?,?,?)"] * len(rows))
                    self.query(f"INSERT OR REPLACE INTO runs VALUES {places}", *shared, *chain(*rows))
            sitting = (self._sitting, self._opened, _now(), workers, shard)
            self._sitting = self.query(
                "INSERT OR REPLACE INTO sittings VALUES (?,?,?,?,?)", *sitting
            ).lastrowid

    def machine_id(self, description: str) -> int:
        self.query("INSERT OR IGNORE INTO machines (description) VALUES (?)", description)
        return int(self.query("SELECT id FROM machines WHERE description = ?", description).fetchone()[0])

    def machines(self) -> dict[int, str]:
        """Each machine's description, as JSON."""
        return dict(self.query("SELECT id, description FROM machines").fetchall())

    def sittings(self) -> list[Sitting]:
        """In order of their last save."""
        return sorted(
            (Sitting(*row) for row in self._records("sittings", Sitting)), key=lambda each: each.saved
        )

    def query(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self.database.execute(statement, parameters)

    def recover(self) -> None:
        """Let SQLite undo what a killed writer left half done."""
        with self.transaction():
            pass

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Wait for the readers, however long they take, and then write all or nothing."""
        try:
            self._insist("BEGIN IMMEDIATE")
            yield
            self._insist("COMMIT")
        finally:
            self.database.rollback()

    def _insist(self, statement: str) -> None:
        while True:
            try:
                self.query(statement)
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    def _records(self, table: str, kind: type) -> sqlite3.Cursor:
        return self.query(
            f"SELECT {', '.join(field.name for field in fields(kind))} FROM {table} ORDER BY id"
        )

    def _upsert(self, table: str, records: Sequence[Mapping[str, Any]]) -> None:
        names = list(records[0])
        self.database.executemany(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(f':{name}' for name in names)}) "
            f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in names)}",
            records,
        )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
