"""Pick runs by name, pool a model's benchmarks, and line runs up on their shared tasks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.notes import Note
from passk.model.run import Run, TaskKey, combined_counts
from passk.model.weighting import Weighting, agreed, end_to_end
from passk.stats.arrays import Ints
from passk.stats.batches.spread import stacked
from passk.stats.stopping import FIXED_N, UNKNOWN_ORDER, StoppingRule
from passk.text.masking import masked_name
from passk.text.words import listed

_EARLIER = re.compile(r"\b(before|baseline|old)\b", re.IGNORECASE)


def model_names(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(run.model for run in runs))


def in_given_order(runs: Sequence[Run], given: Sequence[Path]) -> list[str]:
    """The models in the order of their paths; those with one trial per task come last."""

    def place(file: str) -> int:
        starts = ((i, "/".join(path.parts[-n:])) for i, path in enumerate(given) for n in (1, 2))
        return next((i for i, start in starts if f"{file}/".startswith(f"{start}/")), 0)

    def key(run: Run) -> tuple[bool, int, bool]:
        first = min(map(place, run.files), default=0)
        return run.counts.max_n == 1, first, not _EARLIER.search(run.model)

    return model_names(sorted(runs, key=key))


def runs_of(runs: Sequence[Run], model: str | None) -> list[Run]:
    """The runs of one model, or all for None. A mistyped name gets the nearest suggested."""
    model = model and masked_name(model)
    found = [run for run in runs if model in (None, run.model)]
    if found or model is None:
        return found
    names = model_names(runs)
    close = get_close_matches(model, names, 1) or [n for n in names if model.lower() in n.lower()]
    hint = f'Did you mean "{close[0]}"?' if close else f"The models are {_listed(names)}."
    raise PasskError(f'No model is named "{model}". {hint}')


def one_model(runs: Sequence[Run], model: str | None) -> Run:
    """The named model, or the only one, on all its benchmarks."""
    found = runs_of(runs, model)
    if len(names := model_names(found)) > 1:
        raise PasskError(
            f"There are {len(names)} models. Pick one" + hint("model", end=f": {_listed(names)}.")
        )
    return pooled(found)


def pooled(runs: Sequence[Run]) -> Run:
    """One model's runs on several benchmarks as one run. A benchmark counts by its tasks."""
    if len(runs) == 1:
        return runs[0]

    def everywhere(name: str) -> Any:
        """A per-task array that only means something if every run has it."""
        parts = [getattr(run, name) for run in runs]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    def by_key(name: str, missing: str | int) -> dict[str, Any]:
        kind = object if isinstance(missing, str) else np.int64
        return {
            key: np.concatenate(
                [getattr(run, name).get(key, np.full(len(run.n), missing, kind)) for run in runs]
            )
            for key in dict.fromkeys(key for run in runs for key in getattr(run, name))
        }

    def distinct(name: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(item for run in runs for item in getattr(run, name)))

    def anywhere(name: str, missing: str | float) -> Any:
        """A per-task array that some runs have, with `missing` for the tasks of the others."""
        parts = [(getattr(run, name), len(run.n)) for run in runs]
        if all(part is None for part, _ in parts):
            return None
        return np.concatenate([np.full(n, missing) if part is None else part for part, n in parts])

    benchmarks = np.concatenate([run.task_benchmarks for run in runs])
    return replace(
        runs[0],
        benchmark=f"all {len(runs)} benchmarks",
        task_ids=np.concatenate([run.task_ids for run in runs]),
        task_benchmarks=benchmarks,
        **combined_counts(runs, np.concatenate),
        files=distinct("files"),
        formats=distinct("formats"),
        disagreeing_sources=distinct("disagreeing_sources"),
        failure_causes=by_key("failure_causes", 0),
        error_causes=by_key("error_causes", 0),
        cause_examples=distinct("cause_examples"),
        beside_error=anywhere("beside_error", 0),
        unstarted_tasks=sum(run.unstarted_tasks for run in runs),
        planned_n=min(run.planned_n for run in runs),
        batches=stacked([run.batches for run in runs], [len(run.n) for run in runs]),
        batch_names=(),
        stray_batches=distinct("stray_batches"),
        weighting=end_to_end([run.weighting for run in runs]),
        families=anywhere("families", ""),
        first_passes=everywhere("first_passes"),
        first_n=everywhere("first_n"),
        inherited_stopping=_common_rule(runs),
        attributes={**by_key("attributes", ""), "benchmark": benchmarks},
        task_columns={**by_key("task_columns", ""), "benchmark": benchmarks},
        cost=anywhere("cost", np.nan),
        pass_cost=anywhere("pass_cost", np.nan),
        fail_cost=anywhere("fail_cost", np.nan),
        other_cost=anywhere("other_cost", np.nan),
        duration=anywhere("duration", np.nan),
    )


