"""What does the agent do in the trials that fail, and almost never in those that pass?"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain, zip_longest

import numpy as np

from passk.model.analysis import Analysis
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.model.trial import TrialRef
from passk.results.estimate import estimates
from passk.results.failures.cause_changes import CauseChanges, changes_in
from passk.results.failures.causes import LISTED, gain_if_passed
from passk.results.failures.remembering import remembered
from passk.results.failures.run_calls import RunCalls
from passk.results.result import NOT_IN_JSON, Result
from passk.results.selection import shared_rows, task_label
from passk.stats.arrays import Ints
from passk.stats.behaviours import Evidence, TaskCalls, behaviours
from passk.stats.call_differences import Difference, DifferenceKind
from passk.stats.counts import Basis
from passk.stats.within_tasks import gap
from passk.text.blocks import Block, Record, Table
from passk.text.masking import cut, masked_name
from passk.text.words import count, flag, in_points, joined, listed, points, tag

_MEASURES = {
    "messages": "messages",
    "repeated_calls": "repeated calls",
    "tool_errors": "tool errors",
}
_LEVEL = 0.05 / len(_MEASURES)
_LONGEST_NAME = 80


def _passes(number: int) -> str:
    return {0: "no passes", 1: "1 pass"}.get(number, f"{number:,} passes")


def in_words(difference: Difference, *, tried: bool = False) -> str:
    """`tried` says that the tool was mostly called, and answered with an error."""
    tool, argument = (cut(masked_name(name or ""), _LONGEST_NAME) for name in difference[1:])
    if difference.kind == "skipped" and tried:
        return f"Gets an error from {tool}"
    if difference.kind == "arguments":
        return f"Calls {tool} with another {argument}"
    return f"Skips {tool}" if difference.kind == "skipped" else f"Calls {tool} when it should not"


@dataclass(frozen=True)
class Example:
    task: str
    benchmark: str
    task_id: str
    failure: TrialRef
    success: TrialRef | None


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    behaviour: str
    kind: DifferenceKind
    tool: str
    argument: str | None
    failures: int
    passes: int
    tasks: int
    gain: float | None
    """The most that the metric would rise if those failures had passed."""
    example: Example


@dataclass(frozen=True)
class Signal:
    """How much more of something a failure has than a pass of the same task."""

    measure: str
    gap: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Behaviours(Result):
    label: str
    symbol: str = field(metadata=NOT_IN_JSON)
    basis: Basis
    behaviours: tuple[Behaviour, ...]
    """From the largest gain down."""
    evidence: Evidence
    has_calls: bool
    has_expected: bool
    failures: int
    named_failures: int
    passes: int
    flagged_passes: int
    unread_trials: int
    """Graded trials with no readable transcript. The other counts leave them out."""
    signals: tuple[Signal, ...]

    @property
    def differences(self) -> list[Difference]:
        return [Difference(one.kind, one.tool, one.argument) for one in self.behaviours]

    def sentence(self, one: Behaviour) -> str:
        passes = _passes(one.passes)
        said = f"{one.behaviour}: {count(one.failures, 'failure')}, {passes}"
        if not one.gain:
            return f"{said}."
        gain = in_points(points(one.gain, signed=False, whole=True))
        return f"{said}, at most {gain} of {self.symbol}{tag(self.basis)}."

    @property
    def answer(self) -> str:
        if self.behaviours:
            return self.sentence(self.behaviours[0])
        if not self.has_calls:
            return "These results record no tool calls."
        if self.unread_trials and not (self.failures and self.passes):
            kind = "passing" if self.failures else "failed"
            return f"No {kind} trial has a readable transcript, so tool calls cannot be compared."
        if not self.failures:
            return "No trial failed."
        if not self.passes:
            return "No trial passed, so there is nothing to hold the failures' tool calls against."
        if not (self.signals or self.has_expected):
            return "Too few tasks both pass and fail to show which tool calls go with failure."
        return "No difference in tool calls goes with failure by more than chance."

    @property
    def coverage(self) -> str:
        reference = "expected actions" if self.has_expected else "passing trials"
        across = " Few tasks are flaky, so tasks were compared." * (self.evidence == "across tasks")
        return (
            f"These appear in {self.named_failures:,} of {count(self.failures, 'failure')} and in"
            f" {self.flagged_passes:,} of {_passes(self.passes)}. Each is a"
            f" difference from the task's {reference}.{across} The list is beyond chance, though"
            " a small entry may not be. A gain supposes that those failures had passed, and gains"
            " do not add up."
        )

    @property
    def unread(self) -> str | None:
        if not self.has_calls:
            return None
        left_out = count(self.unread_trials, "graded trial")
        return (
            f"This leaves out {left_out} with no readable transcript."
            if self.unread_trials
            else None
        )

    @property
    def within_tasks(self) -> str | None:
        """Say whether length, loops and tool errors go with failure."""
        clear = [one for one in self.signals if one.low > 0 or one.high < 0]
        found = listed(
            f"{abs(one.gap):.1f} {'more' if one.gap > 0 else 'fewer'} {_MEASURES[one.measure]}"
            for one in clear
        )
        rest = listed(
            (_MEASURES[one.measure] for one in self.signals if one not in clear), last="or"
        )
        return (
            joined(
                found and f"A failure has {found} than a pass of the same task.",
                rest and f"Within a task, failures and passes do not clearly differ in {rest}.",
            )
            or None
        )

    def table(self, most: int | None = LISTED, *, examples: bool = True) -> Table:
        shown = self.behaviours[:most]
        return Table.of_columns(
            {
                "Behaviour": [one.behaviour for one in shown],
                "Failures": [f"{one.failures:,}" for one in shown],
                "Passes": [f"{one.passes:,}" for one in shown],
                "Tasks": [f"{one.tasks:,}" for one in shown],
                f"Gain at most, points{flag(self.basis)}": [points(one.gain) for one in shown],
                "Example task": [one.example.task * examples for one in shown],
            }
        )

    def blocks(self) -> list[Block]:
        found: list[Block] = [self.table(), self.coverage] if self.behaviours else []
        return [self.answer, *found, *filter(None, [self.unread, self.within_tasks])]

    def records(self) -> list[Record]:
        return [vars(one) | {"example": one.example.task} for one in self.behaviours]


@remembered
def _findings(run: Run, calls: RunCalls) -> tuple[dict[int, list[frozenset[Difference]]], Evidence]:
    """For each task's trials, the differences that go with failure."""
    shown, telling, evidence = behaviours([calls.task(row) for row in calls.trials])
    own = ([frozenset(telling.intersection(one or ())) for one in task] for task in shown)
    return dict(zip(calls.trials, own, strict=True)), evidence


