"""`labsreport compare`: which solver is better."""

import argparse
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from labsreport.cli.inputs import add_runs_arguments, load_runs, size_list
from labsreport.cli.output import show
from labsreport.errors import InputError

if TYPE_CHECKING:
    from labsreport.analysis import Comparison
    from labsreport.runs import Runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runs_arguments(parser)
    parser.add_argument("--solvers", nargs="+", default=[], metavar="NAME", help="two or more (default: all)")
    parser.add_argument("--sizes", type=size_list, metavar="LIST", help="only these sizes, as in 29-43,48")
    parser.add_argument(
        "--on", choices=["time", "quality"], help="default: time to the target, if any run reached one"
    )
    parser.add_argument(
        "--variable", choices=["seconds", "evaluations"], help="the effort (default: seconds, if known)"
    )
    parser.add_argument("--budget", type=float, metavar="EFFORT", help="compare quality at this effort")
    parser.add_argument("--level", type=float, default=0.05, help="the significance level (default: 0.05)")


def run(args: argparse.Namespace) -> None:
    # Imported here, so that --help need not wait for SciPy.
    from labsreport.analysis import compare

    runs = load_runs(args).select(sizes=args.sizes)
    if args.sizes and not len(runs):
        raise InputError("there are no runs of those sizes; leave out --sizes or name others")
    result = compare(
        runs, *args.solvers, on=args.on, variable=args.variable, budget=args.budget, level=args.level
    )
    show(args, _data(result, runs), "" if args.json else _text(result, runs))


def _data(result: "Comparison", runs: "Runs") -> dict[str, Any]:
    rows = result.table.astype(object).where(result.table.notna(), None).to_dict("records")
    return {
        **{
            name: getattr(result, name)
            for name in ("winner", "solvers", "on", "variable", "level", "budgets")
        },
        "notes": [*runs.notes, *result.notes],
        "winner_by_size": {size: result.winner_at(size) for size in result.sizes},
        "delta": result.scale and asdict(result.scale),
        "friedman": result.friedman and asdict(result.friedman),
        "overall": rows[: len(result.overall)],
        "by_size": rows[len(result.overall) :],
    }


def _text(result: "Comparison", runs: "Runs") -> str:
    import pandas as pd

    from labsreport.report.sections import verdict_text

    problem = runs.problem
    paragraphs = [verdict_text.headline(result, problem), *result.notes]
    tables = [verdict_text.pairs_table(result)]
    if len(result.sizes) > 1:
        paragraphs.append(verdict_text.sizes_sentence(result, problem))
        tables += [verdict_text.sizes_table(result, problem)] if len(result.solvers) == 2 else []
    paragraphs += [
        verdict_text.friedman_sentence(result),
        verdict_text.dominance_sentence(result, problem),
        verdict_text.details(result, problem),
    ]
    blocks = [textwrap.fill(paragraph, 100, break_on_hyphens=False) for paragraph in paragraphs if paragraph]
    for table in tables:
        cells = pd.DataFrame({column.heading: column.cells(table.data) for column in table.columns})
        blocks.append(f"{textwrap.fill(str(table.caption), 100)}\n{cells.to_string(index=False)}")
    return "\n\n".join(blocks)
