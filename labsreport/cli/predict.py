"""`labsreport predict`: the budget to allocate at a size, or the chance of success within one."""

import argparse

from labsreport.cli.inputs import add_runs_arguments, load_runs, size_list
from labsreport.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runs_arguments(parser)
    parser.add_argument("--size", type=int, metavar="N", help="the size to predict")
    parser.add_argument(
        "--size-target",
        type=float,
        metavar="T",
        help="the target there (default: that of the runs, or the best known)",
    )
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("--probability", type=float, metavar="P", help="give the budget for it, as in 0.95")
    question.add_argument("--budget", type=float, metavar="B", help="give the chance within it, as in 2e7")
    question.add_argument(
        "--restarts", action="store_true", help="give the gain from restarts and from several cores"
    )
    parser.add_argument("--instance", metavar="NAME", help="with --restarts: the advice for this one alone")
    parser.add_argument("--train", type=size_list, metavar="LIST", help="as in 29-43 (default: all)")
    parser.add_argument("--solver", metavar="NAME", help="needed if the runs are of several")
    parser.add_argument(
        "--variable", choices=["evaluations", "seconds"], help="the effort (default: evaluations, if known)"
    )
    parser.add_argument(
        "--regressor",
        type=_regressor,
        action="append",
        metavar="COLUMN[=VALUE]",
        help="add a column to the regression, with its value at the size; may be repeated; "
        "'none' leaves out the number of solutions",
    )
    parser.add_argument(
        "--runs", type=int, dest="count", metavar="R", help="also give the cost of R runs there"
    )
    parser.add_argument(
        "--least-squares", action="store_true", help="also give plain least-squares fits to the medians"
    )


def _regressor(text: str) -> tuple[str, float | None]:
    column, equals, value = text.partition("=")
    try:
        return column, float(value) if equals else None
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"cannot read {text!r}; write it as clauses or clauses=4260"
        ) from None


def run(args: argparse.Namespace) -> None:
    from labsreport.cli import predict_answers  # here, so that --help need not wait for SciPy

    show(args, *predict_answers.answer(load_runs(args), args))
