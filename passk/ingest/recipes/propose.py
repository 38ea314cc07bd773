"""Fills in a recipe from the usual names of columns. What it gives can be used with no question."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from passk.ingest.recipes.details import details_of, harmless
from passk.ingest.recipes.sample import (
    Column,
    Columns,
    chosen,
    keys_of,
    leaves,
    named,
    names_of,
    plain,
)
from passk.ingest.vocabulary import marks, names
from passk.model.declared import hint, named_option
from passk.model.errors import PasskError
from passk.model.recipe import EVERY_COLUMN, Conditions, Names, Recipe
from passk.store.tables import Details
from passk.text.words import listed, quoted

MAX_AGENT_LENGTH = 80


@dataclass(frozen=True)
class Proposal:
    """A recipe whose columns have their exact names, and what becomes of the other columns."""

    recipe: Recipe
    details: Details
    unused: Columns
    """The columns that have no role, and that nobody has called harmless."""
    rivals: Names
    """Those of them that could name the task as well."""
    agent: Names
    """The columns that were joined to the model's for their names alone."""


def propose(
    columns: Columns, given: Recipe, *, about_tasks: Names = (), varying: Collection[str] = ()
) -> Proposal:
    """Keep what is given, and add the roles that have usual names.

    Args:
        columns: A layout's columns.
        given: The user's options. One whose columns the layout lacks is left out.
        about_tasks: The columns by which the user filters, weights or groups the tasks.
        varying: Columns that are known to vary within a task, though the sample may not show it.
    """
    recipe = resolved(columns, given)

    # A column that chooses the rows still tells the rest apart, unless it leaves one value.
    pinned = tuple(one for one in recipe.keep_rows if one.operator == "=")

    def free(filters: Conditions = recipe.keep_rows) -> list[Column]:
        taken = {*replace(recipe, keep_rows=filters).used, *recipe.ignore_column}
        return [column for column in columns if column.name not in taken]

    def add(role: str, found: Columns) -> None:
        nonlocal recipe
        if not getattr(recipe, role):
            value: dict[str, Any] = {role: names_of(found)}
            recipe = replace(recipe, **value)

    add("task_column", _tasks(free(pinned))[:1])
    add("model_column", _model(free(pinned)))
    add("benchmark_column", plain(named(free(pinned), names.BENCHMARK))[:1])
    add("time_column", _time(free(pinned)))
    add("id_column", _ids(free(), recipe)[:1])
    add("trial_column", _trials(free(()), keys_of(columns, recipe), varying)[:1])
    if not (recipe.outcome_column or recipe.pass_if or recipe.counts):
        recipe = replace(recipe, **_grading([c for c in free() if not c.inherited], recipe))
    _require_one_kind_of_trial(recipe, given)
    if recipe.counts and recipe.label_column:
        raise PasskError("its rows are counts, so it has no trials to label" + hint("label_column"))
    recipe = _fitted(recipe, chosen(columns, recipe.outcome_column))
    asked = [column for name in about_tasks for column in chosen(columns, [name])]
    details = details_of(free(), columns, recipe, asked)
    known = harmless(free(), details, recipe, given) | set(names_of(asked))
    unused = [c for c in free() if c.name not in known and EVERY_COLUMN not in given.ignore_column]
    rivals = () if chosen(columns, given.task_column) else _rivals(unused, columns, recipe)
    agent = () if chosen(columns, given.model_column) else recipe.model_column[:-1]
    return Proposal(recipe, details, unused, rivals, agent)


