"""How input is read. The library, the command line and the dashboard share these options."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple, Self

from passk.model import declared
from passk.model.declared import Declaration, declarations, flag, one_of, option
from passk.model.errors import PasskError
from passk.model.recipe import Conditions, Names, Recipe
from passk.text.words import listed, quoted

ErrorRule = Literal["fail", "exclude"]
TABLES = ("task_info", "labels")
_PICK = re.compile(r"(.+?):-*([a-z_-]+)=(.*)", re.DOTALL)
_SHARE = re.compile(r"([^=]+)=(.+):([^:]+)", re.DOTALL)


class FileRecipe(NamedTuple):
    """A recipe for some files only."""

    match: Names
    """Each is the end of a file's path, and may hold `*`. After `/`, it is the whole name."""
    recipe: Recipe
    picked: bool = False
    """Whether it comes from `--pick`, and so holds for all tables with those files' headers."""

    def matches(self, *paths: str) -> bool:
        return any(ends_like(path, pattern) for pattern in self.match for path in paths)


def ends_like(path: str, pattern: str) -> bool:
    if pattern.startswith("/"):
        return pattern in (path, f"/{path}") or ("*" in pattern and fnmatchcase(path, pattern))
    ending = "/" + pattern.removeprefix("./")
    return f"/{path}".endswith(ending) or ("*" in ending and fnmatchcase(f"/{path}", f"*{ending}"))


class Rename(NamedTuple):
    old: str
    """A model's name, or a pattern."""
    new: str

    def __str__(self) -> str:
        return f"{self.old}={self.new}"


def _renames(value: Any, flag: str) -> tuple[Rename, ...]:
    pairs = declared.pairs(value, flag)
    if not all(isinstance(name, str) and name for pair in pairs for name in pair):
        raise PasskError(flag + " takes OLD=NEW, where OLD may be a pattern such as 'run-*'.")
    return tuple(map(Rename._make, pairs))


class Share(NamedTuple):
    """The fraction of real use that falls on the tasks with one value in a column."""

    column: str
    value: str
    fraction: float

    def __str__(self) -> str:
        return f"{self.column}={self.value}:{self.fraction:.12g}"


