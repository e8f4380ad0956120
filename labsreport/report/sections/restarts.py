"""What restarts and several cores would gain."""

from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from labsreport import analysis
from labsreport.errors import InsufficientData
from labsreport.report.document import (
    Block,
    Column,
    Figure,
    Section,
    Table,
    Text,
)
from labsreport.report.phrases import some
from labsreport.report.plots.model import plot_restarts
from labsreport.report.results import Results
from labsreport.wording import (
    counted,
    number,
    span,
)

_SIZES_TRIED = 5


def _restart_advice(results: Results) -> analysis.RestartAdvice:
    """At the largest size that can give any."""
    lacks = [InsufficientData("no run reached a target")]
    for summary in [summary for summary in results.summaries if summary.successes][::-1][:_SIZES_TRIED]:
        try:
            return analysis.restart_advice(results.own, summary.size)
        except InsufficientData as lack:
            lacks.insert(-1, lack)
    raise lacks[0]


def _instance_table(results: Results, advice: analysis.RestartAdvice) -> Table:
    data = pd.DataFrame(
        {"instance": name, "expected": own.expected.value, "cutoff": own.cutoff, "gain": own.gain}
        for name, own in advice.instances.items()
    )
    columns = [
        Column("Instance", "instance"),
        Column("Per success", "expected"),
        Column("Best cutoff", "cutoff"),
        Column("Gain", "gain", partial(number, digits=2)),
    ]
    caption = results.say(
        "Restarts{of_solver} on each instance{at}, in {unit}. A dash: no cutoff gains more than chance "
        "would.",
        at=results.at(advice.size),
    )
    return Table("planning-instances", caption, data, columns)


def restart_section(results: Results) -> Section:
    advice = _restart_advice(results)
    where = results.at(advice.size)
    if advice.instance_count > 1 or advice.left_out:
        where += f" (the mean over {counted(advice.instance_count, 'instance')})"
    figure = Figure(
        "planning-restarts",
        results.say(
            "Expected {unit} to a success{of_solver}{at}, if every run is started afresh at a cutoff.",
            at=where,
        ),
        partial(plot_restarts, advice),
        height=2.1,
    )
    table = Table(
        "planning-cores",
        results.say(
            "Expected {unit} on each core until the first of several independent runs{of_solver} "
            "succeeds{at}.",
            at=where,
        ),
        pd.DataFrame([asdict(count) for count in advice.cores]),
        [
            Column("Cores", "cores"),
            Column(results.variable.capitalize(), "expected"),
            Column("Speed-up", "speedup", partial(number, digits=2)),
        ],
    )
    restarts = "No restart cutoff lowers that by more than chance would"
    if advice.cutoff is not None:
        restarts = (
            f"Restarting every {results.amount(advice.cutoff)} lowers that to "
            f"{results.amount(advice.expected_with_cutoff)}, by a factor of {number(advice.gain, 2)}"
        )
    most = advice.cores[-1]
    text = results.say(
        "A success{of_solver}{at} costs {expected} on average. {restarts} [[luby]] ({figure}). Independent "
        "runs on {cores} cores find the first solution {speedup} times as fast as one core ({table}); the "
        "figures for many cores rest on the few shortest of the {runs} runs.",
        at=where,
        expected=results.amount(advice.expected.value),
        restarts=restarts,
        figure=figure,
        cores=most.cores,
        speedup=number(most.speedup, 2),
        table=table,
        runs=f"{advice.runs:,}",
    )
    blocks: list[Block] = [text, figure, table]
    if advice.left_out:
        blocks.insert(
            1, f"This leaves out {some(advice.left_out, 'instance')}, with too few successes to tell."
        )
    answers: list[Text] = []
    if gains := [own.gain for own in advice.instances.values() if own.cutoff is not None]:
        own_table = _instance_table(results, advice)
        fields: dict[str, Any] = {
            "count": len(gains),
            "all": len(advice.instances),
            "gains": span(gains, partial(number, digits=2)),
        }
        gained = results.say(
            "On {count} of {all} instances, restarts at a cutoff of its own make a success {gains} times as "
            "cheap",
            **fields,
        )
        blocks += [(gained, results.say(" ({table}).", table=own_table)), own_table]
        if advice.cutoff is None:
            answers.append((gained, "."))
    if advice.cutoff is not None:
        answers.append(
            results.say(
                "Starting a run{of_solver} afresh after every {cutoff} makes a success{at} {gain} times as "
                "cheap.",
                cutoff=results.amount(advice.cutoff),
                at=where,
                gain=number(advice.gain, 2),
            )
        )
    return Section("Restarts and several cores", blocks, answers)
