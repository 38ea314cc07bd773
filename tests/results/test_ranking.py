import numpy as np
import pandas as pd
import pytest

import passk
from tests.support import write_counts


@pytest.fixture
def file(tmp_path):
    return tmp_path / "runs.csv"


def test_a_ranking_uses_the_scope(file):
    # On 12 tasks, b gains on five and loses on three: a sure gain here, but not on other tasks.
    before, change = np.full(12, 400), np.array([300] * 5 + [-200] * 3 + [0] * 4)
    write_counts(file, a=(1000, before), b=(1000, before + change), c=(1000, before // 2))
    standings = [
        passk.rank(file, k=1, scope=s).entries[1].standing for s in ("population", "suite")
    ]
    assert standings == ["too close", "worse"]


def test_an_exact_tie_is_no_lead(file):
    write_counts(file, a=(2, [2, 0] * 20), b=(2, [0, 2] * 20), c=(2, [0] * 40))
    ranking = passk.rank(file, k=2)
    assert [entry.standing for entry in ranking.entries] == ["best", "best", "worse"]
    assert "a and b tie at 50%" in ranking.answer


def test_a_model_that_is_not_ranked_is_named_first_of_all(file):
    write_counts(file, a=(2, [2] * 30 + [0] * 10), b=(2, [0] * 40), star=(2, [2] * 5))
    ranking = passk.rank(file, k=2)
    assert "star ran too few" in ranking.answer
    assert not ranking.decided
    assert "star" in passk.report(file, k=2).markdown.split("## What it means")[0]


def test_it_shows_where_the_leader_changes():
    passes = {"a": [4] * 40 + [0] * 20, "b": [0] * 40 + [4] * 20}
    frame = pd.DataFrame(
        {"model": model, "task": task, "topic": "chat" if task < 40 else "sql", "n": 4, "c": c}
        for model, column in passes.items()
        for task, c in enumerate(column)
    )
    by_slice = passk.rank(frame, k=4).by_slice
    found = [(one.name, one.leaders, one.beats_overall_leader) for one in by_slice.slices]
    assert found == [("chat", ("a",), False), ("sql", ("b",), True)]
    with pytest.raises(passk.PasskError, match='They share "topic"'):
        passk.rank(frame, k=4, by="team")


def test_at_least_m_becomes_the_metric_that_is_judged(file):
    write_counts(file, steady=(4, [3] * 60), patchy=(4, [4, 0] * 30))
    assert passk.rank(file, k=4).entries[0].model == "patchy"
    assert passk.rank(file, k=4, at_least=3).entries[0].model == "steady"
    sides = {"baseline": "patchy", "candidate": "steady", "k": 4, "at_least": 3}
    assert passk.compare(file, **sides).answer.startswith("On the chance that at least 3 of 4")
    assert passk.gate(file, **sides).estimate.value == pytest.approx(0.5)
    assert passk.report(file, **sides).recommendation.action == "Ship"


def test_suite_scope_separates_the_deep_runs(shared):
    ranking = passk.rank(shared / "real/deep/aime2024.csv", k=1, scope="suite")
    assert len(ranking.models("too close")) <= 2
