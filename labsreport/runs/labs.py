"""LABS as a `Problem`: what is published about each length, in the form that analysis reads."""

import math
from collections.abc import Mapping
from typing import Any, LiteralString

import pandas as pd

from labsreport import sequences
from labsreport.runs.problem import Problem, TargetFacts
from labsreport.search import OBJECTIVES, rarity

# From this length on, these solvers also start from algebraic sequences, which lie near a solution at some
# lengths and not at others.
_LUCKY_SOLVERS, _LUCKY_FROM, _LUCK = ("auto", "slide", "screen", "portfolio"), 100, 3.0
_SCATTER = {"psl": 0.3, "energy": 0.5}  # of log effort about the law, between lengths


class Labs(Problem):
    @property
    def title(self) -> str:
        return "low-autocorrelation binary sequences"

    @property
    def statement(self) -> LiteralString:
        return (
            r"A binary sequence $s_1, \dots, s_L$ of length $L$ has elements $+1$ and $-1$. Its aperiodic "
            r"autocorrelation at lag $k$ is $C_k = \sum_{i=1}^{L-k} s_i s_{i+k}$, and the values at lags "
            r"$k \ge 1$ are its sidelobes. The peak sidelobe level (PSL) is the largest $|C_k|$ among them, "
            "and the energy $E$ is the sum of their squares. Radar and communications want both low, and "
            "long sequences that have them can only be found by search."
        )

    def objective_name(self, objective: str) -> str:
        return "peak sidelobe level" if objective == "psl" else super().objective_name(objective)

    def objective_meaning(self, objective: str) -> str:
        how = "at the worst shift" if objective == "psl" else "over all shifts"
        return (
            f"The {self.objective_name(objective)} says how much a binary sequence resembles shifted copies "
            f"of itself, {how}; lower is better."
        )

    def size_facts(self, table: pd.DataFrame) -> pd.DataFrame:
        """The target, whether it is proved, and the number of optimal classes, for every published length.

        Runs on more than one problem (both objectives, or with and without skew symmetry) have no such table.
        """
        problems = table.reindex(columns=["objective", "skew"]).drop_duplicates()
        facts = {}
        if len(problems) == 1 and problems["objective"].iloc[0] in ("psl", "energy"):
            objective, skew = problems["objective"].iloc[0], bool(problems["skew"].isin([True]).any())
            has_prefix = "prefix" in table and table["prefix"].fillna("").ne("").any()
            counted = objective == "psl" and not skew and not has_prefix
            for length in sequences.published_lengths():
                known = sequences.best_known(length)
                if (target := known.value(objective, skew)) is not None:
                    facts[length] = (
                        target,
                        known.proved(objective, skew),
                        known.classes if counted else None,
                    )
        frame = pd.DataFrame(
            list(facts.values()), pd.Index(list(facts), int, name="size"), ["target", "proved", "classes"]
        )
        return frame.astype({"target": float, "proved": bool, "classes": float})

    def target_facts(self, run: Mapping[str, Any], size: int, target: float) -> TargetFacts | None:
        if run.get("objective") not in OBJECTIVES:
            return None
        skew, fixed = bool(run.get("skew")), len(run.get("prefix") or "")
        if size < max(2, fixed) or (skew and size % 2 == 0) or target < 1:
            return TargetFacts(rarity=math.inf, solvable=0.0)
        search = size, run["objective"], target, skew
        is_lucky = size >= _LUCKY_FROM and run["solver"].partition("(")[0] in _LUCKY_SOLVERS
        few_solutions = rarity.solution_scatter(rarity.expected_classes(*search, fixed))
        return TargetFacts(
            rarity=rarity.rarity(*search),
            scatter=math.hypot(_SCATTER[run["objective"]], few_solutions, _LUCK if is_lucky else 0),
            solvable=rarity.chance_of_solution(*search, fixed),
        )


LABS = Labs(name="labs", size_noun="length", size_symbol="L", identity=("objective", "skew", "prefix"))


def problem_named(name: str | None) -> Problem:
    return LABS if name == LABS.name else Problem(name=name or "")
