"""Has any system changed over time, and when?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from passk.model.analysis import Analysis
from passk.model.notes import Note
from passk.model.snapshot import History
from passk.results.conditions import conditions, grader_notes
from passk.results.estimate import Estimate, Point, estimates, points_at
from passk.results.history.changes import describe
from passk.results.history.run_trend import UNKNOWN, RunTrend, SnapshotPoint, Stretch, Verdict
from passk.results.history.task_history import task_changes, task_history
from passk.results.history.timeline import Timeline, timeline
from passk.results.result import Result
from passk.stats.counts import Scope
from passk.stats.metrics import PASS_HAT_K
from passk.stats.sample import TaskSample
from passk.stats.trend.change_points import LASTING
from passk.text.blocks import Block, Record, Table
from passk.text.words import every, joined, listed, scope_line

_ALL_IN_FULL_UP_TO = 3


@dataclass(frozen=True, kw_only=True)
class Trend(Result):
    k: int
    scope: Scope
    runs: tuple[RunTrend, ...]

    @property
    def answer(self) -> str:
        if len(self.runs) == 1:
            return self.runs[0].answer
        total = f"{len(self.runs):,} histories"
        short = sum(run.verdict == "too few" for run in self.runs)
        if short == len(self.runs):
            return (
                f"{every(short, 'histories').capitalize()} are too short to tell a lasting change."
            )
        changed = [run.label for run in self.runs if run.changes or run.task_changes]
        found = f"{len(changed):,} changed: {listed(changed)}" if changed else "none changed"
        too_early = f"It is too early to tell for {short:,}." if short else None
        return joined(f"Of {total}, {found}.", too_early)

    def blocks(self) -> list[Block]:
        """Among many histories, only those that changed or need a look are given in full."""
        blocks: list[Block] = []
        if len(self.runs) > 1:
            rows = [
                [run.label, f"{len(run.points):,}", run.points[-1].label, run.status]
                for run in self.runs
            ]
            blocks += [self.answer, Table(["Run", "Snapshots", "Latest", "Trend"], rows)]
        for run in self.runs:
            if (
                len(self.runs) <= _ALL_IN_FULL_UP_TO
                or run.changes
                or run.task_changes
                or run.caution
            ):
                blocks += run.blocks()
        closing = scope_line(self.scope)
        if any(run.changes for run in self.runs):
            closing += " A change's range is for these exact tasks."
        return [*blocks, closing]

    def records(self) -> list[Record]:
        names = ("label", "time", "tasks", "trials", "errors", "added", "retired", "outage")
        return [
            {
                "model": run.model,
                "benchmark": run.benchmark,
                **{name: getattr(point, name) for name in (*names, "unusual")},
                "change": next((c.direction for c in run.changes if c.at == point.label), None),
                **(point.pass_1.record("pass_1") if run.tested_k < run.k and point.pass_1 else {}),
                **point.record(),
            }
            for run in self.runs
            for point in run.points
        ]


def follow(
    histories: Sequence[History], k: int, analysis: Analysis, notes: Sequence[Note]
) -> Trend:
    """Measure every snapshot of each history, and find its lasting changes."""
    analysis.metric(None, k)
    lines = [timeline(history, k, analysis) for history in histories]
    own = [note for line in lines for note in _notes(line, k, analysis)]
    runs = tuple(_run_trend(line, k, analysis) for line in lines)
    return Trend(k=k, scope=analysis.scope, runs=runs, notes=(*own, *notes))


def _run_trend(line: Timeline, k: int, analysis: Analysis) -> RunTrend:
    history, tested = line.history, line.tested[0]
    changes = tuple(describe(line, place, analysis) for place in range(len(line.moves)))
    of_tasks = task_changes(line, line.used)
    otherwise: Verdict = "steady" if len(line.used) >= 2 * LASTING else "too few"
    return RunTrend(
        model=history.model,
        benchmark=history.benchmark,
        label=history.label,
        time_source=history.time_source,
        ordered_by=history.ordered_by,
        verdict=changes[-1].direction if changes else "tasks changed" if of_tasks else otherwise,
        k=k,
        metric=analysis.corrected(tested.metric),
        tested_k=tested.k,
        points=tuple(_points(line, k, analysis)),
        changes=changes,
        task_changes=of_tasks,
        since_change=task_changes(line, line.steady[-1]) if changes else (),
        stretches=tuple(_stretches(line, k, analysis)),
        conditions=tuple(c for run in line.pooled[-1:] for c in conditions(run, analysis)),
        grid=task_history(line, of_tasks),
        symbols=tuple(metric.symbol(k) for metric in analysis.metrics),
    )


def _points(line: Timeline, k: int, analysis: Analysis) -> Iterator[SnapshotPoint]:
    # A night that was cut short by an outage neither adds tasks nor retires them.
    rows = np.flatnonzero(~line.outage)
    ran, (added, retired) = line.grid.ran[rows], np.zeros((2, len(line.outage)), int)
    added[rows[1:]] = np.diff(np.logical_or.accumulate(ran).sum(axis=1))
    retired[rows[1:]] = np.diff(np.logical_or.accumulate(ran[::-1]).sum(axis=1))[::-1]
    for row, snapshot in enumerate(line.history.snapshots):
        sample, run = line.grid.samples[row], snapshot.run
        if sample is not None and line.tested[0].k == k:
            [point], pass_1 = points_at(sample, [k], analysis), None
        else:
            pass_1 = UNKNOWN if sample is None else _pass_1(sample, analysis)
            point = _bounds(pass_1, k, analysis)
        yield SnapshotPoint(
            point.by_metric,
            k=k,
            basis=point.basis,
            scope=point.scope,
            graded=point.graded,
            label=snapshot.label,
            time=snapshot.time.isoformat() if snapshot.time else None,
            tasks=int(run.kept.sum()),
            trials=int(run.tried.sum()),
            errors=int(run.errors.sum()),
            pass_1=pass_1,
            added=int(added[row]),
            retired=int(retired[row]),
            outage=bool(line.outage[row]),
            unusual=bool(line.unusual[row]),
        )


def _pass_1(sample: TaskSample, analysis: Analysis) -> Estimate:
    return estimates(sample, [1], analysis.corrected(PASS_HAT_K), analysis.scope)[0]


def _bounds(pass_1: Estimate, k: int, analysis: Analysis) -> Point:
    """What pass^1 alone says: needing all k cannot be easier, nor needing one of k harder."""
    bounds = {}
    for metric in analysis.metrics:
        needed = metric.needed(np.asarray(k))
        low, high = pass_1.low if needed == 1 else 0, pass_1.high if needed == k else 1
        bounds[metric.key] = Estimate(None, low, high, "model")
    return Point(bounds, k=k, basis="model", scope=analysis.scope)


def _stretches(line: Timeline, k: int, analysis: Analysis) -> Iterator[Stretch]:
    snapshots = line.history.snapshots
    for rows, run in zip(line.steady, line.pooled, strict=True):
        current = set(line.grid.task_ids[line.grid.n[rows[-1]] > 0])
        sample = run.sample_of(
            np.flatnonzero(run.kept & [task in current for task in run.task_ids])
        )
        [point] = points_at(sample, [k], analysis)
        yield Stretch(
            point.by_metric,
            k=k,
            basis=point.basis,
            scope=point.scope,
            graded=point.graded,
            first=snapshots[rows[0]].label,
            last=snapshots[rows[-1]].label,
            snapshots=len(rows),
            pass_1=_pass_1(sample, analysis),
        )


def _lacking_slices(line: Timeline) -> Iterator[tuple[str, str]]:
    """The snapshots and changes whose tasks lack a slice with a share of use, and those slices."""
    snapshots, counted = line.history.snapshots, line.grid.n > 0
    judged = {one.label: tasks for one, tasks in zip(snapshots, counted, strict=True)}
    for (point, _), sides in zip(line.moves, pairwise(line.steady), strict=False):
        both = np.all([counted[rows].any(axis=0) for rows in sides], axis=0)
        judged[f"the change at {snapshots[point.at].label}"] = both
    for name, tasks in judged.items():
        if line.grid.weighting and tasks.any() and (lacking := line.grid.weighting.lacking(tasks)):
            yield name, lacking


def _notes(line: Timeline, k: int, analysis: Analysis) -> Iterator[Note]:
    history = line.history

    def note(code: str, message: str) -> Note:
        return Note(code, message, False, (history.model,), history.benchmark)

    if line.tested[0].k < k:
        asked = analysis.metric(None, k).symbol(k)
        yield note(
            "tested_pass_1",
            f"Snapshots of {history.label} have too few trials per task to test {asked}, so"
            f" pass^1 is tested; {asked} is given for each steady stretch, pooled.",
        )
    if labels := [history.snapshots[row].label for row in np.flatnonzero(line.outage)]:
        yield note(
            "outage",
            f"So many trials of {history.label} errored in {listed(labels)} that"
            f" {'it counts as an outage' if len(labels) == 1 else 'they count as outages'},"
            " which the tests leave out.",
        )
    if short := dict(_lacking_slices(line)):
        yield note(
            "lacking_slice",
            f"{history.label} has no task of {listed(short.values(), last='or')} in"
            f" {listed(short)}, so those figures leave that share out.",
        )
    if line.stops_on_outcomes(np.arange(len(history.snapshots))):
        yield note(
            "not_pooled",
            f"The trials of {history.label} stopped on their outcomes, so snapshots cannot be"
            " pooled; each steady stretch has the figures of its last snapshot.",
        )
    yield from dict.fromkeys(one for run in line.pooled for one in grader_notes(run, analysis))
    if analysis.corrects:
        yield note(
            "grader_constant",
            "Changes are found in the grades as given. The figures are corrected as if the"
            " grader's error rates never changed; a change in the grader looks like one in the"
            " agent.",
        )
