"""What the pass rates of these exact tasks could be, given their counts."""

from functools import lru_cache

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.counts import Counts
from passk.stats.forecast.shape_library import Shapes, candidates, relative_likelihood

_DRAWN, _PLAIN, _POSSIBLE = 500, 100, 500
_MOST_GROUPS = 40
_TAIL = 0.01
"""With few tasks the prior weighs heavily, and 95% of the draws cover too rarely."""


def suite_range(counts: Counts, ks: Ints, usual_n: int) -> tuple[Floats, Floats]:
    """Where these tasks' pass^k lies in 98% of draws, and on average under any possible shape.

    Many shapes give the same counts, and more tasks do not tell them apart. The draws alone would
    keep missing a suite whose shape is at the edge of those.
    """
    rates, drawn, expected = _suites(counts, usual_n)
    streaks = rates[:, None] ** ks
    ends = np.vstack([np.quantile(drawn @ streaks, [_TAIL, 1 - _TAIL], axis=0), expected @ streaks])
    return ends.min(axis=0), ends.max(axis=0)


@lru_cache(maxsize=32)
def _suites(counts: Counts, usual_n: int) -> tuple[Floats, Floats, Floats]:
    """A grid of rates, and rows of the suite's share at each rate: drawn ones, and expected ones.

    Each likely shape is a prior, from which every task's rate is drawn given its own counts.
    """
    shapes = candidates(counts, usual_n)
    rates, rng = shapes.drawn.rates, np.random.default_rng(0)
    likelihoods, shares, sizes = _groups(counts, rates)
    priors = _thinned(shapes.drawn, _DRAWN)
    drawn = np.zeros_like(priors)
    for likelihood, share, tasks in zip(likelihoods, shares, sizes, strict=True):
        drawn += share / tasks * rng.multinomial(tasks, _posterior(priors, likelihood))
    listed = _thinned(shapes.plain, _PLAIN), _thinned(shapes.possible, _POSSIBLE)
    possible = np.vstack([*listed, shapes.extreme + 1e-12])
    return rates, drawn, possible * (shares / (possible @ likelihoods.T) @ likelihoods)


def _thinned(shapes: Shapes, most: int) -> Floats:
    """Evenly spaced shapes, as priors that rule out no rate."""
    count = min(most, len(shapes.index))
    index = shapes.index[np.linspace(0, len(shapes.index), count, endpoint=False, dtype=np.int64)]
    return Shapes(index, shapes.block).masses() + 1e-12


def _posterior(priors: Floats, likelihood: Floats) -> Floats:
    joint = priors * likelihood
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _groups(counts: Counts, rates: Floats) -> tuple[Floats, Floats, Ints]:
    """Like tasks together: the likelihood at each rate, the share of weight, the effective size."""
    used = counts.units.row_weight > 0
    n, c = counts.n[used], counts.c[used]
    weight, square = counts.units.row_weight[used], counts.units.row_square[used]
    group = np.arange(len(n))
    if len(n) > _MOST_GROUPS:
        log_odds = np.log((c + 0.5) / (n - c + 0.5)).clip(-2)
        group = np.unique(np.round(4 * log_odds), return_inverse=True)[1]
    total = np.bincount(group, weight)
    passes, failures = (np.bincount(group, weight * x) / total for x in (c, n - c))
    tasks = np.round(total**2 / np.bincount(group, square)).astype(np.int64)
    return relative_likelihood(passes, failures, rates), total / total.sum(), tasks
