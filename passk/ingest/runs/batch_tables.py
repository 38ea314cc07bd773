"""Lays out each task's outcome in each batch, from the parts' bits or from an exported column."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from passk.ingest.parts import Part
from passk.model.exported import BATCH_LETTERS, BATCH_OUTCOMES
from passk.model.run import Texts
from passk.stats.batches.spread import STRAY, Outcomes, stacked
from passk.stats.batches.strays import sorted_by_outcome

_MOST_POOLED = 256


def batch_table(
    parts: Sequence[Part], counted: Outcomes | None, rows: NDArray[np.intp], tasks: int
) -> Outcomes | None:
    """A row for each task. `counted` has one for each task of each part, which `rows` place."""
    found = stacked([_exported(parts), counted], [len(rows)] * 2)
    if found is None:
        return None
    exported, own = np.split(found, 2)
    outcomes = np.where(exported.any(axis=1, keepdims=True), exported, own)
    table = _by_task(outcomes, rows, tasks)
    # Rows that were written out from counts may be in order only within each part.
    mixed = ((outcomes > 0).any(axis=1) & (outcomes < 0).any(axis=1)).any()
    judged = outcomes.T if mixed else table
    return None if sorted_by_outcome(judged > 0, judged < 0) else table.T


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


def _by_task(outcomes: Outcomes, rows: NDArray[np.intp], tasks: int) -> Outcomes:
    """A row for each batch. A number that a task has again, in another part, is another batch."""
    order = np.argsort(rows, kind="stable")
    rows, blocks = rows[order], []
    for column in outcomes[order].T:
        own, cells = rows[column != 0], column[column != 0]
        places = np.arange(len(own))
        again = places - np.maximum.accumulate(places * (np.diff(own, prepend=-1) > 0))
        kept = again < _MOST_POOLED // outcomes.shape[1]
        blocks.append(np.zeros((again[kept].max(initial=0) + 1, tasks), np.int8))
        blocks[-1][again[kept], own[kept]] = cells[kept]
    return np.vstack(blocks)
