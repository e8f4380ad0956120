"""Runs what a store lacks, and saves the runs as they finish."""

import math
import queue
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait

from labsreport.campaign.batch import Batch, Outcome, run_batch
from labsreport.campaign.engines import Engine
from labsreport.campaign.schedule import Schedule
from labsreport.campaign.study import Study
from labsreport.errors import InputError
from labsreport.runs.store.database import Finished, Store

SAVE_SECONDS = 0.25
_BATCHES_A_WORKER = 2  # one runs while one waits
_SALVAGE_SECONDS = 0.1  # for batches that were told to stop to hand back their finished runs


class Execution:
    """One sitting of a campaign. Only the thread that calls `run` touches the store."""

    def __init__(self, study: Study, store: Store, engine: Engine, schedule: Schedule) -> None:
        self._study, self._store, self._engine, self._schedule = study, store, engine, schedule
        self._sitting = uuid.uuid4().hex
        self._flying: dict[Future[Outcome], Batch] = {}
        self._landed: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
        self._unsaved: list[Finished] = []
        self._workers = 1

    def run(self, advance: Callable[[int], object], seconds: float = math.inf) -> None:
        """Go on until all is done, or for `seconds`. `advance` hears how many more runs have finished."""
        saved_at = time.monotonic()
        deadline = saved_at + seconds
        try:
            while time.monotonic() < deadline and self._submit():
                advance(self._collect())
                if time.monotonic() - saved_at >= SAVE_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
        finally:
            try:
                self._stop()
            finally:
                self._save()

    def _submit(self) -> bool:
        """Fill the engine. Returns whether anything is in flight."""
        try:
            self._workers = self._engine.workers()
            while len(self._flying) < _BATCHES_A_WORKER * self._workers:
                if (taken := self._schedule.take(self._engine.batch_seconds)) is None:
                    break
                key, numbers = taken
                batch = Batch(
                    self._sitting, self._study.runners[key], self._study.plan.campaign.seed, key, numbers
                )
                future = self._engine.executor.submit(run_batch, batch)
                self._flying[future] = batch
                future.add_done_callback(self._landed.put)
        except Exception as error:
            raise _engine_failure(error) from error
        return bool(self._flying)

    def _collect(self) -> int:
        try:
            future = self._landed.get(timeout=SAVE_SECONDS / 2)
        except queue.Empty:
            return 0
        try:
            outcome = future.result()
        except InputError:
            raise
        except Exception as error:
            raise _engine_failure(error) from error
        batch = self._flying[future]
        self._keep(batch, outcome)
        del self._flying[future]
        self._schedule.settle(batch.key, batch.numbers, len(outcome.rows), outcome.seconds)
        return len(outcome.rows)

    def _keep(self, batch: Batch, outcome: Outcome) -> None:
        if outcome.rows:
            self._unsaved.append(Finished(self._study.plan.series[batch.key], outcome.machine, outcome.rows))

    def _save(self) -> None:
        # An interrupt between these lines saves the same rows twice, which does no harm.
        if self._unsaved:
            campaign = self._study.plan.campaign
            self._store.save(self._unsaved, self._workers, f"{campaign.shards[0]}/{campaign.shard_count}")
            self._unsaved = []

    def _stop(self) -> None:
        running = [future for future in self._flying if not future.cancel()]
        self._engine.end(self._sitting)
        for future in wait(running, _SALVAGE_SECONDS).done:
            if not future.cancelled() and future.exception() is None:
                self._keep(self._flying[future], future.result())


def _engine_failure(error: Exception) -> OSError:
    cause = " ".join(f"{type(error).__name__} {error}".split())[:300]
    if isinstance(error, CancelledError):
        cause = "their scheduler or executor has shut down"
    return OSError(f"the workers failed ({cause}); the saved runs are safe, so mend that and run again")
