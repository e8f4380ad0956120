import subprocess
import sys

import numpy as np
import pytest

import labsreport as lr
from labsreport.search import SOLVERS
from speed_cases import CASES


@pytest.mark.parametrize("case", CASES, ids=str)
def test_time_to_target(benchmark, case):
    """The same seeds in every round, so that saved runs compare like with like."""
    assert benchmark(lambda: all(lr.solve(**case.arguments, seed=seed).success for seed in range(3)))


@pytest.mark.parametrize("length", [64, 65, 128, 129, 640])
def test_walk_steps(benchmark, kernel, length):
    assert benchmark(lr.solve, length, target=0, solver="saw", max_evaluations=20_000 * length).evaluations


@pytest.mark.parametrize("length", [1024, 10_240])
def test_screen_steps(benchmark, kernel, length):
    assert benchmark(lr.solve, length, target=0, solver="screen", max_evaluations=4000).evaluations


@pytest.mark.parametrize("solver", [name for name in SOLVERS if name != "portfolio"])
def test_solver(benchmark, solver):
    assert benchmark(lr.solve, 50, target=0, solver=solver, max_evaluations=50_000).evaluations


@pytest.mark.parametrize("shape", [(64,), (640,), (10**6,), (100_000, 64), (10_000, 640)], ids=str)
@pytest.mark.parametrize("measure", ["psl", "energy", "merit_factor", "autocorrelation"])
def test_measure(benchmark, measure, shape):
    sequences = np.random.default_rng(1).choice(np.int8([1, -1]), shape)
    assert np.all(np.isfinite(benchmark(getattr(lr, measure), sequences)))


@pytest.mark.parametrize("length", [64, 65_536])
def test_best_code(benchmark, length):
    assert len(benchmark(lr.best_code, length)) == length


def test_best_known(benchmark):
    assert benchmark(lr.best_known, 44).psl == 3


@pytest.mark.parametrize(
    "words", ["--help", "best 64", "best 65536", "solve 44 --target 3", "solve 4400 --target 52"]
)
def test_command(benchmark, words):
    command = [sys.executable, "-m", "labsreport", *words.split()]
    assert benchmark(subprocess.run, command, capture_output=True, check=True).stdout
