"""Turn what a caller has (paths, a frame, a loaded dataset, a model's name) into runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from passk import arguments
from passk.analysis.selection import model_names, notes_for, one_model
from passk.errors import InputError, PasskError
from passk.loading import Dataset, read_frame, read_paths
from passk.options import ErrorRule, ReadOptions
from passk.records import Note, Run

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "PathLike | Sequence[PathLike] | pd.DataFrame"
Data: TypeAlias = "Source | Dataset"
Side: TypeAlias = Data
"""One side of a comparison: a model's name, or data that hold one model."""


@dataclass(frozen=True)
class Sides:
    baseline: Run
    candidate: Run
    notes: tuple[Note, ...]
    datasets: tuple[Dataset, ...]


def load(
    source: Source,
    *,
    errors: ErrorRule = "fail",
    threshold: float | None = None,
    scorer: str | None = None,
    benchmark: str | None = None,
    name: str | None = None,
    by_file: bool = False,
    rename: Mapping[str, str] | None = None,
    model_column: str | None = None,
    task_column: str | None = None,
    outcome_column: str | None = None,
    trial_column: str | None = None,
) -> Dataset:
    """Read files, folders or a pandas frame. Raises `InputError` if any results cannot be read."""
    arguments.check(errors=errors)
    options = ReadOptions(
        errors=errors,
        threshold=threshold,
        scorer=scorer,
        benchmark=benchmark,
        name=name,
        by_file=by_file,
        rename=tuple((rename or {}).items()),
        model_column=model_column,
        task_column=task_column,
        outcome_column=outcome_column,
        trial_column=trial_column,
    )
    return dataset(source, options)


def dataset(data: Data, options: ReadOptions | None = None) -> Dataset:
    """The data, loaded if they are not yet, and whole."""
    if isinstance(data, str | os.PathLike):
        data = [data]
    if isinstance(data, Sequence):
        data = read_paths([Path(path).expanduser() for path in data], options or ReadOptions())
    elif not isinstance(data, Dataset):
        data = read_frame(data, options or ReadOptions())
    if len(data.failures) == 1:
        raise data.failures[0]
    if data.failures:
        raise InputError("\n".join(map(str, data.failures)))
    return data


def sides(data: "Data | None", baseline: Side, candidate: Side) -> Sides:
    """A name is looked up among the models in `data` first, and else read as a path."""
    loaded = None if data is None else dataset(data)
    (before, first), (after, second) = _side(loaded, baseline), _side(loaded, candidate)
    if first is second:
        if before.model == after.model:
            raise PasskError(f'The baseline and the candidate are both "{before.model}".')
        return Sides(before, after, notes_for(first.notes, before, after), (first,))
    notes = tuple(
        replace(note, message=f"{side}: {note.message}")
        for side, run, source in (("Baseline", before, first), ("Candidate", after, second))
        for note in notes_for(source.notes, run)
    )
    return Sides(before, after, notes, (first, second))


def is_path(loaded: Dataset | None, side: str) -> bool:
    named = loaded is not None and side in model_names(loaded.runs)
    return not named and (loaded is None or os.path.lexists(side))


def _side(loaded: Dataset | None, side: Side) -> tuple[Run, Dataset]:
    if loaded and isinstance(side, str) and not is_path(loaded, side):
        return one_model(loaded.runs, side), loaded
    own = dataset(side, loaded.options if loaded else None)
    if len(names := model_names(own.runs)) > 1:
        raise PasskError(
            f'One side of the comparison holds {len(names)} models, such as "{names[0]}" and '
            f'"{names[1]}". Give a file with one model, or pool them (--name).'
        )
    return one_model(own.runs, None), own
