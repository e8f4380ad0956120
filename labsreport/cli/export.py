"""`labsreport export`: write runs as CSV, JSON or IOHprofiler logs."""

import argparse
from pathlib import Path

from labsreport.cli.inputs import add_runs_arguments, load_runs
from labsreport.cli.interrupts import interruptible
from labsreport.cli.output import remark, show
from labsreport.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runs_arguments(parser)
    parser.add_argument(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="a .csv or .json file; a .zip or a folder for IOHprofiler",
    )
    parser.add_argument(
        "--format", choices=["csv", "json", "ioh"], help="the format, if the name does not show it"
    )


def run(args: argparse.Namespace) -> None:
    from labsreport.runs import export  # here, so that --help need not wait for pandas

    for source in args.runs:
        if args.out.resolve().is_relative_to(Path(source).resolve()):
            raise InputError(f"{args.out} would change {source}, which is being read; choose another --out")
    runs = load_runs(args)
    with interruptible():
        export(runs, args.out, args.format)
    if len(runs.traces) and (args.format or args.out.suffix.lower()[1:]) == "csv":
        remark("Note: CSV has a row for each run and no traces; JSON keeps them.")
    show(args, {"out": str(args.out), "runs": len(runs)}, f"Wrote {len(runs):,} runs to {args.out}")
