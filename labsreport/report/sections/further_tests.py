"""What stands beside the verdict: dominance, and the tests of Friedman, Kolmogorov-Smirnov and Wilcoxon.

They name no winner, so they cannot disagree with it.
"""

from functools import partial

import numpy as np
import pandas as pd

from labsreport.analysis import Comparison
from labsreport.analysis.comparing.verdicts import SIGNED_RANK
from labsreport.errors import InsufficientData
from labsreport.report.document import Block, Cite, Column, Figure, Section, Table, prose
from labsreport.report.plots.axes import rows_height
from labsreport.report.plots.comparing import plot_dominance, plot_kolmogorov_smirnov, plot_signed_ranks
from labsreport.report.results import Results
from labsreport.report.sections import verdict_text
from labsreport.report.sections.comparing import MOST_PAIRS
from labsreport.report.sections.verdict_tables import MOST_SIZES
from labsreport.wording import counted, exact, fixed, p_value

LEAST_RANKED = 6  # on fewer instances, Wilcoxon's p cannot fall below 0.05
PAIR = [Column("Solver", "first"), Column("Rival", "second")]


def tests_section(results: Results) -> Section:
    comparison = results.comparison
    if all(verdict.p is None for verdict in comparison.overall):
        raise InsufficientData("no pair of solvers has a verdict")
    blocks = _dominance(comparison)
    if comparison.friedman:
        blocks.append((verdict_text.friedman_sentence(comparison).removesuffix("."), Cite("friedman"), "."))
    return Section("Further tests", [*blocks, *_kolmogorov_smirnov(results), *_wilcoxon(results)])


def _dominance(comparison: Comparison) -> list[Block]:
    findings = verdict_text.dominance_sentences(comparison)
    if not findings:
        return [
            "No solver dominates another: none has a distribution function that is above a rival's at one "
            "point and below it at none."
        ]
    blocks: list[Block] = [
        "A solver dominates another strictly if none of its runs is worse than one of the "
        "other's on the same instance, and probabilistically if its distribution function is nowhere below "
        f"the other's. {findings}"
    ]
    if len(comparison.overall) > MOST_PAIRS:
        caption = "A mark where the solver of the row dominates that of the column."
        blocks.append(
            Figure(
                "dominance",
                caption,
                partial(plot_dominance, comparison),
                rows_height(len(comparison.solvers)),
            )
        )
    return blocks


def _kolmogorov_smirnov(results: Results) -> list[Block]:
    comparison, noun = results.comparison, results.problem.size_noun
    if all(verdict.results is None for verdict in comparison.by_size):
        return []
    data = (results.times if comparison.on == "time" else results.qualities).distributions
    tested = comparison.table.dropna(subset="ks_p")
    size = data.size if data.size in tested["size"].array else int(tested["size"].max())
    drawn = next(verdict for verdict in comparison.verdicts(size) if verdict.ks)
    assert drawn.ks is not None
    if len(comparison.solvers) == 2 and 1 < len(tested) <= MOST_SIZES:
        shown, which = tested, f" of {drawn.first} against {drawn.second} at each {noun}"
        leading = [Column(noun.capitalize(), "size", str)]
    else:
        shown, which, leading = _some_pairs(comparison, tested[tested["size"] == size])
        which += results.at(size)
    adjusted = (
        f" p is adjusted for all {len(tested):,} such tests by Holm's method." if len(tested) > 1 else ""
    )
    table = Table(
        "kolmogorov-smirnov",
        f"Kolmogorov-Smirnov tests{which}. D is the widest gap between the two distribution "
        f"functions.{adjusted}",
        shown[["size", "first", "second", "ks_distance", "ks_p", "ks_adjusted_p"]],
        [*leading, Column("D", "ks_distance", fixed), Column("p", "ks_adjusted_p", p_value)],
    )
    figure = Figure(
        "kolmogorov-smirnov",
        f"The distribution functions of {drawn.first} and {drawn.second}{results.at(size)}, and the widest "
        "gap between them.",
        partial(plot_kolmogorov_smirnov, data, drawn.first, drawn.second, size=size, where=drawn.ks.where),
        1.9,
    )
    text = prose(
        "The Kolmogorov-Smirnov test ({table}, {figure}) asks whether two distributions differ in any "
        "way{limit}, and not which is the better.{pairing}",
        figure=figure,
        table=table,
        limit=" before a limit stops a run" if results.groups.sample.stopped.any() else "",
        pairing=" It ignores the pairing by instance, and so can miss what the verdict finds."
        if drawn.paired
        else "",
    )
    return [text, figure, table]


def _wilcoxon(results: Results) -> list[Block]:
    comparison, noun = results.comparison, results.problem.size_noun
    drawn = next((verdict for verdict in comparison.overall if verdict.instances >= LEAST_RANKED), None)
    if drawn is None:
        return []
    tested = comparison.table[comparison.table["signed_rank_pairs"] >= LEAST_RANKED]
    shown, which, leading = _some_pairs(comparison, tested[tested["size"].isna()])
    tables = [_signed_rank_table("wilcoxon", f"Wilcoxon's test over all instances{which}.", shown, leading)]
    by_size = tested[tested["size"].notna() & (tested["test"] == SIGNED_RANK)]
    by_size = by_size[(by_size["first"] == drawn.first) & (by_size["second"] == drawn.second)]
    if 1 < len(by_size) <= MOST_SIZES:
        caption = f"Wilcoxon's test of {drawn.first} against {drawn.second} at each {noun}."
        tables.append(
            _signed_rank_table("wilcoxon-sizes", caption, by_size, [Column(noun.capitalize(), "size", str)])
        )
    caption = (
        f"The {drawn.difference_in}, {drawn.first} against {drawn.second}, on each instance in rising order."
    )
    if np.isinf(drawn.differences).any():
        caption += " A bar that reaches the edge is an instance that only one of them solved."
    figure = Figure(
        "wilcoxon", caption, partial(plot_signed_ranks, comparison, pair=(drawn.first, drawn.second)), 1.9
    )
    text = prose(
        "Wilcoxon's test ({table}) takes one difference from each instance ({figure}), ranks their sizes, "
        "and sums the ranks where the solver is worse than its rival ($W^+$) and where it is better "
        "($W^-$).{caveat}",
        table=tables[0],
        figure=figure,
        caveat=""
        if (shown["test"] == SIGNED_RANK).all()
        else " Where another test suits the runs better, the verdict rests on that one.",
    )
    return [text, figure, *tables]


def _some_pairs(comparison: Comparison, rows: pd.DataFrame) -> tuple[pd.DataFrame, str, list[Column]]:
    """The rows to show, what the caption says of them, and the columns that name them."""
    if len(comparison.overall) <= MOST_PAIRS:
        return rows, "", PAIR
    leader = rows["first"].iloc[0]
    return rows[rows["first"] == leader], f", of {leader} against each rival", PAIR[1:]


def _signed_rank_table(name: str, caption: str, rows: pd.DataFrame, leading: list[Column]) -> Table:
    sums = rows.filter(like="signed_rank_").rename(columns=lambda column: column.removeprefix("signed_rank_"))
    columns = [
        Column("Instances", "pairs", exact),
        Column("W⁺", "w_plus", exact),
        Column("W⁻", "w_minus", exact),
        Column("p", "adjusted_p", p_value),
    ]
    if zeros := int(sums["zeros"].max()):
        caption += f" Draws, up to {counted(zeros, 'instance')} in a row of the table, get no rank."
    if len(rows) > 1:
        caption += " p is adjusted by Holm's method."
    return Table(name, caption, rows[["size", "first", "second"]].join(sums), leading + columns)
