"""Fitted trends as LaTeX maths."""

import math

from labsreport.analysis import PlainModel, TrendFit
from labsreport.report.document import Math
from labsreport.wording import goodness

_FORMS = {
    "exponential": r"{a} \cdot {b}^{{{n}}}",
    "polynomial": r"{a} \cdot {n}^{{{b}}}",
    "root-exponential": r"{a} \cdot {b}^{{\sqrt{{{n}}}}}",
    "linear": r"{a} + {b}\,{n}",
    "constant + exponential": r"{c} + {a} \cdot {b}^{{{n}}}",
    "constant + polynomial": r"{c} + {a} \cdot {n}^{{{b}}}",
    "two powers": r"{c} \cdot {n}^{{{d}}} + {a} \cdot {n}^{{{b}}}",
    "two exponentials": r"{c} \cdot {d}^{{{n}}} + {a} \cdot {b}^{{{n}}}",
    "stretched exponential": r"{a} \cdot \exp({b} \cdot {n}^{{{c}}})",
}


def _number(value: float, digits: int = 3) -> str:
    mantissa, _, exponent = f"{value:#.{digits}g}".partition("e")
    return mantissa.rstrip(".") + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")


def _base(value: float) -> str:
    """In a base near 1, it is the digits of its distance from 1 that count."""
    excess = abs(value - 1)
    shown = _number(value, 3 - math.floor(math.log10(excess)) if 1e-9 < excess < 1 else 3)
    return f"({shown})" if "times" in shown else shown


def r_squared(value: float, decimals: int = 3) -> Math:
    shown = goodness(value, decimals).replace("−", "-")
    return Math(f"R^2 > {shown[1:]}" if shown.startswith(">") else f"R^2 = {shown}")


def plain_formula(plain: PlainModel, symbol: str, digits: int = 3) -> Math:
    return Math(rf"\lambda({symbol}) = {_number(plain.a, digits)}\,e^{{{_number(-plain.b)}\,{symbol}}}")


def trend_formula(fit: TrendFit, symbol: str) -> Math:
    """The trend, in which c is the number of solutions."""
    form, powers = _FORMS[fit.name], [_number(fit.parameters[name]) for name in fit.regressors]
    numbers = {
        name: (_base if f"{{{name}}}^" in form else _number)(value) for name, value in fit.parameters.items()
    }
    growth = form.format_map(numbers | {"n": symbol})
    if powers and " + " in growth:
        growth = f"({growth})"
    return Math(growth + "".join(rf" \cdot c^{{{power}}}" for power in powers))
