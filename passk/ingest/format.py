"""The protocol that every harness's format follows, what it is given, and what it returns.

A format is one module in `passk.ingest.harnesses` that defines `FORMAT`. Nothing else names it.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from types import MappingProxyType
from typing import Any, Protocol

from passk.ingest.files.archives import XLS_MAGIC, ZIP_MAGIC, open_zip
from passk.ingest.files.decoding import encoding_of
from passk.ingest.files.documents import Bulk, JsonFile
from passk.ingest.files.input_file import InputFile, System
from passk.ingest.files.sidecars import Sidecars
from passk.model.declared import hint
from passk.model.grades import FULL_MARKS, Grade, PassRule
from passk.model.reading import Doubt
from passk.model.recipe import Recipe
from passk.model.trial import TrialDetail
from passk.text.words import listed, quoted

HEAD_CHARACTERS = 4096
MAX_CHOICES = 12
BINARY = (*ZIP_MAGIC, b"PAR1", XLS_MAGIC)
"""How zip, Parquet and xls files start. Guessing their encoding would only waste time."""


@dataclass(slots=True, kw_only=True)
class TrialRow:
    """What loading keeps of one trial. Text that the log lacks is empty."""

    task: str
    grade: Grade
    place: str
    """Where the trial lies in its file. It is shown to the user, and passed to `Format.fetch`."""
    score: float | None = None
    trial: str = ""
    """The trial's number or name."""
    uids: tuple[str, ...] = ()
    """Two rows that share any of these ids are records of one trial."""
    message: str = ""
    """The text of the error or failure."""
    cause: str = ""
    """Why the trial did not pass, as the harness recorded it. It is ignored for a pass."""
    beside_error: bool = False
    """Whether the trial has a grade although the log records an infrastructure error for it."""
    cached: bool = False
    """Whether the answer came from a cache, and may only repeat an earlier one."""
    replayed: bool = False
    """Whether it replays a trial of another log, which counts in its place. Loading sets this."""
    cost: float | None = None
    """What the agent cost."""
    other_cost: float | None = None
    """What the rest of the trial cost, such as a grader or a simulated user."""
    duration: float | None = None
    """In seconds."""
    time: str = ""
    """When the trial started, in ISO form and UTC."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """What the harness knows about the task, such as its difficulty."""
    invalidated: bool = False
    """Whether the harness withdrew the trial, so that it counts under neither error rule."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Log:
    """The trials of one system on one benchmark that one file holds, in the order of the file."""

    system: System
    benchmark: str
    rows: Sequence[TrialRow]
    columns: Mapping[str, str]
    """For each role, such as task or outcome, the field that it was read from."""
    pass_rule: str
    """The end of the sentence "A trial passes if ..."."""
    scorers: tuple[str, ...] = ()
    by_words: bool = False
    """Whether the outcomes are words, which the recipe's pass, fail and error values grade."""
    time: str = ""
    """When the run started, in ISO form and UTC. Where it is empty, the rows may have times."""
    planned: int | None = None
    """The number of trials planned for the whole run, which may span many files."""
    planned_tasks: Sequence[str] = ()
    """The ids of the tasks planned for the whole run, where the log names them."""
    planned_task_count: int | None = None
    """The number of tasks planned, where the log gives it without their ids."""
    planned_n: int = 0
    """The number of trials planned for each task, where the log gives it."""
    rank: str = ""
    """Of two records of one trial, the one whose log has the higher rank counts."""
    repeats_by: tuple[str, ...] = ()
    """The fixed seed and the cache by which another run could give the very same replies."""
    sidecar: InputFile | None = None
    """The companion file that describes the run, if one was read."""
    cut_off: bool = False
    """Whether an incomplete last line was left out."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """By note code, what the user should know, as the end of a sentence that names the files."""


@dataclass(frozen=True)
class SourceFile:
    """One file of a load, with views of its content that are each computed once, on demand."""

    file: InputFile
    recipe: Recipe = field(default_factory=Recipe)
    """The options that were given for it."""
    sidecars: Sidecars = field(default_factory=lambda: Sidecars([]))
    """The other files of the load."""

    @cached_property
    def encoding(self) -> str:
        return self.recipe.encoding or encoding_of(self.file)

    @cached_property
    def head(self) -> str:
        """The start of the file as text, which is empty for a binary file."""
        if self.file.starts_with(BINARY):
            return ""
        with self.file.path.open(encoding=self.encoding, errors="replace") as stream:
            return stream.read(HEAD_CHARACTERS)

    @cached_property
    def members(self) -> list[str]:
        """The names in a zip file, or an empty list for any other file."""
        if not self.file.starts_with(ZIP_MAGIC):
            return []
        with open_zip(self.file, whole=False) as archive:
            return list(dict.fromkeys(archive.namelist()))

    @cached_property
    def json(self) -> JsonFile:
        return JsonFile(self.file, self.encoding, _bulk)

    @cached_property
    def first(self) -> dict[str, Any]:
        """A JSON file's object or first record, or an empty dict for any other file."""
        return self.json.first if self.head and self.json.layout else {}

    def reopened(self) -> "SourceFile":
        """Return the same source with its encoding and offsets kept, and nothing parsed."""
        fresh = SourceFile(self.file, self.recipe, self.sidecars)
        if "json" in vars(self):
            vars(fresh).update(encoding=self.encoding, json=self.json.reopened())
        return fresh

    def rule(self, own: PassRule) -> PassRule:
        """Return the harness's `own` pass rule, unless the user gave a threshold."""
        threshold = self.recipe.threshold
        if threshold is not None and threshold > 1 and own is FULL_MARKS:
            return own  # No score here is above 1, so the threshold is meant for another file.
        return own if threshold is None else PassRule.at_least(threshold)

    def scorer(self, available: Sequence[str], default: str | None) -> str:
        """Return the scorer that the user chose, or `default`. Asks for one if it is absent."""
        wanted = self.recipe.scorer or default
        if wanted is None or wanted not in available:
            problem = f"has no scorer {quoted(wanted)}" if wanted else "has several scorers"
            names = listed(map(quoted, available), most=MAX_CHOICES, last="or")
            text = f"{problem}. Pick {names}" + hint("scorer")
            raise self.file.question(
                Doubt("guess", "It " + text),
                replace(self.recipe, scorer=next(iter(available), None)),
                scorers=tuple(available),
                said="it " + text,
            )
        return wanted


