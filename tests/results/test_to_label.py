"""`passk label` chooses at random within each grade, hides the grade, and loads back."""

import csv
import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare
from typer.testing import CliRunner

import passk
from passk.cli import app
from passk.stats.labels.allocation import split
from passk.stats.random_trials import draw, fitted
from tests.support import HOSTILE, ROOT, made_up, write_counts

GRADES = {"a": "PPPPPPFE", "-1": "PF", HOSTILE: "EFFP", "007": "PPPP"}


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def run(*arguments):
    return CliRunner().invoke(app, ["label", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(params=[True, False], ids=["numbered", "unnumbered"])
def results(request, tmp_path):
    """Each output spells its trial's grade, so that a test can tell which was fetched."""
    rows = [
        {
            "model": model,
            "task_id": task,
            **({"trial": 10 - i} if request.param else {}),
            "passed": {"P": 1, "F": 0, "E": ""}[grade],
            "error": {"P": "", "F": "SECRET wrong sum", "E": "Rate limit"}[grade],
            "output": f"{grade} {model} {number} {i}",
        }
        for model in ("m1", "m2")
        for number, (task, grades) in enumerate(GRADES.items())
        for i, grade in enumerate(grades)
    ]
    return write(tmp_path / "results.csv", rows)


def grade(row):
    return row["transcript"].split()[1]


def test_every_trial_is_as_likely_at_every_place_in_the_draw():
    per_task, rng = np.array([0, 5, 1, 0, 3, 0]), np.random.default_rng(0)
    draws = [list(zip(*draw(per_task, 3, rng), strict=True)) for _ in range(3000)]
    assert all(len(set(one)) == 3 for one in draws)
    for place in range(3):
        seen = Counter(one[place] for one in draws)
        assert set(seen) == {(task, i) for task, n in enumerate(per_task) for i in range(n)}
        assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("wanted", "room", "total", "given"),
    [
        ([0, 0, 0], [99, 99, 99], 10, [4, 3, 3]),
        ([0, 0, 0], [1, 99, 99], 11, [1, 5, 5]),
        ([2, 8], [99, 3], 10, [7, 3]),
        ([5, 5], [0, 3], 10, [0, 3]),
    ],
)
def test_what_one_cannot_take_goes_to_the_others(wanted, room, total, given):
    assert fitted(wanted, room, total) == given


def test_rounds_of_labels_load_back_until_every_graded_trial_has_one(results, tmp_path):
    options, seen = [], []
    for turn, total in enumerate([12, 24, 32]):
        sheet = tmp_path / f"round{turn}.csv"
        assert run(results, "--count", 12, "--output", sheet, *options).exit_code == 0
        rows = read(sheet)
        new = [row for row in rows if not row["label"]]
        assert (len(rows), len(new)) == (total, total - len(seen))
        assert len(set(Counter(row["model"] for row in new).values())) == 1
        seen += [row["transcript"] for row in new]
        for row in new:
            row["label"] = {"P": "pass", "F": "fail"}[grade(row)]
        options = ["--labels", write(sheet, rows)]
    assert len(set(seen)) == 32
    data = passk.load(results, labels=sheet)
    for one in data.runs:
        assert {name: own.sum() for name, own in one.labels.items()} == {
            "labelled_passes": 12,
            "false_passes": 0,
            "labelled_failures": 4,
            "false_failures": 0,
        }
    rest = passk.label(data, model="m1")
    assert (rest.answer, len(rest.records())) == ("Every graded trial has a label.", 32)


def test_the_same_command_writes_the_same_file_and_names_no_grade(results, tmp_path):
    sheet = tmp_path / "sheet.csv"
    run(results, "--model", "m2", "--output", sheet)
    first = sheet.read_bytes()
    printed = json.loads(run(results, "--model", "m2", "--output", sheet, "--json").stdout)
    assert sheet.read_bytes() == first
    assert b"SECRET" not in first
    assert {tuple(trial) for trial in printed["trials"]} == {
        ("model", "benchmark", "task_id", "trial", "in_results")
    }
    assert {row["model"] for row in read(sheet)} == {"m2"}
    assert not any(cell.startswith(("=", "-")) for row in read(sheet) for cell in row.values())


def test_neither_the_order_nor_a_column_follows_the_grade(tmp_path):
    rows = [
        {
            "task_id": i // 10,
            "trial": i % 10,
            "passed": i % 2,
            "output": "FP"[i % 2],
            "judge_response": f"SECRET {i % 2}",
            "test_output": f"SECRET {i % 2}",
            "remark": f"SECRET {i % 2}",
            "expected_answer": "42",
        }
        for i in range(400)
    ]
    data = passk.load(write(tmp_path / "r.csv", rows), ignore_column="*")
    sheet = passk.label(data, count=400)
    assert "SECRET" not in sheet.to_csv()
    assert "[expected_answer]\n42" in sheet.to_csv()
    grades = list(map(grade, sheet.records()))
    changes = sum(map(str.__ne__, grades, grades[1:]))
    assert abs(changes - 200) < 40  # The runs test gives 200, with a deviation of 10.


def test_a_log_that_writes_the_grade_into_the_output_is_blind_too():
    text = passk.label(ROOT / "tests/cases/tools/promptfoo-csv/results.csv").to_csv()
    assert "Reply 1" in text
    assert not any(word in text for word in ("PASS", "FAIL", "Reason", ".00)"))


def test_a_long_transcript_fits_a_cell_and_keeps_its_end_but_no_credential(tmp_path):
    key = f"sk-ant-api03-{made_up(60)}"
    output = f"Start {key}\x00\n" + ";-\N{ROBOT FACE}" * 30_000 + " The end."
    path = tmp_path / "r.jsonl"
    path.write_text(json.dumps({"task_id": 1, "passed": True, "output": output}))
    passk.label(path).save(tmp_path / "sheet.csv")
    cell = read(tmp_path / "sheet.csv")[0]["transcript"]
    assert len(cell.encode("utf-16-le")) // 2 <= 32_767
    assert cell.startswith("[output]\nStart ***")
    assert cell.endswith("The end.")
    assert "characters left out" in cell


def test_a_file_with_labels_or_results_is_never_replaced(results, tmp_path):
    sheet = tmp_path / "sheet.csv"
    run(results, "--output", sheet)
    rows = read(sheet)
    rows[-1]["label"] = "pass"
    for path in (write(sheet, rows), results):
        before, done = path.read_bytes(), run(results, "--output", path)
        assert (done.exit_code, path.read_bytes()) == (2, before)
        assert "stays as it is" in done.stderr


def test_counts_and_saved_runs_have_nothing_to_label(results, tmp_path):
    with pytest.raises(passk.PasskError, match="holds only counts"):
        passk.label(write_counts(tmp_path / "counts.csv", a=(4, [1, 2, 3])))
    passk.save(results, tmp_path / "history")
    with pytest.raises(passk.PasskError, match="is a saved run"):
        passk.label(tmp_path / "history")


def test_a_strong_agents_few_failures_get_more_than_their_share(tmp_path):
    rows = [
        {"task_id": i // 10, "trial": i % 10, "passed": int(ok), "output": "FP"[ok]}
        for i, ok in enumerate(i % 11 > 0 for i in range(1100))
    ]
    data = passk.load(write(tmp_path / "r.csv", rows))
    grades = Counter(map(grade, passk.label(data).records()))
    assert (grades["P"], grades["F"]) == split(data.runs[0].sample, 100)
    assert grades["F"] > 2 * 100 / 11
