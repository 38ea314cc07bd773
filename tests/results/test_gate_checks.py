"""Each of the gate's checks, on runs whose right verdict can be worked out by hand."""

import json
from math import comb

import numpy as np
import pandas as pd
import pytest

import passk
from tests.support import ROOT, lets_through, rotated, write_counts, write_trials

RECIPE = {"baseline": "a", "candidate": "b", "k": 4, "margin": 0.05}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "runs.csv"


def trials(model, rate=0.8, tasks=100, n=4, seed=0, **columns):
    passed = np.random.default_rng(seed).random(tasks * n) < rate
    names = {"task_id": np.repeat([f"t{i}" for i in range(tasks)], n), "trial": [*range(n)] * tasks}
    return pd.DataFrame({"model": model, **names, "passed": passed, **columns})


def statuses(gate):
    return {check["name"]: check["status"] for check in gate.to_dict()["checks"]}


def test_every_form_shows_the_same_rows(file):
    write_counts(file, a=(4, [4] * 50), b=(4, [4] * 30 + [1] * 20))
    gate, memo = passk.gate(file, **RECIPE), passk.report(file, **RECIPE)
    expected = {"The run is whole": "ok", "No proven drop": "fail", "Within the margin": "fail"}
    assert statuses(gate) == expected
    assert "pass^1 fell 30 points" in gate.checks[1].detail
    for text in (str(gate), gate.to_markdown(), memo.markdown, memo.html):
        assert all(name in text for name in expected)
    assert memo.recommendation.action == "Do not ship"


@pytest.mark.parametrize(("tasks", "n"), [(1, 8), (2, 4), (5, 2)])
def test_a_collapse_is_proven_however_few_the_tasks(file, tasks, n):
    assert comb(2 * n, n) ** -tasks < 0.001
    write_counts(file, a=(n, [n] * tasks), b=(n, [0] * tasks))
    assert passk.gate(file, **RECIPE | {"k": n}).verdict == "missed"


def test_a_loss_that_a_coin_could_give_is_waived(file):
    write_counts(file, a=(4, [4] * 20), b=(4, [3] * 4 + [4] * 16))  # 1 in 16
    assert passk.gate(file, **RECIPE).waivable


def test_a_fall_in_pass_1_is_excused_only_by_a_proven_gain(file):
    write_counts(file, a=(4, [3] * 200), b=(4, [1] * 200))
    assert passk.gate(file, **RECIPE).verdict == "missed"
    assert passk.report(file, **RECIPE).recommendation.action == "Do not ship"
    write_counts(file, a=(4, [3] * 200), b=(4, [4, 0] * 100))
    assert passk.gate(file, **RECIPE).verdict == "met"


def test_a_proven_drop_that_the_margin_allows_is_met(file):
    write_counts(file, a=(4, [4] * 2000), b=(4, [3] * 30 + [4] * 1970))
    gate = passk.gate(file, **RECIPE)
    assert gate.verdict == "met"
    assert gate.checks[1].detail.startswith("Beyond chance, but within the margin")


def test_a_floor_that_these_tasks_miss_is_not_waived(file):
    write_counts(file, a=(50, [25] * 3))
    gate = passk.gate(file, k=1, floor=0.7)
    assert gate.estimate.high > 0.7
    assert not lets_through(gate)


@pytest.mark.parametrize("label", [str, "run-{}".format, "ABCD".__getitem__])
@pytest.mark.parametrize("dead", [[3], [0, 2], [0, 1, 2]])
def test_dead_batches_in_the_baseline_hide_no_drop(label, dead):
    before = trials("a", 0.9)
    before["passed"] &= ~before.trial.isin(dead)
    both = pd.concat([before, trials("b", 0.8, seed=1)])
    data = passk.load(both.assign(trial=both.trial.map(label)))
    assert not lets_through(passk.gate(data, **RECIPE))
    assert (
        passk.compare(data, baseline="a", candidate="b", k=4).headline.pass_hat_k.verdict
        != "better"
    )
    assert "stray_batch" in [note.code for note in data.notes]


