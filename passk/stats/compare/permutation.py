"""Permutation tests of paired differences. Several columns are tested all at once."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from passk.stats.arrays import Floats, Ints, distinct_rows
from passk.stats.compare.pairs import Pairs
from passk.stats.metrics import Metric
from passk.stats.spread.population import log_choose

LEVEL = 0.05
DRAWS = 9999
_SEED = 0
_RESOLVED = 10
_PERMUTED_TASKS = 192
"""The most influential tasks are permuted one by one. The sum of any others is taken as normal."""
_MOST_KINDS, _MOST_SPLITS = 500, 33


class Test(NamedTuple):
    p_values: Floats
    """One for each column, adjusted for all the columns."""
    critical: float
    """The size that the largest standardised statistic passes by chance 5% of the time."""


def sign_flip(differences: Floats, multiplicity: Ints) -> Test:
    """Would chance give these sums, if each task were as likely to favour either run?"""
    spread = _standard_deviation(multiplicity @ differences**2)
    standard = differences / spread
    # Each row's largest entry is made positive, so that swapping the runs changes no draw.
    largest = standard[np.arange(len(standard)), np.abs(standard).argmax(axis=1)]
    standard *= np.sign(largest)[:, None]
    order = np.lexsort((standard.sum(axis=1), -(standard**2).max(axis=1)))
    standard, (chosen, rest) = standard[order], _most_influential(multiplicity[order])
    flipped = _signs()[:, : len(chosen)] @ standard[chosen].astype(np.float32)
    null = flipped + _normal_sum(standard, rest, DRAWS, np.random.default_rng(_SEED + 1))
    return _max_statistic_test(null, multiplicity @ differences / spread)


def resplit(pairs: Pairs, ks: Ints, metrics: tuple[Metric, ...]) -> Test:
    """Would chance give these sums, if each task's trials were shuffled between the runs?

    With different n, one model's differences from itself are skewed, and flipping signs alone
    finds them too often. Shuffling is exact for any fixed n. A task counts only at the k that
    both of its sides measure.
    """
    kinds, index = task_kinds(pairs)
    multiplicity = np.bincount(index, pairs.multiplicity).astype(np.int64)
    if len(kinds) > _MOST_KINDS:  # Neighbouring kinds stand in for each other.
        group = np.arange(len(kinds)) * _MOST_KINDS // len(kinds)
        kinds = kinds[np.lexsort((multiplicity, group))[np.bincount(group).cumsum() - 1]]
        multiplicity = np.bincount(group, multiplicity).astype(np.int64)

    chances, outcomes = splits(kinds, ks, metrics)
    variance = np.einsum("gm,gmk->gk", chances, outcomes**2)
    spread = _standard_deviation(multiplicity @ variance)
    order = np.argsort(-(variance / spread**2).max(axis=1), kind="stable")
    chances, outcomes = chances[order], outcomes[order] / spread
    chosen, rest = _most_influential(multiplicity[order])

    rng, draws = np.random.default_rng(_SEED), DRAWS // 3
    flat = outcomes.reshape(-1, outcomes.shape[-1])
    null = _normal_sum(flat, (rest[:, None] * chances).ravel(), draws, rng)
    for kind in chosen:
        null += outcomes[kind, rng.choice(chances.shape[1], draws, p=chances[kind])]
    observed = gaps(pairs.n_a, pairs.c_a, pairs.n_b, pairs.c_b, ks, metrics)
    return _max_statistic_test(null, pairs.multiplicity @ observed / spread)


@cache
def _signs() -> NDArray[np.float32]:
    rng = np.random.default_rng(_SEED)
    return rng.choice(np.array([-1, 1], np.float32), (DRAWS, _PERMUTED_TASKS))


def task_kinds(pairs: Pairs) -> tuple[Ints, Ints]:
    """The kinds of task that `splits` takes, and the kind of each row of the pairs.

    A kind has the smaller n, the larger n, all the passes, and -1 if the smaller n is B's.
    """
    few, many = np.sort([pairs.n_a, pairs.n_b], axis=0)
    side = np.where(pairs.n_a <= pairs.n_b, 1, -1)
    return distinct_rows(np.column_stack([few, many, pairs.c_a + pairs.c_b, side]))


def splits(kinds: Ints, ks: Ints, metrics: tuple[Metric, ...]) -> tuple[Floats, Floats]:
    """The hypergeometric ways to split a task's passes: their chances, and their differences."""
    few, many, passes, side = (column[:, None] for column in kinds.T)
    share = passes / (few + many)
    reach = 8 * np.sqrt(few * share * (1 - share)) + 4
    least = np.maximum(np.maximum(passes - many, 0), few * share - reach).astype(np.int64)
    most = np.minimum(np.minimum(passes, few), few * share + reach).astype(np.int64)
    points = min(int((most - least).max()) + 1, _MOST_SPLITS)
    wanted = least + np.arange(points) * ((most - least) // points + 1)
    dealt = np.minimum(wanted, most)
    log = log_choose(few, dealt) + log_choose(many, passes - dealt)
    chances = np.exp(log - log.max(axis=1, keepdims=True)) * (wanted <= most)
    chances /= chances.sum(axis=1, keepdims=True)
    outcomes = gaps(few, dealt, many, passes - dealt, ks, metrics)
    outcomes -= np.einsum("gm,gmk->gk", chances, outcomes)[:, None]
    return chances, side[..., None] * outcomes


def gaps(
    n_a: Ints, c_a: Ints, n_b: Ints, c_b: Ints, ks: Ints, metrics: tuple[Metric, ...]
) -> Floats:
    """B's estimates minus A's, with a new last axis that runs over each metric's ks."""
    n, c = np.array(np.broadcast_arrays(n_a, n_b, c_a, c_b)).reshape(2, 2, *c_a.shape)
    rows, index = distinct_rows(np.column_stack([n.ravel(), c.ravel()]))
    table = np.hstack([metric.estimate(rows[:, :1], rows[:, 1:], ks) for metric in metrics])
    before, after = table[index].reshape(*n.shape, -1)
    return np.asarray(np.nan_to_num(after - before))


def _standard_deviation(variance: Floats) -> Floats:
    return np.sqrt(np.where(variance > 0, variance, 1))


def _most_influential(multiplicity: Ints) -> tuple[Ints, Ints]:
    """From rows in order of influence: a row for each permuted task, and the tasks left over."""
    taken = np.diff(np.minimum(multiplicity.cumsum(), _PERMUTED_TASKS), prepend=0)
    return np.repeat(np.arange(len(multiplicity)), taken), multiplicity - taken


def _normal_sum(
    rows: Floats, multiplicity: Ints | Floats, draws: int, rng: np.random.Generator
) -> Floats:
    sizes, axes = np.linalg.eigh((rows.T * multiplicity) @ rows)
    root = (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T
    return np.asarray(rng.standard_normal((draws, len(sizes)), np.float32) @ root)


def _max_statistic_test(null: Floats, observed: Floats) -> Test:
    largest = np.sort(np.abs(null).max(axis=1))
    as_large = len(largest) - np.searchsorted(largest, np.abs(observed) - 1e-5)
    drawn = (as_large + 1) / (len(largest) + 1)
    # Past what the draws resolve, the normal limit takes over. It errs on the safe side there.
    normal = np.minimum(2 * len(observed) * ndtr(-np.abs(observed)), drawn)
    return Test(
        np.where(as_large < _RESOLVED, normal, drawn), float(np.quantile(largest, 1 - LEVEL))
    )
