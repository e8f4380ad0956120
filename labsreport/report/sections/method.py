"""The prediction methods in brief: AS³D, our model, and the model's use of the rarity of a target."""

from functools import partial

from labsreport.analysis import As3dModel, Model, Validation
from labsreport.analysis.distribution.families import EXPONENTIAL
from labsreport.analysis.model.targets import Targets
from labsreport.report.document import (
    Block,
    Column,
    Equation,
    Figure,
    Math,
    Section,
    Table,
    Text,
    with_interval,
)
from labsreport.report.phrases import EFFORT_NOUNS, estimate
from labsreport.report.plots.distribution import plot_histogram
from labsreport.report.plots.model import plot_law, plot_rates, plot_trend
from labsreport.report.results import Results
from labsreport.report.sections.distribution import wants_log_bins
from labsreport.wording import counted, exact, fixed, number


def as3d_formula(fit: As3dModel, symbol: str, digits: int = 3) -> Text:
    rate = Math(rf"\lambda({symbol}) =\,"), number(fit.a, digits), Math(rf"\,e^{{{-fit.b:.3g}\,{symbol}}}")
    return rate, " with ", Math(f"R^2 = {fit.r_squared:.2f}")


def trend_statistic(results: Results) -> str:
    """What the figures and the checks of the model show."""
    is_per_success = results.model.statistic == "mean" and not results.own.sample.success.all()
    return f"{results.model.statistic} {EFFORT_NOUNS[results.variable]}{' per success' * is_per_success}"


def method_section(results: Results) -> Section:
    model, n = results.model, results.problem.size_symbol
    train = results.sizes(model.train)
    shown = [each for each in results.summaries if each.size in {*model.train, *results.validation_sizes}]
    rates = Figure(
        "as3d-trend",
        results.say(
            r"The rate of success $\lambda${of_solver} at each {size} with its 95% interval, and the line "
            "that AS³D fits to {train}.",
            train=train,
        ),
        partial(
            plot_rates,
            model.plain,
            shown,
            train=model.train,
            variable=results.variable,
            problem=results.problem,
        ),
    )
    prediction = Figure(
        "model-trend",
        results.say(
            "The {statistic}{of_solver} at each {size}, as measured and as our model predicts it from "
            "{train}, with 95% intervals.{jagged}",
            statistic=trend_statistic(results),
            train=train,
            jagged=" The prediction is uneven because it uses the number of optimal solutions."
            * model.counts_solutions,
        ),
        partial(
            plot_trend,
            model.trend_curve(),
            train=model.train,
            variable=results.variable,
            problem=results.problem,
        ),
        height=2.3,
    )
    blocks: list[Block] = [
        results.say(
            "AS³D (analysis of stochastic solvers based on their statistical distributions) [[as3d]] assumes "
            r"that the {effort} to reach the target is exponentially distributed. Its rate $\lambda$ is the "
            r"reciprocal of the mean. AS³D fits a line to the logarithm of $\lambda$ at small {size}s {n}:"
        ),
        Equation(rf"\lambda({n}) = a\,e^{{-b{n}}}, \qquad x_p = -\ln(1-p)/\lambda({n}),"),
        results.say(
            "where $x_p$ is the budget within which a run succeeds with probability $p$. For {solver}, the "
            "fit uses {train}, and gives {formula} ({figure}).{caution}",
            train=train,
            formula=as3d_formula(model.plain, n),
            figure=rates,
            caution=" These runs do not look exponential, so AS³D is shown only for comparison."
            * (model.distribution.family != "exponential"),
        ),
        *_histogram(results, model),
        rates,
        results.say(
            "Our model ({figure}) is Bayesian. It lets the {effort} follow a generalised gamma distribution "
            "[[prentice]], of which the exponential is a special case. If it fits badly, its quantiles are "
            "corrected towards the empirical ones. The logarithm of the median is a regression on the "
            "{size}{facts}. The regression may bend smoothly [[wahba]], and single {size}s may lie off it. "
            "The budget that we recommend is the quantile of the posterior predictive distribution, and we "
            "call it the assured budget. It gives the probability $p$ on average over {size}s, but not at "
            "every single {size}.",
            figure=prediction,
            facts=", on how rare the target is, and on the published number of optimal solutions"
            * model.counts_solutions,
        ),
        prediction,
    ]
    if not results.own.sample.success.all():
        blocks.append(
            results.say(
                "Failed runs count in every estimate. A run that a limit stopped is censored there, and a "
                r"run that gave up or ended in error never succeeds. The rate $\lambda$ is then the number "
                "of successes divided by the {unit} of all runs, and quantiles come from the Kaplan–Meier "
                "curve [[kaplan-meier]]. In the tables, > and < mark values for which the runs give only a "
                "bound."
            )
        )
    return Section("Prediction methods", [*blocks, *model.notes], key_figure=prediction)


