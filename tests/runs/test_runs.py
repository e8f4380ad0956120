import pandas as pd
import pytest

from labsreport.errors import InputError
from labsreport.runs import NO_SIZE, Runs, export, read_runs


@pytest.fixture
def runs():
    table = pd.DataFrame(
        {"solver": ["a", "<b>", "a", "<b>"], "instance": list("xxyy"), "evals": 50, "value": [3, 4, 9, 7]}
    )
    traces = pd.DataFrame({"evaluations": [1, 20, 5, 6, 30], "value": [4, 3, 4, 9, 7]}, [0, 0, 1, 2, 3])
    return Runs(table, traces, record={"solvers": {"a": {"version": 1}, "<b>": {"version": 2}}})


def test_typed_tables_are_taken_at_their_word_and_traces_wait():
    calls = []

    def traces():
        calls.append(1)
        return pd.DataFrame({"seconds": [0.5], "value": [7]}, [1])

    table = pd.DataFrame(
        {"solver": ["a", "b"], "size": 5, "status": "limit", "seconds": [9, 1], "n": 3, "limit": 2}
    )
    chosen = Runs.from_typed(table, traces).select("b").renamed({"b": "c"})
    assert chosen.table[["size", "status", "n", "limit"]].to_numpy().tolist() == [[5, "limit", 3, 2]]
    assert not calls
    assert chosen.traces[["solver", "value"]].reset_index().to_numpy().tolist() == [[0, "c", 7]]


def test_the_best_value_is_each_instances_own_and_its_time_comes_from_the_trace(runs):
    table = runs.with_target("best").table
    assert table["target"].tolist() == [3, 3, 7, 7]
    assert table["evaluations"].tolist() == [20, 50, 50, 30]
    assert table["status"].tolist() == ["success", "limit", "limit", "success"]


def test_select_by_instance(runs):
    assert runs.select(instances="y").traces["value"].to_dict() == {0: 9, 1: 7}
    with pytest.raises(InputError, match="the instances are x, y"):
        runs.select(instances=["z"])


def test_renaming_reaches_the_traces_and_the_record_and_never_pools(runs):
    swapped = runs.renamed({"a": "<b>", "<b>": "a"})
    assert (swapped.solvers, swapped.traces["solver"].iloc[0]) == (("<b>", "a"), "<b>")
    assert (swapped.record["solvers"]["a"], runs.record["solvers"]["a"]) == ({"version": 2}, {"version": 1})
    with pytest.raises(InputError, match="name of its own"):
        runs.renamed({"a": "<b>"})


def test_the_html_view_keeps_names_as_text(runs):
    assert "<b>" not in runs._repr_html_()
    assert runs._repr_html_().count("&lt;b&gt;") == 2


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_exports_keep_notes_runs_under_way_and_the_lack_of_sizes(tmp_path, name):
    table = pd.DataFrame(
        {"solver": "a", "size": NO_SIZE, "status": ["success", "limit", "limit"], "seconds": 2}
    )
    runs = Runs.from_typed(table.assign(under_way=[False, False, True], time=8), notes=["One, here.", "Two."])
    back = read_runs(export(runs, tmp_path / name))
    assert back.describe() == "3 runs of a; 1 failed (1 limit); 1 under way"
    assert (back.notes, back.has_sizes) == (runs.notes, False)
    pd.testing.assert_frame_equal(back.table, runs.table)
    if name == "a.csv":
        assert pd.read_csv(tmp_path / name)["size"].isna().all()
