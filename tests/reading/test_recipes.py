"""Each option of a recipe does what it says."""

import pytest

import passk
from passk.model.conditions import Condition
from passk.model.errors import PasskError
from passk.model.settings import Settings
from tests.reading.support import (
    ALL_PASSED,
    EXPECTED,
    GRADES,
    LOST,
    NUMBERED,
    PASSED,
    ROWS,
    counts,
    csv,
    lines,
    only,
    per_task,
    refusal,
    report,
)
from tests.support import ROOT

ANY = {"ignore_column": "*"}


def test_a_row_has_the_fields_around_it_and_the_nearest_wins(load):
    tasks = {
        task: {"ok": True, "runs": [{"ok": bool(x)} for x in own]} for task, own in GRADES.items()
    }
    tasks["e"] = {"ok": True, "runs": [{"note": "crashed"}]}
    document = {"ok": True, "a.b": [{"who": {"id": name}, "cases": tasks} for name in "mn"]}
    rows = '"a.b"[].cases{case}.runs[]'
    data = load(document, rows=rows, model_column="who.id", outcome_column="ok", **ANY)
    assert counts(data) == dict.fromkeys("mn", EXPECTED | {"e": (1, 0)})
    assert data.trials("n", "", "b")[1].ref.place == "a.b[1].cases.b.runs[1]"


def test_rows_may_lie_in_several_lists_and_a_mistyped_path_is_reported(load):
    document = {"cases": PASSED, "lost": LOST}
    assert only(load(document, rows="cases[],lost[]")) == EXPECTED
    assert "'cases[]'" in refusal(load(document, rows="case[]"))
    with pytest.raises(PasskError, match="--rows"):
        load(document, rows="cases[0]")


def test_a_named_field_is_found_among_keys_that_differ_by_row(load):
    rows = [
        {"task": r["task"], "got": {"it": r["passed"], f"x{i}": 5, f"y{i}": 6}}
        for i, r in enumerate(ROWS)
    ]
    assert only(load(lines(*rows), outcome_column="got.it", **ANY)) == EXPECTED


def test_path_columns_read_only_the_files_that_fit(load_folder):
    files = {f"m/x/{task}/sum.json": {"n": 4, "c": sum(own)} for task, own in GRADES.items()}
    data = load_folder(files | {"m/all.csv": csv(ROWS)}, path_columns="{model}/*/{task}/sum.json")
    assert counts(data) == {"m": EXPECTED}
    assert report(data, "all.csv").status == "skipped"


def test_rows_that_are_not_kept_are_counted(load):
    rows = [row | {"kind": "trial"} for row in ROWS] + [
        {"kind": "warm-up", "task": "a", "passed": "?"}
    ]
    data = load(csv(rows), keep_rows="kind=Trial")
    assert only(data) == EXPECTED
    assert report(data, "trials.csv").skipped == 1


def test_a_column_that_chooses_rows_still_tells_the_rest_apart(load):
    rows = [
        {"model": model, "task_id": task, "trial": trial, "passed": trial == 2}
        for model in "ABC"
        for task in "xyz"
        for trial in (1, 2, 3)
    ]
    data = load(csv(rows), keep_rows=["model!=C", "task_id!=z", "trial>1"])
    found = [(run.model, run.n.tolist(), run.passes.tolist()) for run in data.runs]
    assert found == [(model, [2, 2], [1, 1]) for model in "AB"]
    assert data.runs[0].batch_names == ("trial 2", "trial 3")


CELLS = ["", "0", "1", "1.0", "2", "10", "0,5", "-3", "yes", " No ", "Hard", "1234567890123456789"]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x", ["1", "1.0", "2", "10", "0,5", "-3", "yes", "Hard", CELLS[-1]]),
        ("x=1", ["1", "1.0", "yes"]),
        ("x == 'hard'", ["Hard"]),
        ("x=", [""]),
        ("x!=1", [cell for cell in CELLS if cell not in ("1", "1.0", "yes")]),
        ("x!=no", [cell for cell in CELLS if cell not in ("0", " No ")]),
        ("x>=2", ["2", "10"]),
        ("x<1", ["0", "0,5", "-3"]),
        ("x=1234567890123456788", []),
    ],
)
def test_a_condition_means_the_same_for_rows_and_for_tasks(load, text, cells):
    assert list(filter(Condition.parse(text, "--where").holds, CELLS)) == cells
    table = csv({"task": f"t{i}", "x": cell, "passed": 1} for i, cell in enumerate(CELLS))
    for option in ("keep_rows", "where") if cells else ():
        assert set(only(load(table, **{option: text}, **ANY))) == {
            f"t{CELLS.index(c)}" for c in cells
        }


