"""The lowest-PSL sequences that our own solver has found. `make catalogue` improves them."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labsreport.errors import InputError, whole_number
from labsreport.sequences.notation import parse_sequence

NOTATION = "hex-left"
PATH = Path(__file__).with_name("catalogue.csv")


def read_codes(path: Path) -> dict[int, tuple[int, str]]:
    """The PSL and the text of the sequence, by length."""
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return {int(row["length"]): (int(row["psl"]), row[NOTATION]) for row in rows}


@cache
def _codes() -> dict[int, tuple[int, str]]:
    return read_codes(PATH)


def best_code(length: int) -> NDArray[np.int8]:
    """The sequence with the lowest PSL that this project has found at this length, without a search.

    >>> from labsreport import psl
    >>> psl(best_code(13))
    1
    """
    length = whole_number("length", length, 2)
    if length not in _codes():
        nearest = min(_codes(), key=lambda listed: abs(listed - length))
        raise InputError(
            f"the catalogue has no code of length {length} (the nearest is {nearest}); find one with solve"
        )
    return parse_sequence(_codes()[length][1], NOTATION, length)
