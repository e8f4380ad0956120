"""Error rates on simulated runs. Run this file as a script for the fuller table in the manual."""

import sys

import numpy as np
import pandas as pd
import pytest

from labsreport.analysis import compare
from labsreport.runs import Runs

DESIGNS = {
    "100 runs": {},
    "10 runs": {"runs": 10},
    "10 runs, 40% cut off": {"runs": 10, "cutoffs": (0.92, 0.92)},
    "100 runs, 40% cut off": {"cutoffs": (0.92, 0.92)},
    "100 runs, unequal limits": {"cutoffs": (0.5, 3)},
    "100 runs, lognormal": {"sigma": 1.5},
    "5 sizes of 20 runs": {"sizes": 5, "runs": 20},
    "100 paired instances": {"paired": True},
    "100 paired instances, unequal limits": {"paired": True, "cutoffs": (0.5, 3)},
}


def simulate(rng, speedup, runs=100, sizes=1, cutoffs=(np.inf, np.inf), sigma=None, paired=False):
    """Solver a is `speedup` times as fast as b. Times are exponential unless `sigma` makes them lognormal."""
    shape = (2, sizes, runs)
    solver, size, run = np.indices(shape)
    times = rng.lognormal(0, sigma, shape) if sigma else rng.exponential(1, shape)
    times *= 2.0**size * np.where(solver, 1, 1 / speedup) * (rng.lognormal(0, 1, runs) if paired else 1)
    limits = np.array(cutoffs)[solver]
    columns = {
        "solver": np.array(["a", "b"])[solver],
        "size": size + 1,
        "instance": run * paired,
        "seconds": np.minimum(times, limits),
        "success": times <= limits,
    }
    return compare(Runs(pd.DataFrame({name: column.ravel() for name, column in columns.items()})))


def rates(design, speedup, trials):
    """How often there is a winner, how often it is a, and how often the interval holds the speed-up."""
    rng = np.random.default_rng(5)
    verdicts = [simulate(rng, speedup, **DESIGNS[design]).pair("a", "b") for _ in range(trials)]
    return np.mean(
        [
            (v.winner is not None, v.winner == "a", v.speedup.low <= speedup <= v.speedup.high)
            for v in verdicts
        ],
        axis=0,
    )


@pytest.mark.parametrize(
    "design", ["100 runs", "100 runs, unequal limits", "100 paired instances, unequal limits"]
)
def test_copies_of_one_solver_are_seldom_called_different(design):
    assert rates(design, 1, 150)[0] <= 0.09


def test_a_solver_twice_as_fast_is_found_at_100_runs():
    _, found, covered = rates("100 runs", 2, 100)
    assert found >= 0.94
    assert covered >= 0.88


if __name__ == "__main__":
    trials = int(sys.argv[1])
    for design in DESIGNS:
        _, found, covered = rates(design, 2, trials)
        print(f"| {design} | {rates(design, 1, trials)[0]:.1%} | {found:.1%} | {covered:.1%} |", flush=True)
