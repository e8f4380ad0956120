import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labsreport.analysis import Outcome, compare
from labsreport.errors import InputError
from labsreport.runs import Runs
from simulated_solvers import timed_runs, traced_runs


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def joined(*runs):
    return Runs(pd.concat([part.table for part in runs]))


def test_independent_runs_get_the_rank_sum_test(rng):
    a, b = rng.exponential(1, 60), rng.exponential(3, 50)
    result = compare(timed_runs({"b": b, "a": a}))
    verdict, expected = result.pair("a", "b"), stats.mannwhitneyu(b, a)
    assert (result.winner, result.solvers, verdict.test) == ("a", ("a", "b"), "rank-sum")
    assert verdict.p == pytest.approx(expected.pvalue)
    assert verdict.effect == pytest.approx(expected.statistic / 3000)
    assert verdict.speedup.value == pytest.approx(b.mean() / a.mean())
    assert result.pair("a", "b", 20).ks.p == pytest.approx(stats.ks_2samp(a, b).pvalue)
    assert result.pair("b", "a").speedup.value == pytest.approx(a.mean() / b.mean())
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.winner = "b"


def test_censored_runs_get_the_log_rank_test_and_all_count(rng):
    a, b = rng.exponential(1, 60), rng.exponential(3, 60)
    verdict = compare(timed_runs({"a": a, "b": b}, cutoff=1.5)).overall[0]
    censored = [stats.CensoredData.right_censored(t.clip(max=1.5), t > 1.5) for t in (a, b)]
    per_success = [t.clip(max=1.5).sum() / (t <= 1.5).sum() for t in (a, b)]
    assert (verdict.winner, verdict.test) == ("a", "log-rank")
    assert verdict.p == pytest.approx(stats.logrank(*censored).pvalue)
    assert verdict.speedup.value == pytest.approx(per_success[1] / per_success[0])
    assert verdict.effect == pytest.approx(
        0.5 + np.sign(b.clip(max=1.5) - a.clip(max=1.5)[:, None]).mean() / 2
    )


def test_pairing_by_instance_finds_what_the_instances_hide(rng):
    hardness = rng.lognormal(0, 3, 30)
    a, b = hardness * rng.lognormal(0, 0.2, 30), 1.3 * hardness * rng.lognormal(0, 0.2, 30)
    shuffled = timed_runs({"a": a, "b": b}, instance=range(30)).table.sample(frac=1, random_state=1)
    verdict = compare(Runs(shuffled), "a", "b").overall[0]
    assert (verdict.winner, verdict.test) == ("a", "Wilcoxon signed-rank")
    assert verdict.p == pytest.approx(stats.wilcoxon(np.log(a / b)).pvalue)
    assert verdict.speedup.value == pytest.approx(np.exp(np.median(np.log(b / a))))
    ends = stats.quantile_test(b / a).confidence_interval()
    assert (verdict.speedup.low, verdict.speedup.high) == pytest.approx((ends.low, ends.high))
    assert compare(timed_runs({"a": a, "b": b})).winner is None


def test_a_cutoff_does_not_inflate_the_paired_speedup(rng):
    times = {"a": rng.lognormal(0, 1, 5000), "b": 2 * rng.lognormal(0, 1, 5000)}
    speedup = compare(timed_runs(times, cutoff=0.7, instance=range(5000))).overall[0].speedup
    assert 1.7 < speedup.low < 2 < speedup.high < 2.3


def test_repeated_runs_do_not_multiply_the_instances(rng):
    """Each solver suits other instances; a hundred runs on each must not make that a winner."""
    suits = np.repeat([3, 1 / 3, 3, 3, 1 / 3, 3, 1 / 3, 3], 100)
    runs = timed_runs(
        {"a": rng.exponential(1, 800), "b": rng.exponential(suits)}, instance=np.repeat(range(8), 100)
    )
    verdict = compare(runs).overall[0]
    assert (verdict.winner, verdict.signed_rank.pairs) == (None, 8)


def test_two_instances_are_strata(rng):
    hardness = np.repeat([1, 100], 20)
    runs = timed_runs({"a": rng.exponential(hardness), "b": rng.exponential(3 * hardness)}, instance=hardness)
    verdict = compare(runs).overall[0]
    assert (verdict.winner, verdict.test, verdict.paired) == ("a", "stratified rank-sum", False)
    assert verdict.speedup.low < 3 < verdict.speedup.high


