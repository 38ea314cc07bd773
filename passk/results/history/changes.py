"""Describes a lasting change: when it came, its size, and the tasks and causes behind it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from passk.model.analysis import Analysis
from passk.model.run import NO_CAUSE, Run
from passk.results.failures.causes import failures_by_cause
from passk.results.history.timeline import Tested, Timeline
from passk.stats.arrays import Floats, Ints
from passk.stats.metrics import Metric
from passk.stats.trend.attribution import moved_tasks
from passk.stats.trend.slides import slopes
from passk.text.words import count, in_points, listed, percent, points

_Z = float(ndtri(0.975))
_LARGEST_MOVERS = 10
_NOTABLE_PART = 0.2
"""A cause is named if it makes up this much of what all causes gained, or lost, together."""


@dataclass(frozen=True)
class CauseShift:
    """The share of trials filed under a cause, on each side of a change."""

    cause: str
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class Change:
    at: str
    """The label of the first snapshot after the change."""
    earliest: str
    latest: str
    """The change may have come at any snapshot from `earliest` to this one (95%)."""
    until: str | None
    """For a slide, the label of the first snapshot at the new level; None for a step."""
    gradual: bool
    direction: Literal["better", "worse"]
    metric: Metric
    k: int
    """The metric and k in which the size is given. It is pass^1 where only that moved."""
    before: float
    after: float
    """The levels of the steady stretches on each side, on the tasks that they share."""
    change: float
    low: float
    high: float
    """The 95% interval of the change on these exact tasks."""
    if_gradual: float | None
    """For a step that may instead be a slide of quite another size, that size."""
    tasks: tuple[str, ...]
    """The tasks that moved beyond chance or, if none did, the largest movers. Largest first."""
    diffuse: bool
    """True if no task moved beyond chance by itself."""
    share: float
    """The part of the change that `tasks` account for."""
    causes: tuple[CauseShift, ...]
    settings: tuple[str, ...]
    """The logged settings that changed at the same snapshot."""

    @property
    def size(self) -> str:
        """Such as "9 points worse (5 to 14)"."""
        ends = sorted(end * np.sign(self.change) for end in (self.low, self.high))
        low, high, size = (
            points(max(value, 0), signed=False, whole=True) for value in (*ends, abs(self.change))
        )
        return f"{in_points(size)} {self.direction} ({low} to {high})"

    @property
    def headline(self) -> str:
        levels = " to ".join(percent(level, whole=True) for level in (self.before, self.after))
        symbol = self.metric.symbol(self.k)
        if self.gradual:
            when = f"From {self.at} to {self.until}"
            return f"{when}, {symbol} gradually got {self.size}, from {levels}."
        return f"From {self.at}, {symbol} is {self.size}, from {levels}."

    @property
    def explanation(self) -> str:
        """Which tasks, causes and settings account for it."""
        names = listed(self.tasks, most=4)
        part = "all" if self.share > 0.995 else percent(self.share, whole=True)
        verb = "accounts" if len(self.tasks) == 1 else "account"
        said = [
            f"It is spread over many tasks; {names} moved most."
            if self.diffuse
            else f"{count(len(self.tasks), 'task')} {verb} for {part} of it: {names}."
        ]
        said += (
            f'"{one.cause}" went from {percent(one.before)} to {percent(one.after)} of trials.'
            for one in self.causes[:2]
            if percent(one.before) != percent(one.after)
        )
        if self.settings:
            said.append(f"The settings changed then too: {listed(self.settings)}.")
        if self.earliest != self.latest:
            said.append(f"It could have begun at any point from {self.earliest} to {self.latest}.")
        if self.if_gradual is not None:
            size = in_points(points(abs(self.if_gradual), signed=False, whole=True))
            said.append(f"It may instead be a gradual slide, of about {size} in all.")
        return " ".join(said)


def describe(line: Timeline, place: int, analysis: Analysis) -> Change:
    """Describe the timeline's move number `place`."""
    (point, slide), grid, snapshots = line.moves[place], line.grid, line.history.snapshots
    sides = line.steady[place : place + 2]
    sign = float(np.sign(max(point.scores, key=abs)))
    clear = [score * sign >= _Z for score in point.scores]
    tested = line.tested[clear.index(True) if any(clear) else -1]
    if analysis.corrects:
        metric = analysis.corrected(tested.metric)
        tested = Tested(metric, tested.k, grid.estimates(metric, tested.k))

    before, after = (_task_levels(line, tested, rows) for rows in sides)
    shared = ~np.isnan(before + after)
    weights = shared * grid.weights(shared)
    weights /= weights.sum()
    parts = weights * np.nan_to_num(after - before)
    change = between = float(parts.sum())
    middle = float(weights @ np.nan_to_num(before + after)) / 2
    panel, rows = grid.panel(tested.values, shared), np.concatenate(sides)
    slope = slopes(panel, slide.rows, slide.steps) if slide else slopes(panel, rows, [point])
    n_before, c_before, n_after, c_after = (
        x[r].sum(axis=0) for r in sides for x in (grid.n, grid.c)
    )
    # One unseen flaky trial on each side keeps some width where every rerun agreed.
    unseen = tested.k / n_before[shared].sum() + tested.k / n_after[shared].sum()
    if slide:
        change, margin = slope.size, slope.margin
    else:
        margin = _Z * float(np.sqrt(panel[rows].step_variance(len(sides[0])) * line.dispersion))
    change, margin = min(max(change, -1), 1), max(margin, _Z * float(unseen))
    # A slope that is likelier than the step, though not enough to replace it, is allowed for.
    doubt = slope.log_odds > 0 and not slide
    ends = [change - margin, change + margin]
    ends += [slope.size - slope.margin, slope.size + slope.margin] if doubt else []
    with_it = sign * parts > 0
    moved = moved_tasks(n_before, c_before, n_after, c_after, sign) & with_it
    order = np.argsort(-sign * parts, kind="stable")
    named = order[moved[order]] if moved.any() else order[with_it[order]][:_LARGEST_MOVERS]
    old, new = snapshots[sides[0][-1]].settings, snapshots[sides[1][0]].settings
    return Change(
        at=snapshots[point.at].label,
        earliest=snapshots[point.earliest].label,
        latest=snapshots[point.latest].label,
        until=snapshots[slide.until].label if slide else None,
        gradual=slide is not None,
        direction="better" if sign > 0 else "worse",
        metric=tested.metric,
        k=tested.k,
        before=float(np.clip(middle - change / 2, 0, 1)),
        after=float(np.clip(middle + change / 2, 0, 1)),
        change=change,
        low=max(min(ends), -1),
        high=min(max(ends), 1),
        if_gradual=slope.size if doubt and abs(slope.size - change) > margin else None,
        tasks=tuple(grid.task_ids[named]),
        diffuse=not moved.any(),
        share=min(float(parts[named].sum() / between), 1) if between * sign > 0 else 1,
        causes=_cause_shifts(*line.around(snapshots[point.at].label), sign),
        settings=tuple(
            f"{name} from {old.get(name, 'unset')} to {new.get(name, 'unset')}"
            for name in sorted(old.keys() | new.keys())
            if old.get(name) != new.get(name)
        ),
    )


