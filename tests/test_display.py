"""Every public result is short in a terminal, and a table in a notebook."""

import html
import re

import pytest

import labsreport as lr
from labsreport import analysis, search

NAME = "<b>saw</b>"
RESULTS = {
    "runs": lambda runs: runs,
    "solve": lambda runs: lr.solve(300, max_evaluations=1000),
    "estimate": lambda runs: search.estimate_solve(20, target=3),
    "best_known": lambda runs: lr.best_known(44),
    "model": lambda runs: lr.fit_model(runs, solver=NAME),
    "law": lambda runs: analysis.fit_law(runs, solver=NAME),
    "budget": lambda runs: lr.fit_model(runs, solver=NAME).budget(40, 0.9),
    "backtest": lambda runs: lr.fit_model(runs, solver=NAME).backtest(),
    "distribution": lambda runs: lr.fit_model(runs, solver=NAME).distribution,
    "curve": lambda runs: lr.fit_model(runs, solver=NAME).trend_curve(),
    "growth": lambda runs: lr.growth_rate(runs, NAME),
    "restarts": lambda runs: lr.restart_advice(runs, 33, NAME),
    "verdict": lambda runs: lr.compare(runs).overall[0],
    **{
        function.__name__: function
        for function in (
            lr.compare,
            analysis.cactus,
            analysis.classify,
            analysis.describe_runs,
            analysis.fairness,
            analysis.quality_distribution,
            analysis.quality_gaps,
            analysis.robustness,
            analysis.run_time_distribution,
            analysis.scaling_diagram,
            analysis.solver_scores,
            analysis.success_probability,
        )
    },
}


@pytest.fixture(scope="module")
def runs():
    return lr.run_campaign("29-35", runs=30, solvers=["saw", "tabu"], workers=1).renamed({"saw": NAME})


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_short_and_its_text_stays_text(runs, name):
    result = RESULTS[name](runs)
    view = result._repr_html_()
    assert len(repr(result)) < 600 and "object at 0x" not in repr(result) + view
    assert "<table" in view and len(view) < 30_000 and NAME not in view


def test_a_view_shows_the_numbers(runs):
    budget = RESULTS["budget"](runs)
    cells = html.unescape(re.sub("<.*?>", " ", budget._repr_html_())).split()
    assert float(cells[cells.index("assured") + 1]) == pytest.approx(budget.assured, rel=1e-3)
