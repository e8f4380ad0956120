"""`estimate_solve` against real searches: `python tests/calibration/solve_time.py [SECONDS]`.

SECONDS is the pilots' time. The cases take seconds on one core, so with 1 they are as far beyond the pilots
as searches of up to a minute are beyond those of `solve --estimate` on two cores.
"""

import math
import sys
import time

import numpy as np

from labsreport.search import estimate_solve, solve

CASES = [
    *((length, "psl", 4) for length in (69, 70, 72)),
    *((length, "psl", 5) for length in (91, 93, 94)),
    *((length, "psl", 6) for length in (114, 116, 118)),
    *((length, "psl", 7) for length in (146, 148)),
    (182, "psl", 8),
    (217, "psl", 9),
    (256, "psl", 10),
    (404, "psl", 13),
    (52, "energy", 166),
    (54, "energy", 175),
    (80, "energy", 424),
    (120, "energy", 1000),
    (200, "energy", 3100),
]
SUCCESSES, MOST_SECONDS = 10, 30  # for the measured mean of a case


def measure(length, objective, target):
    """The CPU seconds of each run that succeeded, and of all runs."""
    times, began = [], time.process_time()
    while len(times) < SUCCESSES and (left := MOST_SECONDS - (time.process_time() - began)) > 0:
        before = time.process_time()
        if solve(length, objective, target, seed=time.time_ns(), max_seconds=left).success:
            times.append(time.process_time() - before)
    return times, time.process_time() - began


def main(seconds):
    rows = []
    for case in CASES:
        found = estimate_solve(*case, seconds=seconds)
        low, mean, high, assured = (
            found.cores * each for each in (found.low, found.mean, found.high, found.assured)
        )
        times, total = measure(*case)
        print(f"{case}: {mean:.3g} s ({low:.3g} to {high:.3g}); {len(times)} successes in {total:.3g} s")
        if times:
            measured = total / len(times)
            rows.append(
                (abs(math.log(mean / measured)), low < measured < high, -math.expm1(-assured / measured))
            )
    miss, inside, achieved = np.mean(rows, axis=0)
    print(
        f"{len(rows)} cases: typical miss {math.exp(miss):.2f}, inside {inside:.0%}, assured {achieved:.0%}"
    )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1.0)
