"""The trend engine: every form fitted to log effort against size, and weighed by how it extrapolates."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from labsreport.analysis.model.forms import FORMS, Form
from labsreport.analysis.model.regression import Observations, Regression, regress
from labsreport.analysis.sample import Floats

NEGLIGIBLE = 1e-3  # weight, as a share of the greatest
PLAUSIBLE = 0.05  # the weight from which the data do not rule out a form
START_UP_ODDS = 60  # by which runs that show a start-up time favour the forms with a constant
# In the log, the bend of which half is in doubt; and the error, as a share of that. They were chosen on
# the simulated bends of docs/model.md and on ESA's Lingeling runs, whose bend looks like 6 from the
# smallest 30% of the sizes, and comes to 1.5.
DOUBTFUL_BEND, DOUBT_ERROR = 5.0, 1.1
BEND_INFLATION = 1.6  # of the variance of an extrapolation, which linearising a form that bends understates
FEWEST_TO_BEND = 5  # sizes, beyond one for each regressor
NO_REGRESSORS = np.empty(0)


@dataclass(frozen=True, eq=False)
class Mixture:
    """What is believed of a logarithm: a weight, a centre and a variance for each form, best first."""

    weights: Floats
    centres: Floats
    variances: Floats

    @classmethod
    def of(cls, centre: float, variance: float) -> "Mixture":
        return cls(np.ones(1), np.array([centre]), np.array([variance]))

    @classmethod
    def without_negligible(cls, weights: Floats, centres: Floats, variances: Floats) -> "Mixture":
        weights = np.maximum(weights, 1e-300) * np.isfinite(centres + variances)
        kept = weights >= NEGLIGIBLE * weights.max()
        return cls(weights[kept] / weights[kept].sum(), centres[kept], variances[kept])

    @property
    def mean(self) -> float:
        return float(self.weights @ self.centres)

    def plus(self, other: "Mixture") -> "Mixture":
        """The sum of two that are independent."""
        return self.without_negligible(
            weights=np.outer(self.weights, other.weights).ravel(),
            centres=np.add.outer(self.centres, other.centres).ravel(),
            variances=np.add.outer(self.variances, other.variances).ravel(),
        )


@dataclass(frozen=True, eq=False)
class TrendFit:
    """One form, fitted to logarithms.

    `parameters` has the letters of `formula`, and the coefficient of each regressor in the log effort. `miss`
    is the typical factor by which the form, fitted to the sizes below, missed the next one. `scatter` is τ.
    """

    name: str
    parameters: dict[str, float]
    weight: float
    miss: float
    r_squared: float
    scatter: float
    regressors: tuple[str, ...] = field(repr=False)
    _fit: Regression = field(repr=False)

    @property
    def bends(self) -> bool:
        """Whether this is one of the forms that are straight on no axes."""
        return FORMS[self.name].bends > 0

    @property
    def slope(self) -> tuple[float, float]:
        """Of a form that is straight on some axes, and its standard error."""
        return self._fit.slope

    @property
    def formula(self) -> str:
        factors = [
            f"·{name[4:]}^{value:.3g}" if name.startswith("log ") else f"·exp({value:.3g}·{name})"
            for name, value in self.parameters.items()
            if name in self.regressors
        ]
        growth = FORMS[self.name].formula.format_map(self.parameters)
        return (f"({growth})" if factors and " + " in growth else growth) + "".join(factors)

    def predict(self, size: float, regressors: Floats = NO_REGRESSORS) -> tuple[float, float]:
        """The log effort at a new size, and its variance with that size's own scatter."""
        return self._fit.predict(size, regressors)


