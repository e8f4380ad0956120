import json
import signal
import subprocess
import sys
import time

import pytest

import labsreport as lr


def test_solve_prints_a_checked_sequence_in_any_notation(cli):
    status, out, _ = cli("solve", 41, "--target", 3, "--notation", "hex-left", "--json")
    answer = json.loads(out)
    assert (status, answer["success"]) == (0, True)
    assert lr.psl(lr.parse_sequence(answer["sequence"], "hex-left", 41)) == answer["psl"] == 3


def test_solve_takes_every_kind_of_search(cli):
    _, out, _ = cli(
        "solve", 27, "--objective", "energy", "--skew", "--prefix", "--+", "--max-evaluations", "1e5"
    )
    assert out.startswith("--+")
    _, out, _ = cli("solve", 5, "--start", "-+---", "--max-evaluations", 1)
    assert out.splitlines()[:2] == ["-+---", "PSL 1 (optimal), energy 2, merit factor 6.2500"]


def test_solve_says_when_it_chose_the_limit(cli):
    assert "up to 10 s" in cli("solve", 13)[2]
    assert cli("solve", 13, "--target", 1)[2] == ""


def test_a_missed_target_is_said(cli):
    assert (
        "stopped at the limit, short of target 3"
        in cli("solve", 51, "--target", 3, "--max-evaluations", 99)[1]
    )


def test_a_better_sequence_in_the_file_is_kept(cli, tmp_path):
    path = tmp_path / "best.txt"
    cli("solve", 44, "--target", 3, "--out", path)
    saved = path.read_text()
    _, _, err = cli("solve", 44, "--max-evaluations", 1, "--out", path)
    assert path.read_text() == saved
    assert "keeps its sequence" in err
    assert cli("solve", 44, "--start", path, "--max-evaluations", 1)[1].startswith(saved)


def test_another_file_is_not_overwritten(cli, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("my notes\n")
    status, _, err = cli("solve", 20, "--out", path)
    assert (status, path.read_text(), err.count("\n")) == (2, "my notes\n", 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_the_best_so_far(tmp_path, number):
    path = tmp_path / "best.txt"
    command = [sys.executable, "-m", "labsreport", "solve", "300", "--target", "5", "--out", path, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        out, err = process.communicate(timeout=60)
    answer = json.loads(out)
    assert (process.returncode, err, answer["status"]) == (0, "", "interrupted")
    assert lr.psl(lr.parse_sequence(path.read_text())) == answer["psl"]


@pytest.mark.parametrize(
    "words",
    [
        ("solve", 1),
        ("solve", "x"),
        ("solve", 20, "--target", 1),
        ("solve", 20, "--skew"),
        ("frobnicate",),
        (),
    ],
)
def test_a_mistake_gets_one_line(cli, words):
    status, out, err = cli(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
