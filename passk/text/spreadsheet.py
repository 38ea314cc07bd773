"""Keeps a spreadsheet from running the text cells of a CSV, or taking its names for numbers."""

import csv
import io
import re

# Where semicolons separate cells, a spreadsheet also starts a cell after each one inside our text.
_CELL_START = r"^|[;\t\r\n]"
_FORMULA = r"""['"]*[=+\-@\t\r]"""
GUARDED = f"({_CELL_START})'({_FORMULA})"
"""Matches each guard. Replacing every match by its two groups undoes `as_text`."""
_MONTH = (
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|[ety]|ust|t?[eo]m?ber)?"
)
_VALUE = (
    f"(?i:true|false|[$€£(.]*[0-9][0-9 .,:/%$€£)et+-]*(?:[ap]m|{_MONTH}[0-9 ,/-]*)?"
    f"|{_MONTH}[ ./-]?[0-9][0-9 ,/-]*)"
)
"""What some spreadsheet reads as a number, a date, a time or a truth value."""
GUARDED_VALUE = f"^'('*{_VALUE})$"
"""Matches a name that `for_spreadsheet` has guarded. Its group is the name."""
_CHANGED = re.compile(f"(?!(?:0|[1-9][0-9]{{0,10}})$){_VALUE}")
"""Short whole numbers come back as they were."""
_NAMES = {"task", "task_id", "model", "benchmark", "run", "slice"}
CELL_LENGTH = 32_000
"""A little less than Excel's cells hold, in UTF-16 units."""


def as_text(cell: str) -> str:
    """Put an apostrophe wherever a spreadsheet could see the start of a formula.

    Text that looks guarded already gets one more, so that reading can always undo it.
    """
    cell = re.sub(GUARDED_VALUE, r"'\g<0>", cell)
    return re.sub(f"({_CELL_START})(?={_FORMULA})", r"\1'", cell)


def unguarded(cell: str) -> str:
    return re.sub(GUARDED_VALUE, r"\1", re.sub(GUARDED, r"\1\2", cell))


def for_spreadsheet(table: str) -> str:
    """A CSV for people to open: with a byte-order mark, and an apostrophe before a name like 007.

    What is written for scripts has neither.
    """
    out = io.StringIO()
    header, *rows = list(csv.reader(io.StringIO(table, newline=""))) or [[]]
    for row in rows:
        for place, (heading, cell) in enumerate(zip(header, row, strict=False)):
            if heading.lower() in _NAMES and _CHANGED.fullmatch(cell):
                row[place] = f"'{cell}"
    csv.writer(out, lineterminator="\n").writerows([header, *rows])
    return "\N{BYTE ORDER MARK}" + out.getvalue()


def fitted_to_cell(text: str) -> str:
    """Leave out the middle of a text that is too long for a cell. Mask it first."""
    kept, half = text, min(len(text), CELL_LENGTH) // 2
    while len(as_text(kept).encode("utf-16-le", "replace")) > 2 * CELL_LENGTH:
        half = half * 9 // 10
        kept = f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
    return kept
