"""A task sample compressed to its distinct (n, c) rows, which is what the statistics work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from passk.stats.arrays import Floats, Ints, distinct_rows
from passk.stats.batches.spread import BatchSpread
from passk.stats.labels.evidence import Labels
from passk.stats.stopping import FIXED_N, StoppingRule
from passk.stats.units import Units

Basis = Literal["measured", "model"]
Scope = Literal["population", "suite"]

ALMOST_ZERO, ALMOST_ONE = 1e-300, 1 - 2**-53
"""What stands for a chance that is not 0 or 1, but would round to it."""


@dataclass(frozen=True, eq=False)
class Counts:
    """`multiplicity[i]` tasks had `c[i]` passes in `n[i]` trials.

    The rows are distinct and sorted by n, so no result depends on the order of the input, and cost
    barely depends on the number of tasks. Equal tables hash alike and can key a cache.
    """

    n: Ints
    c: Ints
    multiplicity: Ints
    units: Units
    stopping: StoppingRule = FIXED_N
    labels: Labels | None = None
    batches: BatchSpread | None = None
    """None unless whole repeats of the suite differ enough to widen an interval."""

    @classmethod
    def of(
        cls,
        n: ArrayLike,
        c: ArrayLike,
        multiplicity: ArrayLike = 1,
        stopping: StoppingRule = FIXED_N,
    ) -> Self:
        """Independent tasks of equal weight. `n` and `multiplicity` may be single numbers."""
        columns = np.broadcast_arrays(
            *(np.array(x, np.int64, ndmin=1) for x in (n, c, multiplicity))
        )
        n, c, multiplicity = (column[columns[2] > 0] for column in columns)
        if n.size == 0 or (n < 1).any() or (c < 0).any() or (c > n).any():
            raise ValueError("Counts need at least one task, and 0 <= c <= n with n >= 1 on each.")
        rows, index = distinct_rows(np.column_stack([n, c]))
        multiplicity = np.bincount(index, multiplicity).astype(np.int64)
        return cls(rows[:, 0], rows[:, 1], multiplicity, Units.equal(multiplicity), stopping)

    @property
    def tasks(self) -> int:
        return int(self.multiplicity.sum())

    @property
    def trials(self) -> int:
        return int(self.multiplicity @ self.n)

    @property
    def passes(self) -> int:
        return int(self.multiplicity @ self.c)

    @property
    def min_n(self) -> int:
        return int(self.n[0])

    @property
    def max_n(self) -> int:
        return int(self.n[-1])

    @property
    def median_n(self) -> int:
        """The lower median."""
        return int(self.n[np.searchsorted(self.multiplicity.cumsum(), self.tasks / 2)])

    @property
    def evidence(self) -> Floats:
        """How many independent tasks each row is worth, allowing for weights and families."""
        weight = self.units.row_weight
        return np.asarray(weight * (self.units.effective / weight.sum()))

    def mean(self, values: Floats) -> Floats:
        """The weighted mean over tasks, given a value (or a row of values) for each row."""
        return self.units.mean(values)

    @property
    def unweighted(self) -> "Counts":
        """The same tasks as independent ones of equal weight."""
        return Counts.of(self.n, self.c, self.multiplicity, self.stopping)

    def mirrored(self) -> Self:
        """Passes and failures swapped: pass@k is one minus pass^k of this table."""
        return replace(self, c=self.n - self.c, stopping=self.stopping.mirrored())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and self._key == other._key

    @cached_property
    def _key(self) -> tuple[bytes, StoppingRule, Labels | None, BatchSpread | None]:
        columns = np.concatenate([self.n, self.c, self.multiplicity])
        return columns.tobytes() + self.units.key(), self.stopping, self.labels, self.batches
