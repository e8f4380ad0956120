"""The best published values. published.csv holds them, and docs/catalogue.md has the sources in full."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from labsreport.display import displayed
from labsreport.errors import whole_number


@displayed
@dataclass(frozen=True)
class BestKnown:
    """The published values at one length; None where the sources that we cite have none."""

    length: int
    psl: int | None = None
    psl_proved: bool = False
    psl_source: str | None = None
    classes: int | None = None  # of sequences with the optimal PSL, up to negation, reversal and alternation
    energy: int | None = None
    energy_proved: bool = False
    energy_source: str | None = None
    skew_energy: int | None = None
    skew_energy_proved: bool = False
    energy_standing: str | None = None  # proved, published, derived (from a published sequence) or unrefereed
    energy_checked: bool = False  # whether the energy was recomputed from a sequence

    def value(self, objective: str, skew: bool = False) -> int | None:
        """The best published value for a kind of search."""
        if objective == "psl":
            return None if skew else self.psl
        return self.skew_energy if skew else self.energy

    def proved(self, objective: str, skew: bool = False) -> bool:
        """Whether `value` is proved optimal."""
        if objective == "psl":
            return self.psl_proved and not skew
        return self.skew_energy_proved if skew else self.energy_proved


def _cell(column: str, text: str) -> object:
    if column.endswith(("_proved", "_checked")):
        return text == "yes"
    return (text if column.endswith(("_source", "_standing")) else int(text)) if text else None


@cache
def _table() -> dict[int, BestKnown]:
    lines = Path(__file__).with_name("published.csv").read_text(encoding="utf-8").splitlines()
    rows = ({column: _cell(column, text) for column, text in row.items()} for row in csv.DictReader(lines))
    return {known.length: known for known in (BestKnown(**row) for row in rows)}  # type: ignore[arg-type]


def best_known(length: int) -> BestKnown:
    """The best published PSL and energy at this length, whether each is proved optimal, and its source.

    >>> known = best_known(44)
    >>> known.psl, known.psl_proved, known.energy
    (3, True, 122)
    """
    length = whole_number("length", length, 2)
    return _table().get(length) or BestKnown(length)


def published_lengths() -> list[int]:
    return list(_table())
