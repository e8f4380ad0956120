"""The `solvers` of a study, with their sweeps spelled out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from labsreport.campaign.external.command import Command
from labsreport.campaign.external.function import Function
from labsreport.campaign.external.runner import TASK_NAMES
from labsreport.campaign.keys import SolverKeys, as_list, suggest
from labsreport.errors import InputError
from labsreport.runs.store.plan import SolverRecord
from labsreport.search import SOLVERS, solver_version

MAX_SOLVERS = 1000


@dataclass(frozen=True)
class Configuration:
    """One solver with one choice of settings."""

    record: SolverRecord
    program: str | Command | Function  # text names a built-in solver
    settings: dict[str, Any]
    keys: SolverKeys


def configurations(solvers: list[SolverKeys], folder: Path) -> list[Configuration]:
    found: dict[str, Configuration] = {}
    for keys in solvers:
        for configuration in _sweep(keys, folder):
            label = configuration.record.label
            if label in found:
                raise InputError(f"two solvers are named {label!r}; give one another name")
            found[label] = configuration
            if len(found) > MAX_SOLVERS:
                raise InputError(f"a study has at most {MAX_SOLVERS:,} solvers and settings; name fewer")
    if not found:
        raise InputError("solvers is empty; name at least one")
    return list(found.values())


def _sweep(keys: SolverKeys, folder: Path) -> Iterator[Configuration]:
    # In order of name, so that a label does not depend on the order of the settings.
    choices = {setting: as_list(values) for setting, values in sorted(keys.settings.items())}
    for setting in choices:
        if not setting.isidentifier() or setting in TASK_NAMES:
            raise InputError(f"a setting cannot be named {setting!r}; choose another name")
    program = _program(keys, folder)
    name = keys.name or (program if isinstance(program, str) else program.name)
    if math.prod(map(len, choices.values())) > MAX_SOLVERS:
        raise InputError(f"the settings of {name} give over {MAX_SOLVERS:,} combinations; sweep fewer")
    for values in product(*choices.values()):
        settings = dict(zip(choices, values, strict=True))
        suffix = ", ".join(f"{setting}={value}" for setting, value in settings.items())
        record = _record(f"{name}({suffix})" if suffix else name, program, keys)
        yield Configuration(record, program, settings, keys)


def _program(keys: SolverKeys, folder: Path) -> str | Command | Function:
    if sum(given is not None for given in (keys.solver, keys.function, keys.command)) > 1:
        raise InputError("a solver has one of solver, function and command; remove the others")
    if keys.command:
        return Command.of(tuple(map(str, keys.command)), folder, keys.files or [])
    if keys.function is not None:
        return Function.of(keys.function, folder, keys.files or [], TASK_NAMES, list(keys.settings))
    name = keys.name if keys.solver is None else keys.solver
    if name is None:
        raise InputError("a solver needs a name, a function or a command; add one")
    if name != "auto" and name not in SOLVERS:
        raise InputError(f"there is no solver {name!r}; {suggest(name, ['auto', *SOLVERS])}")
    for key in ("files", "version", "summary", "guarantee"):
        if getattr(keys, key) is not None:
            raise InputError(f"{key} is for a function or a command; remove it from {name}")
    return name


def _record(label: str, program: str | Command | Function, keys: SolverKeys) -> SolverRecord:
    if isinstance(program, str):
        solver = SOLVERS.get(program)
        return SolverRecord(
            label=label,
            program=program,
            version=str(solver_version(program)),
            summary=solver.summary if solver else "the fastest built-in solver for each length",
            guarantee=solver.guarantee if solver else None,
        )
    return SolverRecord(
        label=label,
        program=program.description,
        version=program.code.version() if keys.version is None else keys.version,
        summary=program.summary if keys.summary is None else keys.summary,
        guarantee=keys.guarantee,
        command=program.description if isinstance(program, Command) else None,
        function=program.reference if isinstance(program, Function) else None,
    )