def resolved(columns: Columns, given: Recipe) -> Recipe:
    """Give the columns their exact names. Raises PasskError if the options conflict."""
    found: dict[str, Any] = {
        f"{role}_column": names_of(chosen(columns, own)) for role, own in given.roles.items()
    }
    for option, conditions in given.conditions.items():
        exact = {one: chosen(columns, [one.column])[:1] for one in conditions}
        found[option] = tuple(one._replace(column=c.name) for one in exact for c in exact[one])
        if option == "pass_if" and 0 < len(found[option]) < len(exact):
            missing = listed(quoted(one.column) for one in exact if not exact[one])
            raise PasskError(f"it has no column {missing}" + hint("pass_if"))
    exact_names = {column.name for column in columns}
    ignored = [n for t in given.ignore_column for n in ([t] if t in exact_names else t.split(","))]
    loose = [c.name for name in ignored if name not in exact_names for c in chosen(columns, [name])]
    kept = [name for name in ignored if name in exact_names or name == EVERY_COLUMN]
    recipe = replace(given, **found, ignore_column=tuple(dict.fromkeys([*kept, *loose])))
    others = [name for name in ("outcome_column", "pass_if", "tries_column") if found.get(name)]
    if recipe.counts and others:
        raise PasskError(
            "its rows count trials"
            + hint("c_column", end=", so ")
            + named_option(others[0])
            + " cannot apply."
        )
    if recipe.tries_column[1:] or (
        recipe.tries_column and (recipe.outcome_column[1:] or recipe.lists == "trials")
    ):
        raise PasskError(
            named_option("tries_column") + " takes one column, for rows that have one outcome."
        )
    return recipe


def _require_one_kind_of_trial(recipe: Recipe, given: Recipe) -> None:
    several = given.outcome_column and recipe.outcome_column[1:] and not recipe.model_per_column
    numbered = all(any(map(str.isdigit, name)) for name in recipe.outcome_column)
    if several and recipe.trial_column and not numbered:
        raise PasskError(
            f"each row is one trial, numbered in {quoted(recipe.trial_column[-1])}, so"
            f" {listed(map(quoted, recipe.outcome_column))} are not trials"
            + hint("outcome_column")
            + " If all must hold for a pass, give a pass condition for each"
            + hint("pass_if")
        )


def _tasks(free: Columns) -> list[Column]:
    """An `id` or a `name` in the object around the rows is the run's, and no task's."""
    found = named(free, names.TASK) or leaves(free, names.TASK_IDS)
    found = [c for c in found if not (c.inherited and named([c], names.ROW_IDS))]
    return plain(sorted(found, key=lambda column: column.inherited and len(column.values) < 2))


def _rivals(unused: Columns, columns: Columns, recipe: Recipe) -> Names:
    """Text may be reworded from trial to trial, so beside an id only another id is a rival."""
    task = chosen(columns, recipe.task_column)
    usual = names.TASK_IDS if named(task, names.TASK_IDS) or recipe.trial_column else names.TASK
    return names_of(named(_tasks(unused), usual))


def _model(free: Columns) -> list[Column]:
    models = plain(named(free, names.MODEL))[:1]
    # `system` is also where logs keep the system prompt.
    agents = [
        c
        for c in plain(named(free, names.AGENT))
        if max(map(len, c.cells), default=0) <= MAX_AGENT_LENGTH
        if not models or (any(c.cells) and c.cells != models[0].cells)
    ]
    return [*agents, *models]


def _time(free: Columns) -> list[Column]:
    found = named(free, names.TIME)
    return [
        c for c in found if c.holds_dates or (named([c], names.PERIOD) and c.holds_whole_numbers)
    ][:1]


def _ids(free: Columns, recipe: Recipe) -> list[Column]:
    """A `run_id` that rows share names a batch. A few repeats of another id are copied rows."""
    found = [c for c in named(free, names.UNIQUE_ID) if not c.inherited and c.holds_random_ids]
    if recipe.same_trial:  # Rows that are to combine share their trial's id, or each has its own.
        return [c for c in found if max(c.values.values()) > 1 and not named([c], names.BATCH)]
    return [c for c in found if not named([c], names.BATCH) or max(c.values.values()) == 1]


def _trials(free: Columns, keys: Columns, varying: Collection[str]) -> list[Column]:
    batches = [c for c in named(free, names.BATCH) if c.name in varying or not c.follows(*keys)]
    # A `run` that holds words such as `baseline` numbers nothing.
    batches = [c for c in batches if not any(re.fullmatch(r"\D{3,}", cell) for cell in c.values)]
    return [c for c in plain([*named(free, names.TRIAL), *batches]) if not c.holds_lists]