class Format(Protocol):
    """How one harness's results are read. Subclass it to inherit the defaults.

    A harness that spreads a run over a folder returns a log for each file, all with the same
    `System.origin`, and reaches the files around it through `SourceFile.sidecars`.
    """

    name: str
    suffixes: tuple[str, ...] = (".json", ".jsonl")
    """The endings of the files that are worth opening in a folder."""
    file_names: tuple[str, ...] = ()
    """The exact names of other files that it needs."""
    bulk: Bulk = MappingProxyType({})
    """For JSON records that have the key, the large fields that `read` can do without."""
    records_calls: bool = False
    """Whether its transcripts can hold tool calls."""

    def companion(self, source: SourceFile) -> str | None:
        """Say what the file is, if its place shows it to be a by-product of this harness.

        Every format is asked this before the file is opened, so judge by its location and by the
        files around it. It is skipped with this text as the reason, whatever it holds.
        """
        return None

    def recognises(self, source: SourceFile) -> bool:
        """Say whether this harness wrote the file. No two formats accept one file."""

    def read(self, source: SourceFile) -> Iterable[Log]:
        """Read the trial rows. Raises InputError, or NoResultsError for a companion file."""

    def fetch(self, source: SourceFile, place: str) -> TrialDetail:
        """Read all that the harness recorded about the trial at a row's `place`."""

    def transcripts(self, source: SourceFile, places: Sequence[str]) -> Iterator[TrialDetail]:
        """Do as `fetch` for many places. Only the calls, the expected calls and the number of
        steps are needed, so a format may leave out the rest for speed."""
        return (self.fetch(source, place) for place in places)

    def transcript_bytes(self, source: SourceFile) -> int:
        """Say about how much `transcripts` reads for all the trials, or 0 if there are no calls."""
        return source.file.path.stat().st_size if self.records_calls else 0


@cache
def formats() -> tuple[Format, ...]:
    """Return the `FORMAT` of each module in `passk.ingest.harnesses` that has one."""
    package = importlib.import_module("passk.ingest.harnesses")
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return tuple(module.FORMAT for module in modules if hasattr(module, "FORMAT"))


@cache
def _bulk() -> Bulk:
    return {key: keys for format in formats() for key, keys in format.bulk.items()}
