"""What the reading tests share."""

import io
import json
import zipfile
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"


def counts(data):
    """{run's label: {task: (n, c)}} of a load that had no failure."""
    assert not data.failures, [str(failure) for failure in data.failures]
    return {
        run.label: {
            task: (int(n), int(c))
            for task, n, c in zip(run.task_ids, run.n, run.passes, strict=True)
            if n
        }
        for run in data.runs
    }


def only(data):
    """{task: (n, c)} of the one run."""
    (tasks,) = counts(data).values()
    return tasks


def refusal(data):
    (failure,) = data.failures
    return str(failure)


def notes(data):
    return {note.code: note for note in data.notes}


def report(data, name):
    (found,) = (file for file in data.files if file.name.endswith(name))
    return found


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def workbook(merge=None, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
