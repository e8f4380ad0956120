"""Predictions against runs that the model has not seen: the paper's Tables 1 and 2, and the backtest."""

from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis import SizeCheck, Validation
from labsreport.errors import InsufficientData
from labsreport.report.cells import (
    difference,
    estimate_column,
    estimate_fields,
    interval_column,
    size_column,
)
from labsreport.report.document import (
    Column,
    Figure,
    Math,
    Section,
    Table,
)
from labsreport.report.plots.model import plot_achieved, plot_backtest
from labsreport.report.results import PROBABILITY, Results
from labsreport.report.sections.method import trend_statistic
from labsreport.wording import (
    number,
    percent,
    span,
)

_PLAIN, _FULL = "AS³D", "Our model"
_DASHES = " A dash marks what the failed runs leave unknown or out of reach."


def validation_section(results: Results) -> Section:
    validation = results.validation
    budgets, rates = _budget_table(results, validation), _rate_table(results, validation)
    held_out = results.sizes(check.size for check in validation.checks)
    text = results.say(
        "{budgets} and {rates} hold both methods against the runs at {held_out}, which neither fit has seen. "
        "{agreement} {plain}",
        budgets=budgets,
        rates=rates,
        held_out=held_out,
        agreement=_agreement(results, validation),
        plain=_outcome(results, validation, plain=True),
    )
    skipped = [
        f"{results.sizes([size]).capitalize()} is not checked: {reason}."
        for size, reason in validation.skipped.items()
    ]
    answers = []
    if outcome := _outcome(results, validation):
        answers.append(f"The method was checked at {held_out}, which it had not seen. {outcome}")
    return Section("Predicted against empirical", [text, *skipped, budgets, rates], answers)


def _budget_table(results: Results, validation: Validation) -> Table:
    rows = [
        {
            "size": check.size,
            "probability": budget.probability,
            **estimate_fields("empirical", budget.empirical),
            "plain": budget.plain,
            "plain_difference": budget.plain_difference,
            **estimate_fields("predicted", budget.predicted),
            "assured": budget.predicted.assured if budget.predicted else None,
            "achieved": budget.achieved.value if budget.achieved else None,
        }
        for check in validation.checks
        for budget in check.budgets
    ]
    data = pd.DataFrame(rows)
    columns = [
        size_column(results.problem),
        Column(Math("p"), "probability", percent),
        estimate_column("Empirical", "empirical", data),
        Column("Predicted", "plain", number, _PLAIN),
        Column("Diff.", "plain_difference", difference, _PLAIN),
        estimate_column("Predicted", "predicted", data, _FULL),
        interval_column("predicted", _FULL),
        Column("Assured", "assured", number, _FULL),
        Column("Achieved", "achieved", percent, _FULL),
    ]
    caption = results.say(
        "Budgets{of_solver} in {unit} for success with probability $p$, predicted from {train}. Diff. is "
        "(predicted − empirical)/empirical. Achieved is the share of runs that succeeded within the assured "
        "budget.{gaps}",
        train=results.sizes(results.model.train),
        gaps=_DASHES if data[["plain_difference", "achieved"]].isna().any(axis=None) else "",
    )
    return Table("as3d-budgets", caption, data, columns)


def _rate_table(results: Results, validation: Validation) -> Table:
    def row(check: SizeCheck) -> dict[str, Any]:
        return {
            "size": check.size,
            **estimate_fields("empirical", check.empirical_rate),
            "plain": check.plain_rate,
            "plain_difference": check.plain_rate_difference,
            **estimate_fields("predicted", check.rate),
        }

    data = pd.DataFrame([row(check) for check in validation.checks])
    columns = [
        size_column(results.problem),
        estimate_column(Math(r"\lambda"), "empirical", data, "Empirical"),
        interval_column("empirical", "Empirical"),
        Column("Predicted", "plain", number, _PLAIN),
        Column("Diff.", "plain_difference", difference, _PLAIN),
        estimate_column("Predicted", "predicted", data, _FULL),
        interval_column("predicted", _FULL),
    ]
    caption = results.say(
        r"The rate of success $\lambda${of_solver} {per_unit}, predicted from {train}. Diff. is (predicted − "
        "empirical)/empirical.",
        train=results.sizes(results.model.train),
    )
    return Table("as3d-rates", caption, data, columns)


def _backtest_row(check: SizeCheck) -> dict[str, Any]:
    (budget,) = check.budgets
    return {
        "size": check.size,
        **estimate_fields("measured", check.empirical),
        **estimate_fields("predicted", check.predicted),
        "ratio": check.ratio,
        "inside": None if check.too_few_sizes else check.inside,
        "assured_achieved": budget.achieved.value if budget.achieved else None,
        "plain_achieved": budget.plain_achieved.value if budget.plain_achieved else None,
    }