def _common_rule(runs: Sequence[Run]) -> StoppingRule:
    """The stopping rule of a pool. A run too small to show the others' rule may still follow it."""
    rules = {run.stopping for run in runs}
    if len(rules) == 1:
        return rules.pop()
    rule, *others = rules - {FIXED_N}
    follows = all(
        (run.passes <= rule.passes).all() and (run.graded - run.passes <= rule.failures).all()
        for run in runs
        if run.stopping == FIXED_N
    )
    return rule if follows and not (others or rule.irregular) else UNKNOWN_ORDER


def task_rows(run: Run) -> dict[TaskKey, int]:
    """Where each task that has trials lies in the run's arrays."""
    keys = run.task_keys
    return {keys[row]: row for row in np.flatnonzero(run.kept).tolist()}


def shared_rows(runs: Sequence[Run]) -> list[Ints]:
    """For each run, the rows of the tasks that all of them have trials of, in one order."""
    rows = line_up_tasks(runs)
    kept = [(own >= 0) & run.kept[own] for run, own in zip(runs, rows, strict=True)]
    return [own[np.all(kept, axis=0)] for own in rows]


def common_weighting(runs: Sequence[Run], rows: Sequence[Ints]) -> Weighting | None:
    """One weighting for the tasks that `line_up_tasks` gave, whichever run comes first."""
    sides = zip(runs, rows, strict=True)
    parts = [(r.weighting.taken(own), (own >= 0) & r.kept[own]) for r, own in sides if r.weighting]
    return agreed(parts) if parts else None


def weighted_together(runs: Sequence[Run], rows: Ints, tasks: str) -> list[Run]:
    """Give the runs one weighting. Raises PasskError if these rows of the first lack a slice."""
    lined = line_up_tasks(runs) if any(run.weighting for run in runs) else []
    if not lined or not (common := common_weighting(runs, lined)):
        return list(runs)
    parts = [common[np.argsort(own)[(own < 0).sum() :]] for own in lined]
    parts[0].require(rows, tasks)
    return [replace(run, weighting=part) for run, part in zip(runs, parts, strict=True)]


def line_up_tasks(runs: Sequence[Run]) -> list[Ints]:
    """For each run, the row of every task that any of them names, in one order; -1 if absent."""
    first = runs[0]
    if all(
        np.array_equal(run.task_ids, first.task_ids)
        and np.array_equal(run.task_benchmarks, first.task_benchmarks)
        for run in runs[1:]
    ):
        return [np.arange(len(first.n))] * len(runs)
    keys = [run.task_keys for run in runs]
    places = {key: place for place, key in enumerate(sorted(set().union(*keys)))}
    rows = np.full((len(runs), len(places)), -1)
    for row, own in zip(rows, keys, strict=True):
        row[[places[key] for key in own]] = np.arange(len(own))
    return list(rows)


def task_label(run: Run, row: int) -> str:
    """The task's id, after its benchmark where the run pools several."""
    benchmark, task = run.task_benchmarks[row], run.task_ids[row]
    return f"{benchmark}: {task}" if benchmark and benchmark != run.benchmark else str(task)


def notes_for(notes: Sequence[Note], *runs: Run) -> tuple[Note, ...]:
    def concerns(note: Note, run: Run) -> bool:
        return run.model in note.models and (
            note.benchmark is None or note.benchmark in run.task_benchmarks
        )

    return tuple(n for n in notes if not n.models or any(concerns(n, run) for run in runs))


def _listed(names: Sequence[str]) -> str:
    return listed((f'"{name}"' for name in names), most=7)
