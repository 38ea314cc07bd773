"""Proposes an answer to each doubt that a check raises. Like a guess, it may be wrong."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from passk.ingest.recipes.guess_columns import GOOD, Options, guess_counts
from passk.ingest.recipes.sample import (
    Column,
    Columns,
    chosen,
    groups,
    keys_of,
    named,
    names_of,
    unique,
)
from passk.ingest.vocabulary import marks, names
from passk.model.conditions import Condition
from passk.model.reading import Doubt
from passk.model.recipe import EVERY_COLUMN, Recipe

MOST_SYSTEMS = 200
MOST_WORDS = 40
MOST_IGNORED = 60
_TRIAL_WORDS = (*names.TRIAL, *names.BATCH, "round", "go", "timestamp", "date")
_VERDICT_WORDS = (*names.GRADE_WORDS, "status", "eval")
_SYSTEM_ENDINGS = (
    *names.SETTING,
    *names.MODEL,
    *names.AGENT,
    *names.words("framework mode harness prompt budget"),
)


@dataclass(frozen=True)
class _Case:
    recipe: Recipe
    doubt: Doubt
    columns: Columns

    @cached_property
    def about(self) -> Columns:
        return chosen(self.columns, self.doubt.columns)

    @cached_property
    def keys(self) -> Columns:
        return keys_of(self.columns, self.recipe)

    @cached_property
    def outcome(self) -> Column | None:
        """The outcome's column, if each row is one trial."""
        found = chosen(self.columns, self.recipe.outcome_column)
        return found[0] if len(found) == 1 and self.recipe.lists != "trials" else None

    @property
    def free(self) -> Columns:
        used = set(self.recipe.used)
        return [column for column in self.columns if not (column.inherited or column.name in used)]

    def cover(self, column: Column) -> float:
        """The share of tasks that have each value. A setting reaches all, unlike an event."""
        return len(groups(column, *self.keys)) / len(groups(*self.keys)) / len(set(column.cells))

    def as_model(self, column: Column) -> Options:
        return {"model_column": (*self.recipe.model_column, column.name)}

    def as_key(self, column: Column) -> Options:
        """Give a column the role that its name suggests, unless that is the model's."""
        if named([column], names.SUBSET + names.BENCHMARK + names.TASK_IDS + names.TASK_NAMES):
            return {"task_column": (column.name, *self.recipe.task_column)}
        numbers = column.holds_dates or all(re.search(r"\d", cell) for cell in column.values)
        if column.mentions(_TRIAL_WORDS) and numbers and not _is_setting(column):
            return {"trial_column": (column.name, *self.recipe.trial_column)}
        return {}

    def ignoring(self, column: Column) -> Options:
        return {"ignore_column": (*self.recipe.ignore_column, column.name)}


def amended(recipe: Recipe, doubt: Doubt, columns: Columns) -> Recipe:
    """Return the recipe with the likeliest answer to a doubt."""
    if recipe.ignore_column[MOST_IGNORED:]:
        recipe = replace(recipe, ignore_column=(EVERY_COLUMN,))
    ignored = {EVERY_COLUMN, *doubt.columns}.intersection(recipe.ignore_column)
    if ignored and doubt.kind in ("system", "grade", "label", "tries"):
        return recipe
    return replace(recipe, **_ANSWERS[doubt.kind](_Case(recipe, doubt, columns)))


def without_idle_agents(recipe: Recipe, columns: Columns) -> Recipe:
    """An `agent` that goes with the task, whatever the model, describes the task."""
    task = chosen(columns, recipe.task_column)
    agents = named(chosen(columns, recipe.model_column[:-1]), names.AGENT)
    idle = names_of(c for c in agents if len(c.values) > 1 and c.follows(*task))
    kept = tuple(name for name in recipe.model_column if name not in idle or unique(*task))
    return replace(recipe, model_column=kept)


def _is_setting(column: Column) -> bool:
    return names.ends_in(column.name, _SYSTEM_ENDINGS)


