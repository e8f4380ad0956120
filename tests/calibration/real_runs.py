"""Calibrate `fit_model` on real runs: campaigns are drawn from a pool, whose larger sizes are the truth.

python -m calibration.real_runs POOL TRAIN PREDICT [RUNS [CAMPAIGNS]]     # in tests/; sizes as in 29-38
"""

import sys

import numpy as np

from calibration.study import HEADER, PROBABILITY, judge, summarise
from labsreport import fit_model, read_runs
from labsreport.sizes import SizeRanges

FEWEST_TO_COUNT = 400  # runs at a size; fewer give a quantile only through their mean, as exponential runs


def truth(efforts, assured):
    """The true budget, and the success rate of an assured one."""
    if len(efforts) >= FEWEST_TO_COUNT:
        return np.quantile(efforts, PROBABILITY), np.mean(efforts <= assured)
    return -np.log1p(-PROBABILITY) * efforts.mean(), -np.expm1(-assured / efforts.mean())


def calibrate_on(pool, train, predict, runs=100, campaigns=40):
    """An outcome for each predicted size, and one for all. Every run of the pool must have succeeded."""
    table, variable = pool.table, pool.variables[0]
    efforts = {size: rows[variable].to_numpy() for size, rows in table.groupby("size") if size in predict}
    trained = table[[size in train for size in table["size"]]].groupby("size")
    rows = {size: [] for size in efforts}
    for campaign in range(campaigns):
        drawn = trained.sample(runs, random_state=campaign).reset_index(drop=True)
        model = fit_model(pool.with_tables(drawn, pool.traces.iloc[:0]))
        for size in efforts:
            budget = model.budget(size, PROBABILITY)
            rows[size].append(judge(budget, *truth(efforts[size], budget.assured)))
    every = [row for each in rows.values() for row in each]
    return {size: summarise(each) for size, each in rows.items()} | {"all": summarise(every)}


def main(pool, train, predict, *counts):
    print(HEADER)
    outcomes = calibrate_on(read_runs(pool), SizeRanges(train), SizeRanges(predict), *map(int, counts))
    for size, outcome in outcomes.items():
        print(outcome.row(size))


if __name__ == "__main__":
    main(*sys.argv[1:])
