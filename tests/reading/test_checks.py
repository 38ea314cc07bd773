"""A recipe is used at once only if nothing that it leaves unused could change the counts."""

import random

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import passk
from tests.reading.support import (
    ALL_PASSED,
    EXPECTED,
    LOST,
    NUMBERED,
    PASSED,
    ROWS,
    counts,
    csv,
    doubted,
    lines,
    only,
    per_task,
    question,
    report,
)


def two_systems(column, values, tasks=6, trials=lambda: 4):
    return [
        {column: value, "task": f"t{task}", "passed": (task + trial) % 2}
        for value in values
        for task in range(tasks)
        for trial in range(trials())
    ]


def saved_as(suffix, rows):
    return {
        "csv": csv,
        "jsonl": lambda r: lines(*r),
        "parquet": lambda r: pd.DataFrame(r).to_parquet(),
    }[suffix](rows)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("Bot", ["old", "new"]),
        ("host", ["ci-1", "ci-2"]),
        ("thinking_tokens", [0, 8000]),
        ("use_rag", [False, True]),
        ("patch", ["", "fix-12"]),
        ("run", ["baseline", "candidate"]),
        ("tools", [["search"], ["search", "python"]]),
        ("system_prompt", ["Be terse. " * 90, "Be terse. " * 90 + "And kind."]),
    ],
)
@pytest.mark.parametrize("order", ["numbered", "unfinished", "ragged"])
def test_a_column_that_could_name_a_system_is_asked_about(load, column, values, order):
    draw = random.Random(1)
    rows = two_systems(
        column, values, trials=lambda: draw.randint(2, 7) if order == "ragged" else 4
    )
    if order == "numbered":
        rows = [row | {"trial": i} for i, row in enumerate(rows)]
    rows = rows[:-18] if order == "unfinished" else rows
    assert doubted(load(lines(*rows))) == {column}
    assert len(counts(load(lines(*rows), model_column=column))) == 2
    assert sum(n for n, _ in only(load(lines(*rows), ignore_column=column)).values()) == len(rows)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("last", "column"),
    [
        ([{"task": "t0", "passed": 1, "budget": 9}] * 2, "budget"),
        ([{"task": "t0", "passed": 0, "crashed": True}], "crashed"),
    ],
)
def test_the_last_rows_of_a_long_file_are_checked_too(load, suffix, last, column):
    usual = {"crashed": False} if column == "crashed" else {}
    rows = [{"task": f"t{i // 4}", "passed": i % 2} | usual for i in range(32_000)]
    assert doubted(load(saved_as(suffix, rows + last), f"big.{suffix}")) == {column}


@pytest.mark.parametrize(
    "extra",
    [
        lambda row, i: {"safe": i % 3 > 0},
        lambda row, i: {"judge": i % 5 / 4},
        lambda row, i: {"error": i == 5},
        lambda row, i: {"crashed": True} if i == 5 else {},
        lambda row, i: {"status": "crashed" if i == 0 else "ok"},
        lambda row, i: {"gates": [{"name": "lint", "passed": i % 3 > 0}]},
        lambda row, i: {"tests": {f"test_{i}": i % 3 > 0}},
    ],
)
def test_a_second_grade_that_disagrees_is_asked_about(load, extra):
    rows = [row | extra(row, i) for i, row in enumerate(NUMBERED)]
    assert doubted(load(lines(*rows))) == set().union(*rows) - set(NUMBERED[0])


@pytest.mark.parametrize(
    "make",
    [
        lambda g: {"answers_correctness": g},
        lambda g: {"num_correct": sum(g)},
        lambda g: {"n_samples": 4},
        lambda g: {"retries": g.index(True) if any(g) else 3},
        lambda g: {"first_try": g[0]},
        lambda g: {"pass_rate": sum(g) / 4},
        lambda g: {"predictions": ["4" if grade else "5" for grade in g]},
        lambda g: {"tally": f"{sum(g)}/4"},
        lambda g: {"attempt": 1 + sum(g)},
    ],
)
def test_a_row_that_may_sum_up_several_trials_is_asked_about(load, make):
    rows = per_task(lambda g: {"correct": any(g)} | make(g))
    assert doubted(load(lines(*rows))) == set(make([True]))


