"""Reads and writes `passk.toml`. Its keys are the names of the options."""

import difflib
import json
import os
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from passk.model import declared
from passk.model.declared import declarations, flag
from passk.model.errors import InputError, PasskError
from passk.model.options import TABLES, FileRecipe, ReadOptions
from passk.model.reading import Reading
from passk.model.recipe import Recipe, Tool
from passk.model.settings import Settings
from passk.text.escape import printable
from passk.text.masking import masked
from passk.text.words import count, quoted

DEFAULT_PATH = Path("passk.toml")
_HEADING = """\
# How passk reads these results, and what it asks of them. Each key is the name of an option.
# Every command that runs in this folder reads this file, and its own options override it."""
_PATHS = (*TABLES, "history")
_SIDES = ("baseline", "candidate")


def configured(config: str | os.PathLike[str] | None = None) -> Settings:
    """Return the options in a file, or else those in ./passk.toml if there is one."""
    if config is None and not os.path.lexists(DEFAULT_PATH):
        return Settings()
    path = Path(config or DEFAULT_PATH).expanduser()
    try:
        return from_toml(path.read_bytes(), str(path), folder=path.parent)
    except OSError as error:
        raise InputError(f"{path}: it cannot be read ({error.strerror}).") from None


def from_toml(content: bytes, name: str, *, folder: Path | None) -> Settings:
    """Parse a file whose paths start from `folder`. With None, for an upload, it may name none."""
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
        entries = document.pop("files", [])
        if not isinstance(entries, list) or not all(isinstance(one, dict) for one in entries):
            raise PasskError("write each recipe under a line `[[files]]`.")
        given = _by_name(document, [*declarations(Settings), *declarations(Recipe)])
        settings = Settings().updated(**_with_paths(given, folder))
        return replace(settings, files=tuple(map(_entry, entries)), config=name)
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name}: it is not valid TOML ({error}).") from None
    except PasskError as error:
        raise InputError(f"{name}: " + str(error)) from None


def _with_paths(given: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """A side of a comparison is a path if there is one of that name, and otherwise a model."""
    for name in given.keys() & {*_PATHS, *_SIDES}:
        given[name] = text = declared.name(given[name], flag(name))
        if folder is not None:
            path = folder / os.path.expanduser(text)  # noqa: PTH111 (Path raises on "~nobody")
            given[name] = str(path) if name in _PATHS or os.path.lexists(path) else text
        elif name in _PATHS:
            raise PasskError(f"an uploaded file cannot name a path. Remove `{flag(name)[2:]}`.")
    return given


def _entry(entry: Mapping[str, Any]) -> FileRecipe:
    given = _by_name(entry, ["match", *declarations(Recipe)])
    match = declared.texts(given.get("match", "*"), "match")
    return FileRecipe(match, Recipe(**declared.parsed(Recipe, given)))


def tool_from(document: Mapping[str, Any]) -> Tool:
    """Parse a shipped recipe. Beside its own keys, it has those of a `[[files]]` entry."""
    given = _by_name(document, ["tool", "fields", "owns_folder", *declarations(Recipe)])
    fields, recipe = declared.texts(given["fields"], "fields"), declared.parsed(Recipe, given)
    return Tool(given["tool"], fields, Recipe(**recipe), given.get("owns_folder", False))


def _by_name(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    names = {flag(name)[2:]: name for name in known}
    for key in sorted(table.keys() - names.keys()):
        if flag(key) in map(flag, declarations(Settings).keys() - set(known)):
            raise PasskError(
                f"{quoted(key)} holds for all files. Put it above the first [[files]]."
            )
        if isinstance(table[key], dict):
            raise PasskError(f"[{key}] is no section. Put all keys at the top, or under [[files]].")
        spelling = flag(key)[2:]
        like = [spelling] if spelling in names else difflib.get_close_matches(key, names, 1, 0.7)
        hint = "".join(f" Did you mean {one}?" for one in like)
        raise PasskError(f"there is no key {quoted(key)}.{hint}")
    return {names[key]: value for key, value in table.items()}


def to_toml(options: ReadOptions, readings: Sequence[Reading], *, folder: Path = Path()) -> str:
    """Write the options for all files, and a commented recipe for each layout."""
    options = options.updated(**{n: os.path.relpath(p, folder) for n, p in options.tables.items()})
    # Logs have no recipe of their own, and these are the options that reach them.
    for_logs = ("threshold", "scorer", "encoding", "copies", "lookalikes", "label_column")
    blocks = [[_HEADING], [*_assignments(options), *_assignments(options.recipe, for_logs)]]
    written = {name for reading in readings for name in reading.files}
    for one in options.files:
        if one.recipe.tag or not any(map(one.matches, written)):
            blocks.append(["[[files]]", f"match = {_value(one.match)}", *_assignments(one.recipe)])
    for reading in readings:
        said = [f"{count(len(reading.files), 'file')}, such as {reading.files[0]}."]
        said += [f"Check: {text}" for text in reading.doubt_texts]
        said += [f"This gives {reading.totals}."] if reading.totals else []
        lines = [*(f"# {printable(masked(line))}" for line in said), "[[files]]"]
        lines += [f"match = {_value(reading.match)}", *_assignments(reading.recipe)]
        if reading.columns and not (reading.totals or reading.recipe.skip):
            lines.append(f"# The columns are {printable(', '.join(reading.columns[:50]))}.")
            missing = {"task": not reading.recipe.task_column, "outcome": not reading.recipe.graded}
            lines += (f'# {role}-column = ""' for role, lacks in missing.items() if lacks)
        blocks.append(lines)
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _assignments(options: Any, only: Collection[str] = ()) -> Iterator[str]:
    for name, value in declared.changed(options).items():
        if not only or name in only:
            assignment = f"{flag(name)[2:]} = {_value(value)}"
            yield f"{assignment:44}  # {declarations(options)[name].help}"


def _value(value: Any) -> str:
    """TOML spells these as JSON does, but for the one control character that JSON leaves bare."""
    if type(value) is tuple:
        items = [item if isinstance(item, int | float) else str(item) for item in value]
        value = items if items[1:] else items[0]
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
