"""The tasks of a run, with all that an estimate needs to know about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from passk.stats.arrays import Bools, Floats, Ints, distinct_rows
from passk.stats.batches.spread import Outcomes, batch_spread
from passk.stats.counts import Counts
from passk.stats.labels.evidence import Labels
from passk.stats.stopping import FIXED_N, StoppingRule
from passk.stats.units import Units


@dataclass(frozen=True, eq=False, kw_only=True)
class TaskSample:
    """Task `ids[i]` passed `c[i]` of its `n[i]` trials, and every task has at least one trial."""

    ids: NDArray[np.object_]
    n: Ints
    c: Ints
    weight: Floats | None = None
    """Each task's share of real use, on any scale; None where tasks count equally."""
    family: Ints | None = None
    """Tasks with the same number are not independent; None where all are."""
    stopping: StoppingRule = FIXED_N
    labels: Ints | None = None
    """A row for each task, as `Labels.of` takes it; None where the run has no reference label."""
    batches: Outcomes | None = None
    """Each task's outcome in each repeat of the suite; None where that is not known."""

    def __len__(self) -> int:
        return len(self.n)

    def subset(self, tasks: Ints | Bools) -> Self:
        """The tasks at these positions, in this order, or those that the mask marks."""
        return replace(
            self,
            ids=self.ids[tasks],
            n=self.n[tasks],
            c=self.c[tasks],
            weight=None if self.weight is None else self.weight[tasks],
            family=None if self.family is None else self.family[tasks],
            labels=None if self.labels is None else self.labels[tasks],
            batches=None if self.batches is None else self.batches[tasks],
        )

    @cached_property
    def counts(self) -> Counts:
        """The sample compressed to its distinct rows."""
        rows, row_of_task = distinct_rows(np.column_stack([self.n, self.c]))
        units = Units.of(row_of_task, self.weight, self.family)
        spread = None if self.stopping else batch_spread(self.batches, self.n, self.weight)
        labels = None
        if self.labels is not None:
            labels = Labels.of(self.labels, self.n, self.c, self.weight, self.family)
        n, c = rows.T
        return Counts(n, c, np.bincount(row_of_task), units, self.stopping, labels, spread)


def weighted_alike(samples: Sequence[TaskSample]) -> list[TaskSample]:
    """Samples of the same tasks, all with the first weights and families that any of them has."""
    weight = next((one.weight for one in samples if one.weight is not None), None)
    family = next((one.family for one in samples if one.family is not None), None)
    return [
        # A sample that stays the same keeps its counts.
        one
        if one.weight is weight and one.family is family
        else replace(one, weight=weight, family=family)
        for one in samples
    ]
