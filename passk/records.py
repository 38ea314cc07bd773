"""What reading produces: runs of per-task tallies, and an account of every file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from passk.errors import InputError
from passk.options import ErrorRule
from passk.stats.counts import Counts, Floats, Ints

Texts = NDArray[np.object_]
MOST_ALIKE = 3


@dataclass(frozen=True)
class Note:
    """Something about the data that changes how to read a result."""

    code: str
    message: str
    headline: bool = False
    """Whether it changes the headline, and so belongs beside it on every page."""
    models: tuple[str, ...] = ()
    """The models that it concerns; empty for all."""
    benchmark: str | None = None
    """Set where it concerns only their run on one benchmark."""


def briefly(notes: Sequence[Note]) -> list[str]:
    """The messages, with one standing for all where many have the same code."""
    by_code = defaultdict(list)
    for note in notes:
        by_code[note.code].append(note.message)
    said = []
    for first, *rest in by_code.values():
        if len(rest) < MOST_ALIKE:
            said += [first, *rest]
        else:
            said.append(f"{first.rstrip('.')}; {len(rest):,} more notes are like this.")
    return said


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """All trials of one model on one benchmark, tallied per task.

    The arrays are aligned, and sorted by (task benchmark, task id). A task whose trials all
    errored stays in them under either error rule; `kept` says which tasks enter the counts.
    """

    model: str
    benchmark: str
    """Empty where the input names none."""
    task_ids: Texts
    task_benchmarks: Texts
    """Each task's benchmark. They differ only in a run that pools several."""
    graded: Ints
    passes: Ints
    errors: Ints
    error_rule: ErrorRule = "fail"
    files: tuple[str, ...] = ()
    slices: Mapping[str, Texts] = field(default_factory=dict)
    """Other columns that are constant within each task, as text; empty text where missing."""
    cost: Floats | None = None
    """Each task's mean cost per trial, in the log's currency; NaN where it has none."""
    duration: Floats | None = None
    """Each task's mean seconds per trial; NaN where it has none."""

    @property
    def label(self) -> str:
        return f"{self.model} on {self.benchmark}" if self.benchmark else self.model

    @cached_property
    def n(self) -> Ints:
        """Trials per task under the error rule."""
        return self.graded + self.errors if self.error_rule == "fail" else self.graded

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        return self.n > 0

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.n[self.kept], self.passes[self.kept])


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One attempt at one task, and where it was read."""

    outcome: Literal["pass", "fail", "error"]
    trial: str | None
    """The trial's number or id, where the file gives one."""
    message: str | None
    """The error text, where the file gives one."""
    file: str
    place: str
    """Where in the file, such as "row 12" or "simulations[3]"."""


@dataclass(frozen=True, kw_only=True)
class FileReport:
    """What was read from one file, and how; or why it was not."""

    name: str
    """The name to show. It holds no temporary folder."""
    status: Literal["read", "skipped", "failed"]
    reason: str = ""
    """Why the file, or some of its trials, were left out."""
    error: InputError | None = None
    """Set exactly when the file failed."""
    format: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column or field used for each role, such as {"task": "example_id"}."""
    available_columns: tuple[str, ...] = ()
    scorers: tuple[str, ...] = ()
    """The values that the `scorer` option can take for this file."""
    pass_rule: str = ""
    trials: int = 0
    """Trials counted from this file, errored ones included."""
    errored: int = 0
    duplicated: int = 0
    skipped: int = 0
    planned: int | None = None
    """Trials that the file says were planned."""
    copy_of: str = ""
    """For a file that was skipped as a copy, the file that holds its trials."""
