"""Calibrate `fit_model` on simulated campaigns whose truth is known. Prints a Markdown row a design.

python -m calibration.study [CAMPAIGNS [PATTERN]]     # in tests/
"""

import re
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.designs import HARD, PLAIN, efforts_to_success
from labsreport.analysis import fit_model
from labsreport.runs import Runs

PROBABILITY = 0.95
HEADER = "| design | coverage | assured | width | with restarts | only a bound |\n|---|--:|--:|--:|--:|--:|"


class Outcome(NamedTuple):
    coverage: float  # of the true budget by the 95% interval
    assured: float  # the true success rate of the assured budget, where there is one
    width: float  # of the interval in the log, likewise
    restarts: float
    bounds: float

    def row(self, name):
        return (
            f"| {name} | {self.coverage:.0%} | {self.assured:.1%} | {self.width:.2f} "
            f"| {self.restarts:.0%} | {self.bounds:.0%} |"
        )


def judge(budget, true_budget, achieved):
    """One prediction, as a row for `summarise`."""
    is_bound = budget.why_bound is not None
    width = np.nan if is_bound else np.log(budget.high / budget.low)
    covered = budget.low <= true_budget <= budget.high
    return covered, np.nan if is_bound else achieved, width, budget.restarts, is_bound


def summarise(rows):
    return Outcome(*pd.DataFrame(rows, dtype=float).mean())


def simulate(rng, law, log_scales, sizes, runs=100, censored=0.0, scatter=0.0):
    """Runs from `law`. Each size has its own limit, which cuts a share `censored` of runs on the trend."""
    own_scales = np.exp(log_scales + rng.normal(0, scatter, len(sizes)))
    effort = law.rvs((len(sizes), runs), random_state=rng) * own_scales[:, None]
    limits = (np.exp(log_scales) * law.isf(censored))[:, None]
    columns = {"evaluations": np.minimum(effort, limits).ravel(), "success": (effort < limits).ravel()}
    return Runs(pd.DataFrame({"size": np.repeat(sizes, runs), **columns}))


def calibrate(design, campaigns):
    """The truth comes from many further runs at the new size; if sizes scatter, with 20 draws of its luck."""
    rows, runs = [], round(5000 / (1 - design.stuck(design.target)))
    for campaign in range(campaigns):
        rng = np.random.default_rng([(PLAIN + HARD).index(design), campaign])
        budget = fit_model(design.campaign(rng)).budget(design.target, PROBABILITY)
        for _ in range(20 if design.scatter else 1):
            efforts = efforts_to_success(*design.draw(rng, design.target, runs), budget)
            true_budget = np.quantile(efforts, PROBABILITY, method="higher")
            rows.append(judge(budget, true_budget, np.mean(efforts <= budget.assured)))
    return summarise(rows)


def main(campaigns=100, pattern=""):
    print(HEADER)
    for design in HARD + PLAIN:
        if re.search(pattern, design.name):
            print(calibrate(design, int(campaigns)).row(design.name), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