@remembered
def rank_behaviours(run: Run, calls: RunCalls, k: int, analysis: Analysis) -> Behaviours:
    (found, evidence), metric = _findings(run, calls), analysis.metric(None, k)
    (now,) = estimates(run.sample, [k], metric, analysis.scope)
    failures: dict[Difference, list[tuple[int, int]]] = defaultdict(list)
    passes: Counter[Difference] = Counter()
    totals: Counter[tuple[bool, bool]] = Counter()
    for row, trials in calls.trials.items():
        for place, (trial, own) in enumerate(zip(trials, found[row], strict=True)):
            totals[trial.passed, bool(own)] += 1
            passes.update(own if trial.passed else ())
            for difference in () if trial.passed else own:
                failures[difference].append((row, place))

    def example(places: list[tuple[int, int]]) -> Example:
        """Prefer a task that also passed, and its first failure, which opening the task shows."""

        def merit(where: tuple[int, int]) -> tuple[bool, bool, int]:
            passed = [trial.passed for trial in calls.trials[where[0]]]
            return any(passed), passed.index(False) == where[1], -len(found[where[0]][where[1]])

        row, place = max(places, key=merit)
        success = next((trial.ref for trial in calls.trials[row] if trial.passed), None)
        task = task_label(run, row), run.task_benchmarks[row], run.task_ids[row]
        return Example(*task, calls.trials[row][place].ref, success)

    ranked = []
    for difference, places in failures.items():
        by_task = np.bincount([row for row, _ in places], minlength=len(run.n))
        tried = sum(difference.tool in calls.trials[r][i].failed_tools for r, i in places)
        ranked.append(
            Behaviour(
                behaviour=in_words(difference, tried=2 * tried > len(places)),
                **difference._asdict(),
                failures=len(places),
                passes=passes[difference],
                tasks=int(np.count_nonzero(by_task)),
                gain=gain_if_passed(run, by_task, k, analysis, now)[0],
                example=example(places),
            )
        )
    outcomes = [[trial.passed for trial in own] for own in calls.trials.values()]
    gaps = {
        name: gap(
            [[getattr(t, name) for t in own] for own in calls.trials.values()], outcomes, _LEVEL
        )
        for name in _MEASURES
    }
    return Behaviours(
        label=run.label,
        symbol=metric.symbol(k),
        basis=now.basis,
        behaviours=tuple(sorted(ranked, key=lambda b: (-(b.gain or 0), -b.failures, b.behaviour))),
        evidence=evidence,
        has_calls=bool(calls.trials),
        has_expected=bool(calls.expected),
        failures=totals[False, False] + totals[False, True],
        named_failures=totals[False, True],
        passes=totals[True, False] + totals[True, True],
        unread_trials=int(run.graded.sum()) - totals.total(),
        flagged_passes=totals[True, True],
        signals=tuple(Signal(name, *own) for name, own in gaps.items() if own),
    )


def behaviour_changes(
    runs: tuple[Run, Run], calls: tuple[RunCalls, RunCalls], analysis: Analysis
) -> CauseChanges:
    """Find the behaviours in both runs together, so that either's passes are the reference."""
    # A trial whose transcript is missing would look free of every behaviour.
    read = [
        np.array([len(own.trials.get(row, ())) for row in range(len(run.n))]) == run.graded
        for run, own in zip(runs, calls, strict=True)
    ]
    shared = shared_rows(runs)
    if not (whole := read[0][shared[0]] & read[1][shared[1]]).any():
        raise PasskError("No task has a transcript for every trial of both runs.")
    tasks, owners = [], []
    for pair in zip(*(own[whole].tolist() for own in shared), strict=True):
        own = [[(side, t) for t in calls[side].trials.get(pair[side], ())] for side in (0, 1)]
        mixed = list(filter(None, chain.from_iterable(zip_longest(*own))))
        expected = calls[0].expected.get(pair[0], calls[1].expected.get(pair[1]))
        tasks.append(TaskCalls([t.calls for _, t in mixed], [t.passed for _, t in mixed], expected))
        owners.append([(side, pair[side], t.passed) for side, t in mixed])
    shown, telling, _ = behaviours(tasks)
    counts: list[dict[str, Ints]] = [
        {in_words(one): np.zeros_like(run.n) for one in telling} for run in runs
    ]
    for (side, row, passed), one in zip(chain(*owners), chain(*shown), strict=True):
        for name in () if passed else set(map(in_words, telling.intersection(one or ()))):
            counts[side][name][row] += 1
    before, after = (run.subset(own) for run, own in zip(runs, read, strict=True))
    counts = [{n: t[own] for n, t in side.items()} for side, own in zip(counts, read, strict=True)]
    return changes_in((before, after), counts, analysis, noun="behaviour")
