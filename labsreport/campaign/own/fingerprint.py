"""Short digests of a solver's code, so that runs of two versions are not taken for one solver's."""

import hashlib
import inspect
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

_DIGITS = 12


def of_file(path: Path) -> str:
    state = path.stat()
    return _of_file(path, state.st_mtime_ns, state.st_size)


@lru_cache(maxsize=64)
def _of_file(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS]


def of_callable(function: Any) -> str:
    """From its bytecode, and the plain values that it was defined or bound with; not from what it calls."""
    return hashlib.sha256(repr(list(_parts(function, depth=8))).encode()).hexdigest()[:_DIGITS]


def _parts(thing: Any, depth: int) -> Iterator[object]:
    if isinstance(thing, bool | int | float | str | bytes):
        yield thing
    elif depth:
        for part in _inside(thing):
            yield from _parts(part, depth - 1)


def _inside(thing: Any) -> list[Any]:
    if isinstance(thing, tuple):
        return list(thing)
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_names, thing.co_consts]
    if isinstance(thing, partial):
        return [thing.func, thing.args, *thing.keywords.items()]
    if inspect.ismethod(thing):
        return [thing.__func__, *getattr(thing.__self__, "__dict__", {}).items()]
    if inspect.isfunction(thing):
        bound = {**inspect.getclosurevars(thing).nonlocals} | (thing.__kwdefaults__ or {})
        return [thing.__code__, thing.__defaults__, *bound.items()]
    return [thing.__call__] if callable(thing) and not isinstance(thing, type) else []
