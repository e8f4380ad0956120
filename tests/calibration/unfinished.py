"""The bias of a campaign that is stopped midway.

python -m calibration.unfinished [CAMPAIGNS]     # in tests/
"""

import heapq
import sys

import numpy as np
from scipy import stats

from labsreport.analysis import Sample

RUNS = 200
LAWS = {"exponential": stats.expon(), "lognormal, σ = 1.5": stats.lognorm(1.5)}


def stopped_campaign(rng, law, workers):
    """The runs that had started at a moment between 20% and 80% of the expected time."""
    stop = rng.uniform(0.2, 0.8) * RUNS * law.mean() / workers
    efforts, free_at, starts = law.rvs(RUNS, random_state=rng), [0.0] * workers, []
    for effort in efforts:
        starts.append(heapq.heapreplace(free_at, free_at[0] + effort))
    allowed = stop - np.array(starts)
    efforts, allowed = efforts[allowed > 0], allowed[allowed > 0]
    ended = efforts <= allowed
    return Sample(np.minimum(efforts, allowed), ended, np.zeros_like(ended), under_way=~ended)


def calibrate_unfinished(law, workers, campaigns):
    """Over the truth: the finished runs' mean, our median and our mean; and how often its interval holds."""
    rng, rows = np.random.default_rng(workers), []
    for _ in range(campaigns):
        sample = stopped_campaign(rng, law, workers)
        naive, mean = sample.spent[sample.success].mean(), sample.mean
        holds = mean.low <= law.mean() <= mean.high
        rows.append((naive / law.mean(), sample.median.value / law.median(), mean.value / law.mean(), holds))
    return np.mean(rows, axis=0)


if __name__ == "__main__":
    for name, law in LAWS.items():
        for workers in (2, 16):
            naive, median, mean, holds = calibrate_unfinished(law, workers, int([*sys.argv, 2000][1]))
            print(
                f"| {name} | {workers} | {naive:.2f} | {median:.2f} | {mean:.2f} | {holds:.0%} |", flush=True
            )
