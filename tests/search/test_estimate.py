import math
import threading

import numpy as np
import pytest

from labsreport import InputError
from labsreport.search import estimate_solve, plan_search
from labsreport.search.estimate.pilots import Pilot, PilotRun, Tally, easier_tallies
from labsreport.search.estimate.posterior import LOG_MEANS, posterior
from labsreport.search.estimate.timing import summarise_pilots


def quantiles(weights):
    return np.interp([0.025, 0.5, 0.975], np.cumsum(weights), LOG_MEANS)


def simulated_tally(random, rarity, log_mean, allowed):
    ends = np.cumsum(random.exponential(np.exp(log_mean), 6))
    return Tally(rarity, int((ends < allowed).sum()), min(ends[-1], allowed))


@pytest.mark.parametrize(("slope", "lucky_share"), [(1.0, 0.0), (0.6, 0.0), (1.0, 0.4)])
def test_the_posterior_finds_a_known_line_whatever_the_luck(slope, lucky_share):
    random, misses, inside = np.random.default_rng(1), [], 0
    for _ in range(6):
        on_line = np.linspace(-7, 0, 20)
        luck = random.exponential(4, 20) * (random.random(20) < lucky_share)
        log_means = on_line + random.normal(0, 0.3, 20) - luck
        easier = [
            simulated_tally(random, *pair, 0.8) for pair in zip(on_line / slope, log_means, strict=True)
        ]
        truth = 4 + random.normal(0, 0.3)
        low, middle, high = quantiles(posterior(simulated_tally(random, 4 / slope, truth, 3), easier, 1e3))
        inside += low < truth < high
        misses.append(abs(middle - truth))
    assert inside >= 5
    assert np.median(misses) < math.log(2.5)


def test_a_lucky_target_overrules_the_line():
    easier = [Tally(rarity, 6, 6 * math.exp(rarity - 10)) for rarity in range(4, 11)]
    low, _, high = quantiles(posterior(Tally(25, 50, 0.05), easier, 1e3))
    assert math.log(5e-4) < low < math.log(1e-3) < high < math.log(2e-3)


def pilot_runs(times, share=1.0, value=3):
    return [PilotRun(40, time, time / share, np.array([9, value]), np.array([0, time])) for time in times]


def test_cores_shorten_the_luck_but_not_the_descent():
    search, times = plan_search(40, target=3), np.random.default_rng(1).exponential(1, 400)
    one, four = (summarise_pilots(search, 3, pilot_runs(times), threads) for threads in (1, 4))
    assert one.low < times.mean() < one.high
    assert one.assured == pytest.approx(np.quantile(times, 0.95), rel=0.15)
    assert one.chance(one.assured) == pytest.approx(0.95, abs=0.002)
    assert four.mean == pytest.approx(one.mean / 4, rel=0.05)
    assert summarise_pilots(search, 3, pilot_runs(times + 20), 4).mean == pytest.approx(20.25, rel=0.01)
    busy = summarise_pilots(search, 3, pilot_runs(times, share=0.5), 4)
    assert (busy.cores, busy.mean) == pytest.approx((2, 2 * four.mean))


def test_pilots_that_show_nothing_give_a_bound():
    found = summarise_pilots(plan_search(40, target=3), 3, pilot_runs([1.0, 1.0], value=9), 1)
    assert found.low > 1
    assert found.high == found.assured == math.inf


@pytest.mark.parametrize(
    "arguments",
    [
        {"length": 80, "target": 4},
        {"length": 151, "target": 7, "skew": True, "prefix": "++-"},
        {"length": 80, "objective": "energy", "target": 352},
    ],
)
def test_pilots_lead_up_to_a_hard_target(arguments):
    search = plan_search(**arguments, solver="saw")
    runs = Pilot(search, search.target, 0.4, np.random.SeedSequence(1), threading.Event()).run()
    assert all(run.length <= search.length and (run.length % 2 or not search.skew) for run in runs)
    assert any(tally.successes for tally in easier_tallies(search, search.target, runs))


def test_an_easy_target_is_measured_itself():
    found = estimate_solve(30, target=3, workers=2)
    assert found.pilot_successes >= 60
    assert found.low < found.mean < found.high < 2 * found.low


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give one"),
        ({"target": 3}, "has no solution"),
        ({"target": 4, "solver": "descent"}, "restarts"),
        ({"target": 4, "seconds": 0}, "seconds"),
        ({"target": 4, "workers": 0}, "workers"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        estimate_solve(60, **arguments)
