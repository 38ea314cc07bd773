"""The manual's GitHub recipes, with their shell steps run as GitHub runs them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.history.support import day, nightly, write
from tests.support import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def recipe(page):
    [block] = blocks(page, "yaml")
    return yaml.safe_load(block)


@pytest.fixture
def shell(tmp_path):
    """Run a script with passk on the path, a fixed date, and no identity for git."""
    (tools := tmp_path / "tools").mkdir()
    scripts = {"pip": "", "date": 'echo "$TODAY"'}
    scripts |= {name: f'"{sys.executable}" -m {name} "$@"' for name in ("passk", "pytest")}
    for name, script in scripts.items():
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    (tmp_path / "gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    environment = {name: value for name, value in os.environ.items() if "GIT" not in name} | {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }

    def run(script, folder=tmp_path, **more):
        command = ["bash", "-e", "-c", script]
        return subprocess.run(command, cwd=folder, env=environment | more, check=False).returncode

    return run


def test_the_guide_passes_an_unchanged_agent_and_stops_a_worse_one(tmp_path, shell):
    (tmp_path / "evals").mkdir()
    (tmp_path / "evals/test_support.py").write_text(*blocks("guide.md", "py"))
    (tmp_path / "conftest.py").write_text("import os, random\nrandom.seed(os.environ['SEED'])\n")
    first_run, save = blocks("guide.md", "bash")
    assert shell(first_run, SEED="main") == 0
    (tmp_path / "passk.toml").write_text(*blocks("guide.md", "toml"))
    assert shell(save) == 0
    steps = recipe("guide.md")["jobs"]["evals"]["steps"]
    job = "\n".join(step["run"] for step in steps if "run" in step)
    assert shell(job, SEED="branch") == 0
    assert shell(job, SEED="branch", SKILL="0.7") == 1
    summary = (tmp_path / "summary.md").read_text()
    assert "| FAIL | No proven drop" in summary
    assert "| ok | Required tasks" in summary


def test_the_nightly_job_keeps_every_night_and_stays_red(tmp_path, shell):
    commit = "git -c user.name=a -c user.email=a@example.com commit -q"
    assert not shell(f"""
        git init -q --bare -b main origin
        git clone -q origin team
        cd team
        git checkout -q -B main
        printf '#!/bin/sh\\ncat ../tonight.csv\\necho ran >> log\\n' > run-evals
        chmod +x run-evals
        touch log
        git add .
        {commit} -m Start
        git push -q origin main
    """)
    evals, gate, save = (s for s in recipe("history.md")["jobs"]["evals"]["steps"] if "run" in s)
    assert gate["if"] == "hashFiles('history/*') != ''"
    assert save["if"] == "${{ !cancelled() && steps.evals.outcome == 'success' }}"
    codes = []
    for night, rows in enumerate(nightly(5, broken_from=2)):
        write(tmp_path / "tonight.csv", rows)
        assert not shell(f"git clone -q --depth 1 {(tmp_path / 'origin').as_uri()} job{night}")
        job = tmp_path / f"job{night}"
        assert not shell(evals["run"], job)
        assert not shell(
            f"git pull -q; {commit} --allow-empty -m Move; git push -q", tmp_path / "team"
        )
        codes += [shell(gate["run"], job)] if any(job.glob("history/*")) else []
        assert not shell(save["run"], job, TODAY=str(day(night)))
    assert codes == [0, 1, 1, 1]
    assert not shell(save["run"], job, TODAY=str(day(night)))
    assert not shell("git pull -q", tmp_path / "team")
    assert len(list(Path(tmp_path / "team/history").iterdir())) == 5
    assert f"From {day(2)}" in (tmp_path / "summary.md").read_text().replace("\\", "")
