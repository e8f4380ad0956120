"""What the report and the command say of a comparison."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from labsreport import analysis, report
from labsreport.report.document import Table, pieces
from labsreport.report.results import Results
from labsreport.report.sections import benchmark, comparing, further_tests, verdict_text
from labsreport.runs import Runs
from simulated_solvers import timed_runs


def competition(names, instances=40, sizes=None):
    """Each solver is twice as slow as the one before, and a limit stops the slowest runs."""
    rng = np.random.default_rng(0)
    hardness = rng.lognormal(0, 1.5, instances)
    times = {name: hardness * 2**rank * rng.lognormal(0, 0.3, instances) for rank, name in enumerate(names)}
    table = timed_runs(times, cutoff=20, instance=range(instances)).table
    return Runs.from_typed(table.assign(size=np.resize(sizes or [0], len(table))))


def blocks_of(runs):
    results = Results(analysis.Groups(runs), runs)
    writers = comparing.verdict_section, benchmark.benchmark_section, further_tests.tests_section
    return [block for write in writers if (s := write(results)) for block in (*s.answers, *s.blocks)]


def words(blocks):
    texts = (getattr(block, "caption", block) for block in blocks)
    return " ".join(piece for text in texts for piece in pieces(text) if isinstance(piece, str))


def tables(blocks):
    return {block.name: block.data for block in blocks if isinstance(block, Table)}


def test_solvers_named_a_and_b_are_not_confused_and_no_size_is_named():
    blocks = blocks_of(competition(["B", "A"]))
    assert tables(blocks)["compare-pairs"][["solver", "verdict", "rival"]].to_numpy().tolist() == [
        ["B", "beats", "A"]
    ]
    assert "B beats A" in words(blocks)
    assert "size 0" not in words(blocks)


def test_winners_by_size_stand_in_one_table_and_wilcoxons_p_is_theirs():
    found = tables(blocks_of(competition(["a", "b"], 60, sizes=[10, 20, 30])))
    assert [name for name, data in found.items() if {"size", "winner"} <= set(data)] == ["compare-sizes"]
    assert found["wilcoxon-sizes"]["adjusted_p"].tolist() == found["compare-sizes"]["adjusted_p"].tolist()


def test_many_solvers_and_sizes_keep_the_tables_short():
    found = tables(blocks_of(competition(list("abcdefgh"), 60, sizes=list(range(1, 61)))))
    assert {name: len(data) for name, data in found.items()} == {
        "compare-pairs": 7,
        "scores": 9,
        "wilcoxon": 7,
    }


def test_dominance_without_a_win_is_explained():
    text = verdict_text.dominance_sentences(analysis.compare(timed_runs({"a": [1, 2], "b": [3, 4]})))
    assert text.startswith("a dominates b strictly.")
    assert "a does not beat b, since chance" in text


def test_a_win_against_the_dominance_is_explained():
    """b's times are those of a on the next instance and a little less, so it is far ahead on one only."""
    a = np.arange(1.0, 31)
    result = analysis.compare(timed_runs({"a": a, "b": np.roll(a, -1) - 0.1}, instance=range(30)))
    assert (result.winner, result.overall[0].dominant) == ("a", "b")
    assert "a beats b all the same, since" in verdict_text.dominance_sentences(result)


@pytest.mark.parametrize(
    ("plot", "compute", "lines"),
    [
        (report.plot_cactus, analysis.cactus, ["$a$", "b", "c", "virtual best"]),
        (report.plot_performance_profile, analysis.performance_profile, ["$a$", "b", "c"]),
        (report.plot_scores, analysis.solver_scores, ["virtual best"]),
        (report.plot_pairs, analysis.compare, ["beats"]),
    ],
)
def test_each_figure_names_what_it_draws(plot, compute, lines):
    ax = plot(compute(competition(["$a$", "b", "c"])), Figure().subplots())
    assert [label.replace("\\", "") for label in ax.get_legend_handles_labels()[1]] == lines


def test_the_scatter_plot_shows_every_instance_and_failures_beyond_the_rest():
    runs = competition(["a", "b"])
    ax = report.plot_pair_scatter(analysis.pair_scatter(runs, "a", "b"), Figure().subplots())
    solved, failed = (pd.DataFrame(line.get_xydata()) for line in ax.get_legend_handles_labels()[0])
    assert len(solved) + len(failed) == 40
    assert solved.max(axis=None) < failed.max(axis=1).min() < ax.get_ylim()[1]
