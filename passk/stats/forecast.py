"""pass^k for more attempts than some task has trials."""

import numpy as np
from scipy.special import betaln

from passk.stats.counts import Counts, Ints
from passk.stats.estimators import estimate
from passk.stats.heterogeneity import heterogeneity
from passk.stats.intervals import Band, mean_band

_HAIR = 1e-12


def forecast(counts: Counts, ks: Ints) -> Band:
    """What would pass^k be over tasks like these, for k past the shortest task's trials?"""
    _, low, high = assumption_free(counts, ks)
    spread = heterogeneity(counts)
    if counts.max_n == 1:
        return Band(np.full(len(ks), np.nan), low, high)
    alpha, beta = (spread and spread.population.shape) or (0.5, 0.5)
    n, c = counts.n[:, None], counts.c[:, None]
    further = np.exp(betaln(alpha + np.maximum(ks, n), beta) - betaln(alpha + n, beta))
    value = counts.mean(estimate(n, c, np.minimum(ks, n)) * further)
    return Band(np.clip(value, low, high), low, high)


def assumption_free(counts: Counts, ks: Ints) -> Band:
    """What can be said of pass^k whatever the shape of the population? The value is NaN."""
    n = counts.min_n
    _, low, high = mean_band(estimate(counts.n[:, None], counts.c[:, None], [n]), counts.weight)
    return Band(np.full(len(ks), np.nan), low ** (ks / n), np.full(len(ks), max(high[0], _HAIR)))
