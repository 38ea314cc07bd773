"""pass^k and pass@k at any k, with bands: measured where every task has k trials, else forecast."""

import numpy as np
from numpy.typing import ArrayLike

from passk.stats.counts import Counts, Ints, Metric, Scope
from passk.stats.estimators import estimate
from passk.stats.forecast import forecast
from passk.stats.intervals import Band, mean_band
from passk.stats.suite import suite_band


def curve(
    counts: Counts, ks: ArrayLike, metric: Metric = "pass_hat_k", *, scope: Scope = "population"
) -> Band:
    """The mean over tasks of the chance that all (or any) of k attempts pass, at 95%.

    `scope` applies to measured k. A forecast always speaks of tasks like these.
    """
    k = np.atleast_1d(np.asarray(ks, np.int64))
    if metric == "pass_hat_k":
        return _all_pass(counts, k, scope)
    value, low, high = _all_pass(counts.failures(), k, scope).complement()
    measured = k <= counts.min_n
    # Taken directly, because one minus a number near 1 loses a small value's digits.
    value[measured] = counts.mean(
        estimate(counts.n[:, None], counts.c[:, None], k[measured], metric)
    )
    return Band(value, np.fmin(low, value), np.fmax(high, value))


def _all_pass(counts: Counts, ks: Ints, scope: Scope) -> Band:
    measured = ks <= counts.min_n
    band = np.empty((3, len(ks)))
    if measured.any() and scope == "suite":
        band[:, measured] = suite_band(counts, ks[measured])
    elif measured.any():
        values = estimate(counts.n[:, None], counts.c[:, None], ks[measured])
        band[:, measured] = mean_band(values, counts.weight)
    if not measured.all():
        band[:, ~measured] = forecast(counts, ks[~measured])
    value, low, high = np.clip(band, 0, 1)
    return Band(value, np.fmin(low, value), np.fmax(high, value))
