"""Applies a recipe to a table's cells, which gives a view with a row for each trial."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from passk.model.grades import Grade
from passk.model.recipe import Names, Recipe
from passk.store import sql, values
from passk.store.cells import Cells
from passk.store.counting import MOST_NUMBERS
from passk.store.database import Database
from passk.store.failed_checks import CheckColumn
from passk.store.outcomes import Outcomes
from passk.store.schema import DAY, LABEL_GAP, MOMENT, UNALIGNED, TrialView

JOINER = " / "
_FRESH = ("", "-", "false", "no", "n", "miss", "fresh", "live", "none", "null", "nan", "n/a", "off")
"""Any other word in a column such as `cached` marks a cached trial."""
_LAST_NUMBER = r"(\d+)\D*$"
_PADDING = (r"^(\D*)0*(\d+)(?:\.0+)?$", r"\1\2")
"""Makes one trial of `1`, `01` and `1.0`."""


class Fault(NamedTuple):
    """The first of the rows that cannot be counted for one reason."""

    source: int
    position: int
    task: str
    grade: Grade
    evidence: list[Any]
    """The cell in question, or c, n, the failures and the errors as they were read."""


@dataclass(frozen=True, kw_only=True)
class Details:
    """The columns that describe a trial, and change no count."""

    message: str | None = None
    cause: str | None = None
    checks: tuple[CheckColumn, ...] = ()
    """They give a cause where no other is recorded. That does not make them harmless."""
    cached: str | None = None
    cost: str | None = None
    duration: str | None = None
    duration_unit: float = 1.0
    """In seconds."""
    attributes: Names = ()
    """The columns to keep for the tasks in which they have one value."""

    @property
    def roles(self) -> dict[str, str]:
        roles = ("error text", "cause", "cached", "cost", "duration")
        names = (self.message, self.cause, self.cached, self.cost, self.duration)
        return {role: name for role, name in zip(roles, names, strict=True) if name}


@dataclass(frozen=True, kw_only=True)
class TableQuery:
    """A recipe whose columns have their exact names, with what is needed to run it."""

    outcomes: Outcomes
    details: Details
    content: Names
    """The columns in which two rows of one trial must agree."""
    scope: str
    trial_ending: str
    """A pattern for the end of a task's name that numbers its trials."""
    infrastructure_error: str
    """A pattern that finds the messages of errors that are not the model's fault."""
    totals_label: str
    moment: Callable[[str], float | None]
    """Gives a time that is written in any way as seconds."""
    small_trial_numbers: bool
    """Whether the trials' labels are small whole numbers, which are quicker to check."""
    batched: bool
    """Whether the same trial labels come back from task to task."""
    trial_labels: Sequence[str] = ()
    """Those that are known, so that they can be told apart where their numbers are alike."""
    sole_system: str = ""
    """The system of the rows that name none."""
    totals: Sequence[tuple[int, str, str, str]] | None = None
    """The (source, system, benchmark, task) of rows of totals. Unless it is None, the rows that
    are plainly no trials are left out with them."""
    watched: Names = ()
    """Columns whose cells the view's rows keep, as a list called `watched`."""

    @property
    def database(self) -> Database:
        return self.outcomes.database

    @property
    def cells(self) -> Cells:
        return self.outcomes.cells

    @property
    def recipe(self) -> Recipe:
        return self.outcomes.recipe

    @property
    def one_trial_per_row(self) -> bool:
        recipe = self.recipe
        several = recipe.outcome_column[1:] or recipe.lists == "trials" or recipe.tries_column
        return not (recipe.counts or several)

    @cached_property
    def view(self) -> TrialView:
        recipe, single = self.recipe, self.one_trial_per_row
        per_row = self._names | self._details()
        attributes = {name: f"attribute{i}" for i, name in enumerate(self.details.attributes)}
        steps, found = self.outcomes.shape
        first = steps[0] | per_row | {alias: self.cells.text(n) for n, alias in attributes.items()}
        if recipe.label_column:
            cells = (f"trim({self.cells.text(name)})" for name in recipe.label_column)
            first["labels"] = f"[{', '.join(cells)}]"

        def rows(*, numbered: bool) -> str:
            kept = "source, watched" + ", position" * numbered
            query = f"""
                SELECT {kept}, {sql.selected(first)} FROM ({self._cells(numbered=numbered)})
                WHERE ({self._kept}) AND NOT ({self._clutter})
            """
            for step in steps[1:]:
                query = f"SELECT *, {sql.selected(step)} FROM ({query})"
            return f"({query})"

        found = {name: name for name in ("source", "grade", *per_row)} | found
        labelled = "trial" in per_row
        if not single and not labelled:
            found["serial"] = "item::INT"
        if recipe.model_per_column:
            found["system"] = f"[{sql.literals(recipe.outcome_column)}][item]"
            found |= {"item": "1"} | ({} if labelled else {"serial": "NULL::INT"})
        found |= self._slot(found) | self._batch()
        if recipe.label_column:
            found["reference"] = self._reference()
        if "time" in per_row:
            other = f"if(time IS NULL, NULL, {self.database.function(self.moment)}(time))"
            found["moment"] = f"coalesce({MOMENT}, {other})"
        if "message" in per_row:
            broken = f"regexp_matches(message, {sql.literal(self.infrastructure_error)})"
            found["beside_error"] = (
                f"if(message IS NULL, false, grade <> {Grade.ERROR} AND {broken})"
            )
        small = self.small_trial_numbers and self._label_number == "serial"
        placed = dict(enumerate(self.trial_labels, 1))
        by_serial = small if single else not (labelled or recipe.model_per_column)
        return TrialView(
            rows=rows(numbered=False),
            numbered_rows=rows(numbered=True),
            values=found,
            attributes=attributes,
            scope=self.scope,
            same_trial=recipe.same_trial,
            small_serials=by_serial and not recipe.time_column,
            batch_labels=placed if self._numbered_labels is None else self._numbered_labels,
        )

    def left_out(self) -> dict[int, tuple[int, int]]:
        """Return by source rows that `keep_rows` left out, and the others that are no trials."""
        filled = "trim(array_to_string(whole, '')) <> ''"
        found = self.database.rows(f"""
            SELECT source, count(*) FILTER ({filled} AND NOT ({self._kept})),
                count(*) FILTER ({filled} AND ({self._kept}))
            FROM ({self._cells(numbered=False)}) WHERE NOT ({self._kept}) OR {self._clutter}
            GROUP BY ALL
        """)
        return {source: (unwanted, others) for source, unwanted, others in found}

    def first_unnamed(self, source: int, column: str) -> int:
        """Return the position of a table's first row that lacks its `task` or its `system`."""
        [(position,)] = self.database.rows(f"""
            SELECT min(position) FROM {self.view.numbered_rows}
            WHERE source = {source} AND {sql.name(column)} = ''
        """)
        return int(position)

    def other_header(self) -> tuple[int, int] | None:
        """Return the source and position of a row that names the columns in another order."""
        recipe = self.recipe
        used = (*recipe.task_column, *recipe.trial_column, *self._results, *recipe.model_column)
        used = tuple(name for name in used if name not in recipe.outcome_column[1:])
        cells = [self._as_name(name) for name in used]
        named = " AND ".join(f"{cell} IN ({sql.literals(self.content)})" for cell in cells)
        found = self.database.rows(f"""
            SELECT source, position FROM ({self._cells(numbered=True)})
            WHERE {named} AND [{", ".join(cells)}] <> [{sql.literals(used)}]
            ORDER BY ALL LIMIT 1
        """)
        return found[0] if found else None

    def _as_name(self, column: str) -> str:
        return f"coalesce(trim({self.cells.text(column)}, ' \ufeff'), '')"

    def faults(self, most: int) -> list[Fault]:
        """Return the first row for each source and cell that cannot be counted."""
        found = self.database.rows(f"""
            SELECT source, min(position) AS first, arg_min(task, position), grade, evidence
            FROM {self.view.numbered_rows} WHERE grade >= {Grade.UNKNOWN}
            GROUP BY source, grade, evidence
            ORDER BY grade, try_cast(evidence[1] AS DOUBLE) DESC, source, first LIMIT {most}
        """)
        return [
            Fault(source, at, task, Grade(grade), seen) for source, at, task, grade, seen in found
        ]

    def _cells(self, *, numbered: bool) -> str:
        recipe, details = self.recipe, self.details
        listed = set(recipe.outcome_column[1:]) - {*recipe.task_column, *recipe.trial_column}
        listed -= {one.column for own in recipe.conditions.values() for one in own}
        names = {*set(recipe.used) - listed, *details.roles.values(), *details.attributes}
        names |= {one.column for one in details.checks}
        lists = {"whole": self.content, "outcomes": recipe.outcome_column, "watched": self.watched}
        return self.cells.query(sorted(names), lists, numbered=numbered)

    @cached_property
    def _names(self) -> dict[str, str]:
        """The expressions that say which trial a row is."""
        recipe, cells = self.recipe, self.cells
        models = () if recipe.model_per_column else recipe.model_column
        found = {
            "system": sql.literal(self.sole_system)
            if self.sole_system
            else cells.joined(models, JOINER),
            "benchmark": cells.joined(recipe.benchmark_column, JOINER),
            "task": (task := cells.joined(recipe.task_column, JOINER)),
        }
        number = _LAST_NUMBER
        if recipe.trial_in_task:
            # Whoever asks for this may also mean a bare number, which is no sign by itself.
            ending, number = sql.literal(rf"{self.trial_ending}|[-_./ ]\d+$"), r"(\d+)"
            found["task"] = f"regexp_replace({task}, {ending}, '')"
            found["trial"] = f"regexp_extract({task}, {ending})"
        elif labels := recipe.trial_column or recipe.id_column:
            found["trial"] = cells.joined(labels, JOINER)
        if self.small_trial_numbers:
            serial = f"try_cast({cells.cell(recipe.trial_column[0])} AS INT)"
            found["serial"] = f"coalesce({serial}, if(trim({found['trial']}) <> '', -1, NULL))"
        elif recipe.trial_column:
            found["serial"] = f"try_cast(regexp_extract({found['trial']}, '{number}', 1) AS INT)"
        if recipe.time_column:
            found["time"] = f"nullif({sql.trimmed(cells.joined(recipe.time_column, ' '))}, '')"
        if recipe.id_column:
            cell = sql.trimmed(cells.joined(recipe.id_column, JOINER))
            scope = ", ".join(found[key] for key in ("system", "benchmark", "time") if key in found)
            found["id"] = f"if({cell} <> '', hash({cell}, {scope}), NULL)"
        return found | {"content": "hash(list_transform(whole, lambda c: trim(coalesce(c, ''))))"}

    def _details(self) -> dict[str, str]:
        cells, details, found = self.cells, self.details, {}
        if details.message:
            found["message"] = cells.text(details.message)
        if details.cached:
            cell = cells.text(details.cached)
            said = f"lower(trim({cell})) NOT IN ({sql.literals(_FRESH)})"
            found["cached"] = (
                f"coalesce(try_cast({cell} AS BOOL), try_cast({cell} AS DOUBLE) > 0, {said})"
            )
        # With a row per task, nothing says whether an amount is a sum or a mean.
        amounts = {"cost": (details.cost, 1), "duration": (details.duration, details.duration_unit)}
        for key, (name, unit) in amounts.items():
            if name and self.one_trial_per_row:
                found[key] = f"{values.amount(cells.cell(name), cells.kind(name))} * {unit}"
        return found

    def _reference(self) -> str:
        """A trial's labels. A row of several trials has a label or a blank for each, in order."""
        recipe = self.recipe
        every = f"nullif(trim(array_to_string(labels, '{LABEL_GAP}'), '{LABEL_GAP}'), '')"
        if recipe.tries_column:
            return f"if(item = tries, {every}, NULL)"
        if self.one_trial_per_row:
            return every
        own = "labels"
        if recipe.lists == "trials":
            own = f"flatten(list_transform(labels, lambda cell: {values.items('cell')}))"
        aligned = f"if(len({own}) = len(words), nullif({own}[item], ''), '{UNALIGNED}')"
        return f"if({every} IS NULL, NULL, {aligned})"

    def _slot(self, found: Mapping[str, str]) -> dict[str, str]:
        """Trial numbers may start again on each day."""
        label, rule = sql.trimmed("trial"), self.recipe.same_trial
        if self.recipe.trial_column or self.recipe.trial_in_task:
            label = sql.replaced(label, [_PADDING])
        if rule == "separate" or not (rule or "trial" in found or not self.one_trial_per_row):
            return {}
        # With no numbers, the rows of a task are one trial unless plain dates keep them apart.
        dated = f"if({DAY} = time OR time LIKE '%00:00:00', time, '')"
        day = dated if rule and "trial" not in found else DAY
        parts = {"trial": label, "time": day, "item": found.get("item", "")}
        slot = f"hash({', '.join(parts[name] for name in parts if name in found) or 0})"
        numbered = self.one_trial_per_row and "trial" in found
        return {"slot": f"if({label} <> '', {slot}, NULL)" if numbered else slot}

    def _batch(self) -> dict[str, str]:
        """A trial's batch is its label or, where each trial has a column or an item, its place."""
        recipe = self.recipe
        if self.one_trial_per_row:
            other = "(hash(trial) >> 1)::BIGINT"
            return {"batch": f"coalesce({self._label_number}, {other})"} if self.batched else {}
        unplaced = recipe.trial_column, recipe.model_per_column, recipe.counts, recipe.tries_column
        return {} if any(unplaced) else {"batch": "item"}

    @cached_property
    def _numbered_labels(self) -> dict[int, str] | None:
        """The labels by their own numbers, if those tell them apart."""
        labels = {re.sub(*_PADDING, label): label for label in self.trial_labels}.values()
        numbers = ((re.search(_LAST_NUMBER, re.sub(*_PADDING, one)), one) for one in labels)
        found = {int(number[1]) % MOST_NUMBERS: label for number, label in numbers if number}
        return found if len(found) == len(labels) else None

    @property
    def _label_number(self) -> str:
        """A label's own number or else its place, counted from too high to pass for one."""
        if self._numbered_labels is not None:
            return "serial"
        return f"{MOST_NUMBERS} + list_position([{sql.literals(self.trial_labels)}], trim(trial))"

    @property
    def _results(self) -> Names:
        """The columns that say how a row's trials went, with only the first of several outcomes."""
        recipe = self.recipe
        tested = (one.column for one in (*recipe.pass_if, *recipe.error_if))
        return (*recipe.outcome_column[:1], *recipe.c_column, *recipe.n_column, *tested)

    @property
    def _kept(self) -> str:
        tests = (
            values.holds(one, self.cells.text(one.column), as_label=True)
            for one in self.recipe.keep_rows
        )
        return " AND ".join(f"coalesce({test}, false)" for test in tests) or "true"

    @cached_property
    def _clutter(self) -> str:
        """A condition for the rows that are no trials: empty ones, headers, remarks and totals."""
        if self.totals is None:
            return "false"
        cells, recipe, results = self.cells, self.recipe, self._results
        no_outcome = (
            f"{cells.blank(results)} AND trim(coalesce(array_to_string(outcomes, ''), '')) = ''"
        )
        label = f"regexp_full_match(trim(c), {sql.literal(f'(?i){self.totals_label}')})"
        labelled = f"list_bool_or(list_transform(whole, lambda c: {label}))"
        header = (
            f"{self._as_name(n)} = {sql.literal(n)}" for n in (*recipe.task_column, results[0])
        )
        kinds = [f"{cells.blank(recipe.task_column)} AND ({no_outcome} OR {labelled})"]
        kinds.append(" AND ".join(header))
        who = (*(() if recipe.model_per_column else recipe.model_column), *recipe.trial_column)
        if self.one_trial_per_row and recipe.outcome_column:
            # A row of units, such as `yes/no` under `passed`, has neither a task nor a grade.
            grade = self.outcomes.grader.sql(self.database, cells.text(results[0]))
            kinds.append(
                f"{cells.blank((*who, *recipe.task_column))} AND {grade} = {Grade.UNKNOWN}"
            )
        if who:
            # A remark under the table stands in the task's column, and fills no other.
            filled = "len(list_filter(whole, lambda c: trim(c) <> ''))"
            kinds.append(f"{no_outcome} AND {cells.blank(who)} AND {filled} = 1")
        keys = [self._names[key] for key in ("system", "benchmark", "task")]
        for source, *wanted in self.totals:
            named = list(map(sql.is_named, keys, wanted))[recipe.model_per_column :]
            kinds.append(" AND ".join([f"source = {source}", *named]))
        return " OR ".join(f"coalesce({kind}, false)" for kind in kinds)
