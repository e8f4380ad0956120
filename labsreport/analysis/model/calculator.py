"""A model's forecasts as data, for the calculator of the HTML report."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from labsreport.analysis.distribution.levels import PROBITS
from labsreport.analysis.model.forecast import Forecast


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
                "plateau": astuple(forecast.plateau),
            }
            for forecast in forecasts
        ],
    }
