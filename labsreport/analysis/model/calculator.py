"""A model's forecasts as data, for the calculator of the HTML report."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from labsreport.analysis.distribution.levels import PROBITS
from labsreport.analysis.model.forecast import WARINESS, WIDEST, Forecast


def describe_forecasts(forecasts: Sequence[Forecast], smooth: bool) -> dict[str, Any]:
    """`smooth` says that sizes between those of the forecasts may be interpolated."""
    return {
        "smallest": forecasts[0].size,
        "largest": forecasts[-1].size,
        "smooth": smooth,
        "probits": PROBITS.round(9).tolist(),
        "widest": WIDEST,
        "wariness": WARINESS,
        "forecasts": [_describe(forecast) for forecast in forecasts],
    }


def _describe(forecast: Forecast) -> dict[str, Any]:
    return {
        "size": forecast.size,
        "freedom": forecast.freedom,
        "weights": forecast.trend.weights.tolist(),
        "centres": forecast.trend.centres.round(6).tolist(),
        "errors": np.sqrt(forecast.trend.variances).tolist(),
        "familyWeights": forecast.offsets.weights.tolist(),
        "offsets": forecast.offsets.values.round(4).tolist(),
        "offsetErrors": np.sqrt(forecast.offsets.variances).round(4).tolist(),
        "plateau": astuple(forecast.plateau),
        "restarted": _describe(forecast.restarted) if forecast.restarted else None,
        "cutoff": forecast.cutoff,
        "shot": forecast.shot,
    }
