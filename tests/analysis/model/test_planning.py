import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calibration.study import simulate
from labsreport.analysis import campaign_cost, seconds_per_evaluation
from labsreport.errors import InputError
from labsreport.runs import Runs

SIZES = np.arange(10, 20)


def at_one_size(seconds, **columns):
    return Runs(pd.DataFrame({"size": 5, "seconds": seconds, **columns}))


@pytest.fixture(scope="module")
def pilot():
    """Exponential runs of 2^size evaluations, each of which takes size microseconds."""
    table = simulate(np.random.default_rng(1), stats.expon(), SIZES * np.log(2), SIZES, 200).table
    return Runs(table.assign(seconds=table["evaluations"] * table["size"] / 1e6))


def test_time_of_an_evaluation_is_extrapolated(pilot):
    assert seconds_per_evaluation(pilot, 40) == pytest.approx(40e-6)


@pytest.mark.parametrize("limit", [None, 2**21])
def test_cost_of_measured_and_predicted_sizes(pilot, limit):
    def truth(size):
        return size / 1e6 * 2**size * (-np.expm1(-limit / 2**size) if limit else 1)

    cost = campaign_cost(pilot, {19: 300, 21: 100}, max_evaluations=limit)
    assert cost.low < 300 * truth(19) + 100 * truth(21) < cost.high < 2.5 * cost.low


def test_runs_that_end_by_themselves_cost_what_they_spent(pilot):
    stuck = Runs(pilot.table.assign(success=False, status="stuck"))
    assert campaign_cost(stuck, {21: 10}) == campaign_cost(pilot, {21: 10})


def test_without_a_trend_only_a_limit_bounds_the_cost():
    assert campaign_cost(at_one_size([1.0]), {6: 10}, max_seconds=3).high == 30
    with pytest.raises(InputError, match="3 sizes"):
        campaign_cost(at_one_size([1.0]), {6: 10})


def test_runs_under_way_add_their_effort_and_keep_the_size_its_own_mean():
    runs = at_one_size([1, 2, 3, 4, 5, 0.5], status=["success"] * 5 + ["limit"])
    assert campaign_cost(runs, {5: 10}).value == pytest.approx(31)


def test_one_long_run_under_way_raises_the_predicted_cost(pilot):
    rng = np.random.default_rng(1)
    table = pilot.table[["size", "seconds", "status"]]
    table = table.assign(seconds=table["seconds"] * np.repeat(rng.lognormal(0, 1, len(SIZES)), 200))
    before = campaign_cost(Runs(table), {20: 100})
    under_way = pd.DataFrame({"size": [20], "seconds": [before.value / 20], "status": ["limit"]})
    assert campaign_cost(Runs(pd.concat([table, under_way])), {20: 100}).low > 3 * before.low
