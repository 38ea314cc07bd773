"""Makes the reports of files that were skipped or could not be read."""

import csv
import lzma
import re
import tarfile
import zlib
from collections.abc import Sequence

from passk.ingest.files.archives import BadZipFile, ZstdError
from passk.ingest.files.input_file import InputFile, NoResultsError, UnrecognisedError
from passk.model.declared import hint
from passk.model.errors import InputError, QuestionError
from passk.model.file_report import FileReport
from passk.text.masking import cut
from passk.text.message import edited

UNUSED_LABELS = "it is a file of reference labels"
NOT_RESULTS = "not results: it lacks a task or an outcome"
READ_ERRORS = (
    *(InputError, NoResultsError, OSError, UnicodeError, MemoryError),
    *(BadZipFile, tarfile.TarError, ZstdError, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, csv.Error),
)
"""What reading a bad file can raise."""


def skipped(file: InputFile, reason: str, copy_of: str = "") -> FileReport:
    """Return the report of a file that holds no trials to count."""
    return FileReport(name=file.name, status="skipped", reason=reason, copy_of=copy_of)


def failed(file: InputFile, error: InputError) -> FileReport:
    """Return the report of a file that may hold results and cannot be read."""
    # A traceback would keep the whole load alive for as long as the report is.
    error.__traceback__ = error.__context__ = None
    reading = error.reading if isinstance(error, QuestionError) else None
    return FileReport(
        name=file.name,
        status="failed",
        reason="it needs your answer"
        if reading
        else edited(str(error), lambda text: text.removeprefix(file.name).lstrip(":, ")),
        error=error,
        reading=reading,
    )


def report_for(file: InputFile, error: BaseException) -> FileReport:
    """Return the report of a file whose reading raised one of `READ_ERRORS`."""
    if isinstance(error, NoResultsError):
        return skipped(file, str(error))
    if isinstance(error, UnrecognisedError) and not file.chosen:
        return skipped(file, NOT_RESULTS)
    return failed(file, error if isinstance(error, InputError) else file.error(damaged(error)))


def refusal_reports(
    file: InputFile, parts: Sequence[InputFile], error: Exception
) -> dict[InputFile, FileReport]:
    """Return the reports of a file that cannot be used, and of the other parts of its table."""
    others = {part: skipped(part, f"part of a table with {file.name}") for part in parts}
    return {file: report_for(file, error), **others}


def damaged(error: BaseException) -> str:
    """Put a library's error into words for the user, with no temporary path in them."""
    if isinstance(error, UnicodeDecodeError):
        byte = error.object[error.start : error.start + 1].hex()
        advice = "Name the right one" + hint("encoding", end=", or save it as UTF-8.")
        return f"the byte 0x{byte} does not fit its encoding, {error.encoding}. " + advice
    if isinstance(error, MemoryError):
        return "it needs more memory than there is. Split it, or reduce it to counts per task."
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read ({error.strerror})."
    detail = re.sub(r"""(["'])[^"']*[/\\][^"']*\1""", "the file", str(error).partition("\n")[0])
    return f"it is damaged or cut off ({cut(detail, 200).rstrip('. ')}). Export or copy it again."
