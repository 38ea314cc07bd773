"""Counts once the trials that several files hold, and completes the reports of the files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from passk.ingest.files.input_file import InputFile
from passk.ingest.parts import Batch, Part, TrialSource
from passk.ingest.runs.tags import tag_of
from passk.model.file_report import FileReport
from passk.model.grouping import group_by
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.store import Counted, Database, tallies
from passk.store.counting import uncounted_trials
from passk.store.repeats import drop_shared_ids
from passk.text.words import count, listed


@dataclass(frozen=True)
class UniqueTrials:
    """Every trial once, and the account of the files that they came from."""

    parts: tuple[Part, ...]
    reports: Mapping[InputFile, FileReport]
    notes: tuple[Note, ...]


def drop_repeats(
    database: Database, batches: Sequence[Batch], options: ReadOptions
) -> UniqueTrials:
    """Drop the trials whose ids another source with the same tag holds."""
    scans, reusing_ids = dict[int, Counted](), set[int]()
    for group in group_by(batches, lambda batch: tag_of(batch.sources[0], options)).values():
        unique, reusing = drop_shared_ids(database, [batch.counted for batch in group])
        scans |= dict(zip(map(id, group), unique, strict=True))
        reusing_ids |= reusing
    sources = {source.number: source for batch in batches for source in batch.sources}
    parts: list[Part] = []
    numbers: dict[TrialSource, Counter[str]] = {source: Counter() for source in sources.values()}
    for batch in batches:
        counted = scans[id(batch)]
        found = batch.tallies if counted is batch.counted else tallies(database, counted)
        parts += (Part(sources[t.source], counted, t) for t in found if t.source in sources)
        for number, (repeats, withdrawn) in uncounted_trials(database, counted).items():
            if number in sources:
                numbers[sources[number]].update(duplicated=repeats, withdrawn=withdrawn)
    for part in parts:
        numbers[part.source].update(trials=part.total("trials"), errored=part.total("errors"))

    by_file = group_by(sources.values(), lambda source: source.file)
    reports = {file: report for s in sources.values() for file, report in s.companions.items()}
    for file, own in by_file.items():
        reports[file] = _report(own, sum(map(numbers.__getitem__, own), Counter()))
    names = listed(sources[number].file.name for number in sorted(reusing_ids & sources.keys()))
    message = f"In {names}, the same ids have different grades, so they count as separate trials."
    return UniqueTrials(
        tuple(sorted(parts, key=lambda p: p.source.number)),
        reports,
        (Note("ids_reused", message),) if names else (),
    )


def _report(sources: Sequence[TrialSource], numbers: Counter[str]) -> FileReport:
    repeats = numbers["duplicated"]
    withdrawn = numbers["withdrawn"] if sources[0].kind == "log" else 0
    reasons = [source.report.reason for source in sources[1:]]
    if withdrawn:
        reasons.append(f"{count(withdrawn, 'invalidated or replayed trial')} left out")
    if repeats:
        reasons.append(f"{count(repeats, 'trial')} counted from another record")
    return replace(
        sources[0].report.with_reasons(*reasons),
        trials=numbers["trials"],
        errored=numbers["errored"],
        duplicated=repeats,
        skipped=withdrawn + sum(source.report.skipped for source in sources),
        planned=sum(source.report.planned or 0 for source in sources) or None,
    )
