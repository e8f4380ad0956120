"""Numbers as each locale writes them: `1,234.5`, `1.234,5`, `1 234,5`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from labsreport.errors import InputError

_SPACERS = " '’\xa0\u202f\u2009"


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}{_SPACERS}]\d{{3}})+|\d*"
    return re.compile(rf"(?:>=? ?)?[-+−]?(?:{whole})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("−", "-", "," + _SPACERS), ",": str.maketrans(",−", ".-", "." + _SPACERS)}


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return any(map(str.isdigit, cell)) and any(number.fullmatch(cell) for number in _NUMBER.values())


def as_number(cell: str, mark: str) -> float | str:
    """The number in a cell. A bound such as `>1,5` comes back as `>1.5`, and any other text as it is."""
    if cell.replace(mark, "", 1).isdecimal():  # the usual case, and much quicker
        return float(cell.replace(mark, "."))
    if not _NUMBER[mark].fullmatch(cell):
        return cell
    plain = cell.translate(_TO_PLAIN[mark])
    try:
        return float(plain)
    except ValueError:
        return plain if cell.startswith(">") else cell


class Sample(NamedTuple):
    place: str
    cell: str
    is_count: bool


def decimal_mark(samples: Iterable[Sample], delimiter: str) -> str:
    """The decimal mark that a file's numbers show. It asks where `1.234` or `1,234` could be either."""
    proof: dict[str, Sample] = {}
    doubtful = []
    for sample in samples:
        if "." in sample.cell or "," in sample.cell:
            marks = [mark for mark, number in _NUMBER.items() if number.fullmatch(sample.cell)]
            if len(marks) == 1:
                proof.setdefault(marks[0], sample)
            elif marks:
                doubtful.append(sample)
    if len(proof) == 2:
        first, second = proof.values()
        raise InputError(
            f"{second.place}: {second.cell!r} has another decimal mark than {first.cell!r}; use one"
        )
    if proof:
        return next(iter(proof))

    usual = "," if delimiter == ";" else "."
    for place, cell, is_count in doubtful:
        # With the usual mark, a count should come out whole and a time with a fraction.
        if (usual in cell) == is_count and not (delimiter == "," and usual in cell):
            raise InputError(
                f"{place}: {cell!r} could have a decimal mark or a thousands separator; "
                "name the decimal mark with --decimal . or --decimal , (in Python, decimal=)"
            )
    return usual if doubtful else "."
