"""The file list and the form, tried as a new user would."""

import re
import shlex
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PASSK, megabytes, serving
from tests.browser.driving import (
    answer,
    assign,
    choose,
    download,
    field,
    press,
    settled,
    sidebar,
    token,
    upload,
)
from tests.support import rotated, write_counts, write_trials


def remove(page, name):
    row = sidebar(page).get_by_test_id("stHorizontalBlock").filter(has_text=name)
    row.get_by_role("button").first.click()
    expect(row).to_have_count(0)


def test_a_second_upload_arrives_and_a_reload_or_a_link_shows_the_same_run(
    server, visitor, tmp_path
):
    page = visitor(f"{server.url}/tasks")
    upload(page, write_counts(tmp_path / "b.csv", beta=(5, [1] * 9)))
    upload(page, write_counts(tmp_path / "z.csv", zeta=(5, [4] * 9)))
    expect(field(page, "Run")).to_have_value("zeta")
    expect(sidebar(page)).to_contain_text(re.compile(r"b\.csv.*45 trials.*z\.csv", re.DOTALL))
    expect(field(visitor(page.url), "Run")).to_have_value("zeta")
    upload(page, write_counts(tmp_path / "a.csv", alpha=(5, [2] * 9)))
    expect(field(page, "Run")).to_have_value("alpha")
    page.reload()
    expect(field(page, "Run")).to_have_value("alpha")
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_a_folder_reads_as_its_zip_does(server, visitor, tmp_path):
    (job := tmp_path / "job" / "logs").mkdir(parents=True)
    results = write_trials(job.parent / "results.csv", a=["PF", "PP"])
    shutil.copy(results, job.parent / "results.csv.bak")
    (job.parent / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    (job / "agent.log").write_text("started\n")
    packed = shutil.make_archive(tmp_path / "packed", "zip", job.parent)
    for path in (job.parent, tmp_path / packed):
        page = upload(visitor(f"{server.url}/data"), path)
        expect(sidebar(page)).to_contain_text("4 trials")
        expect(answer(page)).to_contain_text(re.compile(r"\b4 trials"))
        expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_a_dropped_folder_keeps_its_files_apart(server, visitor, tmp_path):
    for model, marks in (("a", ["PF", "PP"]), ("b", ["FF", "PF", "PP"])):
        (folder := tmp_path / "job" / model).mkdir(parents=True)
        write_trials(folder / "results.csv", **{model: marks})
    page = settled(visitor(f"{server.url}/data"))
    box = sidebar(page).get_by_test_id("stFileUploaderDropzone").first.bounding_box()
    drag = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    drag["data"] = {"items": [], "files": [str(tmp_path / "job")], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", drag | {"type": event})
    expect(answer(page)).to_contain_text(re.compile(r"10 trials from 2 files into 2 runs"))
    expect(page.get_by_test_id("stMain")).to_contain_text("job/b/results.csv")
    expect(sidebar(page)).to_contain_text(re.compile(r"job\s*10 trials"))
    expect(settled(page).get_by_test_id("stAlert")).to_have_count(0)


def test_each_layout_gets_its_own_recipe_and_a_command_reads_the_same(server, visitor, tmp_path):
    (first := tmp_path / "first.csv").write_text("alpha,omega\nx,1\nx,0\ny,1\ny,1\n")
    rows = [f"{t},{m},{h},{w}" for t in "xy" for m in "ab" for h in "12" for w in ("yay", "nay")]
    (second := tmp_path / "second.csv").write_text("\n".join(["task,chi,heat,result", *rows]))
    page = upload(visitor(f"{server.url}/data"), first, second)
    main = page.get_by_test_id("stMain")
    assign(page, "alpha", "Task")
    expect(main).to_contain_text("1 model, 2 tasks and 2 trials each, of which 75.0% pass")
    press(page, "Read it this way")
    expect(main).to_contain_text("How should second.csv be read?")
    expect(settled(page).get_by_role("button", name="Read it this way")).to_be_disabled()
    for column in ("chi", "heat"):
        assign(page, column, "Model")
    page.get_by_test_id("stMultiSelect").filter(has_text="Fail values").get_by_label(
        "Clear all"
    ).click()
    choose(page, "Fail values", "nay")
    choose(page, "Pass values", "yay")
    expect(main).to_contain_text("That gives 4 models, 2 tasks and 2 trials each, of which 50.0%")
    press(page, "Read it this way")
    expect(answer(page)).to_contain_text(re.compile("20 trials.*5 runs"))

    page.get_by_text("Download or upload recipes").click()
    (tmp_path / "kept.toml").write_bytes(download(page, "Download the recipes"))
    shown = shlex.split(page.get_by_test_id("stCode").first.inner_text())[1:]
    for command in (shown, ["summary", "first.csv", "second.csv", "--config", "kept.toml"]):
        printed = subprocess.check_output([*PASSK, *command, "--json"], cwd=tmp_path, text=True)
        assert printed.count('"min_n": 2') == 5
    page = upload(visitor(f"{server.url}/data"), first, second, tmp_path / "kept.toml")
    expect(answer(page)).to_contain_text(re.compile("20 trials.*5 runs"))


@pytest.mark.parametrize("name", ["passk.toml", "other.toml"])
def test_the_command_reads_its_config_file(visitor, tmp_path, name):
    (tmp_path / "a.csv").write_text("alpha,omega\nx,1\nx,0\ny,1\n")
    recipe = '[[files]]\nmatch = "a.csv"\ntask-column = "alpha"\noutcome-column = "omega"'
    (tmp_path / name).write_text(recipe)
    named = [] if name == "passk.toml" else ["--config", name]
    with serving([*PASSK, "dashboard", "a.csv", *named], cwd=tmp_path) as server:
        page = visitor(f"{server.url}/data")
        expect(answer(page)).to_contain_text(re.compile(r"\b3 trials"))


def test_a_corrected_file_can_be_compared_with_the_first(server, visitor, tmp_path):
    page = visitor(server.url)
    upload(page, write_trials(tmp_path / "a.csv", agent=["PPPP"] * 30))
    upload(page, write_trials(tmp_path / "a.csv", agent=rotated("PFFF", 30)))
    expect(field(page, "Run")).to_have_value("agent (upload 2)")
    press(page, "Compare")
    expect(answer(page)).to_contain_text(re.compile("worse", re.IGNORECASE))
    expect(field(page, "Candidate")).to_have_value("agent (upload 2)")
    expect(field(visitor(page.url), "Candidate")).to_have_value("agent (upload 2)")


def test_removing_one_file_keeps_earlier_links_and_removing_all_ends_later_ones(
    server, visitor, tmp_path
):
    page = upload(visitor(f"{server.url}/data"), write_counts(tmp_path / "a.csv", a=(4, [4, 0])))
    first = page.url
    (broken := tmp_path / "broken.zip").write_bytes(b"PK\x03\x04 cut short")
    expect(upload(page, broken).get_by_test_id("stAlert")).to_contain_text("broken.zip")
    remove(page, "broken.zip")
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    expect(answer(visitor(first))).to_contain_text("8 trials")

    later = upload(page, write_counts(tmp_path / "b.csv", b=(4, [1]))).url
    while token(page.url) == token(later):
        page.go_back()
    expect(sidebar(page)).not_to_contain_text("b.csv")
    press(page, "Remove uploads")
    expect(page.get_by_text("Simulated example").first).to_be_visible()
    for link in (first, later):
        expect(visitor(link).get_by_text("was removed or has expired")).to_be_visible()


def test_keeping_one_benchmark_accounts_for_every_trial(server, visitor, tmp_path):
    rows = [
        f"{b},t{t},{i % 2}"
        for b, n in (("big", 50), ("small", 11))
        for t in range(n)
        for i in range(4)
    ]
    (file := tmp_path / "a.csv").write_text("\n".join(["benchmark,task,passed", *rows]))
    page = upload(visitor(f"{server.url}/data"), file)
    page.get_by_text("Change how all files are read").click()
    choose(page, "Keep one benchmark", "big")
    press(page, "Read again")
    expect(answer(page)).to_contain_text(re.compile(r"\b200 trials"))
    expect(page.get_by_role("row").filter(has_text="a.csv")).to_contain_text(re.compile(r"\b44\b"))


def test_large_uploads_are_counted_and_leave_the_servers_memory(visitor, tmp_path):
    """This also holds the call to a Streamlit internal that frees an upload's bytes."""
    block = "".join(f"t{task},{int(task < 250)},{'x' * 190}\n" for task in range(1000))
    with serving([*PASSK, "dashboard"], env={"TMPDIR": str(tmp_path)}) as server:
        page, held = visitor(f"{server.url}/data"), []
        for turn in range(4):
            (file := tmp_path / f"{turn}.csv").write_text("task,passed,note\n" + block * 500)
            upload(page, file)
            expect(answer(page)).to_contain_text("500,000 trials")
            press(page, "Remove uploads")
            expect(page.get_by_text("Simulated example").first).to_be_visible()
            held.append(megabytes(server))
            file.unlink()
        assert not list(tmp_path.glob("passk-upload-*"))
    assert held[-1] - held[0] < 200, "Three more uploads of 100 MB each stayed in memory."
