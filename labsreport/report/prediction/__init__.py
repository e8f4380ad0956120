"""The sections on predicting one solver's effort."""

from collections.abc import Iterable

from labsreport import analysis
from labsreport.errors import InputError
from labsreport.report.document import Part, Section, joined
from labsreport.report.prediction.as3d import as3d_part, size_table
from labsreport.report.prediction.distributions import distribution_part
from labsreport.report.prediction.method import method_section, on_failures
from labsreport.report.prediction.planning import planning_part, restart_part
from labsreport.report.prediction.published import published_part
from labsreport.report.prediction.solvers import solvers_part
from labsreport.report.prediction.split import asked_sizes, choose_split
from labsreport.report.prediction.subject import Subject, choose_subject
from labsreport.report.prediction.trends import backtest_part, trend_part
from labsreport.runs import Runs


def prediction_part(
    runs: Runs,
    train: Iterable[int] | None,
    validate: Iterable[int] | None,
    solver: str | None,
    variable: str | None,
) -> Part:
    """Arguments that do not suit the runs are refused; runs that allow no model give a line that says why."""
    subject = choose_subject(runs, solver, variable)
    wishes = asked_sizes(runs, train, validate)
    try:
        split = choose_split(subject, *wishes)
        model = analysis.fit_model(subject.runs, split.train, variable=subject.variable)
    except InputError as error:
        return _without_model(subject, str(error))

    held_out = [summary.size for summary in subject.summaries if summary.size in split.validate]
    validation = model.validate(subject.runs, held_out) if held_out else None
    # Sizes that nobody asked to hold out should not be lost to the predictions.
    planner = analysis.fit_model(subject.runs, variable=subject.variable) if split.improvised else model
    parts = [
        Part([method_section(subject, model)]),
        as3d := as3d_part(subject, model, validation),
        published := published_part(subject, model),
        distribution := distribution_part(subject, model.distribution, model.train),
        trend := trend_part(subject, model),
        backtest_part(subject, model),
        planning := planning_part(subject, planner),
        restart_part(subject),
        solvers_part(runs, subject, planner),
    ]
    omissions = [*joined(parts).omissions]
    if not held_out:
        omissions.insert(0, f"Validation: no {subject.terms.size} is held out of the fit.")
    return Part(
        joined(parts).sections, joined([distribution, trend, as3d, planning, published]).findings, omissions
    )


def _without_model(subject: Subject, reason: str) -> Part:
    """What each size shows by itself."""
    omitted = "Trend, validation, backtest and budgets: "
    table = subject.runs.table
    if not table["success"].any():
        if table["target"].isna().all() and table["value"].notna().any():
            return Part(omissions=[omitted + "the runs have no target."])
        reason = "no run succeeded, so the effort has only lower bounds"

    by_size = size_table(subject)
    text = subject.say("{table} gives the {effort} that {solver} needs to reach its target.", table=by_size)
    section = Section("Effort to reach the target", [text, *on_failures(subject), by_size])
    parts = [Part([section], omissions=[f"{omitted}{reason}."])]
    if solved := [summary for summary in subject.summaries if summary.successes and summary.mean.value > 0]:
        finding = subject.say(
            "At {size} {at}, the runs{of_solver} spend {mean} for each success.",
            at=solved[-1].size,
            mean=subject.amount(solved[-1].mean.value),
        )
        distribution = distribution_part(
            subject, analysis.identify_distribution(solved), [each.size for each in solved]
        )
        parts += [Part(findings=[finding]), distribution, restart_part(subject)]
    return joined(
        [*parts, Part(findings=[f"There is no prediction for other {subject.terms.size}s: {reason}."])]
    )
