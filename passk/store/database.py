"""An embedded DuckDB that stays offline, spills to disk and can be shared by threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from duckdb.sqltypes import DuckDBPyType
from numpy.typing import NDArray

MEMORY_LIMIT = "1GB"
MAX_THREADS = 8
"""Each thread holds buffers and a hash table of its own, and all must fit the memory limit."""
POLL_SECONDS = 0.1


class Database:
    def __init__(self, spill_folder: Path) -> None:
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "enable_external_file_cache": False,
                "memory_limit": MEMORY_LIMIT,
                "temp_directory": str(spill_folder),
            }
        )
        [(threads,)] = self.rows("SELECT current_setting('threads')")
        self._connection.execute(f"SET threads = {min(threads, MAX_THREADS)}")
        self.on_progress: Callable[[float], None] = lambda fraction: None
        """Called on the thread that waits for `arrays`."""

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute("SET enable_progress_bar = false")
            return cursor.execute(query).fetchall()

    def types(self, query: str) -> list[tuple[str, DuckDBPyType]]:
        with self._connection.cursor() as cursor:
            relation = cursor.sql(query)
            return list(zip(relation.columns, relation.types, strict=True))

    def arrays(self, query: str) -> dict[str, NDArray[Any]]:
        """Run a long query, reporting progress. No column of the result may hold nulls."""
        with self._connection.cursor() as cursor, ThreadPoolExecutor(1) as worker:
            cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
            result = worker.submit(lambda: cursor.execute(query).fetchnumpy())
            try:
                while wait([result], POLL_SECONDS).not_done:
                    self.on_progress(min(max(cursor.query_progress() / 100, 0), 1))
            except BaseException:
                cursor.interrupt()
                raise
            return {name: np.asarray(values) for name, values in result.result().items()}

    def save_frame(self, frame: object, path: Path) -> None:
        with self._connection.cursor() as cursor:
            cursor.from_df(frame).to_parquet(str(path))

    def close(self) -> None:
        self._connection.close()
