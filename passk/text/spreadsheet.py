"""Keeps the text cells of a CSV from being run as formulas by a spreadsheet."""

import re

# Where semicolons separate cells, a spreadsheet also starts a cell after each one inside our text.
_CELL_START = r"^|[;\t\r\n]"
_FORMULA = r"""['"]*[=+\-@\t\r]"""
GUARDED = f"({_CELL_START})'({_FORMULA})"
"""Matches each guard. Replacing every match by its two groups undoes `as_text`."""
CELL_LENGTH = 32_000
"""A little less than Excel's cells hold, in UTF-16 units."""


def as_text(cell: str) -> str:
    """Put an apostrophe wherever a spreadsheet could see the start of a formula.

    Text that looks guarded already gets one more, so that reading can always undo it.
    """
    return re.sub(f"({_CELL_START})(?={_FORMULA})", r"\1'", cell)


def fitted_to_cell(text: str) -> str:
    """Leave out the middle of a text that is too long for a cell. Mask it first."""
    kept, half = text, min(len(text), CELL_LENGTH) // 2
    while len(as_text(kept).encode("utf-16-le", "replace")) > 2 * CELL_LENGTH:
        half = half * 9 // 10
        kept = f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
    return kept
