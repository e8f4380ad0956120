"""Experimental analysis of solvers, after Hoos and Stützle, as Roberto Cordone's lectures present it."""

from labsreport.analysis.experiment.comparing import compare
from labsreport.analysis.experiment.comparison import Comparison
from labsreport.analysis.experiment.distributions import (
    Description,
    Distributions,
    describe_runs,
    quality_distribution,
    run_time_distribution,
)
from labsreport.analysis.experiment.friedman import Friedman
from labsreport.analysis.experiment.gaps import Gaps, GapScale, quality_gaps
from labsreport.analysis.experiment.kolmogorov import KolmogorovSmirnov, kolmogorov_smirnov
from labsreport.analysis.experiment.scaling import Scaling, scaling_diagram
from labsreport.analysis.experiment.signed_rank import SignedRank, wilcoxon
from labsreport.analysis.experiment.summaries import (
    Classification,
    Fairness,
    Robustness,
    classify,
    fairness,
    robustness,
)
from labsreport.analysis.experiment.surface import Steps, SuccessProbability, Surface, success_probability
from labsreport.analysis.experiment.verdicts import Outcome, Verdict

__all__ = [
    "Classification",
    "Comparison",
    "Description",
    "Distributions",
    "Fairness",
    "Friedman",
    "GapScale",
    "Gaps",
    "KolmogorovSmirnov",
    "Outcome",
    "Robustness",
    "Scaling",
    "SignedRank",
    "Steps",
    "SuccessProbability",
    "Surface",
    "Verdict",
    "classify",
    "compare",
    "describe_runs",
    "fairness",
    "kolmogorov_smirnov",
    "quality_distribution",
    "quality_gaps",
    "robustness",
    "run_time_distribution",
    "scaling_diagram",
    "success_probability",
    "wilcoxon",
]
