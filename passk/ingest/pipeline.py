"""The path from files to runs. `_read` lists the steps, and each returns a value."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from passk.ingest.dataset import Dataset, Load, choose_tasks
from passk.ingest.discovery.folders import STANDARD_INPUT
from passk.ingest.discovery.unpacking import Discovered, discover
from passk.ingest.files.input_file import InputFile
from passk.ingest.files.reports import READ_ERRORS, report_for, skipped
from passk.ingest.files.workspace import Workspace, stamps
from passk.ingest.history.saved_files import read_saved
from passk.ingest.labels.joining import join_labels
from passk.ingest.logs.copies import copied_logs
from passk.ingest.logs.counting import count_logs
from passk.ingest.logs.replays import mark_replays
from passk.ingest.option_checks import unmatched_ignores, unmatched_picks, unused_options
from passk.ingest.parsing import SKIPPED_BY_RECIPE, Progress, parse
from passk.ingest.recipes.counting import Context
from passk.ingest.recipes.loading import read_tables
from passk.ingest.recipes.tables import Table
from passk.ingest.runs.cause_labels import cause_labels
from passk.ingest.runs.duplicates import drop_repeats
from passk.ingest.runs.load_notes import file_notes
from passk.ingest.runs.naming import group_by_run
from passk.ingest.runs.origins import folder_below
from passk.ingest.runs.pooling import pool
from passk.ingest.tables.frames import save_frame
from passk.model.file_report import FileReport
from passk.model.grouping import group_by
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.store.database import DatabaseError

if TYPE_CHECKING:
    import pandas as pd

_DEFAULTS = ReadOptions()


def read_paths(
    paths: Sequence[Path],
    options: ReadOptions = _DEFAULTS,
    *,
    root: Path | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read files and folders. Bad input is reported in the result and never raised.

    Args:
        paths: Files, folders or archives.
        options: How to read them.
        root: The folder that holds uploads. Their names are shown from it, and nothing above it
            is read or lends a name.
        progress: Is called on this thread with the fraction that is done, and a label.
    """
    workspace = Workspace()
    found = discover(paths, workspace.scratch, root=root)
    names = [path for file in found.files for path in file.paths]
    typed = [] if STANDARD_INPUT in paths else [*map(str, paths), *options.arguments(names)]
    return _read(found, options, workspace, typed, progress or (lambda *_: None))


def read_frame(frame: "pd.DataFrame", options: ReadOptions = _DEFAULTS) -> Dataset:
    """Read a pandas frame as any other table. Named index levels count as columns."""
    workspace = Workspace()
    path = workspace.scratch.new_path()
    file = InputFile(path=path, name="frame", location=PurePosixPath("frame"), chosen=True)
    try:
        save_frame(workspace.database, frame, file)
        found = Discovered((file,), {}, (Path("frame"),))
    except (*READ_ERRORS, DatabaseError) as error:
        found = Discovered((), {file: report_for(file, error)}, (Path("frame"),))
    return _read(found, options, workspace, (), lambda *_: None)


def _read(
    found: Discovered,
    options: ReadOptions,
    workspace: Workspace,
    command: Sequence[str],
    progress: Progress,
) -> Dataset:
    """Parse the files, count their trials, drop the repeats, and group what is left into runs.

    Counting comes before the repeats are dropped, because the one scan that counts also shows
    which tasks have any. Only those are read again.
    """
    database, before = workspace.database, stamps(found.files)

    aside = _label_files(found.files, options)
    saved = read_saved([file for file in found.files if file not in aside], options, database)
    parsed = parse(saved.others, options, database, lambda done, label: progress(done / 2, label))
    problems = list(dict.fromkeys(unused_options(options, parsed)))
    logs, refused = [], dict[InputFile, FileReport]()
    for own in group_by(parsed.logs, lambda log: log.recipe.tag).values():
        refused |= copied_logs(own, parsed.reports)
    marked = mark_replays([log for log in parsed.logs if log.file not in refused], options)
    for own in group_by(marked, lambda log: log.recipe.tag).values():
        batches, clashes = count_logs(database, own, options.task_columns)
        logs += batches
        refused |= clashes
    grouped = _grouping(options, found.given, parsed.tables)
    tables = read_tables(
        () if problems else parsed.tables,
        Context(
            database,
            options.task_columns,
            grouped,
            len(parsed.tables) > 1,
            options.date_order,
            lambda _: None,
        ),
        [source.file.paths for batch in (*logs, *saved.batches) for source in batch.sources],
        command,
        lambda done, label: progress(0.5 + done / 2, label),
    )
    batches = [*tables.batches, *logs, *saved.batches]
    unique = drop_repeats(database, batches, options)
    groups = group_by_run(unique.parts, options, found.given)
    labelled = join_labels(
        groups.parts,
        batches,
        options,
        workspace,
        lambda other: group_by_run(unique.parts, other, found.given).parts,
    )
    labels = cause_labels(unique.parts)
    runs = [
        pool(database, model, parts, options.errors, labels)
        for (model, _), parts in labelled.parts.items()
    ]

    reports = {**found.reports, **aside, **saved.reports, **parsed.reports, **refused}
    for file, report in reports.items():
        if report.error and options.recipe_for(*file.paths).skip:
            reports[file] = skipped(file, SKIPPED_BY_RECIPE)
    asked = [report.reading for report in reports.values() if report.reading]
    reports |= {**tables.reports, **unique.reports}
    notes = [*found.notes, *unique.notes, *groups.notes, *labelled.notes, *file_notes(reports)]
    if options.config:
        notes.append(Note("config", f"The options in {options.config} apply."))
    load = Load(
        runs=tuple(runs),
        parts=labelled.parts,
        labelled=labelled,
        logs=tuple(marked),
        reports=reports,
        readings=(*tables.readings, *asked),
        notes=tuple(notes),
        problems=(*problems, *groups.problems, *labelled.problems),
        unmatched=unmatched_picks(options, [*found.files, *reports], parsed.tables)
        | unmatched_ignores(options.recipe, parsed.tables)
        | {**groups.unmatched, **labelled.unmatched},
        cause_labels=labels,
        given=found.given,
        stamps=stamps(reports) | before,
        workspace=workspace,
    )
    progress(1, "Done")
    return choose_tasks(load, options)


def _label_files(files: Sequence[InputFile], options: ReadOptions) -> dict[InputFile, FileReport]:
    """Leave out the file of labels, where it lies among the results."""
    found = {}
    for file in files if options.labels else ():
        with suppress(OSError, RuntimeError, ValueError):
            if (file.on_disk or file.path).samefile(Path(options.labels or "").expanduser()):
                found[file] = skipped(file, "it holds the labels")
    return found


def _grouping(
    options: ReadOptions, given: Sequence[Path], tables: Sequence[Table]
) -> Callable[[Table], Hashable | None]:
    """Return what gives the model that the options put a table in, if they do."""
    files = [table.file for table in tables if options.by_folder]
    folders = dict(zip(files, folder_below(given, files), strict=True))
    return lambda table: (
        table.number if options.by_file else folders.get(table.file) or options.name
    )
