"""Reads every graded trial of a run with its tool calls, in one pass over each file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from passk.ingest.dataset import Dataset
from passk.ingest.files.documents import TOO_DEEP
from passk.ingest.files.reports import READ_ERRORS, damaged
from passk.ingest.parsing import Progress
from passk.ingest.parts import Part, TrialSource
from passk.ingest.runs.pooling import task_spellings
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.model.trial import TrialDetail, TrialRef
from passk.store import lookup

_TRIALS_PER_REPORT = 256


class FullTrial(NamedTuple):
    row: int
    """Its task's place in the run's arrays."""
    passed: bool
    ref: TrialRef
    detail: TrialDetail
    """Its calls, expected calls and number of steps. `Dataset.detail` gives the text too.

    It has no steps if its transcript was not recorded.
    """


def transcript_bytes(data: Dataset, run: Run) -> int:
    """How much `each_trial` would read. It is 0 where the run can hold no tool calls."""
    sources = {(part.source.file, part.source.sheet): part.source for part in _parts(data, run)}
    return sum(map(_size, sources.values()))


def each_trial(data: Dataset, run: Run, progress: Progress | None = None) -> Iterator[FullTrial]:
    """Yield the trials in the order of the files, but none from a file that can hold no calls.

    Raises InputError if a file has changed.
    """
    rows = {key: row for row, key in enumerate(run.task_keys)}
    done, total = 0, int(run.graded.sum())
    by_benchmark: dict[str, list[Part]] = defaultdict(list)
    for part in _parts(data, run):
        data.load.require_unchanged([part.source.file])
        if _size(part.source):
            by_benchmark[part.benchmark].append(part)
    for benchmark, parts in by_benchmark.items():
        found = lookup.graded_rows(data.load.workspace.database, data.load.rows_of(parts))
        usual = task_spellings(data.load.parts[run.model, benchmark])
        places = np.array(
            [rows.get((benchmark, usual.get(t) or t), -1) for t in found["task"]], int
        )
        for source in dict.fromkeys(part.source for part in parts):
            start, end = np.searchsorted(found["source"], [source.number, source.number + 1])
            own = start + np.flatnonzero(places[start:end] >= 0)
            columns = found["position"][own], places[own], found["passed"][own]
            for trial in _read(source, *(column.tolist() for column in columns)):
                yield trial
                done += 1
                if progress and (done % _TRIALS_PER_REPORT == 1 or done == total):
                    progress(min(done / total, 1), "Reading transcripts")


def _parts(data: Dataset, run: Run) -> list[Part]:
    files, parts = set(run.files), data.parts_of(run)
    return [p for p in parts if p.source.kind != "counts" and p.source.file.name in files]


def _size(source: TrialSource) -> int:
    try:
        return source.transcript_bytes()
    except (PasskError, *READ_ERRORS):
        return 0  # The file has changed or gone, which `each_trial` reports.


def _read(
    source: TrialSource, positions: list[int], rows: list[int], passed: list[bool]
) -> Iterator[FullTrial]:
    if not positions:
        return
    try:
        known = dict(
            zip(positions, zip(rows, passed, source.places(positions), strict=True), strict=True)
        )
        for position, detail in source.transcripts(positions):
            row, outcome, place = known[position]
            yield FullTrial(row, bool(outcome), TrialRef(source.file.name, place, position), detail)
    except PasskError:
        raise
    except RecursionError:
        raise source.file.error(TOO_DEEP) from None
    except READ_ERRORS as error:
        raise source.file.error(damaged(error)) from None
