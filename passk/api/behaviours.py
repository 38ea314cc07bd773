"""What does the agent do when it fails? These read the transcripts, which loading does not."""

import weakref
from dataclasses import replace

from passk.api.asking import analysis_of, question
from passk.api.reading import Data, one_run
from passk.api.sides import sides
from passk.api.summarizing import notes_of
from passk.ingest import Dataset
from passk.ingest.parsing import Progress
from passk.ingest.transcripts import each_trial, transcript_bytes
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.failures import behaviours as analysis
from passk.results.failures.behaviours import Behaviours, rank_behaviours
from passk.results.failures.cause_changes import CauseChanges
from passk.results.failures.causes import ranked_at
from passk.results.failures.run_calls import NO_CALLS, RunCalls, collect
from passk.results.failures.task_list import default_k

READ_AT_ONCE = 20 * 1024**2
"""Transcripts up to this size are read wherever their behaviours would help."""
_read: weakref.WeakKeyDictionary[Run, RunCalls] = weakref.WeakKeyDictionary()


@question
def behaviours(data: Data, settings: Settings, *, progress: Progress | None = None) -> Behaviours:
    """Find the tool calls that failing trials skip, add or get wrong, and passing ones do not.

    Args:
        data: Paths, a pandas frame, or what `load` returned.
        progress: Is told the fraction of the transcripts that is read, and a label.

    Returns:
        The `behaviours`, from the largest gain down, and in `signals` whether length, loops and
        tool errors go with failure within tasks.

    Example:
        >>> found = passk.behaviours("data/support", model="support-v1 (simulated)")
        >>> found.behaviours[0].behaviour
        'Skips verify_customer'
    """
    loaded, run = one_run(data, settings)
    k, asked = ranked_at(run, settings.one_k or default_k(run), analysis_of(settings))
    result = rank_behaviours(run, calls_of(loaded, run, progress), k, asked)
    return replace(result, notes=notes_of(loaded, analysis_of(settings), run))


@question
def behaviour_changes(
    data: "Data | None", settings: Settings, *, progress: Progress | None = None
) -> CauseChanges:
    """Say which behaviours grew or shrank between two models, on their shared tasks.

    Args:
        data: Paths, a pandas frame, or what `load` returned.
        progress: Is told the fraction of a side's transcripts that is read, and a label.

    Returns:
        The `changes`, as `cause_changes` gives them, with a behaviour as each `cause`.

    Example:
        >>> old, new = "support-v1 (simulated)", "support-v2 (simulated)"
        >>> passk.behaviour_changes("data/support", baseline=old, candidate=new).changes[0].cause
        'Skips verify_customer'
    """
    found = sides(data, settings)
    before = calls_of(found.datasets[0], found.baseline, progress)
    after = calls_of(found.datasets[-1], found.candidate, progress)
    runs = found.baseline, found.candidate
    result = analysis.behaviour_changes(runs, (before, after), analysis_of(settings))
    return replace(result, notes=found.notes)


def unread_bytes(data: Dataset, run: Run) -> int:
    """How much must still be read to find the run's behaviours."""
    return 0 if run in _read else transcript_bytes(data, run)


def calls_of(data: Dataset, run: Run, progress: Progress | None = None) -> RunCalls:
    if run not in _read:
        calls = collect(each_trial(data, run, progress)) if unread_bytes(data, run) else NO_CALLS
        # A stretch of a history is only some of its files' trials, and does not say which.
        fits = all(len(own) <= run.graded[row] for row, own in calls.trials.items())
        _read[run] = calls if fits else NO_CALLS
    return _read[run]
