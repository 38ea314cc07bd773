"""The difference between two runs at a k that some of their tasks do not measure."""

import numpy as np
from scipy.special import ndtri

from passk.stats.arrays import Floats, Ints
from passk.stats.batches.allowance import allowance
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Counts, Scope
from passk.stats.curves import curve, has_forecast, measured_at
from passk.stats.forecast.extrapolation import model_range
from passk.stats.intervals.dirichlet import TAIL, Band, lower_end
from passk.stats.metrics import Metric, Streak
from passk.stats.per_task import share_reaching, task_estimates


def paired_forecast(pairs: Pairs, ks: Ints, metric: Metric, scope: Scope, tail: float) -> Band:
    """Candidate minus baseline, with a band that leaves out `tail` on each side.

    For tasks like these, the luck of the draw is paired, as where k is measured, and each side's
    doubt about how its flawless tasks go on is added in quadrature. On fixed tasks the two sides'
    errors are independent. Without a forecast, the band runs between the two sides' far ends.
    """
    sides = pairs.baseline, pairs.candidate
    before, after = (curve(side, ks, metric, scope=scope) for side in sides)
    value, streak = after.value - before.value, metric.streak
    if not (streak and has_forecast(*sides)) or np.isnan(value).any():
        return Band(value, after.low - before.high, after.high - before.low)
    sampling = np.zeros((2, len(ks)))
    if scope == "population":
        gaps = _filled(pairs.n_b, pairs.c_b, pairs.candidate, ks, metric, after.value)
        gaps -= _filled(pairs.n_a, pairs.c_a, pairs.baseline, ks, metric, before.value)
        ends = lower_end(pairs.units, np.hstack([gaps, -gaps]), -np.ones(2 * len(ks)), tail=tail)
        sampling = np.array([value, -value]) - ends.reshape(2, -1)
        sampling += allowance(sampling, sides, ks, [metric], tail)
        before, after = (
            _model_band(s, ks, streak, b) for s, b in zip(sides, (before, after), strict=True)
        )
    stretch = ndtri(tail) / ndtri(TAIL)
    below = stretch * np.hypot(after.value - after.low, before.high - before.value)
    above = stretch * np.hypot(after.high - after.value, before.value - before.low)
    return Band(value, value - np.hypot(sampling[0], below), value + np.hypot(sampling[1], above))


def _filled(n: Ints, c: Ints, side: Counts, ks: Ints, metric: Metric, value: Floats) -> Floats:
    """Each task's estimate, with the unknown ones filled in alike so that the mean is `value`."""
    own = task_estimates(side.n, side.c, side.stopping, ks, metric)
    share = share_reaching(value, side.mean(own[0]), side.mean(own[1]))
    least, most = task_estimates(n, c, side.stopping, ks, metric)
    return np.asarray(least + share * (most - least))


def _model_band(side: Counts, ks: Ints, metric: Streak, band: Band) -> Band:
    """The part of a side's band that comes from the model alone; none where k is measured."""
    modelled = ~measured_at(side, ks, metric)
    ends = np.array([band.value, band.value])
    if modelled.any():
        ends[:, modelled] = metric.orient(model_range(metric.orient(side), ks[modelled]))[1:]
    return Band(band.value, np.minimum(ends[0], band.value), np.maximum(ends[1], band.value))
