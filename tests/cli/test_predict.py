import json

import numpy as np
import pandas as pd
import pytest

import labsreport as lr


@pytest.fixture
def table(tmp_path):
    sizes = np.repeat(np.arange(10, 20), 50)
    evaluations = np.ceil(np.random.default_rng(1).exponential(2.0**sizes))
    columns = {"n": sizes, "evals": evaluations, "time": evaluations / 1000, "hardness": 1 + sizes % 3}
    pd.DataFrame(columns).to_csv(path := tmp_path / "mine.csv", index=False)
    return path


def answer(cli, *words):
    status, out, _ = cli("predict", *words, "--json")
    assert status == 0
    return json.loads(out)


def test_leads_with_the_assured_budget(cli, table):
    budget = lr.fit_model(lr.read_runs(table), range(10, 18)).budget(22, 0.95)
    words = table, "--size", 22, "--probability", 0.95, "--train", "10-17"
    assert cli("predict", *words)[1].startswith(f"Assured budget: {budget.assured:.3g} evaluations (")
    data = answer(cli, *words)
    assert {key: data[key] for key in vars(budget)} == vars(budget)
    assert data["seconds"]["assured"] == pytest.approx(budget.assured / 1000)
    assert data["timed_on"] == "the machine that made the runs"


def test_probability_for_a_budget_in_seconds(cli, table):
    data = answer(cli, table, "--size", 20, "--budget", 2**20 / 1000, "--variable", "seconds")
    assert data["low"] < 1 - np.exp(-1) < data["high"]


def test_our_own_solver_is_timed_on_this_machine(cli, tmp_path):
    lr.run_campaign(range(14, 20), runs=20, store=(store := tmp_path / "runs.sqlite"))
    data = answer(cli, store, "--size", 20, "--probability", 0.9)
    assert data["timed_on"] == "one core of this machine"
    assert data["seconds"]["assured"] > 0


def test_regressor_cost_and_least_squares(cli, table):
    extras = "--regressor", "hardness=2", "--runs", 10, "--least-squares"
    data = answer(cli, table, "--size", 21, "--probability", 0.5, *extras)
    assert data["model"]["parameters"]["log hardness"] == pytest.approx(0, abs=0.3)
    assert data["campaign_seconds"]["low"] < 10 * 2**21 / 1000 < data["campaign_seconds"]["high"]
    assert data["least_squares"]["logs"][0]["b"] == pytest.approx(2, rel=0.05)


def test_restarts(cli, table):
    data = answer(cli, table, "--size", 19, "--restarts")
    assert data["cutoff"] is None
    assert data["cores"][1]["speedup"] == pytest.approx(2, rel=0.3)


def test_an_end_without_a_bound_is_null(cli, table):
    rows = pd.read_csv(table)
    rows.assign(status=np.where(rows.index % 25 == 0, "stuck", "success")).to_csv(table, index=False)
    assert answer(cli, table, "--size", 20, "--probability", 0.95)["high"] is None


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--probability", "95"], "such as 0.95"),
        (["--budget", "0"], "above 0"),
        (["--budget", "9", "--train", "1-5"], "the runs are at 10–19"),
        (["--budget", "9", "--regressor", "hardness"], "hardness is not known at size 22"),
        (["--budget", "9", "--solver", "other"], "no runs of 'other'"),
        (["--restarts"], "needs runs at size 22"),
    ],
)
def test_mistakes_name_their_cause(cli, table, words, cause):
    status, out, err = cli("predict", table, "--size", 22, *words)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]
