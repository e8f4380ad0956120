"""The verdict on two solvers, at one size or over all: which test, how large an effect, and who wins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from labsreport.analysis.comparing.kolmogorov import KolmogorovSmirnov
from labsreport.analysis.comparing.paired_runs import PairedRuns
from labsreport.analysis.comparing.signed_rank import SignedRank, wilcoxon
from labsreport.analysis.comparing.speedup import independent_speedup, paired_speedup
from labsreport.analysis.comparing.two_sample import combine, holm
from labsreport.analysis.sample import Estimate, Floats

SIGNED_RANK = "Wilcoxon signed-rank"


class Outcome(StrEnum):
    """Why a pair has a winner, or has none."""

    SIGNIFICANT = "significant"
    NOT_SIGNIFICANT = "not significant"
    NO_SUCCESS = "neither succeeded"
    NOT_SHARED = "no instance in common"
    MIXED = "mixed evidence"
    DEPENDS_ON_SIZE = "depends on the size"
    UNEQUAL_EFFORT = "unequal effort"


@dataclass(frozen=True)
class Verdict:
    """Two solvers at one `size`, or over all sizes if it is None. What the runs cannot give is None.

    Attributes:
        test, p, adjusted_p: the test that suits the runs, and its p before and after Holm's correction.
        favoured: the solver to which the test leans, significantly or not.
        effect: the chance that a run of `first` beats a run of `second` on the same instance.
        speedup: how many times less effort `first` needs than `second`.
        paired: whether `speedup` is a median over instances rather than a ratio of efforts per success.
        signed_rank: Wilcoxon's test on the `differences`, first minus second, one an instance.
        difference_in: what those differences measure.
        ks: the Kolmogorov-Smirnov test, at one size only.
        strictly_dominant: the solver that won some pair of runs on one instance and lost none.
        probabilistically_dominant: the solver whose distribution function is above the other's
            somewhere, and below it nowhere.
    """

    first: str
    second: str
    size: int | None
    outcome: Outcome
    winner: str | None = None
    test: str | None = None
    p: float | None = None
    adjusted_p: float | None = None
    favoured: str | None = None
    effect: float | None = None
    speedup: Estimate | None = None
    paired: bool = False
    signed_rank: SignedRank | None = None
    differences: Floats = field(default_factory=lambda: np.empty(0), repr=False, compare=False)
    difference_in: str = ""
    ks: KolmogorovSmirnov | None = None
    strictly_dominant: str | None = None
    probabilistically_dominant: str | None = None

    def seen_from(self, solver: str) -> "Verdict":
        """The same verdict with `solver` as the first."""
        if solver == self.first:
            return self
        speedup, test = self.speedup and self.speedup.inverse(), self.signed_rank
        return replace(
            self,
            first=self.second,
            second=self.first,
            effect=None if self.effect is None else 1 - self.effect,
            speedup=speedup,
            signed_rank=test and replace(test, w_plus=test.w_minus, w_minus=test.w_plus),
            differences=-self.differences,
        )

    @property
    def winner_costs_more(self) -> bool:
        """Whether the winner of the typical run needs more effort per success all the same."""
        speedup = None if self.winner is None else self.seen_from(self.winner).speedup
        return speedup is not None and speedup.value < 1

    def rival_of(self, solver: str) -> str:
        return self.second if solver == self.first else self.first


def weigh(
    first: str, second: str, size: int | None, pairings: Sequence[PairedRuns], least_pairs: float
) -> Verdict:
    """All but the decision, which waits for the correction. `least_pairs` instances make a paired test."""
    if not pairings:
        return Verdict(first, second, size, Outcome.NOT_SHARED)
    solved = np.concatenate([pairing.solved for pairing in pairings])
    if not solved.any():
        return Verdict(first, second, size, Outcome.NO_SUCCESS)

    effects = np.concatenate([pairing.effects for pairing in pairings])
    gaps = np.concatenate([pairing.differences for pairing in pairings])
    counts = np.concatenate([pairing.counts for pairing in pairings], axis=1)
    # Means of unequally many runs do not differ symmetrically even if the solvers are alike; ranks do.
    differences, difference_in = 0.5 - effects, "chance of the worse run − ½"
    if np.array_equal(*counts):
        differences, difference_in = (
            gaps,
            "log ratio of efforts" if pairings[0].on_time else "difference in δ",
        )
    signed_rank = wilcoxon(differences) if len(differences) > 1 else None
    paired = signed_rank is not None and bool((counts == 1).all() or len(differences) >= least_pairs)
    if signed_rank is not None and paired:
        name, p, lean = SIGNED_RANK, signed_rank.p, signed_rank.w_minus - signed_rank.w_plus
    else:
        test = combine([test for pairing in pairings for test in pairing.tests])
        name, p, lean = test.name, test.p, test.z

    speedup = None
    if pairings[0].on_time and paired:
        speedup = paired_speedup(*np.concatenate([pairing.log_speedups for pairing in pairings], axis=1))
    elif pairings[0].on_time:
        speedup = independent_speedup([pair for pairing in pairings for pair in pairing.by_instance])

    def alone_ahead(first_is: bool, second_is: bool) -> str | None:
        return None if first_is == second_is else first if first_is else second

    return Verdict(
        first,
        second,
        size,
        Outcome.NOT_SIGNIFICANT,
        test=name,
        p=p,
        favoured=alone_ahead(lean > 0, lean < 0),
        effect=float(effects[solved].mean()),
        speedup=speedup,
        paired=paired,
        signed_rank=signed_rank,
        differences=differences,
        difference_in=difference_in,
        ks=None if size is None else pairings[0].kolmogorov_smirnov(),
        strictly_dominant=alone_ahead(
            *(any(pairing.wins[side].any() for pairing in pairings) for side in (0, 1))
        ),
        probabilistically_dominant=alone_ahead(
            *(any(pairing.leads[side] for pairing in pairings) for side in (0, 1))
        ),
    )


def decide(family: Sequence[Verdict], level: float) -> list[Verdict]:
    """Correct a family of tests together. A winner needs a significant test and the effect on its side."""
    adjusted = iter(holm([verdict.p for verdict in family if verdict.p is not None]).tolist())
    decided = []
    for verdict in family:
        if verdict.p is not None:
            verdict = replace(verdict, adjusted_p=(p := next(adjusted)))
            if p <= level and verdict.favoured is not None:
                if (verdict.seen_from(verdict.favoured).effect or 0) > 0.5:
                    verdict = replace(verdict, outcome=Outcome.SIGNIFICANT, winner=verdict.favoured)
                else:
                    verdict = replace(verdict, outcome=Outcome.MIXED)
        decided.append(verdict)
    return decided
