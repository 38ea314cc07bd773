"""Did these exact tasks get worse, and how large a drop would the run have caught?

The test deals each task's trials out to the two runs afresh. It speaks of the tasks at hand, so it
needs neither many tasks nor many families, and it holds for any fixed numbers of trials.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from passk.stats.arrays import Floats
from passk.stats.batches.allowance import allowance
from passk.stats.compare.pairs import Pairs
from passk.stats.compare.permutation import gaps, splits, task_kinds
from passk.stats.intervals.dirichlet import TAIL
from passk.stats.metrics import PASS_HAT_K, Metric
from passk.stats.sample import TaskSample, weighted_alike

POWER = 0.75
_BLENDS = np.array([[1, 0, 2 / 3], [0, 1, 1 / 3]])
"""pass^1, the metric at k, and a blend. If the blend fell then one of the two did."""
_TAILS = np.array([0.0125, 0.0125, 0.025])
"""The blend is the keenest, so it gets most. The three overlap, and together make about 3%."""
_FAR_FROM_SIGNIFICANT = -1.5
_TILT_STEPS, _SIZE_STEPS, _TASKS_DRAWN = 24, 9, 2000


class _Deals(NamedTuple):
    """For each kind of task, the ways to deal its trials, and what each adds to the statistics."""

    chances: Floats
    outcomes: Floats
    repeats: Floats
    observed: Floats

    @property
    def spread(self) -> Floats:
        variances = np.einsum("gm,gmk->gk", self.chances, self.outcomes**2)
        return np.asarray(np.sqrt(self.repeats @ variances))


def drop_is_proven(
    baseline: TaskSample, candidate: TaskSample, k: int, metric: Metric, looks: int = 1
) -> bool:
    """Say whether pass^1 or the metric at k fell by more than running the tasks again explains."""
    deals = _deals(baseline, candidate, k, metric)
    observed = deals.observed / _stretch(baseline, candidate, deals.spread[0], looks)
    return any(
        _lower_tail(deals.chances, deals.outcomes[..., i] / spread, deals.repeats, seen / spread)
        <= _TAILS[i] / looks
        for i, (seen, spread) in enumerate(zip(observed, deals.spread, strict=True))
        if spread > 1e-14 and seen / spread < _FAR_FROM_SIGNIFICANT
    )


def catchable_drop(
    baseline: TaskSample, candidate: TaskSample, k: int, metric: Metric, looks: int = 1
) -> tuple[float, float] | None:
    """The fall in pass^1 and in the metric that runs of this size prove with `POWER`.

    Every task loses the same share of its passes, which is the hardest kind of drop to prove. None
    if even the loss of every pass would not do.
    """
    stretch = _stretch(baseline, candidate, _deals(baseline, candidate, k, metric).spread[0], looks)
    # Copies of the tasks even out the luck of the draw, and shrink the spread by their root.
    copies = max(_TASKS_DRAWN // len(baseline), 1)
    tasks = np.tile(np.arange(len(baseline)), copies)
    baseline, candidate = baseline.subset(tasks), candidate.subset(tasks)
    needed = (ndtri(POWER) - ndtri(_TAILS / looks)) * np.sqrt(copies) * stretch
    low, high, lost, found = 0.0, 1.0, 1.0, None
    for _ in range(_SIZE_STEPS):
        fall = _levels(baseline, k, metric, 1) - _levels(baseline, k, metric, 1 - lost)
        spread = _deals(baseline, _thinned(candidate, 1 - lost), k, metric).spread
        if ((fall @ _BLENDS > needed * spread) & (spread > 0)).any():
            high, found = lost, (float(fall[0]), float(fall[1]))
        else:
            low = lost
        lost = (low + high) / 2
    return found


def catchable_by_margin(low: float, high: float) -> float:
    """The shift that a 95% interval of this width shows with `POWER`."""
    return float((high - low) / 2 * (1 - ndtri(POWER) / ndtri(TAIL)))


def at_level(sample: TaskSample, k: int, metric: Metric, level: float) -> TaskSample:
    """The sample with passes turned into failures, or the reverse, to bring it near a level."""
    low, high = -1.0, 1.0
    for _ in range(_SIZE_STEPS):
        shift = (low + high) / 2
        passes = _thinned(sample, 1 + min(shift, 0)).c
        failures = _thinned(replace(sample, c=sample.n - passes), 1 - max(shift, 0)).c
        moved = replace(sample, c=sample.n - failures)
        counts = moved.counts
        value = counts.mean(metric.estimate(counts.n, counts.c, min(k, counts.min_n)))
        low, high = (shift, high) if value < level else (low, shift)
    return moved


def _stretch(baseline: TaskSample, candidate: TaskSample, spread: float, looks: int) -> float:
    """The factor by which uneven batches widen the margin of pass^1, which they widen most.

    Only batches that clearly differ count, since a wider margin here lets real drops through.
    """
    counted = (one.counts for one in weighted_alike([baseline, candidate]))
    tail, sides = TAIL / looks, [side for side in counted if side.batches and side.batches.clear]
    margin = np.array([max(-ndtri(tail) * spread, 1e-14)])
    return float(1 + (allowance(margin, sides, np.array([1]), [PASS_HAT_K], tail) / margin)[0])


def _thinned(sample: TaskSample, kept: float) -> TaskSample:
    """The sample with each pass kept at this chance."""
    order, c = np.lexsort((sample.c, sample.n)), sample.c.copy()
    c[order] = np.random.default_rng(0).binomial(c[order], kept)
    return replace(sample, c=c)


def _levels(sample: TaskSample, k: int, metric: Metric, kept: float) -> Floats:
    """pass^1 and the metric at k, if each pass were kept at this chance."""
    counts = sample.counts
    rate = counts.c / counts.n
    whole, left = (counts.mean(metric.chance(rate * share, k)) for share in (1, kept))
    measured = counts.mean(np.nan_to_num(metric.estimate(counts.n, counts.c, k)))
    return np.array([counts.mean(rate) * kept, measured * left / max(float(whole), 1e-300)])


def _deals(baseline: TaskSample, candidate: TaskSample, k: int, metric: Metric) -> _Deals:
    pairs = Pairs.between(replace(baseline, family=None), replace(candidate, family=None))
    units, ks = pairs.units, np.array([1, k])
    kinds, index = task_kinds(pairs)
    metrics = (PASS_HAT_K, metric)
    chances, outcomes = splits(kinds, ks, metrics)
    seen = units.mean(gaps(pairs.n_a, pairs.c_a, pairs.n_b, pairs.c_b, ks, metrics))
    rows, share = index[units.row], units.weight / units.row_weight.sum()
    # Of both metrics at both k, the first column is pass^1 and the last is the metric at k.
    outcomes = share[:, None, None] * (outcomes[..., [0, -1]] @ _BLENDS)[rows]
    return _Deals(chances[rows], outcomes, units.repeats, seen[[0, -1]] @ _BLENDS)


def _lower_tail(chances: Floats, outcomes: Floats, repeats: Floats, observed: float) -> float:
    """The chance that a sum of independent draws is as low as `observed`, by a saddlepoint."""
    least = np.where(chances > 0, outcomes, np.inf).min(axis=1, keepdims=True)
    above, room = np.maximum(outcomes - least, 0), observed - repeats @ least[:, 0]
    ends = [-3.0, 9.0]
    for _ in range(_TILT_STEPS):
        tilt = np.exp(middle := sum(ends) / 2)
        tilted = chances * np.exp(-tilt * above)
        total = tilted.sum(axis=1)
        mean = (tilted * above).sum(axis=1) / total
        ends[int(repeats @ mean < room)] = middle
    variance = repeats @ ((tilted * above**2).sum(axis=1) / total - mean**2)
    log_bound = min(repeats @ np.log(total) + tilt * max(room, 0), -1e-9)
    root, score = np.sqrt(-2 * log_bound), tilt * np.sqrt(max(variance, 1e-300))
    # Chernoff's bound is exact at the lowest possible sum, where the saddlepoint breaks down.
    return float(min(ndtr(-root - np.log(score / root) / root), np.exp(log_bound)))
