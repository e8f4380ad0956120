"""The anytime profile, and the three cuts of π(α, t)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from labsreport.analysis import Steps, SuccessProbability
from labsreport.report.phrases import gap, round_effort
from labsreport.report.plots.axes import (
    draw_steps,
    effort_axis,
    evenly,
    gap_axis,
    gap_span,
    positive_span,
    share_axis,
)
from labsreport.report.plots.style import canvas, legend, plain, series, solver_series
from labsreport.wording import percent

SQT_QUANTILES = (0.1, 0.5, 0.9)
MOST_PROFILES = 5


def plot_anytime(probability: SuccessProbability, ax: Axes | None = None, solver: str | None = None) -> Axes:
    """δ against effort: for one solver, five runs; for several, the δ that half of the runs reached."""
    with canvas(ax) as ax:
        if solver is None and len(surfaces := probability.surfaces) > 1:
            curves = [(surface.sqt(0.5), solver_series(name, surfaces)) for name, surface in surfaces.items()]
        else:
            surface = probability.of(solver)
            runs = enumerate(evenly(range(surface.progress.runs), MOST_PROFILES))
            curves = [(surface.profile(run), {"label": f"run {run + 1}", **series(i)}) for i, run in runs]
        return _falling(probability, ax, curves)


def plot_qrtd(
    probability: SuccessProbability,
    ax: Axes | None = None,
    solver: str | None = None,
    alphas: Sequence[float] | None = None,
) -> Axes:
    """The qualified run-time distributions: π against effort, a curve for each α."""
    levels = probability.alphas if alphas is None else alphas
    span = _effort_span(probability)
    with canvas(ax) as ax:
        for index, alpha in enumerate(levels):
            label = f"α = {gap(alpha, probability.scale)}"
            draw_steps(ax, probability.of(solver).qrtd(alpha), *span, label=label, **series(index))
        effort_axis(ax, "x", probability.variable)
        ax.set_xlim(span)
        share_axis(ax, "π(α, t)")
        legend(ax)
        return ax


def plot_timed_sqd(
    probability: SuccessProbability,
    ax: Axes | None = None,
    solver: str | None = None,
    efforts: Sequence[float] | None = None,
) -> Axes:
    """The timed solution-quality distributions: π against α, a curve for each effort."""
    moments = probability.efforts if efforts is None else efforts
    curves = [probability.of(solver).timed_sqd(moment) for moment in moments]
    span = gap_span(
        *(surface.timed_sqd(min(*moments, surface.horizon)).x for surface in probability.surfaces.values())
    )
    with canvas(ax) as ax:
        for index, (moment, curve) in enumerate(zip(moments, curves, strict=True)):
            draw_steps(ax, curve, *span, label=round_effort(moment, probability.variable), **series(index))
        gap_axis(ax, "x", probability.scale)
        ax.set_xlim(span)
        ax.set_xlabel(ax.get_xlabel().replace("δ", "α"))
        share_axis(ax, "π(α, t)")
        legend(ax)
        return ax


def plot_sqt(
    probability: SuccessProbability,
    ax: Axes | None = None,
    solver: str | None = None,
    quantiles: Sequence[float] = SQT_QUANTILES,
) -> Axes:
    """Solution quality over time: δ against effort, a curve for each quantile."""
    surface = probability.of(solver)
    with canvas(ax) as ax:
        looks = [{"label": f"{percent(share)} of runs", **series(i)} for i, share in enumerate(quantiles)]
        return _falling(probability, ax, list(zip(map(surface.sqt, quantiles), looks, strict=True)))


def draw_panels(plot: Callable[..., Axes], probability: SuccessProbability, *axes: Axes) -> None:
    """One cut for several solvers, on shared axes with one legend and one pair of labels."""
    for solver, ax in zip(probability.surfaces, axes, strict=False):
        plot(probability, ax, solver)
        ax.set_title(plain(solver, 24), pad=3)
        ax.legend_ = None
    first, sheet = axes[0], axes[0].figure
    size = first.xaxis.label.get_fontproperties().get_size_in_points()
    sheet.supxlabel(first.get_xlabel(), fontsize=size)
    sheet.supylabel(first.get_ylabel(), fontsize=size)
    handles, labels = first.get_legend_handles_labels()
    sheet.legend(
        handles,
        labels,
        loc="outside upper center",
        ncols=2 if max(map(len, labels)) > 14 else 3,
        frameon=False,
        columnspacing=1,
    )
    for ax in axes:
        ax.set(xlabel="", ylabel="")
    for ax in axes[len(probability.surfaces) :]:
        ax.set_visible(False)
        axes[-3].tick_params(labelbottom=True)


def _falling(
    probability: SuccessProbability, ax: Axes, curves: Sequence[tuple[Steps, dict[str, Any]]]
) -> Axes:
    span = _effort_span(probability)
    for curve, look in curves:
        draw_steps(ax, curve, *span, **look)
    effort_axis(ax, "x", probability.variable)
    gap_axis(ax, "y", probability.scale)
    ax.set(xlim=span, ylim=_delta_span(probability))
    legend(ax)
    return ax


def _effort_span(probability: SuccessProbability) -> tuple[float, float]:
    """From about when runs begin to improve on their first solution."""
    starts = []
    for surface in probability.surfaces.values():
        progress = surface.progress
        later = progress.effort[progress.effort > progress.effort_to(np.inf)[progress.run]]
        starts.append(np.quantile(later if len(later) else progress.effort, 0.02))
    return positive_span(np.array([*starts, *(surface.end for surface in probability.surfaces.values())]))


def _delta_span(probability: SuccessProbability) -> tuple[float, float]:
    """Room for the final results and most of the way there, but not for the worst of the random starts."""
    surfaces = probability.surfaces.values()
    passed = np.concatenate([surface.progress.delta for surface in surfaces])
    final = np.concatenate([surface.progress.delta_at(surface.end) for surface in surfaces])
    return gap_span(np.quantile(passed, [0.9], method="inverted_cdf"), final)
