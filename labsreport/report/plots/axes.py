"""Axes and curves that figures share."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from labsreport.analysis import GapScale, Steps
from labsreport.analysis.sample import Floats
from labsreport.report.phrases import EFFORT_LABELS
from labsreport.report.plots.style import linear_axis, log_axis, plain
from labsreport.runs.problem import Problem
from labsreport.wording import exact

Which = Literal["x", "y"]
Item = TypeVar("Item")
MOST_POINTS = 300


def effort_axis(ax: Axes, which: Which, variable: str) -> None:
    log_axis(ax, which)
    ax.set(**{f"{which}label": EFFORT_LABELS[variable]})


def gap_label(scale: GapScale) -> str:
    return "Absolute difference δ" if scale.absolute else "Relative difference δ"


def gap_axis(ax: Axes, which: Which, scale: GapScale) -> None:
    linear_axis(ax, which, 5)
    if not scale.absolute:
        axis = ax.xaxis if which == "x" else ax.yaxis
        axis.set_major_formatter(lambda share, _: f"{exact(round(100 * share, 10))}%")
    ax.set(**{f"{which}label": gap_label(scale)})


def share_axis(ax: Axes, label: str) -> None:
    ax.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1], yticklabels=["0", "0.5", "1"], ylabel=label)
    ax.grid(axis="y")


def size_label(problem: Problem) -> str:
    return f"{problem.size_noun.capitalize()} ${problem.size_symbol}$"


def size_axis(ax: Axes, label: str) -> None:
    ax.xaxis.set_major_locator(ticker.MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.set_xlabel(label)


def solver_axis(ax: Axes, names: Sequence[str]) -> None:
    """A row a solver, the first on top."""
    ax.set_yticks(range(len(names)), [plain(name, 22) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def rows_height(rows: int) -> float:
    return 0.6 + 0.23 * rows


def draw_steps(ax: Axes, steps: Steps, start: float, end: float, **look: Any) -> None:
    """A step function from `start` to `end`, or as far as it is known, thinned to what the eye can see."""
    end = min(end, steps.end)
    inside = steps.x[(steps.x > start) & (steps.x <= end)]
    x = np.concatenate([[start], evenly(inside, MOST_POINTS), [max(start, end)]])
    y = steps.at(x)
    ax.step(x, np.where(np.isfinite(y), y, np.nan), where="post", **look)


def evenly(items: Sequence[Item] | Floats, most: int) -> list[Any]:
    """At most `most` items, evenly spaced, with the first and the last."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def positive_span(*values: Floats) -> tuple[float, float]:
    """The ends of a logarithmic axis that holds all the positive, finite values."""
    joined = np.concatenate(values)
    shown = joined[(joined > 0) & np.isfinite(joined)]
    return (shown.min() / 1.3, shown.max() * 1.3) if len(shown) else (0.1, 10.0)


def gap_span(*values: Floats) -> tuple[float, float]:
    """The ends of an axis of δ that holds zero and all the finite values."""
    joined = np.concatenate(values)
    top = joined[np.isfinite(joined)].max(initial=0) or 1.0
    return -0.04 * top, 1.08 * top
