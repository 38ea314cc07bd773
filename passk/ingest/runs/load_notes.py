"""The notes on a load. Each is one sentence, and those of one code come worst first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from passk.ingest.files.input_file import InputFile
from passk.ingest.files.reports import NOT_RESULTS, UNUSED_LABELS
from passk.ingest.parts import Part
from passk.ingest.runs.pooling import by_harness_run, may_hold_typos, task_spellings
from passk.ingest.vocabulary.spelling import same_names
from passk.model.declared import hint
from passk.model.file_report import FileReport
from passk.model.notes import Note
from passk.model.run import Run
from passk.stats.arrays import Ints
from passk.stats.batches.spread import batch_spread
from passk.text.stopping_rules import stopping_note
from passk.text.words import count, listed, percent, quoted

Pooled = Mapping[Run, Sequence[Part]]
NOTABLE_GAP = 0.005
NOTABLE_SHARE = 0.05


def run_notes(runs: Sequence[Run], parts: Mapping[tuple[str, str], Sequence[Part]]) -> list[Note]:
    """Return the notes on the runs that are kept, and on the files that they came from."""
    pooled = {run: parts[run.model, run.benchmark] for run in runs}
    return [
        *_errors(runs),
        *_tasks_dropped(pooled),
        *_uneven_batches(runs),
        *_unlabelled(runs, parts),
        *_outcome_dependent_n(runs),
        *_unreached_threshold(pooled),
        *_partial_credit(pooled),
        *_spellings(pooled),
        *_guessed_encodings(pooled),
        *_added_together(pooled),
        *_source_remarks(pooled),
    ]


def file_notes(reports: Mapping[InputFile, FileReport]) -> Iterator[Note]:
    """Yield the notes on the files that were left out, whole or in part."""
    if names := [r.name for r in reports.values() if r.duplicated or r.copy_of]:
        message = f"Trials in {listed(names)} were seen more than once, and count once."
        yield Note("duplicates", message)
    if names := [report.name for report in reports.values() if report.reason == NOT_RESULTS]:
        yield Note("skipped", f"Skipped {listed(names)}, for lack of a task or an outcome.")
    if names := [report.name for report in reports.values() if report.reason == UNUSED_LABELS]:
        message = f"The labels in {listed(names)} are not used unless you name their file"
        yield Note("skipped", message + hint("labels"))


def _unlabelled(
    runs: Sequence[Run], parts: Mapping[tuple[str, str], Sequence[Part]]
) -> Iterator[Note]:
    bare = [run for run in runs if not run.labels]
    if bare and (len(bare) < len(runs) or any(p.labels for own in parts.values() for p in own)):
        message = f"No label is on the tasks of {listed(run.label for run in bare)}, so only"
        message += " labels pooled from other runs can correct those figures" + hint("pool_labels")
        yield Note("unlabelled", message, headline=True, models=_models(bare))


def _models(runs: Sequence[Run]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(run.model for run in runs))


def _run_note(run: Run, code: str, message: str, *, headline: bool) -> Note:
    return Note(code, message, headline, (run.model,), run.benchmark)


def _pass_at_1(passes: Ints, n: Ints) -> float:
    return float(np.mean(passes[n > 0] / n[n > 0]))


def _errors(runs: Sequence[Run]) -> list[Note]:
    found = [_error_note(run) for run in runs if run.errors.any()]
    return [note for _, note in sorted(found, key=lambda pair: -pair[0])]


def _error_note(run: Run) -> tuple[float, Note]:
    """Return how far the error rule moves pass@1, and the note that says so."""
    errors, trials = int(run.errors.sum()), run.tried
    start = f"{run.label} has no grade for {errors:,} of {count(int(trials.sum()), 'trial')}"
    if not run.graded.any():
        message = f"{start}, so it says nothing about the model."
        return 1, _run_note(run, "errors", message, headline=True)
    failed, excluded = _pass_at_1(run.passes, trials), _pass_at_1(run.passes, run.graded)
    readings = [
        f"{percent(failed)} with errors as failures",
        f"{percent(excluded)} with errors excluded",
    ]
    used, other = readings if run.error_rule == "fail" else reversed(readings)
    gap = abs(excluded - failed)
    headline = bool(gap >= NOTABLE_GAP or errors >= NOTABLE_SHARE * trials.sum())
    said = f"{used}, as here, or {other}"
    if percent(failed) == percent(excluded):
        said = f"{percent(failed)} whether errors count as failures or not"
    message = f"{start}: pass@1 is {said}" + hint("errors")
    return gap, _run_note(run, "errors", message, headline=headline)


def _tasks_dropped(pooled: Pooled) -> list[Note]:
    """Note the tasks with no trial to count, unless the note on an unfinished run covers them."""
    found = []
    for run in sorted(pooled, key=lambda run: float(run.kept.mean())):
        unfinished = any(n.code == "unfinished" for p in pooled[run] for n in p.source.remarks)
        if len(dropped := run.task_ids[~run.kept & ((run.errors > 0) | (not unfinished))]):
            message = (
                f"{run.label} leaves out {len(dropped):,} of {count(len(run.kept), 'task')},"
                f" with no trial to count ({listed(dropped, most=3)})."
            )
            found.append(_run_note(run, "tasks_dropped", message, headline=True))
    return found


def _uneven_batches(runs: Sequence[Run]) -> Iterator[Note]:
    for run in runs:
        trials, passes = (int(run.doubted(name).sum()) for name in ("stray_trials", "stray_passes"))
        start = f"The repeats of the suite in {run.label} disagree by"
        if not trials:
            # Files that disagree have a note of their own.
            spread = None if run.disagreeing_sources else batch_spread(run.batches, run.n)
            if spread and spread.clear:
                message = f"{start} more than chance{_extremes(run)}. Intervals allow for that."
                yield _run_note(run, "uneven_batches", message, headline=True)
            continue
        message = f"{start} far more than chance"
        if others := int(run.graded.sum()) - trials:
            which = listed(run.stray_batches) or "one part of them"
            message += (
                f": {percent(passes / trials)} pass in {which}, and"
                f" {percent((run.passes.sum() - passes) / others)} in the rest"
            )
        else:
            message += _extremes(run)
        yield _run_note(run, "stray_batch", f"{message}; look for an outage.", headline=True)


def _extremes(run: Run) -> str:
    """Name the worst batch and the best, by how they do against the same tasks' other trials."""
    if run.batches is None:
        return ""
    graded, passed = run.batches != 0, run.batches > 0
    sizes, passes = graded.sum(axis=0), passed.sum(axis=0)
    expected = np.einsum("t,tb->b", passed.sum(axis=1) / graded.sum(axis=1).clip(1), graded)
    leads = np.where(sizes > 0, passes - expected, np.nan)
    if np.isnan(leads).all():
        return ""
    ends = [int(np.nanargmin(leads)), int(np.nanargmax(leads))]
    worst, best = (percent(passes[i] / sizes[i]) for i in ends)
    first, second = (run.batch_names[i] if run.batch_names else "" for i in ends)
    return f": {worst} pass in {first or 'the worst'}, and {best} in {second or 'the best'}"