def _grading(free: Columns, recipe: Recipe) -> dict[str, Any]:
    """Return the options for one of the four shapes, or none."""
    outcomes, wide = _outcomes(free, recipe), trial_columns(free)
    if len(wide) == 1 and not (recipe.trial_column and outcomes):
        return {"outcome_column": names_of(wide[0])}

    def first(given: Names, usual: Names) -> Names:
        return given or names_of(c for c in named(free, usual) if c.holds_numbers)[:1]

    # `passed` beside `trials` is a flag, unless it is ever above 1.
    loose = [
        c for c in named(free, names.LOOSE_C) if max(c.numbers, default=0) > 1 or recipe.n_column
    ]
    # Beside a verdict, it counts the checks of one trial.
    loose = [] if any(c.holds_marks and c not in loose for c in outcomes) else loose
    c = first(recipe.c_column, names.C) or (() if recipe.trial_column else names_of(loose[:1]))
    n = first(recipe.n_column, () if recipe.failures_column else names.N + names.LOOSE_N)
    failures = () if n else first(recipe.failures_column, names.FAILURES)
    if c and (n or failures) and not recipe.tries_column:
        errors = first(recipe.errors_column, names.ERRORS)
        return {"c_column": c, "n_column": n, "failures_column": failures, "errors_column": errors}
    return {} if recipe.c_column or recipe.n_column else {"outcome_column": names_of(outcomes[:1])}


def _outcomes(free: Columns, recipe: Recipe) -> list[Column]:
    """A verdict comes before a score, unless a threshold is given."""
    given = marks.Grading(recipe).given

    def fitting(found: Columns) -> list[Column]:
        return [c for c in found if c.holds_outcomes or given.keys() & map(str.lower, c.values)]

    by_name = [c for c in named(free, names.OUTCOME) if "." not in c.name]
    nested = fitting(leaves(free, names.OUTCOME))
    status = [
        c for c in fitting(named(free, names.STATUS)) if not c.holds_numbers or c.name == "ok"
    ]
    status = [c for c in status if 2 * c.cells.count("") <= len(c.cells)]
    found = fitting(by_name) or nested or status
    if all(named([c], names.VERDICT) and max(c.numbers, default=0) > 1 for c in found):
        found = [*status, *found]
    found = found or [c for c in free if given.keys() & map(str.lower, c.values)]
    found = found or [c for c in by_name if not c.values or named([c], names.VERDICT)]

    def is_score(column: Column) -> bool:
        return column.holds_numbers and not (named([column], names.VERDICT) and column.holds_scores)

    return sorted(found, key=lambda c: (c.holds_lists, is_score(c) == (recipe.threshold is None)))


def trial_columns(free: Columns) -> list[list[Column]]:
    """Return each set of columns such as `trial_1` and `trial_2`, which hold a trial each."""
    sets = defaultdict(list)
    for column in free:
        if match := names.TRIAL_COLUMN.fullmatch(names.normal(column.name)):
            sets[match.groups()].append(column)

    def values_of_k(group: Columns) -> bool:
        ks = [int(m[1]) for c in group if (m := re.fullmatch(r"pass(\d{1,7})", c.keys[0]))]
        return bool(ks) and max(ks) - min(ks) >= len(ks)

    # A lone `r1` is as likely a model.
    return [
        group
        for group in sets.values()
        if any(c.holds_outcomes for c in group) and not values_of_k(group)
        if group[1:] or (len(group[0].keys[0]) > 2 and not named(free, names.OUTCOME))
    ]


def _fitted(recipe: Recipe, outcomes: Columns) -> Recipe:
    """Fit the options that are given for all files to this layout's outcomes."""
    first = outcomes[:64]
    lists = (recipe.lists or "trials") if any(c.holds_lists for c in first) else None
    if recipe.lists in ("all", "last") and any(c.holds_objects for c in first):
        lists = recipe.lists
    # A threshold above 1 is meant for another file's scores, and not for a `passed` of 0 or 1.
    verdicts = any(c.holds_scores for c in named(first, names.VERDICT))
    threshold = None if verdicts and (recipe.threshold or 0) > 1 else recipe.threshold
    # P is a pass beside F, but partial credit beside C and I.
    letters = (
        any({"C", "I"} & c.values.keys() for c in first) and "p" not in marks.Grading(recipe).given
    )
    failures = (*recipe.fail_values, "P") if letters else recipe.fail_values
    return replace(recipe, lists=lists, threshold=threshold, fail_values=failures)