@dataclass(frozen=True)
class Trend:
    """The forms that were fitted to a `statistic` of each size, best first."""

    statistic: str
    regressors: tuple[str, ...]
    candidates: tuple[TrendFit, ...]
    freedom: int
    largest: float  # of the sizes

    def __repr__(self) -> str:
        return f"<Trend: {self.statistic} = {self.chosen.formula}, with weight {self.chosen.weight:.0%}>"

    @property
    def chosen(self) -> TrendFit:
        return self.candidates[0]

    @property
    def plausible(self) -> tuple[str, ...]:
        """The forms that the data do not rule out, best first.

        One that bends contains a straight one and cannot be ruled out, so it counts only if the best bends.
        """
        rivals = (fit for fit in self.candidates if self.chosen.bends or not fit.bends)
        return tuple(fit.name for fit in rivals if fit.weight >= PLAUSIBLE)

    def form(self, name: str) -> TrendFit | None:
        """The fit of one form. Efforts that fall with size have only the straight ones."""
        return next((fit for fit in self.candidates if fit.name == name), None)

    def predict(self, size: float, regressors: Floats = NO_REGRESSORS, own_variance: float = 0.0) -> Mixture:
        """The log effort at a size, under the forms that matter."""
        rows = [(fit.weight, *self._extended(fit, size, regressors)) for fit in self.candidates]
        weights, centres, variances = np.array(rows).T
        return Mixture.without_negligible(weights, centres, variances + own_variance)

    def _extended(self, fit: TrendFit, size: float, regressors: Floats) -> tuple[float, float]:
        """A constant fades for certain, but any other bend may pass: the further one departs from the best
        straight form beyond the training sizes, the less of that is believed (a damped trend).
        """
        centre, variance = fit.predict(size, regressors)
        if size <= self.largest or not fit.bends:
            return centre, variance
        variance *= BEND_INFLATION
        if FORMS[fit.name].has_constant:
            return centre, variance
        straight = next(each for each in self.candidates if FORMS[each.name].is_straight)
        here, at_end = (
            fit.predict(at, regressors)[0] - straight.predict(at, regressors)[0]
            for at in (size, self.largest)
        )
        bend = here - at_end
        doubt = abs(bend) / (abs(bend) + DOUBTFUL_BEND)
        return centre - bend * doubt**1.5, variance * (1 - doubt) ** 2 + (DOUBT_ERROR * bend * doubt) ** 2


def fit_trend(
    observed: Observations, statistic: str, regressors: tuple[str, ...] = (), start_up: bool = False
) -> Trend:
    """Fit every form that the sizes can carry. `start_up` says that the runs themselves show a constant."""

    breadth = max(1.0, 2 * np.log(observed.sizes[-1] / observed.sizes[0]))  # the room for a term to take over

    def score(fit: Regression) -> float:
        form = fit.curve.form
        odds = (breadth if form.bends else 1) * (START_UP_ODDS if start_up and form.has_constant else 1)
        return fit.log_evidence + float(np.log(form.prior * odds))

    fits = [regress(form, observed) for form in FORMS.values() if form.is_straight]
    straightest, spare = max(fits, key=score), len(observed.sizes) - len(regressors)
    if straightest.rise > 0:
        others = [form for form in FORMS.values() if not form.is_straight]
        others = [form for form in others if spare >= FEWEST_TO_BEND or not form.bends]
        fits += [regress(form, observed, straightest.rise, straightest.scatter) for form in others]
    fits.sort(key=score, reverse=True)
    weights = special.softmax([score(fit) for fit in fits]).tolist()
    candidates = (_candidate(fit, weight, regressors) for fit, weight in zip(fits, weights, strict=True))
    kept = (fit for fit in candidates if fit.weight >= NEGLIGIBLE * weights[0] or not fit.bends)
    return Trend(statistic, regressors, tuple(kept), freedom=spare - 2, largest=float(observed.sizes[-1]))


def _candidate(fit: Regression, weight: float, regressors: tuple[str, ...]) -> TrendFit:
    curve = fit.curve
    form: Form = curve.form
    level, *slopes = fit.coefficients[: curve.rise_index].tolist()
    shape = fit.coefficients[curve.rise_index :].tolist()
    growth = form.parameters(form, level - curve.regressor_means @ slopes, curve.origin, curve.span, *shape)
    return TrendFit(
        name=form.name,
        parameters=growth | dict(zip(regressors, slopes, strict=True)),
        weight=weight,
        miss=fit.miss,
        r_squared=fit.r_squared,
        scatter=fit.scatter,
        regressors=regressors,
        _fit=fit,
    )
