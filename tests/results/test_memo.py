import html
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import passk
from tests.results.test_labelled_decisions import load, results
from tests.support import ROOT, write_counts, write_trials

SIDES = {"baseline": "a", "candidate": "b"}
SUPPORT = ROOT / "data/support/agents.csv.gz"


def first_page(memo):
    return memo.markdown.split("## Appendix")[0]


def sliced(column="topic", **passes):
    """One trial of each task. Each slice is given as its passes and its tasks."""
    rows = [
        {column: name, "task": f"{name}{i}", "passed": i < c}
        for name, (c, n) in passes.items()
        for i in range(n)
    ]
    return pd.DataFrame(rows)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "runs.csv"


@pytest.mark.parametrize(
    ("options", "action"),
    [
        ({"model": "b", "target": 0.6}, "Ship"),
        ({"model": "b", "target": 0.8}, "Run more"),
        ({"model": "b", "target": 0.95}, "Do not ship"),
        ({"model": "b"}, "Set a target"),
        ({"model": "b", "use": "safety", "volume": 2, "target": 0.7}, "Ship"),
        ({"model": "b", "use": "safety", "volume": 100, "target": 0.7}, "Do not ship"),
        (SIDES, "Ship"),
        (SIDES | {"target": 0.95}, "Do not ship"),
        ({"baseline": "b", "candidate": "a"}, "Do not ship"),
        ({"baseline": "b", "candidate": "a", "margin": 0.5}, "Ship"),
    ],
)
def test_a_memo_opens_with_its_recommendation(file, options, action):
    write_counts(file, a=(4, [4] * 50 + [2] * 50), b=(4, [4] * 80 + [2] * 20))
    text = passk.report(file, **options).markdown
    assert text.split("## ")[1].startswith(f"Recommendation\n\n{action}. ")
    assert text.index("## What to fix") < text.index("## Appendix") < text.index("would change it")


@pytest.mark.parametrize("target", [None, 0.5])
def test_a_run_that_errored_throughout_is_to_be_run_again(file, target):
    memo = passk.report(write_trials(file, a=["EE"] * 50), target=target)
    assert memo.recommendation.sentence == "Run more. Every trial of a errored."


def test_the_best_of_all_memo_gives_only_the_rankings_verdict(file):
    poor = {f"poor{i}": (2, [0] * 40) for i in range(8)}
    write_counts(file, best=(2, [2] * 40), near=(2, [2] * 32 + [1] * 8), **poor)
    text = passk.report(file).markdown
    assert "near could be as good" in text
    assert "better than" not in text


def test_the_best_of_many_ships_only_if_it_clears_the_target_allowing_for_the_pick(file):
    others = {f"other{i}": (1, [1] * 70 + [0] * 30) for i in range(9)}
    write_counts(file, best=(1, [1] * 80 + [0] * 20), **others)
    alone, picked = stats.beta.ppf([0.025, 0.025 / 10], 80, 21)  # Clopper-Pearson's low ends.
    between = round((alone + picked) / 2, 2)
    assert passk.report(file, target=between, model="best").recommendation.action == "Ship"
    advised = passk.report(file, target=between).recommendation
    assert advised.action == "Run more"
    assert "best of 10" in advised.reason
    assert passk.report(file, target=picked + 0.002).recommendation.action == "Run more"
    assert passk.report(file, target=picked - 0.002).recommendation.action == "Ship"
    assert f"Ship best if {picked:.1%} is enough" in passk.report(file).recommendation.reason
    safety = {"use": "safety", "volume": 2}
    assert passk.report(file, target=between**2, **safety).recommendation.action == "Run more"


def test_a_memo_says_what_it_left_out_and_why_its_figures_differ(file):
    write_counts(file, a=(2, [2] * 20), b=(2, [2] * 20 + [0] * 20))
    memo = passk.report(file, **SIDES)
    assert "No file or trial was left out" not in memo.html
    assert "leave out 20 tasks that only b ran" in memo.markdown
    assert "is 50%" in memo.markdown
    assert "On the 20 shared tasks that the models are compared on, pass^2 is 100%" in memo.markdown


def test_a_memo_names_the_benchmark_that_was_kept():
    frame = pd.DataFrame({"benchmark": ["x", "y"], "task": "t", "passed": True})
    assert 'the benchmark "x"' in passk.report(passk.load(frame, benchmark="x")).markdown


def test_a_memo_lists_the_top_three_causes():
    reasons = ["timeout"] * 8 + ["wrong tool"] * 6 + ["refused"] * 4 + ["typo"] * 2 + [None] * 9
    frame = pd.DataFrame({"task": range(len(reasons)), "failure_reason": reasons})
    text = passk.report(frame.assign(passed=frame.failure_reason.isna())).markdown.lower()
    assert text.index("- timeout: 8 of 20") < text.index("- wrong tool") < text.index("- refused")
    assert "typo" not in text


