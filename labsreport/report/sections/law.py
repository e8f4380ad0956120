"""One law for every size and target, where the runs have several targets or none."""

from functools import partial

import pandas as pd

from labsreport import analysis
from labsreport.analysis import Law
from labsreport.analysis.model.target_steps import Targets
from labsreport.report.cells import estimate_column, estimate_fields, interval_column, size_column
from labsreport.report.document import Block, Column, Figure, Math, Section, Table, Text
from labsreport.report.plots.law import plot_law
from labsreport.report.results import Results
from labsreport.wording import counted, exact, fixed, number


def law_section(results: Results) -> Section | None:
    own, targets = results.own, Targets.of(results.own)
    levels = len(set(targets.run_to.values()))
    if not analysis.has_law(own) or levels == 1 or (levels and not targets.stepped):
        return None  # the trend in the size has said it all
    planned = own.runs.record.get("study", {})
    held_out = results.asked_validate or (() if results.asked_train else planned.get("validate") or ())
    law = analysis.fit_law(own, results.asked_train or [size for size in own.sizes if size not in held_out])
    caption = results.say(
        "All targets on one curve: the mean {effort}{of_solver}, divided by the {size}, against the rarity "
        "of the target. The line is fitted to the filled marks.{hollow}",
        hollow=" Hollow marks, with their 95% intervals, were held out." if law.checks else "",
    )
    figure = Figure("law", caption, partial(plot_law, law, problem=results.problem))
    text = results.say(
        "The rarity $R$ of a target says how seldom a solution that a local search visits would meet it. It "
        "follows from the {size} and the target alone, without any run. Over {pairs} of a {size} and a "
        "target, the mean number of {unit}{of_solver} is close to {formula} ({figure}); the line misses them "
        "by a typical factor of {miss}. A run's trace also gives its effort to each easier target, so the "
        "pairs of one {size} are not independent, and the intervals count them as one.",
        pairs=counted(len(law.rungs), "pair"),
        formula=(
            number(law.line([0.0])[0], 2),
            " ",
            Math(rf"{results.problem.size_symbol}\,e^{{{law.slope:.2f}\,R}}"),
        ),
        figure=figure,
        miss=number(law.fitted_miss),
    )
    blocks: list[Block] = [text, figure]
    if law.checks:
        table = _check_table(results, law)
        blocks += [
            results.say("{table} holds the law against runs that it has not seen.", table=table),
            table,
        ]
    title = f"One law for every {results.problem.size_noun} and target"
    return Section(title, blocks, [_answer(results, law)], figure)


def _check_table(results: Results, law: Law) -> Table:
    data = pd.DataFrame(
        {
            "size": check.rung.size,
            "target": check.rung.target,
            "rarity": check.rung.rarity,
            **estimate_fields("measured", check.measured),
            **estimate_fields("predicted", check.predicted),
            "ratio": check.ratio or None,
        }
        for check in law.checks
    )
    columns = [
        size_column(results.problem),
        Column("Target", "target", exact),
        Column(Math("R"), "rarity", partial(fixed, decimals=1)),
        estimate_column("Mean", "measured", data, "Measured"),
        interval_column("measured", "Measured"),
        estimate_column("Mean", "predicted", data, "Predicted"),
        interval_column("predicted", "Predicted"),
        Column("Ratio", "ratio", number),
    ]
    caption = results.say("Mean {unit} at the {size}s that were held out. Ratio is predicted over measured.")
    return Table("law-checks", caption, data, columns)


def _answer(results: Results, law: Law) -> Text:
    answer = results.say(
        "One formula gives the {effort}{of_solver} at every {size} and target that was run, typically within "
        "a factor of {miss}, and with it a budget for any other.",
        miss=number(law.fitted_miss, 2),
    )
    if not law.typical_miss:
        return answer
    measured = [check.measured.value for check in law.checks if check.ratio]
    dearest = max(rung.sample.mean.value for rung in law.rungs if rung.sample.successes)
    return results.say(
        "{answer} At {count} that it had not seen{dearer}, it was typically off by a factor of {miss}.",
        answer=answer,
        count=counted(len(measured), results.problem.size_noun),
        dearer=f", which cost at least {number(min(measured) / dearest, 2)} times as much as any that it had"
        if min(measured) > 2 * dearest
        else "",
        miss=number(law.typical_miss, 2),
    )