@pytest.mark.parametrize("text", ["=1", "x>high", "x=>1", "x<"])
def test_a_mistyped_condition_is_refused(load, text):
    with pytest.raises(PasskError, match="--pass-if"):
        load(csv(ROWS), pass_if=text)


def test_all_criteria_must_hold_and_the_first_that_fails_is_the_cause(load):
    table = (
        "task,right,safe,ms\nx,0.9,yes,10\nx,0.5,no,10\nx,1,no,10\nx,1,yes,\nx,0,yes,\nx,1,yes,99\n"
    )
    data = load(table, pass_if=["right>=0.8", "safe", "ms<50"])
    found = [(trial.outcome, trial.cause) for trial in data.trials("trials", "", "x")]
    assert [outcome for outcome, _ in found] == ["pass", "fail", "fail", "error", "fail", "fail"]
    assert [found[i][1].split()[0] for i in (1, 2, 5)] == ["right>=0.8", "safe", "ms<50"]
    assert "'slow'" in refusal(load(table.replace("99", "slow"), pass_if="ms<50", **ANY))
    assert "'speed'" in refusal(load(table, pass_if=["safe", "speed<50"]))


def test_an_error_flag_outweighs_the_outcome(load):
    data = load("task,score,broke\nx,1,\nx,0,false\nx,1,true\nx,-1,429\n", error_if="broke")
    assert (only(data), data.runs[0].errors.sum()) == ({"x": (4, 1)}, 2)


VOTES = {"a": "110", "b": "001", "c": "10", "d": "1E", "e": "EE", "f": "111"}


@pytest.mark.parametrize("numbered", [{}, {"trial": 0}])
@pytest.mark.parametrize(
    ("rule", "outcomes"),
    [("last", "FPFEEP"), ("all", "FFFEEP"), ("any", "PPPPEP"), ("majority", "PFFPEP")],
)
def test_the_rows_of_one_trial_combine(load, numbered, rule, outcomes):
    rows = [{"task": t, "passed": vote.strip("E")} | numbered for t in VOTES for vote in VOTES[t]]
    data = load(csv(rows), same_trial=rule)
    assert only(data) == {t: (1, int(own == "P")) for t, own in zip(VOTES, outcomes, strict=True)}
    assert "".join(data.trials("trials", "", t)[0].outcome[0].upper() for t in VOTES) == outcomes


def test_the_last_row_is_the_latest_where_rows_have_times(load):
    table = "task,passed,timestamp\nx,1,2026-03-01T11:00\nx,0,2026-03-01T10:00\n"
    assert only(load(table, same_trial="last")) == {"x": (1, 1)}


def test_tries_stop_on_a_pass(load):
    table = "task,passed,tries\na,1,1\nb,1,2\nc,0,2\nd,1,2\n"
    data = load(table, tries_column="tries")
    assert only(data) == {"a": (1, 1), "b": (2, 1), "c": (2, 0), "d": (2, 1)}
    [run] = passk.summary(data, k=[1, 2]).runs
    assert [run.at(k).pass_at_k.value for k in (1, 2)] == pytest.approx([1 / 4, 3 / 4])
    assert "row 4" in refusal(load(table.replace("0,2", "0,0"), tries_column="tries"))


def test_a_list_holds_trials_or_the_parts_of_one(load):
    content = lines(*per_task(lambda g: {"rewards": g}))
    assert only(load(content)) == only(load(content, lists="trials")) == EXPECTED
    assert only(load(content, lists="all")) == ALL_PASSED
    assert only(load(content, lists="last")) == {t: (1, own[-1]) for t, own in GRADES.items()}


def test_several_outcome_columns_are_trials_or_models_and_never_criteria(load):
    table = "task,old,new\nx,1,1\ny,0,1\nTotal,1,2\n"
    assert only(load(table, outcome_column="old,new")) == {"x": (2, 2), "y": (2, 1)}
    data = load(table, outcome_column="old,new", model_column="old,new")
    assert counts(data) == {"old": {"x": (1, 1), "y": (1, 0)}, "new": {"x": (1, 1), "y": (1, 1)}}
    numbered = csv(row | {"safe": True} for row in NUMBERED)
    assert "--pass-if" in refusal(load(numbered, outcome_column="passed,safe"))


