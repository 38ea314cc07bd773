"""Is the candidate better than the baseline on their shared tasks, and by how much?"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.batches.allowance import allowance
from passk.stats.compare.paired_forecast import paired_forecast
from passk.stats.compare.pairs import Pairs
from passk.stats.compare.permutation import LEVEL, resplit, sign_flip
from passk.stats.counts import Scope
from passk.stats.curves import curve, last_computed, measured_at
from passk.stats.intervals.dirichlet import TAIL, Band, lower_end
from passk.stats.intervals.measured import measured_bounds
from passk.stats.labels.correction import Learned, shift_between
from passk.stats.metrics import METRICS, Metric
from passk.stats.per_task import share_reaching

_LOOKS_ALONG_A_CURVE = 3
"""About how many independent tests a curve of forecasts is worth."""


class DifferenceBand(NamedTuple):
    """Candidate minus baseline at each k."""

    value: Floats
    low: Floats
    high: Floats
    sign: Floats
    """+1 where the candidate is shown to be better, -1 where worse, 0 where inconclusive."""
    worst: Floats
    """The low end that also allows for broken tasks too rare to have been drawn.

    It equals `low` unless the candidate is shown to be better. A gate is met only by this end.
    """


def difference(
    pairs: Pairs,
    ks: ArrayLike,
    metrics: tuple[Metric, ...] = METRICS,
    *,
    scope: Scope = "population",
    level: float = LEVEL,
) -> dict[Metric, DifferenceBand]:
    """Paired differences with bands that agree with their verdicts, each wrong `level` of the time.

    At one k each metric is tested alone. Over several, bands and verdicts hold for every k and
    every metric at once. Where some tasks lack trials, the band is the narrower of two: one that
    takes the missing outcomes at their worst, and one that forecasts them.
    """
    k = np.atleast_1d(np.asarray(ks, np.int64))
    sides = pairs.baseline, pairs.candidate
    tail = level / 2 / (_LOOKS_ALONG_A_CURVE if len(k) > 1 else 1)
    if learned := [metric for metric in metrics if isinstance(metric, Learned)]:
        graded = difference(pairs, k, tuple(m.graded for m in learned), scope=scope, level=level)
        return {m: _by_labels(graded[m.graded], pairs, k, m, scope, tail) for m in learned}
    tested = k <= min(last_computed(side, metric) for side in sides for metric in metrics)
    table = np.empty((5, len(metrics), len(k)))
    table.T[:] = np.nan, -1, 1, 0, -1  # The fields of a DifferenceBand that says nothing.
    if tested.any():
        together = [metrics] if len(k) > 1 else [(metric,) for metric in metrics]
        parts = [_tested(pairs, tuple(k[tested]), group, scope, level) for group in together]
        table[:, :, tested] = np.hstack(parts).reshape(5, len(metrics), -1)
    for row, metric in enumerate(metrics):
        if (modelled := ~(tested & measured_on_both(pairs, k, metric))).any():
            bounded = DifferenceBand(*table[:, row, modelled])
            forecast = paired_forecast(pairs, k[modelled], metric, scope, tail)
            table[:, row, modelled] = _narrower(bounded, forecast)
    return {m: DifferenceBand(*table[:, row].clip(-1, 1)) for row, m in enumerate(metrics)}


def measured_on_both(pairs: Pairs, ks: Ints, metric: Metric) -> Bools:
    return measured_at(pairs.baseline, ks, metric) & measured_at(pairs.candidate, ks, metric)


def z_score(pairs: Pairs, k: int, metric: Metric) -> float:
    """The sum of the differences in standard deviations of the sign-flip test.

    Outcomes that are missing are taken to speak against the difference.
    """
    totals = pairs.units.totals(_nearest_zero(pairs, *pairs.differences(np.array([k]), (metric,))))
    total, variance = pairs.units.repeats @ totals[:, 0], pairs.units.repeats @ totals[:, 0] ** 2
    return float(total / np.sqrt(variance)) if variance > 0 else 0.0


@lru_cache(maxsize=12)
def _tested(
    pairs: Pairs, at: tuple[int, ...], metrics: tuple[Metric, ...], scope: Scope, level: float
) -> DifferenceBand:
    ks, units = np.array(at), pairs.units
    least, most = pairs.differences(ks, metrics)
    differences = _nearest_zero(pairs, least, most)
    value = units.mean(differences)
    test = sign_flip(units.totals(differences), units.repeats.astype(np.int64))
    tail = level / 2 * (1 if len(value) == 1 else min(1, float(ndtr(-test.critical)) / TAIL))

    # To rule a change out takes a whole pseudo-task at the far extreme, for tasks that were not
    # drawn. To size one that is shown takes half of one at each extreme, which keeps the power.
    span = np.concatenate([np.ptp(metric.limits(0, ks, ks), axis=0) for metric in metrics])
    sides = np.hstack([least, -most])
    wide = lower_end(units, sides, -np.tile(span, 2), tail=tail).reshape(2, -1)
    extremes = np.outer([-1, 1], np.tile(span, 2))
    narrow = lower_end(units, sides, extremes, tail=tail, share=0.5).reshape(2, -1)

    found = test.p_values <= level
    if found.any():
        found &= _confirmed(pairs, ks, metrics, level, np.maximum(*narrow) > 0)
    if scope == "suite":
        # Half the tail, so that this second chance at a verdict adds next to no false alarms.
        rerun = np.hstack([_rerun_ends(pairs, ks, metric, tail / 2) for metric in metrics])
        wide, narrow = np.maximum(wide, rerun), np.maximum(narrow, rerun)
        found |= (rerun > 0).any(axis=0)

    centre, runs = units.mean(sides).reshape(2, -1), (pairs.baseline, pairs.candidate)
    ends = np.array([wide, narrow])
    added = allowance(centre - ends, runs, ks, metrics, tail)
    wide, narrow = ends - added
    found &= ((narrow > 0) | (added[1] == 0))[(value < 0).astype(int), np.arange(len(value))]

    sign = np.sign(value) * found
    shown = np.array([sign > 0, sign < 0])
    low, minus_high = np.where(shown, np.maximum(narrow, 0), np.minimum(wide, 0))
    low, high = np.minimum(low, value), np.maximum(-minus_high, value)
    return DifferenceBand(value, low, high, sign, np.minimum(wide[0], low))


def _by_labels(
    graded: DifferenceBand, pairs: Pairs, ks: Ints, metric: Learned, scope: Scope, tail: float
) -> DifferenceBand:
    """Correct a graded difference. Past the trials run, only each side's own range bounds it."""
    sides = pairs.baseline, pairs.candidate
    near = (ks <= min(last_computed(side, metric) for side in sides)) & ~np.isnan(graded.value)
    before, after = (curve(side, ks, metric, scope=scope) for side in sides)
    value, high = np.full(len(ks), np.nan), after.high - before.low
    low, worst = after.low - before.high, after.low - before.high
    if near.any():
        own, moved = (
            DifferenceBand(*np.array(graded)[:, near]),
            shift_between(*sides, ks[near], metric),
        )
        low[near], high[near] = moved.ends(own.value, own.low, own.high, tail)
        worst[near] = moved.ends(own.value, own.worst, own.high, tail)[0]
        known = ~np.isnan(before.value + after.value)[near]
        value[near] = np.where(known, own.value + moved.by, np.nan)
    sign = (low > 1e-12) * 1.0 - (high < -1e-12)
    return DifferenceBand(*np.clip([value, low, high, sign, worst], -1, 1))


