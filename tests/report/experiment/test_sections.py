import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure as Sheet

from labsreport.analysis import experiment
from labsreport.report import experiment as figures
from labsreport.report.document import Figure, Table, pieces
from labsreport.report.experiment import experiment_sections
from labsreport.runs import Runs, read_runs
from simulated_solvers import timed_runs, traced_runs


def words(part):
    """Everything that a reader sees, figures apart."""
    texts = [*part.findings, *part.omissions]
    for block in (block for section in part.sections for block in section.blocks):
        texts.append(block.caption if isinstance(block, Table | Figure) else block)
        if isinstance(block, Table):
            texts += [cell for column in block.columns for cell in column.cells(block.data)]
    return "\n".join("".join(p for p in pieces(text) if isinstance(p, str)) for text in texts)


def draw_all(part):
    for block in (block for section in part.sections for block in section.blocks):
        if isinstance(block, Figure):
            block.draw(*Sheet().subplots(*block.grid, squeeze=False).flat)


def test_full_runs_support_every_section():
    part = experiment_sections(traced_runs(5, 6))
    assert (len(part.sections), list(part.omissions)) == (15, [])
    assert "solver-0 beats each of the 4 other solvers" in part.findings[0]
    assert not re.search("sequence|PSL|length", words(part))
    draw_all(part)


def test_bare_times_get_a_line_for_what_is_missing():
    part = experiment_sections(timed_runs({"a": [1, 2, 3]}))
    assert [section.title for section in part.sections] == [
        "Descriptive statistics",
        "Run-time distribution",
        "Classification",
    ]
    reasons = [line.split(": ")[1] for line in part.omissions]
    assert reasons == [
        "the runs are of one solver.",
        "it needs successes at three or more sizes.",
        "the runs have no values.",
        "the runs have no traces of their improvements.",
    ]


def test_nothing_is_significant_when_nobody_succeeded():
    text = words(experiment_sections(timed_runs({"a": [9] * 30, "b": [9] * 30}, cutoff=1)))
    assert "there is no verdict" in text
    assert not re.search("beats|wins|p [=<]", text)


def test_an_optimum_of_zero_is_labelled_absolute():
    runs = Runs(pd.DataFrame({"size": 9, "seconds": 1, "value": [0, 2, 5]}))
    assert "absolute difference δ = value − best" in words(experiment_sections(runs))
    ax = figures.plot_distribution(experiment.quality_distribution(runs), Sheet().subplots())
    assert ax.get_xlabel() == "Absolute difference δ"


def test_a_winner_with_the_worse_mean_is_said_to_have_it():
    text = words(experiment_sections(timed_runs({"a": [1] * 19 + [1000], "b": [2] * 20})))
    assert re.search(r"a beats b .* but its speed-up in effort per success is only 0\.039", text)


def test_fixed_budget_runs_are_reported_on_quality():
    runs = traced_runs(2, 1)
    table = runs.table.assign(target=5, best_known=5, success=False, status="limit", seconds=0.002)
    text = words(experiment_sections(Runs(table, runs.traces)))
    assert "No run reached a target, so there is no verdict on time." in text
    assert "no run has δ = 0, and the median δ is 100%" in text


def test_the_order_of_rows_changes_no_word():
    runs = traced_runs(3, 3)
    table = runs.table.sample(frac=1, random_state=0).sort_values("solver", kind="stable")
    assert words(experiment_sections(Runs(table, runs.traces))) == words(experiment_sections(runs))


@pytest.mark.parametrize(
    ("path", "target", "phrase"),
    [
        ("walksat.csv", None, "suggests polynomial growth"),
        ("ioh-current", "size", "13/15"),
        ("ioh-legacy", {16: 32, 100: 180}, "44,400"),
    ],
)
def test_real_files(shared_data, path, target, phrase):
    assert phrase in words(experiment_sections(read_runs(shared_data / "runs" / path, target=target)))


ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "solver": st.sampled_from(["a", "b", "$x$"]),
            "size": st.integers(1, 4),
            "instance": st.sampled_from(["x", "y"]),
            "seconds": st.sampled_from([0, 1, 1, 2.5, 1e6]),
            "value": st.sampled_from([np.nan, -1, 0, 3, 4]),
            "status": st.sampled_from(["success", "success", "limit", "stuck", "error"]),
        }
    ),
    min_size=1,
    max_size=30,
)


@settings(max_examples=25)
@given(ROWS, st.booleans(), st.booleans())
def test_odd_runs_give_no_crash_and_no_nan(rows, traced, maximise):
    table = pd.DataFrame(rows)
    traces = table[["seconds", "value"]].dropna().eval("seconds = seconds / 2") if traced else None
    part = experiment_sections(Runs(table, traces, maximise=maximise))
    assert not re.search(r"\b(nan|inf|None|NA)\b", words(part))
    draw_all(part)


def test_figures_draw_the_results_on_the_users_axes():
    runs = traced_runs(2, 4)
    probability, ax = experiment.success_probability(runs), Sheet().subplots()
    assert figures.plot_qrtd(probability, ax, "solver-1", alphas=[0.2]) is ax
    efforts, shares = ax.lines[0].get_data()
    assert list(shares) == [probability.of("solver-1").probability(0.2, effort) for effort in efforts]

    ax = figures.plot_scaling(experiment.scaling_diagram(runs), Sheet().subplots(), "log-log")
    solver = runs.select("solver-0").table.groupby("size")
    assert list(ax.lines[0].get_ydata()) == pytest.approx(
        list(solver["seconds"].sum() / solver["success"].sum())
    )
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