def backtest_section(results: Results) -> Section:
    backtest = results.model.backtest([PROBABILITY])
    if not backtest.checks:
        raise InsufficientData(next(reversed(backtest.skipped.values())))
    statistic, kept = trend_statistic(results), "Achieved"
    effort = f"{results.model.trend.statistic.capitalize()} {results.variable}"
    data = pd.DataFrame([_backtest_row(check) for check in backtest.checks])
    columns = [
        size_column(results.problem),
        estimate_column("Measured", "measured", data, effort),
        estimate_column("Predicted", "predicted", data, effort),
        interval_column("predicted", effort),
        Column("Ratio", "ratio", number),
        Column("Agrees", "inside"),
        Column("Assured", "assured_achieved", percent, kept),
        Column(_PLAIN, "plain_achieved", percent, kept),
    ]
    caption = results.say(
        "The backtest of the {statistic}. Ratio is predicted over measured. The two agree if their "
        "difference is within the 95% errors of both. Achieved is the share of runs that succeeded within "
        "each budget for {promise}.{gaps}",
        statistic=statistic,
        promise=percent(PROBABILITY),
        gaps=_DASHES if data[["ratio", "assured_achieved"]].isna().any(axis=None) else "",
    )
    table = Table("model-backtest", caption, data, columns)
    caption = results.say(
        "The {statistic} at each {size}, as predicted from the smaller ones and as measured, with 95% "
        "intervals. A very wide interval is cut at the frame.",
        statistic=statistic,
    )
    draw = partial(plot_backtest, backtest, variable=results.variable, problem=results.problem)
    figures = [Figure("model-backtest", caption, draw)]
    if data[["assured_achieved", "plain_achieved"]].notna().any(axis=None):
        caption = results.say(
            "The share of runs at each {size} that succeeded within the assured budget (with its 95% "
            "interval) and within AS³D's, both predicted from the smaller {size}s."
        )
        draw = partial(plot_achieved, backtest, probability=PROBABILITY, problem=results.problem)
        figures.append(Figure("model-achieved", caption, draw))
    sentences = [
        _outcome(results, backtest),
        _agreement(results, backtest),
        _outcome(results, backtest, plain=True),
    ]
    if backtest.skipped:
        sentences.append(f"No prediction could be made for {results.sizes(backtest.skipped)}.")
    text = results.say(
        "Here the runs{of_solver} at {sizes} are each predicted by a model fitted afresh to all the smaller "
        "{size}s, so the first predictions rest on few and have wide intervals ({figure}, {table}). "
        "{sentences}",
        figure=figures[0],
        table=table,
        sizes=results.sizes(data["size"]),
        sentences=" ".join(filter(None, sentences)),
    )
    return Section("Backtest", [text, *figures, table])


def _agreement(results: Results, validation: Validation) -> str:
    checks, noun = (
        [check for check in validation.checks if not check.too_few_sizes],
        results.problem.size_noun,
    )
    sentences = []
    if checks:
        inside = sum(check.inside for check in checks)
        verdict = (
            f"agree at {inside} of {len(checks)} {noun}s"
            if len(checks) > 1
            else "agree"
            if inside
            else "do not agree"
        )
        sentences.append(
            f"Within their 95% errors, our model and the measured {checks[0].statistic} {verdict}."
        )
    if vague := [check.size for check in validation.checks if check.too_few_sizes]:
        sentences.append(f"For {results.sizes(vague)} there are too few {noun}s to predict from.")
    return " ".join(sentences)


def _outcome(results: Results, validation: Validation, plain: bool = False) -> str:
    """How far off our model was, or AS³D, and how well its budgets kept their promise."""
    checks, clauses = validation.checks, []
    if miss := validation.plain_typical_miss if plain else validation.typical_miss:
        what = "AS³D's mean" if plain else f"The predicted {checks[0].statistic}"
        typically = " typically" if len(checks) > 1 else ""
        clauses.append(f"{what} was{typically} off by a factor of {number(miss)}")
    budgets = [each for check in checks for each in check.budgets if each.probability == PROBABILITY]
    shares = [share.value for each in budgets if (share := each.plain_achieved if plain else each.achieved)]
    if shares:
        known = ", where that is known" if len(shares) < len(budgets) else ""
        whose = ("its" if clauses else "AS³D's") if plain else "the" if clauses else "The"
        clauses.append(
            f"{whose} budgets meant for {percent(PROBABILITY)} success sufficed for {span(shares, percent)} "
            f"of the runs{known}"
        )
    return ", and ".join(clauses) + "." if clauses else ""
