"""The store: one SQLite file with a campaign's plan, its runs and its reproducibility record."""

from labsreport.runs.store.files import is_store
from labsreport.runs.store.merge import Merged, merge_stores
from labsreport.runs.store.reader import read_store

__all__ = ["Merged", "is_store", "merge_stores", "read_store"]
