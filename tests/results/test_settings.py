"""`passk.toml` says how to ask. Every task here passes all or none of its trials, by hand."""

import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import passk
from passk.cli import app
from passk.model import config, declared
from passk.model.questions import TAKES
from passk.model.settings import ASKING, Settings
from tests.history.support import write
from tests.support import write_counts


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_counts(tmp_path / "old.csv", old=(4, [4] * 90 + [0] * 10))
    write_counts(tmp_path / "new.csv", new=(4, [4] * 89 + [0] * 11))


def run(line, toml=None):
    if toml is not None:
        Path("passk.toml").write_text(toml, "utf-8")
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize(
    ("toml", "flags", "code"),
    [
        ("k = 4\nmin = 0.7", "", 0),
        ("k = 4\nmin = 0.99", "", 1),
        ("k = 4\nmin = 0.99", "--min 0.7", 0),
        ("k = 4\nmin = 0.88", "", 3),
        ("k = 4\nmin = 0.88\nallow-inconclusive = true", "", 0),
        ("k = 4\nmin = 0.88\nallow-inconclusive = true", "--no-allow-inconclusive", 3),
        ("k = 4\nmargin = 0.05\nmust-pass = ['t0']\nbudget = 9", "", 0),
        ("k = 4\nmargin = 0.05\nmust-pass = ['t0', 't99']", "", 1),
        ("k = 4\nmin = 0.7", "--margin 0.05", 2),
        ("k = 4\nmin = 0.7", "--no-config", 2),
        ("k = [1, 4]\nmin = 0.7", "", 2),
    ],
)
def test_a_bare_gate_follows_the_file_and_flags_override_it(toml, flags, code):
    done = run(f"gate new.csv {flags}", toml)
    assert done.exit_code == code, done.output
    assert ("passk.toml" in done.stderr) == ("no-config" not in flags)


def test_another_way_to_judge_overrides_the_files_and_says_so():
    toml = "k = 4\nmin = 0.99\nmargin = 0.1\nmodel = 'new'"
    done = run("gate old.csv new.csv --baseline old --candidate new", toml)
    assert (done.exit_code, "floor in passk.toml" in done.stderr) == (0, True)


def test_a_goal_on_the_command_line_overrides_the_files():
    done = run("plan --beta 6,4 --detect 0.1 --json", "k = 4\nbudget = 500")
    assert json.loads(done.stdout)["purchases"] == []


def test_paths_start_at_the_file():
    Path("team").mkdir()
    Path("team/gate.toml").write_text("k = 4\nhistory = 'history'\nmargin = 0.1", "utf-8")
    assert config.configured("team/gate.toml").history == str(Path("team/history"))


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("margn = 0.1", "Did you mean margin"),
        ("margin = 5", "such as 0.05"),
        ("k = 2.5", "whole"),
        ("floor = 0.5", "Did you mean min"),
        ("[gate]\nk = 4", "no section"),
    ],
)
def test_a_wrong_key_or_value_is_an_error_in_every_command(toml, named):
    done = run("counts new.csv", toml)
    assert (done.exit_code, named in " ".join(done.stderr.split())) == (2, True)


def test_loaded_data_keep_the_settings_of_their_file():
    Path("other.toml").write_text("k = 2\nmin = 0.7\nscope = 'suite'", "utf-8")
    data = passk.load("new.csv", config="other.toml")
    assert passk.gate(data)
    assert not passk.gate(data, floor=0.99)
    assert (passk.summary(data).scope, passk.users(data).runs[0].repeats) == ("suite", 2)


def test_a_keyword_of_another_question_is_refused():
    with pytest.raises(TypeError, match="margin"):
        passk.summary("new.csv", margin=0.1)


def test_every_option_belongs_to_some_question():
    assert {name for names in TAKES.values() for name in names} == set(ASKING)


def test_settings_survive_the_file_and_the_command_line():
    settings = Settings().updated(
        k=[1, 4], new_tasks=False, beta=(6, 0.5), prices={"a=b": 0}, share="url=a:b:0.25", floor=0.5
    )
    again = config.from_toml(config.to_toml(settings, []).encode(), "passk.toml", folder=None)
    assert declared.changed(again) == declared.changed(settings)
    assert list(declared.typed(settings)) == [
        ("--share", "url=a:b:0.25"),
        ("--k", "1,4"),
        ("--min", "0.5"),
        ("--price", "a=b=0"),
        ("--no-new-tasks", None),
        ("--beta", "6,0.5"),
    ]


def test_help_leads_with_the_commands_own_options():
    own, reading = run("gate --help").stdout, run("gate --help-reading").stdout
    assert own.index("--min") < own.index("--config")
    assert ("--task-column" in own, "--task-column" in reading) == (False, True)


def test_a_memo_does_not_ship_what_a_required_task_stops():
    for target in (None, 0.5):
        memo = passk.report("new.csv", target=target, must_pass="t99")
        assert memo.recommendation.action == "Do not ship"
        assert "t99" in memo.markdown


def test_a_memos_command_makes_the_same_memo_whatever_the_file_says(tmp_path):
    rows = [{"task": f"t{t}", "topic": "ab"[t < 95]} for t in range(100)]
    info = write(tmp_path / "info.csv", rows)
    Path("passk.toml").write_text("false-pass = 0.2\ntarget = 0.5", "utf-8")
    data = passk.load(tmp_path / "new.csv", task_info=info, share="topic=a:0.6")
    memo = passk.report(data, false_pass=0)
    assert memo.recommendation.action != "Ship"  # The five tasks of topic a all fail.
    assert str(tmp_path) not in memo.provenance.command
    assert run(memo.provenance.command.removeprefix("passk")).exit_code == 0
    assert memo.recommendation.reason in Path("memo.html").read_text("utf-8")


def test_a_free_model_is_the_memos_choice():
    memo = passk.report(["old.csv", "new.csv"], prices={"old": 0, "new": 2}, use="verify")
    assert "old with one try succeeds on 90%" in memo.markdown.split("What it means")[0]


def test_a_memo_is_about_a_historys_latest_stretch_or_one_of_its_changes(tmp_path):
    for night in range(10):
        rows = [{"model": "a", "task": t, "n": 4, "c": 4 * (t < 5 or night < 6)} for t in range(50)]
        write(tmp_path / "nights" / f"night-{night}.csv", rows)
    assert "is 10%" in passk.report("nights", k=1).markdown
    assert "is 64%" in passk.report("nights", k=1, all_snapshots=True).markdown
    memo = passk.report("nights", k=1, change="night-6")
    assert memo.recommendation.action == "Do not ship"
    assert (
        run(memo.provenance.command.removeprefix("passk")).stdout.strip() == memo.markdown.strip()
    )
