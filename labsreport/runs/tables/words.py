"""The words with which tables say how a run ended."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labsreport.errors import InputError


class Said(IntEnum):
    """What a cell says of its run. Where two cells differ, the later of these holds."""

    FINISHED = 0  # nothing against it; its effort and value will tell
    SUCCESS = 1
    FAILED = 2  # but not why
    LIMIT = 3
    STUCK = 4
    ERROR = 5


Sayings = NDArray[np.int8]
UNKNOWN = -1

_BLANK = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}
_WORDS = {
    Said.FINISHED: "complete completed done finished",
    Said.SUCCESS: "success successful succeeded solved ok sat unsat satisfiable unsatisfiable optimal "
    "optimum optimumfound found converged correct",
    Said.FAILED: "unsolved fail failed failure dnf unknown indeterminate killed aborted notsolved notfound "
    "notconverged notapplicable other",
    Said.LIMIT: "limit timeout timedout to t/o tl tle timelimit outoftime cutoff censored maxtime maxiter "
    "maxiterations iterationlimit nodelimit ∞",
    Said.STUCK: "stuck stalled gaveup",
    Said.ERROR: "error crash crashed memout oom outofmemory memorylimit wrong incorrect segfault exception",
}
STATUS_WORDS = {word: said for said, words in _WORDS.items() for word in words.split()}
# Spreadsheets translate TRUE and FALSE into the language of their menus.
TRUTH_WORDS = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero"], True),
    **dict.fromkeys(["0", "false", "f", "no", "n", "falsch", "faux", "falso"], False),
}
_KINDS = {said.name.lower(): said for said in Said if said is not Said.FINISHED}


def word(cell: object) -> str:
    """A cell without case, spaces or punctuation between letters; '' for every way of saying 'no entry'."""
    text = str(cell).strip().lower()
    if text in _BLANK:
        return ""
    return re.sub(r"(?<=[a-z])[\s_/.-]+|(?<=\d)[.,]0+$", "", text)


def distinct_words(column: "pd.Series[Any]") -> set[str]:
    return set(map(word, pd.factorize(column, use_na_sentinel=False)[1]))


def status_word(cell: object) -> int:
    """What a usual word says, or UNKNOWN. A suffix cannot undo a failure, but it can a success.

    >>> [status_word(cell) for cell in ("TIMEOUT (cpu)", "SAT-VERIFIED", "SAT-INCORRECT")]
    [<Said.LIMIT: 3>, <Said.SUCCESS: 1>, -1]
    """
    whole = word(cell)
    if whole in STATUS_WORDS:
        return STATUS_WORDS[whole]
    if re.fullmatch(r"true|false\(.+\)|(un)?satverified", whole):  # a verifier's answers
        return Said.SUCCESS
    parts = re.findall(r"[a-z]+", str(cell).lower())
    for length in range(len(parts), 0, -1):
        stem = "".join(parts[:length])
        if len(stem) > 2 and STATUS_WORDS.get(stem, UNKNOWN) >= Said.FAILED:
            return STATUS_WORDS[stem]
    return UNKNOWN


def own_words(statuses: Mapping[str, str]) -> dict[str, int]:
    """The user's `{word: kind}`, checked."""
    for kind in statuses.values():
        if word(kind) not in _KINDS:
            raise InputError(f"{kind!r} is not a kind of ending; choose among {', '.join(_KINDS)}")
    return {word(cell): _KINDS[word(kind)] for cell, kind in statuses.items()}


def read_words(column: "pd.Series[Any]", role: str, own: Mapping[str, int]) -> Sayings:
    """What each cell says in a column of that role, or UNKNOWN. The user's `own` words go first."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    words = [word(cell) for cell in distinct]
    meanings = {**_meanings(role, set(words)), **own}
    is_flag = role in ("censored", "failed")
    said = [
        meanings.get(each, _nonzero(each) if is_flag else status_word(cell))
        for each, cell in zip(words, distinct, strict=True)
    ]
    return np.array(said, np.int8).take(codes)


def _meanings(role: str, words: set[str]) -> dict[str, int]:
    """The words that mean something only in a column of that role."""

    def truth(yes: Said, no: Said) -> dict[str, int]:
        return {word: yes if is_true else no for word, is_true in TRUTH_WORDS.items()}

    if role in ("censored", "failed"):
        return truth(Said.LIMIT if role == "censored" else Said.FAILED, Said.FINISHED) | {"": Said.FINISHED}
    if role == "exit_code":
        if words & {"10", "20"}:  # a SAT solver's answers, beside which 0 is "unknown"
            return {"124": Said.LIMIT}
        codes = {each: Said.ERROR for each in words if each.lstrip("-").isdecimal()}
        killed = dict.fromkeys(
            ["", "137", "143", "152", "-9", "-15", "-24"], Said.FAILED
        )  # maybe for its time
        return codes | killed | {"0": Said.FINISHED, "124": Said.LIMIT}
    # As a status, 0 may be an exit code, and "false" among other words may be a verifier's answer.
    if role == "success" or words <= TRUTH_WORDS.keys() - {"0", "1"}:
        return truth(Said.SUCCESS, Said.FAILED)
    return {}


def _nonzero(word: str) -> int:
    return Said.FAILED if word.lstrip("-").isdecimal() else UNKNOWN
