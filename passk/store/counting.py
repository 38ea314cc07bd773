"""Scans a view once into small groups of rows, and adds those up into tallies per task."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passk.model.grades import Grade
from passk.model.run import Texts
from passk.stats.arrays import Ints
from passk.store import sql
from passk.store.cause_patterns import (
    MAX_CAUSE_LENGTH,
    MAX_LABEL_LENGTH,
    PLACEHOLDER,
    cause_pattern,
    cause_text,
    shortened,
)
from passk.store.database import Database
from passk.store.schema import NAMED, SCHEMA, TrialView

VARIES = "\0"
"""Stands for an attribute that has several values within a task."""
MOST_NUMBERS = 64
"""How many batches a tally's bits tell apart."""

_TALLY_KEY = "source, period, system, benchmark"
_AMOUNTS = ("cost", "other_cost", "duration")
_COSTS = {
    "pass_cost": f"grade = {Grade.PASS}",
    "fail_cost": f"grade IN ({Grade.FAIL}, {Grade.PARTIAL})",
    "error_cost": f"grade = {Grade.ERROR}",
}
_TOTALS = {
    "rows": "sum(rows)",
    "unlabelled": "sum(if(block IS NULL, rows, 0))",
    "trials": "sum(trials)",
    "passes": f"sum(if(grade = {Grade.PASS}, trials, 0))",
    "errors": f"sum(if(grade = {Grade.ERROR}, trials, 0))",
    "partial": f"sum(if(grade = {Grade.PARTIAL}, trials, 0))",
    "faults": f"sum(if(grade >= {Grade.UNKNOWN}, records, 0))",
    "beside_error": "sum(if(beside_error, trials, 0))",
    "cached_trials": f"sum(if(cached AND grade <> {Grade.ERROR}, trials, 0))",
    "cached_passes": f"sum(if(cached AND grade = {Grade.PASS}, trials, 0))",
    "causes": "count(cause)",
    **{f"{amount}s": f"sum({amount}s)" for amount in _AMOUNTS},
    **{f"{name}s": f"sum(if({kind}, costs, 0))" for name, kind in _COSTS.items()},
}
_FRESH = "NOT coalesce(cached, false)"
BATCH_GRADES = {
    "tried": "grade IS NOT NULL",
    "passed": f"grade = {Grade.PASS} AND {_FRESH}",
    "failed": f"grade IN ({Grade.FAIL}, {Grade.PARTIAL}) AND {_FRESH}",
}


@dataclass(frozen=True)
class Counted:
    """A view that has been scanned."""

    view: TrialView
    groups: str
    """The table of the view's rows, grouped by task, grade and cause."""
    keeps_ids: bool = False
    spans_days: bool = False
    """Whether the same tasks seem to have been run on several days."""
    surplus: tuple[str, ...] = ()
    """Tables of the same form, for the rows that repeat a trial and are not counted."""
    repeats_slots: bool = False
    repeated_ids: str | None = None
    """The table of the (source, task, id) whose trial counts in another source."""

    @property
    def net(self) -> str:
        """The groups, followed by the surplus with its sums negated."""
        sums = ("records", "rows", "trials", *_AMOUNTS, *(f"{name}s" for name in _AMOUNTS))
        negated = sql.selected({name: f"-{name}" for name in sums})
        taken = (f"SELECT * REPLACE ({negated}) FROM {table}" for table in self.surplus)
        return sql.union([f"FROM {self.groups}", *taken])


class CauseCounts(NamedTuple):
    """The trials that did not pass and have a cause, with an entry for each task and cause."""

    tasks: Texts
    patterns: Texts
    texts: Texts
    """The cause as it is written, or its pattern if it is written in several ways."""
    errored: NDArray[np.bool_]
    trials: Ints
    examples: Texts
    """One way in which it is written, if that is too long for a label or has a gap; else empty."""


