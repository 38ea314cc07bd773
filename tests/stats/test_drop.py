"""The test for a drop on these exact tasks, and the search for stray batches."""

import numpy as np
import pytest
from scipy import stats

from passk.stats.batches.strays import skipped_trials, stray_batches
from passk.stats.compare.drop import drop_is_proven
from passk.stats.metrics import PASS_HAT_K
from passk.stats.sample import TaskSample


def sample(n, c):
    n, c = np.broadcast_arrays(n, c)
    return TaskSample(ids=np.arange(len(c)).astype(object), n=n, c=c)


def share_proven(rng, draws, change, n=(4, 4), tasks=200):
    def proven():
        rates = rng.beta(4, 1, tasks)
        sides = (
            sample(m, rng.binomial(m, p)) for m, p in zip(n, (rates, change(rates)), strict=True)
        )
        return drop_is_proven(*sides, 4, PASS_HAT_K)

    return np.mean([proven() for _ in range(draws)])


@pytest.mark.parametrize("n", [10, 60, 5000])
def test_one_task_agrees_with_fishers_test(n):
    for c in np.linspace(0, 0.8 * n, 40).astype(int):
        before = int(0.8 * n)
        exact = stats.fisher_exact([[c, n - c], [before, n - before]], alternative="less").pvalue
        proven = drop_is_proven(sample(n, [before]), sample(n, [c]), 1, PASS_HAT_K)
        assert proven if exact <= 0.02 else not proven or exact < 0.05


@pytest.mark.parametrize(("n", "tasks"), [((4, 4), 200), ((28, 4), 200), ((4, 28), 10)])
def test_an_unchanged_agent_is_seldom_accused(n, tasks):
    share = share_proven(np.random.default_rng(0), 400, lambda rates: rates, n, tasks)
    assert share <= stats.binom.ppf(0.99, 400, 0.035) / 400


def test_an_even_drop_of_ten_points_is_mostly_proven():
    # Beta(4, 1) has a pass^4 of one half.
    share = share_proven(np.random.default_rng(0), 200, lambda rates: rates * 0.8**0.25)
    assert share >= stats.binom.ppf(0.01, 200, 0.7) / 200


@pytest.mark.parametrize(
    ("batches", "tasks", "rate"), [(2, 30, 0.5), (4, 200, 0.8), (60, 20, 0.995)]
)
def test_batches_that_are_alike_are_not_called_stray(batches, tasks, rate):
    draws = np.random.default_rng(0).random((300, batches, tasks)) < rate
    assert sum(stray_batches(passed, ~passed).any() for passed in draws) <= 2


def test_an_outage_is_the_stray_batch():
    passed = np.random.default_rng(0).random((5, 100)) < np.c_[[0.8, 0.8, 0.3, 0.8, 0.8]]
    assert stray_batches(passed, ~passed).tolist() == [False, False, True, False, False]


def test_only_a_gap_is_a_skipped_trial():
    tried = np.ones((4, 6), bool)
    tried[1, 0] = tried[3, 1] = False
    assert skipped_trials(tried).tolist() == [1, 0, 0, 0, 0, 0]
