"""The interval that the trials give by themselves, with no model of how tasks differ."""

from typing import NamedTuple

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.batches.allowance import allowance
from passk.stats.counts import Counts, Scope
from passk.stats.intervals.dirichlet import TAIL, lower_end
from passk.stats.intervals.suite import suite_ends
from passk.stats.labels.correction import Learned, shift
from passk.stats.metrics import Metric
from passk.stats.per_task import task_estimates

_LADDER = np.unique(np.geomspace(1, 2**30, 721).round().astype(np.int64))


class Bounds(NamedTuple):
    """For each k, the estimate lies from `least` to `most`, and its interval from `low` to `high`.

    `least` and `most` differ by the share of the tasks whose missing trials could matter.
    """

    least: Floats
    most: Floats
    low: Floats
    high: Floats


def measured_bounds(
    counts: Counts, ks: Ints, metric: Metric, scope: Scope, *, tail: float = TAIL
) -> Bounds:
    """The metric at each k, with every unknown outcome taken at its worst and then at its best."""
    if isinstance(metric, Learned):
        return _by_labels(counts, ks, metric, scope, tail)
    if (scope == "population" and not counts.batches) or not metric.streak:
        return _bounds(counts, ks, metric, scope, tail)
    # A suite's margins can shrink as k grows. So can an allowance for batches. Each end is held to
    # its values at a fixed ladder of smaller k, so that the band moves as the metric must.
    ladder = _LADDER[: np.searchsorted(_LADDER, min(ks.max(), counts.max_n + 1), side="right")]
    least, most, *ends = _bounds(counts, np.r_[ladder, ks], metric, scope, tail)
    rung, asked = np.searchsorted(ladder, ks, side="right") - 1, slice(len(ladder), None)
    hold = np.maximum if metric.rises else np.minimum
    low, high = (hold(end[asked], hold.accumulate(end)[rung]) for end in ends)
    return Bounds(least[asked], most[asked], low, high)


def _by_labels(counts: Counts, ks: Ints, metric: Learned, scope: Scope, tail: float) -> Bounds:
    """The graded bounds, moved and widened. No streak's interval passes that of one attempt."""
    ks = np.r_[1, ks]
    least, most, low, high = measured_bounds(counts, ks, metric.graded, scope, tail=tail)
    moved = shift(counts, ks, metric)
    low, high = moved.ends(least, low, high, tail)[0], moved.ends(most, low, high, tail)[1]
    if metric.graded.streak:
        low, high = (low.clip(low[0]), high) if metric.rises else (low, high.clip(None, high[0]))
    return Bounds(*np.array([least + moved.by, most + moved.by, low, high])[:, 1:])


def _bounds(counts: Counts, ks: Ints, metric: Metric, scope: Scope, tail: float) -> Bounds:
    least, most = task_estimates(counts.n, counts.c, counts.stopping, ks, metric)
    if scope == "suite":
        low, high = suite_ends(counts, ks, metric, least, tail)
        if (least != most).any():
            high = suite_ends(counts, ks, metric, most, tail)[1]
    else:
        floor, ceiling = metric.limits(0, ks, ks)
        low = lower_end(counts.units, least, floor, tail=tail)
        high = -lower_end(counts.units, -most, -ceiling, tail=tail)
    least, most = counts.mean(least), counts.mean(most)
    below, above = allowance(np.array([least - low, high - most]), [counts], ks, [metric], tail)
    floor, ceiling = metric.limits(0, ks, ks)
    return Bounds(least, most, np.maximum(low - below, floor), np.minimum(high + above, ceiling))
