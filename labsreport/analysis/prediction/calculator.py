"""A model's forecasts as data, and the JavaScript that reads them."""

from collections.abc import Sequence
from dataclasses import astuple
from importlib.resources import files
from typing import Any

import numpy as np

from labsreport.analysis.prediction.forecast import PROBITS, Forecast


def calculator_script() -> str:
    """JavaScript that defines `predictBudget(description, size, probability)` and
    `predictProbability(description, size, budget)`, for a description from `Model.calculator`.
    """
    return files(__package__).joinpath("calculator.js").read_text(encoding="utf-8")


def describe_forecasts(forecasts: Sequence[Forecast], smooth: bool) -> dict[str, Any]:
    """`smooth` says that sizes between those of the forecasts may be interpolated."""
    return {
        "smallest": forecasts[0].size,
        "largest": forecasts[-1].size,
        "smooth": smooth,
        "probits": PROBITS.round(9).tolist(),
        "forecasts": [
            {
                "size": forecast.size,
                "freedom": forecast.freedom,
                "weights": forecast.weights.tolist(),
                "centres": forecast.centres.tolist(),
                "errors": np.sqrt(forecast.variances).tolist(),
                "offsets": forecast.offsets.round(6).tolist(),
                "offsetErrors": np.sqrt(forecast.offset_variances).round(5).tolist(),
                "reach": astuple(forecast.reach),
            }
            for forecast in forecasts
        ],
    }
