from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy import stopped_runs
from passk.stats.counts import Counts
from passk.stats.curves import curve, measured_at
from passk.stats.metrics import METRICS, PASS_AT_K, PASS_HAT_K, AtLeast
from passk.stats.per_task import task_estimates
from passk.stats.stopping import FIXED_N, StoppingRule
from passk.stats.stopping_detection import needs_order, recognise, without_errors

RULES = {
    "until a pass, at most 5": (StoppingRule(passes=1), 5),
    "until a failure, at most 8": (StoppingRule(failures=1), 8),
    "until the third failure, at most 16": (StoppingRule(failures=3), 16),
    "best of three": (StoppingRule(2, 2), 3),
}


def every_path(rule, cap, rate):
    """Where each sequence of outcomes stops, and its chance."""
    for outcomes in product([0, 1], repeat=cap):
        passes = np.cumsum(outcomes)
        stops = (passes >= rule.passes) | (np.arange(1, cap + 1) - passes >= rule.failures)
        n = stops.argmax() + 1 if stops.any() else cap
        yield n, passes[n - 1], rate ** passes[-1] * (1 - rate) ** (cap - passes[-1])


@pytest.mark.parametrize("rule", [rule for rule, _ in RULES.values()] + [StoppingRule(4, 3)])
@pytest.mark.parametrize("metric", [*METRICS, AtLeast(2)])
def test_estimates_are_unbiased_where_measured_and_bound_the_truth_elsewhere(rule, metric):
    n, c, chance = map(np.array, zip(*every_path(rule, 7, 0.6), strict=True))
    ks = np.arange(2 if isinstance(metric, AtLeast) else 1, 10)
    truth = [
        sum(comb(k, j) * 0.6**j * 0.4 ** (k - j) for j in range(int(metric.needed(k)), k + 1))
        for k in ks
    ]
    least, most = (chance @ values for values in task_estimates(n, c, rule, ks, metric))
    assert (least <= np.add(truth, 1e-12)).all()
    assert (most >= np.subtract(truth, 1e-12)).all()
    exact = np.isclose(least, most, atol=1e-12)
    assert measured_at(Counts.of(n, c, 1, rule), ks, metric).tolist() == exact.tolist()


def test_a_task_stopped_by_its_third_failure_leaves_that_failure_out():
    least, _ = task_estimates(
        *np.array([[9], [6]]), StoppingRule(failures=3), np.array([4]), PASS_HAT_K
    )
    assert least[0, 0] == pytest.approx(comb(6, 4) / comb(8, 4))


@pytest.mark.parametrize("name", RULES)
def test_the_end_points_reveal_the_rule(name):
    rng = np.random.default_rng(0)
    assert stopped_runs.stopped_run(rng, rng.beta(3, 2, 60), name).stopping == RULES[name][0]


@pytest.mark.parametrize("failures", [2, 6, 12])
def test_any_number_of_failures_is_recognised(failures):
    rng = np.random.default_rng(0)
    passes = (rng.random((80, 40)) < rng.beta(2, 1, (80, 1))).cumsum(axis=1)
    n = ((np.arange(1, 41) - passes >= failures) | (np.arange(40) == 39)).argmax(axis=1) + 1
    assert recognise(n, passes[np.arange(80), n - 1]) == StoppingRule(failures=failures)


def test_with_no_rule_the_first_trials_count_and_with_no_order_there_is_only_a_range():
    rng = np.random.default_rng(0)
    run = stopped_runs.stopped_run(rng, np.full(3000, 0.7), "3 trials, and 10 after a failure")
    assert run.counts.max_n == 3
    assert curve(run.counts, 2).value == pytest.approx([0.49], abs=0.02)
    rule = recognise(run.n, run.passes)
    value, low, high = curve(Counts.of(run.n, run.passes, 1, rule), [2, 20])
    assert np.isnan(value).all()
    assert ((low <= [0.49, 0.7**20]) & (high >= [0.49, 0.7**20])).all()


@pytest.mark.parametrize("sizes", list(stopped_runs.UNEVEN)[:4])
def test_an_uneven_run_is_not_taken_for_a_rule(sizes):
    rng = np.random.default_rng(0)
    rows = [
        row
        for name in stopped_runs.POPULATIONS
        for row in stopped_runs.uneven(rng, 25, sizes, name, 50)
    ]
    assert np.mean([row["mistaken"] for row in rows]) <= 0.02


