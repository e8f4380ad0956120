"""`labsreport merge`: join the stores of a sharded campaign."""

import argparse
from dataclasses import asdict

from labsreport.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stores", nargs="+", metavar="STORE")
    parser.add_argument(
        "--out", required=True, metavar="STORE", help="the joint store; it keeps any runs it has"
    )


def run(args: argparse.Namespace) -> None:
    from labsreport.runs.store import merge_stores
    from labsreport.runs.store.plan import name_shards

    merged = merge_stores(args.stores, args.out)
    lines = [f"{args.out} holds {merged.runs:,} runs."]
    if merged.duplicates:
        lines.append(f"Runs that stood in two stores were kept once: {merged.duplicates:,}.")
    if merged.missing_shards:
        lines.append(f"Missing: {name_shards(merged.missing_shards, merged.shard_count)}.")
    if merged.missing_runs:
        lines.append(f"Runs that the stores have not finished: {merged.missing_runs:,}.")
    if merged.missing_shards or merged.missing_runs:
        lines.append(f"Merge again when they are done, or run the study with --store {args.out}.")
    show(args, {"store": args.out, **asdict(merged)}, "\n".join(lines))
