"""Figures that set solvers against each other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from labsreport.analysis.experiment import Classification, Comparison, Distributions, Fairness, Robustness
from labsreport.analysis.experiment.bench import horizon, known_times
from labsreport.analysis.experiment.kolmogorov import kolmogorov_smirnov
from labsreport.errors import InputError
from labsreport.report.experiment.axes import effort_axis, gap_axis, positive_span, size_axis, solver_axis
from labsreport.report.experiment.distribution_plots import PLAIN_TERMS, draw_distributions
from labsreport.report.style import (
    BLACK,
    BLUE,
    GREY,
    PALE,
    VERMILION,
    canvas,
    legend,
    log_axis,
    plain,
    series,
)
from labsreport.report.terms import Terms

FILLED: dict[str, Any] = {"marker": "o", "color": BLUE}
HOLLOW: dict[str, Any] = {"marker": "o", "color": BLUE, "markerfacecolor": "white"}


def plot_comparison(comparison: Comparison, ax: Axes | None = None, solver: str | None = None) -> Axes:
    """One solver (default: the first in rank) against each other: speed-up or, on quality, effect size."""
    solver = comparison.solvers[0] if solver is None else solver
    rivals = [name for name in comparison.solvers if name != solver]
    verdicts = [comparison.pair(solver, rival) for rival in rivals]
    with canvas(ax) as ax:
        if comparison.on == "time":
            speedups = [verdict.speedup for verdict in verdicts]
            value, low, high = np.array([(s.value, s.low, s.high) if s else [np.nan] * 3 for s in speedups]).T
            span = positive_span(value, low, high, np.array([0.8, 1.25]))
            ax.hlines(range(len(rivals)), np.clip(low, *span), np.clip(high, *span), color=BLUE)
            value[value == 0] = np.nan
            log_axis(ax, "x")
            ax.set(xlim=span, xlabel=f"Speed-up of {plain(solver, 22)}")
        else:
            value = np.array([verdict.effect for verdict in verdicts], float)
            ax.set(xlim=(-0.03, 1.03), xlabel=f"Chance that {plain(solver, 22)} is better")
        ax.axvline(1 if comparison.on == "time" else 0.5, color=GREY, linewidth=0.6)
        decided = np.array([verdict.winner is not None for verdict in verdicts])
        for chosen, label, look in ((decided, "decided", FILLED), (~decided, "undecided", HOLLOW)):
            _marks(
                ax,
                [(value[row], int(row)) for row in np.flatnonzero(chosen & np.isfinite(value))],
                label,
                look,
            )
        solver_axis(ax, rivals)
        if not decided.all():
            legend(ax)
        return ax


def plot_winners(comparison: Comparison, ax: Axes | None = None, terms: Terms = PLAIN_TERMS) -> Axes:
    """For each size and solver: whether it beats all others, is beaten by none, or is beaten."""
    marks: dict[str, list[tuple[float, float]]] = {"beats all": [], "unbeaten": [], "beaten": []}
    for size in comparison.sizes:
        verdicts = [verdict for verdict in comparison.verdicts(size) if verdict.p is not None]
        unbeaten, winner = comparison.unbeaten(size), comparison.winner_at(size)
        for row, solver in enumerate(comparison.solvers):
            if any(solver in (verdict.first, verdict.second) for verdict in verdicts):
                kind = "beats all" if solver == winner else "unbeaten" if solver in unbeaten else "beaten"
                marks[kind].append((size, row))
    looks = FILLED, HOLLOW, {"marker": "x", "color": GREY, "markersize": 2.2}
    with canvas(ax) as ax:
        for (label, points), look in zip(marks.items(), looks, strict=True):
            _marks(ax, points, label, look)
        size_axis(ax, terms.axis_label)
        solver_axis(ax, comparison.solvers)
        legend(ax)
        return ax


def plot_dominance(comparison: Comparison, ax: Axes | None = None, size: int | None = None) -> Axes:
    """Where the solver of a row dominates that of a column, at one size or at all of them at once."""
    place = comparison.solvers.index
    strict, probabilistic = [], []
    for verdict in comparison.verdicts(size):
        if solver := verdict.strictly_dominant:
            strict.append((place(verdict.rival_of(solver)), place(solver)))
        elif solver := verdict.probabilistically_dominant:
            probabilistic.append((place(verdict.rival_of(solver)), place(solver)))
    count = len(comparison.solvers)
    with canvas(ax) as ax:
        _marks(ax, strict, "strictly", FILLED | {"marker": "s", "markersize": 6})
        _marks(ax, probabilistic, "probabilistically", HOLLOW | {"markersize": 6})
        solver_axis(ax, [f"{name} ({number})" for number, name in enumerate(comparison.solvers, 1)])
        ax.set_xticks(range(count), [f"({number + 1})" for number in range(count)])
        ax.set(xlim=(-0.6, count - 0.4), xlabel="Solver that is dominated")
        ax.grid()
        legend(ax)
        return ax


def plot_kolmogorov_smirnov(
    distributions: Distributions, first: str, second: str, ax: Axes | None = None, size: int | None = None
) -> Axes:
    """Two solvers' distribution functions at one size, and the widest gap between them."""
    samples = distributions.at_size(distributions.size if size is None else size)
    if not {first, second} <= set(samples):
        raise InputError(f"name two of the solvers {list(samples)}")
    pair = {distributions.solvers.index(name): (plain(name), samples[name]) for name in (first, second)}
    until = horizon([samples[first], samples[second]])
    where = kolmogorov_smirnov(*(known_times(samples[name], until) for name in (first, second))).where
    with canvas(ax) as ax:
        draw_distributions(ax, distributions, pair)
        heights = [float(samples[name].curve.at(where)) for name in (first, second)]
        ax.plot([where] * 2, heights, color=BLACK, linewidth=2, solid_capstyle="butt", label="widest gap")
        legend(ax)
        return ax


