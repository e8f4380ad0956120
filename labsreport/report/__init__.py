"""Figures, tables and their rendering as HTML and LaTeX. The statistics come from `labsreport.analysis`."""

from labsreport.report.build import write_report as write_report
from labsreport.report.experiment import *  # noqa: F403
from labsreport.report.folder import ReportFiles as ReportFiles
from labsreport.report.prediction.plots import plot_achieved as plot_achieved
from labsreport.report.prediction.plots import plot_backtest as plot_backtest
from labsreport.report.prediction.plots import plot_rates as plot_rates
from labsreport.report.prediction.plots import plot_restarts as plot_restarts
from labsreport.report.prediction.plots import plot_trend as plot_trend
from labsreport.report.prediction.size_plots import plot_histogram as plot_histogram
from labsreport.report.prediction.size_plots import plot_qq as plot_qq
from labsreport.report.prediction.size_plots import plot_survival as plot_survival
from labsreport.report.sequences import plot_autocorrelation as plot_autocorrelation