def test_a_memo_states_the_grader_and_shows_both_figures(file):
    write_counts(file, a=(4, [4] * 120 + [3] * 60 + [1] * 20))
    text = passk.report(file, k=1, target=0.5, false_fail=0.1).markdown
    assert "is 94%" in text  # 85% as graded, over the 90% of real passes that the grader sees.
    assert "As graded, pass^1 is 85%" in text
    assert "fails 10% of real passes" in text
    assert "--false-fail=0.1" in text


def test_the_grader_error_that_is_named_overturns_the_verdict(file):
    write_counts(file, a=(4, [4] * 40 + [3] * 40 + [2] * 50 + [1] * 50 + [0] * 20))
    asked = {"k": 1, "floor": 0.44}
    rate = passk.gate(file, **asked, false_pass=0.01).grader_tolerance.false_pass
    assert passk.gate(file, **asked, false_pass=rate - 0.01)
    assert not passk.gate(file, **asked, false_pass=rate)
    assert f"passes {rate:.0%} of real failures" in passk.report(file, k=1, target=0.44).markdown


def test_a_lower_grader_error_can_overturn_the_verdict_too(file):
    """42% pass as graded. With 20% false fails that is 52.5%, and with none it misses the floor."""
    write_counts(file, a=(100, [42] * 400))
    asked = {"k": 1, "floor": 0.45, "scope": "suite"}
    tolerance = passk.gate(file, **asked, false_fail=0.2).grader_tolerance
    assert 0.06 <= tolerance.false_fail <= 0.08  # 0.42 / (1 - rate) is 0.45 at 6.7%.
    assert not passk.gate(file, **asked, false_fail=tolerance.false_fail)


def test_a_memo_is_never_saved_over_its_input(file, tmp_path):
    memo = passk.report(write_counts(file, a=(2, [2, 1])))
    before, link = file.read_bytes(), tmp_path / "memo.md"
    link.hardlink_to(file)
    with pytest.raises(passk.PasskError, match="is an input"):
        memo.save(link)
    assert file.read_bytes() == before


@pytest.mark.parametrize("column", ["topic", "benchmark"])
def test_slices_below_the_target_stand_beside_the_recommendation(column):
    frame = sliced(column, easy=(390, 400), near=(11, 20), edge=(7, 20), bad=(2, 20))
    # Clopper-Pearson's high ends: "edge" is below 60% alone, but not as one of four slices.
    assert stats.beta.ppf(0.975, 8, 13) < 0.6 < stats.beta.ppf(1 - 0.025 / 4, 8, 13)
    memo = passk.report(frame, target=0.6)
    bad, edge, near = memo.recommendation.slices
    assert memo.recommendation.action == "Ship"
    assert f"{column} = bad (20 tasks) is at 10%" in bad
    assert bad.endswith("is shown to miss the target.")
    assert edge.endswith("chance could explain it among 4 slices.")
    assert "55%" in near
    assert near.endswith("chance could explain it.")
    assert bad in memo.markdown.split("## What it means")[0]
    assert not passk.report(frame).recommendation.slices


def test_only_the_worst_slices_are_named_and_each_once():
    frame = sliced(easy=(400, 400), **{f"s{c}": (c, 20) for c in range(6)})
    memo = passk.report(frame.assign(desk=frame.topic + "-desk"), target=0.6)
    assert re.findall(r"slice (\S+ = \S+)", first_page(memo)) == [f"topic = s{c}" for c in range(3)]
    assert "3 more slices below the target, 3 shown to miss" in first_page(memo)
    assert "| topic | s5 |" in memo.markdown


def test_slices_count_the_tasks_that_the_gate_does():
    frame = sliced(easy=(95, 100), bad=(0, 20))
    assert not passk.report(frame, target=0.6, quarantine="bad*").recommendation.slices
    weighted = passk.load(frame.assign(use=1 * (frame.topic == "easy")), weight_column="use")
    assert not passk.report(weighted, target=0.6).recommendation.slices


def test_the_first_page_says_what_k_means(file):
    write_counts(file, a=(4, [4] * 60 + [3] * 20 + [0] * 20))
    customer = "asks for the same thing 4 times a month, the chance that it works"
    assert f"{customer} every time (pass^4) is 60%" in first_page(passk.report(file))
    assert f"{customer} at least 3 times" in first_page(passk.report(file, at_least=3))
    verified = first_page(passk.report(file, use="verify"))
    assert "up to 4 times, the chance that it works at least once (pass@4) is 80%" in verified
    assert "all 1 " not in passk.report(file, k=1, target=0.5).markdown
    safety = first_page(passk.report(file, use="safety", target=0.95))
    assert "allows 0.00513% of attempts" in safety  # 1 - 0.95 ** (1 / 1000)
    assert "the floor is 99.99487%" in safety


