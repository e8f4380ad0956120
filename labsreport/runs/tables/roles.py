"""Which column of a user's table is which."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES
from labsreport.runs.tables import cells

# Each role answers to its own name, and failing that to these. Case, spaces and punctuation do not count.
ALIASES = {
    "solver": "algorithm alg algo method heuristic optimizer optimiser solvername algorithmname algname",
    "size": "n l length dimension dim instancesize problemsize sequencelength",
    "instance": "instancename instanceid inst iid",
    "run": "runid rep repetition replicate trial",
    "seed": "randomseed",
    "objective": "",
    "target": "targetvalue",
    "value": "objectivevalue bestvalue best fitness bestfitness cost",
    "best_known": "optimum bks",
    "success": "solved succeeded successful issolved found targetreached",
    "censored": "iscensored timedout failed unsolved",
    "status": "runstatus",
    "evaluations": "evals nfes nfe fes fevals nfev cntprobe nevals numevals numevaluations "
    "functionevaluations fitnessevaluations",
    "seconds": "time runtime runtimes runningtime secs sec cputime walltime elapsed elapsedtime duration",
    "max_evaluations": "maxevals maxfes maxnfes cntprobelmt",
    "max_seconds": "timelimit maxtime runtimelmt",
    "cutoff": "budget limit cutofftime",
}
_ROLES = {
    name: role for role, aliases in ALIASES.items() for name in [role.replace("_", ""), *aliases.split()]
}
_UNITS = {
    1.0: "s sec secs seconds",
    1e-3: "ms msec millis milliseconds",
    1e-6: "us µs μs microseconds",
    1e-9: "ns nanoseconds",
    60.0: "min mins minutes",
    3600.0: "h hours",
}
_SECONDS_IN = {unit: seconds for seconds, units in _UNITS.items() for unit in units.split()}


def _tokens(header: object) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(header)).lower())


def seconds_per_unit(header: object) -> float:
    """The unit that ends a header: 0.001 for `time (ms)`, and 1 if there is none."""
    return _SECONDS_IN.get(["", *_tokens(header)][-1], 1.0)


def role_of(header: object) -> str | None:
    """The role that a header's name alone suggests."""
    tokens = _tokens(header)
    role = _ROLES.get("".join(tokens))
    if role is None and tokens and tokens[-1] in _SECONDS_IN:
        stem = "".join(tokens[:-1])
        if stem in ("timeout", "cutoff"):
            return "max_seconds"
        if stem in ("", "cpu", "wall"):
            return "seconds"
        return _ROLES[stem] if _ROLES.get(stem) in ("seconds", "max_seconds") else None
    return role


def named_roles(headers: Iterable[Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """The header for each role that `columns` names, where the table has it."""
    for role in columns:
        if role not in ALIASES:
            raise InputError(f"no column can be named as {role!r}; choose among {', '.join(ALIASES)}")
    by_name = {str(header).casefold(): header for header in headers} | {str(h): h for h in headers}
    found = {role: by_name.get(name, by_name.get(name.casefold())) for role, name in columns.items()}
    return {role: header for role, header in found.items() if header is not None}


def assign_roles(frame: pd.DataFrame, columns: Mapping[str, str]) -> dict[str, Any]:
    """The header of the column that plays each role."""
    headers = list(frame.columns)
    listing = ", ".join(repr(str(header)[:30]) for header in headers[:20])
    if frame.columns.has_duplicates:
        raise InputError(
            f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}; rename one"
        )
    roles = named_roles(headers, columns)
    for role in columns.keys() - roles.keys():
        raise InputError(f"there is no column {columns[role]!r} to use as {role}; the columns are {listing}")

    claims: dict[str, list[Any]] = {}
    for header in headers:
        claimed = _role_by_content(frame[header]) or role_of(header)
        if claimed and claimed not in roles and header not in roles.values():
            claims.setdefault(claimed, []).append(header)
    for role, rivals in claims.items():
        exact = [header for header in rivals if _tokens(header) == _tokens(role)]
        if len(exact or rivals) > 1:
            names = " and ".join(repr(header) for header in rivals)
            raise InputError(f"{names} could each be the {role}; choose one {_how(role, rivals[0])}")
        roles[role] = (exact or rivals)[0]

    if not roles.keys() & set(VARIABLES):
        raise InputError(
            f"none of the columns {listing} holds evaluations or seconds; name it {_how('seconds')}"
        )
    return roles


def _how(role: str, header: object = "NAME") -> str:
    return f"with --column {role}={header} (in Python, columns={{{role!r}: {header!r}}})"


def _role_by_content(column: "pd.Series[Any]") -> str | None:
    """The role of a column whose name people use for more than one thing."""
    name = "".join(_tokens(column.name))
    if name == "timeout":
        is_flag = set(cells.words(column).categories) <= {"", *cells.TRUTH_WORDS}
        return "censored" if is_flag else "max_seconds"
    if name in ("result", "outcome"):
        return "status" if set(cells.words(column).categories) & set(cells.STATUS_WORDS) else None
    if name == "objective":
        return "value" if column.notna().any() and _holds_numbers(column) else None
    return None


def _holds_numbers(column: "pd.Series[Any]") -> bool:
    return not cells.is_text(column) and set(cells.words(column.head(100)).categories) != {""}
