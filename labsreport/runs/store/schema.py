"""Format 1 of the store. docs/store-format.md describes it; any change to it is a new format."""

import numpy as np

APPLICATION_ID = int.from_bytes(b"LABS", "big")
FORMAT = 1

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};

CREATE TABLE campaign (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);
CREATE TABLE solvers (
    id        INTEGER PRIMARY KEY,
    label     TEXT NOT NULL UNIQUE,
    program   TEXT NOT NULL,
    version   TEXT NOT NULL,
    summary   TEXT NOT NULL,
    guarantee TEXT
);
CREATE TABLE series (  -- the repeated runs of one solver on one instance
    id              INTEGER PRIMARY KEY,
    solver          TEXT NOT NULL REFERENCES solvers (label),
    size            INTEGER NOT NULL,
    instance        TEXT NOT NULL,
    runs            INTEGER NOT NULL,  -- planned
    target          REAL,
    best_known      REAL,
    max_evaluations INTEGER,
    max_seconds     REAL,
    prefix          TEXT,
    start           TEXT,
    settings        TEXT NOT NULL,  -- JSON object
    UNIQUE (solver, size, instance)
);
CREATE TABLE machines (
    id          INTEGER PRIMARY KEY,
    description TEXT NOT NULL UNIQUE  -- JSON object of strings
);
CREATE TABLE runs (
    series          INTEGER NOT NULL REFERENCES series,
    machine         INTEGER NOT NULL REFERENCES machines,
    max_evaluations INTEGER,  -- the limits in force when the run was made
    max_seconds     REAL,
    run             INTEGER NOT NULL,  -- from 0
    seed            INTEGER NOT NULL,
    status          TEXT NOT NULL,  -- success, limit, stuck or error
    value           REAL,
    evaluations     INTEGER,
    seconds         REAL NOT NULL,
    sequence        TEXT,  -- of + and -
    reason          TEXT,
    trace           BLOB NOT NULL,  -- evaluations, seconds, value, ... as little-endian doubles
    PRIMARY KEY (series, run)
) WITHOUT ROWID;
CREATE TABLE sittings (  -- each time that the campaign was started or resumed
    id      INTEGER PRIMARY KEY,
    started TEXT NOT NULL,  -- ISO 8601, UTC
    saved   TEXT NOT NULL,
    workers INTEGER NOT NULL,
    shard   TEXT NOT NULL  -- such as 3/16; 0/1 for all the runs
);
"""

TRACE_FIELDS = ("evaluations", "seconds", "value")
TRACE_NUMBER = np.dtype("<f8")

# A row of `runs` from `run` onwards. Plain tuples, because there can be a hundred thousand a second.
Row = tuple[int, int, str, float | None, int | None, float, str | None, str | None, bytes]

# A run that met a limit which has since been raised is to be done again.
FINISHED_RUNS = """
    runs JOIN series ON runs.series = series.id AND (
        status != 'limit'
        OR (runs.max_evaluations IS series.max_evaluations AND runs.max_seconds IS series.max_seconds)
    )
"""
