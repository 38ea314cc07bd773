"""Lays out each task's outcome in each batch: from parts, from a table's days, or as exported."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passk.ingest.parts import Part
from passk.model.exported import BATCH_LETTERS, BATCH_OUTCOMES
from passk.model.run import Texts
from passk.stats.arrays import Bools, Ints
from passk.stats.batches.spread import STRAY, Outcomes, stacked
from passk.stats.batches.strays import sorted_by_outcome
from passk.store.counting import MOST_NUMBERS
from passk.text.words import quoted

_MOST_POOLED = 256


class Days(NamedTuple):
    """A dated table's trials, with an entry for each source, day and task."""

    names: Sequence[str]
    day: NDArray[np.intp]
    source: Ints
    row: NDArray[np.intp]
    n: Ints
    c: Ints
    fresh: Ints
    passed: Ints
    failed: Ints


class Batches(NamedTuple):
    table: Outcomes
    """A row for each task, and a column for each batch."""
    names: tuple[str, ...]


def trial_names(parts: Sequence[Part], numbers: Iterable[int]) -> list[str]:
    """What to call the trials at each of some bits. A name is empty where it is not known."""
    labels = parts[0].counted.view.batch_labels
    plain = not any(np.any(part.tally.sums.get("folded", 1)) for part in parts)
    if any(part.counted.view.batch_labels != labels for part in parts):
        labels = {}
    found = (labels.get(number, str(number) * plain) for number in numbers)
    return [label and f"trial {label if label.isdecimal() else quoted(label)}" for label in found]


def batch_table(
    parts: Sequence[Part],
    counted: Outcomes | None,
    names: Sequence[str],
    rows: NDArray[np.intp],
    tasks: int,
) -> Batches | None:
    """`counted` has a row for each task of each part, which `rows` place, and named columns."""
    written = _exported(parts)
    found = stacked([written, counted], [len(rows)] * 2)
    if found is None:
        return None
    exported, own = np.split(found, 2)
    outcomes = np.where(exported.any(axis=1, keepdims=True), exported, own)
    owners = np.repeat(np.arange(len(parts)), [len(part.tally.tasks) for part in parts])
    files = [part.source.file.name for part in parts]
    if written is not None:  # What was exported keeps no names.
        names, files = [""] * outcomes.shape[1], [""] * len(parts)
    return _by_task(outcomes, owners, rows, tasks, names, files)


def table_of_days(parts: Sequence[Part], days: Days, tasks: int) -> Batches | None:
    """The same, where each day has batches of its own, as if it were in a file of its own."""
    if (clear := one_trial_per_bit(days.passed | days.failed, days.fresh)) is None:
        return None
    passed, failed = days.passed * clear, days.failed * clear
    numbers = numbers_in(passed | failed)
    outcomes = (unpacked(passed, numbers).astype(np.int8) - unpacked(failed, numbers)).T
    keys, owners = np.unique(days.source * len(days.names) + days.day, return_inverse=True)
    dates = [days.names[key % len(days.names)] for key in keys]
    return _by_task(outcomes, owners, days.row, tasks, trial_names(parts, numbers), dates)


def one_trial_per_bit(bits: Ints, trials: Ints) -> Bools | None:
    """Where numbers do not repeat within a task. None unless that is nearly everywhere."""
    clear = (bits == 0) | (np.bitwise_count(bits) == trials)
    return clear if 10 * np.count_nonzero(~clear) < np.count_nonzero(bits) else None


def numbers_in(bits: Ints) -> list[int]:
    used = int(np.bitwise_or.reduce(bits))
    return [number for number in range(MOST_NUMBERS) if used >> number & 1]


def unpacked(bits: Ints, numbers: Sequence[int]) -> Bools:
    """A row for each number."""
    return np.array([bits & np.uint64(1 << number) > 0 for number in numbers])


def _exported(parts: Sequence[Part]) -> Outcomes | None:
    """The batches that `passk counts` or `passk save` wrote."""
    cells = np.zeros(256, np.int8)
    cells[list(BATCH_LETTERS.encode())] = 0, 1, STRAY, -STRAY, -1

    def table(texts: Texts) -> Outcomes:
        letters = np.array([text.encode()[:_MOST_POOLED] for text in texts], np.bytes_)
        return cells[letters.view(np.uint8).reshape(len(texts), -1)]

    columns = (part.tally.attributes.get(BATCH_OUTCOMES) for part in parts)
    tables = [None if texts is None else table(texts) for texts in columns]
    return stacked(tables, [len(part.tally.tasks) for part in parts])


def _by_task(
    outcomes: Outcomes,
    owners: NDArray[np.intp],
    rows: NDArray[np.intp],
    tasks: int,
    column_names: Sequence[str],
    owner_names: Sequence[str],
) -> Batches | None:
    """A number that a task has again, under another owner such as a file, is another batch.

    An owner's trials of one number stay together, even where some of its tasks missed a batch.
    """
    order = np.lexsort((owners, rows))
    rows, owners, blocks, names = rows[order], owners[order], [], []
    for column, name in zip(outcomes[order].T, column_names, strict=True):
        own, owner, cells = (values[column != 0] for values in (rows, owners, column))
        places, latest = np.arange(len(own)), np.zeros(owners.max(initial=0) + 1, np.intp)
        again = places - np.maximum.accumulate(places * (np.diff(own, prepend=-1) > 0))
        np.maximum.at(latest, owner[again > 0], again[again > 0])
        again = latest[owner]
        kept = again < _MOST_POOLED // outcomes.shape[1]
        blocks.append(np.zeros((again[kept].max(initial=0) + 1, tasks), np.int8))
        blocks[-1][again[kept], own[kept]] = cells[kept]
        for block in range(len(blocks[-1])):
            [whose, *others] = {owner_names[i] for i in np.unique(owner[again == block])} or {""}
            if len(blocks[-1]) == 1 and name:
                names.append(name)
            else:
                said = [name, whose] if name and len(column_names) > 1 else [whose]
                names.append(" of ".join(said) if whose and not others else "")
    table = np.vstack(blocks)
    # Rows that were written out from counts may be in order only within each owner.
    mixed = ((outcomes > 0).any(axis=1) & (outcomes < 0).any(axis=1)).any()
    judged = outcomes.T if mixed else table
    return None if sorted_by_outcome(judged > 0, judged < 0) else Batches(table.T, tuple(names))
