"""How the effort grows with size: the forms of trend, the rate of growth and the scaling diagram."""

import math
from contextlib import suppress
from functools import partial

import pandas as pd

from labsreport import analysis
from labsreport.analysis import Model, Scaling
from labsreport.analysis.model.scaling import SolverScaling
from labsreport.errors import InsufficientData
from labsreport.formats import (
    counted,
    factor,
    fixed,
    goodness,
    listing,
    number,
    percent,
)
from labsreport.report.cells import (
    COUNT_MEANING,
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


def growth_section(results: Results) -> Section:
    train, forms = None, list[Block]()
    with suppress(InsufficientData):
        train, forms = results.model.train, _forms(results, results.model)
    scaling = analysis.scaling_diagram(results.groups, train=train)
    fitted = {name: growth for name, growth in scaling.solvers.items() if growth.trend}
    if not fitted:
        raise InsufficientData(f"it needs successes at three or more {results.problem.size_noun}s")
    figure, table = _scaling_figure(results, scaling), _rate_table(results, fitted)
    text = results.say(
        "Linear growth is straight on linear axes, polynomial growth on log-log axes, and exponential growth "
        "on semilog axes ({figure}). {table} gives the slopes of the last two.{relation}",
        figure=figure,
        table=table,
        relation=_relation(results) if forms else "",
    )
    return Section("Growth", [*forms, text, figure, table], _answers(results, scaling))


def _forms(results: Results, model: Model) -> list[Block]:
    trend, n = model.trend, results.problem.size_symbol
    data = pd.DataFrame(
        {"form": fit.name, **fit.parameters}
        | {"r_squared": fit.r_squared, "scatter": fit.scatter, "miss": fit.miss, "weight": fit.weight}
        for fit in trend.candidates
    )
    formulas = {fit.name: trend_formula(fit, n) for fit in trend.candidates}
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


def _rate_table(results: Results, fitted: dict[str, SolverScaling]) -> Table:
    data = pd.DataFrame(
        {
            "solver": name,
            "statistic": growth.statistic,
            "sizes": len(growth.fitted),
            "degree": growth.trend.form("polynomial").parameters["b"],
            "base": growth.trend.form("exponential").parameters["b"],
        }
        for name, growth in fitted.items()
    )
    columns = [
        Column("Solver", "solver"),
        Column("Through", ("statistic", "sizes"), lambda statistic, sizes: counted(sizes, statistic)),
        Column("Degree", "degree", partial(number, digits=2)),
        Column("Factor", "base", factor),
    ]
    caption = results.say(
        "The growth of the {noun} at {sizes}: the degree if it is polynomial, and the factor for each unit "
        "of {size} if it is exponential.",
        noun=EFFORT_NOUNS[results.groups.variable],
        sizes=results.sizes({size for growth in fitted.values() for size in growth.fitted}),
    )
    return Table("scaling", caption, data, columns)


def _answers(results: Results, scaling: Scaling) -> list[Text]:
    return []