def _histogram(results: Results, model: Model) -> list[Figure]:
    """That of the largest training size with a fit, if there is one."""
    return [
        Figure(
            "as3d-histogram",
            results.say(
                "Histogram of the {effort} in {count} runs{of_solver}{at}, and the fitted exponential "
                "density.",
                count=f"{summary.runs:,}",
                at=results.at(summary.size),
            ),
            partial(
                plot_histogram,
                summary.diagnostics(EXPONENTIAL.name, wants_log_bins(results)),
                variable=results.variable,
            ),
        )
        for summary in [each for each in model.sizes if each.fit(EXPONENTIAL)][-1:]
    ]


def rarity_section(results: Results) -> Section | None:
    """All sizes and targets against the rarity of the target, where the runs have several targets or none."""
    targets, levels = Targets(results.own), len(set(results.own.targets.values()))
    if not targets.has_facts or levels == 1 or (levels and not targets.stepped):
        return None  # the trend in the size has said it all
    model = results.model
    caption = results.say(
        "The mean {effort}{of_solver}, divided by the {size}, against the rarity of the target."
    )
    caption = caption, " Hollow marks are validation runs." * bool(model.checks)
    figure = Figure("law", caption, partial(plot_law, model, problem=results.problem), 2.3)
    text = results.say(
        "The rarity $R$ of a target says how seldom a solution that a local search visits would meet it. It "
        "follows from the {size} and the target alone, without any run. The prediction model was trained on "
        "{pairs} of a {size} and a target ({figure}). In its regression of the log {effort}, the coefficient "
        "of $R$ is {slope}.",
        pairs=counted(len(model.sizes), "pair"),
        figure=figure,
        slope=estimate(model.coefficients["rarity"], fixed),
    )
    title = f"One model for every {results.problem.size_noun} and target"
    if not (error := Validation(model.checks, {}).typical_miss):
        return Section(title, [text, figure], key_figure=figure)
    table = Table(
        "law-checks",
        f"The {trend_statistic(results)} at the validation {results.problem.size_noun}s.",
        (
            {"size": each.size, "target": each.target, "rarity": model.rarity(each.size, each.target)}
            | {"measured": each.empirical, "predicted": each.predicted, "ratio": each.ratio}
            for each in model.checks
        ),
        [
            results.size_column,
            Column("Target", "target", exact),
            Column("Rarity", "rarity", decimals=1),
            *with_interval("Measured", "measured"),
            *with_interval("Predicted", "predicted"),
            Column("Ratio", "ratio", note="The ratio is predicted over measured."),
        ],
    )
    answer = results.say(
        "One model predicts the {effort}{of_solver} for any {size} and target. At {count} that it was not "
        "trained on, its geometric mean error was a factor of {error}.",
        count=counted(len(model.checks), results.problem.size_noun),
        error=number(error),
    )
    return Section(
        title, [text, figure, (answer, results.say(" See {table}.", table=table)), table], [answer], figure
    )
