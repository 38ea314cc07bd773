import csv
import io
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import passk
from passk.api.selecting import with_runs
from passk.cli import app
from passk.model.weighting import Weighting
from passk.stats.stopping import StoppingRule
from tests.support import AIRLINE, write_counts

RAGGED = np.repeat([12, 2], [60, 40])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "results.csv"


@pytest.fixture
def airline(file):
    return passk.load(write_counts(file, a=(4, AIRLINE)))


def changed(data, **fields):
    return with_runs(data, replace(data.runs[0], **fields))


def rows(plan):
    return list(csv.DictReader(io.StringIO(plan.schedule.to_csv())))


def added(plan):
    return sum(int(row["trials"]) for row in rows(plan))


def beta_run(file, n, shape=(0.9, 0.5), tasks=100):
    rng = np.random.default_rng(0)
    return write_counts(file, a=(n, rng.binomial(n, rng.beta(*shape, tasks))))


def test_a_plan_gives_the_closed_form_margins():
    plan = passk.plan(k=8, beta=(6, 4))
    assert (plan.recommended_trials, plan.tasks, plan.better_purchase) == (24, 100, "tasks")
    margins = plan.relative_margin.same_tasks, plan.relative_margin.new_tasks
    assert margins == pytest.approx((0.30, 0.44), abs=0.005)
    assert "not enough" in passk.plan(k=20, beta=(6, 4)).advice


def test_a_plan_starts_from_the_displayed_estimate(airline):
    plan = passk.plan(airline, k=4, budget=2000)
    assert plan.pass_hat_k == pytest.approx(0.2)
    assert plan.options()[0].interval == passk.summary(airline, k=4).runs[0].at(4).pass_hat_k
    assert plan.purchases[0].without_new_tasks.trials == 44


@pytest.mark.parametrize("options", [{}, {"scope": "suite"}, {"new_tasks": False}])
@pytest.mark.parametrize("budget", [81, 333, 2000])
def test_a_design_counts_each_tasks_own_trials_and_keeps_to_the_budget(file, budget, options):
    plan = passk.plan(beta_run(file, RAGGED), k=4, budget=budget, **options)
    best = plan.purchases[0].best
    by_hand = np.maximum(best.trials - RAGGED, 0).sum() + (best.tasks - 100) * best.trials
    assert 0 < added(plan) == best.cost == by_hand <= budget
    if options == {"new_tasks": False}:  # What is left would buy next to nothing.
        assert plan.purchases[0].without_new_tasks.width >= 0.95 * best.width
    else:
        assert added(plan) > budget - 100


def test_planned_tasks_that_never_ran_are_counted(file):
    data = passk.load(write_counts(file, a=([4] * 50, AIRLINE)))
    graded = np.r_[0, data.runs[0].graded[1:]]
    data = changed(
        data, graded=graded, passes=data.runs[0].passes * (graded > 0), unstarted_tasks=2
    )
    plan = passk.plan(data, k=4, trials=12, task_cost=1000)
    trials = {row["task_id"]: int(row["trials"]) for row in rows(plan)}
    assert (trials["t0"], trials["t1"], trials["unstarted-2"]) == (12, 8, 12)
    assert plan.recommendation.best.cost == 52 * 12 - 49 * 4


def test_new_tasks_on_a_deep_run_get_their_own_n(file):
    plan = passk.plan(beta_run(file, 1100), k=4, budget=2000)
    best, today = plan.purchases[0].best, plan.assumptions.today
    assert best.trials <= 12
    assert best.width < 0.65 * (today.high - today.low)
    assert [row["task_id"] for row in rows(plan)[:2]] == ["new-1", "new-2"]


@pytest.mark.parametrize(
    "goal", [{}, {"budget": 2000}, {"precision": 0.1}, {"target": 0.55}, {"detect": 0.03}]
)
def test_no_goal_buys_more_trials_of_a_deep_run_and_each_says_what_would_help(file, goal):
    plan = passk.plan(beta_run(file, 1100, tasks=30), k=4, new_tasks=False, **goal)
    assert plan.schedule is None or not rows(plan)
    assert "What would help instead" in plan.recommendation.caveat


@pytest.mark.parametrize("options", [{}, {"scope": "suite"}, {"new_tasks": False}])
def test_past_some_point_a_larger_budget_is_not_spent(airline, options):
    less, more = (passk.plan(airline, k=4, budget=b, **options) for b in (1e8, 1e10))
    assert added(more) < 1e6
    assert added(more) == pytest.approx(added(less), rel=0.5)


def test_a_budget_is_a_ceiling_for_the_other_goals(airline):
    needed = added(passk.plan(airline, k=4, precision=0.3))
    assert added(passk.plan(airline, k=4, precision=0.3, budget=10 * needed)) == needed
    short = passk.plan(airline, k=4, precision=0.3, budget=needed / 2)
    assert short.schedule is None
    assert short.purchases[1].best.cost <= needed / 2
    assert "more than the budget" in short.purchases[0].caveat


