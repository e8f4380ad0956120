"""The runs of one size against a fitted distribution: histogram, Q-Q plot and survival curve."""

import numpy as np
from matplotlib.axes import Axes

from labsreport.analysis import Diagnostics, SizeSummary
from labsreport.report.phrases import EFFORT_LABELS
from labsreport.report.plots.style import canvas, colour, legend, linear_axis, log_axis, tint

_MOST_STEPS = 300


def _has_log_bins(diagnostics: Diagnostics) -> bool:
    return bool(diagnostics.edges[0] > 0)


def _effort_axis(ax: Axes, which: str, diagnostics: Diagnostics) -> None:
    (log_axis if _has_log_bins(diagnostics) else linear_axis)(ax, "x" if which == "x" else "y")


def draw_histogram(ax: Axes, diagnostics: Diagnostics, unit: float = 1.0) -> None:
    """The `draw_` functions leave the axes' scales and labels alone, and measure effort in `unit`s."""
    height = 1.0 if _has_log_bins(diagnostics) else unit
    bars, edges = diagnostics.densities * height, diagnostics.edges / unit
    ax.stairs(bars, edges, fill=True, facecolor=tint(), edgecolor=colour(0), linewidth=0.6, label="Runs")
    # A density that is infinite at zero would flatten the bars.
    density = np.where(diagnostics.density * height < 2 * bars.max(), diagnostics.density * height, np.nan)
    ax.plot(diagnostics.effort / unit, density, color=colour(1), label=f"Fitted {diagnostics.family}")


def draw_quantiles(ax: Axes, diagnostics: Diagnostics, unit: float = 1.0) -> None:
    fitted, observed = diagnostics.fitted_quantiles / unit, diagnostics.observed_quantiles / unit
    ax.plot(fitted, observed, "o", color=colour(0), markersize=1.6, markeredgewidth=0, label="Runs")
    ax.plot(fitted[[0, -1]], fitted[[0, -1]], color=colour(1), linewidth=0.7, label="Perfect fit")


def draw_survival(ax: Axes, summary: SizeSummary, diagnostics: Diagnostics | None, unit: float = 1.0) -> None:
    curve = summary.curve
    kept = np.unique(np.linspace(0, len(curve.effort) - 1, _MOST_STEPS).round().astype(int))
    effort = np.r_[curve.effort[0], curve.effort[kept], curve.end] / unit
    middle, low, high = (
        1 - np.r_[0, heights[kept], heights[-1]] for heights in (curve.probability, curve.high, curve.low)
    )
    ax.fill_between(effort, low, high, step="post", color=tint(), linewidth=0)
    ax.step(effort, middle, where="post", color=colour(0), linewidth=0.9, label="Runs")
    if diagnostics:
        fitted = f"Fitted {diagnostics.family}"
        ax.plot(diagnostics.effort / unit, diagnostics.survival, "--", color=colour(1), lw=0.8, label=fitted)
    ax.set_ylim(-0.03, 1.03)


def plot_histogram(diagnostics: Diagnostics, ax: Axes | None = None, variable: str = "evaluations") -> Axes:
    """The histogram of one size's runs, with the fitted density. See `SizeSummary.diagnostics`."""
    with canvas(ax) as ax:
        draw_histogram(ax, diagnostics)
        _effort_axis(ax, "x", diagnostics)
        linear_axis(ax, "y", 6)
        per = "decade" if _has_log_bins(diagnostics) else variable.removesuffix("s")
        ax.set(xlabel=EFFORT_LABELS[variable], ylabel=f"Probability density (per {per})")
        ax.margins(x=0.02)
        legend(ax)
        return ax


def plot_qq(diagnostics: Diagnostics, ax: Axes | None = None, variable: str = "evaluations") -> Axes:
    """The observed quantiles of one size's runs against the fitted ones."""
    with canvas(ax) as ax:
        draw_quantiles(ax, diagnostics)
        for which in "xy":
            _effort_axis(ax, which, diagnostics)
        ax.set(xlabel=f"Fitted quantile ({variable})", ylabel=f"Observed quantile ({variable})")
        legend(ax)
        return ax


def plot_survival(
    summary: SizeSummary, ax: Axes | None = None, variable: str = "evaluations", family: str = "exponential"
) -> Axes:
    """The share of one size's runs still short of the target, with its 95% band and the fit of `family`."""
    diagnostics = summary.diagnostics(family, log_bins=True)
    with canvas(ax) as ax:
        draw_survival(ax, summary, diagnostics)
        log_axis(ax, "x")
        ax.set(xlabel=EFFORT_LABELS[variable], ylabel="Share of runs short of the target")
        legend(ax)
        return ax
