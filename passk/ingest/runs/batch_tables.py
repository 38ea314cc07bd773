"""Lays out each task's outcome in each batch: from parts, from a table's days, or as exported."""

from collections.abc import Sequence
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


def batch_table(
    parts: Sequence[Part], counted: Outcomes | None, rows: NDArray[np.intp], tasks: int
) -> Outcomes | None:
    """A row for each task. `counted` has one for each task of each part, which `rows` place."""
    found = stacked([_exported(parts), counted], [len(rows)] * 2)
    if found is None:
        return None
    exported, own = np.split(found, 2)
    outcomes = np.where(exported.any(axis=1, keepdims=True), exported, own)
    owners = np.repeat(np.arange(len(parts)), [len(part.tally.tasks) for part in parts])
    return _by_task(outcomes, owners, rows, tasks)


def table_of_days(days: Days, tasks: int) -> Outcomes | None:
    """The same, where each day has batches of its own, as if it were in a file of its own."""
    if (clear := one_trial_per_bit(days.passed | days.failed, days.fresh)) is None:
        return None
    passed, failed = days.passed * clear, days.failed * clear
    numbers = numbers_in(passed | failed)
    outcomes = (unpacked(passed, numbers).astype(np.int8) - unpacked(failed, numbers)).T
    owners = np.unique(days.source * len(days.names) + days.day, return_inverse=True)[1]
    return _by_task(outcomes, owners, days.row, tasks)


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
    outcomes: Outcomes, owners: NDArray[np.intp], rows: NDArray[np.intp], tasks: int
) -> Outcomes | None:
    """A number that a task has again, under another owner such as a file, is another batch.

    An owner's trials of one number stay together, even where some of its tasks missed a batch.
    """
    order = np.lexsort((owners, rows))
    rows, owners, blocks = rows[order], owners[order], []
    for column in outcomes[order].T:
        own, owner, cells = (values[column != 0] for values in (rows, owners, column))
        places, latest = np.arange(len(own)), np.zeros(owners.max(initial=0) + 1, np.intp)
        again = places - np.maximum.accumulate(places * (np.diff(own, prepend=-1) > 0))
        np.maximum.at(latest, owner[again > 0], again[again > 0])
        again = latest[owner]
        kept = again < _MOST_POOLED // outcomes.shape[1]
        blocks.append(np.zeros((again[kept].max(initial=0) + 1, tasks), np.int8))
        blocks[-1][again[kept], own[kept]] = cells[kept]
    table = np.vstack(blocks)
    # Rows that were written out from counts may be in order only within each owner.
    mixed = ((outcomes > 0).any(axis=1) & (outcomes < 0).any(axis=1)).any()
    judged = outcomes.T if mixed else table
    return None if sorted_by_outcome(judged > 0, judged < 0) else table.T
