"""What comes before the appendix prints on one page."""

import re

import numpy as np
import pandas as pd
import pytest

import passk

OLD, NEW = (f"provider/organisation/{name}-" + "instruct-2026-03-01-" * 4 for name in "ab")
RULES = {"baseline": OLD, "candidate": NEW, "margin": 0.05, "each_task": True, "false_fail": 0.01}


@pytest.fixture(scope="module")
def data():
    rng, task = np.random.default_rng(0), np.arange(960) // 4 % 120
    columns = {
        "model": np.repeat([OLD, NEW], 480),
        "task": [f"a_long_name_for_a_test_of_the_agent_{i}" for i in task],
        "trial": np.arange(960) % 4,
        "topic": [f"questions about subject {i % 8}" for i in task],
        "passed": rng.random(960) < 0.6 + task % 8 / 20,
        "failure_reason": rng.choice([f"{w} " * 8 for w in ("timeout", "refused", "wrong")], 960),
    }
    return passk.load(pd.DataFrame(columns))


@pytest.mark.parametrize(
    "asked",
    [
        {"use": "verify", "prices": {OLD: 1, NEW: 2}},
        {"use": "safety", "model": NEW},
        RULES | {"quarantine": "*_1?", "must_pass": "*_2?"},
    ],
)
def test_the_first_page_fits(browser, data, asked):
    with browser.new_page() as page:
        page.set_content(passk.report(data, target=0.5, **asked).html)
        page.evaluate("document.querySelectorAll('.appendix ~ *').forEach(one => one.remove())")
        for paper in ("A4", "Letter"):  # The second page is the appendix's heading.
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2
