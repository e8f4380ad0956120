"""The figures and report sections of the experimental analysis."""

from labsreport.report.experiment.distribution_plots import plot_boxes, plot_distribution, plot_scaling
from labsreport.report.experiment.sections import experiment_sections
from labsreport.report.experiment.solver_plots import (
    plot_classification,
    plot_comparison,
    plot_dominance,
    plot_fairness,
    plot_kolmogorov_smirnov,
    plot_robustness,
    plot_signed_ranks,
    plot_winners,
)
from labsreport.report.experiment.surface_plots import plot_anytime, plot_qrtd, plot_sqt, plot_timed_sqd

__all__ = [
    "experiment_sections",
    "plot_anytime",
    "plot_boxes",
    "plot_classification",
    "plot_comparison",
    "plot_distribution",
    "plot_dominance",
    "plot_fairness",
    "plot_kolmogorov_smirnov",
    "plot_qrtd",
    "plot_robustness",
    "plot_scaling",
    "plot_signed_ranks",
    "plot_sqt",
    "plot_timed_sqd",
    "plot_winners",
]
