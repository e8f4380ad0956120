"""Calibrate `fit_model` on simulated campaigns whose truth is known. Prints a Markdown table.

python tests/calibration/study.py [CAMPAIGNS [SEED]]
"""

import itertools
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from labsreport.analysis import fit_model
from labsreport.analysis.distribution.families import FAMILIES
from labsreport.analysis.distribution.joint_fit import fit_jointly
from labsreport.analysis.distribution.likelihood import Pool
from labsreport.runs import Runs

SIZES, TARGET, PROBABILITY = np.arange(29, 44), 46, 0.95
TRENDS = {"exponential": lambda size: 0.35 * size, "polynomial": lambda size: 6 * np.log(size)}
LAWS = {"exponential": stats.expon(), "lognormal": stats.lognorm(1.0)}


class Case(NamedTuple):
    trend: str
    law: str
    censored: float
    scatter: float
    runs: int


class Outcome(NamedTuple):
    coverage: float  # of the true budget by the 95% interval
    width: float  # the mean width of that interval in the log, over that of a model told the true forms
    assured: float  # the true success rate of the assured budget
    plain: float  # and of the plain method's


CASES = [Case(*case) for case in itertools.product(TRENDS, LAWS, (0, 0.4), (0, 0.4), (20, 100))]


def simulate(rng, law, log_scales, sizes=SIZES, runs=100, censored=0.0, scatter=0.0):
    """Runs from `law`. Each size has its own limit, which cuts a share `censored` of runs on the trend."""
    own_scales = np.exp(log_scales + rng.normal(0, scatter, len(sizes)))
    effort = law.rvs((len(sizes), runs), random_state=rng) * own_scales[:, None]
    limits = (np.exp(log_scales) * law.isf(censored))[:, None]
    columns = {"evaluations": np.minimum(effort, limits).ravel(), "success": (effort < limits).ravel()}
    return Runs(pd.DataFrame({"size": np.repeat(sizes, runs), **columns}))


def oracle_width(model, case):
    """The classical random-effects prediction interval, given the family and the trend."""
    solved = [summary for summary in model.sizes if summary.successes]
    sizes = np.array([summary.size for summary in solved], float)
    fit = fit_jointly(FAMILIES[case.law], Pool([summary.solvable for summary in solved]), sizes)
    design = np.column_stack([np.ones(len(sizes)), TRENDS[case.trend](sizes)])

    def regress(between):
        weights = 1 / (fit.centre_variance + between)
        information = (design.T * weights) @ design
        residuals = fit.log_centre - design @ np.linalg.solve(
            information, design.T @ (weights * fit.log_centre)
        )
        return weights @ residuals**2 - np.log(weights).sum() + np.linalg.slogdet(information)[1], information

    between = optimize.minimize_scalar(lambda x: regress(x)[0], bounds=(0, 2), options={"xatol": 1e-4}).x
    row = np.array([1, TRENDS[case.trend](TARGET)])
    variance = between + row @ np.linalg.solve(regress(between)[1], row)
    if case.law == "lognormal":
        middle = np.exp(np.log(sizes).mean())
        variance += (
            stats.norm.ppf(PROBABILITY) * fit.shape(middle) + fit.lean
        ) ** 2 * fit.log_shape_variance(middle)
    return 2 * stats.t.ppf(0.975, len(sizes) - 2) * np.sqrt(variance)


def calibrate(case, campaigns, seed=1):
    rng = np.random.default_rng([seed, CASES.index(case)])
    law, trend, rows = LAWS[case.law], TRENDS[case.trend], []
    for _ in range(campaigns):
        model = fit_model(simulate(rng, law, trend(SIZES), SIZES, case.runs, case.censored, case.scatter))
        budget, plain = model.budget(TARGET, PROBABILITY), model.plain.budget(TARGET, PROBABILITY)
        scale = np.exp(trend(TARGET) + rng.normal(0, case.scatter))
        covered = budget.low <= scale * law.ppf(PROBABILITY) <= budget.high
        successes = law.cdf(np.array([budget.assured, plain]) / scale)
        rows.append((covered, np.log(budget.high / budget.low), oracle_width(model, case), *successes))
    coverage, width, oracle, assured, plain = np.mean(rows, axis=0)
    return Outcome(coverage, width / oracle, assured, plain)


def main(campaigns=500, seed=1):
    print("| trend | runs are | censored | scatter | runs a size | coverage | width | assured | plain |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for case in CASES:
        found = calibrate(case, campaigns, seed)
        print(
            f"| {case.trend} | {case.law} | {case.censored:.0%} | {case.scatter} | {case.runs} "
            f"| {found.coverage:.1%} | {found.width:.2f} | {found.assured:.1%} | {found.plain:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
