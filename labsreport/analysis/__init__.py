"""Pure functions from runs to frozen results: no files, no plots, nothing about one problem."""

from labsreport.analysis.experiment import *  # noqa: F403
from labsreport.analysis.prediction import *  # noqa: F403
from labsreport.analysis.survival import Estimate as Estimate
from labsreport.analysis.survival import SuccessCurve as SuccessCurve
