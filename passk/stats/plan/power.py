"""How much data gives an 80% chance of a verdict."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from passk.stats.arrays import Floats, Ints
from passk.stats.compare.best_of_many import widened_ends
from passk.stats.compare.difference import DifferenceBand, difference
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Scope
from passk.stats.curves import curve
from passk.stats.intervals.dirichlet import TAIL
from passk.stats.metrics import Metric
from passk.stats.plan.designs import MOST_TASKS, MOST_TRIALS
from passk.stats.plan.pilot import Hypothesis, Pilot, members, pilot, ranked_like
from passk.stats.plan.precision import Z, expected_margins
from passk.stats.plan.search import smallest, smallest_below
from passk.stats.plan.simulation import Outcomes, Pool, simulate, simulated_tasks
from passk.stats.sample import TaskSample
from passk.stats.spread.population import Population, midpoints

Z_POWER = float(ndtri(0.8))
_FEW_FAMILIES, _RUNS, _FLIPS = 150, 1000, 600
"""With so few families the paired test is far from its normal limit, so random runs are tried."""
_UNLUCKY_RANKS = 155, 175
_NEAR_ENOUGH = 0.03

Size = tuple[int, int]
"""Tasks, and trials per task."""


def size_to_settle(
    sample: TaskSample, k: int, floor: float, *, metric: Metric, scope: Scope
) -> Size | None:
    """Return a larger run that would clear the floor four times in five, if the estimate holds.

    Population scope adds tasks, and suite scope adds trials. None if no practical run would do.
    """
    counts = sample.counts
    start = pilot(Hypothesis.fitted(counts, k, metric, scope), sample)
    tasks, trials = len(sample), max(counts.max_n if counts.stopping else counts.median_n, k)
    grows = int(trials <= counts.min_n)  # The run as it stands has not settled it.
    if scope == "suite":
        return settle(start, floor, (tasks, trials + grows), fixed_tasks=True)
    return settle(start, floor, (tasks + grows, trials), fixed_tasks=False)


def settle(
    start: Pilot, target: float, least: Size, *, fixed_tasks: bool, looks: int = 1
) -> Size | None:
    """Return the smallest size from `least` whose interval clears the target four times in five.

    Every trial is simulated afresh, so the promise holds whether or not those at hand are kept.
    """
    given = start.hypothesis
    side = 1 if given.value > target else -1

    def reach(tasks: int, trials: int) -> float:
        """How far towards the target an unlucky run's interval extends from the true value."""
        outcomes = simulate(start, tasks, trials, afresh=True)
        pool = Pool(start, outcomes.estimates(), given.value)
        if given.scope == "suite":
            noise = pool.totals(given.metric.chance(start.rate, given.k) - pool.score)
            margins = expected_margins(outcomes, tasks, given.k, given.metric)
            return pool.bad_luck(side * noise, tasks) + margins[side < 0] * float(
                -ndtri(TAIL / looks) / Z
            )
        size = simulated_tasks(start, tasks, trials)
        run = outcomes.sample(pool.unlucky(-side * pool.influence, size))
        if looks > 1:
            end = widened_ends(run.counts, given.k, given.metric, given.scope, looks)[side < 0]
        else:
            end = curve(run.counts, given.k, given.metric)[1 + (side < 0)][0]
        return float(side * (given.value - end) * np.sqrt(size / tasks))

    (tasks, trials), gap = least, abs(given.value - target)
    if fixed_tasks:
        more = smallest_below(lambda n: reach(tasks, n), gap, trials, max(MOST_TRIALS, 4 * trials))
        return None if more is None else (tasks, more)
    more = smallest_below(lambda size: reach(size, trials), gap, tasks, MOST_TASKS)
    return None if more is None else (more, trials)


def detect(
    start: Pilot, gap: float, least: Size, *, alike: bool = True, deepest: int | None = None
) -> Size | None:
    """Return the smallest size from `least` at which the paired test finds `gap` 4 times in 5.

    `alike` models put the tasks in the same order of difficulty, as two versions of one agent
    nearly do. Otherwise their task rates are unrelated, and pairing gains nothing. It adds tasks,
    or trials if the `deepest` is given.
    """
    given = start.hypothesis
    if gap == 0 or not 0 <= given.value + gap <= 1:
        return None
    # Between alike models, even tasks are noisy and uneven ones tie, so either can be the worse.
    size: Size | None = least
    for icc in given.likely_iccs if alike else [given.population.icc]:
        population = replace(given.population, icc=icc)
        size = size and _detect_on(population, start, gap, size, deepest, alike=alike)
    return size


