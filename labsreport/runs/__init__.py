"""Tables of runs, and the files that they are read from and written to."""

from labsreport.runs.columns import NO_SIZE, VARIABLES
from labsreport.runs.formats.spreadsheet import spreadsheet_text
from labsreport.runs.read import read_runs
from labsreport.runs.runs import Runs, require_runs
from labsreport.runs.store import merge_stores
from labsreport.runs.write import export

__all__ = [
    "NO_SIZE",
    "VARIABLES",
    "Runs",
    "export",
    "merge_stores",
    "read_runs",
    "require_runs",
    "spreadsheet_text",
]
