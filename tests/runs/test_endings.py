"""What ended a run, on simulated runs for which it is known."""

import numpy as np
import pandas as pd
import pytest

from labsreport.runs import Runs


@pytest.fixture
def table():
    solver, size, run = (axis.ravel() for axis in np.indices((2, 3, 40)))
    seconds = np.random.default_rng(1).exponential(2.0**size)
    return pd.DataFrame(
        {"solver": np.take(["a", "b"], solver), "size": size + 1, "instance": run % 4, "time": seconds}
    )


def noise(table, spread):
    return np.exp(np.random.default_rng(2).normal(0, spread, len(table)))


@pytest.mark.parametrize("spread", [0, 0.003])
@pytest.mark.parametrize(
    "rule",
    ["2.5", "0.9 * 2 ** (size - 1)", "1 + 2 * (solver == 'b')", "0.4 * 2 ** (size - 1) * (1 + instance)"],
)
def test_a_pile_shows_the_limit_of_its_solver_size_or_instance(table, rule, spread):
    limit = pd.Series(table.eval(rule), table.index)
    failed = table["time"] > limit
    runs = Runs(table.assign(time=table["time"].mask(failed, limit * noise(table, spread)), solved=~failed))
    assert (runs.table["status"][failed] == "limit").mean() > 0.95
    found = runs.table["max_seconds"] / limit
    assert found[failed].dropna().between(0.98, 1.02).all()
    assert found[~failed].median() == pytest.approx(1, abs=0.02)
    assert "evidently met" in runs.notes[0]


def test_scattered_failures_ended_by_themselves_and_a_pile_beside_them_did_not(table):
    quits, late = table.index % 5 == 0, table["time"] > 4
    runs = Runs(table.assign(time=table["time"].clip(upper=4), solved=~(quits | late)))
    assert set(runs.table["status"][quits & (table["time"] < 3.5)]) == {"stuck"}
    assert set(runs.table["status"][late]) == {"limit"}
    assert set(Runs(table.assign(solved=~quits)).table["status"][quits]) == {"stuck"}


@pytest.mark.parametrize("spread", [0, 0.01, 0.05, 0.2])
def test_shots_of_a_fixed_length_are_stuck_also_at_a_size_with_no_success(table, spread):
    solved = (table.index % 3 == 0) & (table["size"] < 3)
    runs = Runs(table.assign(time=table["size"] * noise(table, spread), solved=solved))
    assert set(runs.table["status"][~solved]) == {"stuck"}
    assert runs.table["max_seconds"].isna().all()


def test_steady_times_cut_near_their_middle_are_no_shots(table):
    seconds = 100 * noise(table, 0.01)
    runs = Runs(table.assign(time=seconds.clip(max=100), solved=seconds < 100))
    assert set(runs.table["status"]) == {"success", "limit"}


def test_a_stated_limit_or_ending_decides():
    table = pd.DataFrame({"time": [5, 2, 58, 7, 9], "status": ["ok", "failed", "failed", "timeout", "stuck"]})
    runs = Runs(table, cutoff=60)
    assert runs.table["status"].tolist() == ["success", "stuck", "limit", "limit", "stuck"]
    assert "well short of the stated limit" in runs.notes[0]
    assert Runs(table, statuses={"failed": "limit"}).table["status"][1] == "limit"


def test_runs_that_all_spend_their_budget_on_a_value_have_not_failed():
    table = pd.DataFrame({"evals": 100, "max_evals": 100, "value": [3, 4, 3, 5]})
    assert Runs(table).describe() == "4 runs of solver; none failed"
    assert Runs(table, target=3).table["status"].tolist() == ["success", "stuck", "success", "stuck"]
