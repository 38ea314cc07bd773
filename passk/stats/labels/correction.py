"""A metric's figures as graded, moved and widened by what the labels say about the grader."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.counts import Counts
from passk.stats.grader import MOST_K, Correction, passes_among, scores
from passk.stats.labels.evidence import DRAWS, Labels
from passk.stats.metrics import METRICS, Metric

_GROUPS = 128
_LEAST_ACCURACY = 0.02
"""Where 1 - a - b is less, grades say nothing about which tasks pass, and only bounds remain."""
_WEAK = 0.3, 0.45
"""As a + b grows from one to the other, too much comes to rest on the errors being random."""
_TELLING = 10
"""Fewer errors than this can hardly show whether they are random."""
_LEAST_TAIL = 10 / DRAWS
_MOST_UNLABELLED = 0.1


@dataclass(frozen=True)
class Learned(Correction):
    """The `graded` metric, corrected by each run's own labels or else by `pooled` ones.

    A single task has no corrected estimate, so `estimate` and `chance` are those as graded.
    """

    pooled: Labels | None = None
    learns = True

    @property
    def last_k(self) -> int:
        return MOST_K if self.graded.streak else MOST_K // 4

    def labels(self, counts: Counts) -> Labels:
        found = self.pooled or counts.labels
        assert found is not None, "Only labelled runs are corrected by their labels."
        return found


class Shift(NamedTuple):
    """corrected = graded + `by`. Its error is `slope` times the graded one's, plus `rest`."""

    by: Floats
    slope: Floats
    rest: Floats
    """A row for each draw."""

    def ends(self, value: Floats, low: Floats, high: Floats, tail: float) -> tuple[Floats, Floats]:
        """Add the two errors on each side in quadrature (MOVER; Zou and Donner, 2008)."""
        drawn = max(tail, _LEAST_TAIL)
        under, over = (
            np.quantile(self.rest, [drawn, 1 - drawn], axis=0) * ndtri(tail) / ndtri(drawn)
        )
        return (
            value + self.by - np.hypot(self.slope * (value - low), np.minimum(under, 0)),
            value + self.by + np.hypot(self.slope * (high - value), np.maximum(over, 0)),
        )


def shift(counts: Counts, ks: Ints, metric: Learned) -> Shift:
    graded, corrected = _drawn(counts, ks, metric)
    slope = _slope(graded, corrected)
    rest = corrected - slope * graded
    return Shift(corrected[0] - graded[0], slope, rest[1:] - rest[0])


def shift_between(before: Counts, after: Counts, ks: Ints, metric: Learned) -> Shift:
    """The same for a difference. Pooled labels err alike on both sides, and own labels do not."""
    first, second = _drawn(before, ks, metric), _drawn(after, ks, metric, reverse=True)
    slope = (_slope(*first) + _slope(*second)) / 2
    graded, corrected = second - first
    rest = corrected - slope * graded
    return Shift(corrected[0] - graded[0], slope, rest[1:] - rest[0])


def is_estimated(counts: Counts, ks: Ints, metric: Learned) -> Bools:
    """Where a common grade has no label at all, there is a range but no value."""
    labels = metric.labels(counts)
    return np.asarray(ks * (labels.shares @ (labels.sizes == 0)) <= _MOST_UNLABELLED)


def on_fixed_tasks(counts: Counts, k: int, metric: Learned) -> Floats:
    """Draws of the corrected estimate in which only the grader's errors vary."""
    weights = np.repeat(_groups(counts)[1][:1], DRAWS + 1, axis=0)
    return np.asarray(_corrected(counts, k, metric, weights, metric.labels(counts).wrong)[1])


def _slope(graded: Floats, corrected: Floats) -> Floats:
    graded, corrected = (x[1:] - x[1:].mean(axis=0) for x in (graded, corrected))
    spread, together = (graded**2).sum(axis=0), (graded * corrected).sum(axis=0)
    # Where the labels' noise swamps the tasks', the draws cannot show the slope. It is then 1.
    noise = (corrected**2).mean(axis=0) * 9 + 1e-20
    return np.asarray(np.maximum((together + noise) / (spread + noise), 0))


def _drawn(counts: Counts, ks: Ints, metric: Learned, *, reverse: bool = False) -> Floats:
    return np.stack([_drawn_at(counts, k, metric, reverse) for k in ks.tolist()], axis=-1)


@lru_cache(maxsize=256)
def _drawn_at(counts: Counts, k: int, metric: Learned, reverse: bool) -> Floats:
    """The metric as graded and as corrected: the estimate, and then each draw.

    In reverse, the draws are independent of another run's.
    """
    order = np.r_[0, DRAWS:0:-1] if reverse else slice(None)
    wrong, k = metric.labels(counts).wrong, min(k, counts.max_n)
    weights = _groups(counts)[1][order]
    found = _corrected(counts, k, metric, weights, wrong if metric.pooled else wrong[order])
    found[1, 0] = _value(counts, k, metric)
    return found


@lru_cache(maxsize=1024)
def _value(counts: Counts, k: int, metric: Learned) -> float:
    """The estimate, held to the order in which metrics and k must lie, which noise can upset."""
    weights, wrong = _groups(counts)[1][:1], metric.labels(counts).wrong[:1]
    graded, value = _corrected(counts, k, metric, weights, wrong)[:, 0]
    if k == 1 or k > counts.min_n or not metric.defined_at(k) or value == graded:
        return float(value)
    if not metric.graded.streak:
        every, some = (_value(counts, k, replace(metric, graded=one)) for one in METRICS)
        return float(np.clip(value, every, some))
    return float((max if metric.rises else min)(value, _value(counts, k - 1, metric)))


