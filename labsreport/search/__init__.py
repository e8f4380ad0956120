"""Solvers, and `solve`."""

from labsreport.search.best import best_code, look_up_or_build
from labsreport.search.codes import find_codes
from labsreport.search.estimate.timing import SolveTime, estimate_solve
from labsreport.search.machine import build_info, usable_cores
from labsreport.search.plan import OBJECTIVES, Search, plan_search
from labsreport.search.run import Result, count_classes, run_seeds
from labsreport.search.solve import DEFAULT_SECONDS, solve
from labsreport.search.solvers import SOLVERS, solver_version

__all__ = [
    "DEFAULT_SECONDS",
    "OBJECTIVES",
    "SOLVERS",
    "Result",
    "Search",
    "SolveTime",
    "best_code",
    "build_info",
    "count_classes",
    "estimate_solve",
    "find_codes",
    "look_up_or_build",
    "plan_search",
    "run_seeds",
    "solve",
    "solver_version",
    "usable_cores",
]
