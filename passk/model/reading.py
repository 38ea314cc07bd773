"""How the files of one layout are read, or would be: what a question and the form both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from passk.model.recipe import Names, Recipe
from passk.text.words import count, count_range, listed, percent, quoted

DoubtKind = Literal[
    "guess",
    "ending",
    "empty",
    "word",
    "scale",
    "total",
    "repeat",
    "copy",
    "task",
    "agent",
    "system",
    "grade",
    "label",
    "tries",
]


class Doubt(NamedTuple):
    """One reason why a recipe is not used at once."""

    kind: DoubtKind
    text: str
    """A whole sentence."""
    columns: Names = ()
    """The columns that it is about."""
    values: Names = ()
    """Some of the values in question."""
    row: Mapping[str, str] | None = None
    """A row that shows it."""
    sources: frozenset[int] = frozenset()
    """The tables that it concerns, unless that is all of them."""


class Totals(NamedTuple):
    """What a recipe gives."""

    models: int
    tasks: int
    fewest: int
    """The trials of the task that has fewest, for one model."""
    most: int
    trials: int
    passes: int
    errors: int

    def __str__(self) -> str:
        each = (
            count(1, "trial") if self.most == 1 else f"{count_range(self.fewest, self.most)} trials"
        )
        ungraded = f" and {self.errors:,} have no grade" if self.errors else ""
        return (
            f"{count(self.models, 'model')}, {count(self.tasks, 'task')} and {each} each, of which"
            f" {percent(self.passes / self.trials)} pass{ungraded}"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    files: Names
    """By the names that passk shows."""
    match: Names
    """Patterns that match these files, and no others of the load."""
    recipe: Recipe
    """The recipe in force or, if there are doubts, the one proposed. Columns have exact names."""
    doubts: tuple[Doubt, ...] = ()
    """If there are any, the files wait for the user."""
    totals: Totals | None = None
    """None if the recipe counts nothing yet."""
    columns: Names = ()
    rows: Sequence[Sequence[str]] = ()
    """The first rows."""
    values: Mapping[str, Names] = field(default_factory=dict)
    """For the columns that have few values in the first rows, those values."""
    row_paths: Names = ()
    """For JSON, the places where the trials could be, the likeliest first."""
    scorers: Names = ()
    """For a harness's logs, the values that `scorer` can take."""

    @property
    def doubt_texts(self) -> list[str]:
        """The doubts, with one sentence for all the columns of which it says the same."""
        alike: dict[Names, list[str]] = {}
        for doubt in self.doubts:
            name = quoted(doubt.columns[0]) if len(doubt.columns) == 1 else "\0"
            alike.setdefault(tuple(doubt.text.split(name, 1)), []).append(name)
        return [listed(names, 6).join(around) for around, names in alike.items()]
