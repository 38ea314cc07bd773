import re

from playwright.sync_api import expect

from benchmarks.browser import drawn
from tests.support import HOSTILE, write_counts, write_trials

expect.set_options(timeout=60_000)


def upload(page, *paths):
    page.locator("input[type=file]").set_input_files(paths)


def answer(page):
    return page.get_by_test_id("stMain").locator("h4").first


def go(page, title):
    page.get_by_role("link", name=title, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(option)
    page.get_by_role("option").first.click()


def download(page, label):
    with page.expect_download() as event:
        page.get_by_role("button", name=label).first.click()
    return event.value.path().read_bytes()


def test_a_deep_link_works_as_the_first_request(server, visitor):
    page = visitor(f"{server.url}/users?k=9&run=polarised+(simulated)")
    expect(answer(page)).to_contain_text("polarised (simulated) the same task 9 times")
    go(page, "Plan")
    expect(answer(page)).to_contain_text("For pass^9 (all 9 succeed), run n = 3k = 27")
    go(page, "Tasks")
    expect(answer(page)).to_contain_text("polarised")


def test_from_two_uploads_to_a_memo(server, visitor, tmp_path):
    old = write_trials(tmp_path / "old.csv", old=["P" * 10] * 30)
    new = write_trials(tmp_path / "new.csv", new=["F" * 10] * 12 + ["P" * 10] * 18)
    page = visitor(server.url)
    upload(page, old, new)
    expect(answer(page)).to_contain_text("new succeeds")
    page.get_by_text("From usage").click()
    expect(page.get_by_text("so k = 9")).to_be_visible()  # Twice a week.
    go(page, "Compare")
    expect(answer(page)).to_contain_text("On pass^9 (all 9 succeed), new is worse than old by 40.0")

    page.get_by_role("tab", name="Tasks that changed").click()
    choose(page, "Open a task", "t11")
    expect(page.get_by_role("row").filter(has_text="it broke").first).to_contain_text("new.csv")

    page.get_by_role("button", name="Write the memo").click()
    memo = download(page, "Download HTML").decode()
    assert "new is worse than old by 40.0 points" in memo
    assert "--baseline=old --candidate=new --k=9" in memo


def test_an_upload_survives_a_reload_and_is_reached_only_by_its_link(server, visitor, tmp_path):
    page = visitor(server.url)
    upload(page, write_counts(tmp_path / "a.csv", secret=(4, [4, 0])))
    expect(answer(page)).to_contain_text("secret")
    go(page, "Tasks")
    expect(answer(page)).to_contain_text("Of 2 tasks, secret")
    page.wait_for_url(re.compile(r"tasks.*data=[\w-]{32}"))
    link = page.url
    page.reload()
    expect(answer(page)).to_contain_text("Of 2 tasks, secret")
    expect(answer(visitor(server.url))).to_contain_text("simulated")

    page.get_by_role("button", name="Remove uploads").click()
    expect(answer(page)).to_contain_text("simulated")
    expect(visitor(link).get_by_text("was removed or has expired")).to_be_visible()


def test_a_folder_uploads_with_its_structure(server, visitor, tmp_path):
    for day in ("mon", "tue"):
        (tmp_path / "logs" / day).mkdir(parents=True)
        write_trials(tmp_path / "logs" / day / "results.csv", a=["PF" if day == "mon" else "FF"])
    page = visitor(f"{server.url}/data")
    page.get_by_text("Folder", exact=True).click()
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "logs")
    expect(answer(page)).to_have_text("Read 4 trials from 2 files into 1 run.")
    expect(page.get_by_role("cell", name="logs/tue/results.csv")).to_be_visible()


def test_a_name_stays_text_on_the_page_and_in_downloads(server, visitor, tmp_path):
    page = visitor(f"{server.url}/?k=8")
    upload(page, write_counts(tmp_path / "a.csv", **{HOSTILE: (4, [4, 1, 0])}))
    expect(answer(page)).to_contain_text("=1+1")
    assert HOSTILE in answer(drawn(page)).inner_text().replace("\u2060", "")
    assert answer(page).locator("a, img, strong, code").count() == 0
    assert download(page, "CSV").splitlines()[1].startswith(b"\"'=1+1")
    assert b">model-based<" in download(page, "SVG")
    assert download(page, "PNG").startswith(b"\x89PNG")


def test_visitors_at_once_each_get_their_own_numbers(server, visitor, tmp_path):
    pages = [visitor(f"{server.url}/?k=1") for _ in range(8)]
    for i, page in enumerate(pages):
        (tmp_path / str(i)).mkdir()
        upload(
            page, write_trials(tmp_path / str(i) / "a.csv", a=["P" * (i + 1) + "F" * (9 - i)] * 500)
        )
    for i, page in enumerate(pages):
        expect(answer(page)).to_contain_text(f"a succeeds on {i + 1}0.0%")


def test_real_results_show_their_published_figures(server, visitor, shared):
    page = visitor(server.url)
    upload(page, shared / "real/tau-bench/gpt-4o-airline.json")
    expect(answer(page)).to_contain_text("gpt-4o")
    rows = page.locator("tbody tr")
    for k, value in enumerate(["42.0%", "27.3%", "22.0%", "20.0%"]):
        expect(rows.nth(k).locator("td").nth(1)).to_contain_text(value)
    expect(rows.nth(7)).to_contain_text("model-based")

    page = visitor(f"{server.url}/compare")
    upload(page, shared / "real/tables/mcpmark.csv")
    expect(answer(page)).to_contain_text("claude")
    choose(page, "Candidate", "gpt-5-high")
    expect(page.get_by_role("row").filter(has_text="gpt-5-high")).to_contain_text("33.1%")


def test_a_link_to_a_run_that_is_not_loaded_says_so(server, visitor):
    expect(visitor(f"{server.url}/?run=gone").get_by_text("gone is not loaded")).to_be_visible()


def test_a_folder_of_before_and_after_warns_and_splits(server, visitor, tmp_path):
    write_trials(tmp_path / "before.csv", agent=["PPPP"] * 30)
    write_trials(tmp_path / "after.csv", agent=["PFFF"] * 30)
    write_trials(tmp_path / "other.csv", other=["PPFF"] * 30)
    page = visitor(f"{server.url}/compare?k=1")
    page.get_by_text("Folder", exact=True).click()
    page.locator("input[webkitdirectory]").set_input_files(tmp_path)
    expect(page.get_by_text("though they differ by more than chance")).to_be_visible()
    page.get_by_role("button", name="Split into a run per file").click()
    expect(answer(page)).to_contain_text("agent (after) is worse than agent (before) by 75.0")
