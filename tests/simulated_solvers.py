"""Simulated runs whose truth is known, for the tests of the experimental analysis."""

import numpy as np
import pandas as pd

from labsreport.runs import Runs


def timed_runs(times, size=20, cutoff=None, **columns):
    """Runs from {solver: seconds}; a run that would take longer than `cutoff` is stopped there."""
    table = pd.concat(
        [pd.DataFrame({"solver": name, "size": size, "seconds": t, **columns}) for name, t in times.items()]
    )
    if cutoff is not None:
        table = table.assign(success=table["seconds"] <= cutoff, seconds=table["seconds"].clip(upper=cutoff))
    return Runs(table)


def traced_runs(solvers=3, sizes=4, runs=30, steps=8, seed=0):
    """Each solver is slower than the one before. Runs step down towards 10, unless a limit stops them."""
    rng = np.random.default_rng(seed)
    solver, size, _ = (axis.ravel() for axis in np.indices((solvers, sizes, runs)))
    mean = 1e3 * 1.4**size * 1.5**solver
    waits = rng.exponential(mean[:, None] * 0.35 ** np.arange(steps)[::-1])
    evaluations = np.ceil(waits).cumsum(axis=1)
    evaluations += 1 - evaluations[:, :1]
    limit = np.round(2e4 * 1.4**size)
    values = np.broadcast_to(10.0 + np.arange(steps)[::-1], evaluations.shape)
    in_time = evaluations <= limit[:, None]
    spent = np.minimum(evaluations[:, -1], limit)
    table = pd.DataFrame(
        {
            "solver": np.array([f"solver-{number}" for number in range(solvers)])[solver],
            "size": 20 + size,
            "target": 10,
            "value": np.where(in_time, values, np.inf).min(axis=1),
            "success": in_time[:, -1],
            "evaluations": spent,
            "seconds": spent * 1e-7,
        }
    )
    traces = pd.DataFrame(
        {"evaluations": evaluations[in_time], "value": values[in_time]}, np.nonzero(in_time)[0]
    )
    return Runs(table, traces.assign(seconds=traces["evaluations"] * 1e-7))
