"""Reads saved snapshots. However many there are, one scan counts them all."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from passk.ingest.files.input_file import InputFile, System
from passk.ingest.files.reports import damaged, failed, skipped
from passk.ingest.files.workspace import Workspace
from passk.ingest.parts import Batch, TrialSource
from passk.model.errors import InputError
from passk.model.file_report import FileReport
from passk.model.grouping import group_by
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.model.recipe import Recipe
from passk.model.saved_header import FORMAT_VERSION, SUFFIX, Header
from passk.model.trial import TrialDetail
from passk.store import Database, Tally, count, saved_counts, tallies
from passk.store.database import DatabaseError
from passk.text.masking import masked_name
from passk.text.message import Message

FORMAT = "passk snapshot"
_FIRST_SOURCE = 10**9
"""The numbers of saved sources begin far above those of tables and logs."""
_TAIL_BYTES = 8
_DAMAGED = (
    "this saved snapshot is damaged, or was changed after it was saved. Restore it, save it again"
    " from the original results, or delete it."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class SavedSource(TrialSource):
    header: Header


@dataclass(frozen=True)
class SavedFiles:
    others: Sequence[InputFile]
    """The files that are not saved snapshots."""
    batches: Sequence[Batch]
    reports: Mapping[InputFile, FileReport]
    """The saved snapshots that were refused or left out."""


def read_saved(files: Sequence[InputFile], options: ReadOptions, database: Database) -> SavedFiles:
    """Count the saved snapshots among the files of a load, each snapshot once."""
    own = dict.fromkeys(filter(is_saved, files))
    others = [file for file in files if file not in own]
    headers, errors = _read_headers(list(own), database)
    for file, header in list(headers.items()):
        if problem := _cannot_regrade(header, options.recipe):
            errors[file] = file.error(problem)
            del headers[file]
    reports = {file: failed(file, error) for file, error in errors.items()}
    reports |= _saved_again(headers)
    reports |= _repeated({f: one for f, one in headers.items() if f not in reports}, others)
    kept = [file for file in headers if file not in reports]
    if not kept:
        return SavedFiles(others, (), reports)

    kept.sort(key=lambda file: (headers[file].time, headers[file].saved_at))
    view = saved_counts.saved_view(
        [f.path for f in kept], [headers[f] for f in kept], _FIRST_SOURCE
    )
    counted = count(database, view)
    found = tallies(database, counted)
    sources = {_source(kept[t.source - _FIRST_SOURCE], headers, t): t for t in found}
    for old, new in _replaced(sources):
        reports[old.file] = _gives_way(old.file, new.file)
    current = [source for source in sources if source.file not in reports]
    return SavedFiles(others, [Batch(current, counted, found)], reports)


def is_saved(file: InputFile) -> bool:
    """A saved snapshot is known by its name, so that damage shows, or else by its footer."""
    if file.location.name.endswith(SUFFIX):
        return True
    try:
        with file.path.open("rb") as stream:
            stream.seek(-_TAIL_BYTES, 2)
            tail = stream.read()
            if not tail.endswith(b"PAR1"):
                return False
            stream.seek(-_TAIL_BYTES - int.from_bytes(tail[:4], "little"), 2)
            return saved_counts.VERSION_KEY.encode() in stream.read()
    except OSError:
        return False


def headers_in(paths: Sequence[Path]) -> tuple[dict[Path, Header], list[InputError]]:
    """Return the headers of saved files without counting them, and the errors of the others."""
    files = [
        InputFile(path=path, name=path.name, location=PurePosixPath(path.name), chosen=False)
        for path in paths
    ]
    with closing(Workspace()) as workspace:
        headers, errors = _read_headers(files, workspace.database)
    return {file.path: header for file, header in headers.items()}, list(errors.values())


def _read_headers(
    files: Sequence[InputFile], database: Database
) -> tuple[dict[InputFile, Header], dict[InputFile, InputError]]:
    """Return the header of each sound file, and the error of each damaged or newer one."""
    headers, errors, intact = {}, {}, []
    for file in files:
        try:
            if saved_counts.is_intact(file.path.read_bytes()):
                intact.append(file)
            else:
                [(version, _)] = saved_counts.metadata(database, [file.path]).values()
                errors[file] = _refusal(file, version)
        except OSError as error:
            errors[file] = file.error(damaged(error))
        except DatabaseError:
            errors[file] = file.error(_DAMAGED)
    found = saved_counts.metadata(database, [file.path for file in intact]) if intact else {}
    for file in intact:
        version, text = found[file.path]
        if version == str(FORMAT_VERSION):
            headers[file] = saved_counts.parse_header(text)
        else:
            errors[file] = _refusal(file, version)
    return headers, errors


def _refusal(file: InputFile, version: str) -> InputError:
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        return file.error(
            f"it was saved in format version {version} by a newer passk, and this one reads up to"
            f" version {FORMAT_VERSION}. Upgrade passk."
        )
    return file.error(_DAMAGED)


def _cannot_regrade(header: Header, recipe: Recipe) -> str | None:
    other_scorer = header.scorers and recipe.scorer and recipe.scorer not in header.pass_rule
    other_threshold = header.rows == "trials" and recipe.threshold not in (None, header.threshold)
    if not (other_scorer or other_threshold):
        return None
    option = "scorer" if other_scorer else "threshold"
    return (
        f"it holds outcomes and no scores, so another {option} (--{option}) cannot apply. When it"
        f" was saved, a trial passed if {header.pass_rule}. Save the originals again."
    )


def _saved_again(headers: Mapping[InputFile, Header]) -> dict[InputFile, FileReport]:
    """Leave out the files that another replaces, before their weights can reach it."""
    later = {(one.occasion, at): file for file, one in headers.items() for at in one.replaces}
    found = {file: later.get((one.occasion, one.saved_at)) for file, one in headers.items()}
    return {old: _gives_way(old, new) for old, new in found.items() if new}


def _gives_way(old: InputFile, new: InputFile) -> FileReport:
    return skipped(old, f"replaced by {new.name}, a later save of its run")


def _repeated(
    headers: Mapping[InputFile, Header], others: Sequence[InputFile]
) -> dict[InputFile, FileReport]:
    """Leave out the copies of a snapshot, and a snapshot whose originals are in the load too."""
    names = {PurePosixPath(s["name"]).name for header in headers.values() for s in header.sources}
    present = {f.sha256() for f in others if masked_name(PurePosixPath(f.name).name) in names}
    first: dict[str, InputFile] = {}
    originals: dict[tuple[object, ...], InputFile] = {}
    reports = {}
    for file, header in headers.items():
        if (original := first.setdefault(header.id, file)) is not file:
            reports[file] = skipped(file, f"a copy of {original.name}", copy_of=original.name)
        elif header.hashes and header.hashes <= present:
            # Nights can come out equal, and one file stands for only one of them.
            period = header.time_source == "column" and (header.time, header.label)
            originals[header.run_key, header.hashes, period] = file
    return reports | {
        f: skipped(f, "saved from files that are read too") for f in originals.values()
    }


def _replaced(sources: Mapping[SavedSource, Tally]) -> Iterator[tuple[SavedSource, SavedSource]]:
    """Find the runs that were saved again: after they had gone on, or under other options."""
    groups = group_by(sources, lambda source: (source.header.occasion, source.header.name))
    for group in groups.values():
        for i, old in enumerate(group):
            for j, new in enumerate(group):
                regraded = old.header.hashes == new.header.hashes
                may = i < j if regraded else i != j
                if may and _replaces(sources[new], sources[old], regraded=regraded):
                    yield old, new


def _replaces(new: Tally, old: Tally, *, regraded: bool) -> bool:
    _, in_new, in_old = np.intersect1d(new.tasks, old.tasks, return_indices=True)
    if regraded:
        return len(in_old) > 0
    now, then = (
        np.array([sums["passes"], sums["trials"] - sums["errors"] - sums["passes"]])
        for sums in (new.sums, old.sums)
    )
    holds = len(in_old) == len(old.tasks) and (now[:, in_new] >= then[:, in_old]).all()
    return bool(holds and now.sum() > then.sum())


def _source(file: InputFile, headers: Mapping[InputFile, Header], tally: Tally) -> SavedSource:
    header = headers[file]
    system = System(origin=PurePosixPath(header.name), run_id=header.id, label=header.system)
    if header.named_by == "results":
        model, agent = (header.system, "") if header.former_names else (header.model, header.agent)
        system = replace(system, model=model, agent=agent, settings=tuple(header.settings.items()))
    elif header.named_by == "user":
        system = replace(system, model=header.system)
    origin = (("Saved from", ", ".join(source["name"] for source in header.sources[:3])),)
    return SavedSource(
        header=header,
        number=tally.source,
        file=file,
        kind="counts" if header.rows == "counts" else "table",
        system=system,
        in_order=False,
        report=FileReport(
            name=file.name,
            status="read",
            format=FORMAT,
            columns={"task": "task_id", "trial": "order", "outcome": "outcome"},
            scorers=tuple(header.scorers),
            pass_rule=header.pass_rule,
            planned=header.planned_trials,
        ),
        remarks=tuple(
            Note(
                str(note["code"]),
                Message(said, str(note.get("plain", said))),
                bool(note["headline"]),
            )
            for note in header.notes
            if (said := str(note["message"]))
        ),
        planned_task_count=len(tally.tasks) + header.unstarted_tasks
        if header.unstarted_tasks
        else 0,
        places=lambda positions: [f"row {position:,}" for position in positions],
        details=lambda refs: dict.fromkeys(refs, TrialDetail(fields=origin)),
    )
