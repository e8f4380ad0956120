"""The arguments of every command that takes RUNS, and the reading of them."""

import argparse
from typing import TYPE_CHECKING, Any

from labsreport.errors import InputError
from labsreport.sizes import parse_sizes

if TYPE_CHECKING:
    from labsreport.runs import Runs


def add_runs_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", metavar="RUNS", help="stores, CSV, TSV or JSON files, IOHprofiler folders or zips"
    )
    group = parser.add_argument_group("reading runs")
    group.add_argument(
        "--cutoff",
        type=_cutoff,
        metavar="LIMIT",
        help="where failed runs were stopped, if no file says: 3600, seconds=3600 or evaluations=1e9",
    )
    group.add_argument(
        "--target",
        type=_target,
        metavar="VALUE",
        help="the value that counts as a success: one number, one a size (16=32,100=180), or 'size'",
    )
    group.add_argument(
        "--column",
        type=_pair,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="use a column with an unusual name, as in seconds=t_cpu; may be repeated",
    )
    group.add_argument("--maximise", action="store_true", help="higher values in a table are better")
    group.add_argument("--name", help="the solver of tables that name none (default: each file's name)")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a table's decimal mark, . or ,")
    group.add_argument("--encoding", default="utf-8", help="a table's encoding, such as utf-16 or cp1252")


def load_runs(args: argparse.Namespace) -> "Runs":
    """Read the runs that the command line names, and say what they are."""
    from labsreport import runs as package  # here, so that --help need not wait for pandas

    runs = package.read_runs(
        args.runs,
        cutoff=args.cutoff,
        target=args.target,
        columns=dict(args.column),
        maximise=args.maximise,
        name=args.name,
        decimal=args.decimal,
        encoding=args.encoding,
    )
    args.preface = [f"Read {runs.describe()}.", *(f"Note: {note}" for note in runs.notes)]
    return runs


def size_list(text: str) -> list[int]:
    """`parse_sizes` as an argparse type."""
    try:
        return parse_sizes(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs an '=', as in seconds=t_cpu")
    return key.strip().lower(), value.strip()


def _numbers(text: str, key_type: type, examples: str) -> Any:
    """One number, or a dict from a list of KEY=NUMBER."""
    try:
        if "=" not in text:
            return float(text)
        return {key_type(key): float(value) for key, value in map(_pair, text.split(","))}
    except (ValueError, argparse.ArgumentTypeError):
        raise argparse.ArgumentTypeError(f"cannot read {text!r}; write it as {examples}") from None


def _cutoff(text: str) -> Any:
    return _numbers(text, str, "3600, seconds=3600 or evaluations=1e9")


def _target(text: str) -> Any:
    return "size" if text in ("size", "n") else _numbers(text, int, "32, 16=32,100=180 or size")
