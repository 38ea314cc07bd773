"""What retrying buys and costs, when tries stop at the first answer that a checker accepts.

The checker accepts every right answer, and a wrong one with chance `a`. A task with pass rate p
reaches try j + 1 with chance ((1 - a)(1 - p))^j, whose mean over tasks is (1 - a)^j (1 - pass@j).
So the chance of success and the number of tries both follow from the pass@k curve.
"""

import numpy as np

from passk.stats.arrays import Bools, Floats, Ints, distinct_rows
from passk.stats.batches.allowance import allowance_for
from passk.stats.grader import Corrected
from passk.stats.intervals.dirichlet import TAIL, Band, lower_end
from passk.stats.metrics import Metric
from passk.stats.per_task import share_reaching, task_estimates
from passk.stats.sample import TaskSample
from passk.stats.units import Units


def success_within(pass_at: Floats, accepts_wrong: float) -> Floats:
    """The chance of ending with a right answer within 1, 2, ... tries, given pass@1, pass@2, ...

    It is a weighted mean of those values, so the ends of their intervals carry over.
    """
    reaches = (1 - accepts_wrong) ** np.arange(len(pass_at))
    cut_short = np.cumsum(accepts_wrong * reaches * pass_at)
    return np.asarray(np.r_[0, cut_short[:-1]] + reaches * pass_at)


def expected_tries(pass_at: Floats, accepts_wrong: float) -> Floats:
    """The mean number of tries made when at most 1, 2, ... are allowed, along the last axis."""
    unsolved = 1 - pass_at + np.diff(pass_at, prepend=0)
    return np.cumsum((1 - accepts_wrong) ** np.arange(pass_at.shape[-1]) * unsolved, axis=-1)


def filled_costs(costs: Floats, otherwise: Floats) -> Floats:
    """Fill the gaps in each task's costs of a pass and of a failure.

    A task with one of them gets the other by their ratio on the tasks that have both, or else on
    all tasks. A task with neither gets the means. `otherwise` serves if no task has one of them.
    """
    known = ~np.isnan(costs)
    if not known.any(axis=0).all():
        return np.where(known, costs, otherwise[:, None])
    means, both = np.nanmean(costs, axis=0), known.all(axis=1)
    usual = costs[both].mean(axis=0) if both.any() else means
    guess = costs[:, ::-1] * usual / usual[::-1] if usual.all() else means
    return np.where(known, costs, np.where(np.isnan(guess), means, guess))


def expected_spend(
    sample: TaskSample, costs: Floats, metric: Metric, pass_at: Band, accepts_wrong: float, ks: Ints
) -> Band:
    """The mean spend on a task when at most k tries are allowed, with its interval.

    `costs` has a row for each task, with the cost of a pass and of a failure. Retries end on a
    pass, so the two are counted apart. `pass_at` is the sample's curve of the pass@k `metric` from
    k = 1, which fills in the tasks whose trials do not reach k.

    The interval is for tasks like these. Its pseudo-tasks make one try at the lowest cost, and
    every try at the highest.
    """
    rows, row_of_task = distinct_rows(np.column_stack([sample.n, sample.c]))
    kinds, kind_of_task = distinct_rows(np.column_stack([row_of_task, costs]))
    row, prices = kinds[:, 0].astype(np.int64), kinds[:, 1:]
    units = Units.of(kind_of_task, sample.weight, sample.family)
    every = np.arange(1, ks.max() + 1)
    least, most = task_estimates(rows[:, 0], rows[:, 1], sample.stopping, every, metric)
    share = np.bincount(row, units.row_weight) / units.row_weight.sum()
    reaches = (1 - accepts_wrong) ** (every - 1)

    def spends(curve: Floats) -> Floats:
        part = share_reaching(curve[: len(every)], share @ least, share @ most)
        solved = least + (most - least) * part
        tries = expected_tries(solved, accepts_wrong)[:, ks - 1]
        passes = np.cumsum(reaches * np.diff(solved, prepend=0), axis=1)[:, ks - 1]
        if isinstance(metric, Corrected):  # The costs are sorted by grade, not by the truth.
            passes = (1 - metric.false_fail) * passes + metric.false_pass * (tries - passes)
        return np.asarray(
            prices[:, 1:] * tries[row] + (prices[:, :1] - prices[:, 1:]) * passes[row]
        )

    used = prices[units.row_weight > 0]
    floor, ceiling = np.full(len(ks), used.min()), used.max() * reaches.cumsum()[ks - 1]
    # Where passes cost more than failures, more success can mean more spend.
    each = np.array([spends(curve) for curve in pass_at])
    lowest, highest = each.min(axis=0), each.max(axis=0)
    low = lower_end(units, lowest, np.minimum(floor, lowest.min(axis=0)))
    high = -lower_end(units, -highest, -np.maximum(ceiling, highest.max(axis=0)))

    def at_rates(rates: Floats) -> Floats:
        """The spend of each row's mean task, if its trials pass at this rate."""
        weights = np.bincount(row, units.row_weight).clip(1e-300)
        passing, failing = (np.bincount(row, units.row_weight * own) / weights for own in prices.T)
        one_try = passing[:, None] * rates + failing[:, None] * (1 - rates)
        tries = expected_tries(metric.chance(rates, every), accepts_wrong)
        return np.asarray(one_try * tries[:, ks - 1])

    value = units.mean(each[0])
    margins = np.array([value - low, high - value])
    below, above = allowance_for(margins, [sample.counts], at_rates, TAIL)
    ends = np.array([value, low - below, high + above]).clip(floor, ceiling)
    return Band(ends[0], ends.min(axis=0), ends.max(axis=0))


def spend_by_labels(
    spend: Band, graded: Floats, corrected: Band, accepts_wrong: float, ks: Ints
) -> Band:
    """Correct a spend as graded, whose `ks` begin at 1, given the two pass@k curves from k = 1.

    Labels say how many more or fewer tries are made, but not on which tasks. So each costs what a
    retry does on average. Their doubt adds to the spend's own in quadrature.
    """
    tries, *true = expected_tries(np.array([graded, *corrected]), accepts_wrong)[:, ks - 1]
    first = np.full(len(ks), spend.value[0])
    price = np.divide(spend.value - first, tries - 1, first, where=tries > 1 + 1e-9)
    value = spend.value + price * (true[0] - tries)
    return Band(
        value,
        (value - np.hypot(spend.value - spend.low, price * (true[0] - true[2]))).clip(spend.low[0]),
        value + np.hypot(spend.high - spend.value, price * (true[1] - true[0])),
    )


def pareto_frontier(spend: Floats, success: Floats) -> Bools:
    """Mark the options that no other matches in success for less, or beats for the same spend."""
    spend, success = spend.round(12), success.round(12)
    cheaper, better = spend[:, None] - spend, success - success[:, None]
    beaten = (cheaper >= 0) & (better >= 0) & (cheaper + better > 0)
    return np.asarray(~beaten.any(axis=1))
