"""What the tests of campaigns and stores share."""

import sqlite3
import time
from contextlib import closing

import pandas as pd


def assert_same_runs(one, other):
    """Equal in all that must not depend on where and when they ran."""
    varying = ["seconds", "wall_seconds", "cpu_seconds", "machine", "kernel", "host"]
    for left, right in [(one.table, other.table), (one.traces, other.traces)]:
        pd.testing.assert_frame_equal(
            left.drop(columns=varying, errors="ignore"), right.drop(columns=varying, errors="ignore")
        )


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        return database.execute(statement, parameters).fetchall()


def saved(path):
    return sql(path, "SELECT count(*) FROM runs")[0][0] if path.exists() else 0


def wait_until(condition, patience=60):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
