"""A comparison in sentences and tables, for the report and for the `compare` command."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import pandas as pd

from labsreport.analysis import Comparison, Outcome, Verdict
from labsreport.analysis.sample import Estimate
from labsreport.formats import (
    MISSING,
    counted,
    exact,
    fixed,
    interval,
    listing,
    number,
    p_value,
    size_ranges,
)
from labsreport.report.document import Column, Table
from labsreport.report.phrases import (
    EFFORT_NOUNS,
    budget_range,
    gap_definition,
    name_or_dash,
    p_equals,
    some,
)
from labsreport.runs.problem import Problem


def level_of(comparison: Comparison) -> str:
    return f"{exact(round(100 * comparison.level, 10))}%"


def criterion(comparison: Comparison) -> str:
    if comparison.on == "time":
        return f"{EFFORT_NOUNS[comparison.variable]} to the target"
    return f"quality at equal {EFFORT_NOUNS[comparison.variable]}" if comparison.budgets else "final quality"


def headline(comparison: Comparison, problem: Problem) -> str:
    """The overall verdict."""
    solvers, opening = comparison.solvers, f"On {criterion(comparison)}, "
    if len(solvers) == 2:
        return opening + pair_sentence(comparison, comparison.overall[0], problem)
    if all(verdict.p is None for verdict in comparison.overall):
        return opening + "there is no verdict, since no two solvers ran an instance that either solved."
    if comparison.winner is not None:
        closest = min(
            (comparison.pair(comparison.winner, rival) for rival in solvers[1:]),
            key=lambda verdict: verdict.seen_from(solvers[0]).effect or 0,
        )
        return (
            f"{opening}{comparison.winner} beats each of the {len(solvers) - 1} other solvers at the "
            f"{level_of(comparison)} level; the closest is {closest.rival_of(comparison.winner)} "
            f"{_test_clause(closest)}. {_effect_sentence(closest, comparison.winner)}"
        )
    unbeaten = comparison.unbeaten()
    if len(unbeaten) == len(solvers):
        return (
            f"{opening}none of the {len(solvers)} solvers beats another at the {level_of(comparison)} level."
        )
    front = (
        f"{some(unbeaten)} {'is' if len(unbeaten) == 1 else 'are'} beaten by none"
        if unbeaten
        else "each is beaten by another"
    )
    return f"{opening}no solver beats all others at the {level_of(comparison)} level; {front}."


def pair_sentence(comparison: Comparison, verdict: Verdict, problem: Problem) -> str:
    both = f"{verdict.first} and {verdict.second}"
    if verdict.outcome == Outcome.NOT_SHARED:
        return f"there is no verdict, since {both} ran no instance in common."
    if verdict.outcome == Outcome.NO_SUCCESS:
        missed = "reached it" if comparison.on == "time" else "had a solution"
        return f"there is no verdict, since neither {verdict.first} nor {verdict.second} {missed} in any run."
    if verdict.outcome == Outcome.DEPENDS_ON_SIZE:
        won = [
            f"{name} at {size_ranges(sizes_won(comparison, verdict, name))}"
            for name in (verdict.first, verdict.second)
        ]
        return f"the better solver depends on the {problem.size_noun}: {listing(won)}."
    ahead = verdict.favoured or verdict.first
    other = verdict.rival_of(ahead)
    test = _test_clause(verdict)
    if verdict.outcome == Outcome.UNEQUAL_EFFORT:
        return (
            f"{ahead} ends better than {other} {test} but takes longer, so there is no fair verdict without "
            "traces."
        )
    if verdict.outcome == Outcome.MIXED:
        return (
            f"{both} differ {test}, but neither wins: the test favours {ahead}, while most pairs of runs do "
            "not."
        )
    if verdict.winner is None:
        opening = f"{both} do not differ significantly at the {level_of(comparison)} level {test}."
    else:
        opening = f"{ahead} beats {other} {test}."
    return f"{opening} {_effect_sentence(verdict, ahead)}"


def sizes_won(comparison: Comparison, pair: Verdict, solver: str) -> list[int]:
    same = [v for v in comparison.by_size if (v.first, v.second) == (pair.first, pair.second)]
    return [v.size for v in same if v.winner == solver and v.size is not None]


def sizes_sentence(comparison: Comparison, problem: Problem) -> str:
    """Who wins at which size."""
    sizes_of: dict[str | None, list[int]] = {}
    unsolved = []
    for size in comparison.sizes:
        if all(verdict.p is None for verdict in comparison.verdicts(size)):
            unsolved.append(size)
        else:
            sizes_of.setdefault(comparison.winner_at(size), []).append(size)
    open_sizes = sizes_of.pop(None, [])
    clauses = [f"{solver} wins at {size_ranges(sizes)}" for solver, sizes in sizes_of.items()]
    if open_sizes:
        clauses.append(f"there is no single winner at {size_ranges(open_sizes)}")
    if unsolved:
        clauses.append(f"no run succeeded at {size_ranges(unsolved)}, so there is no verdict there")
    return f"Taking each {problem.size_noun} alone, {'; '.join(clauses)}."


def friedman_sentence(comparison: Comparison) -> str:
    test = comparison.friedman
    if test is None:
        return ""
    ranks = sorted(test.mean_ranks.items(), key=lambda item: item[1])
    finding = (
        "finds that the solvers' ranks differ"
        if test.p <= comparison.level
        else "finds no significant difference in rank"
    )
    if test.p > comparison.level and test.instances < 5:
        finding = "has little power on so few, and " + finding
    return (
        f"Friedman's test, which counts each of {exact(test.instances)} instances once however many runs it "
        f"has, {finding} ({p_equals(test.p)}, Kendall's W = {fixed(test.concordance)}). The mean ranks are "
        f"{listing(f'{fixed(rank)} for {name}' for name, rank in ranks)}."
    )


def dominance_sentence(comparison: Comparison, problem: Problem) -> str:
    def tally(verdicts: Sequence[Verdict], noun: str) -> str:
        strict = sum(verdict.strictly_dominant is not None for verdict in verdicts)
        probable = sum(verdict.probabilistically_dominant is not None for verdict in verdicts)
        return (
            f"strict in {strict or 'none'} and probabilistic in {probable or 'none'} of "
            f"{counted(len(verdicts), noun)}"
        )

    overall, singly = (
        [v for v in family if v.p is not None] for family in (comparison.overall, comparison.by_size)
    )
    if not overall:
        return ""
    pair = overall[0]
    if len(comparison.solvers) > 2:
        finding = f"Dominance is {tally(overall, 'pair')}."
    elif solver := pair.strictly_dominant:
        finding = f"{solver} dominates {pair.rival_of(solver)} strictly."
    elif solver := pair.probabilistically_dominant:
        finding = f"{solver} dominates {pair.rival_of(solver)} probabilistically, but not strictly."
    else:
        finding = "Neither solver dominates the other, strictly or probabilistically."
    if len(comparison.sizes) > 1:
        finding += f" Taking each {problem.size_noun} alone, dominance is {tally(singly, 'case')}."
    return finding


def details(comparison: Comparison, problem: Problem) -> str:
    """What the tables leave out: Wilcoxon's sums for one pair, and how quality was taken."""
    sentences = []
    verdict = comparison.overall[0]
    if len(comparison.solvers) == 2 and verdict.paired and (test := verdict.signed_rank):
        sentences.append(
            f"On {counted(test.pairs, 'instance')}, W⁺ = {exact(test.w_plus)} where {verdict.first} is "
            f"worse, and W⁻ = {exact(test.w_minus)} where it is better."
        )
    if comparison.scale:
        sentences.append(gap_definition(comparison.scale))
    if comparison.budgets:
        sentences.append(
            f"It is taken after {budget_range(comparison.budgets, comparison.variable, problem)}."
        )
    return " ".join(sentences)