def test_one_trial_without_a_number_hides_no_stray_batch():
    table = trials("a")
    table["passed"] &= table.trial != 3
    table["trial"] = table.trial.astype(str).mask(table.index == 0)
    assert passk.load(table).runs[0].stray_batches == ("trial 3",)


def test_a_stopping_rule_is_a_plan_where_both_sides_follow_it(file):
    tasks = ["PPPP"] * 150 + ["F", "PF", "PPF"] * 10
    write_trials(file, a=tasks, b=tasks)
    assert passk.gate(file, **RECIPE).verdict == "met"
    write_trials(file, a=[marks.ljust(4, "P") for marks in tasks], b=tasks)
    assert not lets_through(passk.gate(file, **RECIPE))
    assert lets_through(passk.gate(file, **RECIPE, trials=1))


def test_rows_written_out_from_counts_have_no_stray_batch(file):
    write_trials(file, a=["PPPF", "PPFF", "PFFF", "FFFF"] * 50)
    assert passk.load(file).runs[0].doubts == {}


def test_cached_trials_support_no_verdict():
    after = trials("b", 0.9, 40, 8, cached=np.tile(np.arange(8) > 0, 40))
    after["passed"] = np.repeat(np.arange(40) < 32, 8)
    data = passk.load(pd.concat([trials("a", 0.7, 40, 8, cached=False), after]))
    asked = {"baseline": "a", "candidate": "b", "k": 8}
    assert not lets_through(passk.gate(data, **asked))
    assert passk.compare(data, **asked).headline.pass_hat_k.verdict == "inconclusive"
    assert passk.users(data, model="b", repeats=8, target=0.5).runs[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    "words", [("miss", "hit"), ("No", "Yes"), ("", "cached"), (" FALSE ", "1")]
)
def test_a_cache_is_marked_in_any_words(words):
    table = trials("a", cached=[words[0], words[1], words[1], words[1]] * 100)
    assert passk.load(table).runs[0].doubted("cached_trials").sum() == 300


def test_a_masked_name_cannot_slip_out_of_the_required_tasks():
    names = ["pay_critical", "login password=" + "wrong_pw_critical000"]
    table = pd.DataFrame({"task_id": names, "n": 4, "c": [4, 0]})
    assert not passk.gate(table, k=4, must_pass="*_critical*")
    assert passk.gate(table, k=4, must_pass="pay*")
    assert passk.gate(table, k=4, must_pass=names[1]).verdict == "missed"


def test_what_is_unknown_survives_counting_and_saving(tmp_path):
    table = trials("a", 0.9, 100, 8, cached=np.arange(800) % 80 == 0)
    table["passed"] &= table.trial != 5
    table = table.drop(index=[9, 18])
    expected = {"cached_trials": 10, "stray_trials": 100, "skipped_trials": 2}
    passk.save(table, tmp_path)
    for source in (table, passk.counts(table), tmp_path):
        run = passk.load(source).runs[0]
        assert {name: run.doubted(name).sum() for name in expected} == expected


def test_a_gap_in_every_task_shows_in_the_numbering(file):
    table = pd.read_csv(write_trials(file, a=rotated("PPPF", 100)))
    gate = passk.gate(table[table.passed == 1], k=1, floor=0.9)
    assert not lets_through(gate)
    assert "100 missing" in gate.checks[0].detail


def test_fewer_trials_than_the_baseline_must_be_declared(file):
    write_counts(file, a=(8, [8] * 100), b=(4, [4] * 100))
    assert not lets_through(passk.gate(file, **RECIPE))
    assert passk.gate(file, **RECIPE, trials=4)
    assert not lets_through(passk.gate(file, **RECIPE, trials=5))


def test_a_design_that_both_sides_share_lacks_nothing(file):
    n = [16] * 30 + [4] * 70
    assert passk.gate(write_counts(file, a=(n, n), b=(n, n)), **RECIPE)


def test_an_errored_trial_that_was_run_again_is_made_up_for(file):
    write_trials(file, a=["PEPPP"] * 30 + ["PPPP"] * 70)
    assert passk.gate(passk.load(file, errors="exclude"), k=4, floor=0.9)


