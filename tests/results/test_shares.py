"""Shares of use apply to whichever tasks are judged. Each task here always or never passes."""

import numpy as np
import pandas as pd
import pytest

import passk
from passk import PasskError
from passk.api.history import histories
from passk.results.count_table import count_records
from tests.support import ROOT

CASES = ROOT / "tests/cases/screens"
REFUND = "topic=refund:0.6"
STATED = "60% of use is topic refund"


def tasks(topic, count, passed, *, first=0, **columns):
    return [
        {"model": "m", "task_id": f"{topic}{i}x", "topic": topic, "trial": t, "passed": passed}
        | columns
        for i in range(first, first + count)
        for t in range(4)
    ]


@pytest.fixture
def load(tmp_path):
    def read(*parts, share=REFUND, name="results", **options):
        path = tmp_path / f"{name}.csv"
        pd.DataFrame([row for part in parts for row in part]).to_csv(path, index=False)
        return passk.load(path, share=share, **options)

    return read


def ranked(data):
    return {one.model: one.point.pass_hat_k.value for one in passk.rank(data, k=1).entries}


def gap(data, baseline, candidate):
    found = passk.compare(data, baseline=baseline, candidate=candidate, k=1)
    return found.to_dict()["headline"]["pass_hat_k"]["value"]


def test_shares_apply_to_the_shared_tasks_in_both_directions():
    data = passk.load(CASES / "unshared-tasks.csv", share=REFUND)
    assert (gap(data, "old", "new"), gap(data, "new", "old")) == pytest.approx((-0.2, 0.2))
    gate = passk.gate(data, baseline="old", candidate="new", k=1, shared_only=True)
    assert gate.estimate.value == pytest.approx(-0.2)
    assert STATED in " ".join(gate.remarks)


def test_shares_apply_over_all_benchmarks_and_one_that_lacks_a_slice_says_so():
    data = passk.load(CASES / "two-benchmarks.csv", share=REFUND)
    assert ranked(data) == pytest.approx({"A": 0.6, "B": 0.4})
    assert passk.gate(data, model="A", k=1, floor=0.1).estimate.value == pytest.approx(0.6)
    assert passk.summary(data, k=1).to_markdown().count("No task here is of topic refund") == 2


def test_counts_give_the_same_numbers_under_the_same_shares(tmp_path):
    data = passk.load(CASES / "two-benchmarks.csv", share=REFUND)
    passk.counts(data).to_csv(path := tmp_path / "counts.csv", index=False)
    assert ranked(passk.load(path, share=REFUND)) == pytest.approx({"A": 0.6, "B": 0.4})


@pytest.mark.parametrize("seed", range(5))
def test_ragged_runs_agree_with_a_plain_calculation(load, seed):
    rng, shares = np.random.default_rng(seed), {"a": 0.5, "b": 0.2, "c": 0.3}
    traffic, parts = rng.integers(1, 9, 30), []
    for model in "xy":
        for i in range(30):
            if i < 3 or rng.random() < 0.9:
                passed = None if i > 2 and rng.random() < 0.1 else bool(rng.random() < 0.6)
                more = {"model": model, "benchmark": f"suite{i % 2}", "traffic": traffic[i]}
                parts.append(tasks("abc"[i % 3], 1, passed, first=i, **more))
    share = ["topic=a:0.5", "topic=b:0.2"]
    data = load(*parts, share=share, errors="exclude", weight_column="traffic")
    rows = pd.DataFrame(part[0] for part in parts).dropna()
    rows = rows[rows.duplicated("task_id", keep=False)]
    means = {
        model: sum(
            shares[topic] * np.average(own.passed.astype(float), weights=own.traffic)
            for topic, own in ran.groupby("topic")
        )
        for model, ran in rows.groupby("model")
    }
    assert gap(data, "x", "y") == pytest.approx(means["y"] - means["x"])


def test_weights_that_differ_are_averaged_so_that_order_does_not_matter(load):
    data = load(
        *(tasks("a", 5, True, model="x", w=9), tasks("b", 5, False, model="x", w=1)),
        *(tasks("a", 5, False, model="y", w=30), tasks("b", 5, True, model="y", w=70)),
        share=(),
        weight_column="w",
    )
    assert (gap(data, "x", "y"), gap(data, "y", "x")) == pytest.approx((-0.2, 0.2))
    assert ranked(data) == pytest.approx({"x": 0.6, "y": 0.4})


def test_shares_apply_within_each_slice_of_another_column(load):
    data = load(
        tasks("refund", 2, True, language="en"),
        tasks("other", 8, False, language="en"),
        tasks("other", 4, True, first=8, language="fr"),
    )
    found = passk.slices(data, by="language", k=1)
    values = {one.name: one.point.pass_hat_k.value for one in found.slices}
    assert values == pytest.approx({"en": 0.6, "fr": 1})
    assert "left out, in fr" in found.answer
    assert passk.slices(data, by="topic", k=1).remark is None


