"""Reads a table of reference labels, and finds the run and the task that each row names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from passk.ingest.files.input_file import InputFile
from passk.ingest.files.workspace import Workspace
from passk.ingest.labels.locating import Whereabouts
from passk.ingest.parts import Part
from passk.ingest.recipes.sample import Column, Columns, chosen, named
from passk.ingest.runs.pooling import task_spellings
from passk.ingest.tasks.task_info import read_side_table
from passk.ingest.vocabulary import marks, names
from passk.ingest.vocabulary.spelling import plain_spelling
from passk.model.grades import Grade
from passk.model.options import ReadOptions
from passk.model.recipe import Names
from passk.store.labels import Wanted
from passk.store.tables import JOINER
from passk.text.escape import from_plain_cell
from passk.text.masking import masked_name
from passk.text.spreadsheet import unguarded
from passk.text.words import listed, quoted

Runs = Mapping[tuple[str, str], Sequence[Part]]
BY_PLACE, BY_NAME = "#", "logged_trial"
"""As the name of the trial's column, each says whose numbers it holds: passk's or the results'."""
_NUMBER = re.compile(r"[+-]?\d{1,40}([.,]\d{1,40})?(e[+-]?\d{1,2})?", re.IGNORECASE)


class Entry(NamedTuple):
    """One row. What it lacks is empty."""

    model: str
    benchmark: str
    task: str
    trial: str
    in_results: str
    """Where the trial lies, as `passk label` writes it."""
    label: bool | None

    @property
    def whereabouts(self) -> Whereabouts | None:
        return Whereabouts.read(self.in_results)

    def __str__(self) -> str:
        where = "".join(f" of {quoted(name)}" for name in (self.model or self.benchmark,) if name)
        return f"task {quoted(self.task)} trial {self.trial or '(blank)'}{where}"


@dataclass(frozen=True)
class LabelFile:
    file: InputFile
    header: Names
    trial_column: str
    entries: Sequence[Entry]

    def naming(self, choices: Iterable[Runs]) -> Runs:
        """Return the first of some ways to name the runs that knows the most of its models."""
        models = {_loose(entry.model) for entry in self.entries}
        return max(choices, key=lambda runs: len(models & {_loose(model) for model, _ in runs}))

    def wanted(self, runs: Runs) -> list[Wanted]:
        """Return the rows whose task is found. Raises InputError if several runs could be meant."""
        keys = list(runs)
        models, benchmarks = (_Spellings({key[i]: key[i] for key in keys}) for i in (0, 1))
        # A spreadsheet that spared one id such as 007 has spared them all.
        intact = any(_NUMBER.fullmatch(e.task) and _loose(e.task) != e.task for e in self.entries)

        @cache
        def tasks(scope: int) -> _Spellings:
            parts = [part for part in runs[keys[scope]] if part.source.kind != "counts"]
            ids = {task: task for part in parts for task in part.tally.tasks}
            return _Spellings(ids | task_spellings(runs[keys[scope]]), intact=intact)

        found = []
        for number, entry in enumerate(self.entries):
            fitting = {
                scope: task
                for scope, (model, benchmark) in enumerate(keys)
                if not entry.model or models.find(entry.model) == model
                if not (entry.benchmark and benchmark)
                or benchmarks.find(entry.benchmark) == benchmark
                if (task := tasks(scope).find(entry.task))
            }
            if len(fitting) == 1:
                logged, record, _ = entry.whereabouts or ("", "", "")
                found.append(Wanted(number, *fitting.popitem(), entry.trial or "1", logged, record))
            elif fitting and entry.label is not None:
                role = int(len({keys[scope][0] for scope in fitting}) == 1)
                word = ("model", "benchmark")[role]
                rivals = listed(sorted({quoted(keys[s][role]) for s in fitting}), last="or")
                raise self.file.error(
                    f"the label of {entry} could be for {rivals}."
                    f" Name the {word} of each row, in a column called {word}."
                )
        return found


@dataclass(frozen=True)
class _Spellings:
    """Finds a name that was typed by hand, or has been through a spreadsheet."""

    usual: Mapping[str, str]
    intact: bool = True

    @cached_property
    def _alike(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for name, usual in self.usual.items():
            found[_loose(name)].add(usual)
        return found

    def find(self, name: str) -> str | None:
        if name in self.usual and (self.intact or not _NUMBER.fullmatch(name)):
            return self.usual[name]
        alike = self._alike.get(_loose(name), set())
        return min(alike) if len(alike) == 1 else None


def _loose(name: str) -> str:
    if name.isdecimal() and name[0] != "0":
        return name
    if _NUMBER.fullmatch(name := name.lstrip("'")):
        return f"{Decimal(name.replace(',', '.')).normalize():f}"
    return plain_spelling(name)


def read_label_file(options: ReadOptions, workspace: Workspace) -> LabelFile:
    """Read the table that `options.labels` names. Raises InputError if it cannot be used."""
    file, columns = read_side_table(Path(options.labels or ""), options, workspace, "labels")
    header, recipe = tuple(column.name for column in columns), options.recipe

    def role(usual: Names, given: Names) -> Columns:
        return named(columns, usual[:1])[:1] or chosen(columns, given) or named(columns, usual)[:1]

    roles = {
        "model": role(names.MODEL + names.AGENT, recipe.model_column),
        "benchmark": role(names.BENCHMARK, recipe.benchmark_column),
        "task_id": role(names.TASK, recipe.task_column),
        "trial": [column for column in columns if column.name == BY_PLACE]
        or role((BY_NAME, *names.TRIAL, *names.BATCH), ())
        or chosen(columns, recipe.trial_column),
    }
    roles["trial"] = [column for column in roles["trial"] if column not in roles["task_id"]]
    roles["in_results"] = [column for column in columns if column.name == "in_results"]
    rest = [c for c in columns if not any(c in own for own in roles.values())]
    # Beside other columns, `passed` is as likely the grade as the label.
    alone = named(rest, names.OUTCOME) if len(rest) == 1 else []
    roles["label"] = role(names.LABEL, recipe.label_column)[:1] or alone
    for name in (name for name in ("task_id", "label") if not roles[name]):
        there = listed(map(quoted, header), most=12)
        raise file.error(f"it has no column called {name}. Its columns are {there}.")
    [label], size = roles.pop("label"), len(columns[0].written)
    meaning = {cell: marks.reference(cell, recipe) for cell in label.written}
    if unknown := [quoted(cell) for cell, said in meaning.items() if said is Grade.UNKNOWN]:
        raise file.error(f"{listed(unknown)} in {quoted(label.name)}: {marks.NO_REFERENCE}")
    said = {Grade.PASS: True, Grade.FAIL: False}
    entries = [
        Entry._make([*(_name(own, i) for own in roles.values()), said.get(meaning[cell])])
        for i, cell in zip(range(size), label.written, strict=True)
    ]
    if all(entry.label is None for entry in entries):
        raise file.error(f"it holds no label yet. Write pass or fail in {quoted(label.name)}.")
    return LabelFile(file, header, "".join(c.name for c in roles["trial"]), entries)


def _name(columns: Sequence[Column], row: int) -> str:
    cell = JOINER.join(filter(None, (column.written[row] for column in columns)))
    plain = unguarded(cell.replace("\N{NO-BREAK SPACE}", " "))
    return masked_name(from_plain_cell(plain))
