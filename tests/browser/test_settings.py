"""Every declared setting is set on screen, and then reaches a reload, the memo, a file and Save."""

import html
import json
import re
import shlex
import tomllib
from contextlib import chdir
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from benchmarks.browser import PASSK, serving
from passk.cli import app
from passk.model.declared import flag
from passk.model.questions import TAKES
from passk.model.settings import ASKING, Settings
from passk.ui.link import ON_SCREEN
from tests.browser.driving import answer, assign, choose, download, go, press, settled
from tests.history.support import day, write

VIEWS = [
    ("Plan", "Spend a budget"),
    ("Plan", "Reach a precision"),
    ("Plan", "Detect a difference"),
    ("Users", "A safety rule"),
    ("Users", "A user's month"),
    ("Compare", "Cost"),
    ("Compare", "Two models", "Release checks"),
    ("Overview", "Tasks, traffic and grader"),
]
"""A page, and what to click there. A setting's control must be in one of these, or the memo."""


def fill(page, label, value):
    settled(page).get_by_role("spinbutton", name=label, exact=True).last.fill(str(value))
    page.keyboard.press("Enter")


def radio(page, name):
    settled(page).get_by_role("radio", name=name).click()


BY_HAND = {
    "where": lambda page, label: choose(page, label, "tier=paid"),
    "weight_column": lambda page, label: assign(page, label, "traffic"),
    "family_column": lambda page, label: assign(page, label, "scenario"),
    "share": lambda page, label: (assign(page, label, "topic"), fill(page, "refund, %", 60)),
    "k": lambda page, label: fill(page, label, 3),
    "at_least": lambda page, label: fill(page, label, 2),
    "tasks": lambda page, label: fill(page, label, 36),
    "trials": lambda page, label: fill(page, label, 40),
    "metric": lambda page, _: radio(page, "pass@k"),
    "use": lambda page, _: radio(page, "Generate and verify"),
    "prices": lambda page, _: fill(page, "A trial of new", 0),
    "trial_cost": lambda page, _: (
        assign(page, "Count in", "My own price"),
        fill(page, "Cost of a trial", 2),
    ),
}
"""The settings whose values depend on the data. Any other gets one from its declaration."""
SHOWN_AS = {"prices": "A trial of new", "trial_cost": "Count in"}


def set_control(page, name):
    own = ON_SCREEN[name]
    if name in BY_HAND:
        BY_HAND[name](page, own.label)
    elif page.get_by_role("spinbutton", name=own.label, exact=True).count():
        fill(page, own.label, 7)
    elif own.repeatable:
        choose(page, own.label, f"t{len(name)}")
    else:
        page.get_by_text(own.label, exact=True).last.click()


def set_those_shown(page, left):
    labels = (
        settled(page)
        .locator("label:visible, [data-testid=stWidgetLabel]:visible")
        .all_inner_texts()
    )
    for name in sorted(left):
        if SHOWN_AS.get(name, ON_SCREEN[name].label) in map(str.strip, labels):
            set_control(settled(page), name)
            left.remove(name)


def unfold(page):
    for title in ("Assumptions", "A month with several", "Prices and", "More rules"):
        if (folded := page.locator("details:not([open]) > summary", has_text=title)).count():
            folded.click()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two simulated agents over eight nights. Both improve on the fifth."""
    folder, rng = tmp_path_factory.mktemp("settings"), np.random.default_rng(0)
    rows = [
        {"model": model, "date": day(night), "task": f"t{task}", "scenario": f"s{task // 2}"}
        | {"topic": ("refund", "bags")[task % 3 > 0], "tier": ("free", "paid")[task >= 4]}
        | {"traffic": 1 + task % 5, "cost": 0.1, "trial": trial}
        | {"passed": int(rng.random() < rate + 0.3 * (night > 3) - 0.2 * (task % 3 == 0))}
        for model, rate in (("old", 0.55), ("new", 0.62))
        for night in range(8)
        for task in range(40)
        for trial in range(4)
    ]
    write(folder / "results.csv", rows)
    return folder


def run(folder, *arguments):
    with chdir(folder):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def figures(page):
    cards = settled(page).get_by_test_id("stMetricValue").all_inner_texts()
    return [text.replace("\u2060", "") for text in (*cards, answer(page).inner_text())]


def test_every_setting_reaches_a_reload_the_memo_a_file_and_a_saved_copy(folder, visitor):
    command = [*PASSK, "dashboard", "results.csv", "--history", "saved"]
    with serving(command, cwd=folder) as server:
        page, left = visitor(server.url), set(ON_SCREEN) - {"scope", "metric"}
        for title, *clicks in VIEWS:
            if page.locator("h1").inner_text() != title:
                go(page, title)
            for name in clicks:
                settled(page).get_by_text(name, exact=True).first.click()
            unfold(settled(page))
            set_those_shown(page, left)
        set_control(go(page, "Compare"), "scope")  # Under it, a plan can add no tasks.
        press(page, "Write the memo")
        expect(page.get_by_role("dialog")).to_be_visible()
        set_those_shown(page, left)
        assert not left
        memo = download(page, "Download HTML").decode()
        page.get_by_role("dialog").get_by_role("button", name="Close").click()
        set_control(page, "metric")  # The memo's use resets it.

        settled(page).get_by_text("Curves", exact=True).click()
        screen = figures(page)
        assert parse_qs(urlsplit(page.url).query).keys() >= ON_SCREEN.keys()
        assert figures(visitor(page.url)) == screen

        (folder / "mine.toml").write_bytes(download(page, "Settings"))
        keys = tomllib.loads((folder / "mine.toml").read_text("utf-8"))
        assert keys.keys() >= {flag(name)[2:] for name in ON_SCREEN}
        done = run(folder, "compare", "results.csv", "--config", "mine.toml", "--json")
        difference = json.loads(done.stdout)["headline"]["pass_at_k"]["value"]
        assert 100 * difference == pytest.approx(float(screen[2]), abs=0.5)

        line = shlex.split(html.unescape(re.search(r"passk report [^<]*", memo)[0]))
        taken = {*TAKES["report"], *(vars(Settings()).keys() - set(ASKING))} - {"metric"}
        assert {word.split("=")[0] for word in line} >= set(map(flag, ON_SCREEN.keys() & taken))
        assert run(folder, *line[1:]).exit_code == 0
        assert text_of((folder / "memo.html").read_text("utf-8")) == text_of(memo)

        press(page, "Save")
        page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(page.get_by_text("2 saved runs")).to_be_visible()

    with serving([*PASSK, "dashboard", "--history", "saved"], cwd=folder) as server:
        page = visitor(f"{server.url}/data")
        for label in ("Open", "Add"):
            settled(page).get_by_test_id("stMain").get_by_text(label, exact=True).first.click()
        go(page, "Compare")
        for side, model in (("Baseline", "old"), ("Candidate", "new")):
            assign(page, side, model)
        assert figures(page) == screen


def text_of(memo):
    return re.sub(r"<svg.*?</svg>|<[^>]*>", "", memo, flags=re.DOTALL)
