"""Reads CSV, TSV and other delimited text."""

import csv
import io
import itertools
import mmap
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from passk.ingest.files.decoding import lines
from passk.ingest.files.input_file import InputFile, UnrecognisedError
from passk.ingest.tables import tidying
from passk.ingest.tables.source import RawTable, column_names, take_head
from passk.ingest.vocabulary.marks import mark
from passk.model.errors import InputError
from passk.model.limits import MAX_LINE_BYTES
from passk.model.recipe import Recipe
from passk.store import Database
from passk.store.scans import CsvData
from passk.text.words import quoted

DELIMITERS = {",": "CSV", ";": "CSV", "\t": "TSV", "|": "CSV"}
_START_CHARACTERS = 256 * 1024
_OTHER_FORMATS = (".json", ".jsonl", ".ndjson", ".eval", ".parquet")
_MOST_SCANNED = 256
"""DuckDB takes much time and memory for each column of a file."""
_LONG_LINE_BYTES = 1024**2
_OUTCOME_WORDS = ("true", "false", "passed", "failed")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_QUOTE = re.compile(rb'"')
_OPEN_QUOTE = re.compile(rb'"(?<![^\t\n]")(?:[^"\t\n]|"")*+[\t\n]')
"""A cell of a TSV file that starts with a quote, and ends before that is closed."""

csv.field_size_limit(MAX_LINE_BYTES)


def open_delimited(file: InputFile, encoding: str, recipe: Recipe, database: Database) -> RawTable:
    """Return the file's table. DuckDB scans a large, regular UTF-8 file where it lies."""
    with file.path.open(encoding=encoding, errors="replace") as stream:
        start = stream.read(_START_CHARACTERS)
    _require_text(file, start)
    starts = {d: _first_rows(start, d) for d in [d for d in DELIMITERS if d in start] or ","}
    headers = {
        d: tidying.find_header([row for _, row in rows], recipe) for d, rows in starts.items()
    }
    delimiter = max(headers, key=lambda d: headers[d][0])
    header = headers[delimiter][1]
    skip, names = starts[delimiter][header]
    text = _Text(file, encoding, delimiter, skip, column_names(file, names or [""]), database)
    regular = (
        len(start) == _START_CHARACTERS and encoding.startswith("utf-8") and skip == header + 1
    )
    width = len(text.columns)
    if not regular or width > _MOST_SCANNED or text.ends_mid_word() or text.misleads_duckdb():
        return text.tidied()
    return RawTable(
        format=DELIMITERS[delimiter],
        columns=text.columns,
        head=take_head(row[:width] for _, row in text.rows() if row),
        data=CsvData(file.path, width, delimiter, skip),
        places=text.places,
        repair=text.tidied,
    )


def _require_text(file: InputFile, start: str) -> None:
    """Raise InputError for an empty or binary file, or one whose name promises another format."""
    kind = UnrecognisedError if file.suffix in ("", ".txt", ".xml") else InputError
    if not start.strip():
        raise kind(f"{file.name}: it is empty. Export the results again.")
    markup = file.suffix == ".xml" or start.lstrip().lower().startswith(
        ("<!doctype", "<html", "<table")
    )
    if markup or file.suffix in _OTHER_FORMATS:
        raise kind(
            f"{file.name}: it starts with {quoted(start[:100])}, which is no format of results"
            " that fits its name. Export the results again."
        )


def _is_rule(row: Sequence[str]) -> bool:
    """Say whether a row is a line of dashes, as under the header of a Markdown table."""
    return "-" in "".join(row[:2]) and not any(cell.strip(" :-") for cell in row)


def _holds_rows(cell: str) -> bool:
    """Say whether most of a cell's later lines start as rows of TSV do, unlike indented code."""
    later = list(filter(str.strip, cell.split("\n")[1:]))
    return 2 * sum(bool(re.match(r"\S[^\t]*\t", line)) for line in later) > len(later)


def _cells(line: str, delimiter: str) -> list[str]:
    """Split a line that is a whole row. Only quotes around a whole cell are dropped."""
    cells = [cell.lstrip(" ") for cell in line.rstrip("\r\n").split(delimiter)]
    whole = [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]
    return whole if line.strip() else []


