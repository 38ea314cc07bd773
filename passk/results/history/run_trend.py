"""One system's snapshots in order, with its steady stretches and lasting changes."""

from dataclasses import dataclass, field
from typing import Literal

from passk.model.snapshot import TimeSource
from passk.results.estimate import Estimate, Point
from passk.results.history.changes import Change
from passk.results.history.task_history import TaskChange, TaskHistory, in_brief
from passk.results.result import NOT_IN_JSON
from passk.stats.metrics import Metric
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, joined

Verdict = Literal["worse", "better", "tasks changed", "steady", "too few"]
_ROWS_PRINTED = 30
UNKNOWN = Estimate(None, 0, 1, "model")


@dataclass(frozen=True, kw_only=True)
class SnapshotPoint(Point):
    """One snapshot. Where the history has too few trials for k, only bounds are given at k."""

    label: str
    time: str | None
    tasks: int
    trials: int
    errors: int
    pass_1: Estimate | None
    """Given where it was tested in place of the metric at k."""
    added: int
    """Tasks that no earlier snapshot has."""
    retired: int
    """Tasks that the previous snapshot was the last to have."""
    outage: bool
    unusual: bool
    """Whether it stands out from its neighbours. One such snapshot is not a lasting change."""

    @property
    def errored(self) -> str:
        return f"{self.errors:,} of {count(self.trials, 'trial')} errored"

    @property
    def remark(self) -> str:
        remarks = [
            f"outage ({self.errored})" if self.outage else None,
            "a one-off" if self.unusual else None,
            f"{count(self.added, 'task')} added" if self.added else None,
            f"{count(self.retired, 'task')} retired" if self.retired else None,
        ]
        return ", ".join(filter(None, remarks))


@dataclass(frozen=True, kw_only=True)
class Stretch(Point):
    """The snapshots between two changes, pooled, on the tasks of the last of them."""

    first: str
    last: str
    snapshots: int
    pass_1: Estimate


