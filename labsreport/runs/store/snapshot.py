"""A script that copies a store and its journal as they were at one moment, without taking a lock.

It runs in a process of its own, so that closing the store drops none of the reader's locks.
"""

import shutil
import sys
import time
from pathlib import Path

_PATIENCE = 60.0  # seconds
_HEADER_BYTES = 100  # they hold a count of the commits


def _state(store: Path) -> tuple[bytes, bytes]:
    """SQLite changes no page before it is in the journal, and no commit leaves the header as it was."""
    try:
        journal = Path(f"{store}-journal").read_bytes()
    except FileNotFoundError:
        journal = b""
    with store.open("rb") as file:
        return journal, file.read(_HEADER_BYTES)


def copy_store(store: Path, copy: Path) -> None:
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        journal, header = _state(store)
        shutil.copyfile(store, copy)
        if _state(store) == (journal, header):
            Path(f"{copy}-journal").write_bytes(journal)
            return
        time.sleep(0.01)
    sys.exit("it changes faster than it can be copied; try again when the campaign has stopped")


if __name__ == "__main__":
    try:
        copy_store(*map(Path, sys.argv[1:]))
    except OSError as error:
        sys.exit(f"{error.strerror} while copying it to {Path(sys.argv[2]).parents[1]}; check that folder")
