"""Intervals for these exact tasks: only the noise of running them again counts."""

import numpy as np
from scipy.special import betaincinv

from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.counts import Counts
from passk.stats.metrics import PASS_HAT_K, Metric, Streak
from passk.stats.per_task import is_measured, task_estimates

_PSEUDO_EVENTS = 5
"""Unseen flaky trials added to the variance, so that a run which shows none keeps some width."""
_MOST_UNSEEN_STOPS = 3
"""A rule that stopped only this many tasks for their luck cannot be told from chance."""


def suite_ends(
    counts: Counts, ks: Ints, metric: Metric, values: Floats, tail: float
) -> tuple[Floats, Floats]:
    """Clopper-Pearson's interval on an effective number of independent groups of k trials.

    `values` are the tasks' estimates. A task holds n/k groups, which bounds the variance. The
    jackknife shows how far below that bound the run is, as it will be when tasks mostly always or
    never pass. The tasks are fixed, so their families do not matter.
    """
    floor, ceiling = metric.limits(0, ks, ks)
    span = np.where(ceiling > floor, ceiling - floor, 1)
    value = ((counts.mean(values) - floor) / span).clip(0, 1)
    squares = counts.units.row_square / counts.units.row_weight.sum() ** 2
    n = counts.n[:, None]
    # A stopping rule can end a task on its first trials, so it may be worth only one group.
    single = (n <= ks) | bool(counts.stopping)
    groups = 1 / (squares @ np.where(single, 1, ks / n))
    variance = squares @ np.where(
        single,
        _binomial_variance(counts, (values - floor) / span, single),
        _jackknife_variance(counts, ks, metric, values) / span**2,
    )
    most_groups = groups
    # The lower a rule's limit, the noisier its variance, which is inflated to allow for that.
    limit = min(counts.stopping.passes, counts.stopping.failures)
    if 1 < limit < np.inf and metric.streak:
        known = is_measured(counts, 2 * ks, metric)
        unbiased = np.maximum(squares @ _path_variance(counts, ks, metric.streak), 0)
        variance = np.where(known, unbiased * (1 + 1 / limit), variance)
        most_groups = np.where(known, groups * counts.max_n / ks, groups)
    padding = _PSEUDO_EVENTS / most_groups**2
    size = most_groups * (value * (1 - value) / most_groups + padding) / (variance + padding)
    size = np.maximum(size, groups)
    rest = ((_without_lucky_stops(counts, values) - floor) / span).clip(0, 1)
    passed, failed = np.minimum(value, rest) * size, (1 - np.maximum(value, rest)) * size
    low = np.where(passed > 1e-9, betaincinv(passed, size - passed + 1, tail), 0.0)
    high = np.where(failed > 1e-9, betaincinv(size - failed + 1, failed, 1 - tail), 1.0)
    return floor + (ceiling - floor) * low, floor + (ceiling - floor) * high


def _without_lucky_stops(counts: Counts, values: Floats) -> Floats:
    """The mean, less a few of the shortest tasks if those have the highest or lowest pass rates.

    An unseen rule may have stopped them for that, which leaves their luck uncorrected.
    """
    rest, rates = counts.n > counts.min_n, counts.c / counts.n
    if not counts.stopping and counts.units.row_weight[rest].any():
        stopped, others = rates[~rest], rates[rest]
        if stopped.min() > others.max() or stopped.max() < others.min():
            lucky = min(_MOST_UNSEEN_STOPS, counts.tasks // 4) / counts.multiplicity[~rest].sum()
            kept = np.where(rest, 1.0, max(1 - lucky, 0))
            return counts.mean(values * kept[:, None]) / counts.mean(kept)
    return counts.mean(values)


def _binomial_variance(counts: Counts, values: Floats, included: Bools) -> Floats:
    """The most that a value in 0..1 can vary, on average over the included tasks."""
    squares = counts.units.row_square[:, None] * included
    share = (squares * values).sum(axis=0) / np.maximum(squares.sum(axis=0), 1e-300)
    return np.asarray(share * (1 - share))


def _path_variance(counts: Counts, ks: Ints, metric: Streak) -> Floats:
    """Each task's unbiased variance under a stopping rule: pass^k squared, less its pass^2k."""
    side = metric.orient(counts)
    once, twice = (
        task_estimates(side.n, side.c, side.stopping, k, PASS_HAT_K)[0] for k in (ks, 2 * ks)
    )
    return once**2 - twice


def _jackknife_variance(counts: Counts, ks: Ints, metric: Metric, values: Floats) -> Floats:
    """Each task's delete-one variance, which errs high. It is NaN unless n > k."""
    n, c = counts.n[:, None], counts.c[:, None]
    without_pass = metric.estimate(n - 1, np.maximum(c - 1, 0), ks) - values
    without_failure = metric.estimate(n - 1, np.minimum(c, n - 1), ks) - values
    return np.asarray((n - 1) / n * (c * without_pass**2 + (n - c) * without_failure**2))
