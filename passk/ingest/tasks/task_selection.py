"""The steps that work on tasks and need no file: filters, families, weights and slices."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from passk.ingest.recipes.details import MAX_LABEL_LENGTH
from passk.ingest.tasks.task_info import TaskInfo
from passk.ingest.vocabulary import names as vocabulary
from passk.ingest.vocabulary.marks import number
from passk.model.conditions import Condition
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.exported import APPLIED_SHARES, APPLIED_WEIGHT, SINGLE_FAMILY
from passk.model.notes import Note
from passk.model.options import ReadOptions, Share
from passk.model.run import Run, Texts
from passk.model.weighting import ROUNDING, Weighting, end_to_end
from passk.stats.arrays import Floats
from passk.text.masking import masked_name
from passk.text.words import count, exact_percent, listed, quoted

STEM, NONE = "stem", "none"
"""As the family column, these group the tasks by the stems of their ids, or not at all."""
MAX_LABEL_VALUES = 50
FEWEST_STEMS = 4
LARGEST_FAMILY = 12
"""A stem that more ids share is likelier to name a benchmark than a family."""
_STEMS_SAMPLED = 2000
_CONTEST = re.compile(r"[a-z]{0,3}\d{3,}_?[a-z]", re.IGNORECASE)
"""The problems of a contest, such as `1873_A`, share a stem and nothing else."""
_VARIANT = re.compile(
    r"(?:[/#:][^/#:]+|[-_. ]+(?:[a-z]*[-_ ]?\d+|[a-z])|(?<=\d)[a-z]|\[.*\])$", re.I
)


@dataclass(frozen=True)
class TaskChoice:
    """Which tasks count, and how much."""

    options: ReadOptions
    info: TaskInfo | None = None

    def joined(self, run: Run) -> Run:
        return self.info.joined_to(run) if self.info else run

    def apply(self, run: Run) -> Run:
        """Return the run with only the tasks that are kept, and with their families and weights."""
        run = _with_families(self.joined(run), self.options.family_column)
        # A task may have any of the values that are wanted in one column.
        filters: dict[object, list[Condition]] = defaultdict(list)
        for one in self.options.where:
            name = _find_column(run, [one.column]) or one.column
            masked = Condition(name, one.operator, masked_name(one.value, one.column))
            filters[name if one.operator == "=" else one].append(masked)
        for wanted in filters.values():
            values = _column(run, wanted[0].column)
            ids = np.array_equal(values, run.task_ids)
            matching = {
                v
                for v in set(values)
                if any(one.holds(v, as_text=ids, as_label=True) for one in wanted)
            }
            run = run.subset(np.fromiter(map(matching.__contains__, values), bool, len(values)))
        if run.labels and not any(counts.any() for counts in run.labels.values()):
            run = replace(run, labels={})
        if not run.kept.any():
            return run
        weighting = _weighting(run, self.options)
        return replace(run, weighting=weighting, attributes=dict(_slices(run)))


def select_tasks(runs: Sequence[Run], choice: TaskChoice) -> tuple[list[Run], list[Note]]:
    """Apply the choice to the runs of a load. Raises PasskError if any part of it fits no task."""
    options = choice.options
    if options.benchmark not in (None, *(run.benchmark for run in runs)):
        there = listed((quoted(run.benchmark) for run in runs if run.benchmark), most=12)
        wanted = f"No run is on the benchmark {quoted(options.benchmark)}" + hint("benchmark")
        raise PasskError(wanted + f" The input names {there or 'none'}.")
    notes = choice.info.mismatches(runs) if choice.info else []
    runs = [run for run in runs if options.benchmark in (None, run.benchmark)]
    _check_shares(options.share)
    _check_columns([choice.joined(run) for run in runs], choice)
    kept = [run for run in map(choice.apply, runs) if len(run.task_ids)]
    filters = listed(map(str, options.where))
    if not kept:
        raise PasskError(f"No task has {filters} at once" + hint("where"))
    if gone := {run.label for run in runs} - {run.label for run in kept}:
        message = f"No task of {listed(sorted(gone))} has {filters}, so it is left out."
        notes.append(Note("runs_filtered", message, headline=True))
    if options.share and (counted := [run for run in kept if run.kept.any()]):
        notes += _fit_shares(counted, f"the tasks with {filters}" if filters else "the tasks")
    return kept, [*notes, *_unused_weights(kept), *_shared_stems(kept, options)]


def _find_column(run: Run, names: Sequence[str]) -> str | None:
    """Return the run's task column that has one of the names, in any case and spacing."""
    exact = (name for name in names if name in run.task_columns)
    keys = {vocabulary.key(own.rpartition(".")[2]): own for own in run.task_columns}
    keys |= {vocabulary.key(own): own for own in run.task_columns}
    alike = (keys[key] for key in map(vocabulary.key, names) if key in keys)
    return next(exact, None) or next(alike, None)


