"""Which tasks does no model solve, and which do weak models pass more often than strong ones?"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.result import NOT_IN_JSON, Result
from passk.results.selection import line_up_tasks, model_names, pooled, runs_of
from passk.stats.arrays import Bools, Ints
from passk.stats.inversions import LEVEL, inversions, strengths
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, exact_percent, joined, percent

Reason = Literal["unsolved", "inverted"]
METHOD = (
    "A task is unsolved if at least two models were graded on it and none ever passed. It is"
    " inverted if the weaker models pass it more often than the stronger, beyond chance. Strength"
    " is measured on the other tasks, and errored trials are left out. If no task is inverted, one"
    f" is still listed in at most about {exact_percent(LEVEL)} of runs."
)
_GRID_TASKS, _GRID_INVERTED = 130, 20
_GRID_SUSPECTS = 60


@dataclass(frozen=True, kw_only=True)
class Suspect:
    task: str
    """The task's id, after its benchmark where there are several."""
    benchmark: str
    task_id: str
    reason: Reason
    models: int
    """How many models have a graded trial of it."""
    n: int
    """Their graded trials."""
    c: int
    errors: int
    weaker_models: int | None = None
    weaker_rate: float | None = None
    """The mean pass rate of the weaker models, if it is inverted."""
    stronger_models: int | None = None
    stronger_rate: float | None = None
    p_value: float | None = None
    """For this task alone."""

    @property
    def evidence(self) -> str:
        if self.reason == "unsolved":
            errors = f", and {count(self.errors, 'error')}" if self.errors else ""
            return f"No pass in {self.n:,} graded trials{errors}"
        weak, strong = (percent(r, whole=True) for r in (self.weaker_rate, self.stronger_rate))
        return (
            f"The weakest {self.weaker_models} passed {weak}, and the other {self.stronger_models}"
            f" passed {strong}"
        )


@dataclass(frozen=True)
class Column:
    """One task of the grid, with its graded trials and passes in the order of the models."""

    task: str
    reason: Reason | None
    n: tuple[int, ...]
    c: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Suspects(Result):
    models: tuple[str, ...]
    """Strongest first."""
    task_count: int
    unsolved: int
    inverted: int
    unjudged: int
    """Tasks with no pass that fewer than two models were graded on."""
    inversion_detectable: bool
    """False if the models and trials are too few for any one task to be shown inverted."""
    suspects: tuple[Suspect, ...]
    """The inverted, clearest first, and then the unsolved, most tried first."""
    limit: int | None = field(metadata=NOT_IN_JSON)
    """How many of them the text lists."""
    grid: tuple[Column, ...] = field(metadata=NOT_IN_JSON)
    """The first suspects, then the other tasks from hard to easy, or an evenly spaced sample."""

    @property
    def answer(self) -> str:
        start = f"Of {count(self.task_count, 'task')}, {_are(self.unsolved)} unsolved"
        start += f" across {len(self.models):,} models"
        if not self.inversion_detectable:
            return f"{start}. There are too few models or trials to tell if any is inverted."
        meaning = "clearly passed more by weak models than by strong ones"
        return f"{start}, and {_are(self.inverted)} {meaning}."

    @property
    def caveat(self) -> str:
        partly = sum(s.reason == "unsolved" and s.models < len(self.models) for s in self.suspects)
        return joined(
            "These are leads, not findings: check each task's wording and grader."
            if self.suspects
            else None,
            f"On {partly:,} of the unsolved, some models have no graded trial." if partly else None,
            f"{count(self.unjudged, 'task')} with no pass could not be judged, since fewer than two"
            " models were graded."
            if self.unjudged
            else None,
        )

    def table(self) -> Table:
        return Table(
            ["Task", "Reason", "Models", "Evidence"],
            [[s.task, s.reason, f"{s.models:,}", s.evidence] for s in self.suspects[: self.limit]],
        )

    def blocks(self) -> list[Block]:
        table = self.table()
        cut = f"The first {len(table.rows):,} of {len(self.suspects):,} are listed."
        return [
            joined(self.answer, self.caveat),
            *([table] if table.rows else []),
            joined(cut if 0 < len(table.rows) < len(self.suspects) else None, METHOD),
            "To see a model's causes of failure, pick one" + hint("model"),
        ]

    def records(self) -> list[Record]:
        return [vars(suspect).copy() for suspect in self.suspects]


