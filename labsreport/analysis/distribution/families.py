"""The run-time distributions, each written for z = effort / centre and one positive `shape`.

The centre is the statistic that gets the trend: the mean, or the median where the tail is heavy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.sample import Floats

LOG_ROOT_2PI = np.log(2 * np.pi) / 2
LN2 = np.log(2)
SMALLEST = 1e-300

Function = Callable[[Any, Any], Floats]  # of z or a probability, and the shape


@dataclass(frozen=True)
class Family:
    name: str
    statistic: str
    log_density: Function
    log_survival: Function
    quantile: Function
    parameters: Callable[[float, float], dict[str, float]]  # the usual ones, from centre and shape
    shape_name: str = ""  # what `shape` is to a reader, and
    shape_power: float = 1  # the power of `shape` that gives it
    shape_range: tuple[float, float] = (1e-3, 20)
    spreads: bool = True  # whether the runs close in on the centre as the shape goes to 0

    def bounded(self, log_shape: Any) -> Any:
        return np.clip(log_shape, *np.log(self.shape_range))

    def log_quantile(self, probability: Any, shape: Any) -> Floats:
        """The floor keeps the normal's negative quantiles, and underflow, out of the logarithm."""
        return np.log(np.maximum(self.quantile(probability, shape), 1e-30))


def _weibull_log_hazard(z: Any, shape: Any) -> Any:
    return np.minimum(np.log(np.maximum(z, SMALLEST)) / shape + np.log(LN2), 200)


def _weibull_log_density(z: Any, shape: Any) -> Any:
    log_hazard = _weibull_log_hazard(z, shape)
    return log_hazard - np.exp(log_hazard) - np.log(z * shape)


def _gamma_log_density(z: Any, shape: Any) -> Any:
    k = shape**-2.0
    return k * (np.log(k * z) - z) - np.log(z) - special.gammaln(k)


def log_gamma_survival(k: Any, x: Any) -> Any:
    """log Q(k, x), continued by its asymptote where Q underflows."""
    survival = special.gammaincc(k, x)
    far = np.maximum(x, k + 1)
    asymptote = k * np.log(far) - far - special.gammaln(k) - np.log(far - k + 1)
    return np.where(survival > SMALLEST, np.log(np.maximum(survival, SMALLEST)), asymptote)


EXPONENTIAL = Family(
    "exponential",
    "mean",
    log_density=lambda z, _: -z,
    log_survival=lambda z, _: -z,
    quantile=lambda p, _: -np.log1p(-p),
    parameters=lambda mean, _: {"λ": 1 / mean},
)
SHIFTED_EXPONENTIAL = Family(
    "shifted exponential",
    "mean",
    log_density=lambda z, r: np.where(z * (1 + r) >= r, np.log1p(r) + r - z * (1 + r), -np.inf),
    log_survival=lambda z, r: np.minimum(r - z * (1 + r), 0),
    quantile=lambda p, r: (r - np.log1p(-p)) / (1 + r),
    parameters=lambda mean, r: {"shift": mean * r / (1 + r), "λ": (1 + r) / mean},
    shape_name="shift × λ",
    shape_range=(1e-9, 1e3),
    spreads=False,
)
WEIBULL = Family(
    "Weibull",
    "median",
    log_density=_weibull_log_density,
    log_survival=lambda z, s: -np.exp(_weibull_log_hazard(z, s)),
    quantile=lambda p, s: (-np.log1p(-p) / LN2) ** s,
    parameters=lambda median, s: {"k": 1 / s, "scale": median / float(LN2) ** s},
    shape_name="k",
    shape_power=-1,
)
GAMMA = Family(
    "gamma",
    "mean",
    log_density=_gamma_log_density,
    log_survival=lambda z, s: log_gamma_survival(s**-2.0, z / s**2),
    quantile=lambda p, s: special.gammaincinv(s**-2.0, p) * s**2,
    parameters=lambda mean, s: {"k": s**-2, "scale": mean * s**2},
    shape_name="k",
    shape_power=-2,
)
LOGNORMAL = Family(
    "lognormal",
    "median",
    log_density=lambda z, s: -((np.log(z) / s) ** 2) / 2 - np.log(z * s) - LOG_ROOT_2PI,
    log_survival=lambda z, s: special.log_ndtr(-np.log(z) / s),
    quantile=lambda p, s: np.exp(s * special.ndtri(p)),
    parameters=lambda median, s: {"median": median, "σ": s},
    shape_name="σ",
)
NORMAL = Family(
    "normal",
    "mean",
    log_density=lambda z, s: -(((z - 1) / s) ** 2) / 2 - np.log(s) - LOG_ROOT_2PI,
    log_survival=lambda z, s: special.log_ndtr((1 - z) / s),
    quantile=lambda p, s: 1 + s * special.ndtri(p),
    parameters=lambda mean, s: {"mean": mean, "σ": mean * s},
    shape_name="σ / mean",
)
PARETO = Family(  # of the second kind (Lomax): exponential at first, with a power law for a tail
    "Pareto",
    "median",
    log_density=lambda z, s: np.log(np.expm1(s * LN2) / s) - (1 + 1 / s) * np.log1p(z * np.expm1(s * LN2)),
    log_survival=lambda z, s: -np.log1p(z * np.expm1(s * LN2)) / s,
    quantile=lambda p, s: np.expm1(-s * np.log1p(-p)) / np.expm1(s * LN2),
    parameters=lambda median, s: {"α": 1 / s, "scale": median / float(np.expm1(s * LN2))},
    shape_name="α",
    shape_power=-1,
    shape_range=(0.02, 10),
    spreads=False,
)
FAMILIES = {
    family.name: family
    for family in (EXPONENTIAL, SHIFTED_EXPONENTIAL, WEIBULL, GAMMA, LOGNORMAL, NORMAL, PARETO)
}
