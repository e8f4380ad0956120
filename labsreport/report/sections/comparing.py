"""The verdict: which solver is better, and by which method."""

from functools import partial

from labsreport.analysis import Comparison, SpeedupKind
from labsreport.analysis.comparing.verdicts import RANDOM_EFFECTS, SIGNED_RANK
from labsreport.report.document import Block, Figure, Section, Text, prose
from labsreport.report.plots.axes import rows_height
from labsreport.report.plots.comparing import plot_comparison, plot_pairs, plot_winners
from labsreport.report.results import Results
from labsreport.report.sections import verdict_text
from labsreport.report.sections.verdict_tables import MOST_SIZES, pairs_table, sizes_table
from labsreport.report.sections.verdict_text import level_of
from labsreport.runs.problem import Problem

TITLE = "Which solver is better"
MOST_PAIRS = 10  # with more, a grid shows all pairs, and the table only the leader's


def verdict_section(results: Results) -> Section:
    comparison, problem = results.comparison, results.problem
    answers = [verdict_text.headline(comparison, problem)]
    if all(verdict.p is None for verdict in comparison.overall):
        return Section(TITLE, [*comparison.notes], answers)
    pairs, sizes = pairs_table(comparison, MOST_PAIRS), sizes_table(comparison, problem)
    findings = [
        *comparison.notes,
        verdict_text.sizes_sentence(comparison, problem),
        verdict_text.scope_sentence(comparison, problem),
    ]
    method = prose(
        "{table} gives the tests and the effect [[vargha-delaney]]. {method}{details}",
        table=pairs,
        method=_method(comparison, problem),
        details=verdict_text.details(comparison, problem),
    )
    figures = _figures(comparison, problem) if len(comparison.solvers) > 2 else []
    blocks: list[Block | None] = [" ".join(filter(None, findings)), method, *figures, pairs, sizes]
    return Section(TITLE, [block for block in blocks if block], answers, next(iter(figures), None))


def _figures(comparison: Comparison, problem: Problem) -> list[Figure]:
    leader, height = comparison.solvers[0], rows_height(len(comparison.solvers))
    at_level = f"at the {level_of(comparison)} level"
    if comparison.on == "time":
        caption = f"How many times faster {leader} is than each other solver, with 95% intervals."
        if any(
            v.speedup and v.speedup.value in (0, float("inf"))
            for v in comparison.overall
            if v.first == leader
        ):
            caption += " An arrowhead marks a speed-up that failed runs leave unbounded."
    else:
        caption = f"The chance that a run of {leader} finds a better solution than one of each other solver."
    figures = [Figure("compare-effects", caption, partial(plot_comparison, comparison), height)]
    if len(comparison.overall) > MOST_PAIRS and any(verdict.winner for verdict in comparison.overall):
        caption = (
            f"Every pair of solvers: a mark where the solver of the row beats that of the column {at_level}."
        )
        figures.append(Figure("compare-grid", caption, partial(plot_pairs, comparison), height))
    if 1 < len(comparison.tested_sizes) <= MOST_SIZES:
        caption = (
            f"Whether each solver beats all others, is beaten by none, or is beaten, at each "
            f"{problem.size_noun} alone and {at_level}."
        )
        figures.append(
            Figure("compare-winners", caption, partial(plot_winners, comparison, problem=problem), height)
        )
    return figures


def _method(comparison: Comparison, problem: Problem) -> Text:
    """What was done to these runs, and nothing that was not."""
    verdicts = [verdict for verdict in comparison.overall + comparison.by_size if verdict.is_testable]
    tests = " ".join({str(verdict.test) for verdict in verdicts})
    kinds = {verdict.speedup_kind for verdict in verdicts}
    has_failures = any(verdict.paired and min(verdict.solved) < verdict.instances for verdict in verdicts)
    sentences = [
        (
            SIGNED_RANK in tests,
            prose("Wilcoxon's signed-rank test [[wilcoxon]] takes one difference from each instance. "),
        ),
        (
            RANDOM_EFFECTS in tests,
            prose(
                "With few instances or unequal numbers of runs, the differences get a random-effects "
                "test [[hartung-knapp]]. "
            ),
        ),
        (
            has_failures and comparison.on == "time",
            "On each instance, a pair is cut at the lower of its two limits; one that neither solved is left "
            "out. ",
        ),
        ("rank-sum" in tests, prose("Independent runs get the rank-sum test [[mann-whitney]]. ")),
        (
            "log-rank" in tests,
            prose("Independent runs of which some failed get the log-rank test [[peto]]. "),
        ),
        (
            "stratified" in tests,
            f"Over several {problem.size_noun}s or instances, those tests are stratified. ",
        ),
        (
            "stratified" in tests and SpeedupKind.PER_SUCCESS in kinds,
            "The speed-up is then a geometric mean or, if a solver never solved one of them, the likeliest "
            "ratio common to all. ",
        ),
        (len(verdicts) > 1, prose("Holm's method [[holm]] corrects the p-values, but not the intervals. ")),
    ]
    return tuple(sentence for applies, sentence in sentences if applies)
