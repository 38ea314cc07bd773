"""Which run is better, and what does it cost?"""

from collections.abc import Sequence
from dataclasses import replace

from passk.api.asking import analysis_of, question
from passk.api.reading import Data, dataset_for
from passk.api.sides import Sides, sides
from passk.api.summarizing import with_grader_notes
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.decisions import comparison, ranking
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.cost import CostFrontier, cost_frontier
from passk.results.decisions.lineup import line_up
from passk.results.decisions.pairing import pair
from passk.results.decisions.ranking import Ranking
from passk.results.decisions.slice_leaders import slice_leaders
from passk.results.decisions.task_changes import TaskChanges, task_changes
from passk.results.estimate import Estimate, estimates
from passk.results.selection import runs_of
from passk.stats.metrics import Metric


@question
def compare(data: "Data | None", settings: Settings) -> Comparison:
    """Compare a candidate with a baseline on the tasks that both ran.

    A side is a model's name in `data`, or data of its own. The curve has each `k`, by default 1 to
    the median n. The verdict is at the largest, by default the least n.

    Args:
        data: Paths, a pandas frame, or what `load` returned. Not needed if both sides are data.

    Returns:
        Candidate minus baseline at each k, the verdicts, and the tasks that broke.

    Example:
        >>> result = passk.compare(
        ...     "data/example.csv",
        ...     baseline="moderate spread (simulated)",
        ...     candidate="polarised (simulated)",
        ...     k=8,
        ... )
        >>> result.headline.pass_hat_k.verdict
        'better'
    """
    found = sides(data, settings)
    analysis = found.analysis(settings)
    pairing, ks = pair(found.baseline, found.candidate), list(settings.k) or None
    at = settings.at or (max(ks) if ks else max(pairing.pairs.min_n, analysis.at_least or 1))
    leading = analysis.metric(settings.metric, at)
    result = comparison.compare(pairing, ks, k=at, metric=leading, analysis=analysis)
    runs = found.baseline, found.candidate
    return replace(result, notes=with_grader_notes(found.notes, runs, analysis))


def shared_curves(
    found: Sides, settings: Settings, ks: Sequence[int], metric: Metric
) -> list[dict[int, Estimate]]:
    """Each side's own curve on the shared tasks, as in `compare`, without testing every k."""
    ks, scope = [k for k in ks if metric.defined_at(k)], found.analysis(settings).scope
    samples = pair(found.baseline, found.candidate).samples
    return [dict(zip(ks, estimates(one, ks, metric, scope), strict=True)) for one in samples]


@question
def changed_tasks(data: "Data | None", settings: Settings) -> TaskChanges:
    """List every shared task whose pass rate changed. `compare` lists only the clearest hundred.

    Args:
        data: Paths, a pandas frame, or what `load` returned. Not needed if both sides are data.

    Returns:
        The tasks that got `worse` and `better`, the clearest first.

    Example:
        >>> from passk.api.decisions import changed_tasks
        >>> changes = changed_tasks(
        ...     "data/example.csv",
        ...     baseline="moderate spread (simulated)",
        ...     candidate="polarised (simulated)",
        ... )
        >>> changes.worse[0].change < 0
        True
    """
    found = sides(data, settings)
    result = task_changes(pair(found.baseline, found.candidate), most=None)
    return replace(result, notes=found.notes)


@question
def rank(data: Data, settings: Settings) -> Ranking:
    """Rank the models on their shared tasks, and say which cannot be told apart from the best.

    It also gives the leader for each value of the column `by`. That is by default the first with
    a few values, and False leaves it out.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        The models from best to worst, each with its standing and any logged cost.

    Example:
        >>> passk.rank("data/example.csv", k=8).entries[0].model
        'polarised (simulated)'
    """
    k, loaded = settings.needed_k(), dataset_for(data, settings)
    lineup = line_up(loaded.runs)
    analysis = analysis_of(settings, lineup.runs, loaded)
    ranked_by = analysis.metric(settings.metric, k)
    result = ranking.rank(lineup, k, metric=ranked_by, analysis=analysis)
    column = next(iter(result.slice_columns), None) if settings.by is None else settings.by
    by_slice = slice_leaders(lineup, column, k, ranked_by, analysis.scope) if column else None
    notes = with_grader_notes(loaded.notes, lineup.runs, analysis)
    return replace(result, by_slice=by_slice, notes=notes)


@question
def cost(data: Data, settings: Settings) -> CostFrontier:
    """Set each model's chance of success against its spend, when tries stop at the first pass.

    `k` is the most tries, by default the median n up to 8. `prices` are by model.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        An option for each model and number of tries, with those on the frontier marked.

    Example:
        >>> result = passk.cost("data/example.csv", k=2, prices={"polarised (simulated)": 0.5})
        >>> round(result.options[0].spend, 2)
        0.5
    """
    loaded = dataset_for(data, settings)
    require_priced_models(loaded.runs, settings)
    lineup = line_up(loaded.runs)
    analysis = analysis_of(settings, lineup.runs, loaded)
    result = cost_frontier(
        lineup,
        settings.one_k,
        prices=dict(settings.prices),
        checker_false_pass=settings.checker_false_pass,
        analysis=analysis,
    )
    return replace(result, notes=with_grader_notes(loaded.notes, loaded.runs, analysis))


def require_priced_models(runs: Sequence[Run], settings: Settings) -> None:
    """A price given by hand must name a model. A file may price others too."""
    for name, _ in settings.prices if "prices" in settings.by_hand else ():
        runs_of(runs, name)
