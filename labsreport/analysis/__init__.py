"""Functions from runs to results. They write no files, draw nothing, and hold for any problem."""

# Modules reach `scipy.stats` through `scipy`, which loads it on first use: that takes half a second.

from dataclasses import is_dataclass

from labsreport.analysis.by_size import results_by_size
from labsreport.analysis.comparing.benchmark import (
    InstanceCurves,
    PairScatter,
    Scores,
    cactus,
    instances_solved,
    pair_scatter,
    par_scores,
    performance_profile,
    solver_scores,
    virtual_best,
)
from labsreport.analysis.comparing.compare import compare
from labsreport.analysis.comparing.comparison import Comparison
from labsreport.analysis.comparing.critical_difference import CriticalDifference, critical_difference
from labsreport.analysis.comparing.friedman import Friedman
from labsreport.analysis.comparing.kolmogorov import KolmogorovSmirnov, kolmogorov_smirnov
from labsreport.analysis.comparing.signed_rank import SignedRank, wilcoxon
from labsreport.analysis.comparing.verdicts import Outcome, SpeedupKind, Verdict
from labsreport.analysis.description import (
    Description,
    GroupSamples,
    describe_runs,
    quality_distribution,
    run_time_distribution,
)
from labsreport.analysis.distribution.identify import Distribution, FamilyVerdict, identify_distribution
from labsreport.analysis.distribution.restarts import CoreCount, RestartAdvice
from labsreport.analysis.distribution.size_summary import Diagnostics, FamilyFit, SizeSummary, summarise_sizes
from labsreport.analysis.groups import Groups
from labsreport.analysis.model.advice import restart_advice
from labsreport.analysis.model.cost import campaign_cost, seconds_per_evaluation, size_costs
from labsreport.analysis.model.fitted import Law, Model, TrendCurve, fit_law, fit_model
from labsreport.analysis.model.growth import (
    GrowthDifference,
    GrowthRate,
    Scaling,
    Trend,
    TrendFit,
    compare_growth,
    growth_rate,
    scaling_diagram,
)
from labsreport.analysis.model.published import As3dModel, LeastSquaresTrend, least_squares_trends
from labsreport.analysis.model.validation import BudgetCheck, SizeCheck, Validation
from labsreport.analysis.quality.classification import Classification, classify
from labsreport.analysis.quality.equal_effort import Budgets, Fairness, fairness
from labsreport.analysis.quality.gaps import Gaps, GapScale, quality_gaps
from labsreport.analysis.quality.robustness import Robustness, robustness
from labsreport.analysis.quality.surface import SuccessProbability, Surface, success_probability
from labsreport.analysis.sample import Estimate, Quantile, Sample, Steps, SuccessCurve
from labsreport.analysis.sweep import Sweep, find_sweeps
from labsreport.display import displayed
from labsreport.prediction.forecast import Budget, Forecast, Probability

__all__ = [
    "As3dModel",
    "Budget",
    "BudgetCheck",
    "Budgets",
    "Classification",
    "Comparison",
    "CoreCount",
    "CriticalDifference",
    "Description",
    "Diagnostics",
    "Distribution",
    "Estimate",
    "Fairness",
    "FamilyFit",
    "FamilyVerdict",
    "Forecast",
    "Friedman",
    "GapScale",
    "Gaps",
    "GroupSamples",
    "Groups",
    "GrowthDifference",
    "GrowthRate",
    "InstanceCurves",
    "KolmogorovSmirnov",
    "Law",
    "LeastSquaresTrend",
    "Model",
    "Outcome",
    "PairScatter",
    "Probability",
    "Quantile",
    "RestartAdvice",
    "Robustness",
    "Sample",
    "Scaling",
    "Scores",
    "SignedRank",
    "SizeCheck",
    "SizeSummary",
    "SpeedupKind",
    "Steps",
    "SuccessCurve",
    "SuccessProbability",
    "Surface",
    "Sweep",
    "Trend",
    "TrendCurve",
    "TrendFit",
    "Validation",
    "Verdict",
    "cactus",
    "campaign_cost",
    "classify",
    "compare",
    "compare_growth",
    "critical_difference",
    "describe_runs",
    "fairness",
    "find_sweeps",
    "fit_law",
    "fit_model",
    "growth_rate",
    "identify_distribution",
    "instances_solved",
    "kolmogorov_smirnov",
    "least_squares_trends",
    "pair_scatter",
    "par_scores",
    "performance_profile",
    "quality_distribution",
    "quality_gaps",
    "restart_advice",
    "results_by_size",
    "robustness",
    "run_time_distribution",
    "scaling_diagram",
    "seconds_per_evaluation",
    "size_costs",
    "solver_scores",
    "success_probability",
    "summarise_sizes",
    "virtual_best",
    "wilcoxon",
]

for _result in [globals()[name] for name in __all__]:
    if isinstance(_result, type) and is_dataclass(_result):
        displayed(_result)
