"""The Trend page."""

from tests.app.driving import press, visit, words
from tests.history.support import nightly, write, write_each
from tests.support import HOSTILE, ROOT


def test_the_example_shows_its_regression(start):
    said = words(visit(start(), "trend"))
    assert "Worse" in said and "From 2026-03-10" in said and "Tool timeout" in said


def test_tasks_that_died_are_not_called_steady(start):
    app = visit(start(ROOT / "tests/cases/screens/three-dead-tasks.csv"), "trend", task_steps=True)
    assert "Tasks changed" in words(app) and "3 tasks got worse from 2026-05-07" in words(app)
    assert "No lasting change" not in words(app) and len(app.dataframe[0].value) == 3


def test_results_from_one_time_say_how_to_get_a_history(start, tmp_path):
    app = visit(start(write(tmp_path / "a.csv", *nightly(1))), "trend")
    assert "nothing to follow yet" in words(app)


def test_an_ambiguous_date_is_asked_about(start, tmp_path):
    path = write(tmp_path / "a.csv", *nightly(6, date=lambda night: f"0{night + 1}/04/2026"))
    app = visit(start(path), "trend")
    assert "day or the month first" in words(app) and "--" not in words(app)
    assert "No lasting change in 6 snapshots" in words(press(app, "Day first"))


def test_one_of_several_histories_is_picked_and_its_tables_open(start, tmp_path):
    write_each(tmp_path / "a", nightly(9, model=HOSTILE, trials=1))
    write_each(tmp_path / "b", nightly(8, model="broken", broken_from=4))
    app = start(tmp_path)
    assert "pass^1 is tested" in words(visit(app, "trend", snapshots=True, stretches=True))
    assert len(app.table) == 2
    assert "From night-5" in words(visit(app, "trend", follow="broken"))
