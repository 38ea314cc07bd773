"""Simulated populations of task pass rates. Each gives the rates at the quantiles it is handed."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import betaincinv, expit, ndtri

from passk.stats.arrays import Floats
from passk.stats.spread.population import midpoints

Rates = Callable[[Floats], Floats]
EVERY_TASK = midpoints(200_000)
"""Quantiles so fine that a mean over them is the population's."""


def beta(alpha: float, beta: float) -> Rates:
    return partial(betaincinv, alpha, beta)


def levels(shares: dict[float, float]) -> Rates:
    rates, ends = np.array(list(shares)), np.cumsum(list(shares.values()))
    return lambda u: rates[np.searchsorted(ends[:-1], u)]


ORDINARY: dict[str, Rates] = {
    "One rate, 0.6": levels({0.6: 1}),
    "Beta(6, 4)": beta(6, 4),
    "Beta(0.6, 0.4)": beta(0.6, 0.4),
    "Beta(4.5, 0.25)": beta(4.5, 0.25),
    "Beta(0.5, 4)": beta(0.5, 4),
    "One rate, 0.99": levels({0.99: 1}),
}
NOT_BETA: dict[str, Rates] = {
    "Levels 0.1, 0.5, 0.9": levels({0.1: 0.3, 0.5: 0.3, 0.9: 0.4}),
    "Levels 0.2, 0.98": levels({0.2: 0.4, 0.98: 0.6}),
    "Levels 0, 0.85": levels({0: 0.4, 0.85: 0.6}),
    "Levels 0, 0.8, 1": levels({0: 0.2, 0.8: 0.4, 1: 0.4}),
    "Levels 0.1, 0.4, 0.7, 0.95": levels({0.1: 0.25, 0.4: 0.25, 0.7: 0.25, 0.95: 0.25}),
    "Spike at 1 (30%), flat middle": lambda u: np.where(u > 0.7, 1, 0.2 + 0.6 * u / 0.7),
    "Spike at 1 (30%), flat 0..1": lambda u: np.minimum(u / 0.7, 1),
    "Spike at 1 (5%), rest 0.7": levels({0.7: 0.95, 1: 0.05}),
    "Spike at 1 (70%), rest 0.9": levels({0.9: 0.3, 1: 0.7}),
    "Flat up to 0.9": lambda u: 0.9 * u,
    "Logit-normal": lambda u: expit(1 + 2 * ndtri(u)),
}
