"""Divides loaded runs into snapshots, and joins the snapshots of each system into a history."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from passk.ingest.dataset import Dataset
from passk.ingest.files.input_file import UNKNOWN_SETTING, System
from passk.ingest.history.chronology import (
    Chronology,
    Piece,
    arrange,
    depth_of_night,
    periods,
    series_name,
    side_by_side,
)
from passk.ingest.history.saved_files import SavedSource
from passk.ingest.parts import Part, TrialSource
from passk.ingest.runs.origins import UNNAMED, ending
from passk.ingest.runs.tags import tag_of
from passk.ingest.vocabulary.dates import read_dates
from passk.model.declared import hint
from passk.model.run import Run
from passk.model.snapshot import History, Snapshot
from passk.store import tallies
from passk.store.periods import by_period, written_times
from passk.store.tables import JOINER
from passk.text.masking import masked_name
from passk.text.words import quoted

Period = datetime | str | None
"""When a snapshot began, or its value in a time column that holds no dates."""


def histories(data: Dataset, model: str | None = None) -> list[History]:
    """Return the history of each system, or of one, on each benchmark, sorted by name."""
    found = (
        _history(data, name, benchmark, chronology)
        for (name, benchmark), chronology in chronologies(data).items()
        if model in (None, name)
    )
    return [one for one in found if any(snapshot.run.kept.any() for snapshot in one.snapshots)]


def chronologies(data: Dataset) -> dict[tuple[str, str], Chronology]:
    """Return the pieces of each history in order, by the history's name and benchmark.

    Results that name no model form one history, as do a model's runs with different settings,
    unless they ran side by side.
    """
    order, found = data.options.date_order, {}
    for (system, benchmark), pieces in _pieces(data).items():
        variants = [piece.model if system else series_name(piece.name) for piece in pieces]
        # Paths that are all unlike, such as gpt-4 and claude-4, show no two series.
        series = system or len(set(variants)) < len(variants)
        if series and side_by_side(pieces, variants, order):
            for variant in set(variants):
                own = [p for p, its in zip(pieces, variants, strict=True) if its == variant]
                found[variant, benchmark] = arrange(own, order)
        else:
            names = {piece.model for piece in pieces}
            name = names.pop() if len(names) == 1 else system or _common_folder(pieces)
            found[name, benchmark] = arrange(pieces, order)
    return dict(sorted(found.items()))


def settings_of(parts: Sequence[Part]) -> dict[str, str]:
    """Merge the parts' settings. A known value wins over that of a trial that broke early."""
    pairs = [pair for part in parts for pair in _logged_settings(part)]
    known = {name: value for name, value in pairs if value != UNKNOWN_SETTING}
    return dict(sorted((dict(pairs) | known).items()))


def logged_system(parts: Sequence[Part]) -> System:
    """The system as the results name it, in the spelling that most trials have."""
    return max(parts, key=lambda part: part.total("trials")).system


def logged_name(parts: Sequence[Part]) -> str:
    """The system's name without its settings; empty if the results name no model."""
    system = logged_system(parts)
    return system.model and JOINER.join(filter(None, [system.agent, system.model]))


def named_by_user(data: Dataset, model: str, part: Part) -> bool:
    options = data.options
    renamed = model in (masked_name(new.strip()) for _, new in options.rename)
    apart = tag_of(part.source, options) or (options.by_file and part.system.model)
    return bool(options.name or options.by_folder or renamed or apart)


def _logged_settings(part: Part) -> Sequence[tuple[str, str]]:
    if isinstance(part.source, SavedSource):
        return list(part.source.header.settings.items())
    return part.system.settings


def _history(data: Dataset, model: str, benchmark: str, chronology: Chronology) -> History:
    parts: dict[Snapshot, list[Part]] = {}
    for label, pieces in zip(chronology.labels, chronology.snapshots, strict=True):
        own = [part for piece in pieces for part in piece.parts]
        run = data.run_of(f"{model} ({label})", own)
        if len(run.task_ids):
            parts[_snapshot(label, pieces[0].time, run, own)] = own

    def pool(snapshots: Sequence[Snapshot], name: str) -> Run:
        return data.run_of(name, [part for snapshot in snapshots for part in parts[snapshot]])

    return History(
        model=model,
        benchmark=benchmark,
        snapshots=tuple(parts),
        time_source=chronology.time_source,
        ordered_by=chronology.ordered_by,
        pool=pool,
    )


