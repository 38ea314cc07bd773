"""Metrics corrected for a grader that errs at known rates, independently on each trial."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from passk.stats.arrays import Floats, Ints
from passk.stats.metrics import Metric
from passk.stats.spread.population import log_choose

MOST_K = 128
_MOST_GAIN = 1e4
"""The correction amplifies noise exponentially in k. Past this factor it says nothing."""


@dataclass(frozen=True)
class Correction(Metric):
    """The `graded` metric as a perfect grader would have measured it."""

    graded: Metric

    @property
    def key(self) -> str:
        return self.graded.key

    @property
    def rises(self) -> bool:
        return self.graded.rises

    @property
    def as_graded(self) -> Metric:
        return self.graded

    def symbol(self, k: int | str = "k") -> str:
        return self.graded.symbol(k)

    def meaning(self, k: int | str = "k") -> str:
        return self.graded.meaning(k)

    def name(self, k: int | str = "k") -> str:
        return self.graded.name(k)

    def needed(self, k: Ints) -> Ints:
        return self.graded.needed(k)

    def estimate(self, n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Floats:
        return self.graded.estimate(n, c, k)


@dataclass(frozen=True)
class Corrected(Correction):
    """The correction for known error rates.

    The grader passes a true failure with chance a = `false_pass`, and fails a true pass with chance
    b = `false_fail`. Then (grade - a) / (1 - a - b) is unbiased for a trial's true outcome, and
    putting it in the outcome's place in the metric's formula leaves the metric unbiased. The
    estimate for one task can lie outside 0..1.
    """

    false_pass: float
    false_fail: float

    @property
    def last_k(self) -> int:
        gain = 1 + 2 * max(self.false_pass, self.false_fail) / self._accuracy
        return max(1, int(min(np.log(_MOST_GAIN) / np.log(gain + 1e-12), MOST_K)))

    def true_rate(self, graded_rate: ArrayLike) -> Floats:
        """The pass rate behind a graded one. It leaves 0..1 where the error rates cannot fit."""
        return np.asarray(np.subtract(graded_rate, self.false_pass) / self._accuracy)

    def chance(self, rate: ArrayLike, k: ArrayLike) -> Floats:
        """Its true value on a task with this graded pass rate."""
        return self.graded.chance(self.true_rate(rate).clip(0, 1), k)

    def estimate(self, n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Floats:
        n, c, k = np.broadcast_arrays(*(np.asarray(x, np.int64) for x in (n, c, k)))
        result = np.full(n.shape, np.nan)
        for size in np.unique(k[k <= n]).tolist():
            here = (k == size) & (k <= n)
            result[here] = passes_among(n[here], c[here], size) @ _scores(self, size)
        return result

    def limits(self, least: ArrayLike, most: ArrayLike, k: Ints) -> tuple[Floats, Floats]:
        least, most, k = np.broadcast_arrays(least, most, k)
        low, high = np.empty((2, *k.shape))
        for size in np.unique(k).tolist():
            here, passes = k == size, np.arange(size + 1)
            possible = (least[here][:, None] <= passes) & (passes <= most[here][:, None])
            low[here] = np.where(possible, _scores(self, size), np.inf).min(axis=1)
            high[here] = np.where(possible, _scores(self, size), -np.inf).max(axis=1)
        return low, high

    @property
    def _accuracy(self) -> float:
        return 1 - self.false_pass - self.false_fail


def passes_among(n: Ints, c: Ints, k: int) -> Floats:
    """For each task, the chance of 0, 1, ... k passes in k of its trials, drawn at random."""
    passes, failures, drawn = c[:, None], (n - c)[:, None], np.arange(k + 1)
    log = log_choose(passes, np.minimum(drawn, passes))
    log += log_choose(failures, np.minimum(k - drawn, failures))
    log = np.where((drawn <= passes) & (k - drawn <= failures), log, -np.inf)
    chances = np.exp(log - log.max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def scores(metric: Metric, k: int, failed: Floats, passed: Floats) -> Floats:
    """The estimate from exactly k trials, with a column for each number graded a pass.

    It has a row for each pair of values that stand for a trial's outcome, by its grade.
    """
    needed = int(metric.needed(np.asarray(k)))
    if needed > k:
        return np.zeros((len(failed), k + 1))
    if 2 * needed <= k:  # The failures that it takes to miss are fewer cases to add up.
        return 1 - _enough(k - needed + 1, k, 1 - failed, 1 - passed)
    return _enough(needed, k, failed, passed)


def _enough(needed: int, k: int, failed: Floats, passed: Floats) -> Floats:
    """Multiply out the trials, keeping the terms with few enough misses."""
    by_misses = np.zeros((2, k + 1, k - needed + 1, len(failed)))
    by_misses[:, 0, 0], hit = 1, np.array([failed, passed])[:, None]
    for trials in range(k):
        by_misses[:, trials + 1] = by_misses[:, trials] * hit
        by_misses[:, trials + 1, 1:] += by_misses[:, trials, :-1] * (1 - hit)
    within = by_misses[1].cumsum(axis=1)[:, ::-1]
    return np.asarray(np.einsum("jmd,jmd->dj", by_misses[0, ::-1], within))


@lru_cache(maxsize=512)
def _scores(metric: Corrected, k: int) -> Floats:
    return np.asarray(scores(metric.graded, k, *metric.true_rate([[0], [1]]))[0])
