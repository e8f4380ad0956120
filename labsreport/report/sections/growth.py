"""How the effort grows with size: the forms of trend, the rate of growth and the scaling diagram."""

import math
from contextlib import suppress
from functools import partial

import pandas as pd

from labsreport import analysis
from labsreport.analysis import GrowthDifference, GrowthRate, Model, Scaling
from labsreport.analysis.model.growth import rate_of
from labsreport.errors import InsufficientData
from labsreport.report.cells import (
    COUNT_MEANING,
    estimate_fields,
)
from labsreport.report.document import (
    Block,
    Column,
    Figure,
    Math,
    Section,
    Table,
    Text,
)
from labsreport.report.formulas import trend_formula
from labsreport.report.phrases import EFFORT_NOUNS, some
from labsreport.report.plots.description import draw_scaling
from labsreport.report.plots.model import plot_trend
from labsreport.report.results import Results
from labsreport.report.sections.method import trend_statistic
from labsreport.wording import (
    counted,
    factor,
    fixed,
    goodness,
    listing,
    number,
    p_value,
    percent,
)

_RATE_FORMS = ("polynomial", "exponential")
_LEVEL = 0.05
_FAINT = 0.005  # the weight below which a form that bends is not listed


def growth_section(results: Results) -> Section:
    train, forms = None, list[Block]()
    with suppress(InsufficientData):
        train = results.split.train
        train, forms = results.model.train, _forms(results, results.model)
    scaling = analysis.scaling_diagram(results.groups, train=train)
    rates = {
        name: {form: rate_of(name, growth, form) for form in _RATE_FORMS}
        for name, growth in scaling.solvers.items()
        if growth.trend
    }
    if not rates:
        raise InsufficientData(
            f"it needs successes at three or more {results.problem.size_noun}s, and no step in their target"
        )
    featured = results.solver if results.solver in rates else next(iter(rates))
    trend = scaling.solvers[featured].trend
    assert trend is not None
    rate = rates[featured][next(fit.name for fit in trend.candidates if fit.name in _RATE_FORMS)]
    tests = _tests(results, rate, [name for name in rates if name != featured])
    figure, table = _scaling_figure(results, scaling), _rate_table(results, rates, rate, tests)
    text = results.say(
        "Linear growth is straight on linear axes, polynomial growth on log-log axes, and exponential growth "
        "on semilog axes ({figure}). {table} gives the slopes of the last two.{relation}",
        figure=figure,
        table=table,
        relation=_relation(results) if forms else "",
    )
    return Section("Growth", [*forms, text, figure, table], _answers(results, rates[featured], rate, tests))


def _forms(results: Results, model: Model) -> list[Block]:
    trend, n = model.trend, results.problem.size_symbol
    shown = [fit for fit in trend.candidates if not fit.bends or fit.weight >= _FAINT]
    data = pd.DataFrame(
        {"form": fit.name, **fit.parameters}
        | {"r_squared": fit.r_squared, "scatter": fit.scatter, "miss": fit.miss, "weight": fit.weight}
        for fit in shown
    )
    formulas = {fit.name: trend_formula(fit, n) for fit in shown}
    columns = [
        Column("Form", "form", str.capitalize),
        Column(f"{trend.statistic.capitalize()} {results.variable}", "form", formulas.__getitem__),
        Column(Math("R^2"), "r_squared", goodness),
        Column("Scatter", "scatter", fixed),
        Column("Miss", "miss", number),
        Column("Weight", "weight", percent),
    ]
    fields = {"statistic": trend_statistic(results), "train": results.sizes(model.train)}
    caption = results.say(
        "The forms of trend, fitted to the logarithm of the {statistic} at {train}.{count} Scatter is the "
        "standard deviation of that logarithm about the trend, beyond sampling error. Miss is the typical "
        "factor by which the form, fitted to the {size}s below, missed the next one. The weight, a form's "
        "share in the predictions, rests on those misses and on a prior that favours the exponential and the "
        "polynomial.",
        count=(" ", COUNT_MEANING, ".") if trend.regressors else "",
        **fields,
    )
    table = Table("model-trends", caption, data, columns)
    figure = Figure(
        "model-forms",
        results.say("Each form of trend through the {statistic}, fitted to {train}.", **fields),
        partial(
            plot_trend,
            results.trend_curve,
            train=model.train,
            variable=results.variable,
            problem=results.problem,
        ),
    )
    rivals = trend.plausible[1:]
    text = results.say(
        "The {form} trend fits the runs{of_solver} best ({table}, {figure}){rivals}.",
        form=trend.chosen.name,
        table=table,
        figure=figure,
        rivals=f", but they do not rule out the {listing(rivals)}"
        if rivals
        else ", and no other form comes near",
    )
    return [text, table, figure]


def _relation(results: Results) -> Text:
    """Why the bases of the exponential in this report differ."""
    model = results.model
    exponential, clauses = model.trend.form("exponential"), list[Text]()
    if results.variable != results.groups.variable:
        clauses.append(
            results.say(" They are in {other}, and the trend above in {unit}.", other=results.groups.variable)
        )
    elif model.plain.b > 0:
        clauses.append(
            results.say(
                " AS³D's line has the factor $e^b$ = {base}; it weighs all {size}s alike.",
                base=factor(math.exp(min(model.plain.b, 700))),
            )
        )
    if model.trend.regressors and exponential:
        clauses.append(
            results.say(
                " The base {base} of the trend above is the growth at equal $c$, so it leaves out what the "
                "change of $c$ with the {size} adds.",
                base=factor(exponential.parameters["b"]),
            )
        )
    return tuple(clauses)


