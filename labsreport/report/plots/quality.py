"""Figures of each solver's final quality, and of how its runs ended."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from labsreport.analysis import Classification, Fairness, Robustness
from labsreport.report.plots.axes import effort_axis, gap_axis, positive_span, solver_axis
from labsreport.report.plots.style import (
    GREY,
    canvas,
    colour,
    filled,
    hollow,
    legend,
    solver_series,
    tint,
)


def plot_fairness(fairness: Fairness, ax: Axes | None = None) -> Axes:
    """Each solver's mean δ at equal effort, and at the end of its runs."""
    table = fairness.table
    with canvas(ax) as ax:
        ax.hlines(table.index, table["final"], table["equal"], color=GREY, linewidth=0.6, zorder=1)
        ax.plot(table["final"], table.index, linestyle="", label="at the end", markersize=5.5, **hollow())
        ax.plot(table["equal"], table.index, linestyle="", label="at equal effort", **filled())
        gap_axis(ax, "x", fairness.scale)
        solver_axis(ax, list(table["solver"]))
        legend(ax)
        return ax


def plot_robustness(robustness: Robustness, ax: Axes | None = None) -> Axes:
    """For each solver, a line from one run (mean effort, mean δ) to all runs (total effort, best δ)."""
    table = robustness.table
    efforts, deltas = table[["mean_effort", "total_effort"]], table[["mean_delta", "best_delta"]]
    with canvas(ax) as ax:
        for index, solver in enumerate(table["solver"]):
            ax.plot(
                efforts.iloc[index],
                deltas.iloc[index],
                **solver_series(solver, table["solver"], markers=True),
            )
        ax.set_xlim(positive_span(efforts.to_numpy().ravel()))
        effort_axis(ax, "x", robustness.variable)
        gap_axis(ax, "y", robustness.scale)
        legend(ax)
        return ax


def plot_classification(classification: Classification, ax: Axes | None = None) -> Axes:
    """How each solver's runs ended."""
    table, left = classification.table, np.zeros(len(classification.table))
    with canvas(ax) as ax:
        looks = {
            "reached": ("reached", colour(0), ""),
            "cut": ("cut short", tint(), ""),
            "stuck": ("stuck", "white", "/////"),
            "error": ("error", colour(1), "xxxxx"),
        }
        for column, (label, shade, hatch) in looks.items():
            if (share := table[column] / table["runs"]).any():
                ax.barh(table.index, share, 0.65, left, label=label, color=shade, hatch=hatch, edgecolor=GREY)
                left = left + share.to_numpy()
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.set(xlim=(0, 1), xlabel="Share of runs")
        solver_axis(ax, list(table["solver"]))
        legend(ax)
        return ax
