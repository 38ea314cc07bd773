import hashlib
import html
import json
import re
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from passk.cli import app
from tests.support import AIRLINE, HOSTILE, write_counts


def passk(line):
    return CliRunner().invoke(app, shlex.split(line), prog_name="passk", catch_exceptions=False)


def answer(line):
    return json.loads(passk(f"{line} --json").stdout, parse_constant=pytest.fail)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_counts(tmp_path / "old.csv", agent=(4, AIRLINE))
    write_counts(tmp_path / "new.csv", agent=(4, AIRLINE // 2))
    write_counts(tmp_path / "two.csv", **{"gpt-large": (4, AIRLINE), HOSTILE: (1, AIRLINE // 3)})
    return tmp_path


def test_summary_labels_what_is_past_n():
    (run,) = answer("summary old.csv --k 4,8")["runs"]
    assert (run["tasks"], run["trials"], run["passes"], run["errors"]) == (50, 200, 84, 0)
    assert [point["basis"] for point in run["curve"]] == ["measured", "model"]
    assert run["curve"][0]["pass_hat_k"] == pytest.approx(
        {"value": 0.2, "low": 0.1, "high": 0.337}, abs=5e-4
    )
    assert re.search(r"^8 .*model-based$", passk("summary old.csv --k 4,8").stdout, re.M)


def test_one_trial_per_task_gives_only_the_assumption_free_band():
    run = answer("summary two.csv --k 1,3")["runs"][0]
    one, three = (point["pass_hat_k"] for point in run["curve"])
    assert run["heterogeneity"] is None
    assert three == pytest.approx({"value": None, "low": one["low"] ** 3, "high": one["high"]})


def test_the_scope_is_named_in_text_and_json():
    assert "these exact tasks" in " ".join(
        passk("users old.csv --repeats 2 --scope suite").stdout.split()
    )
    assert answer("gate old.csv --k 2 --min 0.1 --scope suite")["scope"] == "suite"


def test_counts_load_back(folder):
    (folder / "again.csv").write_bytes(passk("counts two.csv").stdout_bytes)
    assert answer("summary again.csv") == answer("summary two.csv")


@pytest.mark.parametrize("paths", ["", "old.csv new.csv"])
def test_two_files_that_name_one_model_compare(paths):
    (point,) = answer(f"compare {paths} --baseline old.csv --candidate new.csv --k 4")["curve"]
    assert point["pass_hat_k"]["value"] == pytest.approx(-0.2)
    assert point["pass_hat_k"]["verdict"] == "worse"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("old.csv --min 0.05", 0),
        ("old.csv --min 0.5", 1),
        ("old.csv --min 0.25", 3),
        ("old.csv --min 0.25 --allow-inconclusive", 0),
        ("old.csv --min 0.5 --allow-inconclusive", 1),
        ("old.csv --min 0.5 --metric pass_at_k", 0),
        ("--baseline old.csv --candidate new.csv", 1),
        ("--baseline new.csv --candidate old.csv", 0),
    ],
)
def test_the_gate_exits_by_its_verdict(options, code):
    assert passk(f"gate --k 4 {options}").exit_code == code


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("summary missing.csv", "missing.csv"),
        ("summary old.csv --k four", "four"),
        ("summary old.csv --k 1000001", "1,000,000"),
        ("summary two.csv --model gpt-larg", 'Did you mean "gpt-large"?'),
        ("compare two.csv --baseline gpt-lrge --candidate x", 'Did you mean "gpt-large"?'),
        ("gate two.csv --k 1 --min 0.5", "--model"),
        ("gate old.csv --k 1", "--min"),
        ("gate old.csv --k 1 --min nan", "between 0 and 1"),
        ("plan --k 8 --beta 6", "--beta"),
        ("plan --k 8 --beta 6,4 --trials 4", "at least 8"),
        ("report old.csv --output old.csv", ".html"),
        ("report old.csv --output no/such/memo.html", "cannot be written"),
        ("dashboard missing.csv", "missing.csv"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(line, named):
    done = passk(line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert named in done.stderr


def test_a_broken_file_among_good_ones_exits_2(folder):
    (folder / "broken.csv").write_text("task_id,passed\nx,maybe\n")
    done = passk("summary old.csv broken.csv")
    assert done.exit_code == 2
    assert "broken.csv" in done.stderr


@pytest.mark.parametrize(
    ("use", "lead"),
    [
        ("customer", "every time (pass^4)"),
        ("verify", "at least once (pass@4)"),
        ("safety", "agent fails"),
    ],
)
def test_a_memo_leads_with_the_metric_for_its_use(use, lead):
    memo = passk(f"report old.csv --use {use} --output m.md").stdout
    assert lead in memo.split("## What it means\n\n")[1].splitlines()[0]


@pytest.mark.parametrize(
    "inputs", ["two.csv --k 8", "--baseline old.csv --candidate new.csv --scope suite --target 0.5"]
)
def test_a_memo_is_self_contained_and_its_command_makes_it_again(folder, inputs):
    passk(f"report {inputs} --output first.html")
    memo = (folder / "first.html").read_text()
    source = folder / re.search(r"\w+\.csv", inputs)[0]
    assert hashlib.sha256(source.read_bytes()).hexdigest() in memo
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', memo)} == {"data:"}
    assert "<img src=x>" not in memo
    passk(html.unescape(re.search("<pre>passk (.*)</pre>", memo)[1]))
    assert (folder / "memo.html").read_text() == memo


@pytest.mark.parametrize("name", [command.callback.__name__ for command in app.registered_commands])
def test_help_has_an_example(name):
    assert f"passk {name} " in passk(f"{name} --help").stdout.split("Example:")[1]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "passk", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert not re.search(r"\b(streamlit|scipy|duckdb|pandas|altair)\b", imported)


def test_the_memo_names_two_files_of_one_name_apart(folder):
    for side, passes in (("before", AIRLINE), ("after", AIRLINE // 2)):
        (folder / side).mkdir()
        write_counts(folder / side / "r.csv", agent=(4, passes))
    sides = "--baseline=before/r.csv --candidate=after/r.csv"
    assert f"passk report {sides} " in passk(f"report {sides} --output m.md").stdout