@pytest.mark.parametrize(
    "table",
    [
        "task,trial,passed x,0,1 x,0,0",
        "task,trial,passed,timestamp x,0,1,2026-03-01T09:00 x,0,1,2026-03-01T11:00",
        "task,n,c x,4,3 x,4,2",
        "task,t1,t2 x,1,0 x,1,1",
    ],
)
def test_two_rows_of_one_trial_are_asked_about(load, table):
    assert question(load(table.replace(" ", "\n"))).doubts[0].kind == "repeat"


USUAL_EXTRAS = {
    "output": lambda row, draw: f"reply {draw.random()}",
    "tokens": lambda row, draw: draw.randint(200, 40_000),
    "seconds": lambda row, draw: round(0.5 + 30 * draw.random(), 2),
    "cost": lambda row, draw: round(draw.random() / 10, 3),
    "error": lambda row, draw: "" if row["passed"] else draw.choice(["wrong seat", "gave up"]),
    "reward": lambda row, draw: float(row["passed"]),
    "verdict": lambda row, draw: "PASS" if row["passed"] else "FAIL",
    "topic": lambda row, draw: "billing" if row["task"] < "c" else "bags",
    "is_hard": lambda row, draw: row["task"] < "c",
    "temperature": lambda row, draw: 0.7,
    "stream": lambda row, draw: False,
    "notes": lambda row, draw: "",
}


@pytest.mark.parametrize("rows", [NUMBERED, ROWS])
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_the_usual_extra_columns_raise_no_question(load, rows, suffix):
    draw = random.Random(0)
    rows = [row | {name: cell(row, draw) for name, cell in USUAL_EXTRAS.items()} for row in rows]
    assert only(load(saved_as(suffix, rows), f"t.{suffix}")) == EXPECTED


@pytest.mark.parametrize(
    "extra",
    [
        lambda row: {"seed": 42 + row["trial"]},
        lambda row: {"score": 0.7 + row["trial"] / 10 if row["passed"] else 0.3},
        lambda row: {"checks": [{"name": "lint", "passed": True}, {"passed": row["passed"]}]},
        lambda row: {"tests": {f"{row['task']}_1": True, f"{row['task']}_2": row["passed"]}},
        lambda row: {"messages": [{"role": "user", "content": "hi"}] * (1 + row["trial"])},
    ],
)
def test_what_only_goes_with_a_trial_raises_no_question(load, extra):
    assert only(load(lines(*(row | extra(row) for row in NUMBERED)))) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        {"model": "m", "results": NUMBERED},
        {"data": {"rows": NUMBERED}},
        pd.DataFrame(NUMBERED).to_json(),
        pd.DataFrame(NUMBERED).to_json(orient="split"),
        pd.DataFrame(NUMBERED).to_json(orient="index"),
    ],
)
def test_one_list_of_records_opens_at_once(load, content):
    assert only(load(content, "t.json")) == EXPECTED


@pytest.mark.parametrize(
    "document",
    [
        {"results": PASSED, "failures": LOST},
        {"results": PASSED, "set_aside": LOST},
        {"results": PASSED, "errors": [row["task"] for row in LOST]},
        {"results": PASSED, "summary": {"n_failed": 7}},
        {"old": NUMBERED, "new": NUMBERED},
    ],
)
def test_failures_that_lie_outside_the_rows_are_asked_about(load, document):
    assert question(load(document, "t.json")).doubts


def test_a_line_with_its_own_verdict_and_checks_is_one_trial(load, confirmed):
    for key in ("checks", "results", "steps"):
        rows = per_task(
            lambda g, key=key: {
                "passed": all(g),
                key: [{"name": f"c{i}", "passed": x} for i, x in enumerate(g)],
            }
        )
        assert only(confirmed(load(lines(*rows)))) == ALL_PASSED


