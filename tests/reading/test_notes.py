"""Notes speak up where the numbers would mislead, and only there."""

import numpy as np
import pytest

from tests.reading.support import notes


def counts_table(pairs):
    return "task,n,c\n" + "".join(f"t{i},{n},{c}\n" for i, (n, c) in enumerate(pairs))


def test_the_errors_note_gives_the_headline_under_both_rules(load):
    table = "task,passed\nx,1\nx,\ny,\ny,\n"
    note = notes(load(table))["errors"]
    assert note.headline
    assert note.models == ("trials",)
    assert (
        "3 of 4 trials: pass@1 is 25.0% with errors as failures, as here, or 100%" in note.message
    )
    assert "(y)" in notes(load(table, errors="exclude"))["tasks_dropped"].message


def test_a_rare_error_stays_out_of_the_headline(load):
    assert not notes(load("task,n,c,errors\nx,1000,500,1\n"))["errors"].headline


def test_many_models_share_one_note(load):
    rows = "".join(f"m{i},x,{outcome}\n" for i in range(39) for outcome in ("1", "0.5", ""))
    data = load("model,task,score\n" + rows)
    assert [(note.code, len(note.models)) for note in data.notes] == [
        ("errors", 39),
        ("partial_credit", 39),
    ]


@pytest.mark.parametrize("event", ["success", "failure"])
def test_stopping_at_the_first_success_or_failure_is_noted(load, event):
    first = np.random.default_rng(0).geometric(0.4, 40)
    n, events = np.minimum(first, 5), (first <= 5).astype(int)
    table = counts_table(zip(n, events if event == "success" else n - events, strict=True))
    assert event in notes(load(table))["outcome_dependent_n"].message


def test_ordinary_uneven_n_is_not_noted(load):
    rng = np.random.default_rng(1)
    rows = [
        f"m{model},t{task},{n},{rng.binomial(n, rate)}\n"
        for model, rate in enumerate(np.linspace(0, 1, 200))
        for task, n in enumerate(rng.integers(1, 6, 30))
    ]
    assert load("model,task,n,c\n" + "".join(rows)).notes == ()
