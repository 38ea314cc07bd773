"""Opens exports in LibreOffice, which CI must have."""

import csv
import os
import shutil
import subprocess

import openpyxl
import pytest

import passk
from passk.results.count_table import count_records
from passk.text.blocks import to_csv
from passk.text.spreadsheet import for_spreadsheet

pytestmark = pytest.mark.skipif(
    not (shutil.which("soffice") or os.environ.get("CI")), reason="needs soffice on the PATH"
)
IDS = ["007", "7", "1e5", "1.10", "1.1", "2024-03", "=1+1", "1/2", "TRUE", "12:30", "Mar-1", "(5)"]
IDS += ["10%", "1,000", "$5", "-0", "2024-03-01", "12345678901234567890", "t1", "decode-1"]
NAMES = ["=1+1", "a;=3+3", "b,=4+4", 'c";=5+5;"', "d;+6+6", "@SUM(7)", "e\n=8+8", "Zoë 日本語"]


def saved(path, separator=",", kind="xlsx"):
    """Open a UTF-8 file in Calc, which evaluates formulas and looks for dates, and save it."""
    folder = path.parent / "saved"
    subprocess.run(
        [
            "soffice",
            "--headless",
            f"-env:UserInstallation={(path.parent / 'profile').as_uri()}",
            f"--infilter=CSV:{ord(separator)},34,76,1,,1033,false,true,false,false,false,-1,true",
            *("--convert-to", kind, "--outdir", folder, path),
        ],
        check=True,
        timeout=300,
    )
    return next(folder.glob(f"{path.stem}*.{kind}"))


def opened(path, separator):
    return [cell for row in openpyxl.load_workbook(saved(path, separator)).active for cell in row]


def counts(path):
    (run,) = passk.load(path).runs
    return run.model, dict(zip(run.task_ids, zip(run.n, run.passes, strict=True), strict=True))


@pytest.fixture
def trials(tmp_path):
    """The task at place i passes i of its i + 1 trials."""
    rows = [["1.50", task, j, int(j < i)] for i, task in enumerate(IDS) for j in range(i + 1)]
    with (tmp_path / "trials.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["model", "task_id", "trial", "passed"], *rows])
    return tmp_path / "trials.csv"


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_download_loads_back_before_and_after_a_spreadsheet(trials, kind):
    download = trials.with_name("counts.csv")
    download.write_bytes(for_spreadsheet(to_csv(count_records(passk.load(trials).runs))).encode())
    expected = "1.50", {task: (i + 1, i) for i, task in enumerate(IDS)}
    assert counts(download) == expected
    assert counts(saved(download, kind=kind)) == expected


def test_a_sheet_of_labels_keeps_its_tasks_in_a_spreadsheet(trials):
    passk.label(trials, count=1000).save(sheet := trials.with_name("labels.csv"))
    book = openpyxl.load_workbook(filled := saved(sheet))
    for (cell,) in book.active.iter_rows(min_row=2, min_col=5, max_col=5):
        cell.value = "pass"
    book.save(filled)
    data = passk.load(trials, labels=filled)
    found = sorted(task for _, task, *_ in data.labelled_trials(data.runs[0]))
    assert found == sorted(task for i, task in enumerate(IDS) for _ in range(i + 1))


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_name_becomes_a_formula_or_is_garbled(tmp_path, separator):
    with (tmp_path / "trials.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["task_id", "passed"], *([name, 1] for name in NAMES)])
    export = tmp_path / "tasks.csv"
    export.write_bytes(passk.tasks(tmp_path / "trials.csv").to_csv().encode())
    cells = opened(export, separator)
    assert [cell.value for cell in cells if cell.data_type == "f"] == []
    assert any("Zoë 日本語" in str(cell.value) for cell in cells)

    # The same import does run a formula that nothing guards.
    (tmp_path / "bare.csv").write_text(f"a{separator}=3+3\n")
    assert opened(tmp_path / "bare.csv", separator)[1].data_type == "f"
