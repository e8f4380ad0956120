"""Judge `restart_advice` on simulated campaigns whose truth is known. Prints a Markdown row a design.

python -m calibration.restarts [CAMPAIGNS [RUNS [SIZE [FIRST_SEED]]]]     # in tests/
"""

import re
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from calibration.designs import Design, TwoModes, times
from labsreport import restart_advice
from labsreport.errors import InsufficientData

HEADER = """| design | advised | coverage | loss | loss from the size's own runs alone |
|---|--:|--:|--:|--:|"""
LOWEST_SHARE = 0.01  # of the runs that succeed within the best cutoff; some costs fall all the way to 0


class Outcome(NamedTuple):
    advised: float
    coverage: float
    loss: float
    loss_alone: float


DESIGNS = [
    Design("exponential"),
    Design("exponential, sizes scatter", scatter=0.7),
    Design("exponential, one limit", limit=lambda size: 3.0),
    Design("lognormal, σ = 1.5", stats.lognorm(1.5)),
    Design("lognormal, σ = 2, start-up", stats.lognorm(2), start_up=1),
    Design("Pareto, α = 2.5", stats.lomax(2.5)),
    Design("two modes", TwoModes(0.3, 300)),
    Design("30% never end", stats.lognorm(0.5), endless=0.3, limit=times(30)),
    Design("more get stuck with size, late", stuck=stats.logistic(38, 4).cdf, stuck_after=5),
    Design("fixed length", stats.lognorm(0.02), stuck=lambda size: 1 - 0.7 * np.exp(-0.15 * (size - 29))),
]


def cost(effort, succeeds, cutoff):
    return np.minimum(effort, cutoff).sum() / max(np.sum(succeeds & (effort <= cutoff)), 1)


def advice_at(runs, size):
    """The cutoff, or inf, and the interval of the mean. Runs that give no advice are not restarted."""
    try:
        advice = restart_advice(runs, size)
    except InsufficientData:
        return np.inf, None
    return advice.cutoff or np.inf, advice.expected


def judge(design, campaigns, size, first=0):
    """The loss is the expected run time with the advice over the least that any cutoff gives.

    Coverage is that of the mean without a cutoff. It is left out if the truth has not the luck of the runs.
    """
    rows, limit = [], design.limit(size) if design.endless else np.inf
    for campaign in range(first, first + campaigns):
        rng = np.random.default_rng(campaign)
        runs, truth = design.campaign(rng), design.draw(rng, size, 100_000)
        quantiles = np.quantile(truth[0][truth[1]], np.geomspace(LOWEST_SHARE, 1, 20))
        least, mean = min(cost(*truth, each) for each in [*quantiles, limit]), cost(*truth, limit)
        cutoff, interval = advice_at(runs, size)
        alone = advice_at(runs.select(sizes=size), size)[0] if size in design.sizes else np.nan
        is_known = interval and not (design.scatter and size in design.sizes)
        losses = [np.log(cost(*truth, min(each, limit)) / least) for each in (cutoff, alone)]
        rows.append((cutoff < np.inf, interval.low <= mean <= interval.high if is_known else np.nan, *losses))
    advised, coverage, *losses = pd.DataFrame(rows, dtype=float).mean()
    return Outcome(advised, coverage, *np.exp(losses))


def main(campaigns=100, runs=20, size=40, first=0):
    print(HEADER)
    for design in DESIGNS:
        outcome = judge(replace(design, runs=runs), campaigns, size, first)
        row = "| {} | {:.0%} | {:.0%} | {:.2f} | {:.2f} |".format(design.name, *outcome)
        print(re.sub(r"\bnan\b%?", "", row), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
