"""Reference labels reach the right trials, whatever happens to the results on the way."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import passk
from passk.api.history import histories
from passk.model.errors import InputError, QuestionError
from passk.model.run import LABELS
from passk.results.selection import one_model

HEADER = "model,benchmark,task_id,trial,label"
GRADES = {"a": "1100", "b": "1010", "c": "0001"}
MARKED = {("a", 1): "pass", ("a", 2): "fail", ("b", 2): "yes", ("b", 4): "no", ("c", 1): "0"}
COUNTS = [[2, 0, 0], [1, 0, 0], [0, 2, 1], [0, 1, 0]]
"""What `MARKED` gives under each name in `LABELS`, counted by hand."""
TRIALS = {("", *key): label in ("pass", "yes") for key, label in MARKED.items()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(name, header, rows):
    with open(name, "w", newline="", encoding="utf-8") as stream:  # noqa: PTH123
        csv.writer(stream).writerows([header.split(","), *rows])
    return name


def rows(first=1, marked=MARKED):
    return [
        (task, i + first, grade, marked.get((task, i + 1), ""))
        for task, grades in GRADES.items()
        for i, grade in enumerate(grades)
    ]


def results(name="r.csv", first=1, model="m"):
    return write(name, "model,task_id,trial,passed", [(model, *row[:3]) for row in rows(first)])


def with_column(name="r.csv", marked=MARKED):
    return write(name, "task_id,trial,passed,human_label", rows(marked=marked))


def labels(name="labels.csv", model="m", more=()):
    own = [(model, "", *key, label) for key, label in MARKED.items()]
    return write(name, HEADER, [*own, *more])


def labelled(data, run=None):
    return {key[:3]: label for key, label in data.labelled_trials(run or data.runs[0]).items()}


def counts(run):
    return [run.labels[name].tolist() for name in LABELS]


def note(data, code):
    [found] = (one.message for one in data.notes if one.code == code)
    return found


def test_a_column_and_a_file_give_the_same_counts_and_agree_when_used_together():
    for data in (
        passk.load(results(), labels=labels()),
        passk.load(with_column(), label_column="human_label"),
        passk.load(with_column(), label_column="human_label", labels=labels(model="")),
    ):
        assert counts(data.runs[0]) == COUNTS
        assert labelled(data) == TRIALS
        assert not [one for one in data.notes if one.code.startswith("labels")]
    assert passk.load(results()).runs[0].labels == {}


@pytest.mark.parametrize("marked", [MARKED, {("a", 1): "pass", ("a", 3): "fail"}])
def test_a_sparse_column_of_grades_is_offered_as_labels_even_if_it_agrees(marked):
    with pytest.raises(QuestionError, match="--label-column human_label"):
        passk.load(with_column(marked=marked))
    assert passk.load("r.csv", ignore_column="human_label").runs[0].labels == {}
    passk.init("r.csv")
    assert passk.load("r.csv").runs[0].labels


@pytest.mark.parametrize("word", ["maybe", "0.5", "partial"])
def test_an_unknown_label_is_refused_by_name(word):
    with pytest.raises(InputError, match=f"'{word}' in 'human_label'"):
        passk.load(with_column(marked={("a", 1): word}), label_column="human_label")
    with pytest.raises(InputError, match=f"'{word}' in 'label'"):
        passk.load(results(), labels=labels(more=[("m", "", "c", 2, word)]))


def test_a_label_that_the_recipe_would_reverse_is_refused():
    with pytest.raises(InputError, match="'0' in 'label'"):
        passk.load(results(), labels=labels(), pass_values="0", fail_values="1")


def test_lost_contradicting_and_errored_labels_are_reported_and_do_not_count():
    write("r.csv", "task_id,trial,passed", [*(row[:3] for row in rows()), ("c", 5, "error")])
    more = [("a", 1, "PASS"), ("c", 2, "pass"), ("c", 2, "fail"), ("c", 5, "pass"), ("c", 3, "")]
    more += [("z", 1, "pass"), ("a", 9, "pass")]
    data = passk.load("r.csv", labels=labels(model="", more=[("", "", *row) for row in more]))
    assert counts(data.runs[0]) == COUNTS
    assert "2 labels" in note(data, "labels_unmatched")
    assert "'z'" in note(data, "labels_unmatched")
    assert "task 'c' #2" in note(data, "labels_contradict")
    assert "task 'c' #5" in note(data, "labels_on_errors")


@pytest.mark.parametrize(
    ("header", "row", "said"),
    [
        (HEADER, ("other", "", "a", 1, "pass"), "none of its labels"),
        (HEADER, ("m", "", "a", 1, ""), "no label yet"),
        ("task_id,trial,label", ("a", 1, "pass"), "could be for 'm' or 'n'"),
        ("model,task_id,label", ("m", "a", "pass"), "several trials"),
        ("model,task_id,trial,passed,note", ("m", "a", 1, 1, "x"), "no column called label"),
    ],
)
def test_a_file_that_cannot_be_joined_says_why(header, row, said):
    with pytest.raises(InputError, match=said):
        passk.load([results(), results("n.csv", model="n")], labels=write("l.csv", header, [row]))


def test_counts_have_no_trials_to_label():
    write("r.csv", "task_id,n,c,human", [("a", 4, 2, "pass"), ("b", 4, 1, "")])
    with pytest.raises(InputError, match="no trials to label"):
        passk.load("r.csv", labels=labels())
    with pytest.raises(InputError, match="no trials to label"):
        passk.load("r.csv", label_column="human")


def test_trials_are_numbered_as_passk_shows_them_or_as_the_results_do():
    write("bare.csv", "model,task_id,passed", [("m", task, grade) for task, _, grade, _ in rows()])
    assert counts(passk.load("bare.csv", labels=labels()).runs[0]) == COUNTS
    assert counts(passk.load(results(first=0), labels=labels()).runs[0]) == COUNTS
    write("own.csv", "task,trial,label", [(t, i, label) for t, i, _, label in rows(0) if label])
    data = passk.load("r.csv", labels="own.csv")
    assert labelled(data) == TRIALS
    assert "own numbers" in note(data, "labels_numbering")


def test_where_both_numberings_fit_the_name_of_the_column_decides():
    write("r.csv", "task_id,trial,passed", [row[:3] for row in reversed(rows())])
    with pytest.raises(InputError, match="logged_trial"):
        passk.load("r.csv", labels=write("l.csv", "task,trial,label", [("a", 1, "pass")]))
    for name, number in (("#", 1), ("logged_trial", 4)):
        data = passk.load("r.csv", labels=write("l.csv", f"task,{name},label", [("a", 1, "pass")]))
        assert labelled(data) == {("", "a", number): True}
    sheet = write("l.csv", f"{HEADER},prompt,transcript", [("", "", "a", 1, "pass", "Hi", "Ho")])
    data = passk.load("r.csv", labels=sheet)
    assert labelled(data) == {("", "a", 1): True}


def test_ids_match_after_a_spreadsheet_unless_two_fit():
    ids = ["007", "=1+1", "1.10", "08", "8"]
    write("r.csv", "task_id,trial,passed", [(t, i, i % 2) for t in ids for i in (1, 2)])
    given = [(task, 1, "pass") for task in ("7", "'=1+1", "1.1", "8")]
    data = passk.load("r.csv", labels=write("l.csv", "task_id,trial,label", given))
    assert {task for _, task, _ in labelled(data)} == set(ids[:3])
    assert "'8'" in note(data, "labels_unmatched")
    data = passk.load(
        "r.csv", labels=write("l.csv", "task_id,trial,label", [("08", 1, 1), ("8", 2, 1)])
    )
    assert set(labelled(data)) == {("", "08", 1), ("", "8", 2)}


def test_a_file_of_labels_among_the_results_is_not_read_as_results(folder):
    (folder / "all").mkdir()
    results("all/r.csv")
    data = passk.load("all", labels=labels("all/l.csv"))
    assert counts(data.runs[0]) == COUNTS
    assert "l.csv" in data.hashes()
    assert "--labels" in note(passk.load("all"), "skipped")


def test_labels_follow_renamed_pooled_and_filtered_runs():
    paths = [results("a.csv", model="k"), results()]
    data = passk.load(paths, labels=labels(), rename={"*": "both"})
    assert counts(data.runs[0]) == COUNTS
    assert labelled(data) == {(b, t, i + 4): v for (b, t, i), v in TRIALS.items()}
    kept = passk.load(results(), labels=labels(), where="task_id=b")
    assert counts(kept.runs[0]) == [[own[1]] for own in COUNTS]
    assert len(labelled(kept)) == 2
    write("l.csv", "task,trial,label", [("a", 1, 1)])
    assert passk.load(results(), labels="l.csv", where="task_id=b").runs[0].labels == {}


def test_labels_follow_pooled_benchmarks():
    write("r.csv", "benchmark,task_id,trial,passed", [(b, *r[:3]) for b in "xy" for r in rows()])
    with pytest.raises(InputError, match="Name the benchmark"):
        passk.load("r.csv", labels=labels(model=""))
    data = passk.load("r.csv", labels=write("l.csv", HEADER, [("", "y", "a", 1, "fail")]))
    run = one_model(data.runs, None)
    assert run.labels["false_passes"].tolist() == [0, 0, 0, 1, 0, 0]
    assert labelled(data, run) == {("y", "a", 1): False}


@pytest.mark.parametrize(("rule", "expected"), [("all", True), ("any", True), ("last", False)])
def test_a_label_on_any_vote_counts_but_not_one_on_an_earlier_try(rule, expected):
    votes = [("a", 1, 1, "fail"), ("a", 1, 0, ""), ("a", 2, 1, "pass"), ("b", 1, 0, "")]
    write("r.csv", "task_id,trial,passed,human", votes)
    data = passk.load("r.csv", label_column="human", same_trial=rule)
    assert (("", "a", 1) in labelled(data)) == expected


@pytest.mark.parametrize("copies", ["once", "separate"])
def test_the_labels_of_a_copy_count(copies):
    own = [("m", f"{i:032x}", *row) for i, row in enumerate(rows())]
    write("a.csv", "model,uuid,task_id,trial,passed", [row[:-1] for row in own])
    write("b.csv", "model,uuid,task_id,trial,passed,human", own)
    [run] = passk.load(["a.csv", "b.csv"], label_column="human", copies=copies).runs
    assert (run.n.sum(), counts(run)) == (12, COUNTS)


def test_a_row_of_several_trials_needs_a_label_or_a_blank_for_each():
    write("r.csv", "task_id,trial_1,trial_2,h1,h2", [("a", 1, 0, "", "pass"), ("b", 1, 1, "", "")])
    data = passk.load("r.csv", label_column="h1,h2")
    assert labelled(data) == {("", "a", 2): True}
    with pytest.raises(InputError, match="--labels"):
        passk.load("r.csv", label_column="h2", ignore_column="h1")
    lists = [{"task": "a", "results": [1, 0], "human": [None, True]}, {"task": "b", "results": [1]}]
    with open("r.jsonl", "w", encoding="utf-8") as stream:  # noqa: PTH123
        stream.write("\n".join(map(json.dumps, lists)))
    data = passk.load("r.jsonl", label_column="human")
    assert labelled(data) == {("", "a", 2): True}
    write("r.csv", "task_id,tries,passed,human", [("a", 3, 1, "fail"), ("b", 1, 1, "")])
    data = passk.load("r.csv", label_column="human", tries_column="tries")
    assert labelled(data) == {("", "a", 3): False}


def test_a_log_takes_labels_from_a_file_or_from_its_metadata(folder):
    samples = [
        {
            "id": task,
            "epoch": trial,
            "scores": {"judge": {"value": "IC"[int(grade)]}},
            "metadata": {"human": label},
        }
        for task, trial, grade, label in rows()
    ]
    about = {"model": "m", "task": "bench", "task_id": "x", "created": "2026-01-01T00:00:00Z"}
    log = {"version": 2, "status": "success", "eval": about, "samples": samples}
    (folder / "log.json").write_text(json.dumps(log))
    assert counts(passk.load("log.json", labels=labels()).runs[0]) == COUNTS
    assert counts(passk.load("log.json", label_column="metadata.human").runs[0]) == COUNTS
    with pytest.raises(InputError, match="--labels"):
        passk.load("log.json", label_column="other")


def test_each_snapshot_keeps_its_labels_and_saves_them():
    nights = [("2026-03-01", *row[:3], "") for row in rows()]
    nights += [("2026-03-02", *row) for row in rows()]
    write("r.csv", "date,task_id,trial,passed,human", nights)
    passk.save(passk.load("r.csv", ignore_column="human"), "history")
    data = passk.load("r.csv", label_column="human")
    passk.save(data, "history")
    for own in (data, passk.load("history")):
        [history] = histories(own)
        first, second = history.snapshots
        assert (first.run.labels, counts(second.run)) == ({}, COUNTS)
        whole = history.pool(history.snapshots, "both")
        assert (whole.n.sum(), counts(whole)) == (24, COUNTS)


def test_exported_counts_keep_their_labels_even_when_saved():
    records = passk.counts(passk.load(results(), labels=labels()))
    records.to_csv("counts.csv", index=False)
    assert counts(passk.load("counts.csv").runs[0]) == COUNTS
    passk.save("counts.csv", "history")
    assert counts(passk.load("history").runs[0]) == COUNTS


def test_one_label_cannot_serve_both_sides_of_a_comparison(folder):
    (folder / "passk.toml").write_text(f"labels = '{labels()}'")
    sides = {"baseline": results("old.csv"), "candidate": results("new.csv")}
    with pytest.raises(InputError, match="both sides"):
        passk.compare(k=1, **sides)
    results("old.csv", model="older")
    assert passk.compare(k=1, pool_labels=True, **sides)


def test_a_large_shuffled_table_agrees_with_a_direct_count():
    random = np.random.default_rng(0)
    tasks, passed = random.integers(300, size=9000), random.random(9000) < 0.7
    said = np.where(np.arange(9000) % 40 == 0, random.choice(["pass", "fail"], 9000), "")
    said[:4000] = ""
    write("r.csv", "task_id,passed,human", zip(tasks, passed, said, strict=True))
    with pytest.raises(QuestionError, match="--label-column human"):
        passk.load("r.csv")
    data = passk.load("r.csv", label_column="human")
    expected = {
        ("", str(tasks[i]), int((tasks[: i + 1] == tasks[i]).sum())): said[i] == "pass"
        for i in np.flatnonzero(said)
    }
    assert labelled(data) == expected
    assert data.runs[0].labels["false_passes"].sum() == (passed & (said == "fail")).sum()


def filled_sheet(data, **options):
    """A sheet for every trial, in which each label agrees with the grade."""
    loaded = passk.load(data, **options)
    sheet = passk.label(loaded, count=500)
    truth = {key: loaded.trials(*key[:3])[key.trial - 1].outcome == "pass" for key in sheet.trials}
    Path("sheet.csv").unlink(missing_ok=True)
    replace(sheet, trials={}, labels=truth).save("sheet.csv")
    return "sheet.csv"


def agreement(data, **options):
    grader = passk.summary(passk.load(data, **options), k=1).runs[0].grader
    return grader.labels, grader.overturned


def outcomes(seed):
    return np.random.default_rng(seed).integers(2, size=(6, 3)).tolist()


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("per_file", [1, 3])
@pytest.mark.parametrize("name", ["all/run{}.csv", "all/{}/results.csv"])
def test_a_sheet_holds_in_any_order_or_choice_of_files(folder, name, per_file, numbered):
    files = [name.format(run) for run in (1, 2, 10)]
    for run, file in enumerate(files):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        own = [
            ("m", f"t{task}", grade, *[i] * numbered)
            for task, grades in enumerate(outcomes(run))
            for i, grade in enumerate(grades[:per_file])
        ]
        write(file, "model,task_id,passed" + ",trial" * numbered, own)
    sheet = filled_sheet("all")
    assert agreement(files[::-1], labels=sheet) == (18 * per_file, 0)
    assert agreement(files[1], labels=sheet) == (6 * per_file, 0)
    (folder / "all").rename("moved")
    assert agreement("moved", labels=sheet) == (18 * per_file, 0)


def rounds(column):
    """Three trials of six tasks, with their numbers or with amounts that rise in the same way."""
    own = [
        (f"t{task}", i if column == "trial" else i + task / 10, grade)
        for task, grades in enumerate(outcomes(0))
        for i, grade in enumerate(grades, 1)
    ]
    return write("r.csv", f"task_id,{column},passed", own), own


@pytest.mark.parametrize("column", ["trial", "cost"])
def test_a_sheet_holds_whichever_rows_are_kept(column):
    file, later = rounds(column)[0], {"keep_rows": f"{column}>=2"}
    assert agreement(file, labels=filled_sheet(file), **later) == (12, 0)
    assert agreement(file, labels=filled_sheet(file, **later)) == (12, 0)


@pytest.mark.parametrize(("column", "said"), [("trial", "logged_trial"), ("cost", "left out")])
def test_numbers_typed_by_hand_do_not_shift_onto_the_rows_that_are_kept(column, said):
    given = write("l.csv", "task_id,trial,label", rounds("trial")[1])
    with pytest.raises(InputError, match=said):
        passk.load(rounds(column)[0], labels=given, keep_rows=f"{column}>=2")


def test_a_sheet_is_refused_once_unnumbered_rows_have_moved():
    file, own = rounds("cost")
    sheet, header = filled_sheet(file), "task_id,cost,passed"
    assert agreement(write("renamed.csv", header, own), labels=sheet, name="r") == (18, 0)
    with pytest.raises(InputError, match="no longer there"):
        passk.load(write(file, header, own[1:]), labels=sheet)


def test_a_memo_on_two_models_takes_one_file_of_labels():
    files = [results(), results("n.csv", model="n")]
    both = labels(more=[("n", "", *key, label) for key, label in MARKED.items()])
    memo = passk.report(passk.load(files, labels=both), baseline="m", candidate="n", k=1)
    assert memo.recommendation.action == "Run more"
