"""Widens a margin for whole repeats of a suite that are good or bad together.

A test of a few batches misses much, so the allowance waits for none. It grows from 0 with the
variance that the batches show, and is larger than Student's to make up for what goes unseen.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, logit, ndtri, stdtrit

from passk.stats.arrays import Floats, Ints
from passk.stats.batches.spread import TOLERATED
from passk.stats.counts import Counts
from passk.stats.metrics import Metric

_BEYOND_STUDENT = 1.15
_STEP = 0.1


def allowance(
    margin: Floats, sides: Sequence[Counts], ks: Ints, metrics: Sequence[Metric], tail: float
) -> Floats:
    """What to add to a margin that leaves out `tail`, for one run or the difference of two.

    The margin's last axis has an entry for each metric and k.
    """

    def figures(rates: Floats) -> Floats:
        return np.hstack([metric.chance(rates, ks) for metric in metrics])

    return allowance_for(margin, sides, figures, tail)


def allowance_for(
    margin: Floats, sides: Sequence[Counts], figures: Callable[[Floats], Floats], tail: float
) -> Floats:
    """The same for the means of any `figures` that follow from a column of the rows' pass rates."""
    excess = doubt = seen = np.zeros(margin.shape[-1])
    for side in sides:
        if spread := side.batches:
            noise = spread.noise * _slope(side, figures) ** 2
            excess, seen = excess + noise * (spread.ratio - 1), seen + noise * spread.ratio
            doubt = doubt + (noise * spread.ratio) ** 2 / spread.freedom
    if not doubt.any():
        return np.zeros_like(margin)
    freedom = np.divide(seen**2, doubt, np.ones_like(seen), where=doubt > 0).clip(1)
    excess = np.maximum(excess - TOLERATED * len(sides) * (margin / ndtri(tail)) ** 2, 0)
    added = _BEYOND_STUDENT * stdtrit(freedom, tail) * np.sqrt(excess)
    return np.asarray(np.hypot(margin, added) - np.abs(margin))


def _slope(counts: Counts, figures: Callable[[Floats], Floats]) -> Floats:
    """How far a figure moves for each point of pass^1, if all tasks' log odds move alike."""
    odds = logit((counts.c + 0.5) / (counts.n + 1))[:, None]
    worse, better = expit(odds - _STEP), expit(odds + _STEP)
    moved = counts.mean(figures(better) - figures(worse))
    return np.asarray(moved / counts.mean(better - worse))
