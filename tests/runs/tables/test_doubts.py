"""Each question is asked, each option that it names answers it, and ordinary tables raise none."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from labsreport.errors import InputError
from labsreport.runs import Runs, read_runs

TIMES = np.geomspace(1, 40, 24).round(3)
LATE = TIMES > 15
PAIRS = {"solver": ["a", "b"] * 12, "time": TIMES}


@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        ({"time": TIMES, "hit": ~LATE}, {"--column success=hit": 7, "--column ignore=hit": 0}),
        ({"time": TIMES, "why": np.where(LATE, "Timeout (wall)", "done")}, {"--column status=why": 7}),
        (
            {"time": TIMES, "status": "complete", "reply": np.where(LATE, "UNKNOWN", "SAT")},
            {"--column success=reply": 7},
        ),
        ({"time": TIMES.clip(max=15)}, {"--cutoff seconds=15": 7, "--cutoff inf": 0}),
        ({"time": np.where(LATE, 15 + TIMES / 1000, TIMES)}, {"--cutoff seconds=15.01 ": 7}),
        ({"time": TIMES, "status": np.where(LATE, "XY", "ok")}, {"--status XY=KIND": 7}),
        ({"time": TIMES, "exit_code": np.where(LATE, 10, 124)}, {"--status 10=KIND": 24}),
        ({"time (ms)": TIMES, "limit": 5000}, {"--unit limit=s": 0}),
        ({"time": TIMES, "target": 3, "gap": np.where(LATE, 3.5, 2.5)}, {"--column value=gap": 7}),
        ({"time": [*TIMES[1:], 40], "seed": [*range(23), 22]}, {"--repeats drop": 0, "--repeats keep": 0}),
        ({**PAIRS, "case": np.repeat(list("pqrstuvwxyzo"), 2)}, {"--column instance=case": 0}),
        (
            {**PAIRS, "instance": np.arange(24) // 4, "mode": list("xxyy") * 6},
            {"--column solver=solver+mode": 0},
        ),
    ],
)
def test_a_question_names_the_options_that_answer_it(cli, tmp_path, columns, answers):
    source, out = tmp_path / "a.csv", tmp_path / "a.json"
    pd.DataFrame(columns).to_csv(source, index=False)
    status, _, question = cli("export", source, "--out", out)
    assert (status, question.count("\n")) == (2, 1)
    for option, failures in answers.items():
        assert option in question
        assert cli("export", source, "--out", out, *shlex.split(option.replace("KIND", "error")))[0] == 0
        assert (~read_runs(out).table["success"]).sum() == failures


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["exponential", "steady", "close sizes", "uniform", "coarse"])
def test_ordinary_tables_raise_no_question(shape, seed):
    random = np.random.default_rng(seed)
    solver, size, _ = (axis.ravel() for axis in np.indices((2, 4, 25)))
    seconds = {
        "exponential": random.exponential(1.5**size),
        "steady": random.normal(1, 0.02, 200) * 2**size,
        "close sizes": random.normal(1, 0.003, 200) * (1 + size / 100) * (1 + solver),
        "uniform": random.random(200),
        "coarse": random.exponential(1.5**size / 100).round(2),
    }[shape]
    others = {
        "host": random.choice(list("pqr"), 200),
        "edges": size * 7,
        "language": np.take(["C", "R"], solver),
    }
    runs = Runs(pd.DataFrame({"solver": solver, "n": size + 1, "time": seconds, **others}))
    assert str(runs.column_roles[0]) == (
        "Columns of the table: solver, size from 'n', seconds from 'time'; "
        "ignored 'host', 'edges', 'language'."
    )


def test_a_pile_just_short_of_the_stated_limit_met_it():
    runs = Runs(pd.DataFrame({"time": np.where(LATE, 59.7 + TIMES / 1000, TIMES)}), cutoff=60)
    assert (runs.table["status"] == "limit").tolist() == LATE.tolist()


def test_the_longest_run_shows_the_unit_of_a_limit_and_a_bare_cutoff_is_not_guessed():
    table = pd.DataFrame({"time_ms": [250, 3000]})
    for limit in (3, 3000):
        assert Runs(table.assign(time_limit=limit)).table["success"].tolist() == [True, False]
    with pytest.raises(InputError, match="--cutoff seconds=3 "):
        Runs(table, cutoff=3000)
    assert Runs(table, cutoff=3).table["success"].tolist() == [True, False]


def test_an_unknown_unit_is_asked_about():
    table, columns = pd.DataFrame({"t (jiffies)": [20]}), {"seconds": "t (jiffies)"}
    with pytest.raises(InputError, match=re.escape("--unit 't (jiffies)=s'")):
        Runs(table, columns=columns)
    assert Runs(table, columns=columns, units={"t (jiffies)": "ms"}).table["seconds"][0] == 0.02


def test_the_column_that_meets_the_target_is_the_value():
    runs = Runs(pd.DataFrame({"time": [1, 2, 9], "peak": [3, 3, 4], "memory": [7, 8, 9], "target": 3}))
    assert (runs.column_roles[0].roles["value"], runs.table["success"].tolist()) == (
        "peak",
        [True, True, False],
    )


def test_usual_words_need_no_mapping():
    words = ["Converged", "true", "false(reach)", "SAT-VERIFIED", "timeout(cpu)", "TIME_LIMIT", "ERROR (2)"]
    statuses = Runs(pd.DataFrame({"time": range(1, 8), "status": words})).table["status"]
    assert statuses.tolist() == ["success"] * 4 + ["limit", "limit", "error"]
    with pytest.raises(InputError, match="'SAT-INCORRECT' is no status"):
        Runs(pd.DataFrame({"time": [1], "status": "SAT-INCORRECT"}))


def test_a_column_can_pair_the_runs_of_several_files(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text(f"case,{path.stem}_clock\nx,1\ny,2\nz,4\n")
    columns = {"seconds": ["a_clock", "b_clock"]}
    with pytest.raises(InputError, match="--column instance=case"):
        read_runs(paths, columns=columns)
    with pytest.raises(InputError, match="no table has a column"):
        read_runs(paths, columns=columns | {"instance": "name"})
    assert read_runs(paths, columns=columns | {"instance": "case"}).table["instance"].sum() == "xyzxyz"
