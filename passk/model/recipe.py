"""A recipe says how the rows of some files become trials. Nothing else decides a count."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from passk.model import declared
from passk.model.conditions import Condition
from passk.model.declared import one_of, option
from passk.model.paths import rows_option

Names = tuple[str, ...]
Conditions = tuple[Condition, ...]

EVERY_COLUMN = "*"
GRADING = ("outcome_column", "pass_if", "n_column", "c_column", "failures_column")
"""The options that say where the grades are."""
OUTCOME_WORDS = ("pass_values", "fail_values", "error_values")
"""The options that say what the words in an outcome mean."""


def _columns(help: str) -> Any:
    return option(help, "NAME", declared.texts, ())


def _words(help: str) -> Any:
    return option(help, "A,B", declared.texts, (), repeatable=True)


def _conditions(help: str) -> Any:
    return option(help, "COND", declared.conditions, (), repeatable=True)


def _choice(help: str, *choices: str) -> Any:
    return option(help, "|".join(choices), one_of(*choices))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Each field is an option. A role with several columns is played by their values together."""

    skip: bool = option("Leave these files out.", "", declared.switch, default=False)
    tag: str | None = option("Keep these files' runs apart, as 'model (TAG)'.", "TAG")
    encoding: str | None = option("The encoding of text files.", "NAME", declared.encoding)
    rows: str | None = option("Where the trials are in JSON.", "PATH", rows_option)
    path_columns: str | None = option("Make columns of the parts of files' paths.", "PATTERN")
    keep_rows: Conditions = _conditions("Only the rows where this holds are trials.")
    model_column: Names = _columns("The column that names the model.")
    benchmark_column: Names = _columns("The column that names the benchmark.")
    task_column: Names = _columns("The column that names the task.")
    trial_column: Names = _columns("The column that numbers trials.")
    id_column: Names = _columns("The column with each trial's unique id.")
    time_column: Names = _columns("The column with each trial's date.")
    outcome_column: Names = _columns("The column with the result.")
    pass_if: Conditions = _conditions("A trial passes only if this holds.")
    error_if: Conditions = _conditions("A trial has no grade if this holds.")
    n_column: Names = _columns("The column that counts a task's trials.")
    c_column: Names = _columns("The column that counts a task's passes.")
    failures_column: Names = _columns("The column that counts a task's failures, in place of n.")
    errors_column: Names = _columns("The column that counts a task's errors.")
    tries_column: Names = _columns("A row is the last of this many tries, which stop on a pass.")
    cause_column: Names = _columns("The column that says why a trial failed.")
    label_column: Names = _columns("The column with reference labels, to check the grader.")
    threshold: float | None = option("The least score that passes.", "SCORE", declared.number)
    scorer: str | None = option("Which of a log's scores to use.", "NAME")
    pass_values: Names = _words("Outcomes that are passes.")
    fail_values: Names = _words("Outcomes that are failures.")
    error_values: Names = _words("Outcomes that are errors.")
    lists: str | None = _choice("What a list of outcomes holds.", "trials", "all", "last")
    same_trial: str | None = _choice(
        "How the rows of one trial combine.", "last", "all", "any", "majority", "separate"
    )
    copies: str | None = _choice("How a file that repeats another counts.", "once", "separate")
    lookalikes: str | None = _choice("What JUnit tests with like names are.", "repeats", "tasks")
    total_rows: str | None = _choice("What to do with rows named like totals.", "keep", "drop")
    ignore_column: Names = option(
        "A column that does not matter; '*' for all with no role.",
        "NAME",
        declared.texts,
        (),
        repeatable=True,
    )

    @property
    def roles(self) -> dict[str, Names]:
        """The columns of each role that has any, such as {"task": ("case",)}."""
        return {
            name.removesuffix("_column"): columns
            for name, columns in vars(self).items()
            if name.endswith("_column") and name != "ignore_column" and columns
        }

    @property
    def conditions(self) -> dict[str, Conditions]:
        return {name: getattr(self, name) for name in ("keep_rows", "pass_if", "error_if")}

    @property
    def used(self) -> Names:
        """The columns that have a role or are in a condition."""
        tested = (one.column for own in self.conditions.values() for one in own)
        return tuple(dict.fromkeys([*(c for own in self.roles.values() for c in own), *tested]))

    @property
    def counts(self) -> bool:
        """Whether a row counts a task's trials."""
        return bool(self.c_column and (self.n_column or self.failures_column))

    @property
    def graded(self) -> bool:
        """Whether it says what becomes of a trial."""
        return bool(self.counts or self.outcome_column or self.pass_if or self.error_if)

    @property
    def model_per_column(self) -> bool:
        """Whether each of several outcome columns is another model's."""
        return len(self.outcome_column) > 1 and self.outcome_column == self.model_column

    @property
    def trial_in_task(self) -> bool:
        """Whether the task's name ends in the trial's number."""
        return bool(self.trial_column) and self.trial_column == self.task_column

    def without(self, names: Mapping[str, Any]) -> "Recipe":
        """Drop the options that `names` overrides. One way of grading overrides the others."""
        gone = {*names, *(GRADING if any(names.get(name) for name in GRADING) else ())}
        return replace(self, **{name: getattr(Recipe, name) for name in gone - {"ignore_column"}})

    def overridden_by(self, other: "Recipe") -> "Recipe":
        """Lay another recipe's options over these. Ignored columns add up."""
        given = declared.changed(other)
        ignored = tuple(dict.fromkeys(self.ignore_column + other.ignore_column))
        return (
            replace(replace(self.without(given), **given), ignore_column=ignored) if given else self
        )


@dataclass(frozen=True)
class Tool:
    """A recipe that passk ships for the output of one tool."""

    name: str
    fields: Names
    """A JSON object or first record, or a header, has them all. Each may hold `*`."""
    recipe: Recipe
    owns_folder: bool = False
    """Whether the other files in and below a result's folder are by-products."""
