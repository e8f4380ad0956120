"""Reports which benchmarks became slower between two saved runs of pytest-benchmark.

    python tools/compare_benchmarks.py [--tolerance PERCENT] [OLD.json NEW.json]

Without files it takes the two latest in .benchmarks. They need their rounds (--benchmark-save-data).
The exit status is 1 if the whole interval of some slowdown lies beyond the tolerance. Rounds in one
process share its luck, which no interval can show; the tolerance is there to absorb that.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

import labsreport as lr

_MOST_ROUNDS = 100  # more would only slow the comparison


def slowdowns(old: Path, new: Path) -> Iterator[tuple[str, float, float, float]]:
    """Each benchmark that both have rounds of, its new time over its old, and that ratio's interval."""
    table = pd.concat([lr.read_runs(old, name="old").table, lr.read_runs(new, name="new").table])
    skipped = []
    for name, rounds in table.groupby("instance", sort=True):
        counts = rounds["solver"].value_counts()
        if len(counts) < 2 or counts.min() < 2:
            skipped.append(str(name))
            continue
        sample = rounds.sample(frac=1, random_state=0).groupby("solver").head(_MOST_ROUNDS)
        ratio = lr.compare(lr.Runs.from_typed(sample)).pair("old", "new").speedup
        yield str(name), ratio.value, ratio.low, ratio.high
    if skipped:
        print(f"Too few rounds in one run to compare {len(skipped)}, such as {skipped[0]}", file=sys.stderr)


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="the old run and the new one")
    parser.add_argument(
        "--tolerance", type=lambda text: float(text.rstrip("%")), default=30, metavar="PERCENT"
    )
    args = parser.parse_args(words)
    files = (
        args.files or sorted(Path(".benchmarks").glob("*/*.json"), key=lambda path: path.stat().st_mtime)[-2:]
    )
    if len(files) != 2:
        parser.error("it takes two saved runs; 'make bench' saves one")
    try:
        rows = sorted(slowdowns(*files), key=lambda row: -row[1])
    except (lr.InputError, OSError) as error:
        parser.error(str(error))
    if not rows:
        parser.error("no benchmark has rounds in both runs; save them with --benchmark-save-data")
    limit = 1 + args.tolerance / 100
    print(f"Time in {files[1].name} over time in {files[0].name}, with 95% intervals:")
    for name, ratio, low, high in rows:
        print(f"{ratio:6.2f} ({low:.2f} to {high:.2f})  {'SLOWER  ' if low > limit else ''}{name}")
    slower = sum(low > limit for _, _, low, _ in rows)
    print(f"{slower} of {len(rows)} benchmarks are surely more than {args.tolerance:g}% slower.")
    return 1 if slower else 0


if __name__ == "__main__":
    sys.exit(main())
