"""The shapes with the least and the most pass^k, of all that the counts do not reject.

This is a profile likelihood over every mixture of pass rates. It needs no prior, so it also finds
shapes that a library lacks. Each step is Wang's (2007) Newton step, by non-negative least squares.
"""

from itertools import product

import numpy as np
from scipy.special import ndtri

from passk.stats.arrays import Floats
from passk.stats.intervals.dirichlet import TAIL

_MOST_LOSS = ndtri(TAIL) ** 2 / 2
"""In log likelihood, by Wilks' theorem."""
_FIT_STEPS = 12
_PULLS = 0.3 * 1.6 ** np.arange(24)
_REACHED = 1e-4
_ALONG = np.linspace(0, 1, 65)[:, None]


def extreme_shapes(chances: Floats, tasks: Floats, streaks: Floats) -> Floats:
    """Rows of the share of tasks at each rate: a lowest and a highest for each row of `streaks`.

    `chances` has a row for each group of `tasks`, and like `streaks` a column for each rate.
    """
    chances = chances.copy()
    chances[:, 0] += 1e-30  # Tasks that lie below the grid's rates count as never passing.
    chances /= chances.max(axis=1, keepdims=True)
    best = np.full(chances.shape[1], 1 / chances.shape[1])
    for _fit in range(_FIT_STEPS):
        best = _step(chances, tasks, best, np.zeros_like(best))
    least = np.log(chances @ best) @ tasks - _MOST_LOSS

    def pulled(gap: Floats) -> Floats:
        shape = best
        for pull in _PULLS * tasks.sum() ** 0.25:
            way = shape + _ALONG * (_step(chances, tasks, shape, pull * gap) - shape)
            allowed = way[np.log(way @ chances.T) @ tasks >= least]
            shape = allowed[-1] if len(allowed) else shape
            if len(allowed) < len(way) or shape @ gap < _REACHED:
                break
        return shape

    return np.array([pulled(np.abs(end - streak)) for streak, end in product(streaks, (0, 1))])


def _step(chances: Floats, tasks: Floats, shape: Floats, penalty: Floats) -> Floats:
    """A step from `shape` towards the highest log likelihood less (penalty @ shape)^2 / 2."""
    from scipy.optimize import nnls  # Slow to import.

    fitted, root = chances @ shape, np.sqrt(tasks)
    whole = 30 * np.sqrt(tasks.sum())  # A heavy row, which makes the shares add up to 1.
    rows = np.vstack([chances * (root / fitted)[:, None], np.full_like(shape, whole), penalty])
    goal = nnls(rows, np.r_[2 * root, whole, 0], maxiter=100 * len(shape))[0]
    goal /= goal.sum()
    # The quadratic is trusted only until some group's chance has halved.
    fall = 1 - (chances @ goal / fitted).min()
    return np.asarray(shape + (goal - shape) / max(2 * fall, 1))
