"""Any input gives a result or our own error, and any name survives a download."""

import copy
import csv
import gzip
import io
import json
from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st

from passk.model.errors import InputError
from passk.text.spreadsheet import as_text
from tests.reading import test_harnesses as logs
from tests.reading.support import FIXTURES, as_bytes, counts, only
from tests.reading.test_savings import SAVINGS

WORDS = [
    *("task", "task_id", "id", "model", "agent", "trial", "run_1", "run_2", "passed", "score"),
    *("n", "c", "errors", "cost", "Total", "true", "0", "1", "0.5", "-1", "NaN", "[1,0]", "", "'"),
]
TEXT = st.sampled_from(WORDS) | st.text(max_size=6)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(TEXT, values, max_size=4),
    max_leaves=10,
)
LOGS = [
    logs.tau_bench(1.0, 0.0),
    logs.tau2(simulations=[logs.simulation("s", 1)]),
    logs.inspect_header(samples=[logs.sample(1, "C"), logs.sample(2, {"a": 1})]),
    logs.harbor("x__1", {"reward": 1}),
    logs.terminal_bench("r", "m", True)[0],
    {"task_id": "x", "completion": "", "result": "passed", "passed": True},
    {"date": "", "hash": "", "eval": {"a/1": [{"base_status": "pass", "plus_status": "fail"}]}},
    [{"question_id": "1", "graded_list": [True]}],
    {"results": {"results": [{"testIdx": 0, "promptIdx": 0, "success": True, "vars": {"a": 1}}]}},
    {"example_id": 0, "reward": 1, "timing": {"total": 1}, "is_truncated": False},
]
FILES = {**SAVINGS, "log.eval": (FIXTURES / "inspect" / "support.eval").read_bytes()}


def assert_sound(data):
    assert data.runs or data.failures
    assert all(isinstance(failure, InputError) for failure in data.failures)
    for run in data.runs:
        assert run.counts.tasks > 0
        assert (run.passes <= run.graded).all()
        assert len(data.trials(run.model, run.benchmark, run.task_ids[0])) <= run.n[0]


@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 400), st.binary(max_size=4))
def test_damaged_files(load, name, where, length, patch):
    content = as_bytes(FILES[name])
    start = int(where * len(content))
    assert_sound(load(content[:start] + patch + content[start + length :], name))


@given(st.binary(max_size=200), st.sampled_from([bytes, gzip.compress]))
def test_any_bytes(load, content, pack):
    assert_sound(load(pack(content)))


@given(
    st.lists(st.sampled_from(WORDS[:14]), max_size=3),
    st.lists(st.lists(TEXT, max_size=5), max_size=5),
)
def test_any_table(load, header, rows):
    out = io.StringIO()
    csv.writer(out).writerows([["task", *header, "passed"], *rows])
    assert_sound(load(out.getvalue()))


@given(JSON | st.lists(st.fixed_dictionaries({"task": JSON, "passed": JSON}), max_size=3))
@example([{"task": [[], {}], "passed": []}] * 2 + [{"passed": {"": []}, "task": {"task_id": [0]}}])
def test_any_json(load, document):
    assert_sound(load(json.dumps(document), "any.json"))


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


@given(st.sampled_from(LOGS), st.integers(0, 1000), JSON)
def test_a_log_with_any_value_in_any_field(load, log, choice, value):
    log = copy.deepcopy(log)
    holder, key = slots(log)[choice % len(slots(log))]
    holder[key] = value
    assert_sound(load(log, "log.json"))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from(["1", "0", "0.5"])), min_size=1))
def test_counts_equal_a_count_by_hand(load, rows):
    n, c = Counter(task for task, _ in rows), Counter(task for task, score in rows if score == "1")
    table = "task,trial,score\n" + "".join(f"{t},{i},{s}\n" for i, (t, s) in enumerate(rows))
    assert only(load(table)) == {task: (n[task], c[task]) for task in n}


NAMES = st.text("=+-@'\"\t,;|*<b>`\\{[é01.", min_size=1, max_size=5)


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=3, unique=True))
def test_guarded_names_load_back(load, pairs):
    out = io.StringIO()
    rows = [[as_text(model), "", as_text(task), 3, 1] for model, task in pairs]
    csv.writer(out).writerows([["model", "benchmark", "task_id", "n", "c"], *rows])
    found = counts(load(out.getvalue()))
    assert not any(row[i].startswith(tuple("=+-@\t")) for row in rows for i in (0, 2))
    assert {(model, task) for model in found for task in found[model]} == set(pairs)
