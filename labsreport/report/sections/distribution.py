"""Which distribution the runs follow, with a histogram, a Q-Q plot and a survival curve for every size."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labsreport import analysis
from labsreport.analysis import Distribution, SizeSummary
from labsreport.analysis.distribution.families import FAMILIES
from labsreport.errors import InsufficientData
from labsreport.report.document import (
    Block,
    Column,
    Figure,
    Section,
    Table,
    Text,
    prose,
)
from labsreport.report.phrases import EFFORT_NOUNS, p_equals
from labsreport.report.plots.distribution import draw_histogram, draw_quantiles, draw_survival
from labsreport.report.plots.style import linear_axis, log_axis
from labsreport.report.results import Results
from labsreport.wording import (
    fixed,
    number,
    p_value,
    percent,
)

_ACROSS = 3
_PANELS_A_FIGURE = 18
_MOST_FIGURES = 3  # of each kind
_PANEL_HEIGHT = 0.62  # inches


def wants_log_bins(results: Results) -> bool:
    """Whether the tails are so long that equal bins would put nearly all runs into the first."""
    spans = [
        np.divide(*summary.solvable.curve.effort[[-1, len(summary.solvable.curve.effort) // 2]])
        for summary in results.summaries
        if summary.successes and summary.solvable.curve.effort[0] > 0
    ]
    return bool(spans) and bool(np.median(spans) > 25)


def _draw_grid(
    results: Results,
    summaries: Sequence[SizeSummary],
    draw: Callable[[Axes, SizeSummary], None],
    labels: tuple[str, str],
    log: str,
    *panels: Axes,
) -> None:
    for ax, summary in zip(panels, summaries, strict=False):
        draw(ax, summary)
        ax.set_title(
            f"{results.problem.size_symbol} = {summary.size}" if summary.size else "",
            fontsize=7,
            pad=1.5,
            y=1,
        )
        ax.tick_params(labelsize=6.5, pad=1.5)
    for index in range(len(summaries), len(panels)):
        panels[index].set_visible(False)
        panels[index - _ACROSS].tick_params(labelbottom=True)
    log_axis(panels[0], "x", 3) if "x" in log else linear_axis(panels[0], "x", 3)
    log_axis(panels[0], "y", 3) if "y" in log else linear_axis(panels[0], "y", 3)
    sheet = panels[0].figure
    sheet.supxlabel(labels[0], fontsize=7.5)
    sheet.supylabel(labels[1], fontsize=7.5)


def _grids(results: Results, summaries: Sequence[SizeSummary], family: str) -> list[Figure]:
    """Effort is divided by each size's mean, so that all panels have the same axes."""
    log = wants_log_bins(results)
    plotted = {summary.size: summary.diagnostics(family, log) for summary in summaries}

    def unit(summary: SizeSummary) -> float:
        return summary.solvable.mean.value

    noun = EFFORT_NOUNS[results.variable]
    scaled = f"{noun.capitalize()} / mean"
    kinds: list[tuple[str, str, Callable[[Axes, SizeSummary], None], tuple[str, str], str]] = [
        (
            "histograms",
            f"Histograms of the {noun}{{}}, with the density of the {family} distribution fitted to each.",
            lambda ax, summary: draw_histogram(ax, plotted[summary.size], unit(summary)),
            (scaled, "Probability density (per decade)" if log else "Probability density"),
            "x" if log else "",
        ),
        (
            "quantiles",
            f"Q–Q plots of the {noun}{{}}. Runs that follow the {family} distribution lie on the line.",
            lambda ax, summary: draw_quantiles(ax, plotted[summary.size], unit(summary)),
            ("Fitted quantile / mean", "Observed quantile / mean"),
            "xy" if log else "",
        ),
        (
            "survival",
            f"Survival curves of the {noun}{{}}: the Kaplan–Meier estimate (solid) with its 95% band, and "
            f"the fitted {family} distribution (dashed).",
            lambda ax, summary: draw_survival(ax, summary, plotted[summary.size], unit(summary)),
            (scaled, "Share short of the target"),
            "x" if log else "",
        ),
    ]
    count = math.ceil(len(summaries) / _PANELS_A_FIGURE)
    each = math.ceil(len(summaries) / count / _ACROSS) * _ACROSS
    figures = []
    for name, caption, draw, labels, log_axes in kinds:
        for index in range(count):
            group = summaries[index * each : (index + 1) * each]
            rows = math.ceil(len(group) / _ACROSS)
            figures.append(
                Figure(
                    f"model-{name}-{index + 1}" if count > 1 else f"model-{name}",
                    caption.format(
                        f" at {results.sizes(each.size for each in group)}" if group[0].size else ""
                    ),
                    partial(_draw_grid, results, group, draw, labels, log_axes),
                    height=max(2.0, 0.4 + rows * _PANEL_HEIGHT * (1.25 if rows < 5 else 1)),
                    grid=(rows, min(_ACROSS, len(group))),
                    shared=True,
                )
            )
    return figures


