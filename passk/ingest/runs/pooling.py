"""Pools the parts of one model on one benchmark into a run."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from passk.ingest.parts import Part, selection
from passk.ingest.runs.batch_tables import Days
from passk.ingest.runs.doubts import with_doubts
from passk.ingest.runs.labels import label_counts
from passk.ingest.vocabulary.spelling import same_tasks
from passk.model.exported import from_exported_columns
from passk.model.grouping import group_by
from passk.model.options import ErrorRule
from passk.model.run import NO_CAUSE, OTHER_CAUSES, Run, Texts
from passk.stats.arrays import Floats, Ints
from passk.stats.compare.sources import sources_disagree
from passk.stats.stopping import StoppingRule
from passk.stats.stopping_detection import needs_order, recognise
from passk.store import Database
from passk.store.counting import VARIES, sums_by_task
from passk.store.lookup import by_day, first_passes
from passk.text.masking import masked_name

MAX_CAUSES = 100


def pool(
    database: Database,
    model: str,
    parts: Sequence[Part],
    rule: ErrorRule,
    cause_labels: Mapping[str, str],
) -> Run:
    """Add up the parts task by task. Tasks that were planned and never ran get no trials."""
    plans = {id(part.source.planned_tasks): part.source.planned_tasks for part in parts}
    listed = np.concatenate([part.tally.tasks for part in parts])
    planned = (masked_name(task.strip()) for plan in plans.values() for task in plan)
    usual = task_spellings(parts)
    ids = sorted(task for task in dict.fromkeys([*listed, *planned]) if task not in usual)
    index = dict(zip(ids, range(len(ids)), strict=True))
    index |= {typo: index[task] for typo, task in usual.items()}
    rows, days = _rows(index, listed), _days(database, parts, index)

    def total(name: str) -> Floats:
        sums = np.concatenate([part.tally.sums[name] for part in parts])
        return np.bincount(rows, sums, len(ids)).astype(float)

    def mean(name: str, *kinds: str) -> Floats | None:
        """Each task's mean amount, over all its trials or those of some kinds."""
        if not total(name).any():
            return None
        keys = [f"{kind}_{name}" for kind in kinds] or [name]
        sums, sizes = (np.sum([total(key + end) for key in keys], axis=0) for end in ("", "s"))
        return np.asarray(sums / np.where(sizes > 0, sizes, np.nan))

    trials, passes, errors = (total(key).astype(np.int64) for key in ("trials", "passes", "errors"))
    run = Run(
        model=model,
        benchmark=parts[0].benchmark,
        task_ids=np.array(ids, object),
        task_benchmarks=np.full(len(ids), parts[0].benchmark, object),
        graded=trials - errors,
        passes=passes,
        errors=errors,
        error_rule=rule,
        files=tuple(dict.fromkeys(part.source.file.name for part in parts)),
        formats=tuple(dict.fromkeys(part.source.report.format for part in parts)),
        task_columns=_task_columns(parts, rows, len(ids)),
        cost=mean("cost"),
        pass_cost=mean("cost", "pass"),
        fail_cost=mean("cost", "fail", "error") if rule == "fail" else mean("cost", "fail"),
        other_cost=mean("other_cost"),
        duration=mean("duration"),
        failure_causes=_causes(parts, index, cause_labels, trials - errors - passes, errored=False),
        error_causes=_causes(parts, index, cause_labels, errors, errored=True),
        beside_error=total("beside_error").astype(np.int64),
        unstarted_tasks=max(0, *(part.source.planned_task_count - len(ids) for part in parts)),
        disagreeing_sources=_disagreeing_runs(parts, rows) or _disagreeing_days(days),
    )
    run = replace(
        run,
        cause_examples=_examples(run, parts, cause_labels),
        labels=label_counts(run, parts, index),
    )
    run = _with_first_passes(database, from_exported_columns(run), parts)
    return with_doubts(run, parts, rows, days)


def may_hold_typos(ids: Collection[str]) -> bool:
    """Say quickly whether any two of some distinct ids differ only in case, spaces or stops."""
    folded = "\0".join(ids).casefold().replace(" ", "").replace(".", "").split("\0")
    return len(set(folded)) < len(ids)


def task_spellings(parts: Sequence[Part]) -> dict[str, str]:
    """Map each task id that is a typo for another to the usual spelling."""
    if not may_hold_typos(set().union(*(part.tally.tasks for part in parts))):
        return {}
    return same_tasks(sums_by_task((part.tally for part in parts), "trials"))


def _rows(index: Mapping[str, int], tasks: Texts) -> NDArray[np.intp]:
    return np.fromiter(map(index.__getitem__, tasks), np.intp, len(tasks))


