"""Lists of sizes as people type them, on the command line and in study files."""

import re

from labsreport.errors import InputError

MAX_SIZES = 100_000


def parse_sizes(text: str) -> list[int]:
    """The sizes in a list of numbers and ranges, in rising order.

    >>> parse_sizes("29-32,48")
    [29, 30, 31, 32, 48]
    """
    sizes: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,15})\s*(?:(?:-|–|\.\.)\s*(\d{1,15})\s*)?", part)
        if not match:
            raise InputError(f"{text!r} is not a list of sizes such as 29-43,48")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise InputError(f"{part!r} runs backwards; write {last}-{first}")
        if len(sizes) + last - first >= MAX_SIZES:
            raise InputError(f"{text!r} holds more than {MAX_SIZES:,} sizes; list them singly")
        sizes.update(range(first, last + 1))
    return sorted(sizes)
