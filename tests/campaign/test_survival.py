"""Campaigns as real processes, which are signalled, starved of disk, and raced."""

import json
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import labsreport as lr
from campaign_helpers import assert_same_runs, saved, sql, wait_until
from labsreport.runs.store.locks import is_being_written


@pytest.fixture
def store(tmp_path):
    return tmp_path / "runs.sqlite"


def command(store, runs):
    return "run", "--lengths", "26-28", "--runs", runs, "--workers", 1, "--json", "--store", store


def test_signals_lose_no_saved_run_and_change_no_result(store, start):
    rng = random.Random(1)
    for number, status in [(signal.SIGINT, 130), (signal.SIGTERM, 143), *[(signal.SIGKILL, -9)] * 2]:
        before = saved(store)
        process = start(*command(store, 50_000))
        wait_until(lambda before=before: saved(store) > before)
        before = saved(store)
        time.sleep(rng.uniform(0, 0.3))
        process.send_signal(number)
        _, error = process.communicate()
        assert process.returncode == status and "Traceback" not in error
        table = lr.read_runs(store).table
        assert (table["success"] | table.get("under_way", False)).all() and saved(store) >= before
    ((runs,),) = sql(store, "SELECT max(run) + 100 FROM runs WHERE series = 3")
    assert_same_runs(lr.run_campaign("26-28", runs, store=store), lr.run_campaign("26-28", runs))


def test_an_interrupted_run_is_censored_and_not_recorded_as_a_failure(store, cli, start):
    lr.run_campaign("12-14", runs=10, store=store)
    process = start("run", "--lengths", "12-14,82", "--runs", 10, "--workers", 1, "--store", store)
    wait_until(lambda: sql(store, "SELECT * FROM under_way"))
    assert json.loads(cli("status", store, "--json")[1])["running"]
    early = lr.read_runs(store).table
    assert early["under_way"].tolist() == [False] * 30 + [True]
    process.terminate()
    assert "the same command does the rest" in process.communicate()[1]
    assert saved(store) == 30
    efforts = ["evaluations", "seconds"]
    assert (lr.read_runs(store).table.loc[30, efforts] >= early.loc[30, efforts]).all()
    assert (early.loc[30, efforts] > 0).all()
    assert "Not running" in cli("status", store)[1]


def test_a_full_disk_is_one_line_and_the_same_command_finishes(store, start):
    lr.run_campaign("26-28", runs=50, store=store)
    room = [store.stat().st_size + 50_000] * 2
    process = start(*command(store, 500), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    _, error = process.communicate()
    assert process.returncode == 2 and error.count("\n") == 1 and "free some space" in error
    assert len(lr.read_runs(store)) >= 150
    assert_same_runs(lr.run_campaign("26-28", 500, store=store), lr.run_campaign("26-28", 500))


def test_two_processes_make_each_run_once(store, start):
    processes = [start(*command(store, 1000)) for _ in range(2)]
    made = [json.loads(process.communicate()[0])["made"] for process in processes]
    assert sum(made) == saved(store) == 3000


def test_a_slow_reader_delays_a_campaign_but_does_not_end_it(store):
    lr.run_campaign([20], runs=5, store=store)
    with ThreadPoolExecutor(1) as thread, closing(sqlite3.connect(store)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM runs").fetchone()
        campaign = thread.submit(lr.run_campaign, [20], runs=10, store=store)
        time.sleep(0.7)
        assert not campaign.done()
    assert len(campaign.result()) == 10


def test_a_forked_worker_does_not_keep_the_store_locked(store):
    script = """
import os, pathlib, sys
from labsreport.runs.store.writing import sole_writer
with sole_writer(pathlib.Path(sys.argv[1])):
    if os.fork():
        os._exit(0)
    print("forked", flush=True)
    sys.stdin.read()
    os._exit(0)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, store], **pipes) as campaign:
        assert campaign.stdout.readline() and campaign.wait() == 0
        assert not is_being_written(store)
