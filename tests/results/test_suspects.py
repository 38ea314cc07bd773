"""Suspect tasks, from a table to the list, the text and the grid."""

import pandas as pd
import pytest

import passk

OUTCOMES = {"P": "pass", "F": "fail", "E": "error"}


def table(**tasks):
    """Each task gives one word of P, F and E for each model, or - where the model did not run."""
    return pd.DataFrame(
        {"model": f"m{model}", "task_id": task, "trial": trial, "outcome": OUTCOMES[letter]}
        for task, words in tasks.items()
        for model, word in enumerate(words.split())
        for trial, letter in enumerate(word.strip("-"))
    )


def reasons(result):
    return {one["task_id"]: one["reason"] for one in result.to_dict()["suspects"]}


def test_an_errored_or_missing_trial_is_no_evidence():
    result = passk.suspects(
        table(
            failed="FF FF FF",
            mostly="FF FE -",
            errored="EE EE EE",
            one_graded="FF EE EE",
            one_ran="- FF -",
            once="FF FF FP",
        )
    )
    assert reasons(result) == {"failed": "unsolved", "mostly": "unsolved"}
    assert [(one.models, one.n, one.errors) for one in result.suspects] == [(3, 6, 0), (2, 3, 1)]
    assert result.unjudged == 3
    assert "too few models or trials" in result.answer


def test_an_inverted_task_comes_first_and_the_limit_cuts_only_the_text():
    ladder = {f"t{step}": "F " * step + "P " * (20 - step) for step in range(1, 21)}
    result = passk.suspects(table(**ladder, wrong_key="P " * 10 + "F " * 10), limit=1)
    assert list(reasons(result).items()) == [("wrong_key", "inverted"), ("t20", "unsolved")]
    assert result.suspects[0].evidence == "The weakest 10 passed 100%, and the other 10 passed 0%"
    assert result.models[0] == "m19"
    assert "t20" not in str(result)
    assert str(result).endswith("pick one (--model).")
    assert passk.chart(result).to_dict()


def test_one_id_in_two_benchmarks_is_two_tasks():
    parts = table(a="F F", b="P F").assign(benchmark="x"), table(a="P F").assign(benchmark="y")
    assert [one.task for one in passk.suspects(pd.concat(parts)).suspects] == ["x: a"]


def test_one_model_is_refused():
    with pytest.raises(passk.PasskError, match="at least two"):
        passk.suspects(table(a="PF", b="FF"))


@pytest.mark.parametrize(
    ("name", "unsolved", "tasks"), [("cruxeval-counts.csv", 35, 800), ("mcpmark.csv", 19, 127)]
)
def test_public_tables(shared, name, unsolved, tasks):
    result = passk.suspects(shared / "real/tables" / name)
    assert (result.unsolved, result.task_count) == (unsolved, tasks)
    assert len(result.grid) == min(tasks, 130)


def test_a_failure_beside_a_providers_error_is_no_evidence():
    frame = table(down="FF FF", wrong="FF FF", both="FF FF", easy="PP PF")
    broken = (frame.task_id == "down") | ((frame.task_id == "both") & (frame.trial == 0))
    frame["error"] = broken.map({True: "HTTP 500", False: ""})
    result = passk.suspects(frame)
    assert {one.task_id: (one.n, one.errors) for one in result.suspects} == {
        "wrong": (4, 0),
        "both": (2, 2),
    }
    assert result.unjudged == 1
