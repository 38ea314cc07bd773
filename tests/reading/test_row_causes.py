"""Causes from a row's checks, status codes, and short labels."""

import json

import pytest

import passk
from passk.ingest.harnesses.fields import error_cause
from passk.model.run import NO_CAUSE

LIMIT = (
    "Error code: 429 - {'error': {'message': 'Rate limit reached for requests in this project."
    " Please try again in 20s, or add a payment method to the account to raise the limit.'}}"
)


def loaded(path, failures, passing=None, copies=1):
    """Each task has a pass, and a failure with some more fields."""
    rows = [
        {"task": f"t{i}", "trial": trial, "passed": not trial, **(more if trial else passing or {})}
        for i, more in enumerate(failures * copies)
        for trial in (0, 1)
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return passk.load(path, ignore_column="*")


def counts(data):
    return {cause.cause: cause.trials for cause in passk.causes(data).causes}


@pytest.mark.parametrize("copies", [1, 3000])
@pytest.mark.parametrize(
    ("failing", "passing", "cause"),
    [
        ({"checks": {"a": True, "b": False, "c": False}}, None, "Failed check: b"),
        ({"checks": {"a": {"passed": False, "hard": False}}}, None, "Failed check: a"),
        ({"grade_info": {"tests": {"a": "PASSED", "b": "FAILED"}}}, None, "Failed check: b"),
        (
            {"tests": [{"name": "a", "ok": True}, {"ok": False, "name": "b", "message": "{x}"}]},
            {"tests": [{"name": "a", "ok": True}]},
            "Failed check: b",
        ),
        ({"tests": [{"name": "a", "status": "skipped"}]}, None, NO_CAUSE),
        ({"errors": ['No "seat", sorry', "Late"]}, {"errors": []}, 'No "seat", sorry'),
        ({"errors": [{"type": "E", "message": "No seat"}]}, None, "No seat"),
        ({"errors": {"slow": False, "rude": True}}, None, "rude"),
        ({"errors": 2}, {"errors": 0}, NO_CAUSE),
        ({"tests": ["a"]}, {"tests": []}, "Failed check: a"),
        ({"tests": ["a"]}, {"tests": ["a"]}, NO_CAUSE),
        ({"tests": {"total": 1, "failed": 1, "skipped": 0}}, None, NO_CAUSE),
        ({"tests": "[{broken"}, None, NO_CAUSE),
        ({"checks": "{'a': True, 'b': False}"}, None, "Failed check: b"),
        ({"checks": {"a": False}, "error": "Crashed"}, None, "Crashed"),
    ],
)
def test_a_failed_item_is_the_cause(tmp_path, failing, passing, cause, copies):
    assert counts(loaded(tmp_path / "a.jsonl", [failing], passing, copies)) == {cause: copies}


def test_tests_whose_names_differ_by_task(tmp_path):
    rows = [{"tests": {f"{name}_ok": True, f"{name}_1": False}} for name in "abcde"]
    data = loaded(tmp_path / "a.jsonl", rows)
    assert counts(data) == {f"Failed check: {name}_1": 1 for name in "abcde"}
    details = passk.tasks(data, task="t0").details
    assert [(c.name, c.passed) for c in details[1].checks] == [("a_ok", True), ("a_1", False)]


@pytest.mark.parametrize(
    "tests", [lambda name: {name: False}, lambda name: [{"name": name, "status": "FAILED"}]]
)
def test_too_many_names_make_one_cause(tmp_path, tests):
    rows = [{"tests": tests(f"test_{'a' * i}")} for i in range(150)]
    assert counts(loaded(tmp_path / "a.jsonl", rows)) == {"Tests failed": 150}


@pytest.mark.parametrize(
    "form",
    [
        "HTTP {} after {} ms",
        "HTTP/1.1 {} (req_{}a7)",
        "Error code: {} - took {}.5 s",
        "{} Client Error for url: https://example.com/{}",
        "status_code={}, id {}",
    ],
)
def test_status_codes_stay_apart_while_other_numbers_merge(tmp_path, form):
    rows = [{"error": form.format(code, n)} for code in (401, 429, 500) for n in (404, 503)]
    found = counts(loaded(tmp_path / "a.jsonl", rows))
    assert list(found.values()) == [2, 2, 2]
    assert all(code in name for code, name in zip(("401", "429", "500"), found, strict=True))


def test_an_amount_is_no_status(tmp_path):
    rows = [{"error": f"Timeout error: {n} ms"} for n in (429, 500, 73)]
    assert list(counts(loaded(tmp_path / "a.jsonl", rows)).values()) == [3]


def test_other_numbers_in_its_place_do_not_join_a_status(tmp_path):
    rows = [{"error": f"Check returned {n} after {n + 1}"} for n in (500, 7, 8)]
    assert sorted(counts(loaded(tmp_path / "a.jsonl", rows)).values()) == [1, 2]


def test_an_exception_that_stands_for_any_status_keeps_its_code():
    assert error_cause("HTTPError: 503 Server Error") == "HTTPError 503"
    assert error_cause("RateLimitError: Error code: 429") == "RateLimitError"


def test_a_long_error_has_a_short_label_and_an_example(tmp_path):
    start = "The agent could not finish the booking because the tool that it called refused it over"
    rows = [{"error": text} for text in (LIMIT, f"{start} seats", f"{start} bags")]
    found = {c.example: c.cause for c in passk.causes(loaded(tmp_path / "a.jsonl", rows)).causes}
    assert found[LIMIT] == "Error code: 429 - Rate limit reached for requests in this project…"
    assert found[f"{start} bags"] == "The agent could not finish the… bags"


def test_a_long_cause_that_was_saved_without_its_code_still_pairs(tmp_path):
    saved = LIMIT.replace("429", "…").replace("20s", "…")[:160]
    data = loaded(tmp_path / "a.jsonl", [{"error": LIMIT}, {"error": saved}])
    assert list(counts(data).values()) == [2]


SHAPES = [
    {"a": True, "b": False},
    {"a": {"passed": True, "hard": False}, "b": {"note": "{x}", "passed": False}},
    {"a": {"passed": True, "hard": False}, "b": "failed"},
    [{"name": "a", "passed": True}, {"name": "b", "passed": False}],
    [{"test": "a", "status": "ok"}, {"test": "b", "status": "failed"}],
    {"name": "b", "passed": False},
]


@pytest.mark.parametrize("copies", [1, 1500])
@pytest.mark.parametrize("first", SHAPES)
def test_each_row_may_have_its_own_shape_of_checks(tmp_path, first, copies):
    cells = [{"checks": json.dumps(one)} for one in [*[first] * copies, *SHAPES]]
    assert counts(loaded(tmp_path / "a.jsonl", cells)) == {"Failed check: b": len(cells)}


@pytest.mark.parametrize("copies", [1, 1500])
def test_so_may_each_record(tmp_path, copies):
    cells = [{"checks": one} for one in SHAPES[:-1] for _ in range(copies)]
    assert counts(loaded(tmp_path / "a.jsonl", cells)) == {"Failed check: b": len(cells)}
