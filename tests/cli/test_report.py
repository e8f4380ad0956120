import json
from pathlib import Path

import pytest


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("n,time\n10,0.5\n")
    return path


def test_report_lists_its_files(cli, table, tmp_path):
    status, out, _ = cli("report", table, "--out", tmp_path, "--no-pdf", "--json")
    files = json.loads(out)
    assert (status, files["pdf"], table.read_text()) == (0, None, "n,time\n10,0.5\n")
    assert all(Path(path).is_file() for path in [files["html"], files["tex"], *files["tables"]])


def test_report_says_why_there_is_no_pdf(cli, table, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, out, err = cli("report", table, "--out", tmp_path / "new/folder")
    assert (status, [Path(line).name for line in out.splitlines()]) == (0, ["report.html", "report.tex"])
    assert "pdflatex is not installed" in err


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("runs.csv", [], "is a file"),
        ("runs.csv/below", [], "is a file"),
        ("r", ["--train", "1-5"], "choose from 10"),
    ],
)
def test_mistakes_get_one_line(cli, table, tmp_path, out, options, message):
    status, printed, err = cli("report", table, "--out", tmp_path / out, *options)
    assert (status, printed, list(tmp_path.iterdir())) == (2, "", [table])
    assert message in err.splitlines()[-1]
