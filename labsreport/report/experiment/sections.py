"""Which sections on experiments a set of runs supports, and in what order."""

from collections.abc import Iterator
from contextlib import contextmanager

from labsreport.analysis import experiment
from labsreport.errors import InputError
from labsreport.formats import listing
from labsreport.report.document import Part, Section
from labsreport.report.experiment import comparison_sections, quality_sections, time_sections
from labsreport.report.experiment.surface_sections import surface_sections
from labsreport.report.experiment.verdict_text import headline
from labsreport.report.terms import terms_of
from labsreport.runs import Runs

COMPARISONS = ("comparison of solvers", "dominance", "Kolmogorov-Smirnov test", "Wilcoxon test")
TIMES = ("descriptive statistics of run time", "run-time distribution", "scaling")
CUTS = ("anytime profile", "QRTD", "timed SQD", "SQT")


class _Outline:
    """The sections so far, and the topics left out for each reason."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.missing: dict[str, list[str]] = {}

    @contextmanager
    def topics(self, *names: str) -> Iterator[list[Section]]:
        """Sections are added to what this yields; an InputError says why the data do not support them."""
        try:
            yield self.sections
        except InputError as error:
            self.missing.setdefault(str(error).split("; ")[0], []).extend(names)

    def omissions(self) -> list[str]:
        lines = [f"{listing(names)}: {reason}." for reason, names in self.missing.items()]
        return [line[0].upper() + line[1:] for line in lines]


def experiment_sections(runs: Runs, variable: str | None = None) -> Part:
    """The experimental analysis of `runs`: each section that they support, and a line for the others."""
    outline, terms, findings = _Outline(), terms_of(runs), []
    comparison, ranking = None, runs.solvers
    with outline.topics(*COMPARISONS) as sections:
        _need_rivals(runs)
        comparison = experiment.compare(runs, variable=variable)
        ranking = comparison.solvers
        findings.append(headline(comparison, terms))
        sections.append(comparison_sections.verdict_section(comparison, terms))
    if comparison is not None:
        with outline.topics(COMPARISONS[1]) as sections:
            sections.append(comparison_sections.dominance_section(comparison, terms))
        with outline.topics(COMPARISONS[2]) as sections:
            distribution = (
                experiment.run_time_distribution
                if comparison.on == "time"
                else experiment.quality_distribution
            )
            sections.append(
                comparison_sections.kolmogorov_section(comparison, distribution(runs, variable), terms)
            )
        with outline.topics(COMPARISONS[3]) as sections:
            sections.append(comparison_sections.wilcoxon_section(comparison, terms))

    with outline.topics(*TIMES) as sections:
        if not runs.table["success"].any():
            raise InputError("no run reached a target")
        description = experiment.describe_runs(runs, "time", variable)
        sections += [
            time_sections.description_section(description, terms),
            time_sections.rtd_section(description, terms),
        ]
        with outline.topics(TIMES[2]):
            sections.append(time_sections.scaling_section(experiment.scaling_diagram(runs, variable), terms))

    before = len(outline.sections)
    with outline.topics("solution-quality distributions") as sections:
        description = experiment.describe_runs(runs, "quality", variable)
        final = experiment.quality_distribution(runs, variable, final=True)
        sections.append(quality_sections.sqd_section(description, final, ranking, terms))
    with outline.topics(*CUTS) as sections:
        sections += surface_sections(
            experiment.success_probability(runs, variable=variable), terms, len(sections) == before
        )
    with outline.topics("fairness") as sections:
        _need_rivals(runs)
        fairness = experiment.fairness(runs, variable)
        if comparison is None or comparison.on == "time":
            comparison = experiment.compare(runs, *fairness.table["solver"], on="quality", variable=variable)
        sections.append(quality_sections.fairness_section(fairness, comparison, terms))
    with outline.topics("robustness") as sections:
        sections.append(quality_sections.robustness_section(experiment.robustness(runs, variable), terms))
    with outline.topics("classification") as sections:
        sections.append(quality_sections.classification_section(experiment.classify(runs)))
    return Part(outline.sections, findings, outline.omissions())


def _need_rivals(runs: Runs) -> None:
    if len(runs.solvers) < 2:
        raise InputError("the runs are of one solver")
