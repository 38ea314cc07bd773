"""promptfoo's CSV: a row for each test and repeat, and a column for each provider and prompt.

The verdict is in a Status column after each of those. Older versions start the output with it.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from passk.ingest.files.input_file import System
from passk.ingest.format import Format, Log, SourceFile, TrialRow
from passk.ingest.harnesses import conversations
from passk.ingest.harnesses import fields as f
from passk.ingest.harnesses.promptfoo import RUNTIME_VARIABLE, TEST_NAME_LENGTH
from passk.ingest.harnesses.settings import settings
from passk.model.grades import Grade
from passk.model.limits import MAX_LINE_BYTES
from passk.model.trial import TrialDetail
from passk.text.masking import cut
from passk.text.words import quoted

OUTPUT = re.compile(r"\[(.+?)\] (.*)", re.DOTALL)
VERDICT = re.compile(r"\[(\w+)\]")
GRADING = re.compile(r"^\[\w+\] ?(?:\(-?\d[^)]*\) ?)?|\s*\n\s*(?:Pass|Fail) Reason: .*", re.DOTALL)
GRADES = {"PASS": Grade.PASS, "FAIL": Grade.FAIL, "ERROR": Grade.ERROR}
REASON = "Grader Reason"
FIRST_ROWS = 20

csv.field_size_limit(MAX_LINE_BYTES)


class PromptfooCsv(Format):
    name = "promptfoo"
    suffixes = (".csv",)

    def recognises(self, source: SourceFile) -> bool:
        if not _header_place(source.head) or source.json.layout:
            return False
        header, *rows = (cells for _, cells in islice(_rows(source), FIRST_ROWS))
        return any(
            _has_status(header, column) or any(_is_marked(cells[column:]) for cells in rows)
            for column in _outputs(header)
        )

    def read(self, source: SourceFile) -> Iterator[Log]:
        rows = _rows(source)
        _, header = next(rows)
        columns: dict[int, list[TrialRow]] = {column: [] for column in _outputs(header)}
        first = min(columns)
        for number, cells in rows:
            if len(cells) != len(header):
                problem = f"it has {len(cells)} cells, and the header has {len(header)}."
                raise source.file.error(f"{problem} Export it again.", f"row {number}")
            if cells == header:
                continue
            test = _test(_variables(header[:first], cells))
            for column, trials in columns.items():
                if cells[column] or _verdict(header, cells, column):
                    trials.append(_row(source, header, cells, number, column, test))
        unnamed = "tests have no vars or description, so they count as one task; export JSON."
        for column, trials in columns.items():
            provider, _, prompt = header[column][1:].partition("] ")
            alike = [other for other in columns if header[other] == header[column]]
            position = alike.index(column) + 1 if len(alike) > 1 else None
            yield Log(
                system=System(
                    model=provider,
                    settings=settings({"prompt": prompt, "column": position}),
                    origin=source.file.location,
                ),
                benchmark="",
                rows=trials,
                columns={"model": "provider and prompt", "task": "description and vars"},
                pass_rule="its status is PASS",
                remarks={} if _variables(header[:first], header) else {"tests_unnamed": unnamed},
            )

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        number, column = (int(found) - 1 for found in re.findall(r"\d+", place))
        rows = _rows(source)
        _, header = next(rows)
        cells = next(cells for own, cells in rows if own == number + 1)
        return TrialDetail(
            steps=conversations.steps(_output(header, cells, column), "assistant"),
            explanation=_reason(header, cells, column),
            fields=conversations.as_fields(_variables(header[: _outputs(header)[0]], cells)),
        )


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter[0], skipinitialspace=delimiter.endswith(" "))


def _header_place(head: str) -> tuple[str, int] | None:
    """The delimiter and the rows above the header, as a spreadsheet may have changed them."""
    scores = {}
    for delimiter in (",", ";", "\t", ", "):
        rows = _split(io.StringIO(head, newline=""), delimiter)
        for above, row in enumerate(islice(rows, FIRST_ROWS)):
            statuses = sum(_has_status(row, column) for column in _outputs(row))
            if statuses or (_outputs(row) and not above):
                scores[delimiter, above] = statuses
    return max(scores, key=scores.__getitem__, default=None)


def _rows(source: SourceFile) -> Iterator[tuple[int, list[str]]]:
    """Yield the filled rows from the header down, each with its number."""
    delimiter, above = _header_place(source.head) or (",", 0)
    with source.file.path.open(encoding=source.encoding, newline="") as stream:
        rows = islice(enumerate(_split(stream, delimiter), 1), above, None)
        yield from ((number, cells) for number, cells in rows if "".join(cells).strip())


def _outputs(header: Sequence[str]) -> list[int]:
    return [column for column, name in enumerate(header) if OUTPUT.match(name)]


def _has_status(header: list[str], column: int) -> bool:
    return header[column + 1 : column + 4] == ["Status", "Score", "Named Scores"]


def _is_marked(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].startswith(tuple(f"[{verdict}]" for verdict in GRADES))


def _verdict(header: list[str], cells: Sequence[str], column: int) -> str:
    if _has_status(header, column):
        return cells[column + 1]
    return found[1] if (found := VERDICT.match(cells[column])) else cells[column]


def _output(header: list[str], cells: Sequence[str], column: int) -> str:
    """Without a column for the status, the cell holds the grade and its reason too."""
    return cells[column] if _has_status(header, column) else GRADING.sub("", cells[column])


def _reason(header: list[str], cells: Sequence[str], column: int) -> str:
    if REASON in header[column:]:
        return cells[header.index(REASON, column)]
    return "".join(re.split(r"\n\s*(?:Pass|Fail) Reason: ", cells[column])[1:][-1:])


def _variables(names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    pairs = zip(names, cells, strict=False)
    return {name: cell for name, cell in pairs if cell and not RUNTIME_VARIABLE.fullmatch(name)}


def _test(variables: dict[str, str]) -> str:
    readable = variables.get("Description") or ", ".join(
        map(variables.__getitem__, sorted(variables))
    )
    name = " ".join(readable.split())[:TEST_NAME_LENGTH]
    return f"{name} #{f.digest(f.as_text(variables))}".strip()


def _row(
    source: SourceFile, header: list[str], cells: Sequence[str], number: int, column: int, test: str
) -> TrialRow:
    place, verdict = f"row {number}, column {column + 1}", _verdict(header, cells, column)
    if verdict not in GRADES:
        problem = f"the status {quoted(verdict)} is not PASS, FAIL or ERROR."
        raise source.file.error(f"{problem} Repair or remove it.", place)
    grade = GRADES[verdict]
    reason = (
        "" if grade is Grade.PASS else cut(_reason(header, cells, column), f.MAX_MESSAGE_LENGTH)
    )
    cause = "Assertion failed" if grade is Grade.FAIL else f.error_cause(reason)
    return TrialRow(task=test, grade=grade, place=place, message=reason, cause=cause)


FORMAT = PromptfooCsv()
