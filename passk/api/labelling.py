"""Which trials should a person label next?"""

import zlib
from collections.abc import Mapping

import numpy as np

from passk.api.asking import question
from passk.api.reading import Data, dataset_for
from passk.ingest import Dataset, picking
from passk.ingest.history.saved_files import SavedSource
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.selection import model_names, notes_for, one_model, runs_of
from passk.results.to_label import ToLabel, TrialKey
from passk.stats.labels.allocation import split
from passk.stats.random_trials import draw, fitted


@question
def label(data: Data, settings: Settings) -> ToLabel:
    """Choose the trials whose labels would narrow the intervals most.

    Within each grade the choice is random, among the trials that have no label yet. The same data
    give the same choice. Models share the count evenly.

    Args:
        data: Paths, a pandas frame, or what `load` returned. It must hold single trials.

    Returns:
        The `trials` in random order, with no grade. `save(path)` writes them as a CSV file, after
        which come the earlier labels. Filled in, that file loads back with `labels`.

    Example:
        >>> len(passk.label("data/example.csv", count=30).trials)
        30
    """
    loaded = dataset_for(data, settings)
    chosen = runs_of(loaded.runs, settings.model)
    runs = [one_model(chosen, model) for model in model_names(chosen)]
    for run in runs:
        _require_trials(loaded, run)
    labels = given_labels(loaded)
    counts = fitted([0] * len(runs), [sum(_unlabelled(run)) for run in runs], settings.count)
    # Each model and each round gets its own seed, or they would all draw from the same tasks.
    seed = [len(labels), *(zlib.crc32(run.model.encode(errors="replace")) for run in runs)]
    rng = np.random.default_rng(seed)
    found: dict[TrialKey, picking.Found] = {}
    for run, count in zip(runs, counts, strict=True):
        found |= _choose(loaded, run, count, labels, rng) if count else {}
    keys = list(found)
    keys = [keys[place] for place in rng.permutation(len(keys))]
    details = picking.read_blind(loaded, [found[key] for key in keys])
    return ToLabel(
        trials=dict(zip(keys, details, strict=True)),
        labels=labels,
        asked=settings.count,
        notes=notes_for(loaded.notes, *runs),
    )


def given_labels(data: Dataset) -> dict[TrialKey, bool]:
    """Every label that was read, also of the models and tasks that are not kept."""
    return {
        TrialKey(run.model, *key): value
        for run in data.load.runs
        for key, value in sorted(data.labelled_trials(run).items())
    }


def _require_trials(data: Dataset, run: Run) -> None:
    for source in (part.source for part in data.parts_of(run)):
        if (saved := isinstance(source, SavedSource)) or source.kind == "counts":
            what = "is a saved run, which keeps no transcripts" if saved else "holds only counts"
            raise PasskError(
                f"{source.file.name} {what}, so {run.model} has no trials to label. Load the"
                " results that it was made from."
            )


def _labelled(run: Run) -> list[int]:
    return [
        int(np.sum(run.labels.get(name, 0))) for name in ("labelled_passes", "labelled_failures")
    ]


def _unlabelled(run: Run) -> list[int]:
    passes, failures = _labelled(run)
    return [int(run.passes.sum()) - passes, int((run.graded - run.passes).sum()) - failures]


def _choose(
    data: Dataset,
    run: Run,
    count: int,
    labels: Mapping[TrialKey, bool],
    rng: np.random.Generator,
) -> dict[TrialKey, picking.Found]:
    """Draw as many more trials of a grade as have a label, and then pass over those that have."""
    sizes = fitted(split(run.sample, count), _unlabelled(run), count)
    drawn = []
    for passed, size, spare in zip((True, False), sizes, _labelled(run), strict=True):
        per_task = run.passes if passed else run.graded - run.passes
        rows, places = draw(per_task, size and size + spare, rng)
        tasks = zip(run.task_benchmarks[rows], run.task_ids[rows], places.tolist(), strict=True)
        drawn.append([picking.Pick(one, task, passed, place) for one, task, place in tasks])
    found, chosen = picking.find(data, run.model, drawn[0] + drawn[1]), []
    for picks, size in zip(drawn, sizes, strict=True):
        keyed = ((TrialKey(run.model, *pick[:2], *found[pick][:2]), found[pick]) for pick in picks)
        chosen += [(key, one) for key, one in keyed if key not in labels][:size]
    return dict(chosen)
