"""What a laptop's window shows of each page, and the ways from Trend to a task."""

import csv
import io

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PASSK, serving
from passk.ui.navigation import PAGES
from tests.browser.driving import download, field, settled
from tests.history.support import day, nightly, write_each

WIDTH, HEIGHT, LEAST_SEEN = 1280, 720, 200
RANKING = "compare?compare=Ranking&ranks=true"
VIEWS = [
    *(title.lower().removeprefix("overview") for title in PAGES),
    RANKING,
    "compare?compare=Cost&costs=true",
    "compare?detail=Tasks+that+changed",
    "tasks?tab=Causes",
    "trend?task_steps=true&snapshots=true",
    "data?no_grade=true",
]
FAULTS = """([height, least]) => {
    const main = document.querySelector('[data-testid=stMain]'), faults = [];
    const all = selector => [...main.querySelectorAll(selector)];
    const box = element => element.getBoundingClientRect();
    const [answer] = all('h4'), [chart] = all('[data-testid=stVegaLiteChart]');
    if (!answer || box(answer).bottom > height) faults.push('the answer is out of view');
    if (chart && box(chart).top > height - least) faults.push('the chart is out of view');
    if (all('[data-testid=stException]').length) faults.push('an exception');
    for (const one of [main, ...all('*')])
        if (one.scrollWidth > one.clientWidth + 1
            && /auto|scroll/.test(getComputedStyle(one).overflowX))
            faults.push(`${one.className} scrolls sideways: ${one.scrollWidth} pixels`);
    for (const a of all('[data-testid=stElementToolbar] button').map(box))
        for (const b of all('[data-testid=stDownloadButton] button').map(box))
            if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
                faults.push('a toolbar covers a download');
    return faults;
}"""


@pytest.fixture(scope="module")
def long_names(tmp_path_factory):
    """Seven simulated agents over eight nights, with long names and some ungraded trials."""
    folder = tmp_path_factory.mktemp("layout")
    for agent in range(7):
        model = f"an-agent-with-a-long-name / provider/a-model-20260301-number-{agent}"
        nights = nightly(8, broken_from=4, seed=agent, model=model, date=day, cost=0.1 + agent)
        for night in nights:
            night[-1]["passed"] = ""
            for row in night:
                row["task_id"] = (
                    f"standard_operating_procedure__a_deployment_process_{row['task_id']}"
                )
                row["failure_reason"] *= 8
        write_each(folder / f"results_of_the_agent_with_the_number_{agent}", nights)
    with serving([*PASSK, "dashboard", folder]) as server:
        yield server


def test_every_page_fits_a_laptop(long_names, server, visitor):
    page, faults = visitor(long_names.url), {}
    page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
    for view in VIEWS:
        # These nights disagree, and Compare's warnings about that rightly come before its chart.
        page.goto(f"{(server if view in ('compare', RANKING) else long_names).url}/{view}")
        faults[view] = settled(page).evaluate(FAULTS, [HEIGHT, LEAST_SEEN])
    assert {view: found for view, found in faults.items() if found} == {}


def test_trend_opens_and_downloads_tasks_where_no_model_is_named(visitor, tmp_path):
    nights = nightly(8, broken_from=4)
    for row in (row for night in nights for row in night):
        row["task_id"] = row["task_id"].replace("t", "00")
    with serving([*PASSK, "dashboard", write_each(tmp_path, nights)]) as server:
        page = visitor(f"{server.url}/trend")
        grid = page.get_by_test_id("stVegaLiteChart").last
        folded = grid.bounding_box()["height"]
        page.get_by_text("Show 40 tasks").click()
        page.wait_for_url("**more_tasks=true*")
        assert settled(page) and grid.bounding_box()["height"] > folded + 150

        rows = list(csv.DictReader(io.StringIO(download(page, "CSV").decode("utf-8-sig"))))
        assert {row["task_id"] for row in rows} == {f"'00{task}" for task in range(40)}
        assert sum(int(row["c"]) for row in rows) == sum(r["passed"] for n in nights for r in n)

        grid.click(position={"x": 500, "y": 120})
        expect(page.locator("h1")).to_contain_text("Task 00")
        expect(page.locator("h1")).to_contain_text("passed")

        page = visitor(f"{server.url}/trend")
        field(settled(page), "Open a task").focus()
        page.keyboard.type("0039")
        expect(page.get_by_role("option")).to_have_count(1)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("Task 0039")
