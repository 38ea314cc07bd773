"""Checks with which users can judge the model-based numbers on their own data."""

from dataclasses import dataclass

import numpy as np

from passk.stats.beta_fit import FitCheck, beta_fit
from passk.stats.counts import METRICS, Counts, Floats, Ints, Metric
from passk.stats.curves import curve
from passk.stats.heterogeneity import heterogeneity
from passk.stats.icc import icc_interval
from passk.stats.intervals import Band

__all__ = ["FitCheck", "SelfCheck", "beta_fit", "difficulty", "icc_interval", "self_check"]

_MOST_KS = 30


@dataclass(frozen=True)
class SelfCheck:
    """Curves from `kept_n` trials per task (forecasts past that k), and from all the trials."""

    kept_n: int
    ks: Ints
    forecast: dict[Metric, Band]
    measured: dict[Metric, Floats]


def self_check(counts: Counts) -> SelfCheck | None:
    """Would half of each task's trials have foretold what all of them show?

    None unless every task has four trials, since a forecast needs two.
    """
    if counts.min_n < 4:
        return None
    n, c = np.repeat(counts.n, counts.weight), np.repeat(counts.c, counts.weight)
    kept_n = counts.min_n // 2
    kept = Counts.of(kept_n, np.random.default_rng(0).hypergeometric(c, n - c, kept_n))
    ks = np.arange(1, min(counts.min_n, _MOST_KS) + 1)
    if counts.min_n > _MOST_KS:
        measured = np.geomspace(1, kept_n, _MOST_KS // 2)
        hidden = np.linspace(kept_n, counts.min_n, _MOST_KS // 2)
        ks = np.unique(np.r_[measured, hidden].round().astype(np.int64))
    return SelfCheck(
        kept_n,
        ks,
        {metric: curve(kept, ks, metric) for metric in METRICS},
        {metric: curve(counts, ks, metric).value for metric in METRICS},
    )


def difficulty(counts: Counts, bins: int = 10) -> Floats | None:
    """What share of tasks has its true pass rate in each equal bin of 0..1?"""
    if heterogeneity(counts) is None:
        return None
    rates = (np.arange(20 * bins) + 0.5) / (20 * bins)
    log = np.outer(counts.c, np.log(rates)) + np.outer(counts.n - counts.c, np.log1p(-rates))
    likelihood = np.exp(log - log.max(axis=1, keepdims=True))
    shares = np.ones(len(rates))
    for _step in range(50):
        shares = shares * counts.mean(likelihood / (likelihood @ shares)[:, None])
    return shares.reshape(bins, -1).sum(axis=1)
