from itertools import product
from math import comb

import numpy as np
import pytest

from benchmarks.accuracy import plans
from passk.stats.curves import curve
from passk.stats.metrics import PASS_HAT_K
from passk.stats.plan import power
from passk.stats.plan.pilot import Hypothesis, pilot
from passk.stats.plan.precision import relative_margin
from passk.stats.plan.search import smallest, smallest_below
from passk.stats.plan.simulation import tilted
from passk.stats.plan.stop_early import cheapest_rule, rule_table
from passk.stats.sample import TaskSample
from passk.stats.spread.population import Population

MODERATE = Population.from_beta(6, 4)


def sample(n, c):
    n, c = np.broadcast_arrays(n, c)
    return TaskSample(ids=np.arange(len(c)).astype(object), n=n, c=c)


def assumed(population, k):
    return pilot(Hypothesis.assuming(population, k, PASS_HAT_K, "population"), None)


@pytest.mark.parametrize(
    ("scope", "percents"), [("suite", [77, 40, 30, 20, 14]), ("population", [83, 51, 44, 37, 34])]
)
def test_margins_match_their_closed_forms(scope, percents):
    found = [relative_margin(MODERATE, 8, 100, n, PASS_HAT_K, scope) for n in (8, 16, 24, 48, 96)]
    assert [round(100 * margin) for margin in found] == percents


@pytest.mark.parametrize("answer", [1, 2, 37, 150, 1001])
def test_both_searches_find_the_first_size_that_is_enough(answer):
    expected = answer if answer <= 1000 else None
    assert smallest(lambda size: size >= answer, 1, 1000) == expected
    assert smallest_below(lambda size: size**-0.5, (answer - 0.5) ** -0.5, 1, 1000) == expected


@pytest.mark.parametrize(("floor", "tasks"), [(0.9, 36), (0.95, 72)])
def test_flawless_tasks_settle_a_floor_where_clopper_pearson_does(floor, tasks):
    found = power.size_to_settle(
        sample(4, [4] * 3), 4, floor, metric=PASS_HAT_K, scope="population"
    )
    assert found == (tasks, 4)


@pytest.mark.parametrize("scope", plans.SCOPES)
@pytest.mark.parametrize("floor", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("passes", [[4, 4, 3], [4, 0, 2], [4, 4, 4, 4, 1, 3]])
def test_the_same_results_at_the_size_that_would_settle_it_do(passes, floor, scope):
    tasks, trials = power.size_to_settle(
        sample(4, passes), 1, floor + 0.01, metric=PASS_HAT_K, scope=scope
    )
    copies = -(-tasks // len(passes))
    larger = sample(trials, np.round(np.tile(passes, copies) * trials / 4).astype(int))
    _, low, high = curve(larger.counts, 1, scope=scope)
    assert not low[0] <= floor + 0.01 <= high[0]


def test_a_target_at_the_true_value_is_never_settled():
    assert power.settle(assumed(MODERATE, 1), 0.6, (1, 3), fixed_tasks=False) is None


def test_ties_are_not_counted_as_wins():
    # The test needs six wins, and at one win in ten, 78 tasks give six 80% of the time.
    tasks, _ = power.detect(assumed(Population(0.5, 1), 4), 0.1, (6, 12))
    assert 75 <= tasks <= 88


def test_a_stopping_rule_has_the_variance_and_length_of_its_paths():
    rate, k, r, cap = 0.7, 2, 2, 6
    moments = np.zeros(3)
    for path in product([1, 0], repeat=cap):
        n = next((t for t in range(cap + 1) if path[:t].count(0) == r), cap)
        c = sum(path[:n])
        value = comb(c, k) / comb(n - (n - c == r), k) if c >= k else 0
        moments += rate ** sum(path) * (1 - rate) ** path.count(0) * np.array([value, value**2, n])
    variance, trials = rule_table(np.array([rate]), k, r, cap)
    assert moments[0] == pytest.approx(rate**k)
    assert (variance[r, cap], trials[r, cap]) == pytest.approx(moments[1:] - [rate ** (2 * k), 0])


def test_with_n_equal_to_k_the_first_failure_ends_a_task():
    assert cheapest_rule(np.array([0.3, 0.9]), 4, 4, fewest_failures=1, most_trials=4) == (1, 4)
    assert cheapest_rule(np.ones(2), 4, 12, fewest_failures=1, most_trials=12).trials == 4


@pytest.mark.parametrize("scope", plans.SCOPES)
@pytest.mark.parametrize("case", ["uneven", "families"])
def test_a_design_delivers_its_precision(case, scope):
    (row,) = plans.precision(np.random.default_rng(0), 30, case, scope, 2000)
    assert row["delivered"] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("case", "scope"), [("most tie", "population"), ("deep", "suite")])
def test_a_design_settles_its_target_four_times_in_five(case, scope):
    (row,) = plans.target(np.random.default_rng(0), 300, case, scope, -1)
    assert 0.75 <= row["delivered"] <= 0.93


def test_a_design_finds_its_difference_four_times_in_five():
    rows = plans.detection(np.random.default_rng(0), 120, "deep", "population", 0.15)
    assert [row["delivered"] for row in rows] == pytest.approx([0.83, 0.83], abs=0.09)


def test_equal_values_leave_the_shares_as_they_are():
    shares = np.full(1000, 1e-3) * (1 + 1e-13)
    assert tilted(shares, np.full(1000, 0.7)) == pytest.approx(shares)
