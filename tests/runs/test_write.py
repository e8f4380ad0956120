import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labsreport as lr
from labsreport.errors import InputError
from labsreport.runs import Runs, export, read_runs
from labsreport.runs.formats.spreadsheet import original_text, spreadsheet_text

NAMES = ["a_b & 50% $x$ <script>", "=1+1", "Škoda", "#1", "'=x", "../up", 'say "a,b"\n# c', "NA", "007"]
DESTINATIONS = ["runs.csv", "runs.json", "logs", "logs.zip"]


@pytest.fixture
def awkward():
    table = pd.DataFrame(
        {
            "solver": NAMES,
            "size": [9, 8, 9, 8, 9, 8, 9, 8, 9],
            "instance": NAMES[::-1],
            "seed": pd.array([2**64 - 1, None, *range(7)], "UInt64"),
            "status": ["success", "limit", "stuck", "error"] * 2 + ["success"],
            "value": [-3, 4, 5, None, 1, 2, 3, None, 0.1 + 0.2],
            "evaluations": [10, 20, 30, None, 1, 2**50, 7, 8, 9],
            "seconds": [1 / 3, 2e-7, 3, None, 5, 6, 7, 8, 1.234],
            "sequence": ["+-+", "-++", *["++-"] * 7],
        }
    )
    traces = pd.DataFrame(
        {"evaluations": [1, 10, 5], "seconds": [0, 0.3, 1e-7], "value": [8, -3, 4]}, [0, 0, 1]
    )
    return Runs(table, traces, problem="=p", notes=["A note."], record={"study": {"title": "Škoda"}})


def assert_same(back, runs, with_traces):
    pd.testing.assert_frame_equal(
        back.table.fillna(pd.NA),
        runs.table.fillna(pd.NA),
        check_dtype=False,
        check_exact=True,
        check_like=True,
    )
    assert (back.problem, back.maximise) == (runs.problem, runs.maximise)
    if with_traces:
        pd.testing.assert_frame_equal(back.traces, runs.traces, check_exact=True)
        assert (back.notes, back.record.get("study")) == (runs.notes, runs.record.get("study"))


@pytest.mark.parametrize("name", DESTINATIONS)
def test_awkward_runs_come_back(awkward, tmp_path, name):
    assert_same(read_runs(export(awkward, tmp_path / name)), awkward, name != "runs.csv")
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", DESTINATIONS)
def test_a_campaign_comes_back(tmp_path, name):
    lr.run_campaign([13, 20], runs=3, solvers=["saw", "descent"], store=tmp_path / "s.sqlite", workers=1)
    runs = read_runs(tmp_path / "s.sqlite")
    back = read_runs(export(runs, tmp_path / name))
    assert_same(back, runs, name != "runs.csv")
    pd.testing.assert_frame_equal(back.sizes, runs.sizes)


@pytest.mark.parametrize("name", DESTINATIONS)
def test_outside_logs_come_back(shared_data, tmp_path, name):
    runs = read_runs(shared_data / "runs/ioh-legacy")
    assert_same(read_runs(export(runs, tmp_path / name)), runs, name != "runs.csv")


def test_no_cell_is_a_formula_and_numbers_stay_numbers(awkward, tmp_path):
    with export(awkward, tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == ["-3.0"]


@given(st.text("'=+-@ \ta1#"))
def test_the_guard_comes_off_again(text):
    assert original_text(spreadsheet_text(text)) == text
    assert not spreadsheet_text(text).startswith(("=", "+", "-", "@", "\t"))


def inspected(folder):
    manager = pytest.importorskip("iohinspector").DataManager()
    manager.add_folder(str(folder))
    return pd.DataFrame(manager.load(monotonic=False, include_meta_data=True).to_dicts())


def test_iohinspector_finds_every_run(awkward, tmp_path):
    lines = inspected(export(awkward, tmp_path / "logs")).set_index("algorithm_name")
    assert set(lines.index) == set(NAMES)
    assert lines.loc["=1+1", ["evaluations", "raw_y"]].to_numpy().tolist() == [
        [1, 16],
        [5, 4],
        [20, 4],
    ]


def test_iohinspector_sees_the_hitting_times_of_a_plain_table(tmp_path):
    runs = Runs(pd.DataFrame({"n": 5, "evals": [30, 1, 100, 7], "solved": [1, 1, 0, 1]}))
    lines = inspected(export(runs, tmp_path / "logs"))
    assert lines[lines["raw_y"] == 1].set_index("run_id")["evaluations"].to_dict() == {1: 30, 2: 1, 4: 7}


@pytest.mark.parametrize("outcome", [{"solved": [1, 1, 0, 1]}, {"value": [3, 3, 5, 3], "target": 3}])
def test_iohinspectors_default_aggregation_gives_the_expected_running_time(tmp_path, outcome):
    iohinspector = pytest.importorskip("iohinspector")
    runs = Runs(pd.DataFrame({"n": 5, "evals": [30, 2, 100, 7], **outcome}))
    manager = iohinspector.DataManager()
    manager.add_folder(str(export(runs, tmp_path / "logs")))
    lines = manager.load(monotonic=True, include_meta_data=True)
    by_value = iohinspector.aggregate_running_time(lines, eval_max=100, return_as_pandas=False)
    assert by_value["ERT"][1] == pytest.approx(139 / 3)


def test_a_refused_export_harms_nothing(tmp_path):
    runs = Runs(pd.DataFrame({"n": [5], "time": [1]}))
    store, archive = tmp_path / "s.sqlite", tmp_path / "old.zip"
    lr.run_campaign([5], runs=1, store=store, workers=1)
    archive.write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, format, message in [
        (store, "csv", "is a store"),
        (tmp_path, None, "not an empty folder"),
        (archive, None, "count evaluations"),
        (tmp_path / "a.xlsx", None, "no format"),
    ]:
        with pytest.raises(InputError, match=message):
            export(runs, path, format)
    with pytest.raises(OSError, match="cannot write"):
        export(runs, archive / "a.csv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
