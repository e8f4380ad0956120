"""What to book: budgets and costs at sizes not yet run, the calculator, and advice on cores and restarts."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from labsreport import analysis
from labsreport.analysis import Model
from labsreport.analysis.model.regressors import SOLUTION_COUNT
from labsreport.errors import InputError, InsufficientData
from labsreport.formats import (
    duration,
    interval,
    listing,
    number,
    percent,
)
from labsreport.report.cells import (
    COUNT_COLUMN,
    COUNT_MEANING,
    estimate_column,
    estimate_fields,
    interval_column,
    size_column,
    solution_counts,
)
from labsreport.report.document import (
    Calculator,
    Column,
    Figure,
    Section,
    Table,
    Text,
)
from labsreport.report.plots.model import plot_restarts
from labsreport.report.results import PROBABILITY, Results

_STEPS_AHEAD = 5
_PLANNED_RUNS = 100
_VAGUE = 100  # the ratio of an interval's ends


def next_sizes(results: Results, model: Model) -> list[int]:
    """The sizes that would continue the campaign, as far as the model holds there."""
    run = [summary.size for summary in results.summaries if model.can_predict(summary.size)]
    before, last = run[-2:]
    is_geometric = len(run) > 2 and last >= 1.5 * before and before >= 1.5 * run[-3]
    steps = range(1, _STEPS_AHEAD + 1)
    ahead = [
        round(last * (last / before) ** k) if is_geometric else last + k * (last - before) for k in steps
    ]
    return [size for size in ahead[: 3 if is_geometric else None] if model.can_predict(size)]


def _budget_row(model: Model, size: int) -> dict[str, Any]:
    budget = model.budget(size, PROBABILITY)
    return {"size": size, **estimate_fields("budget", budget), "assured": budget.assured}


def _budget_columns(results: Results, data: pd.DataFrame) -> list[Column]:
    group = f"{results.variable.capitalize()} for {percent(PROBABILITY)} success"
    return [
        estimate_column("Predicted", "budget", data, group),
        interval_column("budget", group),
        Column("Assured", "assured", number, group),
    ]


def _plan_table(results: Results, model: Model, rows: list[dict[str, Any]]) -> Table:
    for row in rows:
        cost = None
        with suppress(InputError):  # the runs may not be timed
            cost = analysis.campaign_cost(results.own.runs, {row["size"]: _PLANNED_RUNS})
        row |= estimate_fields("core_seconds", cost)
    data, columns = pd.DataFrame(rows), [size_column(results.problem)]
    caption = results.say(
        "Budgets for one run of {solver} at {size}s not yet run, from the model of {train}.",
        train=results.sizes(model.train),
    )
    if model.trend.regressors:
        data, caption = solution_counts(results.runs, data), (caption, " ", COUNT_MEANING, ".")
        columns.append(COUNT_COLUMN)
    columns += _budget_columns(results, data)
    if data["core_seconds"].notna().any():
        group, ends = f"Core time of {_PLANNED_RUNS} runs", ("core_seconds_low", "core_seconds_high")
        columns += [
            Column("Predicted", "core_seconds", duration, group),
            Column("95% interval", ends, lambda low, high: f"[{duration(low)}, {duration(high)}]", group),
        ]
        caption = (caption, " The core time is for runs without a limit, on the machine that made these.")
    return Table("planning-budgets", caption, data, columns)


def _answer(results: Results, model: Model, row: "pd.Series[Any]") -> Text:
    size, time = int(row["size"]), ""
    with suppress(InputError):  # the runs may not be timed
        if results.variable == "evaluations":
            seconds = row["assured"] * analysis.seconds_per_evaluation(results.own.runs, size)
            time = f" (about {duration(seconds)} on the machine that made the runs)"
    is_vague = row["budget_high"] > _VAGUE * row["budget_low"]
    return results.say(
        "For a {promise} chance of success at {size} {at}, give one run{of_solver} {assured}{time}. That "
        "allows for the error of predicting from {train}: the best estimate is {value}, with the 95% "
        "interval {interval}.{caution}",
        promise=percent(PROBABILITY),
        at=size,
        assured=results.amount(row["assured"]),
        time=time,
        train=results.sizes(model.train),
        value=number(row["budget"]),
        interval=interval(row["budget_low"], row["budget_high"]),
        caution=results.say(" So wide an interval calls for more runs, at more {size}s.") if is_vague else "",
    )


def planning_section(results: Results) -> Section:
    model, rows = results.planner, []
    reason = f"the target changes at the next {results.problem.size_noun}s, and no trend carries across that"
    for size in next_sizes(results, model):
        try:
            rows.append(_budget_row(model, size))
        except InsufficientData as lack:
            reason = str(lack)
    if not rows:
        raise InsufficientData(reason)
    table = _plan_table(results, model, rows)
    is_single = table.data.get(SOLUTION_COUNT, pd.Series(0, table.data.index)) == 1
    caution = ""
    if is_single.any():
        caution = (
            f" With a single optimal solution, as at {results.sizes(table.data['size'][is_single])}, all "
            "depends on how easily that one is found, and the true budget may lie even above the interval."
        )
    text = results.say(
        "{table} gives the {size}s that would continue the campaign, as far as the model holds. Book the "
        "assured budget.{caution}",
        table=table,
        caution=caution,
    )
    quoted = table.data.loc[is_single.idxmin()]
    calculator = Calculator(
        model.calculator(),
        size_name=results.problem.size_noun,
        size=int(quoted["size"]),
        unit=results.variable,
        basis=results.sizes(model.train),
    )
    return Section("What to book", [text, table, calculator], [_answer(results, model, quoted)])


def models_section(results: Results) -> Section:
    featured = results.planner
    size = next(iter(next_sizes(results, featured)), featured.train[-1])
    rows, unfitted = [], []
    for solver in results.groups.solvers:
        try:
            is_featured = solver == results.solver
            model = (
                featured
                if is_featured
                else analysis.fit_size_model(results.groups, featured.train, solver, results.variable)
            )
        except InputError:
            unfitted.append(solver)
            continue
        budget = {"size": size, **estimate_fields("budget", None), "assured": None}
        with suppress(InsufficientData):  # too many runs get stuck
            budget = _budget_row(model, size)
        rows.append(
            {"solver": solver, "distribution": model.distribution.family, "trend": model.trend.chosen.name}
            | budget
        )
    data = pd.DataFrame(rows)
    caption = results.say(
        "The model of each solver, fitted to {train}, and its budget{at}.{gaps}",
        train=results.sizes(featured.train),
        at=results.at(size),
        gaps=" A dash: no budget reaches that probability, or the model does not hold there."
        if data["budget"].isna().any()
        else "",
    )
    names = [
        Column("Solver", "solver"),
        Column("Distribution", "distribution"),
        Column("Best trend", "trend"),
    ]
    table = Table("model-solvers", caption, data, names + _budget_columns(results, data))
    sentences = [results.say("{table} sets the other solvers' budgets beside that of {solver}.", table=table)]
    if results.variable == "evaluations":
        sentences.append(
            " An evaluation costs each solver a different time, so these budgets do not rank them."
        )
    if unfitted:
        sentences.append(f" The runs of {listing(unfitted)} allow no model.")
    return Section("Predictions for every solver", [tuple(sentences), table])


def _restart_advice(results: Results) -> analysis.RestartAdvice:
    """At the largest size that can give any."""
    lacks = [InsufficientData("no run reached a target")]
    for summary in [summary for summary in results.summaries if summary.successes][::-1][:_STEPS_AHEAD]:
        try:
            return analysis.restart_advice(results.own, summary.size)
        except InsufficientData as lack:
            lacks.insert(-1, lack)
    raise lacks[0]


def restart_section(results: Results) -> Section:
    advice = _restart_advice(results)
    figure = Figure(
        "planning-restarts",
        results.say(
            "Expected {unit} to a success{of_solver}{at}, if every run is started afresh at a cutoff.",
            at=results.at(advice.size),
        ),
        partial(plot_restarts, advice),
        height=2.1,
    )
    table = Table(
        "planning-cores",
        results.say(
            "Expected {unit} on each core until the first of several independent runs{of_solver} "
            "succeeds{at}.",
            at=results.at(advice.size),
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
        at=results.at(advice.size),
        expected=results.amount(advice.expected.value),
        restarts=restarts,
        figure=figure,
        cores=most.cores,
        speedup=number(most.speedup, 2),
        table=table,
        runs=f"{advice.runs:,}",
    )
    answers = []
    if advice.cutoff is not None:
        answers.append(
            results.say(
                "Starting a run{of_solver} afresh after every {cutoff} makes a success{at} {gain} times as "
                "cheap.",
                cutoff=results.amount(advice.cutoff),
                at=results.at(advice.size),
                gain=number(advice.gain, 2),
            )
        )
    return Section("Restarts and several cores", [text, figure, table], answers)
