"""The figure in which all sizes and targets fall on one curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from labsreport.analysis import Law
from labsreport.report.phrases import EFFORT_LABELS
from labsreport.report.plots.style import GREY, canvas, legend, linear_axis, log_axis, series
from labsreport.runs.problem import ANY_PROBLEM, Problem
from labsreport.wording import exact

_MOST_NAMED = 12  # targets; with more, each size has its own, and a legend of them says nothing


def plot_law(law: Law, ax: Axes | None = None, problem: Problem = ANY_PROBLEM) -> Axes:
    """The mean effort of each size and target against its rarity. Hollow marks were held out of the fit."""
    shown = [rung for rung in (*law.rungs, *(check.rung for check in law.checks)) if rung.sample.successes]
    rarities = np.array([rung.rarity for rung in shown])
    means = [rung.sample.mean for rung in shown]
    value, low, high = np.array([[m.value, m.low, m.high] for m in means]).T / [rung.size for rung in shown]
    fitted = np.array([rung.size in law.train for rung in shown])
    targets = np.array([rung.target for rung in shown])
    named = len(set(targets)) <= _MOST_NAMED
    groups = (
        {exact(each): targets == each for each in np.unique(targets)} if named else {"": targets > -np.inf}
    )
    with canvas(ax) as ax:
        ends = [rarities.min(), rarities.max()]
        ax.plot(ends, law.line(ends), color=GREY, linewidth=0.8, zorder=1)
        for index, (name, own) in enumerate(groups.items()):
            look: dict[str, Any] = series(index, markers=True) | {"linestyle": "none", "markersize": 3.5}
            ax.plot(rarities[own & fitted], value[own & fitted], label=name and f"Target {name}", **look)
            held = own & ~fitted
            ax.vlines(rarities[held], low[held], high[held], look["color"], linewidth=0.6)
            ax.plot(rarities[held], value[held], markerfacecolor="white", **look)
        linear_axis(ax, "x", 7)
        log_axis(ax, "y")
        ax.set_xlabel("Rarity $R$ of the target")
        ax.set_ylabel(f"Mean {EFFORT_LABELS[law.variable].lower()} / ${problem.size_symbol}$")
        legend(ax)
        return ax
