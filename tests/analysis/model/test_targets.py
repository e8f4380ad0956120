"""Targets that step between sizes, and the count of solutions, with the published facts on LABS."""

import numpy as np
import pandas as pd
import pytest

import labsreport as lr
from labsreport.analysis import fit_model, fit_size_model
from labsreport.campaign import run_campaign
from labsreport.errors import InputError
from labsreport.runs import Runs
from labsreport.sequences import best_known


def labs_runs(lengths, objective="psl", target=None):
    """Effort is 1.5^L over the number of optimal classes."""
    sizes = np.repeat(lengths, 200)
    known = {length: best_known(int(length)) for length in lengths}
    means = [1.5**size / (known[size].classes or 1) for size in sizes]
    table = {
        "size": sizes,
        "evaluations": np.random.default_rng(1).exponential(means),
        "objective": objective,
        "target": target or [known[size].value(objective, False) for size in sizes],
    }
    return Runs(pd.DataFrame(table), problem="labs")


@pytest.fixture(scope="module")
def runs():
    return labs_runs(range(29, 57))


def test_the_number_of_classes_is_used_by_default(runs):
    model = fit_model(runs, range(29, 44))
    assert model.trend.chosen.parameters["log classes"] == pytest.approx(-1, abs=0.1)
    assert model.typical(46).value == pytest.approx(1.5**46, rel=0.2)
    assert fit_model(runs, range(29, 44), regressors=[]).trend.regressors == ()


def test_a_length_with_few_classes_has_a_wider_interval(runs):
    model = fit_model(runs, range(29, 44))
    few, many = (model.typical(44, {"classes": count}) for count in (1, 15))
    assert few.high / few.low > many.high / many.low


def test_an_outlier_with_many_classes_widens_every_interval(runs):
    table = runs.table.assign(
        evaluations=runs.table["evaluations"] / np.where(runs.table["size"] == 31, 100, 1)
    )
    model = fit_model(Runs(table, problem="labs"), range(29, 44))
    mean = model.typical(45)
    assert mean.low < 1.5**45 / 4 < mean.high < 1e4 * mean.low


def test_where_classes_are_not_known_the_size_alone_is_used():
    runs = labs_runs([49, 50, *range(52, 60)])
    assert fit_model(runs).trend.regressors == ("log classes",)
    assert fit_model(runs).budget(70, 0.9) == fit_model(runs, regressors=[]).budget(70, 0.9)


def test_another_optimal_psl_is_left_to_the_law(runs):
    model = fit_model(runs, range(29, 44))
    assert model.budget(60, 0.95) == model.law.budget(60, 0.95, target=4)
    assert model.law.train == model.train
    assert model.can_predict(51)
    validation = model.validate(runs, [48, 49])
    assert ([check.size for check in validation.checks], list(validation.skipped)) == ([48], [49])
    assert [forecast["size"] for forecast in model.calculator()["forecasts"]] == [*range(29, 49), 51]


def test_training_keeps_to_one_target(runs):
    assert fit_model(runs).train == (49, 50, 52, 53, 54, 55, 56)
    assert fit_model(runs, like=44).train == (*range(29, 49), 51)
    with pytest.raises(InputError, match=r"3 at 45–48; 4 at 49 and 50"):
        fit_size_model(runs, range(45, 51))
    assert fit_model(runs, range(45, 51)).train == tuple(range(45, 51))  # the law takes both


def test_a_fixed_target_holds_wherever_it_can_be_reached():
    model = fit_model(labs_runs(range(40, 48), target=4))
    assert (model.trend.regressors, model.can_predict(49), model.can_predict(120)) == ((), True, False)


def test_a_target_that_changes_at_every_size_is_part_of_the_trend():
    assert fit_model(labs_runs(range(29, 40), "energy")).can_predict(50)


def test_steps_are_seen_in_a_plain_table(runs):
    model = fit_model(Runs(runs.table), range(29, 44))
    with pytest.raises(InputError, match="size 49 have target 4"):
        model.budget(49, 0.95)


def test_real_runs_of_the_walk_are_predicted_three_lengths_on():
    runs = run_campaign(range(29, 42), runs=60, solvers=["saw"], workers=1)
    assert fit_model(runs, range(29, 39)).validate(runs).typical_miss < 1.5


@pytest.mark.parametrize("ask", [lr.fit_model, lr.growth_rate, lambda runs: lr.restart_advice(runs, 12)])
def test_the_end_of_a_fixed_budget_is_no_success(ask):
    sizes = np.repeat(range(10, 16), 12)
    table = pd.DataFrame({"size": sizes, "evaluations": 1000 * sizes, "value": np.arange(len(sizes)) % 5})
    with pytest.raises(lr.InsufficientData, match="no target"):
        ask(lr.Runs(table))


def test_a_lone_optimal_energy_may_be_far_off_the_trend():
    """Length 41 takes 2e8 evaluations (400 runs), ten times what the lengths below suggest."""
    model = lr.fit_model(run_campaign(range(29, 37), runs=20, objective="energy", workers=1))
    mean = model.typical(41)
    assert mean.value < 1e8 and mean.high > 2e8
