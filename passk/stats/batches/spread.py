"""How far whole repeats of a suite differ, beyond what independent trials would give.

A table of outcomes has a row for each task and a column for each batch. A cell is positive for a
pass, negative for a failure, and 0 where there is no fresh, graded trial.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passk.stats.arrays import Floats, Ints

Outcomes = NDArray[np.int8]
STRAY = 2
"""The size of a cell in a batch that is far out of line. Other trials have 1."""
TOLERATED = 0.1
"""Batches may add this share to a variance before anything is widened."""
_CLEAR = 2.326
"""The normal quantile of a test at 1%."""


class BatchSpread(NamedTuple):
    noise: float
    """The variance of pass^1 on these tasks, if trials are independent."""
    ratio: float
    """The variance between batches over that: Cochran's Q over its degrees of freedom."""
    freedom: float
    """The effective number of batches, less one."""

    @property
    def clear(self) -> bool:
        """Whether chance is ruled out, by Wilson and Hilferty's form of the chi-squared tail."""
        variance = 2 / 9 / self.freedom
        return bool(self.ratio ** (1 / 3) > 1 - variance + _CLEAR * variance**0.5)

    def repeated(self, factor: int) -> "BatchSpread":
        """The same spread over so many times the batches."""
        return BatchSpread(self.noise / factor, self.ratio, (self.freedom + 1) * factor - 1)


def batch_spread(
    outcomes: Outcomes | None, trials: Ints, weight: Floats | None = None
) -> BatchSpread | None:
    """The spread, or None if it is too small to matter. Two batches must differ clearly.

    A task may have more `trials` than the table shows. They are taken to vary in the same way.
    """
    if outcomes is None:
        return None
    graded, passed = outcomes != 0, outcomes > 0
    n, c = graded.sum(axis=1), passed.sum(axis=1)
    weight = np.ones(len(n)) if weight is None else weight
    if not (mixed := (c > 0) & (c < n) & (weight > 0)).any():
        return None
    n, c, graded, passed = n[mixed], c[mixed], graded[mixed], passed[mixed]
    share, rate = weight[mixed] / weight.sum() / n, c / n
    leads = np.einsum("t,tb->b", share, passed) - np.einsum("t,tb->b", share * rate, graded)
    squares = share**2 * c * (1 - rate)
    sizes = np.einsum("t,tb->b", squares / n, graded)
    found = BatchSpread(
        # Rounding keeps the result the same in any order of tasks and batches.
        noise=float(f"{squares @ (n / (n - 1) * n / np.maximum(trials[mixed], n)):.10g}"),
        ratio=round(float(leads @ leads / squares.sum()), 9),
        freedom=max(round(float(sizes.sum() ** 2 / (sizes @ sizes)) - 1, 9), 1),
    )
    matters = found.clear if found.freedom < 1.5 else found.ratio > 1 + TOLERATED
    return found if matters else None


def without_strays(outcomes: Outcomes | None) -> Outcomes | None:
    return None if outcomes is None else outcomes * (np.abs(outcomes) != STRAY)


def stacked(tables: Sequence[Outcomes | None], tasks: Sequence[int]) -> Outcomes | None:
    """The tables of different tasks as one. Their first batches count as one batch, and so on."""
    if not (widths := [table.shape[1] for table in tables if table is not None]):
        return None
    whole = np.zeros((sum(tasks), max(widths)), np.int8)
    for table, rows in zip(tables, np.split(whole, np.cumsum(tasks)[:-1]), strict=True):
        if table is not None:
            rows[:, : table.shape[1]] = table
    return whole
