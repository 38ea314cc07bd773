"""What a saved snapshot says about itself. docs/saved-format.md describes each field.

These names are a stored format: every later release must read them as they are.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from passk.model.snapshot import TimeSource
from passk.text.masking import masked_data, masked_settings

FORMAT_VERSION = 1
SUFFIX = ".passk.parquet"


@dataclass(frozen=True, kw_only=True)
class Header:
    """Text that is unknown is empty."""

    id: str
    """Equal for two saves of the same snapshot."""
    system: str
    named_by: Literal["results", "user", "path"]
    model: str
    agent: str
    settings: Mapping[str, str]
    benchmark: str
    label: str
    name: str
    time: str
    time_source: TimeSource
    time_column: str
    saved_at: str
    saved_by: str
    sources: Sequence[Mapping[str, str]]
    """The `name`, `sha256` and `format` of each file that the trials came from."""
    rows: Literal["trials", "counts"]
    pass_rule: str
    scorers: Sequence[str]
    threshold: float | None
    attributes: Sequence[str]
    weight_column: str
    family_column: str
    planned_trials: int | None
    unstarted_tasks: int
    disagreeing_sources: Sequence[str]
    notes: Sequence[Mapping[str, str | bool]]
    """The `code`, `message`, its `plain` form and `headline` of each note on the source files."""
    masked_on_reading: bool = False
    """False if the trials were first saved by a release that did not mask credentials."""
    former_names: Sequence[str] = ()
    """The names that it had before `system`. Later results with one of them join its history."""
    replaces: Sequence[str] = ()
    """The `saved_at` of earlier saves of these trials, which no longer count."""
    labelled: bool = False
    """Whether some of its trials have a reference label."""
    screen_settings: dict[str, list[str]] = field(default_factory=dict)
    """The dashboard's options when it was saved, each with its values as typed."""

    def masked(self) -> "Header":
        settings = dict(masked_settings(self.settings.items()))
        return replace(self, **masked_data(vars(self), distinct=True) | {"settings": settings})

    @property
    def shown_label(self) -> str:
        return self.label or self.time[:10] or self.name

    @property
    def run_key(self) -> tuple[object, ...]:
        """What two saves of one run have in common, even if it went on between them."""
        return self.system, tuple(self.settings.items()), self.benchmark, self.name

    @property
    def occasion(self) -> tuple[object, ...]:
        """Equal for all saves of one run at one time, under whatever options."""
        timed = self.time_source in ("log", "column")
        name, hashes = "" if timed or self.label else self.name, () if timed else self.hashes
        return self.run_key[:-1], self.label, self.time, name, hashes

    @property
    def hashes(self) -> frozenset[str]:
        return frozenset(source["sha256"] for source in self.sources)
