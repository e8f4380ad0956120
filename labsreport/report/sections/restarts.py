"""What restarts and several cores would gain."""

from dataclasses import asdict
from functools import partial

from labsreport import analysis
from labsreport.errors import InsufficientData
from labsreport.report.document import Block, Column, Figure, Section, Table
from labsreport.report.phrases import some
from labsreport.report.plots.model import plot_restarts
from labsreport.report.results import Results
from labsreport.wording import counted, number

_SIZES_TRIED = 5
_NOTABLE_GAIN = 1.1  # for the first page


def _restart_advice(results: Results) -> analysis.RestartAdvice:
    """At the largest size that can give any."""
    lacks = [InsufficientData("no run reached a target")]
    for summary in [summary for summary in results.summaries if summary.successes][::-1][:_SIZES_TRIED]:
        try:
            return analysis.restart_advice(results.own, summary.size)
        except InsufficientData as lack:
            lacks.insert(-1, lack)
    raise lacks[0]


def restart_section(results: Results) -> Section:
    advice = _restart_advice(results)
    where = results.at(advice.size) + f", on average over {counted(advice.instance_count, 'instance')}" * (
        advice.instance_count > 1
    )
    words = {"at": where, "mean": "predicted mean" if advice.is_rescaled else "mean"}
    caption = results.say(
        "The {mean} {effort} to a success{of_solver}{at}, if each run is restarted at a cutoff.", **words
    )
    figure = Figure("planning-restarts", caption, partial(plot_restarts, advice))
    table = Table(
        "planning-cores",
        results.say(
            "The {mean} {effort} on each core until the first of several runs{of_solver} succeeds{at}.",
            **words,
        ),
        map(asdict, advice.cores),
        [
            Column("Cores", "cores"),
            Column(results.variable.capitalize(), "expected"),
            Column("Speed-up", "speedup"),
        ],
    )
    finding = f"No restart cutoff makes {results.solver} significantly faster{where}."
    if advice.cutoff is not None:
        finding = (
            f"Restarting a run of {results.solver} after {results.amount(advice.cutoff)} makes it "
            f"{number(advice.gain)} times as fast{where}."
        )
    text = results.say(
        "Restarts help if the run time has a heavy tail [[luby]] ({figure}). {finding} {table} gives the "
        "speed-up from independent runs on several cores. The values for many cores rest on the few shortest "
        "of the {runs} runs.{rescaled}{left_out}",
        figure=figure,
        finding=finding,
        table=table,
        runs=f"{advice.runs:,}",
        rescaled=f" Those runs were made{results.at(*advice.sizes)}, and the prediction model rescaled them."
        * advice.is_rescaled,
        left_out=f" There are too few successes on {some(advice.left_out, 'instance')} to include them."
        * bool(advice.left_out),
    )
    blocks: list[Block] = [text, figure, table]
    if any(own.cutoff is not None for own in advice.instances.values()):
        each = Table(
            "planning-instances",
            results.say(
                "Restarts{of_solver} on each instance, in {unit}. A cutoff is given only if its gain is "
                "significant."
            ),
            (
                {"instance": name, "expected": own.expected.value, "cutoff": own.cutoff, "gain": own.gain}
                for name, own in advice.instances.items()
            ),
            [
                Column("Instance", "instance"),
                Column("Per success", "expected"),
                Column("Cutoff", "cutoff"),
                Column("Gain", "gain"),
            ],
        )
        blocks += [results.say("Some instances gain from a cutoff of their own ({table}).", table=each), each]
    return Section("Restarts and several cores", blocks, [finding] if advice.gain >= _NOTABLE_GAIN else [])