def _column(run: Run, name: str) -> Texts:
    """Return the tasks' values in a column, which are empty if the run lacks it."""
    if found := _find_column(run, [name]):
        return run.task_columns[found]
    own = {"taskid": run.task_ids, "task": run.task_ids, "benchmark": run.task_benchmarks}
    return own.get(vocabulary.key(name), np.full(len(run.task_ids), "", object))


def _comparable(value: str) -> str | float:
    """Return what a filter compares, so that `Hard` is `hard` and `2.0` is `2`."""
    return float(value) if re.fullmatch(r"-?\d{1,9}(\.0+)?", value) else value.strip().casefold()


def _check_columns(runs: Sequence[Run], choice: TaskChoice) -> None:
    options = choice.options
    family = None if options.family_column in (STEM, NONE) else options.family_column
    asked = [
        *((c.column, [c.value] * (c.operator == "="), "where") for c in options.where),
        (options.weight_column, [], "weight_column"),
        (family, [], "family_column"),
        *((one.column, [one.value], "share") for one in options.share),
    ]
    for one in options.where:
        cells = {value for run in runs for value in _column(run, one.column)}
        one.require_spelling(sorted(cells), hint("where"))
    for name, values, option in asked:
        there = sorted({value for run in runs for value in _column(run, name)}) if name else []
        if name and not any(there):
            names = listed((quoted(own) for run in runs for own in run.task_columns), most=12)
            others = f" Those that do are {names}." if names else ""
            others += " Task information can add one" + hint("task_info")
            raise PasskError(
                f"No column {quoted(name)} has one value for each task" + hint(option) + others
            )
        for value in values:
            if not any(map(Condition("", "=", masked_name(value, name or "")).holds, there)):
                raise PasskError(
                    f"No task has {quoted(value)} in column {quoted(name)}"
                    + hint(option)
                    + f" Its values are {listed(map(quoted, filter(None, there)), most=12)}."
                )


def _with_families(run: Run, wanted: str | None) -> Run:
    name = _find_column(run, [wanted] if wanted else vocabulary.FAMILY)
    if name is None:
        stems = np.array([*map(_stem, run.task_ids)], object) if wanted == STEM else None
        return replace(run, families=stems, family_column=None if stems is None else STEM)
    families = run.task_columns[name]
    sizes = Counter(families[families != ""])
    # One value throughout may be the family of the model, and says nothing about the tasks.
    of_model = len(set(families)) == 1 and not (wanted or SINGLE_FAMILY in run.task_columns)
    if of_model or max(sizes.values(), default=1) == 1:
        return run
    return replace(run, families=families, family_column=name)


def _stem(task_id: str) -> str:
    """Return an id without the ending that numbers or names a variant, as in `refund-2`."""
    return _VARIANT.sub("", task_id) or task_id


def _weights(run: Run, name: str) -> Floats:
    texts = _column(run, name)
    numbers = {text: number(text) for text in set(texts)}
    weights = np.array([numbers[text] for text in texts], float)
    where = f"in column {quoted(name)}" + hint("weight_column", end="")
    ran = run.tried > 0
    for wrong, problem in (
        (ran & (texts == ""), "no weight"),
        ((texts != "") & ~np.isfinite(weights), "a weight that is not a number"),
        (weights < 0, "a negative weight"),
    ):
        if wrong.any():
            tasks = listed(map(quoted, run.task_ids[wrong]), most=3)
            raise PasskError(
                f"{run.label} has {problem} for {count(int(wrong.sum()), 'task')} "
                + where
                + f": {tasks}."
                " Give every task a number from 0 up."
            )
    if not weights[run.kept].any():
        raise PasskError(f"Every task of {run.label} has a weight of zero " + where + ".")
    return np.where(np.isnan(weights), np.nanmean(weights), weights)