def test_a_log_plans_its_own_trials(tmp_path):
    log = {
        "info": {"num_trials": 4, "agent_info": {"llm": "m"}},
        "tasks": [{"id": str(task)} for task in range(50)],
        "simulations": [
            {"id": f"{task}-{n}", "task_id": str(task), "trial": n, "reward_info": {"reward": 1}}
            for task in range(50)
            for n in range(3)
        ],
    }
    (tmp_path / "results.json").write_text(json.dumps(log))
    for source in (tmp_path, passk.counts(tmp_path)):
        assert "50 missing" in passk.gate(source, k=1, floor=0.9).checks[0].detail


def test_promptfoo_marks_its_cached_trials(tmp_path):
    log = json.loads((ROOT / "tests/cases/harness/promptfoo.json").read_text())
    log["results"]["results"][0] |= {"success": True, "failureReason": 0}
    log["results"]["results"][0]["response"] = {"cached": True}
    (tmp_path / "results.json").write_text(json.dumps(log))
    assert sum(run.doubted("cached_passes").sum() for run in passk.load(tmp_path).runs) == 1


@pytest.mark.parametrize("column", ["task_version", "Task Checksum"])
def test_a_changed_task_is_unknown(column):
    before, after = trials("a", 1), trials("b", 1)
    before[column] = before.task_id + "-old"
    after[column] = before[column].where(after.index >= 80, "new")
    both = pd.concat([before, after])
    gate = passk.gate(both, **RECIPE)
    assert not lets_through(gate)
    assert column in gate.checks[0].detail
    assert passk.gate(both, **RECIPE, shared_only=True)
    after[column] = "new"
    with pytest.raises(passk.PasskError, match="Every shared task changed"):
        passk.gate(pd.concat([before, after]), **RECIPE, shared_only=True)


def test_quarantined_tasks_are_shown_and_never_block(file):
    write_counts(file, a=(8, [8] * 100), b=(8, [0] * 10 + [8] * 90))
    asked = RECIPE | {"each_task": True, "must_pass": "*"}
    assert passk.gate(file, **asked).verdict == "missed"
    gate = passk.gate(file, **asked, quarantine="t?")
    assert (gate.verdict, len(gate.quarantined_tasks)) == ("met", 10)
    assert "t0 (0 of 8)" in gate.checks[-1].detail
    assert passk.gate(file, model="b", k=1, must_pass=["t0", "t10"], quarantine="t0")
    with pytest.raises(passk.PasskError, match="Every task is quarantined"):
        passk.gate(file, **asked, quarantine="*")


@pytest.mark.parametrize(
    ("marks", "verdict"),
    [("PPF", "met"), ("PP", "met"), ("PF", "inconclusive"), ("FF", "missed"), ("PFF", "missed")],
)
def test_a_required_rate_counts_missing_trials_against_the_task(file, marks, verdict):
    write_trials(file, a=[marks] + ["PPP"] * 20)
    assert passk.gate(file, k=1, must_pass="t0", must_pass_rate=2 / 3).verdict == verdict


def test_looks_share_the_tail(file):
    write_counts(file, a=(1, [1] * 100))
    gate = passk.gate(file, k=1, floor=0.5, looks=10)
    assert gate.estimate.low == pytest.approx(0.0025 ** (1 / 100))
    write_counts(file, a=(1, [1] * 100), b=(1, [0] * 7 + [1] * 93))  # 1 in 128
    asked = RECIPE | {"k": 1}
    assert passk.gate(file, **asked).verdict == "missed"
    assert passk.gate(file, **asked, looks=10).waivable


def test_a_gate_says_what_it_could_catch_and_advises_no_huge_run(file):
    # Six failures against none are proof, and 7.4 are expected where there are six 3 times in 4.
    gate = passk.gate(write_counts(file, a=(1, [1] * 100), b=(1, [1] * 100)), **RECIPE | {"k": 1})
    assert gate.catchable_drop == pytest.approx(0.074, abs=0.02)
    gate = passk.gate(write_counts(file, a=(1, [1]), b=(1, [1])), **RECIPE | {"k": 1})
    assert "no drop could be proven" in str(gate)
    write_counts(file, a=(4, [4] * 41 + [3] * 32 + [4] * 126), b=(4, [3] * 41 + [4] * 158))
    assert "no practical run" in passk.gate(file, **RECIPE).settle
