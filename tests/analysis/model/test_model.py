"""`fit_model` on simulated campaigns whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calibration.designs import Design, TwoModes, exponential_trend, times
from calibration.study import simulate
from labsreport.analysis import fit_model, restart_advice
from labsreport.errors import InputError
from labsreport.runs import Runs

SIZES = np.arange(10, 110, 10)


def campaign(law=None, log_scales=SIZES / 10, seed=1, **options):
    return simulate(np.random.default_rng(seed), law or stats.expon(), log_scales, SIZES, **options)


def table(efforts, sizes, **columns):
    return Runs(pd.DataFrame({"size": sizes, "evaluations": efforts, **columns}))


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high and estimate.value == pytest.approx(truth, rel=0.3)


@pytest.mark.parametrize("censored", [0, 0.2])
@pytest.mark.parametrize(
    ("family", "law"),
    [
        ("exponential", stats.expon()),
        ("shifted exponential", stats.expon(0.5)),
        ("Weibull", stats.weibull_min(0.5)),
        ("gamma", stats.gamma(4)),
        ("lognormal", stats.lognorm(1.5)),
        ("normal", stats.norm(1, 0.2)),
        ("Pareto", stats.lomax(2.5)),
    ],
)
def test_finds_the_family_and_its_budget(family, law, censored):
    model = fit_model(campaign(law, runs=400, censored=censored))
    assert model.distribution.family == family
    assert holds(model.budget(120, 0.95), np.exp(12) * law.ppf(0.95))
    assert holds(model.rate(120), np.exp(-12) / law.mean())
    assert [v.rejected for v in model.distribution.verdicts if v.family == family] == [False]


@pytest.mark.parametrize(
    ("name", "effort", "a", "b"),
    [
        ("exponential", lambda n: 3 * 1.1**n, 3, 1.1),
        ("polynomial", lambda n: 3 * n**2.5, 3, 2.5),
        ("root-exponential", lambda n: 3 * 2 ** np.sqrt(n), 3, 2),
    ],
)
def test_finds_the_trend(name, effort, a, b):
    chosen = fit_model(campaign(stats.norm(1, 0.05), np.log(effort(SIZES)))).trend.chosen
    assert chosen.name == name
    assert chosen.parameters == pytest.approx({"a": a, "b": b}, rel=0.03)


@pytest.mark.parametrize("start_up", [20, 200])
def test_a_start_up_time_is_told_from_the_growth(start_up):
    rows = campaign().table
    model = fit_model(table(rows["evaluations"] + start_up, rows["size"]))
    assert model.start_up == pytest.approx(start_up, rel=0.2)
    assert holds(model.budget(120, 0.95), start_up + 3 * np.exp(12))


@pytest.mark.parametrize("largest", [6, 7])
def test_sizes_that_sit_on_a_start_up_time_give_only_a_bound(largest):
    def seconds(size):
        return 0.2 + 2.0 ** (size**2 / 4.2 - 14)

    sizes = np.repeat(range(2, largest + 1), 4)
    noisy = seconds(sizes) + np.random.default_rng(1).exponential(0.01, len(sizes))
    model = fit_model(Runs(pd.DataFrame({"size": sizes, "seconds": noisy.round(2)})))
    budget = model.budget(10, 0.5)
    assert budget.low < seconds(10) < budget.high == budget.assured == np.inf
    assert "start-up time" in budget.why_bound
    assert model.probability(10, 1).assured == 0
    assert model.budget(5, 0.5).value == pytest.approx(0.21, abs=0.01)


def test_sizes_below_the_resolution_of_the_clock_give_only_a_bound():
    seconds = [0] * 16 + [0.01, 0.01, 0.02, 0.02, 0.03, 0.05, 0.05, 0.08]
    model = fit_model(Runs(pd.DataFrame({"size": np.repeat(range(3, 9), 4), "seconds": seconds})))
    assert "start-up time of 0.005 seconds" in model.budget(12, 0.5).why_bound


@pytest.mark.parametrize("law", [TwoModes(0.3, 300), TwoModes(0.85, 100)], ids=str)
def test_run_times_with_two_modes_keep_both(law):
    model = fit_model(Design("any", law, runs=100).campaign(np.random.default_rng(1)))
    truth = exponential_trend(42) * law.rvs(100_000, np.random.default_rng(2))
    for probability in (0.2, 0.5, 0.95):
        budget = model.budget(42, probability)
        assert budget.low < np.quantile(truth, probability) < budget.high < 10 * budget.low


def test_a_drifting_shape_gets_a_trend():
    sigmas = np.repeat(0.2 * np.sqrt(SIZES), 300)
    model = fit_model(table(np.random.default_rng(1).lognormal(0, sigmas), np.repeat(SIZES, 300)))
    assert holds(model.budget(150, 0.9), stats.lognorm(0.2 * np.sqrt(150)).ppf(0.9))


def test_intervals_widen_with_distance_and_with_scatter():
    def width(model, size):
        budget = model.budget(size, 0.9)
        return budget.high / budget.low

    even, scattered = fit_model(campaign()), fit_model(campaign(scatter=0.5))
    assert width(even, 65) < width(even, 110) < width(even, 200)
    assert width(even, 65) ** 3 < width(scattered, 65)
    assert width(scattered, 60) ** 3 < width(scattered, 65)  # size 60 was run


@pytest.mark.parametrize("probability", [0.01, 0.5, 0.937, 0.9999])
def test_probability_inverts_budget(probability):
    model = fit_model(campaign(scatter=0.3))
    budget = model.budget(110, probability)
    assert budget.value == pytest.approx(-np.log1p(-probability) / model.rate(110).value, rel=0.04)
    assert model.probability(110, budget.value).value == pytest.approx(probability, rel=0.01)
    assert model.probability(110, budget.assured).assured == pytest.approx(probability, rel=0.01)
    assert model.probability(110, budget.high).low == pytest.approx(probability, rel=0.01)
    assert model.probability(110, budget.low).high == pytest.approx(probability, rel=0.01)


def test_the_order_of_the_runs_does_not_matter():
    runs = campaign(stats.lognorm(1), censored=0.3)
    shuffled = Runs(runs.table.sample(frac=1, random_state=1))
    assert vars(fit_model(shuffled).budget(120, 0.9)) == pytest.approx(vars(fit_model(runs).budget(120, 0.9)))


def test_stuck_runs_cap_the_probability():
    rows = campaign(runs=400).table
    stuck = np.arange(len(rows)) % 4 == 0
    model = fit_model(table(rows["evaluations"], rows["size"], status=np.where(stuck, "stuck", "success")))
    assert model.probability(110, 1e30).value == pytest.approx(0.75, abs=0.005)
    assert holds(model.probability(110, np.exp(11)), 0.75 * stats.expon.cdf(1))
    # Exponential runs that are restarted when they fail are exponential again.
    budget = model.budget(110, 0.95)
    assert budget.restarts
    assert holds(budget, np.exp(11) * stats.expon.ppf(0.95) / 0.75)


def test_no_restart_helps_if_each_run_is_on_another_instance():
    rows = campaign().table
    status = np.where(np.arange(len(rows)) % 4 == 0, "stuck", "success")
    model = fit_model(
        table(rows["evaluations"], rows["size"], status=status, instance=rows.index.astype(str))
    )
    low, high = model.budget(110, 0.5), model.budget(110, 0.9)
    assert holds(low, np.exp(11) * stats.expon.ppf(0.5 / 0.75))
    assert (low.restarts, high.restarts, high.assured) == (False, False, np.inf)


def test_runs_that_never_end_get_the_cutoff_of_the_advice_on_restarts():
    runs = Design("endless", endless=0.3, limit=times(20), runs=100).campaign(np.random.default_rng(1))
    model = fit_model(runs)
    assert model.cure_fraction == pytest.approx(0.3, abs=0.1)
    assert model.budget(35, 0.95).cutoff == pytest.approx(restart_advice(runs, 35).cutoff)
    assert model.sizes[0].stuck == 0  # their status stays as it was read


def test_a_plateau_that_falls_with_size_is_followed():
    rows = campaign(runs=400).table
    stuck = np.random.default_rng(1).random(len(rows)) < stats.logistic.cdf(rows["size"], 90, 20)
    model = fit_model(table(rows["evaluations"], rows["size"], status=np.where(stuck, "stuck", "success")))
    assert holds(model.probability(110, 1e30), stats.logistic.sf(110, 90, 20))


@pytest.mark.parametrize(("limit", "raises_the_trend"), [(1, False), (1e7, True)])
def test_a_size_without_success_is_a_bound(limit, raises_the_trend):
    rows = campaign().table
    last = rows["size"] == 100
    runs = table(rows["evaluations"].mask(last, limit), rows["size"], success=~last)
    model, without = fit_model(runs), fit_model(runs, range(100))
    assert "No run succeeded at size 100" in model.notes[0]
    assert (model.budget(100, 0.9).assured > 1.5 * without.budget(100, 0.9).assured) == raises_the_trend


def test_a_regressor_explains_the_scatter():
    hardness = np.random.default_rng(2).lognormal(0, 1, len(SIZES))
    rows = campaign(log_scales=SIZES / 10 + 2 * np.log(hardness)).table
    runs = Runs(rows.assign(hardness=np.repeat(hardness, 100), twice=2 * rows["size"]))
    model = fit_model(runs, regressors=["hardness"])
    assert model.coefficients["log hardness"].value == pytest.approx(2, abs=0.1)
    assert holds(model.typical(110, {"hardness": 3}), 9 * np.exp(11))
    with pytest.raises(InputError, match="hardness is not known at size 110"):
        model.typical(110)
    with pytest.raises(InputError, match="closely correlated"):
        fit_model(runs, regressors=["twice"])
    with pytest.raises(InputError, match="no numeric column 'solver'"):
        fit_model(runs, regressors=["solver"])


def test_constant_efforts_are_predicted_exactly():
    sizes = np.repeat(SIZES, 3)
    budget = fit_model(table(5.0 * sizes**2, sizes, success=True)).budget(200, 0.95)
    assert budget.value == pytest.approx(200_000, rel=0.01)
    assert budget.high < 1.5 * budget.value


def test_one_run_a_size_gives_a_wide_interval():
    model = fit_model(campaign(runs=1))
    budget = model.budget(110, 0.95)
    assert budget.low < 3 * np.exp(11) < budget.high
    assert "assumed to be exponential" in model.notes[0]


def test_zeros_are_kept():
    rows = campaign().table
    model = fit_model(table(rows["evaluations"].round(), rows["size"]))
    assert model.sizes[0].successes == 100
    assert "took 0 evaluations" in model.notes[-1]
    assert holds(model.budget(110, 0.5), np.log(2) * np.exp(11))


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (table([1, 2], [5, 6]), "successes at 3 sizes or more"),
        (table([9, 9, 9], [5, 6, 7], success=False), "no run succeeded, which gives only a bound"),
        (table([9, 9, 9], [5, 6, 7], status="stuck"), "all got stuck"),
        (table([0, 0, 0], [5, 6, 7]), "every success took 0"),
        (table([1, 2, 3], [5, 6, 7], solver=["a", "b", "a"]), r"several solvers \(a, b\)"),
        (table([1, 2, 3, 4], [5, 6, 7, 7], target=[1, 1, 1, 2]), "size 7 have targets 1 and 2"),
        (table([1, 2, 3], [5, 6, 7], objective=["psl", "psl", "energy"]), "mix the objectives"),
        ("runs.csv", "use read_runs"),
    ],
)
def test_names_why_it_cannot_fit(runs, cause):
    with pytest.raises(InputError, match=cause):
        fit_model(runs)


@pytest.mark.parametrize(
    ("question", "size", "amount", "cause"),
    [
        ("budget", 110, 95, "such as 0.95"),
        ("budget", 110, 1, "such as 0.95"),
        ("budget", 110, float("nan"), "such as 0.95"),
        ("budget", 0, 0.5, "size must be at least 1"),
        ("budget", 10**9, 0.5, "too far"),
        ("probability", 110, -1, "above 0"),
    ],
)
def test_names_why_it_cannot_answer(question, size, amount, cause):
    with pytest.raises(InputError, match=cause):
        getattr(fit_model(campaign()), question)(size, amount)


def test_validation_holds_promises_against_runs():
    runs = campaign(runs=1000)
    (check,) = fit_model(runs, range(100)).validate(runs).checks
    efforts = runs.table.query("size == 100")["evaluations"]
    assert (check.size, check.inside, check.empirical.value) == (100, True, pytest.approx(efforts.mean()))
    for budget in check.budgets:
        assert budget.achieved.value == pytest.approx(np.mean(efforts <= budget.predicted.assured))
        assert budget.as3d_achieved.value == pytest.approx(np.mean(efforts <= budget.as3d))


def test_a_backtest_does_not_see_the_size_it_predicts():
    runs = campaign(log_scales=SIZES / 10 + 2 * (SIZES == 100))
    checks = fit_model(runs).backtest().checks
    assert [check.size for check in checks if not check.inside] == [100]
    assert checks[-1].predicted.value == pytest.approx(fit_model(runs, range(100)).typical(100).value)


def test_success_beyond_the_limit_is_not_measured():
    runs = campaign(censored=0.3)
    (budget,) = fit_model(runs, range(100)).validate(runs, [100], [0.95]).checks[0].budgets
    assert (budget.achieved, budget.as3d_achieved, budget.empirical.value) == (None, None, np.inf)


def test_trend_curve_runs_through_the_measurements():
    curve = fit_model(campaign()).trend_curve(150)
    assert (curve.sizes[0], curve.sizes[-1], list(curve.observed)) == (10, 150, list(SIZES))
    assert curve.value == pytest.approx(np.exp(curve.sizes / 10), rel=0.2)
    assert curve.low[-1] < np.exp(15) < curve.high[-1]


def test_an_interval_that_says_nothing_is_a_bound_and_no_agreement():
    model = fit_model(campaign(runs=5, scatter=3), range(31))
    budget = model.budget(100, 0.95)
    assert (budget.high, budget.assured) == (np.inf, np.inf)
    assert "too few or too far" in budget.why_bound
    last = model.validate(campaign(runs=5), [100]).checks[0]
    assert (last.is_bound, last.inside) == (True, False)


@pytest.mark.parametrize(("share", "probability", "shots"), [(0.8, 0.95, 2), (0.8, 0.5, 1), (0.3, 0.95, 9)])
def test_the_time_to_solution_counts_whole_runs(share, probability, shots):
    sizes = np.repeat(range(10, 16), 2000)
    status = np.where(np.arange(len(sizes)) % 10 < 10 * share, "success", "stuck")
    budget = fit_model(table(np.full(len(sizes), 50), sizes, status=status)).budget(15, probability)
    assert [budget.value, budget.assured] == pytest.approx([50 * shots] * 2, rel=0.005)


def test_the_time_to_solution_is_extrapolated():
    sizes = np.repeat(SIZES, 1000)
    status = np.where(np.arange(len(sizes)) % 1000 < 500 * 2 ** (-sizes / 20), "success", "stuck")
    model = fit_model(table(np.full(len(sizes), 50), sizes, status=status))
    budget = model.budget(120, 0.99)
    assert holds(budget, 50 * np.log(0.01) / np.log1p(-1 / 128))
    assert model.probability(120, budget.value).restarted.value == pytest.approx(0.99, abs=1e-3)


@pytest.mark.parametrize(
    "effort",
    [lambda n: 200 + 3 * 1.1**n, lambda n: 30 * n + 0.02 * n**3, lambda n: 3 * np.exp(0.001 * n**2)],
    ids=["constant and exponential", "two powers", "faster than exponential"],
)
def test_a_trend_that_bends_is_followed(effort):
    model = fit_model(campaign(stats.norm(1, 0.02), np.log(effort(SIZES.astype(float))), runs=20))
    assert holds(model.budget(110, 0.5), effort(110))


def test_results_have_a_short_repr():
    model = fit_model(campaign(runs=20))
    results = (
        model,
        model.trend,
        model.distribution,
        model.forecast(110),
        model.trend_curve(),
        model.backtest(),
    )
    assert (
        max(len(repr(result)) for result in (*results, model.sizes[0], model.sizes[0].diagnostics("gamma")))
        < 300
    )