def _detect_on(
    population: Population,
    start: Pilot,
    gap: float,
    least: Size,
    deepest: int | None,
    *,
    alike: bool,
) -> Size | None:
    given = start.hypothesis
    k, metric, side = given.k, given.metric, 1 if gap > 0 else -1
    first, second = (
        ranked_like(start.rate, population.through(k, value, metric))
        for value in (given.value, given.value + gap)
    )
    rates = first, second if alike else second[_other_tasks(start)]
    truth = side * (metric.chance(rates[1], k) - metric.chance(rates[0], k))
    runs: dict[int, tuple[Outcomes, Outcomes, Pool]] = {}

    def finds(tasks: int, trials: int) -> bool:
        if trials not in runs:
            rng, n = np.random.default_rng(1), np.full(len(first), trials)
            a, b = (Outcomes(start, n, rng.binomial(n, rate)) for rate in rates)
            runs[trials] = a, b, Pool(start, side * (b.estimates() - a.estimates()), abs(gap))
        a, b, pool = runs[trials]
        size = simulated_tasks(start, tasks, trials)

        def compared(run: tuple[Ints, Ints]) -> DifferenceBand:
            behind, ahead = (a, b)[::side]
            pairs = Pairs.between(behind.sample(run), ahead.sample(run))
            return difference(pairs, k, (metric,), scope=given.scope)[metric]

        if given.scope == "suite":
            margin = np.mean(
                [band.value - band.worst for band in map(compared, pool.typical(size))]
            )
            luck = pool.bad_luck(pool.totals(truth - pool.score), tasks)
            return bool(luck + margin * np.sqrt(size / tasks) < abs(gap))
        if pool.families(tasks) <= _FEW_FAMILIES:
            return all(compared(run).sign[0] > 0 for run in _weak_runs(pool, tasks))
        # The test's statistic is a mean over a root mean square; `harm` is its linear part.
        gaps = pool.totals(pool.score)
        harm = abs(gap) * gaps**2 / (2 * pool.shares @ gaps**2 + 1e-300) - gaps
        if size < tasks:
            return _normal_limit(pool, harm, tasks)
        return bool(compared(pool.unlucky(harm, size)).sign[0] > 0)

    tasks, trials = least
    if deepest:
        more = smallest(lambda n: finds(tasks, n), trials, deepest, _NEAR_ENOUGH)
        return None if more is None else (tasks, more)
    more = smallest(lambda size: finds(size, trials), tasks, MOST_TASKS, _NEAR_ENOUGH)
    return None if more is None else (more, trials)


def _other_tasks(start: Pilot) -> Ints:
    """Match each task with one at random, such that a family's matches are from one family."""
    matches = np.random.default_rng(3).permutation(len(start.n))
    if start.family is None:
        return matches
    sizes = np.bincount(start.family)
    firsts = sizes.cumsum() - sizes
    other = start.family[matches[firsts]][start.family]
    return np.asarray(firsts[other] + np.arange(len(other)) % sizes[other])


def _weak_runs(pool: Pool, tasks: int) -> list[tuple[Ints, Ints]]:
    """Draw many runs, and return weak ones: only about one run in six has less evidence."""
    rng, families = np.random.default_rng(2), pool.families(tasks)
    likely = np.searchsorted(pool.shares.cumsum(), midpoints(len(pool.shares)))
    runs = likely[rng.integers(len(likely), size=(families, _RUNS))].T
    gaps = pool.totals(pool.score).astype(np.float32)[runs]
    signs = rng.choice(np.array([-1, 1], np.float32), (families, _FLIPS))
    as_large = (gaps @ signs >= gaps.sum(axis=1, keepdims=True) - 1e-6).sum(axis=1)
    weakest = np.lexsort((gaps.sum(axis=1), -as_large))
    # Trying several iccs covers the doubt about single tasks, but not that about families.
    share = 1 if pool.pilot.family is None else 1 - pool.pilot.hypothesis.doubt
    return [members(pool.sizes, runs[weakest[int(rank * share)]]) for rank in _UNLUCKY_RANKS]


def _normal_limit(pool: Pool, harm: Floats, tasks: int) -> bool:
    """Whether the test finds the gap in a run too large to simulate."""
    spread = np.sqrt(pool.shares @ pool.totals(pool.score) ** 2 / pool.families(tasks))
    return bool(pool.mean - pool.bad_luck(harm, tasks) > Z * spread > 0)
