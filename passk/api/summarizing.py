"""Both curves of each run, as it stands now."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from passk.api.asking import analysis_of, question
from passk.api.latest import Present, present
from passk.api.reading import Data, dataset_for
from passk.api.selecting import with_runs
from passk.ingest import Dataset
from passk.model.analysis import Analysis
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.conditions import grader_notes
from passk.results.reliability.summary import RunSummary, Summary, summarize
from passk.results.result import Result
from passk.results.selection import notes_for, runs_of

if TYPE_CHECKING:
    from passk.results.reliability.user_risk import UserRisk

_OfRun = TypeVar("_OfRun", RunSummary, "UserRisk")


@question
def summary(data: Data, settings: Settings) -> Summary:
    """Estimate pass^k and pass@k for every run, with 95% intervals.

    `k` is one number or several, by default those up to the median trials per task.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        A result with one entry in `runs` for each run, whose `at(k)` holds the estimates.

    Example:
        >>> point = passk.summary("data/example.csv", k=4).runs[0].at(4)
        >>> point.pass_hat_k.value < point.pass_at_k.value
        True
    """
    ks, now = list(settings.k) or None, as_now(data, settings)
    results = each_run(now, settings, lambda run, own: summarize(run, ks, analysis=own))
    return Summary(scope=settings.scope, runs=results, notes=all_notes(now.data, results))


def as_now(data: Data, settings: Settings) -> Present:
    loaded = dataset_for(data, settings)
    chosen = with_runs(loaded, *runs_of(loaded.runs, settings.model))
    return Present(chosen) if settings.all_snapshots else present(chosen)


def each_run(
    now: Present, settings: Settings, ask: Callable[[Run, Analysis], _OfRun]
) -> tuple[_OfRun, ...]:
    """Ask about each run. A result has its run's notes, and its dates if it is a latest stretch."""
    results = []
    for run in now.data.runs:
        analysis, span = analysis_of(settings, [run], now.data), now.spans.get(run)
        label, notes = (
            f"{run.label} ({span})" if span else run.label,
            notes_of(now.data, analysis, run),
        )
        results.append(replace(ask(run, analysis), label=label, stretch=span, notes=notes))
    return tuple(results)


def all_notes(loaded: Dataset, results: Sequence[Result]) -> tuple[Note, ...]:
    of_load = notes_for(loaded.notes, *loaded.runs)
    return (*(note for one in results for note in one.notes if note not in of_load), *of_load)


def notes_of(loaded: Dataset, analysis: Analysis, *runs: Run) -> tuple[Note, ...]:
    return with_grader_notes(notes_for(loaded.notes, *runs), runs, analysis)


def with_grader_notes(
    notes: tuple[Note, ...], runs: Sequence[Run], analysis: Analysis
) -> tuple[Note, ...]:
    return (*(note for run in runs for note in grader_notes(run, analysis)), *notes)
