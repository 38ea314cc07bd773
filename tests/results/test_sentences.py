"""No sentence says nothing."""

import pandas as pd
import pytest

import passk
from passk.text.words import exact_percent
from tests.support import AIRLINE, write_counts, write_trials


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.550189, "55.02%"),
        (0.9555, "95.55%"),
        (0.999999, "99.9999%"),
        (1e-5, "0.001%"),
        (1, "100%"),
    ],
)
def test_a_given_figure_has_no_false_precision(value, shown):
    assert exact_percent(value) == shown


def test_no_difference_and_no_count_of_zero_is_spelled_out(tmp_path):
    file = write_counts(tmp_path / "a.csv", a=(4, AIRLINE), b=(4, AIRLINE), sure=(4, [4] * 50))
    assert "b is level with a (" in passk.compare(file, baseline="a", candidate="b").answer
    assert (
        "got better and none worse"
        in passk.compare(file, baseline="a", candidate="sure").task_changes.answer
    )
    assert passk.tasks(file, model="sure").answer.startswith("Of 50 tasks, 50 passed every time.")


def test_equal_figures_are_not_set_against_each_other(tmp_path):
    file = write_trials(tmp_path / "a.csv", a=["FFFE"] + ["FFFF"] * 9)
    assert "0% whether errors count" in " ".join(note.message for note in passk.load(file).notes)


def test_a_leader_of_several_slices_is_named_once():
    wins = {"a": "yz", "b": "x"}
    rows = [
        {"model": model, "task_id": f"t{task}", "topic": topic, "passed": topic in wins[model]}
        for model in wins
        for task, topic in enumerate("x" * 20 + "y" * 6 + "z" * 5)
    ]
    said = " ".join(str(passk.rank(pd.DataFrame(rows), k=1, by="topic")).split())
    assert "b leads overall, but a on y and z." in said
