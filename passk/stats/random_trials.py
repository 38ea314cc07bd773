"""Draws trials at random from the counts per task, so that only those drawn need be fetched."""

from collections.abc import Sequence

import numpy as np

from passk.stats.arrays import Ints


def draw(per_task: Ints, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Return each drawn trial's task, and its place from 0 among that task's trials.

    No trial is drawn twice, and every set of trials is as likely as any other, in any order.
    """
    ends = np.cumsum(per_task)
    drawn = rng.choice(ends[-1], min(size, ends[-1]), replace=False)
    tasks = np.searchsorted(ends, drawn, side="right")
    return tasks, drawn - (ends - per_task)[tasks]


def fitted(wanted: Sequence[int], room: Sequence[int], total: int) -> list[int]:
    """Cut each wish to its room, and spread what is left of the total evenly over the others."""
    given = np.minimum(wanted, room)
    while (left := total - given.sum()) > 0 and len(free := np.flatnonzero(given < room)[:left]):
        given[free] = np.minimum(given[free] + left // len(free), np.take(room, free))
    return [int(one) for one in given]
