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
from passk.model.run import Run
from passk.model.settings import Settings
from passk.model.trial import ToolCall
from passk.render.memo.document import Memo
from passk.render.memo.evidence import TOP, USES, Brief, Evidence
from passk.render.memo.findings import recommendation, sections
from passk.render.memo.provenance import left_out, provenance, unread_files
from passk.results.conditions import grader_notes
from passk.results.decisions.cost import MOST_TRIES, CostFrontier
from passk.results.estimate import chart_ks
from passk.results.failures.cause_changes import cause_changes
from passk.results.failures.task_list import TaskList
from passk.results.selection import model_names, notes_for, one_model
from passk.stats.compare.best_of_many import widened_ends
from passk.stats.counts import ALMOST_ONE, ALMOST_ZERO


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
    else:
        loaded = dataset_for(data, settings)
        sources = (loaded,)
        decisions.require_priced_models(loaded.runs, settings)
        now = summarizing.as_now(loaded, settings)
        runs = now.data.runs
        if ranked := len(model_names(runs)) > 1:
            brief = brief_for(max(run.counts.min_n for run in runs))
            evidence = _best_of_all(now.data, brief)
            run = one_model(runs, evidence.summary.model)
        else:
            run = one_model(runs, None)
            brief = brief_for(run.counts.min_n)
            evidence = _about(with_runs(now.data, run), brief)
        notes = now.data.notes if ranked else notes_for(now.data.notes, run)
        chosen = {} if ranked else {"model": run}
        spans = "; ".join(str(span) for one, span in now.spans.items() if one.model == run.model)
        evidence = replace(evidence, cost=_cost(loaded, brief, ranked=ranked))
    notes = (*grader_notes(run, evidence.summary.analysis), *notes)
    advised = recommendation(evidence, brief)
    return Memo(
        title=f"Reliability of {run.label}" + (spans and f" ({spans})"),
        use=USES[settings.use],
        recommendation=advised,
        sections=sections(evidence, brief, advised, notes),
        left_out=left_out(sources, list(chosen.values()) or sources[0].runs, evidence),
        unread_files=unread_files(sources),
        notes=notes,
        provenance=provenance(sources, chosen, brief.settings),
    )


def _about(one: Dataset, brief: Brief) -> Evidence:
    """The results on a dataset's only run."""
    (run,), settings, judging = one.runs, brief.of_runs, brief.judging
    is_safety, floor = settings.use == "safety", settings.target or ALMOST_ZERO
    if is_safety and settings.target:
        floor = min(settings.target ** (1 / settings.volume), ALMOST_ONE)
    monthly = brief.judged_metric.key == "pass_hat_k" and not is_safety
    ks, untargeted = chart_ks(run.counts.min_n, brief.k), settings.without("target")
    tasks = failures.with_behaviours(one, replace(judging, limit=0))
    return Evidence(
        summary=replace(summarizing.summary(one, settings=settings, k=ks).runs[0], k=brief.k),
        floor=gating.gate(one, settings=judging, floor=floor),
        risk=reliability.users(one, settings=untargeted).runs[0] if monthly else None,
        safety=reliability.safety(one, settings=untargeted) if is_safety else None,
        tasks=tasks,
        example_calls=_example_calls(one, tasks) if settings.show_arguments else {},
    )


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
    return replace(
        _about(after, brief),
        regression=gating.gate(settings=settings),
        comparison=decisions.compare(settings=settings, k=ks, at=brief.judged_k),
        cause_changes=cause_changes(baseline, candidate, brief.analysis),
    )


def _best_of_all(data: Dataset, brief: Brief) -> Evidence:
    ranking = decisions.rank(data, settings=brief.judging)
    best = one_model(data.runs, ranking.entries[0].model)
    low, _ = widened_ends(
        best.counts, ranking.k, ranking.ranked_by, ranking.scope, len(ranking.entries)
    )
    return replace(_about(with_runs(data, best), brief), ranking=ranking, low_as_best=low)


def _cost(data: Dataset, brief: Brief, *, ranked: bool) -> CostFrontier | None:
    """The models' costs, where the memo ranks them or is about retries."""
    settings = brief.of_runs
    priced = {run.model for run in data.runs if run.cost is not None}
    priced |= dict(settings.prices).keys() & set(model_names(data.runs))
    if len(priced) < (1 if brief.about_retries else 2) or not (ranked or brief.about_retries):
        return None
    with suppress(PasskError):  # The models may share too few tasks.
        return decisions.cost(data, settings=settings, k=min(brief.k, MOST_TRIES))
    return None
