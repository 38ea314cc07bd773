"""The memo's first page: all that whoever signs the launch needs, and no more."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from passk.model.notes import Note, briefly
from passk.model.run import NO_CAUSE
from passk.render.memo.evidence import TOP, Brief, Evidence
from passk.render.memo.section import Part, Section, said
from passk.results.decisions.pairing import can_judge
from passk.results.decisions.ranking import Ranking
from passk.results.decisions.recommendation import (
    Recommendation,
    baseline_goal,
    maybe_lucky,
    recommend,
    target_goal,
    without_goal,
)
from passk.results.decisions.targets import judge
from passk.results.decisions.task_changes import broken_sentence
from passk.results.decisions.weak_slices import WeakSlice
from passk.results.estimate import Estimate
from passk.text.masking import cut
from passk.text.words import (
    count,
    exact_percent,
    in_points,
    joined,
    listed,
    points,
    quoted,
    tag,
    times,
)

_LONGEST_NAME, _MOST_NOTES = 80, 2
_RERUN = "Errored trials decide this. If they are not the agent's fault, run them again."


def recommendation(evidence: Evidence, brief: Brief) -> Recommendation:
    advised = _verdict(evidence, brief)
    if (
        evidence.checked
        and advised.action != "Do not ship"
        and evidence.floor.checks[0].status == "ok"
    ):
        advised = _with_checker(advised, evidence.checked, evidence.summary.model, brief)
    if advised.action == "Do not ship" and _errors_decide(evidence):
        advised = replace(advised, advice=_RERUN)
    slices = (*_slices(evidence), *_reversals(evidence))
    return replace(advised, reason=_rounded(advised.reason, evidence), slices=slices)


def _with_checker(
    advised: Recommendation, found: Estimate, model: str, brief: Brief
) -> Recommendation:
    """A gate on pass@k takes the checker to be perfect. One that errs must meet the target too."""
    rate, target = exact_percent(brief.settings.checker_false_pass), brief.settings.target
    chance = f"the chance of a right answer{tag(found.basis)}"
    chance += f", with a checker that accepts {rate} of wrong ones"
    if advised.action == "Set a target":
        return without_goal(model, chance, found.low, found.high)
    if not target or (verdict := judge(found, target)) == "met":
        return advised
    goal = f"the target of {exact_percent(target)} for {chance}"
    if verdict == "missed":
        return Recommendation("Do not ship", f"{model} misses {goal}.")
    reason = f"The results do not yet show whether {model} meets {goal}."
    return Recommendation("Run more", reason, "Run more tasks, or use a better checker.")


def _errors_decide(evidence: Evidence) -> bool:
    """Whether the target is missed only because errored trials count as failures."""
    own = evidence.floor.criterion
    graded = replace(own.runs[-1], error_rule="exclude")
    if own.verdict != "missed" or not (
        graded.errors.any() and can_judge(graded, np.flatnonzero(graded.kept))
    ):
        return False
    return own.on([graded]).verdict != "missed"


def _reversals(evidence: Evidence) -> list[str]:
    """The slices on which the baseline, or another model, is shown to do better."""
    by_slice = evidence.ranking.by_slice if evidence.ranking else None
    if by_slice and any(one.beats_overall_leader for one in by_slice.slices):
        return [by_slice.answer]
    named = ((cut(f"{c} = {v}", _LONGEST_NAME), one) for c, v, one in evidence.worse_slices[:TOP])
    return [f"On the slice {name}, it is {one.shown('than the baseline')}." for name, one in named]


def first_page(
    evidence: Evidence, brief: Brief, advised: Recommendation, notes: Sequence[Note]
) -> list[Section]:
    comparison, ranking = evidence.comparison, evidence.ranking
    learns = evidence.summary.analysis.learns
    beside = said(
        joined(ranking.answer, _tie(ranking)) if ranking else None,
        evidence.cost.answer if evidence.cost else None,
        broken_sentence(comparison.broken_tasks) if comparison else None,
    )
    if ranking:  # Warnings about the other models can wait for the appendix.
        notes = [one for one in notes if evidence.summary.model in one.models or not one.models]
    found = [
        opening(advised, notes, *beside),
        Section("What it means", _meaning(evidence, brief)),
        _checks(evidence, brief),
        Section("What to fix first" + ", as graded" * learns, _fixes(evidence)),
    ]
    return [section for section in found if section.sentences]


def opening(advised: Recommendation, notes: Sequence[Note], *beside: Part) -> Section:
    cautions = briefly([note for note in notes if note.headline or note.code == "unused_weights"])
    if rest := len(cautions[_MOST_NOTES:]):
        cautions[_MOST_NOTES:] = [f"The appendix has {count(rest, 'more warning')} on the data."]
    first = said(advised.sentence, advised.advice, advised.slices)
    return Section("Recommendation", [*first, *beside, *cautions])


def _verdict(evidence: Evidence, brief: Brief) -> Recommendation:
    floor, model = evidence.floor, evidence.summary.model
    if evidence.safety:
        estimate = evidence.safety.failure.complement()
        chance = (
            f"the chance of no failure in {count(brief.settings.volume, 'attempt')} (model-based)"
        )
    else:
        estimate = floor.estimate
        meaning = brief.judged_metric.meaning(brief.k) if brief.k > 1 else "one attempt succeeds"
        chance = f"the chance that {meaning}"
    low = estimate.low
    if evidence.low_as_best is not None:
        low = (
            evidence.low_as_best**brief.settings.volume if evidence.safety else evidence.low_as_best
        )
    for gate in evidence.gates(brief.settings):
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


def _slices(evidence: Evidence) -> tuple[str, ...]:
    if not (found := evidence.slices):
        return ()

    def sentence(one: WeakSlice) -> str:
        name = cut(f"{one.column} = {one.value}", _LONGEST_NAME)
        figure = f"is {'at ' * (not one.estimate.is_bound)}{one.estimate.text()}"
        if evidence.safety:
            figure = f"fails {one.estimate.complement().text()} of attempts"
        start = f"The slice {name} ({count(one.tasks, 'task')}) {figure}"
        if one.shown:
            return f"{start}, and is shown to miss the target."
        among = f" among {found.looked_at:,} slices" * (one.estimate.high < floor)
        return f"{start}: estimated to miss the target, though chance could explain it{among}."

    floor, rest = evidence.floor.criterion.floor, found.below[TOP:]
    lines = list(map(sentence, found.below[:TOP]))
    if rest:
        shown = f", {n:,} shown to miss" if (n := sum(one.shown for one in rest)) else ""
        lines.append(f"The appendix has {count(len(rest), 'more slice')} below the target{shown}.")
    if found.unknown:
        lines.append(f"There is too little data to judge {count(found.unknown, 'slice')}.")
    return tuple(lines)


def _tie(ranking: Ranking) -> str | None:
    first, *tied = ranking.models("best")
    return f"This memo is about {first} only because it is listed first." if tied else None


def _meaning(evidence: Evidence, brief: Brief) -> list[Part]:
    """The figure that is judged, in the words of its use."""
    summary, metric, comparison = evidence.summary, brief.judged_metric, evidence.comparison
    point, case = summary.at(brief.judged_k), evidence.safety
    k, figure, symbol = point.k, point[metric], metric.symbol(point.k)
    needed, verify = int(metric.needed(np.asarray(k))), brief.settings.use == "verify"
    often = "" if k == 1 else " every time" if needed == k else f" at least {times(needed)}"
    who = f"For a customer who asks for the same thing {times(k)} a month"
    if verify:
        who = f"If each task is tried up to {times(k)}"
    main = f"{who}, the chance that it works{often} ({symbol}) is {figure.text()}"
    if case:
        main = f"{summary.label} fails {case.per_attempt.text()} of attempts"
    graded = None
    if point.graded:
        main += ", corrected for the grader" * bool(summary.grader)
        own = point.graded[metric]
        graded = f"it fails {own.complement().text()}" if case else f"{symbol} is {own.text()}"
    return said(
        joined(f"{main}.", graded and f"As graded, {graded}."),
        f"The chance of at least one failure in {count(case.volume, 'attempt')} is"
        f" {case.failure.text()}."
        if case
        else None,
        f"The target allows {exact_percent(_allowed(evidence))} of attempts to fail."
        if case and brief.settings.target
        else None,
        summary.conditions[-1] if point.graded else None,  # The grader's rates come last.
        joined(
            "This needs a checker that always picks the good attempt.",
            f"With yours, it is {evidence.checked.text()}." if evidence.checked else None,
        )
        if verify and k > 1
        else None,
        _on_shared_tasks(evidence, brief),
        comparison.sentence(metric) if comparison else None,
    )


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


def _allowed(evidence: Evidence) -> float:
    """The share of attempts that may fail under a safety rule's target, to three digits."""
    return float(f"{1 - evidence.floor.criterion.floor:.3g}")