def test_different_instances_are_independent_samples(rng):
    result = compare(
        joined(
            timed_runs({"a": rng.random(20)}, instance=range(20)),
            timed_runs({"b": 1 + rng.random(20)}, instance=range(20, 40)),
        )
    )
    assert (result.winner, result.overall[0].test) == ("a", "rank-sum")
    assert "different instances" in result.notes[0]


def test_only_common_sizes_count(rng):
    common = timed_runs({"a": 1 + rng.random(20), "b": rng.random(20)}, size=30)
    result = compare(joined(common, timed_runs({"a": rng.random(500) / 100}, size=10)))
    assert (result.winner, result.sizes) == ("b", [30])
    assert "both ran" in result.notes[0]
    apart = compare(joined(timed_runs({"a": [1]}, size=1), timed_runs({"b": [2]}, size=2)))
    assert apart.overall[0].outcome == Outcome.NOT_SHARED


def test_no_verdict_on_time_where_neither_succeeded():
    runs = joined(timed_runs({"a": [9] * 50}, cutoff=1), timed_runs({"b": [9] * 50}, cutoff=5))
    verdict = compare(runs).overall[0]
    assert (verdict.outcome, verdict.winner, verdict.p, verdict.speedup) == (
        Outcome.NO_SUCCESS,
        None,
        None,
        None,
    )


def test_one_solver_that_never_succeeds_gives_a_bound(rng):
    verdict = compare(timed_runs({"a": rng.exponential(1, 30), "b": [99] * 30}, cutoff=10)).overall[0]
    assert verdict.winner == "a"
    assert verdict.speedup.value == np.inf
    assert 10 < verdict.speedup.low < 300


def test_sizes_that_a_solver_never_solved_count_against_it(rng):
    times = {"a": rng.exponential(1, 2000), "b": rng.exponential(200, 2000)}
    speedup = compare(timed_runs(times, np.repeat(range(1, 101), 20), cutoff=5)).overall[0].speedup
    assert 120 < speedup.low < 200 < speedup.high < 330


@pytest.mark.parametrize("status", ["stuck", "error"])
def test_giving_up_quickly_is_not_speed(rng, status):
    quick = timed_runs({"quick": rng.random(100) / 100}, status=["success"] * 20 + [status] * 80)
    assert compare(joined(quick, timed_runs({"sure": 1 + rng.random(100)}))).winner == "sure"


def test_crossing_curves_have_no_winner(rng):
    quick = timed_runs({"quick": rng.random(500)}, status=["success"] * 270 + ["stuck"] * 230)
    assert (
        compare(joined(quick, timed_runs({"sure": 1 + rng.random(500)}))).overall[0].outcome == Outcome.MIXED
    )


def test_few_successes_are_not_significant():
    """The plain log-rank test gives p = 0.044 here, where all four fall to one side one time in eight."""
    verdict = compare(timed_runs({"a": [1, 2, 3, 4] + [9] * 96, "b": [9] * 100}, cutoff=5)).overall[0]
    assert verdict.p == pytest.approx(stats.fisher_exact([[4, 96], [0, 100]]).pvalue)


def test_winners_at_different_sizes_leave_no_overall_winner(rng):
    sizes = [
        timed_runs({"a": rng.exponential(1, 80), "b": rng.exponential(ratio, 80)}, size=size)
        for size, ratio in enumerate([5, 5, 5, 0.2], 1)
    ]
    result = compare(joined(*sizes))
    assert [result.winner_at(size) for size in result.sizes] == ["a", "a", "a", "b"]
    assert (result.winner, result.overall[0].outcome) == (None, Outcome.DEPENDS_ON_SIZE)


def test_seconds_decide_by_default(rng):
    table = timed_runs({"cheap": 1 + rng.random(20), "costly": 3 + rng.random(20)}).table
    runs = Runs(table.assign(evaluations=[1000] * 20 + [10] * 20))
    assert (compare(runs).winner, compare(runs, variable="evaluations").winner) == ("cheap", "costly")


def test_both_kinds_of_dominance():
    result = compare(timed_runs({"a": [1, 2, 3], "b": [2, 3, 4], "c": [3, 5, 6], "d": [0.5, 2, 9]}))
    kinds = {
        rival: (v.strictly_dominant, v.probabilistically_dominant)
        for rival in "bcd"
        if (v := result.pair("a", rival))
    }
    assert kinds == {"b": (None, "a"), "c": ("a", "a"), "d": (None, None)}


