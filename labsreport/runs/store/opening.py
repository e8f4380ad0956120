"""Opens store files for reading, which never writes and needs no POSIX.

Only SQLite may open a store in this process: closing any other descriptor of the file would drop all of
the process's locks on it (section 2.2 of sqlite.org/howtocorrupt.html).

The journal is SQLite's rollback journal, not WAL. A store is then one file that can be copied, and it
opens in a read-only folder.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from labsreport.errors import InputError
from labsreport.runs.store.database import Store, explained
from labsreport.runs.store.schema import APPLICATION_ID, FORMAT, SCHEMA

_READER_PATIENCE = 2.0  # seconds; then it reads a copy
_SNAPSHOT = [sys.executable, "-I", "-S", str(Path(__file__).with_name("snapshot.py"))]
_NEEDS_A_COPY = (
    sqlite3.SQLITE_READONLY_ROLLBACK,  # a writer was killed while saving, and undoing that is a write
    sqlite3.SQLITE_IOERR_LOCK,  # the file system has no locks
    sqlite3.SQLITE_IOERR_RDLOCK,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_BUSY,  # also what SQLite makes of NFS without its lock daemon
)


def is_store(path: Path) -> bool:
    """Whether `path` is an SQLite file. Opening it tells whether it is one of ours."""
    if not path.is_file() or is_blank(path):
        return False
    try:
        with connect(path, "immutable=1") as database:
            database.execute("PRAGMA application_id")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    return path.stat().st_size > 1  # SQLite takes a single byte for an empty database


def is_blank(path: Path) -> bool:
    """Whether a store can be made at `path` without replacing anything."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """The store as it is at this moment, in the present format."""
    require_store(path)
    with explained(path), ExitStack() as stack:
        store = Store(stack.enter_context(connect(path, "mode=ro", _READER_PATIENCE)), path)
        try:
            store.query("BEGIN")
            require_known(store.database, path)  # the first read takes the lock
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode not in _NEEDS_A_COPY:
                raise
            store = Store(stack.enter_context(_snapshot(path)), path)
        if store.format < FORMAT:
            copy = stack.enter_context(_temporary_database())
            with explained(f"a temporary copy of {path}"):
                store.database.backup(copy)
            store.database.close()
            store = Store(copy, path)
            store.upgrade()
        yield store


@contextmanager
def scratch() -> Iterator[Store]:
    """An empty store that vanishes with the block."""
    with explained("the temporary store"), _temporary_database() as database:
        database.executescript(SCHEMA)
        yield Store(database, None)


def require_store(path: Path) -> None:
    """Judge by the header, without a lock or a journal, so that a file that is not ours is left alone."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist; name a store that 'labsreport run' has made")
    if not os.access(path, os.R_OK):
        raise PermissionError(f"cannot read {path}; check its permissions")
    if not is_store(path):
        raise InputError(f"{path} is not a labsreport store; name another file")
    with explained(path), connect(path, "immutable=1") as database:
        database.execute("PRAGMA writable_schema = ON")  # in the midst of a save, the file may look cut short
        require_known(database, path)


def require_known(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path} is not a labsreport store; name another file")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise InputError(
            f"{path} has store format {version}, newer than the {FORMAT} known here; upgrade labsreport"
        )


def connect(path: Path, options: str, patience: float = 0) -> "closing[sqlite3.Connection]":
    uri = f"{path.resolve().as_uri()}?{options}"
    return closing(sqlite3.connect(uri, timeout=patience, isolation_level=None, uri=True))


def beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")


def _temporary_database() -> "closing[sqlite3.Connection]":
    """It spills to disk when it grows."""
    return closing(sqlite3.connect("", isolation_level=None))


@contextmanager
def _snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "store")
        copying = subprocess.run([*_SNAPSHOT, path.resolve(), copy], capture_output=True, text=True)
        if copying.returncode:
            raise OSError(f"cannot read {path}: {copying.stderr.strip()}")
        with connect(copy, "mode=rw&nolock=1") as database:
            yield database
