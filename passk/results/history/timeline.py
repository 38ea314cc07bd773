"""Divides a history into steady stretches, and sets its outages and unusual snapshots aside."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.model.snapshot import History, Snapshot, Span
from passk.results.history.grid import TaskGrid
from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.metrics import PASS_HAT_K, Metric
from passk.stats.trend.change_points import ChangePoint, segment
from passk.stats.trend.outages import outages
from passk.stats.trend.slides import Slide, slides
from passk.text.words import listed, quoted

USUAL_K = 4
"""The k at which a history is scanned, unless a question gives one."""
_ENOUGH_TASKS = 0.5
"""The share of each snapshot's tasks that must have k trials, for the metric to be tested at k."""


class Tested(NamedTuple):
    """A metric that was scanned for changes, as graded, with its estimate in each cell."""

    metric: Metric
    k: int
    values: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Timeline:
    history: History
    grid: TaskGrid
    tested: tuple[Tested, ...]
    """The metric at k, if every snapshot has the trials for it, and then pass^1."""
    outage: Bools
    unusual: Bools
    changes: tuple[ChangePoint, ...]
    """The steps, of which a slide may be several."""
    dispersion: float

    @cached_property
    def used(self) -> Ints:
        """The snapshots that were not set aside."""
        return np.flatnonzero(~self.outage & ~self.unusual)

    @cached_property
    def stretches(self) -> list[Ints]:
        """The used snapshots, divided at each step."""
        edges = np.searchsorted(self.used, [change.at for change in self.changes])
        return np.split(self.used, edges) if len(self.used) else []

    @cached_property
    def moves(self) -> list[tuple[ChangePoint, Slide | None]]:
        """The changes as they are reported, with a slide in place of its steps."""
        panels = [self.grid.panel(each.values) for each in self.tested if self.changes]
        found = {
            step: (slide.start, slide)
            for slide in slides(panels, self.used, self.changes)
            for step in slide.steps
        }
        return list(dict(found.get(step, (step, None)) for step in self.changes).items())

    @cached_property
    def steady(self) -> list[Ints]:
        """The used snapshots before, between and after the moves, without those on a slope."""
        starts = [0, *(slide.steady_from if slide else point.at for point, slide in self.moves)]
        stops = [slide.steady_to + 1 if slide else point.at for point, slide in self.moves]
        ends = np.searchsorted(self.used, [starts, [*stops, len(self.outage)]])
        return [self.used[start:stop] for start, stop in ends.T if start < stop]

    @cached_property
    def pooled(self) -> list[Run]:
        """Each steady stretch as one run."""
        return [self.pool(stretch) for stretch in self.steady]

    def stops_on_outcomes(self, rows: Ints) -> bool:
        return any(sample and sample.stopping for sample in (self.grid.samples[i] for i in rows))

    def pooled_snapshots(self, stretch: Ints) -> list[Snapshot]:
        """Counts that stopped on their outcomes cannot be added up, so the latest stand for all."""
        rows = stretch[-1:] if self.stops_on_outcomes(stretch) else stretch
        return [self.history.snapshots[row] for row in rows]

    def pool(self, stretch: Ints) -> Run:
        snapshots = self.pooled_snapshots(stretch)
        run = self.history.pool(snapshots, f"{self.history.model} ({Span.of(snapshots)})")
        # A run has no weights if its snapshots differ in them, so it takes the latest.
        columns = np.searchsorted(self.grid.task_ids, run.task_ids).clip(
            0, self.grid.n.shape[1] - 1
        )
        weighting = self.grid.weighting[columns] if self.grid.weighting else None
        return replace(run, weighting=weighting, disagreeing_sources=())

    def around(self, label: str) -> tuple[Run, Run]:
        """The steady stretches before and after the change at this snapshot."""
        labels = [self.history.snapshots[point.at].label for point, _ in self.moves]
        if label not in labels:
            found = f"It changed at {listed(labels)}." if labels else "It has none."
            raise PasskError(f"{self.history.label} has no change at {quoted(label)}. {found}")
        place = labels.index(label)
        before, after = self.pooled[place : place + 2]
        return on_tasks(before, set(after.task_ids)), on_tasks(after, set(before.task_ids))


def on_tasks(run: Run, tasks: Container[str]) -> Run:
    return run.subset(np.fromiter((task in tasks for task in run.task_ids), bool))


def timeline(history: History, k: int, analysis: Analysis = DEFAULT_ANALYSIS) -> Timeline:
    """Scan a history for lasting changes in the analysis's metric at k, and in pass^1."""
    runs = [snapshot.run for snapshot in history.snapshots]
    grid = TaskGrid.of(runs)
    errors = np.array([run.errors.sum() for run in runs])
    outage = outages(errors, errors + [run.graded.sum() for run in runs])
    rows = np.flatnonzero(~outage)

    single = grid.estimates(PASS_HAT_K, 1)
    # Where the order of such trials is unknown there is no estimate, but rates still compare.
    unknown = any(sample and sample.stopping.irregular == "unknown" for sample in grid.samples)
    tested = [Tested(PASS_HAT_K, 1, grid.pass_rates() if unknown else single)]
    if k > 1:
        metric = analysis.as_graded.metric(None, k)
        values = grid.estimates(metric, k)
        known = (~np.isnan(values[rows])).sum(axis=1)
        if (known >= _ENOUGH_TASKS * (grid.n[rows] > 0).sum(axis=1)).all():
            tested.insert(0, Tested(metric, k, values))

    found = segment([grid.panel(each.values) for each in tested], skip=outage)
    return Timeline(
        history=history,
        grid=grid,
        tested=tuple(tested),
        outage=outage,
        unusual=found.unusual,
        changes=found.changes,
        dispersion=found.dispersion,
    )