def pairs_table(comparison: Comparison) -> Table:
    """Each pair's overall verdict, with the solver that ranks higher as A."""
    rows = [_row(verdict) for verdict in comparison.overall]
    caption = (
        f"Each pair of solvers, on {criterion(comparison)}. "
        f"{_key(comparison, comparison.overall, comparison.overall)}"
    )
    return Table(
        "compare-pairs",
        caption,
        pd.DataFrame(rows),
        [Column("A", "a"), Column("B", "b"), *_columns(comparison)],
    )


def sizes_table(comparison: Comparison, problem: Problem) -> Table:
    """At each size, the two solvers that rank highest overall."""
    a, b = comparison.solvers[:2]
    verdicts = [verdict for verdict in comparison.by_size if {verdict.first, verdict.second} == {a, b}]
    data = pd.DataFrame([{"size": verdict.size} | _row(verdict) for verdict in verdicts])
    caption = (
        f"{a} (A) against {b} (B) at each {problem.size_noun}, on {criterion(comparison)}. "
        f"{_key(comparison, verdicts, comparison.by_size)}"
    )
    return Table(
        "compare-sizes",
        caption,
        data,
        [Column(problem.size_noun.capitalize(), "size", str), *_columns(comparison)],
    )


def _key(comparison: Comparison, shown: Sequence[Verdict], family: Sequence[Verdict]) -> str:
    key = "The effect is the chance that a run of A beats one of B, a draw counting half."
    if comparison.on == "time":
        key += " The speed-up is B's effort per success over A's."
    if (tests := sum(verdict.p is not None for verdict in family)) > 1:
        key += (
            f" p is adjusted for {tests:,} tests by Holm's "
            f"method{'; the intervals are not' * (comparison.on == 'time')}."
        )
    if any(verdict.winner_costs_more for verdict in shown):
        key += (
            " * The loser needs less effort per success: its failed runs are cheap to restart, or the "
            "winner has a few very long runs."
        )
    return key