def test_with_labels_the_first_page_has_both_figures_the_rates_and_corrected_slices():
    frame = results().assign(topic=lambda rows: np.where(rows.task_id % 2, "odd", "even"))
    asked = {"data": load(frame), "model": "flattered", "k": 4}
    (run,), page = passk.summary(**asked).runs, first_page(passk.report(**asked, target=0.7))
    corrected, graded = run.at(4).pass_hat_k.text(), run.at(4).graded.pass_hat_k.text()
    assert f"is {corrected}, corrected for the grader. As graded, pass^4 is {graded}" in page
    assert run.grader.sentence() in page
    for one in passk.slices(**asked, by="topic").slices:
        assert f"{one.name} (100 tasks) is at {one.point.pass_hat_k.text()}" in page


def test_retries_are_only_for_verified_work_and_unused_prices_are_told(file):
    write_counts(file, a=(4, [2] * 50), b=(4, [4] * 50))
    for subject in ({}, {"model": "b"}, SIDES):
        asked = {"prices": {"a": 1, "b": 9}, **subject}
        plain, verified = (passk.report(file, **asked, use=use) for use in ("customer", "verify"))
        assert "at a cost of" not in plain.markdown
        assert "--use verify" in plain.markdown
        assert "at a cost of" in first_page(verified)
        assert not verified.notes
    assert "With yours, it is" in passk.report(file, use="verify", checker_false_pass=0.1).markdown
    assert "tries" not in passk.report(SUPPORT, k=4).markdown


def test_no_model_is_picked_if_none_can_be_ranked(file):
    write_counts(file, aaa=(1, [1] * 30 + [0] * 30), bbb=(1, [1] * 40 + [0] * 20))
    memo = passk.report(file, k=4, target=0.5)
    assert memo.recommendation.sentence.startswith("Run more. No model can be ranked on pass^4")
    assert memo.recommendation.advice.startswith("Run 4 trials of every task")
    assert "aaa" not in first_page(memo)
    assert "Reliability of 2 models" in memo.html
    errored = passk.report(write_trials(file, aaa=["EE"] * 9, bbb=["EE"] * 9))
    assert errored.recommendation.reason == "Every trial of every model errored."


def test_a_tie_for_the_lead_is_owned_up_to(file):
    write_counts(file, a=(2, [2, 0] * 20), b=(2, [0, 2] * 20))
    assert "about a only because it is listed first" in first_page(passk.report(file))


def test_a_gain_held_back_by_missing_tasks_is_not_called_a_drop(file):
    write_counts(file, a=(4, [0] * 20 + [4] * 20), b=(4, [4] * 20))
    memo = passk.report(file, **SIDES)
    assert memo.recommendation.action == "Run more"
    assert "would pass if a drop" not in memo.markdown


@pytest.mark.parametrize("asked", [{}, SIDES, {"use": "verify"}, {"use": "safety"}])
def test_no_sentence_is_said_twice(file, asked):
    write_counts(file, a=(4, [4] * 30 + [1] * 20), b=(4, [4] * 40 + [2] * 20))
    memo = passk.report(file, target=0.5, false_pass=0.02, **asked)
    paragraphs = map(html.unescape, re.findall("<p[^>]*>(.*?)</p>", memo.html))
    said = Counter(one for text in paragraphs for one in re.split(r"(?<=\.) ", text))
    assert said.most_common(1)[0][1] == 1


def counts_of(**columns):
    size = len(columns["c"])
    return pd.DataFrame({"task_id": np.arange(size) % 200, "n": 4, **columns})


def test_a_checker_that_errs_decides_the_recommendation():
    """With 2 of 4 passing, pass@4 is 1, but a checker that accepts anything stops at pass@1."""
    data, asked = counts_of(c=[2] * 200), {"k": 4, "use": "verify", "target": 0.85}
    assert passk.report(data, **asked).recommendation.action == "Ship"
    memo = passk.report(data, **asked, checker_false_pass=1)
    assert memo.recommendation.action == "Do not ship"
    assert "With yours, it is 50" in memo.markdown


def test_a_miss_that_errors_decide_says_to_run_them_again():
    data = counts_of(c=[4] * 100 + [0] * 100, errors=[0] * 100 + [4] * 100)
    advised = passk.report(data, k=4, target=0.9).recommendation
    assert (advised.action, "run them again" in advised.advice) == ("Do not ship", True)


def test_a_slice_that_collapsed_stands_beside_a_better_whole():
    topic = (["refund"] * 20 + ["other"] * 180) * 2
    passes = [4] * 20 + [2] * 180 + [0] * 20 + [4] * 180
    data = counts_of(model=["old"] * 200 + ["new"] * 200, c=passes, topic=topic)
    for sides in ({"baseline": "old", "candidate": "new"}, {}):
        [said] = passk.report(data, k=4, **sides).recommendation.slices
        assert "refund" in said
    aside = [str(task) for task in range(20)]
    memo = passk.report(data, k=4, baseline="old", candidate="new", quarantine=aside)
    assert not memo.recommendation.slices
