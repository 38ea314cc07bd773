"""May this run be released?"""

from dataclasses import replace

from passk.api.asking import analysis_of, question
from passk.api.history import history_baseline, read_history
from passk.api.reading import Data, dataset_for
from passk.api.sides import has_sides, sides
from passk.api.summarizing import with_grader_notes
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.settings import Settings
from passk.results.decisions import gate as checklist
from passk.results.decisions.gate import Gate, GateRules
from passk.results.decisions.unknowns import Plan
from passk.results.selection import notes_for, one_model
from passk.text.words import joined

_WAYS = (
    "A gate takes one of these: results with a floor (--min) or required tasks (--must-pass);"
    " results with --history; or --baseline and --candidate. Only the last two take --margin and"
    " --each-task."
)


@question
def gate(data: "Data | None", settings: Settings) -> Gate:
    """Decide whether a run is above a floor, or at most a margin below its baseline.

    Args:
        data: Paths, a pandas frame, or what `load` returned. Not needed if both sides are data.

    Returns:
        The verdict and its `checks`. It is true only if the gate is met.

    Example:
        >>> assert passk.gate("data/example.csv", model="polarised (simulated)", k=4, floor=0.2)
    """
    settings = _whole_question(settings, has_data=data is not None)
    k, past = settings.needed_k(), None
    plan = Plan(shared_only=settings.shared_only, trials=settings.planned_trials)
    if has_sides(settings) or data is None:
        found = sides(data, settings)
        runs, notes, sources = [found.baseline, found.candidate], found.notes, found.datasets
    else:
        loaded = dataset_for(data, settings)
        runs, sources = [one_model(loaded.runs, settings.model)], (loaded,)
        notes = notes_for(loaded.notes, *runs)
        if settings.history is not None:
            held = read_history(settings.history, loaded)
            past = history_baseline(
                held,
                loaded,
                settings.model,
                k=k,
                accepted=settings.accepted,
                quarantine=settings.quarantine,
            )
            new, replayed = loaded.after(runs[0], held, past.run)
            runs, notes = [past.run, new], (*replayed, *notes, *past.notes)
            plan = replace(plan, nightly=past.nightly, usual_errors=past.usual_errors)
    analysis = analysis_of(settings, runs, *sources, *([past.run] if past else ()))
    judged = analysis.metric(settings.metric, k)
    rules = GateRules(
        plan=plan,
        looks=settings.looks,
        each_task=settings.each_task,
        must_pass=settings.must_pass,
        must_pass_rate=settings.must_pass_rate or 1,
        quarantine=settings.quarantine,
    )
    line = settings.floor if len(runs) == 1 else 0.0 - (settings.margin or 0)
    result = checklist.gate(runs, k, line, metric=judged, analysis=analysis, rules=rules)
    if past and not (result or result.waivable):
        result = replace(result, settle=joined(result.settle, past.advice))
    return replace(result, notes=with_grader_notes(notes, runs, analysis))


def _whole_question(settings: Settings, *, has_data: bool) -> Settings:
    """Refuse a gate with nothing to judge by, or with two things. Drop what cannot apply."""
    paired, nightly = has_sides(settings), settings.history is not None
    ways = paired + nightly + (settings.floor is not None)
    if ways > 1 or not (ways or settings.must_pass) or not (has_data or paired):
        raise PasskError(_WAYS)
    if not (paired or nightly):
        settings = settings.without("margin", "each_task", because=_WAYS)
    if not nightly:
        only = "A snapshot can be accepted (--accepted) only in a history (--history)."
        settings = settings.without("accepted", because=only)
    if not settings.must_pass:
        which = "Name the tasks" + hint("must_pass", end=" that the rate")
        which += hint("must_pass_rate", end=" is for.")
        settings = settings.without("must_pass_rate", because=which)
    return settings
