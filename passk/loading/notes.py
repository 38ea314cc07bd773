"""The notes on a load. Each is one sentence, and many runs share one note."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from passk.loading.ledger import Ledger, Part
from passk.records import Note, Run
from passk.stats.counts import Ints
from passk.wording import counted, listed

Pooled = Mapping[Run, Sequence[Part]]
MOST_NOTES = 3
"""With more runs than this to speak of, one note speaks of the worst."""
NOTABLE_GAP = 0.005
NOTABLE_SHARE = 0.05
FEWEST_EARLY_STOPS = 4


def notes(ledger: Ledger, pooled: Pooled) -> tuple[Note, ...]:
    found = [
        *_errors(list(pooled)),
        *_tasks_dropped(list(pooled)),
        *_outcome_dependent_n(list(pooled)),
        *_partial_credit(pooled),
        *_duplicates(ledger),
        *_pooled(pooled),
        *_remarks(ledger, pooled),
    ]
    return tuple(sorted(found, key=lambda note: not note.headline))


def _models(runs: Sequence[Run]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(run.model for run in runs))


def _few(found: Sequence[Note]) -> list[Note]:
    """The notes, worst first; or if they are many, the worst on behalf of all."""
    if len(found) <= MOST_NOTES:
        return list(found)
    message = f"{found[0].message.rstrip('.')} (and likewise in {len(found) - 1:,} more)."
    notable = [note for note in found if note.headline] or found
    models = tuple(dict.fromkeys(model for note in notable for model in note.models))
    return [replace(found[0], message=message, headline=notable[0].headline, models=models)]


def _pass_at_1(passes: Ints, n: Ints) -> float:
    return float(np.mean(passes[n > 0] / n[n > 0]))


def _percent(share: float) -> str:
    return (
        "under 0.1%" if 0 < share < 0.001 else "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"
    )


def _errors(runs: Sequence[Run]) -> list[Note]:
    found = []
    for run in (run for run in runs if run.errors.any()):
        errors, trials = int(run.errors.sum()), run.graded + run.errors
        start = f"{run.label} has no grade for {errors:,} of {counted(int(trials.sum()), 'trial')}"
        gap, message = 1.0, f"{start}, so it says nothing about the model."
        if run.graded.any():
            failed, excluded = _pass_at_1(run.passes, trials), _pass_at_1(run.passes, run.graded)
            used = {run.error_rule: ", as here,"}
            gap, message = (
                excluded - failed,
                (
                    f"{start}: pass@1 is {_percent(failed)} if{used.get('fail', '')} errors count as"
                    f" failures, and {_percent(excluded)} if{used.get('exclude', '')} they are excluded"
                    " (--errors)."
                ),
            )
        headline = bool(abs(gap) >= NOTABLE_GAP or errors >= NOTABLE_SHARE * trials.sum())
        found.append((abs(gap), Note("errors", message, headline, (run.model,))))
    return _few([note for _, note in sorted(found, key=lambda pair: -pair[0])])


def _tasks_dropped(runs: Sequence[Run]) -> list[Note]:
    return _few(
        [
            Note(
                "tasks_dropped",
                f"{run.label} has no trial to count on {int((~run.kept).sum()):,} of"
                f" {counted(len(run.kept), 'task')} ({listed(run.task_ids[~run.kept], most=3)}), so the"
                " results leave that out.",
                headline=True,
                models=(run.model,),
            )
            for run in sorted(runs, key=lambda run: float(run.kept.mean()))
            if not run.kept.all()
        ]
    )


def _stops_at_first(events: Ints, n: Ints) -> bool:
    """No task has the event twice, and nearly every task that ended early has it once."""
    early = (n > 0) & (n < n.max())
    if early.sum() < FEWEST_EARLY_STOPS:
        return False
    return bool((events > 1).mean() <= 0.02 and (events[early] == 1).mean() >= 0.9)


def _outcome_dependent_n(runs: Sequence[Run]) -> Iterator[Note]:
    events: dict[str, Callable[[Run], Ints]] = {
        "success": lambda run: run.passes,
        "failure": lambda run: run.graded + run.errors - run.passes,
    }
    for event, count in events.items():
        if found := [run for run in runs if _stops_at_first(count(run), run.graded + run.errors)]:
            yield Note(
                "outcome_dependent_n",
                f"The trials of {listed(run.label for run in found)} seem to stop at each task's"
                f" first {event}, which biases every estimate; run a fixed number on each task.",
                headline=True,
                models=_models(found),
            )


def _partial_credit(pooled: Pooled) -> Iterator[Note]:
    partial = {run: sum(int(p.tally.partial.sum()) for p in parts) for run, parts in pooled.items()}
    if runs := [run for run, count in partial.items() if count]:
        yield Note(
            "partial_credit",
            f"{counted(sum(partial.values()), 'trial')} of {listed(_models(runs))} earned some"
            " credit but not enough to pass; a threshold (--threshold) sets the score that passes.",
            headline=any(partial[run] >= NOTABLE_GAP * run.n.sum() for run in runs),
            models=_models(runs),
        )


def _duplicates(ledger: Ledger) -> Iterator[Note]:
    if reports := [
        report for report in ledger.reports.values() if report.duplicated or report.copy_of
    ]:
        files = listed(report.name for report in reports)
        yield Note("duplicates", f"Trials in {files} were seen more than once, and count once.")


def _pooled(pooled: Pooled) -> list[Note]:
    by_files = defaultdict(list)
    for run, parts in pooled.items():
        origins = {part.system.run: part.shown for part in parts}
        if len(origins) > 1:
            by_files[tuple(origins.values())].append(run)
    return _few(
        [
            Note(
                "pooled",
                f"The trials of {listed(_models(runs))} in {listed(files, most=6)} are added together;"
                " split by file (--by-file) if these are different systems.",
                models=_models(runs),
            )
            for files, runs in by_files.items()
        ]
    )


def _remarks(ledger: Ledger, pooled: Pooled) -> Iterator[Note]:
    models = defaultdict(list)
    for run, parts in pooled.items():
        for file in (file for part in parts for file in part.files):
            models[file].append(run.model)
    files, by_code = defaultdict(list), defaultdict(list)
    for file, remark in ledger.remarks:
        if file in models or remark.code == "invalidated":
            files[remark].append(file)
    for remark, own in files.items():
        by_code[remark.code].append(
            replace(
                remark,
                message=f"In {listed(file.name for file in own)}, {remark.message}",
                models=tuple(dict.fromkeys(model for file in own for model in models[file])),
            )
        )
    for found in by_code.values():
        yield from _few(found)
