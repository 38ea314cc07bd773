"""What the steps of a load hand to one another once the files are parsed.

A source is one table or log. Sources are counted in batches, which gives a tally per task for each
system and benchmark in a source. A part is a tally with its source, and a run is the sum of parts.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from passk.ingest.files.input_file import InputFile, System
from passk.model.file_report import FileReport
from passk.model.notes import Note
from passk.model.trial import TrialDetail, TrialRef
from passk.store import Counted, Tally
from passk.store.counting import VARIES
from passk.store.labels import Arrays
from passk.store.lookup import Selection


@dataclass(frozen=True, eq=False, kw_only=True)
class TrialSource:
    """One table or one log."""

    number: int
    """The value of the `source` column in its rows."""
    file: InputFile
    sheet: str = ""
    kind: Literal["log", "table", "counts"]
    system: System
    """Where a table's rows name a model, that takes the place of this system's."""
    setting_columns: tuple[str, ...] = ()
    """A table's columns that describe the system, wherever they have one value throughout."""
    threshold: float | None = None
    time_picked: bool = False
    """Whether the user picked a time column that has no usual name."""
    stops_on_pass: bool = False
    """Whether its recipe says that each task was tried until it passed."""
    in_order: bool = True
    """Whether its trials keep their first order and numbers, by which a label finds one."""
    report: FileReport
    """How the file was read. The numbers of trials are added once repeats are dropped."""
    companions: Mapping[InputFile, FileReport] = field(default_factory=dict)
    """The other files that were read with it: a log's metadata, or a Parquet table's parts."""
    remarks: tuple[Note, ...] = ()
    """Notes whose messages each end a sentence that begins by naming the files."""
    time: str = ""
    """When a log's run started, in ISO form."""
    planned_tasks: Sequence[str] = ()
    planned_task_count: int = 0
    planned_n: int = 0
    text_view: str | None = None
    """For a large text table, the view that `Dataset.prepare_lookups` copies."""
    places: Callable[[Sequence[int]], list[str]]
    """Says where in the file the rows at some positions are."""
    details: Callable[[Sequence[TrialRef]], Mapping[TrialRef, TrialDetail]]
    """Fetches those of the trials that lie in this source, and not elsewhere in its file."""
    transcripts: Callable[[Sequence[int]], Iterator[tuple[int, TrialDetail]]] = field(
        default=lambda _: iter(())
    )
    """Yields each of some ascending positions with its trial's calls, in one pass over the file."""
    transcript_bytes: Callable[[], int] = field(default=lambda: 0)
    """About how much that reads. It is 0 if the source can hold no tool calls."""


@dataclass(frozen=True)
class Batch:
    """Sources that were counted in one scan."""

    sources: Sequence[TrialSource]
    counted: Counted
    tallies: Sequence[Tally]


@dataclass(frozen=True, eq=False)
class Part:
    """The trials of one system on one benchmark in one source. Runs are pooled from parts."""

    source: TrialSource
    counted: Counted
    tally: Tally
    usual_benchmark: str = ""
    """The usual spelling of its benchmark, where the tally has another."""
    labels: Arrays = field(default_factory=dict)
    """Its graded trials that have a reference `label`, with the columns that `Found` lists."""

    @cached_property
    def system(self) -> System:
        own = self.source.system
        columns = {name: set(self.tally.attributes[name]) for name in self.source.setting_columns}
        constant = [
            (name, values.pop())
            for name, values in columns.items()
            if len(values) == 1 and values.isdisjoint(("", VARIES))
        ]
        return replace(
            own, model=self.tally.system or own.model, settings=(*own.settings, *constant)
        )

    @property
    def benchmark(self) -> str:
        return self.usual_benchmark or self.tally.benchmark

    def total(self, name: str) -> int:
        """Add up one of the tally's sums over the tasks."""
        return int(self.tally.sums[name].sum())


def selection(parts: Iterable[Part]) -> Selection:
    """Group the parts' tallies by the view that holds their rows."""
    views: dict[int, tuple[Counted, list[Tally]]] = {}
    for part in parts:
        views.setdefault(id(part.counted), (part.counted, []))[1].append(part.tally)
    return list(views.values())
