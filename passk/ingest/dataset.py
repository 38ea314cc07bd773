"""What a load gives: the runs, the account of the files, and the means to fetch more on request."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from passk.ingest.files.input_file import InputFile
from passk.ingest.files.reports import READ_ERRORS, damaged
from passk.ingest.files.workspace import Stamp, Workspace, stamps
from passk.ingest.labels.joining import Labelled
from passk.ingest.labels.locating import Whereabouts
from passk.ingest.logs.counting import ParsedLog
from passk.ingest.logs.replays import with_replays_cached
from passk.ingest.parts import Part, selection
from passk.ingest.runs.load_notes import run_notes
from passk.ingest.runs.pooling import pool, task_spellings
from passk.ingest.tasks.task_info import read_task_info
from passk.ingest.tasks.task_selection import TaskChoice, select_tasks
from passk.model.declared import hint
from passk.model.errors import InputError, PasskError
from passk.model.file_report import FileReport
from passk.model.grades import Grade
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.model.reading import Reading
from passk.model.run import NO_CAUSE, Run
from passk.model.trial import Trial, TrialDetail, TrialRef
from passk.store import lookup
from passk.store.database import DatabaseError
from passk.text.words import count, listed


@dataclass(frozen=True, eq=False, kw_only=True)
class Load:
    """All that was read, before any benchmark or task is left out."""

    runs: tuple[Run, ...]
    parts: Mapping[tuple[str, str], Sequence[Part]]
    """The parts of each run, by model and benchmark."""
    labelled: Labelled
    logs: tuple[ParsedLog, ...]
    reports: Mapping[InputFile, FileReport]
    readings: tuple[Reading, ...]
    """How each layout of tables is read, and each question about a log."""
    notes: tuple[Note, ...]
    problems: tuple[str, ...]
    """What is wrong with the options."""
    unmatched: Mapping[str, str]
    """A message for each file to pick, column to ignore or model to rename that is not there."""
    cause_labels: Mapping[str, str]
    given: tuple[Path, ...]
    stamps: Mapping[InputFile, Stamp]
    workspace: Workspace

    def require_unchanged(self, files: Iterable[InputFile]) -> None:
        """Raise InputError if one of the files has changed, as it is about to be read again."""
        self.workspace.require_open()
        for file, stamp in stamps(files).items():
            if stamp != self.stamps[file]:
                raise file.error("it has changed or gone since it was read. Load it again.")

    def rows_of(self, parts: Sequence[Part]) -> lookup.Selection:
        """Select the parts' rows for another scan. Raises InputError if a table has changed."""
        tables = [part.source for part in parts if part.source.kind != "log"]
        self.require_unchanged(file for table in tables for file in (table.file, *table.companions))
        return selection(parts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Loaded results. `passk.load` returns one, and every question takes one."""

    runs: tuple[Run, ...]
    """Sorted by model and benchmark. Each has at least one task with a trial to count."""
    files: tuple[FileReport, ...]
    """Every file that was met, whether it was read, skipped or failed."""
    notes: tuple[Note, ...]
    failures: tuple[InputError, ...]
    """The errors of single files, and of the load as a whole."""
    options: ReadOptions
    load: Load = field(repr=False)
    choice: TaskChoice = field(repr=False)

    @property
    def given(self) -> tuple[Path, ...]:
        """The paths that were named. Those of uploads are relative to their folder."""
        return self.load.given

    def arguments(self, *others: "Dataset") -> list[str]:
        """The command-line options that read these files, and those of other loads, in this way."""
        loads = [data.load for data in (self, *others)]
        patterns = {one.files: one.match for load in loads for one in load.readings}
        files = tuple(
            one._replace(match=patterns.get(one.match, one.match)) for one in self.options.files
        )
        paths = {path for load in loads for file in load.reports for path in file.paths}
        return list(replace(self.options, files=files).arguments(paths.union(*patterns.values())))

    def parts_of(self, run: Run) -> list[Part]:
        """The parts of a run's model, on each of its benchmarks."""
        benchmarks = dict.fromkeys(run.task_benchmarks.tolist())
        return [part for one in benchmarks for part in self.load.parts.get((run.model, one), ())]

    def trials(self, model: str, benchmark: str, task_id: str, *, limit: int = 500) -> list[Trial]:
        """Return one task's trials, in the order of the files. A table of counts has none.

        A table is scanned again for them, so this raises InputError if it has changed.
        """
        parts = self.load.parts.get((model, benchmark), ())
        ids = {task_id, *(typo for typo, task in task_spellings(parts).items() if task == task_id)}
        parts = [
            p for p in parts if p.source.kind != "counts" and not ids.isdisjoint(p.tally.tasks)
        ]
        if not parts:
            return []
        rows = lookup.trials_of(self.load.workspace.database, self.load.rows_of(parts), ids, limit)
        trials = []
        for source in dict.fromkeys(part.source for part in parts):
            own = [row for row in rows if row["source"] == source.number]
            places = source.places([row["position"] for row in own]) if own else []
            for row, place in zip(own, places, strict=True):
                cause = self.load.cause_labels.get(row["pattern"], NO_CAUSE)
                trial = Trial(
                    outcome=Grade(row["grade"]).outcome,
                    trial=(row["label"] or "").strip() or None,
                    message=row["message"] or None,
                    ref=TrialRef(source.file.name, place, row["position"]),
                    cause=None if row["grade"] == Grade.PASS else cause,
                    **{name: row[name] for name in ("cost", "duration", "time")},
                )
                trials.append(trial)
        return trials

    def labelled_trials(self, run: Run) -> dict[tuple[str, str, int, str], bool]:
        """Return whether each label that counts is a pass, by benchmark, task, number and place.

        The number is the trial's place in what `trials` returns, from 1. Pages show it after `#`.
        """
        tasks, found = set(run.task_keys), {}
        for part in self.parts_of(run):
            names = ("task", "number", "logged", "record", "label")
            columns = (part.labels.get(name, ()) for name in names)
            for task, number, logged, record, label in zip(*columns, strict=True):
                if (part.benchmark, task) in tasks:
                    where = Whereabouts.of(logged, record, part.source)
                    found[part.benchmark, task, int(number), str(where)] = bool(label)
        return found

    def detail(self, ref: TrialRef) -> TrialDetail:
        """Fetch all that a file records about the trial with this `Trial.ref`.

        Raises InputError if the file has changed since it was read.
        """
        return self.details([ref])[0]

    def details(self, refs: Sequence[TrialRef]) -> list[TrialDetail]:
        """Do as `detail` for several trials, with one scan of each table."""
        found: dict[TrialRef, TrialDetail] = {}
        names = {ref.file for ref in refs}
        sources = (part.source for parts in self.load.parts.values() for part in parts)
        for source in dict.fromkeys(s for s in sources if s.file.name in names):
            self.load.require_unchanged([source.file])
            own = [ref for ref in refs if ref.file == source.file.name and ref not in found]
            try:
                found |= source.details(own)
            except PasskError:
                raise
            except READ_ERRORS as error:
                raise source.file.error(damaged(error)) from None
        if lost := [ref for ref in refs if ref not in found]:
            raise PasskError(f"No trial was read from {lost[0].file}, {lost[0].place}.")
        return [found[ref] for ref in refs]

    def prepare_lookups(self) -> None:
        """Copy the large text tables to a temporary form in which `trials` finds a task at once.

        Call it once, on any thread. It takes about twice as long as loading did, and if it fails
        or the data are closed meanwhile, lookups only stay slow.
        """
        workspace = self.load.workspace
        views = {part.source.text_view for parts in self.load.parts.values() for part in parts}
        with suppress(DatabaseError, MemoryError):
            for view in filter(None, views):
                workspace.database.spool(view, workspace.scratch.new_path())

    def with_tasks(self, options: ReadOptions) -> "Dataset":
        """Choose the tasks anew. Raises PasskError if the choice fits none."""
        chosen = choose_tasks(self.load, options)
        known = {str(report.error) for report in self.files}
        known |= {*self.load.problems, *self.load.unmatched.values()}
        if new := {str(failure) for failure in chosen.failures} - known:
            raise PasskError(min(new))
        return chosen

    def run_of(self, model: str, parts: Sequence[Part]) -> Run:
        """Pool any parts into a run, with the tasks, weights and families that were chosen."""
        database, labels = self.load.workspace.database, self.load.cause_labels
        return self.choice.apply(pool(database, model, parts, self.options.errors, labels))

    def after(self, run: Run, other: "Dataset", baseline: Run) -> tuple[Run, tuple[Note, ...]]:
        """Return one of these runs, with its replays of another load's run counted as cached."""
        parts = (own for (model, _), own in self.load.parts.items() if model == run.model)
        numbers = {part.source.number for own in parts for part in own}
        logs = [log for log in self.load.logs if log.number in numbers]
        files = set(baseline.files)
        return with_replays_cached(run, logs, [g for g in other.load.logs if g.file.name in files])

    def hashes(self) -> dict[str, str]:
        """Return the SHA-256 of each file that was read. Raises InputError if one has changed."""
        read = [file for file, report in self.load.reports.items() if report.status == "read"]
        self.load.require_unchanged(read)
        hashes = {file.name: file.sha256() for file in read} | self.load.labelled.hashes
        info = self.choice.info
        return hashes | ({info.name: info.sha256} if info else {})

    def close(self) -> None:
        """Free the database and the temporary files. The runs and reports stay usable."""
        self.load.workspace.close()


def choose_tasks(load: Load, options: ReadOptions) -> Dataset:
    """Filter, weight and group the tasks of a load. No results are read again for this."""
    runs: list[Run] = []
    notes: list[Note] = []
    problems, choice = list(load.problems), TaskChoice(options)
    if load.runs and not problems:
        try:
            info = read_task_info(options, load.runs, load.workspace) if options.task_info else None
            choice = TaskChoice(options, info)
            runs, notes = select_tasks(load.runs, choice)
        except PasskError as error:
            problems.append(str(error))
    problems += load.unmatched.values()
    reports = sorted(_reports_after_filters(load, runs, options), key=lambda report: report.name)
    failures = list(dict.fromkeys(report.error for report in reports if report.error))
    failures = [*map(InputError, problems), *failures]
    if len(failures) == len(load.unmatched) and not any(run.kept.any() for run in runs):
        failures.append(InputError(_no_trials_message(load)))
    notes += (*run_notes(runs, load.parts), *load.notes)
    return Dataset(
        runs=tuple(run for run in runs if run.kept.any()),
        files=tuple(reports),
        notes=tuple(sorted(notes, key=lambda note: not note.headline)),
        failures=tuple(failures),
        options=options,
        load=load,
        choice=choice,
    )


def _reports_after_filters(
    load: Load, runs: Sequence[Run], options: ReadOptions
) -> Iterable[FileReport]:
    """Move the trials of the benchmarks and tasks that were not kept out of each file's count."""
    if not runs or (options.benchmark is None and not options.where):
        return load.reports.values()
    kept = {(run.model, run.benchmark): set(run.task_ids) for run in runs}
    trials: Counter[InputFile] = Counter()
    errors: Counter[InputFile] = Counter()
    for key, parts in load.parts.items():
        ids = kept.get(key, set())
        ids |= {typo for typo, task in task_spellings(parts).items() if task in ids}
        for part in parts:
            gone = ~np.fromiter(map(ids.__contains__, part.tally.tasks), bool)
            trials[part.source.file] += int(part.tally.sums["trials"][gone].sum())
            errors[part.source.file] += int(part.tally.sums["errors"][gone].sum())
    reports, chosen = dict(load.reports), "tasks" if options.where else "benchmark"
    for file, number in (+trials).items():
        report = reports[file].with_reasons(f"{count(number, 'trial')} not on the {chosen} kept")
        reports[file] = replace(
            report,
            trials=report.trials - number,
            errored=report.errored - errors[file],
            filtered=number,
        )
    return reports.values()


def _no_trials_message(load: Load) -> str:
    if any(report.errored for report in load.reports.values()):
        return "No trial has a grade, so none is left once errors are excluded" + hint("errors")
    skipped = [f"{r.name} (" + r.reason + ")" for r in load.reports.values() if r.reason]
    why = "Skipped " + listed(skipped) + "." if skipped else "There are no files."
    return "No trials were found. " + why