def _diagnostic_blocks(results: Results, family: str) -> list[Block]:
    fitted = [summary for summary in results.summaries if summary.fit(FAMILIES[family])]
    if not fitted:
        return []
    step = math.ceil(len(fitted) / (_PANELS_A_FIGURE * _MOST_FIGURES))
    figures = _grids(results, fitted[::step], family)
    left_out = {summary.size for summary in results.summaries} - {summary.size for summary in fitted}
    text = results.say(
        "{first} to {last} show the runs{of_solver}{which} against the {family} distribution, with the "
        "{effort} divided by its mean.{left_out}",
        first=figures[0],
        last=figures[-1],
        which=f" at one {results.problem.size_noun} in {step}" if step > 1 else "",
        family=family,
        left_out=f" There are too few distinct successes for a fit at {results.sizes(left_out)}."
        if left_out
        else "",
    )
    return [text, *figures]


def _family_table(results: Results, distribution: Distribution, sizes: str) -> Table:
    data = pd.DataFrame([asdict(verdict) for verdict in distribution.verdicts]).sort_values(
        ["weight", "aic"], ascending=[False, True]
    )
    columns = [
        Column("Distribution", "family", str.capitalize),
        Column("ΔAIC", "aic", partial(fixed, decimals=1)),
        Column("p-value", "p_value", p_value),
        Column("Ruled out", "rejected"),
        Column("Weight", "weight", percent),
    ]
    caption = results.say(
        "The candidate distributions, fitted to the {effort}{of_solver}{sizes}. ΔAIC is Akaike's information "
        "criterion less the best one. The p-value is that of the Anderson–Darling statistics summed over the "
        "{size}s. A distribution is ruled out if it fails that test or lies far behind in AIC, and the "
        "exponential is kept unless the runs speak against it. The weight is a distribution's share in the "
        "intervals.",
        sizes=sizes,
    )
    return Table("model-distributions", caption, data, columns)


def _finding(results: Results, distribution: Distribution) -> Text:
    if not distribution.tested:
        return results.say(
            "The runs{of_solver} are too few to identify a distribution; the exponential is assumed."
        )
    if distribution.family == "empirical":
        return results.say(
            "None of seven standard distributions fits the {effort}{of_solver} (the {closest} comes "
            "closest).",
            closest=distribution.closest,
        )
    p = next(verdict.p_value for verdict in distribution.verdicts if verdict.family == distribution.family)
    return results.say(
        "The {effort}{of_solver} is consistent with the {family} distribution{test}.",
        family=distribution.family,
        test="" if p is None else prose(" (Anderson–Darling test [[anderson-darling]], {p})", p=p_equals(p)),
    )


def _distribution(results: Results) -> tuple[Distribution, Sequence[int]]:
    """The model's, with the sizes that it is fitted to; without a model, that of every solved size."""
    with suppress(InsufficientData):
        return results.model.distribution, results.model.train
    solved = [summary for summary in results.summaries if 0 < summary.mean.value < math.inf]
    return analysis.identify_distribution(solved), [summary.size for summary in solved]


def distribution_section(results: Results) -> Section:
    distribution, fitted_to = _distribution(results)
    sizes = f" at {results.sizes(fitted_to)}" if any(fitted_to) else ""
    finding = _finding(results, distribution)
    blocks: list[Block] = [finding]
    if distribution.tested:
        table = _family_table(results, distribution, sizes)
        shape: Text = ""
        if (trend := distribution.shape) and trend.drifts:
            shape = results.say(
                " The {closest} distribution's shape parameter {name} drifts from {first} at the smallest "
                "{size} to {last} at the largest (p-value {p}).",
                closest=distribution.closest,
                name=trend.name,
                first=number(trend.first),
                last=number(trend.last),
                p=p_value(trend.p_value),
            )
        blocks = [
            prose(
                "{finding} {table} compares the candidates by a test of fit and by AIC [[akaike]].{shape}",
                finding=finding,
                table=table,
                shape=shape,
            ),
            table,
        ]
    blocks += _diagnostic_blocks(results, distribution.closest)
    return Section("Which distribution", blocks)