def plot_signed_ranks(
    comparison: Comparison, ax: Axes | None = None, pair: Sequence[str] | None = None, size: int | None = None
) -> Axes:
    """The sorted differences, one an instance, of two solvers (default: the first two in rank)."""
    first, second = comparison.solvers[:2] if pair is None else pair
    verdict = comparison.pair(first, second, size)
    differences = np.sort(verdict.differences)
    reach = 1.15 * (np.abs(differences[np.isfinite(differences)]).max(initial=0) or 1)
    heights, edges = np.clip(differences, -reach, reach), np.arange(len(differences) + 1)
    with canvas(ax) as ax:
        for part, solver, colour in (
            (np.minimum, verdict.first, BLUE),
            (np.maximum, verdict.second, "#F3C3A0"),
        ):
            ax.stairs(part(heights, 0), edges, fill=True, color=colour, label=f"{plain(solver)} better")
        ax.axhline(0, color=BLACK, linewidth=0.6)
        size_axis(ax, "Instances, in order of the difference")
        ax.set(ylim=(-reach, reach), ylabel=verdict.difference_in[:1].upper() + verdict.difference_in[1:])
        legend(ax)
        return ax


def plot_fairness(fairness: Fairness, ax: Axes | None = None) -> Axes:
    """Each solver's mean δ at equal effort, and at the end of its runs."""
    table = fairness.table
    with canvas(ax) as ax:
        ax.hlines(table.index, table["final"], table["equal"], color=GREY, linewidth=0.6, zorder=1)
        ax.plot(table["final"], table.index, linestyle="", label="at the end", markersize=5.5, **HOLLOW)
        ax.plot(table["equal"], table.index, linestyle="", label="at equal effort", **FILLED)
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
                efforts.iloc[index], deltas.iloc[index], label=plain(solver), **series(index, markers=True)
            )
        ax.set_xlim(positive_span(efforts.to_numpy().ravel()))
        effort_axis(ax, "x", robustness.variable)
        gap_axis(ax, "y", robustness.scale)
        legend(ax)
        return ax


def plot_classification(classification: Classification, ax: Axes | None = None) -> Axes:
    """How each solver's runs ended."""
    table, left = classification.table, np.zeros(len(classification.table))
    looks = {
        "reached": ("reached", BLUE, ""),
        "cut": ("cut short", PALE, ""),
        "stuck": ("stuck", "white", "/////"),
        "error": ("error", VERMILION, "xxxxx"),
    }
    with canvas(ax) as ax:
        for column, (label, colour, hatch) in looks.items():
            if (share := table[column] / table["runs"]).any():
                ax.barh(
                    table.index, share, 0.65, left, label=label, color=colour, hatch=hatch, edgecolor=GREY
                )
                left = left + share.to_numpy()
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.set(xlim=(0, 1), xlabel="Share of runs")
        solver_axis(ax, list(table["solver"]))
        legend(ax)
        return ax


def _marks(ax: Axes, points: Sequence[tuple[float, float]], label: str, look: Mapping[str, Any]) -> None:
    if points:
        ax.plot(*zip(*points, strict=True), linestyle="", label=label, **look)
