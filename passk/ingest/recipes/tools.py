"""Reads a known tool's tables by the recipe that passk ships for it, in `shipped/`."""

import tomllib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from passk.ingest.files.input_file import InputFile, NoResultsError
from passk.ingest.format import SourceFile
from passk.ingest.recipes.layouts import Layout
from passk.ingest.recipes.sample import Columns, chosen, names_of
from passk.ingest.recipes.tables import Table, open_tables
from passk.ingest.vocabulary import names
from passk.model import declared
from passk.model.conditions import Condition
from passk.model.config import tool_from
from passk.model.declared import hint
from passk.model.paths import match_path
from passk.model.reading import Doubt
from passk.model.recipe import EVERY_COLUMN, GRADING, OUTCOME_WORDS, Names, Recipe, Tool
from passk.store import Database
from passk.text.words import listed, quoted

_FAULTS = ("hallucination", "hallucinated", "toxicity", "toxic", "refusal", "bias")
"""Usual scorers that give 1 where they find the fault."""


@cache
def tools() -> tuple[Tool, ...]:
    files = sorted(Path(__file__).with_name("shipped").glob("*.toml"))
    return tuple(tool_from(tomllib.loads(file.read_text("utf-8"))) for file in files)


def skip_by_product(source: SourceFile) -> None:
    """Raise NoResultsError for a file in a folder that a tool's result stands for."""
    if source.file.chosen or source.recipe.path_columns:
        return
    for tool in (tool for tool in tools() if tool.owns_folder):
        name = (tool.recipe.path_columns or "").rpartition("/")[2]
        for _, found in source.sidecars.markers(source.file, name):
            if isinstance(found, dict) and _wrote(tool, found):
                raise NoResultsError(f"a by-product of {tool.name}, whose {name} has the results")


def open_with_tools(
    source: SourceFile, database: Database, parts: Sequence[InputFile], number: int
) -> list[Table]:
    """Return a file's tables, each with the tool that wrote it, if that is known."""
    tables = open_tables(source, database, parts, number, _tool_of(source.first))
    return [replace(table, tool=table.tool or _tool_of(table.raw.columns)) for table in tables]


def as_its_tool_means(table: Table) -> Table:
    """Lay the user's options over the tool's recipe. Raises InputError if that cannot apply."""
    if (tool := table.tool) is None:
        return table
    if table.rows and table.rows.paths[0] not in (tool.recipe.rows, "[]", "."):
        return replace(table, tool=None)  # The user reads other rows than the tool's.
    paths = table.given.path_columns or tool.recipe.path_columns
    if paths and not match_path(paths, table.origin):
        problem = f"{tool.name} wrote it, but its path does not fit {quoted(paths)}."
        raise table.file.error(
            problem + " Bring the whole folder, or give a pattern" + hint("path_columns")
        )
    columns = Layout([table], paths).sample
    recipe = _merged(_expanded(tool.recipe, names_of(columns)), table.given, columns)
    table = replace(table, raw=replace(table.raw, format=tool.name))
    if _applicable(table.given, columns).keys() & GRADING or not tool.recipe.outcome_column:
        return replace(table, given=recipe)
    if not recipe.outcome_column:
        wanted = listed(map(quoted, tool.recipe.outcome_column))
        problem = f"{tool.name} wrote it, but it has no grades in a column {wanted}."
        raise table.file.error(
            problem + " Export a CSV with the scores, or name their column" + hint("outcome_column")
        )
    return _with_one_grade(replace(table, given=recipe), chosen(columns, recipe.outcome_column))


def _tool_of(fields: Collection[str]) -> Tool | None:
    return next((tool for tool in tools() if _wrote(tool, fields)), None)


def _wrote(tool: Tool, fields: Collection[str]) -> bool:
    return all(_like(fields, [pattern]) for pattern in tool.fields)


def _like(fields: Iterable[str], patterns: Sequence[str]) -> Names:
    return tuple(field for field in fields if any(fnmatchcase(field, one) for one in patterns))


def _expanded(recipe: Recipe, header: Names) -> Recipe:
    """Put the columns that fit in place of each role's patterns."""
    ignored = _like(header, [one for one in recipe.ignore_column if one != EVERY_COLUMN])
    free = [name for name in header if name not in ignored]
    roles: dict[str, Any] = {
        f"{role}_column": _like(free, own)
        for role, own in recipe.roles.items()
        if role == "outcome" or "*" in "".join(own)
    }
    rest = [one for one in recipe.ignore_column if one == EVERY_COLUMN]
    return replace(recipe, **roles, ignore_column=tuple(rest) or ignored)


def _columns_of(recipe: Recipe) -> dict[str, Names]:
    """Return the columns that each option names."""
    tested = {name: tuple(one.column for one in own) for name, own in recipe.conditions.items()}
    return {f"{role}_column": own for role, own in recipe.roles.items()} | tested


def _applicable(given: Recipe, columns: Columns) -> dict[str, Any]:
    """Return the options but for those that name only columns of some other table."""
    named = _columns_of(given)
    return {
        name: value
        for name, value in declared.changed(given).items()
        if name not in named or any(chosen(columns, [one]) for one in named[name])
    }


def _merged(own: Recipe, given: Recipe, columns: Columns) -> Recipe:
    """A column that the user ignores or gives a role loses the tool's use for it. Words add up."""
    given = Recipe(**_applicable(given, columns))
    used = (*given.ignore_column, *(name for role in given.roles.values() for name in role))
    taken = {column.name for name in used for column in chosen(columns, [name])}
    lost = {name: None for name, named in _columns_of(own).items() if taken & set(named)}
    recipe = own.without(lost).overridden_by(given)
    # The tool's words are for its own outcome, and give way to the user's.
    same = names_of(chosen(columns, recipe.outcome_column)) == own.outcome_column
    said = {
        word for name in OUTCOME_WORDS for text in getattr(given, name) for word in text.split(",")
    }
    words: dict[str, Any] = {
        name: (*(w for w in getattr(own, name) if same and w not in said), *getattr(given, name))
        for name in OUTCOME_WORDS
    }
    return replace(recipe, **words)


def _with_one_grade(table: Table, scorers: Columns) -> Table:
    """Ask unless there is one scorer, whose high scores are surely the good ones."""
    quotes, advice = listed(map(quoted, names_of(scorers))), hint("outcome_column", "pass_if")
    if scorers[1:]:
        usable = names_of(one for one in scorers if one.values and one.holds_outcomes)
        every = tuple(map(Condition, usable or names_of(scorers)))
        table = replace(table, given=replace(table.given, outcome_column=(), pass_if=every))
        text = f"{quotes} could each be the outcome. Pick one, or say which must hold"
    elif not scorers[0].values:
        text = f"{quotes} is empty. Say where the grades are"
    elif scorers[0].mentions(names.INVERTED + _FAULTS):
        text = f"A high score in {quotes} may be a failure. Say what passes"
    else:
        return table
    return replace(table, doubts=(Doubt("guess", text + advice),))
