"""The words that a report uses for the user's problem."""

from dataclasses import dataclass

from labsreport.runs import Runs

EFFORT_LABELS = {"evaluations": "Evaluations", "seconds": "Run time (s)"}


@dataclass(frozen=True)
class Terms:
    """What a size is called: "length" and L for binary sequences, else "size" and n."""

    size: str = "size"
    symbol: str = "n"

    @property
    def axis_label(self) -> str:
        return f"{self.size.capitalize()} ${self.symbol}$"


def terms_of(runs: Runs) -> Terms:
    return Terms("length", "L") if runs.problem.name == "labs" else Terms()
