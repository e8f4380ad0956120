"""Improve the catalogue of codes: `python -m labsreport.search.catalogue_search MINUTES [LENGTH...]`."""

import argparse
import csv
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, repeat
from pathlib import Path
from threading import Event, Lock

from labsreport.search.machine import usable_cores
from labsreport.search.plan import lowest_possible
from labsreport.search.race import solve
from labsreport.search.run import Result
from labsreport.sequences import best_known, catalogue, format_sequence, published_lengths
from labsreport.textfile import replacing

LENGTHS = sorted(
    {*range(2, 513), 1500, 8192, 65536, *(length for length in published_lengths() if length <= 8191)}
)
_FIRST_SECONDS = 0.05  # a length in the first round; each round doubles it
_BEHIND_WEIGHT = 60
_DENSE_UP_TO = 300  # every length up to here has a published value, and those are hard to beat


class Improver:
    """Searches round after round, and saves each better code at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.codes = catalogue.read_codes(path)
        self.stopped = Event()
        self._lock = Lock()

    def save(self, result: Result) -> None:
        length = len(result.sequence)
        with self._lock:
            self.codes = catalogue.read_codes(self.path)  # another process may have added to it
            if length in self.codes and self.codes[length][0] <= result.value:
                return
            self.codes[length] = result.value, format_sequence(result.sequence, catalogue.NOTATION)
            with replacing(self.path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
                rows = [(listed, *code) for listed, code in sorted(self.codes.items())]
                csv.writer(file, lineterminator="\n").writerows(
                    [("length", "psl", catalogue.NOTATION), *rows]
                )
            print(
                f"length {length}: PSL {result.value} (published: {best_known(length).psl or 'none'})",
                flush=True,
            )

    def is_behind(self, length: int) -> bool:
        published = best_known(length).psl
        return length in self.codes and published is not None and self.codes[length][0] > published

    def share(self, length: int) -> float:
        """Most time goes to the shortest lengths that are behind, since each further one is harder."""
        if length > _DENSE_UP_TO or not self.is_behind(length):
            return max(1, length / 2000)
        goal = best_known(length).psl
        easier = sum(self.is_behind(other) and best_known(other).psl == goal for other in range(2, length))
        return 1 + _BEHIND_WEIGHT / 2.0**easier

    def search(self, length: int, seconds: float, deadline: float) -> None:
        seconds = min(seconds * self.share(length), deadline - time.monotonic())
        is_optimal = length in self.codes and self.codes[length][0] == lowest_possible(length, "psl", False)
        if seconds > 0 and not is_optimal and not self.stopped.is_set():
            target = best_known(length).psl if length <= _DENSE_UP_TO and self.is_behind(length) else None
            seed = secrets.randbits(64)
            self.save(solve(length, target=target, seed=seed, max_seconds=seconds, cancelled=self.stopped))

    def run(self, lengths: list[int], seconds: float, workers: int) -> None:
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(workers) as pool:
            try:
                for doublings in count():
                    budget = _FIRST_SECONDS * 2**doublings
                    list(pool.map(self.search, lengths, repeat(budget), repeat(deadline)))
                    if time.monotonic() >= deadline or budget > seconds:
                        return
            finally:
                self.stopped.set()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float)
    parser.add_argument("lengths", type=int, nargs="*", default=LENGTHS)
    parser.add_argument("--workers", type=int, default=usable_cores())
    args = parser.parse_intermixed_args()
    Improver(catalogue.PATH).run(args.lengths, 60 * args.minutes, args.workers)
