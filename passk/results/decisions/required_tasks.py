"""A gate's rules for tasks by name: those that must pass, and those that must not block."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase, translate

import numpy as np

from passk.model.run import Run
from passk.results.decisions.rulings import Ruling, capitalised
from passk.results.decisions.unknowns import Ledger
from passk.results.selection import task_label
from passk.stats.arrays import Bools, Ints
from passk.text.masking import MASKED, masked_name
from passk.text.words import count, exact_percent, listed

_NAMED = 8
_REQUIRED = "Required tasks"


@dataclass(frozen=True)
class FailedTask:
    """A task that did not pass enough of its trials."""

    task: str
    task_id: str
    n: int
    c: int


def matching(run: Run, patterns: Sequence[str]) -> Bools:
    """Mark the tasks that a pattern names. A name with brackets, as pytest's, matches itself."""
    if not patterns:
        return np.zeros(len(run.n), bool)
    named = re.compile(
        "|".join(f"{re.escape(masked_name(one))}\\Z|{translate(one)}" for one in patterns)
    )
    # A benchmark's name must be spelled out, or `re*` would match all of "retail".
    qualified = [one for one in patterns if ": " in one]
    return np.array(
        [
            bool(named.match(task))
            or any(fnmatchcase(f"{benchmark}: {task}", p) for p in qualified)
            for benchmark, task in zip(run.task_benchmarks, run.task_ids, strict=True)
        ],
        bool,
    )


def required_tasks_pass(
    ledger: Ledger, patterns: Sequence[str], rate: float
) -> tuple[Ruling, tuple[FailedTask, ...]]:
    """Every task that a pattern matches must pass this share of the trials that it should have."""
    side = ledger.sides[-1]
    matches = {pattern: matching(side.run, [pattern]) & ledger.named for pattern in patterns}
    required = np.any(list(matches.values()), axis=0)
    short, could_be_short = (
        _passes(run) < rate * run.n - 1e-9
        for run in (side.filled(passing=True), side.filled(passing=False))
    )
    best, worst = required & short, required & could_be_short
    enough = "every trial" if rate == 1 else f"at least {exact_percent(rate)} of trials"

    def unjudged(claim: str, advice: str | None = None) -> tuple[Ruling, tuple[()]]:
        ruling = Ruling(_REQUIRED, "unjudged", capitalised(claim), claim, open=advice is None)
        return replace(ruling, advice=lambda: advice or ""), ()

    if failed := _failed(side.run, np.flatnonzero(best)):
        claim = f"{count(len(failed), 'required task')} did not pass {enough}"
        return Ruling(_REQUIRED, "missed", f"{claim}: {_listed(failed)}", claim), failed
    if unmatched := [f'"{pattern}"' for pattern, found in matches.items() if not found.any()]:
        return unjudged(
            f"no task matches {listed(unmatched)}, which must pass", "Check the pattern."
        )
    if worst.any():
        names = listed(
            (task_label(side.run, row) for row in np.flatnonzero(worst).tolist()), _NAMED
        )
        claim = f"fresh, graded trials are missing from {names}, which must pass"
        return unjudged(claim)
    starts = [found[0] for one in patterns if (found := re.match(r"[^*?[]*(?=[*?[])", one))]
    if starts and (unstarted := int((ledger.counted & ~ledger.named).sum())):
        return unjudged(
            f"{count(unstarted, 'task')} never started, and may be among those required"
        )
    if hidden := [
        t for t in side.run.task_ids[could_be_short] if _may_match_if_unmasked(t, starts)
    ]:
        claim = f"a masked name may be among those required: {listed(hidden, _NAMED)}"
        return unjudged(claim, "Name that task in full, as required or as quarantined.")
    claim = f"{count(int(required.sum()), 'required task')} passed {enough}"
    return Ruling(_REQUIRED, "met", claim, claim), ()


def quarantine(run: Run, patterns: Sequence[str]) -> tuple[Ruling, tuple[FailedTask, ...]]:
    """Show how the quarantined tasks did. They never block."""
    aside = matching(run, patterns)
    failed = _failed(run, np.flatnonzero(aside & (run.passes < run.n)))
    detail = f"{count(int(aside.sum()), 'task')} set aside"
    detail += f", of which {len(failed):,} failed: {_listed(failed)}" if failed else ""
    if unmatched := [f'"{p}"' for p in patterns if not matching(run, [p]).any()]:
        detail += f". No task of this run matches {listed(unmatched)}"
    return Ruling("Quarantine", "met", detail, detail), failed


def _may_match_if_unmasked(task: str, starts: Sequence[str]) -> bool:
    """Whether the part of a name that was masked could match a pattern with such a fixed start."""
    shown = MASKED.split(task)[0]
    return shown != task and any(s.startswith(shown) or shown.startswith(s) for s in starts)


def _passes(run: Run) -> Ints:
    """A trial's reference label overrules its grade."""
    return run.passes - run.labels.get("false_passes", 0) + run.labels.get("false_failures", 0)


def _failed(run: Run, rows: Ints) -> tuple[FailedTask, ...]:
    return tuple(
        FailedTask(task_label(run, row), run.task_ids[row], int(run.n[row]), int(_passes(run)[row]))
        for row in rows
    )


def _listed(tasks: Sequence[FailedTask]) -> str:
    return listed((f"{one.task} ({one.c:,} of {one.n:,})" for one in tasks), _NAMED)
