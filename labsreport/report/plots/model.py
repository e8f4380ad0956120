"""Figures of the prediction model: its trend, and its predictions against what was measured."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from labsreport.analysis import (
    As3dModel,
    Estimate,
    Model,
    RestartAdvice,
    SizeSummary,
    TrendCurve,
    Validation,
)
from labsreport.report.phrases import EFFORT_LABELS
from labsreport.report.plots.axes import draw_estimates, linear_axis, log_axis, size_axis, size_label
from labsreport.report.plots.style import BLACK, GREY, NEW_AXES, colour, filled, plotting, series, tint
from labsreport.runs.problem import ANY_PROBLEM, Problem
from labsreport.wording import exact, percent

_LOOKS = {"Training": {"marker": "o"}, "Validation": {"marker": "s", "markerfacecolor": "white"}}
_MOST_NAMED = 12  # targets; with more, each size has its own, and a legend of them says nothing


def _draw_measured(ax: Axes, estimates: Mapping[int, Estimate], train: Sequence[int] | None) -> None:
    log_axis(ax, "y")
    for label, look in _LOOKS.items():
        sizes = [size for size in estimates if (train is None or size in train) == (label == "Training")]
        draw_estimates(ax, sizes, (estimates[size] for size in sizes), color=BLACK, label=label, **look)


@plotting
def plot_rates(
    as3d: As3dModel,
    summaries: Sequence[SizeSummary],
    ax: Axes = NEW_AXES,
    train: Sequence[int] | None = None,
    variable: str = "evaluations",
    problem: Problem = ANY_PROBLEM,
) -> None:
    """Draw the rate of success λ at each size with its 95% interval, and the line that AS³D fits.

    Parameters
    ----------
    as3d : As3dModel
        The fit of AS³D, which is `model.plain`.
    summaries : sequence of SizeSummary
        The sizes to draw, such as `model.sizes`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    train : sequence of int, optional
        The training sizes, by default all. Any other size is drawn as a validation size.
    variable : {"evaluations", "seconds"}
        The kind of effort, for the label of the axis.
    problem : Problem, optional
        It gives the size its name on the axis. Pass `runs.problem`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> model = analysis.fit_model(runs, solver="saw")
    >>> ax = plot_rates(model.plain, model.sizes)
    """
    rates = {summary.size: summary.rate for summary in summaries}
    _draw_measured(ax, rates, train)
    ends = [min(rates), max(rates)]
    ax.plot(ends, as3d.rate(ends), color=colour(1), label="Fitted line")
    ax.set_ylabel(rf"Rate $\lambda$ (per {variable.removesuffix('s')})")
    size_axis(ax, size_label(problem))


@plotting
def plot_trend(
    curve: TrendCurve,
    ax: Axes = NEW_AXES,
    train: Sequence[int] | None = None,
    variable: str = "evaluations",
    problem: Problem = ANY_PROBLEM,
) -> None:
    """Draw the measured mean or median effort at each size, and the prediction with its 95% interval.

    Parameters
    ----------
    curve : TrendCurve
        From `Model.trend_curve`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    train : sequence of int, optional
        The training sizes, by default all. Any other size is drawn as a validation size.
    variable : {"evaluations", "seconds"}
        The kind of effort, for the label of the axis.
    problem : Problem, optional
        It gives the size its name on the axis. Pass `runs.problem`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> model = analysis.fit_model(runs, solver="saw")
    >>> ax = plot_trend(model.trend_curve(up_to=37))
    """
    _draw_measured(ax, curve.observed, train)
    ax.fill_between(curve.sizes, curve.low, curve.high, color=tint(), linewidth=0, label="95% interval")
    ax.plot(curve.sizes, curve.value, color=colour(0), linewidth=1.2, label="Predicted")
    ax.set_ylabel(f"{curve.statistic.capitalize()} {EFFORT_LABELS[variable].lower()}")
    size_axis(ax, size_label(problem))


@plotting
def plot_backtest(
    validation: Validation,
    ax: Axes = NEW_AXES,
    variable: str = "evaluations",
    problem: Problem = ANY_PROBLEM,
) -> None:
    """Draw the predicted and the measured mean or median effort at each size, with 95% intervals.

    Parameters
    ----------
    validation : Validation
        From `Model.backtest` or `Model.validate`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    variable : {"evaluations", "seconds"}
        The kind of effort, for the label of the axis.
    problem : Problem, optional
        It gives the size its name on the axis. Pass `runs.problem`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> model = analysis.fit_model(runs, solver="saw")
    >>> ax = plot_backtest(model.backtest())
    """
    checks = validation.checks
    sizes = [check.size for check in checks]
    value, low, high = np.array([[c.predicted.value, c.predicted.low, c.predicted.high] for c in checks]).T
    log_axis(ax, "y")
    draw_estimates(ax, sizes, (each.empirical for each in checks), color=BLACK, marker="o", label="Measured")
    width = float(np.clip(110 / len(checks), 2, 7))
    ax.plot(sizes, value, "_", color=colour(0), markersize=width, markeredgewidth=1.3, label="Predicted")
    bottom, top = ax.get_ylim()
    # The first intervals rest on three sizes, and can span many decades.
    low, high = np.maximum(low, bottom / 30), np.minimum(high, top * 30)
    ax.vlines(sizes, low, high, tint(), linewidth=width, zorder=1, label="Its 95% interval")
    ax.set_ylim(min(bottom, low.min()), max(top, high.max()))
    ax.set_ylabel(f"{checks[0].statistic.capitalize()} {EFFORT_LABELS[variable].lower()}")
    size_axis(ax, size_label(problem))


@plotting
def plot_achieved(
    validation: Validation, ax: Axes = NEW_AXES, probability: float = 0.95, problem: Problem = ANY_PROBLEM
) -> None:
    """Draw the share of runs at each size that succeeded within the predicted budget.

    Parameters
    ----------
    validation : Validation
        From `Model.backtest` or `Model.validate`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    probability : float
        The probability of success for which the budgets were predicted.
    problem : Problem, optional
        It gives the size its name on the axis. Pass `runs.problem`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> model = analysis.fit_model(runs, solver="saw")
    >>> ax = plot_achieved(model.backtest())
    """
    budgets = {c.size: b for c in validation.checks for b in c.budgets if b.probability == probability}
    assured = {size: budget.achieved for size, budget in budgets.items() if budget.achieved}
    as3d = {size: budget.as3d_achieved.value for size, budget in budgets.items() if budget.as3d_achieved}
    draw_estimates(ax, assured, assured.values(), label="Assured budget", **filled())
    ax.plot(list(as3d), list(as3d.values()), "x", color=colour(1), markeredgewidth=1, label="AS³D")
    ax.axhline(probability, color=GREY, linestyle="--", lw=0.8, label=f"Intended: {percent(probability)}")
    ax.set_ylabel("Runs within the budget")
    bottom = min(ax.get_ylim()[0], probability - 0.1)
    ax.set_ylim(bottom, 1 + 0.03 * (1 - bottom))
    ax.yaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    size_axis(ax, size_label(problem))


@plotting
def plot_restarts(advice: RestartAdvice, ax: Axes = NEW_AXES) -> None:
    """Draw the expected effort to a success against the cutoff at which a run is restarted.

    Parameters
    ----------
    advice : RestartAdvice
        From `analysis.restart_advice`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = plot_restarts(analysis.restart_advice(runs.select("saw"), 34))
    """
    expected, unit = advice.expected, advice.variable
    ax.plot(advice.cutoffs, advice.costs, color=colour(0), label="With cutoff")
    ax.axhline(expected.value, color=GREY, linestyle="--", linewidth=0.8, label="No cutoff")
    ax.axhspan(
        expected.low, expected.high, color=tint(), linewidth=0, zorder=0, label="No cutoff, 95% interval"
    )
    if advice.cutoff is not None:
        ax.plot(advice.cutoff, advice.expected_with_cutoff, "o", color=colour(1), label="Best cutoff")
    log_axis(ax, "x")
    log_axis(ax, "y")
    bottom, top = ax.get_ylim()  # a close view would make noise look like an effect
    ax.set_ylim(min(bottom, expected.value / 2), max(top, expected.value * 2))
    ax.set(xlabel=f"Restart cutoff ({unit})", ylabel=f"{unit.capitalize()} per success")


@plotting
def plot_law(law: Model, ax: Axes = NEW_AXES, problem: Problem = ANY_PROBLEM) -> None:
    """Draw the mean effort at each size and target, divided by the size, against the rarity of the target.

    The bars are 95% intervals. Hollow marks are validation sizes, and crosses are the predictions for them.

    Parameters
    ----------
    law : Model
        From `fit_model`, on LABS runs.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    problem : Problem, optional
        It gives the size its name on the axis. Pass `runs.problem`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> model = analysis.fit_model(runs, solver="saw")
    >>> ax = plot_law(model)
    """
    means = {(each.size, each.target): each.mean for each in law.sizes if each.successes}
    means |= {
        (each.size, each.target): each.empirical_rate.inverse() for each in law.checks if each.successes
    }
    targets = sorted({target or 0 for _, target in means})
    log_axis(ax, "y")
    for check in law.checks:
        predicted = law.rarity(check.size, check.target), 1 / check.rate.value / check.size
        ax.plot(*predicted, "x", color=GREY, label="Predicted" if check is law.checks[0] else "")
    for (size, target), mean in sorted(means.items(), key=lambda item: item[0][::-1]):
        index, name = (
            (targets.index(target or 0), f"Target {exact(target)}")
            if len(targets) <= _MOST_NAMED
            else (0, "")
        )
        look = series(index, markers=True) | {"linestyle": ""}
        look["label"] = "" if name in ax.get_legend_handles_labels()[1] else name
        look["markerfacecolor"] = look["color"] if size in law.train else "white"
        scaled = Estimate(mean.value / size, mean.low / size, mean.high / size)
        draw_estimates(ax, [law.rarity(size, target)], [scaled], **look)
    linear_axis(ax, "x", 7)
    log_axis(ax, "y")
    ax.set_xlabel("Rarity $R$ of the target")
    ax.set_ylabel(f"Mean {EFFORT_LABELS[law.variable].lower()} / ${problem.size_symbol}$")
