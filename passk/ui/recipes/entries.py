"""Gives recipes to files in the reading options, and takes them away when the files go."""

import glob
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from passk.ingest import Dataset
from passk.model import declared
from passk.model.options import FileRecipe, ReadOptions
from passk.model.recipe import GRADING, Recipe
from passk.text.message import options_in
from passk.ui.recipes.groups import Group
from passk.ui.uploads import is_under


class OwnRecipe(FileRecipe):
    """For exactly the files that it names: that of `a.csv` does not reach `later/a.csv`."""

    __slots__ = ()

    def matches(self, *paths: str) -> bool:
        return any(path in self.match for path in paths)


class Tag(FileRecipe):
    """Tags all the files of one upload. It stays when their recipes change."""

    __slots__ = ()

    def matches(self, *paths: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in self.match for path in paths)


def with_tag(options: ReadOptions, entry: str, tag: str | None) -> ReadOptions:
    """Give an uploaded file, folder or archive this tag in place of any that it had."""
    own = Tag((f"{glob.escape(entry)}*",), Recipe(tag=tag))
    kept = (
        one._replace(recipe=replace(one.recipe, tag=None))
        if all(is_under(name, entry) for name in one.match)
        else one
        for one in options.files
        if one.match != own.match
    )
    return replace(options, files=(*kept, own) if tag else tuple(kept))


def entry_for(group: Group, recipe: Recipe) -> FileRecipe:
    """The names of sheets may be patterns."""
    return (FileRecipe if group.sheets else OwnRecipe)(group.names, recipe)


def with_recipe(data: Dataset, options: ReadOptions, group: Group, recipe: Recipe) -> ReadOptions:
    """Give a group this recipe in place of any that it had. It keeps its tag."""
    taken, kept = set(group.names), []
    for one in options.files:
        touched = not isinstance(one, Tag) and any(map(one.matches, taken))
        named = bound(data, one) if touched else one
        kept.append(named._replace(match=tuple(name for name in named.match if name not in taken)))
    rest = replace(options, files=tuple(one for one in kept if one.match))
    tag, left = (one.recipe_for(group.names[0]).tag for one in (options, rest))
    recipe = replace(beyond(options.recipe, recipe), tag=None if tag == left else tag)
    return replace(options, files=(*rest.files, entry_for(group, recipe)))


def bound(data: Dataset, entry: FileRecipe) -> FileRecipe:
    """Tie an entry to the loaded files that it matches, or else to those files' sheets."""
    if names := tuple(file.name for file in data.load.reports if entry.matches(*file.paths)):
        return OwnRecipe(names, entry.recipe)
    sheets = (
        f"{file.name}/{sheet}"
        for book, _, sheet in (pattern.rpartition("/") for pattern in entry.match)
        for file in data.load.reports
        if file.suffix.startswith(".xls") and entry._replace(match=(book,)).matches(*file.paths)
    )
    return FileRecipe(tuple(sheets), entry.recipe)


def beyond(common: Recipe, recipe: Recipe) -> Recipe:
    """Leave out what is set for all files, so that a later change to that reaches these too."""
    own = {name: value for name, value in vars(recipe).items() if value != getattr(common, name)}
    if any(own.get(name) for name in GRADING):
        own |= {name: getattr(recipe, name) for name in GRADING}
    return Recipe(**own)


def without_files(options: ReadOptions, gone: Collection[str]) -> ReadOptions:
    """Take these files, folders or archives out of every recipe."""

    def left() -> Iterator[FileRecipe]:
        for one in options.files:
            if names := tuple(n for n in one.match if not any(is_under(n, g) for g in gone)):
                yield one._replace(match=names)

    return replace(options, files=tuple(left()))


def with_new_names(options: ReadOptions, names: Mapping[str, str]) -> ReadOptions:
    """Follow the files and archives that are now shown under other names."""

    def followed(name: str) -> str:
        above = map(str, PurePosixPath(name).parents)
        old = next((path for path in (name, *above) if path in names), "")
        return names.get(old, "") + name.removeprefix(old)

    files = (
        one._replace(match=tuple(map(followed, one.match))) if isinstance(one, OwnRecipe) else one
        for one in options.files
    )
    return replace(options, files=tuple(files))


def without_leftovers(data: Dataset) -> ReadOptions:
    """Drop the options that name a file, column, model or benchmark that is no longer there."""
    options, load = data.options, data.load
    named = {name for problem in load.problems for name in options_in(problem)[:1]}
    lost = {name: None for name in declared.changed(options.recipe) if name in named}
    if load.problems:
        return replace(options, recipe=options.recipe.without(lost))
    there = any(run.benchmark == options.benchmark for run in load.runs)
    names = [file.name for file in load.reports]
    files = (one for one in options.files if not isinstance(one, Tag) or one.matches(*names))
    ignored = tuple(name for name in options.recipe.ignore_column if name not in load.unmatched)
    return replace(
        options,
        recipe=replace(options.recipe, ignore_column=ignored),
        files=tuple(e for e in files if not (e.picked and e.match[0] in load.unmatched)),
        rename=tuple(one for one in options.rename if one.old not in load.unmatched),
        benchmark=options.benchmark if there else None,
        labels=None if "labels" in load.unmatched else options.labels,
    )