@lru_cache(maxsize=8)
def _groups(counts: Counts) -> tuple[Floats, Floats]:
    """Group rows of like pass rate. Return each row's part of its group, and drawn weights."""
    used = np.flatnonzero(counts.evidence > 0)
    used = used[np.argsort((counts.c / counts.n)[used], kind="stable")]
    groups = min(len(used), _GROUPS)
    parts = np.zeros((groups, len(counts.n)))
    parts[np.arange(len(used)) * groups // len(used), used] = counts.evidence[used]
    sizes = parts.sum(axis=1)
    draws = np.random.default_rng(1).standard_gamma(sizes, (DRAWS, groups)) + 1e-300
    weights = np.vstack([sizes, draws])
    return parts / sizes[:, None], weights / weights.sum(axis=1, keepdims=True)


def _corrected(counts: Counts, k: int, metric: Learned, weights: Floats, wrong: Floats) -> Floats:
    """Correct as `Corrected` does. If errors are many, or not random, only bounds remain.

    Tasks with fewer than k trials are left out, and so are taken to move as the others do.
    """
    parts, enough, labels = _groups(counts)[0], counts.n >= k, metric.labels(counts)
    chances = weights @ (parts[:, enough] @ passes_among(counts.n[enough], counts.c[enough], k))
    if not chances[0].any():
        return np.zeros((2, len(weights)))
    chances /= chances.sum(axis=1, keepdims=True)
    passing, needed = chances @ np.arange(k + 1) / k, int(metric.needed(np.asarray(k)))
    graded = chances[:, needed:].sum(axis=1)

    rates = labels.rates(
        wrong, np.full_like(passing, labels.shares[0]) if metric.pooled else passing
    )
    false_pass, accuracy = rates[:, 0], np.maximum(1 - rates.sum(axis=1), _LEAST_ACCURACY)
    false = labels.false_trials(wrong, passing)
    if metric.pooled:
        good = ((passing - false_pass) / accuracy).clip(0, 1)
        false = rates * np.column_stack([1 - good, good])
    else:
        good = passing - false[:, 0] + false[:, 1]
    with np.errstate(over="ignore", invalid="ignore"):
        values = scores(metric.graded, k, -false_pass / accuracy, (1 - false_pass) / accuracy)
        found = (chances * values).sum(axis=1)

    # The graded estimate may lie a little outside what is possible, and so may the corrected one.
    (least, most), (under, over) = (_possible(metric.graded, k, x) for x in (good, passing))
    least, most = least - np.maximum(under - graded, 0), most + np.maximum(graded - over, 0)
    end = np.r_[0.5, np.arange(1, len(good)) % 2]
    blind = (accuracy <= _LEAST_ACCURACY) | np.isnan(found)
    found = np.where(blind, least + (most - least) * end, found.clip(least, most))
    if needed <= k:
        # Half of the draws keep to what the errors' own tasks allow, whatever the model says.
        low, high = (graded + _moves(chances, false, labels, needed)).clip(least, most)
        found += (found.clip(low, high) - found) * end
        weak = (rates[0].sum() - _WEAK[0]) / (_WEAK[1] - _WEAK[0])
        unseen = 1 - labels.overturned / _TELLING
        found += np.clip(max(weak, unseen), labels.unevenness, 1) * (
            low + (high - low) * end - found
        )
    return np.array([graded, found])


def _moves(chances: Floats, false: Floats, labels: Labels, needed: int) -> Floats:
    """The least and the most that errors can add, if they lie on tasks like those that show them.

    Among k trials, errors change the result only if there are enough of them. They do most if each
    set has just that many, and least if they all come together.
    """
    k = chances.shape[1] - 1
    passes, expected = np.arange(k + 1), np.zeros((2, len(false), k + 1))
    for grade in (0, 1):
        (n, c), weight = labels.tasks.T, labels.errors[:, grade] * (labels.tasks[:, 0] >= k)
        n, c, weight = n[weight > 0], c[weight > 0], weight[weight > 0]
        own = (passes, k - passes)[grade]
        beside = weight @ passes_among(n - 1, (c - 1 + grade).clip(0, n - 1), k - 1)
        spread = np.insert(beside, k * grade, 0) if len(n) else chances * own
        expected[grade] = k * false[:, [grade]] * spread / (spread.sum(-1, keepdims=True) + 1e-300)
    met, to_flip = passes >= needed, np.abs(passes - needed + 0.5) + 0.5
    flipping, undoing = np.where(met, expected, expected[::-1])
    most = np.minimum(flipping / to_flip, chances)
    least = (to_flip == 1) * (flipping / np.where(met, passes, k - passes) - undoing).clip(0, most)
    return np.asarray(np.sum([np.where(met, -most, least), np.where(met, -least, most)], axis=2))


def _possible(metric: Metric, k: int, passing: Floats) -> tuple[Floats, Floats]:
    """The least and most that the metric can be at a mean pass rate, however tasks differ."""
    if metric.streak:
        alike = metric.chance(passing.clip(0, 1), k)
        return np.minimum(alike, passing), np.maximum(alike, passing)
    needed = int(metric.needed(np.asarray(k)))
    least = (k * passing - needed + 1) / max(k - needed + 1, 1)
    return least.clip(0, 1) * (needed <= k), np.minimum(k * passing / needed, needed <= k)
