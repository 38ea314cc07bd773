"""What each reader says about one trial: its cause, its task's attributes, and its full record."""

import gzip
import json
from collections import Counter
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passk.ingest.files import documents, json_stream
from passk.ingest.files.input_file import InputFile, NoResultsError
from passk.ingest.files.sidecars import Sidecars
from passk.ingest.format import SourceFile
from passk.ingest.harnesses.settings import settings
from passk.ingest.opening import read_logs
from passk.model.errors import InputError
from passk.model.grades import Grade
from passk.model.recipe import Recipe
from passk.model.trial import Check, Step, ToolCall
from tests.reading import test_harnesses as logs
from tests.reading.support import FIXTURES, lines
from tests.reading.test_fuzz import JSON, slots


def contents(folder, name, **options):
    files = {
        path: InputFile(path=path, name=path.name, location=PurePosixPath(path), chosen=False)
        for path in folder.rglob("*")
        if path.is_file()
    }
    sidecars = Sidecars(list(files.values()))
    return read_logs(SourceFile(files[folder / name], Recipe(**options), sidecars))


def trials(folder, name, **options):
    """Each row of the file, with its detail."""
    read = contents(folder, name, **options)
    return [(row, read.fetch(row.place)[0]) for log in read.logs for row in log.rows]


@pytest.fixture(params=["whole", "streamed"])
def read(request, write, monkeypatch):
    """Reads the first of some files, as a small file is read and as a large one is."""
    if request.param == "streamed":
        monkeypatch.setattr(documents, "STREAMED_BYTES", 0)
        monkeypatch.setattr(json_stream, "CHUNK_CHARACTERS", 50)
    return lambda files, **options: trials(write(files), next(iter(files)), **options)


def unzipped(path):
    return gzip.decompress((FIXTURES / path).read_bytes())


