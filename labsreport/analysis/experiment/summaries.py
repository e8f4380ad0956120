"""Summaries with a row a solver: fairness, robustness, and the class of an algorithm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from labsreport.analysis.experiment.bench import Bench
from labsreport.analysis.experiment.gaps import GapScale, within
from labsreport.analysis.survival import Floats, Sample
from labsreport.errors import InputError
from labsreport.runs import Runs

STALL_P = 0.001


@dataclass(frozen=True, eq=False)
class Fairness:
    """`table`, a row a solver: mean `effort`, mean δ at the end (`final`) and at the `budgets` (`equal`).

    `unsolved` counts the runs that had no solution by the budget, and are left out of `equal`.
    """

    table: pd.DataFrame
    budgets: Mapping[int, float]
    variable: str
    scale: GapScale


@dataclass(frozen=True, eq=False)
class Robustness:
    """`table`, a row a solver, with means over instances.

    `mean_delta` and `mean_effort` are those of one run; `best_delta` and `total_effort` those of all runs
    of an instance together. `seed_spread` is the standard deviation of δ within an instance, and
    `instance_spread` that of the instances' means. `unsolved` counts the runs without a δ.
    """

    table: pd.DataFrame
    variable: str
    scale: GapScale


@dataclass(frozen=True, eq=False)
class Classification:
    """`table`, a row a solver: what it is stated to `guarantee`, and the `evidence` of its runs.

    Runs `reached` the goal (the target, or δ ≤ `alpha`), or were `stuck`, in `error`, or `cut` short. The
    evidence is "always" (all reached it), "plateau" (some ended without), "stall" (successes ceased long
    before the limit) or "open". `worst_delta` is the least α that every run reached.
    """

    table: pd.DataFrame
    alpha: float | None
    scale: GapScale | None


def fairness(runs: Runs, variable: str | None = None, budget: float | None = None) -> Fairness:
    """Each solver's quality at equal effort, and at the end of its runs, on instances that all ran."""
    bench = Bench(runs, variable)
    budgets = bench.equal_efforts(budget)
    if not budgets:
        raise InputError(f"quality at equal effort needs traces in {bench.variable} from every solver")
    runs_of = _per_run(bench, equal=bench.deltas(budgets))
    by_instance = runs_of.groupby(["solver", "instance"], sort=False).mean()
    table = by_instance.groupby("solver", sort=False).mean()
    table["unsolved"] = runs_of["equal"].isna().groupby(runs_of["solver"]).sum()
    return Fairness(table.reset_index(), budgets, bench.variable, bench.gaps.scale)


def robustness(runs: Runs, variable: str | None = None) -> Robustness:
    """How each solver's final δ varies over seeds and over the instances that all solvers ran.

    >>> table = pd.DataFrame({"size": 9, "seconds": [1, 3], "value": [10, 12]})
    >>> robustness(Runs(table)).table[["mean_delta", "mean_effort", "best_delta", "total_effort"]]
       mean_delta  mean_effort  best_delta  total_effort
    0         0.1          2.0         0.0           4.0
    """
    bench = Bench(runs, variable)
    runs_of = _per_run(bench)
    instances = runs_of.groupby(["solver", "instance"], sort=False).agg(
        seeds=("effort", "size"),
        mean_delta=("final", "mean"),
        mean_effort=("effort", "mean"),
        best_delta=("final", "min"),
        total_effort=("effort", "sum"),
        seed_spread=("final", "std"),
    )
    by_solver = instances.groupby("solver", sort=False)
    table = by_solver.mean().assign(
        instance_spread=by_solver["mean_delta"].std(),
        instances=by_solver.size(),
        unsolved=runs_of["final"].isna().groupby(runs_of["solver"]).sum(),
    )
    return Robustness(table.reset_index(), bench.variable, bench.gaps.scale)


def classify(runs: Runs, alpha: float | None = None) -> Classification:
    """What each solver guarantees, where the record says, and what its runs show. Runs cannot prove a class.

    >>> table = pd.DataFrame({"size": 9, "seconds": 1, "status": ["success", "stuck"]})
    >>> classify(Runs(table)).table[["reached", "stuck", "evidence"]]
       reached  stuck evidence
    0        1      1  plateau
    """
    if alpha is not None and not (isinstance(alpha, Real) and 0 <= float(alpha) < math.inf):
        raise InputError(f"alpha must be a finite number of at least 0, not {alpha!r}")
    bench = Bench(runs)
    status, sample = bench.table["status"].to_numpy(), bench.sample
    has_values = alpha is not None or bool(np.isfinite(bench.table["value"][status != "error"]).any())
    if alpha is None and has_values and bench.success_is_arbitrary:
        alpha = 0.0
    if alpha is not None:
        reached = within(bench.gaps.final, alpha)
        spent = np.where(reached, bench.progress.effort_to(alpha), sample.spent)
        sample = Sample(spent, reached, sample.never & ~reached)
    rows = []
    for solver in bench.solvers if alpha is None else bench.valued:
        cells = [cell for (name, _), cell in bench.rows.items() if name == solver]
        own = np.concatenate(cells)
        missed = status[own][~sample.success[own]]
        stuck, error = int((missed == "stuck").sum()), int((missed == "error").sum())
        stalls = min(_chance_of_silence(sample[cell]) for cell in cells) * len(cells) < STALL_P
        evidence = "plateau" if stuck + error else "stall" if stalls else "open" if len(missed) else "always"
        rows.append(
            {
                "solver": solver,
                "guarantee": runs.record.get("solvers", {}).get(solver, {}).get("guarantee") or None,
                "runs": len(own),
                "reached": len(own) - len(missed),
                "stuck": stuck,
                "error": error,
                "cut": len(missed) - stuck - error,
                "worst_delta": bench.gaps.final[own].max()
                if has_values and solver in bench.valued
                else np.nan,
                "evidence": evidence,
            }
        )
    return Classification(pd.DataFrame(rows), alpha, bench.gaps.scale if has_values else None)


def _per_run(bench: Bench, **deltas: Floats) -> pd.DataFrame:
    """Effort and δ (NaN without a solution) on the instances that all solvers with values ran."""
    finite = {
        name: np.where(np.isinf(x), np.nan, x) for name, x in {"final": bench.gaps.final, **deltas}.items()
    }
    runs = pd.DataFrame(
        {"solver": bench.table["solver"], "instance": bench.instance, "effort": bench.sample.spent, **finite}
    )
    runs = runs[runs["solver"].isin(bench.valued)]
    runs = runs[runs.groupby("instance")["solver"].transform("nunique") == len(bench.valued)]
    if runs.empty:
        raise InputError("no instance was run by every solver")
    return runs


def _chance_of_silence(sample: Sample) -> float:
    """The chance that all successes come this early, if each unit of effort is as likely to succeed."""
    limits = sample.spent[~sample.success & ~sample.never]
    if not sample.successes or len(limits) < 3:  # a run or two may only have met a busy machine
        return 1.0
    last, limit = sample.spent[sample.success].max(), limits.min()
    if limit <= 2 * last:
        return 1.0
    return float(
        (np.minimum(sample.spent, last).sum() / np.minimum(sample.spent, limit).sum()) ** sample.successes
    )
