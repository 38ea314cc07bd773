"""Opens each file of a load, and finds its tables or its logs."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from passk.ingest.files.input_file import InputFile, NoResultsError
from passk.ingest.files.reports import READ_ERRORS, UNUSED_LABELS, refusal_reports, skipped
from passk.ingest.files.sidecars import Sidecars
from passk.ingest.format import SourceFile
from passk.ingest.logs.counting import ParsedLog
from passk.ingest.opening import read_logs
from passk.ingest.recipes.tables import Table
from passk.ingest.recipes.tools import as_its_tool_means, open_with_tools, skip_by_product
from passk.ingest.tables import parquet
from passk.ingest.tables.partitions import parts_folder
from passk.ingest.vocabulary import names
from passk.model.declared import hint
from passk.model.errors import InputError
from passk.model.file_report import FileReport
from passk.model.options import ReadOptions
from passk.model.paths import match_path
from passk.model.recipe import Names
from passk.store import Database
from passk.store.database import DatabaseError

Progress = Callable[[float, str], None]
"""Is told the fraction of a step that is done, and what is being done."""
SKIPPED_BY_RECIPE = "its recipe leaves it out"
OTHER_PATH = "its path does not fit the pattern" + hint("path_columns", end="")


@dataclass(frozen=True)
class Parsed:
    tables: Sequence[Table]
    logs: Sequence[ParsedLog]
    reports: Mapping[InputFile, FileReport]
    """The files that gave neither."""


def parse(
    files: Sequence[InputFile], options: ReadOptions, database: Database, progress: Progress
) -> Parsed:
    """Parse the logs whole, and the tables as far as their first rows."""
    sidecars = Sidecars(files)
    found: list[Table | ParsedLog] = []
    reports: dict[InputFile, FileReport] = {}
    for done, (file, *parts) in enumerate(groups := _read_together(files)):
        progress(done / len(groups), f"Reading {file.name}")
        source = SourceFile(file, options.recipe_for(*file.paths), sidecars)
        try:
            found += _open(source, parts, database, first_number=len(found))
        except (*READ_ERRORS, DatabaseError) as error:
            reports |= refusal_reports(file, parts, error)
    tables, only_labels = [], all(map(_holds_labels, found))
    for table in _with_shared_picks([item for item in found if isinstance(item, Table)], options):
        if _holds_labels(table) and not only_labels:
            reports[table.file] = skipped(table.file, UNUSED_LABELS)
            continue
        try:
            tables += [] if table.given.skip else [as_its_tool_means(table)]
        except InputError as error:
            reports |= refusal_reports(table.file, table.parts, error)
    logs = [item for item in found if isinstance(item, ParsedLog)]
    return Parsed(tables, logs, reports)


def _holds_labels(item: Table | ParsedLog) -> bool:
    """Say whether a table in a folder is as `passk label` writes it, and no option grades by it."""
    return (
        isinstance(item, Table)
        and item.raw.columns[: len(names.LABEL_FILE)] == names.LABEL_FILE
        and not any(names.is_among(name, names.OUTCOME) for name in item.raw.columns)
        and not (item.file.chosen or "label" in item.given.outcome_column)
    )


def _read_together(files: Sequence[InputFile]) -> list[list[InputFile]]:
    """Return the files that are read together: the Parquet parts of one table, or one file."""
    groups = defaultdict(list)
    for file in files:
        folder = parts_folder(file)
        groups[folder if folder and file.starts_with(parquet.MAGIC) else file].append(file)
    return list(groups.values())


def _open(
    source: SourceFile, parts: Sequence[InputFile], database: Database, first_number: int
) -> Sequence[Table | ParsedLog]:
    file, recipe = source.file, source.recipe
    if recipe.skip:
        raise NoResultsError(SKIPPED_BY_RECIPE)
    if recipe.path_columns and not match_path(
        recipe.path_columns, parts_folder(file) or file.location
    ):
        raise NoResultsError(OTHER_PATH)
    skip_by_product(source)
    for_failures = names.mentions(file.location.stem, names.FAILURES + names.TROUBLE)
    if not file.path.stat().st_size and (parts_folder(file) or (for_failures and not file.chosen)):
        raise NoResultsError("it is empty")
    if parts or not (contents := read_logs(source)):
        return open_with_tools(source, database, parts, first_number)
    if not any(log.rows for log in contents.logs):
        raise file.error("it holds no trials. Export the results again.")
    logs = enumerate(contents.logs, first_number)
    return [ParsedLog(number, file, recipe, log, contents) for number, log in logs]


def _with_shared_picks(tables: Sequence[Table], options: ReadOptions) -> list[Table]:
    """Apply the picks for a table to the others with its header. A table's own options win."""
    if not options.files:
        return list(tables)
    picks: dict[Names, list[int]] = defaultdict(list)
    for table in tables:
        own = (i for i, one in enumerate(options.files) if one.picked and one.matches(*table.paths))
        picks[table.raw.columns] += own

    def with_picks(table: Table) -> Table:
        shared = [options.files[i] for i in sorted(set(picks[table.raw.columns]))]
        lent = [
            one._replace(match=("*",), recipe=replace(one.recipe, skip=False, tag=None))
            for one in shared
        ]
        return replace(
            table, given=replace(options, files=(*lent, *options.files)).recipe_for(*table.paths)
        )

    return list(map(with_picks, tables))
