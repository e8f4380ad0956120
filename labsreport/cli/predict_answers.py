"""The answers of `labsreport predict`, each as data for --json and as lines of text."""

import argparse
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from labsreport import analysis, search
from labsreport.analysis import Model
from labsreport.cli.output import remark
from labsreport.cli.predict_advice import Answer, growth_answer, restarts_answer
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.runs import Runs
from labsreport.wording import duration, percent, size_ranges

TRIAL_SECONDS = 0.25


@dataclass(frozen=True)
class _Clock:
    """How an effort turns into time. `seconds_each` is None if the runs do not say."""

    variable: str
    seconds_each: float | None
    machine: str = "the machine that made the runs"

    def effort(self, amount: float, say_where: bool = False) -> str:
        if math.isinf(amount):
            return "no limit"
        where = f" on {self.machine}" * say_where
        if self.variable == "seconds":
            return f"{amount:.3g} seconds" + (f" ({duration(amount)})" if amount >= 90 else "") + where
        time = f" ({duration(amount * self.seconds_each)}{where})" if self.seconds_each else ""
        return f"{amount:.3g} evaluations{time}"


def answer(runs: Runs, args: argparse.Namespace) -> tuple[Any, str]:
    if args.size_target is not None and args.count is not None:
        raise InputError(
            "--runs gives a cost only for the target of your data; leave out --runs or --size-target"
        )
    if args.restarts and not (args.train or args.regressor) and args.size_target is None:
        advice = analysis.restart_advice(runs, args.size, args.solver, args.variable, args.instance)
        args.size, parts = advice.size, [restarts_answer(advice)]
    else:
        parts = _model_answers(runs, args)
    if args.count is not None:
        parts.append(_cost(runs, args))
    if args.least_squares:
        parts.append(_least_squares(runs, args))
    data = {key: value for part, _ in parts for key, value in part.items()}
    return data, "\n\n".join("\n".join(lines) for _, lines in parts)


def _model_answers(runs: Runs, args: argparse.Namespace) -> list[Answer]:
    if args.instance is not None:
        raise InputError(
            "--instance goes with --restarts, and not with --train, --regressor or --size-target"
        )
    if args.size is None:
        raise InputError("give the size to predict, as in --size 44")
    whole_number("the size", args.size, 1)
    named = dict(args.regressor or ())
    columns = [column for column in named if column != "none"] if named else None
    model = analysis.fit_model(runs, args.train, args.solver, args.variable, columns, like=args.size)
    given = {name: value for name, value in named.items() if value is not None}
    target = model.target_at(args.size, args.size_target)
    if args.restarts:
        return [restarts_answer(model.restart_advice(args.size, given, target=target))]
    found = (
        model.probability(args.size, args.budget, given, target=target)
        if args.probability is None
        else model.budget(args.size, args.probability, given, target=target)
    )
    clock = _clock(runs.select(model.solver), model.variable, args.size)
    parts = [_prediction(found, model.as3d_at(args.size, target), clock, target), _description(model)]
    with suppress(InsufficientData):  # too few sizes may have enough successes
        parts.append(growth_answer(runs, model))
    return parts


def _clock(runs: Runs, variable: str, size: int) -> _Clock:
    if variable == "seconds":
        return _Clock(variable, 1.0)
    if seconds_each := _time_here(runs, size):
        return _Clock(variable, seconds_each, "one core of this machine")
    try:
        return _Clock(variable, analysis.seconds_per_evaluation(runs, size))
    except InputError:
        return _Clock(variable, None)


def _time_here(runs: Runs, size: int) -> float | None:
    """Run one of our own solvers briefly at `size`, for the time of an evaluation."""
    last = runs.table.iloc[-1].dropna()
    record = runs.record.get("solvers", {}).get(runs.solvers[0], {})
    if not record.get("built_in") or (name := record["program"]) not in search.SOLVERS:
        return None
    try:
        trial = search.plan_search(
            size,
            last["objective"],
            solver=name,
            target=int(runs.sizes["target"][size]) if size in runs.sizes.index else None,
            skew=bool(last.get("skew")),
            prefix=last.get("prefix") or None,
            max_seconds=TRIAL_SECONDS,
            settings={key: int(last[key]) for key in search.SOLVERS[name].settings if key in last},
        )
    except InputError:
        return None
    seconds = evaluations = 0.0
    for result in search.run_seeds(trial, range(2000)):
        seconds, evaluations = seconds + result.seconds, evaluations + result.evaluations
        if seconds >= TRIAL_SECONDS:
            break
    return seconds / evaluations if evaluations else None


