"""Carries recipes into a `passk.toml` and out of one, to a command, and to like files."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from passk.ingest import Dataset
from passk.model import config, declared
from passk.model.declared import flag
from passk.model.errors import PasskError, QuestionError
from passk.model.options import FileRecipe, ReadOptions
from passk.model.settings import ASKING, Settings
from passk.text.escape import printable
from passk.text.words import listed, quoted
from passk.ui import data_sources
from passk.ui.data_sources import Source
from passk.ui.recipes import entries
from passk.ui.recipes.groups import Group, groups_of

FILE_NAME = config.DEFAULT_PATH.name
_MOST_WORDS, _MOST_BYTES = 40, 2**22


def to_toml(data: Dataset, settings: Settings | None = None) -> str:
    """It holds no proposal that the user has not confirmed, and no path on the server."""
    settled = [reading for reading in data.load.readings if not reading.doubts]
    asked = {name: getattr(settings, name) for name in ASKING} if settings else {}
    options = Settings(**vars(data.options.reading), **asked)
    benchmark = (settings and settings.benchmark) or options.benchmark
    text = config.to_toml(
        replace(options, task_info=None, labels=None, benchmark=benchmark), settled
    )
    for option, path in options.tables.items():  # Without it, commands would give other numbers.
        name = printable(Path(path).name)
        text = f"# Also give {flag(option)} with your copy of {name}.\n{text}"
    return text


def command(data: Dataset) -> str:
    """The command that reads the same way. Long recipes are left to the downloaded file."""
    options = data.arguments()
    if len(options) > _MOST_WORDS:
        info = ReadOptions().updated(**data.options.tables)
        options = ["--config", FILE_NAME, *info.arguments(())]
    return shlex.join(["passk", "summary", *map(str, data.given), *options])


def with_toml(source: Source, path: Path) -> ReadOptions:
    """Give an uploaded file's recipes to the loaded files. Raises PasskError if they do not fit."""
    if path.stat().st_size > _MOST_BYTES:
        raise PasskError(f"{path.name} is too large to be a file of recipes.")
    given = config.from_toml(path.read_bytes(), path.name, folder=None)
    if not source.inputs:
        raise PasskError(f"{path.name} says how to read results. Upload it with them, or after.")
    data = data_sources.load(source)
    own = [one for one in _for_loaded_files(data, given.files) if one.match]
    if given.files and not own:
        wanted = listed(quoted(name) for one in given.files for name in one.match)
        raise PasskError(f"{path.name} is for {wanted}, and no such file is loaded.")
    in_force = Settings(**vars(data.options))
    options: ReadOptions = in_force.updated(
        **declared.changed(given), **declared.changed(given.recipe)
    )
    options = entries.without_files(options, {name for one in own for name in one.match})
    own = [one._replace(recipe=entries.beyond(options.recipe, one.recipe)) for one in own]
    options = replace(options, files=(*options.files, *own))
    known = set(map(str, data.failures))
    for failure in data_sources.load(replace(source, options=options, lost_files=False)).failures:
        if not isinstance(failure, QuestionError) and str(failure) not in known:
            raise PasskError(f"{path.name} was not used. " + str(failure))
    return options


def _for_loaded_files(data: Dataset, given: Sequence[FileRecipe]) -> Iterator[FileRecipe]:
    """The recipe of a loaded `a.csv` leaves `later/a.csv` alone, if that has a recipe too."""
    bound = [entries.bound(data, one) for one in given]
    recipes = Counter(name for one in bound for name in one.match)
    for written, one in zip(given, bound, strict=True):
        exact = set(written.match) <= set(one.match)
        names = (n for n in one.match if not exact or n in written.match or recipes[n] == 1)
        yield one._replace(match=tuple(names))


def lent(before: Source, after: Source) -> tuple[ReadOptions, list[str]]:
    """Read new files by the recipe of like files that are loaded, if it leaves no doubt.

    Also return a sentence on each such loan.
    """
    options, said = after.options, list[str]()
    if not any(isinstance(one, entries.OwnRecipe) for one in before.options.files):
        return options, said
    old, new = data_sources.load(before), data_sources.load(after)
    lenders = {g.kind: g for g in groups_of(old) if g.kind and _has_own(old, g) and not g.waits}
    for group in groups_of(new):
        if (lender := lenders.get(group.kind)) and not _has_own(new, group):
            tried = entries.with_recipe(
                new, options, group, old.options.recipe_for(lender.names[0])
            )
            data = data_sources.load(replace(after, options=tried))
            unread = {file.name for file in data.files if file.error}
            if data.runs and unread.isdisjoint([*group.reading.files, *lender.reading.files]):
                options = tried
                said.append(f"The recipe of {lender.title} also reads {group.title}.")
    return options, said


def _has_own(data: Dataset, group: Group) -> bool:
    own = (one for one in data.options.files if isinstance(one, entries.OwnRecipe))
    return any(one.matches(*group.names) for one in own)
