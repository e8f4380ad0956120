"""The sections on run time: descriptive statistics, the RTD and the scaling diagram."""

import math
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labsreport.analysis.experiment import Description, Scaling
from labsreport.analysis.experiment.distributions import QUANTILES
from labsreport.analysis.experiment.scaling import AXES, LEAST_SIZES, SolverScaling
from labsreport.errors import InputError
from labsreport.formats import MISSING, counted, fixed, listing, number, percent
from labsreport.report.document import Column, Figure, Section, Table, prose
from labsreport.report.experiment.axes import rows_height
from labsreport.report.experiment.distribution_plots import plot_boxes, plot_distribution, plot_scaling
from labsreport.report.experiment.wording import EFFORT_NOUNS, beyond, effort, extremes, some
from labsreport.report.terms import Terms

QUANTILE_HEADINGS = dict(zip(QUANTILES, ["Min", "25%", "Median", "75%", "Max"], strict=True))


def shown_rows(description: Description, terms: Terms) -> tuple[pd.DataFrame, Column, str]:
    """The rows (for several solvers, those of one size), the column that names them, and where they are."""
    table, data = description.table, description.distributions
    if len(data.solvers) == 1:
        return table, Column(terms.size.capitalize(), "size", str), f"at each {terms.size}"
    return table[table["size"] == data.size], Column("Solver", "solver"), f"at {terms.size} {data.size}"


def box_figure(name: str, what: str, description: Description, terms: Terms) -> Figure:
    rows, _, where = shown_rows(description, terms)
    caption = f"{what} {where}: quartiles, median and extremes."
    if np.isinf(rows["maximum"]).any():
        caption += " An arrowhead marks a plot that is cut off by failed runs."
    height = 2.1 if len(description.distributions.solvers) == 1 else rows_height(len(rows))
    return Figure(name, caption, partial(plot_boxes, description, terms=terms), height)


def description_section(description: Description, terms: Terms) -> Section:
    data, variable = description.distributions, description.distributions.variable
    rows, label, where = shown_rows(description, terms)
    noun = EFFORT_NOUNS[variable]
    caption = f"The {noun}{' in seconds' * (variable == 'seconds')} {where}."
    if (rows["successes"] < rows["runs"]).any():
        caption += (
            " Where runs failed, the mean is all effort spent per success, the variance is unknown, and "
            "quantiles are Kaplan-Meier estimates: > marks one beyond the longest run, and ∞ one that is "
            "never reached."
        )
    show = partial(beyond, variable=variable)
    table = Table(
        "time-statistics",
        caption,
        rows,
        [
            label,
            Column("Solved", ("successes", "runs"), lambda solved, runs: f"{solved:,}/{runs:,}"),
            Column("Mean", "mean", lambda mean: number(mean) if math.isfinite(mean) else MISSING),
            Column("Variance", "variance", lambda variance: number(variance, 2)),
            *(Column(heading, (key, "known_until"), show) for key, heading in QUANTILE_HEADINGS.items()),
        ],
    )
    figure = box_figure("time-boxes", f"The {noun}", description, terms)
    reached = rows[np.isfinite(rows["median"])]
    names = reached["solver"] if len(data.solvers) > 1 else f"{terms.size} " + reached["size"].astype(str)
    finding = "Nowhere do half of the runs succeed, so no median is known."
    if len(reached):
        medians = reached["median"].set_axis(names)
        finding = f"The median is {extremes(medians, partial(effort, variable=variable))}"
        finding += (
            f"; in the {counted(len(rows) - len(reached), 'other row')} fewer than half of the runs succeed."
            if len(reached) < len(rows)
            else "."
        )
    text = prose(
        "{table} and {figure} describe the {noun} {where}. {finding}",
        table=table,
        figure=figure,
        noun=noun,
        where=where,
        finding=finding,
    )
    remark = " These runs have no target, so each counts as a success when it ends, whatever its result."
    return Section("Descriptive statistics", [(text, remark * data.untargeted), table, figure])


def rtd_section(description: Description, terms: Terms) -> Section:
    data = description.distributions
    samples = data.at_size(data.size)
    alone = len(data.solvers) == 1
    caption = "Run-time distributions" + (f" by {terms.size}." if alone else f" at {terms.size} {data.size}.")
    if (description.table["successes"] < description.table["runs"]).any():
        caption += " A curve breaks off where a limit stopped its last run."
    figure = Figure("rtd", caption, partial(plot_distribution, data, terms=terms), 2.1)
    ranges = pd.DataFrame(
        {name: s.curve.quantiles([0.1, 0.9]) for name, s in samples.items() if len(s) >= 10}, ["low", "high"]
    ).T
    ranges = ranges[np.isfinite(ranges["high"]) & (ranges["low"] > 0)]
    short = [name for name, sample in samples.items() if math.isinf(sample.curve.quantiles(0.9))]
    findings = []
    if len(ranges) and alone:
        low, high = ranges.iloc[0]
        findings.append(
            f"10% of the runs succeed within {effort(low, data.variable)} and 90% within "
            f"{effort(high, data.variable)}"
        )
    elif len(ranges):
        factors = extremes(ranges["high"] / ranges["low"], lambda factor: number(factor, 2))
        findings.append(f"the factor in effort from 10% to 90% success is {factors}")
    if short:
        ends: dict[str, list[str]] = {}
        for name in short:
            ends.setdefault(percent(samples[name].curve.at(math.inf)), []).append(name)
        parts = [end if alone else f"{end} ({some(names)})" for end, names in ends.items()]
        findings.append(f"the probability ends at {listing(parts)}")
    text = prose(
        "The run-time distribution (RTD) in {figure} is the probability of success within a given effort. "
        "At {size} {at}, {finding}.",
        figure=figure,
        size=terms.size,
        at=data.size,
        finding="; ".join(findings) or "there are too few runs to tell its spread",
    )
    return Section("Run-time distribution", [text, figure])


