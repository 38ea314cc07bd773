"""Puts the rows of harness logs into the trial schema, and counts them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from passk.ingest.files.input_file import InputFile
from passk.ingest.files.reports import failed
from passk.ingest.format import Log, TrialRow
from passk.ingest.opening import Contents
from passk.ingest.parts import Batch, TrialSource
from passk.ingest.vocabulary.names import FAMILY, key
from passk.model.declared import hint
from passk.model.file_report import FileReport
from passk.model.grades import TOLERANCE, Grade
from passk.model.grouping import group_by
from passk.model.notes import CUT_OFF, FROM_CACHE, Note
from passk.model.recipe import Names, Recipe
from passk.model.task_versions import is_version_column
from passk.model.trial import TrialDetail, TrialRef
from passk.store import Database, count, tallies
from passk.store.logs import log_view
from passk.store.repeats import Clash, drop_repeated_rows
from passk.store.schema import LABEL_GAP
from passk.text.words import listed, quoted

MAX_ATTRIBUTES = 24
RANDOM_ID_LENGTH = 22


@dataclass(frozen=True, eq=False)
class ParsedLog:
    number: int
    file: InputFile
    recipe: Recipe
    log: Log
    contents: Contents
    """All that its file holds."""

    @cached_property
    def label_fields(self) -> Names:
        """The attributes of its rows that the recipe names as reference labels."""
        wanted = {key(name.rpartition(".")[2]) for name in self.recipe.label_column}
        names = {name for row in self.log.rows for name in row.attributes} if wanted else ()
        return tuple(sorted(name for name in names if key(name) in wanted))


def count_logs(
    database: Database, logs: Sequence[ParsedLog], about_tasks: Names
) -> tuple[list[Batch], dict[InputFile, FileReport]]:
    """Count the logs in one scan. Also return the reports of the files that cannot be counted."""
    reports: dict[InputFile, FileReport] = {}
    while kept := [parsed for parsed in logs if parsed.file not in reports]:
        found = _count(database, kept, about_tasks)
        if isinstance(found, Batch):
            return [found], reports
        [(source, first), (_, second)] = found.rows
        [parsed] = (parsed for parsed in kept if parsed.number == source)
        one, two = parsed.log.rows[first - 1], parsed.log.rows[second - 1]
        error = parsed.file.error(
            f"both are trial {one.trial} of task {quoted(one.task)}, with different outcomes."
            " Keep each run in a file of its own.",
            f"{one.place} and {two.place}",
        )
        reports[parsed.file] = failed(parsed.file, error)
    return [], reports


def _count(database: Database, logs: Sequence[ParsedLog], about_tasks: Names) -> Batch | Clash:
    ids = trial_ids(logs)
    rows = [row for parsed in logs for row in parsed.log.rows]
    usage = Counter(name for row in rows for name in row.attributes)
    names = dict.fromkeys(name for name, _ in usage.most_common(MAX_ATTRIBUTES))
    asked = {key(name) for name in (*about_tasks, *FAMILY)}
    names |= {
        name: None
        for name in usage
        if key(name.rpartition(".")[2]) in asked or key(name) in asked or is_version_column(name)
    }
    attributes = {name: [row.attributes.get(name) for row in rows] for name in names}
    columns = _columns(logs, rows, ids)
    if any(parsed.label_fields for parsed in logs):
        columns["reference"] = [_labels(row, parsed) for parsed in logs for row in parsed.log.rows]
    view = log_view(database, columns, attributes)
    counted = drop_repeated_rows(database, count(database, view, keep_ids=True))
    if isinstance(counted, Clash):
        return counted
    runs = group_by(logs, lambda parsed: parsed.log.system.run)
    sources = tuple(source for run in runs.values() for source in _sources(run, ids))
    return Batch(sources, counted, tallies(database, counted))


def _labels(row: TrialRow, parsed: ParsedLog) -> str | None:
    return LABEL_GAP.join(filter(None, map(row.attributes.get, parsed.label_fields))) or None


def _columns(
    logs: Sequence[ParsedLog], rows: Sequence[TrialRow], ids: "TrialIds"
) -> dict[str, list[Any]]:
    ranks = {rank: i for i, rank in enumerate(sorted({parsed.log.rank for parsed in logs}))}
    owners = [parsed for parsed in logs for _ in parsed.log.rows]
    numbers = [ids.numbers.get(id(row)) for row in rows]
    labels = {label: ids.end + i for i, label in enumerate({row.trial for row in rows} - {""})}
    texts = ("task", "trial", "time", "cause", "message")
    return {name: [getattr(row, name) or None for row in rows] for name in texts} | {
        "source": [parsed.number for parsed in owners],
        "benchmark": [parsed.log.benchmark for parsed in owners],
        "position": [i for parsed in logs for i in range(1, len(parsed.log.rows) + 1)],
        "id": numbers,
        "slot": [n or labels.get(row.trial) for n, row in zip(numbers, rows, strict=True)],
        "content": [0 if row.uids else row.grade for row in rows],
        "rank": [
            -1 if id(row) in ids.run_again else ranks[parsed.log.rank]
            for parsed, row in zip(owners, rows, strict=True)
        ],
        "trials": [not (row.invalidated or row.replayed) for row in rows],
        **{
            name: [getattr(row, name) for row in rows]
            for name in ("grade", "beside_error", "cached", "cost", "other_cost", "duration")
        },
    }


@dataclass(frozen=True)
class TrialIds:
    """One number for all the records of a trial. Rows are known by their `id()`."""

    numbers: dict[int, int]
    run_again: set[int]
    """The errored rows whose trial was run again, and graded under another id."""
    end: int
    """No number reaches this."""


def trial_ids(logs: Sequence[ParsedLog]) -> TrialIds:
    """Number the trials of the rows that have ids, from 1. Rows that share any id are one trial."""
    known: dict[tuple[object, ...], int] = {}
    numbers: dict[int, int] = {}
    holders = defaultdict(set)
    for parsed in sorted(logs, key=lambda parsed: parsed.log.rank, reverse=True):
        log = parsed.log
        # A short id may be a mere counter, and then it repeats between systems.
        system = repr((log.system.model, log.system.settings, log.benchmark))
        for row in filter(lambda row: row.uids, reversed(log.rows)):
            keys = [
                (parsed.contents.harness, row.task, uid, len(uid) < RANDOM_ID_LENGTH and system)
                for uid in row.uids
            ]
            number = next((known[uid] for uid in keys if uid in known), len(numbers) + 1)
            numbers[id(row)] = number
            known.update((uid, number) for uid in keys if uid not in known)
            holders[number].add(parsed)

    # Logs that share a trial are one run, and resuming a run gives its errored trials new ids.
    run_again = set()
    for run in {frozenset(same) for same in holders.values() if len(same) > 1}:
        rows = [row for parsed in run for row in parsed.log.rows if row.trial and row.uids]
        usable = (row for row in rows if row.grade is not Grade.ERROR and not row.invalidated)
        graded = {(row.task, row.trial): numbers[id(row)] for row in usable}
        for row in rows:
            number = graded.get((row.task, row.trial), numbers[id(row)])
            if row.grade is Grade.ERROR and number != numbers[id(row)]:
                numbers[id(row)] = number
                run_again.add(id(row))
    return TrialIds(numbers, run_again, len(numbers) + 1)


def _sources(run: Sequence[ParsedLog], ids: TrialIds) -> Iterator[TrialSource]:
    """Describe the logs of one run of a harness. The plan is taken from the largest of them."""
    main = max(run, key=lambda p: (bool(p.log.planned), len(p.log.rows), p.log.rank))
    trials = {ids.numbers.get(id(row), -id(row)) for parsed in run for row in parsed.log.rows}
    for parsed in run:
        log, remarks = parsed.log, list(_remarks(parsed))
        planned = log.planned if parsed is main else None
        if planned and len(trials) < planned:
            message = (
                f"only {len(trials):,} of {planned:,} planned trials are present, and those that"
                " finish first may not be typical."
            )
            remarks.append(Note("unfinished", message, headline=True))
        in_sidecar = len(main.log.rows) < len(trials) and log.sidecar is not None
        planned = main.log.planned if in_sidecar else planned
        yield _source(parsed, tuple(remarks), planned, plan_in_sidecar=in_sidecar)


def _source(
    parsed: ParsedLog, remarks: tuple[Note, ...], planned: int | None, *, plan_in_sidecar: bool
) -> TrialSource:
    log, contents = parsed.log, parsed.contents
    places, labels = [row.place for row in log.rows], ",".join(parsed.label_fields)

    def places_at(positions: Sequence[int]) -> list[str]:
        return [places[position - 1] for position in positions]

    def details(refs: Sequence[TrialRef]) -> dict[TrialRef, TrialDetail]:
        known = set(places)
        own = [ref for ref in refs if ref.place in known]
        return dict(zip(own, contents.fetch(*(ref.place for ref in own)), strict=True))

    def transcripts(positions: Sequence[int]) -> Iterator[tuple[int, TrialDetail]]:
        return zip(positions, contents.transcripts(places_at(positions)), strict=True)

    companions = {}
    if log.sidecar:
        companions[log.sidecar] = FileReport(
            name=log.sidecar.name,
            status="read",
            format=contents.harness,
            reason="describes the run",
            planned=planned if plan_in_sidecar else None,
        )
    return TrialSource(
        number=parsed.number,
        file=parsed.file,
        kind="log",
        threshold=parsed.recipe.threshold,
        system=log.system,
        report=FileReport(
            name=parsed.file.name,
            status="read",
            format=contents.harness,
            encoding=contents.encoding,
            reason="a cut-off last line left out" if log.cut_off else "",
            columns={**log.columns, "label": labels} if labels else log.columns,
            scorers=log.scorers,
            pass_rule=log.pass_rule,
            skipped=int(log.cut_off),
            planned=None if plan_in_sidecar else planned,
        ),
        companions=companions,
        remarks=remarks,
        time=log.time,
        planned_tasks=log.planned_tasks,
        planned_task_count=log.planned_task_count or 0,
        planned_n=log.planned_n,
        places=places_at,
        details=details,
        transcripts=transcripts,
        transcript_bytes=contents.transcript_bytes,
    )


def _remarks(parsed: ParsedLog) -> Iterator[Note]:
    log, recipe = parsed.log, parsed.recipe
    for code, message in log.remarks.items():
        yield Note(code, message, headline=code != "no_metadata")
    if "cached" not in log.remarks and any(row.cached for row in log.rows):
        yield FROM_CACHE
    if log.cut_off:
        yield CUT_OFF
    if any(row.invalidated for row in log.rows):
        message = "trials that the harness withdrew are left out under either error rule."
        yield Note("invalidated", message)
    if len(log.scorers) > 1 and recipe.scorer is None:
        choices = listed(map(quoted, log.scorers), last="or")
        message = f"a trial passes if {log.pass_rule}; the scorer can be {choices}" + hint("scorer")
        yield Note("scorer", message)
    if recipe.threshold is None and any((row.score or 0) > 1 + TOLERANCE for row in log.rows):
        message = (
            f"some scores are above 1, and by the harness's rule a trial passes if"
            f" {log.pass_rule}; set a threshold"
            + hint("threshold", end=" if they are on another scale.")
        )
        yield Note("off_scale", message, headline=True)
