"""Turns loaded runs into the snapshots to be saved."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passk.ingest.dataset import Dataset
from passk.ingest.files.input_file import InputFile
from passk.ingest.history.chronology import Piece
from passk.ingest.history.saved_files import SavedSource
from passk.ingest.history.snapshots import (
    chronologies,
    logged_name,
    logged_system,
    named_by_user,
    settings_of,
)
from passk.ingest.parts import Part
from passk.ingest.runs.pooling import task_spellings
from passk.ingest.vocabulary import names as vocabulary
from passk.ingest.vocabulary.dates import read_dates
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.exported import (
    APPLIED_SHARES,
    APPLIED_WEIGHT,
    EXPORTED,
    GAP_COLUMNS,
    OTHER_COST,
    SINGLE_FAMILY,
    STOPPING_COLUMNS,
    exported_columns,
)
from passk.model.install import version
from passk.model.run import LABELS, Run
from passk.model.saved_header import Header
from passk.model.task_versions import is_version_column
from passk.store import saved_counts
from passk.text.masking import MASKED, masked_name
from passk.text.message import plain
from passk.text.words import listed

_TRANSCRIPT = re.compile(
    r"(prompt|input|output|question|answer|response|completion|generation|message|transcript"
    r"|trajectory|conversation|text|content|reasoning|solution|target)s?$"
)


@dataclass(frozen=True)
class Draft:
    """One file to be saved."""

    header: Header
    run: Run
    parts: Sequence[Part]


def stage(data: Dataset, drafts: Sequence[Draft]) -> str:
    """Put the drafts' rows into one table of the load's database, and return its name."""
    keys = [
        (p.tally.source, p.tally.period, p.tally.system, p.benchmark, i, p.source.kind == "counts")
        for i, draft in enumerate(drafts)
        for p in draft.parts
    ]
    parts = [part for draft in drafts for part in draft.parts]
    labels = {
        name: np.concatenate([part.labels.get(name, []) for part in parts]).astype(np.int64)
        for name in ("source", "position", "item", "label")
    }
    database, rows = data.load.workspace.database, data.load.rows_of(parts)
    return saved_counts.stage(database, rows, keys, _task_columns(drafts), labels)


def drafts_of(data: Dataset, label: str = "") -> Iterator[Draft]:
    hashed, now = cache(InputFile.sha256), datetime.now(UTC).isoformat(timespec="microseconds")
    for (name, _), chronology in chronologies(data).items():
        if label and len(chronology.snapshots) > 1:
            raise PasskError(
                "A label"
                + hint("label", end="")
                + f" names one snapshot, and {name} has {len(chronology.labels):,}:"
                f" {listed(chronology.labels)}. Save them without a label, or one at a time."
            )
        for pieces in chronology.snapshots:
            groups = defaultdict(list)
            for piece in pieces:
                source = piece.parts[0].source
                groups[piece.model, isinstance(source, SavedSource) and source].append(piece)
            for own in groups.values():
                parts = [part for piece in own for part in piece.parts]
                run = data.run_of(own[0].model, parts)
                # Counts have no order, and a few tasks may not show their stopping rule.
                counts = any(part.source.kind == "counts" for part in parts)
                rule = STOPPING_COLUMNS if data.options.where or counts else ()
                run = _with_columns(
                    run, [SINGLE_FAMILY, APPLIED_SHARES, *GAP_COLUMNS, *rule, *LABELS * counts]
                )
                if len(run.task_ids):
                    header = _header(data, own[0], parts, run, hashed, now)
                    yield Draft(_with_label(header, label, data).masked(), run, parts)


def _with_columns(run: Run, names: Sequence[str]) -> Run:
    """Add some of the exported columns to the task columns, where the run needs them."""
    columns = {
        name: np.array(list(map(str, values)), object)
        for name, values in exported_columns(run).items()
        if name in names
    }
    if run.other_cost is not None:
        costs = ["" if np.isnan(cost) else f"{cost:.12g}" for cost in run.other_cost]
        columns[OTHER_COST] = np.array(costs, object)
    return replace(run, task_columns={**run.task_columns, **columns})


def _with_label(header: Header, label: str, data: Dataset) -> Header:
    if not label:
        return header
    [time] = read_dates([label], data.options.date_order)
    dated = replace(header, time=time.isoformat(), time_source="label") if time else header
    return replace(dated, label=label)


def _header(
    data: Dataset,
    piece: Piece,
    parts: Sequence[Part],
    run: Run,
    hashed: Callable[[InputFile], str],
    now: str,
) -> Header:
    source, system = parts[0].source, logged_system(parts)
    by_user = named_by_user(data, piece.model, parts[0])
    about_tasks: dict[str, Any] = {
        "attributes": _kept_columns(run, data),
        "weight_column": run.weight_column or "",
        "family_column": run.family_column or "",
        "labelled": bool(run.labels),
    }
    if isinstance(source, SavedSource):
        header = replace(source.header, **about_tasks)
        return replace(header, system=piece.model, named_by="user") if by_user else header

    sources = list(dict.fromkeys(part.source for part in parts))
    files = {file: s.report.format for s in sources for file in (s.file, *s.companions)}
    data.load.require_unchanged(files)
    own_name = logged_name(parts)
    notes = dict.fromkeys(note for source in sources for note in source.remarks)
    return Header(
        id="",
        system=piece.model if by_user or not own_name else own_name,
        named_by="user" if by_user else "results" if own_name else "path",
        model=system.model,
        agent=system.agent,
        settings=settings_of(parts),
        benchmark=run.benchmark,
        label=piece.label,
        name=piece.name,
        time=piece.time.isoformat() if piece.time else "",
        time_source=piece.time_source if piece.time or piece.label else "name",
        time_column=piece.time_column,
        saved_at=now,
        saved_by=f"passk {version()}",
        sources=[
            {"name": file.name, "sha256": hashed(file), "format": format}
            for file, format in files.items()
        ],
        rows="counts" if any(source.kind == "counts" for source in sources) else "trials",
        pass_rule=source.report.pass_rule,
        scorers=source.report.scorers,
        threshold=source.threshold,
        planned_trials=sum(data.load.reports[file].planned or 0 for file in files) or None,
        unstarted_tasks=run.unstarted_tasks,
        disagreeing_sources=run.disagreeing_sources,
        notes=[
            {
                "code": n.code,
                "message": n.message,
                "plain": plain(n.message),
                "headline": n.headline,
            }
            for n in notes
        ],
        masked_on_reading=True,
        **about_tasks,
    )


def _kept_columns(run: Run, data: Dataset) -> list[str]:
    """The task columns that something reads, unless they hold a transcript or a credential."""
    shared = [one.column for one in run.weighting.shares] if run.weighting else []
    asked = {vocabulary.key(name) for name in (*data.options.task_columns, *shared)}
    exported = {*EXPORTED, OTHER_COST} - {APPLIED_SHARES} | exported_columns(run).keys()
    # A column may have one value in this snapshot, and still divide the tasks of the whole.
    slices = {name for one in (run, *data.runs) for name in one.attributes}

    def keeps(name: str) -> bool:
        key = vocabulary.key(name.rpartition(".")[2])
        if key in vocabulary.FAMILY:  # It would be used by default when the file is read.
            return name == run.family_column
        if name == APPLIED_WEIGHT or masked_name(name) != name:
            return False
        if name in exported or is_version_column(name) or {key, vocabulary.key(name)} & asked:
            return True
        read = key in vocabulary.WEIGHT or (name in slices and not _TRANSCRIPT.search(key))
        return read and not any(map(MASKED.search, set(run.task_columns[name])))

    return list(filter(keeps, run.task_columns))


def _task_columns(drafts: Sequence[Draft]) -> dict[str, NDArray[Any]]:
    """An entry for each spelling of each task in each file, as `saved_counts.stage` takes them."""
    found = defaultdict(list)
    for number, draft in enumerate(drafts):
        run, ids = draft.run, set(draft.run.task_ids)
        typos = {typo: task for typo, task in task_spellings(draft.parts).items() if task in ids}
        spellings = np.array([*run.task_ids, *typos], object)
        rows = np.r_[np.arange(len(ids)), np.searchsorted(run.task_ids, [*typos.values()])]
        columns = {name: run.task_columns[name] for name in draft.header.attributes}
        attributes = [
            json.dumps({name: values[row] for name, values in columns.items() if values[row]})
            for row in rows
        ]
        blank = np.full(len(rows), "", object)
        for name, values in {
            "file": np.full(len(rows), number),
            "spelling": spellings,
            "task_id": run.task_ids[rows],
            "weight": np.full(len(rows), np.nan) if run.weights is None else run.weights[rows],
            "family": blank if run.families is None else run.families[rows],
            "attributes": np.array(attributes, object),
        }.items():
            found[name].append(values)
    return {name: np.concatenate(values) for name, values in found.items()}
