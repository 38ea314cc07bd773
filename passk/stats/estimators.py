"""Unbiased per-task estimates of pass^k and pass@k, for k <= n."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from passk.stats.counts import Floats, Metric

_SERIES_FROM = 40
_SMALL = np.arange(1.0, _SERIES_FROM + 1)
_SMALL_REMAINDERS = gammaln(_SMALL) - (_SMALL - 0.5) * np.log(_SMALL) + _SMALL
_SMALL_REMAINDERS -= np.log(2 * np.pi) / 2


def estimate(n: ArrayLike, c: ArrayLike, k: ArrayLike, metric: Metric = "pass_hat_k") -> Floats:
    """How often do all (pass^k), or any (pass@k), of k trials drawn from these n pass?

    The arguments broadcast. The result is NaN where k > n: no unbiased estimate exists there.
    """
    if metric == "pass_hat_k":
        return np.exp(_log_all_pass(n, c, k))
    return 0.0 - np.expm1(_log_all_pass(n, np.subtract(n, c), k))


def _log_all_pass(n: ArrayLike, c: ArrayLike, k: ArrayLike) -> Floats:
    """log(C(c, k) / C(n, k)).

    Four log-gammas would cancel to nothing for n in the millions, so their Stirling terms are
    subtracted by algebra, which leaves only terms of the size of the answer.
    """
    n, c, k = (np.asarray(x, np.float64) for x in (n, c, k))
    possible = k <= c
    drawn = np.where(possible, k, 0.0)
    top, failures, rest = n + 1, n - c, c + 1 - drawn
    log = (
        (rest - 0.5) * np.log1p(failures * drawn / (top * rest))
        + drawn * np.log1p(-failures / top)
        + failures * np.log1p(-drawn / top)
        + ((_remainder(c + 1) - _remainder(top)) - (_remainder(rest) - _remainder(top - drawn)))
    )
    return np.where(k > n, np.nan, np.where(possible, log, -np.inf))


def _remainder(x: Floats) -> Floats:
    """What Stirling's formula leaves of log Gamma(x), for whole x >= 1."""
    square = 1 / (x * x)
    series = (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / x
    table = _SMALL_REMAINDERS[np.minimum(x, _SERIES_FROM).astype(np.int64) - 1]
    return np.where(x < _SERIES_FROM, table, series)
