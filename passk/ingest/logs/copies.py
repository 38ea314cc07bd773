"""Finds the logs that another log already holds: copies, and earlier states of a growing file.

Equal bytes are not enough, since two runs can come out the same. Ids, timings or transcripts prove
a copy. Logs with different start times, or paths that differ only in numbers, are runs. Otherwise
the user is asked.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import methodcaller

from passk.ingest.files.input_file import InputFile
from passk.ingest.files.reports import failed, skipped
from passk.ingest.logs.counting import RANDOM_ID_LENGTH, ParsedLog
from passk.model.file_report import FileReport
from passk.model.reading import Doubt

FEWEST_MEASUREMENTS = 5
"""Two runs do not share this many different times, durations or costs by chance."""
TRANSCRIPT_BYTES = 1000
"""A file with this much for each trial holds the model's output, which is never the same twice."""

_HEAD_BYTES = 4096
_CHUNK_BYTES = 1024**2
_CLOSERS = b"] \t\r\n"
"""An array that grows keeps its bytes but for these at the end."""


def copied_logs(
    logs: Sequence[ParsedLog], reports: Mapping[InputFile, FileReport]
) -> dict[InputFile, FileReport]:
    """Return the reports of the copies. A file that failed may be a copy that was cut short."""
    by_file = {parsed.file: parsed for parsed in logs}
    files = [*by_file, *(file for file, report in reports.items() if report.error and logs)]
    pairs = _prefix_files(files).items() if files[1:] else ()
    found = {
        f: _report(f, by_file.get(f), by_file[other]) for f, other in pairs if other in by_file
    }
    return {file: report for file, report in found.items() if report}


def _report(file: InputFile, own: ParsedLog | None, other: ParsedLog) -> FileReport | None:
    """Return None if the file is a run of its own. `own` is None if it could not be read."""
    original = other.file
    same = file.path.stat().st_size == original.path.stat().st_size
    reason = f"{'a copy' if same else 'an earlier snapshot'} of {original.name}"
    if own and own.recipe.copies != "once" and len({own.log.time, other.log.time} - {""}) == 2:
        return None
    numbered = _differ_in_numbers(file, original)
    if own is None or own.recipe.copies == "once" or _is_proven(own, numbered=numbered):
        return skipped(file, reason, copy_of=original.name)
    if numbered or own.recipe.copies or own.log.system.model != other.log.system.model:
        return None
    if not same:
        return skipped(file, reason, copy_of=original.name)
    text = f"It equals {original.name}, and no id shows if it is a copy or another run."
    advice = "Add --copies once or --copies separate, or run passk init."
    proposed = replace(own.recipe, copies="once")
    return failed(file, file.question(Doubt("copy", text), proposed, said=f"{text} {advice}"))


def _is_proven(parsed: ParsedLog, *, numbered: bool) -> bool:
    rows = parsed.log.rows
    ids = any(len(uid) >= RANDOM_ID_LENGTH and "/" not in uid for row in rows for uid in row.uids)
    measured = len({(row.time, row.duration, row.cost) for row in rows}) >= FEWEST_MEASUREMENTS
    transcripts = 1 < len(rows) < parsed.file.path.stat().st_size / TRANSCRIPT_BYTES
    return ids or measured or (transcripts and not numbered)


def _differ_in_numbers(one: InputFile, two: InputFile) -> bool:
    """Say whether two paths differ only in numbers, as those of runs, seeds and nights do."""
    first, second = (re.sub(r"\d+", "0", str(file.location)) for file in (one, two))
    return first == second and one.location != two.location


def _prefix_files(files: Sequence[InputFile]) -> dict[InputFile, InputFile]:
    """Return each file whose bytes begin another, and the longest such other file."""
    ends = {file: _head_and_length(file) for file in files}
    by_head = defaultdict(list)
    for file in sorted(files, key=lambda file: (-ends[file][1], len(file.name), file.name)):
        if ends[file][1]:
            by_head[ends[file][0]].append(file)
    heads, found = sorted(by_head), {}
    for i, head in enumerate(heads):
        # In sorted order, the heads that begin with this one follow it directly.
        after = (heads[j] for j in range(i + 1, len(heads)))
        longer = takewhile(methodcaller("startswith", head), after)
        others = sorted((f for one in longer for f in by_head[one]), key=lambda f: -ends[f][1])
        for file in by_head[head]:
            if other := next((o for o in others if _is_prefix(file, o, ends[file][1])), None):
                found[file] = other
            else:
                others.append(file)
    return found


def _head_and_length(file: InputFile) -> tuple[bytes, int]:
    size = file.path.stat().st_size
    with file.path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        stream.seek(max(0, size - 16))
        tail = stream.read(16)
    closers = _CLOSERS if head.startswith(b"[") else b""
    length = size - len(tail) + len(tail.rstrip(closers))
    return head[:length], length


def _is_prefix(file: InputFile, other: InputFile, length: int) -> bool:
    with file.path.open("rb") as short, other.path.open("rb") as long:
        for start in range(0, length, _CHUNK_BYTES):
            size = min(_CHUNK_BYTES, length - start)
            if short.read(size) != long.read(size):
                return False
    return True
