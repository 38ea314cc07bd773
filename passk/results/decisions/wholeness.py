"""A gate's first check: is the run whole, and if not, what is unknown?"""

from collections.abc import Iterator, Sequence

import numpy as np

from passk.model.analysis import Analysis
from passk.model.declared import hint
from passk.model.run import Run
from passk.results.conditions import misfit
from passk.results.decisions.rulings import Ruling, capitalised
from passk.results.decisions.unknowns import Ledger, Side
from passk.results.selection import task_label
from passk.stats.arrays import Bools, Ints
from passk.text.words import count, joined, listed

WHOLE = "The run is whole"
_KINDS = {
    "missing": "missing",
    "errored": "errored",
    "cached": "cached",
    "stray": "in a batch far out of line with the rest",
}
_REMEDIES = {
    "missing": "Run what is missing. If it was left out on purpose, give the trials that each task"
    " should have" + hint("trials", end=", or judge only the tasks that ran") + hint("shared_only"),
    "errored": "Run the errored trials again.",
    "cached": "Run again with the cache off.",
    "stray": "Run the batches that are out of line again.",
    "changed": "Run both sides on the same version, or leave those tasks out" + hint("shared_only"),
}


def unusable(run: Run, label: str, analysis: Analysis) -> Ruling | None:
    """Why no verdict at all can rest on this run, if none can."""

    def because(claim: str, advice: str, detail: str = "") -> Ruling:
        detail = capitalised(claim) + detail
        return Ruling(WHOLE, "unjudged", detail, claim, advice=lambda: advice)

    if not run.graded.any():
        return because(f"every trial of {label} errored", "Run it again.")
    if run.disagreeing_sources:
        return because(
            f"the files pooled as {label} disagree by more than chance, so they are not one run",
            "Judge one of them, or set one against the other as baseline and candidate.",
            f": {listed(run.disagreeing_sources)}",
        )
    if misfit(run, analysis):
        claim = f"the grader's error rates cannot fit the results of {label}"
        return because(
            claim,
            "Check the labels."
            if analysis.learns
            else "Measure the rates again, or leave them out.",
        )
    return None


def wholeness(ledger: Ledger, labels: Sequence[str], *, matters: bool) -> Ruling:
    """Account for the trials. `matters` says whether the unknown ones leave a check unjudged."""
    sides, counted = dict(zip(labels, ledger.sides, strict=True)), ledger.counted
    said = [gap for label in reversed(labels) for gap in _gaps(sides[label], label, counted)]
    run = ledger.sides[-1].run
    for column, tasks in ledger.changed.items():
        names = listed(task_label(run, row) for row in np.flatnonzero(tasks).tolist())
        said.append(f"The {column} changed for {names}")
    if said:
        said.append("That leaves a check open" if matters else "Every check allows for that")
    else:
        trials = count(int(run.n[counted].sum()), "trial")
        said = [f"{count(int(counted.sum()), 'task')} and {trials}, all graded, none cached"]
    if left_out := int((~counted).sum()):
        said.append(f"Left out, with nothing to set them against: {count(left_out, 'task')}")
    kinds = [k for k in _REMEDIES if any(_of_kind(s, k)[counted].any() for s in ledger.sides)]
    claim = "trials that are not fresh and graded could change the verdict"
    if ledger.mostly_unknown:
        claim = f"at most half of the trials of {labels[-1]} are fresh and graded"
    return Ruling(
        WHOLE,
        "unjudged" if matters else "met",
        ". ".join(said),
        claim if matters else "",
        advice=lambda: joined(*(_REMEDIES[kind] for kind in kinds)),
    )


def _of_kind(side: Side, kind: str) -> Ints:
    """Errors that count as failures are told too, though only some are unknown."""
    failing = kind == "errored" and side.run.error_rule == "fail"
    return side.run.errors if failing else side.unknown[kind]


def _gaps(side: Side, label: str, counted: Bools) -> Iterator[str]:
    run = side.run
    absent = counted & (run.graded + run.errors == 0)
    if absent.any():
        gone = sorted(set(run.task_benchmarks[absent]) - {"", *run.task_benchmarks[~absent]})
        whole = f", among them all of {listed(gone)}" if gone else ""
        tasks = count(int(counted.sum()), "task")
        yield f"Of {tasks}, {label} has no trial of {absent.sum():,}{whole}"
    ran = counted & ~absent
    found = {words: _of_kind(side, kind)[ran] for kind, words in _KINDS.items()}
    if parts := [f"{own.sum():,} {words}" for words, own in found.items() if own.any()]:
        trials = count(int(side.trials[ran].sum()), "trial")
        tasks = count(int(np.any(list(found.values()), axis=0).sum()), "task")
        yield f"Of {trials}, {label} has {listed(parts)}, in {tasks}"
