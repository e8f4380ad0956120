"""Finds the files of a solver: its own, and the user's modules that it imports. Libraries are left out."""

import dis
import glob
import os
import sysconfig
import warnings
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import all_suffixes
from pathlib import Path
from types import CodeType

import labsreport
from labsreport.errors import InputError

_LIBRARIES = tuple(f"{folder}{os.sep}" for folder in (sysconfig.get_path("stdlib"), *labsreport.__path__))


def is_library(file: str | None) -> bool:
    """Whether a module's file belongs to Python, to labsreport or to an installed package."""
    return (
        not file
        or file.startswith((*_LIBRARIES, "<frozen"))
        or "site-packages" in file
        or "dist-packages" in file
    )


def listed_files(patterns: Sequence[str], folder: Path) -> Iterator[Path]:
    """Those that a solver's `files` name."""
    for pattern in patterns:
        found = [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True)]
        if not any(map(os.path.isfile, found)):
            raise InputError(f"no file in {folder} matches {pattern!r}; correct the solver's files")
        yield from filter(os.path.isfile, found)


def with_imports(files: Iterable[Path], roots: Sequence[Path]) -> tuple[Path, ...]:
    """`files`, and all that their import statements lead to under `roots`, also from inside functions."""
    found: dict[str, Path] = {}
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if os.path.realpath(file) in found:
            continue
        found[os.path.realpath(file)] = file
        if file.suffix != ".py":
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(file.read_bytes(), file, "exec")
        except (OSError, SyntaxError, ValueError):  # running it will tell
            continue
        waiting += imported_by(code, roots)
    return tuple(found.values())


def imported_by(code: CodeType, roots: Sequence[Path]) -> Iterator[Path]:
    module, places = "", list(roots)
    constants: list[object] = [0, None]
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            constants = [constants[-1], step.argval]
        elif step.opname == "IMPORT_NAME":
            module, level = step.argval, constants[0] if isinstance(constants[0], int) else 0
            places = list(Path(code.co_filename).parents[level - 1 : level] if level else roots)
            yield from module_files(module, places)
        elif step.opname == "IMPORT_FROM":
            yield from module_files(f"{module}.{step.argval}", places)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from imported_by(constant, roots)


def module_files(name: str, roots: Sequence[Path]) -> Iterator[Path]:
    """The files of a module and of the packages that hold it."""
    for root in roots:
        for part in filter(None, name.split(".")):
            root = root / part
            candidates = [f"{root}{suffix}" for suffix in all_suffixes()] + [f"{root}/__init__.py"]
            yield from (Path(file) for file in candidates if not is_library(file) and os.path.isfile(file))
