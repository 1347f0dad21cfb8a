"""Studies in DuckDB. All SQL is in this package."""

from db.faults import Cause, StoreError
from db.store import Store, StudyEntry

__all__ = ["Cause", "Store", "StoreError", "StudyEntry"]
