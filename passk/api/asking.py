"""Turns a public function's keywords into the one `Settings` value that its body receives."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

from passk.ingest import Dataset
from passk.model.analysis import Analysis
from passk.model.config import configured
from passk.model.declared import declarations
from passk.model.options import ReadOptions
from passk.model.questions import TAKES, asked
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.labelled import with_labels

R = TypeVar("R")


def question(function: Callable[..., R]) -> Callable[..., R]:
    """Make `function(data, settings)` take the options in its row of `TAKES`, as keywords.

    They are laid over the keyword `settings`, or else over the file that the data were loaded with.
    """
    name = function.__name__
    options = (*TAKES[name], "benchmark")
    first, _, *own = inspect.signature(function).parameters.values()

    @wraps(function)
    def ask(data: Any = None, *, settings: Settings | None = None, **given: Any) -> R:
        chosen = {key: given.pop(key) for key in options if key in given}
        settings = settings or _in_force(data, chosen.get("baseline"), chosen.get("candidate"))
        return function(data, asked(name, settings, chosen), **given)

    keywords = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=getattr(Settings, key))
        for key in options
    ]
    ask.__signature__ = inspect.Signature([first, *own, *keywords])  # type: ignore[attr-defined]
    helps = "".join(f"\n        {key}: {declarations(Settings)[key].help}" for key in options)
    ask.__doc__ = (function.__doc__ or "").replace("\n\n    Returns:", f"{helps}\n\n    Returns:")
    return ask


def _in_force(*given: object) -> Settings:
    loaded: ReadOptions | None = next((d.options for d in given if isinstance(d, Dataset)), None)
    if loaded is None:
        return configured()
    return replace(Settings(**vars(loaded)), benchmark=None)


def analysis_of(settings: Settings, runs: Sequence[Run] = (), *sources: Dataset | Run) -> Analysis:
    """Given the runs that are judged together, and their data, it also uses their labels."""
    typed = Analysis(
        scope=settings.scope,
        at_least=settings.at_least,
        false_pass=settings.false_pass,
        false_fail=settings.false_fail,
    )
    held = (one.load.runs if isinstance(one, Dataset) else [one] for one in sources)
    pool = dict.fromkeys(run for own in held for run in own if settings.pool_labels)
    return with_labels(typed, runs, list(pool))
