import csv
import json
import subprocess
import sys

import pytest


def test_barker_13(cli):
    status, out, _ = cli("eval", "1F35", "--length", 13, "--json")
    result = json.loads(out)
    assert (status, result["psl"], result["energy"], result["skew_symmetric"]) == (0, 1, 6, True)
    assert result["psl_db"] == pytest.approx(-22.28, abs=0.005)
    assert result["merit_factor"] == result["best_known"]["merit_factor"] == pytest.approx(169 / 12)
    assert "1 (-22.28 dB)     best known 1, proved optimal" in cli("eval", "1F35", "--length", 13)[1]


@pytest.mark.parametrize(
    "words", [["--+-"], ["-+--"], ["-1,-1,1,-1"], ["-1", "-1", "1", "-1"], ["-", "-", "+", "-"], ["+−++"]]
)
def test_equivalent_sequences_share_a_canonical_form_however_typed(cli, words):
    expected = json.loads(cli("eval", "++-+", "--json")[1])["canonical"]
    assert json.loads(cli("eval", *words, "--json")[1])["canonical"] == expected


def test_a_length_with_no_published_value(cli):
    assert "no published value" in cli("eval", "+-" * 700)[1]


def test_the_published_table(cli, shared_data):
    path = shared_data / "sequences.csv"
    with path.open() as file:
        expected = [(int(row["psl"]), int(row["energy"])) for row in csv.DictReader(file)]
    assert [(each["psl"], each["energy"]) for each in json.loads(cli("eval", path, "--json")[1])] == expected
    assert len(cli("eval", path)[1].splitlines()) == 1 + len(expected)


def test_plot(cli, tmp_path):
    assert cli("eval", "+++--+-", "--plot", tmp_path / "a.png")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["1111"], "--notation"),
        (["codes.txt"], "no file"),
        (["+"], "at least"),
        (["++-", "--plot", "a.doc"], ".png"),
    ],
)
def test_mistakes_get_one_line(cli, words, message):
    status, out, err = cli("eval", *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_no_heavy_library_is_loaded():
    code = "import sys; from labsreport.cli import main; main(['eval', '++-+']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numpy" in loaded
    assert not {"pandas", "scipy", "matplotlib"} & set(loaded)