@pytest.mark.parametrize("goal", [{"budget": 2000}, {"precision": 0.4}, {"target": 0.12}])
@pytest.mark.parametrize("size", [{"tasks": 150}, {"trials": 9}, {"tasks": 150, "trials": 9}])
def test_tasks_and_trials_bind(airline, goal, size):
    best = passk.plan(airline, k=4, **goal, **size).recommendation.best
    assert {name: getattr(best, name) for name in size} == size


def test_a_goal_that_is_met_leaves_the_budget_unspent(airline):
    plan = passk.plan(airline, k=4, target=0.9, budget=300)
    assert (added(plan), plan.purchases) == (0, ())
    both = passk.plan(airline, k=4, target=0.9, detect=0.1)
    assert both.sizings[1].answer.startswith("If you would rather detect")


def test_a_budget_must_cover_both_models_of_a_comparison(airline):
    (sizing,) = passk.plan(airline, k=4, detect=0.05).sizings
    total = 2 * sizing.tasks * sizing.trials - 50 * 4
    assert f"For both models, that takes {total:,} trials" in sizing.caveat
    assert passk.plan(airline, k=4, detect=0.05, budget=total).schedule
    short = passk.plan(airline, k=4, detect=0.05, budget=total - 1)
    assert "too small to detect a 5-point lead" in short.answer
    assert short.purchases[0].answer.startswith("If you would rather spend")


@pytest.mark.parametrize("goal", [{}, {"target": 0.6}, {"budget": 500}, {"precision": 0.2}])
def test_errored_trials_that_could_change_the_answer_are_run_first(file, goal):
    data = passk.load(write_counts(file, a=(6, [6] * 40)))
    errors = 6 * (np.arange(40) < 15)
    data = changed(data, graded=6 - errors, passes=6 - errors, errors=errors)
    plan = passk.plan(data, k=4, **goal)
    assert plan.answer.startswith("Run the 90 errored trials again")
    assert [(row["task_id"], row["trials"]) for row in rows(plan)] == [
        (task, "6") for task in data.runs[0].task_ids[:15]
    ]
    assert passk.plan(data, k=4, target=0.1).answer.startswith("Run nothing more")


def test_a_stray_error_does_not_change_the_plan(airline):
    (run,) = airline.runs
    errors = 1 * (np.arange(50) == run.passes.argmin())
    assert "errored" not in passk.plan(changed(airline, errors=errors), k=2).answer


@pytest.mark.parametrize("options", [{"task_cost": 20}, {"task_cost": 5000}, {"new_tasks": False}])
def test_a_larger_budgets_plan_is_kept_by_a_smaller_one_that_covers_it(file, options):
    data, budgets = passk.load(beta_run(file, 8, (2, 0.6), 50)), (200, 280, 400, 1500, 4000)
    best = {b: passk.plan(data, k=4, budget=b, **options).recommendation.best for b in budgets}
    assert all(best[a] == best[b] for a in budgets for b in budgets if best[b].cost <= a < b)


@pytest.mark.parametrize("tasks", [30, 80])
def test_other_tasks_and_no_new_tasks_contradict(airline, tasks):
    with pytest.raises(passk.PasskError, match="no new tasks"):
        passk.plan(airline, k=4, tasks=tasks, new_tasks=False)


def test_a_cost_in_trials_worth_also_gives_the_trials(airline):
    plan = passk.plan(airline, k=4, tasks=60, trials=4, task_cost=5)
    assert "40 trials (90 trials' worth in all)" in plan.answer


@pytest.mark.parametrize("n", [6, 8, 10])
def test_a_step_is_not_trimmed_until_it_gains_nothing(file, n):
    plan = passk.plan(beta_run(file, n, (2, 0.6), 50), k=4, new_tasks=False)
    best, today = plan.recommendation.best, plan.assumptions.today
    assert not best.added_trials or best.width <= 0.95 * (today.high - today.low)


def test_a_run_with_no_repeats_is_promised_only_a_width(file):
    plan = passk.plan(write_counts(file, a=(1, [1] * 77 + [0] * 23)), k=4)
    assert "points in width (model-based)" in plan.answer


def test_a_plan_that_drops_the_loaded_tasks_says_so(airline):
    assert "Set aside your 50 tasks" in passk.plan(airline, k=4, budget=900, tasks=30).answer


