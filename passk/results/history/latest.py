"""Where a history stands now: its latest steady stretch, and what a reader must know about it."""

from dataclasses import dataclass

from passk.model.declared import hint
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.snapshot import History, Span
from passk.results.history.task_history import in_brief, task_changes
from passk.results.history.timeline import USUAL_K, on_tasks, timeline
from passk.text.words import count, percent

_RETIRED_AFTER = 7
"""A task that so many of the last snapshots lack no longer counts."""
ODD_LATEST = "odd_latest"


@dataclass(frozen=True)
class Latest:
    stretch: tuple[Run, Span] | None
    """None if that is all of the history."""
    notes: tuple[Note, ...]


def latest(history: History) -> Latest:
    """Pool what followed the last change, and note what the pooled figures may still hide."""
    # The stretch must not move with the k that a question asks for.
    line, snapshots = timeline(history, USUAL_K), history.snapshots
    if not line.steady:
        return Latest(None, ())
    rows, stretch, said = line.steady[-1], None, {}
    recent = set(line.grid.task_ids[line.grid.ran[rows[-_RETIRED_AFTER:]].any(axis=0)])
    retired = len(recent) < line.grid.ran[rows].any(axis=0).sum()
    if line.moves or retired:
        span = Span.of(line.pooled_snapshots(rows))
        stretch = on_tasks(line.pool(rows), recent), span
        why = "changed over time" if line.moves else "retired tasks"
        said["latest_stretch"] = (
            f"{history.label} {why}, so these figures are for its latest steady stretch, {span}:"
            f" {span.snapshots:,} of {count(len(snapshots), 'snapshot')}"
            f"{', on its current tasks' * bool(retired)}. You can turn that off"
            + hint("all_snapshots")
        )
    last, run = f"The latest snapshot of {history.label}, {snapshots[-1].label},", snapshots[-1].run
    figures = "leave it out" if stretch else "pool it with the rest"
    if line.outage[-1]:
        said[ODD_LATEST] = f"{last} is an outage; these figures {figures}."
    elif line.unusual[-1]:
        before = line.grid.c[rows].sum() / line.grid.n[rows].sum()
        said[ODD_LATEST] = (
            f"{last} stands out: {percent(run.passes.sum() / run.n.sum(), whole=True)} of trials"
            f" passed, against {percent(before, whole=True)} before. That may not last, and these"
            f" figures {figures}."
        )
    if changes := task_changes(line, rows):
        said["tasks_changed"] = (
            f"In {history.label}, {in_brief(changes)}; these figures pool their trials from before"
            " and after."
        )
    notes = (Note(*pair, True, (history.model,), history.benchmark) for pair in said.items())
    return Latest(stretch, tuple(notes))
