"""The topics of a report in their order, and the one handler for those that the runs cannot show."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from labsreport.errors import InsufficientData
from labsreport.report.document import Bullets, Section
from labsreport.report.results import Results
from labsreport.report.sections import (
    as3d,
    benchmark,
    comparing,
    description,
    distribution,
    further_tests,
    growth,
    law,
    method,
    opening,
    planning,
    published,
    quality,
    record,
    restarts,
    sequences,
    surface,
    sweep,
    validation,
)
from labsreport.wording import listing


@dataclass(frozen=True)
class Topic:
    """`write` gives None where the topic does not apply. `subject` names it where it is missing."""

    name: str
    subject: str
    write: Callable[[Results], Section | None]
    appendix: bool = True
    rivals: bool = False  # whether it takes two solvers
    problem: str | None = None  # the only problem that it is for


ANSWERS = "answers"
TOPICS = (
    Topic("question", "the question", opening.question_section, appendix=False),
    Topic("sweep", "the swept setting", sweep.sweep_section, appendix=False),
    Topic("verdict", "which solver is better", comparing.verdict_section, appendix=False, rivals=True),
    Topic("benchmark", "instances solved", benchmark.benchmark_section, appendix=False, rivals=True),
    Topic("law", "one law for all targets", law.law_section, appendix=False),
    Topic("method", "predictions", method.method_section, appendix=False),
    Topic("validation", "a check of the predictions", validation.validation_section, appendix=False),
    Topic("published", "the published figures", published.published_section, appendix=False, problem="labs"),
    Topic("planning", "budgets", planning.planning_section, appendix=False),
    Topic("tests", "further tests", further_tests.tests_section, rivals=True),
    Topic("times", "run times", description.times_section),
    Topic("rates", "rates of success", as3d.rates_section),
    Topic("distribution", "the distribution of run times", distribution.distribution_section),
    Topic("growth", "growth", growth.growth_section),
    Topic("backtest", "the backtest", validation.backtest_section),
    Topic("models", "every solver's budget", planning.models_section, rivals=True),
    Topic("restarts", "restarts and several cores", restarts.restart_section),
    Topic("quality", "solution quality", quality.quality_section),
    Topic("progress", "quality over time", surface.progress_section),
    Topic("fairness", "quality at equal effort", quality.fairness_section, rivals=True),
    Topic("robustness", "robustness", quality.robustness_section),
    Topic("classification", "classification", quality.classification_section),
    Topic("sequences", "the best sequences", sequences.sequence_section, problem="labs"),
    Topic("record", "the record", record.record_section),
)
SECTION_NAMES = (ANSWERS, *(topic.name for topic in TOPICS))
# Of the first page: what a reader came for leads.
_ANSWER_ORDER = ("sweep", "verdict", "benchmark", "law", "planning", "validation", "growth")


def write_sections(results: Results, wanted: Collection[str]) -> tuple[list[Section], list[Section]]:
    """The body and the appendices. The answers draw on every topic, also on those that are left out."""
    written: dict[Topic, Section] = {}
    missing: dict[str, list[str]] = {}
    for topic in TOPICS:
        applies = topic.problem in (None, results.problem.name) and (results.has_rivals or not topic.rivals)
        if applies and (topic.name in wanted or ANSWERS in wanted):
            try:
                if section := topic.write(results):
                    written[topic] = section
            except InsufficientData as lack:
                if topic.name in wanted:
                    missing.setdefault(str(lack).rsplit("; ", 1)[0], []).append(topic.subject)

    body, shown_first = [], None
    if ANSWERS in wanted:
        order = (*_ANSWER_ORDER, *SECTION_NAMES)
        ranked = [written[topic] for topic in sorted(written, key=lambda topic: order.index(topic.name))]
        shown_first = next((section.key_figure for section in ranked if section.key_figure), None)
        no_budget = [reason for reason, subjects in missing.items() if "budgets" in subjects]
        if any(topic.name == "law" for topic in written):  # it gives them
            no_budget = []
        answers = [answer for section in ranked for answer in section.answers]
        body.append(opening.answers_section(results, answers, shown_first, no_budget))
    appendices: list[Section] = []
    for topic, section in written.items():
        if topic.name in wanted:
            rest = replace(section, blocks=[block for block in section.blocks if block is not shown_first])
            (appendices if topic.appendix else body).append(rest)
    if missing:
        lines = [f"{listing(subjects)}: {reason}." for reason, subjects in missing.items()]
        appendices.append(
            Section("What these runs cannot show", [Bullets([s[0].upper() + s[1:] for s in lines])])
        )
    return body, appendices
