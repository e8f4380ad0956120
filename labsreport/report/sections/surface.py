"""The section on quality over time: the anytime profile and the three cuts of π(α, t)."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from labsreport import analysis
from labsreport.analysis import SuccessProbability
from labsreport.report.cells import estimate_column
from labsreport.report.document import Column, Figure, Section, Table, prose
from labsreport.report.phrases import (
    UNITS,
    effort,
    extremes,
    gap,
    gap_definition,
    gap_format,
    level,
    round_effort,
)
from labsreport.report.plots.surface import (
    SQT_QUANTILES,
    draw_panels,
    plot_anytime,
    plot_qrtd,
    plot_sqt,
    plot_timed_sqd,
)
from labsreport.report.results import Results
from labsreport.wording import listing, percent

MOST_PANELS = 12


def progress_section(results: Results) -> Section:
    probability = analysis.success_probability(results.groups)
    where = results.at(probability.size)
    figures = [
        _anytime_figure(probability, where),
        _cut(
            "qrtd", f"Qualified run-time distributions{where}: π against the effort", plot_qrtd, probability
        ),
        _cut(
            "timed-sqd",
            f"Timed solution-quality distributions{where}: π against α",
            plot_timed_sqd,
            probability,
        ),
        _cut("sqt", f"Quality over time{where}: the δ that so many runs have reached", plot_sqt, probability),
    ]
    text = prose(
        "{definition} The anytime profile of a run is the best δ that it has found within effort $t$ "
        "({anytime}). Let π(α, $t$) be the probability that a run reaches δ ≤ α within $t$ [[hoos-stutzle]]. "
        "{qrtd} cuts it at fixed α, {timed} at fixed $t$, and {sqt} at fixed probabilities; the closer the "
        "curves of the last, the more robust the solver.",
        definition=gap_definition(probability.scale),
        **dict(zip(["anytime", "qrtd", "timed", "sqt"], figures, strict=True)),
    )
    finding, tables = _median_efforts(probability, where)
    return Section(
        "Quality over time", [text, f"{finding} {_at_last_effort(probability)}".strip(), *figures, *tables]
    )


def _anytime_figure(probability: SuccessProbability, where: str) -> Figure:
    several = len(probability.surfaces) > 1
    curves = "the δ that half of each solver's runs have reached" if several else "δ in single runs"
    return Figure("anytime", f"Anytime profiles{where}: {curves}.", partial(plot_anytime, probability), 2.1)


def _median_efforts(probability: SuccessProbability, where: str) -> tuple[str, list[Table]]:
    variable, scale = probability.variable, probability.scale
    keys = {alpha: f"alpha={alpha:.6g}" for alpha in probability.alphas}
    rows = []
    for name, surface in probability.surfaces.items():
        row: dict[str, Any] = {"solver": name}
        for alpha, key in keys.items():
            median = surface.effort_to(alpha).median
            row |= {key: median.value, f"{key}_exceeds": median.exceeds}
        rows.append(row)
    data = pd.DataFrame(rows)
    if len(data) > 1:
        columns = [estimate_column(f"α = {gap(alpha, scale)}", key, data) for alpha, key in keys.items()]
        caption = f"The median effort ({UNITS[variable]}) to reach δ ≤ α{where}."
        return "", [Table("qrtd", caption, data, [Column("Solver", "solver"), *columns])]
    reached = [
        f"{level(alpha, scale)} within {effort(data[key][0], variable)}"
        for alpha, key in reversed(keys.items())
        if math.isfinite(data[key][0])
    ]
    return f"Half of the runs{where} reach {listing(reached)}." if reached else "", []


def _at_last_effort(probability: SuccessProbability) -> str:
    moment, surfaces = probability.efforts[-1], probability.surfaces
    for alpha in probability.alphas:
        shares = pd.Series({name: surface.probability(alpha, moment) for name, surface in surfaces.items()})
        if shares.any():
            break
    show = gap_format(probability.scale)
    most = pd.Series(
        {name: float(surface.sqt(SQT_QUANTILES[-1]).at(moment)) for name, surface in surfaces.items()}
    )
    return (
        f"After {round_effort(moment, probability.variable)}, the share of runs with "
        f"{level(alpha, probability.scale)} is {extremes(shares, percent)}, and the δ that "
        f"{percent(SQT_QUANTILES[-1])} have reached is {extremes(most, show)}."
    )


def _cut(name: str, caption: str, plot: Callable[..., Axes], probability: SuccessProbability) -> Figure:
    """One solver's cut, or a panel for each."""
    if len(probability.surfaces) == 1:
        return Figure(name, f"{caption}.", partial(plot, probability), 2.1)
    if len(probability.surfaces) > MOST_PANELS:
        caption += f", for the first {MOST_PANELS} solvers"
        probability = replace(probability, surfaces=dict(list(probability.surfaces.items())[:MOST_PANELS]))
    rows = math.ceil(len(probability.surfaces) / 2)
    return Figure(
        name, f"{caption}.", partial(draw_panels, plot, probability), 0.9 + 0.85 * rows, (rows, 2), True
    )
