"""A metric's figures as graded, moved and widened by what the labels say about the grader."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.counts import Counts
from passk.stats.grader import MOST_K, Correction, passes_among, scores
from passk.stats.labels.evidence import DRAWS, Errors, Labels
from passk.stats.metrics import Metric

_GROUPS = 128
_LEAST_ACCURACY = 0.02
"""Where 1 - a - b is less, grades say nothing about which tasks pass, and only bounds remain."""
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
    return np.asarray(_corrected(counts, k, metric, weights, metric.labels(counts).errors)[1])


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
    errors = metric.labels(counts).errors
    if not metric.pooled:
        errors = Errors(errors.wrong[order], errors.stuck[order])
    return _corrected(counts, min(k, counts.max_n), metric, _groups(counts)[1][order], errors)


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


def _corrected(counts: Counts, k: int, metric: Learned, weights: Floats, errors: Errors) -> Floats:
    """Take out the tasks on which the grader is stuck, and correct the others as `Corrected` does.

    Tasks with fewer than k trials are left out, and so are taken to move as the others do.
    """
    parts, enough = _groups(counts)[0], counts.n >= k
    chances = weights @ (parts[:, enough] @ passes_among(counts.n[enough], counts.c[enough], k))
    if not chances[0].any():
        return np.zeros((2, len(weights)))
    chances /= chances.sum(axis=1, keepdims=True)
    passing = chances @ np.arange(k + 1) / k
    graded = chances[:, int(metric.needed(np.asarray(k))) :].sum(axis=1)

    rates = metric.labels(counts).rates(errors.wrong, None if metric.pooled else passing)
    accuracy = 1 - rates.sum(axis=1)
    if metric.pooled:
        good = ((passing - rates[:, 0]) / np.maximum(accuracy, _LEAST_ACCURACY)).clip(0, 1)
    else:
        good = metric.labels(counts).truly_passing(errors.wrong, passing)
    blind = accuracy < _LEAST_ACCURACY
    rates[blind], accuracy[blind] = 0, 1
    stuck = rates * errors.stuck
    chances[:, [k, 0]] -= stuck
    others = 1 - stuck.sum(axis=1)
    failed = (stuck[:, 0] - rates[:, 0]) / accuracy
    with np.errstate(over="ignore", invalid="ignore"):
        found = (chances * scores(metric.graded, k, failed, failed + others / accuracy)).sum(axis=1)

    least, most = _possible(metric.graded, k, good)
    as_graded = _possible(metric.graded, k, passing)
    least, most = (
        least - np.maximum(as_graded[0] - graded, 0),
        most + np.maximum(graded - as_graded[1], 0),
    )
    anywhere = least + (most - least) * np.r_[0.5, np.arange(1, len(good)) % 2]
    found = np.where(blind | np.isnan(found), anywhere, (found / others).clip(least, most))
    return np.array([graded, found])


def _possible(metric: Metric, k: int, passing: Floats) -> tuple[Floats, Floats]:
    """The least and most that the metric can be at a mean pass rate, however tasks differ."""
    if metric.streak:
        alike = metric.chance(passing.clip(0, 1), k)
        return np.minimum(alike, passing), np.maximum(alike, passing)
    needed = int(metric.needed(np.asarray(k)))
    least = (k * passing - needed + 1) / max(k - needed + 1, 1)
    return least.clip(0, 1) * (needed <= k), np.minimum(k * passing / needed, needed <= k)
