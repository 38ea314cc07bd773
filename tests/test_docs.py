"""The manual's examples run, and its links lead somewhere."""

import csv
import doctest
import inspect
import re
import shlex
import shutil

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import passk
from data.simulate import simulate
from passk.cli import app, server
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "serve", lambda *given, **options: print("served"))


COMMANDS = [line for block in blocks("sh") for line in block.replace("\\\n", "").splitlines()]


@pytest.mark.parametrize("line", [line for line in COMMANDS if not line.startswith("make ")])
def test_a_documented_command_succeeds(line):
    program, *arguments = shlex.split(line, comments=True)
    assert program == "passk"
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert (done.exit_code, bool(done.stdout)) == (0, True), done.stderr


[SESSION] = blocks("console")


@pytest.mark.parametrize("step", SESSION.replace("\\\n", "").split("$ ")[1:])
def test_the_readme_shows_what_the_command_prints(step):
    line, shown = step.split("\n", 1)
    printed = " ".join(CliRunner().invoke(app, shlex.split(line)[1:]).stdout.split())
    for part in shown.replace("...", "").splitlines():
        assert " ".join(part.split()) in printed


def test_the_documented_make_targets_exist():
    targets = {line.split()[1] for line in COMMANDS if line.startswith("make ")}
    assert {"run", "test"} <= targets
    assert targets <= set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text("utf-8"), re.M))


def test_the_manual_names_every_command_option_and_function():
    manual = "".join(page.read_text("utf-8") for page in PAGES if page.name != "CHANGELOG.md")
    commands = get_command(app).commands
    options = {parameter.opts[0] for command in commands.values() for parameter in command.params}
    manual += manual.replace("--no-", "--")  # Either form names a switch.
    names = [*commands, *passk.__all__, *(name for name in options if name.startswith("--"))]
    assert [name for name in names if not re.search(rf"[`. ]{name}(?![\w-])", manual)] == []


@pytest.mark.parametrize("block", blocks("python"), ids=lambda block: block.splitlines()[-1][:40])
def test_a_python_example_runs(block):
    exec(block, {})


@pytest.mark.parametrize("name", [name for name in passk.__all__ if name.islower()])
def test_a_public_function_documents_its_parameters_and_its_example_holds(name):
    function = getattr(passk, name)
    text = inspect.getdoc(function)
    parameters = inspect.signature(function).parameters
    assert [one for one in parameters if not re.search(rf"\b{one}\b[\w, *]*:", text)] == []
    assert "Returns:" in text
    example = doctest.DocTestParser().get_doctest(text, {"passk": passk}, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_example_is_what_its_script_writes():
    with (ROOT / "data/example.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    assert rows == [list(map(str, row)) for row in simulate()]
    for agent in {row[0] for row in rows}:
        assert "simulated" in agent
        assert sum(int(row[-1]) for row in rows if row[0] == agent) == 0.6 * 1200
