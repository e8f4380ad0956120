"""Calibrate `growth_rate` and `compare_growth` on simulated campaigns in which sizes scatter.

python -m calibration.growth [CAMPAIGNS]     # in tests/
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from calibration.designs import Design, times
from labsreport.analysis import compare_growth, growth_rate

TRUE_RATE = np.exp(0.35)
DESIGNS = [
    (Design("12 sizes, scatter 0.4", scatter=0.4), "mean"),
    (Design("5 sizes, scatter 0.8", scatter=0.8, sizes=range(30, 39, 2)), "mean"),
    (Design("lognormal, σ = 1.5, scatter 0.3", stats.lognorm(1.5), scatter=0.3), "mean"),
    (Design("lognormal, σ = 1.5, scatter 0.3", stats.lognorm(1.5), scatter=0.3), "median"),
    (Design("10 runs, a third cut, scatter 0.4", scatter=0.4, runs=10, limit=times(1.1)), "mean"),
]


def calibrate_growth(design, statistic, campaigns):
    """How often the interval holds the true rate, and how often two equal solvers are said to differ."""
    rows = []
    for campaign in range(campaigns):
        rng = np.random.default_rng(campaign)
        one, other = design.campaign(rng), replace(design, runs=2 * design.runs).campaign(rng)
        table = pd.concat([one.table, other.table.assign(solver="other")], ignore_index=True)
        rate = growth_rate(one, statistic=statistic)
        test = compare_growth(one.with_tables(table, one.traces), "simulated", "other", statistic=statistic)
        rows.append((rate.low <= TRUE_RATE <= rate.high, test.differs))
    return np.mean(rows, axis=0)


if __name__ == "__main__":
    for design, statistic in DESIGNS:
        coverage, false_alarms = calibrate_growth(design, statistic, int([*sys.argv, 100][1]))
        print(f"| {design.name} | {statistic} | {coverage:.0%} | {false_alarms:.0%} |", flush=True)
