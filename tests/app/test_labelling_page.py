"""The Labels page: what reaches the other pages, and what never does."""

import passk
from tests.app.driving import press, visit, words


def results(folder):
    rows = [f"t{i // 2},{i % 2},{int(i % 3 > 0)},Reply {i}" for i in range(6)]
    (path := folder / "agent.csv").write_text("\n".join(["task_id,trial,passed,output", *rows]))
    return path


def in_force(app):
    view = app.session_state["view"]
    return sorted(view.data.labelled_trials(view.run).values())


def test_only_applied_answers_count_and_one_taken_back_goes(start, tmp_path):
    app = visit(start(results(tmp_path)), "labels")
    press(press(app, "Pass"), "Fail")
    assert in_force(app) == []
    assert in_force(press(app, "Apply 2 labels")) == [False, True]
    press(press(app, "Back"), "Skip")
    assert in_force(press(app, "Apply 1 label")) == [True]
    press(press(app, "Back"), "Back")
    assert in_force(press(app, "Apply 1 label")) == []
    assert not app.error
    assert in_force(press(press(app, "Fail"), "Apply 1 label")) == [False]
    assert in_force(press(app, "Remove labels.csv")) == []


def test_the_next_round_holds_only_what_has_no_label(start, tmp_path):
    app = visit(start(results(tmp_path)), "labels")
    for word in ("Pass", "Skip", "Pass", "Fail", "Skip", "Pass"):
        press(app, word)
    assert in_force(press(app, "Choose more")) == [False, True, True, True]
    assert "0 of 2 read" in words(app)


def test_a_bad_file_is_reported_and_the_labels_stay(start, tmp_path):
    app = press(press(visit(start(results(tmp_path)), "labels"), "Pass"), "Apply 1 label")
    app.main.file_uploader[0].upload("notes.csv", b"a,b\n1,2\n").run()
    assert "notes.csv" in words(app)
    assert "passk-upload" not in words(app)
    assert in_force(app) == [True]


def test_the_memo_names_the_applied_file_as_it_is_downloaded(start, tmp_path):
    app = press(press(visit(start(results(tmp_path)), "labels"), "Pass"), "Apply 1 label")
    view = app.session_state["view"]
    memo = passk.report(view.data, settings=view.settings, k=1)
    assert "--labels labels.csv" in memo.html
