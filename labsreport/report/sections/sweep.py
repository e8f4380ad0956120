"""A solver that was run at several values of one setting."""

from functools import partial

import pandas as pd

from labsreport.analysis import Sweep
from labsreport.report.cells import estimate_column, estimate_fields, interval_column
from labsreport.report.document import Block, Column, Figure, Section, Table, prose
from labsreport.report.phrases import EFFORT_NOUNS
from labsreport.report.plots.sweep import plot_sweep
from labsreport.report.results import Results
from labsreport.wording import counted, exact, listing, p_value


def sweep_section(results: Results) -> Section | None:
    if not results.sweeps:
        return None
    blocks: list[Block] = []
    answers, figures = [], []
    for index, sweep in enumerate(results.sweeps, 1):
        name = f"sweep-{index}" if len(results.sweeps) > 1 else "sweep"
        drawn = _measure(sweep)
        caption = f"{drawn} of {sweep.family} against {sweep.setting}, with 95% intervals."
        figures.append(Figure(name, caption, partial(plot_sweep, sweep, problem=results.problem)))
        table = _table(name, sweep)
        text = prose(
            "{figure} draws {family} at {count} of {setting}, and {table} tests the best against each other. "
            "The rest of this report takes {family} at that best value alone.",
            figure=figures[-1],
            family=sweep.family,
            count=counted(len(sweep.values), "value"),
            setting=sweep.setting,
            table=table,
        )
        blocks += [text, figures[-1], table]
        answers.append(_answer(sweep))
    return Section("The swept setting", blocks, answers, None if results.has_rivals else figures[0])


def _measure(sweep: Sweep) -> str:
    if sweep.comparison.on == "time":
        return f"The mean {EFFORT_NOUNS[sweep.comparison.variable]} per success"
    return "The median distance δ from the best value known"


def _answer(sweep: Sweep) -> str:
    best, comparison = sweep.best, sweep.comparison
    answer = (
        f"Of the values of {sweep.setting} tried for {sweep.family}, {exact(sweep.values[best])} did best"
    )
    close = [
        exact(value)
        for name, value in sweep.values.items()
        if name != best and comparison.pair(best, name).winner != best
    ]
    answer += (
        f", though the runs cannot tell it from {listing(close)}."
        if close
        else ", and beats each of the others."
    )
    if sweep.edge:
        further = "below" if sweep.edge == "lowest" else "above"
        answer += (
            f" The best is the {sweep.edge}, at the edge of the grid, so a better one may lie {further} it."
        )
    return answer


def _table(name: str, sweep: Sweep) -> Table:
    rows = []
    for solver, value in sweep.values.items():
        verdict = None if solver == sweep.best else sweep.comparison.pair(sweep.best, solver)
        row = {
            "solver": solver,
            "value": value,
            **estimate_fields("speedup", verdict.speedup if verdict else None),
        }
        rows.append(row | {"adjusted_p": verdict.adjusted_p if verdict else None})
    data, columns = pd.DataFrame(rows), [Column(sweep.setting, "value", exact)]
    caption = (
        f"{sweep.family} at {sweep.setting} = {exact(sweep.values[sweep.best])} against each other value."
    )
    if data["speedup"].notna().any():
        columns += [estimate_column("Speed-up", "speedup", data), interval_column("speedup")]
        caption += f" The speed-up is that of the best value, in {EFFORT_NOUNS[sweep.comparison.variable]}."
    return Table(
        name, f"{caption} p is adjusted for all pairs.", data, [*columns, Column("p", "adjusted_p", p_value)]
    )
