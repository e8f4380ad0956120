"""Opens store files: for any number of readers, which never write, and for one writer at a time.

The journal is SQLite's rollback journal, not WAL. A store is then one file that can be copied, and it
opens in a read-only folder.
"""

import fcntl
import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from labsreport.errors import InputError
from labsreport.runs.store.database import Store
from labsreport.runs.store.schema import APPLICATION_ID, FORMAT, SCHEMA

_SQLITE_MAGIC = b"SQLite format 3\0"
_READER_PATIENCE = 60.0  # seconds
_WRITER_PATIENCE = 0.2  # then it tries again, and meanwhile Python can handle signals

_locks: set[int] = set()  # the open lock files


def _forget_locks() -> None:
    """A forked pool worker can outlive a killed campaign, and must not keep its store locked."""
    while _locks:
        os.close(_locks.pop())


os.register_at_fork(after_in_child=_forget_locks)


def is_store(path: Path) -> bool:
    """Whether `path` is an SQLite file. Opening it tells whether it is one of ours."""
    return path.is_file() and _header(path).startswith(_SQLITE_MAGIC)


def is_blank(path: Path) -> bool:
    """Whether a store can be made at `path` without replacing anything."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """The store as it is at this moment."""
    _require_store(path)
    with explained(path), ExitStack() as stack:
        database = stack.enter_context(_connect(path, "ro", _READER_PATIENCE))
        try:
            _begin_reading(database)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
            # A writer was killed while saving. Undoing that is a write, so it is done on a copy.
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "store"
            with suppress(FileNotFoundError):  # a new writer has just undone it
                shutil.copyfile(_beside(path, "-journal"), _beside(copy, "-journal"))
            shutil.copyfile(path, copy)
            database = stack.enter_context(_connect(copy, "rw", _READER_PATIENCE))
            _begin_reading(database)
        yield Store(database)


@contextmanager
def writing(path: Path) -> Iterator[Store]:
    """An existing store, for the holder of `sole_writer`."""
    _require_store(path)
    with explained(path), _connect(path, "rw", _WRITER_PATIENCE) as database:
        yield Store(database)


@contextmanager
def drafting(path: Path) -> Iterator[Store]:
    """An empty store that takes the place of `path`, all at once, if the block succeeds."""
    draft = _beside(path, "-draft")
    draft.unlink(missing_ok=True)
    try:
        with explained(path), _connect(draft, "rwc", _WRITER_PATIENCE) as database:
            database.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {SCHEMA} COMMIT;")
            yield Store(database)
        if is_blank(path):
            # SQLite would apply the journal of a deleted store to its successor.
            _beside(path, "-journal").unlink(missing_ok=True)
        else:
            with writing(path) as replaced:
                replaced.recover()
        draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch() -> Iterator[Store]:
    """An empty store that vanishes with the block. It spills to disk when it grows."""
    with explained("the temporary store"), closing(sqlite3.connect("", isolation_level=None)) as database:
        database.executescript(SCHEMA)
        yield Store(database)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Wait until no other process writes to `path`. The system frees the lock of one that is killed."""
    if not is_blank(path):
        _require_store(path)
    lock = _beside(path, "-lock")
    while True:
        try:
            lock.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise OSError(f"cannot write {path}: {error.strerror}; choose another place") from None
        with open(descriptor) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print(f"Waiting for the other process that is writing {path}.", file=sys.stderr)
                fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(descriptor).st_nlink == 0:
                continue  # the last holder removed the file on leaving
            try:
                _locks.add(descriptor)
                yield
                return
            finally:
                lock.unlink(missing_ok=True)
                _locks.discard(descriptor)


def is_being_written(path: Path) -> bool:
    try:
        with _beside(path, "-lock").open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def explained(path: Path | str) -> Iterator[None]:
    """Turn SQLite's errors into ones that name the file and the mend."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise OSError(
                f"{path}: {error}; the saved runs are safe, so free some space and repeat the command"
            ) from None
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            raise OSError(f"{path}: {error}; check its permissions and those of its folder") from None
        if code == sqlite3.SQLITE_BUSY:
            raise OSError(f"{path} is locked; close the program that has it open") from None
        raise InputError(f"{path} is damaged ({error}); copy it again, or restore a backup") from None


def _require_store(path: Path) -> None:
    """Judge by the file's header alone, so that SQLite never touches a file that is not ours."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist; name a store that 'labsreport run' has made")
    header = _header(path) if path.is_file() else b""
    if not header.startswith(_SQLITE_MAGIC) or int.from_bytes(header[68:72], "big") != APPLICATION_ID:
        raise InputError(f"{path} is not a labsreport store; name another file")
    version = int.from_bytes(header[60:64], "big")
    if version > FORMAT:
        raise InputError(
            f"{path} has store format {version}, newer than the {FORMAT} known here; upgrade labsreport"
        )


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def _beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")


def _connect(path: Path, mode: str, patience: float) -> "closing[sqlite3.Connection]":
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    return closing(sqlite3.connect(uri, timeout=patience, isolation_level=None, uri=True))


def _begin_reading(database: sqlite3.Connection) -> None:
    database.execute("BEGIN")
    database.execute("SELECT count(*) FROM campaign").fetchone()  # the first read takes the lock
