"""A decision for CI: a short list of checks, all of which must hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.conditions import conditions
from passk.results.decisions.checklist import checked
from passk.results.decisions.criteria import AboveFloor, Criterion
from passk.results.decisions.grader_tolerance import GraderTolerance, grader_tolerance
from passk.results.decisions.pairing import pair, shared_conditions
from passk.results.decisions.regression import NoRegression
from passk.results.decisions.required_tasks import (
    FailedTask,
    matching,
    quarantine,
    required_tasks_pass,
)
from passk.results.decisions.rulings import MARKS, Check, capitalised
from passk.results.decisions.targets import Verdict
from passk.results.decisions.task_changes import TaskChange, broken_blocks
from passk.results.decisions.unknowns import Plan, ledger
from passk.results.decisions.wholeness import unusable, wholeness
from passk.results.estimate import Estimate
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.counts import Basis, Scope
from passk.stats.metrics import Metric
from passk.text.blocks import Block, Record, Table
from passk.text.words import joined, scope_line


@dataclass(frozen=True, kw_only=True)
class GateRules:
    """What a gate asks for besides its floor or margin."""

    plan: Plan = field(default_factory=Plan)
    looks: int = 1
    each_task: bool = False
    must_pass: Sequence[str] = ()
    must_pass_rate: float = 1
    quarantine: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Gate(Result):
    metric: str
    k: int
    basis: Basis
    scope: Scope
    estimate: Estimate
    """The metric on the fresh trials; against a baseline, candidate minus baseline."""
    graded: Estimate | None
    """The estimate as graded, where `estimate` is corrected for the grader's errors."""
    floor: float | None
    """What the estimate must lie above; against a baseline, minus the margin."""
    verdict: Verdict
    waivable: bool
    """Whether the verdict is inconclusive from sampling noise alone."""
    reason: str
    """What the check that decided the verdict came to, as the end of a sentence."""
    checks: tuple[Check, ...]
    settle: str | None
    """For an inconclusive verdict, what would settle it."""
    catchable_drop: float | None
    """The drop that a run of this size catches three times in four, unless the gate is missed."""
    catches: str | None = field(metadata=NOT_IN_JSON)
    missing_tasks: int
    """Tasks that were planned or that one side ran, and that could not be measured."""
    broken_tasks: tuple[TaskChange, ...]
    failed_tasks: tuple[FailedTask, ...]
    """The required tasks that did not pass enough of their trials."""
    quarantined_tasks: tuple[FailedTask, ...]
    """The quarantined tasks that failed a trial."""
    grader_tolerance: GraderTolerance | None
    remarks: tuple[str, ...]
    """The weights, families, grader error and looks that the verdict rests on."""
    criterion: Criterion = field(metadata=NOT_IN_JSON)

    @property
    def headline(self) -> str:
        return f"{self.verdict.capitalize()}: {self.reason}."

    @property
    def why(self) -> str:
        """The reason as a sentence of its own. A name that begins it keeps its case."""
        named = self.reason.startswith(("pass^", "pass@", *self.criterion.labels))
        return f"{self.reason if named else capitalised(self.reason)}."

    @property
    def answer(self) -> str:
        return joined(self.headline, *(check.detail for check in self.checks), self.settle)

    def __bool__(self) -> bool:
        """True only if met, so that `assert passk.gate(...)` is a gate."""
        return self.verdict == "met"

    def __repr__(self) -> str:
        """What pytest shows of a failed assertion. It cuts anything much longer."""
        return f"<{self.verdict.capitalize()}. {self.why}>"

    def table(self) -> Table:
        rows = [[MARKS[check.status], check.name, check.detail] for check in self.checks]
        return Table(["Status", "Check", "Detail"], rows)

    def blocks(self) -> list[Block]:
        tolerance = self.grader_tolerance.sentence if self.grader_tolerance else None
        return [
            self.headline,
            self.table(),
            *filter(None, [self.settle, self.catches]),
            *broken_blocks(self.broken_tasks),
            joined(*self.remarks, tolerance, scope_line(self.scope)),
        ]

    def to_markdown(self) -> str:
        return f"### Reliability gate: {self.verdict}\n\n{super().to_markdown()}"

    def records(self) -> list[Record]:
        names = "metric", "k", "floor", "verdict", "basis", "scope"
        return [{**{name: getattr(self, name) for name in names}, **self.estimate.record("value")}]


