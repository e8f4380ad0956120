"""The figure of a swept setting."""

import numpy as np
from matplotlib.axes import Axes

from labsreport.analysis import Sweep
from labsreport.report.plots.axes import effort_axis, evenly, gap_axis
from labsreport.report.plots.style import canvas, legend, log_axis, plain, series
from labsreport.runs.problem import ANY_PROBLEM, Problem
from labsreport.wording import exact

MOST_SIZES = 5
MOST_TICKS = 8
HEADROOM = 10


def plot_sweep(sweep: Sweep, ax: Axes | None = None, problem: Problem = ANY_PROBLEM) -> Axes:
    """The effort per success, or the median δ, against the setting: a curve for each of up to five sizes."""
    data, values = sweep.distributions, list(sweep.values.values())
    sizes = evenly(sorted({size for _, size in data.samples}), MOST_SIZES)
    drawn: list[float] = []
    with canvas(ax) as ax:
        for index, size in enumerate(sizes):
            samples = data.at_size(size)
            at = [value for name, value in sweep.values.items() if name in samples]
            found = [
                samples[name].median if data.scale else samples[name].mean
                for name in sweep.values
                if name in samples
            ]
            ends = np.array([(each.value, each.low, each.high) for each in found])
            value, low, high = np.where(np.isfinite(ends), ends, np.nan).T
            look = series(index, markers=True)
            ax.plot(at, value, label=f"{problem.size_symbol} = {size}" if size else "", **look)
            ax.vlines(at, low, high, look["color"], linewidth=0.6)
            unsolved = np.isnan(value) & (low > 0)
            drawn += [*value[~np.isnan(value)], *low[unsolved]]
            ax.plot(
                np.compress(unsolved, at), low[unsolved], "^", color=look["color"], markerfacecolor="white"
            )
        gap_axis(ax, "y", data.scale) if data.scale else effort_axis(ax, "y", data.variable)
        if not data.scale and max(drawn, default=0) > 0:  # one wide interval would flatten every curve
            ax.set_ylim(top=min(ax.get_ylim()[1], HEADROOM * max(drawn)))
            ax.set_ylim(bottom=max(ax.get_ylim()[0], min(drawn) / HEADROOM))
        if values[0] > 0 and values[-1] >= 8 * values[0]:
            log_axis(ax, "x")
        ticks = evenly(values, MOST_TICKS)
        ax.set_xticks(ticks, [exact(tick) for tick in ticks])
        ax.set_xlabel(plain(sweep.setting))
        legend(ax)
        return ax