@dataclass(frozen=True, kw_only=True)
class Tally:
    """What one source holds on one system and benchmark. Arrays have an entry per task."""

    source: int
    period: int
    system: str
    benchmark: str
    tasks: Texts
    """Sorted."""
    sums: Mapping[str, NDArray[Any]]
    """The input's `rows` and the `unlabelled` ones; the `trials`, and among them the `passes`,
    `errors`, `partial` and `beside_error` ones, the `cached_trials` and the `cached_passes`; the
    `faults` that could not be graded; the groups with `causes`; and the total `cost`, `other_cost`
    and `duration` with the numbers of `costs` and so on in them. `pass_cost`, `fail_cost` and
    `error_cost` split the cost by outcome, and have such numbers too. Where trials come in batches,
    a bit for each batch's number modulo 64 says if the task `tried`, `passed` and `failed` in it.
    `early_passed` and `early_failed` have only the numbers below 64.
    `folded` is not 0 if a number is 64 or more."""
    attributes: Mapping[str, Texts]
    causes: CauseCounts | None


def sums_by_task(tallies: Iterable[Tally], name: str) -> Counter[str]:
    """Add up one of some tallies' sums, task by task."""
    found: Counter[str] = Counter()
    for tally in tallies:
        found.update(dict(zip(tally.tasks, tally.sums[name].tolist(), strict=True)))
    return found


