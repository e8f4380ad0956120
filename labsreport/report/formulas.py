"""Fitted trends as LaTeX maths."""

import math

from labsreport.analysis import PlainModel, TrendFit
from labsreport.formats import goodness
from labsreport.report.document import Math

_FORMS = {
    "exponential": r"{a} \cdot {b}^{{{n}}}",
    "polynomial": r"{a} \cdot {n}^{{{b}}}",
    "root-exponential": r"{a} \cdot {b}^{{\sqrt{{{n}}}}}",
    "linear": r"{a} + {b}\,{n}",
}


def _number(value: float, digits: int = 3) -> str:
    mantissa, _, exponent = f"{value:#.{digits}g}".partition("e")
    return mantissa.rstrip(".") + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")


def r_squared(value: float, decimals: int = 3) -> Math:
    shown = goodness(value, decimals).replace("−", "-")
    return Math(f"R^2 > {shown[1:]}" if shown.startswith(">") else f"R^2 = {shown}")


def plain_formula(plain: PlainModel, symbol: str, digits: int = 3) -> Math:
    return Math(rf"\lambda({symbol}) = {_number(plain.a, digits)}\,e^{{{_number(-plain.b)}\,{symbol}}}")


def trend_formula(fit: TrendFit, symbol: str) -> Math:
    """The trend, in which c is the number of solutions."""
    a, b, *powers = fit.parameters.values()
    # In a base near 1, it is the digits of its distance from 1 that count.
    is_base = fit.name.endswith("exponential") and 1e-9 < abs(b - 1) < 1
    digits = 3 - math.floor(math.log10(abs(b - 1))) if is_base else 3
    base = f"({_number(b, digits)})" if "times" in _number(b, digits) else _number(b, digits)
    growth = _FORMS[fit.name].format(a=_number(a), b=base, n=symbol)
    if powers and fit.name == "linear":
        growth = f"({growth})"
    return Math(growth + "".join(rf" \cdot c^{{{_number(power)}}}" for power in powers))
