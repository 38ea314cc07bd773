"""Finds the trials that replay those of an earlier run, from a cache or under a fixed seed.

Equal replies alone prove nothing, since short ones often agree. They must also be marked as cached,
come from the same seed or cache, or be long. Replies are fetched only from runs that look alike,
and only a few.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from passk.ingest.files.reports import READ_ERRORS
from passk.ingest.format import TrialRow
from passk.ingest.logs.counting import ParsedLog
from passk.model.grades import Grade
from passk.model.grouping import group_by
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.model.run import Run
from passk.text.masking import masked_name
from passk.text.words import count, listed

COMPARED_REPLIES = 12
COMPARED_RUNS = 20
"""A run is compared with this many of the runs before it."""
LONG_REPLY, PROVING_CHARACTERS = 100, 500
"""Two runs do not write this much of the same long replies by chance."""

Slot = tuple[str, str]
"""A task and a trial's number."""


class _Run:
    """The graded trials of one run of a harness."""

    def __init__(self, logs: Sequence[ParsedLog]) -> None:
        self.first = logs[0]
        self.name = self.first.log.system.run
        self.trials: dict[Slot, tuple[ParsedLog, TrialRow]] = {}
        self.slots: dict[int, Slot] = {}
        self._replies: dict[Slot, str] = {}
        seen: Counter[str] = Counter()
        for parsed in sorted(logs, key=lambda parsed: parsed.log.rank):
            for row in parsed.log.rows:
                slot = row.task, row.trial or str(seen[row.task])
                seen[row.task] += 1
                if row.grade is not Grade.ERROR and not row.invalidated:
                    self.trials[slot], self.slots[id(row)] = (parsed, row), slot
        self.uids = {(row.task, uid) for _, row in self.trials.values() for uid in row.uids}
        self.cached = [slot for slot, (_, row) in self.trials.items() if row.cached]
        self.order = len(self.cached) == len(self.trials), self.first.log.time, len(self.cached)

    def reply(self, slot: Slot) -> str:
        """What the model wrote, or empty text if the log does not keep it."""
        if slot not in self._replies:
            parsed, row = self.trials[slot]
            try:
                steps = parsed.contents.fetch(row.place)[0].steps
            except READ_ERRORS:
                steps = ()
            own = (step for step in steps if step.role == "assistant")
            self._replies[slot] = "".join(
                step.text + "".join(call.name + call.arguments for call in step.tool_calls)
                for step in own
            )
        return self._replies[slot]


def mark_replays(logs: Sequence[ParsedLog], options: ReadOptions) -> list[ParsedLog]:
    """Mark each replay as cached. It is not counted, unless the user keeps its original apart."""

    def owner(parsed: ParsedLog) -> Hashable:
        folder = options.by_folder and parsed.log.system.origin.parent
        return parsed.recipe.tag, folder, options.by_file and parsed.log.system.run

    originals: dict[int, list[ParsedLog]] = defaultdict(list)
    for same in group_by(logs, _system).values():
        if len(own := group_by(same, lambda log: (owner(log), log.log.system.run))) > 1:
            for row, original in _replays(
                sorted(map(_Run, own.values()), key=lambda run: run.order)
            ):
                originals[row].append(original)
    return [_marked(parsed, originals, owner) for parsed in logs]


def with_replays_cached(
    run: Run, logs: Sequence[ParsedLog], earlier: Sequence[ParsedLog]
) -> tuple[Run, tuple[Note, ...]]:
    """Count as cached the trials in a run's logs that replay the logs of another load."""
    rows, names = {}, {}
    for own in group_by(logs, _run_key).values() if earlier else ():
        alike = [one for one in earlier if _run_key(one)[0] == _run_key(own[0])[0]]
        later = _Run(own)
        for original in map(_Run, list(group_by(alike, _run_key).values())[-COMPARED_RUNS:]):
            for slot in _replayed(later, original):
                if not (row := later.trials[slot][1]).cached:
                    rows[id(row)], names[original.first.file.name] = (own[0].log.benchmark, row), 0
    places = {key: i for i, key in enumerate(run.task_keys)}
    trials, passes = run.doubted("cached_trials"), run.doubted("cached_passes")
    for benchmark, row in rows.values():
        key = masked_name(benchmark.strip()), masked_name(row.task.strip())
        if (place := places.get(key)) is not None:
            trials[place] += 1
            passes[place] += row.grade is Grade.PASS
    if not (found := int((trials - run.doubted("cached_trials")).sum())):
        return run, ()
    cached = {
        "cached_trials": trials.clip(0, run.graded),
        "cached_passes": passes.clip(0, run.passes),
    }
    said = "In the candidate, " + _remark(found, names, "count as cached")
    return replace(run, doubts={**run.doubts, **cached}), (Note("cached", said, headline=True),)


