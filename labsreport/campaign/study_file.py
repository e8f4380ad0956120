"""Study files: the keys of a campaign, in TOML."""

import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Any

from labsreport import studies
from labsreport.campaign.study import Study, plan_study
from labsreport.errors import InputError

MAX_BYTES = 20_000_000
_BUNDLED = Path(studies.__file__).parent


def read_study(study: str | PathLike[str], /, **changes: Any) -> Study:
    """Read and check a study file, or a bundled study by its name. `changes` replace its keys.

    >>> read_study("paper", runs=10).plan.campaign.validate
    (44, 45, 46)
    """
    path = _find(study)
    changes = {key: value for key, value in changes.items() if value is not None}
    try:
        return plan_study(_changed(_parse(path), changes), path.resolve().parent)
    except InputError as error:
        raise InputError(f"{study}: {error}") from None


def _find(study: str | PathLike[str]) -> Path:
    bundled = {path.stem: path for path in sorted(_BUNDLED.glob("*.toml"))}
    if Path(study).is_file():
        return Path(study)
    if str(study).removesuffix(".toml") in bundled:
        return bundled[str(study).removesuffix(".toml")]
    raise FileNotFoundError(f"there is no study {study}; name a TOML file, or one of {', '.join(bundled)}")


def _parse(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a study file has at most {MAX_BYTES:,} bytes; is this the right file?")
    try:
        source = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise InputError("this is not UTF-8 text; save it as UTF-8") from None
    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = (
            source.split("\n")[int(place[1]) - 1] if place else source.rstrip().rpartition("\n")[2]
        ).strip()
        raise InputError(f"this is not TOML: {error}, in {line[:60]!r}; {_hint(line)}") from None


def _hint(line: str) -> str:
    if re.search("[“”‘’\xa0]", line):
        return "use plain spaces and straight quotes"
    if "\\" in line:
        return "write paths with / or in single quotes"
    return 'put text and ranges in quotes, as in lengths = "29-46", and write numbers as 1000000, 1e6 or 0.5'


def _changed(entries: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`entries` with `changes`, which also overrule what single solvers set for themselves."""
    overruled = set(changes)
    if overruled & {"lengths", "sizes"}:
        overruled |= {"lengths", "sizes", "train", "validate"}

    def kept(table: Any) -> Any:
        return {k: v for k, v in table.items() if k not in overruled} if isinstance(table, dict) else table

    entries = kept(entries)
    if isinstance(entries.get("solvers"), list):
        entries["solvers"] = [kept(solver) for solver in entries["solvers"]]
    if "sizes" in overruled and "report" in entries:
        entries["report"] = kept(entries["report"])
    return {**entries, **changes}