@pytest.mark.parametrize("passes", [95, 60])
def test_a_run_with_no_repeats_is_planned_from_its_pass_rate(file, passes):
    plan = passk.plan(write_counts(file, a=(1, [1] * passes + [0] * (100 - passes))), k=4)
    best, rate = plan.recommendation.best, passes / 100
    assert (best.tasks, 4 <= best.trials <= 12) == (100, True)
    assert plan.assumptions.values[::2] == pytest.approx([rate**4, rate])
    assert rate**4 - 0.1 < best.low < rate**4 < rate < best.high < rate + 0.11


def test_a_small_run_gets_a_batch_and_looks_that_the_gate_agrees_with(file):
    plan = passk.plan(write_counts(file, a=(4, [4] * 8 + [3, 2])), k=4, target=0.85)
    (sizing,) = plan.sizings
    assert (added(plan), sizing.tasks > 300) == (80, True)
    assert 30 * 2 ** (sizing.looks - 2) >= sizing.tasks
    assert f"--looks {sizing.looks}" in plan.answer

    write_counts(file, a=(4, [4] * 80))  # Enough for one look, and not for eight.
    for looks, verdict in (1, "met"), (8, "inconclusive"):
        assert passk.gate(file, k=4, floor=0.95, looks=looks).verdict == verdict
    assert added(passk.plan(file, k=4, target=0.95)) == 0
    tasks = passk.plan(file, k=4, target=0.95, looks=8).recommendation.best.tasks
    assert tasks == np.ceil(np.log(0.025 / 8) / np.log(0.95))


def test_the_saving_of_stopping_early_is_a_share_of_the_whole_cost():
    plan = passk.plan(k=8, beta=(1, 1), tasks=100, trials=8, task_cost=10)
    stop = plan.early_stopping
    # With uniform rates, a task reaches its t-th trial with chance 1 / t.
    cost = 100 * (10 + sum(1 / t for t in range(1, 9)))
    assert (stop.cost, stop.saving) == pytest.approx((cost, 1 - cost / 1800), rel=0.02)


@pytest.mark.parametrize("goal", [{}, {"budget": 900}, {"target": 0.12}, {"detect": 0.05}])
def test_every_goal_says_when_it_takes_new_tasks_to_be_free(airline, goal):
    assert "cost nothing" in passk.plan(airline, k=4, **goal).recommendation.caveat


def test_a_budget_that_is_too_small_is_told_what_would_do(airline):
    data = changed(airline, cost=np.linspace(0.01, 0.03, 50))
    plan = passk.plan(data, k=6, budget=5)
    assert plan.purchases[0].best is None
    assert all(said in str(plan).replace("\n", " ") for said in ("5 trials", "100 trials", "$0.02"))
    priced = passk.plan(data, k=6, budget=5, trial_cost="logged", scope="suite")
    assert (priced.purchases[0].best.trials, added(priced)) == (9, 250)
    assert "$5.00" in priced.answer
    with pytest.raises(passk.PasskError, match="log no cost"):
        passk.plan(airline, k=4, trial_cost="logged")


def test_a_suite_has_the_tasks_that_were_asked_for(file):
    for data in (None, beta_run(file, 4)):
        plan = passk.plan(data, k=4, beta=(6, 4), tasks=50, budget=2000, scope="suite")
        assert (plan.purchases[0].best.tasks, plan.purchases[0].best.trials) == (50, 40)


def test_trials_that_would_barely_narrow_the_interval_are_not_recommended(file):
    plan = passk.plan(beta_run(file, 5, shape=(0.1, 0.2)), k=4)
    best, rule = plan.recommendation.best, plan.rule_of_thumb
    assert best.cost < rule.cost
    assert best.width < rule.width


def test_a_flawless_run_gets_the_fewest_trials_that_show_its_target(file):
    plan = passk.plan(write_counts(file, a=(4, [4] * 50)), k=4, target=0.95)
    assert plan.relative_margin.new_tasks is None
    assert (plan.sizings[0].tasks, plan.sizings[0].trials, added(plan)) == (72, 4, 22 * 4)
    assert added(passk.plan(file, k=4, target=0.5)) == 0


