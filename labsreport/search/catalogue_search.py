"""Improve the catalogue of codes: `python -m labsreport.search.catalogue_search MINUTES [LENGTH...]`."""

import argparse
import csv
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Event, Lock

from labsreport.search.machine import usable_cores
from labsreport.search.plan import lowest_possible
from labsreport.search.race import solve
from labsreport.search.run import Result
from labsreport.sequences import best_known, catalogue, format_sequence, published_lengths

LENGTHS = sorted({*range(2, 513), 1500, 8192, 65536, *(length for length in published_lengths() if length <= 131072)})
_FIRST_SECONDS = 0.05  # a length in the first round; each round doubles it
_BEHIND_WEIGHT = 20  # times as long for a length that is behind the published value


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
            draft = self.path.with_suffix(f".{secrets.token_hex(4)}.tmp")
            with draft.open("w", encoding="utf-8", newline="") as file:
                rows = [(listed, *code) for listed, code in sorted(self.codes.items())]
                csv.writer(file, lineterminator="\n").writerows([("length", "psl", catalogue.NOTATION), *rows])
            draft.replace(self.path)
            print(f"length {length}: PSL {result.value} (published: {best_known(length).psl or 'none'})", flush=True)

    def search(self, length: int, seconds: float, deadline: float) -> None:
        held, published = self.codes.get(length, (None,))[0], best_known(length).psl
        behind = held is not None and published is not None and held > published
        seconds = min(seconds * max(1, length / 1000) * (_BEHIND_WEIGHT if behind else 1), deadline - time.monotonic())
        if seconds > 0 and held != lowest_possible(length, "psl", skew=False) and not self.stopped.is_set():
            seed, target = secrets.randbits(64), published if behind and length <= 300 else None
            self.save(solve(length, target=target, seed=seed, max_seconds=seconds, cancelled=self.stopped))

    def run(self, lengths: list[int], seconds: float, workers: int) -> None:
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(workers) as pool:
            try:
                for doublings in count():
                    budget = _FIRST_SECONDS * 2**doublings
                    list(pool.map(lambda length, budget=budget: self.search(length, budget, deadline), lengths))  # type: ignore[misc]
                    if time.monotonic() >= deadline or budget > seconds:
                        return
            finally:
                self.stopped.set()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float)
    parser.add_argument("lengths", type=int, nargs="*", default=LENGTHS)
    parser.add_argument("--workers", type=int, default=usable_cores())
    args = parser.parse_args()
    Improver(catalogue.PATH).run(args.lengths, 60 * args.minutes, args.workers)
