"""Picks the trials of a history that make its baseline, which rises but never falls by itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from passk.model.run import Run, combined_counts
from passk.model.snapshot import History
from passk.model.task_versions import task_versions
from passk.results.decisions.unknowns import usual_trials
from passk.results.history.timeline import Timeline, timeline
from passk.stats.arrays import Bools, Ints
from passk.stats.compare.drop import drop_is_proven
from passk.stats.compare.pairs import Pairs
from passk.stats.compare.task_tests import changes
from passk.stats.metrics import PASS_HAT_K
from passk.stats.sample import TaskSample
from passk.stats.stopping import FIXED_N
from passk.stats.trend.task_steps import task_steps

SNAPSHOTS = 7
"""A task's baseline is at most so many snapshots, so that a slow slide cannot drag it along."""
_FAR = 25
"""How many times rarer than an ordinary proven drop a gap must be, to count as far."""


@dataclass(frozen=True)
class Anchor:
    run: Run
    rows: Ints
    """The snapshots that most tasks' trials come from."""
    nightly: Ints
    """The trials that one snapshot gives each task."""


def anchor(history: History, k: int) -> Anchor | None:
    """Pool a history's first snapshots, or those of its best lasting improvement.

    None if the history holds nothing but outages.
    """
    # The question is about these exact tasks, so their families do not weaken the tests.
    alone = [replace(one, run=replace(one.run, families=None)) for one in history.snapshots]
    line = timeline(replace(history, snapshots=tuple(alone)), k)
    if line.outage.all():
        return None
    first, *later = np.flatnonzero(~line.outage).tolist()
    # A first night far below the next is left out, if it stands out or only those two are there.
    suspect = len(later) == 1 or (later and line.unusual[first])
    if suspect and _worse(line, _night(line, later[0]), _night(line, first), k, _FAR):
        first = next((row for row in later if not line.unusual[row]), later[0])
    window = cache(lambda start: _window(line, start, k))
    cells = window(first)
    for start in (int(stretch[0]) for stretch in line.stretches if stretch[0] > first):
        risen = window(start)
        if _worse(line, risen, cells, k) and not _worse(line, cells, risen, k):
            cells = np.where(risen.any(axis=0) & ~_broken(line, cells, risen), risen, cells)
    # One task can rise by itself, too little to move the suite.
    n, c = line.grid.n, line.grid.c
    for step in task_steps(n[line.used], c[line.used]):
        task, start = step.task, int(line.used[step.at])
        after, held = line.used[step.at : step.stop], cells[:, task]
        if c[after, task].sum() * n[held, task].sum() > c[held, task].sum() * n[after, task].sum():
            cells = np.where(np.arange(n.shape[1]) == task, window(start), cells)
    return _pooled(history, line, cells)


def _night(line: Timeline, row: int) -> Bools:
    return np.asarray(line.grid.ran & (np.arange(len(line.outage)) == row)[:, None])


def _window(line: Timeline, start: int, k: int) -> Bools:
    """Mark each task's first snapshots from `start` to the next change, but for worse ones."""
    ran, usable = line.grid.ran, ~line.outage & ~line.unusual
    end = min((change.at for change in line.changes if change.at > start), default=len(ran))
    most = 1 if line.stops_on_outcomes(np.flatnonzero(~line.outage)) else SNAPSHOTS
    cells, seen = np.zeros_like(ran), np.zeros(ran.shape[1], np.int64)
    for row in range(start, len(ran)):
        seen[seen > 0] += most * (row == end)
        wanted = ran[row] & (seen < most) & (usable[row] | (seen == 0) & ~line.outage[row])
        if wanted.any():
            night = _night(line, row) & wanted
            worse = cells.any(axis=0) & _worse(line, cells, night, k)
            cells |= night & ~worse & ~_broken(line, cells, night)
            seen += wanted
    return cells


