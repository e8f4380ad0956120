from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calibration.designs import Design, exponential_trend, times
from calibration.restarts import DESIGNS, judge
from labsreport import Runs, fit_model, restart_advice
from labsreport.errors import InputError, InsufficientData


def at_one_size(seconds, **columns):
    return Runs(pd.DataFrame({"size": 5, "seconds": seconds, **columns}))


def campaign(**choices):
    return Design("any", **choices).campaign(np.random.default_rng(1))


def test_cores_against_every_set_of_runs():
    seconds = np.random.default_rng(1).lognormal(size=14)
    solved = np.arange(14) >= 4
    advice = restart_advice(at_one_size(seconds, status=np.where(solved, "success", "stuck")), 5)
    assert [count.cores for count in advice.cores] == [1, 2]
    for count in advice.cores:
        sets = np.array(list(combinations(range(14), count.cores)))
        won = solved[sets].any(axis=1)
        spent = np.where(won, np.where(solved, seconds, np.inf)[sets].min(axis=1), seconds[sets].max(axis=1))
        assert count.expected == pytest.approx(spent.sum() / won.sum())


@pytest.mark.parametrize("limit", [np.inf, 2, 0.7])
def test_exponential_runs_seldom_get_a_cutoff(limit):
    campaigns = [
        at_one_size(np.minimum(seconds, limit), status=np.where(seconds < limit, "success", "limit"))
        for seconds in np.random.default_rng(1).exponential(size=(20, 100))
    ]
    assert sum(restart_advice(runs).cutoff is not None for runs in campaigns) <= 3


def test_heavy_tails_get_a_cutoff_near_the_best():
    law = stats.lognorm(2)

    def cost(cutoff):
        return law.expect(lambda t: t, ub=cutoff) / law.cdf(cutoff) + cutoff * law.sf(cutoff) / law.cdf(
            cutoff
        )

    advice = restart_advice(at_one_size(law.rvs(3000, random_state=1)), 5)
    assert cost(advice.cutoff) < 1.15 * min(map(cost, np.geomspace(0.01, 1, 9))) < law.mean() / 5


def test_instances_are_not_pooled_for_advice():
    """Pooled, the easy instance's runs would look like the lucky runs of the hard one."""
    seconds = np.random.default_rng(1).exponential(np.repeat([1, 1000], 100))
    advice = restart_advice(at_one_size(seconds, instance=np.repeat(["easy", "hard"], 100)))
    assert (advice.cutoff, advice.instance_count) == (None, 2)
    assert advice.expected.value == pytest.approx(seconds.mean())


def test_one_cutoff_for_several_instances_and_one_for_each():
    names = np.repeat(["a", "b", "c"], 200)
    seconds = np.random.default_rng(1).lognormal(np.repeat([0, 2, 9], 200), 2.5)
    runs = at_one_size(seconds, instance=names, status=np.where(names == "c", "stuck", "success"))
    advice = restart_advice(runs, 5)
    costs = [
        np.minimum(own, advice.cutoff).sum() / np.sum(own <= advice.cutoff)
        for own in np.split(seconds, 3)[:2]
    ]
    assert advice.expected_with_cutoff == pytest.approx(np.mean(costs))
    assert (advice.gain > 5, advice.left_out) == (True, ("c",))
    assert restart_advice(runs, instance="b").cutoff == advice.instances["b"].cutoff
    with pytest.raises(InputError, match="'d'"):
        restart_advice(runs, instance="d")


@pytest.mark.parametrize("name", ["two modes", "lognormal, σ = 2, start-up"])
def test_other_sizes_make_up_for_few_runs(name):
    design = replace(next(each for each in DESIGNS if each.name == name), runs=15)
    outcome = judge(design, campaigns=3, size=40)
    assert outcome.loss < 1.3 < outcome.loss_alone


def test_a_size_with_enough_runs_keeps_its_measured_mean():
    runs = campaign(law=stats.lognorm(2), runs=100)
    advice, of_model = restart_advice(runs, 35), fit_model(runs).restart_advice(35)
    assert advice.expected.value == pytest.approx(runs.table.query("size == 35")["seconds"].mean())
    assert (advice.sizes, advice.expected, advice.cutoff) == ((35,), of_model.expected, of_model.cutoff)


def test_advice_at_a_size_that_was_not_run():
    advice = restart_advice(campaign(start_up=0.5, runs=60), 43)
    assert (advice.sizes, advice.runs, advice.cutoff) == ((39, 40), 120, None)
    for count in advice.cores:
        assert count.expected == pytest.approx(0.5 + exponential_trend(43) / count.cores, rel=0.35)


@pytest.mark.parametrize("size", [40, 50, 70])
def test_runs_of_a_fixed_length_get_the_predicted_chance(size):
    def chance(size):
        return 0.7 * np.exp(-0.15 * (size - 29))

    runs = campaign(law=stats.lognorm(1e-3), trend=np.sqrt, stuck=lambda size: 1 - chance(size), runs=300)
    model = fit_model(runs)
    advice, predicted = model.restart_advice(size), model.probability(size, 1e9).value
    assert advice.expected.low < np.sqrt(size) / chance(size) < advice.expected.high
    for count in advice.cores:
        assert count.speedup == pytest.approx((1 - (1 - predicted) ** count.cores) / predicted, rel=0.06)


def test_a_cutoff_for_runs_that_hang_lies_above_the_times_of_all_likely_scales():
    """Run times vary less than their scale is uncertain, so a tight cutoff could stop every run."""
    design = Design("any", stats.lognorm(0.05), scatter=0.3, endless=0.1, limit=times(30))
    budget = fit_model(design.campaign(np.random.default_rng(1))).budget(44, 0.5)
    assert budget.low < exponential_trend(44) < budget.high < budget.cutoff < 10 * exponential_trend(44)


def test_instances_stay_apart_at_a_size_that_was_not_run():
    table = campaign(runs=60).table
    is_hard = table.index % 2 == 1
    runs = Runs(table.assign(seconds=table["seconds"] * 1000.0**is_hard, instance=is_hard.astype(str)))
    advice = restart_advice(runs, 41)
    assert (advice.sizes, advice.instance_count, advice.cutoff) == ((40,), 2, None)


def test_no_advice_where_the_model_gives_only_a_bound():
    with pytest.raises(InsufficientData, match="too far from size 400"):
        restart_advice(campaign(), 400)
