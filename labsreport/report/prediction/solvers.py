"""The model of every solver, a line each."""

from contextlib import suppress
from typing import Any

import pandas as pd

from labsreport import analysis
from labsreport.analysis import Model
from labsreport.errors import InputError
from labsreport.formats import listing, number, percent
from labsreport.report.document import Column, Part, Section, Table
from labsreport.report.prediction.cells import interval_column, spread, value_column
from labsreport.report.prediction.planning import next_sizes
from labsreport.report.prediction.subject import PROBABILITY, Subject
from labsreport.runs import Runs


def _row(model: Model, size: int) -> dict[str, Any]:
    budget = None
    with suppress(InputError):  # too many runs get stuck
        budget = model.budget(size, PROBABILITY)
    return {
        "solver": model.solver,
        "distribution": model.distribution.family,
        "trend": model.trend.chosen.name,
        "size": size,
        **spread("budget", budget),
        "assured": budget.assured if budget else None,
    }


def solvers_part(runs: Runs, subject: Subject, model: Model) -> Part:
    if len(runs.solvers) == 1:
        return Part()
    size = next(iter(next_sizes(subject, model)), model.train[-1])
    rows, unfitted = [], []
    for solver in runs.solvers:
        try:
            rows.append(_row(analysis.fit_model(runs, model.train, solver, subject.variable), size))
        except InputError:
            unfitted.append(solver)
    data = pd.DataFrame(rows)
    budget = f"{subject.variable.capitalize()} for {percent(PROBABILITY)} success"
    gaps = " A dash: no budget reaches that probability, or the model does not hold there."
    table = Table(
        "model-solvers",
        subject.say(
            "The full model of each solver, fitted to {train}, and its budget at {size} {at}.{gaps}",
            train=subject.sizes(model.train),
            at=size,
            gaps=gaps * bool(data["budget"].isna().any()),
        ),
        data,
        [
            Column("Solver", "solver"),
            Column("Distribution", "distribution"),
            Column("Trend", "trend"),
            value_column("Predicted", "budget", budget),
            interval_column("budget", budget),
            Column("Assured", "assured", number, budget),
        ],
    )
    text = subject.say(
        "The sections above predict {solver} alone; the option --solver chooses another. {table} gives the "
        "same model for each solver.{costs}{unfitted}",
        table=table,
        costs=" An evaluation costs each solver a different time, so these budgets do not rank them."
        * (subject.variable == "evaluations"),
        unfitted=f" The runs of {listing(unfitted)} allow no model." * bool(unfitted),
    )
    return Part([Section("Predictions for every solver", [text, table])])
