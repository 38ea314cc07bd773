"""Gives the parts of a load their reference labels, and accounts for those that do not count."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from passk.ingest.files.workspace import Workspace
from passk.ingest.labels.label_file import BY_NAME, BY_PLACE, LabelFile, Runs, read_label_file
from passk.ingest.labels.locating import located
from passk.ingest.parts import Batch, Part, selection
from passk.ingest.runs.pooling import task_spellings
from passk.ingest.vocabulary import marks, names
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.grades import Grade
from passk.model.notes import Note
from passk.model.options import ReadOptions
from passk.stats.arrays import Ints
from passk.store import labels
from passk.store.counting import sums_by_task
from passk.store.labels import Arrays, Found, PartKey, Spelling
from passk.store.schema import LABEL_GAP, UNALIGNED
from passk.text.words import count, listed, quoted

_PASS, _FAIL = 1, 2
"""Bits, so that a trial with both has labels that contradict one another."""
_EXAMPLES = 3
_SHEET = (*names.LABEL_FILE, "prompt", "transcript")
"""The columns that show a file to come from `passk label`."""


@dataclass(frozen=True)
class Labelled:
    """The runs' parts with their labels."""

    parts: Runs
    notes: Sequence[Note] = ()
    problems: Sequence[str] = ()
    unmatched: dict[str, str] = field(default_factory=dict)
    """The message, if no label matches. One side of a comparison may well have none."""
    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of the file of labels, by its name."""
    entries: frozenset[int] = frozenset()
    """The rows of the file that found a trial."""

    def shares_labels_with(self, other: "Labelled") -> bool:
        """Say whether one row of a file of labels went to a trial in each of two loads."""
        same_file = self is not other and self.hashes == other.hashes
        return same_file and not self.entries.isdisjoint(other.entries)


def join_labels(
    runs: Runs,
    batches: Sequence[Batch],
    options: ReadOptions,
    workspace: Workspace,
    regroup: Callable[[ReadOptions], Runs],
) -> Labelled:
    """Bad input is reported in the result. `regroup` names the same parts by other options."""
    in_results = any("reference" in batch.counted.view.values for batch in batches)
    if not runs or not (options.labels or in_results):
        return Labelled(runs)
    try:
        return _join(runs, batches, options, workspace, regroup)
    except PasskError as error:
        return Labelled(runs, problems=[str(error)])


def _join(
    runs: Runs,
    batches: Sequence[Batch],
    options: ReadOptions,
    workspace: Workspace,
    regroup: Callable[[ReadOptions], Runs],
) -> Labelled:
    owners = {p: run for run, own in enumerate(runs.values()) for p in own}
    if not (parts := [part for part in owners if part.source.kind != "counts"]):
        message = "These results hold only counts, so they have no trials to label" + hint("labels")
        return Labelled(runs, unmatched={"labels": message} if options.labels else {})
    if options.labels and not any(part.source.in_order for part in parts):
        message = (
            "A saved run keeps no order of trials. Give the labels with the results themselves"
        )
        return Labelled(runs, unmatched={"labels": message + hint("labels")})
    table, scopes, wanted = None, runs, []
    if options.labels:
        table = read_label_file(options, workspace)
        unrenamed = replace(options, rename=())
        plain = replace(unrenamed, name=None, by_file=False, by_folder=False)
        scopes = table.naming([runs, *(regroup(o) for o in (unrenamed, plain) if o != options)])
        wanted = _wanted(table, scopes)
    scope_of = {id(p.tally): scope for scope, own in enumerate(scopes.values()) for p in own}
    found = labels.find(
        workspace.database,
        selection(parts),
        [batch.counted for batch in batches],
        [
            PartKey(t.source, t.system, t.benchmark, owners[part], scope_of[id(t)])
            for part, t in ((part, part.tally) for part in parts)
        ],
        [
            Spelling(run, *pair)
            for run, own in enumerate(runs.values())
            for pair in task_spellings(own).items()
        ],
        wanted,
    )
    rows: Arrays = {**found.marked, "said": _marks(found.marked, parts, options)}
    notes: list[Note] = []
    unmatched, matched = {}, frozenset[int]()
    if table:
        filtered = any(options.recipe_for(*p.source.file.paths).keep_rows for p in parts)
        joined, notes = _numbered(table, found, filtered=filtered)
        joined = _together(joined, _from_sheet(table, wanted, found, scopes, filtered=filtered))
        said = [{True: _PASS, False: _FAIL, None: 0}[entry.label] for entry in table.entries]
        joined = {**joined, "said": np.array(said)[joined["entry"]]}
        rows = _together(rows, joined)
        matched = frozenset(joined["entry"][joined["said"] > 0].tolist())
        lost = [str(e) for i, e in enumerate(table.entries) if said[i] and i not in matched]
        examples, name = listed(lost, most=_EXAMPLES), table.file.name
        if not matched:
            models = listed(map(quoted, dict.fromkeys(model for model, _ in runs)))
            unmatched["labels"] = (
                f"{name}: none of its labels ({examples}) names one trial of the results, whose"
                f" models are {models} and whose tasks are like {quoted(parts[0].tally.tasks[0])}."
            )
        elif lost:
            message = f"No single trial matches {count(len(lost), 'label')} in {name} ({examples})."
            notes.append(Note("labels_unmatched", message, headline=True))
    elif not rows["said"].any() and any("label" in p.source.report.columns for p in parts):
        unmatched["labels"] = "No trial has a label in the label column" + hint("label_column")
    rows = _once(_taken(rows, rows["said"] > 0))
    keys = list(runs)
    notes += _left_out(rows, [keys[owners[part]][0] for part in parts])
    rows = _taken(rows, (rows["said"] != _PASS | _FAIL) & ~rows["errored"])
    rows = {**rows, "label": rows["said"] == _PASS}
    edges = np.searchsorted(rows["part"], np.arange(len(parts) + 1))
    new = {
        part: replace(part, labels=_taken(rows, slice(start, stop)))
        for part, start, stop in zip(parts, edges, edges[1:], strict=False)
        if start < stop
    }
    labelled = {key: [new.get(part, part) for part in own] for key, own in runs.items()}
    hashes = {table.file.name: table.file.sha256()} if table else {}
    return Labelled(labelled, notes, (), unmatched, hashes, matched)


def _wanted(table: LabelFile, scopes: Runs) -> list[labels.Wanted]:
    """A row may lack its trial only if its task has no more than one."""
    found, groups = table.wanted(scopes), list(scopes.values())

    @cache
    def trials(scope: int) -> dict[str, int]:
        return sums_by_task((part.tally for part in groups[scope]), "trials")

    for one in found:
        entry = table.entries[one.entry]
        if entry.label is not None and not entry.trial and trials(one.scope)[one.task] > 1:
            raise table.file.error(
                f"task {quoted(entry.task)} has several trials, and its label does not say which"
                " it is for. Give the trial's number in a column called trial."
            )
    return found


def _from_sheet(
    table: LabelFile, wanted: Sequence[labels.Wanted], found: Found, scopes: Runs, *, filtered: bool
) -> Arrays:
    """Find the trials whose rows say where they lie."""
    places, moved = located(
        {
            w.entry: (w.scope, where)
            for w in wanted
            if (where := table.entries[w.entry].whereabouts)
        },
        found.by_whereabouts,
        {scope: [part.source for part in own] for scope, own in enumerate(scopes.values())},
    )
    if moved and not filtered:
        entry = table.entries[moved[0]]
        raise table.file.error(
            f"{entry} was {entry.in_results}, and is no longer there. Load the results that the"
            " labels were chosen from or, if each task's trials are still in the same order,"
            " delete the column in_results."
        )
    return _taken(found.by_whereabouts, np.array(places, int))


def _numbered(table: LabelFile, found: Found, *, filtered: bool) -> tuple[Arrays, list[Note]]:
    """For the other rows, choose between the numbers that passk shows and the results' own.

    One of them must fit every row that the other fits, and more. Where rows are left out, passk's
    numbers have moved, so that their fit says nothing.
    """
    own = [i for i, entry in enumerate(table.entries) if not entry.whereabouts]
    by_place, by_name = (
        _taken(rows, np.isin(rows["entry"], own)) for rows in (found.by_place, found.by_name)
    )
    entries, sizes = np.unique(by_name["entry"], return_counts=True)
    named = _taken(by_name, np.isin(by_name["entry"], entries[sizes == 1]))
    if names.key(table.trial_column) == names.key(BY_NAME):
        return named, []
    same = all(np.array_equal(by_place[key], by_name[key]) for key in ("entry", "part", "number"))
    unsure = filtered and bool(table.trial_column) and (by_name["logged"] == "").any()
    from_passk = table.header[: len(_SHEET)] == _SHEET and not filtered
    if table.trial_column == BY_PLACE or from_passk or (same and not unsure):
        return by_place, []
    placed, logged = set(by_place["entry"].tolist()), set(entries.tolist())
    ours, theirs = "the numbers that passk shows (#)", "the results' own numbers"
    if placed > logged and not filtered:
        return by_place, []
    if logged > placed:
        message = f"The trials in {table.file.name} have {theirs}, which fit better than {ours}."
        return named, [Note("labels_numbering", message)]
    column = quoted(table.trial_column)
    if unsure:
        raise table.file.error(
            "some rows of the results are left out, and the others have no numbers of their own."
            f" If {column} counts only a task's trials that are kept, rename it to {BY_PLACE}."
        )
    raise table.file.error(
        f"its trials could have {ours} or {theirs}, which differ. Rename the column"
        f" {column} to {BY_PLACE} for the first, or to {BY_NAME}."
    )


def _marks(marked: Arrays, parts: Sequence[Part], options: ReadOptions) -> Ints:
    """Read the labels in the results. Raises InputError at one that is neither pass nor fail."""

    @cache
    def bits(part: int, written: str) -> int:
        file = parts[part].source.file
        if UNALIGNED in written:
            problem = "a row holds several trials, and not a label or a blank for each"
            raise file.error(f"{problem}. Give the labels in a file" + hint("labels"))
        recipe = options.recipe_for(*file.paths)
        said = {marks.reference(cell, recipe): cell for cell in written.split(LABEL_GAP)}
        if Grade.UNKNOWN in said:
            column = quoted(parts[part].source.report.columns.get("label", "label"))
            raise file.error(f"{quoted(said[Grade.UNKNOWN])} in {column}: {marks.NO_REFERENCE}")
        return _PASS * (Grade.PASS in said) | _FAIL * (Grade.FAIL in said)

    return np.array(list(map(bits, marked["part"].tolist(), marked["reference"])), np.int64)


def _taken(rows: Arrays, which: object) -> Arrays:
    return {name: values[which] for name, values in rows.items()}  # type: ignore[call-overload]


def _together(first: Arrays, second: Arrays) -> Arrays:
    return {name: np.r_[first[name], second[name]] for name in first.keys() & second.keys()}


def _once(rows: Arrays) -> Arrays:
    """Sort the rows by part, and merge those of one trial."""
    keys = ("item", "position", "part")
    rows = _taken(rows, np.lexsort([rows[key] for key in keys]))
    starts = np.flatnonzero(np.any([np.diff(rows[key], prepend=-1) for key in keys], axis=0))
    return {**_taken(rows, starts), "said": np.bitwise_or.reduceat(rows["said"], starts)}


def _left_out(rows: Arrays, models: Sequence[str]) -> Iterator[Note]:
    both = rows["said"] == _PASS | _FAIL
    for code, which, text in (
        ("labels_contradict", both, "The labels of {} contradict one another, so none counts"),
        (
            "labels_on_errors",
            rows["errored"] & ~both,
            "The labels of {} with no grade do not count",
        ),
    ):
        if len(found := np.flatnonzero(which)):
            own = [models[part] for part in rows["part"][found]]
            examples = (
                f"task {quoted(rows['task'][i])} #{rows['number'][i]} of {quoted(model)}"
                for i, model in zip(found, own, strict=True)
            )
            message = f"{text.format(count(len(found), 'trial'))} ({listed(examples, _EXAMPLES)})."
            yield Note(code, message, headline=which is both, models=tuple(dict.fromkeys(own)))
