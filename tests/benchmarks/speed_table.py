"""Time to a target beside a baseline program, on one thread: total seconds over successes.

The two sides take turns, so that a drift in the machine's speed favours neither.
"""

import argparse
import csv
import itertools
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import labsreport as lr

sys.path.insert(0, str(Path(__file__).parents[1]))
from speed_cases import CASES, Case


@dataclass
class Tally:
    successes: int = 0
    seconds: float = 0.0

    @property
    def mean(self):
        """With no success, the 95% lower bound."""
        return self.seconds / (self.successes or 3)

    def __str__(self):
        return f"{'' if self.successes else '> '}{1000 * self.mean:.3g} ms ({self.successes})"


def run_baseline(program, case, seed, seconds, tally):
    words = [case.baseline, case.length, case.target, 1, seconds, seed]
    printed = subprocess.run([program, *map(str, words)], capture_output=True, text=True, check=True).stdout
    (row,) = csv.DictReader(printed.splitlines())
    tally.successes += int(row["success"])
    tally.seconds += float(row["seconds"])


def run_ours(case, seed, seconds, tally):
    began = time.perf_counter()  # the whole call: setting up and checking count too
    tally.successes += lr.solve(**case.arguments, seed=seed, max_seconds=seconds).success
    tally.seconds += time.perf_counter() - began


def race(program, case, successes, seconds):
    theirs, ours, seeds = Tally(), Tally(), itertools.count(1)
    while (done := max(theirs.successes / successes, theirs.seconds / seconds)) < 1:
        run_baseline(program, case, next(seeds), seconds - theirs.seconds + 0.01, theirs)
        while ours.successes < 2 * successes * done and ours.seconds < seconds:
            run_ours(case, next(seeds), seconds, ours)
    while ours.successes < 2 * successes and ours.seconds < seconds:
        run_ours(case, next(seeds), seconds, ours)
    return theirs, ours


def parse_case(text):
    baseline, length, target, *solver = text.split(":")
    return Case(baseline, int(length), int(target), *solver)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="textbook, or any program with its arguments and columns")
    parser.add_argument(
        "cases", nargs="*", type=parse_case, default=CASES, help="METHOD:LENGTH:TARGET[:SOLVER]"
    )
    parser.add_argument("--successes", type=int, default=100, help="of the baseline; ours has twice as many")
    parser.add_argument("--seconds", type=float, default=120, help="the most that a side of a case may take")
    args = parser.parse_intermixed_args()
    lr.solve(2)  # imports are not part of a search
    print(
        "| length | target | solver | ours (successes) | baseline | its time (successes) | ratio |\n|"
        + "---|" * 7
    )
    for case in args.cases:
        theirs, ours = race(args.program.resolve(), case, args.successes, args.seconds)
        ratio = f"{'' if theirs.successes else '> '}{theirs.mean / ours.mean:,.1f}"
        print(
            "",
            case.length,
            case.target,
            case.solver,
            ours,
            case.baseline,
            theirs,
            ratio,
            "",
            sep=" | ",
            flush=True,
        )