CALL = {"function": {"name": "book", "arguments": '{"b":2,"a":1}'}}
BOOK = ToolCall("book", '{"a": 1, "b": 2}')
CHAT = [
    {"role": "user", "content": "Book it ✈"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": "Booked"},
]
STEPS = (Step("user", "Book it ✈"), Step("assistant", "", (BOOK,)), Step("tool", "Booked"))


def tau_bench():
    rows = logs.tau_bench(0.0, 0.0, 0.0, 0.0)
    task = {"instruction": "Fly.", "actions": [{"name": "book", "kwargs": {"a": 1, "b": 2}}]}
    rows[0] |= {"traj": CHAT, "info": {"task": task, "reward_info": {"info": {"r_actions": 0}}}}
    rows[1]["info"] = {"reward_info": {"info": {"r_outputs": 0, "outputs": {"327": False}}}}
    rows[2]["info"] = {"reward_info": None}
    rows[3]["info"] = {"error": "litellm.RateLimitError: slow down"}
    return rows


def test_tau_bench(read):
    found = read({"m.json": tau_bench()})
    assert [row.cause for row, _ in found] == [
        "Wrong final database state",
        "Required output missing",
        "Ended before grading",
        "RateLimitError",
    ]
    assert not any(row.beside_error for row, _ in found)
    detail = found[0][1]
    assert (detail.prompt, detail.steps) == ("Fly.", STEPS)
    assert [check.passed for check in detail.checks] == [False, True]
    assert found[1][1].checks == (Check("Says 327", False),)


def tau2():
    task = "[mms_issue]no_sim[PERSONA:Hard]"
    failed = logs.simulation("a", 0) | {"task_id": task, "messages": CHAT}
    failed["start_time"] = "2026-03-01T10:00:00"
    failed["reward_info"] |= {
        "reward_basis": ["COMMUNICATE"],
        "reward_breakdown": {"COMMUNICATE": 0.0},
        "db_check": {"db_match": False},
        "communicate_checks": [{"info": "5244", "met": False, "justification": "Not said."}],
    }
    tasks = [{"id": "0"}, {"id": task, "user_scenario": {"instructions": {"known_info": "A"}}}]
    return logs.tau2(tasks=tasks, simulations=[logs.simulation("b", 0, "max_steps"), failed])


def test_tau2(read):
    (limited, _), (row, detail) = read({"results.json": tau2()})
    assert (limited.cause, row.cause) == ("Max steps", "Required information not given")
    assert row.attributes == {"intent": "mms_issue", "persona": "Hard"}
    assert row.time == "2026-03-01T10:00:00.000000+00:00"
    assert (detail.prompt, detail.steps) == ("Known info: A", STEPS)
    assert detail.checks == (
        Check("Final database state (not graded)", False),
        Check("Information 1: 5244", False, "Not said."),
    )


def test_an_indexed_tau2_simulation_is_fetched_from_its_own_file(read):
    header = tau2()
    simulation = header.pop("simulations")[1]
    header["simulation_index"] = [{"id": "a", "task_id": simulation["task_id"], "reward": 0}]
    ((_, detail),) = read({"results.json": header, "simulations/a.json": simulation})
    assert (detail.prompt, detail.steps) == ("Known info: A", STEPS)


def test_terminal_bench(read):
    results, _ = logs.terminal_bench("r", "m", False, False, False)
    results["results"][0] |= {
        "instruction": "Fix.",
        "parser_results": {"a": "passed", "b": "failed"},
    }
    results["results"][1] |= {"failure_mode": "agent_timeout"}
    found = read({"results.json": results, "x/x.1-of-2.r/panes/post-agent.txt": "$ make\n"})
    assert [row.cause for row, _ in found] == ["Tests failed", "Agent timeout", ""]
    detail = found[0][1]
    assert (detail.prompt, detail.steps) == ("Fix.", (Step("terminal", "$ make"),))
    assert detail.checks == (Check("a", True), Check("b", False))


def test_timeouts_in_a_public_terminal_bench_run(shared):
    (log,) = contents(shared / "real/terminal-bench/orchestrator-opus", "results.json").logs
    failed = [row for row in log.rows if row.grade is not Grade.PASS]
    timed_out = [row.task for row in failed if row.cause == "Agent timeout"]
    assert (len(failed), len(timed_out), len(set(timed_out))) == (241, 129, 44)
    assert len(log.planned_tasks) == 80


def test_harbor_reads_the_trajectory_and_the_tests_beside_a_result(write):
    error = {"exception_type": "NonZeroAgentExitCodeError", "exception_message": "HTTP 429"}
    step = {"source": "agent", "message": "", "observation": {"results": [{"content": "Booked"}]}}
    step["tool_calls"] = [{"function_name": "book", "arguments": {"b": 2, "a": 1}}]
    test = {"name": "test_seat", "status": "failed", "message": "No seat"}
    files = {
        "x__1/result.json": logs.harbor("x__1", {"reward": 0}, exception_info=error),
        "x__1/agent/trajectory.json": {"steps": [{"source": "user", "message": "Book it ✈"}, step]},
        "x__1/verifier/ctrf.json": {"results": {"tests": [test]}},
        "x__1/verifier/test-stdout.txt": "1 failed",
    }
    ((row, detail),) = trials(write(files), "x__1/result.json")
    assert (row.cause, row.beside_error) == ("NonZeroAgentExitCodeError", True)
    assert (detail.prompt, detail.steps) == ("Book it ✈", STEPS)
    assert detail.checks == (Check("test_seat", False, "No seat"), Check("reward", False, "0"))
    assert detail.explanation == "NonZeroAgentExitCodeError: HTTP 429\n\n1 failed"


def test_inspect_tool_calls_and_limits():
    found = {row.task: (row, detail) for row, detail in trials(FIXTURES / "inspect", "tools.eval")}
    assert found["endless"][0].cause == "Message limit"
    row, detail = found["wrong"]
    assert (row.cause, detail.prompt) == ("Marked incorrect by includes", "Add 2 and 2.")
    assert [step.role for step in detail.steps] == ["user", "assistant", "tool", "assistant"]
    assert detail.steps[1].tool_calls == (ToolCall("add", '{"x": 1, "y": 2}'),)
    assert [step.text for step in detail.steps[2:]] == ["3", "It is 3."]
    assert [(check.name, check.passed) for check in detail.checks] == [("includes", False)]


def test_both_forms_of_an_inspect_log_tell_the_same(read):
    def told(found):
        return {(row.task, row.trial): (row.cause, d.prompt, d.checks) for row, d in found}

    found = read({"log.json": unzipped("inspect/support.json.gz")})
    assert told(found) == told(trials(FIXTURES / "inspect", "support.eval"))
    assert Counter(row.cause for row, _ in found if row.grade is not Grade.PASS) == {
        "Marked incorrect by verdict": 7,
        "Partial credit from verdict": 1,
        "ConnectionError": 1,
        "Not scored by verdict": 1,
    }


@pytest.mark.parametrize("name", ["0.126.json", "0.121.jsonl"])
def test_promptfoo(read, name):
    found = read({name: unzipped(f"promptfoo/{name}.gz")})
    row, detail = next((row, detail) for row, detail in found if detail.prompt == "cancel")
    assert row.cause == "Assertion failed: contains"
    assert detail.steps == (Step("user", "cancel"), Step("assistant", "cancel"))
    reason = 'Expected output to contain "refund"'
    assert detail.checks == (Check("Assertion 1: contains refund", False, reason),)


def test_verifiers(read):
    row = {"example_id": 0, "reward": 1.0, "timing": {}, "is_truncated": False}
    row |= {"prompt": CHAT[:1], "completion": CHAT[1:], "info": {"level": "hard"}}
    limited = row | {"reward": 0.0, "stop_condition": "max_turns_reached"}
    found = read({"results.jsonl": lines(row | {"error": {"error": "RateLimitError"}}, limited)})
    assert [(r.grade, r.beside_error) for r, _ in found] == [
        (Grade.PASS, True),
        (Grade.FAIL, False),
    ]
    row, detail = found[1]
    assert (row.cause, row.attributes) == ("Max turns reached", {"level": "hard"})
    assert detail.steps == STEPS


def test_verifiers_traces(read):
    found = read({"traces.jsonl": unzipped("verifiers/sums/traces.jsonl.gz")})
    failed = [(row, detail) for row, detail in found if row.grade is not Grade.PASS]
    assert [row.cause for row, _ in failed] == [*["Low reward from right"] * 2, "ProviderError"]
    row, detail = failed[0]
    assert row.attributes == {"level": "hard"}
    assert detail.steps == (Step("user", "2 + 2"), Step("assistant", "5"))
    assert detail.checks == (Check("right", False, "Scored 0"),)
    assert "Simulated rate limit" in failed[2][1].explanation


CODE = "    return 1\n"
FAILURE = json.dumps({"error_code": -3, "error_message": "Too slow", "inputs": "9"})
SLOW = {"base_status": "pass", "plus_status": "timeout", "solution": CODE, "plus_fail_tests": [[9]]}
CODE_LOGS = {
    "m.jsonl": lines({"task_id": "a", "completion": CODE, "result": "timed out", "passed": False}),
    "plus.json": {"date": "", "hash": "", "eval": {"a.b/1": [SLOW | {"solution": ""}, SLOW]}},
    "live.json": [
        {"question_id": "1", "graded_list": [True, True, False]}
        | {"output_list": ["", "", CODE], "metadata": ["{}", "{}", FAILURE]}
    ],
}


@pytest.mark.parametrize("name", CODE_LOGS)
def test_code_benchmarks_give_the_code_and_its_error(read, name):
    row, detail = read({name: CODE_LOGS[name]})[-1]
    assert (row.cause, detail.steps) == ("Timeout", (Step("assistant", CODE),))
    assert not detail.checks[-1].passed
    assert detail.checks[-1].explanation in ("timed out", "timeout on the input [9]", "Too slow")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_offsets_survive_any_saving(read, encoding):
    text = json.dumps(tau2(), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert read({"results.json": text.encode(encoding)})[1][1].steps == STEPS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lines_are_fetched_in_any_order(write, encoding):
    row = {"task_id": "a", "result": "passed", "passed": True}
    text = "\n" + lines(*(row | {"completion": f"é{i}"} for i in range(200)))
    read = contents(write({"m.jsonl": text.replace("\n", "\r\n").encode(encoding)}), "m.jsonl")
    for i in (100, 199, 61, 62, 63, 64, 127, 0):
        assert read.fetch(read.logs[0].rows[i].place)[0].steps[0].text == f"é{i}"


@given(JSON, st.integers(1, 40), st.sampled_from([None, 1]))
def test_streaming_gives_what_the_json_module_gives(write, document, chunk, indent):
    text = json.dumps({"a": [document, document], "b": document}, indent=indent)
    with pytest.MonkeyPatch.context() as patch, (write({"a": text}) / "a").open() as stream:
        patch.setattr(json_stream, "CHUNK_CHARACTERS", chunk)
        parsed, offsets = json_stream.JsonStream(stream).document(lambda record: record)
        second = list(json_stream.JsonStream(stream, offsets["a"][1]).rest())
    assert json.dumps(parsed, indent=indent) == text
    assert json.dumps(second) == json.dumps([document])


def test_a_cut_off_file_is_refused(read):
    with pytest.raises(InputError, match="not valid JSON"):
        read({"results.json": json.dumps(tau2())[:-20]})


FULL_LOGS = [
    tau_bench(),
    tau2(),
    logs.harbor("x__1", {"reward": 1}, config={"agent": {"kwargs": {"a": 1}}}),
    logs.inspect_header(samples=[logs.sample(1, "C") | {"messages": CHAT, "input": "Hi"}]),
    json.loads(unzipped("verifiers/sums/traces.jsonl.gz").splitlines()[0]),
    json.loads(unzipped("promptfoo/0.121.jsonl.gz").splitlines()[0]),
    CODE_LOGS["plus.json"],
    CODE_LOGS["live.json"],
]


@pytest.mark.parametrize("log", FULL_LOGS, ids=range(len(FULL_LOGS)))
@given(st.integers(0, 1000), JSON)
def test_whatever_loads_can_be_fetched(write, log, choice, value):
    log = json.loads(json.dumps(log))
    holder, key = slots(log)[choice % len(slots(log))]
    holder[key] = value
    try:
        read = contents(write({"log.json": log}), "log.json")
    except (InputError, NoResultsError):
        return
    for row in (row for log in (read.logs if read else ()) for row in log.rows):
        assert all(isinstance(step.text, str) for step in read.fetch(row.place)[0].steps)


@pytest.mark.parametrize(
    "name", ["retriever", "knowledge_base", "cache_size", "agent_timeout", "keywords", "stop_token"]
)
def test_a_setting_that_only_looks_harmless_tells_systems_apart(name):
    assert settings({name: "a"}) != settings({name: "b"})
    assert settings({"extra": {name: 1}}) != settings({"extra": {name: 2}})


def test_harmless_settings_are_dropped_and_secrets_are_not_shown():
    given = {"seed": 1, "env": {"OPENAI_API_KEY": "sk-1"}, "base_url": "http://me:sk-2@host:81/v1"}
    assert settings(given) == (("base_url", "host"),)
    hidden = {"env": {"PIN": "sk-3"}, "client_secret": "sk-4", "db": "pg://me:sk-5@host"}
    assert len(settings(hidden)) == 3
    assert "sk-" not in str(settings(hidden))
