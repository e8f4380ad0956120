"""The forms of growth that a trend may take: four plain ones, and five that bend on every kind of axes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from labsreport.analysis.sample import Floats

SCALES: dict[str, Callable[[Any], Any]] = {  # of the size, on which a form is straight in the log
    "exponential": lambda size: size,
    "polynomial": np.log,
    "root-exponential": np.sqrt,
}
LARGEST_EXPONENT = 700
CONSTANT_SCATTER = 0.15  # as a share of the growing term's


@dataclass(frozen=True)
class Form:
    """Log effort against `along`, which goes from 0 at the first training size to 1 at the last.

    `growth` takes that, the rise, and `bends` further numbers, each with a standard normal prior.
    `parameters` turns them into those of `formula`, given the level, and the origin and span of the scale.
    """

    name: str
    formula: str
    prior: float
    scale: Callable[[Any], Any]
    growth: Callable[..., Any]
    parameters: Callable[..., dict[str, float]]
    bends: int = 0
    rises: tuple[float, float] = (-np.inf, np.inf)

    @property
    def is_straight(self) -> bool:
        return self.growth is _straight

    @property
    def has_constant(self) -> bool:
        return self.growth in (_line, _with_constant)

    def exposure(self, along: Floats, shape: Floats) -> Floats:
        """The share of τ by which sizes scatter: they differ in a growing term, hardly in a constant."""
        if self.growth is not _with_constant:
            return np.ones(len(along))
        rise, bend = shape
        return np.asarray(
            CONSTANT_SCATTER + (1 - CONSTANT_SCATTER) * special.expit(rise * (along - _crossing(bend)))
        )


def _exp(exponent: float) -> float:
    return float(np.exp(min(exponent, LARGEST_EXPONENT)))


def parameters_of_line(scale: Callable[[Any], Any], slope: float, intercept: float) -> dict[str, float]:
    """The a and b of a·n^b, a·b^n or a·b^√n, from the line that log effort follows on that scale."""
    return {"a": _exp(intercept), "b": float(slope) if scale is np.log else _exp(slope)}


def _straight(along: Floats, rise: Any) -> Any:
    return rise * along


def _straight_parameters(
    form: Form, level: float, origin: float, span: float, rise: float
) -> dict[str, float]:
    return parameters_of_line(form.scale, rise / span, level - rise * origin / span)


def _line(along: Floats, rise: Any) -> Any:
    """A line that has crossed zero gives NaN."""
    factor = 1 + along * np.expm1(rise)
    return np.log(np.where(factor > 0, factor, np.nan))


def _line_parameters(form: Form, level: float, origin: float, span: float, rise: float) -> dict[str, float]:
    slope = float(_exp(level) * np.expm1(rise) / span)
    return {"a": _exp(level) - slope * origin, "b": slope}


def _crossing(bend: Any) -> Any:
    """Where two terms are equal: most likely among the training sizes, where it can be seen."""
    return 0.35 + 0.4 * bend


def _with_constant(along: Floats, rise: Any, bend: Any) -> Any:
    return np.logaddexp(0, rise * (along - _crossing(bend)))


def _constant_parameters(
    form: Form, level: float, origin: float, span: float, rise: float, bend: float
) -> dict[str, float]:
    growing = _straight_parameters(form, level - rise * _crossing(bend), origin, span, rise)
    return growing | {"c": _exp(level)}


def _two_terms(along: Floats, rise: Any, bend: Any, slower: Any) -> Any:
    steep = rise * (along - _crossing(bend))
    return np.logaddexp(_slower_share(slower) * steep, steep)


def _slower_share(slower: Any) -> Any:
    return special.expit(0.5 * slower - 0.4)


def _two_terms_parameters(
    form: Form, level: float, origin: float, span: float, rise: float, bend: float, slower: float
) -> dict[str, float]:
    steep, gentle = (
        _straight_parameters(form, level - each * _crossing(bend), origin, span, each)
        for each in (rise, rise * _slower_share(slower))
    )
    return steep | {"c": gentle["a"], "d": gentle["b"]}


def _curvature(bend: Any) -> Any:
    return np.where(bend == 0, 1e-6, 2 * bend)


def _stretched(along: Floats, rise: Any, bend: Any) -> Any:
    curvature = _curvature(bend)
    return rise * np.expm1(np.minimum(curvature * along, 100)) / np.expm1(curvature)


def _stretched_parameters(
    form: Form, level: float, origin: float, span: float, rise: float, bend: float
) -> dict[str, float]:
    curvature = float(_curvature(bend))
    height, power = float(rise / np.expm1(curvature)), curvature / span
    return {"a": _exp(level - height), "b": height * _exp(-power * origin), "c": power}


_SIZE, _RISING = SCALES["exponential"], (0.01, 200.0)
FORMS = {
    form.name: form
    for form in (
        Form("exponential", "{a:.3g}·{b:.5g}^n", 0.35, _SIZE, _straight, _straight_parameters),
        Form("polynomial", "{a:.3g}·n^{b:.3g}", 0.26, np.log, _straight, _straight_parameters),
        Form("root-exponential", "{a:.3g}·{b:.5g}^√n", 0.17, np.sqrt, _straight, _straight_parameters),
        # With a rise above 12, a line is at zero at the first size.
        Form("linear", "{a:.3g} + {b:.3g}·n", 0.09, _SIZE, _line, _line_parameters, rises=(0, 12)),
        Form("constant + exponential", "{c:.3g} + {a:.3g}·{b:.5g}^n", 0.02,
             _SIZE, _with_constant, _constant_parameters, bends=1, rises=_RISING),
        Form("constant + polynomial", "{c:.3g} + {a:.3g}·n^{b:.3g}", 0.02,
             np.log, _with_constant, _constant_parameters, bends=1, rises=_RISING),
        Form("two powers", "{c:.3g}·n^{d:.3g} + {a:.3g}·n^{b:.3g}", 0.04,
             np.log, _two_terms, _two_terms_parameters, bends=2, rises=_RISING),
        Form("two exponentials", "{c:.3g}·{d:.5g}^n + {a:.3g}·{b:.5g}^n", 0.04,
             _SIZE, _two_terms, _two_terms_parameters, bends=2, rises=_RISING),
        Form("stretched exponential", "{a:.3g}·exp({b:.3g}·n^{c:.3g})", 0.01,
             np.log, _stretched, _stretched_parameters, bends=1, rises=_RISING),
    )
}  # fmt: skip