def _shares(value: Any, flag: str) -> tuple[Share, ...]:
    items = value if isinstance(value, list | tuple) and not isinstance(value, Share) else [value]
    found = []
    for item in items:
        text = str(item) if isinstance(item, Share) else declared.text(item, flag)
        if not (parts := _SHARE.fullmatch(text)):
            raise PasskError(flag + " takes COLUMN=VALUE:FRACTION, as in 'topic=refund:0.6'.")
        found.append(Share(parts[1].strip(), parts[2].strip(), declared.FRACTION(parts[3], flag)))
    return tuple(found)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of a load. Each, and each of `Recipe`'s, is a flag and a keyword of `load`."""

    errors: ErrorRule = option(
        "What a trial with no grade counts as.", "fail|exclude", one_of("fail", "exclude"), "fail"
    )
    benchmark: str | None = option("Keep one benchmark.", "NAME")
    where: Conditions = option(
        "Keep the tasks where this holds.",
        "COND",
        declared.conditions,
        (),
        repeatable=True,
        label="Keep only tasks with",
    )
    task_info: str | None = option("A table of more columns for each task.", "FILE")
    labels: str | None = option("A table of reference labels, to check the grader.", "FILE")
    weight_column: str | None = option(
        "The column that weights tasks by real use.", "NAME", label="Weight tasks by"
    )
    share: tuple[Share, ...] = option(
        "The share of real use that a slice of the tasks has. The others divide the rest.",
        "COLUMN=VALUE:FRACTION",
        _shares,
        (),
        repeatable=True,
        label="Type traffic shares by",
    )
    family_column: str | None = option(
        "The column of task families; or stem or none.", "NAME", label="Families"
    )
    name: str | None = option("Treat all input as one model with this name.", "NAME")
    by_file: bool = option("Make a run of each file.", "", declared.switch, default=False)
    by_folder: bool = option("Make a model of each folder.", "", declared.switch, default=False)
    rename: tuple[Rename, ...] = option(
        "Rename models; equal names pool.", "PATTERN=NEW", _renames, (), repeatable=True
    )
    date_order: Literal["dmy", "mdy"] | None = option(
        "Whether dates start with the day or the month.", "dmy|mdy", one_of("dmy", "mdy")
    )
    recipe: Recipe = Recipe()
    """For all files. A column that it names applies to the tables that have it."""
    files: tuple[FileRecipe, ...] = ()
    """Laid over `recipe` in order, for the files that they match."""
    config: str | None = None
    """The file that some of these options came from."""

    def updated(self, **given: Any) -> Self:
        """Set options by name, from what a user gave. None resets one. Raises PasskError.

        An option of a recipe then holds for every file, unless `pick` sets it for some.
        """
        known = {*declarations(self), *declarations(Recipe), "pick"}
        if unknown := given.keys() - known:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        values = declared.parsed(Recipe, given)
        recipe = self.recipe.without(values).overridden_by(Recipe(**values))
        files = [one._replace(recipe=one.recipe.without(values)) for one in self.files]
        files += _picks(given.get("pick") or ())
        return replace(
            self, **declared.parsed(type(self), given), recipe=recipe, files=tuple(files)
        )

    def recipe_for(self, *paths: str) -> Recipe:
        """The options that are given for the file with these names."""
        recipe = self.recipe
        for one in self.files:
            if one.matches(*paths):
                recipe = recipe.overridden_by(one.recipe)
        return recipe

    @property
    def reading(self) -> "ReadOptions":
        """These options without those that `Settings` adds."""
        return ReadOptions(**{one.name: getattr(self, one.name) for one in fields(ReadOptions)})

    @property
    def tables(self) -> dict[str, str]:
        """The paths of the tables that are read beside the results, by option."""
        return {name: path for name in TABLES if (path := getattr(self, name))}

    @property
    def task_columns(self) -> Names:
        """The columns that the user named to filter, weight or group the tasks by."""
        sliced = (one.column for own in (self.where, self.share) for one in own)
        named = (*sliced, self.weight_column, self.family_column)
        return tuple(dict.fromkeys(filter(None, named)))

    def arguments(self, paths: Collection[str]) -> Iterator[str]:
        """The command-line arguments that read the files with these paths in the same way."""
        for name, value in (*declared.typed(self.reading), *declared.typed(self.recipe)):
            yield from [name] if value is None else [name, value]
        for one in self.files:
            for pattern in (
                p for p in one.match if p in paths or any(ends_like(f, p) for f in paths)
            ):
                for name, value in declared.typed(one.recipe):
                    yield from ("--pick", f"{pattern}:{name[2:]}={value or 'true'}")


def _picks(pick: Any) -> Iterator[FileRecipe]:
    """Read texts such as `a.csv:task-column=Case`, or {"a.csv": {"task_column": "Case"}}."""
    given: dict[str, dict[str, Any]] = defaultdict(dict, pick if isinstance(pick, Mapping) else {})
    for text in () if isinstance(pick, Mapping) else pick:
        if not (match := _PICK.fullmatch(text)):
            raise PasskError("--pick takes FILE:OPTION=VALUE, as in 'a.csv:task-column=Case'.")
        given[match[1]].setdefault(match[2].replace("-", "_"), []).append(match[3])
    for file, own in given.items():
        if unknown := own.keys() - declarations(Recipe).keys():
            names = listed((flag(name)[2:] for name in declarations(Recipe)), 99, "or")
            raise PasskError(
                f"{quoted(min(unknown))} cannot be set for one file (--pick). Use {names}."
            )
        values = own if isinstance(pick, Mapping) else from_flags(own, declarations(Recipe))
        yield FileRecipe((file,), Recipe(**declared.parsed(Recipe, values)), picked=True)


def from_flags(given: Mapping[str, list[str]], known: Mapping[str, Declaration]) -> dict[str, Any]:
    """Take each option's values from the command line. Raises PasskError if one came too often."""
    repeatable = {name for name, one in known.items() if one.repeatable}
    for name in (name for name, values in given.items() if values[1:] and name not in repeatable):
        several = name in known and known[name].parse is declared.texts
        advice = " Put commas between several." if several else ""
        if name == "outcome_column":
            advice = " If all must hold for a pass, give --pass-if for each."
        raise PasskError(f"{flag(name)} is given more than once.{advice}")
    return {name: own if name in repeatable else own[0] for name, own in given.items()}
