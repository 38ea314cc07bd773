"""The SQL that reads a cell as a grade, a list, an amount or a count, or tests it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from passk.model.conditions import NUMBER, UNSET, Condition
from passk.model.grades import TOLERANCE, Grade, PassRule
from passk.model.limits import MAX_TRIALS_PER_TASK
from passk.store import sql
from passk.store.database import Database
from passk.store.scans import Kind

_GROUP_MARKS = "., \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_SHARE = r"^(\d+) ?(?:/|of|out of) ?(\d+)$"
_MOST_SHORTCUTS = 12


class Reader(NamedTuple):
    """A Python function that gives a cell its meaning, with the quick ways round calling it."""

    function: Callable[[str], float | None]
    usual: Sequence[str]
    """The cells of the first rows, the commonest first."""
    of_number: Callable[[str], str] | None
    """Gives the SQL that agrees with the function on a plain number, unless none does."""

    def sql(self, database: Database, cell: str, kind: Kind = "text") -> str:
        def meaning(text: str) -> str:
            return "NULL" if (value := self.function(text)) is None else str(value)

        cases = [f"WHEN {cell} IS NULL THEN {meaning('')}"]
        if kind == "boolean":
            return f"CASE {cases[0]} WHEN {cell} THEN {meaning('true')} ELSE {meaning('false')} END"
        if kind != "text" and self.of_number:
            return f"CASE {cases[0]} ELSE {self.of_number(f'{cell}::DOUBLE')} END"
        cell = f"{cell}::VARCHAR"
        usual = self.usual[:_MOST_SHORTCUTS]
        cases[:0] = (f"WHEN {cell} = {sql.literal(text)} THEN {meaning(text)}" for text in usual)
        if self.of_number:
            number = f"try_cast(replace({cell}, ',', '.') AS DOUBLE)"
            cases.append(f"WHEN {number} IS NOT NULL THEN {self.of_number(number)}")
        return f"CASE {' '.join(cases)} ELSE {database.function(self.function)}({cell})::REAL END"


def grade_of_score(threshold: float | None, score: str) -> str:
    """NaN goes first, because DuckDB sorts it above every number."""
    low = PassRule.at_least(1 if threshold is None else threshold).low
    on_scale = f"{score} BETWEEN {-TOLERANCE} AND {1 + TOLERANCE}"
    return f"""CASE WHEN isnan({score}) THEN {Grade.ERROR}
        WHEN isinf({score}) THEN {Grade.UNKNOWN}
        WHEN {threshold is None} AND NOT {on_scale} THEN {Grade.OFF_SCALE}
        WHEN {score} >= '{low}' THEN {Grade.PASS}
        WHEN {score} > 0 THEN {Grade.PARTIAL} ELSE {Grade.FAIL} END"""


def holds(condition: Condition, text: str, *, as_label: bool = False) -> str:
    """`Condition.holds` for a row. It is null where an order is asked of what is no number."""
    cell = f"coalesce(lower({sql.trimmed(text)}), '')"
    if not condition.operator:
        return f"{cell} NOT IN ({sql.literals(UNSET)})"
    if condition.operator not in ("=", "!="):
        return f"{number(text)} {condition.operator} '{condition.number}'"
    equal = f"{cell} IN ({sql.literals(condition.spellings)})"
    if condition.number is not None and as_label:
        equal += f" OR regexp_full_match({cell}, {sql.literal(condition.label)})"
    elif condition.number is not None:
        equal += f" OR {number(text)} IS NOT DISTINCT FROM '{condition.number}'"
    return f"({equal}) = {condition.operator == '='}"


def number(text: str) -> str:
    """A cell as a condition takes it for a number, or null."""
    cell = f"lower({sql.trimmed(text)})"
    return f"if(regexp_full_match({cell}, '{NUMBER}'), replace({cell}, ',', '.'), NULL)::DOUBLE"


def items(text: str) -> str:
    """The outcomes that a cell lists. An empty cell is one trial with no grade."""
    inside = f"trim(coalesce(nullif({text}, ''), 'null'), ' []()')"
    return rf"if({inside} = '', [], regexp_split_to_array({inside}, '\s*[,;|]\s*|\s+'))"


def amount(cell: str, kind: Kind) -> str:
    """A cost or a duration, which is null unless it is a finite number."""
    value = (
        f"try_cast(replace({cell}, ',', '.') AS DOUBLE)" if kind == "text" else f"{cell}::DOUBLE"
    )
    return f"if(abs({value}) < 1e18, {value}, NULL)"


def share(text: str, group: int) -> str:
    """One of the two numbers of a cell such as `2/3`, or null."""
    return f"try_cast(regexp_extract(trim({text}), '{_SHARE}', {group}) AS INT)::BIGINT"


def count(cell: str, kind: Kind, *, in_thousands: bool = False) -> str:
    """A whole number from 0 up, or null.

    `1,200` can only be twelve hundred, but `1,000` could be one unless `in_thousands` says so.
    """
    value = f"{cell}::DOUBLE"
    if kind == "text":
        text = f"trim({cell})"
        value = rf"""try_cast(CASE
            WHEN strlen({cell}) < 4 AND NOT contains({cell}, ',') THEN {cell}
            WHEN {not in_thousands} AND regexp_full_match({text}, '[1-9]\d{{0,2}}[.,]000')
            THEN NULL
            WHEN regexp_full_match({text}, '[1-9]\d{{0,2}}(?:[{_GROUP_MARKS}]\d{{3}})+')
            THEN translate({text}, '{_GROUP_MARKS}', '')
            ELSE replace({text}, ',', '.') END AS DOUBLE)"""
    whole = f"{value} = floor({value}) AND {value} BETWEEN 0 AND {MAX_TRIALS_PER_TASK}"
    return f"if({whole}, {value}, NULL)::BIGINT"
