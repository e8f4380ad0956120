"""How `solve` and `best` take, show and save a sequence."""

import argparse
import math
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from labsreport.cli.output import remark
from labsreport.errors import InputError
from labsreport.sequences import NOTATIONS, best_known, energy, psl
from labsreport.sequences.cross import cross_peaks
from labsreport.sequences.file_formats import check_writable, write_sequences
from labsreport.sequences.notation_files import read_sequence_file


def add_notation_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--notation",
        choices=NOTATIONS,
        default="signs",
        metavar="N",
        help=f"one of {', '.join(NOTATIONS)} (default: signs)",
    )


def add_out_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="save as the suffix says: .npy, .mat, .csv, .tsv, .json, .h, or else text in the notation",
    )


class OutFile:
    """The file of `--out`, if any. Only worse codes of the same shape are ever written over."""

    def __init__(self, args: argparse.Namespace, objective: str, count: int = 1) -> None:
        self.path: Path | None = args.out
        self.notation: str = args.notation
        self.objective = objective
        self.earlier = float("inf")  # the score of what the file held before this command
        if self.path:
            check_writable(self.path)
            if self.path.exists() and self.path.stat().st_size:
                self.earlier = self._score(self._held(self.path, args.length, count))

    def _held(self, path: Path, length: int, count: int) -> ArrayLike:
        for notation in (self.notation, "list", None):
            with suppress(InputError):
                held = read_sequence_file(path, notation, length)
                if not held.ignored and [len(code) for code in held.sequences] == [length] * count:
                    return held.sequences
        codes = "a sequence" if count == 1 else f"{count} sequences"
        raise InputError(f"{path} holds something other than {codes} of length {length}; choose another file")

    def _score(self, codes: ArrayLike) -> int:
        """The objective; for several codes, the product that `find_codes` minimises."""
        rows = np.atleast_2d(codes)
        worst = int((psl if self.objective == "psl" else energy)(rows).max())
        return worst * int(cross_peaks(rows).max()) if len(rows) > 1 else worst

    def save(self, codes: ArrayLike) -> None:
        if self.path and self._score(codes) < self.earlier:
            write_sequences(self.path, codes, self.notation)

    def remark_if_kept(self, codes: ArrayLike) -> None:
        if self.path and self.earlier < self._score(codes):
            is_one = np.ndim(codes) == 1
            held = "sequence, which is better (" if is_one else "codes, which are better (PSL × peak = "
            remark(f"{self.path} keeps its {held}{self.earlier:,}).")


def peak_line(peak: int, length: int) -> str:
    return f"peak cross-correlation {peak:,} ({20 * math.log10(peak / length):.2f} dB)"


def beside_published(value: int, length: int, objective: str = "psl", skew: bool = False) -> str:
    """How a value stands against the published one, in a few words."""
    known = best_known(length)
    published = known.value(objective, skew)
    if published is None:
        return "no published value to compare with"
    if value < published:
        return f"better than the {published} in the table that we cite"
    if known.proved(objective, skew):
        return "optimal" if value == published else f"the optimum is {published}"
    return "equal to the best published" if value == published else f"the best published is {published}"
