"""Typed access to one table of a study, whether it came from TOML or from Python."""

import math
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from numbers import Integral, Real
from typing import Any

from labsreport.errors import InputError, positive_number, whole_number
from labsreport.sizes import MAX_SIZES, parse_sizes

MAX_EXACT = 2**53  # tables hold numbers as doubles


class Fields:
    """A table with only the keys `allowed`. A value of None counts as absent."""

    def __init__(self, entries: Mapping[str, Any], allowed: Collection[str], subject: str) -> None:
        for key in entries:
            if key not in allowed:
                raise InputError(f"{subject} has no key {key!r}; {suggest(key, allowed)}")
        self.entries = {key: value for key, value in entries.items() if value is not None}

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def get(self, key: str, default: Any = None) -> Any:
        return self.entries.get(key, default)

    def text(self, key: str, default: str = "") -> str:
        return text(key, self.get(key, default))

    def flag(self, key: str) -> bool:
        value = self.get(key, False)
        if not isinstance(value, bool):
            raise InputError(f"{key} must be true or false, not {value!r}")
        return value

    def count(self, key: str) -> int | None:
        return whole_number(key, self.get(key), 1, MAX_EXACT) if key in self else None

    def duration(self, key: str) -> float | None:
        return positive_number(key, number(key, self.get(key))) if key in self else None

    def number(self, key: str) -> float | None:
        return number(key, self.get(key)) if key in self else None

    def sizes(self, key: str, odd_in_ranges: bool) -> tuple[int, ...]:
        """Sizes in rising order, from a number, text such as "29-43,48", or a list of either."""
        value = self.get(key, [])
        is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        sizes: set[int] = set()
        for index, part in enumerate(islice(value, MAX_SIZES + 1) if is_list else [value]):
            listed = _sizes_in_text(part, odd_in_ranges) if isinstance(part, str) else [part]
            sizes.update(whole_number(f"each of {key}", size, 1, MAX_EXACT) for size in listed)
            if max(len(sizes), index + 1) > MAX_SIZES:
                raise InputError(f"{key} holds more than {MAX_SIZES:,} sizes; name fewer")
        return tuple(sorted(sizes))


def _sizes_in_text(listing: str, odd_in_ranges: bool) -> list[int]:
    sizes = parse_sizes(listing)
    if not odd_in_ranges:
        return sizes
    single = {int(part) for part in listing.split(",") if part.strip().isdecimal()}
    return [size for size in sizes if size % 2 or size in single]


def text(name: str, value: object) -> str:
    if not isinstance(value, str) or "\0" in value or value != value.encode(errors="replace").decode():
        raise InputError(f"{name} must be text, not {value!r}")
    return value


def number(name: str, value: object) -> float:
    """`value` as a finite float that is equal to it."""
    if isinstance(value, Integral):
        return float(whole_number(name, value, -MAX_EXACT, MAX_EXACT))
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def suggest(word: object, choices: Collection[str]) -> str:
    close = get_close_matches(str(word).lower(), choices, 1)
    return f"did you mean {close[0]!r}?" if close else f"choose among {', '.join(choices)}"
