"""The trials for a person to label, as a sheet that gives away no grade and loads back."""

import csv
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.output_file import write_output
from passk.model.trial import ToolCall, TrialDetail
from passk.results.result import NOT_IN_JSON, Result
from passk.text.blocks import Block, Record, Table
from passk.text.escape import printable
from passk.text.masking import masked, masked_data, masked_value
from passk.text.spreadsheet import fitted_to_cell, for_spreadsheet
from passk.text.words import count, joined

_WORDS = {True: "pass", False: "fail", None: ""}


class TrialKey(NamedTuple):
    model: str
    benchmark: str
    task_id: str
    trial: int
    in_results: str
    """Where it lies in its file. A person can look it up by this, and its label finds it."""


_HEADER = [*TrialKey._fields[:-1], "label", "prompt", "transcript", "expected_calls", "in_results"]


@dataclass(frozen=True, kw_only=True)
class ToLabel(Result):
    trials: Mapping[TrialKey, TrialDetail] = field(metadata=NOT_IN_JSON)
    """In random order, and with nothing that the grader said."""
    labels: Mapping[TrialKey, bool] = field(metadata=NOT_IN_JSON)
    """Those that are given already, for any model."""
    asked: int

    @property
    def answer(self) -> str:
        if not self.trials:
            return "Every graded trial has a label."
        few = "No other graded trial lacks a label." if len(self.trials) < self.asked else None
        return joined(f"Chose {count(len(self.trials), 'trial')} to label, in random order.", few)

    @property
    def missing(self) -> str | None:
        """Say how many of the trials come with nothing to read."""
        if bare := sum(not (one.steps or one.fields) for one in self.trials.values()):
            return f"The input records no output for {bare:,} of them, so look those up yourself."
        return None

    def blocks(self) -> list[Block]:
        new, old = (Counter(key.model for key in keys) for keys in (self.trials, self.labels))
        rows = [[model, f"{new[model]:,}", f"{old[model]:,}"] for model in sorted(new | old)]
        advice = (
            "Write pass or fail in the label column, from the top down; you may stop at any row."
            " Then load the file with the results" + hint("labels")
        )
        return [
            joined(self.answer, self.missing),
            Table(["Model", "To label", "Labelled"], rows),
            *([advice] if self.trials else []),
        ]

    def records(self) -> list[Record]:
        """The trials to label, and after them the earlier labels."""
        return [self._record(key) for key in {**self.trials, **self.labels}]

    def _record(self, key: TrialKey) -> Record:
        texts = _cells(self.trials.get(key, TrialDetail()))
        cells: list[Any] = [*key[:-1], _WORDS[self.labels.get(key)], *texts, key.in_results]
        return dict(zip(_HEADER, cells, strict=True))

    def to_dict(self) -> dict[str, Any]:
        trials = masked_data([key._asdict() for key in self.trials])
        return super().to_dict() | {"trials": trials, "labelled": len(self.labels)}

    def save(self, path: str | Path) -> None:
        """Write the sheet as CSV. Raises PasskError rather than replace any but a blank sheet."""
        refuse_filled(Path(path))
        write_output(Path(path), for_spreadsheet(self.to_csv()))


def refuse_filled(path: Path) -> None:
    """Raise PasskError if the file holds anything but a sheet in which nothing is labelled."""
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            rows, column = csv.reader(stream), _HEADER.index("label")
            blank = next(rows, _HEADER) == _HEADER and not any(row[column] for row in rows)
    except (OSError, ValueError, IndexError, csv.Error):
        blank = False
    if not blank:
        raise PasskError(
            f"{path} may hold labels, and stays as it is. Give the output another path."
        )


def _cells(detail: TrialDetail) -> Iterable[str]:
    said = [
        "\n".join(filter(None, [f"[{step.role}]", step.text, *map(_call, step.tool_calls)]))
        for step in detail.steps
    ]
    said += (f"[{name}]\n{masked_value(value, name)}" for name, value in detail.fields)
    texts = detail.prompt, "\n\n".join(said), "\n".join(map(_call, detail.expected or ()))
    return (text and fitted_to_cell(_readable(text)) for text in texts)


def _call(call: ToolCall) -> str:
    return f"{call.name}({call.arguments})"


def _readable(text: str) -> str:
    """A credential may span lines, so the whole is masked first."""
    return "\n".join(map(printable, masked(text).expandtabs(4).splitlines()))
