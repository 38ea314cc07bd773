"""Finds the options that the numbers would silently ignore."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from passk.ingest.files.input_file import InputFile
from passk.ingest.parsing import Parsed
from passk.ingest.recipes.layouts import Layout
from passk.ingest.recipes.sample import chosen, columns_of
from passk.ingest.recipes.tables import Table
from passk.model import declared
from passk.model.declared import hint
from passk.model.options import ReadOptions
from passk.model.recipe import EVERY_COLUMN, OUTCOME_WORDS, Names, Recipe
from passk.text.words import listed, quoted

_FOR_LOGS_TOO = (
    "skip",
    "tag",
    "encoding",
    "path_columns",
    "threshold",
    "scorer",
    "copies",
    "lookalikes",
    "ignore_column",
)


def unmatched_picks(
    options: ReadOptions, files: Collection[InputFile], tables: Sequence[Table]
) -> dict[str, str]:
    """Return a message for each pick that names no file, by that name."""
    paths = [*(file.paths for file in files), *(table.paths for table in tables)]
    lost = (
        one for one in options.files if one.picked and not any(one.matches(*own) for own in paths)
    )
    return {one.match[0]: f"No file is named {quoted(one.match[0])}" + hint("pick") for one in lost}


def unmatched_ignores(recipe: Recipe, tables: Sequence[Table]) -> dict[str, str]:
    """Return a message for each column to ignore that no table has, by that name."""
    names = [name for name in recipe.ignore_column if name != EVERY_COLUMN]
    headers = _headers(tables) if names else set()
    columns = columns_of(
        tuple({name for header in headers for name in header} | {EVERY_COLUMN}), ()
    )
    return {
        name: _no_column(name, "ignore_column", headers)
        for name in names
        if headers and not chosen(columns, [name])
    }


def _headers(tables: Sequence[Table]) -> set[Names]:
    return {Layout([table], table.given.path_columns).header for table in tables}


def _no_column(name: str, option: str, headers: set[Names]) -> str:
    there = listed((quoted(own) for header in sorted(headers) for own in header), most=12)
    there = there and f" The columns are {there}."
    return f"No table has the column {quoted(name)}" + hint(option) + there


def unused_options(options: ReadOptions, parsed: Parsed) -> Iterator[str]:
    """Name each column, path and scorer that the input has no use for."""
    if not parsed.tables and not parsed.logs:
        return
    by_words = any(log.log.by_words for log in parsed.logs)
    recipe = options.recipe
    if any(log.label_fields for log in parsed.logs):
        recipe = replace(recipe, label_column=())
    elif recipe.label_column and not parsed.tables:
        yield (
            f"passk finds no field {quoted(','.join(recipe.label_column))} in these logs"
            + hint("label_column")
            + " Give the labels in a file"
            + hint("labels")
        )
        recipe = replace(recipe, label_column=())
    yield from _unused(recipe, parsed.tables, _FOR_LOGS_TOO + (OUTCOME_WORDS if by_words else ()))
    for one in options.files:
        if tables := [table for table in parsed.tables if one.matches(*table.paths)]:
            yield from _unused(one.recipe, tables)
    scorer = options.recipe.scorer
    if scorer is not None and not any(log.log.scorers for log in parsed.logs):
        yield (
            f"No file has the scorer {quoted(scorer)}"
            + hint("scorer")
            + " In a table, pick the outcome column instead"
            + hint("outcome_column")
        )


def _unused(recipe: Recipe, tables: Sequence[Table], for_logs: Sequence[str] = ()) -> Iterator[str]:
    wanted = [(f"{role}_column", own) for role, own in recipe.roles.items()]
    wanted += [(name, (one.column,)) for name, own in recipe.conditions.items() for one in own]
    headers = _headers(tables) if wanted else set()
    for option, names in wanted:
        if not any(chosen(columns_of(header, ()), names) for header in headers):
            yield _no_column(",".join(names), option, headers)
    rows = [table.rows.paths for table in tables if table.rows]
    if recipe.rows and not any(paths[0] == recipe.rows for paths in rows):
        there = f" Try {listed(map(quoted, rows[0]), last='or')}." if rows else ""
        yield f"No JSON file has rows at {quoted(recipe.rows)}" + hint("rows") + there
    for option in (
        () if tables or wanted or recipe.rows else declared.changed(recipe).keys() - for_logs
    ):
        yield declared.named_option(option) + " is for tables, and these files are a harness's own."
