"""Which column of a user's table is which."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import pandas as pd

from labsreport.errors import InputError, abridged
from labsreport.runs.columns import STANDARD_COLUMNS, VARIABLES
from labsreport.runs.tables import cells
from labsreport.runs.tables.options import Columns, TableOptions, column_option
from labsreport.runs.tables.units import SECONDS_IN, tokens
from labsreport.runs.tables.words import TRUTH_WORDS, UNKNOWN, distinct_words, status_word

IGNORE = "ignore"  # in place of a role: the column is to play none, and raise no question
OUTCOME_ROLES = ("status", "success", "censored", "failed", "exit_code")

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
    "censored": "iscensored timedout",
    "failed": "unsolved",
    "exit_code": "",
    "status": "runstatus",
    "evaluations": "evals nfes nfe fes fevals nfev cntprobe nevals numevals numevaluations "
    "functionevaluations fitnessevaluations",
    "seconds": "time runtime runtimes runningtime secs sec cputime walltime elapsed elapsedtime duration",
    "max_evaluations": "maxevals maxfes maxnfes cntprobelmt",
    "max_seconds": "timelimit maxtime runtimelmt algorithmcutofftime",
    "cutoff": "budget limit cutofftime",
}
# These names have other uses too, so they play the role only if no column above does, and their cells fit.
_SECOND_CHOICES = {
    "instance": "problem problemname problemid benchmark file filename task cnf graph dataset testcase",
    "seconds": "par2 par10 wallclock wallclocktime solvetime executiontime totaltime",
    "status": "result outcome state termination",
    "success": "converged event coverage",
    "exit_code": "returncode exitstatus",
}
_ROLES = {
    name: role for role, aliases in ALIASES.items() for name in [role.replace("_", ""), *aliases.split()]
}
_SECOND_ROLES = {name: role for role, names in _SECOND_CHOICES.items() for name in names.split()}


@dataclass(frozen=True)
class ColumnRoles:
    """Which column of a table played each role, and which played none. `str` gives it as a sentence."""

    source: str
    roles: Mapping[str, str]
    ignored: tuple[str, ...]
    solvers: tuple[str, ...] = ()  # the columns that each held one solver's efforts
    wide: str | None = None

    def __str__(self) -> str:
        played = [
            role if header == role else f"{role} from {header!r}" for role, header in self.roles.items()
        ]
        if self.solvers:
            played.append(f"one solver's {self.wide or 'seconds'} from each of {_quoted(self.solvers)}")
        ignored = f"; ignored {_quoted(self.ignored)}" if self.ignored else ""
        return f"Columns of {self.source}: {', '.join(played)}{ignored}."


def _quoted(headers: Iterable[str]) -> str:
    return abridged([repr(header) for header in headers], most=8)


def role_of(header: object) -> str | None:
    """The role that a header's name alone suggests."""
    return _first_choice(header) or _second_choice(header)


def _first_choice(header: object) -> str | None:
    role, stem = _ROLES.get("".join(tokens(header))), _before_unit(header)
    if role or stem is None:
        return role
    if stem in ("timeout", "cutoff", "limit", "budget", "cutofftime"):
        return "max_seconds"
    if stem in ("", "t", "cpu", "wall"):
        return "seconds"
    return _ROLES[stem] if _ROLES.get(stem) in ("seconds", "max_seconds") else None


def _second_choice(header: object) -> str | None:
    if _SECOND_ROLES.get(_before_unit(header) or "") == "seconds":
        return "seconds"
    return _SECOND_ROLES.get("".join(tokens(header)))


def _before_unit(header: object) -> str | None:
    *stem, last = tokens(header) or [""]
    return "".join(stem).removesuffix("in") if last in SECONDS_IN else None


def named_columns(headers: Iterable[Any], columns: Columns) -> dict[str, list[Any]]:
    """For each role in `columns`, those of the headers named for it that the table has."""
    for role in columns.keys() - {*ALIASES, IGNORE}:
        raise InputError(f"no column can be named as {role!r}; choose among {', '.join(ALIASES)}, {IGNORE}")
    by_name = {str(header).casefold(): header for header in headers} | {str(h): h for h in headers}
    named = {}
    for role, names in columns.items():
        found = (by_name.get(name, by_name.get(name.casefold())) for name in _listed(names))
        named[role] = list(dict.fromkeys(header for header in found if header is not None))
    return named


