"""The sections that need two or more solvers: the verdict, dominance, and the two named tests."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from labsreport.analysis import Comparison, GroupSamples
from labsreport.errors import InsufficientData
from labsreport.formats import (
    counted,
    exact,
    fixed,
    p_value,
)
from labsreport.report.document import (
    Block,
    Column,
    Figure,
    Section,
    Table,
    prose,
)
from labsreport.report.phrases import name_or_dash, p_equals
from labsreport.report.plots.axes import rows_height
from labsreport.report.plots.comparing import (
    plot_comparison,
    plot_dominance,
    plot_kolmogorov_smirnov,
    plot_signed_ranks,
    plot_winners,
)
from labsreport.report.results import Results
from labsreport.report.sections import verdict_text
from labsreport.report.sections.verdict_text import criterion, level_of
from labsreport.runs.problem import Problem

ALL_PAIRS_UP_TO = 5  # with more solvers, the lesser tables keep to the pairs of the first in rank
LEAST_INSTANCES = 6  # on fewer, Wilcoxon's p cannot fall below 0.05
PAIR = [Column("A", "first"), Column("B", "second")]


def verdict_section(results: Results) -> Section:
    comparison, problem = results.comparison, results.problem
    answers = [verdict_text.headline(comparison, problem)]
    leader, count = comparison.solvers[0], len(comparison.solvers)
    blocks: list[Block] = [*comparison.notes]
    if all(verdict.p is None for verdict in comparison.overall):
        return Section("Which solver is better", blocks, answers)
    by_size = len(comparison.sizes) > 1
    if by_size:
        blocks.append(verdict_text.sizes_sentence(comparison, problem))
    if comparison.friedman:
        blocks.append(verdict_text.friedman_sentence(comparison))
    pairs, sizes = verdict_text.pairs_table(comparison), verdict_text.sizes_table(comparison, problem)
    blocks.append(
        prose("{table} gives the tests. {method}", table=pairs, method=_method(comparison, problem))
    )
    if count > 2:
        what = "speed-up, with its 95% interval," if comparison.on == "time" else "chance of the better run"
        caption = f"The {what} of {leader} against each other solver."
        blocks.append(
            Figure("compare-effects", caption, partial(plot_comparison, comparison), rows_height(count))
        )
    if by_size:
        caption = (
            f"The standing of each solver at each {problem.size_noun}, at the {level_of(comparison)} level."
        )
        blocks.append(
            Figure(
                "compare-winners",
                caption,
                partial(plot_winners, comparison, problem=problem),
                rows_height(count),
            )
        )
    figure = next((block for block in blocks if isinstance(block, Figure)), None)
    blocks += [pairs, sizes] if len(sizes.data) > 1 else [pairs]
    return Section("Which solver is better", blocks, answers, figure)


def tests_section(results: Results) -> Section:
    comparison, problem = results.comparison, results.problem
    data = (results.times if comparison.on == "time" else results.qualities).distributions
    blocks = [
        *dominance_section(comparison, problem).blocks,
        *kolmogorov_section(comparison, data, problem).blocks,
    ]
    with suppress(InsufficientData):
        blocks += wilcoxon_section(comparison, problem).blocks
    return Section("Further tests", blocks)


def dominance_section(comparison: Comparison, problem: Problem) -> Section:
    verdicts = [verdict for verdict in comparison.overall if verdict.p is not None]
    if not verdicts:
        raise InsufficientData("no pair of solvers has a verdict")
    definition = (
        "A solver dominates another strictly if none of its runs is known to be worse than one of the "
        "other's on the same instance, and probabilistically if its distribution function is nowhere below "
        f"the other's at any {problem.size_noun}. Both describe these runs, on {criterion(comparison)}, and "
        "are not tests."
    )
    blocks: list[Block] = [f"{definition} {verdict_text.dominance_sentence(comparison, problem)}"]
    if len(comparison.solvers) > 2 and any(
        v.strictly_dominant or v.probabilistically_dominant for v in verdicts
    ):
        caption = f"Where the solver of a row dominates that of a column at every {problem.size_noun}."
        blocks.append(
            Figure(
                "dominance",
                caption,
                partial(plot_dominance, comparison),
                rows_height(len(comparison.solvers)),
            )
        )
    return Section("Dominance", blocks)


def kolmogorov_section(comparison: Comparison, data: GroupSamples, problem: Problem) -> Section:
    tested = comparison.table.dropna(subset="ks_p")
    if tested.empty:
        raise InsufficientData("no pair of solvers has a verdict")
    size = data.size if data.size in tested["size"].array else int(tested["size"].max())
    differ = int((tested["ks_adjusted_p"] <= comparison.level).sum())
    two = len(comparison.solvers) == 2
    shown, which = (tested, "") if two else _some_pairs(comparison, tested[tested["size"] == size])
    where = f"each {problem.size_noun}" if two else f"{problem.size_noun} {size}"
    columns = ["size", "first", "second", "ks_distance", "ks_p", "ks_adjusted_p"]
    table = Table(
        "kolmogorov-smirnov",
        f"Kolmogorov-Smirnov tests at {where}{which}. Holm's adjustment is over all "
        f"{counted(len(tested), 'test')}.",
        shown[columns],
        [
            *([Column(problem.size_noun.capitalize(), "size", str)] if two else PAIR),
            Column("D", "ks_distance", fixed),
            Column("p", "ks_p", p_value),
            Column("Adjusted p", "ks_adjusted_p", p_value),
        ],
    )
    closest = next(verdict for verdict in comparison.verdicts(size) if verdict.ks)
    caption = (
        f"The distribution functions of {closest.first} and {closest.second} at {problem.size_noun} {size}."
    )
    figure = Figure(
        "kolmogorov-smirnov",
        caption,
        partial(plot_kolmogorov_smirnov, data, closest.first, closest.second, size=size),
        1.9,
    )
    text = prose(
        "The test asks whether two distributions differ in any way, by the widest gap $D$ between their "
        "distribution functions ({figure}){limit}. Taking each pair of solvers at each {size}, they differ "
        "at the {level} level in {differ} of {cases} ({table}).",
        figure=figure,
        size=problem.size_noun,
        level=level_of(comparison),
        differ=differ,
        limit=", as far as no limit has stopped a run" * (comparison.on == "time"),
        cases=counted(len(tested), "case"),
        table=table,
    )
    is_paired = any(verdict.paired for verdict in comparison.by_size)
    caveat = " The test ignores the pairing by instance, and so can miss a difference that the verdict finds."
    return Section("Kolmogorov-Smirnov test", [(text, caveat * is_paired), figure, table])


def wilcoxon_section(comparison: Comparison, problem: Problem) -> Section:
    tested = comparison.table[comparison.table["signed_rank_pairs"] >= LEAST_INSTANCES]
    overall = tested[tested["size"].isna()]
    if overall.empty:
        raise InsufficientData(
            f"it needs {LEAST_INSTANCES} instances or {problem.size_noun}s that two solvers both ran"
        )
    best = next(verdict for verdict in comparison.overall if len(verdict.differences) >= LEAST_INSTANCES)
    test = best.signed_rank
    assert test is not None
    shown, which = _some_pairs(comparison, overall)
    tables = [_signed_rank_table("wilcoxon", f"Wilcoxon's test over all instances{which}.", shown, PAIR)]
    of_best = tested[(tested["first"] == best.first) & (tested["second"] == best.second)]
    if len(comparison.sizes) > 1 and len(of_best) > 1:
        caption = (
            f"Wilcoxon's test of {best.first} (A) against {best.second} (B) at each {problem.size_noun}."
        )
        tables.append(
            _signed_rank_table(
                "wilcoxon-sizes",
                caption,
                of_best.iloc[1:],
                [Column(problem.size_noun.capitalize(), "size", str)],
            )
        )
    caption = f"{best.first} minus {best.second} on each instance."
    if np.isinf(best.differences).any():
        caption += " A bar that reaches the edge is an instance that only one of them solved."
    figure = Figure(
        "wilcoxon", caption, partial(plot_signed_ranks, comparison, pair=(best.first, best.second)), 1.9
    )
    text = prose(
        "The test takes one difference, A minus B, from each instance, ranks their sizes, and sums the "
        "ranks where A is worse ($W^+$) and where it is better ($W^-$). Zeros are left out. For {first} "
        "against {second} on {instances} ({figure}), $W^+$ = {plus} and $W^-$ = {minus}, and {p} ({how}) "
        "before adjustment.",
        first=best.first,
        second=best.second,
        instances=counted(test.pairs, "instance"),
        figure=figure,
        plus=exact(test.w_plus),
        minus=exact(test.w_minus),
        p=p_equals(test.p),
        how="exact" if test.exact else "by the normal approximation",
    )
    caveat = (
        " The test counts each instance once, however many runs it has, and so asks about other instances "
        "like these; the verdict above uses every run, and can find a difference where this test has too "
        "few instances."
    )
    return Section("Wilcoxon signed-rank test", [(text, "" if best.paired else caveat), figure, *tables])


def _method(comparison: Comparison, problem: Problem) -> str:
    """What was done to these runs, and nothing that was not."""
    verdicts = [verdict for verdict in comparison.overall + comparison.by_size if verdict.test]
    paired, independent = any(v.paired for v in verdicts), not all(v.paired for v in verdicts)
    stratified, timed = any("stratified" in str(v.test) for v in verdicts), comparison.on == "time"
    sentences = [
        (paired, "Runs paired by instance get Wilcoxon's signed-rank test."),
        (paired and timed, "Their speed-up is the median over instances."),
        (
            independent,
            f"Independent runs get the rank-sum test{' or, if any failed, the log-rank test' * timed}.",
        ),
        (independent and timed, "Their speed-up is the ratio of efforts per success."),
        (stratified, f"Over several {problem.size_noun}s or instances the tests are stratified."),
        (
            stratified and timed,
            "The speed-up is then their geometric mean or, if a solver never solved one of them, the "
            "likeliest ratio common to all.",
        ),
        (
            len(comparison.sizes) > 1,
            f"A pair has no overall winner if each wins at some {problem.size_noun}.",
        ),
    ]
    method = [sentence for applies, sentence in sentences if applies]
    return " ".join([*method, verdict_text.details(comparison, problem)]).strip()


def _some_pairs(comparison: Comparison, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    leader = comparison.solvers[0]
    with_leader = rows[rows["first"] == leader]
    if len(comparison.solvers) <= ALL_PAIRS_UP_TO or with_leader.empty:
        return rows, ""
    return with_leader, f", for the pairs that include {leader}"


def _signed_rank_table(name: str, caption: str, rows: pd.DataFrame, leading: list[Column]) -> Table:
    data = rows[["size", "first", "second"]].join(
        rows.filter(like="signed_rank_").rename(columns=lambda c: c.removeprefix("signed_rank_"))
    )

    def verdict(w_plus: float, w_minus: float, p: float) -> str:
        better = "A" if w_plus < w_minus else "B"
        return name_or_dash(f"{better} at {1 if p <= 0.01 else 5}%" if p <= 0.05 else None)

    columns = [
        Column("Instances", "pairs", exact),
        Column("Zeros", "zeros", exact),
        Column("W⁺", "w_plus", exact),
        Column("W⁻", "w_minus", exact),
        Column("p", "p", p_value),
        Column("Adjusted p", "adjusted_p", p_value),
        Column("Better", ("w_plus", "w_minus", "adjusted_p"), verdict),
    ]
    return Table(name, caption, data, leading + columns)