def _snapshot(label: str, time: datetime | None, run: Run, parts: Sequence[Part]) -> Snapshot:
    sources = [part.source for part in parts]
    remarks = dict.fromkeys(note for source in sources for note in source.remarks)
    saved = [source.header for source in sources if isinstance(source, SavedSource)]
    return Snapshot(
        label=label,
        time=time,
        run=run,
        settings=settings_of(parts),
        notes=tuple(replace(note, message=f"In {label}, " + note.message) for note in remarks),
        pass_rules=frozenset(s.report.pass_rule for s in sources if s.report.scorers),
        hashes=frozenset().union(*(header.hashes for header in saved)),
    )


def _common_folder(pieces: Sequence[Piece]) -> str:
    """The name of the folder that holds all the pieces."""
    files = [part.source.file.location for piece in pieces for part in piece.parts]
    common = posixpath.commonpath([str(file.parent).lstrip("/") for file in files])
    return masked_name(posixpath.basename(common)) or UNNAMED


def _pieces(data: Dataset) -> dict[tuple[str, str], list[Piece]]:
    """Return the pieces by system and benchmark. The system is empty where only a path names it."""
    # A night on which every trial errored has no run if errors are excluded, but it is an outage.
    outages = [run for run in data.load.runs if not run.graded.any()]
    keys = dict.fromkeys(
        (run.model, run.benchmark)
        for run in (*data.runs, *outages)
        if data.options.benchmark in (None, run.benchmark)
    )
    divided = _split_by_period(data, [part for key in keys for part in data.load.parts[key]])
    found: dict[tuple[str, str], list[Piece]] = defaultdict(list)
    for model, benchmark in keys:
        parts = data.load.parts[model, benchmark]
        runs: dict[str, list[tuple[Period, Part]]] = defaultdict(list)
        for part in parts:
            runs[part.system.run] += divided[part]
        found[model if named_by_user(data, model, parts[0]) else logged_name(parts), benchmark] += (
            piece for run in runs.values() for piece in _pieces_of_run(model, run)
        )
    return {key: _with_short_names(pieces) for key, pieces in found.items()}


def _pieces_of_run(model: str, parts: Sequence[tuple[Period, Part]]) -> Iterator[Piece]:
    """A log's run is one piece however long it took. A table has a piece for each period."""
    groups = defaultdict(list)
    for period, part in parts:
        groups[None if part.source.kind == "log" else period].append((period, part))
    for group in groups.values():
        own, source = tuple(part for _, part in group), group[0][1].source
        if isinstance(source, SavedSource):
            header = source.header
            yield Piece(
                model=model,
                parts=own,
                name=header.name,
                label=header.label,
                time=datetime.fromisoformat(header.time) if header.time else None,
                time_source=header.time_source,
                time_column=header.time_column,
                saved_at=header.saved_at,
            )
            continue
        first = min((period for period, _ in group if period), default=None)
        yield Piece(
            model=model,
            parts=own,
            name="",
            label=first if isinstance(first, str) else "",
            time=first if isinstance(first, datetime) else None,
            time_source="name" if first is None else "log" if source.kind == "log" else "column",
            time_column=source.report.columns.get("time", ""),
        )


def _with_short_names(pieces: Sequence[Piece]) -> list[Piece]:
    """Name each new piece by enough of its path to show its night, and to tell it from others."""
    paths = {piece.parts[0].system.origin for piece in pieces if not piece.name}
    names: dict[PurePosixPath, str] = {}
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        names = {path: ending(path, max(depth, depth_of_night(path))) for path in paths}
        if len(set(names.values())) == len({ending(path, len(path.parts)) for path in paths}):
            break
    return [
        replace(p, name=p.name or names.get(p.parts[0].system.origin) or UNNAMED) for p in pieces
    ]


