"""How much more data would put a paired difference clear of a line, four times in five?

Each size is checked with the interval that the comparison itself would give at that size.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from passk.stats.compare.difference import difference
from passk.stats.compare.pairs import Pairs
from passk.stats.compare.permutation import LEVEL
from passk.stats.intervals.dirichlet import lower_end
from passk.stats.metrics import Metric
from passk.stats.plan.power import Z_POWER
from passk.stats.plan.search import smallest


def practical_size(tasks: int, trials: int) -> tuple[int, int]:
    """The most tasks, and trials of each, that are worth advising to someone who has run these.

    A larger size comes from an estimate very near the line, and is itself poorly known.
    """
    return max(2000, 5 * tasks), max(200, 5 * trials)


def tasks_to_settle(
    pairs: Pairs, k: int, metric: Metric, line: float, level: float = LEVEL
) -> int | None:
    """The number of tasks like these, in families like these; None if it is not practical."""
    ks, units, tasks = np.array([k]), pairs.units, pairs.baseline.tasks
    gaps = pairs.differences(ks, (metric,))[0] - line
    side = np.sign(units.mean(gaps))
    gaps = side * gaps
    worst_task = -np.ptp(metric.limits(0, ks, ks), axis=0) - side * line
    residuals = units.totals(gaps - units.mean(gaps))[:, 0]
    error = np.sqrt(units.repeats @ residuals**2) / (units.repeats @ units.mass)

    def enough(size: int) -> bool:
        grown = replace(units, repeats=units.repeats * size / tasks)
        return bool(
            lower_end(grown, gaps, worst_task, tail=level / 2)
            > Z_POWER * error * np.sqrt(tasks / size)
        )

    return smallest(enough, tasks + 1, practical_size(tasks, 1)[0]) if side else None


def trials_to_settle(
    pairs: Pairs, k: int, metric: Metric, line: float, level: float = LEVEL
) -> int | None:
    """The number of trials of each of these exact tasks; None if it is not practical."""
    gap = float(pairs.units.mean(pairs.differences(np.array([k]), (metric,))[0])[0]) - line
    trials = min(pairs.baseline.median_n, pairs.candidate.median_n)

    def enough(factor: int) -> bool:
        band = difference(_repeated(pairs, factor), k, (metric,), scope="suite", level=level)[
            metric
        ]
        margin = band.value - band.worst if gap > 0 else band.high - band.value
        return bool(margin * (1 + Z_POWER / ndtri(1 - level / 2)) < abs(gap))

    factor = smallest(enough, 2, practical_size(1, trials)[1] // trials) if gap else None
    return factor and factor * trials


def _repeated(pairs: Pairs, factor: int) -> Pairs:
    """The pairs with every trial run `factor` times, to the same outcome."""
    before, after = (
        replace(
            side,
            n=side.n * factor,
            c=side.c * factor,
            batches=side.batches and side.batches.repeated(factor),
        )
        for side in (pairs.baseline, pairs.candidate)
    )
    columns = {name: getattr(pairs, name) * factor for name in ("n_a", "c_a", "n_b", "c_b")}
    return replace(pairs, baseline=before, candidate=after, **columns)