def with_joined_columns(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """The table with one column in place of those that are named together, as in `solver=solver+settings`."""
    for role in ("solver", "instance"):
        for name in _listed(columns.get(role, [])):
            parts = named_columns(frame.columns, {role: name.split("+")})[role]
            if name not in frame and len(parts) == name.count("+") + 1 > 1:
                labels = (cells.labels(frame[part]) for part in parts)
                joined = reduce(lambda left, right: left + " " + right, labels)
                frame = frame.drop(columns=parts).assign(**{name: joined.str.strip()})
    return frame


def _listed(names: object) -> list[str]:
    return [str(name) for name in (names if isinstance(names, list | tuple) else [names])]


def is_standard(headers: Iterable[Any]) -> bool:
    """Whether a table is one of ours, in which any other column is a setting or a remark."""
    return set(headers) >= set(STANDARD_COLUMNS)


def assign_roles(frame: pd.DataFrame, columns: Columns) -> dict[str, Any]:
    """The header of the column that plays each role."""
    if frame.columns.has_duplicates:
        raise InputError(
            f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}; rename one"
        )
    named = named_columns(frame.columns, columns)
    taken = [header for headers in named.values() for header in headers]
    roles = {role: _only(role, headers) for role, headers in named.items() if headers and role != IGNORE}
    free = [header for header in frame.columns if header not in taken]
    if is_standard(frame.columns):
        return {name: name for name in free if name in (*STANDARD_COLUMNS, "best_known")} | roles

    for choice in (_first_role, _second_role):
        claims: dict[str, list[Any]] = {}
        for header in free:
            if header not in roles.values() and (role := choice(frame[header])) and role not in roles:
                claims.setdefault(role, []).append(header)
        for role, rivals in claims.items():
            exact = [header for header in rivals if tokens(header) == tokens(role)]
            roles[role] = _only(role, exact or rivals)
    if "instance" in roles.keys() - named.keys() and "solver" in roles:
        is_remark = frame[roles["solver"]].nunique() > 1 and frame[roles["instance"]].is_unique
        if is_remark and _second_choice(roles["instance"]):  # such as each run's log file
            del roles["instance"]
    return dict(sorted(roles.items(), key=lambda item: list(ALIASES).index(item[0])))


def require_roles(frame: pd.DataFrame, roles: Mapping[str, Any], options: TableOptions) -> None:
    """Refuse a table without an effort, or without a column for a role that the user has named one for."""
    listing = abridged([repr(str(header)[:30]) for header in frame.columns], most=20)
    for role, headers in named_columns(frame.columns, options.columns).items():
        if not (headers or role == IGNORE or options.is_one_of_several):
            names = " or ".join(map(repr, _listed(options.columns[role])))
            raise InputError(f"there is no column {names} to use as {role}; the columns are {listing}")
    if not roles.keys() & set(VARIABLES):
        raise InputError(
            f"none of the columns {listing} holds evaluations or seconds; name it with "
            f"{column_option('seconds')}, or give --wide seconds if each solver has a column"
        )


def _only(role: str, rivals: list[Any]) -> Any:
    if len(rivals) > 1:
        names = " and ".join(repr(header) for header in rivals)
        raise InputError(
            f"{names} could each be the {role}; choose one with {column_option(role, rivals[0])}"
        )
    return rivals[0]


def _first_role(column: "pd.Series[Any]") -> str | None:
    name = "".join(tokens(column.name))
    if name == "timeout":  # all ones is a limit of one second
        words = distinct_words(column)
        return "censored" if words <= {"", *TRUTH_WORDS} and words != {"1"} else "max_seconds"
    if name == "objective" and column.notna().any() and not cells.is_text(column):
        return "value" if distinct_words(column.head(100)) != {""} else name
    return _first_choice(column.name)


def _second_role(column: "pd.Series[Any]") -> str | None:
    role = _second_choice(column.name)
    if role == "status":
        words = distinct_words(column)
        fits = words <= TRUTH_WORDS.keys() or any(
            status_word(cell) != UNKNOWN for cell in column.unique()[:99]
        )
        return role if fits else None
    if role == "success":
        return role if distinct_words(column) <= TRUTH_WORDS.keys() else None
    return role
