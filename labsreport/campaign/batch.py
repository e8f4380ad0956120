"""The worker's side of a campaign: a batch of runs goes in, and rows for the store come out."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from labsreport import search
from labsreport.campaign.own.function import close_interpreters
from labsreport.campaign.provenance import describe_machine
from labsreport.campaign.seeds import SEARCH_BITS, derive_seeds
from labsreport.errors import InputError
from labsreport.runs.store.plan import Key, Numbers
from labsreport.runs.store.schema import TRACE_FIELDS, TRACE_NUMBER, Row

HOLD_SECONDS = 0.5  # a batch that has taken this long hands back what it has
_STORED_TRACE = np.dtype([(name, TRACE_NUMBER) for name in TRACE_FIELDS])
_SIGNS = bytes.maketrans(b"\x01\xff", b"+-")

_stops: dict[str, threading.Event] = {}  # by sitting; an event cannot travel with a batch


class Runner(Protocol):
    """Makes the runs of one series. It can be pickled."""

    @property
    def seed_bits(self) -> int: ...

    def rows(self, numbers: Sequence[int], seeds: Sequence[int], stop: threading.Event) -> Iterator[Row]:
        """A row for each run, in order. Once `stop` is set it soon ends, with no row for the cut run."""


@dataclass(frozen=True)
class BuiltIn:
    search: search.Search
    solver: str
    version: int
    seed_bits = SEARCH_BITS

    def rows(self, numbers: Sequence[int], seeds: Sequence[int], stop: threading.Event) -> Iterator[Row]:
        if self.version != search.solver_version(self.solver):
            raise InputError(
                f"the worker on {describe_machine()['host']} has another version of the "
                f"solvers, and this campaign has {self.version}; install the same labsreport everywhere"
            )
        for number, run in zip(numbers, search.run_seeds(self.search, seeds, stop), strict=False):
            signs = run.sequence.astype(np.int8).tobytes().translate(_SIGNS).decode()
            trace = run.trace.astype(_STORED_TRACE).tobytes()
            yield number, run.seed, run.status, run.value, run.evaluations, run.seconds, signs, None, trace


@dataclass(frozen=True)
class Batch:
    sitting: str
    runner: Runner
    campaign_seed: int
    key: Key
    numbers: Numbers


@dataclass(frozen=True)
class Outcome:
    """The rows of a batch's first runs, or of all of them."""

    rows: list[Row]
    machine: dict[str, str]
    seconds: float


def run_batch(batch: Batch) -> Outcome:
    began = time.monotonic()
    stop = _stop_of(batch.sitting)
    seeds = derive_seeds(batch.campaign_seed, batch.key, batch.numbers, batch.runner.seed_bits)
    rows = []
    for row in batch.runner.rows(batch.numbers.tolist(), seeds, stop):
        rows.append(row)
        if time.monotonic() - began > HOLD_SECONDS:
            break
    return Outcome(rows, describe_machine(), time.monotonic() - began)


def end_sitting(sitting: str) -> None:
    """Stop this process's batches of a sitting, also those that start later."""
    stop = _stop_of(sitting)
    stop.set()
    close_interpreters(stop)


def _stop_of(sitting: str) -> threading.Event:
    return _stops.setdefault(sitting, threading.Event())
