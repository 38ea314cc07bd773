"""Finds files that another file already holds: exact copies, and earlier snapshots."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from passk.loading.ledger import Ledger
from passk.readers.inputs import InputFile

_HEAD_BYTES = 4096
_CHUNK_BYTES = 1024**2
_CLOSERS = b"] \t\r\n"
"""An array that grows keeps its bytes but for these at the end."""


def find_copies(files: Sequence[InputFile]) -> dict[InputFile, InputFile]:
    """Each file whose bytes begin another, and the longest such other file."""
    if len(files) < 2:
        return {}
    ends = {file: _head_and_length(file) for file in files}
    by_head = sorted((file for file in files if ends[file][1]), key=lambda file: ends[file][0])

    def preference(file: InputFile) -> tuple[int, int, str]:
        return -ends[file][1], len(file.name), file.name

    copies = {}
    first = 0
    for i, file in enumerate(by_head):
        head, length = ends[file]
        first = first if ends[by_head[first]][0] == head else i
        last = i
        while last < len(by_head) and ends[by_head[last]][0].startswith(head):
            last += 1
        for other in sorted(by_head[first:last], key=preference):
            if other is file:
                break
            if _begins(file, other, length):
                copies[file] = other
                break
    return copies


def _head_and_length(file: InputFile) -> tuple[bytes, int]:
    size = file.path.stat().st_size
    with file.path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        stream.seek(max(0, size - 16))
        tail = stream.read(16)
    closers = _CLOSERS if head.startswith(b"[") else b""
    length = size - len(tail) + len(tail.rstrip(closers))
    return head[:length], length


def _begins(file: InputFile, other: InputFile, length: int) -> bool:
    with file.path.open("rb") as short, other.path.open("rb") as long:
        for start in range(0, length, _CHUNK_BYTES):
            size = min(_CHUNK_BYTES, length - start)
            if short.read(size) != long.read(size):
                return False
    return True


def drop_exports(ledger: Ledger) -> None:
    """Count once what was saved twice under one name, as CSV and Parquet or on two sheets."""
    groups = defaultdict(list)
    for part in ledger.parts:
        if part.rescans and len(part.files) == 1:
            stem = part.files[0].location.with_suffix("")
            groups[stem, part.system.model, part.benchmark].append(part)
    for first, *others in groups.values():
        for part in others:
            file, a, b = part.files[0], first.tally, part.tally
            sheets_of_two_models = file is first.files[0] and not part.system.model
            pairs = ((a.tasks, b.tasks), (a.trials, b.trials), (a.passes, b.passes))
            if not sheets_of_two_models and all(np.array_equal(*pair) for pair in pairs):
                report, trials = ledger.reports[file], int(b.trials.sum())
                ledger.parts.remove(part)
                ledger.amend(
                    file,
                    trials=report.trials - trials,
                    errored=report.errored - int(b.errors.sum()),
                    duplicated=report.duplicated + trials,
                    reason=f"the same counts as in {first.files[0].name}",
                )
