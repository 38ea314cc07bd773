"""The launch memo."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from passk.api import decisions, failures, gating, reliability, summarizing
from passk.api.asking import analysis_of, question
from passk.api.reading import Data, dataset_for
from passk.api.selecting import with_runs
from passk.api.sides import has_sides, sides
from passk.ingest import Dataset
from passk.model.analysis import require_supported
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.settings import Settings
from passk.model.trial import ToolCall
from passk.render.memo.appendix import appendix, ranked
from passk.render.memo.document import Memo
from passk.render.memo.evidence import TOP, USES, Brief, Evidence
from passk.render.memo.first_page import first_page, opening, recommendation
from passk.render.memo.provenance import left_out, provenance, unread_files
from passk.results.conditions import grader_notes
from passk.results.decisions.cost import MOST_TRIES, CostFrontier, with_checker
from passk.results.decisions.gate import Gate
from passk.results.decisions.ranking import Ranking
from passk.results.decisions.recommendation import without_leader
from passk.results.decisions.weak_slices import weak_slices, worse_slices
from passk.results.decisions.wholeness import unusable
from passk.results.estimate import Estimate, chart_ks
from passk.results.failures.cause_changes import cause_changes
from passk.results.failures.task_list import TaskList
from passk.results.selection import model_names, notes_for, one_model
from passk.stats.compare.best_of_many import widened_ends
from passk.stats.counts import ALMOST_ONE, ALMOST_ZERO
from passk.text.words import joined, scope_line


@question
def report(data: "Data | None", settings: Settings) -> Memo:
    """Write a memo that recommends whether to ship, and gives the numbers behind that.

    It is about `model`, or `candidate` against `baseline`, or else the best of all models. By
    default `k` is the least n.

    Args:
        data: Paths, a pandas frame, or what `load` returned. Not needed if both sides are data.

    Returns:
        The memo, with its `recommendation`, `html`, `markdown` and `save(path)`.

    Example:
        >>> memo = passk.report("data/example.csv", k=8, target=0.95)
        >>> memo.recommendation.action
        'Do not ship'
    """
    paired, spans = has_sides(settings), ""
    if not paired:
        no_baseline = "A margin is a drop from a baseline, so name one" + hint("baseline")
        settings = settings.without("margin", "each_task", because=no_baseline)
    if settings.use == "safety":
        settings = settings.without(*{"metric", "at_least"} - settings.by_hand)
    analysis = analysis_of(settings)

    def brief_for(least_n: int) -> Brief:
        k = settings.one_k or max(least_n, analysis.at_least or 1)
        if settings.use == "safety":
            require_supported(analysis.metric(settings.metric, k), use="safety")
        return Brief(replace(settings, k=(k,), by_hand=frozenset()), analysis)

    if paired or data is None:
        found = sides(data, settings)
        run, notes, sources = found.candidate, found.notes, found.datasets
        chosen = {"baseline": found.baseline, "candidate": run}
        brief = brief_for(min(side.counts.min_n for side in chosen.values()))
        evidence = _against_baseline(sources, found.baseline, run, brief)
        judged = with_runs(sources[-1], run)
    else:
        sources = (dataset_for(data, settings),)
        now = summarizing.as_now(sources[0], settings)
        judged, runs = now.data, now.data.runs
        if len(model_names(runs)) > 1:
            brief = brief_for(max(run.counts.min_n for run in runs))
            ranking = decisions.rank(judged, settings=brief.judging)
            if not (ranking.models("best") and any(one.graded.any() for one in runs)):
                return _unranked(sources, judged, ranking, brief)
            run = one_model(runs, ranking.entries[0].model)
            evidence, notes, chosen = _best_of_all(judged, run, ranking, brief), judged.notes, {}
        else:
            run = one_model(runs, None)
            brief = brief_for(run.counts.min_n)
            evidence = _about(with_runs(judged, run), brief)
            notes, chosen = notes_for(judged.notes, run), {"model": run}
        spans = "; ".join(str(span) for one, span in now.spans.items() if one.model == run.model)
    decisions.require_priced_models([one for source in sources for one in source.runs], settings)
    evidence, summary = replace(evidence, cost=_cost(judged, brief)), evidence.summary
    notes = (*grader_notes(run, summary.analysis), *notes, *_unused(settings))
    advised = recommendation(evidence, brief)
    shown = list(chosen.values()) or sources[0].runs
    return Memo(
        title=f"Reliability of {run.label}" + (spans and f" ({spans})"),
        subtitle=joined(f"Use: {USES[settings.use]}.", summary.size, scope_line(summary.scope)),
        recommendation=advised,
        sections=first_page(evidence, brief, advised, notes),
        appendix=appendix(evidence, brief, advised),
        left_out=left_out(sources, shown, evidence.comparison, evidence.ranking),
        unread_files=unread_files(sources),
        notes=notes,
        provenance=provenance(sources, chosen, brief.settings),
    )


def _unranked(sources: Sequence[Dataset], data: Dataset, ranking: Ranking, brief: Brief) -> Memo:
    """The memo on several models of which none can be called the best."""
    advised = without_leader(ranking, data.runs)
    notes = (*ranking.notes, *_unused(brief.settings))
    return Memo(
        title=f"Reliability of {len(model_names(data.runs)):,} models",
        subtitle=f"Use: {USES[brief.settings.use]}.",
        recommendation=advised,
        sections=[opening(advised, notes)],
        appendix=[ranked(ranking)],
        left_out=left_out(sources, data.runs, None, ranking),
        unread_files=unread_files(sources),
        notes=notes,
        provenance=provenance(sources, {}, brief.settings),
    )


def _about(one: Dataset, brief: Brief) -> Evidence:
    """The results on a dataset's only run."""
    (run,), settings, judging = one.runs, brief.of_runs, brief.judging
    is_safety, floor = settings.use == "safety", settings.target or ALMOST_ZERO
    if is_safety and settings.target:
        floor = min(settings.target ** (1 / settings.volume), ALMOST_ONE)
    ks, untargeted = chart_ks(run.counts.min_n, brief.k), settings.without("target")
    listing = replace(judging, limit=TOP)
    if brief.judged_metric.key == "pass_at_k":  # Gains are in pass^k, which overrates flaky tasks.
        listing = replace(listing, k=(1,), at_least=None, kind="never")
    tasks = failures.with_behaviours(one, listing)
    gate = gating.gate(one, settings=judging, floor=floor)
    sliced = settings.target and not unusable(run, run.label, gate.criterion.analysis)
    return Evidence(
        summary=replace(summarizing.summary(one, settings=settings, k=ks).runs[0], k=brief.k),
        floor=gate,
        slices=weak_slices(run, gate.criterion, settings.quarantine) if sliced else None,
        safety=reliability.safety(one, settings=untargeted) if is_safety else None,
        tasks=tasks,
        checked=_checked(gate, brief),
        example_calls=_example_calls(one, tasks) if settings.show_arguments else {},
    )


