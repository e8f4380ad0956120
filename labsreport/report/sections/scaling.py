"""How the effort grows with the size: the scaling bases, and the form of the growth."""

from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from typing import Any

from matplotlib.axes import Axes

from labsreport import analysis
from labsreport.errors import InputError
from labsreport.report.document import Column, Figure, Math, Section, Table, with_interval
from labsreport.report.phrases import EFFORT_NOUNS, estimate
from labsreport.report.plots.scaling import AXES, plot_scaling, plot_scaling_fits
from labsreport.report.results import Results
from labsreport.report.sections.published import published_bases
from labsreport.wording import base_decimals, fixed, p_value, percent


def scaling_section(results: Results) -> Section:
    figures = [
        Figure(
            f"scaling-fits-{variable}" if index else "scaling-fits",
            f"{_what_is_drawn(results, scaling)} Bars are 95% intervals, which a mark may hide. The legend "
            "gives each fitted line's scaling base, the factor by which it rises with each unit.",
            partial(plot_scaling_fits, scaling, problem=results.problem),
            height=2.4,
            on_request=index > 0,
        )
        for index, (variable, scaling) in enumerate(results.scalings.items())
    ]
    table = _base_table(results)
    text = results.say(
        "If the effort grows exponentially, as {growth}, then $b$ is called the scaling base. {figure} shows "
        "the fits, and {table} gives their bases. Each base is the slope of the solver's trend at its "
        "largest {size}, so that start-up costs at small {size}s do not distort it. Its interval allows for "
        "the randomness of the runs, for differences in difficulty between single {size}s, and for a bend in "
        "the trend. It is therefore often wider than that of a least-squares line.",
        growth=Math(rf"a\,b^{results.problem.size_symbol}"),
        figure=figures[0],
        table=table,
    )
    blocks = [text, *figures, table, *published_bases(results)]
    return Section("Scaling", blocks, _answers(results), figures[0] if results.has_rivals else None)


def _answers(results: Results) -> list[str]:
    (variable, scaling), *_ = results.scalings.items()
    if not (own := scaling.solvers[results.solver]).trend:
        return []
    base, degree = (own.rate(results.solver, form) for form in ("exponential", "polynomial"))
    show, noun = partial(fixed, decimals=base_decimals([base.value])), results.problem.size_noun
    growth = f"grows by a factor of {estimate(base, show)} with each unit of {noun}"
    if own.trend.likelier_form == "polynomial":
        growth = f"grows as the {noun} to the power {estimate(degree, fixed)}"
        growth += ". Exponential growth is less probable, but is not ruled out" * base.plausible
    return [
        f"Near {noun} {own.fitted[-1]}, the {own.statistic} {EFFORT_NOUNS[variable]} of {results.solver} "
        f"{growth}."
    ]


def _what_is_drawn(results: Results, scaling: analysis.Scaling) -> str:
    statistic = " or ".join(sorted({each.statistic for each in scaling.solvers.values() if len(each.sizes)}))
    noun, size = EFFORT_NOUNS[scaling.distributions.variable], results.problem.size_noun
    text = f"The {statistic} {noun} to reach the target, against the {size}."
    if not results.groups.sample.success.all():
        text += " It includes the effort of failed runs. A point with too few successes is left out."
    return text


def _base_table(results: Results) -> Table:
    """A solver has one row if its bases in evaluations and in seconds rest on the same sizes."""
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    for solver, variable in product(results.groups.solvers, results.scalings):
        if (own := results.scalings[variable].solvers.get(solver)) and own.trend:
            fit = {
                "solver": solver,
                "statistic": own.statistic,
                "smallest": own.fitted[0],
                "largest": own.fitted[-1],
            }
            rows.setdefault(tuple(fit.values()), fit)[variable] = own.trend.form("exponential").b
    decimals = base_decimals(row[key].value for row in rows.values() for key in row.keys() & results.scalings)
    statistics, sizes = sorted({row["statistic"] for row in rows.values()}), f"{results.problem.size_noun}s"
    return Table(
        "scaling-bases",
        f"Scaling bases of the {' or '.join(statistics)} effort, and the {sizes} on which they were "
        "estimated.",
        rows.values(),
        [
            Column("Solver", "solver"),
            Column(sizes.capitalize(), ("smallest", "largest"), "{}–{}".format),
            *([Column("Statistic", "statistic")] if len(statistics) > 1 else []),
            *with_interval("Base", "evaluations", "Evaluations", decimals=decimals),
            *with_interval("Base", "seconds", "Seconds", decimals=decimals),
        ],
    )


def growth_section(results: Results) -> Section:
    (variable, scaling), *_ = results.scalings.items()
    own, n = scaling.solvers[results.solver], results.problem.size_symbol
    rows: dict[str, dict[str, Any]] = {
        name: {"solver": name, "statistic": each.statistic, "degree": each.trend.form("polynomial").b}
        | {fit.name: fit.weight for fit in each.trend.candidates}
        for name, each in scaling.solvers.items()
        if each.trend
    }
    for rival in rows.keys() - {results.solver}:
        with suppress(InputError):  # they may share too few sizes
            rows[rival]["p_value"] = analysis.compare_growth(
                results.groups, rival, results.solver, "exponential", own.statistic, own.fitted, variable
            ).p_value
    forms = {"polynomial": f"{n}^b", "root-exponential": rf"b^{{\sqrt{{{n}}}}}", "exponential": f"b^{n}"}
    tested = (
        f"The p-value tests whether the scaling base equals that of {results.solver}, and is not adjusted."
    )
    table = Table(
        "scaling",
        f"The posterior probabilities of three forms of growth of the {EFFORT_NOUNS[variable]}.",
        rows.values(),
        [
            Column("Solver", "solver"),
            *(Column(Math(formula), form, percent, "Probability") for form, formula in forms.items()),
            *with_interval("Degree", "degree", "If polynomial", decimals=2),
            Column("p", "p_value", p_value, note=tested),
        ],
    )
    figure = Figure(
        "scaling",
        f"{_what_is_drawn(results, scaling)} The panels have linear, log-log and semilog axes.",
        partial(_draw_on_three_axes, results, scaling),
        height=4.2,
        grid=(3, 1),
    )
    text = results.say(
        "Polynomial growth is a straight line on log-log axes, and exponential growth on semilog axes "
        "({figure}). {table} says how probable each form is, given the runs.",
        figure=figure,
        table=table,
    )
    return Section("The form of growth", [text, figure, table])


def _draw_on_three_axes(results: Results, scaling: analysis.Scaling, *panels: Axes) -> None:
    for ax, axes in zip(panels, AXES, strict=True):
        plot_scaling(scaling, ax, axes, results.problem)
    for upper, lower in pairwise(panels):
        upper.set_xlabel("")
        lower.legend_ = None
