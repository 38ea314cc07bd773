"""Reads a table with a row per task, and joins its columns to the tasks of runs."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from passk.ingest.discovery.unpacking import discover
from passk.ingest.files.input_file import InputFile
from passk.ingest.files.reports import READ_ERRORS, damaged
from passk.ingest.files.workspace import Workspace
from passk.ingest.format import SourceFile
from passk.ingest.recipes.layouts import Layout
from passk.ingest.recipes.sample import Column, Columns, chosen, columns_of, named
from passk.ingest.recipes.tables import open_tables
from passk.ingest.vocabulary import names as vocabulary
from passk.model.declared import hint
from passk.model.errors import InputError
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.model.recipe import Recipe
from passk.model.run import Run
from passk.store import Database
from passk.store.database import DatabaseError, IrregularFileError
from passk.store.tables import JOINER
from passk.text.masking import masked_name
from passk.text.words import count, listed, quoted

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class TaskInfo:
    name: str
    sha256: str
    columns: tuple[str, ...]
    rows: Mapping[tuple[str, str], tuple[str, ...]]
    """By benchmark, which is empty if the table names none, and task id."""

    def keys(self, run: Run) -> list[tuple[str, str]]:
        """Return the key of each task's row, whether or not there is such a row."""
        own = any(benchmark == run.benchmark for benchmark, _ in self.rows)
        return [(run.benchmark if own else "", task) for task in run.task_ids]

    def joined_to(self, run: Run) -> Run:
        """Add the columns to a run. Where both have a value for a task, this table's is kept."""
        blank = ("",) * len(self.columns)
        cells = np.array([self.rows.get(key, blank) for key in self.keys(run)], object)
        columns = dict(run.task_columns)
        for name, values in zip(self.columns, cells.T, strict=True):
            columns[name] = np.where(values == "", columns.get(name, values), values)
        return replace(run, task_columns=columns)

    def mismatches(self, runs: Sequence[Run]) -> list[Note]:
        """Return notes on the ids that only one side has. Raises InputError if none is shared."""
        wanted = {key for run in runs for key in self.keys(run)}
        missing, spare = (
            [quoted(task) for _, task in sorted(keys)]
            for keys in (wanted - self.rows.keys(), self.rows.keys() - wanted)
        )
        if len(missing) == len(wanted):
            raise InputError(
                f"{self.name}: none of its ids ({listed(spare, most=3)}) is a task of the results"
                f" ({listed(missing, most=3)})."
            )
        said = (
            (missing, f"{self.name} has no row for {count(len(missing), 'task')}"),
            (spare, f"No result matches {count(len(spare), 'id')} in {self.name}"),
        )
        return [
            Note("task_info", f"{text} ({listed(ids)}).", ids is missing)
            for ids, text in said
            if ids
        ]


def read_side_table(
    path: Path, options: ReadOptions, workspace: Workspace, what: str
) -> tuple[InputFile, Columns]:
    """Read all of a table that goes with the results. Raises InputError if it is not one table."""
    found = discover([path.expanduser()], workspace.scratch)
    if len(found.files) != 1:
        errors = (report.error for report in found.reports.values() if report.error)
        raise next(errors, InputError(f"{path.name}: {what} must be one table."))
    [file] = found.files
    recipe = options.recipe_for(*file.paths)
    try:
        header, rows = _table(
            SourceFile(file, Recipe(encoding=recipe.encoding)), workspace.database
        )
    except (*READ_ERRORS, DatabaseError) as error:
        raise error if isinstance(error, InputError) else file.error(damaged(error)) from None
    texts = [[unicodedata.normalize("NFC", cell.strip()) for cell in row] for row in rows]
    return file, columns_of(header, texts)


def read_task_info(options: ReadOptions, runs: Sequence[Run], workspace: Workspace) -> TaskInfo:
    """Read the table that `options.task_info` names. Raises InputError if it cannot be used."""
    path = Path(options.task_info or "")
    file, columns = read_side_table(path, options, workspace, "task information")
    recipe, ids = options.recipe_for(*file.paths), {task for run in runs for task in run.task_ids}
    task = chosen(columns, recipe.task_column) or [_id_column(file, columns, ids)]
    benchmarks = {run.benchmark for run in runs} - {""}
    benchmark = [c for c in named(columns, vocabulary.BENCHMARK) if benchmarks & set(c.cells)][:1]
    others = [c for c in columns if c not in (*task, *benchmark) and c.name]
    table: dict[tuple[str, str], tuple[str, ...]] = {}
    for i in range(len(columns[0].written)):
        key = "".join(c.written[i] for c in benchmark), JOINER.join(c.written[i] for c in task)
        key = masked_name(key[0]), masked_name(key[1])
        values = tuple(masked_name(column.written[i], column.name) for column in others)
        if key[1] and table.setdefault(key, values) != values:
            raise file.error(f"task {quoted(key[1])} has two rows that differ. Keep one.")
    return TaskInfo(file.name, file.sha256(), tuple(column.name for column in others), table)


def _id_column(file: InputFile, columns: Sequence[Column], ids: set[str]) -> Column:
    """Return the column of ids that has a usual name, or else the only column of ids."""
    shared = {column: len(ids.intersection(column.written)) for column in columns}
    usual = named(columns, vocabulary.TASK)
    if best := next(
        (c for c in usual if 2 * shared[c] > max(map(shared.__getitem__, usual))), None
    ):
        return best
    found = [column for column in columns if shared[column]]
    if found[1:] or (found and usual):
        raise file.error(
            f"{listed(quoted(c.name) for c in (*usual[:1], *found))} could each hold the ids."
            " Call the right one task_id, or name it" + hint("task_column")
        )
    return (found or usual or columns)[0]


def _table(source: SourceFile, database: Database) -> tuple[tuple[str, ...], Rows]:
    table = open_tables(source, database)[0]
    try:
        return (layout := Layout([table], None)).header, layout.cells(database).all_rows(database)
    except IrregularFileError:
        if table.raw.repair is None:
            raise
    layout = Layout([replace(table, raw=table.raw.repair())], None)
    return layout.header, layout.cells(database).all_rows(database)
