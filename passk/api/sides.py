"""The two runs of a comparison: models by name, data of their own, or a history's stretches."""

import os
from dataclasses import dataclass, replace

from passk.api.asking import analysis_of
from passk.api.history import around_change
from passk.api.reading import Data, dataset, dataset_for, on_benchmark
from passk.ingest import Dataset
from passk.model.analysis import Analysis
from passk.model.declared import hint
from passk.model.errors import InputError, PasskError
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.selection import model_names, notes_for, one_model
from passk.text.words import listed


@dataclass(frozen=True)
class Sides:
    baseline: Run
    candidate: Run
    notes: tuple[Note, ...]
    datasets: tuple[Dataset, ...]

    def analysis(self, settings: Settings) -> Analysis:
        return analysis_of(settings, [self.baseline, self.candidate], *self.datasets)


def has_sides(settings: Settings) -> bool:
    return any(one is not None for one in (settings.baseline, settings.candidate, settings.change))


def sides(data: "Data | None", settings: Settings) -> Sides:
    """Return the two runs of a comparison, with their notes.

    A name is looked up among the models in `data` first, and otherwise read as a path.
    """
    loaded = None if data is None else dataset_for(data, settings)
    given = [side for side in (settings.baseline, settings.candidate) if side is not None]
    if loaded and settings.change and not given:
        return Sides(*around_change(loaded, settings), (), (loaded,))
    if len(given) < 2 or settings.change:
        raise PasskError("Give both --baseline and --candidate, or else a history and --change.")
    (before, first), (after, second) = (_side(loaded, side, settings) for side in given)
    if first is second:
        if before.model == after.model:
            raise PasskError(f'The baseline and the candidate are both "{before.model}".')
        return Sides(before, after, notes_for(first.notes, before, after), (first,))
    for name in first.load.unmatched.keys() & second.load.unmatched.keys():
        raise InputError(first.load.unmatched[name])
    if first.load.labelled.shares_labels_with(second.load.labelled):
        raise InputError(
            "The same labels match trials on both sides" + hint("labels") + " Name the models"
            " apart, or put each side's labels in a column of its results" + hint("label_column")
        )
    notes = tuple(
        replace(note, message=f"{side}: " + note.message)
        for side, run, source in (("Baseline", before, first), ("Candidate", after, second))
        for note in notes_for(source.notes, run)
    )
    rules = [_scorer_rules(before, first), _scorer_rules(after, second)]
    if all(rules) and rules[0] != rules[1]:
        message = (
            f"The sides were graded differently: a trial passes if {listed(rules[0])} on one, and"
            f" if {listed(rules[1])} on the other" + hint("scorer")
        )
        notes = (Note("scorer", message, headline=True), *notes)
    after, replayed = second.after(after, first, before)
    return Sides(before, after, (*replayed, *notes), (first, second))


def _scorer_rules(run: Run, source: Dataset) -> list[str]:
    own = set(run.files)
    return sorted({file.pass_rule for file in source.files if file.scorers and file.name in own})


def is_path(loaded: Dataset | None, side: str) -> bool:
    """Say whether a side of a comparison names a path, and not one of the loaded models."""
    named = loaded is not None and side in model_names(loaded.runs)
    return not named and (loaded is None or os.path.lexists(side))


def _side(loaded: Dataset | None, side: Data, settings: Settings) -> tuple[Run, Dataset]:
    if loaded and isinstance(side, str) and not is_path(loaded, side):
        settings.without("model", because="Pick a model (--model) only when both sides are paths.")
        return one_model(loaded.runs, side), loaded
    own = dataset(side, loaded.options if loaded else settings.reading, one_side=True)
    own, model = on_benchmark(own, settings.benchmark), settings.model
    if model is None and len(names := model_names(own.runs)) > 1:
        raise PasskError(
            f'One side of the comparison holds {len(names)} models, such as "{names[0]}" and '
            f'"{names[1]}". Pick one (--model).'
        )
    return one_model(own.runs, model), own
