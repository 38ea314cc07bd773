"""Labelling in a real browser, from the first transcript to the file that loads back."""

import csv
import io
import json

from playwright.sync_api import expect

import passk
from tests.browser.driving import download, go, press, settled, token, upload


def test_a_person_labels_blind_and_the_labels_load_back(server, visitor, tmp_path):
    rows = [
        {
            "task_id": i // 2,
            "trial": i % 2,
            "reward": int(i % 3 > 0),
            "info": {"reward_info": {"info": {"r_actions": int(i % 3 > 0)}}},
            "traj": [{"role": "assistant", "content": f"Reply {i}."}]
            + [{"role": "user", "content": "Go on."}] * 40,
        }
        for i in range(8)
    ]
    (log := tmp_path / "log.json").write_text(json.dumps(rows))
    page = go(upload(visitor(server.url), log), "Labels")
    page.set_viewport_size({"width": 1280, "height": 720})
    main = page.get_by_test_id("stMain")

    def shown(read):
        expect(main.get_by_text(f"{read} of 8 read")).to_be_visible()
        settled(page)
        assert not any(word in main.inner_text() for word in ("reward", "database", "Passed"))
        expect(main.get_by_role("button", name="Fail")).to_be_in_viewport(ratio=1)
        return main.get_by_text("Reply ").inner_text()

    first = shown(0)
    press(page, "Pass")
    second = shown(1)
    page.keyboard.press("p")
    shown(2)
    page.keyboard.press("b")
    assert shown(1) == second
    page.keyboard.press("f")
    shown(2)
    page.keyboard.press("s")
    fourth = shown(3)
    go(go(page, "Overview"), "Labels")
    assert shown(3) == fourth

    before = token(page.url)
    press(page, "Apply 2 labels")
    page.wait_for_url(lambda url: token(url) != before)
    assert shown(3) == fourth
    expect(main.get_by_role("button", name="Apply").first).to_be_disabled()

    (sheet := tmp_path / "mine.csv").write_bytes(download(page, "Download"))
    found = csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig")))
    said = {row["transcript"].split("\n")[1]: row["label"] for row in found if row["label"]}
    assert said == {first: "pass", second: "fail"}
    data = passk.load(log, labels=sheet)
    assert sorted(data.labelled_trials(data.runs[0]).values()) == [False, True]

    press(page, "Fail")
    shown(4)
    page.reload()
    expect(page.get_by_text("This model has 3 labels.")).to_be_visible()

    page = go(upload(visitor(server.url), log), "Labels")
    settled(page).get_by_test_id("stMain").locator("input[type=file]").set_input_files(sheet)
    expect(page.get_by_text("0 of 6 read. This model has 2 labels.")).to_be_visible()
