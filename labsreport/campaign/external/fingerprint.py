"""Short digests of a solver's code and data, so that runs of two versions are not taken for one solver's."""

import dis
import hashlib
import inspect
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from labsreport.campaign.external.imports import is_library
from labsreport.errors import InputError

_DIGITS = 12
_PLAIN = (bool, int, float, str, bytes)
# An unseeded generator would differ at each start, and a module counts by its file.
_IGNORED = (type(None), ModuleType, random.Random, np.random.Generator, np.random.RandomState)


@dataclass(frozen=True)
class Code:
    """What decides a solver's runs: files, and for a function given in Python the digest of its values."""

    files: tuple[Path, ...]
    digest: str | None = None

    def version(self) -> str:
        return of_files(self.files, [self.digest] if self.digest else [])


def of_files(files: Iterable[Path], others: Sequence[str] = ()) -> str:
    """From their contents, wherever they stand; empty if there is nothing."""
    digests = list(others)
    for path in files:
        try:
            state = path.stat()
            digests.append(_of_file(path, state.st_mtime_ns, state.st_ctime_ns, state.st_size))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; every worker needs it there") from None
    return _digest(sorted(digests)) if len(digests) > 1 else "".join(digests)


@cache
def _of_file(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS]


def of_callable(function: object) -> str:
    """From its bytecode and all that it is bound to or names, short of what libraries hold."""
    return _digest([part for part in parts_of(function) if isinstance(part, _PLAIN)])


def parts_of(function: object) -> Iterator[object]:
    """Everything that `function` leads to, in an order that is the same in every process."""
    waiting, seen = [function], {}
    while waiting:
        thing = waiting.pop()
        yield thing
        if isinstance(thing, tuple):
            waiting += reversed(thing)
        elif not isinstance(thing, _PLAIN + _IGNORED) and id(thing) not in seen:
            seen[id(thing)] = thing  # kept, so that its id is not used again
            waiting += reversed(_inside(thing))


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_DIGITS]


def _inside(thing: Any) -> list[Any]:
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_names, thing.co_consts]
    if isinstance(thing, partial):
        return [thing.func, thing.args, *thing.keywords.items()]
    if inspect.ismethod(thing):
        return [thing.__func__, thing.__self__]
    if inspect.isfunction(thing):
        return _inside_function(thing)
    if isinstance(thing, type):
        module = inspect.getmodule(thing)
        if thing.__module__ != "__main__" and is_library(getattr(module, "__file__", None)):
            return [thing.__qualname__]
        members = [item for item in vars(thing).items() if callable(item[1]) or not item[0].startswith("__")]
        return [thing.__bases__, *members]
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        return [str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()]
    if type(thing) is list:
        return [_digest(thing)] if set(map(type, thing)) <= set(_PLAIN) else list(enumerate(thing))
    if isinstance(thing, set | frozenset):  # their order changes from one process to the next
        return sorted(map(of_callable, thing))
    with suppress(Exception):  # what cannot be pickled stays with its module, which the child imports
        if "__wrapped__" in dir(thing):  # cached, compiled or static
            return [thing.__wrapped__]
        pickled = thing.__reduce_ex__(4)
        if isinstance(pickled, str):
            return [pickled]
        return [list(part) if isinstance(part, Iterator) else part for part in pickled]
    return [getattr(thing, "__name__", None)]


def _inside_function(function: Any) -> list[Any]:
    bound = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            bound[name] = cell.cell_contents
    if is_library(function.__code__.co_filename):
        return [function.__qualname__, *filter(callable, bound.values())]
    bound |= function.__kwdefaults__ or {}
    for name in _global_names(function.__code__):
        if not isinstance(function.__globals__.get(name), _IGNORED):
            bound[name] = function.__globals__[name]
    return [function.__code__, function.__defaults__, *bound.items()]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
