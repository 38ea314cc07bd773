"""From a chance per attempt to what users meet in a month."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from passk.stats.counts import Floats

Period = Literal["day", "week", "month"]
_DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 30}


def monthly_repeats(times: float, period: Period) -> int:
    """Repeats in a month of 30 days, to the nearest whole number and at least one."""
    return max(1, int(times * _DAYS["month"] / _DAYS[period] + 0.5))


def any_failure(failure: ArrayLike, times: ArrayLike) -> Floats:
    """The chance of at least one failure in `times` independent tries: 1 - (1 - failure)^times."""
    with np.errstate(divide="ignore"):
        return np.asarray(0.0 - np.expm1(np.multiply(times, np.log1p(np.negative(failure)))))


def last_k(holds: Callable[[int], bool], *, limit: int) -> int:
    """The largest k up to `limit` at which a falling curve still holds; 0 if there is none."""
    top = 1
    while top < limit and holds(top):
        top *= 2
    return bisect_left(range(1, min(top, limit) + 1), True, key=lambda k: not holds(k))
