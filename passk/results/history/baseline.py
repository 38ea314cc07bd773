"""The baseline that a history gives a new run: its system's snapshots since the last accepted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.snapshot import History, Snapshot, Span
from passk.results.decisions.required_tasks import matching
from passk.results.history.anchor import anchor
from passk.results.selection import pooled
from passk.stats.arrays import Floats, Ints
from passk.text.words import count, listed, quoted


@dataclass(frozen=True)
class Baseline:
    run: Run
    nightly: Ints
    """The trials that one snapshot gives each task."""
    usual_errors: float
    """The share of trials that error on a good night."""
    advice: str
    """What to tell someone whose new run it stops."""
    notes: tuple[Note, ...]


def baseline_for(
    histories: Sequence[History],
    new: Sequence[History],
    hashes: frozenset[str],
    k: int,
    *,
    accepted: str | None = None,
    quarantine: Sequence[str] = (),
) -> Baseline:
    """Pool a baseline on each benchmark that the system has run since the accepted snapshot.

    Args:
        histories: All that the folder holds.
        new: The new run, as a history on each of its benchmarks.
        hashes: The SHA-256 of the new run's files, to tell whether it is saved already.
        k: Changes are sought in pass^k and in pass^1.
        accepted: The label of the snapshot to start at. By default, the first.
        quarantine: Patterns for the tasks that play no part.
    """
    own = _of_system(histories if accepted is None else _since(histories, accepted), new[0].model)
    if {past.benchmark for past in own}.isdisjoint(one.benchmark for one in new):
        there = listed(quoted(history.benchmark) for history in own)
        raise PasskError(
            f"The history of {own[0].model} is on {there}, and the new run is on"
            f" {listed(quoted(one.benchmark) for one in new)}, so they share no task."
        )
    tonight = [snapshot for one in new for snapshot in one.snapshots]
    found = []
    for past in own:
        alike = [s for one in new if one.benchmark == past.benchmark for s in one.snapshots]
        earlier = _without_copy(past.snapshots, alike, hashes, keep_first=accepted is not None)
        judged = (replace(s, run=s.run.subset(~matching(s.run, quarantine))) for s in earlier)
        kept = tuple(snapshot for snapshot in judged if len(snapshot.run.n))
        if kept and (anchored := anchor(replace(past, snapshots=kept), k)):
            found.append((anchored, [kept[row] for row in anchored.rows]))
    if not found:
        raise PasskError(
            f"The history of {own[0].model} holds nothing but outages, quarantined tasks and the"
            " new run itself, so there is no baseline. Gate a run before you save it. If an earlier"
            " run gave the very same results, accept that one" + hint("accepted", value="LABEL")
        )
    used = [snapshot for _, snapshots in found for snapshot in snapshots]
    longest = max((snapshots for _, snapshots in found), key=len)
    span = str(Span.of(longest))
    said = f"The baseline is {count(len(longest), 'snapshot')} of {own[0].model}"
    named = span != own[0].model  # A lone file gives its name to both the model and the snapshot.
    said += f", {span}." if named else "."
    return Baseline(
        run=replace(
            pooled([one.run for one, _ in found]),
            model=f"the baseline of {span}" if named else "the baseline",
            files=tuple(dict.fromkeys(file for one in used for file in one.run.files)),
        ),
        nightly=np.concatenate([one.nightly for one, _ in found]),
        usual_errors=_usual_errors([snapshots for _, snapshots in found], tonight),
        advice="The baseline never falls by itself, so this gate stays red until the agent recovers"
        " or you accept a saved snapshot"
        + hint("accepted", value="LABEL")
        + " That starts the baseline there, and"
        f" retires the tasks that have not run since. The latest is {own[0].snapshots[-1].label}.",
        notes=(Note("history", said), *_notes(used, tonight)),
    )


def _of_system(histories: Sequence[History], model: str) -> list[History]:
    """The model's history on each benchmark, after those of the systems that it took over from.

    A system that ended before another began may be the same agent under an earlier name, so a new
    name does not start a new baseline. A model that the folder lacks continues whatever it holds.
    """
    starts = [one.snapshots[0].time for one in histories if one.model == model]
    began = min(filter(None, starts), default=None)
    lines = defaultdict(list)
    for one in histories:
        ended = one.snapshots[-1].time
        if one.model == model or not starts or (began and ended and ended < began):
            lines[one.benchmark].append(one)
    for line in lines.values():
        line.sort(key=lambda one: (one.model == model, str(one.snapshots[0].time)))
        times = ((a.snapshots[-1].time, b.snapshots[0].time) for a, b in pairwise(line))
        if not all(ended and next_began and ended < next_began for ended, next_began in times):
            names = listed((quoted(one.model) for one in line if one.model != model), most=7)
            raise PasskError(
                f"Before {quoted(model)}, the history holds {names}, so its baseline is unclear."
                " Give the new run one of these names"
                + hint("name", end="")
                + ", or save it and start the baseline"
                " there" + hint("accepted", value="LABEL")
            )
    return [
        replace(line[-1], snapshots=tuple(s for one in line for s in one.snapshots))
        for line in lines.values()
    ]


def _since(histories: Sequence[History], label: str) -> list[History]:
    """Drop the snapshots before the one with this label, and the benchmarks that ended earlier."""
    places = [
        (snapshot.label != label, place, number)
        for number, history in enumerate(histories)
        for place, snapshot in enumerate(history.snapshots)
        if snapshot.label == label or (snapshot.time and str(snapshot.time.date()) == label)
    ]
    if not places:
        labelled = sorted(
            (s for one in histories for s in one.snapshots), key=lambda s: str(s.time)
        )
        latest = listed((one.label for one in reversed(labelled)), most=7)
        raise PasskError(
            f"The history has no snapshot labelled {quoted(label)}"
            + hint("accepted")
            + f" Save that run first. From the latest back, it has {latest}."
        )
    _, place, number = min(places)
    *before, start = histories[number].snapshots[: place + 1]
    labels = {snapshot.label for snapshot in before}

    def is_earlier(snapshot: Snapshot) -> bool:
        if snapshot.time and start.time and snapshot.time.date() < start.time.date():
            return True
        return snapshot.label in labels

    left = ((one, tuple(s for s in one.snapshots if not is_earlier(s))) for one in histories)
    return [replace(one, snapshots=snapshots) for one, snapshots in left if snapshots]


def _without_copy(
    snapshots: Sequence[Snapshot],
    new: Sequence[Snapshot],
    hashes: frozenset[str],
    *,
    keep_first: bool,
) -> list[Snapshot]:
    """Leave out the new run's own saved copy, unless that is the snapshot that was accepted.

    A run with no failure keeps it too: every such night looks the same, and none can be a drop.
    """
    keep_first |= all((one.run.passes == one.run.n).all() for one in new)
    times = {snapshot.time for snapshot in new}
    copies = [
        s for s in snapshots[keep_first:] if _is_copy(s, new, hashes) and times & {s.time, None}
    ]
    return [snapshot for snapshot in snapshots if not new or snapshot not in copies[-len(new) :]]


def _is_copy(snapshot: Snapshot, new: Sequence[Snapshot], hashes: frozenset[str]) -> bool:
    if snapshot.hashes:
        return snapshot.hashes <= hashes or any(snapshot.hashes == one.hashes for one in new)
    run = snapshot.run
    return any(
        run.passes.tobytes() == one.run.passes.tobytes()
        and {file.rpartition("/")[2] for file in run.files}
        == {file.rpartition("/")[2] for file in one.run.files}
        for one in new
    )


def _usual_errors(benchmarks: Sequence[Sequence[Snapshot]], new: Sequence[Snapshot]) -> float:
    """Errors that come every night, tonight included, are the agent's own and not an outage."""

    def trials(snapshots: Sequence[Snapshot]) -> Ints:
        return np.array([one.run.tried.sum() for one in snapshots])

    def shares(snapshots: Sequence[Snapshot]) -> Floats:
        errors = [one.run.errors.sum() for one in snapshots]
        return np.asarray(errors / trials(snapshots).clip(1))

    medians = [np.median(shares(some)) * (len(some) > 1) for some in benchmarks]
    usual = float(np.average(medians, weights=[trials(some).sum() for some in benchmarks]))
    tonight = np.average(shares(new), weights=trials(new).clip(1))
    return min(usual, float(tonight + 3 * np.sqrt(usual * (1 - usual) / trials(new).sum())))


def _notes(used: Sequence[Snapshot], new: Sequence[Snapshot]) -> Iterator[Note]:
    rules = [{rule for snapshot in side for rule in snapshot.pass_rules} for side in (used, new)]
    if all(rules) and rules[0] != rules[1]:
        message = (
            f"The sides were graded differently: a trial passes if {listed(sorted(rules[0]))} in"
            f" the history, and if {listed(sorted(rules[1]))} in the new run" + hint("scorer")
        )
        yield Note("scorer", message, headline=True)
    for note in (note for snapshot in used for note in snapshot.notes):
        yield replace(note, message="Baseline: " + note.message)
