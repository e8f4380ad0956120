"""Each family's formulas, fits and tests, against SciPy and against simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labsreport.analysis import identify_distribution, summarise_sizes
from labsreport.analysis.distribution.families import FAMILIES
from labsreport.analysis.distribution.goodness import AndersonDarling, p_value
from labsreport.errors import InputError
from labsreport.runs import Runs

SCIPY = {
    "exponential": lambda p: stats.expon(0, 1 / p["λ"]),
    "shifted exponential": lambda p: stats.expon(p["shift"], 1 / p["λ"]),
    "Weibull": lambda p: stats.weibull_min(p["k"], 0, p["scale"]),
    "gamma": lambda p: stats.gamma(p["k"], 0, p["scale"]),
    "lognormal": lambda p: stats.lognorm(p["σ"], 0, p["median"]),
    "normal": lambda p: stats.norm(p["mean"], p["σ"]),
    "Pareto": lambda p: stats.lomax(p["α"], 0, p["scale"]),
}
each_family = pytest.mark.parametrize("name", FAMILIES)


def law(name, centre=1.0, shape=0.2):
    return SCIPY[name](FAMILIES[name].parameters(centre, shape))


def summaries(name, sizes, runs, censored=0.0):
    true = law(name, shape=1.5 if name == "Pareto" else 0.2)  # a light tail leaves its shape unidentified
    effort, limit = true.rvs(sizes * runs, random_state=np.random.default_rng(1)), true.isf(censored)
    table = {"size": np.repeat(np.arange(sizes) + 1, runs), "seconds": np.minimum(effort, limit)}
    return summarise_sizes(Runs(pd.DataFrame(table | {"success": effort < limit})))


@each_family
def test_formulas_are_scipys(name):
    family, reference, levels = FAMILIES[name], law(name), np.array([0.01, 0.5, 0.999])
    z = reference.ppf(levels)
    assert family.quantile(levels, 0.2) == pytest.approx(z)
    assert family.log_density(z, 0.2) == pytest.approx(reference.logpdf(z))
    assert family.log_survival(z, 0.2) == pytest.approx(reference.logsf(z))
    assert getattr(reference, family.statistic)() == pytest.approx(1)


@pytest.mark.parametrize("runs", [60, 3000])  # the second is merged into bins
@pytest.mark.parametrize("name", ["exponential", "Weibull", "gamma", "lognormal", "normal"])
def test_censored_fit_is_scipys(name, runs):
    (summary,) = summaries(name, 1, runs, censored=0.3)
    data = stats.CensoredData.right_censored(summary.sample.spent, ~summary.sample.success)
    theirs = law(name).dist(*law(name).dist.fit(data, **({} if name == "normal" else {"floc": 0})))
    ours = SCIPY[name](summary.fits[name].parameters)
    assert ours.ppf([0.1, 0.9]) == pytest.approx(theirs.ppf([0.1, 0.9]), rel=2e-3)


@pytest.mark.parametrize("name", ["exponential", "Weibull", "gamma", "lognormal", "normal"])
def test_statistic_is_scipys(name):
    (summary,) = summaries(name, 1, 50)
    fit, effort = summary.fits[name], summary.sample.spent
    uniform = SCIPY[name](fit.parameters).cdf(effort)
    known = {"loc": 0, "scale": 1}
    theirs = stats.goodness_of_fit(stats.uniform, uniform, known_params=known, n_mc_samples=1, rng=1)
    assert fit.statistic == pytest.approx(theirs.statistic)


@pytest.mark.parametrize(
    ("name", "critical"), [("exponential", 1.321), ("lognormal", 0.752), ("Weibull", 0.757)]
)
def test_five_percent_points_are_stephenss(name, critical):
    weights = summaries(name, 1, 50)[0].fits[name].test.null_weights
    assert p_value([AndersonDarling(critical, weights)]) == pytest.approx(0.05, abs=0.004)


@pytest.mark.parametrize("censored", [0, 0.4])
@each_family
def test_p_values_are_uniform_when_the_family_is_true(name, censored):
    p_values = [summary.fit(FAMILIES[name]).p_value for summary in summaries(name, 500, 30, censored)]
    assert stats.kstest(p_values, "uniform").pvalue > 0.005


@pytest.mark.parametrize("log_bins", [False, True])
def test_diagnostics_allow_for_censoring(log_bins):
    (summary,) = summaries("lognormal", 1, 4000, censored=0.4)
    plots = summary.diagnostics("lognormal", log_bins)
    axis = np.log10 if log_bins else np.asarray
    assert plots.densities @ np.diff(axis(plots.edges)) == pytest.approx(0.6, abs=0.02)
    assert np.trapezoid(plots.density, axis(plots.effort)) == pytest.approx(0.6, abs=0.02)
    assert plots.survival == pytest.approx(law("lognormal").sf(plots.effort), abs=0.02)
    assert plots.observed_quantiles[1:] == pytest.approx(plots.fitted_quantiles[1:], rel=0.03)


def test_too_few_runs_have_no_fit():
    (summary,) = summaries("exponential", 1, 4)
    assert summary.fits == {}
    with pytest.raises(InputError, match="5 successes"):
        summary.diagnostics("exponential")


@pytest.mark.parametrize("sizes", [1, 2])
def test_a_family_can_be_named_without_a_trend(sizes):
    assert identify_distribution(summaries("Weibull", sizes, 1000)).family == "Weibull"
