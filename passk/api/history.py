"""Follow runs over time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from passk.api.asking import analysis_of, question
from passk.api.reading import Data, PathLike, dataset
from passk.api.selecting import with_runs
from passk.ingest import Dataset
from passk.ingest.history import snapshots
from passk.ingest.history.chronology import nightly_name
from passk.ingest.history.names import current_name
from passk.ingest.history.saved_files import SavedSource
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.settings import Settings
from passk.model.snapshot import History
from passk.results.history.baseline import Baseline, baseline_for
from passk.results.history.timeline import USUAL_K, timeline
from passk.results.history.trend import Trend, follow
from passk.results.selection import notes_for, one_model, runs_of

_ABOUT_POOLING = ("pooled", "look_alike_runs", "tasks_dropped")
"""The codes of the notes on adding snapshots up, which a trend and a save do not do."""


@question
def trend(data: "Data | History", settings: Settings) -> Trend:
    """Show each system's snapshots in order, and find its lasting changes.

    Args:
        data: Nightly results, a table with a date column, or a folder that `save` wrote. To pick
            the time column, pass what `load(..., time_column=...)` returned.

    Returns:
        For each system and benchmark, the `points`, the `changes` and the steady `stretches`.

    Example:
        >>> result = passk.trend("data/support", model="support-v2 nightly (simulated)")
        >>> [(change.at, change.direction) for change in result.runs[0].changes]
        [('2026-03-10', 'worse')]
    """
    k, analysis = settings.one_k or USUAL_K, analysis_of(settings)
    if isinstance(data, History):
        return follow([data], k, analysis, [note for one in data.snapshots for note in one.notes])
    loaded = dataset(data, settings.reading)
    found = histories(loaded, model=settings.model, benchmark=settings.benchmark)
    named = [run for run in loaded.runs if run.model == settings.model]
    notes = notes_for(loaded.notes, *named) if named else loaded.notes
    return follow(found, k, analysis, apart_from_pooling(notes))


def histories(
    data: Data, *, model: str | None = None, benchmark: str | None = None
) -> list[History]:
    """Divide results into snapshots, and put those of each system in order.

    Args:
        data: Paths, a pandas frame, or what `load` returned.
        model: The name of a history, or of a loaded run. By default, all.
        benchmark: The benchmark to keep. By default, all.

    Returns:
        A history for each system and benchmark, which `trend` also takes.

    Example:
        >>> [nightly] = histories("data/support", model="support-v2 nightly (simulated)")
        >>> len(nightly.snapshots)
        14
    """
    loaded = dataset(data)
    found = snapshots.histories(loaded, model) or snapshots.histories(
        with_runs(loaded, *runs_of(loaded.runs, model))
    )
    if found := [one for one in found if benchmark in (None, one.benchmark)]:
        return found
    raise PasskError(f'No such run is on the benchmark "{benchmark}".')


def around_change(data: Dataset, settings: Settings) -> tuple[Run, Run]:
    """Pool the steady stretches before and after a change, on the tasks that they share."""
    [history, *others] = histories(data, model=settings.model, benchmark=settings.benchmark)
    if others:
        raise PasskError("There are several histories. Pick one" + hint("model", "benchmark"))
    k = settings.at or max(settings.k, default=USUAL_K)
    before, after = timeline(history, k, analysis_of(settings)).around(str(settings.change))
    earlier, later = (f"{history.model} {word} {settings.change}" for word in ("before", "from"))
    return replace(before, model=earlier), replace(after, model=later)


def read_history(folder: PathLike, candidate: Dataset) -> Dataset:
    """Read a folder with the candidate's options, apart from those that rename models."""
    folder = Path(folder).expanduser()
    if not folder.exists() or (folder.is_dir() and not any(folder.glob("[!.]*"))):
        raise PasskError(
            f"There is no history in {folder} yet, so there is no baseline. Save a run to it first"
            " (passk save)."
        )
    options = replace(candidate.options, name=None, rename=(), by_file=False, by_folder=False)
    # A file of labels is about the new trials, and the past ones have the same names.
    return dataset(folder, replace(options, labels=None), one_side=True)


def history_baseline(
    held: Dataset,
    candidate: Dataset,
    model: str | None = None,
    *,
    k: int = USUAL_K,
    accepted: str | None = None,
    quarantine: Sequence[str] = (),
) -> Baseline:
    """Return the baseline that a history, as `read_history` gives it, sets for a new run."""
    runs = runs_of(candidate.runs, one_model(candidate.runs, model).model)
    new = snapshots.histories(with_runs(candidate, *runs))
    new = [replace(one, model=_name_now(one.model, held)) for one in new]
    past, hashes = snapshots.histories(held), frozenset(candidate.hashes().values())
    return baseline_for(past, new, hashes, k, accepted=accepted, quarantine=quarantine)


def _name_now(name: str, held: Dataset) -> str:
    """Follow a history that was renamed, as saving does."""
    sources = (part.source for parts in held.load.parts.values() for part in parts)
    headers = [source.header for source in sources if isinstance(source, SavedSource)]
    heirs = (
        now for old in (name, nightly_name(name)) if (now := current_name(old, headers)) != old
    )
    return next(heirs, name)


def apart_from_pooling(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(note for note in notes if note.code not in _ABOUT_POOLING)
