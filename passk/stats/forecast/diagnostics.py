"""Checks with which users can judge the model-based numbers on their own data."""

from dataclasses import dataclass

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.counts import Counts
from passk.stats.curves import curve
from passk.stats.intervals.dirichlet import Band
from passk.stats.metrics import METRICS, Metric
from passk.stats.spread.heterogeneity import heterogeneity
from passk.stats.spread.population import midpoints

_MOST_KS = 30
_MOST_DRAWN_FROM = 10**9 - 1
"""NumPy's limit for a hypergeometric draw."""
_BINS, _RATES_PER_BIN, _FLAT_SHARE, _EM_STEPS = 10, 20, 0.02, 50


@dataclass(frozen=True)
class HoldoutCurves:
    """Curves from `kept_n` trials per task (forecasts past that k), and from all the trials."""

    kept_n: int
    ks: Ints
    forecast: dict[Metric, Band]
    measured: dict[Metric, Floats]


def self_check(counts: Counts) -> HoldoutCurves | None:
    """Would half of each task's trials have foretold what all of them show?

    None unless every task has four trials, since a forecast needs two.
    """
    if counts.min_n < 4:
        return None
    n, c = np.repeat(counts.n, counts.multiplicity), np.repeat(counts.c, counts.multiplicity)
    passes, failures = np.minimum([c, n - c], _MOST_DRAWN_FROM)
    kept_n = counts.min_n // 2
    kept = Counts.of(kept_n, np.random.default_rng(0).hypergeometric(passes, failures, kept_n))
    ks = np.arange(1, min(counts.min_n, _MOST_KS) + 1)
    if counts.min_n > _MOST_KS:
        measured = np.geomspace(1, kept_n, _MOST_KS // 2)
        hidden = np.linspace(kept_n, counts.min_n, _MOST_KS // 2)
        ks = np.unique(np.r_[measured, hidden].round().astype(np.int64))
    return HoldoutCurves(
        kept_n,
        ks,
        {metric: curve(kept, ks, metric) for metric in METRICS},
        {metric: curve(counts, ks, metric).value for metric in METRICS},
    )


def difficulty(counts: Counts) -> Floats | None:
    """What share of tasks has its true pass rate in each equal bin of 0..1?

    EM steps lead from the fitted Beta towards the likeliest mixture of rates. They stop early,
    since that mixture is a few spikes whatever the truth.
    """
    if (spread := heterogeneity(counts)) is None:
        return None
    grid = _RATES_PER_BIN * _BINS
    rates = midpoints(grid)
    fitted = spread.population.rates(midpoints(10 * grid))
    shares = np.histogram(fitted, grid, (0, 1))[0] / len(fitted) + _FLAT_SHARE / grid
    log = np.outer(counts.c, np.log(rates)) + np.outer(counts.n - counts.c, np.log1p(-rates))
    likelihood = np.exp(log - log.max(axis=1, keepdims=True))
    for _step in range(_EM_STEPS):
        shares = shares * counts.mean(likelihood / (likelihood @ shares)[:, None])
    return np.asarray(shares.reshape(_BINS, -1).sum(axis=1))
