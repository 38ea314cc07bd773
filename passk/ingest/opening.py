"""Finds the format that recognises a file, and reads the file with it."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from passk.ingest.files.input_file import NoResultsError
from passk.ingest.format import Format, Log, SourceFile, formats
from passk.model.errors import InputError
from passk.model.trial import TrialDetail

_BRACKETED_CELL = re.compile(r'(^|[,;\t]) ?"?\[[^\]\n]+\] ')
"""A cell such as `[provider] prompt`, which heads a column of promptfoo's CSV."""


@dataclass(frozen=True)
class Contents:
    """What a harness's file holds, and the means to read its trials again."""

    format: Format
    logs: list[Log]
    source: SourceFile
    """It keeps offsets into the file, and no content."""
    encoding: str
    """Empty for an archive."""

    @property
    def harness(self) -> str:
        return self.format.name

    def fetch(self, *places: str) -> list[TrialDetail]:
        """Read the whole trial at each row's place."""
        opened = self.source.reopened()
        return [self.format.fetch(opened, place) for place in places]

    def transcripts(self, places: Sequence[str]) -> Iterator[TrialDetail]:
        return self.format.transcripts(self.source.reopened(), places)

    def transcript_bytes(self) -> int:
        return self.format.transcript_bytes(self.source.reopened())


def read_logs(source: SourceFile) -> Contents | None:
    """Read a harness's file. Returns None for any other file, which may be a table.

    Raises NoResultsError for a harness's companion file, and InputError for a broken one.
    """
    if (
        source.file.chosen
        and source.head
        and source.head.lstrip()[:1] not in "{[<"
        and not source.json.layout
        and not _BRACKETED_CELL.search(source.head)
    ):
        return None  # No harness writes such text, and loading their readers takes a while.
    if reason := companion(source):
        raise NoResultsError(reason)
    format = next((format for format in formats() if format.recognises(source)), None)
    if format is None:
        return None
    logs = list(format.read(source))
    return Contents(format, logs, source.reopened(), source.encoding if source.head else "")


def companion(source: SourceFile) -> str | None:
    """Say what the file is, if some harness wrote it beside its results."""
    for format in formats():
        # A broken file may be a later format's by-product. If not, reading it reports the fault.
        with contextlib.suppress(InputError, UnicodeError):
            if reason := format.companion(source):
                return reason
    return None
