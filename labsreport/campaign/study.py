"""From the keys of a study to a checked plan, and a runner for each of its series."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labsreport import search, sequences
from labsreport.campaign.batch import BuiltIn, Runner
from labsreport.campaign.fields import Fields, number
from labsreport.campaign.own.runner import DEFAULT_MAX_SECONDS, Own
from labsreport.campaign.solvers import OVERRIDES, Entrant, entrants
from labsreport.errors import InputError, whole_number
from labsreport.runs.columns import MAX_ROWS
from labsreport.runs.store.plan import Campaign, Key, Plan, Series, SolverRecord

MAX_SERIES = 200_000
MAX_SHARDS = 100_000
_LABS_KEYS = ("skew", "prefix", "start")
_OTHER_KEYS = ("instances", "maximise")
KEYS = (
    *("title", "train", "validate", "seed", "solvers", "problem", "objective", "target"),
    *OVERRIDES,
    *_LABS_KEYS,
    *_OTHER_KEYS,
)


@dataclass(frozen=True)
class Study:
    """A campaign, checked and ready to run."""

    plan: Plan
    runners: Mapping[Key, Runner]

    def shard(self, index: int, count: int) -> "Study":
        """Part `index` of `count`, counted from 0."""
        count = whole_number("the number of shards", count, 1, MAX_SHARDS)
        index = whole_number("the shard, counted from 0,", index, 0, count - 1)
        campaign = replace(self.plan.campaign, shard_count=count, shards=(index,))
        return replace(self, plan=replace(self.plan, campaign=campaign))


@dataclass(frozen=True)
class _Instance:
    size: int
    name: str = ""
    target: float | None = None
    best_known: float | None = None


def plan_study(entries: Mapping[str, Any], folder: Path) -> Study:
    """Check a study's keys. The files of the user's solvers are looked for in `folder`."""
    study = Fields(entries, KEYS, "a study")
    campaign = _campaign(study)
    listed, targets = _instances(study), _targets(study.get("target", "best"))
    planned: dict[Key, Series] = {}
    solvers, runners, total = {}, {}, 0
    for entrant in entrants(study.get("solvers", "saw"), folder):
        solvers[entrant.label] = _record(entrant)
        for series in _series(study, campaign, entrant, listed, targets):
            total += series.runs
            if total > MAX_ROWS or len(planned) >= MAX_SERIES:
                raise InputError(
                    f"a campaign has at most {MAX_ROWS:,} runs, on at most {MAX_SERIES:,} pairs "
                    "of solver and instance; ask for fewer"
                )
            planned[series.key], runners[series.key] = _prepare(
                campaign, entrant, series, solvers[entrant.label]
            )
    run_sizes = {key.size for key in planned}
    for size in sorted({*campaign.train, *campaign.validate} - run_sizes):
        raise InputError(f"train or validate names the size {size}, which is not run; add it to the lengths")
    for size in sorted({*campaign.train} & {*campaign.validate}):
        raise InputError(f"the size {size} is in both train and validate; keep it in one")
    return Study(Plan(campaign, solvers, planned), runners)


def _campaign(study: Fields) -> Campaign:
    problem = study.text("problem", "labs")
    is_labs = problem.lower() == "labs"
    for key in _OTHER_KEYS if is_labs else _LABS_KEYS:
        if study.flag(key) if key in ("skew", "maximise") else key in study:
            mend = 'name yours, as in problem = "sat"' if is_labs else "remove it"
            raise InputError(f"{key} does not apply to the problem {problem!r}; {mend}")
    skew = study.flag("skew")
    objective = study.text("objective", "psl").lower() if is_labs else study.text("objective")
    if is_labs and objective not in search.OBJECTIVES:
        raise InputError(f"the objective is 'psl' or 'energy', not {objective!r}")
    return Campaign(
        seed=whole_number("seed", study.get("seed", 1), 0, 2**64 - 1),
        problem="labs" if is_labs else problem,
        objective=objective,
        maximise=study.flag("maximise"),
        skew=skew,
        title=study.text("title"),
        train=study.sizes("train", skew),
        validate=study.sizes("validate", skew),
    )


def _instances(study: Fields) -> list[_Instance]:
    entries = study.get("instances", [])
    if not isinstance(entries, list | tuple) or not all(isinstance(entry, Mapping) for entry in entries):
        raise InputError("instances must be a list of tables, each with a name and a size")
    found = {}
    for entry in entries:
        fields = Fields(entry, ("name", "size", "target", "best_known"), "an instance")
        name, size = fields.text("name"), fields.count("size")
        if not name or name != name.strip() or size is None:
            raise InputError(
                f"the instance {dict(entry)} needs a size, and a name with no space at either end"
            )
        if (size, name) in found:
            raise InputError(f"the instance {name!r} is listed twice; remove one")
        found[size, name] = _Instance(size, name, fields.number("target"), fields.number("best_known"))
    return list(found.values())


def _targets(target: object) -> str | float | dict[int, float]:
    if isinstance(target, Mapping):
        sizes = (
            int(key) if isinstance(key, str) and key[:16].isdecimal() and len(key) < 16 else key
            for key in target
        )
        return {
            whole_number("each size in target", size, 1): number("each target", value)
            for size, value in zip(sizes, target.values(), strict=True)
        }
    if isinstance(target, str) and target not in ("best", "none"):
        raise InputError(f'target is a number, a table by size, "best" or "none", not {target!r}')
    return target if isinstance(target, str) else number("target", target)


def _sizes(fields: Fields, skew: bool) -> tuple[int, ...]:
    if "lengths" in fields and "sizes" in fields:
        raise InputError("lengths and sizes mean the same; keep one")
    return fields.sizes("sizes" if "sizes" in fields else "lengths", skew)


def _series(
    study: Fields, campaign: Campaign, entrant: Entrant, listed: list[_Instance], targets: Any
) -> Iterator[Series]:
    own = entrant.fields
    sizes = set(_sizes(own, campaign.skew) or _sizes(study, campaign.skew))
    if listed:
        for size in sorted(sizes - {instance.size for instance in listed}):
            raise InputError(f"no instance has the size {size}; add one, or leave the size out")
        instances = [instance for instance in listed if not sizes or instance.size in sizes]
    else:
        instances = [_Instance(size) for size in sorted(sizes or {*campaign.train, *campaign.validate})]
    if not instances:
        raise InputError('there is nothing to run; give lengths, such as "29-46"')
    runs = own.count("runs") or study.count("runs") or 100
    max_evaluations = own.count("max_evaluations") or study.count("max_evaluations")
    max_seconds = own.duration("max_seconds") or study.duration("max_seconds")
    has_limit = bool(max_evaluations or max_seconds)
    if "prefix" in study and targets == "best" and not has_limit:
        raise InputError("with a prefix the best known value may be out of reach; give a target or a limit")
    for instance in instances:
        best_known = instance.best_known
        if campaign.problem == "labs":
            best_known = sequences.best_known(instance.size).value(campaign.objective, campaign.skew)
        target = _target(targets, instance, best_known)
        if target is None and not has_limit:
            raise InputError(
                f"at size {instance.size} there is no target, so a run would never end; "
                "give a target, max_evaluations or max_seconds"
            )
        yield Series(
            entrant.label,
            instance.size,
            instance.name,
            runs,
            target,
            best_known,
            max_evaluations,
            max_seconds,
            study.get("prefix"),
            study.get("start"),
            entrant.settings,
        )


def _target(targets: Any, instance: _Instance, best_known: float | None) -> float | None:
    if targets == "none":
        return None
    if instance.target is not None:
        return instance.target
    if isinstance(targets, dict):
        return targets.get(instance.size, best_known)
    return best_known if targets == "best" else float(targets)


def _record(entrant: Entrant) -> SolverRecord:
    program, fields = entrant.program, entrant.fields
    if isinstance(program, str):
        solver = search.SOLVERS.get(program)
        summary = solver.summary if solver else "the fastest built-in solver for each length"
        guarantee = solver.guarantee if solver else None
        return SolverRecord(entrant.label, program, str(search.solver_version(program)), summary, guarantee)
    version = fields.text("version") if "version" in fields else program.fingerprint()
    summary = fields.text("summary", program.summary)
    return SolverRecord(entrant.label, program.description, version, summary, fields.get("guarantee"))


def _prepare(
    campaign: Campaign, entrant: Entrant, series: Series, record: SolverRecord
) -> tuple[Series, Runner]:
    """The series as it will be stored, with every default filled in, and its runner."""
    program = entrant.program
    if isinstance(program, str):
        if campaign.problem != "labs":
            raise InputError(
                f"{program} solves only LABS; for {campaign.problem!r}, give a function or a command"
            )
        planned = _search(campaign, series, program, entrant.settings)
        settings = planned.settings | ({"chosen": planned.solver} if program == "auto" else {})
        series = replace(series, prefix=planned.prefix, start=planned.start, settings=settings)
        return series, BuiltIn(planned, program, search.solver_version(program))
    if campaign.problem == "labs":
        planned = _search(campaign, series, "auto", None)
        series = replace(series, prefix=planned.prefix, start=planned.start)
    series = replace(series, max_seconds=series.max_seconds or DEFAULT_MAX_SECONDS)
    return series, Own.of(program, campaign, series, None if "version" in entrant.fields else record.version)


def _search(
    campaign: Campaign, series: Series, solver: str, settings: dict[str, Any] | None
) -> search.Search:
    return search.plan_search(
        series.size,
        objective=campaign.objective,
        target=None if series.target is None else whole_number("target", series.target, 0),
        solver=solver,
        skew=campaign.skew,
        prefix=series.prefix,
        start=series.start,
        max_evaluations=series.max_evaluations,
        max_seconds=series.max_seconds,
        settings=settings,
    )