def _row(verdict: Verdict) -> dict[str, object]:
    speedup = verdict.speedup or Estimate(math.nan, math.nan, math.nan)
    won = ("A wins" if verdict.winner == verdict.first else "B wins") + "*" * verdict.winner_costs_more
    return {
        "a": verdict.first,
        "b": verdict.second,
        "test": verdict.test,
        "effect": math.nan if verdict.effect is None else verdict.effect,
        "speedup": speedup.value,
        "speedup_low": speedup.low,
        "speedup_high": speedup.high,
        "adjusted_p": math.nan if verdict.adjusted_p is None else verdict.adjusted_p,
        "verdict": verdict.outcome.value if verdict.winner is None else won,
    }


def _columns(comparison: Comparison) -> Sequence[Column]:
    ends = "speedup_low", "speedup_high"
    speedup = [
        Column(
            "Speed-up",
            ("speedup", *ends),
            lambda value, *both: number(value, _digits(*both)) if 0 < value < math.inf else MISSING,
        ),
        Column("95% interval", ends, lambda low, high: interval(low, high, _digits(low, high))),
    ]
    return [
        Column(
            "Test",
            "test",
            lambda name: name_or_dash(name).removeprefix("stratified ").removeprefix("Wilcoxon "),
        ),
        Column("Effect", "effect", fixed),
        *(speedup if comparison.on == "time" else []),
        Column("p", "adjusted_p", p_value),
        Column("Verdict", "verdict"),
    ]


def _digits(low: float, high: float) -> int:
    """A third digit only where the interval is narrow enough to need it."""
    return 3 if high < 1.15 * low else 2


def _test_clause(verdict: Verdict) -> str:
    assert verdict.adjusted_p is not None
    return f"({verdict.test} test, {p_equals(verdict.adjusted_p)})"


def _effect_sentence(verdict: Verdict, solver: str) -> str:
    chance = f"A run of {solver} is the better one with probability {fixed(verdict.seen_from(solver).effect)}"
    speedup = verdict.seen_from(solver).speedup
    if speedup is not None and math.isinf(speedup.value) and 1 < speedup.low < math.inf:
        return f"{chance}, and its speed-up is at least {number(speedup.low, 2)}."
    if speedup is None or not 0 < speedup.value < math.inf:
        return f"{chance}."
    value, low, high = (number(x, _digits(speedup.low, speedup.high)) for x in astuple(speedup))
    measure = "median speed-up over instances" if verdict.paired else "speed-up in effort per success"
    ends = f" (95% interval {low} to {high})" if 0 < speedup.low < speedup.high < math.inf else ""
    if verdict.winner_costs_more:
        return f"{chance}, but its {measure} is only {value}{ends}."
    return f"{chance}, and its {measure} is {value}{ends}."
