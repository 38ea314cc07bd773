"""A metric at any k with its 95% band: measured where the trials allow, and else model-based."""

import numpy as np
from numpy.typing import ArrayLike

from passk.stats.arrays import Bools, Ints
from passk.stats.batches.allowance import allowance
from passk.stats.counts import ALMOST_ONE, ALMOST_ZERO, Counts, Scope
from passk.stats.forecast.extrapolation import forecast
from passk.stats.intervals.dirichlet import TAIL, Band
from passk.stats.intervals.measured import measured_bounds
from passk.stats.labels.correction import Learned, is_estimated
from passk.stats.metrics import PASS_HAT_K, Metric
from passk.stats.per_task import is_measured, measured_to, task_estimates

_MOST_FILLED = 0.1
"""Without a forecast, a value is given only while no more of it than this is unknown."""


def curve(
    counts: Counts, ks: ArrayLike, metric: Metric = PASS_HAT_K, *, scope: Scope = "population"
) -> Band:
    """The weighted mean of the metric over tasks. A value that cannot be known is NaN."""
    k = np.atleast_1d(np.asarray(ks, np.int64))
    known = measured_at(counts, k, metric)
    band = np.empty((3, len(k)))
    if known.any():
        value, _, low, high = measured_bounds(counts, k[known], metric, scope)
        band[:, known] = value, low, high
    if not known.all():
        band[:, ~known] = _model_based(counts, k[~known], metric, scope)
    value, low, high = band.clip(0, 1)
    # Rounding must not shrink an interval to exactly 0 or exactly 1.
    low, high = np.minimum(low, ALMOST_ONE), np.maximum(high, ALMOST_ZERO)
    if metric.streak:
        # An outcome that some task showed must not get a chance that rounds to 0.
        needed, used = metric.needed(k), counts.evidence > 0
        can_meet = needed <= counts.c[used].max()
        value = np.maximum(value, np.where(can_meet, ALMOST_ZERO, 0))
        can_miss = k - needed < (counts.n - counts.c)[used].max()
        value = np.minimum(value, np.where(can_miss, ALMOST_ONE, 1))
    low, high = np.fmin(low, value), np.fmax(high, value)
    if isinstance(metric, Learned):
        value = np.where(is_estimated(counts, k, metric), value, np.nan)
    return Band(value, low, high)


def measured_at(counts: Counts, ks: Ints, metric: Metric) -> Bools:
    """At which k `curve` needs no model."""
    return is_measured(counts, ks, metric) & (ks <= last_computed(counts, metric))


def has_forecast(*runs: Counts) -> bool:
    """A forecast starts from a measured k, which trials stopped by an unknown rule do not give."""
    return all(counts.stopping.irregular != "unknown" for counts in runs)


def last_computed(counts: Counts, metric: Metric) -> int:
    """The largest k at which any task's own trials say something about the metric."""
    return min(counts.max_n, metric.last_k)


def _model_based(counts: Counts, ks: Ints, metric: Metric, scope: Scope) -> Band:
    if not metric.streak or not has_forecast(counts):
        return _bounded(counts, ks, metric, scope)
    streak = forecast(metric.streak.orient(counts), ks, scope)
    value, low, high = metric.streak.orient(streak)
    if scope == "suite":  # A population's forecast is scaled to its measured band.
        below, above = allowance(
            np.array([value - low, high - value]), [counts], ks, [metric], TAIL
        )
        low, high = low - below, high + above
    return Band(np.minimum(value, np.where(streak.value > 0, ALMOST_ONE, 1)), low, high)


def _bounded(counts: Counts, ks: Ints, metric: Metric, scope: Scope) -> Band:
    """Bound the metric without a forecast, taking unknown outcomes at their worst and best."""
    last = last_computed(counts, metric)
    near, anchor = np.minimum(ks, last), max(min(measured_to(counts, metric), last), 1)
    bounds = measured_bounds(counts, np.r_[anchor, near], metric, scope)
    least, most, low, high = (column[1:] for column in bounds)
    # By Jensen's inequality, a streak of k is at least as likely as k / anchor unrelated ones.
    at_anchor = np.clip(1 - bounds.high[0] if metric.rises else bounds.low[0], 0, 1)
    far = (at_anchor if metric.as_graded.streak else 0.0) ** (ks / anchor)
    if metric.rises:
        low, high = np.maximum(low, bounds.low[0]), np.where(ks > last, 1 - far, high)
    else:
        low, high = np.where(ks > last, far, low), np.minimum(high, bounds.high[0])
    plug_in = metric.chance((counts.c / counts.n)[:, None], near)
    own = task_estimates(counts.n, counts.c, counts.stopping, near, metric)
    filled = least + counts.mean(plug_in.clip(*own) - own[0])
    enough = (ks <= last) & (most - least <= _MOST_FILLED)
    return Band(np.where(enough, filled, np.nan), low, high)
