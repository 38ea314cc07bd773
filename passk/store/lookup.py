"""Reads counted rows again, to answer what the tallies cannot."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passk.model.grades import Grade
from passk.store import sql
from passk.store.cause_patterns import cause_pattern, cause_text
from passk.store.counting import BATCH_GRADES, MOST_NUMBERS, Counted, Tally
from passk.store.database import Database
from passk.store.repeats import task_filter, unique_rows
from passk.store.schema import DAY, SCHEMA, TRIAL_ORDER

Selection = Sequence[tuple[Counted, Sequence[Tally]]]
"""Some views, each with those of its tallies whose rows are wanted."""

_IN_FILE = "PARTITION BY source, system, benchmark, task"
_OWN = "nullif(trim(trial), '')"
WHEREABOUTS = f"""position || if(item > 1, '.' || item, '') AS record,
    coalesce({_OWN}, if(min(position) OVER ({_IN_FILE}) = max(position) OVER ({_IN_FILE}),
        item::VARCHAR, NULL)) AS own,
    if(count(*) OVER ({_IN_FILE}, {_OWN}) = 1 OR {_OWN} IS NULL, coalesce(own, ''), '') AS logged"""
"""A trial's `record` in its file, and its `own` number there, which is `logged` if it is unique.

Where a task has one row in a file, the trials in that row need no numbers to be told apart.
"""


def rows_of(selection: Selection, where: str = "true", *, numbered: bool = False) -> str:
    """Select the schema's columns for the rows behind some tallies."""

    def rows(counted: Counted, wanted: Sequence[Tally]) -> str:
        keys = ", ".join(
            f"({t.source}, {t.period}, {sql.literals([t.system, t.benchmark])})" for t in wanted
        )
        return f"""
            SELECT {", ".join(SCHEMA)} FROM ({unique_rows(counted, where, numbered=numbered)})
            SEMI JOIN (VALUES {keys}) AS wanted(source, period, system, benchmark)
            USING (source, period, system, benchmark)
        """

    return sql.union(rows(counted, wanted) for counted, wanted in selection)


def trials_of(
    database: Database, selection: Selection, spellings: Collection[str], limit: int
) -> list[dict[str, Any]]:
    """Return the first rows of a task, each with the `pattern` of its cause."""
    scans, wanted = [counted for counted, _ in selection], sql.literals(spellings)
    prefilter = task_filter(database, scans, wanted) or "false"
    rows = rows_of(selection, prefilter, numbered=True)
    return database.records(f"""
        SELECT *, {cause_pattern(cause_text("cause"))} AS pattern,
            coalesce(trial, if(slot IS NULL, NULL, serial::VARCHAR)) AS label FROM ({rows})
        WHERE grade IS NOT NULL AND task IN ({wanted}) ORDER BY source, position, item LIMIT {limit}
    """)


def nth_of_grade(
    database: Database,
    selection: Selection,
    wanted: Sequence[tuple[str, bool, int]],
    usual: Mapping[str, str],
) -> list[tuple[Any, ...]]:
    """Find rows by task, by whether they passed, and by their place from 0 among such rows.

    Each comes back as those three, its number among the task's trials, its `logged` number, its
    `record`, its source and its position.
    """
    tasks, passed, places = zip(*wanted, strict=True)
    picks = database.register(
        {"task": np.array(tasks, object), "passed": np.array(passed), "place": np.array(places)}
    )
    spellings = sql.literals({*tasks, *(typo for typo in usual if usual[typo] in tasks)})
    prefilter = task_filter(database, [counted for counted, _ in selection], spellings) or "false"
    return database.rows(f"""
        SELECT task, passed, place, number, logged, record, source, position FROM (
            SELECT *, grade = {Grade.PASS} AS passed,
                row_number() OVER (PARTITION BY task ORDER BY source, position, item) AS number,
                row_number() OVER (PARTITION BY task, grade ORDER BY source, position, item) - 1
                    AS place
            FROM (
                SELECT {_usual_task(usual)} AS task, grade, logged, record, source, position, item
                FROM (
                    SELECT *, {WHEREABOUTS} FROM ({rows_of(selection, prefilter, numbered=True)})
                    WHERE grade IS NOT NULL
                )
            )
        ) SEMI JOIN {picks} USING (task, passed, place) WHERE grade <> {Grade.ERROR}
    """)


def _usual_task(usual: Mapping[str, str]) -> str:
    cases = " ".join(f"WHEN {sql.literal(a)} THEN {sql.literal(b)}" for a, b in usual.items())
    return f"CASE task {cases} ELSE task END" if cases else "task"


def graded_rows(database: Database, selection: Selection) -> dict[str, NDArray[Any]]:
    """Return the `source`, `position`, `task` and `passed` of each graded row, in file order."""
    return database.arrays(f"""
        SELECT source, position, task, grade = {Grade.PASS} AS passed
        FROM ({rows_of(selection, numbered=True)})
        WHERE grade <> {Grade.ERROR} AND trials = 1 ORDER BY source, position
    """)


def first_passes(
    database: Database, selection: Selection, trials: int, usual: Mapping[str, str]
) -> dict[str, int]:
    """Return by task the number of passes among its first `trials` trials.

    `usual` maps each id that is a typo for another to that task's id.
    """
    task = _usual_task(usual)
    return dict(
        database.rows(f"""
            SELECT task, count(*) FILTER (grade = {Grade.PASS}) FROM (
                FROM (SELECT * REPLACE ({task} AS task) FROM ({rows_of(selection, numbered=True)}))
                WHERE grade IS NOT NULL
                QUALIFY {trials} >= row_number() OVER (PARTITION BY task ORDER BY {TRIAL_ORDER})
            ) GROUP BY task
        """)
    )


def by_day(database: Database, selection: Selection) -> dict[str, NDArray[Any]]:
    """Return the graded trials `n` and the passes `c` of each `source`, `day` and `task`.

    `passed` and `failed` have a bit for each batch, as a tally's do. `fresh` counts their trials.
    Where nothing else numbers a task's trials, their times do. The count starts again on each
    day only if some task missed a repeat, since a repeat may run past midnight.
    """
    rows, bit = rows_of(selection), "if(serial > 63, 0, 1::UBIGINT << (batch & 63)::UBIGINT)"
    if any("batch" not in counted.view.values for counted, _ in selection):
        sizes = (tally.sums["trials"] for _, own in selection for tally in own)
        whole = all(own.min() == own.max() <= MOST_NUMBERS for own in sizes)
        within = "source, task" if whole else f"source, {DAY}, task"
        order = f"rank() OVER (PARTITION BY {within} ORDER BY moment) - 1"
        rows = f"""SELECT * REPLACE (coalesce(batch, {order}) AS batch,
            if(batch IS NULL, {order}, serial) AS serial) FROM ({rows})"""
    passed, failed = BATCH_GRADES["passed"], BATCH_GRADES["failed"]
    return database.arrays(f"""
        SELECT source, {DAY} AS day, task, sum(trials)::BIGINT AS n,
            sum(if(grade = {Grade.PASS}, trials, 0))::BIGINT AS c,
            sum(if(({passed} OR {failed}) AND {bit} > 0, trials, 0))::BIGINT AS fresh,
            bit_or(if({passed}, {bit}, 0)) AS passed, bit_or(if({failed}, {bit}, 0)) AS failed
        FROM ({rows}) WHERE grade <> {Grade.ERROR} GROUP BY ALL
    """)
