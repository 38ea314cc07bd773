"""How much data gives an 80% chance of a verdict?"""

import math

from scipy.special import ndtri

from passk.stats.counts import Metric, Scope
from passk.stats.population import Population
from passk.stats.precision import Z, all_pass_view, expected_interval, task_variance
from passk.stats.search import smallest

POWER = 0.8
_Z_POWER = float(ndtri(POWER))


def settle_target(
    population: Population,
    k: int,
    target: float,
    *,
    tasks: int,
    trials: int,
    metric: Metric = "pass_hat_k",
    scope: Scope = "population",
) -> tuple[int, int] | None:
    """At what (tasks, trials per task) would the interval lie clear of the target, 4 times in 5?"""
    above = float(population.curve(k, metric)) > target
    trials = max(trials, k)

    def settles(tasks: int, trials: int) -> bool:
        low, high = expected_interval(population, k, tasks, trials, metric=metric, scope=scope)
        variance = task_variance(all_pass_view(population, metric), k, trials, scope)
        return (low - target if above else target - high) > _Z_POWER * math.sqrt(variance / tasks)

    if scope == "suite":
        more = smallest(lambda size: settles(tasks, size), trials, 20_000)
        return None if more is None else (tasks, more)
    more = smallest(lambda size: settles(size, trials), tasks, 10_000_000)
    return None if more is None else (more, trials)


def tasks_to_detect(
    population: Population,
    k: int,
    difference: float,
    trials: int,
    *,
    metric: Metric = "pass_hat_k",
) -> int | None:
    """How many shared tasks let the paired test find this change in the metric, 4 times in 5?

    The two models' task rates are taken to be unrelated, so pairing is given no credit.
    """
    wanted = float(population.curve(k, metric)) + difference
    if difference == 0 or trials < k or not 0 <= wanted <= 1:
        return None
    low, high = 0.0, 1.0
    for _step in range(50):
        other = Population((low + high) / 2, population.icc)
        low, high = (other.mean, high) if other.curve(k, metric) < wanted else (low, other.mean)
    sides = (all_pass_view(side, metric) for side in (population, other))
    variance = sum(task_variance(side, k, trials, "population") for side in sides)
    root = Z * math.sqrt(variance + difference**2) + _Z_POWER * math.sqrt(variance)
    return max(6, math.ceil((root / difference) ** 2))
