"""How commands print: results on stdout, remarks on stderr."""

import argparse
import json
import sys


def show(args: argparse.Namespace, data: object, text: str) -> None:
    """Print `data` under --json, else `text`."""
    print(json.dumps(data, allow_nan=False, default=lambda number: number.tolist()) if args.json else text)


def remark(text: str) -> None:
    print(text, file=sys.stderr)
