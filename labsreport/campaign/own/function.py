"""A solver that is a Python function. It runs in a child interpreter that serves one run after another."""

import json
import os
import pickle
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any
from uuid import uuid4

import cloudpickle

from labsreport.campaign.own.answers import ANSWER_KEYS, Answers
from labsreport.campaign.own.fingerprint import of_callable, of_file
from labsreport.campaign.own.process import Fault, Overdue, Process
from labsreport.errors import InputError

_CHILD = [sys.executable, "-P", str(Path(__file__).with_name("child.py"))]
_LOADING_SECONDS = 600.0


class _Interpreter(Process):
    def __init__(self, folder: Path, stop: threading.Event) -> None:
        super().__init__(_CHILD, folder, stop)
        self.loaded: set[str] = set()

    def ask(self, request: object, deadline: float) -> dict[str, Any]:
        with suppress(BrokenPipeError):  # it has died, and reading tells why
            pickle.dump(request, self.input)
            self.input.flush()
        line = self.read_line(deadline)
        if line is None:
            raise Fault(self.failure() or "ended its process without an answer")
        return json.loads(line)  # type: ignore[no-any-return]


_idle: list[_Interpreter] = []
_idle_lock = threading.Lock()


def close_interpreters(stop: threading.Event) -> None:
    """End the idle interpreters of the sitting that `stop` belongs to."""
    while interpreter := _take_idle(stop):
        interpreter.close()


def _take_idle(stop: threading.Event) -> _Interpreter | None:
    with _idle_lock:
        index = next((index for index, each in enumerate(_idle) if each.stop is stop), None)
        return None if index is None else _idle.pop(index)


@dataclass(frozen=True)
class Function:
    description: str
    source: bytes | tuple[str, str] = field(repr=False)  # pickled, or a file and a name in it
    folder: Path
    search_path: tuple[str, ...] = field(repr=False)
    digest: str | None  # None where it is that of the file
    token: str = field(default_factory=lambda: uuid4().hex)
    summary = "a Python function"

    @classmethod
    def of(cls, function: object, folder: Path) -> "Function":
        search_path = tuple(str(Path(entry).resolve()) for entry in sys.path)
        if callable(function):
            return cls("a Python function", _pickled(function), folder, search_path, of_callable(function))
        place, _, name = function.rpartition(":") if isinstance(function, str) else ("", "", "")
        if not name.isidentifier() or not place.endswith(".py") or not place.isprintable():
            raise InputError(f'function is a file and a name, such as "solver.py:solve", not {function!r}')
        if not os.path.isfile(folder / place):
            raise InputError(f"there is no file {place} in {folder}; correct the function")
        return cls(f"{place}:{name}", (str(folder / place), name), folder, search_path, None)

    def fingerprint(self) -> str:
        return self.digest or of_file(Path(str(self.source[0])))

    def check_loads(self, names: list[str], settings: list[str]) -> None:
        """Refuse a function that cannot be loaded, or called with these arguments."""
        interpreter = _Interpreter(self.folder, threading.Event())
        try:
            self._load(interpreter, names, settings)
        finally:
            interpreter.close()

    def run(self, task: Mapping[str, Any], answers: Answers, stop: threading.Event) -> float:
        """Make one run, and return the seconds that it took."""
        interpreter = _take_idle(stop)
        if interpreter and interpreter.has_ended():
            interpreter.close()
            interpreter = None
        interpreter = interpreter or _Interpreter(self.folder, stop)
        try:
            if self.token not in interpreter.loaded:
                self._load(interpreter, list(task), [])
            answers.start_clock()
            reply = interpreter.ask(("run", self.token, dict(task)), answers.deadline)
            while "answer" in reply:
                if complaint := _take(reply, answers):
                    interpreter.ask(False, answers.deadline)
                    reply = {"error": complaint}
                else:
                    reply = interpreter.ask(not answers.has_succeeded, answers.deadline)
        except BaseException:
            interpreter.close()
            raise
        with _idle_lock:
            _idle.append(interpreter)
        if stop.is_set():
            close_interpreters(stop)
        if "error" in reply:
            raise Fault(reply["error"])
        return float(reply["seconds"])

    def _load(self, interpreter: _Interpreter, names: list[str], settings: list[str]) -> None:
        request = ("load", self.token, self.source, self.search_path, names, settings, ANSWER_KEYS)
        try:
            error = interpreter.ask(request, time.monotonic() + _LOADING_SECONDS).get("error")
        except (Fault, Overdue) as fault:
            error = str(fault) or f"took over {_LOADING_SECONDS:g} s"
        if error:  # no run's fault, so it must not be recorded as one
            raise InputError(f"cannot use {self.description}: it {' '.join(error.split())}; correct it")
        interpreter.loaded.add(self.token)


def _take(reply: Mapping[str, Any], answers: Answers) -> str | None:
    """Hand over an answer. Returns what is wrong with it, if anything."""
    answer = reply["answer"]
    if not isinstance(answer, dict):
        answer = {"sequence" if answers.is_labs else "value": answer}
    try:
        answers.add(answer, reply["seconds"])
    except Fault as fault:
        return str(fault)
    return None


def _pickled(function: Any) -> bytes:
    """`function` by name if a child can import its module, and with its code otherwise."""
    inner = function.func if isinstance(function, partial) else function
    module = sys.modules.get(getattr(inner, "__module__", ""))
    by_value = getattr(module, "__file__", None) and not _is_importable(module)
    by_value = by_value and module.__name__ not in cloudpickle.list_registry_pickle_by_value()  # type: ignore[union-attr]
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(function)  # type: ignore[no-any-return]
    except Exception as error:
        raise InputError(
            f"a solver runs in another process, and this one cannot be sent there ({error}); "
            "let the function itself make that object"
        ) from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)


def _is_importable(module: Any) -> bool:
    places, found = None, None
    for part in module.__name__.split("."):
        found = PathFinder.find_spec(part, places)
        if found is None:
            return False
        places = list(found.submodule_search_locations or [])
    return found is not None and found.origin == module.__file__
