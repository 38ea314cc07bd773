"""Two runs lined up on their shared tasks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from passk.model.analysis import Analysis
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.conditions import CORRECTED, conditions
from passk.results.labelled import grader_rates
from passk.results.selection import shared_rows, weighted_together
from passk.stats.arrays import Ints
from passk.stats.compare.pairs import Pairs
from passk.stats.sample import TaskSample, weighted_alike

_SIDES = ["the baseline", "the candidate"]


@dataclass(frozen=True, eq=False)
class Pairing:
    baseline: Run
    candidate: Run
    baseline_rows: Ints
    candidate_rows: Ints

    @property
    def labels(self) -> tuple[str, str]:
        before, after = self.baseline, self.candidate
        if before.model != after.model:
            return before.model, after.model
        return f"{before.model} (baseline)", f"{after.model} (candidate)"

    @property
    def sides(self) -> tuple[tuple[Run, Ints], tuple[Run, Ints]]:
        return (self.baseline, self.baseline_rows), (self.candidate, self.candidate_rows)

    @property
    def shared_tasks(self) -> int:
        return len(self.baseline_rows)

    @cached_property
    def samples(self) -> tuple[TaskSample, TaskSample]:
        """Each side's shared tasks, both with the weights and families that the pairs use."""
        before, after = weighted_alike([run.sample_of(rows) for run, rows in self.sides])
        return before, after

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.between(*self.samples)

    @property
    def has_errors(self) -> bool:
        """Whether errored trials count as failures on any shared task."""
        return any((run.n[rows] > run.graded[rows]).any() for run, rows in self.sides)

    @cached_property
    def without_errors(self) -> "Pairing | None":
        """The pairing with errored trials left out; None if no task is graded on both sides."""
        return self._of(*(replace(run, error_rule="exclude") for run, _ in self.sides))

    @cached_property
    def fresh(self) -> "Pairing | None":
        """The pairing without cached trials and stray batches; itself if it has neither."""
        whole = all(run.fresh is run for run, _ in self.sides)
        return self if whole else self._of(self.baseline.fresh, self.candidate.fresh)

    def _of(self, before: Run, after: Run) -> "Pairing | None":
        """Pair the same tasks in runs that have lost some trials, if any task is left."""
        a, b = self.baseline_rows, self.candidate_rows
        both = before.kept[a] & after.kept[b]
        return Pairing(before, after, a[both], b[both]) if can_judge(before, a[both]) else None


def can_judge(run: Run, rows: Ints) -> bool:
    """Whether these tasks have some weight, in every slice that has a share of use."""
    own = run.weighting
    return len(rows) > 0 and (not own or (bool(own.own[rows].any()) and not own.lacking(rows)))


def pair(baseline: Run, candidate: Run) -> Pairing:
    """Line two runs up. Raises PasskError if their shared tasks cannot be judged."""
    before, after = shared_rows([baseline, candidate])
    if not len(before):
        raise PasskError(
            f"{baseline.label} and {candidate.label} share no task, so they cannot be paired. "
            f"Both the benchmark and the id must match, and they have {_example(baseline)} "
            f"against {_example(candidate)}."
        )
    tasks = f"the tasks that {baseline.label} and {candidate.label} share"
    baseline, candidate = weighted_together([baseline, candidate], before, tasks)
    return Pairing(baseline, candidate, before, after)


def shared_conditions(sides: Iterable[tuple[Run, Ints]], analysis: Analysis) -> tuple[str, ...]:
    """The weights, families and grader error in use on the runs' shared tasks, as sentences."""
    runs = [
        run if len(rows) == len(run.n) else run.subset(np.isin(np.arange(len(run.n)), rows))
        for run, rows in sides
    ]
    run = max(runs, key=lambda run: run.families is not None)
    if not analysis.learns or analysis.pooled:
        return tuple(conditions(run, analysis))
    names = [one.model for one in runs] if runs[0].model != runs[-1].model else _SIDES
    found = zip(names, (grader_rates(one.counts, analysis) for one in runs), strict=False)
    each = (rates.sentence(f" of {model}") for model, rates in found if rates and len(runs) == 2)
    return (*conditions(run, analysis.as_graded), CORRECTED, *each)


def _example(run: Run) -> str:
    benchmark = f'"{run.task_benchmarks[0]}"' if run.task_benchmarks[0] else "no named benchmark"
    return f'"{run.task_ids[0]}" in {benchmark}'
