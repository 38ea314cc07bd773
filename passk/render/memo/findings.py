"""What a memo says: the recommendation, the numbers behind it, and then the detail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from passk.model.notes import Note, briefly
from passk.render.charts import (
    comparison_charts,
    cost_charts,
    curve_charts,
    interval_charts,
    summary_charts,
)
from passk.render.charts.style import Chart
from passk.render.memo.evidence import TOP, Brief, Evidence
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.cost import CostFrontier
from passk.results.decisions.gate import Gate, tolerance_of
from passk.results.decisions.grader_tolerance import GraderTolerance
from passk.results.decisions.ranking import Ranking
from passk.results.decisions.recommendation import (
    Recommendation,
    baseline_goal,
    maybe_lucky,
    recommend,
    target_goal,
    without_goal,
)
from passk.results.decisions.task_changes import broken_blocks, broken_sentence
from passk.results.failures.cause_changes import CauseChanges
from passk.results.labelled import advice
from passk.text.blocks import Block
from passk.text.masking import cut, masked
from passk.text.words import count, exact_percent, joined, scope_line, tag

_LONGEST_CALL = 300
_PICKED = (
    "Picking the best of several models flatters its figure, so here a target must lie a little"
    " below the low end of the range."
)
_NEEDS_CHECKER = "This holds only if a reliable checker picks the good attempt."


@dataclass(frozen=True)
class Section:
    heading: str
    sentences: Sequence[Block]
    """What the short version keeps."""
    charts: Sequence[tuple[str, Chart]] = ()
    """Each with its text alternative."""
    details: Sequence[Block] = ()


def recommendation(evidence: Evidence, brief: Brief) -> Recommendation:
    floor, model = evidence.floor, evidence.summary.model
    if evidence.safety:
        estimate = evidence.safety.failure.complement()
        chance = (
            f"the chance of no failure in {count(brief.settings.volume, 'attempt')} (model-based)"
        )
    else:
        estimate = floor.estimate
        chance = f"the chance that {brief.judged_metric.meaning(brief.k)}"
    low = estimate.low
    if evidence.low_as_best is not None:
        low = (
            evidence.low_as_best**brief.settings.volume if evidence.safety else evidence.low_as_best
        )
    for gate in _gates(evidence, brief):
        if gate.verdict == "missed" and gate.failed_tasks:
            return Recommendation("Do not ship", gate.why)
    goals = []
    if brief.settings.target:
        target = f"the target of {exact_percent(brief.settings.target)} for {chance}"
        if evidence.ranking and floor.verdict == "met" and low <= brief.settings.target:
            return maybe_lucky(model, target + tag(floor.basis), len(evidence.ranking.entries))
        goals.append(target_goal(floor, target, low))
    if evidence.regression is not None and evidence.comparison:
        model = evidence.comparison.candidate
        goals.append(baseline_goal(evidence.regression, evidence.comparison.baseline))
    if goals:
        return recommend(model, goals)
    if floor.verdict == "inconclusive" and not floor.waivable:
        return Recommendation("Run more", floor.why, floor.settle)
    chance += tag(floor.basis)
    return without_goal(model, chance, low, estimate.high)


def sections(
    evidence: Evidence, brief: Brief, advised: Recommendation, notes: Sequence[Note]
) -> list[Section]:
    comparison, ranking, summary = evidence.comparison, evidence.ranking, evidence.summary
    opening = _said(
        advised.sentence,
        advised.advice,
        ranking.answer if ranking else None,
        evidence.cost.answer if evidence.cost and brief.about_retries else None,
        broken_sentence(comparison.broken_tasks) if comparison else None,
        *briefly([note for note in notes if note.headline]),
    )
    found = [
        Section("Recommendation", opening),
        _finding(evidence, brief),
        _checks(_gates(evidence, brief)),
        Section("What would change it", _what_would_change(evidence, brief, advised)),
        _ranking(ranking) if ranking else None,
        _comparison(comparison, evidence.cause_changes) if comparison else None,
        _failures(evidence),
        _cost(evidence.cost) if evidence.cost else None,
        Section(
            "Method",
            [" ".join([summary.size, *evidence.floor.remarks, scope_line(summary.scope)])],
            [(summary.answer, summary_charts.run_curves(summary))],
            [summary.answer, *summary.remarks, summary.table(), *summary.costs],
        ),
    ]
    return [section for section in found if section and section.sentences]


def _finding(evidence: Evidence, brief: Brief) -> Section:
    """The two or three numbers that the recommendation rests on."""
    summary, metric, comparison = evidence.summary, brief.judged_metric, evidence.comparison
    point, risk, case = summary.at(brief.judged_k), evidence.risk, evidence.safety
    name = metric.name(point.k).replace("the chance", "The chance")
    said = _said(
        f"{summary.label} fails {case.per_attempt.text()} of attempts."
        if case
        else f"{name} is {point[metric].text()} for {summary.label}.",
        case.answer if case else None,
        f"As graded, {metric.symbol(point.k)} is {point.graded[metric].text()}."
        if point.graded
        else None,
        joined(summary.grader.sentence(), advice(summary.helps_most)) if summary.grader else None,
        _on_shared_tasks(evidence, brief),
        risk.answer if risk else None,
        comparison.sentence(metric) if comparison else None,
        _NEEDS_CHECKER if brief.settings.use == "verify" else None,
    )
    return Section("Finding", said, [(case.answer, curve_charts.safety(case))] if case else [])


def _on_shared_tasks(evidence: Evidence, brief: Brief) -> str | None:
    """Explain a figure that differs because a comparison or a ranking leaves tasks out."""
    metric, tasks = brief.judged_metric, evidence.summary.tasks
    if evidence.comparison:
        shared, point = evidence.comparison.shared_tasks, evidence.comparison.headline.candidate
    elif evidence.ranking:
        shared, point = evidence.ranking.shared_tasks, evidence.ranking.entries[0].point
    else:
        return None
    if shared == tasks:
        return None
    return (
        f"That is over all {tasks:,} of its tasks. On the {count(shared, 'shared task')} that the "
        f"models are compared on, {metric.symbol(point.k)} is {point[metric].text()}."
    )


def _gates(evidence: Evidence, brief: Brief) -> list[Gate]:
    """The gates that the recommendation rests on."""
    has_floor = brief.settings.target or (brief.settings.must_pass and evidence.regression is None)
    gates = [evidence.floor if has_floor else None, evidence.regression]
    return [gate for gate in gates if gate is not None]


def _checks(gates: Sequence[Gate]) -> Section:
    rows = dict.fromkeys(tuple(row) for gate in gates for row in gate.table().rows)
    table = replace(gates[0].table(), rows=list(rows)) if gates else None
    return Section("Checks", _said(table, *(gate.catches for gate in gates[-1:])))


def _what_would_change(evidence: Evidence, brief: Brief, advised: Recommendation) -> list[Block]:
    verdict = {"Ship": "met", "Do not ship": "missed"}.get(advised.action)
    found = (
        tolerance_of(gate.criterion)
        for gate in _gates(evidence, brief)
        if gate.verdict == verdict == gate.criterion.verdict
    )
    tolerances = list(filter(None, found))
    tasks = evidence.tasks
    fix = tasks.findings if tasks.behaviours else tasks.ranking if tasks.ranking.top else None
    return _said(
        *advised.changes,
        _PICKED if evidence.ranking and advised.changes else None,
        reduce(GraderTolerance.with_other, tolerances).sentence if tolerances else None,
        fix.answer if fix and advised.action != "Ship" and not evidence.summary.grader else None,
    )


def _ranking(ranking: Ranking) -> Section:
    by_slice = ranking.by_slice
    return Section(
        "Ranking",
        [by_slice.answer if by_slice else ranking.coverage],
        [(ranking.answer, interval_charts.ranking(ranking))],
        _said(ranking.table(), by_slice.table() if by_slice else None, ranking.method),
    )


def _comparison(result: Comparison, causes: CauseChanges | None) -> Section:
    metric = result.metrics[0]
    changed = causes if causes and causes.changes else None
    return Section(
        f"Against {result.baseline}",
        _said(
            result.side_by_side(),
            joined(*result.verdicts[1:], result.disagreement, *result.grading[:1]),
            changed.answer if changed else None,
            *broken_blocks(result.broken_tasks),
        ),
        [
            (f"Both models' {metric.symbol()}", comparison_charts.both_runs(result, metric)),
            (result.verdicts[0], comparison_charts.difference(result)),
        ],
        [*result.crossings, result.task_changes.answer, f"{result.coverage} {result.method}"],
    )


def _failures(evidence: Evidence) -> Section:
    tasks = evidence.tasks
    causes, found = tasks.ranking, tasks.findings
    heading = "Why it fails" + ", as graded" * evidence.summary.analysis.learns
    if found and found.behaviours:
        calls = (
            f"{name}, as in {cut(masked(f'{call.name}({call.arguments})'), _LONGEST_CALL)}"
            for name, own in evidence.example_calls.items()
            for call in own[:TOP]
        )
        top = _said(tasks.answer, found.table(TOP, examples=False), *calls)
        recorded = causes.table(most=TOP) if causes.top else None
        details = _said(found.coverage, found.within_tasks, recorded, causes.beside_error)
        return Section(heading, top, details=details)
    if not causes.top:
        return Section(heading, [tasks.answer, causes.headline])
    return Section(
        heading,
        [tasks.answer, causes.table(most=TOP), causes.caveat],
        details=_said(causes.beside_error),
    )


def _cost(result: CostFrontier) -> Section:
    chart = result.answer, cost_charts.frontier(result)
    return Section("Cost", [result.answer], [chart], _said(result.omissions, result.method))


def _said(*blocks: Block | None) -> list[Block]:
    return [block for block in blocks if block]
