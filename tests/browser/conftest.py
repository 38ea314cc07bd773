import os
import sys

import pytest

from benchmarks.browser import chromium, chromium_path, drawn, serving
from tests.support import ROOT


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Started by Streamlit's own command, from another folder, with no option of ours."""
    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
    with serving(command, cwd=folder, env={"TMPDIR": str(folder)}) as server:
        yield server


@pytest.fixture
def visitor(browser):
    """Open a URL as a new visitor. No page may ask another host for anything."""
    contexts, outside = [], []

    def visit(url):
        contexts.append(browser.new_context(viewport={"width": 1300, "height": 1000}))
        page = contexts[-1].new_page()
        page.on(
            "request",
            lambda r: (
                "//127.0.0.1:" in r.url
                or r.url.startswith(("data:", "blob:"))
                or outside.append(r.url)
            ),
        )
        page.goto(url)
        return drawn(page)

    yield visit
    for context in contexts:
        context.close()
    assert not outside
