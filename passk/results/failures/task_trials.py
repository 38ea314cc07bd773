"""What happened in each trial of one task?"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from itertools import zip_longest
from typing import Any

import numpy as np

from passk.model.errors import PasskError
from passk.model.run import NO_CAUSE, Run
from passk.model.trial import Trial, TrialDetail
from passk.results.failures.transcripts import Calls, Side, align, brief
from passk.results.result import NOT_IN_JSON, Result
from passk.results.selection import task_label
from passk.stats.call_differences import Difference
from passk.text.blocks import Block, Record, Table
from passk.text.masking import masked, masked_data, masked_name
from passk.text.words import amount, count, listed, quoted

_EXCERPT_LENGTH, _CALL_LENGTH = 400, 120
_GRID_ROWS, _GRID_COLUMNS = 20, 10


@dataclass(frozen=True)
class CheckRow:
    """One check across trials. A trial that was not graded on it has None."""

    name: str
    passed: tuple[bool | None, ...]

    @property
    def flips(self) -> bool:
        return True in self.passed and False in self.passed


def check_grid(details: Sequence[TrialDetail]) -> list[CheckRow]:
    """Return a row for each check: those that flip, then those that always fail, then the rest."""
    cells: dict[str, list[bool | None]] = defaultdict(lambda: [None] * len(details))
    for column, detail in enumerate(details):
        seen: Counter[str] = Counter()
        for check in detail.checks:
            seen[check.name] += 1
            name = f"{check.name} ({seen[check.name]})" if seen[check.name] > 1 else check.name
            cells[name][column] = check.passed
    rows = (CheckRow(name, tuple(passed)) for name, passed in cells.items())
    return sorted(rows, key=lambda row: (not row.flips, False not in row.passed))


def cause_of(trial: Trial) -> str | None:
    return None if trial.outcome == "pass" else trial.cause or NO_CAUSE


@dataclass(frozen=True, kw_only=True)
class TaskTrials(Result):
    model: str
    benchmark: str
    task_id: str
    n: int
    c: int
    errors: int
    trials: tuple[Trial, ...] = field(metadata=NOT_IN_JSON)
    """In the order of the files. An input that holds only counts has none."""
    details: dict[int, TrialDetail] = field(metadata=NOT_IN_JSON)
    """The trials that were read in full, by their position in `trials`."""
    matters: Collection[Difference] = field(default=(), metadata=NOT_IN_JSON)
    """The run's behaviours, where they are known."""

    @property
    def prompt(self) -> str:
        """What the task asked, if any trial records it."""
        return next(filter(None, (detail.prompt for detail in self.details.values())), "")

    @property
    def answer(self) -> str:
        if not self.n:
            return "No trial of this task has a grade."
        causes = Counter(t.cause for t in self.trials if t.outcome != "pass")
        said = [f"{name.rstrip('.')} ({n:,})" for name, n in causes.most_common() if name]
        why = f" Causes: {listed(said, most=3)}." if set(causes) - {None, NO_CAUSE} else ""
        return f"Passed {self.c:,} of {count(self.n, 'trial')}.{why}"

    @property
    def missing(self) -> str | None:
        """Say what the input does not record about these trials."""
        if not self.trials:
            return "The input holds only this task's counts, not its trials."
        details = self.details.values()
        has = {
            "prompt": bool(self.prompt),
            "transcript": any(detail.steps for detail in details),
            "checks": any(detail.checks for detail in details),
        }
        lacking = listed((name for name, found in has.items() if not found), last="or")
        return f"The input records no {lacking} for these trials." if lacking and details else None

    def first(self, *, passed: bool) -> int | None:
        """Return the position of the first pass, or of the first graded failure or else error."""
        outcomes = [trial.outcome for trial in self.trials]
        wanted: Sequence[Any] = ["pass"] if passed else ["fail", "error"]
        return next((outcomes.index(outcome) for outcome in wanted if outcome in outcomes), None)

    @property
    def passes(self) -> list[Calls]:
        """The calls of each passing trial that was read with its transcript."""
        read = self.details.items()
        return [d.calls for i, d in read if d.steps and self.trials[i].outcome == "pass"]

    @property
    def expected(self) -> Side | None:
        """The calls that the task expects, where no pass can stand beside a failure."""
        known = [d.expected for d in self.details.values() if d.expected is not None and d.steps]
        return Side("Expected calls", known[0]) if known and not self.c else None

    def side(self, position: int, detail: TrialDetail) -> Side:
        outcome = self.trials[position].outcome
        word = {"pass": "Passed", "fail": "Failed", "error": "Ungraded"}[outcome]
        return Side(f"{word} #{position + 1}", detail.calls, outcome)

    def pair(self, right: int | None = None) -> tuple[int | None, int]:
        """Return the positions to show: a pass beside a failure, or else the nearest to that.

        The left is None where the expected calls take its place, or there is no other trial.
        """
        if right is None:
            right = self.first(passed=False)
        if right is None:
            right = min(1, len(self.trials) - 1)
        others = [i for i in range(len(self.trials)) if i != right and not self.expected]
        return min(others, key=lambda i: self.trials[i].outcome != "pass", default=None), right

    def table(self) -> Table:
        columns: dict[str, list[str]] = {
            "#": [f"{position:,}" for position in range(1, len(self.trials) + 1)],
            "Outcome": [trial.outcome for trial in self.trials],
            "Cause": [cause_of(trial) or "" for trial in self.trials],
            "Cost": ["" if t.cost is None else amount(t.cost) for t in self.trials],
            "Seconds": ["" if t.duration is None else amount(t.duration) for t in self.trials],
            "Where": [f"{trial.ref.file}, {trial.ref.place}" for trial in self.trials],
        }
        return Table.of_columns(columns)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [f"Task {self.task_id}. {self.answer}"]
        if self.prompt:
            blocks.append(f"It asked: {_excerpt(self.prompt)}")
        if self.trials:
            blocks.append(self.table())
        return [*blocks, *self._checks(), *self._contrast(), *filter(None, [self.missing])]

    def _checks(self) -> list[Block]:
        shown = sorted(list(self.details)[:_GRID_COLUMNS])
        rows = check_grid([self.details[position] for position in shown])
        marks = {True: "pass", False: "FAIL", None: ""}
        table = Table(
            ["Check", *(f"#{position + 1}" for position in shown), "Flips"],
            [
                [
                    _excerpt(row.name),
                    *map(marks.__getitem__, row.passed),
                    "yes" if row.flips else "",
                ]
                for row in rows[:_GRID_ROWS]
            ],
        )
        if len(rows) > _GRID_ROWS:
            return [table, f"{count(len(rows) - _GRID_ROWS, 'more check')} not listed."]
        return [table] if rows else []

    def _contrast(self) -> list[Block]:
        read = {i: self.side(i, detail) for i, detail in self.details.items() if detail.steps}
        if not read:
            return []
        one, other = self.pair()
        left, right = self.expected if one is None else read.get(one), read.get(other)
        if not (left and right and (left.calls or right.calls)):
            return []
        found = align(left, right, self.passes, self.matters)
        lines = []
        for row in found.folded():
            if isinstance(row, list):
                lines.append([f"({count(len(row), 'call')} in common)"] * 2 + [""])
                continue
            cells = [found.gap(row, 0), found.gap(row, 1), row.mark]
            for i, place in enumerate(row.places):
                if place is not None:
                    call = found.sides[i].calls[place]
                    said = f"{call.name}{' (error)' * call.failed} {brief(call, row.changed)}"
                    cells[i] = _excerpt(said, _CALL_LENGTH)
            lines.append(cells)
        return [found.sentence, Table([left.name, right.name, "Matters"], lines)]

    def records(self) -> list[Record]:
        return [
            {
                "trial": trial.trial,
                "outcome": trial.outcome,
                "cause": cause_of(trial),
                "message": trial.message,
                "cost": trial.cost,
                "duration": trial.duration,
                "time": trial.time,
                "file": trial.ref.file,
                "place": trial.ref.place,
            }
            for trial in self.trials
        ]

    def to_dict(self) -> dict[str, Any]:
        trials = [
            {**record, **_in_full(self.details.get(position))}
            for position, record in enumerate(self.records())
        ]
        own: dict[str, Any] = masked_data({"prompt": self.prompt or None, "trials": trials})
        return super().to_dict() | own


