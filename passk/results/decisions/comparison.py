"""Is the candidate better than the baseline, on which metric, and at which k?"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.run import Run
from passk.results.decisions.differences import (
    Difference,
    DifferencePoint,
    as_counted,
    difference_at,
    differences,
    what_separates,
)
from passk.results.decisions.grader_tolerance import (
    GraderTolerance,
    counterpart,
    grader_tolerance,
)
from passk.results.decisions.pairing import Pairing, shared_conditions
from passk.results.decisions.task_changes import (
    TaskChange,
    TaskChanges,
    broken_blocks,
    task_changes,
)
from passk.results.estimate import ks_up_to
from passk.results.failures.remembering import remembered
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.counts import Basis, Scope
from passk.stats.metrics import METRICS, PASS_HAT_K, Metric
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, flag, joined, scope_line, tag


@dataclass(frozen=True)
class LeadChange:
    """The estimates put one run ahead at `after_k`, and the other at `by_k`."""

    metric: Metric
    after_k: int
    by_k: int
    basis: Basis
    leader: str


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    baseline: str
    candidate: str
    scope: Scope
    metric: str
    """The key of the metric that the answer leads with."""
    shared_tasks: int
    only_baseline: int
    only_candidate: int
    headline: DifferencePoint
    """The chosen k, tested alone. It is also the curve's point at that k."""
    settle: str | None
    """What would settle the leading metric's verdict, if that is inconclusive."""
    graded: Difference | None
    """The leading metric's difference as graded, where the others are corrected."""
    grader_tolerance: GraderTolerance | None
    curve: tuple[DifferencePoint, ...]
    lead_changes: tuple[LeadChange, ...]
    broken_tasks: tuple[TaskChange, ...]
    task_changes: TaskChanges
    remarks: tuple[str, ...]
    """The weights, families and grader error that the verdicts rest on."""
    metrics: tuple[Metric, ...] = field(metadata=NOT_IN_JSON)
    """Every metric that was compared, the leading one first."""

    def sentence(self, metric: Metric) -> str:
        """The verdict on one metric at the chosen k."""
        found, start = self.headline[metric], f"On {metric.name(self.headline.k)},"
        if found.verdict != "inconclusive":
            return f"{start} {self.candidate} is {found.shown(f'than {self.baseline}')}."
        differs = f"{self.candidate} {found.gap(self.baseline)}"
        return joined(f"{start} the result is inconclusive: {differs}.", found.why_withheld)

    @property
    def brief(self) -> str:
        """The leading metric's verdict without the models' names, to stand beside a badge."""
        found = self.headline[self.metrics[0]]
        symbol = self.metrics[0].symbol(self.headline.k)
        if found.verdict != "inconclusive":
            return f"The candidate is {found.shown(f'than the baseline on {symbol}')}."
        why = found.why_withheld or "It could be better or worse."
        return f"On {symbol}, the candidate {found.gap()}. {why}"

    @property
    def headline_metrics(self) -> list[Metric]:
        """The metrics that are defined at the chosen k. At k = 1 they are all one metric."""
        defined = [metric for metric in self.metrics if metric in self.headline]
        return defined[:1] if self.headline.k == 1 else defined

    @property
    def verdicts(self) -> list[str]:
        """A sentence for each metric at the chosen k. Only the first names the models."""
        first, *others = self.headline_metrics
        return [self.sentence(first), *map(self._further_verdict, others)]

    def _further_verdict(self, metric: Metric) -> str:
        found, start = self.headline[metric], f"On {metric.name(self.headline.k)},"
        if found.verdict != "inconclusive":
            return f"{start} the candidate is {found.shown('than the baseline')}."
        said = f"{start} the result is inconclusive: the candidate {found.gap()}."
        return joined(said, found.why_withheld)

    @property
    def answer(self) -> str:
        first, *rest = self.verdicts
        return joined(first, self.settle, *rest)

    @property
    def disagreement(self) -> str | None:
        """A sentence for when pass^k and pass@k put different runs ahead."""
        every, some = (self.headline[metric] for metric in METRICS)
        if (every.value or 0) * (some.value or 0) >= 0:
            return None
        steadier, abler = self.baseline, self.candidate
        if (every.value or 0) > 0:
            steadier, abler = abler, steadier
        shown = "inconclusive" not in (every.verdict, some.verdict)
        doubt = "" if shown else ", though chance could explain it"
        return (
            f"The two metrics prefer different models{tag(every.basis, some.basis)}{doubt}: "
            f"{steadier} more often succeeds every time, and {abler} at least once."
        )

    @property
    def unpaired(self) -> str | None:
        """Which tasks were left out, if any were."""
        sides = (self.only_baseline, self.baseline), (self.only_candidate, self.candidate)
        left = [f"{count(tasks, 'task')} that only {name} ran" for tasks, name in sides if tasks]
        if not left:
            return None
        shared = count(self.shared_tasks, "shared task")
        return f"These figures are for the {shared}, and leave out {' and '.join(left)}."

    @property
    def coverage(self) -> str:
        return self.unpaired or f"Both ran the same {count(self.shared_tasks, 'task')}."

    @property
    def grading(self) -> list[str]:
        """The difference as graded, and how much grader error would overturn the verdict."""
        of = self.metrics[0].symbol(self.headline.k)
        said = (
            [f"As graded, the difference in {of} is {self.graded.text()}."] if self.graded else []
        )
        return [*said, self.grader_tolerance.sentence] if self.grader_tolerance else said

    @property
    def crossings(self) -> list[str]:
        """Where the lead first changes hands, for each metric."""
        first = {change.metric: change for change in reversed(self.lead_changes)}
        return [
            f"On {metric.symbol()}, the lead passes to {change.leader} between k = "
            f"{change.after_k:,} and {change.by_k:,}{flag(change.basis)}."
            for metric, change in first.items()
        ]

    def side_by_side(self) -> Table:
        point, k, metrics = self.headline, self.headline.k, self.headline_metrics
        sides = [(self.baseline, point.baseline), (self.candidate, point.candidate)]
        sides += [(f"{name}, as graded", side.graded) for name, side in sides if side.graded]
        return Table(
            ["Model", *(metric.name(k) for metric in metrics)],
            [[name, *(side[metric].cell() for metric in metrics)] for name, side in sides],
        )

    def table(self) -> Table:
        return Table(
            ["k", *(f"Difference in {metric.symbol()}, points" for metric in self.metrics)],
            [
                [f"{point.k:,}", *(point[m].cell() if m in point else "" for m in self.metrics)]
                for point in self.curve
            ],
        )

    @property
    def method(self) -> str:
        if len(self.curve) == 1:
            return scope_line(self.scope)
        return (
            f"{scope_line(self.scope)} The verdict is for k = {self.headline.k:,}. The ranges at"
            " the other k are wider, since looking at many k gives luck more chances to show a gap."
        )

    def blocks(self) -> list[Block]:
        more = joined(self.disagreement, *self.crossings)
        return [
            self.answer,
            self.side_by_side(),
            *([more] if more else []),
            self.table(),
            self.task_changes.answer,
            *broken_blocks(self.broken_tasks),
            " ".join([self.coverage, *self.remarks, *self.grading, self.method]),
        ]

    def records(self) -> list[Record]:
        return [
            {
                "baseline": self.baseline,
                "candidate": self.candidate,
                "k": point.k,
                "metric": metric.key,
                "baseline_value": point.baseline[metric].value,
                "candidate_value": point.candidate[metric].value,
                "difference": point[metric].value,
                "low": point[metric].low,
                "high": point[metric].high,
                "verdict": point[metric].verdict,
                "basis": point[metric].basis,
                "scope": point.scope,
            }
            for point in self.curve
            for metric in self.metrics
            if metric in point
        ]