def gate(
    runs: Sequence[Run],
    k: int,
    floor: float | None,
    *,
    metric: Metric,
    analysis: Analysis = DEFAULT_ANALYSIS,
    rules: GateRules | None = None,
) -> Gate:
    """Judge one run against a floor, or a baseline's candidate against minus the margin.

    With no floor, only the rules for single tasks are judged.
    """
    rules = rules or GateRules()
    aside = quarantine(runs[-1], rules.quarantine) if rules.quarantine else None
    required = _not_quarantined(runs[-1], rules)
    runs = [_without_quarantined(run, rules.quarantine) for run in runs]
    accounts = ledger(runs, rules.plan)
    if floor is None and not required:
        raise PasskError("Every required task is quarantined, so there is nothing to judge.")
    if runs[-1].weighting:
        runs[-1].weighting.require(runs[-1].kept, f"the judged tasks of {runs[-1].label}")
    criterion: Criterion = AboveFloor(runs, [runs[0].label], k, metric, analysis, floor or 0.0)
    remarks = tuple(conditions(runs[0], analysis))
    if len(runs) > 1:
        pairing = pair(*runs)
        if not accounts.counted.any():
            raise PasskError("Every shared task changed its version, so run the baseline again.")
        remarks = shared_conditions(pairing.sides, analysis)
        criterion = NoRegression(
            runs, pairing.labels, k, metric, analysis, floor or 0.0, each_task=rules.each_task
        )
    criterion = replace(criterion, runs=accounts.known or runs, looks=rules.looks)

    rulings = [] if floor is None else checked(criterion, accounts)
    failed: tuple[FailedTask, ...] = ()
    if required:
        ruling, failed = required_tasks_pass(accounts, required, rules.must_pass_rate)
        rulings.append(ruling)
    faults = (unusable(*side, analysis) for side in zip(runs, criterion.labels, strict=True))
    if whole := next(filter(None, faults), None):
        rulings = [replace(one, status="unjudged", advice=None) for one in rulings]
    whole = whole or wholeness(accounts, criterion.labels, matters=any(one.open for one in rulings))
    rulings = [whole, *rulings, *(aside[:1] if aside else ())]

    deciding = min(rulings, key=lambda one: (one.rank, not one.claim))
    verdict: Verdict = "inconclusive" if deciding.status == "unjudged" else deciding.status
    advising = [r for r in rulings if r.status == deciding.status and verdict == "inconclusive"]
    sized = floor is not None and verdict != "missed"
    catchable, catches = criterion.catches() if sized else (None, None)
    graded = criterion.assuming(analysis.as_graded) if analysis.corrects else None
    if graded:
        remarks += (f"As graded, it is {graded.figure}.",)
    if rules.looks > 1:
        remarks += (f"Tests and ranges allow for {rules.looks:,} looks.",)
    explained = graded and floor is not None and verdict == criterion.verdict
    return Gate(
        metric=metric.key,
        k=k,
        basis=criterion.estimate.basis,
        scope=analysis.scope,
        estimate=criterion.estimate,
        graded=graded.estimate if graded else None,
        floor=floor,
        verdict=verdict,
        waivable=deciding.status == "inconclusive",
        reason=deciding.claim,
        checks=tuple(ruling.check for ruling in rulings),
        settle=joined(*dict.fromkeys(r.advice() for r in advising if r.advice)) or None,
        catchable_drop=catchable,
        catches=catches,
        missing_tasks=int((~np.all([side.run.kept for side in accounts.sides], axis=0)).sum()),
        broken_tasks=criterion.broken if isinstance(criterion, NoRegression) else (),
        failed_tasks=failed,
        quarantined_tasks=aside[1] if aside else (),
        grader_tolerance=tolerance_of(criterion) if explained else None,
        remarks=remarks,
        criterion=criterion,
    )


def meets_target(
    run: Run, k: int, target: float, metric: Metric, analysis: Analysis
) -> tuple[Verdict, str | None]:
    """A floor's verdict, and what would settle it, for a question that takes no plan.

    Such a run may pool nights with different tasks, so a task needs no more than k trials.
    """
    if lacking := run.fresh.lacking_slices if run.fresh.kept.any() else "":
        return "inconclusive", f"Run tasks of {lacking}, which has a share of use."
    rules = GateRules(plan=Plan(trials=min(k, run.counts.median_n)))
    found = gate([run], k, target, metric=metric, analysis=analysis, rules=rules)
    return found.verdict, found.settle if found.checks[0].status == "ok" else found.why


def tolerance_of(criterion: Criterion) -> GraderTolerance | None:
    """How much grader error would overturn the criterion's verdict, where that can be told."""
    verdict = criterion.verdict
    if verdict == "inconclusive" or criterion.estimate.basis == "model":
        return None
    if criterion.analysis.learns or any(run.stopping for run in criterion.runs):
        return None
    return grader_tolerance(
        lambda assumed: criterion.assuming(assumed).verdict == verdict, criterion.analysis
    )


def _not_quarantined(run: Run, rules: GateRules) -> list[str]:
    """The patterns of required tasks, without those that name only quarantined ones."""
    aside = matching(run, rules.quarantine)
    named = ((pattern, matching(run, [pattern])) for pattern in rules.must_pass)
    return [pattern for pattern, tasks in named if not tasks.any() or (tasks & ~aside).any()]


def _without_quarantined(run: Run, patterns: Sequence[str]) -> Run:
    keep = ~matching(run, patterns)
    if not (run.kept & keep).any():
        raise PasskError(
            "Every task is quarantined" + hint("quarantine", end=", so there is nothing to judge.")
        )
    return run if keep.all() else run.subset(keep)
