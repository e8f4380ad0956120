"""Growth rates on simulated campaigns whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labsreport.analysis import compare_growth, growth_rate
from labsreport.errors import InputError
from labsreport.runs import Runs

SIZES = np.arange(20, 30)


def campaign(rng, log_means, runs=30):
    """`log_means` has those of each solver at SIZES."""
    sizes = np.repeat(SIZES, runs)
    tables = [
        pd.DataFrame(
            {"solver": name, "size": sizes, "seconds": rng.exponential(np.exp(np.repeat(means, runs)))}
        )
        for name, means in log_means.items()
    ]
    return Runs.from_typed(pd.concat(tables, ignore_index=True).assign(status="success"))


@pytest.mark.parametrize(
    ("form", "scale", "rate"),
    [
        ("exponential", SIZES, np.exp(3)),
        ("polynomial", np.log(SIZES), 3),
        ("root-exponential", SIZES**0.5, np.exp(3)),
    ],
)
@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_finds_the_rate(form, scale, rate, statistic):
    runs = campaign(np.random.default_rng(2), {"a": 3 * scale}, runs=2000)
    found = growth_rate(runs, form=form, statistic=statistic)
    assert found.low < rate < found.high < 1.3 * found.low
    assert found.plausible


def test_with_much_scatter_the_interval_is_that_of_least_squares():
    rng = np.random.default_rng(1)
    runs = campaign(rng, {"a": 0.3 * SIZES + rng.normal(0, 1, len(SIZES))}, runs=500)
    line = stats.linregress(SIZES, np.log(runs.table.groupby("size")["seconds"].mean()))
    found = growth_rate(runs)
    assert np.log(found.value) == pytest.approx(line.slope, rel=0.01)
    assert np.log(found.high / found.value) == pytest.approx(line.stderr * stats.t.ppf(0.975, 8), rel=0.2)


def test_sizes_that_are_hard_for_both_solvers_hide_no_difference():
    rng = np.random.default_rng(1)
    shared = 0.3 * SIZES + rng.normal(0, 1, len(SIZES))
    runs = campaign(rng, {"a": shared, "b": shared + 0.1 * SIZES, "c": shared + 2}, runs=100)
    steeper = compare_growth(runs, "b", "a")
    assert steeper.first.low < steeper.second.high
    assert steeper.differs
    assert steeper.difference.low < np.exp(0.1) < steeper.difference.high
    assert not compare_growth(runs, "c", "a").differs


def test_a_form_that_does_not_fit_is_marked():
    runs = campaign(np.random.default_rng(1), {"a": 2.0 * SIZES}, runs=300)
    assert not growth_rate(runs, form="polynomial").plausible


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"form": "linear"}, "choose from exponential"),
        ({"statistic": "mode"}, "'mean' or 'median'"),
        ({"sizes": [20, 21]}, "known only at sizes 20 and 21"),
        ({"sizes": [5]}, "the runs are at 20–29"),
    ],
)
def test_names_why_there_is_no_rate(choices, cause):
    with pytest.raises(InputError, match=cause):
        growth_rate(campaign(np.random.default_rng(1), {"a": SIZES}), **choices)
