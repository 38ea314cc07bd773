"""The command line gives the answers that each `expected.json` lists.

An entry with a `command` runs it, and names the exit codes and words to expect. Any other runs
`passk summary`, and is either `refused` with some words or lists its `runs`. With `or_asks`, a
question that holds those words is right too.
"""

import json
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from typer.testing import CliRunner

from passk.cli import app
from passk.ingest import read_paths

CASES = Path(__file__).parents[1] / "cases"
METRICS = ("pass_at_k", "pass_hat_k")


def entries(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def cases(*folders):
    return [
        pytest.param(CASES / folder, entry, id=f"{folder}/{entry['path']}".lstrip("/"))
        for folder in folders
        for entry in entries(CASES / folder)
    ]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def assert_says(done, words):
    said = " ".join(done.output.split()).lower()
    assert [word for word in words if word.lower() not in said] == [], said


def is_run(expected, found, tolerance):
    points = {str(point["k"]): point for point in found["curve"]}

    def holds(key, wanted):
        if key == "model_contains":
            return wanted in found["model"]
        if key == "basis":
            return {k: points[k]["basis"] for k in wanted} == wanted
        if key not in METRICS:
            return found[key] == wanted
        measured = {k: p[key]["value"] for k, p in points.items() if p["basis"] == "measured"}
        return {k: measured.get(k) for k in wanted} == pytest.approx(wanted, abs=tolerance)

    return all(holds(key, wanted) for key, wanted in expected.items())


def check_summary(folder, entry):
    runs = entry.get("runs", [])
    ks = {k for expected in runs for key in (*METRICS, "basis") for k in expected.get(key, {})}
    k = ",".join(sorted(ks, key=int)) or 1
    reading = [folder / entry["path"], *entry.get("args", [])]
    done = run("summary", *reading, "--json", "--k", k)
    if entry.get("confirm") and done.exit_code:
        with TemporaryDirectory() as scratch:
            run("init", *reading, "--output", config := f"{scratch}/passk.toml")
            done = run("summary", *reading, "--json", "--k", k, "--config", config)
    if "refused" in entry or ("or_asks" in entry and done.exit_code):
        assert done.exit_code == 2
        assert_says(done, entry.get("refused") or entry["or_asks"])
        return
    assert done.exit_code == 0, done.output
    answer = json.loads(done.stdout)
    assert len(answer["runs"]) == entry["run_count"]
    for expected in runs:
        tolerance = entry.get("tolerance", 1e-5)
        assert any(is_run(expected, found, tolerance) for found in answer["runs"]), expected
    if "noted" in entry:
        assert entry["noted"] in [note["code"] for note in answer["notes"]]


@pytest.mark.parametrize(
    ("folder", "entry"), cases("", "found", "verdicts", "gates", "recipes", "tools")
)
def test_a_made_up_case(folder, entry, monkeypatch):
    if "command" not in entry:
        check_summary(folder, entry)
        return
    monkeypatch.chdir(folder / entry["path"])
    done = run(*shlex.split(entry["command"]))
    assert done.exit_code in entry["exit"], done.output
    assert_says(done, entry.get("says", []))


def test_public_results(shared):
    for entry in entries(shared / "real"):
        check_summary(shared / "real", entry)


@pytest.mark.parametrize(
    ("path", "attributes"),
    [
        ("tables/mcpmark.csv", {"service"}),
        ("tables/deepscaler", {"source"}),
        ("livecodebench", {"difficulty", "platform"}),
    ],
)
def test_public_results_have_attributes_and_no_needless_notes(shared, path, attributes):
    data = read_paths([shared / "real" / path])
    assert all(attributes <= set(run.attributes) for run in data.runs)
    assert {note.code for note in data.notes} <= {"graded_beside_error", "uneven_batches"}
