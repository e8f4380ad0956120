"""The AS³D paper's Figures 1 and 2 and Tables 1 and 2, from the user's runs, and the table by size."""

from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis import Model, SizeCheck, SizeSummary, Validation
from labsreport.analysis.prediction.families import EXPONENTIAL
from labsreport.report.document import Block, Column, Figure, Math, Part, Section, Table, Text, prose
from labsreport.report.formats import fixed, number, p_value, percent
from labsreport.report.prediction.cells import difference, interval_column, spread, value_column
from labsreport.report.prediction.distributions import wants_log_bins
from labsreport.report.prediction.formulas import plain_formula, r_squared
from labsreport.report.prediction.plots import plot_rates
from labsreport.report.prediction.size_plots import plot_histogram
from labsreport.report.prediction.subject import Subject
from labsreport.report.prediction.verdict import verdict

_PLAIN, _FULL = "Plain method", "Full model"


def size_table(subject: Subject) -> Table:
    def row(summary: SizeSummary) -> dict[str, Any]:
        fit = summary.fit(EXPONENTIAL)
        return {
            "size": summary.size,
            "runs": summary.runs,
            "failed": summary.runs - summary.successes,
            **spread("median", summary.median),
            **spread("mean", summary.mean),
            **spread("lambda", summary.rate),
            "anderson_darling": fit.statistic if fit else None,
            "p_value": fit.p_value if fit else None,
        }

    data = pd.DataFrame([row(summary) for summary in subject.summaries])
    tested = bool(data["p_value"].notna().any())
    columns = [
        subject.size_column,
        Column("Runs", "runs"),
        *[Column("Failed", "failed")] * bool(data["failed"].any()),
        value_column("Median", "median", subject.variable.capitalize()),
        value_column("Mean", "mean", subject.variable.capitalize()),
        value_column(Math(r"\lambda"), "lambda", "Rate"),
        interval_column("lambda", "Rate"),
        *[
            Column(Math("A^2"), "anderson_darling", fixed, "Test"),
            Column("p-value", "p_value", p_value, "Test"),
        ]
        * tested,
    ]
    test = prose(
        " $A^2$ is the Anderson–Darling statistic against the exponential distribution; its p-value allows "
        "for the fitted rate, but not for the number of tests."
    )
    caption = subject.say(
        r"The runs of {solver} at each {size}. The rate $\lambda$ is the number of successes {per_unit}; "
        "its interval takes the runs to be exponential.{test}",
        test=test if tested else "",
    )
    return Table("as3d-by-size", caption, data, columns)


def _histogram(subject: Subject, model: Model) -> list[Figure]:
    fitted = [(summary, fit) for summary in model.sizes if (fit := summary.fit(EXPONENTIAL))]
    if not fitted:
        return []
    summary, fit = fitted[-1]
    caption = subject.say(
        r"The {effort} of {count} runs at {at}, and the exponential density with $\lambda$ = {rate}.",
        count=f"{summary.runs:,}",
        at=subject.at(summary.size),
        rate=number(1 / fit.centre),
    )
    diagnostics = summary.diagnostics(EXPONENTIAL.name, wants_log_bins(subject))
    return [
        Figure("as3d-histogram", caption, partial(plot_histogram, diagnostics, variable=subject.variable))
    ]


def _budget_table(subject: Subject, validation: Validation) -> Table:
    rows = [
        {
            "size": check.size,
            "probability": budget.probability,
            **spread("empirical", budget.empirical),
            "plain": budget.plain,
            "plain_difference": budget.plain_difference,
            **spread("predicted", budget.predicted),
            "assured": budget.predicted.assured if budget.predicted else None,
            "achieved": budget.achieved.value if budget.achieved else None,
        }
        for check in validation.checks
        for budget in check.budgets
    ]
    columns = [
        subject.size_column,
        Column(Math("p"), "probability", percent),
        value_column("Empirical", "empirical"),
        Column("Predicted", "plain", number, _PLAIN),
        Column("Diff.", "plain_difference", difference, _PLAIN),
        value_column("Predicted", "predicted", _FULL),
        interval_column("predicted", _FULL),
        Column("Assured", "assured", number, _FULL),
        Column("Achieved", "achieved", percent, _FULL),
    ]
    data = pd.DataFrame(rows)
    gaps = " A dash marks what the failed runs leave unknown or out of reach." * bool(
        data.isna().any(axis=None)
    )
    caption = subject.say(
        "Budgets in {unit} for success with probability $p$, at the held-out {size}s. Diff. is (predicted − "
        "empirical)/empirical. Achieved is the share of runs that succeeded within the assured budget.{gaps}",
        gaps=gaps,
    )
    return Table("as3d-budgets", caption, data, columns)