def _task_columns(parts: Sequence[Part], rows: NDArray[np.intp], size: int) -> dict[str, Texts]:
    """Return the attributes that have at most one value for each task, over all the parts."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.tally.attributes):
        given = np.concatenate(
            [p.tally.attributes.get(name, np.full(len(p.tally.tasks), "", object)) for p in parts]
        )
        filled, values = given != "", np.full(size, "", object)
        values[rows[filled]] = given[filled]
        if filled.any() and VARIES not in set(given) and (values[rows] == given)[filled].all():
            columns[name] = values
    return columns


def _causes(
    parts: Sequence[Part],
    index: Mapping[str, int],
    cause_labels: Mapping[str, str],
    totals: Ints,
    *,
    errored: bool,
) -> dict[str, Ints]:
    """Divide each task's failures, or its errors, among causes. The commonest cause comes first."""
    found = {}
    if recorded := [part.tally.causes for part in parts if part.tally.causes is not None]:
        tasks, patterns, _, kinds, trials, _ = map(np.concatenate, zip(*recorded, strict=True))
        tasks, patterns, trials = (column[kinds == errored] for column in (tasks, patterns, trials))
        distinct = sorted(set(patterns))
        names = list(dict.fromkeys(map(cause_labels.__getitem__, distinct)))
        numbers = {name: i for i, name in enumerate(names)}
        rows, codes = (
            _rows(index, tasks),
            _rows({p: numbers[cause_labels[p]] for p in distinct}, patterns),
        )
        commonest = np.argsort(-np.bincount(codes, trials), kind="stable")[:MAX_CAUSES]
        groups = {names[code]: codes == code for code in commonest}
        groups[OTHER_CAUSES] = ~np.isin(codes, commonest)
        for name, own in groups.items():
            found[name] = np.bincount(rows[own], trials[own], len(totals)).astype(np.int64)
    found[NO_CAUSE] = found.get(NO_CAUSE, 0) + totals - sum(found.values())
    return {name: trials for name, trials in found.items() if trials.any()}


def _examples(
    run: Run, parts: Sequence[Part], cause_labels: Mapping[str, str]
) -> tuple[tuple[str, str], ...]:
    found: dict[str, str] = {}
    for causes in (part.tally.causes for part in parts if part.tally.causes is not None):
        long = causes.examples != ""
        for pattern, text in zip(causes.patterns[long], causes.examples[long], strict=True):
            found[cause_labels[pattern]] = min(text, found.get(cause_labels[pattern], text))
    names = dict.fromkeys([*run.failure_causes, *run.error_causes])
    return tuple((name, found[name]) for name in names if found.get(name, name) != name)


def by_harness_run(parts: Iterable[Part]) -> dict[str, list[Part]]:
    """Group parts by the run of the harness that they come from, under the name to show for it."""
    runs = group_by(parts, lambda part: part.system.run)
    named: dict[str, list[Part]] = defaultdict(list)
    for own in runs.values():
        names = [part.source.file.name for part in own]
        named[posixpath.commonpath(names) or own[0].system.origin.name or names[0]] += own
    return named


def _disagreeing_runs(parts: Sequence[Part], rows: NDArray[np.intp]) -> tuple[str, ...]:
    """Name the pooled runs of a harness if they differ by more than chance."""
    if len(named := by_harness_run(parts)) < 2:
        return ()
    numbers = {part: i for i, own in enumerate(named.values()) for part in own}
    sources = np.repeat([numbers[p] for p in parts], [len(p.tally.tasks) for p in parts])
    trials, errors, passes = (
        np.concatenate([part.tally.sums[name] for part in parts])
        for name in ("trials", "errors", "passes")
    )
    return tuple(named) if sources_disagree(sources, rows, trials - errors, passes) else ()


def _days(database: Database, parts: Sequence[Part], index: Mapping[str, int]) -> Days | None:
    """Count again by day, where times tell apart what trial numbers do not."""
    if not any(part.counted.spans_days for part in parts):
        return None
    found = by_day(database, selection(parts))
    days = {day: i for i, day in enumerate(sorted(set(found["day"])))}
    places = {"day": _rows(days, found.pop("day")), "row": _rows(index, found.pop("task"))}
    return Days(list(days), **places, **found)


def _disagreeing_days(days: Days | None) -> tuple[str, ...]:
    """Name the days of a dated table if they differ by more than chance."""
    if days and days.names[1:] and sources_disagree(days.day, days.row, days.n, days.c):
        return tuple(day or "no date" for day in days.names)
    return ()


def _pool_hides_stopping_rule(parts: Sequence[Part], n: Ints, c: Ints) -> bool:
    """Say whether some part stopped by a rule that the sum of the parts does not show."""

    def follows_rule(n: Ints, c: Ints) -> bool:
        uneven = n.any() and n[n > 0].min() < n.max()
        return bool(uneven and (rule := recognise(n[n > 0], c[n > 0])) and not rule.irregular)

    sums = [part.tally.sums for part in parts]
    in_parts = len(parts) > 1 and any(follows_rule(own["trials"], own["passes"]) for own in sums)
    return in_parts and not follows_rule(n, c)


def _with_first_passes(database: Database, run: Run, parts: Sequence[Part]) -> Run:
    """Where outcomes may have decided how many trials ran, count the passes among the first."""
    trials = run.tried
    n, ordered = trials[trials > 0], all(part.source.kind != "counts" for part in parts)
    if all(part.source.stops_on_pass for part in parts) and run.passes.max(initial=0) <= 1:
        return replace(run, inherited_stopping=StoppingRule(passes=1))
    if len(n) and _pool_hides_stopping_rule(parts, n, run.passes[trials > 0]):
        run = replace(run, inherited_stopping=StoppingRule(irregular="first trials"))
    elif not (len(n) and needs_order(n, run.passes[trials > 0])):
        return run
    if not ordered:
        return run
    found = first_passes(database, selection(parts), n.min(), task_spellings(parts))
    passes = np.array([found.get(task, 0) for task in run.task_ids])
    return replace(run, first_passes=passes, first_n=np.minimum(trials, n.min()))
