"""The `solvers` of a study: names, functions, commands and tables, with their sweeps spelled out."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from labsreport.campaign.fields import Fields, number, suggest, text
from labsreport.campaign.own.command import Command
from labsreport.campaign.own.function import Function
from labsreport.campaign.own.runner import TASK_NAMES
from labsreport.errors import InputError
from labsreport.search import SOLVERS

MAX_SOLVERS = 1000
GUARANTEES = ("complete", "probabilistically approximately complete", "essentially incomplete")
OVERRIDES = ("lengths", "sizes", "runs", "max_evaluations", "max_seconds")
_OWN_KEYS = ("version", "summary", "guarantee")
_KEYS = ("name", "solver", "function", "command", "settings", *OVERRIDES, *_OWN_KEYS)


@dataclass(frozen=True)
class Entrant:
    """One solver with one choice of settings."""

    label: str
    program: str | Command | Function  # text names a built-in solver
    settings: dict[str, Any]
    fields: Fields


def entrants(listed: object, folder: Path) -> list[Entrant]:
    entries = list(listed) if isinstance(listed, list | tuple) else [listed]
    found: dict[str, Entrant] = {}
    for entry in entries:
        for entrant in _sweep(Fields(_as_table(entry), _KEYS, "a solver"), folder):
            if entrant.label in found:
                raise InputError(f"two solvers are named {entrant.label!r}; give one another name")
            found[entrant.label] = entrant
            if len(found) > MAX_SOLVERS:
                raise InputError(f"a study has at most {MAX_SOLVERS:,} solvers and settings; name fewer")
    if not found:
        raise InputError("solvers is empty; name at least one")
    return list(found.values())


def _as_table(entry: object) -> Mapping[str, Any]:
    if isinstance(entry, Mapping):
        return entry
    if isinstance(entry, str):
        return {"solver": entry}
    if isinstance(entry, list | tuple):
        return {"command": entry}
    if callable(entry):
        return {"function": entry}
    raise InputError(f"a solver is a name, a function, a command's arguments or a table, not {entry!r}")


def _sweep(fields: Fields, folder: Path) -> Iterator[Entrant]:
    program, default_name = _program(fields, folder)
    name = fields.text("name", default_name)
    if not name or name != name.strip() or not name.isprintable():
        raise InputError(f"a solver's name must be printable, with no space at either end, not {name!r}")
    if fields.text("guarantee", GUARANTEES[0]) not in GUARANTEES:
        raise InputError(
            f"the guarantee of {name} is unknown; {suggest(fields.get('guarantee'), GUARANTEES)}"
        )
    choices = _choices(fields.get("settings", {}))
    if math.prod(map(len, choices.values())) > MAX_SOLVERS:
        raise InputError(f"the settings of {name} give over {MAX_SOLVERS:,} combinations; sweep fewer")
    for values in product(*choices.values()):
        settings = dict(zip(choices, values, strict=True))
        suffix = ", ".join(f"{setting}={value}" for setting, value in settings.items())
        yield Entrant(f"{name}({suffix})" if suffix else name, program, settings, fields)


def _program(fields: Fields, folder: Path) -> tuple[str | Command | Function, str]:
    """What is to be run, and its name by default."""
    if sum(key in fields for key in ("solver", "function", "command")) > 1:
        raise InputError("a solver has one of solver, function and command; remove the others")
    if "command" in fields:
        command = Command.of(_words(fields.get("command")), folder)
        return command, command.name
    if "function" in fields:
        return Function.of(fields.get("function"), folder), _function_name(fields.get("function"))
    if "solver" not in fields and "name" not in fields:
        raise InputError("a solver needs a name, a function or a command; add one")
    name = fields.text("solver" if "solver" in fields else "name")
    if name != "auto" and name not in SOLVERS:
        raise InputError(f"there is no solver {name!r}; {suggest(name, ['auto', *SOLVERS])}")
    for key in _OWN_KEYS:
        if key in fields:
            raise InputError(f"{key} is for a function or a command; remove it from {name}")
    return name, name


def _function_name(function: Any) -> str:
    if isinstance(function, str):
        return function.rpartition(":")[2]
    if isinstance(function, partial):
        return _function_name(function.func)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def _words(command: object) -> tuple[str, ...]:
    if not isinstance(command, list | tuple) or not command:
        raise InputError(
            f'a command is a list of arguments, such as ["./solver", "{{size}}", "{{seed}}"], not {command!r}'
        )
    plain = (
        str(word) if type(word) in (int, float) or isinstance(word, os.PathLike) else word for word in command
    )
    return tuple(text("each argument of a command", word) for word in plain)


def _choices(settings: object) -> dict[str, list[Any]]:
    """The values to try for each setting, in order of name, so that a label does not depend on the order."""
    if not isinstance(settings, Mapping):
        raise InputError(f"settings must be a table, such as {{ walk_factor = [4, 8] }}, not {settings!r}")
    choices = {}
    for name, given in settings.items():
        if not text("a setting's name", name).isidentifier() or name in TASK_NAMES:
            raise InputError(f"a setting cannot be named {name!r}; choose another name")
        is_sweep = isinstance(given, Sequence | np.ndarray) and not isinstance(given, str)
        choices[name] = [
            _setting(name, value) for value in (given[: MAX_SOLVERS + 1] if is_sweep else [given])
        ]
        if not choices[name]:
            raise InputError(f"the setting {name} has no value; give at least one")
    return dict(sorted(choices.items()))


def _setting(name: str, value: Any) -> bool | int | float | str:
    if isinstance(value, bool | str):
        return value if isinstance(value, bool) else text(name, value)
    checked = number(name, value)
    return checked if isinstance(value, float | np.floating) else int(checked)
