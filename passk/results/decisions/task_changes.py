"""Which tasks got better or worse, and which of those changes does chance explain?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from passk.results.decisions.pairing import Pairing
from passk.results.result import Result
from passk.results.selection import task_label
from passk.stats.arrays import Bools, distinct_rows
from passk.stats.compare.permutation import LEVEL
from passk.stats.compare.task_tests import changes
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, listed, tally

LISTED = 100
_BROKEN_SHOWN = 25
_RATE_STEPS = 40


@dataclass(frozen=True)
class TaskChange:
    task: str
    benchmark: str
    task_id: str
    baseline_n: int
    baseline_c: int
    candidate_n: int
    candidate_c: int
    candidate_errors: int
    """The candidate's errored trials that count as failures."""
    change: float
    p_value: float
    beyond_chance: bool


@dataclass(frozen=True)
class RateCell:
    """How many tasks have about these pass rates."""

    baseline: float
    candidate: float
    beyond_chance: bool
    tasks: int


@dataclass(frozen=True, kw_only=True)
class TaskChanges(Result):
    baseline: str
    candidate: str
    tasks_worse: int
    tasks_better: int
    worse_beyond_chance: int
    better_beyond_chance: int
    worse: tuple[TaskChange, ...]
    """The clearest changes first; `task_changes` limits how many are listed."""
    better: tuple[TaskChange, ...]
    broken: tuple[TaskChange, ...]
    """Every task that got worse beyond chance, or fell from all of its trials passing to none."""
    rates: tuple[RateCell, ...]

    @property
    def answer(self) -> str:
        if not self.tasks_worse + self.tasks_better:
            return "No task's pass rate changed."
        better = f"{self.tasks_better:,}" if self.tasks_better else "none"
        said = f"{count(self.tasks_worse, 'task')} got worse and {better} better"
        if not self.tasks_worse:
            said = f"{count(self.tasks_better, 'task')} got better and none worse"
        if not self.worse_beyond_chance + self.better_beyond_chance:
            return f"{said}. Taken one by one, chance could explain any of these changes."
        drops, gains = self.worse_beyond_chance, self.better_beyond_chance
        beyond = tally((drops, "of the drops"), (gains, "of the gains"))
        return f"{said}. Chance does not explain {beyond}."

    def blocks(self) -> list[Block]:
        return [self.answer, *(change_table(side) for side in (self.worse, self.better) if side)]

    def records(self) -> list[Record]:
        return change_records((*self.worse, *self.better))


def change_records(tasks: Sequence[TaskChange]) -> list[Record]:
    return [vars(one).copy() for one in tasks]


def change_table(tasks: Sequence[TaskChange]) -> Table:
    return Table(
        ["Task", "Baseline passed", "Candidate passed", "Beyond chance"],
        [
            [
                one.task,
                f"{one.baseline_c:,} of {one.baseline_n:,}",
                f"{one.candidate_c:,} of {one.candidate_n:,}"
                + (f" ({one.candidate_errors:,} errored)" if one.candidate_errors else ""),
                "yes" if one.beyond_chance else "no",
            ]
            for one in tasks
        ],
    )


def broken_sentence(broken: Sequence[TaskChange]) -> str | None:
    if not broken:
        return None
    return f"{count(len(broken), 'task')} broke: {listed(one.task for one in broken)}."


def broken_blocks(broken: Sequence[TaskChange]) -> list[Block]:
    if not broken:
        return []
    heading = f"{count(len(broken), 'task')} broke"
    if len(broken) > _BROKEN_SHOWN:
        heading += f", of which these are the clearest {_BROKEN_SHOWN}"
    return [f"{heading}:", change_table(broken[:_BROKEN_SHOWN])]


def task_changes(
    pairing: Pairing, *, most: int | None = LISTED, level: float = LEVEL
) -> TaskChanges:
    """The changes on the shared tasks, with the `most` clearest listed in each direction."""
    pairs, run, rows = pairing.pairs, pairing.candidate, pairing.candidate_rows
    counts = np.column_stack([pairs.n_a, pairs.c_a, pairs.n_b, pairs.c_b])[pairs.row_of_task]
    table = np.column_stack([counts, (run.n - run.graded)[rows]])
    before, after = table[:, 1] / table[:, 0], table[:, 3] / table[:, 2]
    change, (p_values, beyond) = after - before, changes(pairs, level)
    order = np.lexsort((-np.abs(change), p_values))

    def clearest(chosen: Bools, most: int | None) -> tuple[TaskChange, ...]:
        at = order[chosen[order]][:most]
        own = rows[at]
        columns = run.task_benchmarks[own], run.task_ids[own], *table[at].T
        columns += change[at], p_values[at], beyond[at]
        labels = (task_label(run, row) for row in own.tolist())
        return tuple(map(TaskChange, labels, *(column.tolist() for column in columns)))

    steps = np.column_stack([before * _RATE_STEPS, after * _RATE_STEPS, beyond]).round()
    cells, cell_of_task = distinct_rows(steps.astype(np.int64))
    sizes = np.bincount(cell_of_task)
    means = [(np.bincount(cell_of_task, rate) / sizes).tolist() for rate in (before, after)]
    return TaskChanges(
        baseline=pairing.labels[0],
        candidate=pairing.labels[1],
        tasks_worse=int((change < 0).sum()),
        tasks_better=int((change > 0).sum()),
        worse_beyond_chance=int(beyond[change < 0].sum()),
        better_beyond_chance=int(beyond[change > 0].sum()),
        worse=clearest(change < 0, most),
        better=clearest(change > 0, most),
        broken=clearest((change == -1) | (beyond & (change < 0)), None),
        rates=tuple(map(RateCell, means[0], means[1], map(bool, cells[:, 2]), sizes.tolist())),
    )
