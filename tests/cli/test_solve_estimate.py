import json
import os
import re
import subprocess
import sys
from functools import partial

import pytest

from labsreport.cli import solve
from labsreport.search import estimate_solve


@pytest.fixture
def short_pilots(monkeypatch):
    monkeypatch.setattr(solve, "estimate_solve", partial(estimate_solve, seconds=0.3))


def test_an_estimate_has_an_interval_and_an_assured_time(cli):
    status, out, _ = cli("solve", 30, "--target", 3, "--estimate", "--max-seconds", 60, "--json")
    answer = json.loads(out)
    assert status == 0
    assert answer["low"] < answer["mean"] < answer["high"] < answer["assured"]
    assert answer["chance"] > 0.99
    _, out, _ = cli("solve", 30, "--target", 3, "--estimate")
    assert re.search("Expected time: .*95% interval .*assured ", out, re.DOTALL)


def test_a_target_without_a_solution_is_called_that(cli, short_pilots):
    _, out, _ = cli("solve", 100, "--target", 4, "--estimate", "--workers", 1)
    assert out.startswith("Target 4 probably has no solution")
    status, _, err = cli("solve", 60, "--target", 3, "--estimate")
    assert status == 2
    assert "has no solution" in err


def test_an_estimate_is_of_one_code_and_a_target(cli):
    assert "--estimate is for a single code" in cli("solve", 60, "--count", 2, "--estimate")[2]
    assert "give one" in cli("solve", 60, "--estimate")[2]


SHORT_STAGES = """
import sys
from labsreport.cli import main, solve_estimate
solve_estimate._PILOT_STAGES = [(0.1, 0.2)]
main(["solve", "100", "--target", "4", "--workers", "1"])
print(sorted({"pandas", "scipy", "matplotlib"} & set(sys.modules)))
"""


def test_a_terminal_shows_the_chance_by_now_and_loads_nothing_heavy():
    screen, terminal = pytest.importorskip("pty").openpty()
    with subprocess.Popen(
        [sys.executable, "-c", SHORT_STAGES], stdout=subprocess.PIPE, stderr=terminal
    ) as child:
        os.close(terminal)
        shown = b""
        try:
            while b"by now: <1%" not in shown and len(shown) < 10_000:
                shown += os.read(screen, 1000)
        finally:
            child.terminate()
        out = child.stdout.read()
    os.close(screen)
    assert shown.startswith(b"Target 4 probably has no solution")
    assert re.search(rb"best so far: \d+ after [\d.]+ s; chance of success by now: <1%", shown)
    assert out.splitlines()[-1] == b"[]"
