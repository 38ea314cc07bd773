"""What should be run next?"""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from math import inf
from typing import TypeVar

from passk.api.asking import analysis_of, question
from passk.api.reading import Data, dataset, dataset_for
from passk.api.summarizing import notes_of
from passk.model.errors import PasskError
from passk.model.questions import GOALS
from passk.model.settings import ATTEMPTS, Settings
from passk.results.conditions import misfit
from passk.results.planning import plan as plans
from passk.results.planning.assumptions import assumptions
from passk.results.planning.plan import Plan
from passk.results.planning.schedule import finished_tasks
from passk.results.selection import one_model
from passk.stats.stopping import StoppingRule

_Id = TypeVar("_Id", bound=Hashable)


@question
def plan(data: "Data | None", settings: Settings) -> Plan:
    """Recommend which trials to run next, counting those that each task already has.

    The recommendation is the first of `precision`, `target` and `detect` that the `budget` covers,
    and the others are alternatives. A budget alone is put to its best use. With no goal, it is up
    to 3k trials per task, or else the cheapest design that narrows today's interval by a fifth.
    Errored trials that could change the answer come before all of these.

    Args:
        data: Paths, a pandas frame, or what `load` returned. It can be left out if `beta` is given.

    Returns:
        A plan whose `answer` is the recommendation, and whose `save(path)` lists the trials to add.

    Example:
        >>> result = passk.plan(k=4, beta=(6, 4), budget=2000)
        >>> result.recommendation.best.cost <= 2000
        True
    """
    k, analysis = settings.needed_k(), analysis_of(settings)
    loaded = None if data is None else dataset_for(data, settings)
    run = one_model(loaded.runs, settings.model) if loaded else None
    if run and (problem := misfit(run, analysis)):
        raise PasskError(problem)
    given = assumptions(
        run,
        k,
        analysis.metric(settings.metric, k),
        analysis.scope,
        beta=(settings.beta[0], settings.beta[1]) if settings.beta else None,
        tasks=settings.tasks,
        trials=settings.trials,
        new_tasks=settings.new_tasks,
        trial_cost=settings.trial_cost,
        task_cost=settings.task_cost,
    )
    result = plans.plan(
        given,
        looks=settings.looks,
        sized_by_hand=bool(settings.tasks or settings.trials),
        stop_early=settings.stop_early,
        **{goal: getattr(settings, goal) for goal in GOALS},
    )
    return replace(result, notes=notes_of(loaded, analysis, run) if loaded and run else ())


def next_tasks(
    data: "Data | None",
    tasks: Iterable[_Id],
    *,
    trials: int,
    stop_after_failures: int | None = None,
    stop_after_passes: int | None = None,
    model: str | None = None,
) -> list[_Id]:
    """Return the tasks that need another trial. Run each once, and ask again until none is left.

    Args:
        data: All the results so far, the first run's included. None or an empty frame if there are
            none yet.
        tasks: The ids of all the tasks. They are matched to the results as text.
        trials: The most trials that a task gets in all.
        stop_after_failures: A task stops once it has failed so many times in all.
        stop_after_passes: A task stops once it has passed so many times in all.
        model: The model, if the data hold several.

    Returns:
        Those of `tasks` that have not reached a limit, in the order given.

    Example:
        >>> import pandas as pd
        >>> so_far = pd.DataFrame({"task_id": ["a", "b"], "passed": [True, False]})
        >>> passk.next_tasks(so_far, ["a", "b", "c"], trials=8, stop_after_failures=1)
        ['a', 'c']
    """
    for limit in (trials, stop_after_failures, stop_after_passes):
        ATTEMPTS(1 if limit is None else limit, "A number of trials")
    if data is None or getattr(data, "empty", False):
        return list(tasks)
    rule = StoppingRule(stop_after_passes or inf, stop_after_failures or inf)
    done = finished_tasks(one_model(dataset(data).runs, model), trials, rule)
    return [task for task in tasks if str(task) not in done]
