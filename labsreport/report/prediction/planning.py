"""What to book: budgets and costs at sizes not yet run, the calculator, and advice on cores and restarts."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from labsreport import analysis
from labsreport.analysis import Model
from labsreport.errors import InputError
from labsreport.formats import duration, interval, number, percent
from labsreport.report.document import Block, Calculator, Column, Figure, Part, Section, Table, Text
from labsreport.report.prediction.cells import interval_column, spread, value_column
from labsreport.report.prediction.plots import plot_restarts
from labsreport.report.prediction.subject import COUNT_COLUMN, PROBABILITY, Subject

_STEPS_AHEAD = 5
_PLANNED_RUNS = 100
_VAGUE = 100  # the ratio of an interval's ends


def next_sizes(subject: Subject, model: Model) -> list[int]:
    """The sizes that would continue the campaign, as far as the model holds there."""
    run = [summary.size for summary in subject.summaries if model.can_predict(summary.size)]
    before, last = run[-2:]
    is_geometric = len(run) > 2 and last >= 1.5 * before and before >= 1.5 * run[-3]
    steps = range(1, _STEPS_AHEAD + 1)
    ahead = [
        round(last * (last / before) ** k) if is_geometric else last + k * (last - before) for k in steps
    ]
    return [size for size in ahead[: 3 if is_geometric else None] if model.can_predict(size)]


def _plan_row(subject: Subject, model: Model, size: int) -> dict[str, Any]:
    budget, cost = model.budget(size, PROBABILITY), None
    with suppress(InputError):  # the runs may not be timed
        cost = analysis.campaign_cost(subject.runs, {size: _PLANNED_RUNS})
    return {
        "size": size,
        **(subject.solution_count(size) if model.trend.regressors else {}),
        **spread("budget", budget),
        "assured": budget.assured,
        **spread("core_seconds", cost),
    }


def _plan_table(subject: Subject, model: Model, data: pd.DataFrame) -> Table:
    budget = f"{subject.variable.capitalize()} for {percent(PROBABILITY)} success"
    cost, timed = f"Core time of {_PLANNED_RUNS} runs", bool(data["core_seconds"].notna().any())
    columns = [
        subject.size_column,
        *[COUNT_COLUMN] * ("classes" in data),
        value_column("Predicted", "budget", budget),
        interval_column("budget", budget),
        Column("Assured", "assured", number, budget),
    ]
    if timed:
        ends = ("core_seconds_low", "core_seconds_high")
        columns += [
            Column("Predicted", "core_seconds", duration, cost),
            Column("95% interval", ends, lambda low, high: f"[{duration(low)}, {duration(high)}]", cost),
        ]
    machine = " The core time is for runs without a limit, and is predicted from the times of all these runs."
    caption = subject.say(
        "Budgets for one run of {solver} at {size}s not yet run, from the full model of {train}.{cost}",
        train=subject.sizes(model.train),
        cost=machine * timed,
    )
    return Table("planning-budgets", caption, data, columns)


def _caution(subject: Subject, first: dict[str, Any], rows: list[dict[str, Any]]) -> str:
    is_vague = first["budget_high"] > _VAGUE * first["budget_low"]
    caution = " So wide an interval calls for more runs, at more sizes." if is_vague else ""
    if single := [row["size"] for row in rows if row.get("classes") == 1]:
        caution += (
            f" With a single optimal solution, as at {subject.sizes(single)}, all depends on how easily that "
            "one is found, and the true budget may lie even above the interval."
        )
    return caution


def planning_part(subject: Subject, model: Model) -> Part:
    blocks: list[Block] = []
    findings: list[Text] = []
    omissions: list[Text] = []
    rows = []
    reason = f"the target changes at the next {subject.terms.size}s, and no trend carries across that"
    for size in next_sizes(subject, model):
        try:
            rows.append(_plan_row(subject, model, size))
        except InputError as error:
            reason = str(error)
    if rows:
        table = _plan_table(subject, model, pd.DataFrame(rows))
        first = next((row for row in rows if row.get("classes") != 1), rows[0])
        finding = subject.say(
            "For a {promise} chance of success at {size} {at}, a run{of_solver} should be given {assured}. "
            "This is the assured budget by the model of {train}; the best estimate is {value}, with the 95% "
            "interval {interval}.{caution}",
            caution=_caution(subject, first, rows),
            train=subject.sizes(model.train),
            promise=percent(PROBABILITY),
            at=first["size"],
            assured=subject.amount(first["assured"]),
            value=number(first["budget"]),
            interval=interval(first["budget_low"], first["budget_high"]),
        )
        text = subject.say(
            "{finding} {table} gives the {size}s that would continue the campaign{alike}.",
            alike=" and have the same target" if len(rows) < _STEPS_AHEAD and len(subject.runs.sizes) else "",
            finding=finding,
            table=table,
        )
        blocks, findings = [text, table], [finding]
    else:
        omissions = [f"Budgets at further {subject.terms.size}s: {reason}."]
    calculator = Calculator(
        model.calculator(),
        analysis.calculator_script(),
        size_name=subject.terms.size,
        size=first["size"] if rows else model.train[-1],
        unit=subject.variable,
        basis=subject.sizes(model.train),
    )
    return Part([Section("Planning", [*blocks, calculator])], findings, omissions)


def restart_part(subject: Subject) -> Part:
    """Advice at the largest size that can give any."""
    reasons = []
    for summary in [summary for summary in subject.summaries if summary.successes][::-1][:_STEPS_AHEAD]:
        try:
            advice = analysis.restart_advice(subject.runs, summary.size, variable=subject.variable)
            break
        except InputError as error:
            reasons.append(str(error))
    else:
        return Part(omissions=[f"Restarts and several cores: {reasons[0]}."])

    figure = Figure(
        "planning-restarts",
        subject.say(
            "Expected {unit} to a success at {at}, if every run is started afresh at a cutoff.",
            at=subject.at(advice.size),
        ),
        partial(plot_restarts, advice),
        height=2.1,
    )
    table = Table(
        "planning-cores",
        subject.say(
            "Expected {unit} on each core until the first of several independent runs succeeds, at {at}.",
            at=subject.at(advice.size),
        ),
        pd.DataFrame([asdict(count) for count in advice.cores]),
        [
            Column("Cores", "cores"),
            Column(subject.variable.capitalize(), "expected"),
            Column("Speed-up", "speedup", partial(number, digits=2)),
        ],
    )
    restarts = "No restart cutoff lowers that by more than chance would"
    if advice.cutoff is not None:
        restarts = (
            f"Restarting every {subject.amount(advice.cutoff)} lowers that to "
            f"{subject.amount(advice.expected_with_cutoff)}, by a factor of {number(advice.gain, 2)}"
        )
    most = advice.cores[-1]
    text = subject.say(
        "At {size} {at} a success costs {expected} on average. {restarts} ({figure}). Independent runs on "
        "{cores} cores find the first solution {speedup} times as fast as one core ({table}); the figures "
        "for many cores rest on the few shortest of the {runs} runs.",
        at=advice.size,
        expected=subject.amount(advice.expected.value),
        restarts=restarts,
        figure=figure,
        cores=most.cores,
        speedup=number(most.speedup, 2),
        table=table,
        runs=f"{advice.runs:,}",
    )
    return Part([Section("Restarts and several cores", [text, figure, table])])
