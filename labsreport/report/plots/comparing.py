"""Figures that set solvers against each other."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from labsreport.analysis import Comparison, GroupSamples, Verdict
from labsreport.analysis.comparing.kolmogorov import kolmogorov_smirnov
from labsreport.errors import InputError
from labsreport.report.plots.axes import (
    positive_span,
    size_axis,
    size_label,
    solver_axis,
)
from labsreport.report.plots.description import draw_distributions
from labsreport.report.plots.style import (
    BLACK,
    GREY,
    canvas,
    colour,
    filled,
    hollow,
    legend,
    log_axis,
    plain,
    solver_series,
)
from labsreport.runs.problem import ANY_PROBLEM, Problem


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
            ax.hlines(range(len(rivals)), np.clip(low, *span), np.clip(high, *span), color=colour(0))
            for edge, marker in ((0, "<"), (1, ">")):
                unbounded = np.flatnonzero(value == (0, np.inf)[edge])
                ax.plot([span[edge]] * len(unbounded), unbounded, marker, color=colour(0), clip_on=False)
            value[value == 0] = np.nan
            log_axis(ax, "x")
            ax.set(xlim=span, xlabel=f"Speed-up of {plain(solver, 22)}")
        else:
            value = np.array([verdict.effect for verdict in verdicts], float)
            ax.set(xlim=(-0.03, 1.03), xlabel=f"Chance that {plain(solver, 22)} is better")
        ax.axvline(1 if comparison.on == "time" else 0.5, color=GREY, linewidth=0.6)
        decided = np.array([verdict.winner is not None for verdict in verdicts])
        for chosen, label, look in ((decided, "decided", filled()), (~decided, "undecided", hollow())):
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


def plot_winners(comparison: Comparison, ax: Axes | None = None, problem: Problem = ANY_PROBLEM) -> Axes:
    """For each size and solver: whether it beats all others, is beaten by none, or is beaten."""
    marks: dict[str, list[tuple[float, float]]] = {"beats all": [], "unbeaten": [], "beaten": []}
    for size in comparison.tested_sizes:
        verdicts = [verdict for verdict in comparison.verdicts(size) if verdict.p is not None]
        unbeaten, winner = comparison.unbeaten(size), comparison.winner_at(size)
        for row, solver in enumerate(comparison.solvers):
            if any(solver in (verdict.first, verdict.second) for verdict in verdicts):
                kind = "beats all" if solver == winner else "unbeaten" if solver in unbeaten else "beaten"
                marks[kind].append((size, row))
    with canvas(ax) as ax:
        looks = filled(), hollow(), {"marker": "x", "color": GREY, "markersize": 2.2}
        for (label, points), look in zip(marks.items(), looks, strict=True):
            _marks(ax, points, label, look)
        size_axis(ax, size_label(problem))
        solver_axis(ax, comparison.solvers)
        legend(ax)
        return ax


def plot_pairs(comparison: Comparison, ax: Axes | None = None, size: int | None = None) -> Axes:
    """Where the solver of a row beats that of a column, overall or at one size."""
    wins: dict[str, list[tuple[Verdict, str]]] = {"beats": [], "beats, but solves fewer": []}
    for verdict in comparison.verdicts(size):
        if verdict.winner is not None:
            wins["beats, but solves fewer" if verdict.winner_solves_fewer else "beats"].append(
                (verdict, verdict.winner)
            )
    return _plot_grid(comparison.solvers, wins, "Solver that is beaten", ax)


def plot_dominance(comparison: Comparison, ax: Axes | None = None, size: int | None = None) -> Axes:
    """Where the solver of a row dominates that of a column, at one size or at all of them at once."""
    kinds: dict[str, list[tuple[Verdict, str]]] = {"strictly": [], "probabilistically": []}
    for verdict in comparison.verdicts(size):
        if verdict.dominant is not None:
            kinds["strictly" if verdict.strictly_dominant else "probabilistically"].append(
                (verdict, verdict.dominant)
            )
    return _plot_grid(comparison.solvers, kinds, "Solver that is dominated", ax)


def _plot_grid(
    solvers: Sequence[str], kinds: Mapping[str, Sequence[tuple[Verdict, str]]], label: str, ax: Axes | None
) -> Axes:
    """Two kinds of marks, each in the row of the solver that is ahead and the column of its rival."""
    count = len(solvers)
    size = {"markersize": min(6, 90 / count)}
    with canvas(ax) as ax:
        for (kind, found), look in zip(kinds.items(), (filled() | {"marker": "s"}, hollow()), strict=True):
            points = [
                (solvers.index(verdict.rival_of(ahead)), solvers.index(ahead)) for verdict, ahead in found
            ]
            _marks(ax, points, kind, look | size)
        solver_axis(ax, [f"{name} ({number})" for number, name in enumerate(solvers, 1)])
        numbered = range(0, count, math.ceil(count / 10))
        ax.set_xticks(numbered, [str(number + 1) for number in numbered])
        ax.set(xlim=(-0.6, count - 0.4), xlabel=label)
        ax.grid()
        legend(ax)
        return ax


def plot_kolmogorov_smirnov(
    distributions: GroupSamples,
    first: str,
    second: str,
    ax: Axes | None = None,
    size: int | None = None,
    where: float | None = None,
) -> Axes:
    """Two solvers' distribution functions at one size, and the widest gap (at `where`, if known)."""
    samples = distributions.at_size(distributions.size if size is None else size)
    if not {first, second} <= set(samples):
        raise InputError(f"name two of the solvers {list(samples)}")
    pair = {name: samples[name] for name in (first, second)}
    if where is None:
        until = min(sample.horizon for sample in pair.values())
        where = kolmogorov_smirnov(*(sample.success_times(until) for sample in pair.values())).where
    with canvas(ax) as ax:
        curves = [(sample, solver_series(name, distributions.solvers)) for name, sample in pair.items()]
        draw_distributions(ax, distributions, curves)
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
        for part, solver, shade in (
            (np.minimum, verdict.first, colour(0)),
            (np.maximum, verdict.second, colour(1)),
        ):
            ax.stairs(part(heights, 0), edges, fill=True, color=shade, label=f"{plain(solver)} better")
        ax.axhline(0, color=BLACK, linewidth=0.6)
        size_axis(ax, "Instances, in order of the difference")
        ax.set(ylim=(-reach, reach), ylabel=verdict.difference_in[:1].upper() + verdict.difference_in[1:])
        legend(ax)
        return ax


def _marks(ax: Axes, points: Sequence[tuple[float, float]], label: str, look: Mapping[str, Any]) -> None:
    if points:
        ax.plot(*zip(*points, strict=True), linestyle="", label=label, **look)
