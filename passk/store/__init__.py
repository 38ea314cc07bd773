"""DuckDB: rows of trials in, tallies per task out. Rows are scanned where they lie, never kept."""

from passk.store.database import Database
from passk.store.tally import GRADED_ROW, Rows, Tally, tally

__all__ = ["GRADED_ROW", "Database", "Rows", "Tally", "tally"]
