"""The plain AS³D method on the user's runs: the paper's Figures 1 and 2, and the table by size."""

from functools import partial
from typing import Any

import pandas as pd

from labsreport.analysis import Model, SizeSummary, Validation
from labsreport.analysis.prediction.families import EXPONENTIAL
from labsreport.formats import fixed, number, p_value
from labsreport.report.document import Block, Column, Figure, Math, Part, Section, Table, prose
from labsreport.report.prediction.cells import interval_column, spread, value_column
from labsreport.report.prediction.distributions import wants_log_bins
from labsreport.report.prediction.formulas import plain_formula, r_squared
from labsreport.report.prediction.plots import plot_rates
from labsreport.report.prediction.size_plots import plot_histogram
from labsreport.report.prediction.subject import COUNT_COLUMN, COUNT_MEANING, Subject
from labsreport.report.prediction.validation import validation_blocks, verdict


def size_table(subject: Subject, with_counts: bool = False) -> Table:
    def row(summary: SizeSummary) -> dict[str, Any]:
        fit = summary.fit(EXPONENTIAL)
        return {
            "size": summary.size,
            **(subject.solution_count(summary.size) if with_counts else {}),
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
        *[COUNT_COLUMN] * with_counts,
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
        "its interval takes the runs to be exponential.{test}{count}",
        count=(" ", COUNT_MEANING, ".") if with_counts else "",
        test=test if tested else "",
    )
    return Table("as3d-by-size", caption, data, columns)


def _rejections(subject: Subject, by_size: Table) -> str:
    p_values = by_size.data["p_value"].dropna()
    if len(p_values) < 2:
        return ""
    return (
        f" At the 5% level the test rejects the exponential distribution at {(p_values < 0.05).sum()} of "
        f"{len(p_values)} {subject.terms.size}s, where chance alone would reject one in twenty."
    )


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
    by_size, train = size_table(subject, bool(model.trend.regressors)), subject.sizes(model.train)
    is_exponential = model.distribution.family == EXPONENTIAL.name
    doubt = " The runs are not exponential, so the plain method is shown only for comparison." * (
        not is_exponential
    )
    blocks: list[Block] = [
        subject.say(
            "On {train} the plain method gives {trend} ({figure}). {table} has the numbers.{tests}{doubt}",
            train=train,
            tests=_rejections(subject, by_size),
            trend=trend,
            figure=rates,
            table=by_size,
            doubt=doubt,
        ),
        *_histogram(subject, model),
        rates,
    ]
    findings = [
        subject.say(
            "On {train} the plain AS³D method gives the rate of success{of_solver} as {trend}.",
            train=train,
            trend=trend,
        )
    ]
    findings *= is_exponential
    title = "The plain method"
    if validation and validation.checks:
        blocks += validation_blocks(subject, validation)
        held_out = subject.sizes(check.size for check in validation.checks)
        findings.append(f"At the held-out {held_out}, {verdict(subject, validation)}")
        title += " and its validation"
    for size, reason in validation.skipped.items() if validation else ():
        blocks.append(f"{subject.sizes([size]).capitalize()} is not validated: {reason}.")
    return Part([Section(title, [*blocks, by_size])], findings)