def _split_by_period(data: Dataset, parts: Sequence[Part]) -> dict[Part, list[tuple[Period, Part]]]:
    """Return each part with its time. A part of a table with several dates is split by them."""
    database = data.load.workspace.database
    logged = zip(parts, read_dates([part.source.time for part in parts]), strict=True)
    found: dict[Part, list[tuple[Period, Part]]] = {part: [(time, part)] for part, time in logged}
    timed = [part for part in parts if _has_row_times(part)]
    scans = [counted for counted, _ in data.load.rows_of(timed)]
    sources = {part.source.number: part.source for part in timed}
    written = [[row for row in written_times(database, s) if row[0] in sources] for s in scans]
    starts = _periods_by_source(data, sources, [row for rows in written for row in rows])
    with_several = {number for number, own in starts.items() if len(set(own.values())) > 1}

    divided = defaultdict(list)
    for counted, rows in zip(scans, written, strict=True):
        several = [(n, text) for n, text in rows if n in with_several]
        listed = list({starts[number][text] for number, text in several})
        numbers = {period: i for i, period in enumerate(listed)}
        if several:
            again = by_period(
                database, counted, {(n, t): numbers[starts[n][t]] for n, t in several}
            )
            for tally in tallies(database, again):
                part = Part(sources[tally.source], again, tally)
                divided[tally.source, tally.system, tally.benchmark].append(
                    (listed[tally.period], part)
                )
    for part in timed:
        first = min(filter(None, starts[part.source.number].values()), default=None)
        own = divided[part.source.number, part.tally.system, part.benchmark]
        # A date that never changes within a task says when the task was written, not when it ran.
        repeats = sum(len(each.tally.tasks) for _, each in own) > len(part.tally.tasks)
        picked = data.options.recipe.time_column or part.source.time_picked
        split = len(own) == 1 or repeats or (own and picked)
        times = starts[part.source.number]
        found[part] = [_labelled(*one, part, times) for one in own] if split else [(first, part)]
    return found


def _labelled(
    period: Period, piece: Part, whole: Part, starts: Mapping[str, Period]
) -> tuple[Period, Part]:
    """Give one period's piece of a part the labels of its trials."""
    own = [starts.get(minute) == period for minute in whole.labels.get("minute", ())]
    return period, replace(piece, labels={name: every[own] for name, every in whole.labels.items()})


def _periods_by_source(
    data: Dataset, sources: Mapping[int, TrialSource], written: Sequence[tuple[int, str]]
) -> dict[int, dict[str, Period]]:
    """For each source, the period of each time that it writes."""
    texts = sorted({text for _, text in written})
    times = dict(zip(texts, read_dates(texts, data.options.date_order), strict=True))
    by_source = defaultdict(list)
    for number, text in written:
        by_source[number].append(text)
    found: dict[int, dict[str, Period]] = defaultdict(dict)
    for number, own in by_source.items():
        source, dates = sources[number], [time for text in own if (time := times[text])]
        starts = periods(dates) if dates else {}
        known = {text: starts[time] if (time := times[text]) else text for text in own if text}
        wrong = [text for text in own if not (times[text] if dates else text)]
        if source.kind == "log":
            known = dict.fromkeys(own, min(dates, default=""))
        elif wrong and (any(wrong) or len(set(known.values())) > 1):
            column = quoted(source.report.columns.get("time", "time"))
            problem = (
                f"{quoted(wrong[-1])} is not a date" if any(wrong) else "some trials have no value"
            )
            raise source.file.error(
                f"{problem} in the column {column}, so the trials cannot be put in order. Correct"
                " it, or pick another time column" + hint("time_column")
            )
        found[number] = {text: known.get(text, next(iter(known.values()), None)) for text in own}
    return found


def _has_row_times(part: Part) -> bool:
    """Whether only the rows can say when the part ran."""
    known = part.source.time or isinstance(part.source, SavedSource)
    return not known and "time" in part.counted.view.values
