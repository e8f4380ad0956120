"""Each statistic has one value, wherever in a report it stands."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import labsreport as lr
from labsreport.analysis import groups
from labsreport.report.build import build_document
from labsreport.wording import lowered, number
from report_helpers import document_text, exponential_table
from simulated_solvers import traced_runs


def table_of(kind, count=40):
    table = exponential_table(range(10, 18), count).drop(columns="seconds").assign(status="success")
    if kind == "censored":  # the median is out of reach at the largest sizes
        cut = table["evaluations"] > 25_000
        return table.assign(
            status=np.where(cut, "limit", "success"), evaluations=table["evaluations"].clip(upper=25_000)
        )
    if kind == "stuck":
        return table.assign(status=["success", "stuck"] * 4 * count)
    return table.assign(instance=["a", "b", "c", "d"] * 2 * count) if kind == "instances" else table


@pytest.fixture(scope="module", params=["complete", "censored", "stuck", "instances"])
def report(request):
    runs = lr.Runs(table_of(request.param))
    document = build_document(runs, range(10, 15), [15, 16, 17])
    return runs, {table.name: table for table in document.tables}, document_text(document)


def column(table, key):
    return table.data.drop_duplicates("size").set_index("size")[key]


def printed(table, heading):
    cells = next(
        cells for each, cells in zip(table.columns, table.cells, strict=True) if each.heading == heading
    )
    return dict(zip(table.data["size"], cells, strict=True))


def test_the_effort_per_success(report):
    runs, tables, text = report
    by_size = runs.table.groupby("size")
    truth = by_size["evaluations"].sum() / by_size["success"].sum()
    assert column(tables["time-statistics"], "mean").tolist() == pytest.approx(truth.tolist())
    assert column(tables["by-size"], "mean_evaluations").tolist() == pytest.approx(truth.tolist())
    assert column(tables["as3d-by-size"], "mean").tolist() == pytest.approx(truth.tolist())
    assert column(tables["as3d-by-size"], "lambda").tolist() == pytest.approx((1 / truth).tolist())
    for end in ("", "_low", "_high"):
        held_out = column(tables["as3d-rates"], f"empirical{end}")
        assert held_out.tolist() == column(tables["as3d-by-size"], f"lambda{end}")[held_out.index].tolist()
    if "planning-cores" in tables and "predicted mean" not in str(tables["planning-cores"].caption):
        assert np.isclose(tables["planning-cores"].data["expected"][0], truth).any()
    measured = tables["model-backtest"].data.set_index("size")
    statistic = "mean" if "The backtest of the mean" in text else "median"
    for end in ("", "_low", "_high"):
        assert measured[f"measured{end}"].equals(
            column(tables["as3d-by-size"], statistic + end)[measured.index]
        )


@pytest.mark.parametrize(
    ("kind", "count"),
    [("complete", 40), ("complete", 100), ("censored", 2000), ("stuck", 200), ("instances", 100)],
)
def test_the_mean_on_one_core_is_the_measured_one_or_is_called_predicted(kind, count):
    runs = lr.Runs(table_of(kind, count))
    document = build_document(runs, sections=["restarts"])
    one_core = next(each for each in document.tables if each.name == "planning-cores").data["expected"][0]
    largest = runs.table.query("size == 17")
    measured = largest["evaluations"].sum() / largest["success"].sum()
    is_predicted = "The predicted mean" in document_text(document)
    assert is_predicted == (count < 100)
    assert one_core == pytest.approx(measured, rel=0.3 if is_predicted else 1e-9)


def test_the_predicted_rate_is_of_the_same_thing_as_the_measured_one(report):
    rates = report[1]["as3d-rates"].data
    assert np.exp(np.log(rates["predicted"] / rates["empirical"]).mean()) == pytest.approx(1, abs=0.35)


def test_the_first_page_gives_the_form_of_growth_that_the_budgets_follow():
    sizes = np.repeat(range(50, 501, 50), 10)
    seconds = np.random.default_rng(3).lognormal(2.5 * np.log(sizes), 1.5)
    document = build_document(lr.Runs(pd.DataFrame({"size": sizes, "seconds": seconds})))
    budgets = column(next(each for each in document.tables if each.name == "planning-budgets"), "budget")
    text = document_text(document)
    degree = float(text.partition("grows as the size to the power ")[2].split()[0])
    assert degree == pytest.approx(np.log(budgets[600] / budgets[550]) / np.log(600 / 550), rel=0.25)
    assert "Exponential growth is less probable, but is not ruled out." in text


def test_the_median_and_its_bound(report):
    runs, tables, _ = report
    described, by_size = tables["time-statistics"], tables["as3d-by-size"]
    assert column(described, "median").equals(column(by_size, "median"))
    beyond = np.isinf(column(described, "median"))
    assert (
        column(described, "known_until")[beyond].tolist()
        == column(by_size, "median_exceeds")[beyond].tolist()
    )
    if runs.table["status"].eq("limit").any():
        bounds = printed(described, "Median")[17], printed(tables["as3d-budgets"], "Measured")[17]
        assert set(bounds) <= {">25,000", ">2.50\xa0×\xa010⁴"}


def test_the_budget_of_the_first_page_is_the_models(report):
    runs, tables, text = report
    if "planning-budgets" in tables:
        assured = column(tables["planning-budgets"], "assured")[18]
        assert assured == lr.fit_model(runs, range(10, 15)).budget(18, 0.95).assured
        shown = lowered(number(assured)).replace("\xa0", " ")
        assert shown in text.partition("Prediction methods")[0]
    else:
        assert runs.table["status"].eq("stuck").any()


def test_the_median_time_to_the_target_is_the_same_by_level_and_by_success():
    runs = traced_runs(3, 1, runs=9)
    table = runs.table.copy()
    table.loc[0, ["status", "success", "seconds", "evaluations", "value"]] = "limit", False, 1e-7, 1, 17
    traces = runs.traces[(runs.traces.index != 0) | (runs.traces["evaluations"] == 1)]
    tables = {
        each.name: each.data
        for each in build_document(runs.with_tables(table, traces), sections=["times", "progress"]).tables
    }
    assert np.isfinite(tables["qrtd"]["alpha=0"][0])
    assert tables["qrtd"]["alpha=0"].tolist() == tables["time-statistics"]["median"].tolist()


def test_the_gaps_are_computed_once(monkeypatch):
    calls, gaps = Counter(), groups.quality_gaps
    monkeypatch.setattr(groups, "quality_gaps", lambda runs: calls.update("x") or gaps(runs))
    build_document(traced_runs(3, 2, runs=6), sections=["all"])
    assert calls["x"] == 1


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"objective": ["psl", "energy"]}, "mix the objectives"),
        ({"skew": [True, False]}, "differ in their skew"),
    ],
)
@pytest.mark.parametrize("analyse", [build_document, lr.compare, lambda runs: lr.fit_model(runs, solver="a")])
def test_runs_that_may_not_be_pooled_are_refused_by_all_alike(columns, message, analyse):
    table = pd.concat([exponential_table(runs=2, solver=name) for name in "ab"]).assign(objective="psl")
    runs = lr.Runs.from_typed(
        table.assign(status="success", **{key: values * 16 for key, values in columns.items()}),
        problem="labs",
    )
    with pytest.raises(lr.InputError, match=message):
        analyse(runs)