def _prediction(
    found: analysis.Budget | analysis.Probability,
    as3d: analysis.As3dModel | None,
    clock: _Clock,
    target: float | None,
) -> Answer:
    where = f"size {found.size}" + ("" if target is None else f", target {target:g}")
    data: dict[str, Any] = asdict(found) | {
        "target": target,
        "variable": clock.variable,
        "timed_on": clock.machine if clock.seconds_each else None,
    }
    if isinstance(found, analysis.Budget):
        efforts, data["plain"] = (
            ["assured", "value", "low", "high"],
            as3d and as3d.budget(found.size, found.probability),
        )
        lead = _budget_lead(found, clock, where)
        shown: Callable[[float], str] = clock.effort
    else:
        efforts, data["plain"] = ["budget"], as3d and as3d.probability(found.size, found.budget)
        within = f"within {clock.effort(found.budget, True)} at {where}"
        lead = [f"Assured probability: {percent(found.assured, 1)} {within}."]
        if found.why_bound:
            lead = [f"Only a bound: at most {percent(found.high, 1)} {within}, since {found.why_bound}."]
        if again := found.restarted:
            lead.append(
                f"That is for one run. With restarts it is {percent(again.assured, 1)}: "
                f"{_restarting(again.cutoff, clock)}."
            )
        shown = partial(percent, decimals=1)
    data["seconds"] = {key: data[key] * clock.seconds_each for key in efforts} if clock.seconds_each else None
    lines = [
        *lead,
        f"  best estimate   {shown(found.value)}",
        f"  95% interval    {shown(found.low)} to {shown(found.high)}",
    ]
    if as3d:
        lines.append(f"  AS³D            {shown(data['plain'])}")
    return data, lines


def _budget_lead(budget: analysis.Budget, clock: _Clock, where: str) -> list[str]:
    goal = f"for {100 * budget.probability:.6g}% success at {where}"
    how = " with restarts" if budget.restarts else ""
    if budget.why_bound:
        lines = [
            f"Only a bound{how}: more than {clock.effort(budget.low, True)} {goal}.",
            f"No budget is assured, since {budget.why_bound}.",
        ]
    else:
        lines = [f"Assured budget{how}: {clock.effort(budget.assured, True)} {goal}."]
    if budget.restarts:
        lines.append(f"Since a run may fail, {_restarting(budget.cutoff, clock)}.")
    return lines


def _restarting(cutoff: float | None, clock: _Clock) -> str:
    return "start a new run whenever one fails" + (f" or has taken {clock.effort(cutoff)}" if cutoff else "")


def _description(model: Model) -> Answer:
    for note in model.notes:
        remark(f"Note: {note}")
    family, coefficients = model.distribution.family, model.coefficients
    data = {
        "solver": model.solver,
        "train": model.train,
        "distribution": family,
        "start_up": model.start_up,
        "parameters": {name: each.value for name, each in coefficients.items()},
        "notes": model.notes,
    }
    lines = [f"Model of {model.solver}, trained on sizes {size_ranges(model.train)}:"]
    if model.distribution.verdicts:
        lines.append(
            f"  distribution    {'consistent with' if model.distribution.fits else 'closest to'} the {family}"
        )
    if model.start_up:
        lines.append(f"  start-up time   {model.start_up:.3g} {model.variable}")
    for name, each in coefficients.items():
        lines.append(f"  {name:<15} coefficient {each.value:.3g} ({each.low:.3g} to {each.high:.3g})")
    return {"model": data}, lines


def _cost(runs: Runs, args: argparse.Namespace) -> Answer:
    cost = analysis.campaign_cost(runs, {args.size: whole_number("--runs", args.count, 1)}, args.solver)
    return {"campaign_seconds": asdict(cost)}, [
        f"{args.count:,} runs at size {args.size}, with no limit, take {duration(cost.value)} on one core "
        f"of the machine that made the runs (95% interval {duration(cost.low)} to {duration(cost.high)})."
    ]


def _least_squares(runs: Runs, args: argparse.Namespace) -> Answer:
    data, lines = {}, ["Least squares on the medians (a·b^n, a·n^b, a·b^√n), and RMSE at the larger sizes:"]
    for scale in ("values", "logs"):
        trends = analysis.least_squares_trends(runs, args.train, args.solver, args.variable, scale == "logs")
        data[scale] = [asdict(trend) for trend in trends]
        for trend in trends:
            rmse = "" if trend.rmse is None else f"  RMSE {trend.rmse:.4g}"
            lines.append(f"  on {scale:<7} {trend.name:<17} a = {trend.a:<11.5g} b = {trend.b:<10.8g}{rmse}")
    return {"least_squares": data}, lines
