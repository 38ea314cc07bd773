"""The table of distinct (n, c) pairs, on which every statistic works."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

Metric = Literal["pass_hat_k", "pass_at_k"]
METRICS: tuple[Metric, Metric] = ("pass_hat_k", "pass_at_k")
Basis = Literal["measured", "model"]
Scope = Literal["population", "suite"]

ALMOST_ZERO, ALMOST_ONE = 1e-300, 1 - 2**-53
"""What stands for a chance that is not 0 or 1, but would round to it."""


@dataclass(frozen=True, eq=False)
class Counts:
    """`weight[i]` tasks had `c[i]` passes in `n[i]` trials.

    The rows are distinct and sorted, so no result depends on the order of the input, and cost
    barely depends on the number of tasks. Equal tables hash alike and can key a cache.
    """

    n: Ints
    c: Ints
    weight: Ints

    @classmethod
    def of(cls, n: ArrayLike, c: ArrayLike, weight: ArrayLike = 1) -> Self:
        """Tabulate per-task counts. `n` and `weight` may be single numbers."""
        n, c, weight = np.broadcast_arrays(*(np.asarray(x, np.int64) for x in (n, c, weight)))
        n, c, weight = (x[weight > 0] for x in (n, c, weight))
        if n.size == 0 or (n < 1).any() or (c < 0).any() or (c > n).any():
            raise ValueError("Counts need at least one task, and 0 <= c <= n with n >= 1 on each.")
        order = np.lexsort((c, n))
        n, c = n[order], c[order]
        first = np.flatnonzero(np.r_[True, (n[1:] != n[:-1]) | (c[1:] != c[:-1])])
        return cls(n[first], c[first], np.add.reduceat(weight[order], first))

    @property
    def tasks(self) -> int:
        return int(self.weight.sum())

    @property
    def trials(self) -> int:
        return int(self.weight @ self.n)

    @property
    def passes(self) -> int:
        return int(self.weight @ self.c)

    @property
    def min_n(self) -> int:
        return int(self.n[0])

    @property
    def max_n(self) -> int:
        return int(self.n[-1])

    @property
    def median_n(self) -> int:
        """The lower median."""
        return int(self.n[np.searchsorted(self.weight.cumsum(), self.tasks / 2)])

    def mean(self, values: Floats) -> Floats:
        """Average over tasks, given a value (or a row of values) for each pair."""
        return np.asarray(self.weight @ values / self.tasks)

    def failures(self) -> Self:
        """Passes and failures swapped: pass@k is one minus pass^k of this table."""
        return self.of(self.n, self.n - self.c, self.weight)

    def basis(self, k: int) -> Basis:
        return "measured" if k <= self.min_n else "model"

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and self._key() == other._key()

    def _key(self) -> bytes:
        return self.n.tobytes() + self.c.tobytes() + self.weight.tobytes()