@pytest.mark.parametrize(
    "other",
    [
        "case,how\nx,PASS\ny,STUCK\n",
        "task,trial\nb,1\nb,3\n",
        "thing,rating\nx,4\ny,2\n",
        lines(*LOST),
    ],
)
def test_a_file_that_may_hold_results_is_never_skipped_beside_others(load_folder, other):
    data = load_folder({"r.csv": csv(PASSED), "other.txt": other})
    assert question(data).files == ("results/other.txt",)


def test_settings_and_task_lists_beside_the_trials_are_skipped(load_folder):
    files = {
        "trials.csv": csv(ROWS),
        "summary.json": {"total": 16, "passed": 9},
        "config.json": {"model": "m", "stream": True},
        "tasks.csv": "task,prompt,difficulty\na,Say hi,easy\nb,Say bye,hard\n",
        "errors.jsonl": "",
    }
    data = load_folder(files)
    assert only(data) == EXPECTED
    assert report(data, "tasks.csv").status == "skipped"


EXTRAS = {
    "constant": lambda task, trial, passed: "v1",
    "of_task": lambda task, trial, passed: task % 2,
    "budget": lambda task, trial, passed: 1024 * (1 + trial % 2),
    "in_one_task": lambda task, trial, passed: "new" if task == 0 and trial > 1 else "old",
    "agrees": lambda task, trial, passed: passed,
    "flag": lambda task, trial, passed: (task, trial) == (1, 0),
    "count": lambda task, trial, passed: 2 + task,
}
HARMLESS_NAMES = ["worker", "tokens", "temperature", "zzz", "note", "gpu", "safe"]


@settings(max_examples=15, deadline=None, derandomize=True, phases=[Phase.generate])
@given(
    grades=st.lists(st.lists(st.booleans(), min_size=1, max_size=5), min_size=3, max_size=5),
    extras=st.lists(st.sampled_from(list(EXTRAS)), max_size=2, unique=True),
    numbered=st.booleans(),
    retried=st.booleans(),
    names=st.permutations(HARMLESS_NAMES),
    copies=st.sampled_from([2, 3, 900]),
    suffix=st.sampled_from(["csv", "jsonl"]),
    draw=st.randoms(use_true_random=True),
)
def test_order_names_and_size_never_change_the_answer(
    load, grades, extras, numbered, retried, names, copies, suffix, draw
):
    def table(names, copies=1):
        return [
            {"task": f"t{task}-{copy}", "passed": passed}
            | ({"trial": trial // (1 + retried)} if numbered else {})
            | {
                name: EXTRAS[kind](task, trial, passed)
                for name, kind in zip(names, extras, strict=False)
            }
            for copy in range(copies)
            for task, own in enumerate(grades)
            for trial, passed in enumerate(own)
        ]

    def answer(rows, copies=1):
        data = load(saved_as(suffix, rows), f"t.{suffix}")
        if data.failures:
            return bool(question(data))
        return [int(total.sum()) / copies for total in (data.runs[0].n, data.runs[0].passes)]

    expected = answer(table(extras))
    assert answer(table(names)) == expected
    large = table(extras, copies)
    assert answer(large, copies) == expected
    draw.shuffle(large)
    assert answer(large, copies) == expected
    assert answer(sorted(large, key=lambda row: str(list(row.values())[::-1])), copies) == expected


@pytest.mark.parametrize("copies", [1, 450, 900])
def test_a_column_on_the_line_gets_one_answer_at_any_size(tmp_path, copies):
    """Its second value is in exactly half of the tasks, which is not most of them."""
    rows = [
        f"t{task}-{copy},{trial},{1024 * (1 + task * trial)},{trial}"
        for copy in range(copies)
        for task in range(2)
        for trial in range(2)
    ]
    (file := tmp_path / "a.csv").write_text("\n".join(["task,trial,worker,passed", *rows]))
    assert passk.load(file).runs[0].n.sum() == 4 * copies