def test_families_and_uneven_weights_need_more_tasks(airline):
    def tasks(data):
        return passk.plan(data, k=4, precision=0.25, task_cost=1000).purchases[0].best.tasks

    order = np.argsort(np.argsort(airline.runs[0].passes, kind="stable"))
    alike = changed(airline, families=(order // 5).astype(str).astype(object))
    weighted = changed(airline, weighting=Weighting.by(np.where(order % 5, 1.0, 10.0)))
    assert tasks(alike) > 3 * tasks(airline)
    assert tasks(weighted) > 1.8 * tasks(airline)


@pytest.mark.parametrize("scope", ["population", "suite"])
def test_a_huge_k_is_answered(scope):
    goals = {"budget": 1e9, "precision": 0.2, "target": 0.5, "detect": 0.1}
    plan = passk.plan(k=10**6, beta=(6, 4), scope=scope, **goals)
    spent = passk.plan(k=10**6, beta=(6, 4), scope=scope, budget=1e9)
    assert spent.purchases[0].best.trials >= 10**6
    assert "No practical" in plan.purchases[0].answer


@pytest.mark.parametrize("metric", ["pass_hat_k", "pass_at_k"])
def test_the_stop_early_loop_saves_what_it_promised_and_is_read_back(metric):
    rng = np.random.default_rng(1)
    rates = {f"t{i}": rate for i, rate in enumerate(rng.beta(0.7, 0.7, 300))}
    results = []

    def run(tasks):
        results.extend((t, len(results), bool(rng.random() < rates[t])) for t in tasks)
        return pd.DataFrame(results, columns=["task_id", "trial", "passed"])

    frame = run([*rates] * 4)
    plan = passk.plan(frame, k=6, trials=18, metric=metric, stop_early=True)
    stop = plan.early_stopping
    limits = {name: getattr(stop, name) for name in ("stop_after_failures", "stop_after_passes")}
    todo = passk.next_tasks(frame, rates, trials=stop.most_trials, **limits)
    assert sorted(todo) == sorted(row["task_id"] for row in rows(plan))
    while todo:
        frame = run(todo)
        todo = passk.next_tasks(frame, rates, trials=stop.most_trials, **limits)

    assert len(frame) - 1200 == pytest.approx(stop.added_trials, rel=0.1)
    assert stop.saving > 0.3
    data = passk.load(frame)
    assert data.runs[0].stopping == StoppingRule(
        stop.stop_after_passes or np.inf, stop.stop_after_failures or np.inf
    )
    got = getattr(passk.summary(data, k=6).runs[0].at(6), metric)
    assert got.basis == "measured"
    assert got.high - got.low == pytest.approx(plan.recommendation.best.width, rel=0.12)


def test_stopping_early_cannot_exceed_a_budget(airline):
    plan = passk.plan(airline, k=8, budget=1500, new_tasks=False, stop_early=True)
    assert plan.early_stopping.cost < added(plan) <= plan.early_stopping.most_cost <= 1500


def test_the_harness_lines_quote_ids_and_group_tasks_by_their_trials(file):
    data = passk.load(write_counts(file, a=([4, 4, 2, 12], [4, 1, 2, 3])))
    ids = np.array(["a", "b; rm x", "c", "d"], object)
    plan = passk.plan(changed(data, task_ids=ids, formats=("Terminal-Bench",)), k=4, trials=12)
    assert [shlex.split(line)[2:] for line in plan.schedule.harness()[1].split("\n")] == [
        ["--n-attempts", "8", "--task-id", "a", "--task-id", "b; rm x"],
        ["--n-attempts", "10", "--task-id", "c"],
    ]


def test_the_command_writes_the_schedule_and_spares_its_input(airline, file):
    def plan(output):
        words = ["plan", str(file), "--k", "4", "--trials", "6", "--output", str(output)]
        return CliRunner().invoke(app, words).exit_code

    before, output = file.read_bytes(), file.with_name("next.csv")
    assert (plan(file), plan(file.parent), plan(output)) == (2, 2, 0)
    assert file.read_bytes() == before
    assert output.read_text().startswith("task_id,trials,stop_after_failures\nt0,2,\n")


def test_an_unfinished_real_run_keeps_to_its_budget(shared):
    data = passk.load(shared / "real/tau2-bench/airline-unfinished.json")
    plan, (run,) = passk.plan(data, k=4, budget=2000), data.runs
    best = plan.purchases[0].best
    assert added(plan) == best.cost == best.tasks * best.trials - 66 <= 2000
    assert plan.rule_of_thumb.cost == (len(run.n) + run.unstarted_tasks) * 12 - 66


def test_a_deep_real_run_buys_new_tasks(shared):
    data = passk.load(shared / "real/deep/humaneval-plus.csv")
    plan = passk.plan(data, k=4, budget=2000, model=data.runs[0].model)
    today = plan.assumptions.today
    assert plan.purchases[0].best.width < 0.72 * (today.high - today.low)


def test_a_real_run_full_of_ties_needs_about_thirty_tasks(shared):
    plan = passk.plan(shared / "real/tau2-bench/telecom.json", k=9, detect=0.1)
    assert 25 <= plan.sizings[0].tasks <= 45


@pytest.mark.parametrize("trials", [5, 6, 12])
def test_stopping_early_is_offered_only_at_the_same_precision(trials):
    plan = passk.plan(k=4, beta=(0.9, 0.5), trials=trials, scope="suite", stop_early=True)
    if stop := plan.early_stopping:
        assert stop.expected.high - stop.expected.low <= 1.1 * plan.recommendation.best.width
        assert stop.sentence in plan.answer
    assert stop or trials < 12