def _rate_table(subject: Subject, validation: Validation) -> Table:
    def row(check: SizeCheck) -> dict[str, Any]:
        return {
            "size": check.size,
            **spread("empirical", check.empirical_rate),
            "plain": check.plain_rate,
            "plain_difference": check.plain_rate_difference,
            **spread("predicted", check.rate),
        }

    columns = [
        subject.size_column,
        value_column(prose(r"$\lambda$"), "empirical", "Empirical"),
        interval_column("empirical", "Empirical"),
        Column("Predicted", "plain", number, _PLAIN),
        Column("Diff.", "plain_difference", difference, _PLAIN),
        value_column("Predicted", "predicted", _FULL),
        interval_column("predicted", _FULL),
    ]
    caption = subject.say(
        r"The rate $\lambda$ {per_unit} at the held-out {size}s. Diff. is (predicted − "
        "empirical)/empirical."
    )
    return Table("as3d-rates", caption, pd.DataFrame([row(check) for check in validation.checks]), columns)


def as3d_part(subject: Subject, model: Model, validation: Validation | None) -> Part:
    shown = {*model.train, *(check.size for check in (validation.checks if validation else ()))}
    trend = subject.say(
        "{formula}, with {r_squared} on the logarithms",
        formula=plain_formula(model.plain, subject.terms.symbol),
        r_squared=r_squared(model.plain.r_squared),
    )
    rates = Figure(
        "as3d-trend",
        subject.say(
            r"The rate $\lambda$ at each {size} with its 95% interval, and the trend {trend}.", trend=trend
        ),
        partial(
            plot_rates,
            model.plain,
            [summary for summary in subject.summaries if summary.size in shown],
            train=model.train,
            variable=subject.variable,
            terms=subject.terms,
        ),
    )
    by_size = size_table(subject)
    is_exponential = model.distribution.family == EXPONENTIAL.name
    doubt = " The runs are not exponential, so the plain method is shown only for comparison." * (
        not is_exponential
    )
    blocks: list[Block] = [
        subject.say(
            "On {train} the plain method gives {trend} ({figure}; {table} has the numbers).{doubt}",
            train=subject.sizes(model.train),
            trend=trend,
            figure=rates,
            table=by_size,
            doubt=doubt,
        ),
        *_histogram(subject, model),
        rates,
    ]
    findings: list[Text] = []
    if validation and validation.checks:
        budgets, rate_table = _budget_table(subject, validation), _rate_table(subject, validation)
        held_out, outcome = (
            subject.sizes(check.size for check in validation.checks),
            verdict(subject, validation),
        )
        text = subject.say(
            "{budgets} and {rates} hold the predictions against the runs at {held_out}, which the fit has "
            "not seen. There {outcome}{typical}",
            budgets=budgets,
            rates=rate_table,
            held_out=held_out,
            outcome=outcome,
            typical=" (A typical factor is the geometric mean of the factors of the misses, up or down.)"
            * (len(validation.checks) > 1),
        )
        blocks += [text, budgets, rate_table]
        findings.append(prose("At the held-out {sizes}, {outcome}", sizes=held_out, outcome=outcome))
    for size, reason in validation.skipped.items() if validation else ():
        blocks.append(f"{subject.sizes([size]).capitalize()} is not validated: {reason}.")
    title = "The plain method and its validation" if findings else "The plain method"
    return Part([Section(title, [*blocks, by_size])], findings)
