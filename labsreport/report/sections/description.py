"""The section on run time: descriptive statistics and the run-time distribution."""

import math
from functools import partial

import numpy as np
import pandas as pd

from labsreport.analysis import Description, GroupSamples
from labsreport.analysis.description import QUANTILES
from labsreport.report.cells import size_column
from labsreport.report.document import Column, Figure, Section, Table, prose
from labsreport.report.phrases import EFFORT_NOUNS, extremes, measured, quantile, some
from labsreport.report.plots.axes import rows_height
from labsreport.report.plots.description import plot_boxes, plot_distribution
from labsreport.report.results import Results
from labsreport.runs.problem import Problem
from labsreport.wording import MISSING, listing, number, percent

QUANTILE_HEADINGS = dict(zip(QUANTILES, ["Min", "25%", "Median", "75%", "Max"], strict=True))


def shown_rows(description: Description, problem: Problem) -> tuple[pd.DataFrame, Column, str]:
    """The rows (for several solvers, those of one size), the column that names them, and where they are."""
    table, data = description.table, description.distributions
    if len(data.solvers) == 1 and data.size:
        return table, size_column(problem), f" at each {problem.size_noun}"
    where = f" at {problem.size_noun} {data.size}" if data.size else ""
    return table[table["size"] == data.size], Column("Solver", "solver"), where


def box_figure(name: str, what: str, description: Description, problem: Problem) -> Figure:
    rows, _, where = shown_rows(description, problem)
    caption = f"{what}{where}: quartiles, median and extremes."
    if np.isinf(rows["maximum"]).any():
        caption += " An arrowhead marks a plot that is cut off by failed runs."
    height = 2.1 if len(description.distributions.solvers) == 1 else rows_height(len(rows))
    return Figure(name, caption, partial(plot_boxes, description, problem=problem), height)


def times_section(results: Results) -> Section:
    description, problem = results.times, results.problem
    data, variable = description.distributions, description.distributions.variable
    rows, label, where = shown_rows(description, problem)
    noun, any_failed = EFFORT_NOUNS[variable], not results.groups.sample.success.all()
    caption = f"The {noun}{' in seconds' if variable == 'seconds' else ''}{where}."
    if (rows["successes"] < rows["runs"]).any():
        caption += (
            " Where runs failed, the mean is all effort spent per success, the variance is unknown, and "
            "quantiles are Kaplan–Meier estimates: > marks one beyond the longest run, and ∞ one that is "
            "never reached."
        )
    columns = [
        label,
        Column("Solved", ("successes", "runs"), lambda solved, runs: f"{solved:,}/{runs:,}"),
        Column("Mean", "mean", lambda mean: measured(mean) if math.isfinite(mean) else MISSING),
        Column("Variance", "variance", partial(number, digits=2)),
        *(Column(heading, (key, "known_until"), quantile) for key, heading in QUANTILE_HEADINGS.items()),
    ]
    table = Table("time-statistics", caption, rows, columns)
    boxes = box_figure("time-boxes", f"The {noun}", description, problem)
    caption = (
        f"The probability of success against the {noun}{where.replace('at each', 'at up to six of the')}"
    )
    caption += "s." if "at each" in where else "."
    if any_failed:
        caption += " A curve breaks off where a limit stopped its last run."
    curves = Figure("rtd", caption, partial(plot_distribution, data, problem=problem), 2.1)
    text = prose(
        "{table} and {boxes} describe the {noun}{where}. Its run-time distribution [[hoos-stutzle]], in "
        "{curves}, is the probability of success within a given effort.{spread}{untargeted}",
        table=table,
        boxes=boxes,
        noun=noun,
        where=where,
        curves=curves,
        spread=_spread(results, data),
        untargeted=" These runs have no target, so the effort is that to their end, whatever the result."
        if data.untargeted
        else "",
    )
    return Section("Run times", [text, boxes, curves, table])


def _spread(results: Results, data: GroupSamples) -> str:
    """How far the curves reach from 10% to 90%, or where they end."""
    samples, findings = data.at_size(data.size), []
    deciles = {name: sample.curve.quantiles([0.1, 0.9]) for name, sample in samples.items()}
    factors = {
        name: high / low
        for name, (low, high) in deciles.items()
        if len(samples[name]) >= 10 and 0 < low <= high < math.inf
    }
    if factors:
        factor = extremes(pd.Series(factors), partial(number, digits=2))
        if len(factors) == 1 < len(samples):
            factor += f" for {next(iter(factors))}"
        findings.append(f"the factor in effort from 10% to 90% success is {factor}")
    ends: dict[str, list[str]] = {}
    for name, (_, high) in deciles.items():
        if math.isinf(high):
            ends.setdefault(percent(samples[name].curve.at(math.inf)), []).append(name)
    if ends:
        findings.append(
            "the probability ends at " + listing(f"{end} for {some(names)}" for end, names in ends.items())
        )
    where = results.at(data.size).replace(" at", "At", 1) or "Here"
    return f" {where}, {'; '.join(findings)}." if findings else ""
