"""Checks what the user's solver says, and makes a run of it."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from labsreport import sequences
from labsreport.campaign.own.process import Fault
from labsreport.runs.store.plan import Campaign, Series
from labsreport.runs.store.schema import TRACE_NUMBER, Row

ANSWER_KEYS = ("sequence", "value", "evaluations", "seconds", "status", "success")
_NEAR_LIMIT = 0.9  # a solver that gives up past this share of a limit was stopped by it
_GRACE_SECONDS = 1.0
_MAX_REASON = 300


class Answers:
    """The answers of one run. The run ends with the first that meets the target."""

    def __init__(self, campaign: Campaign, series: Series) -> None:
        self._campaign, self._series = campaign, series
        self.is_labs = campaign.problem == "labs"
        self.has_succeeded = False
        self._value: float | None = None
        self._sequence: str | None = None
        self._evaluations: int | None = None
        self._seconds = 0.0
        self._heard_at = 0.0
        self._status: str | None = None
        self._trace: list[tuple[float, float, float]] = []
        self.start_clock()

    def start_clock(self) -> None:
        self._began = time.monotonic()
        self._limit = self._series.max_seconds or math.inf
        self.deadline = self._began + 1.02 * self._limit + _GRACE_SECONDS

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def add(self, answer: Mapping[str, Any], seconds: float) -> None:
        """Take in an answer that came `seconds` into the run. Raises Fault if it is wrong."""
        if self.has_succeeded:
            return
        if (evaluations := _number(answer, "evaluations", at_least=self._evaluations or 0)) is not None:
            self._evaluations = round(evaluations)
        own_seconds = _number(answer, "seconds", at_least=0)
        self._heard_at = seconds
        self._seconds = max(self._seconds, seconds if own_seconds is None else own_seconds)
        value, sequence = self._checked(answer) if self.is_labs else (_number(answer, "value"), None)
        if value is not None and (self._value is None or self._beats(value, self._value)):
            self._value, self._sequence = value, sequence
            self._trace.append(
                (math.nan if self._evaluations is None else self._evaluations, self._seconds, value)
            )
            target = self._series.target
            self.has_succeeded = target is not None and not self._beats(target, value)
        if self.has_succeeded:
            self.deadline = min(self.deadline, time.monotonic() + _GRACE_SECONDS)
        else:
            self._take_status(answer)

    def ended(self, number: int, seed: int, seconds: float) -> Row:
        """The run of a solver that ended by itself after `seconds`."""
        if self._value is None and self._status is None:
            raise Fault(f"gave no {'sequence' if self.is_labs else 'value'}")
        if self.has_succeeded:
            return self._row(number, seed, "success")
        self._seconds += max(0, seconds - self._heard_at)
        spent = (
            (self._evaluations or 0) / (self._series.max_evaluations or math.inf),
            self._seconds / self._limit,
        )
        return self._row(number, seed, self._status or ("limit" if max(spent) >= _NEAR_LIMIT else "stuck"))

    def cut(self, number: int, seed: int) -> Row:
        """The run of a solver that had to be killed."""
        if self.has_succeeded:
            return self._row(number, seed, "success")
        self._seconds, self._evaluations = max(self._seconds, self._limit), None
        return self._row(number, seed, "limit", f"did not end within its {self._limit:g} s, and was killed")

    def failed(self, number: int, seed: int, reason: str) -> Row:
        """The run of a solver that crashed or was wrong. Nothing that it said is trusted, bar a success."""
        if self.has_succeeded:  # SAT solvers, for one, end a success with a status other than 0
            return self._row(number, seed, "success")
        reason = " ".join(reason.encode(errors="replace").decode().split())[:_MAX_REASON]
        return number, seed, "error", None, None, self.elapsed(), None, reason, b""

    def _row(self, number: int, seed: int, status: str, reason: str | None = None) -> Row:
        trace = np.array(self._trace, TRACE_NUMBER).tobytes()
        return (
            number,
            seed,
            status,
            self._value,
            self._evaluations,
            self._seconds,
            self._sequence,
            reason,
            trace,
        )

    def _beats(self, value: float, other: float) -> bool:
        return value > other if self._campaign.maximise else value < other

    def _take_status(self, answer: Mapping[str, Any]) -> None:
        status = "success" if answer.get("success") is True else answer.get("status")
        if status in ("limit", "stuck"):
            self._status = status
        elif status == "error":
            raise Fault(f"reported an error: {answer.get('reason', 'it gave no reason')}")
        elif status == "success" and self._series.target is not None:
            raise Fault(f"claimed success, but its best value {self._value} misses the target")

    def _checked(self, answer: Mapping[str, Any]) -> tuple[float | None, str | None]:
        """The value and the signs of the answer's sequence."""
        given, series, objective = answer.get("sequence"), self._series, self._campaign.objective
        if given is None:
            return None, None
        try:
            elements = _elements(given, series.size)
        except (ValueError, TypeError, OverflowError) as error:
            raise Fault(f"gave no valid sequence: {error}") from None
        if elements.shape != (series.size,):
            raise Fault(f"gave a sequence of shape {elements.shape}, not of length {series.size}")
        signs = sequences.format_sequence(elements, "signs")
        if not signs.startswith(series.prefix or ""):
            raise Fault("gave a sequence that does not start with the prefix")
        if self._campaign.skew and not sequences.is_skew_symmetric(elements):
            raise Fault("gave a sequence that is not skew-symmetric")
        value = float(sequences.psl(elements) if objective == "psl" else sequences.energy(elements))
        if (claimed := _number(answer, "value")) not in (None, value):
            raise Fault(f"claimed the {objective} {claimed:.15g} for a sequence that has {value:.15g}")
        return value, signs


def _elements(given: Any, length: int) -> Any:
    if not isinstance(given, str):
        return sequences.as_sequences(given)
    notation = "signs" if not given.strip("+-") else "bits" if not given.strip("01") else None
    return sequences.parse_sequence(given, notation, length)


def _number(answer: Mapping[str, Any], key: str, at_least: float = -math.inf) -> float | None:
    value = answer.get(key)
    if value is None:
        return None
    largest = 2.0**62 if key == "evaluations" else 1e300
    if type(value) not in (int, float) or not abs(value) <= largest:
        raise Fault(f"gave {value!r:.40} as its {key}, which is no finite number")
    if value < at_least:
        raise Fault(f"gave {value} as its {key}, which is below {at_least}; count from the start of the run")
    return float(value)
