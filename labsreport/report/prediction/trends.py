"""Which trend the effort follows, and the backtest that shows how well such trends predict."""

from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis import Model, SizeCheck
from labsreport.errors import InputError
from labsreport.formats import fixed, listing, number, percent
from labsreport.report.document import Column, Figure, Math, Part, Section, Table, Text, prose
from labsreport.report.prediction.cells import interval_column, spread, value_column
from labsreport.report.prediction.formulas import r_squared, r_squared_cell, trend_formula
from labsreport.report.prediction.plots import plot_achieved, plot_backtest, plot_trend
from labsreport.report.prediction.subject import COUNT_MEANING, PROBABILITY, Subject
from labsreport.report.prediction.validation import verdict

_RIVAL_WEIGHT = 0.05  # from which the prose names a form as a rival


def _trend_table(subject: Subject, model: Model) -> Table:
    data = pd.DataFrame(
        {"form": fit.name, **fit.parameters}
        | {"r_squared": fit.r_squared, "scatter": fit.scatter, "miss": fit.miss, "weight": fit.weight}
        for fit in model.trend.candidates
    )
    formulas = {fit.name: trend_formula(fit, subject.terms.symbol) for fit in model.trend.candidates}
    columns = [
        Column("Form", "form", str.capitalize),
        Column(f"{model.trend.statistic.capitalize()} {subject.variable}", "form", formulas.__getitem__),
        Column(Math("R^2"), "r_squared", r_squared_cell),
        Column("Scatter", "scatter", fixed),
        Column("Miss", "miss", number),
        Column("Weight", "weight", percent),
    ]
    caption = subject.say(
        "The forms of trend, fitted to the logarithm of the {statistic} at {train}. Scatter is the "
        "standard deviation of that logarithm about the trend, beyond sampling error{uneven}. Miss is the "
        "typical factor by which the form, fitted to the {size}s below, missed the next one. The weight, a "
        "form's share in the predictions, rests on those misses and on a prior that favours the "
        "exponential and the polynomial.",
        statistic=model.trend.statistic,
        train=subject.sizes(model.train),
        uneven=prose(", on average; it is larger where $c$ is small") if model.trend.regressors else "",
    )
    return Table("model-trends", caption, data, columns)


def _finding(subject: Subject, model: Model) -> Text:
    chosen, *others = model.trend.candidates
    rivals = [fit.name for fit in others if fit.weight >= _RIVAL_WEIGHT]
    return subject.say(
        "In the full model, the {statistic} {effort}{of_solver} follows the {form} trend {formula} "
        "({r_squared}){count}.{rivals}",
        statistic=model.trend.statistic,
        form=chosen.name,
        formula=trend_formula(chosen, subject.terms.symbol),
        count=(", where ", COUNT_MEANING) if model.trend.regressors else "",
        r_squared=r_squared(chosen.r_squared),
        rivals=f" The data do not rule out the {listing(rivals)} form{'s' * (len(rivals) > 1)}."
        * bool(rivals),
    )


def trend_part(subject: Subject, model: Model) -> Part:
    table, finding = _trend_table(subject, model), _finding(subject, model)
    figure = Figure(
        "model-trend",
        subject.say(
            "The measured {statistic} at each {size} with its 95% interval, the fitted forms, and the full "
            "model's 95% interval.{jagged}",
            statistic=model.trend.statistic,
            jagged=prose(" The curves are jagged because they follow $c$.") if model.trend.regressors else "",
        ),
        partial(
            plot_trend, model.trend_curve(), train=model.train, variable=subject.variable, terms=subject.terms
        ),
    )
    text = prose(
        "{finding} {table} and {figure} compare the forms.", finding=finding, table=table, figure=figure
    )
    return Part([Section("Which trend", [text, table, figure])], [finding])


def _backtest_row(check: SizeCheck) -> dict[str, Any]:
    (budget,) = check.budgets
    return {
        "size": check.size,
        **spread("measured", check.empirical),
        **spread("predicted", check.predicted),
        "ratio": check.ratio,
        "inside": check.inside,
        "assured_achieved": budget.achieved.value if budget.achieved else None,
        "plain_achieved": budget.plain_achieved.value if budget.plain_achieved else None,
    }


def backtest_part(subject: Subject, model: Model) -> Part:
    try:
        backtest = model.backtest([PROBABILITY])
    except InputError as error:
        return Part(omissions=[f"Backtest: {error}."])
    if not backtest.checks:
        return Part(omissions=[f"Backtest: {next(reversed(backtest.skipped.values()))}."])

    statistic, promise = model.trend.statistic, percent(PROBABILITY)
    effort, kept = f"{statistic.capitalize()} {subject.variable}", f"Within {promise} budget"
    data = pd.DataFrame([_backtest_row(check) for check in backtest.checks])
    columns = [
        subject.size_column,
        value_column("Measured", "measured", effort),
        value_column("Predicted", "predicted", effort),
        interval_column("predicted", effort),
        Column("Ratio", "ratio", number, effort),
        Column("Agrees", "inside", group=effort),
        Column("Assured", "assured_achieved", percent, kept),
        Column("Plain", "plain_achieved", percent, kept),
    ]
    caption = subject.say(
        "The backtest. Ratio is predicted over measured. The two agree if their difference is within the 95% "
        "errors of both, so a measurement just outside the prediction's interval may still agree. "
        "The last two columns give the share of runs that succeeded within each budget.{gaps}",
        gaps=" A dash marks what the failed runs leave unknown or out of reach."
        * bool(data.isna().any(axis=None)),
    )
    table = Table("model-backtest", caption, data, columns)
    figures = [
        Figure(
            "model-backtest",
            subject.say(
                "The {statistic} at each {size} as predicted from the smaller ones, and as measured, with "
                "95% intervals. A very wide interval is cut at the frame.",
                statistic=statistic,
            ),
            partial(plot_backtest, backtest, variable=subject.variable, terms=subject.terms),
        )
    ]
    if data[["assured_achieved", "plain_achieved"]].notna().any(axis=None):
        figures.append(
            Figure(
                "model-achieved",
                "Promised and achieved success rates in the backtest, for the assured budget (with the 95% "
                "interval of the share) and for the plain one.",
                partial(plot_achieved, backtest, probability=PROBABILITY, terms=subject.terms),
            )
        )
    text = subject.say(
        "In the backtest each {size} is predicted by a model fitted afresh to all the smaller ones, so the "
        "first predictions rest on few {size}s and have wide intervals ({figure}, {table}). At {sizes}, "
        "{verdict}{skipped}",
        figure=figures[0],
        table=table,
        sizes=subject.sizes(data["size"]),
        verdict=verdict(subject, backtest),
        skipped=f" No prediction could be made for {subject.sizes(backtest.skipped)}."
        if backtest.skipped
        else "",
    )
    return Part([Section("Backtest", [text, *figures, table])])
