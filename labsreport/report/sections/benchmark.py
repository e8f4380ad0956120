"""Instances solved, PAR scores and the curves over instances, for the report and the `compare` command."""

from functools import partial

import pandas as pd

from labsreport import analysis
from labsreport.analysis import Comparison, Scores
from labsreport.analysis.comparing.benchmark import scores_beside
from labsreport.analysis.sample import LEAST_INSTANCES
from labsreport.report.document import Block, Column, Figure, Section, Table, prose
from labsreport.report.phrases import EFFORT_NOUNS, UNITS, round_effort, solved_count, some
from labsreport.report.plots.benchmark import (
    VIRTUAL_BEST,
    plot_cactus,
    plot_pair_scatter,
    plot_performance_profile,
)
from labsreport.report.results import Results
from labsreport.wording import counted, exact, number, span


def benchmark_section(results: Results) -> Section | None:
    groups, comparison = results.groups, results.comparison
    if (scores := scores_beside(comparison, groups)) is None:
        return None
    effort, table = EFFORT_NOUNS[scores.variable], scores_table(scores)
    median = (
        f" With repeated runs, the {effort} on an instance is the median run's." if scores.repeated else ""
    )
    cactus = Figure(
        "cactus",
        f"Cactus plot: how many instances each solver solves within a given {effort} for each. Higher is "
        "better.",
        partial(plot_cactus, analysis.cactus(groups)),
    )
    profile = Figure(
        "performance-profile",
        "Performance profile: the share of the instances that each solver solves within τ times the "
        f"{effort} of the fastest solver there. The left edge shows how often it is the fastest.{median}",
        partial(plot_performance_profile, analysis.performance_profile(groups)),
    )
    text = prose(
        "{table} ranks the solvers as competitions do, by instances solved and then by PAR2. {figure} shows "
        "when they solve them, and {profile} how far each is behind the fastest [[dolan-more]]. {orders}",
        table=table,
        figure=cactus,
        profile=profile,
        orders=orders_sentence(scores, comparison),
    )
    blocks: list[Block] = [text, table, cactus, profile]
    top = comparison.overall[0]
    if top.instances >= LEAST_INSTANCES:
        caption = (
            f"The {effort} of {top.first} and {top.second}, a point an instance. Above the diagonal, "
            f"{top.first} is the faster.{median}"
        )
        draw = partial(plot_pair_scatter, analysis.pair_scatter(groups, top.first, top.second))
        blocks.append(Figure("pair-scatter", caption, draw, 2.8))
    if groups.table["instance"].nunique() > 1:
        return Section("Instances solved", blocks, [solved_sentence(scores)])
    # Nobody runs a campaign to count its sizes, so that is no answer for the first page.
    blocks[0] = (results.say("Each {size} is one instance. "), text)
    return Section("Instances solved", blocks)


def solved_sentence(scores: Scores) -> str:
    table, instances = scores.table, counted(scores.instances, "instance")
    most, any_solver = table["solved"].iloc[0], scores.virtual_best["solved"]
    leaders = list(table["solver"][table["solved"].round(9) == round(most, 9)])
    share = f"all {instances}" if most == scores.instances else f"{solved_count(most)} of {instances}"
    mean = " in one run, on average" if scores.repeated and most < scores.instances else ""
    if len(leaders) == 1:
        sentence = f"{leaders[0]} solves the most: {share}{mean}."
    else:
        sentence = f"{'All solvers' if len(leaders) == len(table) else some(leaders)} solve {share}{mean}."
    if solved_count(any_solver) != solved_count(most):
        sentence += f" Picking the best solver for each instance would solve {solved_count(any_solver)}."
    return sentence


def orders_sentence(scores: Scores, comparison: Comparison) -> str:
    """Why the table of scores and the verdict have different leaders, if they do."""
    by_scores, by_verdict = scores.table["solver"].iloc[0], comparison.solvers[0]
    if by_scores == by_verdict or all(verdict.winner != by_verdict for verdict in comparison.overall):
        return ""
    reason = "the scores turn on the hardest instances, while a verdict also counts speed on easy ones"
    if scores.unequal_limits:
        reason = "the scores favour a higher limit, and a verdict does not"
    return f"{by_scores} leads on these scores and {by_verdict} in the verdicts: {reason}."


def scores_table(scores: Scores) -> Table:
    table, unit = scores.table, UNITS[scores.variable]
    caption = f"Scores on {counted(scores.instances, 'instance')}. "
    columns = [Column("Solver", "solver")]
    if scores.limits is None:
        caption += f"No run failed, so PAR2 and PAR10 are both the mean {EFFORT_NOUNS[scores.variable]}."
        columns.append(Column(f"Mean ({unit})", "par2", number))
    else:
        limit = span(scores.limits, partial(round_effort, variable=scores.variable))
        source = "the longest run, as no limit is known" if scores.assumed else "the limit"
        caption += (
            f"PAR2 and PAR10 are the mean {EFFORT_NOUNS[scores.variable]} when a failure costs 2 or 10 times "
            f"{source} ({limit}). Alone counts the instances that no other solver solved."
        )
        if (table["ran"] < scores.instances).any():
            caption += " An instance that a solver did not run counts as a failure."
            columns.append(Column("Ran", "ran", exact))
        columns += [
            Column("Solved", "solved", solved_count),
            Column("Alone", "alone", exact),
            Column("PAR2", "par2", number),
            Column("PAR10", "par10", number),
        ]
        if scores.repeated:
            caption += " Repeated runs share their instance equally."
    if scores.unequal_limits:
        caption += " The solvers' limits differ, so these scores favour those with the higher."
    caption += " The virtual best is the best solver on each instance."
    data = pd.concat([table, pd.DataFrame([{"solver": f"({VIRTUAL_BEST})", **scores.virtual_best}])])
    return Table("scores", caption, data.reset_index(drop=True), columns)
