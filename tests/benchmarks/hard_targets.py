"""Hard targets beside another version of labsreport, on one thread: CPU seconds over successes.

The two take turns, so that a drift in the machine's speed favours neither.
"""

import argparse
import itertools
import json
import subprocess
import sys
from pathlib import Path

from speed_table import Tally

# It uses only what every version has.
WORKER = """
import json, sys, time, labsreport
for line in sys.stdin:
    arguments, seeds = json.loads(line)
    began = time.process_time()
    runs = [labsreport.solve(**arguments, seed=seed) for seed in seeds]
    counts = sum(run.success for run in runs), sum(run.evaluations for run in runs)
    print(json.dumps([*counts, time.process_time() - began]), flush=True)
"""


def psl(length, target):
    return f"PSL {target} at {length}", {"length": length, "target": target}


def energy(length, target, skew=False):
    arguments = {"length": length, "objective": "energy", "target": target, "skew": skew}
    return f"{'skew ' * skew}energy {target} at {length}", arguments


def skew_rate(length, prefix=None):
    arguments = energy(length, 0, skew=True)[1] | {"prefix": prefix, "max_evaluations": 10**8}
    return f"10⁹ skew evaluations at {length}{' with a prefix' * bool(prefix)}", arguments


CASES = dict(
    [
        *itertools.starmap(psl, [(45, 3), (65, 4), (88, 5), (112, 6), (140, 7), (205, 9)]),
        *itertools.starmap(energy, [(44, 122), (48, 140), (85, 442, True), (101, 578, True)]),
        energy(151, 1628, skew=True),  # a merit factor of 7
        skew_rate(245),
        skew_rate(451, "+" * 28 + "-" * 13 + "+" * 10 + "-" * 6 + "+" * 4 + "-" * 4 + "+" * 3),
        psl(13, 13),  # met at once
    ]
)


class Side(Tally):
    def __init__(self, python):
        super().__init__()
        self.evaluations, self._seeds = 0, itertools.count(1)
        pipe = subprocess.PIPE
        self._worker = subprocess.Popen([python, "-I", "-c", WORKER], stdin=pipe, stdout=pipe, text=True)
        self._ask({"length": 2}, [0])  # imports are not part of a search

    def _ask(self, arguments, seeds):
        print(json.dumps([arguments, seeds]), file=self._worker.stdin, flush=True)
        return json.loads(self._worker.stdout.readline())

    def take_turn(self, arguments, seconds):
        count = max(1, int(0.05 / self.mean)) if self.successes else 1
        limited = arguments | {"max_seconds": seconds}
        successes, evaluations, spent = self._ask(limited, list(itertools.islice(self._seeds, count)))
        self.successes += successes
        self.evaluations += evaluations
        self.seconds += spent

    def close(self):
        self._worker.communicate()


def race(python, arguments, seconds):
    sides = Side(sys.executable), Side(python)
    while (behind := min(sides, key=lambda side: side.seconds)).seconds < seconds:
        behind.take_turn(arguments, seconds)
    for side in sides:
        side.close()
    return sides


def cells(python, arguments, seconds):
    if "max_evaluations" not in arguments:
        ours, other = race(python, arguments, seconds)
        return str(ours), str(other), f"{other.mean / ours.mean:.1f}"
    ours, other = (1e9 * side.seconds / side.evaluations for side in race(python, arguments, seconds / 10))
    return f"{ours:.3g} s", f"{other:.3g} s", f"{other / ours:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="an interpreter that has the other version")
    parser.add_argument("cases", nargs="*", help="parts of the cases' names (default: all)")
    parser.add_argument("--seconds", type=float, default=20, help="for each side of a case")
    args = parser.parse_intermixed_args()
    print("| case | ours (successes) | the other (successes) | ratio |\n|---|--:|--:|--:|")
    for name, arguments in CASES.items():
        if not args.cases or any(part in name for part in args.cases):
            print(f"| {name} | {' | '.join(cells(args.python, arguments, args.seconds))} |", flush=True)
