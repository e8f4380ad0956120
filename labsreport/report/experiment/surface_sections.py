"""The sections on quality over time: the anytime profile and the three cuts of π(α, t)."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from labsreport.analysis.experiment import SuccessProbability
from labsreport.formats import listing, percent
from labsreport.report.document import Block, Column, Figure, Section, Table, prose
from labsreport.report.experiment.surface_plots import (
    SQT_QUANTILES,
    draw_panels,
    plot_anytime,
    plot_qrtd,
    plot_sqt,
    plot_timed_sqd,
)
from labsreport.report.experiment.wording import (
    UNITS,
    beyond,
    effort,
    extremes,
    gap,
    gap_definition,
    gap_format,
    level,
    round_effort,
    some,
)
from labsreport.report.terms import Terms

MOST_PANELS = 12


def surface_sections(probability: SuccessProbability, terms: Terms, define_gap: bool) -> list[Section]:
    where = f"at {terms.size} {probability.size}"
    definition = f"{gap_definition(probability.scale)} " if define_gap else ""
    return [
        _anytime(probability, where, definition),
        _qrtd(probability, where),
        _timed_sqd(probability, where),
        _sqt(probability, where),
    ]


def _anytime(probability: SuccessProbability, where: str, definition: str) -> Section:
    several, show = len(probability.surfaces) > 1, gap_format(probability.scale)
    curves = "the median over the runs of each solver" if several else "δ in single runs"
    figure = Figure(
        "anytime", f"Anytime profiles {where}: {curves}.", partial(plot_anytime, probability), 2.1
    )
    medians = {name: surface.sqt(0.5) for name, surface in probability.surfaces.items()}
    moments = [
        (moment, pd.Series({name: float(curve.at(moment)) for name, curve in medians.items()}))
        for moment in probability.efforts
    ]
    if several:
        moment, deltas = moments[-1]
        finding = f"{extremes(deltas, show)} after {round_effort(moment, probability.variable)}"
    else:
        finding = listing(
            f"{show(deltas.iloc[0])} after {round_effort(moment, probability.variable)}"
            for moment, deltas in moments
        )
    text = prose(
        "{definition}The anytime profile δ($t$) is the best δ that a run has found within effort $t$; it is "
        "infinite before the first solution ({figure}). Its median {where} is {finding}.",
        definition=definition,
        figure=figure,
        where=where,
        finding=finding,
    )
    return Section("Anytime profile", [text, figure])


def _qrtd(probability: SuccessProbability, where: str) -> Section:
    variable, scale = probability.variable, probability.scale
    figure = _cut("qrtd", f"Qualified run-time distributions {where}", plot_qrtd, probability)
    data = pd.DataFrame(
        {"solver": name, "known_until": surface.horizon}
        | {f"alpha={alpha:.6g}": surface.median_effort(alpha) for alpha in probability.alphas}
        for name, surface in probability.surfaces.items()
    )
    keys = dict(zip(probability.alphas, data.columns[2:], strict=True))
    blocks: list[Block] = [figure]
    if len(data) == 1:
        reached = [
            f"{level(alpha, scale)} within {effort(data[key][0], variable)}"
            for alpha, key in reversed(keys.items())
            if math.isfinite(data[key][0])
        ]
        finding = (
            f"Half of the runs reach {listing(reached)}."
            if reached
            else "No level is reached by half of the runs."
        )
    else:
        alpha = next((a for a, key in keys.items() if (data[key] < math.inf).any()), probability.alphas[-1])
        efforts = data.set_index("solver")[keys[alpha]]
        missed = list(efforts.index[efforts == math.inf])
        finding = f"For no solver do half of the runs reach {level(alpha, scale)}."
        if len(missed) < len(efforts):
            within = extremes(efforts.drop(missed), partial(effort, variable=variable))
            finding = f"The effort for half of the runs to reach {level(alpha, scale)} is {within}"
            finding += f"; for {some(missed)} it is not reached." if missed else "."
        columns = [
            Column(f"α = {gap(alpha, scale)}", (key, "known_until"), partial(beyond, variable=variable))
            for alpha, key in keys.items()
        ]
        caption = f"The effort ({UNITS[variable]}) within which half of the runs reach δ ≤ α, {where}."
        blocks.append(Table("qrtd", caption, data, [Column("Solver", "solver"), *columns]))
    text = prose(
        "Let π(α, $t$) be the probability that a run reaches δ ≤ α within effort $t$. The qualified run-time "
        "distributions (QRTD) in {figure} cut it at fixed α, as far as no limit has stopped a run. "
        "{finding}",
        figure=figure,
        finding=finding,
    )
    return Section("Qualified run-time distributions", [text, *blocks])


def _timed_sqd(probability: SuccessProbability, where: str) -> Section:
    figure = _cut("timed-sqd", f"Timed solution-quality distributions {where}", plot_timed_sqd, probability)
    moment, surfaces = probability.efforts[-1], probability.surfaces
    for alpha in probability.alphas:
        shares = pd.Series({name: surface.probability(alpha, moment) for name, surface in surfaces.items()})
        if shares.any():
            break
    text = prose(
        "The timed solution-quality distributions in {figure} cut π(α, $t$) at fixed $t$. After {moment}, "
        "the share of runs with {level} is {shares}.",
        figure=figure,
        moment=round_effort(moment, probability.variable),
        level=level(alpha, probability.scale),
        shares=extremes(shares, percent),
    )
    return Section("Timed solution-quality distributions", [text, figure])


def _sqt(probability: SuccessProbability, where: str) -> Section:
    figure = _cut("sqt", f"Quantiles of δ over time {where}", plot_sqt, probability)
    moment, show = probability.efforts[-1], gap_format(probability.scale)
    low, high = (
        pd.Series(
            {
                name: surface.timed_sqd(moment).reaching(quantile)
                for name, surface in probability.surfaces.items()
            }
        )
        for quantile in (SQT_QUANTILES[0], SQT_QUANTILES[-1])
    )
    if len(low) == 1:
        finding = f"the 10% quantile of δ is {show(low.iloc[0])} and the 90% quantile {show(high.iloc[0])}"
    else:
        finding = (
            f"the gap from the 10% to the 90% quantile is {extremes((high - low).fillna(math.inf), show)}"
        )
    text = prose(
        "Solution quality over time (SQT), in {figure}, cuts π(α, $t$) at fixed probabilities: each curve is "
        "the δ that so many runs have reached. The closer the curves, the more robust the solver. After "
        "{moment}, {finding}.",
        figure=figure,
        moment=round_effort(moment, probability.variable),
        finding=finding,
    )
    return Section("Solution quality over time", [text, figure])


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
