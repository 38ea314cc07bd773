"""The tools that passk ships a recipe for, and DeepEval."""

import json
from pathlib import Path

import pytest

import passk
from passk.ingest import read_paths
from passk.ingest.recipes.tools import tools
from passk.model.options import ReadOptions
from passk.model.trial import Check
from tests.reading.support import FIXTURES, counts, only, refusal
from tests.reading.test_trial_details import trials

DESK = [(2, 1, 1), (3, 1, 0), (3, 3, 0)]
"""The graded trials, passes and errors of each task, as the scripts in `sources` state them."""
WRITTEN = [
    ("adk", "Google ADK", {}, DESK),
    ("agent-eval", "Vercel agent-eval", {}, [(0, 0, 2), (2, 1, 0), (2, 2, 0)]),
    ("deepeval", "DeepEval", {}, DESK),
    ("mlflow", "MLflow", {"outcome_column": "done/value"}, DESK),
    ("phoenix", "Phoenix", {}, DESK),
]
MLFLOW = "trace_id,state,execution_duration,request,"
PHOENIX = "example_id,repetition_number,reference_output,latency_ms,error,"
TIME = "2026-03-02T10-00-00.000Z"


def grades(data):
    assert not data.failures, [str(failure) for failure in data.failures]
    [run] = data.runs
    return sorted(zip(run.graded.tolist(), run.passes.tolist(), run.errors.tolist(), strict=True))


def adk(*statuses, task="a", **more):
    cases = [
        {"eval_id": task, "final_eval_status": status, "session_id": f"{task}{i}", **more}
        for i, status in enumerate(statuses)
    ]
    return {"eval_set_result_id": "r", "eval_case_results": cases}


def summary(n, c, **more):
    return {"totalRuns": n, "passedRuns": c, "passRate": "", "meanDuration": 1.5, **more}


def case(name, request, success, **more):
    metrics = [{"name": "Right", "success": success}]
    return {"name": name, "input": request, "success": success, "metricsData": metrics, **more}


def test_every_recipe_has_a_fixture():
    assert {tool.name for tool in tools()} <= {name for _, name, _, _ in WRITTEN}


@pytest.mark.parametrize(("folder", "name", "options", "expected"), WRITTEN)
def test_what_a_tool_wrote_loads_at_once(folder, name, options, expected):
    data = read_paths([FIXTURES / folder], ReadOptions().updated(**options))
    assert grades(data) == expected
    assert {one.format for one in data.load.reports.values() if one.status == "read"} == {name}


@pytest.mark.parametrize(("folder", "expected"), [(one[0], one[3]) for one in WRITTEN])
def test_init_writes_the_same_reading(folder, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    passk.init(FIXTURES / folder)
    assert Path("passk.toml").exists() and grades(passk.load(FIXTURES / folder)) == expected


@pytest.mark.parametrize("status", [0, 5, 0.5, "PASSED"])
@pytest.mark.parametrize("options", [{}, {"threshold": 0.5}])
@pytest.mark.parametrize("before", [1, 5000])
def test_an_unknown_status_is_named(load, status, options, before):
    assert f"'{status}' in 'final_eval_status'" in refusal(
        load(adk(*[1] * before, status), "r.json", **options)
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"error_values": "5"}, (2, 1, 2)),
        ({"fail_values": "3,5"}, (4, 1, 0)),
        ({"pass_if": "final_eval_status>=2"}, (4, 3, 0)),
        ({"outcome_column": "stars", "threshold": 2}, (4, 4, 0)),
    ],
)
def test_the_users_options_override_a_recipe(load, options, expected):
    assert grades(load(adk(1, 2, 3, 5, stars=2), "r.json", **options)) == [expected]


def test_an_option_for_another_table_leaves_a_recipe_alone(load_folder):
    files = {"r.json": adk(1, 2), "b.csv": "ticket,fine\nx,1\nx,1\n"}
    data = load_folder(files, task_column="ticket", outcome_column="fine")
    assert counts(data) == {"r": {"a": (2, 1)}, "b": {"x": (2, 2)}}


def test_older_adk_results_are_one_string_with_no_numbers(load):
    text = json.dumps(json.dumps(adk(1, 1, 2, repetition_index=None)))
    assert only(load(text, "r.json")) == {"a": (3, 2)}