def _scaling_figure(results: Results, scaling: Scaling) -> Figure:
    noun, medians = EFFORT_NOUNS[scaling.distributions.variable], _on_medians(scaling)
    statistic = "median" if len(medians) == len(scaling.solvers) else "mean"
    caption = f"The {statistic} {noun} against the {results.problem.size_noun}, on three kinds of axes."
    if medians and statistic == "mean":
        caption += (
            f" Medians stand in for {some(medians)}, since a few long or failed runs decide their means."
        )
    if not results.groups.sample.success.all():
        caption += (
            f" A mean is the effort per success; a {results.problem.size_noun} with almost none is left out."
        )
    if not results.has_rivals:
        fitted = results.sizes(scaling.solvers[results.solver].fitted)
        caption += f" The lines are fitted to {fitted}. The dots are a selection of the successful runs."
    return Figure("scaling", caption, partial(draw_scaling, scaling, results.problem), 4.2, (3, 1))


def _on_medians(scaling: Scaling) -> list[str]:
    return [name for name, growth in scaling.solvers.items() if growth.statistic == "median"]


def _tests(results: Results, rate: GrowthRate, others: list[str]) -> dict[str, GrowthDifference]:
    """Each other solver's rate against this one."""
    tests = {}
    for other in others:
        with suppress(InsufficientData):  # they may share too few sizes
            tests[other] = analysis.compare_growth(
                results.groups,
                other,
                rate.solver,
                rate.form,
                rate.statistic,
                rate.sizes,
                results.groups.variable,
            )
    return tests


def _degrees(low: float, high: float) -> str:
    return f"[{fixed(low)}, {fixed(high)}]"


def _factors(low: float, high: float) -> str:
    return f"[{factor(low)}, {factor(high)}]"


def _rate_table(
    results: Results,
    rates: dict[str, dict[str, GrowthRate]],
    featured: GrowthRate,
    tests: dict[str, GrowthDifference],
) -> Table:
    data = pd.DataFrame(
        {
            "solver": name,
            "statistic": own["polynomial"].statistic,
            "sizes": len(own["polynomial"].sizes),
            **estimate_fields("degree", own["polynomial"]),
            **estimate_fields("base", own["exponential"]),
        }
        for name, own in rates.items()
    )
    columns = [
        Column("Solver", "solver"),
        Column("Through", ("statistic", "sizes"), lambda statistic, sizes: counted(sizes, statistic)),
        Column("Degree", "degree", fixed, "Polynomial"),
        Column("95% interval", ("degree_low", "degree_high"), _degrees, "Polynomial"),
        Column("Factor", "base", factor, "Exponential"),
        Column("95% interval", ("base_low", "base_high"), _factors, "Exponential"),
    ]
    caption = results.say(
        "The growth of the {noun} at {sizes}: the degree if it is polynomial, and the factor for each unit "
        "of {size} if it is exponential. The intervals allow for the scatter between {size}s.",
        noun=EFFORT_NOUNS[results.groups.variable],
        sizes=results.sizes({size for own in rates.values() for size in own["polynomial"].sizes}),
    )
    if tests:
        data["p_value"] = data["solver"].map({name: test.p_value for name, test in tests.items()})
        columns.append(Column(Math("p"), "p_value", p_value))
        tested = results.say(
            " $p$ tests whether the {form} rate of the {statistic} is that of {featured}, {size} by {size}; "
            "it is not adjusted for the number of tests.",
            form=featured.form,
            statistic=featured.statistic,
            featured=featured.solver,
        )
        caption = (caption, tested)
    return Table("scaling", caption, data, columns)


def _answers(
    results: Results, own: dict[str, GrowthRate], rate: GrowthRate, tests: dict[str, GrowthDifference]
) -> list[Text]:
    noun, effort = results.problem.size_noun, f"the {rate.statistic} {EFFORT_NOUNS[results.groups.variable]}"
    effort += f" of {rate.solver}" if results.has_rivals else ""
    if own["exponential"].low <= 1 <= own["exponential"].high:
        sentences = [f"The runs do not show that {effort} changes with the {noun}."]
    elif rate.form == "exponential":
        sentences = [
            f"Each further unit of {noun} multiplies {effort} by {factor(rate.value)} (95% interval "
            f"{factor(rate.low)} to {factor(rate.high)})."
        ]
    else:
        sentences = [
            f"{effort[0].upper()}{effort[1:]} goes as the {noun} to the power {fixed(rate.value)} (95% "
            f"interval {fixed(rate.low)} to {fixed(rate.high)})."
        ]
    if not rate.plausible:
        sentences.append(
            f"That is an average over {results.sizes(rate.sizes)}, since the growth is not steady."
        )
    # With several solvers, one would differ by chance (Bonferroni).
    differing = {name: test for name, test in tests.items() if test.p_value * len(tests) < _LEVEL}
    for word, is_faster in (("faster", True), ("more slowly", False)):
        names = [
            name for name, test in differing.items() if (test.first.value > test.second.value) == is_faster
        ]
        if names:
            sentences.append(f"It grows {word} for {some(names)}.")
    if tests and not differing:
        sentences.append("No other solver is shown to grow at another rate.")
    return [" ".join(sentences)]
