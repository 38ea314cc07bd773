"""Which tasks always pass, are flaky, or never pass, and what would fixing them gain?"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.errors import PasskError
from passk.model.keywords import Kind
from passk.model.run import Run
from passk.results.estimate import Estimate, estimates, known
from passk.results.failures.behaviours import Behaviour, Behaviours
from passk.results.failures.causes import (
    Cause,
    Causes,
    failures_by_cause,
    rank_causes,
    within_reach,
)
from passk.results.failures.remembering import remembered
from passk.results.result import NOT_IN_JSON, Result
from passk.results.selection import task_label
from passk.stats.arrays import Bools, Floats, Ints
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, listed, quoted, scope_line, tally

KINDS: tuple[Kind, ...] = ("always", "flaky", "never")
DEFAULT_K = 4
_FLAKIEST = 5
_GRID_TASKS = 130


@dataclass(frozen=True, kw_only=True)
class Task:
    task: str
    """The task's id, after its benchmark where the run pools several."""
    benchmark: str
    task_id: str
    kind: Kind
    n: int
    c: int
    errors: int
    cause: str | None
    """The cause of most of its failures."""
    cost: float | None
    """The mean per trial."""
    duration: float | None


@dataclass(frozen=True)
class Fix:
    """The metric if so many of the flakiest tasks had passed every trial."""

    tasks: int
    estimate: Estimate


@dataclass(frozen=True, kw_only=True)
class TaskList(Result):
    label: str
    matching: int
    """How many tasks pass the filters. `tasks` may hold only the first of them."""
    tasks: tuple[Task, ...]
    """Flakiest first, then those that never pass, then those that always do."""
    fixes: tuple[Fix, ...]
    ranking: Causes = field(metadata=NOT_IN_JSON)
    """The causes and the counts of each kind of task. They ignore the filters."""
    grid: tuple[Task, ...] = field(metadata=NOT_IN_JSON)
    """The matching tasks from the highest pass rate down, or an evenly spaced sample of them."""
    errors_counted: bool = field(metadata=NOT_IN_JSON)
    repeated: bool = field(metadata=NOT_IN_JSON)
    """Whether any task has more than one trial."""
    findings: Behaviours | None = field(default=None, metadata=NOT_IN_JSON)
    """None where the run records no tool calls."""

    @property
    def behaviours(self) -> tuple[Behaviour, ...]:
        return self.findings.behaviours if self.findings else ()

    @property
    def causes(self) -> tuple[Cause, ...]:
        return self.ranking.causes

    @property
    def answer(self) -> str:
        always, flaky, never = self.ranking.always, self.ranking.flaky, self.ranking.never
        start = f"Of {count(always + flaky + never, 'task')}"
        if not self.repeated:
            kinds = tally((always, "passed"), (never, "failed"))
            return f"{start}, {kinds}. One trial per task cannot show which are flaky."
        some = flaky, "is flaky" if flaky == 1 else "are flaky"
        return f"{start}, {tally((always, 'passed every time'), some, (never, 'never passed'))}."

    @property
    def gain(self) -> str:
        """Say what steadying the flaky tasks would gain, with an interval on each figure."""
        if not self.fixes:
            return "No task was flaky."
        ranking = self.ranking
        symbol, now = ranking.metric.symbol(ranking.k), ranking.now.text()
        # Of fixes that read the same, the smallest is kept.
        fixes = {fix.estimate.text(): fix for fix in reversed(self.fixes)}
        fixes.pop(now, None)
        if not fixes:
            return f"{symbol} would stay at {now} even if every flaky task always passed."
        steps = ", or ".join(
            f"{after} if "
            + ("every flaky task" if fix.tasks == ranking.flaky else f"the {fix.tasks} flakiest")
            + " always passed"
            for after, fix in reversed(fixes.items())
        )
        return f"{symbol} would go from {now} to {steps}."

    @property
    def listing(self) -> str:
        said = count(self.matching, "task")
        said += ", flakiest first" if self.ranking.flaky and self.matching > 1 else ""
        if len(self.tasks) < self.matching:
            said += f"; the first {len(self.tasks):,} are listed"
        return f"{said}."

    def table(self) -> Table:
        headings = ["Task", "Kind", "Passes", "Errors"]
        rows = [[t.task, t.kind, f"{t.c:,} of {t.n:,}", f"{t.errors:,}"] for t in self.tasks]
        if self.ranking.top:
            headings.append("Main cause")
            rows = [[*row, task.cause or ""] for row, task in zip(rows, self.tasks, strict=True)]
        return Table(headings, rows)

    def blocks(self) -> list[Block]:
        gain = [f"{self.gain} {scope_line(self.ranking.scope)}"] if self.fixes else []
        tasks = [self.table()] if self.tasks else []
        calls = self.findings.blocks() if self.findings else []
        first, later = (calls, []) if self.behaviours else ([], calls)
        return [*first, self.answer, *gain, *self.ranking.blocks(), *later, self.listing, *tasks]

    def records(self) -> list[Record]:
        return [vars(task).copy() for task in self.tasks]

    def to_dict(self) -> dict[str, Any]:
        found = self.findings.to_dict() if self.findings else {}
        own = {name: found.get(name, []) for name in ("behaviours", "signals")}
        return self.ranking.to_dict() | super().to_dict() | own


