"""Finds the format that recognises a file, and reads the file with it."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from passk.ingest.files.input_file import NoResultsError
from passk.ingest.format import Log, SourceFile, formats
from passk.model.errors import InputError
from passk.model.trial import TrialDetail

_BRACKETED_CELL = re.compile(r'(^|[,;\t]) ?"?\[[^\]\n]+\] ')
"""A cell such as `[provider] prompt`, which heads a column of promptfoo's CSV."""


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What a harness's file holds."""

    harness: str
    logs: list[Log]
    fetch: Callable[[str], TrialDetail]
    """Reads the whole trial at a row's place. It keeps offsets into the file, and no content."""
    fetch_all: Callable[[Iterable[str]], list[TrialDetail]]
    transcripts: Callable[[Sequence[str]], Iterator[TrialDetail]]
    transcript_bytes: Callable[[], int]
    encoding: str
    """Empty for an archive."""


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
    unread = source.reopened()

    def fetch_all(places: Iterable[str]) -> list[TrialDetail]:
        opened = unread.reopened()
        return [format.fetch(opened, place) for place in places]

    return Contents(
        harness=format.name,
        logs=logs,
        fetch=lambda place: format.fetch(unread.reopened(), place),
        fetch_all=fetch_all,
        transcripts=lambda places: format.transcripts(unread.reopened(), places),
        transcript_bytes=lambda: format.transcript_bytes(unread.reopened()),
        encoding=source.encoding if source.head else "",
    )


def companion(source: SourceFile) -> str | None:
    """Say what the file is, if some harness wrote it beside its results."""
    for format in formats():
        # A broken file may be a later format's by-product. If not, reading it reports the fault.
        with contextlib.suppress(InputError, UnicodeError):
            if reason := format.companion(source):
                return reason
    return None
