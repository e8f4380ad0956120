"""What the tests of campaigns and stores share."""

import multiprocessing
import os
import resource
import sqlite3
import sys
import time
from contextlib import closing

import pandas as pd

from labsreport.cli import main

# Processes forked from this server are spared a second of imports each.
PRELOADED = multiprocessing.get_context("forkserver")
PRELOADED.set_forkserver_preload(["labsreport.campaign", "distributed"])


class Started(PRELOADED.Process):
    """The labsreport command in a process of its own."""

    def __init__(self, words, folder, largest_file=resource.RLIM_INFINITY):
        super().__init__()
        self._words, self._largest_file = list(map(str, words)), largest_file
        self._outputs = [folder / "stdout", folder / "stderr"]
        self.start()

    def run(self):
        sys.stdout, sys.stderr = (path.open("w") for path in self._outputs)
        resource.setrlimit(resource.RLIMIT_FSIZE, (self._largest_file, resource.RLIM_INFINITY))
        sys.exit(main(self._words))

    def send_signal(self, number):
        os.kill(self.pid, number)

    def communicate(self):
        self.join()
        return [path.read_text() for path in self._outputs]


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