def find_suspects(runs: Sequence[Run], limit: int | None = None) -> Suspects:
    """Judge every task that any model names, on its graded trials alone."""
    models = [_without_outages(pooled(runs_of(runs, name))) for name in model_names(runs)]
    if len(models) < 2:
        raise PasskError("Suspect tasks show only across models. Load at least two.")
    rows = line_up_tasks(models)
    n, c, errors = (
        np.array([np.r_[getattr(run, name), 0][own] for run, own in zip(models, rows, strict=True)])
        for name in ("graded", "passes", "errors")
    )
    benchmarks, ids = np.empty((2, n.shape[1]), object)
    for run, own in zip(models, rows, strict=True):
        benchmarks[own >= 0] = run.task_benchmarks[own[own >= 0]]
        ids[own >= 0] = run.task_ids[own[own >= 0]]
    several = len(set(benchmarks)) > 1
    labels = [f"{b}: {t}" if several and b else t for b, t in zip(benchmarks, ids, strict=True)]

    rate, graded, no_pass = c / np.maximum(n, 1), (n > 0).sum(axis=0), ~c.any(axis=0)
    # Trials that stopped on their outcomes are no fair repeats, so together they count as one.
    repeats = np.where([[bool(run.stopping)] for run in models], np.minimum(n, 1), n)
    tested = inversions(repeats, rate)
    inverted = _sorted(tested.found, tested.p_values.tolist())
    unsolved = _sorted(no_pass & (graded > 1), (-n.sum(axis=0)).tolist())
    reasons: dict[int, Reason] = dict.fromkeys(inverted, "inverted")
    reasons.update(dict.fromkeys(unsolved, "unsolved"))

    def suspect(task: int) -> Suspect:
        weaker, stronger = (rate[side[:, task], task] for side in (tested.weaker, tested.stronger))
        split = bool(tested.found[task])
        return Suspect(
            task=labels[task],
            benchmark=benchmarks[task],
            task_id=ids[task],
            reason=reasons[task],
            models=int(graded[task]),
            n=int(n[:, task].sum()),
            c=int(c[:, task].sum()),
            errors=int(errors[:, task].sum()),
            weaker_models=len(weaker) if split else None,
            weaker_rate=float(weaker.mean()) if split else None,
            stronger_models=len(stronger) if split else None,
            stronger_rate=float(stronger.mean()) if split else None,
            p_value=float(tested.p_values[task]) if split else None,
        )

    order = np.lexsort((-strengths(n, rate), ~n.any(axis=1)))
    ease = rate.sum(axis=0) / np.maximum(graded, 1)
    others = [task for task in _sorted(graded > 0, ease.tolist()) if task not in reasons]
    drawn = [*inverted[:_GRID_INVERTED], *unsolved][:_GRID_SUSPECTS]
    spaced = np.linspace(0, len(others) - 1, min(len(others), _GRID_TASKS - len(drawn)))
    drawn += [others[round(place)] for place in spaced]
    return Suspects(
        models=tuple(models[place].model for place in order),
        task_count=len(labels),
        unsolved=len(unsolved),
        inverted=len(inverted),
        unjudged=int(no_pass.sum()) - len(unsolved),
        inversion_detectable=tested.detectable,
        suspects=tuple(map(suspect, reasons)),
        limit=limit,
        grid=tuple(
            Column(labels[t], reasons.get(t), _whole(n[order, t]), _whole(c[order, t]))
            for t in drawn
        ),
    )


def _without_outages(run: Run) -> Run:
    """Where a task has no pass, a failure that came with a provider's error is no evidence."""
    broken = 0 if run.beside_error is None else run.beside_error * (run.passes == 0)
    graded, errors = run.graded - broken, run.errors + broken
    return replace(run, graded=graded, errors=errors, inherited_stopping=run.stopping)


def _sorted(marked: Bools, key: Sequence[float]) -> list[int]:
    return sorted(np.flatnonzero(marked).tolist(), key=key.__getitem__)


def _whole(numbers: Ints) -> tuple[int, ...]:
    return tuple(numbers.tolist())


def _are(number: int) -> str:
    return f"{number:,} are" if number > 1 else "1 is" if number else "none is"