def count(
    database: Database,
    view: TrialView,
    *,
    keep_ids: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> Counted:
    """Scan a view once. `keep_ids` prepares for comparing its ids with other sources'."""
    keep_ids = keep_ids and "id" in view.values
    groups = database.keep(grouping_query(view, view.query(), keep_ids=keep_ids), progress)
    return Counted(view, groups, keep_ids)


def grouping_query(view: TrialView, rows: str, *, keep_ids: bool = False) -> str:
    """Group rows by their cells as written, then tidy the names of the far fewer groups.

    Each group keeps what can show that no trial is there twice. A small serial sets one bit in a
    block of 128, and any other slot goes into a list. Both take far less memory than a
    `count(DISTINCT ...)` would.
    """

    def if_present(column: str, value: str, otherwise: str = "") -> str:
        return value if column in view.values else otherwise or SCHEMA[column]

    keys = ("source", "period", "system", "benchmark", "task", "grade", "beside_error", "cached")
    columns = {key: if_present(key, key) for key in keys} | {
        "cause": if_present("cause", f"if(grade = {Grade.PASS}, NULL, {shortened('cause')})"),
        "records": "count(*)",
        "rows": if_present("item", "count(*) FILTER (item = 1)", "count(*)"),
        "trials": if_present("trials", "sum(trials)::BIGINT", "count(*)"),
    }
    if view.small_serials:
        columns |= {
            "block": "serial >> 7",
            "bits": "bit_or(1::UHUGEINT << (serial & 127)::UHUGEINT)",
        }
    else:
        columns["block"] = if_present("slot", "if(slot IS NULL, NULL, 0)", "NULL::INT")
        columns["slots"] = if_present("slot", "list(slot)", "[]::UBIGINT[]")
        if "batch" in view.values:
            bit = "if(batch BETWEEN 0 AND 63, batch, 64 + (batch & 63))"
            columns["bits"] = f"bit_or(1::UHUGEINT << ({bit})::UHUGEINT)"
            columns["last_batch"] = "max(batch)"
    if "reference" in view.values:
        columns["labelled"] = "count(reference) > 0"
    if keep_ids:
        columns["ids"] = "list(id)"
    for amount in _AMOUNTS:
        columns[amount] = if_present(amount, f"sum({amount})")
        columns[f"{amount}s"] = if_present(amount, f"count({amount})", "0")
    for i in range(len(view.attributes)):
        columns |= {
            f"min{i}": f"min(nullif(a{i}, ''))",
            f"max{i}": f"max(a{i})",
            f"blank{i}": f"bool_or(a{i} IS NULL)",
        }
    # The aliases hide the columns of `rows`, so they are given only after the grouping.
    return f"""
        SELECT * REPLACE ({NAMED}), task AS spelling
        FROM (SELECT {", ".join(columns.values())} FROM ({rows}) GROUP BY ALL)
            AS groups({", ".join(columns)})
    """


def tallies(database: Database, counted: Counted) -> list[Tally]:
    """Return a tally for each source, period, system and benchmark that has a row left."""
    sums = {name: f"coalesce({total}, 0)::BIGINT" for name, total in _TOTALS.items()}
    sums |= {amount: f"coalesce(sum({amount}), 0)" for amount in _AMOUNTS}
    sums |= {name: f"coalesce(sum(if({kind}, cost, 0)), 0)" for name, kind in _COSTS.items()}
    if "batch" in counted.view.values:
        folded = f"((bits | (bits >> 64)) & {2**64 - 1})::UBIGINT"
        late = "block > 0 OR bits >> 64 > 0" if counted.view.small_serials else "last_batch > 63"
        sums["folded"] = f"count(*) FILTER ({late})"
        sums |= {
            name: f"coalesce(bit_or(if({kind}, {folded}, 0)), 0)::UBIGINT"
            for name, kind in BATCH_GRADES.items()
        }
        early = f"if(block > 0, 0, bits & {2**64 - 1})::UBIGINT"
        sums |= {
            f"early_{name}": f"coalesce(bit_or(if({BATCH_GRADES[name]}, {early}, 0)), 0)::UBIGINT"
            for name in ("passed", "failed")
        }
    columns = {f"sum_{name}": value for name, value in sums.items()}
    for i, name in enumerate(counted.view.attributes):
        low, high = (sql.name(f"{end}({end}{i})", name) for end in ("min", "max"))
        several = f"if({low} IN ('', {high}), {high}, {sql.literal(VARIES)})"
        columns[f"a{i}"] = f"if(min(min{i}) < max(max{i}), {several}, {low})"
    found = database.arrays(f"""
        SELECT {_TALLY_KEY}, task, {sql.selected(columns)} FROM ({counted.net})
        GROUP BY ALL HAVING sum(records) > 0 ORDER BY {_TALLY_KEY}, task
    """)
    causes = dict(_causes(database, counted)) if found["sum_causes"].any() else {}
    return [
        Tally(
            source=int(key[0]),
            period=int(key[1]),
            system=key[2],
            benchmark=key[3],
            tasks=found["task"][span],
            sums={name: found[f"sum_{name}"][span] for name in sums},
            attributes={
                name: found[f"a{i}"][span] for i, name in enumerate(counted.view.attributes)
            },
            causes=causes.get(key),
        )
        for key, span in _spans(found)
    ]


def uncounted_trials(database: Database, counted: Counted) -> dict[int, tuple[int, int]]:
    """Return by source the numbers of trials that were repeats, and of rows that hold none."""
    found = database.rows(f"""
        SELECT source, -sum(least(trials, 0)), coalesce(sum(records) FILTER (grade IS NULL), 0)
        FROM ({counted.net}) GROUP BY ALL
    """)
    return {source: (repeats, withdrawn) for source, repeats, withdrawn in found}


def _causes(database: Database, counted: Counted) -> Iterator[tuple[tuple[Any, ...], CauseCounts]]:
    """Yield each tally's key and causes. A pattern is worked out once for each distinct text."""
    found = database.arrays(f"""
        WITH texts AS (
            SELECT cause, {cause_text("cause")} AS text
            FROM (SELECT DISTINCT cause FROM {counted.groups})
        ),
        patterns AS (SELECT *, {cause_pattern("text")} AS pattern FROM texts WHERE text <> '')
        SELECT {_TALLY_KEY}, task, pattern, grade = {Grade.ERROR} AS errored,
            if(min(text) = max(text), left(min(text), {MAX_CAUSE_LENGTH}), pattern) AS shown,
            sum(trials)::BIGINT AS total,
            max(if(length(text) > {MAX_LABEL_LENGTH} OR contains(text, '{PLACEHOLDER}'), text, ''))
                AS example
        FROM ({counted.net}) JOIN patterns USING (cause)
        GROUP BY {_TALLY_KEY}, task, pattern, errored HAVING total > 0 ORDER BY {_TALLY_KEY}
    """)
    for key, span in _spans(found):
        columns = ("task", "pattern", "shown", "errored", "total", "example")
        yield key, CauseCounts(*(found[column][span] for column in columns))


def _spans(found: Mapping[str, NDArray[Any]]) -> Iterator[tuple[tuple[Any, ...], slice]]:
    """Split sorted rows where the source, period, system or benchmark changes."""
    keys = [found[key] for key in _TALLY_KEY.split(", ")]
    changes = np.any([values[1:] != values[:-1] for values in keys], axis=0)
    edges = [0, *np.flatnonzero(changes) + 1, len(keys[0])] if len(keys[0]) else []
    for start, stop in pairwise(edges):
        yield tuple(values[start] for values in keys), slice(start, stop)