def default_k(run: Run) -> int:
    """Return 4, or the run's usual number of trials per task if that is smaller."""
    return min(DEFAULT_K, run.counts.median_n)


@remembered
def task_list(
    run: Run,
    k: int,
    analysis: Analysis = DEFAULT_ANALYSIS,
    *,
    search: str = "",
    kind: Kind | None = None,
    cause: str | None = None,
    limit: int | None = None,
) -> TaskList:
    """List up to `limit` of a run's tasks that pass the filters, beside its ranked causes."""
    ranking, by_cause = rank_causes(run, k, analysis), failures_by_cause(run)
    kinds = np.where(run.passes == run.n, 0, np.where(run.passes == 0, 2, 1))
    rate = run.passes / np.maximum(run.n, 1)
    order = np.lexsort((rate, np.abs(rate - 0.5).round(12)))
    order = order[run.kept[order]]

    def fix(tasks: int) -> Fix:
        steady = np.zeros(len(run.n), bool)
        steady[order[:tasks]] = True
        sample, steady = run.sample, steady[run.kept]
        n, rule = sample.n, sample.stopping
        if rule and not rule.irregular:  # A task that always passes stops where the rule says.
            n = np.where(steady, min(rule.passes, n.max()), n)
        fixed = replace(sample, n=n, c=np.where(steady, n, sample.c))
        (found,) = estimates(fixed, [k], ranking.metric, analysis.scope)
        turned = steady * (sample.n - sample.c)
        return Fix(tasks, within_reach(found, ranking.now, sample, turned, k, ranking.metric))

    def tasks_at(rows: Ints) -> tuple[Task, ...]:
        names = np.array([None, *by_cause], object)
        failures = [np.zeros(len(rows), np.int64), *(trials[rows] for trials in by_cause.values())]
        return tuple(
            Task(
                task=task_label(run, row),
                benchmark=run.task_benchmarks[row],
                task_id=run.task_ids[row],
                kind=KINDS[kinds[row]],
                n=int(run.n[row]),
                c=int(run.passes[row]),
                errors=int(run.errors[row]),
                cause=main_cause,
                cost=_at(run.cost, row),
                duration=_at(run.duration, row),
            )
            for row, main_cause in zip(rows.tolist(), names[np.argmax(failures, 0)], strict=True)
        )

    if cause and cause not in by_cause:
        choices = listed(map(quoted, by_cause), most=6) or "none"
        raise PasskError(
            f"No trial failed with the cause {quoted(cause)}. The causes are {choices}."
        )
    rows = order[kinds[order] == KINDS.index(kind)] if kind else order
    rows = rows[by_cause[cause][rows] > 0] if cause else rows
    rows = rows[_matches(run, rows, search)] if search.strip() else rows
    by_rate = rows[np.argsort(-rate[rows], kind="stable")]
    spaced = np.linspace(0, len(rows) - 1, min(len(rows), _GRID_TASKS)).round().astype(np.int64)
    return TaskList(
        label=run.label,
        matching=len(rows),
        tasks=tasks_at(rows[:limit]),
        fixes=tuple(fix(n) for n in sorted({min(_FLAKIEST, ranking.flaky), ranking.flaky}) if n),
        ranking=ranking,
        grid=tasks_at(by_rate[spaced]),
        errors_counted=run.error_rule == "fail",
        repeated=bool(run.n.max() > 1),
    )


def _at(means: Floats | None, row: int) -> float | None:
    return None if means is None else known(means[row])


def _matches(run: Run, rows: Ints, search: str) -> Bools:
    wanted = search.strip().casefold()
    return np.array([wanted in task_label(run, row).casefold() for row in rows.tolist()], bool)
