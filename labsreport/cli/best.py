"""`labsreport best`: a code from the catalogue."""

import argparse

from labsreport.cli.codes import add_notation_argument, beside_published
from labsreport.cli.output import show
from labsreport.sequences import best_code, best_known, energy, format_sequence, merit_factor, psl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("length", type=int, metavar="LENGTH")
    add_notation_argument(parser)


def run(args: argparse.Namespace) -> None:
    code, known = best_code(args.length), best_known(args.length)
    text, peak = format_sequence(code, args.notation), psl(code)
    data = {
        "sequence": text,
        "notation": args.notation,
        "length": args.length,
        "psl": peak,
        "energy": energy(code),
        "merit_factor": merit_factor(code),
        "published_psl": known.psl,
        "published_psl_proved": known.psl_proved,
        "published_source": known.psl_source,
    }
    verdict = beside_published(peak, args.length) + (f" ({known.psl_source})" if known.psl_source else "")
    show(args, data, f"{text}\nlength {args.length}, PSL {peak}: {verdict}")
