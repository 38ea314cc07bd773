"""HELM, OpenAI evals and promptfoo's CSV. The scripts in fixtures/sources give the answers."""

import csv
import json
import shutil
import zipfile

import pytest

import passk
from passk.model.errors import InputError
from tests.reading.support import FIXTURES, counts, only


def refused(path, **options):
    with pytest.raises(InputError) as caught:
        passk.load(path, **options)
    return str(caught.value)


def totals(data):
    """{(model, benchmark): (trials, passes, errors)}"""
    return {(r.model, r.benchmark): (r.n.sum(), r.passes.sum(), r.errors.sum()) for r in data.runs}


@pytest.fixture
def helm(tmp_path):
    with zipfile.ZipFile(FIXTURES / "helm/runs.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path / "run"


HELM = {
    ("simple/model1", "simple_mcqa"): (6, 4, 0),
    ("simple/model1", "simple_mcqa (lowercase)"): (6, 4, 0),
    ("simple/model1", "simple_mcqa (valid)"): (2, 0, 0),
    ("simple/model1", "simple_mcqa (valid, lowercase)"): (2, 0, 0),
}


def write_stats(folder, *stats):
    records = [
        {
            "instance_id": f"id{i}",
            "train_trial_index": 0,
            "stats": [{"name": {"name": name}, "mean": mean} for name, mean in one.items()],
        }
        for i, one in enumerate(stats)
    ]
    (folder / "per_instance_stats.json").write_text(json.dumps(records))
    return folder


@pytest.mark.parametrize("name", ["", "per_instance_stats.json"])
def test_helm_keeps_splits_and_perturbations_apart_and_repeats_over_train_trials(helm, name):
    assert totals(passk.load(helm / name)) == HELM


def test_a_helm_run_that_was_replayed_from_the_cache_counts_once(helm):
    state = shutil.copytree(helm, helm.with_name("again")) / "scenario_state.json"
    state.write_text(state.read_text().replace('"cached": false', '"cached": true'))
    for file in state.parent.glob("per_*"):
        file.write_text(json.dumps(json.loads(file.read_text())))
    assert totals(passk.load(helm.parent)) == HELM


def test_a_failed_helm_request_has_no_grade(helm):
    state = helm / "scenario_state.json"
    state.write_text(state.read_text().replace('"success": true', '"success": false'))
    assert totals(passk.load(helm))["simple/model1", "simple_mcqa"] == (6, 0, 6)


@pytest.mark.parametrize("name", ["scenario_state.json", "stats.json", "run_spec.json"])
def test_another_helm_file_is_refused_with_the_one_to_bring(helm, name):
    assert "per_instance_stats.json" in refused(helm / name)


@pytest.mark.parametrize("other", ["f1_score", "quasi_exact_match"])
def test_helm_asks_which_stat_is_the_grade(tmp_path, other):
    write_stats(tmp_path, {"exact_match": 0, other: 1, "num_references": 1})
    assert f"'exact_match' or '{other}'" in refused(tmp_path)
    assert only(passk.load(tmp_path, scorer=other)) == {"id0": (1, 1)}


def test_helm_takes_the_scenarios_own_stat_and_never_the_best_of_several(tmp_path):
    stats = {"exact_match": 0, "math_equiv@5": 1}
    write_stats(tmp_path, stats | {"math_equiv": 1}, stats | {"math_equiv": 0})
    assert only(passk.load(tmp_path)) == {"id0": (1, 1), "id1": (1, 0)}


def write_events(path, *events):
    lines = [{"spec": {"completion_fns": ["m"], "eval_name": "e.dev.v0", "run_id": path.stem}}]
    lines += [
        {"run_id": path.stem, "event_id": i, "sample_id": sample, "type": kind, "data": data}
        for i, (sample, kind, data) in enumerate(events)
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_openai_evals_reads_matches_and_judgements():
    assert totals(passk.load(FIXTURES / "openai-evals")) == {
        ("mock", "sums.dev.v0"): (3, 2, 0),
        ("mock", "judged.dev.v0"): (3, 1, 1),
    }


def test_each_openai_evals_run_is_one_trial_of_a_sample(tmp_path):
    right, wrong = ("a", "match", {"correct": True}), ("a", "match", {"correct": False})
    one = write_events(tmp_path / "1.jsonl", right, ("a", "metrics", {"accuracy": 1.0}))
    two = write_events(tmp_path / "2.jsonl", right, wrong, ("b", "sampling", {"prompt": "?"}))
    (tmp_path / "joined.jsonl").write_text(one.read_text() + two.read_text())
    data = passk.load(tmp_path)
    assert only(data) == {"a": (2, 1), "b": (1, 0)}
    assert data.runs[0].errors.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("kind", "data", "named"),
    [
        ("match", {"correct": "maybe"}, "'maybe'"),
        ("metrics", {"choice": "B", "score": None}, "'B'"),
        ("metrics", {"choice": "4", "score": 4.0}, "--threshold"),
        ("metrics", {"turns": 1}, "'turns'"),
        ("sampling", {"prompt": "?"}, "no match or metrics event"),
    ],
)
def test_an_unknown_openai_evals_value_is_never_a_grade(tmp_path, kind, data, named):
    assert named in refused(write_events(tmp_path / "log.jsonl", ("a", kind, data)))


def test_a_threshold_grades_a_score_of_another_scale(tmp_path):
    events = [(str(score), "metrics", {"score": score}) for score in (1, 4)]
    data = passk.load(write_events(tmp_path / "log.jsonl", *events), threshold=4)
    assert only(data) == {"1": (1, 0), "4": (1, 1)}


def test_promptfoos_csv_is_graded_by_its_status_columns():
    data = passk.load(FIXTURES / "promptfoo-csv/results.csv")
    assert totals(data) == {("echo", ""): (6, 4, 0), ("broken", ""): (6, 0, 6)}
    assert sorted(counts(data)["echo"].values()) == [(2, 0), (2, 2), (2, 2)]


@pytest.mark.parametrize("above", [[], [["Nightly evals"], []]])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_promptfoos_csv_as_a_spreadsheet_saves_it(tmp_path, delimiter, above):
    original = FIXTURES / "promptfoo-csv/results.csv"
    rows = [*above, *csv.reader(original.read_text().splitlines()), [""] * 15]
    with (file := tmp_path / "results.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)
    data = passk.load(file)
    assert counts(data) == counts(passk.load(original))
    run = data.runs[-1]
    trial = data.trials(run.model, "", run.task_ids[-1])[0]
    assert trial.ref.place == f"row {6 + len(above)}, column 3"
    assert data.detail(trial.ref).steps[0].text == "rebook"


def test_an_older_promptfoo_csv_keeps_like_columns_apart(tmp_path):
    file = tmp_path / "old.csv"
    file.write_text("q,[m] p,[m] p\na,[PASS] (1.00),[ERROR] (0.00)\na,[FAIL] (0.50) [PASS],\n")
    assert sorted(totals(passk.load(file)).values()) == [(1, 0, 1), (2, 1, 0)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("q,[m] p\na,[PASS] yes\nb,[SKIP] no\n", "'SKIP'"),
        ("q,[m] p\na,[PASS] yes\nb,fine\n", "'fine'"),
        ("q,[m] p,Status,Score,Named Scores\na,,PENDING,,\n", "'PENDING'"),
        ("q,[m] p,Status,Score,Named Scores\na,yes\n", "row 2"),
    ],
)
def test_an_unknown_promptfoo_status_is_never_a_grade(tmp_path, text, named):
    (tmp_path / "results.csv").write_text(text)
    assert named in refused(tmp_path / "results.csv")


def test_a_table_with_brackets_in_its_header_is_still_a_table(tmp_path):
    (tmp_path / "results.csv").write_text("task,passed,[s] time\na,1,[3]\na,0,[4]\n")
    assert only(passk.load(tmp_path / "results.csv")) == {"a": (2, 1)}


@pytest.mark.parametrize(
    ("path", "benchmark", "shown"),
    [
        ("helm/runs.zip", "simple_mcqa", "even or odd"),
        ("openai-evals", "sums.dev.v0", "picked"),
        ("promptfoo-csv", "", "question"),
    ],
)
def test_a_trial_can_be_opened(path, benchmark, shown):
    data = passk.load(FIXTURES / path)
    run = next(run for run in data.runs if run.benchmark == benchmark)
    trial = data.trials(run.model, benchmark, run.task_ids[0])[0]
    assert shown in repr(data.detail(trial.ref))
