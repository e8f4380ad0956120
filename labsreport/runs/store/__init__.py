"""The store: one SQLite file with a campaign's plan, its runs and its reproducibility record."""

from labsreport.runs.store.load import read_store
from labsreport.runs.store.merge import Merged, merge_stores
from labsreport.runs.store.opening import is_store

__all__ = ["Merged", "is_store", "merge_stores", "read_store"]