def _weighting(run: Run, options: ReadOptions) -> Weighting | None:
    name = options.weight_column or _find_column(run, [APPLIED_WEIGHT])
    if not (wanted := options.share or (() if options.weight_column else _applied_shares(run))):
        return Weighting.by(_weights(run, name), name) if name else None
    column = wanted[0].column
    shares = tuple(Share(column, masked_name(s.value, column), s.fraction) for s in wanted)
    places = {_comparable(one.value): place for place, one in enumerate(shares)}
    values = _column(run, column)
    found = {value: places.get(_comparable(value), len(shares)) for value in set(values)}
    slices = np.fromiter(map(found.__getitem__, values), np.int64, len(values))
    own = _weights(run, name) if name else np.ones(len(values))
    if not options.weight_column and len(set(zip(slices, own, strict=True))) == len(set(slices)):
        own, name = np.ones(len(values)), None  # Stored weights that are only earlier shares.
    return Weighting(own, slices, shares, name)


def _applied_shares(run: Run) -> tuple[Share, ...]:
    """The shares that a run was saved or exported with."""
    if not (text := max(run.task_columns.get(APPLIED_SHARES, ()), default="")):
        return ()
    shares = ReadOptions().updated(share=re.split(r"(?<=\d); ", text)).share
    _check_shares(shares)
    return shares if _column(run, shares[0].column).any() else ()


def _check_shares(shares: Sequence[Share]) -> None:
    columns = {vocabulary.key(one.column): quoted(one.column) for one in shares}
    if len(columns) > 1:
        raise PasskError(
            "Shares take one column" + hint("share", end=f", not {listed(columns.values())}.")
        )
    values = Counter(_comparable(one.value) for one in shares)
    if twice := [one.value for one in shares if values[_comparable(one.value)] > 1]:
        raise PasskError(f"{quoted(twice[0])} is given more than one share" + hint("share"))
    if (total := sum(one.fraction for one in shares)) > 1 + ROUNDING:
        raise PasskError(f"The shares add up to {exact_percent(total)}, over 100%" + hint("share"))


def _fit_shares(runs: Sequence[Run], tasks: str) -> Iterator[Note]:
    """Refuse shares that the whole load cannot carry, and note each model that cannot."""
    for model in (None, *dict.fromkeys(run.model for run in runs)):
        own = [run for run in runs if model in (None, run.model)]
        weighting, kept = end_to_end([r.weighting for r in own]), np.hstack([r.kept for r in own])
        if weighting and model is None:
            weighting.require(kept, f"{tasks} that have a trial to count")
        elif weighting and (lacking := weighting.lacking(kept)):
            message = f"{model} has no task of {lacking}, so its figures leave that share out."
            yield Note("lacking_slice", message, headline=True, models=(own[0].model,))


def _slices(run: Run) -> Iterator[tuple[str, Texts]]:
    hidden = {APPLIED_WEIGHT, APPLIED_SHARES, SINGLE_FAMILY, _find_column(run, vocabulary.WEIGHT)}
    for name, values in run.task_columns.items():
        groups = set(values)
        short = len(groups) <= MAX_LABEL_VALUES and max(map(len, groups)) <= MAX_LABEL_LENGTH
        if short and 1 < len(groups) < len(values) and name not in hidden:
            yield name, values


def _unused_weights(runs: Sequence[Run]) -> Iterator[Note]:
    found = {run: _find_column(run, vocabulary.WEIGHT) for run in runs if not run.weighting}
    unused = {
        run.model: name
        for run, name in found.items()
        if name and len(set(run.task_columns[name])) > 1
    }
    if unused:
        message = (
            f"Every task counts equally, and the column {listed(map(quoted, unused.values()))} is"
            " not used; to weight the tasks by it, make it the weight column"
            + hint("weight_column")
        )
        yield Note("unused_weights", message, models=tuple(unused))


def _shared_stems(runs: Sequence[Run], options: ReadOptions) -> Iterator[Note]:
    found = {}
    for run in runs:
        if options.family_column is not None or run.families is not None:
            continue
        ids = run.task_ids[:_STEMS_SAMPLED]
        stems = Counter(task if _CONTEST.fullmatch(task) else _stem(task) for task in ids)
        shared = {stem: size for stem, size in stems.items() if 1 < size <= LARGEST_FAMILY}
        if len(shared) >= FEWEST_STEMS and 2 * sum(shared.values()) >= stems.total():
            found[run.model] = listed(map(quoted, list(shared)[:2]))
    if found:
        message = (
            f"Many task ids share a stem, such as {next(iter(found.values()))}; if those tasks are"
            " variants of one another, the ranges are too narrow until they are grouped by stem"
            + hint("family_column", value="stem")
        )
        yield Note("shared_stems", message, models=tuple(found))
