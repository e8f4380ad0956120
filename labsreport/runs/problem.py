"""The problem that runs were made on: its words, the columns that tell its variants apart, and its facts."""

from dataclasses import dataclass
from typing import LiteralString

import pandas as pd


@dataclass(frozen=True)
class Problem:
    """Any problem, of which only the name may be known. A subclass knows more about one of them.

    Attributes:
        name: as stores and exports give it; empty if unknown.
        size_noun, size_symbol: what a size is called in prose and in formulas.
        identity: the columns in which the runs of a solver must agree before they are pooled.
    """

    name: str = ""
    size_noun: str = "size"
    size_symbol: str = "n"
    identity: tuple[str, ...] = ("objective",)

    @property
    def title(self) -> str:
        return self.name

    @property
    def statement(self) -> LiteralString:
        """The problem in a paragraph, for a reader who does not know it; `$...$` is mathematics."""
        return ""

    def objective_name(self, objective: str) -> str:
        return objective or "value"

    def size_facts(self, table: pd.DataFrame) -> pd.DataFrame:
        """What is known of each size, also of those not run, for the variant that `table` holds."""
        return pd.DataFrame(index=pd.Index([], int, name="size"))


ANY_PROBLEM = Problem()
