"""`fit_model`, and the `Model` that it returns."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from labsreport.analysis.distribution.identify import Distribution, identify_distribution
from labsreport.analysis.distribution.restarts import RestartAdvice
from labsreport.analysis.distribution.size_summary import SizeSummary
from labsreport.analysis.groups import Groups, RunsOrGroups
from labsreport.analysis.model.features import Features, Given, values_by_size
from labsreport.analysis.model.growth import SolverScaling, Trend, solver_scaling, steadier_statistic
from labsreport.analysis.model.predictor import Predictor
from labsreport.analysis.model.published import As3dModel, fit_as3d
from labsreport.analysis.model.targets import FEWEST_SIZES, Targets, size_set
from labsreport.analysis.model.validation import PROBABILITIES, SizeCheck, Validation, check_size
from labsreport.analysis.sample import Estimate, Floats
from labsreport.display import html_table
from labsreport.errors import InputError, InsufficientData, whole_number
from labsreport.prediction.forecast import Budget, Probability, check_probability
from labsreport.runs import Runs
from labsreport.wording import named_sizes, size_ranges

MOST_SIZES = 20_000
MOST_BACKTESTS = 50
BACKTEST_WORK = 20_000  # sizes, summed over all the refits
TABULATED_SIZES = 30
_SMOOTH_SIZES = 14


@dataclass(frozen=True, eq=False, repr=False)
class TrendCurve:
    """The predicted run time over a range of sizes.

    Attributes
    ----------
    statistic : {"mean", "median"}
        Which statistic of the run time is predicted.
    sizes, value, low, high : numpy.ndarray
        The prediction at each size, with its 95% interval.
    observed : dict
        The measured statistic at each size that was run.
    """

    statistic: str
    sizes: Floats
    value: Floats
    low: Floats
    high: Floats
    observed: dict[int, Estimate]


class Model(Predictor):
    """Predictions of one solver's effort at any size, with 95% intervals. `fit_model` makes one.

    Attributes
    ----------
    solver, variable : str
        The solver, and whether its effort is in "evaluations" or in "seconds".
    train : tuple of int
        The training sizes.
    sizes : tuple of SizeSummary
        The runs of each training size. Runs that met no target have an entry for each of several values
        in their traces.
    """

    def __repr__(self) -> str:
        return f"<Model of the {self.variable} of {self.solver}, trained on {named_sizes(self.train)}>"

    def _repr_html_(self) -> str:
        shown = {"solver": self.solver, "variable": self.variable, "sizes": self.sizes, "notes": self.notes}
        return html_table("Model", shown)

    def budget(
        self, size: int, probability: float, regressors: Given = None, *, target: float | None = None
    ) -> Budget:
        """Predict the effort that the solver needs to succeed with a given probability.

        Parameters
        ----------
        size : int
            Any size, whether or not it was run.
        probability : float
            From 0.000001 to 0.999999.
        regressors : mapping, optional
            The values at `size` of any regressors that the runs do not hold.
        target : float, optional
            The default is the target of the runs or, if they ran to the best known values, the best known
            value at `size`. Other targets need a problem that gives their rarity, as LABS does.

        Returns
        -------
        Budget
            Its field `assured` is the budget to allocate.
        """
        return self.forecast(size, regressors, target=target).budget(probability)

    def probability(
        self, size: int, budget: float, regressors: Given = None, *, target: float | None = None
    ) -> Probability:
        """Predict the probability that a run succeeds within `budget`. The rest is as in `Model.budget`."""
        found = self.forecast(size, regressors, target=target, restarts=False).probability(budget)
        restarted = self.forecast(size, regressors, target=target)
        return replace(found, restarted=restarted.probability(budget)) if restarted.restarts else found

    def rate(self, size: int, regressors: Given = None, *, target: float | None = None) -> Estimate:
        """Predict λ, the number of successes for each unit of effort. The arguments are those of `budget`."""
        return Estimate.of_draws(1 / self.forecast(size, regressors, target=target).means())

    def restart_advice(
        self, size: int, regressors: Given = None, *, target: float | None = None
    ) -> RestartAdvice:
        """Predict the best restart cutoff and the speed-up on several cores.

        The runs of the nearest training sizes are rescaled to this size, until they hold 100 successes.
        The arguments are those of `budget`.
        """
        if why_bound := self.forecast(size, regressors, target=target).bound_reason:
            raise InsufficientData(f"there is no advice on restarts at size {size}: {why_bound}")
        return self._advice(self.features.point(int(size), self.target_at(size, target), regressors))

    def typical(
        self, size: int, regressors: Given = None, *, target: float | None = None, use_own: bool = True
    ) -> Estimate:
        """Predict the mean effort for each success, or the median of a run, as `statistic` says."""
        is_mean = self.statistic == "mean"
        forecast = self.forecast(size, regressors, target=target, restarts=is_mean, use_own=use_own)
        return Estimate.of_draws(forecast.means() if is_mean else np.exp(forecast.quantiles(0.5)[:, 0]))

    @cached_property
    def statistic(self) -> str:
        """Which statistic figures and checks show: "mean", or "median" if a few long runs decide the mean."""
        return "median" if self.cure_fraction else steadier_statistic([each.sample for each in self.sizes])

    @cached_property
    def distribution(self) -> Distribution:
        """The tests of seven standard families against the training runs."""
        return identify_distribution(self.sizes)

    @cached_property
    def scaling(self) -> SolverScaling:
        """The training sizes that share a target, as `scaling_diagram` and `growth_rate` see them."""
        return solver_scaling(
            {each.size: each.sample for each in self.with_one_target}, statistic=self.statistic
        )

    @property
    def trend(self) -> Trend:
        """The growth of `statistic` with the size alone, if it is polynomial, exponential or in between."""
        return self.scaling.require_trend(self.solver)

    @cached_property
    def plain(self) -> As3dModel:
        """AS³D as published, fitted to the training sizes that share one target."""
        return fit_as3d(self.with_one_target)

    def as3d_at(self, size: int, target: float | None = None) -> As3dModel | None:
        """`plain`, or None if it was fitted to another target than the one at this size."""
        with suppress(InsufficientData):
            own = self.with_one_target[-1].target if self._targets.stepped else self.target_at(size)
            if self.target_at(size, target) == own:
                return self.plain
        return None

    @cached_property
    def coefficients(self) -> dict[str, Estimate]:
        """The coefficient of each feature in the regression of the log median."""
        units = dict.fromkeys(["rarity", "log solutions"] * self._targets.has_facts, 1.0)
        units |= {"log " * each.logged + each.column: each.unit for each in self.features.regressors}
        draws = {
            name: self._run_times.trend.coefficient(i) / unit for i, (name, unit) in enumerate(units.items())
        }
        return {
            name: Estimate.of_draws(draws[name])
            for name in units
            if name != "log solutions" or self.counts_solutions
        }

    @cached_property
    def counts_solutions(self) -> bool:
        """Whether the published number of solutions enters the model at any training size."""
        return any(
            (facts := self.features.facts(each.size, each.target)) and facts.solutions for each in self.sizes
        )

    def without_solution_counts(self) -> "Model":
        """The same model, as if no number of solutions had been published."""
        return Model(replace(self.features, counts_solutions=False), self.sizes)

    @property
    def law(self) -> "Model":
        """The model for all targets, which is this model itself."""
        return self

    @property
    def rungs(self) -> tuple[SizeSummary, ...]:
        """The pairs of a size and a target that the model was fitted to; the same as `sizes`."""
        return self.sizes

    @cached_property
    def checks(self) -> tuple[SizeCheck, ...]:
        """The checks of `validate` at the sizes of the model's own runs that it was not fitted to."""
        return self.validate(self._groups.runs).checks if set(self._groups.sizes) - set(self.train) else ()

    def validate(
        self, runs: Runs, sizes: Iterable[int] | None = None, probabilities: Sequence[float] = PROBABILITIES
    ) -> Validation:
        """Compare the predictions with runs at other sizes.

        Parameters
        ----------
        runs : Runs
            Runs of the same solver.
        sizes : iterable of int, optional
            The default is every size of `runs` that is not a training size.
        probabilities : sequence of float
            Those whose budgets are checked.

        Returns
        -------
        Validation
        """
        targets = self._targets
        if runs is not self._groups.runs:
            several = isinstance(runs, Runs) and len(runs.solvers) > 1
            targets = Targets(Groups.of_solver(runs, self.solver if several else None, self.variable))
        present = {each.size: each for each in targets.levels}  # of several targets at a size, the hardest
        wanted = set(present) - set(self.train) if sizes is None else size_set("sizes", sizes)
        if not (found := [each for size, each in present.items() if size in wanted]):
            raise InputError(
                f"none of the sizes to validate has runs; the runs are at {size_ranges(present)}"
            )
        return self._checked(found, probabilities, targets, refit=False)

    def backtest(self, probabilities: Sequence[float] = PROBABILITIES) -> Validation:
        """Predict each size that was run from a model that is fitted afresh to the smaller ones.

        At most 50 evenly spaced sizes are predicted, and fewer if there are many hundreds.
        """
        peers = list({each.size: each for each in self._peers}.values())
        if len(peers) <= FEWEST_SIZES:
            raise InsufficientData(
                f"a backtest needs runs at {FEWEST_SIZES + 1} sizes or more, not {len(peers)}"
            )
        count = min(MOST_BACKTESTS, 2 + BACKTEST_WORK // len(peers))
        places = np.unique(np.linspace(FEWEST_SIZES, len(peers) - 1, count).round().astype(int))
        return self._checked([peers[place] for place in places], probabilities, self._targets, refit=True)

    def trend_curve(self, up_to: int | None = None) -> TrendCurve:
        """The trend from the smallest training size to `up_to`, by default the largest size that was run."""
        largest = self._peers[-1].size if up_to is None else whole_number("up_to", up_to, self.train[-1])
        # Without features the curve is smooth, and with restarts each point is slow.
        sizes = self.predictable(
            self.train[0], largest, TABULATED_SIZES if self.coefficients else _SMOOTH_SIZES
        )
        value, low, high = np.reshape(
            [astuple(self.typical(size, use_own=False)) for size in sizes], (-1, 3)
        ).T
        observed = {each.size: getattr(each, self.statistic) for each in self._peers}
        return TrendCurve(self.statistic, np.array(sizes, float), value, low, high, observed)

    def predictable(self, smallest: int, largest: int, most: int = TABULATED_SIZES) -> list[int]:
        """Sizes of a range at which the model can predict. A long range is thinned to `most` of them."""
        sizes = {*np.geomspace(smallest, largest, most).round().astype(int).tolist()}
        if largest - smallest < most or self.features.regressors:
            known = (
                self.features.regressors[0].values
                if self.features.regressors
                else range(smallest, largest + 1)
            )
            sizes = {size for size in known if smallest <= size <= largest}
        return [size for size in sorted(sizes) if self.can_predict(size)]

    def can_predict(self, size: int) -> bool:
        """Whether the target and the regressors at this size are known, and the model holds for them."""
        with suppress(InputError):
            return bool(self.features.point(size, self.target_at(size)))
        return False

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the predictions must know."""
        runs, stuck = (sum(getattr(each, count) for each in self.sizes) for count in ("runs", "stuck"))
        zeros = sum(int(np.sum(each.sample.times == 0)) for each in self.sizes)
        others = {each.size for each in self._targets.levels if each.size >= self.train[0]}
        others -= {each.size for each in self._peers}
        unsolved = set(self.train) - {each.size for each in self.sizes if each.successes}
        notes = {
            f"The runs at {named_sizes(others)} have another target, and are left out of the model.": others,
            f"No run succeeded at {named_sizes(unsolved)}, which gives only a lower bound.": unsolved,
            "No size has two successes, so the run times are assumed to be exponential.": all(
                each.successes < 2 for each in self.sizes
            ),
            f"{stuck:,} of {runs:,} runs got stuck or ended in error.": stuck,
            f"Successes become rare long before the limit: about {self.cure_fraction:.0%} of the runs would "
            "never end.": self.cure_fraction,
            f"{zeros:,} of {runs:,} runs took 0 {self.variable}, counted as half the least above 0.": zeros,
        }
        return tuple(note for note, applies in notes.items() if applies)

    @cached_property
    def with_one_target(self) -> list[SizeSummary]:
        """The training sizes that share a target, if those are most of them."""
        own = [each for each in self.sizes if each.target == self._groups.targets.get(each.size)]
        sizes = set(self._targets.without_steps([each.size for each in own]))
        if 2 * len(sizes) < len(self.train):
            raise InsufficientData(
                "most of the training sizes must share one target to fit a trend in the size"
            )
        return [each for each in own if each.size in sizes]

    @cached_property
    def _peers(self) -> list[SizeSummary]:
        """The runs that the model can speak of, from the smallest training size up."""
        targets = self._targets
        return [
            each
            for each in targets.levels
            if each.size >= self.train[0]
            and (targets.has_facts or not targets.stepped or each.target in (None, self.sizes[-1].target))
        ]

    def _checked(
        self, sizes: Sequence[SizeSummary], probabilities: Sequence[float], targets: Targets, refit: bool
    ) -> Validation:
        for probability in probabilities:
            check_probability(probability)
        values = {
            each.column: values_by_size(targets.groups.runs, each.column) for each in self.features.regressors
        }
        checks, skipped = [], {}
        for summary in sizes:
            size, target = summary.size, summary.target
            given = {column: known[size] for column, known in values.items() if size in known}
            try:
                targets.chosen([size])
                model = Model(self.features, _usable(self.features, self._peers, size)) if refit else self
                target = target if targets.has_facts or targets.stepped else None
                single, restarted = [
                    model.forecast(size, given, target=target, restarts=each) for each in (False, True)
                ]
                checks.append(
                    check_size(
                        summary, single, restarted, model.as3d_at(size, target), self.statistic, probabilities
                    )
                )
            except InputError as error:
                skipped[size] = str(error)
        return Validation(tuple(checks), skipped)


Law = Model


def _usable(features: Features, levels: Iterable[SizeSummary], below: float = np.inf) -> list[SizeSummary]:
    """A target that is proved to have no solution says nothing about the effort to reach one."""
    return [
        each
        for each in levels
        if each.size < below and (not (facts := features.facts(each.size, each.target)) or facts.solvable)
    ]


def fit_model(
    runs: RunsOrGroups,
    train: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
    regressors: Iterable[str] | None = None,
    like: int | None = None,
) -> Model:
    """Fit a Bayesian model of how a solver's run-time distribution changes with the size.

    Run times follow a generalised gamma distribution, with censoring. If it fits badly, its quantiles are
    corrected towards the empirical ones. The logarithm of the median is a regression on the size, with a
    smooth departure from a line and a between-size variance. For LABS, the rarity of the target and the
    number of solutions are further features. The manual states the whole model.

    Parameters
    ----------
    runs : Runs
        They need successes at three sizes or more.
    train : iterable of int, optional
        The sizes to learn from. The default is all.
    solver : str, optional
        It may be left out if the runs are of one solver.
    variable : {"evaluations", "seconds"}, optional
        The effort to predict. The default is evaluations, if the runs have them.
    regressors : iterable of str, optional
        Numeric columns of `runs.sizes` or `runs.table` to add to the regression. The default for LABS is
        "classes", the published number of optimal solutions. `[]` leaves that out.
    like : int, optional
        If the target steps between sizes and the problem does not say how targets compare, the default
        training sizes are those with the target of this size, or else with that of the largest sizes.

    Returns
    -------
    Model

    References
    ----------
    R. L. Prentice. A log gamma model and its maximum likelihood estimation. Biometrika 61, 1974.

    G. Wahba. Improper priors, spline smoothing and the problem of guarding against model errors in
    regression. Journal of the Royal Statistical Society B 40, 1978.

    Examples
    --------
    >>> import pandas as pd
    >>> sizes = np.repeat(range(10, 20), 200)
    >>> effort = np.random.default_rng(1).exponential(2.0**sizes)
    >>> budget = fit_model(Runs(pd.DataFrame({"size": sizes, "evaluations": effort}))).budget(22, 0.95)
    >>> budget.low < 3 * 2**22 < budget.high
    True
    """
    groups = Groups.of_solver(runs, solver, variable)
    if not groups.runs.has_sizes:
        raise InsufficientData("the runs have no sizes; name their column with --column size=NAME")
    if len(groups.sizes) > MOST_SIZES:
        raise InsufficientData(
            f"a model takes at most {MOST_SIZES:,} sizes, not {len(groups.sizes):,}; round the sizes in your "
            "table so that fewer distinct ones remain"
        )
    targets = Targets(groups)
    sizes = targets.chosen(train)
    if not targets.has_facts:
        sizes = targets.without_steps(sizes, like, strict=train is not None)
    features, wanted = Features.named(targets, regressors, sizes), set(sizes)
    return Model(features, _usable(features, (each for each in targets.levels if each.size in wanted)))


def fit_law(
    runs: RunsOrGroups,
    train: Iterable[int] | None = None,
    solver: str | None = None,
    variable: str | None = None,
) -> Model:
    """Like `fit_model`, but only for a problem that says how rare each target is, as LABS does.

    Parameters
    ----------
    runs, train, solver, variable
        As for `fit_model`.

    Returns
    -------
    Model

    Examples
    --------
    >>> import labsreport as lr
    >>> model = fit_law(lr.run_campaign(range(29, 35), runs=20))
    >>> model.budget(50, 0.95, target=5).value < model.budget(50, 0.95, target=4).value
    True
    """
    if not Targets(groups := Groups.of_solver(runs, solver, variable)).has_facts:
        raise InsufficientData(
            "labsreport cannot predict across targets on this problem; use fit_model on one target"
        )
    return fit_model(groups, train)
