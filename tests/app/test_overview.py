import pytest

from tests.app.driving import cards, visit, words
from tests.history.support import write
from tests.support import AIRLINE, rotated, write_counts, write_trials


@pytest.fixture
def airline(tmp_path):
    return write_counts(tmp_path / "a.csv", agent=(4, AIRLINE), sure=(4, [4] * 9 + [0]))


def test_the_cards_give_the_published_figures(start, airline):
    app = start(airline)
    assert list(cards(app).values()) == ["20%", "42%", "72%", "80%"]
    assert "badge[model-based]" not in words(app)


def test_every_card_past_the_trials_is_labelled(start, airline):
    assert words(start(airline, k="8")).count("badge[model-based]") == 3


def test_all_runs_are_listed_as_numbers_with_the_best_first(start, airline):
    table = start(airline).dataframe[0].value
    assert table["Run"].tolist() == ["sure", "agent"]
    assert table["pass^4"].tolist() == pytest.approx([90, 20])
    assert table["Trials"].tolist() == [40, 200]


def test_at_least_m_gets_a_card(start, airline):
    assert cards(start(airline, at_least="3"))["At least 3 of 4"] == "28%"  # 14 of the 50 tasks.
    assert "impossible" in words(start(airline, at_least="5"))


def test_the_graded_figure_stands_beside_the_corrected_one(start, airline):
    app = start(airline, false_pass="0.1", false_fail="0.1", k="1")
    assert cards(app)["One attempt, pass@1"] == "40%"  # (0.42 - 0.1) / 0.8
    assert "as graded 42%" in words(app)


def test_a_note_that_could_change_the_answer_stands_beside_it(start, tmp_path):
    file = write_trials(tmp_path / "a.csv", b=["PEEE"] * 5, c=rotated("PPPF", 5))
    assert "warning:] " in words(start(file, run="b"))
    assert "warning:] " not in words(start(file, run="c"))


def test_only_a_first_visit_gets_the_introduction(start, airline):
    assert "passk says how reliable" in words(start())
    assert "simulated" not in words(start(airline)).lower()


@pytest.mark.parametrize("columns", [{"model": "agent"}, {}])
def test_a_history_is_shown_at_its_latest_stretch(start, tmp_path, columns):
    for night in range(10):
        rows = [{**columns, "task": t, "n": 4, "c": 4 * (t < 5 or night < 6)} for t in range(50)]
        write(tmp_path / f"night-{night}.csv", [row | {"cost": night} for row in rows])
    app = start(tmp_path, k="1")
    assert cards(app)["One attempt, pass@1"] == "10%"
    assert "latest steady stretch, night-6 to night-9" in words(app)
    assert cards(visit(app, "users"))["One task, once"] == "90%"
    assert ("all snapshots pooled" in words(visit(app, "tasks"))) == bool(columns)
    whole = cards(visit(app, "overview", all_snapshots=True))["One attempt, pass@1"]
    assert whole == ("64%" if columns else "10%")


def test_one_trial_per_task_opens_on_its_measured_figure_unless_k_is_chosen(start, tmp_path):
    file = write_counts(tmp_path / "a.csv", once=(1, [1] * 11 + [0] * 9), often=(4, AIRLINE))
    assert cards(start(file, run="once")) == {
        "One attempt, pass@1": "55%",
        "Failure in a month, 1 use": "45%",
    }
    for url in ({"run": "once", "k": "4"}, {"run": "often"}):
        assert "Failure in a month, 4 uses" in cards(start(file, **url))
