"""Where batches run: threads of this process, any `concurrent.futures.Executor`, or a Dask cluster."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from labsreport.campaign.batch import end_sitting
from labsreport.errors import InputError, whole_number
from labsreport.search import usable_cores

MAX_THREADS = 4096
_RECOUNT_SECONDS = 2.0
_DASK_PATIENCE = 10  # seconds


class Engine:
    """An executor, and how many batches it can run at once."""

    batch_seconds = 0.1

    def __init__(self, executor: Executor, workers: int) -> None:
        self.executor = executor
        self._workers = workers

    def workers(self) -> int:
        return self._workers

    def end(self, sitting: str) -> None:
        """Stop the batches that are running, where they can be reached."""
        end_sitting(sitting)


class DaskEngine(Engine):
    batch_seconds = 0.4  # Dask spends some milliseconds on each

    def __init__(self, executor: Any, workers: int | None) -> None:
        super().__init__(executor, workers or 1)
        self._client = executor._client
        self._recount_at = 0.0 if workers is None else float("inf")

    def workers(self) -> int:
        if time.monotonic() >= self._recount_at:  # workers join and leave
            self._workers = max(1, sum(self._client.nthreads().values()))
            self._recount_at = time.monotonic() + _RECOUNT_SECONDS
        return self._workers

    def end(self, sitting: str) -> None:
        if self._client.status == "running":
            with suppress(OSError):  # the cluster has gone, and its batches with it
                self._client.run(end_sitting, sitting, on_error="ignore")


def check_engine(executor: object, workers: object) -> None:
    if workers is not None:
        whole_number("workers", workers, 1, MAX_THREADS if executor is None else 10**6)
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
            "for a Dask client, give client.get_executor(pure=False)"
        )


@contextmanager
def open_engine(executor: Executor | None, workers: int | None) -> Iterator[Engine]:
    workers = None if workers is None else int(workers)
    if executor is None:
        workers = workers or usable_cores()
        with ThreadPoolExecutor(workers, thread_name_prefix="labsreport") as threads:
            yield Engine(threads, workers)
    elif any(kind.__module__ == "distributed.cfexecutor" for kind in type(executor).__mro__):
        yield DaskEngine(executor, workers)
    else:
        # Executor has no public size. These are the standard library's and mpi4py's.
        size = getattr(executor, "_max_workers", None) or getattr(executor, "num_workers", None)
        yield Engine(executor, workers or size or usable_cores())


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `address`."""
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError("a scheduler needs Dask; pip install 'labsreport[dask]'") from None
    connect: Any = Client
    try:
        get_address_host_port(address)  # a Client would hang in its own clean-up on a malformed one
        client = connect(address, timeout=_DASK_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"no Dask scheduler answers at {address!r} ({error}); check the address") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for workers to join {address}.", file=sys.stderr)
        yield client.get_executor(pure=False)