def _word(case: _Case) -> Options:
    words = case.doubt.values if len(case.doubt.values) <= MOST_WORDS else ()
    good = tuple(word for word in words if GOOD.match(word))
    bad = tuple(word for word in words if word not in good)
    return {
        "pass_values": case.recipe.pass_values + good,
        "fail_values": case.recipe.fail_values + bad,
    }


def _scale(case: _Case) -> Options:
    """A verdict or a share of full marks is a better outcome than a count of points."""
    others = [c for c in case.free if c.mentions(_VERDICT_WORDS) and len(c.values) > 1]
    points = case.about[0].mostly(lambda cell: (marks.number(cell) or 0) > 1)
    better = [c for c in others if c.holds_marks] or [c for c in others if c.holds_scores]
    if points and better:
        return {"outcome_column": (better[0].name,)} | case.ignoring(case.about[0])
    return {"threshold": max(1.0, *(marks.number(v.rstrip("%")) or 0 for v in case.doubt.values))}


def _repeat(case: _Case) -> Options:
    """The doubt is about the columns in which two rows of one trial differ."""
    keys = [*case.keys, *chosen(case.columns, case.recipe.trial_column)]
    rule = {"same_trial": case.doubt.values[0]}

    def is_label(column: Column) -> bool:
        measured = column.mentions(names.INCIDENTAL) and not column.mentions(
            names.VOTES + names.RETRIES
        )
        graded = column.holds_marks and column.mentions(names.GRADE_WORDS)
        fraction = column.holds_numbers and not (column.holds_whole_numbers or _is_setting(column))
        short = len(column.values) <= MOST_SYSTEMS and max(map(len, column.cells)) <= 100
        return short and not (measured or graded or fraction or column.holds_dates)

    def telling(column: Column) -> tuple[int, ...]:
        return len(groups(column, *keys)), _is_setting(column), -len(column.values)

    if not (labels := list(filter(is_label, case.about))):
        return rule
    best = max(labels, key=telling)
    for words, how in ((names.VOTES, "majority"), (names.RETRIES, "last"), (names.PARTS, "all")):
        if best.mentions(words) and not case.recipe.counts:
            return {
                "same_trial": "last" if best.mentions(("step", "turn")) else how
            } | case.ignoring(best)
    # A few rows that were run again differ in much, and by chance.
    if rule["same_trial"] == "last" and labels[1:] and case.cover(best) < 0.5:
        return rule
    return case.as_key(best) or case.as_model(best)


def _system(case: _Case) -> Options:
    [column], numbered = case.about, bool(case.recipe.trial_column)
    cover, as_key = case.cover(column), case.as_key(column)
    if "trial_column" in as_key:
        return case.ignoring(column) if numbered else as_key
    if as_key and cover > 0.5:
        return as_key
    numbers = sorted(column.numbers) if column.holds_numbers else []
    budget = 1 < len(numbers) <= 8 and numbers[-1] >= 100
    happened = column.mentions(names.INCIDENTAL) and not budget
    counts_up = (
        bool(numbers) and numbers[0] in (0, 1) and numbers[-1] - numbers[0] + 1 == len(numbers)
    )
    if (
        counts_up
        and unique(column, *case.keys)
        and not (numbered or happened or _is_setting(column))
    ):
        return {"trial_column": (column.name,)}
    likely = _is_setting(column) or (column.inherited and not column.holds_numbers)
    given = cover > 0.5 if likely else cover > 0.9 and not (happened or numbered)
    return case.as_model(column) if given else case.ignoring(column)


def _task(case: _Case) -> Options:
    [rival], [task, *_] = case.about, chosen(case.columns, case.recipe.task_column)
    few = rival.holds_whole_numbers and len(rival.values) <= 20 and len(task.values) > 2
    if few and unique(task, rival) and not unique(rival):
        return {"trial_column": (rival.name,)}
    if named([rival], names.ROW_IDS) and unique(rival) and len(task.values) > 8:
        return {"task_column": (task.name,)}
    alone = rival.follows(task) or task.follows(rival)
    return {"task_column": (rival.name,) if alone else (task.name, rival.name)}


