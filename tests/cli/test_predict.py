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


def test_restarts_at_a_size_that_was_not_run(cli, table):
    words = table, "--size", 21, "--restarts", "--train", "10-17"
    expected = answer(cli, *words)["expected"]
    assert expected["low"] < 2**21 < expected["high"]
    assert "17, rescaled by the model" in cli("predict", *words)[1]


def test_an_end_without_a_bound_is_null(cli, table):
    words = table, "--size", 200, "--probability", 0.95, "--train", "10-12"
    data = answer(cli, *words)
    assert (data["high"], data["assured"]) == (None, None)
    assert cli("predict", *words)[1].startswith("Only a bound: more than ")
    assert "too few or too far" in data["why_bound"]


def test_shots_get_the_time_to_solution(cli, tmp_path):
    sizes = np.repeat(range(20, 70, 5), 200)
    success = np.arange(len(sizes)) % 200 < 120 * np.exp(-0.07 * (sizes - 20))
    pd.DataFrame({"size": sizes, "time": 0.02, "success": success}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    words = path, "--size", 60, "--probability", 0.99
    assert answer(cli, *words)["value"] == pytest.approx(0.02 * np.log(0.01) / np.log1p(-0.04), rel=0.15)
    assert cli("predict", *words)[1].startswith("Assured budget with restarts: ")
    one_shot = answer(cli, path, "--size", 60, "--budget", 0.021)
    assert [one_shot["value"], one_shot["restarted"]["value"]] == pytest.approx([0.04] * 2, rel=0.15)
    assert "With restarts it is 9" in cli("predict", path, "--size", 60, "--budget", 2)[1]


def test_a_range_to_train_on_may_be_of_any_length(cli, table):
    data = answer(cli, table, "--size", 22, "--probability", 0.5, "--train", "12-999999999999")
    assert data["model"]["train"] == list(range(12, 20))


def test_growth_against_the_other_solvers(cli, table):
    rows = pd.read_csv(table)
    slower = rows.assign(solver="slow", evals=np.ceil(rows["evals"] * 1.3 ** rows["n"]))
    pd.concat([rows.assign(solver="quick"), slower]).to_csv(table, index=False)
    growth = answer(cli, table, "--size", 22, "--probability", 0.5, "--solver", "quick")["growth"]
    assert growth["exponential"]["low"] < 2 < growth["exponential"]["high"]
    assert growth["against"]["slow"]["difference"]["value"] == pytest.approx(1 / 1.3, rel=1e-3)
    assert growth["against"]["slow"]["p_value"] < 0.001


def test_restarts_for_an_instance_by_name(cli, tmp_path):
    rows = {
        "instance": np.repeat(["a", "b"], 100),
        "seconds": [1, 1000] * 50 + [2, 2.1] * 50,
        "status": "success",
    }
    pd.DataFrame(rows).to_csv(path := tmp_path / "a.csv", index=False)
    assert answer(cli, path, "--restarts", "--instance", "a")["cutoff"] == 1
    both = answer(cli, path, "--restarts")
    assert (both["cutoff"], both["instances"]["b"]["cutoff"]) == (2.1, None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--probability", "95"], "such as 0.95"),
        (["--budget", "0"], "above 0"),
        (["--budget", "9", "--train", "1-5"], "the runs are at 10–19"),
        (["--budget", "9", "--regressor", "hardness"], "hardness is not known at size 22"),
        (["--budget", "9", "--solver", "other"], "no runs of 'other'"),
        (["--restarts", "--train", "10-15", "--instance", "a"], "not with --train"),
    ],
)
def test_mistakes_name_their_cause(cli, table, words, cause):
    status, out, err = cli("predict", table, "--size", 22, *words)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]
