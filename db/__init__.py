"""Studies in DuckDB. All SQL is in this package."""

from db.store import Store, StudyEntry

__all__ = ["Store", "StudyEntry"]