def _run_key(parsed: ParsedLog) -> tuple[Hashable, str]:
    """Two sides lie in different folders, so a path does not tell their systems apart."""
    return _system(parsed, by_path=False), parsed.log.system.run


def _system(parsed: ParsedLog, *, by_path: bool = True) -> Hashable:
    system = parsed.log.system
    path = system.label or re.sub(r"\d+", "0", str(system.origin))
    model = system.model or (by_path and path)
    return parsed.contents.harness, parsed.log.benchmark, system.agent, model, system.settings


def _replays(runs: Sequence[_Run]) -> Iterator[tuple[int, ParsedLog]]:
    """Yield the `id()` of each row that is a replay, with each log that it replays."""
    for i, run in enumerate(runs):
        for earlier in runs[max(0, i - COMPARED_RUNS) : i]:
            if slots := set(_replayed(run, earlier)):
                rows = (row for row, slot in run.slots.items() if slot in slots)
                yield from ((row, earlier.first) for row in rows)


def _replayed(run: _Run, earlier: _Run) -> list[Slot]:
    if run.name == earlier.name or not run.uids.isdisjoint(earlier.uids):
        return []  # They are two records of one run.
    cached = [slot for slot in run.cached if slot in earlier.trials]
    if cached:
        return cached if _same_replies(run, earlier, cached) is not None else []
    if run.first.recipe.copies == "separate":
        return []
    seeds, others = set(run.first.log.repeats_by), set(earlier.first.log.repeats_by)
    if seeds and others and not seeds & others:
        return []
    shared = []
    for slot, (_, row) in run.trials.items():
        if slot in earlier.trials:
            if row.grade is not earlier.trials[slot][1].grade:
                return []
            shared.append(slot)
    if len(shared) < 2 or not (replies := _same_replies(run, earlier, shared)):
        return []
    long = sum(len(reply) for reply in replies if len(reply) >= LONG_REPLY)
    return shared if seeds & others or long >= PROVING_CHARACTERS else []


def _same_replies(run: _Run, earlier: _Run, slots: Sequence[Slot]) -> set[str] | None:
    """Compare an even spread of replies. Return None if any differs, or if one side has none."""
    replies: set[str] = set()
    for slot in slots[:: -(-len(slots) // COMPARED_REPLIES)]:
        reply = earlier.reply(slot)
        if not (reply or replies or run.cached) or reply != run.reply(slot):
            return None
        replies.add(reply)
    return replies


def _marked(
    parsed: ParsedLog, originals: dict[int, list[ParsedLog]], owner: Callable[[ParsedLog], Hashable]
) -> ParsedLog:
    found = [originals[id(row)] for row in parsed.log.rows if id(row) in originals]
    if not found:
        return parsed
    rows, own = [], owner(parsed)
    for row in parsed.log.rows:
        if any(owner(original) == own for original in originals.get(id(row), ())):
            row = replace(row, replayed=True, cost=None, other_cost=None, duration=None)
        rows.append(replace(row, cached=True) if id(row) in originals else row)
    names = dict.fromkeys(logs[0].file.name for logs in found)
    fate = "count once" if any(row.replayed for row in rows) else "count as cached"
    remarks = {**parsed.log.remarks, "cached": _remark(len(found), names, fate)}
    return replace(parsed, log=replace(parsed.log, rows=rows, remarks=remarks))


def _remark(trials: int, files: Iterable[str], fate: str) -> str:
    return (
        f"the replies of {count(trials, 'trial')} replay those in {listed(files)}, and {fate};"
        " for fresh trials, turn the cache off and change the seed."
    )