def _nearest_zero(pairs: Pairs, least: Floats, most: Floats) -> Floats:
    """Fill in the unknown differences so that each column's mean is as near 0 as it can be."""
    share = share_reaching(0, pairs.units.mean(least), pairs.units.mean(most))
    return np.asarray(least + share * (most - least))


def _confirmed(
    pairs: Pairs, ks: Ints, metrics: tuple[Metric, ...], level: float, clear_of_zero: Bools
) -> Bools:
    """Flipping signs is exact only if both sides ran alike. Otherwise a second test must agree."""
    rules = pairs.baseline.stopping, pairs.candidate.stopping
    if rules[0] == rules[1] and (rules[0] or (pairs.n_a == pairs.n_b).all()):
        return np.ones_like(clear_of_zero)
    if any(rules) or not pairs.units.plain:
        return clear_of_zero
    return resplit(pairs, ks, metrics).p_values <= level


def _rerun_ends(pairs: Pairs, ks: Ints, metric: Metric, tail: float) -> Floats:
    """The low end of B - A and of A - B. On fixed tasks the two runs' noise is independent."""
    before, after = (
        measured_bounds(replace(side, batches=None), ks, metric, "suite", tail=tail)
        for side in (pairs.baseline, pairs.candidate)
    )
    return np.array(
        [
            one.least - other.most - np.hypot(one.least - one.low, other.high - other.most)
            for one, other in ((after, before), (before, after))
        ]
    )


def _narrower(bounded: DifferenceBand, forecast: Band) -> DifferenceBand:
    value, low, high = forecast
    sign = np.select([bounded.sign != 0, low > 0, high < 0], [bounded.sign, 1.0, -1.0])
    worst = np.fmin(np.maximum(bounded.worst, low), value)
    low = np.fmin(np.maximum(bounded.low, low), value)
    high = np.fmax(np.minimum(bounded.high, high), value)
    return DifferenceBand(value, low, high, sign, worst)