def _samples(line: Timeline, *sides: Bools) -> tuple[Bools, list[TaskSample]]:
    """The tasks that both sets of cells have trials of, and each set's trials of them."""
    grid = line.grid
    totals = [((grid.n * cells).sum(axis=0), (grid.c * cells).sum(axis=0)) for cells in sides]
    shared = np.all([n > 0 for n, _ in totals], axis=0)
    weight = grid.weights(shared)
    shared &= weight > 0
    return shared, [
        TaskSample(ids=grid.task_ids, n=n, c=c, weight=weight).subset(shared) for n, c in totals
    ]


def _broken(line: Timeline, before: Bools, after: Bools) -> Bools:
    """Mark the tasks that got worse by more than chance."""
    shared, (old, new) = _samples(line, before, after)
    broken = np.zeros_like(shared)
    if shared.any():
        fell = new.c / new.n < old.c / old.n
        broken[shared] = changes(Pairs.between(old, new)).beyond_chance & fell
    return broken


def _worse(line: Timeline, before: Bools, after: Bools, k: int, strictness: int = 1) -> bool:
    shared, (old, new) = _samples(line, before, after)
    if not shared.any():
        return False
    reach = min(k, old.counts.median_n, new.counts.median_n)
    return drop_is_proven(old, new, reach, PASS_HAT_K, strictness)


def _pooled(history: History, line: Timeline, cells: Bools) -> Anchor:
    grid, rows = line.grid, np.flatnonzero(cells.any(axis=1)).tolist()
    runs = [history.snapshots[row].run for row in rows]
    columns = [np.searchsorted(grid.task_ids, run.task_ids) for run in runs]

    def table(values: Sequence[Any], missing: Any = 0) -> Any:
        """A row for each snapshot in use, with a task's value where the cell is marked."""
        found = np.full(cells[rows].shape, missing, object if missing == "" else np.int64)
        for row, own, given in zip(found, columns, values, strict=True):
            row[own] = missing if given is None else given
        return np.where(cells[rows], found, missing)

    def distinct(texts: Sequence[Any]) -> Any:
        return np.array([", ".join(sorted(set(own) - {""})) for own in table(texts, "").T], object)

    samples = (grid.samples[row] for row in rows)
    [(rule, _)] = Counter(one.stopping if one else FIXED_N for one in samples).most_common(1)
    sizes = table([np.maximum(usual_trials(run, ragged=True), run.n) for run in runs])
    counts = combined_counts(runs, lambda each: table(each).sum(axis=0))
    lacking = sizes.sum(axis=0) - table([run.n for run in runs]).sum(axis=0)
    counts["doubts"]["skipped_trials"] = lacking * (rule == FIXED_N)
    batches = []
    for one, own, marked in zip(runs, columns, cells[rows], strict=True):
        if one.batches is not None:
            batches.append(np.zeros((len(marked), one.batches.shape[1]), np.int8))
            batches[-1][own] = one.batches * marked[own, None]
    versions = dict.fromkeys(name for run in runs for name in task_versions(run))
    run = Run(
        model=history.model,
        benchmark=history.benchmark,
        task_ids=grid.task_ids,
        task_benchmarks=np.full(len(grid.task_ids), history.benchmark, object),
        **counts,
        error_rule=runs[0].error_rule,
        task_columns={n: distinct([run.task_columns.get(n) for run in runs]) for n in versions},
        weighting=grid.weighting,
        families=None if runs[-1].families is None else distinct([run.families for run in runs]),
        first_n=(grid.n * cells).sum(axis=0),
        first_passes=(grid.c * cells).sum(axis=0),
        inherited_stopping=rule,
        batches=np.hstack(batches) if batches else None,
    )
    used, held = cells.sum(axis=0) > 0, cells.sum(axis=1)
    nightly = np.nanquantile(np.where(sizes, sizes, np.nan)[:, used], 0.5, axis=0, method="lower")
    return Anchor(
        run.subset(used), np.flatnonzero(2 * held >= held.max()), nightly.astype(np.int64)
    )
