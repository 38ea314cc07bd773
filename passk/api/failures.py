"""Which tasks fail, and why?"""

from dataclasses import replace

from passk.api.asking import analysis_of, question
from passk.api.behaviours import READ_AT_ONCE, behaviours, unread_bytes
from passk.api.reading import Data, dataset_for, one_run
from passk.api.sides import sides
from passk.api.summarizing import notes_of
from passk.api.suspects import suspects
from passk.ingest import Dataset
from passk.ingest.parsing import Progress
from passk.model.errors import PasskError
from passk.model.settings import Settings
from passk.results.failures import cause_changes as changes
from passk.results.failures.causes import Causes, rank_causes
from passk.results.failures.slices import Slices, slice_by
from passk.results.failures.suspects import Suspects
from passk.results.failures.task_list import TaskList, default_k, task_list
from passk.results.failures.task_trials import TaskTrials, find_task, varied_first
from passk.results.selection import model_names, notes_for

MOST_TRIALS = 10_000


@question
def tasks(
    data: Data, settings: Settings, *, progress: Progress | None = None
) -> TaskList | TaskTrials | Suspects:
    """List one model's tasks and its causes of failure, or the trials of one task.

    Causes are ranked at `k`: by default 4, or the usual n if that is smaller. With several models
    and none picked, it gives the `suspects`.

    Args:
        data: Paths, a pandas frame, or what `load` returned.
        progress: Is told the fraction of the transcripts that is read, and a label.

    Returns:
        The `tasks`, flakiest first, and the `behaviours` and `causes`,
        each from the largest gain down. With `task`, its
        `trials`, and their transcripts and checks in `details`.

    Example:
        >>> listed = passk.tasks("data/example.csv", model="polarised (simulated)", kind="flaky")
        >>> first = listed.tasks[0].task_id
        >>> len(passk.tasks("data/example.csv", model="polarised (simulated)", task=first).trials)
        12
    """
    loaded = dataset_for(data, settings)
    if settings.task is not None:
        trials = task_trials(loaded, settings)
        if unread_bytes(*one_run(loaded, settings)) > READ_AT_ONCE:
            return trials
        return replace(trials, matters=behaviours(loaded, settings=settings).differences)
    narrowed = settings.model or settings.search or settings.kind or settings.cause
    if len(model_names(loaded.runs)) > 1 and not narrowed:
        return suspects(loaded, settings=settings)
    return with_behaviours(loaded, settings, progress)


def with_behaviours(
    data: Dataset, settings: Settings, progress: Progress | None = None
) -> TaskList:
    result = listed_tasks(data, settings)
    found = behaviours(data, settings=settings, progress=progress)
    return replace(result, findings=found if found.has_calls else None)


def listed_tasks(data: Data, settings: Settings) -> TaskList:
    loaded, run = one_run(data, settings)
    result = task_list(
        run,
        settings.one_k or default_k(run),
        analysis_of(settings),
        search=settings.search,
        kind=settings.kind,
        cause=settings.cause,
        limit=settings.limit,
    )
    return replace(result, notes=notes_of(loaded, analysis_of(settings), run))


@question
def causes(data: Data, settings: Settings) -> Causes:
    """Rank the causes of failure by what removing each would add to pass^k.

    A gain is pass^k if the cause's trials had passed, minus pass^k now. It is an upper bound.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        The `causes`, each with its `trials`, `tasks` and `gain`, and the `top` recorded one.

    Example:
        >>> passk.causes("data/example.csv", model="polarised (simulated)").failures
        480
    """
    loaded, run = one_run(data, settings)
    result = rank_causes(run, settings.one_k or default_k(run), analysis_of(settings))
    return replace(result, notes=notes_of(loaded, analysis_of(settings), run))


@question
def cause_changes(data: "Data | None", settings: Settings) -> changes.CauseChanges:
    """Say which causes of failure grew or shrank between two models, on their shared tasks.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        The `changes`, each with its share of both models' trials and its `direction`.

    Example:
        >>> old, new = "polarised (simulated)", "one shared rate (simulated)"
        >>> passk.cause_changes("data/example.csv", baseline=old, candidate=new).shared_tasks
        100
    """
    found = sides(data, settings)
    result = changes.cause_changes(found.baseline, found.candidate, analysis_of(settings))
    return replace(result, notes=found.notes)


@question
def slices(data: Data, settings: Settings) -> Slices:
    """Estimate the metrics for each value of a column that describes the tasks.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        The 30 largest `slices`, from the highest pass^k down.

    Example:
        >>> one = passk.slices("data/example.csv", by="topic", k=4, model="polarised (simulated)")
        >>> len(one.slices)
        4
    """
    if not settings.by:
        raise PasskError("Name the column to slice by.")
    loaded, run = one_run(data, settings)
    analysis = analysis_of(settings, [run], loaded)
    result = slice_by(run, settings.by, settings.needed_k(), analysis=analysis)
    return replace(result, notes=notes_of(loaded, analysis, run))


def task_trials(given: Data, settings: Settings) -> TaskTrials:
    data, run = one_run(given, settings)
    row = find_task(run, str(settings.task))
    benchmark, task_id = run.task_benchmarks[row], run.task_ids[row]
    trials = data.trials(run.model, benchmark, task_id, limit=MOST_TRIALS)
    in_full = varied_first(trials)[: settings.limit]
    details = data.details([trials[position].ref for position in in_full])
    return TaskTrials(
        model=run.model,
        benchmark=benchmark,
        task_id=task_id,
        n=int(run.n[row]),
        c=int(run.passes[row]),
        errors=int(run.errors[row]),
        trials=tuple(trials),
        details=dict(zip(in_full, details, strict=True)),
        notes=notes_for(data.notes, run),
    )
