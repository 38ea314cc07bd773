"""Finds by their usual names the columns that describe a trial or a task, and change no count."""

from dataclasses import replace

from passk.ingest.recipes.row_checks import check_columns
from passk.ingest.recipes.sample import (
    Column,
    Columns,
    keys_of,
    leaves,
    named,
    names_of,
    plain,
)
from passk.ingest.vocabulary import names
from passk.model.exported import EXPORTED
from passk.model.recipe import Recipe
from passk.model.task_versions import is_version_column
from passk.store.tables import Details

MAX_ATTRIBUTES = 16
MAX_LABEL_LENGTH = 60


def details_of(free: Columns, columns: Columns, recipe: Recipe, asked: Columns) -> Details:
    """`free` are the columns with no role, and `asked` those by which the user picks tasks."""
    own = [column for column in free if not column.inherited]

    def first(found: Columns) -> str | None:
        return next((column.name for column in plain(found) or found), None)

    durations = [c for c in named(own, tuple(names.DURATION)) if c.holds_numbers or not c.values]
    units = (unit for name, unit in names.DURATION.items() if named(durations[:1], (name,)))
    cause = next(iter(recipe.cause_column), None) or first(named(own, names.CAUSE))
    details = Details(
        message=first(named(own, names.MESSAGE)) or cause,
        cause=cause,
        checks=check_columns(columns, recipe),
        cached=first([c for c in named(own, names.CACHED) if c.holds_marks or not c.holds_numbers]),
        cost=first([c for c in named(own, names.COST) if c.holds_numbers or not c.values]),
        duration=first(durations[:1]),
        duration_unit=next(units, 1.0),
    )
    keys, taken = keys_of(columns, recipe), {*recipe.used, *details.roles.values()}
    rest = [column for column in columns if column.name not in taken]
    wanted = named(rest, (*names.FAMILY, *names.WEIGHT, *EXPORTED, *names.TASK))
    wanted += [c for c in rest if is_version_column(c.name) or names.ends_in(c.name, names.SETTING)]
    labels = (
        c
        for c in rest[: 16 * MAX_ATTRIBUTES]
        if not named([c], names.OUTCOME + names.STATUS) and c.follows(*keys) and c.values
        if all(len(cell) <= MAX_LABEL_LENGTH and cell[0] not in "[{" for cell in c.values)
    )
    best = sorted(labels, key=lambda c: (len(c.values) < 2, c.holds_numbers))[:MAX_ATTRIBUTES]
    kept = set(names_of([*wanted[: 4 * MAX_ATTRIBUTES], *best, *asked]))
    return replace(details, attributes=tuple(c.name for c in columns if c.name in kept))


def harmless(free: Columns, details: Details, recipe: Recipe, given: Recipe) -> set[str]:
    """Return the columns that have a part to play, though not in the count."""
    found = named(free, (*names.FAMILY, *names.WEIGHT, *names.TRANSCRIPT, *EXPORTED))
    calls = named(free, (*names.TOOL_CALLS, *names.EXPECTED_CALLS))
    found += [c for c in calls if not c.holds_numbers]
    found += [c for c in free if is_version_column(c.name) or names.ROW_NUMBERS.fullmatch(c.name)]
    found += named(free, ("seed",)) if recipe.trial_column else []
    # Whoever names the outcome, or the score that passes, has chosen among the usual ones.
    if given.outcome_column or recipe.threshold is not None:
        found += named(free, (*names.OUTCOME, "status")) + leaves(free, names.OUTCOME)
    # A flag called `error` is as much in doubt as under any other name.
    flags = {c.name for c in free if c.name == details.message and _is_switch(c)}
    return {*details.roles.values(), *names_of(found)} - flags


def _is_switch(column: Column) -> bool:
    words = {cell.lower() for cell in column.values}
    return bool(words) and words <= {"true", "false", "yes", "no", "0", "1"}
