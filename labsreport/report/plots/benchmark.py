"""The figures of solver benchmarks: scores, cactus plot, performance profile, scatter plot."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from labsreport.analysis import InstanceCurves, PairScatter, Scores
from labsreport.errors import InputError
from labsreport.report.phrases import EFFORT_LABELS, UNITS
from labsreport.report.plots.axes import draw_steps, effort_axis, positive_span, share_axis, solver_axis
from labsreport.report.plots.style import (
    GREY,
    canvas,
    colour,
    legend,
    linear_axis,
    log_axis,
    plain,
    solver_series,
    tint,
)

MOST_CURVES = 10  # that differ in colour and dash; further solvers are drawn in grey
VIRTUAL_BEST = "virtual best"
_PALE = "#C8C8C8"


def plot_scores(scores: Scores, ax: Axes | None = None, score: str = "solved") -> Axes:
    """A bar a solver for one `score`: "solved", "par2" or "par10". A line marks the virtual best solver's."""
    if score not in scores.virtual_best:
        raise InputError(f"the scores are {', '.join(scores.virtual_best)}, not {score!r}")
    label = "Instances solved" if score == "solved" else f"{score.upper()} ({UNITS[scores.variable]})"
    with canvas(ax) as ax:
        ax.barh(scores.table.index, scores.table[score], 0.65, facecolor=tint(), edgecolor=colour(0))
        ax.axvline(scores.virtual_best[score], color=GREY, linestyle="--", label=VIRTUAL_BEST)
        linear_axis(ax, "x", 5)
        ax.set_xlabel(label)
        solver_axis(ax, list(scores.table["solver"]))
        legend(ax)
        return ax


def plot_cactus(cactus: InstanceCurves, ax: Axes | None = None) -> Axes:
    """The instances that each solver, and the virtual best, solves within an effort. Higher is better."""
    every = [*cactus.curves.values(), cactus.virtual_best]
    span = positive_span(*(curve.x for curve in every), np.array([cactus.virtual_best.end]))
    with canvas(ax) as ax:
        _draw_curves(ax, cactus, *span)
        draw_steps(
            ax, cactus.virtual_best, *span, color=GREY, linewidth=2.4, alpha=0.5, zorder=1, label=VIRTUAL_BEST
        )
        effort_axis(ax, "x", cactus.variable)
        ax.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
        ax.set(
            xlim=span, ylim=(0, 1.03 * cactus.instances), ylabel=f"Instances solved, of {cactus.instances:,}"
        )
        ax.grid(axis="y")
        legend(ax)
        return ax


def plot_performance_profile(profile: InstanceCurves, ax: Axes | None = None) -> Axes:
    """The share of the instances that each solver solves within a factor τ of the fastest solver."""
    _, end = positive_span(*(curve.x for curve in profile.curves.values()), np.array([2.0]))
    with canvas(ax) as ax:
        _draw_curves(ax, profile, 1, end)
        log_axis(ax, "x")
        ax.set(xlim=(1, end), xlabel="Factor τ over the fastest solver")
        share_axis(ax, "Share of instances")
        legend(ax)
        return ax


def plot_pair_scatter(scatter: PairScatter, ax: Axes | None = None) -> Axes:
    """A point an instance. Above the diagonal the first solver is faster; failures lie on dotted lines."""
    efforts = scatter.table.to_numpy()
    low, high = positive_span(efforts.ravel())
    failed = high * (high / low) ** 0.04
    span = low, failed * (high / low) ** 0.04
    is_solved = np.isfinite(efforts).all(axis=1)
    points = np.clip(efforts, low, failed)
    look: dict[str, Any] = {"linestyle": "", "markersize": 3, "alpha": 0.7, "rasterized": len(points) > 2000}
    with canvas(ax) as ax:
        ax.plot(span, span, color=GREY, linewidth=0.6)
        ax.plot(
            *points[is_solved].T, marker="o", color=colour(0), markeredgewidth=0, label="both solved", **look
        )
        if not is_solved.all():
            ax.plot([low, failed, failed], [failed, failed, low], color=GREY, linewidth=0.6, linestyle=":")
            ax.plot(*points[~is_solved].T, marker="x", color=colour(1), label="one or both failed", **look)
            legend(ax)
        log_axis(ax, "x")
        log_axis(ax, "y")
        first, second = (
            f"{EFFORT_LABELS[scatter.variable]}, {plain(name, 22)}"
            for name in (scatter.first, scatter.second)
        )
        ax.set(xlim=span, ylim=span, xlabel=first, ylabel=second)
        ax.set_box_aspect(1)
        return ax


def _draw_curves(ax: Axes, result: InstanceCurves, start: float, end: float) -> None:
    names = list(result.curves)
    named = names if len(names) <= MOST_CURVES else names[: MOST_CURVES // 2]
    for name in named:
        draw_steps(ax, result.curves[name], start, end, **solver_series(name, names))
    for index, name in enumerate(others := names[len(named) :]):
        label = None if index else f"{len(others)} others"
        draw_steps(ax, result.curves[name], start, end, color=_PALE, linewidth=0.5, zorder=0.9, label=label)