def _in_full(detail: TrialDetail | None) -> dict[str, Any]:
    """A trial that was not read in full has nulls, since empty lists would claim too much."""
    if detail is None:
        return dict.fromkeys(("failed_checks", "checks", "explanation", "steps", "fields"))
    steps = [
        {"role": step.role, "text": step.text, "tool_calls": list(map(asdict, step.tool_calls))}
        for step in detail.steps
    ]
    return {
        "failed_checks": [check.name for check in detail.checks if not check.passed],
        "checks": list(map(asdict, detail.checks)),
        "explanation": detail.explanation,
        "steps": steps,
        "fields": dict(detail.fields),
    }


def _excerpt(text: str, length: int = _EXCERPT_LENGTH) -> str:
    line = " ".join(masked(text[: 10 * _EXCERPT_LENGTH]).split())
    return line if len(line) <= length else f"{line[:length]}..."


def find_task(run: Run, name: str) -> int:
    """Return the row of the task with this label or id. Raises PasskError unless there is one."""
    name = masked_name(name)
    ids = {name, *(name[i + 2 :] for i in range(len(name)) if name.startswith(": ", i))}
    rows = [int(row) for task_id in ids for row in np.flatnonzero(run.task_ids == task_id)]
    found = [row for row in rows if task_label(run, row) == name]
    found = found or [row for row in rows if run.task_ids[row] == name]
    if len(found) > 1:
        choices = listed((quoted(task_label(run, row)) for row in found), last="or")
        raise PasskError(f"Several benchmarks have the task {quoted(name)}. Pick {choices}.")
    if not found:
        close = get_close_matches(name, run.task_ids[:2000].tolist(), 1)
        hint = f" Did you mean {quoted(close[0])}?" if close else ""
        raise PasskError(f"{run.label} has no task {quoted(name)}.{hint}")
    return found[0]


def varied_first(trials: Sequence[Trial]) -> list[int]:
    """Order the trials' positions so that the first few cover every outcome and cause."""
    groups = defaultdict(list)
    for position, trial in enumerate(trials):
        groups[("pass", "fail", "error").index(trial.outcome), trial.cause].append(position)
    turns = zip_longest(*(groups[key] for key in sorted(groups, key=lambda key: key[0])))
    return [position for turn in turns for position in turn if position is not None]