def scaling_section(scaling: Scaling, terms: Terms) -> Section:
    solvers = scaling.solvers
    if all(len(growth.sizes) < 3 for growth in solvers.values()):
        raise InputError(f"it needs successes at three or more {terms.size}s")
    noun, alone = EFFORT_NOUNS[scaling.distributions.variable], len(solvers) == 1
    statistic = "median" if all(growth.statistic == "median" for growth in solvers.values()) else "mean"
    caption = f"The {statistic} {noun} against {terms.size}, on linear, log-log and semilog axes."
    if any(sample.successes < len(sample) for sample in scaling.distributions.samples.values()):
        caption += f" A mean is the effort per success; a {terms.size} with almost no successes is left out."
    if alone:
        caption += (
            " The points are a selection of the successful runs; the linear axes leave out the longest."
        )
    figure = Figure("scaling", caption, partial(_draw_scaling, scaling, terms), 4.2, (3, 1))
    text = prose(
        "Linear growth is straight on linear axes, polynomial growth on log-log axes, and exponential "
        "growth on semilog axes ({figure}). {finding}",
        figure=figure,
        finding=_growth_sentences(scaling, terms),
    )
    rows = [_growth_row(name, growth) for name, growth in solvers.items() if growth.lines]
    if not rows:
        return Section("Scaling", [text, figure])
    table = Table(
        "scaling",
        "Straight lines through the scaling diagram, by least squares on the natural logarithm of the "
        "effort. The miss is the root-mean-square error in it. The degree is that of the polynomial, and "
        f"the factor is the exponential's growth for each unit of {terms.size}.",
        pd.DataFrame(rows),
        [
            Column("Solver", "solver"),
            Column("Through", ("statistic", "sizes"), lambda statistic, sizes: counted(sizes, statistic)),
            *(
                Column(
                    axes.capitalize(),
                    growth,
                    fixed,
                    "Miss",
                )
                for growth, axes in AXES.items()
            ),
            Column("Degree", "degree", lambda degree: number(degree, 2)),
            Column("Factor", "base", _base),
        ],
    )
    return Section("Scaling", [text, figure, table])


def _base(base: float) -> str:
    """A base near 1 needs digits for its excess over 1."""
    excess = abs(base - 1)
    return fixed(base, min(8, 1 - math.floor(math.log10(excess)))) if 1e-9 < excess < 1 else number(base, 2)


def _growth_row(solver: str, growth: SolverScaling) -> dict[str, object]:
    lines = {line.growth: line for line in growth.lines}
    return {
        "solver": solver,
        "statistic": growth.statistic,
        "sizes": len(growth.sizes),
        **{name: lines[name].error for name in AXES},
        "degree": lines["polynomial"].slope,
        "base": math.exp(lines["exponential"].slope),
    }


def _growth_sentences(scaling: Scaling, terms: Terms) -> str:
    groups: dict[str, list[str]] = {}
    for solver, growth in scaling.solvers.items():
        kinds = [kind for kind in AXES if kind in growth.plausible]
        if not growth.lines:
            finding = f"naming the growth needs enough successes at {LEAST_SIZES} or more {terms.size}s"
        elif not kinds:
            finding = f"the {terms.size}s that were solved show no significant growth"
        elif len(kinds) == 1:
            finding = (
                f"the {AXES[kinds[0]]} diagram is the straightest, which suggests {kinds[0]} growth but "
                "does not prove it"
            )
        else:
            finding = f"these {terms.size}s do not tell {listing(kinds)} growth apart"
        groups.setdefault(finding, []).append(solver)
    if len(scaling.solvers) == 1:
        sentences = [f"{finding[0].upper()}{finding[1:]}." for finding in groups]
    else:
        sentences = [
            f"For {some(solvers) if len(groups) > 1 else 'every solver'}, {finding}."
            for finding, solvers in groups.items()
        ]
    if heavy := [name for name, growth in scaling.solvers.items() if growth.statistic == "median"]:
        whose = f" for {some(heavy)}" * (len(scaling.solvers) > 1)
        sentences.append(f"Medians stand in for means{whose}, since a few long or failed runs decide those.")
    return " ".join(sentences)


def _draw_scaling(scaling: Scaling, terms: Terms, *panels: Axes) -> None:
    for ax, axes in zip(panels, AXES.values(), strict=True):
        plot_scaling(scaling, ax, axes, terms)
        ax.text(1.02, 0.5, axes, transform=ax.transAxes, rotation=270, va="center", style="italic")
    for ax in panels[1:]:
        ax.legend_ = None
    for ax in panels[:-1]:
        ax.set_xlabel("")
