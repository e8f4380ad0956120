"""Tables of runs, and the files that they are read from and written to."""

from labsreport.runs.read import read_runs
from labsreport.runs.spreadsheet import spreadsheet_text
from labsreport.runs.table import Runs
from labsreport.runs.write import export

__all__ = ["Runs", "export", "read_runs", "spreadsheet_text"]