def _label(case: _Case) -> Options:
    [column] = case.about
    if column.mentions(names.INVERTED) or column.inherited:
        return _grade(case)
    return {"label_column": (*case.recipe.label_column, column.name)}


def _grade(case: _Case) -> Options:
    [column], outcome = case.about, case.outcome
    by_hand = column.mentions(names.LABELLERS) and not column.mentions(names.INVERTED)
    if by_hand and outcome and column.holds_marks and not column.inherited:
        return _label(case)
    even = len(set(groups(column, *case.keys).values())) == 1 and case.cover(column) == 1
    dealt = even and len(column.values) > 1 and not column.mentions(names.GRADE_WORDS)
    if dealt and (_is_setting(column) or not case.recipe.trial_column):
        return case.as_model(column)
    if outcome is None or column.holds_lists or column.inherited:
        return case.ignoring(column)
    set_in_pass = any(marks.passes(a) and marks.passes(b) for a, b in groups(column, outcome))
    if column.mentions(names.TROUBLE) and column.holds_marks and not set_in_pass:
        return {"error_if": (*case.recipe.error_if, Condition(column.name))}
    # A `success` that is always true says only that a call came back.
    spotless = all(cell.lower() in ("true", "1", "ok", "success") for cell in outcome.values)
    mere = spotless and outcome.mentions(("success", "status", "ok"))
    verdict = column.holds_marks and not outcome.holds_marks and not column.mentions(names.PARTS)
    if column.mentions(_VERDICT_WORDS) and (mere or verdict):
        return {"outcome_column": (column.name,)} | case.ignoring(outcome)
    return case.ignoring(column)


def _tries(case: _Case) -> Options:
    [column], outcome = case.about, case.outcome
    if outcome is None or column.inherited:
        return case.ignoring(column)
    if not case.recipe.error_if and (counts := guess_counts(case.free, case.recipe)):
        return counts | {"outcome_column": ()}
    if column.holds_lists_of_marks and not column.mentions(names.PARTS):
        of_parts = all((marks.level(a) == 1) == marks.passes(b) for a, b in groups(column, outcome))
        if not (outcome.holds_marks and of_parts):
            return {"outcome_column": (column.name,), "lists": "trials"} | case.ignoring(outcome)
    counts_up = column.holds_whole_numbers and min(column.numbers) > 0 and len(column.values) > 1
    if counts_up and named(
        [column], ("attempts", "tries", "attempt", "n_attempts", "num_attempts")
    ):
        trial = tuple(name for name in case.recipe.trial_column if name != column.name)
        return {"tries_column": (column.name,), "trial_column": trial}
    return case.ignoring(column)


def _copy(case: _Case) -> Options:
    """Files whose names differ only in numbers are runs, unless their measurements agree too."""
    numbered = len({re.sub(r"\d+", "0", name) for name in case.doubt.values}) == 1
    amounts = [
        c for c in case.columns if c.holds_numbers and not (c.holds_whole_numbers or c.holds_scores)
    ]
    measured = any(len(c.values) > 4 and (c in amounts or c.holds_dates) for c in case.columns)
    return {"copies": "separate" if numbered and not measured else "once"}


_ANSWERS: dict[str, Callable[[_Case], Options]] = {
    "word": _word,
    "scale": _scale,
    "repeat": _repeat,
    "system": _system,
    "task": _task,
    "grade": _grade,
    "label": _label,
    "tries": _tries,
    "copy": _copy,
    "empty": lambda _: {},
    "total": lambda _: {"total_rows": "drop"},
    "agent": lambda case: {"model_column": case.recipe.model_column[-1:]},
    "ending": lambda case: {"trial_column": case.recipe.task_column},
}
