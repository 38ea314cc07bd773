"""A history: the runs of one system on one benchmark at successive times."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from passk.model.notes import Note
from passk.model.run import Run

TimeSource = Literal["log", "column", "label", "name"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """A run at one time."""

    label: str
    """Unique in its history. A label that comes from a date begins with the date in ISO form."""
    time: datetime | None
    run: Run
    settings: Mapping[str, str]
    notes: tuple[Note, ...]
    """What its files' readers remarked, such as that the run is unfinished."""
    pass_rules: frozenset[str]
    """The rule by which a trial passed, where its files offer a choice of scorers."""
    hashes: frozenset[str]
    """The SHA-256 of the files that it was saved from; empty if it is not a saved one."""


@dataclass(frozen=True, eq=False, kw_only=True)
class History:
    model: str
    benchmark: str
    snapshots: tuple[Snapshot, ...]
    """The earliest comes first."""
    time_source: TimeSource
    ordered_by: str
    """What gave the order, as the end of "Snapshots are in the order of ..."."""
    pool: Callable[[Sequence[Snapshot], str], Run]
    """Adds some of the snapshots up into one run, which gets the name given."""

    @property
    def label(self) -> str:
        return f"{self.model} on {self.benchmark}" if self.benchmark else self.model


@dataclass(frozen=True)
class Span:
    """The snapshots that some figures rest on."""

    first: str
    last: str
    snapshots: int

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot]) -> "Span":
        return cls(snapshots[0].label, snapshots[-1].label, len(snapshots))

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys([self.first, self.last]))