def _checked(gate: Gate, brief: Brief) -> Estimate | None:
    rate, tries = brief.settings.checker_false_pass, min(brief.k, MOST_TRIES)
    if brief.settings.use != "verify" or not rate or brief.judged_metric.key != "pass_at_k":
        return None
    return with_checker(gate.criterion.runs[-1].sample, tries, rate, gate.criterion.analysis)[-1]


def _example_calls(data: Dataset, tasks: TaskList) -> dict[str, list[ToolCall]]:
    top = tasks.behaviours[:TOP]
    details = data.details([one.example.failure for one in top])
    return {
        one.behaviour: [call for call in detail.calls if call.name == one.tool]
        for one, detail in zip(top, details, strict=True)
    }


def _against_baseline(
    sources: Sequence[Dataset], baseline: Run, candidate: Run, brief: Brief
) -> Evidence:
    before, after = with_runs(sources[0], baseline), with_runs(sources[-1], candidate)
    settings = replace(brief.judging, baseline=before, candidate=after)
    ks = chart_ks(min(baseline.counts.min_n, candidate.counts.min_n), brief.k)
    gate = gating.gate(settings=settings)
    return replace(
        _about(after, brief),
        regression=gate,
        worse_slices=worse_slices((baseline, candidate), gate.criterion, settings.quarantine),
        comparison=decisions.compare(settings=settings, k=ks, at=brief.judged_k),
        cause_changes=cause_changes(baseline, candidate, brief.analysis),
    )


def _best_of_all(data: Dataset, best: Run, ranking: Ranking, brief: Brief) -> Evidence:
    low, _ = widened_ends(
        best.counts, ranking.k, ranking.ranked_by, ranking.scope, len(ranking.entries)
    )
    return replace(_about(with_runs(data, best), brief), ranking=ranking, low_as_best=low)


def _cost(data: Dataset, brief: Brief) -> CostFrontier | None:
    """Retries need a checker, so only a memo on verified work has them."""
    if brief.settings.use == "verify":
        with suppress(PasskError):  # No cost may be known.
            return decisions.cost(data, settings=brief.of_runs, k=min(brief.k, MOST_TRIES))
    return None


def _unused(settings: Settings) -> list[Note]:
    """Say so if the options for retries were given, and count for nothing."""
    if settings.use == "verify" or not (settings.prices or settings.checker_false_pass):
        return []
    start = "Prices and the checker's errors are not used. They are for retries, and "
    return [Note("retries", start + "retries need a checker" + hint("use", value="verify"))]
