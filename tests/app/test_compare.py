import pytest

from tests.app.driving import cards, fill, plain, press, upload, visit, words
from tests.support import AIRLINE, write_counts, write_trials

NIGHTLY = "support-v2 nightly (simulated)"


@pytest.fixture
def file(tmp_path):
    return write_counts(
        tmp_path / "runs.csv",
        a=(4, [4] * 30 + [0] * 10),
        b=(4, [0] * 3 + [4] * 37),
        c=(4, [1] * 40),
    )


def open_link(app, **url):
    visit(app, "compare")
    app.query_params.update(url)
    return app.run()


def test_both_models_come_before_their_difference(start, file):
    app = visit(start(file), "compare", baseline="a", candidate="b", k=4)
    assert list(cards(app).values()) == ["75%", "93%", "+18"]
    assert "3 tasks broke: t0, t1 and t2" in words(app)


def test_the_sides_swap(start, file):
    app = press(visit(start(file), "compare", baseline="a", candidate="b", k=4), "Swap")
    assert list(cards(app).values()) == ["93%", "75%", "-18"]


def test_the_two_lists_of_tasks_hold_different_tasks(start, file):
    app = visit(start(file), "compare", baseline="a", candidate="b", detail="Tasks that changed")
    worse, better = (set(table.value["Task"]) for table in app.dataframe)
    assert (worse, better) == ({"t0", "t1", "t2"}, {f"t{task}" for task in range(30, 40)})


def test_a_task_opens_with_both_models_trials(start, tmp_path):
    file = write_trials(tmp_path / "runs.csv", a=["PP", "PF"], b=["FF", "PF"])
    said = words(visit(start(file), "compare", detail="Tasks that changed", changed="t0"))
    assert "Baseline:" in said
    assert "Candidate:" in said


def test_a_link_opens_a_change_in_a_history(start):
    app = open_link(start(), history=NIGHTLY, change="2026-03-10")
    assert "worse than the baseline" in words(app)
    assert f"{NIGHTLY} from 2026-03-10 is worse" in " ".join(
        plain(said.value) for said in press(app, "Write the memo").markdown
    )
    assert "the change at" not in words(press(app, "Compare models instead"))


def test_files_split_by_file_are_compared_in_their_order(start, tmp_path):
    marks = {"week9": "PP", "week10": "FF"}
    files = [write_trials(tmp_path / f"{name}.csv", a=[one] * 9) for name, one in marks.items()]
    app = press(visit(start(*files), "compare", k=2), "Split into a run per file")
    assert list(cards(app).values())[:2] == ["100%", "0%"]


def test_typed_prices_give_a_frontier(start, file):
    app = visit(start(file), "compare", compare="Cost", k=4)
    assert "record no cost" in words(app)
    assert "--price" not in words(app)
    fill(app, {"A trial of a": 1.0, "A trial of c": 0.1})
    assert "c with up to 3 tries succeeds on 75%" in words(app)
    press(fill(app, {"A trial of c": 0.0}), "Write the memo")
    assert any("Ship c if" in said.value for said in app.markdown)


def test_the_memo_follows_the_ranking_metric(start, file):
    app = visit(start(file), "compare", compare="Ranking", k=4)
    app.segmented_control(key="option metric").set_value("pass_at_k")
    press(app.run(), "Write the memo")
    assert any(
        "at least one of 4" in said.value and "Ship c" in said.value for said in app.markdown
    )


def test_the_memo_is_written_after_the_compared_models_have_gone(start, tmp_path):
    app = visit(start(), "compare")
    upload(app, "one.csv", write_counts(tmp_path / "one.csv", mine=(4, AIRLINE)).read_bytes())
    upload(app, "bad.csv", b"task_id,passed\nx,yes\nx,maybe\n")
    press(app, "Write the memo")
    assert any("Ship mine if" in said.value for said in app.markdown)


def test_many_models_are_priced_one_at_a_time(start, tmp_path):
    file = write_trials(tmp_path / "many.csv", **{f"m{i}": ["PF", "FP"] for i in range(9)})
    app = visit(start(file), "compare", compare="Cost", k=2)
    assert len(app.main.number_input) == 2
    fill(app, {"A trial of m0": 2.0, "Model to price": "m7", "A trial of m7": 0.5})
    assert "m0: 2; m7: 0.5" in words(app) and "m7 with" in words(app)
