"""The best binary sequence that the runs found at each length, and the plot of an autocorrelation."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from labsreport import sequences
from labsreport.errors import InputError
from labsreport.formats import MISSING, counted, exact, fixed, size_ranges
from labsreport.report.document import Column, Figure, Math, Part, Section, Table, prose
from labsreport.report.style import BLUE, GREY, VERMILION, canvas, legend
from labsreport.runs import Runs

_MOST_STEMS = 1000  # beyond, a stem stands for a stretch of lags
_MOST_DOTS = 128
_LONGEST_PRINTED = 1024
_OBJECTIVES = {"psl": "PSL", "energy": "energy"}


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
        ax.vlines(starts + 1, np.minimum(low, 0), np.maximum(high, 0), color=BLUE, lw=width, label=label)
        if length <= _MOST_DOTS:
            ax.plot(starts + 1, sidelobes, "o", color=BLUE, markersize=2.5)
        ax.hlines([-peak, peak], 0, length, VERMILION, "dashed", linewidth=0.8, label=f"PSL = {peak:,}")
        ax.set(xlabel="Lag $k$", ylabel="Autocorrelation $C_k$", xlim=(0, length))
        ax.set_ylim(-1.2 * peak, 1.2 * peak)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(ticker.MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        legend(ax)
        return ax


def _is_skew(table: pd.DataFrame) -> bool:
    return "skew" in table and bool(table["skew"].all())


def _best_of(group: pd.DataFrame) -> dict[str, Any]:
    """The run with the best value; among equals, the one whose sequence has the least energy."""
    tied = group[group["value"] == group["value"].min()].drop_duplicates("sequence").head(200)
    found = np.array([sequences.parse_sequence(text, "signs") for text in tied["sequence"]])
    index = int(np.argmin(sequences.energy(found)))
    run, best = tied.iloc[index], found[index]
    known, skew = sequences.best_known(len(best)), _is_skew(group)
    return {
        "length": len(best),
        "objective": run["objective"],
        "solver": run["solver"],
        "hex": "0x" + sequences.format_sequence(best, "hex-left"),
        "psl": int(sequences.psl(best)),
        "energy": int(sequences.energy(best)),
        "merit_factor": float(sequences.merit_factor(best)),
        "published": known.value(run["objective"], skew),
        "proved": known.proved(run["objective"], skew),
        "sequence": sequences.format_sequence(best, "list"),
    }


def _published(value: float, proved: bool) -> str:
    return MISSING if pd.isna(value) else exact(value) + "*" * (not proved)


def _verdict(best: pd.DataFrame) -> str:
    found = best["psl"].where(best["objective"] == "psl", best["energy"])
    published = best["published"].astype(float)
    relations = {
        "equals the best published one": found == published,
        "is better than the published one that labsreport holds": found < published,
        "falls short of the best published one": found > published,
        "has no published one to be held against": published.isna(),
    }
    if (found == published).all() and best["proved"].all():
        return f"The best value found is the proved optimum at {_lengths(best)}."
    clauses = [f"{words} at {_lengths(best[rows])}" for words, rows in relations.items() if rows.any()]
    return f"The best value found {'; it '.join(clauses)}."


def _lengths(rows: pd.DataFrame) -> str:
    return f"length{'s' * (rows['length'].nunique() > 1)} {size_ranges(rows['length'])}"


def sequence_part(runs: Runs) -> Part:
    if runs.problem.name != "labs":
        return Part()
    table = runs.table.dropna(subset=["sequence", "value"]) if "sequence" in runs.table else runs.table[:0]
    table = table[table["status"].ne("error") & table["objective"].isin(list(_OBJECTIVES))]
    if table.empty:
        return Part(omissions=["Best sequences: the runs hold no sequences."])
    best = pd.DataFrame([_best_of(group) for _, group in table.groupby(["objective", "size"])])
    objectives = [_OBJECTIVES[name] for name in best["objective"].unique()]

    def printed(text: str, length: int) -> str:
        return text if length <= _LONGEST_PRINTED else "in the CSV file"

    columns = [
        Column(Math("L"), "length", str),
        *[Column("Objective", "objective", _OBJECTIVES.__getitem__)] * (len(objectives) > 1),
        Column("Sequence", ("hex", "length"), printed, code=True),
        Column("PSL", "psl"),
        Column("Energy", "energy"),
        Column("Merit factor", "merit_factor", fixed),
        Column(f"Best published {' or '.join(objectives)}", ("published", "proved"), _published),
        *[Column("Solver", "solver")] * (len(runs.solvers) > 1),
    ]
    unproved = (best["published"].notna() & ~best["proved"]).any()
    caption = prose(
        "The best sequence at each length; among equals, the one of least energy. A sequence is the last $L$ "
        "bits of its hexadecimal number, with 1 for $+1$ and 0 for $-1$.{skew}{star}",
        skew=" Published values are those of skew-symmetric sequences." * _is_skew(table),
        star=" An asterisk marks a published value that is not proved optimal." * bool(unproved),
    )
    listed = Table("best-sequences", caption, best, columns)
    longest = best.sort_values("length").iloc[-1]
    figure = Figure(
        "best-autocorrelation",
        f"Sidelobes of the best sequence of length {longest['length']}.",
        partial(plot_autocorrelation, sequences.parse_sequence(longest["sequence"], "list")),
        height=1.8,
    )
    text = prose(
        r"{table} lists {count}, each measured afresh for this report. The merit factor is $L^2/(2E)$, where "
        r"$E$ is the energy. {verdict}",
        table=listed,
        count=counted(len(best), "sequence"),
        verdict=_verdict(best),
    )
    return Part([Section("Best sequences", [text, listed, figure])], [_verdict(best)])