def test_friedman_for_three_solvers_agrees_with_scipy(rng):
    times = {name: rng.lognormal(shift, 1, 40) for name, shift in zip("abc", [0, 0.5, 0.6], strict=True)}
    test = compare(timed_runs(times, instance=range(40))).friedman
    expected = stats.friedmanchisquare(*times.values())
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert list(test.mean_ranks.values()) == pytest.approx(
        stats.rankdata(list(times.values()), axis=0).mean(axis=1)
    )


def test_the_winner_must_beat_every_other(rng):
    same = rng.exponential(1, 50)
    result = compare(timed_runs({"a": same, "slow": rng.exponential(9, 50), "b": same}))
    assert (result.winner, result.unbeaten()) == (None, ["a", "b"])


def test_quality_is_compared_at_equal_time():
    """`long` ends better, but only because it ran ten times as long."""
    table = pd.DataFrame(
        {
            "solver": ["short"] * 10 + ["long"] * 10,
            "size": 9,
            "success": False,
            "seconds": [1] * 10 + [10] * 10,
            "value": [12] * 10 + [10] * 10,
        }
    )
    traces = pd.DataFrame(
        {"seconds": [0.5] * 20 + [8] * 10, "value": [12] * 10 + [15] * 10 + [10] * 10},
        [*range(20), *range(10, 20)],
    )
    result = compare(Runs(table, traces))
    assert (result.on, result.winner, result.budgets) == ("quality", "short", {9: 1})
    assert compare(Runs(table)).overall[0].outcome == Outcome.UNEQUAL_EFFORT
    assert compare(Runs(table.assign(seconds=1))).winner == "long"
    assert compare(Runs(table.assign(seconds=1), maximise=True)).winner == "short"
    with pytest.raises(InputError, match="smaller budget"):
        compare(Runs(table, traces), budget=5)


def test_results_without_a_target_are_compared_on_quality():
    """The lecture's layout: one result an instance, and no notion of success."""
    values = {"a": [10, 20, 30, 40, 50, 60, 70], "b": [11, 23, 29, 48, 65, 84, 105]}
    table = pd.concat(
        pd.DataFrame({"solver": name, "size": 5, "instance": range(7), "value": v, "seconds": 1})
        for name, v in values.items()
    )
    result = compare(Runs(table))
    test = result.overall[0].signed_rank
    assert (result.on, result.winner, test.w_plus, test.w_minus, test.p) == ("quality", "a", 1, 27, 4 / 128)
    assert compare(Runs(table), level=0.01).winner is None


@pytest.mark.parametrize(
    "times", [{"a": [1], "b": [2]}, {"a": [0, 0], "b": [0, 0]}, {"a": [1] * 20, "b": [1] * 20}]
)
@pytest.mark.parametrize("paired", [False, True])
def test_degenerate_runs_have_no_winner(times, paired):
    result = compare(timed_runs(times, instance=range(len(times["a"])) if paired else ""))
    assert (result.winner, result.overall[0].p) == (None, 1)


@pytest.mark.parametrize(
    ("solvers", "options", "message"),
    [
        (["solver-0"], {}, "two different solvers"),
        (["solver-0", "nobody"], {}, "no runs of 'nobody'"),
        ([["solver-0", "solver-1"]], {}, "argument of its own"),
        ([], {"level": 5}, "between 0 and 1"),
        ([], {"on": "speed"}, "'time' or on 'quality'"),
        ([], {"on": "time", "budget": 1}, "leave it out"),
        ([], {"budget": -1}, "above 0"),
        ([], {"variable": "flips"}, "no variable"),
    ],
)
def test_mistakes_are_named(solvers, options, message):
    with pytest.raises(InputError, match=message):
        compare(traced_runs(2, 1, 5), *solvers, **options)


@pytest.mark.parametrize(("column", "values"), [("target", [3, 4]), ("objective", ["psl", "energy"])])
def test_different_goals_are_refused(column, values):
    with pytest.raises(InputError, match=column):
        compare(Runs(pd.DataFrame({"solver": ["a", "b"], "size": 9, "seconds": 1, column: values})))