def _rounded(text: str, evidence: Evidence) -> str:
    """A gate gives its floor with every digit, but nobody typed that of a safety rule."""
    if not evidence.safety:
        return text
    exact, short = map(exact_percent, (evidence.floor.criterion.floor, 1 - _allowed(evidence)))
    return re.sub(rf"(floor (?:is|of)) {re.escape(exact)}", rf"\1 {short}", text)


def _checks(evidence: Evidence, brief: Brief) -> Section:
    """A check that holds in both gates is listed once, as the baseline's gate words it."""
    gates = evidence.gates(brief.settings)
    rows = {
        check.name if check.status == "ok" else check: [_rounded(cell, evidence) for cell in row]
        for gate in gates
        for check, row in zip(gate.checks, gate.table().rows, strict=True)
    }
    return Section("Checks", [replace(g.table(), rows=list(rows.values())) for g in gates[:1]])


def _fixes(evidence: Evidence) -> list[Part]:
    """What the agent does wrong, or else the recorded causes, or else the tasks to look at."""
    tasks, causes = evidence.tasks, evidence.tasks.ranking
    if not causes.causes:
        return []

    def sentence(name: str, failures: int, gain: float | None) -> str:
        start = f"{name.rstrip('.')}: {failures:,} of {count(causes.failures, 'failure')}"
        if not gain:
            return f"{start}."
        most = in_points(points(gain, signed=False, whole=True))
        symbol = causes.metric.symbol(causes.k) + tag(causes.basis)
        return f"{start}; a fix would add at most {most} to {symbol}."

    found = [(one.behaviour, one.failures, one.gain) for one in tasks.behaviours]
    found = (found or [(one.cause, one.trials, one.gain) for one in causes.recorded])[:TOP]
    bare = 0 if tasks.behaviours else sum(c.trials for c in causes.causes if c.cause == NO_CAUSE)
    names = [quoted(one.task) for one in tasks.tasks if one.kind != "always"]
    untold = joined(
        f"No cause is recorded for {count(bare, 'failure')}.",
        f"Start with the task{'s' * (len(names) > 1)} {listed(names)}." if names else None,
    )
    listing = tuple(sentence(*one) for one in found)
    return said(tasks.answer, listing, untold if 2 * bare > causes.failures else None)