def _outcome_dependent_n(runs: Sequence[Run]) -> Iterator[Note]:
    for run in runs:
        if run.kept.any() and (message := stopping_note(run.label, run.stopping, run.counts.min_n)):
            yield _run_note(run, "outcome_dependent_n", message, headline=True)


def _unreached_threshold(pooled: Pooled) -> Iterator[Note]:
    for run, parts in pooled.items():
        threshold = max((part.source.threshold or 0 for part in parts), default=0)
        if threshold > 1 and not run.passes.any():
            message = (
                f"No trial of {run.label} reaches the passing score of {threshold:g}; if its scores"
                " are on another scale, load it apart or change the threshold" + hint("threshold")
            )
            yield _run_note(run, "off_scale", message, headline=True)


def _partial_credit(pooled: Pooled) -> Iterator[Note]:
    partial = {run: sum(p.total("partial") for p in parts) for run, parts in pooled.items()}
    for run, trials in sorted(partial.items(), key=lambda pair: -pair[1]):
        if trials:
            message = (
                f"{count(trials, 'trial')} of {run.label} earned some credit but not enough to"
                " pass; a threshold" + hint("threshold", end=" sets the score that passes.")
            )
            notable = bool(trials >= NOTABLE_GAP * run.n.sum())
            yield _run_note(run, "partial_credit", message, headline=notable)


def _spellings(pooled: Pooled) -> Iterator[Note]:
    for run, parts in pooled.items():
        written = set().union(*(part.tally.tasks for part in parts))
        if not may_hold_typos(written):
            continue
        merged, apart = task_spellings(parts), same_names(dict.fromkeys(run.task_ids, 1))
        for pairs, counted in ((merged, "one task"), (apart, "two tasks")):
            if pairs:
                alike = ", ".join(map(quoted, next(iter(pairs.items()))))
                message = (
                    f"In {run.label}, {count(len(pairs), 'pair')} of ids ({alike}) differ only in"
                    f" case, spacing or a full stop, and each pair counts as {counted}."
                )
                yield _run_note(run, "spelling", message, headline=pairs is apart)


def _guessed_encodings(pooled: Pooled) -> Iterator[Note]:
    """Short files in a legacy encoding give little to go by, so a name may get a wrong letter."""
    guessed = {}
    for part in (part for parts in pooled.values() for part in parts):
        report = part.source.report
        if report.encoding and not report.encoding.startswith("utf"):
            names = (part.tally.system, *part.tally.tasks)
            if name := next((name for name in names if not name.isascii()), None):
                guessed[report.name] = f"{report.encoding}, which gives names like {quoted(name)}"
    for file, reading in guessed.items():
        yield Note("encoding", f"{file} was read as {reading}; save it as UTF-8 if that is wrong.")


def _added_together(pooled: Pooled) -> Iterator[Note]:
    alike = defaultdict(list)
    for run, parts in pooled.items():
        files = tuple(by_harness_run(part for part in parts if part.total("trials")))
        file_per_task = (
            len(files) == len(parts) == len(run.task_ids) == sum(len(p.tally.tasks) for p in parts)
        )
        if run.disagreeing_sources or (len(files) > 1 and not file_per_task):
            names = run.disagreeing_sources or files
            alike[names, bool(run.disagreeing_sources), names == files].append(run)
    for (names, apart, of_files), runs in alike.items():
        though = ", though they differ by more than chance" if apart else ""
        advice = "split by file" + hint("by_file", end=" if these are different systems")
        message = (
            f"The trials of {listed(_models(runs))} in {listed(names, most=6)} are added"
            f" together{though}; "
            + (advice if of_files else "look at their trend before deciding")
            + "."
        )
        yield Note("pooled", message, apart, _models(runs))


def _source_remarks(pooled: Pooled) -> Iterator[Note]:
    found = defaultdict(list)
    for run, parts in pooled.items():
        for part in parts:
            for remark in part.source.remarks:
                found[remark].append((part.source.file.name, run.model))
    for remark, pairs in found.items():
        files, models = zip(*pairs, strict=True)
        message = f"In {listed(files)}, " + remark.message
        yield replace(remark, message=message, models=tuple(dict.fromkeys(models)))
