from itertools import product

import numpy as np
import pandas as pd
import pytest

import passk


def trials(**models):
    """Each model is a list of tasks, each its marks (P or F) and its cost per trial."""
    return pd.DataFrame(
        {"model": model, "task": task, "trial": i, "passed": mark == "P", "cost": cost}
        for model, tasks in models.items()
        for task, (marks, cost) in enumerate(tasks)
        for i, mark in enumerate(marks)
    )


def option(result, model, tries):
    return next(one for one in result.options if (one.model, one.tries) == (model, tries))


RUNS = trials(cheap=[("PFPF", 1)] * 20, dear=[("PPPF", 10)] * 20)


def test_a_cheap_model_with_retries_beats_a_dear_one_once():
    result = passk.cost(RUNS, k=2)
    twice = option(result, "cheap", 2)  # One of the six pairs of trials has no pass.
    assert (twice.success.value, twice.spend, twice.cost_per_success) == pytest.approx(
        (5 / 6, 1.5, 1.8)
    )
    assert [(one.model, one.tries) for one in result.options if not one.on_frontier] == [
        ("dear", 1)
    ]
    assert result.answer.startswith("cheap with up to 2 tries")


def test_a_checker_that_accepts_wrong_answers_ends_the_tries_early():
    twice = option(passk.cost(RUNS, k=2, checker_false_pass=0.4), "cheap", 2)
    assert (twice.success.value, twice.spend) == pytest.approx((1 / 2 + 0.6 / 3, 1 + 0.6 / 2))


def test_retries_fall_on_the_tasks_that_fail_at_their_own_cost():
    result = passk.cost(trials(a=[("PPPP", 1), ("FFFF", 9)]), k=3)
    assert option(result, "a", 3).spend == pytest.approx((1 + 3 * 9) / 2)


def test_tries_past_those_run_are_model_based():
    bases = [one.basis for one in passk.cost(RUNS, k=5).options if one.model == "cheap"]
    assert bases == ["measured"] * 4 + ["model"]


def test_prices_stand_in_for_logged_costs():
    bare = RUNS.drop(columns="cost")
    with pytest.raises(passk.PasskError, match="no cost"):
        passk.cost(bare)
    result = passk.cost(bare, prices={"dear": 3})
    assert (option(result, "dear", 1).spend, result.unpriced) == (3, ("cheap",))
    with pytest.raises(passk.PasskError, match='Did you mean "dear"'):
        passk.cost(bare, prices={"deer": 3})


def test_a_ranking_shows_cost_where_it_is_known():
    assert [entry.cost_per_trial for entry in passk.rank(RUNS, k=1).entries] == [10, 1]
    assert "Cost" not in str(passk.rank(RUNS.drop(columns="cost"), k=1))


def by_outcome(tasks, costs):
    """Each task is its marks, and each mark has its cost. E is an error."""
    outcomes = {"P": "pass", "F": "fail", "E": "error"}
    return pd.DataFrame(
        {"model": "a", "task": task, "trial": i, "outcome": outcomes[mark], "cost": costs[mark]}
        for task, marks in enumerate(tasks)
        for i, mark in enumerate(marks)
    )


COSTS = {"P": 1, "F": 10, "E": 4}
COIN = ["".join(marks) for marks in product("PF", repeat=4)]
"""Every run of four trials at a pass rate of a half, so a mean over them is an expectation."""


@pytest.mark.parametrize("accepts_wrong", [0, 0.4])
@pytest.mark.parametrize("tasks", [COIN, [marks[: marks.find("P") + 1 or 4] for marks in COIN] * 5])
def test_spend_is_unbiased_when_failures_cost_more(tasks, accepts_wrong):
    result = passk.cost(by_outcome(tasks, COSTS), k=4, checker_false_pass=accepts_wrong)
    expected = [5.5 * sum(((1 - accepts_wrong) / 2) ** j for j in range(k)) for k in (1, 2, 3, 4)]
    assert [one.spend for one in result.options] == pytest.approx(expected)


def test_spend_is_unbiased_under_a_grader_that_errs():
    result = passk.cost(by_outcome(COIN, COSTS), k=3, false_pass=0.2)  # 3 in 8 really pass.
    assert option(result, "a", 3).spend == pytest.approx(5.5 * (1 + 5 / 8 + (5 / 8) ** 2))


@pytest.mark.parametrize(("errors", "spend"), [("fail", 5), ("exclude", 5.5)])
def test_errors_are_charged_where_they_count_as_failures(errors, spend):
    result = passk.cost(passk.load(by_outcome(["PFE"] * 5, COSTS), errors=errors), k=1)
    assert result.options[0].spend == pytest.approx(spend)


def test_passes_may_be_free_or_have_no_logged_cost():
    for cost, spend in [(0, 7.5), (None, 15)]:
        result = passk.cost(by_outcome(COIN, COSTS | {"P": cost}), k=2)
        assert option(result, "a", 2).spend == pytest.approx(spend)


def test_pooled_benchmarks_keep_the_costs_of_passes_and_failures():
    both = pd.concat([by_outcome(COIN, COSTS).assign(benchmark=name) for name in "xy"])
    assert option(passk.cost(both, k=2), "a", 2).spend == pytest.approx(8.25)


def test_saved_runs_keep_the_costs_of_passes_and_failures(tmp_path):
    passk.save(by_outcome(COIN, COSTS), tmp_path)
    assert option(passk.cost(tmp_path, k=2), "a", 2).spend == pytest.approx(8.25)


def test_the_interval_of_spend_is_clopper_pearsons_on_the_share_of_tasks_that_retry():
    result = passk.cost(trials(a=[("PP", 9), ("FF", 9)] * 5), k=2, prices={"a": 1})
    once, twice = result.to_dict()["options"]
    assert (once["spend_low"], once["spend_high"]) == (1, 1)
    assert (twice["spend_low"], twice["spend_high"]) == pytest.approx((1.1871, 1.8129), abs=1e-4)
    assert "1.5 (1.19 to 1.81)" in str(result)


@pytest.mark.parametrize("every", [1, 8])
def test_labels_correct_the_tries_that_are_paid_for(every):
    rng = np.random.default_rng(0)
    rates = rng.beta(6, 4, (1000, 1))
    good = rng.random((1000, 4)) < rates
    task, trial = np.indices(good.shape).reshape(2, -1)
    passed = good | (rng.random(good.shape) < 0.3)
    human = np.where(rng.random(good.size) < 1 / every, np.where(good, "pass", "fail").ravel(), "")
    rows = pd.DataFrame({"task": task, "trial": trial, "passed": passed.ravel(), "human": human})
    result = passk.cost(passk.load(rows.assign(cost=2), label_column="human"), k=3)
    once, _, thrice = result.options
    truth = 2 * (1 + 0.4 + 0.4 * 5 / 11)  # The Beta's first two moments of failing.
    assert (once.spend, once.spend_low, once.spend_high) == pytest.approx((2, 2, 2))
    assert thrice.spend == pytest.approx(truth, rel=0.04)
    assert truth * 0.85 < thrice.spend_low < truth < thrice.spend_high < truth * 1.15