def test_a_row_called_total_is_kept_or_dropped_as_asked(load):
    table = "task,passed\nx,1\nx,1\nTotal,1\n"
    assert "--total-rows" in refusal(load(table))
    assert set(only(load(table, total_rows="keep"))) == {"x", "Total"}
    assert set(only(load(table, total_rows="drop"))) == {"x"}


def test_an_encoding_overrides_the_detected_one(load):
    assert only(load("task,passed\nżółć,1\n".encode("cp1250"), encoding="cp1250")) == {
        "żółć": (1, 1)
    }


@pytest.mark.parametrize(
    "content",
    [
        b"SQLite format 3\0" + bytes(999),
        (ROOT / "docs/overview.png").read_bytes(),
        bytes(range(256)) * 9,
    ],
    ids=["sqlite", "png", "bytes"],
)
@pytest.mark.parametrize("name", ["results.db", "results.csv", "results"])
def test_an_unknown_kind_of_file_is_called_that(load, content, name):
    message = refusal(load(content, name))
    assert "kind of file" in message
    assert "UTF-8" not in message


def test_task_info_takes_the_column_that_is_named_as_the_id(load, write):
    results = "task,passed\n1,1\n2,0\n3,1\n"
    info = write(
        {
            "a.csv": "row,task_id,tier\n1,3,gold\n2,2,tin\n3,9,tin\n",
            "b.csv": "x,y,tier\n1,3,gold\n2,2,tin\n",
        }
    )
    assert only(load(results, task_info=info / "a.csv", where="tier=gold")) == {"3": (1, 1)}
    assert "could each hold" in refusal(load(results, task_info=info / "b.csv"))


def test_a_resumed_run_has_one_trial_of_a_task_whatever_its_ids_and_times(load):
    rows = [f"x,{i % 2},{str(i) * 32},2026-03-0{i}T23:00" for i in (2, 3)]
    assert only(load("\n".join(["task,passed,uuid,timestamp", *rows]), same_trial="last")) == {
        "x": (1, 1)
    }
    assert only(load("task,passed,date\nx,0,2026-03-01\nx,1,2026-03-02\n", same_trial="last")) == {
        "x": (2, 1)
    }


def test_a_record_that_lacks_the_named_outcome_is_not_graded_by_another(load_folder):
    files = {
        f"{i}.json": {"model": "m", "task": "x", "trial": i, "success": True} for i in range(3)
    }
    files["0.json"]["judge"] = False
    data = load_folder(files, outcome_column="judge")
    assert (only(data), data.runs[0].errors.sum()) == ({"x": (3, 0)}, 2)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_that_were_joined_have_one_header(load, mark):
    first, second = csv(NUMBERED[:8]), csv(NUMBERED[8:])
    assert only(load(first + mark + second, "r.csv")) == EXPECTED
    moved = csv([{"trial": row["trial"]} | row for row in NUMBERED[8:]])
    assert "second header" in refusal(load(first + mark + moved, "r.csv"))


@pytest.mark.parametrize(
    "times",
    [
        ("1767261600", "1767261700"),
        ("1/13/2026 9:00", "1/13/2026 13:05"),
        ("Jan 13, 2026 9:05 AM", "Jan 13, 2026 1:05 PM"),
        ("2026-01-13 11:05 AM", "2026-01-13 01:05 PM"),
        ("2026-01-01T12:00:00+02:00", "2026-01-01T11:00:00Z"),
    ],
)
def test_the_last_row_of_a_trial_is_the_latest_however_times_are_written(load, times):
    rows = [{"task": "a", "passed": i, "when": time} for i, time in enumerate(times)]
    for ordered in (rows, rows[::-1]):
        data = load(csv(ordered), "r.csv", same_trial="last", time_column="when")
        assert only(data) == {"a": (1, 1)}


def test_an_error_flag_takes_all_the_trials_of_a_row_of_counts(load):
    [run] = load("task,n,c,crash\na,4,1,no\nb,6,2,yes\n", "r.csv", error_if="crash").runs
    assert [list(own) for own in (run.n, run.passes, run.errors)] == [[4, 6], [1, 0], [0, 6]]


