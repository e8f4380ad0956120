"""`labsreport report`: write the HTML and LaTeX report of some runs."""

import argparse
from collections.abc import Sequence

from labsreport.cli.inputs import add_runs_arguments, load_runs, size_list
from labsreport.cli.output import remark, show
from labsreport.errors import InputError, abridged


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runs_arguments(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder; other files in it are kept")
    parser.add_argument(
        "--train",
        type=size_list,
        metavar="SIZES",
        help="the sizes to fit, such as 29-43 (default: the study's)",
    )
    parser.add_argument(
        "--validate",
        type=size_list,
        metavar="SIZES",
        help="the sizes to test the fit on (default: the study's, or up to three of the largest)",
    )
    parser.add_argument("--solver", help="the solver to predict in full (default: the one that ranks first)")
    parser.add_argument(
        "--variable", choices=["evaluations", "seconds"], help="the effort to predict (default: evaluations)"
    )
    parser.add_argument("--sections", nargs="+", metavar="NAME", help="only these, as in answers validation")
    parser.add_argument("--solvers", nargs="+", metavar="NAME", help="only these")
    parser.add_argument("--sizes", type=size_list, metavar="SIZES", help="only these, as in 29-43,48")
    parser.add_argument(
        "--label",
        action="append",
        metavar="OLD=NEW",
        help="a solver's display name, in which $...$ is mathematics; may be repeated",
    )
    parser.add_argument("--width", help="of a figure, as in 3.4in (the default), 8.8cm or 252pt")
    parser.add_argument("--no-pdf", action="store_true", help="do not run pdflatex")


def _label(text: str, solvers: Sequence[str]) -> tuple[str, str]:
    """Either name may hold an '=', as saw(walk=8) does."""
    for old in sorted(solvers, key=len, reverse=True):
        if text.startswith(f"{old}="):
            return old, text.removeprefix(f"{old}=")
    raise InputError(f"--label {text} must begin with a solver and '='; the solvers are {abridged(solvers)}")


def run(args: argparse.Namespace) -> None:
    from labsreport.report import write_report  # here, so that --help need not wait for Matplotlib

    runs = load_runs(args)
    files = write_report(
        runs,
        args.out,
        args.train,
        args.validate,
        args.solver,
        args.variable,
        not args.no_pdf,
        sections=args.sections and [name for word in args.sections for name in word.split(",")],
        solvers=args.solvers,
        sizes=args.sizes,
        labels=args.label and dict(_label(text, runs.solvers) for text in args.label),
        width=args.width,
    )
    if files.pdf_problem:
        remark(f"There is no report.pdf: {files.pdf_problem}.")
    reports = {"html": files.html, "tex": files.tex, "pdf": files.pdf}
    data = {name: str(path) if path else None for name, path in reports.items()}
    folders = {"tables": list(map(str, files.tables)), "figures": list(map(str, files.figures))}
    show(args, data | folders, "\n".join(filter(None, data.values())))
