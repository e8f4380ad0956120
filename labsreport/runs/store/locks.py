"""One writer at a time, with the system's locks or, where the file system has none, with a lease."""

import fcntl
import os
import platform
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from labsreport.runs.store.opening import beside

LEASE_SECONDS = 15.0  # a lease that is not renewed for this long has lost its holder
_RENEWALS = 15  # in that time

_open_locks: set[int] = set()


def _forget_locks() -> None:
    """A forked pool worker can outlive a killed campaign, and must not keep its store locked."""
    while _open_locks:
        os.close(_open_locks.pop())


os.register_at_fork(after_in_child=_forget_locks)


@dataclass(frozen=True)
class Claim:
    """The right to write `path`. A lease can lapse, so it comes with a function that raises if it has."""

    path: Path
    confirm_lease: Callable[[], None] | None = None


@contextmanager
def claim(path: Path) -> Iterator[Claim]:
    """Wait until no other process writes to `path`."""
    lock = beside(path, "-lock")
    while True:
        try:
            lock.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise OSError(f"cannot write {path}: {error.strerror}; choose another place") from None
        with open(descriptor):
            if not _take_lock(descriptor, path):
                break
            if os.fstat(descriptor).st_nlink == 0:
                continue  # the last holder removed the file on leaving
            try:
                _open_locks.add(descriptor)
                yield Claim(path)
                return
            finally:
                lock.unlink(missing_ok=True)
                _open_locks.discard(descriptor)
    lock.unlink(missing_ok=True)
    with _lease(path) as confirm:
        yield Claim(path, confirm)


def is_being_written(path: Path) -> bool:
    holder, renewed = _read_lease(beside(path, "-lease"))
    if holder and not _has_died(holder) and time.time() - renewed < LEASE_SECONDS:
        return True
    try:
        with beside(path, "-lock").open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _take_lock(descriptor: int, path: Path) -> bool:
    """False if the file system lacks this kind of lock or SQLite's. A killed holder's lock is freed."""
    try:
        with suppress(BlockingIOError, PermissionError):  # it is held, so it works
            os.lockf(descriptor, os.F_TEST, 0)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _say_waiting(path)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:
        return False
    return True


@contextmanager
def _lease(path: Path) -> Iterator[Callable[[], None]]:
    """A file that names its holder, who keeps touching it."""
    lease, name = beside(path, "-lease"), f"{platform.node()} {os.getpid()} {uuid4().hex}"
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / _RENEWALS):
            with suppress(OSError):
                os.utime(lease)

    def confirm() -> None:
        if _read_lease(lease)[0] != name:
            raise OSError(f"another process took over {path} while this one stood still; let it finish")

    _await_lease(lease, name, path)
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield confirm
    finally:
        ended.set()
        if _read_lease(lease)[0] == name:
            lease.unlink()


def _await_lease(lease: Path, name: str, path: Path) -> None:
    # It watches for a change, since the clocks of two nodes need not agree.
    seen, seen_at = None, time.monotonic()
    while True:
        with suppress(FileExistsError), lease.open("x") as file:
            file.write(name)
            return
        holder, renewed = _read_lease(lease)
        if _has_died(holder) or ((holder, renewed) == seen and time.monotonic() - seen_at > LEASE_SECONDS):
            lease.unlink(missing_ok=True)
            continue
        if seen is None:
            _say_waiting(path)
        if (holder, renewed) != seen:
            seen, seen_at = (holder, renewed), time.monotonic()
        time.sleep(LEASE_SECONDS / _RENEWALS / 4)


def _read_lease(lease: Path) -> tuple[str, float]:
    try:
        return lease.read_text(), lease.stat().st_mtime
    except FileNotFoundError:
        return "", 0.0


def _has_died(holder: str) -> bool:
    """Only on its own host can that be seen at once."""
    with suppress(ValueError, PermissionError):
        host, process, _ = holder.rsplit(" ", 2)
        try:
            if host == platform.node():
                os.kill(int(process), 0)
        except ProcessLookupError:
            return True
    return False


def _say_waiting(path: Path) -> None:
    print(f"Waiting for the other process that is writing {path}.", file=sys.stderr)
