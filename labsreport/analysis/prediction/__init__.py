"""Predictions of effort at sizes that have not been run. docs/model.md has the formulas."""

from labsreport.analysis.prediction.calculator import calculator_script
from labsreport.analysis.prediction.cost import campaign_cost, seconds_per_evaluation
from labsreport.analysis.prediction.distribution import (
    Distribution,
    FamilyVerdict,
    ShapeTrend,
    identify_distribution,
)
from labsreport.analysis.prediction.forecast import Budget, Forecast, Probability
from labsreport.analysis.prediction.model import Model, TrendCurve, fit_model
from labsreport.analysis.prediction.plain import LeastSquaresTrend, PlainModel, least_squares_trends
from labsreport.analysis.prediction.restarts import CoreCount, RestartAdvice, restart_advice
from labsreport.analysis.prediction.sizes import Diagnostics, FamilyFit, SizeSummary, summarise_sizes
from labsreport.analysis.prediction.trends import Trend, TrendFit
from labsreport.analysis.prediction.validation import BudgetCheck, SizeCheck, Validation

__all__ = [
    "Budget",
    "BudgetCheck",
    "CoreCount",
    "Diagnostics",
    "Distribution",
    "FamilyFit",
    "FamilyVerdict",
    "Forecast",
    "LeastSquaresTrend",
    "Model",
    "PlainModel",
    "Probability",
    "RestartAdvice",
    "ShapeTrend",
    "SizeCheck",
    "SizeSummary",
    "Trend",
    "TrendCurve",
    "TrendFit",
    "Validation",
    "calculator_script",
    "campaign_cost",
    "fit_model",
    "identify_distribution",
    "least_squares_trends",
    "restart_advice",
    "seconds_per_evaluation",
    "summarise_sizes",
]