def test_a_gate_keeps_the_shares_without_quarantined_tasks_and_with_missing_ones(load):
    old = tasks("refund", 10, True, model="old"), tasks("other", 10, True, model="old")
    data = load(*old, tasks("refund", 5, False, model="new"), tasks("other", 10, True, model="new"))
    gate = passk.gate(data, baseline="old", candidate="new", k=1, quarantine="other[0-4]x")
    assert (gate.verdict, gate.estimate.value) == ("missed", pytest.approx(-0.6))
    with pytest.raises(PasskError, match="none of topic refund"):
        passk.gate(data, model="new", k=1, floor=0.5, quarantine="refund*")


def night(day, refunds, others, *, passed=True):
    date = f"2026-03-{day:02}"
    return [*tasks("refund", refunds, passed, date=date), *tasks("other", others, True, date=date)]


def test_a_history_keeps_the_shares_as_its_tasks_change(load, tmp_path):
    before = [night(day, 10, 10) for day in range(1, 6)]
    after = [night(day, 20, 5, passed=False) for day in range(6, 11)]
    data = load(*before, *after, night(11, 0, 5))
    trend = passk.trend(data, k=1)
    [change] = trend.runs[0].changes
    assert (change.before, change.after) == pytest.approx((1, 0.4))
    assert any("no task of topic refund in 2026-03-11" in note.message for note in trend.notes)

    passk.save(load(*before, name="before"), tmp_path / "history")
    gate = passk.gate(load(after[0], name="after"), history=tmp_path / "history", k=1)
    assert gate.estimate.value == pytest.approx(-0.6)


def test_a_change_measured_without_a_slice_says_so(load):
    def nights(days, first, passed):
        for date in (f"2026-03-{day:02}" for day in days):
            yield tasks("refund", 5, True, first=first, date=date)
            yield tasks("other", 10, passed, date=date)

    data = load(*nights(range(1, 6), 0, True), *nights(range(6, 11), 5, False))
    said = " ".join(note.message for note in passk.trend(data, k=1).notes)
    assert "no task of topic refund in the change at 2026-03-06" in said


def test_a_model_that_lacks_a_slice_is_noted_and_cannot_be_compared(load):
    data = load(
        tasks("refund", 1, True), tasks("other", 9, True), tasks("other", 9, True, model="b")
    )
    assert "b has no task of topic refund" in data.notes[0].message
    with pytest.raises(PasskError, match="none of topic refund"):
        gap(data, "m", "b")
    with pytest.raises(PasskError, match="none of topic refund"):
        ranked(data)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"share": [REFUND, "topic=other:0.2"]}, "only 80% .* none of any other topic"),
        ({"share": [REFUND, "topic=other:0.5"]}, "110%"),
        ({"share": [REFUND, "topic=Refund:0.1"]}, "more than one share"),
        ({"share": [REFUND, "language=en:0.1"]}, "one column"),
        ({"share": "topic=bags:0.1"}, "No task has 'bags'"),
        ({"where": "language=fr"}, "language=fr .* none of topic refund"),
        ({"errors": "exclude"}, "none of topic refund"),
    ],
)
def test_shares_that_cannot_apply_are_refused(load, options, words):
    parts = tasks("refund", 3, None, language="en"), tasks("other", 3, True, language="fr")
    with pytest.raises(PasskError, match=words):
        passk.summary(load(*parts, **options))


@pytest.mark.parametrize("way", ["saved", "saved twice", "counts"])
def test_shares_stay_shares_when_a_run_is_stored(load, tmp_path, way):
    """Among the hard tasks only the refunds pass, so pass^1 is their share."""
    data = load(
        tasks("refund", 2, 1, level="hard"),
        tasks("refund", 8, 0, first=2, level="easy"),
        tasks("bags", 6, 0, level="hard"),
        tasks("bags", 2, 1, first=6, level="easy"),
    )
    passk.save(data, stored := tmp_path / "history")
    if way == "saved twice":
        passk.save(stored, stored := tmp_path / "again")
    if way == "counts":
        table = pd.DataFrame(count_records(data.runs)).assign(
            level=data.runs[0].attributes["level"]
        )
        table.to_csv(stored := tmp_path / "counts.csv", index=False)

    def hard(**options):
        (run,) = passk.load(stored, where="level=hard", **options).runs
        return np.average(run.passes / run.n, weights=run.weights)

    assert hard() == pytest.approx(0.6)
    assert hard(share="topic=refund:0.3") == pytest.approx(0.3)
    assert hard(weight_column="applied_weight") == pytest.approx(0.12 / (0.12 + 0.3))


def test_the_latest_shares_hold_throughout_a_history(load, tmp_path):
    for night, share in enumerate([REFUND, "topic=refund:0.3"], 1):
        data = load(tasks("refund", 2, 1), tasks("bags", 6 - night, 0), share=share)
        passk.save(data, tmp_path / "history", label=f"2026-03-0{night}")
    (history,) = histories(tmp_path / "history")
    runs = [one.run for one in history.snapshots]
    assert [np.average(r.passes / r.n, weights=r.weights) for r in runs] == pytest.approx([0.3] * 2)
