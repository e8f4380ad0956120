"""A small version of the study of verdicts. The bounds allow for the few replications."""

import pytest

from calibration import verdict_study as study


@pytest.mark.parametrize("design", ["100 runs, unequal limits", "100 paired instances, unequal limits"])
def test_copies_of_one_solver_are_seldom_called_different(design):
    assert study.rates(design, 1, 60)[0] <= 0.1


def test_a_solver_twice_as_fast_is_found_at_100_runs():
    _, found, covered = study.rates("100 runs", 2, 60)
    assert found >= 0.93
    assert covered >= 0.86


@pytest.mark.parametrize(
    "design",
    [
        (3, 1, (10, 10), "none"),
        (5, 0, (1, 20), "by instance"),
        (5, 1, (10, 10), "by solver"),
        (8, 0.5, (1, 20), "by solver"),
        (30, 1, (1, 1), "by solver"),
    ],
)
def test_luck_on_instances_makes_no_winner(design):
    false, _, covered = study.instance_rates(*design, 1, 400)
    assert false <= 0.07
    assert covered >= 0.92


def test_luck_makes_no_winner_at_any_size():
    assert study.any_size_rate(7, 1, (5, 5), "none", 200) <= 0.08


def test_ten_times_is_found_on_five_instances_and_limits_do_not_shrink_it():
    _, found, covered = study.instance_rates(5, 0.5, (10, 10), "by instance", 10, 300)
    assert found >= 0.9
    assert covered >= 0.92


@pytest.mark.parametrize("instances", [3, 8])
def test_the_intervals_of_a_mean_and_a_median_allow_for_instances(instances):
    assert study.sample_coverage(instances, 1, 20, 250).min() >= 0.9