@pytest.mark.parametrize("label", ["Total (4 tasks)", "**Total**", "m total", "", "Yhteensä"])
def test_a_row_that_sums_up_the_others_is_never_a_task_unasked(load, label):
    table = csv([*per_task(lambda own: {"n": 4, "c": sum(own)}), {"task": label, "n": 16, "c": 9}])
    if label == "Yhteensä":
        assert "a task or a total" in refusal(load(table, "r.csv"))
    else:
        assert only(load(table, "r.csv")) == EXPECTED
    assert only(load(table, "r.csv", total_rows="drop")) == EXPECTED


def test_a_row_of_means_under_columns_of_trials_is_asked_about(load):
    table = "task,trial_1,trial_2\na,1,0\nb,1,1\nc,0,0\nd,1,1\nΣ,0.75,0.5\n"
    assert "a task or a total" in refusal(load(table, "r.csv"))


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("1", "0"), ("Yes", "no")])
@pytest.mark.parametrize("asked", ["yes", "true", "1"])
def test_a_yes_is_a_yes_in_any_spelling(load, yes, no, asked):
    table = f"task,passed,flag\na,1,{yes}\nb,1,{no}\n"
    assert only(load(table, "r.csv", where=f"flag!={asked}")) == {"b": (1, 1)}
    assert only(load(table, "r.csv", error_if=f"flag={asked}")) == {"a": (1, 0), "b": (1, 1)}
    assert only(load(table, "r.csv", pass_if=f"flag={asked}")) == {"a": (1, 1), "b": (1, 0)}


def test_task_ids_are_compared_as_text(load):
    assert only(load("task,passed\n1.1,1\n1.10,0\n", "r.csv", where="task!=1.10")) == {
        "1.1": (1, 1)
    }


def test_a_table_in_a_folder_is_read_or_named_whatever_its_ending(load_folder):
    table = "|task|passed|\n|-|:-:|\n|a|1|\n|b|0|\n"
    files = {"one.md": table, "two.dat": lines(*ROWS), "old.bak": csv(ROWS), "notes.md": "# Hi"}
    data = load_folder(files | {"report.md": "# Report\n\n" + table})
    assert counts(data) == {"one.md": {"a": (1, 1), "b": (1, 0)}, "two.dat": EXPECTED}
    [note] = (note.message for note in data.notes if note.code == "skipped")
    assert "report.md" in note
    assert "notes.md" not in note


def versions(*cells):
    """The task at each place has one trial more than the one before."""
    rows = (f"t{i},{cell},1" for i, cell in enumerate(cells) for _ in range(i + 1))
    return "task,ver,passed\n" + "\n".join(rows) + "\n"


@pytest.mark.parametrize("option", ["keep_rows", "where"])
@pytest.mark.parametrize(
    ("condition", "tasks"),
    [
        ("=1.10", "1"),
        ("=1.1", "0"),
        ("!=1.10", "0234"),
        ("=2", "23"),
        ("=02", "4"),
        (">1.1", "234"),
    ],
)
def test_a_filter_tells_versions_apart(load, option, condition, tasks):
    data = load(versions("1.1", "1.10", "2", "2.0", "02"), **{option: f"ver{condition}"})
    assert list(only(data)) == [f"t{i}" for i in tasks]


@pytest.mark.parametrize("option", ["keep_rows", "where"])
@pytest.mark.parametrize("sign", ["=", "!="])
def test_a_filter_in_another_spelling_is_refused(load, option, sign):
    data = load(versions("1.1", "1.2"), **{option: f"ver{sign}1.10"})
    assert "has '1.1', but no '1.10'" in refusal(data)


@pytest.mark.parametrize(("one", "same"), [("1", "01"), ("1", "1.0"), ("run-1", "run-01")])
def test_a_padded_trial_is_the_same_trial(load, one, same):
    text = f"task,trial,passed\na,{one},0\na,{same},1\na,{one}0,1\nb,{one},1\n"
    assert "Two rows are both" in refusal(load(text))
    assert only(load(text, same_trial="last")) == {"a": (2, 2), "b": (1, 1)}


def test_a_column_to_ignore_must_be_on_some_side(load, write):
    assert "No table has the column 'vre'" in refusal(load(versions(1, 2), ignore_column="vre"))
    folder = write({"a.csv": versions(1, 2), "b.csv": "task,passed\nt0,1\nt1,0\n"})
    sides = {"baseline": folder / "a.csv", "candidate": folder / "b.csv"}
    with pytest.raises(passk.InputError, match="'vre'"):
        passk.compare(**sides, k=1, settings=Settings().updated(ignore_column="vre"))
    passk.compare(**sides, k=1, settings=Settings().updated(ignore_column="ver"))
