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
    *(
        Case("walk-guided", length, target)
        for length, target in [(41, 3), (44, 3), (60, 4), (105, 6), (160, 8), (256, 11)]
    ),
    *(Case("climb", length, target) for length, target in [(512, 16), (1024, 24), (1500, 31)]),
    Case("walk-energy", 40, 108),
    Case("walk-skew", 71, 275),
    Case("walk-skew", 85, 442),
    *(Case("walk-guided", length, 3, "saw") for length in (41, 44)),
    *(Case("walk-psl", length, 3, "saw-psl") for length in (41, 44)),
]