def test_adk_files_of_one_case_each_are_not_models(load_folder, confirmed):
    files = {
        f"app_set_17724456{i}.5.evalset_result.json": adk(status, task=task, user_id=f"u{i}")
        for i, (task, status) in enumerate([("a", 1), ("b", 2), ("a", 1), ("b", 1)])
    }
    data = load_folder(files)
    assert not data.runs and only(confirmed(data)) == {"a": (2, 2), "b": (2, 1)}


def test_several_scorers_ask_and_the_printed_options_answer():
    text = refusal(read_paths([FIXTURES / "mlflow"]))
    assert "--pass-if polite/value --pass-if done/value" in text and "expected_" not in text


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (MLFLOW + "assessments\ntr-1,OK,1,a,[]\ntr-2,OK,1,a,[]\n", "no grades"),
        (MLFLOW + "tone/value\ntr-1,OK,1,a,yes\ntr-2,OK,1,a,curt\n", "'curt'"),
        (PHOENIX + "annotation_tone_score\na,1,,5,,\na,2,,6,,\n", "is empty"),
        (PHOENIX + "annotation_hallucination_score\na,1,,5,,1\na,2,,6,,0\n", "may be a failure"),
    ],
)
def test_a_table_with_no_sure_grade_is_not_counted(load, table, said):
    assert said in refusal(load(table))


def test_a_crash_in_mlflow_has_no_grade(load):
    table = MLFLOW + "ok/value\ntr-1,OK,1,a,yes\ntr-2,ERROR,1,a,no\ntr-3,OK,1,a,no\n"
    assert grades(load(table)) == [(2, 1, 1)]


def test_agent_eval_keeps_experiments_apart_and_drops_smoke_runs(load_folder):
    files = {
        f"plain/gpt/{TIME}/a/summary.json": summary(3, 1),
        f"plain/gpt/{TIME}/a/run-1/project/results.csv": "task,passed\nx,1\n",
        "plain/gpt/2026-03-03T10-00-00.000Z/b/summary.json": summary(3, 2),
        "plain/gpt/2026-03-04T10-00-00.000Z/a/summary.json": summary(1, 1, smoke=True),
        f"tuned/gpt/{TIME}/a/summary.json": summary(3, 3),
    }
    found = sorted(counts(load_folder(files)).values(), key=len)
    assert found == [{"a": (3, 3)}, {"a": (3, 1), "b": (3, 2)}]


def test_agent_eval_asks_about_an_eval_that_ran_again(load_folder):
    files = {
        f"m/{TIME}/a/summary.json": summary(3, 0, fingerprint="old"),
        "m/2026-03-03T10-00-00.000Z/a/summary.json": summary(3, 3, fingerprint="new"),
    }
    assert not load_folder(files).runs


def test_a_summary_outside_its_folders_is_refused(load):
    assert "Bring the whole folder" in refusal(load(summary(3, 1), "summary.json"))


def test_deepeval_tells_repeats_from_other_cases(load):
    cases = [
        case("test_a[x-1-2]", "q", True),
        case("test_a[x-2-2]", "q", False),
        case("test_b[1-2]", "q", True),
        case("test_b[2-2]", "q", True),
        case("test_c", "one", False),
        case("test_c", "two", None),
    ]
    talk = case("conversational_test_case_0", None, True, turns=[{"role": "user", "content": "hi"}])
    data = load({"testCases": cases, "conversationalTestCases": [talk]}, "run.json")
    assert grades(data) == [(0, 0, 1), (1, 0, 0), (1, 1, 0), (2, 1, 0), (2, 2, 0)]


def test_deepeval_names_an_unknown_verdict(load):
    assert "'maybe'" in refusal(load({"testCases": [case("a", "q", "maybe")]}, "run.json"))


def test_a_deepeval_trial_opens():
    row, detail = trials(FIXTURES / "deepeval", "latest_test_run.json")[-1]
    assert (row.cause, detail.prompt) == ("A metric raised an error", "cancel")
    assert detail.checks == (Check("Done", False, "ConnectionError: the judge is down"),)
