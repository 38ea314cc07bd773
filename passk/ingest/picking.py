"""Fetches a few trials of a run by their places among their task's passes or failures."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from passk.ingest.blinding import blinded
from passk.ingest.dataset import Dataset
from passk.ingest.labels.locating import Whereabouts
from passk.ingest.parts import TrialSource
from passk.ingest.runs.pooling import task_spellings
from passk.model.trial import TrialDetail, TrialRef
from passk.store import lookup


class Pick(NamedTuple):
    benchmark: str
    task_id: str
    passed: bool
    place: int
    """From 0, among the task's trials that have this grade."""


class Found(NamedTuple):
    trial: int
    """Its place in what `Dataset.trials` returns, from 1."""
    in_results: str
    source: TrialSource
    position: int


def find(data: Dataset, model: str, picks: Collection[Pick]) -> dict[Pick, Found]:
    """Locate the trials, in one scan for each benchmark. Raises InputError if a table changed."""
    found = {}
    for benchmark in {pick.benchmark for pick in picks}:
        parts = data.load.parts[model, benchmark]
        sources = {part.source.number: part.source for part in parts}
        own = [pick[1:] for pick in picks if pick.benchmark == benchmark]
        for task, passed, place, trial, logged, record, source, position in lookup.nth_of_grade(
            data.load.workspace.database, data.load.rows_of(parts), own, task_spellings(parts)
        ):
            pick = Pick(benchmark, task, passed, place)
            where = Whereabouts.of(logged, record, sources[source])
            found[pick] = Found(trial, str(where), sources[source], position)
    return found


def read_blind(data: Dataset, trials: Sequence[Found]) -> list[TrialDetail]:
    """Read the trials, without what would give away their grades."""
    by_source = defaultdict(list)
    for one in trials:
        by_source[one.source].append(one.position)
    refs = {
        (source, position): TrialRef(source.file.name, place, position)
        for source, positions in by_source.items()
        for position, place in zip(sorted(positions), source.places(sorted(positions)), strict=True)
    }
    details = data.details([refs[one.source, one.position] for one in trials])
    return [blinded(detail, one.source) for one, detail in zip(trials, details, strict=True)]