def _task_levels(line: Timeline, tested: Tested, rows: Ints) -> Floats:
    """Each task's estimate over a stretch, from its pooled trials as in a comparison."""
    values = tested.values[rows]
    known = (~np.isnan(values)).sum(axis=0)
    if line.stops_on_outcomes(rows):
        return np.asarray(np.nansum(values, axis=0) / np.where(known, known, np.nan))
    n, c = (counts[rows].sum(axis=0) for counts in (line.grid.n, line.grid.c))
    return np.where(known, tested.metric.estimate(np.maximum(n, tested.k), c, tested.k), np.nan)


def _cause_shifts(before: Run, after: Run, sign: float) -> tuple[CauseShift, ...]:
    """The recorded causes that moved most with the change. The runs have the same tasks."""
    both = before.kept & after.kept
    weights = both * (after.weighting.over(both) if after.weighting else 1.0)
    if not weights.any():
        return ()

    def shares(run: Run) -> dict[str, float]:
        return {
            cause: float(np.average(trials / np.maximum(run.n, 1), weights=weights))
            for cause, trials in failures_by_cause(run).items()
        }

    old, new = shares(before), shares(after)
    moves = {cause: sign * (old.get(cause, 0) - new.get(cause, 0)) for cause in old | new}
    least = _NOTABLE_PART * sum(max(move, 0) for move in moves.values())
    return tuple(
        CauseShift(cause, old.get(cause, 0), new.get(cause, 0))
        for cause in sorted(moves, key=moves.__getitem__, reverse=True)
        if cause != NO_CAUSE and moves[cause] > least
    )
