"""The answers of `labsreport predict` on growth rates, and on restarts."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from labsreport import analysis
from labsreport.errors import InsufficientData, abridged
from labsreport.runs import Runs
from labsreport.wording import counted, factor, fixed, named_sizes, p_value, percent

Answer = tuple[dict[str, Any], list[str]]  # data for --json, and lines of text
MOST_LISTED = 20


def growth_answer(runs: Runs, model: analysis.Model) -> Answer:
    """The solver's rates, and each other solver's against it in the form that fits better."""
    trend, sizes = model.trend, model.scaling.fitted
    choices: dict[str, Any] = {"statistic": trend.statistic, "sizes": sizes, "variable": model.variable}
    rates = {fit.name: model.scaling.rate(model.solver, fit.name) for fit in trend.candidates}
    lines = [f"Growth of the {trend.statistic} {model.variable} near size {sizes[-1]}, with 95% intervals:"]
    for fit in trend.candidates:
        lines.append(
            f"  if {fit.name:<17} {_rate(rates[fit.name])}; probability of this form {percent(fit.weight)}"
        )
    form, against = trend.likelier_form, {}
    for other in [solver for solver in runs.solvers if solver != model.solver][:MOST_LISTED]:
        with suppress(InsufficientData):
            against[other] = test = analysis.compare_growth(runs, model.solver, other, form, **choices)
            verdict = "differs" if test.differs else "is not shown to differ"
            lines.append(f"  {other}: {_rate(test.second)}, which {verdict} (p: {p_value(test.p_value)})")
    data = {form: asdict(rate) for form, rate in rates.items()}
    data |= {"weights": {fit.name: fit.weight for fit in trend.candidates}}
    return {"growth": data | {"against": {name: asdict(test) for name, test in against.items()}}}, lines


def _rate(rate: analysis.GrowthRate) -> str:
    if rate.form == "polynomial":
        return f"n^{fixed(rate.value)} ({fixed(rate.low)} to {fixed(rate.high)})"
    power = "n" if rate.form == "exponential" else "√n"
    return f"{factor(rate.value)}^{power} ({factor(rate.low)} to {factor(rate.high)})"


def restarts_answer(advice: analysis.RestartAdvice) -> Answer:
    unit, where = advice.variable, f" at size {advice.size}" if advice.size else ""
    if advice.instance_count > 1 or advice.left_out:
        where += f" over {counted(advice.instance_count, 'instance')}"
    takes = "is predicted to take" if advice.is_rescaled else "takes"
    lines = [f"A success {takes} {advice.expected.value:.3g} {unit} on average{where}."]
    if advice.cutoff is None:
        lines.append(
            "No restart cutoff gains more than chance would"
            + (" on all of them." if advice.instances else ".")
        )
    else:
        lines.append(
            f"Restart after {advice.cutoff:.3g} {unit}: a success then takes "
            f"{advice.expected_with_cutoff:.3g} {unit}, {advice.gain:.3g} times less."
        )
    if advice.is_rescaled:
        lines.append(
            f"This rests on {advice.runs:,} runs at {named_sizes(advice.sizes)}, rescaled by the model."
        )
    if advice.left_out:
        lines.append(f"This does not hold for {abridged(advice.left_out)}, with too few successes to tell.")
    if advice.instances:
        lines += ["", *_instance_lines(advice)]
    lines += ["", f"{'cores':>7}  {unit + ' a core':>20}  speed-up"]
    lines += [f"{count.cores:>7}  {count.expected:>20.3g}  {count.speedup:>8.1f}" for count in advice.cores]
    return _advice_data(advice), lines


def _instance_lines(advice: analysis.RestartAdvice) -> list[str]:
    listed = sorted(advice.instances.items(), key=lambda item: -item[1].gain)[:MOST_LISTED]
    width = max(len("instance"), *(len(name) for name, _ in listed))
    lines = [f"{'instance':<{width}}  {advice.variable:>12}  {'own cutoff':>10}  {'gain':>6}"]
    for name, own in listed:
        cutoff = "none" if own.cutoff is None else f"{own.cutoff:.3g}"
        lines.append(f"{name:<{width}}  {own.expected.value:>12.3g}  {cutoff:>10}  {own.gain:>6.3g}")
    if more := len(advice.instances) - len(listed):
        lines.append(f"and {more:,} more; --instance NAME gives any one, and --json all")
    return lines


def _advice_data(advice: analysis.RestartAdvice) -> dict[str, Any]:
    data = {key: value for key, value in asdict(advice).items() if key not in ("cutoffs", "costs")}
    return data | {"instances": {name: _advice_data(own) for name, own in advice.instances.items()}}