@dataclass(frozen=True, kw_only=True)
class RunTrend:
    """The history of one system on one benchmark."""

    model: str
    benchmark: str
    label: str = field(metadata=NOT_IN_JSON)
    time_source: TimeSource
    ordered_by: str
    verdict: Verdict
    """The direction of the latest change, or else what the snapshots show in place of one."""
    k: int
    metric: Metric
    tested_k: int
    """The metric and k that were tested. They are pass^1 if snapshots have too few trials for k."""
    points: tuple[SnapshotPoint, ...]
    changes: tuple[Change, ...]
    task_changes: tuple[TaskChange, ...]
    """The lasting steps in single tasks, the earliest first."""
    since_change: tuple[TaskChange, ...] = field(metadata=NOT_IN_JSON)
    """The same within the stretch that follows the latest change, if there is one."""
    stretches: tuple[Stretch, ...]
    conditions: tuple[str, ...]
    """The weights, families and grader correction in use, a sentence for each."""
    grid: TaskHistory = field(repr=False, metadata=NOT_IN_JSON)
    symbols: tuple[str, ...] = field(metadata=NOT_IN_JSON)
    """The short name of each metric at k."""

    @property
    def symbol(self) -> str:
        return self.metric.symbol(self.tested_k)

    def level(self, point: SnapshotPoint | Stretch) -> Estimate:
        """The tested metric at a snapshot, or over a stretch."""
        return point[self.metric] if self.tested_k == self.k else point.pass_1 or UNKNOWN

    @property
    def answer(self) -> str:
        if self.changes:
            earlier = len(self.changes) - 1
            more = f"{count(earlier, 'other change')} came before it." if earlier else None
            return joined(self.changes[-1].headline, more)
        if self.task_changes:
            return f"{in_brief(self.task_changes)}. No change is proven in the suite as a whole."
        usable = sum(not (point.outage or point.unusual) for point in self.points)
        if self.verdict == "too few":
            kind = "snapshot" if usable == len(self.points) else "usable snapshot"
            return f"With {count(usable, kind)}, it is too early to tell a lasting change."
        level = self.level(self.stretches[0]).text()
        return f"No lasting change in {len(self.points):,} snapshots: {self.symbol} is {level}."

    @property
    def status(self) -> str:
        if self.changes:
            last = self.changes[-1]
            return f"{'gradually ' * last.gradual}{self.verdict} from {last.at}"
        return "too early" if self.verdict == "too few" else self.verdict

    @property
    def caution(self) -> str | None:
        """What the answer does not tell: an odd latest snapshot, or tasks that changed since."""
        last = self.points[-1]
        if last.outage:
            return f"The latest snapshot, {last.label}, is an outage: {last.errored}."
        if last.unusual:
            return (
                f"The latest snapshot, {last.label}, stands out at {self.level(last).labelled()}."
                " The next will show whether that lasts."
            )
        return f"Since then, {in_brief(self.since_change)}." if self.since_change else None

    @property
    def basis(self) -> str:
        """Where the order comes from, and what was tested in place of what was asked."""
        said = f"Snapshots are in the order of {self.ordered_by}." if self.points[1:] else ""
        if self.tested_k < self.k:
            said += f" There are too few trials per task for k = {self.k:,}, so pass^1 is tested."
        return said.strip()

    def table(self, most: int | None = None) -> Table:
        """The snapshots, or the last `most` of them."""
        changed = {one.at: f"{'gradually ' * one.gradual}{one.direction}" for one in self.changes}
        rows = [
            [
                point.label,
                f"{point.tasks:,}",
                self.level(point).cell() if point.tasks else "",
                ", ".join(filter(None, [changed.get(point.label), point.remark])),
            ]
            for point in self.points[-(most or 0) :]
        ]
        return Table(["Snapshot", "Tasks", self.symbol, "Remarks"], rows)

    def stretch_table(self) -> Table:
        """Every metric at k over each steady stretch."""
        keys = list(self.stretches[0].by_metric) if self.stretches else []
        rows = [
            [
                one.first,
                one.last,
                f"{one.snapshots:,}",
                *(one.by_metric[key].cell() for key in keys),
            ]
            for one in self.stretches
        ]
        return Table(["Steady from", "To", "Snapshots", *self.symbols], rows)

    def task_table(self, most: int | None = None) -> Table:
        """The steps of single tasks, or the last `most` of them."""
        rows = [
            [
                one.task_id,
                f"{one.direction} from {one.at}",
                f"{one.before_c:,} of {one.before_n:,}",
                f"{one.after_c:,} of {one.after_n:,}",
            ]
            for one in self.task_changes[-(most or 0) :]
        ]
        return Table(["Task", "Change", "Passed before", "Passed after"], rows)

    def grid_records(self) -> list[Record]:
        """Every task's trials and passes in each snapshot that has it."""
        grid = self.grid
        return [
            {"task_id": task, "snapshot": point.label, "n": n, "c": c}
            for task, *counts in zip(
                grid.task_ids, grid.n.T.tolist(), grid.c.T.tolist(), strict=True
            )
            for point, n, c in zip(self.points, *counts, strict=True)
            if n
        ]

    def blocks(self) -> list[Block]:
        explanation = self.changes[-1].explanation if self.changes else None
        blocks: list[Block] = [joined(f"{self.label}: {self.answer}", self.caution, explanation)]
        blocks += (f"{one.headline} {one.explanation}" for one in reversed(self.changes[:-1]))
        if (steps := len(self.task_changes)) > _ROWS_PRINTED:
            blocks.append(f"These are the last {_ROWS_PRINTED} of {steps:,} steps in single tasks.")
        if steps:
            blocks.append(self.task_table(_ROWS_PRINTED))
        cut = f"The last {_ROWS_PRINTED} are listed." if len(self.points) > _ROWS_PRINTED else None
        blocks += [joined(self.basis, cut, *self.conditions), self.table(_ROWS_PRINTED)]
        if any(stretch.snapshots > 1 for stretch in self.stretches):
            blocks.append(self.stretch_table())
        return blocks
