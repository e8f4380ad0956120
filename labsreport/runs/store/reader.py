"""Reads a store, leaving out what would bias the analysis of an unfinished campaign."""

import math
from pathlib import Path

import numpy as np

from labsreport.runs.runs import Runs
from labsreport.runs.store.database import Store
from labsreport.runs.store.files import reading
from labsreport.runs.store.load import load_runs
from labsreport.runs.store.plan import Numbers

BLOCK = 10
_RUNS_A_WORKER = 4


def read_store(path: Path) -> Runs:
    """The runs of a store that are safe to analyse. Its notes say what was left out."""
    with reading(path) as store:
        plan = store.plan()
        workers = _most_workers(store)
        ends, planned, finished = {}, 0, 0
        for key, series in plan.series.items():
            share, missing = plan.campaign.share(series), store.missing(plan.campaign, series)
            ends[key] = safe_end(share, missing, workers)
            planned, finished = planned + len(share), finished + len(share) - len(missing)
        runs = load_runs(store, plan, ends)
    runs.record["sources"] = [path.name]
    if finished == planned:
        return runs
    note = (
        f"The campaign is unfinished: {finished:,} of {planned:,} runs are saved. "
        f"Short runs finish first, so only {len(runs):,} are used: for each solver and size, "
        "those that were started before any missing one, where they are enough to be a fair sample."
    )
    runs.notes += (note,)
    return runs


def safe_end(share: Numbers, missing: Numbers, workers: int) -> int:
    """The run number below which a series can be analysed.

    Runs start in order, so those after the first gap are there because they were short. So are those
    before it, if they all started at about the same time: hence several for each worker. Whole blocks
    take out most of the say that the last runs' own lengths have in where the sample ends.

    >>> [safe_end(np.arange(100), np.array([27, 31]), workers) for workers in (2, 64)]
    [20, 0]
    """
    if not len(missing):
        return int(share.max(initial=-1)) + 1
    count = np.searchsorted(share, missing[0]) // BLOCK * BLOCK
    return int(share[count]) if count >= fair_sample(workers) else 0


def fair_sample(workers: int) -> int:
    """The fewest runs of an unfinished series that are used."""
    return BLOCK * max(1, math.ceil(_RUNS_A_WORKER * workers / BLOCK))


def _most_workers(store: Store) -> int:
    """How many runs can have been under way together, counting the shards as simultaneous."""
    by_shard = store.query("SELECT max(workers) FROM sittings GROUP BY shard")
    return int(sum(workers for (workers,) in by_shard))
