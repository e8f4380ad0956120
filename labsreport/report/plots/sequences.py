"""The figure of a binary sequence's autocorrelation."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from labsreport import sequences
from labsreport.errors import InputError
from labsreport.report.plots.style import GREY, canvas, colour, legend

_MOST_STEMS = 1000  # beyond, a stem stands for a stretch of lags
_MOST_DOTS = 128


def plot_autocorrelation(sequence: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the sidelobes C_1..C_{L-1} of one sequence, with lines at ± its peak sidelobe level.

    >>> plot_autocorrelation([1, 1, 1, -1, 1]).get_xlabel()
    'Lag $k$'
    """
    correlation = np.asarray(sequences.autocorrelation(sequence))
    if correlation.ndim != 1:
        raise InputError(f"can plot one sequence, not {len(correlation):,}; pass a single row")
    length, sidelobes = len(correlation), correlation[1:]
    peak = int(np.abs(sidelobes).max())
    starts = np.unique(np.arange(_MOST_STEMS) * len(sidelobes) // _MOST_STEMS)
    low, high = np.minimum.reduceat(sidelobes, starts), np.maximum.reduceat(sidelobes, starts)
    with canvas(ax) as ax:
        ax.axhline(0, color=GREY, linewidth=0.5)
        label = f"Sidelobes ($C_0$ = {length:,})"
        width = float(np.clip(80 / length, 0.3, 1.1))
        ax.vlines(starts + 1, np.minimum(low, 0), np.maximum(high, 0), color=colour(0), lw=width, label=label)
        if length <= _MOST_DOTS:
            ax.plot(starts + 1, sidelobes, "o", color=colour(0), markersize=2.5)
        ax.hlines([-peak, peak], 0, length, colour(1), "dashed", linewidth=0.8, label=f"PSL = {peak:,}")
        ax.set(xlabel="Lag $k$", ylabel="Autocorrelation $C_k$", xlim=(0, length))
        ax.set_ylim(-1.2 * peak, 1.2 * peak)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(ticker.MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        legend(ax)
        return ax
