"""The memo's appendix: the tables, charts and methods behind the first page."""

from functools import reduce

from passk.render.charts import (
    comparison_charts,
    cost_charts,
    curve_charts,
    interval_charts,
    summary_charts,
)
from passk.render.memo.evidence import TOP, Brief, Evidence
from passk.render.memo.section import Section, said
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.cost import CostFrontier
from passk.results.decisions.gate import tolerance_of
from passk.results.decisions.grader_tolerance import GraderTolerance
from passk.results.decisions.ranking import Ranking
from passk.results.decisions.recommendation import Recommendation
from passk.results.decisions.task_changes import broken_blocks
from passk.results.failures.cause_changes import CauseChanges
from passk.text.blocks import Table
from passk.text.masking import cut, masked
from passk.text.words import count, joined

_LONGEST_CALL, _MOST_ROWS = 300, 10
_PICKED = (
    "Picking the best of several models flatters its figure, so here a target must lie a little"
    " below the low end of the range."
)


def appendix(evidence: Evidence, brief: Brief, advised: Recommendation) -> list[Section]:
    comparison, ranking, summary = evidence.comparison, evidence.ranking, evidence.summary
    charts = [(summary.answer, summary_charts.run_curves(summary))]
    if case := evidence.safety:
        charts.insert(0, (case.answer, curve_charts.safety(case)))
    remarks = dict.fromkeys([*summary.remarks, *evidence.floor.remarks])
    method = joined(*(one for one in remarks if not one.startswith("As graded")))
    found = [
        _what_would_change(evidence, brief, advised),
        _slices(evidence),
        ranked(ranking) if ranking else None,
        _comparison(comparison, evidence.cause_changes) if comparison else None,
        _failures(evidence),
        _cost(evidence.cost) if evidence.cost else None,
        Section("Method", said(method), charts, [summary.table(), *summary.costs]),
    ]
    return [section for section in found if section]


def _what_would_change(evidence: Evidence, brief: Brief, advised: Recommendation) -> Section:
    verdict = {"Ship": "met", "Do not ship": "missed"}.get(advised.action)
    gates = evidence.gates(brief.settings)
    deciding = (gate for gate in gates if gate.verdict == verdict == gate.criterion.verdict)
    tolerances = list(filter(None, (tolerance_of(gate.criterion) for gate in deciding)))
    sentences = said(
        joined(*advised.changes, _PICKED if evidence.ranking and advised.changes else None),
        reduce(GraderTolerance.with_other, tolerances).sentence if tolerances else None,
        *(gate.catches for gate in gates[-1:]),
    )
    return Section("What would change it", sentences)


def _slices(evidence: Evidence) -> Section | None:
    if not (found := evidence.slices) or not found.looked_at:
        return None
    looked = f"The per-task columns and benchmarks give {count(found.looked_at, 'slice')}"
    if not found.below:
        return Section("Slices", [f"{looked}, and none is estimated to miss the target."])
    rows = [
        [one.column, one.value, f"{one.tasks:,}", one.estimate.cell(), "yes" if one.shown else "no"]
        for one in found.below
    ]
    table = Table(
        ["Column", "Slice", "Tasks", evidence.floor.criterion.symbol, "Shown to miss"], rows
    )
    method = (
        f"{looked}. One is shown to miss only if its range stays below the target when widened to"
        " allow for them all. Slices do not decide the recommendation."
    )
    return Section("Slices", said(method, table if len(rows) > TOP else None))


def ranked(ranking: Ranking) -> Section:
    by_slice = ranking.by_slice if ranking.models("best") else None
    return Section(
        "Ranking",
        said(by_slice.answer if by_slice else None, ranking.method),
        [(ranking.answer, interval_charts.ranking(ranking))],
        said(ranking.table(), by_slice.table() if by_slice else None),
    )


def _comparison(result: Comparison, causes: CauseChanges | None) -> Section:
    metric = result.metrics[0]
    changed = causes if causes and causes.changes else None
    return Section(
        f"Against {result.baseline}",
        said(
            result.side_by_side(),
            joined(*result.grading[:1], *result.verdicts[1:], result.disagreement),
            changed.answer if changed else None,
            *broken_blocks(result.broken_tasks),
        ),
        [
            (f"Both models' {metric.symbol()}", comparison_charts.both_runs(result, metric)),
            (result.verdicts[0], comparison_charts.difference(result)),
        ],
        [
            *result.crossings,
            result.task_changes.answer,
            joined(result.coverage, *result.remarks, result.method),
        ],
    )


def _failures(evidence: Evidence) -> Section:
    causes, found = evidence.tasks.ranking, evidence.tasks.findings
    calls = [
        f"{name}, as in {cut(masked(f'{call.name}({call.arguments})'), _LONGEST_CALL)}"
        for name, own in evidence.example_calls.items()
        for call in own[:TOP]
    ]
    details = []
    if found and found.behaviours:
        details += said(found.table(_MOST_ROWS, examples=False), found.coverage, found.within_tasks)
    if causes.top:
        details += [causes.table(_MOST_ROWS), causes.caveat]
    heading = "Why it fails" + ", as graded" * evidence.summary.analysis.learns
    return Section(heading, calls, details=said(*details, causes.beside_error))


def _cost(result: CostFrontier) -> Section:
    chart = result.answer, cost_charts.frontier(result)
    return Section("Retries and their cost", said(result.omissions, result.method), [chart])
