"""The rows of the speed table in docs/speed.md."""

from typing import NamedTuple


class Case(NamedTuple):
    baseline: str  # a method of benchmarks/textbook.c
    length: int
    target: int
    solver: str = "auto"

    @property
    def arguments(self):
        objective = "energy" if self.baseline in ("walk-energy", "walk-skew") else "psl"
        skew = self.baseline == "walk-skew"
        return {
            "length": self.length,
            "objective": objective,
            "target": self.target,
            "solver": self.solver,
            "skew": skew,
        }

    def __str__(self):
        return ":".join(map(str, self))


CASES = [
    *(Case("walk-guided", length, target) for length, target in [(45, 3), (60, 4), (80, 5), (108, 6)]),
    Case("climb", 1024, 24),
    Case("walk-energy", 40, 108),
    Case("walk-skew", 67, 241),
    Case("walk-skew", 71, 275),
    Case("walk-guided", 44, 3, "saw"),
    Case("walk-psl", 41, 3, "saw-psl"),
]
