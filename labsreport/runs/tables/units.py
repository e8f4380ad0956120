"""The units of time in which columns come."""

import re
from collections.abc import Mapping

from labsreport.errors import InputError
from labsreport.runs.tables.options import pair_option

_UNITS = {
    1.0: "s sec secs second seconds",
    1e-3: "ms msec msecs milli millis millisec millisecs millisecond milliseconds",
    1e-6: "us µs μs usec usecs µsec μsec micro micros microsec microsecs microsecond microseconds",
    1e-9: "ns nsec nsecs nano nanos nanosec nanosecs nanosecond nanoseconds",
    60.0: "min mins minute minutes",
    3600.0: "h hr hrs hour hours",
    86400.0: "day days",
}
SECONDS_IN = {unit: seconds for seconds, units in _UNITS.items() for unit in units.split()}
_UNCLEAR = {"m", "d", "cs", "ds", "ks", "ps", "ticks", "cycles", "jiffies", "clocks", "weeks", "years"}
_CLOCKS = {"cpu", "wall", "real", "user", "total", "clock", "elapsed"}


def tokens(header: object) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(header)).lower())


def unit_of(header: object, units: Mapping[str, str]) -> float | None:
    """The seconds in the unit of a column of times: 0.001 for `time (ms)`, and None if it names none."""
    named = {name.casefold(): unit for name, unit in units.items()}.get(str(header).casefold())
    if named is not None:
        if named.lower() not in SECONDS_IN:
            raise InputError(f"{named!r} is not a unit of time; choose among ns, us, ms, s, min, h and days")
        return SECONDS_IN[named.lower()]
    words = tokens(header) or [""]
    bracket = re.search(r"[(\[](.*)[)\]]\s*$", str(header))
    in_brackets = set(tokens(bracket[1] if bracket else "")) - _CLOCKS - {"in"}
    if words[-1] in _UNCLEAR or in_brackets - SECONDS_IN.keys():
        raise unit_question(header, "is not known")
    # At the start of a name, "min" is a minimum.
    found = [word for word in words if word in SECONDS_IN and (word != "min" or word == words[-1])]
    return SECONDS_IN[found[-1]] if found else None


def unit_question(header: object, doubt: str) -> InputError:
    option = pair_option("--unit", "units", header, "s")
    return InputError(f"the unit of the column {str(header)!r} {doubt}; name it, as in {option}")
