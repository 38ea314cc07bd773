"""The correction by reference labels, against theory and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import beta

from benchmarks.accuracy.labels import SETTINGS, USUAL, at_random, coverage, labelled_run
from passk.stats.curves import curve
from passk.stats.labels.allocation import split, variances
from passk.stats.labels.correction import Learned
from passk.stats.metrics import PASS_AT_K, PASS_HAT_K, AtLeast
from passk.stats.sample import TaskSample


def sample(n, c, labels):
    """`labels` maps tasks to (labelled passes, false ones, labelled failures, false ones)."""
    c, table = np.array(c), np.zeros((len(c), 5), int)
    for tasks, row in labels.items():
        table[tasks, :4] = row
    return TaskSample(ids=np.arange(len(c)).astype(object), n=np.full(len(c), n), c=c, labels=table)


RIGHT_PASS, FALSE_PASS, RIGHT_FAIL, FALSE_FAIL = (
    (1, 0, 0, 0),
    (1, 1, 0, 0),
    (0, 0, 1, 0),
    (0, 0, 1, 1),
)
ONCE_EACH = sample(
    1,
    [1] * 8000 + [0] * 2000,
    {
        range(45): RIGHT_PASS,
        range(45, 50): FALSE_PASS,
        range(8000, 8035): RIGHT_FAIL,
        range(8035, 8050): FALSE_FAIL,
    },
)


def test_one_attempt_is_the_law_of_total_probability():
    value, low, high = np.ravel(curve(ONCE_EACH.counts, 1, Learned(PASS_HAT_K)))
    assert value == pytest.approx(0.8 * 0.9 + 0.2 * 0.3)
    wrong = beta.rvs([5.5, 15.5], [45.5, 35.5], size=(200_000, 2), random_state=0)
    jeffreys = np.quantile(0.8 + wrong @ [-0.8, 0.2], [0.025, 0.975])
    assert [low, high] == pytest.approx(jeffreys, abs=0.006)


def test_the_two_rates_follow_from_bayes_rule():
    labels = ONCE_EACH.counts.labels
    assert labels.rate_ranges[0] == pytest.approx([0.08 / 0.22, 0.06 / 0.78])


def test_a_trial_with_no_grade_is_never_taken_for_a_false_failure():
    table = ONCE_EACH.labels.copy()
    table[9000:, 4] = 1
    value = curve(replace(ONCE_EACH, labels=table).counts, 1, Learned(PASS_HAT_K)).value
    assert value == pytest.approx(0.8 * 0.9 + 0.1 * 0.3)


def test_labels_count_as_much_as_their_tasks_do():
    weight = np.where(np.isin(np.arange(10_000), range(45, 50)), 0.0, 1.0)
    value = curve(replace(ONCE_EACH, weight=weight).counts, 1, Learned(PASS_HAT_K)).value
    assert value == pytest.approx((7995 + 2000 * 0.3) / 9995)


@pytest.mark.parametrize("metric", [PASS_HAT_K, PASS_AT_K, AtLeast(2)])
def test_labels_that_all_agree_keep_the_value_and_widen_the_range(metric):
    counts = sample(4, [0, 1, 2, 3, 4] * 40, {range(1, 200, 5): (1, 0, 1, 0)}).counts
    graded, corrected = (curve(counts, [2, 4], one) for one in (metric, Learned(metric)))
    assert corrected.value == pytest.approx(graded.value)
    assert (corrected.high - corrected.low > graded.high - graded.low).all()


@pytest.mark.parametrize(("wrong", "truth"), [(4, 0.6), (1, 0.3)])
def test_errors_that_depend_on_the_task_leave_the_truth_in_range(wrong, truth):
    """Of 1,000 tasks, 700 are graded 4 of 4, and 400 of those passes are false."""
    erring = range(400 // wrong)
    labels = {range(700): (4, 0, 0, 0), range(700, 1000): (0, 0, 4, 0), erring: (4, wrong, 0, 0)}
    counts = sample(4, [4] * 700 + [0] * 300, labels).counts
    _, low, high = np.ravel(curve(counts, 4, Learned(PASS_HAT_K)))
    assert low < truth < high < 0.7


def test_corrected_figures_keep_their_order_under_a_poor_grader():
    rng = np.random.default_rng(0)
    for _ in range(10):
        poor = replace(USUAL, n=4, grader=at_random(0.45, 0.3))
        counts = labelled_run(rng, rng.beta(1, 1, 60), poor)[0].counts
        every, some = (
            curve(counts, [1, 2, 3, 4], Learned(m)).value for m in (PASS_HAT_K, PASS_AT_K)
        )
        most = curve(counts, 4, Learned(AtLeast(3))).value[0]
        assert (np.diff([*every[::-1], *some]) > -1e-9).all()
        assert every[-1] - 1e-9 <= most <= some[-1] + 1e-9


def test_a_common_grade_with_no_label_leaves_only_a_range():
    counts = sample(1, [1] * 500 + [0] * 500, {range(100): RIGHT_PASS}).counts
    value, low, high = np.ravel(curve(counts, 1, Learned(PASS_HAT_K)))
    assert np.isnan(value)
    assert low < 0.5
    assert high > 0.99


@pytest.mark.parametrize(
    ("name", "widest"),
    [("100 random labels", 0.27), ("100 chosen labels", 0.22), ("Lenient on easy tasks", 0.33)],
)
def test_the_interval_holds_the_truth(name, widest):
    covered, width = coverage(SETTINGS[name], 120, seed=1)
    assert covered >= 0.9
    assert width < widest


def test_the_next_labels_favour_the_rarer_grade_and_fit_what_is_left():
    bare = replace(ONCE_EACH, labels=None)
    passes, failures = split(bare, 100)
    assert passes + failures == 100
    assert 20 < failures < 60
    assert split(sample(2, [2] * 99 + [1], {}), 100) == (99, 1)
    assert split(sample(2, [1, 2], {0: (1, 0, 0, 0)}), 100) == (2, 1)


def test_the_scarcest_kind_of_data_gives_most_of_the_width():
    def largest(counts):
        parts = variances(counts, 1, Learned(PASS_HAT_K), "population")
        return max(parts, key=parts.get)

    assert largest(ONCE_EACH.counts) == "labels"
    labels = {range(20): (100, 0, 0, 0), range(20, 40): (0, 0, 100, 0)}
    assert largest(sample(100, [100] * 20 + [0] * 20, labels).counts) == "tasks"
