"""Finds a run's batches, and what keeps it from being whole: cached, stray and skipped trials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from passk.ingest.parts import Part
from passk.model.exported import BATCH_LETTERS, BATCH_OUTCOMES
from passk.model.run import DOUBTS, Run, Texts
from passk.stats.arrays import Bools, Ints
from passk.stats.batch_spread import STRAY, Outcomes, stacked
from passk.stats.compare.batches import skipped_trials, sorted_by_outcome, stray_batches
from passk.stats.stopping import FIXED_N

_MOST_BATCHES = 64
_MOST_POOLED = 256


def with_doubts(run: Run, parts: Sequence[Part], rows: NDArray[np.intp]) -> Run:
    """Fill in a run's batches, `doubts` and `planned_n`. `rows` place the parts' tasks in it."""
    found = {name: _joined(parts, name) for name in DOUBTS}
    names: tuple[int, ...] = ()
    known: tuple[int, ...] = ()
    outcomes = _exported_outcomes(parts)
    if batches := _batches(parts):
        numbers, tried, passed, failed = batches
        numbered = not _joined(parts, "folded").any()
        found["skipped_trials"] = skipped_trials(tried)
        # Where outcomes decide which trials run, later ones are bound to differ from the first.
        if (stray := stray_batches(passed, failed)).any() and run.stopping == FIXED_N:
            found["stray_passes"] = passed[stray].sum(axis=0)
            found["stray_trials"] = (passed | failed)[stray].sum(axis=0)
            names = tuple(numbers[stray].tolist()) * numbered
        own = (passed.astype(np.int8) - failed).T * np.where(stray, STRAY, 1).astype(np.int8)
        if outcomes is None or outcomes.shape == own.shape:
            known = tuple(numbers.tolist()) * numbered
        outcomes = own if outcomes is None else _either(outcomes, own)
    table = (
        _by_task(outcomes, rows, len(run.n)) if outcomes is not None and not run.stopping else None
    )
    doubts = {name: np.maximum(found[name], _exported(parts, name)) for name in DOUBTS}
    return replace(
        run,
        doubts={
            name: np.bincount(rows, values, len(run.n)).astype(np.int64)
            for name, values in doubts.items()
            if values.any()
        },
        batches=table,
        batch_numbers=known if table is not None and table.shape[1] == len(known) else (),
        stray_batches=names,
        planned_n=min(p.source.planned_n or int(_exported([p], "planned_n").max()) for p in parts),
    )


def _joined(parts: Sequence[Part], name: str, kind: type = np.int64) -> Ints:
    """One of the tallies' sums, for each task of each part."""
    sums = (p.tally.sums.get(name, np.zeros(len(p.tally.tasks), kind)) for p in parts)
    return np.concatenate(list(sums))


def _exported(parts: Sequence[Part], name: str) -> Ints:
    """The numbers that `passk counts` or `passk save` wrote under a name."""
    numbers = []
    for part in parts:
        own = np.zeros(len(part.tally.tasks), np.int64)
        if name in part.tally.attributes:
            texts = part.tally.attributes[name]
            own[:] = [int(text) if text.isdecimal() and len(text) < 10 else 0 for text in texts]
        numbers.append(own)
    return np.concatenate(numbers)


def _exported_outcomes(parts: Sequence[Part]) -> Outcomes | None:
    """The batches that `passk counts` or `passk save` wrote, for each task of each part."""
    cells = np.zeros(256, np.int8)
    cells[list(BATCH_LETTERS.encode())] = 0, 1, STRAY, -STRAY, -1

    def table(texts: Texts) -> Outcomes:
        letters = np.array([text.encode()[:_MOST_POOLED] for text in texts], np.bytes_)
        return cells[letters.view(np.uint8).reshape(len(texts), -1)]

    columns = (part.tally.attributes.get(BATCH_OUTCOMES) for part in parts)
    tables = [None if texts is None else table(texts) for texts in columns]
    return stacked(tables, [len(part.tally.tasks) for part in parts])


def _either(first: Outcomes, second: Outcomes) -> Outcomes:
    """Each row from the first table, or from the second where that row is empty."""
    width = max(first.shape[1], second.shape[1])
    first, second = (np.pad(one, ((0, 0), (0, width - one.shape[1]))) for one in (first, second))
    return np.where(first.any(axis=1, keepdims=True), first, second)


def _by_task(outcomes: Outcomes, rows: NDArray[np.intp], tasks: int) -> Outcomes | None:
    """Join the parts' rows. A number that a task has again, in another part, is another batch."""
    order = np.argsort(rows, kind="stable")
    rows, blocks = rows[order], []
    for column in outcomes[order].T:
        own = rows[column != 0]
        places = np.arange(len(own))
        again = places - np.maximum.accumulate(places * (np.diff(own, prepend=-1) > 0))
        kept = again < _MOST_POOLED // outcomes.shape[1]
        blocks.append(np.zeros((again[kept].max(initial=0) + 1, tasks), np.int8))
        blocks[-1][again[kept], own[kept]] = column[column != 0][kept]
    table = np.vstack(blocks)
    # Rows that were written out from counts can also be in order within each part alone.
    if any(sorted_by_outcome(one > 0, one < 0) for one in (table, *_mixed(outcomes))):
        return None
    return table.T


def _mixed(outcomes: Outcomes) -> list[Outcomes]:
    """The table by batch and task, if some row has both a pass and a failure."""
    return [outcomes.T] if ((outcomes > 0).any(axis=1) & (outcomes < 0).any(axis=1)).any() else []


def _batches(parts: Sequence[Part]) -> tuple[Ints, Bools, Bools, Bools] | None:
    """The batches' numbers, and by batch and task whether it was tried, passed and failed."""
    tried, passed, failed = (_joined(parts, n, np.uint64) for n in ("tried", "passed", "failed"))
    # With numbers that start again, or too many of them, a bit stands for several trials.
    unclear = (tried > 0) & (np.bitwise_count(tried) != _joined(parts, "trials"))
    if 10 * unclear.sum() >= np.count_nonzero(tried):
        return None
    tried, passed, failed = (bits * ~unclear for bits in (tried, passed, failed))
    used = int(np.bitwise_or.reduce(tried))
    numbers = [number for number in range(_MOST_BATCHES) if used >> number & 1]

    def spread(bits: Ints) -> Bools:
        return np.array([bits & np.uint64(1 << number) > 0 for number in numbers])

    return np.array(numbers), spread(tried), spread(passed), spread(failed & ~passed)