def _first_rows(head: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Return the first rows, each with the number of the line on which it ends."""
    reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
    return [(reader.line_num, row) for row in itertools.islice(reader, tidying.HEADER_SEARCH_ROWS)]


@dataclass
class _Text:
    """A file of delimited text whose header has been found."""

    file: InputFile
    encoding: str
    delimiter: str
    skip: int
    """The number of lines down to the header."""
    columns: tuple[str, ...]
    database: Database
    cut_off: bool = False

    def tidied(self) -> RawTable:
        format = DELIMITERS[self.delimiter]
        rows = (row for row in self._whole_rows() if not _is_rule(row[1]))
        table = tidying.tidy(self.file, rows, self.columns, self.database, format=format)
        return replace(table, cut_off=self.cut_off)

    def places(self, rows: Sequence[int]) -> list[str]:
        """Number rows as a spreadsheet does, which counts the empty lines that DuckDB skips."""
        if not self._has_empty_lines:
            return [f"row {row + self.skip:,}" for row in rows]
        filled = (number for number, row in self.rows() if row)
        numbers = list(itertools.islice(filled, max(rows, default=0)))
        return [f"row {numbers[row - 1]:,}" for row in rows]

    @cached_property
    def _has_empty_lines(self) -> bool:
        with self._mapped() as data:
            return any(0 <= data.find(gap) <= len(data) - 10 for gap in (b"\n\n", b"\n\r\n"))

    def ends_mid_word(self) -> bool:
        last = re.split(r"[,;\t|\r\n]", self._tail())[-1].lower()
        return mark(last) is None and any(word.startswith(last) for word in _OUTCOME_WORDS)

    def misleads_duckdb(self) -> bool:
        """DuckDB can drop a long last line silently, and lets a stray quote join rows."""
        tail = self._tail(_LONG_LINE_BYTES).rstrip()
        long_end = len(tail) > _LONG_LINE_BYTES / 2 and "\n" not in tail
        if long_end or self.delimiter != "\t" or not self._has(_OPEN_QUOTE):
            return long_end
        if not (unquoted := self._unquoted()):
            self._require_sound_quotes()
        return unquoted

    def _has(self, pattern: re.Pattern[bytes]) -> bool:
        with self._mapped() as data:
            return data.find(b'"') >= 0 and pattern.search(data) is not None

    def _mapped(self) -> mmap.mmap:
        with self.file.path.open("rb") as stream:
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)

    def _body(self) -> Iterator[str]:
        return itertools.islice(lines(self.file, self.encoding), self.skip, None)

    def _unquoted(self) -> bool:
        """TSV may have no quoting. Then each line is a whole row as it stands."""
        gaps = len(self.columns) - 1
        filled = filter(str.strip, self._body())
        return self.delimiter == "\t" and all(line.count(self.delimiter) == gaps for line in filled)

    def _require_sound_quotes(self) -> None:
        """A cell may span lines only if its quotes are as a CSV writer puts them.

        In TSV, which may have no quoting, those lines must not look like rows either.
        """
        reader = csv.reader(
            self._body(), delimiter=self.delimiter, skipinitialspace=True, strict=True
        )
        while True:
            first = reader.line_num + 1
            try:
                if (row := next(reader, None)) is None:
                    return
                if (
                    reader.line_num > first
                    and self.delimiter == "\t"
                    and any(map(_holds_rows, row))
                ):
                    problem = (
                        "a quote opens here and takes in lines that look like rows. Remove it or,"
                        " if they are one cell, save the table as CSV."
                    )
                    raise self.file.error(problem, f"line {first + self.skip:,}")
            except csv.Error as error:
                if reader.line_num > first and "expected after" in str(error):
                    problem = (
                        "a quote opens here and takes in the next lines. Close it or remove it."
                    )
                    raise self.file.error(problem, f"line {first + self.skip:,}") from None

    def _tail(self, size: int = 64) -> str:
        with self.file.path.open("rb") as stream:
            stream.seek(max(0, self.file.path.stat().st_size - size))
            return stream.read().replace(b"\0", b"").decode("latin-1")

    def rows(self, *, by_line: bool = False) -> Iterator[tuple[int, list[str]]]:
        # This last line is an empty row, unless a quote that never closes swallows it.
        ended = itertools.chain(self._body(), ["\n"])
        if by_line:
            return enumerate((_cells(line, self.delimiter) for line in ended), self.skip + 1)
        reader = csv.reader(ended, delimiter=self.delimiter, skipinitialspace=True)
        return enumerate(reader, self.skip + 1)

    def _whole_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield all rows but a last one that is still being written."""
        unfinished = not self._tail().endswith(("\n", "\r"))
        quotes = self._has(_QUOTE)
        if not (by_line := quotes and self._unquoted()) and quotes:
            self._require_sound_quotes()
        rows = self.rows(by_line=by_line)
        held = list(itertools.islice(rows, 2))
        for row in rows:
            yield held.pop(0)
            held.append(row)
        number, unclosed = held.pop()
        if unclosed and (not unfinished or unclosed[-1].count("\n") > 1):
            problem = "a quote opens here and never closes. Close it or remove it."
            raise self.file.error(problem, f"row {number:,}")
        if unclosed:
            self.cut_off = True
        elif held and unfinished and (len(held[0][1]) < len(self.columns) or self.ends_mid_word()):
            self.cut_off = any(map(str.strip, held.pop()[1]))
        yield from held