def compare(
    pairing: Pairing,
    ks: Sequence[int] | None = None,
    *,
    k: int,
    metric: Metric = PASS_HAT_K,
    analysis: Analysis = DEFAULT_ANALYSIS,
) -> Comparison:
    """Differences at `ks`, by default up to the median n, with a verdict on `metric` at `k`."""
    trials = min(sample.counts.median_n for sample in pairing.samples)
    ks, scope = sorted({*(ks or ks_up_to(trials)), k}), analysis.scope
    curve = differences(pairing, ks, analysis, alone=k)
    rows = (own.astype(np.int64).tobytes() for _, own in pairing.sides)
    headline, changes = curve[ks.index(k)], _changes(pairing.baseline, pairing.candidate, *rows)
    found, graded, tolerance = headline[metric], None, None
    undecided = found.verdict == "inconclusive"

    def holds(assumed: Analysis) -> bool:
        corrected = counterpart(metric, assumed)
        return as_counted(pairing.pairs, k, corrected, scope).verdict == found.verdict

    if analysis.corrects:
        graded = difference_at(pairing, k, counterpart(metric, analysis.as_graded), scope)
        if not undecided and found.basis == "measured" and not analysis.learns:
            tolerance = grader_tolerance(holds, analysis)
    return Comparison(
        baseline=pairing.labels[0],
        candidate=pairing.labels[1],
        scope=scope,
        metric=metric.key,
        shared_tasks=pairing.shared_tasks,
        only_baseline=pairing.baseline.counts.tasks - pairing.shared_tasks,
        only_candidate=pairing.candidate.counts.tasks - pairing.shared_tasks,
        headline=headline,
        settle=what_separates(pairing, found, k, metric, scope) if undecided else None,
        graded=graded,
        grader_tolerance=tolerance,
        curve=curve,
        lead_changes=_lead_changes(curve, analysis.metrics, pairing.labels),
        broken_tasks=changes.broken,
        task_changes=changes,
        remarks=shared_conditions(pairing.sides, analysis),
        metrics=tuple(sorted(analysis.metrics, key=lambda each: each.key != metric.key)),
    )


@remembered
def _changes(baseline: Run, candidate: Run, *rows: bytes) -> TaskChanges:
    """They are the same at every k."""
    return task_changes(
        Pairing(baseline, candidate, *(np.frombuffer(one, np.int64) for one in rows))
    )


def _lead_changes(
    curve: Sequence[DifferencePoint], metrics: Sequence[Metric], labels: tuple[str, str]
) -> tuple[LeadChange, ...]:
    changes = []
    for metric in metrics:
        values = [(point, point[metric].value or 0) for point in curve if metric in point]
        leads = [(point, value > 0) for point, value in values if abs(value) > 1e-9]
        changes += [
            LeadChange(metric, before.k, after.k, after[metric].basis, labels[ahead])
            for (before, was_ahead), (after, ahead) in pairwise(leads)
            if ahead != was_ahead
        ]
    return tuple(changes)