def test_a_few_crashed_tasks_in_a_strong_run_show_no_rule():
    n, c = np.array([8] * 97 + [2] * 3), np.array([8] * 80 + [7] * 12 + [5] * 5 + [0] * 3)
    assert recognise(n, c, np.array([2] * 93 + [1] * 4 + [0] * 3)) == FIXED_N


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("tasks", "flaky", "exact", "seen"),
    [(200, 30, True, True), (200, 30, False, False), (23, 20, True, False), (200, 10, True, False)],
)
def test_a_few_stops_show_a_rule_if_neither_chance_nor_difficulty_explains_them(
    tasks, flaky, exact, seen, mirrored
):
    # Three given tasks are the best of 200 one time in 1,313,400, and of 23 one time in 1,771.
    # One in 30 of the flaky tasks, with 4 passes in 10, should begin with three passes.
    failing = [0] * (tasks - flaky - 3)
    n, c = np.r_[3, 3, 3, [10] * (tasks - 3)], np.array([3, 3, 3] + [4] * flaky + failing)
    first = np.array([3, 3, 3] + [2, 2, 1, 1, 0] * (flaky // 5) + failing)
    first[3] += not exact
    if mirrored:
        c, first = n - c, 3 - first
    assert (recognise(n, c, first).irregular == "first trials") == seen


@pytest.mark.parametrize("tasks", [30, 200])
def test_reruns_of_a_weak_agent_keep_the_suites_interval_honest(tasks):
    rows = stopped_runs.rerun(np.random.default_rng(0), 200, (3, 3, 10), (0.5, 4), tasks)
    assert pd.DataFrame(rows).groupby("setting").covers.mean().min() >= 0.93


def test_reruns_that_difficulty_could_explain_keep_the_suites_interval_honest():
    rows = stopped_runs.rerun(np.random.default_rng(0), 600, (3, 3, 10), (0.6, 0.4), 30)
    assert pd.DataFrame(rows).groupby("setting").covers.mean().min() >= 0.95


def test_the_forecast_needs_no_correction_for_stopping():
    rng = np.random.default_rng(0)
    run = stopped_runs.stopped_run(rng, rng.beta(2, 2, 20_000), "until a pass, at most 5")
    truth = np.prod([(2 + j) / (4 + j) for j in range(3)]), 1 - 6 / (12 * 13)
    found = curve(run.counts, 3, PASS_HAT_K), curve(run.counts, 10, PASS_AT_K)
    assert [band.value[0] for band in found] == pytest.approx(truth, abs=0.015)


def graded_counts(rule, cap, error_rate, *, errors_count):
    """Graded trials, passes and errors of 2,000 tasks with a pass rate of 60%."""
    rng, rows = np.random.default_rng(5), []
    for _ in range(2000):
        passes = failures = errors = 0
        while (
            passes < rule.passes
            and (missed := failures + errors * errors_count) < rule.failures
            and passes + missed < cap
        ):
            if rng.random() < error_rate:
                errors += 1
            elif rng.random() < 0.6:
                passes += 1
            else:
                failures += 1
        rows.append((passes + failures, passes, errors))
    return np.array(rows).T


@pytest.mark.parametrize("rule", [StoppingRule(2, 2), StoppingRule(failures=2), StoppingRule()])
def test_a_rule_is_found_among_the_graded_trials_where_errors_were_run_again(rule):
    counts = graded_counts(rule, 6, 0.2, errors_count=False)
    assert without_errors(StoppingRule(irregular="first trials"), *counts) == rule


def test_many_errors_that_helped_to_stop_tasks_leave_the_order_unknown():
    rule = StoppingRule(failures=2)
    assert without_errors(rule, *graded_counts(rule, 6, 0.01, errors_count=True)) == rule
    many = graded_counts(rule, 6, 0.2, errors_count=True)
    assert without_errors(rule, *many).irregular == "unknown"


def test_an_interrupted_run_still_shows_its_rule():
    rng = np.random.default_rng(6)
    tries, cap = rng.geometric(rng.beta(2, 2, 80)), np.tile([1, 4], 40)
    assert recognise(np.minimum(tries, cap), 1 * (tries <= cap)) == StoppingRule(passes=1)


def test_stopping_early_keeps_a_suites_interval_honest_and_near_the_fixed_designs():
    rng = np.random.default_rng(7)
    rates, rule, covered, widths = rng.beta(3, 1, 100), StoppingRule(failures=4), [], []
    for _ in range(200):
        failed = (rng.random((100, 22)) > rates[:, None]).cumsum(axis=1)
        n = np.minimum((failed < 4).sum(axis=1) + 1, 22)
        counts = Counts.of(n, n - failed[np.arange(100), n - 1], stopping=rule)
        _, low, high = curve(counts, [6], scope="suite")
        covered.append(low <= np.mean(rates**6) <= high)
        widths.append(high - low)
    _, low, high = curve(Counts.of(20, rng.binomial(20, rates)), [6], scope="suite")
    assert np.mean(covered) >= 0.93
    assert np.mean(widths) < 1.3 * (high - low)


def test_a_rule_that_errors_blur_is_not_taken_for_a_clean_one():
    rule = StoppingRule(2, 2)
    assert without_errors(rule, *graded_counts(rule, 3, 0.2, errors_count=True)).irregular
    graded, c, errors = graded_counts(rule, 3, 0.2, errors_count=False)
    n = graded + errors
    assert needs_order(n, c)
