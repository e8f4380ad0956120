"""Tables of runs, and the files that they are read from and written to."""

from labsreport.runs.spreadsheet import spreadsheet_text
from labsreport.runs.table import Runs

__all__ = ["Runs", "spreadsheet_text"]
