import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import labsreport as lr
from campaign_helpers import assert_same_runs, sql
from labsreport.campaign import progress


def test_options_give_the_runs_that_python_gives(cli, tmp_path):
    words = "--lengths 15-19 --runs 4 --seed 9 --solvers saw,tabu --objective energy --skew --prefix=-+"
    status, text, error = cli("run", *words.split(), "--max-evaluations", "1e4", "--store", tmp_path / "s")
    assert (status, error) == (0, "") and "24 of 24 runs are finished" in text
    asked = {"seed": 9, "skew": True, "prefix": "-+", "max_evaluations": 10_000}
    expected = lr.run_campaign([15, 17, 19], 4, ["saw", "tabu"], "energy", **asked)
    assert_same_runs(lr.read_runs(tmp_path / "s"), expected)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--store s", "nothing to run"),
        ("paper", "--store"),
        (f"paper --store {os.devnull}/s", f"cannot write {os.devnull}/s"),
        ("paper --store .", "not a labsreport store"),
        ("paper --store s --shard 4/4", "counted from 0"),
        ("paper --store s --shard 1", "0/4"),
        ("paper --store s --runs many", "whole number"),
        ("paper --store s --workers 0", "at least 1"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_file(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli("run", *words.split())
    assert (status, error.count("\n")) == (2, 1) and message in error
    assert not list(tmp_path.iterdir())


def test_status_gives_the_time_left_from_the_runs_so_far(cli, tmp_path):
    store = tmp_path / "runs.sqlite"
    lr.run_campaign([15], runs=100, store=store, workers=2)
    assert json.loads(cli("status", store, "--json")[1])["seconds_left"] == 0
    sql(store, "UPDATE runs SET seconds = 60 * (1 + run % 3)")
    sql(store, "DELETE FROM runs WHERE run >= 60")
    state = json.loads(cli("status", store, "--json")[1])
    assert (state["finished"], state["planned"], state["running"]) == (60, 100, False)
    assert state["seconds_left"] == pytest.approx(40 * 120 / 2)
    assert "about 40 minutes on 2 workers" in cli("status", store)[1]
    sql(store, "DELETE FROM runs")
    assert "unknown: no run of saw has finished" in cli("status", store)[1]


def test_an_estimate_saves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "PILOT_SECONDS", 1.0)
    store = tmp_path / "runs.sqlite"
    lr.run_campaign([15], runs=30, store=store)
    before = store.read_bytes()
    words = ("run", "--lengths", "15-17", "--runs", 1e6, "--store", store, "--estimate", "--json")
    state = json.loads(cli(*words)[1])
    assert (state["finished"], state["planned"]) == (30, 3_000_000)
    assert 0 < state["seconds_left_low"] <= state["seconds_left"] <= state["seconds_left_high"]
    assert store.read_bytes() == before


def test_the_slurm_script_makes_its_shard(tmp_path):
    (tmp_path / "study.toml").write_text("lengths = 15\nruns = 32")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = Path(__file__).parents[2] / "examples" / "campaign.sbatch"
    environment = os.environ | {"PATH": path, "SLURM_ARRAY_TASK_ID": "3"}
    subprocess.run(["bash", script, "study.toml"], cwd=tmp_path, env=environment, check=True)
    assert len(lr.read_runs(tmp_path / "shards" / "3.sqlite")) == 2


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_workers_default_to_the_cores_that_the_process_may_use(tmp_path):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        lr.run_campaign([15], runs=1, store=tmp_path / "s")
    finally:
        os.sched_setaffinity(0, allowed)
    assert sql(tmp_path / "s", "SELECT workers FROM sittings") == [(1,)]
