"""What a user can say about a table, which is also how each question about one is answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote

from labsreport.errors import InputError
from labsreport.runs.columns import VARIABLES

Cutoff = float | Mapping[str, float] | None
Columns = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class TableOptions:
    """The arguments of `read_runs` that bear on a table. `has_target` is whether a target will judge it."""

    columns: Columns = field(default_factory=dict)
    statuses: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    cutoff: Cutoff = None
    wide: str | None = None
    repeats: str | None = None
    maximise: bool = False
    has_target: bool = False
    is_one_of_several: bool = False  # so a column that is named may be another table's

    def __post_init__(self) -> None:
        if self.wide not in (None, *VARIABLES):
            raise InputError(f"the cells of a wide table are evaluations or seconds, not {self.wide!r}")
        if self.repeats not in (None, "keep", "drop"):
            raise InputError(f"what to do with repeated runs is 'keep' or 'drop', not {self.repeats!r}")


def column_option(role: str, header: object = "NAME") -> str:
    return pair_option("--column", "columns", role, header)


def cutoff_option(variable: str, limit: float) -> str:
    number = repr(float(limit)).removesuffix(".0")
    return f"--cutoff {variable}={number} (in Python, cutoff={{{variable!r}: {number}}})"


def pair_option(flag: str, keyword: str, key: object, value: object) -> str:
    """An option as it is typed in a shell, and in Python."""
    return f"{flag} {quote(f'{key}={value}')} (in Python, {keyword}={{{str(key)!r}: {str(value)!r}}})"
