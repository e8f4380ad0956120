"""How far a campaign has come, and what is needed to judge the rest."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from labsreport.campaign.engines import open_engine
from labsreport.campaign.execute import Execution
from labsreport.campaign.own.runner import check_programs
from labsreport.campaign.run import extended_plan, missing_runs
from labsreport.campaign.schedule import Schedule
from labsreport.campaign.study import Study
from labsreport.runs import Runs
from labsreport.runs.store import files
from labsreport.runs.store.database import Store
from labsreport.runs.store.load import load_runs
from labsreport.runs.store.merge import copy_runs
from labsreport.runs.store.plan import Campaign, Key, Numbers, Plan
from labsreport.runs.store.schema import FINISHED_RUNS

PILOT_SECONDS = 5.0
_SAMPLE = 1000  # runs of a series that are enough to judge its cost


@dataclass(frozen=True)
class SizeProgress:
    """One solver at one size, over all instances. `failed` counts errors too."""

    solver: str
    size: int
    planned: int
    finished: int
    failed: int
    errors: int
    seconds: float
    max_evaluations: int | None
    max_seconds: float | None


@dataclass(frozen=True)
class Progress:
    """The state of a campaign. `sample` holds finished runs to estimate the rest from, if any remain."""

    campaign: Campaign
    sizes: tuple[SizeProgress, ...]
    reasons: Mapping[str, int]  # the commonest causes of errors
    workers: int | None = None
    last_saved: str | None = None
    is_running: bool = False
    sample: Runs | None = field(default=None, repr=False)

    @property
    def planned(self) -> int:
        return sum(size.planned for size in self.sizes)

    @property
    def finished(self) -> int:
        return sum(size.finished for size in self.sizes)


def campaign_progress(store: str | PathLike[str]) -> Progress:
    """How far the campaign in `store` has come. It may be running."""
    with files.reading(Path(store)) as opened:
        return progress_of(opened, opened.plan(), is_running=files.is_being_written(Path(store)))


def pilot(study: Study, path: Path | None, workers: int | None) -> Progress:
    """The progress of `study` at `path`, with a sample from a few seconds' trial. Nothing is saved."""
    check_programs(study.runners.values())
    with files.scratch() as trial:
        if path is None or files.is_blank(path):
            trial.set_plan(study.plan)
        else:
            with files.reading(path) as store:
                trial.set_plan(extended_plan(store.plan(), study, path))
                copy_runs(store, trial)
        missing = missing_runs(study, trial)
        sizes = _tally(trial, study.plan, missing)
        with open_engine(None, workers) as engine:
            schedule = Schedule(missing, engine.workers(), scouting=PILOT_SECONDS)
            Execution(study, trial, engine, schedule).run(lambda _: None, PILOT_SECONDS)
        sample = _sample(trial, study.plan)
        return Progress(study.plan.campaign, sizes, _reasons(trial), engine.workers(), sample=sample)


def progress_of(store: Store, plan: Plan, is_running: bool = False) -> Progress:
    missing = {key: store.missing(plan.campaign, series) for key, series in plan.series.items()}
    last = store.sittings()[-1:]
    return Progress(
        plan.campaign,
        _tally(store, plan, missing),
        _reasons(store),
        last[0].workers if last else None,
        last[0].saved if last else None,
        is_running,
        _sample(store, plan) if any(map(len, missing.values())) else None,
    )


def _sample(store: Store, plan: Plan) -> Runs:
    return load_runs(store, plan, dict.fromkeys(plan.series, _SAMPLE * plan.campaign.shard_count))


def _tally(store: Store, plan: Plan, missing: Mapping[Key, Numbers]) -> tuple[SizeProgress, ...]:
    sums = "total(status != 'success'), total(status = 'error'), total(seconds)"
    statement = f"SELECT {sums} FROM {FINISHED_RUNS} WHERE series.id = ? AND run < ?"
    groups = defaultdict(list)
    for key, series in plan.series.items():
        planned = len(plan.campaign.share(series))
        totals = store.query(statement, store.ids[key], series.runs).fetchone()
        groups[key.solver, key.size].append((planned, planned - len(missing[key]), *totals))
    limits = {key[:2]: (series.max_evaluations, series.max_seconds) for key, series in plan.series.items()}
    tallies = []
    for (solver, size), rows in groups.items():
        planned, finished, failed, errors, seconds = map(sum, zip(*rows, strict=True))
        tallies.append(
            SizeProgress(
                solver, size, planned, finished, int(failed), int(errors), seconds, *limits[solver, size]
            )
        )
    rank = {label: index for index, label in enumerate(plan.solvers)}
    return tuple(sorted(tallies, key=lambda tally: (rank[tally.solver], tally.size)))


def _reasons(store: Store) -> dict[str, int]:
    found = store.query(f"SELECT solver || ': ' || reason FROM {FINISHED_RUNS} WHERE status = 'error'")
    return dict(Counter(reason for (reason,) in found).most_common(3))
