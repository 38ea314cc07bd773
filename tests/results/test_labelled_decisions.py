"""Every decision carries the labels' uncertainty, and shows the figure as graded beside it."""

import numpy as np
import pandas as pd
import pytest

import passk
from passk.model.errors import PasskError

GRADERS = {"fair": (0.02, 0.02), "flattered": (0.7, 0.0)}


def results(labelled=tuple(GRADERS), share=0.2):
    """Two equally good models. The grader passes most of the second one's failures."""
    rng, frames = np.random.default_rng(0), []
    rates = np.repeat(rng.beta(4, 1, 200), 8)
    for model, (false_pass, false_fail) in GRADERS.items():
        good = rng.random(1600) < rates
        has = (rng.random(1600) < share) & (model in labelled)
        columns = {
            "model": model,
            "task_id": np.arange(1600) // 8,
            "trial": np.arange(1600) % 8,
            "passed": good ^ (rng.random(1600) < np.where(good, false_fail, false_pass)),
            "human": np.where(has, np.where(good, "pass", "fail"), ""),
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames)


def load(frame):
    return passk.load(frame, label_column="human")


@pytest.fixture(scope="module")
def data():
    return load(results())


TRUTH = 4 / 8
"""The mean of p^4 over Beta(4, 1)."""
SIDES = {"baseline": "fair", "candidate": "flattered", "k": 4}


def test_a_summary_has_both_figures_and_the_rates(data):
    (run,) = passk.summary(data, model="flattered", k=4).runs
    point = run.at(4)
    assert point.pass_hat_k.low < TRUTH < point.pass_hat_k.high < point.graded.pass_hat_k.low
    assert run.grader.false_pass.low < 0.7 < run.grader.false_pass.high
    assert run.grader.false_fail.value == 0 < run.grader.false_fail.high
    assert run.to_dict()["helps_most"] == "labels"
    assert "of real failures" in " ".join(run.remarks)


def test_users_meet_the_failures_that_the_grader_passed(data):
    (risk,) = passk.users(data, model="flattered", repeats=4).runs
    assert risk.graded.high < risk.same_task.low < 1 - TRUTH < risk.same_task.high


def test_a_lead_that_the_grader_made_is_no_lead(data):
    found = passk.compare(data, **SIDES)
    assert (found.graded.verdict, found.headline.pass_hat_k.verdict) == ("better", "inconclusive")
    ranking = passk.rank(data, k=4)
    assert not ranking.decided
    assert all(entry.grader and entry.point.graded for entry in ranking.entries)


def test_a_gate_and_a_memo_do_not_pass_on_the_grader_s_kindness(data):
    floor = passk.gate(data, model="flattered", k=4, floor=0.68)
    assert floor.graded.low > 0.68
    assert not floor
    memo = passk.report(data, model="flattered", k=4, target=0.68)
    assert memo.recommendation.action == "Run more"
    assert "As graded" in memo.markdown
    assert "of real failures" in memo.markdown


def test_a_drop_in_the_grades_alone_is_neither_blamed_nor_waived(data):
    found = passk.gate(data, baseline="flattered", candidate="fair", k=4, margin=0.02)
    assert (found.verdict, found.waivable) == ("inconclusive", False)


def test_labels_serve_their_own_model_unless_they_are_pooled():
    one = load(results(labelled=["flattered"]))
    assert [bool(run.grader) for run in passk.summary(one, k=4).runs] == [False, True]
    with pytest.raises(PasskError, match="--pool-labels"):
        passk.compare(one, **SIDES)
    fair, flattered = passk.summary(one, k=4, pool_labels=True).runs
    assert fair.grader == flattered.grader
    assert passk.summary(one, model="fair", k=4, pool_labels=True).runs[0].grader == fair.grader


def test_typed_rates_and_labels_are_not_mixed(data):
    with pytest.raises(PasskError, match="labels give"):
        passk.summary(data, k=4, false_pass=0.1)


def test_swapped_labels_give_no_verdict():
    frame = results()
    swapped = load(frame.assign(human=frame.human.map({"pass": "fail", "fail": "pass", "": ""})))
    found = passk.gate(swapped, model="fair", k=1, floor=0.01)
    assert (found.verdict, found.waivable) == ("inconclusive", False)
    assert "swapped" in found.notes[0].message


@pytest.mark.parametrize("ask", [passk.causes, passk.tasks, passk.plan, passk.heterogeneity])
def test_a_question_that_leaves_the_labels_out_says_so(data, ask):
    found = ask(data, model="fair", **({} if ask is passk.heterogeneity else {"k": 4}))
    assert "as_graded" in [note.code for note in found.notes]


def few_labels(labels):
    """50 tasks x 4 trials, of which 30% pass. `labels` maps a row to its label."""
    rows = np.arange(200)
    columns = {"task_id": rows // 4, "trial": rows % 4, "passed": rows % 10 < 3}
    human = [labels.get(row, "") for row in rows]
    return pd.DataFrame({**columns, "topic": np.where(rows < 100, "easy", "hard"), "human": human})


def agreeing(rows):
    return {row: "pass" if row % 10 < 3 else "fail" for row in rows}


def test_one_label_does_not_waive_a_floor_that_the_grades_miss():
    found = passk.gate(load(few_labels({0: "pass"})), k=1, floor=0.8)
    assert (found.verdict, found.waivable) == ("inconclusive", False)


def test_a_required_task_is_judged_by_its_labels():
    frame = few_labels({**dict.fromkeys(range(0, 200, 5), "pass"), 0: "fail"}).assign(passed=True)
    assert passk.gate(load(frame), k=1, must_pass="0").verdict == "missed"
    assert passk.gate(load(frame), k=1, must_pass="1").verdict == "met"


def test_labels_on_one_slice_do_not_speak_for_another():
    frame = few_labels(agreeing(range(0, 100, 3)))
    with pytest.raises(PasskError, match=r"topic .hard. has few or none"):
        passk.summary(load(frame))
    hard = passk.summary(passk.load(frame, label_column="human", where="topic=hard"))
    assert "unlabelled" in [note.code for note in hard.notes]


def test_a_slice_that_has_no_label_by_chance_has_only_a_range():
    easy, hard = passk.slices(load(few_labels(agreeing([0, 5, 9]))), by="topic", k=1).slices
    assert (easy.point.pass_hat_k.value, hard.point.pass_hat_k.value) == (pytest.approx(0.3), None)


def test_a_sheet_finds_its_trials_after_the_results_are_sorted_otherwise(tmp_path):
    frame, sheet = few_labels({}).drop(columns="human"), tmp_path / "labels.csv"
    passk.label(frame, count=60).save(sheet)
    rows = pd.read_csv(sheet)
    rows.assign(label=(rows.task_id * 4 + rows.in_results.str[6].astype(int)) % 10 < 3).to_csv(
        sheet, index=False
    )
    (run,) = passk.summary(passk.load(frame[::-1], labels=sheet)).runs
    assert (run.grader.labels, run.grader.overturned) == (60, 0)
    passk.save(frame, to=tmp_path / "saved")
    with pytest.raises(PasskError, match="saved run"):
        passk.load(tmp_path / "saved", labels=sheet)


def test_a_history_lends_its_labels(tmp_path):
    passk.save(load(few_labels(agreeing(range(0, 200, 3)))), to=tmp_path, label="first")
    tonight = few_labels({}).drop(columns="human").assign(passed=True)
    assert passk.gate(tonight, history=tmp_path, k=1, margin=0.05, pool_labels=True).graded
