"""`labsreport eval`: measure a sequence, or a file of them."""

import argparse
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labsreport import sequences
from labsreport.cli.codes import peak_line
from labsreport.cli.output import show
from labsreport.errors import InputError
from labsreport.sequences.cross import MAX_CROSS_WORK, cross_peaks
from labsreport.sequences.notation import NOTATIONS, format_sequence, parse_sequence
from labsreport.sequences.notation_files import SequenceFile, read_sequence_file
from labsreport.sequences.symmetry import canonical_form, is_skew_symmetric

_PICTURES = (".png", ".pdf", ".svg")
_MAX_PANELS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sequence", nargs="+", metavar="SEQUENCE", help="the sequence, or a file of sequences"
    )
    parser.add_argument("--notation", choices=NOTATIONS, metavar="N", help=f"one of {', '.join(NOTATIONS)}")
    parser.add_argument(
        "--length", type=int, metavar="L", help="the number of elements; hex and octal need it"
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="a table's column of sequences, by name or number; also length=NAME or notation=NAME",
    )
    parser.add_argument("--encoding", default="utf-8", help="a file's encoding, such as utf-16 or cp1252")
    parser.add_argument(
        "--plot",
        nargs="?",
        type=Path,
        const=Path("autocorrelation.png"),
        metavar="FILE",
        help="draw the autocorrelation to a .png, .pdf or .svg file (default: autocorrelation.png)",
    )


def run(args: argparse.Namespace) -> None:
    peak = ""
    text = " ".join(args.sequence)  # a sequence pasted without quotes arrives in pieces
    if os.path.exists(text) and not os.path.isdir(text):
        file = read_sequence_file(text, args.notation, args.length, args.encoding, _columns(args.column))
        found, args.preface = file.sequences, _account(file)
        results = [_measure(sequence) for sequence in found]
        peak = _add_cross_peaks(found, results)
        data: object = results
    elif re.search(r"/|\.[a-zA-Z]{1,4}$", text) or args.column:
        raise FileNotFoundError(f"there is no file {text}; give a file of sequences, or a sequence")
    else:
        found = [parse_sequence(text, args.notation, args.length)]
        results = [_measure(found[0])]
        data = results[0]
    if args.plot:
        _plot(found, args.plot)
    shown = _in_full(results[0]) if len(results) == 1 else _as_table(results) + peak
    show(args, data, f"{shown}\nDrew {args.plot}" if args.plot else shown)


def _columns(options: list[str]) -> dict[str, str]:
    pairs = [option.split("=", 1) if "=" in option else ["sequence", option] for option in options]
    return {role.strip().lower(): name.strip() for role, name in pairs}


def _account(file: SequenceFile) -> list[str]:
    """How the file was read, unless it is plainly a sequence on each line."""
    parts = [("Read", file.roles), ("Ignored", file.ignored)]
    return [f"{verb} {'; '.join(items)}." for verb, items in parts if items]


def _add_cross_peaks(found: list[NDArray[np.int_]], results: list[dict[str, Any]]) -> str:
    """Give each of several codes of one length its peak against the others; return the closing line."""
    length = len(found[0])
    if len(found) < 2 or any(len(code) != length for code in found):
        return ""
    if len(found) ** 2 * length > MAX_CROSS_WORK:
        return "\npeak cross-correlation: not computed for so many codes; give fewer"
    peaks = cross_peaks(found).tolist()
    for result, peak in zip(results, peaks, strict=True):
        result["peak_cross_correlation"] = peak
    return "\n" + peak_line(max(peaks), length)


def _measure(sequence: NDArray[np.int_]) -> dict[str, Any]:
    length = len(sequence)
    if length < 2:
        raise InputError("a sequence of one element has no sidelobes; give at least two")
    psl, energy, known = sequences.psl(sequence), sequences.energy(sequence), sequences.best_known(length)
    return {
        "sequence": format_sequence(sequence),
        "length": length,
        "psl": psl,
        "psl_db": 20 * math.log10(psl / length),
        "energy": energy,
        "merit_factor": sequences.merit_factor(sequence),
        "skew_symmetric": bool(is_skew_symmetric(sequence)),
        "canonical": format_sequence(canonical_form(sequence)),
        "best_known": {
            "psl": known.psl,
            "psl_proved": known.psl_proved,
            "energy": known.energy,
            "energy_proved": known.energy_proved,
            "merit_factor": length**2 / (2 * known.energy) if known.energy else None,
        },
    }


def _in_full(result: dict[str, Any]) -> str:
    known = result["best_known"]

    def beside(measure: str, proof: str, style: str) -> str:
        if known[measure] is None:
            return "no published value at this length"
        return f"best known {known[measure]:{style}}{', proved optimal' if known[proof] else ''}"

    rows = [
        ("sequence", result["sequence"], ""),
        ("length", f"{result['length']:,}", ""),
        ("PSL", f"{result['psl']:,} ({result['psl_db']:.2f} dB)", beside("psl", "psl_proved", ",")),
        ("energy", f"{result['energy']:,}", beside("energy", "energy_proved", ",")),
        ("merit factor", f"{result['merit_factor']:.4f}", beside("merit_factor", "energy_proved", ".4f")),
        ("skew-symmetric", "yes" if result["skew_symmetric"] else "no", ""),
        ("canonical form", result["canonical"], ""),
    ]
    return "\n".join(f"{name:<16}{value:<17} {remark}".rstrip() for name, value, remark in rows)


def _as_table(results: list[dict[str, Any]]) -> str:
    rows = [["length", "PSL", "best", "dB", "energy", "best", "merit", "skew", "canonical form"]]
    for result in results:
        known = result["best_known"]
        rows.append(
            [
                str(result["length"]),
                str(result["psl"]),
                str(known["psl"] or "-"),
                f"{result['psl_db']:.2f}",
                str(result["energy"]),
                str(known["energy"] or "-"),
                f"{result['merit_factor']:.4f}",
                "yes" if result["skew_symmetric"] else "no",
                result["canonical"],
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    return "\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]) for row in rows)


def _plot(found: list[NDArray[np.int_]], path: Path) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise InputError(f"cannot draw to {path}; end the name in {', '.join(_PICTURES)}")
    if len(found) > _MAX_PANELS:
        raise InputError(f"--plot draws at most {_MAX_PANELS} sequences, not {len(found):,}; give fewer")
    from matplotlib.figure import Figure  # only here: measuring must not wait for Matplotlib

    from labsreport.report import plot_autocorrelation

    figure = Figure(figsize=(6.4, 3.2 * len(found)), layout="constrained")
    for sequence, axes in zip(found, figure.subplots(len(found), squeeze=False).flat, strict=True):
        plot_autocorrelation(sequence, ax=axes)
    figure.savefig(path, dpi=200)
