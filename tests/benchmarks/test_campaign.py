import itertools

import pytest

import labsreport as lr
from labsreport.campaign import campaign_progress, run_study
from labsreport.campaign.study_file import read_study
from labsreport.runs.store import merge_stores

RUNS = [1_800, 18_000]


@pytest.fixture
def new_path(tmp_path):
    counter = itertools.count()
    return lambda: tmp_path / f"{next(counter)}.sqlite"


@pytest.fixture(params=RUNS)
def store(request, new_path):
    lr.run_campaign([20], runs=request.param, store=(path := new_path()))
    return path


@pytest.mark.parametrize("runs", RUNS)
def test_run_campaign(benchmark, new_path, runs):
    benchmark(lambda: lr.run_campaign([20], runs=runs, store=new_path(), workers=1))


@pytest.mark.parametrize("runs", [10, 100])
def test_run_study(benchmark, runs):
    benchmark(run_study, "paper", lengths="29-33", runs=runs)


@pytest.mark.parametrize("runs", RUNS)
def test_run_command(benchmark, cli, new_path, runs):
    benchmark(lambda: cli("run", "--lengths", 20, "--runs", runs, "--store", new_path()))


@pytest.mark.parametrize("runs", [20, 200])
@pytest.mark.parametrize("solver", [lambda: "+++-+", ["echo", "+++-+"]], ids=["function", "command"])
def test_own_solver(benchmark, solver, runs):
    benchmark(lr.run_campaign, [5], runs=runs, solvers=[solver], workers=1)


@pytest.mark.parametrize("lengths", ["29-46", "29-208"])
def test_read_study(benchmark, lengths):
    benchmark(read_study, "paper", lengths=lengths)


def test_read_store(benchmark, store):
    benchmark(lr.read_runs, store)


def test_campaign_progress(benchmark, store):
    benchmark(campaign_progress, store)


def test_status_command(benchmark, cli, store):
    benchmark(cli, "status", store)


def test_merge_stores(benchmark, store, new_path):
    benchmark(lambda: merge_stores([store], new_path()))


def test_merge_command(benchmark, cli, store, new_path):
    benchmark(lambda: cli("merge", store, "--out", new_path()))
