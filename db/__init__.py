"""Studies in DuckDB. All SQL is in this package."""

from db.faults import Cause, StoreError
from db.in_memory import free_unused
from db.store import Store, StudyEntry

__all__ = ["Cause", "Store", "StoreError", "StudyEntry", "free_unused"]
