"""Quoting for DuckDB. Text from a file or a user enters SQL only through here."""

import glob
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from passk.text import masking
from passk.text.credentials import clues, secret_test
from passk.text.escape import CELL_ESCAPE, from_plain_cell
from passk.text.spreadsheet import GUARDED, GUARDED_VALUE

_SHORT_NAME = r"[\w-]{0,15}"
"""Most names are like this, and so too short to hold a credential."""

FUNCTIONS: dict[str, Callable[..., str]] = {
    "mask_text": lambda text: masking.masked(text),
    "mask_name": lambda text, column: masking.masked_name(from_plain_cell(text), column),
}
"""The Python functions that every database has. They are slow, so few cells reach them."""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """DuckDB takes every path as a pattern, in which `r[1].csv` would name `r1.csv`."""
    return literal(glob.escape(str(path.absolute())))


def name(cell: str, column: str = "") -> str:
    """A cell as a name: never null, with no padding, escape or credential, and in one spelling.

    Every task, model and attribute is read through this, from a log or from a saved run, so the
    two always pair. `column` is the name of an attribute, which may say that it holds secrets.
    """
    plain = f"trim(nfc_normalize(translate({cell}, chr(160) || chr(0), ' ')))"
    # A tab can end one guard and begin the next, so it is doubled while the guards are removed.
    undoing = [(r"[\t\r]", r"\0\0"), (GUARDED, r"\1\2"), (r"([\t\r])[\t\r]", r"\1")]
    undoing.append((GUARDED_VALUE, r"\1"))
    suspect = "true" if secret_test(column) else _matches(cell, *clues(rough=True), [CELL_ESCAPE])
    short = "false" if secret_test(column) else f"regexp_full_match({cell}, '{_SHORT_NAME}')"
    return f"""CASE WHEN {cell} IS NULL THEN ''
        WHEN {short} AND NOT contains({cell}, '_x') THEN {cell}
        WHEN {suspect} THEN mask_name({replaced(plain, undoing)}, {literal(column)})
        WHEN regexp_full_match({cell}, '[!-&(-~]*') THEN {cell}
        ELSE {replaced(plain, undoing)} END"""


def masked(cell: str) -> str:
    """A cell of free text, without its credentials."""
    return f"if({_matches(cell, *clues(rough=False))}, mask_text({cell}), {cell})"


def _matches(cell: str, *groups: Iterable[str]) -> str:
    return " OR ".join(
        " AND ".join(f"regexp_matches({cell}, {literal(pattern)})" for pattern in patterns)
        for patterns in groups
    )


def trimmed(cell: str) -> str:
    """`trim(cell)`, which is slow, and so is skipped for ASCII text that has no space."""
    plain = f"strlen({cell}) = length({cell}) AND NOT contains({cell}, ' ')"
    return f"if({plain}, {cell}, trim({cell}))"


def is_named(cell: str, wanted: str) -> str:
    """`name(cell) = wanted`, with a cheap test first, since this runs on every row."""
    fragment = max(re.findall(r"[!-9<-Z^-~]*", masking.MASKED.sub(" ", wanted)), key=len)
    present = f"contains(coalesce({cell}, ''), {literal(fragment)})"
    return f"if({present}, {name(cell)} = {literal(wanted)}, false)"


def replaced(text: str, substitutions: Iterable[tuple[str, str]]) -> str:
    """Apply substitutions by regular expression, in order."""
    for pattern, replacement in substitutions:
        text = f"regexp_replace({text}, {literal(pattern)}, {literal(replacement)}, 'g')"
    return text


def selected(values: Mapping[str, str]) -> str:
    return ", ".join(f"{value} AS {column}" for column, value in values.items())


def union(queries: Iterable[str]) -> str:
    return " UNION ALL BY NAME ".join(f"({query})" for query in queries)
