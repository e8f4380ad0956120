import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from labsreport.analysis import Groups
from labsreport.analysis.sample import Sample, wilson_interval
from labsreport.errors import InputError
from labsreport.runs import Runs


def sample(efforts, statuses="success"):
    return Groups(Runs(pd.DataFrame({"size": 1, "seconds": efforts, "status": statuses}))).sample


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=1, max_size=30))
def test_curve_is_scipys_kaplan_meier(runs):
    efforts, censored = np.array(runs).T
    ours = sample(efforts, np.where(censored, "limit", "success")).curve
    theirs = stats.ecdf(stats.CensoredData.right_censored(efforts, censored.astype(bool))).cdf
    assert ours.at(np.arange(10)) == pytest.approx(theirs.evaluate(np.arange(10)))
    assert np.all((ours.low <= ours.probability) & (ours.probability <= ours.high))


def test_stuck_runs_leave_a_plateau_where_limits_do_not():
    assert sample([1, 2, 3], ["stuck", "error", "success"]).curve.at(9) == pytest.approx(1 / 3)
    assert sample([1, 2, 3], ["limit", "limit", "success"]).curve.at(9) == 1


@given(st.lists(st.integers(0, 99), min_size=1, max_size=30))
def test_median_is_the_usual_one_without_failures(efforts):
    assert sample(efforts).curve.quantile(0.5).value == np.median(efforts)


def test_no_success_gives_bounds():
    failed = sample([10, 10, 10], "limit")
    assert (failed.rate.value, failed.rate.low) == (0, 0)
    assert failed.rate.high == pytest.approx(-np.log(0.025) / 30)
    assert (failed.mean.value, failed.mean.low) == (np.inf, 1 / failed.rate.high)
    assert (failed.curve.quantile(0.5).value, failed.curve.quantile(0.5).low) == (np.inf, 10)


def test_rate_interval_is_chi_square():
    rate = sample([1, 2, 3, 4]).rate
    assert [rate.low, rate.high] == pytest.approx(stats.chi2.ppf([0.025, 0.975], 8) / 20)


def test_the_means_interval_follows_a_narrow_spread():
    efforts = np.random.default_rng(0).normal(100, 1, 50)
    mean, theirs = sample(efforts).mean, stats.ttest_1samp(efforts, 0).confidence_interval()
    assert [mean.low, mean.high] == pytest.approx([theirs.low, theirs.high], abs=0.01)


@pytest.mark.parametrize(
    ("law", "runs"),
    [
        (stats.expon(), 3),
        (stats.expon(), 100),
        (stats.lognorm(1), 100),
        (stats.norm(100, 1), 10),
        (stats.gamma(3), 40),
    ],
)
def test_the_means_interval_holds(law, runs):
    means = [Sample.of_values(efforts).mean for efforts in law.rvs((600, runs), random_state=0)]
    assert np.mean([mean.low <= law.mean() <= mean.high for mean in means]) > 0.9


def test_a_quantile_out_of_reach_exceeds_the_longest_run_or_is_never_reached():
    assert sample([1, 5, 5], ["success", "limit", "limit"]).median.exceeds == 5
    assert sample([1, 5, 5], ["success", "stuck", "stuck"]).median.exceeds == np.inf


def test_wilson_interval_is_scipys():
    assert wilson_interval(0.3, 10) == pytest.approx(stats.binomtest(3, 10).proportion_ci(method="wilson"))


def test_samples_by_size_and_variable():
    runs = Runs(pd.DataFrame({"size": [5, 3, 5], "seconds": [1, 2, 3]}))
    samples = Groups(runs).samples
    assert [(size, list(group.spent)) for (_, size), group in samples.items()] == [(3, [2]), (5, [1, 3])]
    with pytest.raises(InputError, match="use seconds"):
        Groups(runs, "evaluations")
