"""Finds the rows that have reference labels. Only the tasks that have any are read again."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passk.model.grades import Grade
from passk.store import sql
from passk.store.counting import Counted
from passk.store.database import Database
from passk.store.lookup import WHEREABOUTS, Selection, rows_of
from passk.store.periods import MINUTE
from passk.store.repeats import task_filter, unique_rows
from passk.store.schema import LABEL_GAP

Arrays = Mapping[str, NDArray[Any]]


class PartKey(NamedTuple):
    """A tally, with the numbers of the two groups of tallies in which its trials are numbered."""

    source: int
    system: str
    benchmark: str
    run: int
    scope: int
    """The run as a file of labels names it, which may be before a renaming."""


class Wanted(NamedTuple):
    """A trial that a file of labels names."""

    entry: int
    scope: int
    task: str
    trial: str
    logged: str
    record: str
    """These two are from a sheet that says where the trial lies."""


class Spelling(NamedTuple):
    run: int
    typo: str
    usual: str


class Found(NamedTuple):
    """Each has the columns `part`, `source`, `position`, `item`, `spelling`, `task`, `number`,
    `logged`, `record`, `minute`, `passed` and `errored`. `number` is the trial's place in its
    run's task, from 1."""

    marked: Arrays
    """The trials that the results label, with the labels as written in `reference`."""
    by_place: Arrays
    """For each `entry`, the trial at the place that it names."""
    by_name: Arrays
    """For each `entry`, the trials that the results number as it does, or else that one."""
    by_whereabouts: Arrays
    """For each `entry`, the trials with its `logged` number or, if it has none, its `record`."""


def find(
    database: Database,
    selection: Selection,
    scans: Sequence[Counted],
    parts: Sequence[PartKey],
    spellings: Sequence[Spelling],
    wanted: Sequence[Wanted],
) -> Found:
    """Scan the selected rows once. `scans` are those of the load before any copy was dropped."""
    labelled = [scan for scan in scans if "reference" in scan.view.values]
    asked, typos = _table(database, Wanted, wanted), _table(database, Spelling, spellings)
    tasks = sql.union(
        [
            f"SELECT task FROM {asked}",
            *(f"SELECT task FROM {scan.groups} WHERE labelled" for scan in labelled),
        ]
    )
    tasks = f"{tasks} UNION ALL SELECT typo FROM {typos} UNION ALL SELECT usual FROM {typos}"
    counted = [own for own, _ in selection]
    rows = rows_of(selection, task_filter(database, counted, tasks) or "false", numbered=True)
    if any(own.repeated_ids for own in counted) and labelled:
        copies = sql.union(unique_rows(scan, "reference IS NOT NULL") for scan in labelled)
        rows = f"""
            SELECT * REPLACE (coalesce(copied, reference) AS reference) FROM ({rows}) LEFT JOIN (
                SELECT task, id, string_agg(reference, '{LABEL_GAP}') AS copied FROM ({copies})
                SEMI JOIN ({_shared_ids(counted)}) USING (task, id) GROUP BY ALL
            ) USING (task, id)
        """
    order = "ORDER BY source, position, item"
    trials = database.keep(f"""
        SELECT parts.rowid AS part, scope, source, position, item, task AS spelling,
            coalesce(usual, task) AS task, reference, {MINUTE} AS minute,
            grade = {Grade.PASS} AS passed, grade = {Grade.ERROR} AS errored,
            row_number() OVER (PARTITION BY parts.run, coalesce(usual, task) {order}) AS number,
            row_number() OVER (PARTITION BY scope, coalesce(usual, task) {order}) AS place,
            {_key("nullif(trim(trial), '')")} AS name, own, logged, record
        FROM (SELECT *, {WHEREABOUTS} FROM ({rows}) WHERE grade IS NOT NULL)
        JOIN {_table(database, PartKey, parts)} AS parts USING (source, system, benchmark)
        LEFT JOIN {typos} AS typos ON typos.run = parts.run AND typo = task
    """)
    columns = """part, source, position, item, spelling, task, number, logged, record, minute,
        passed, errored"""

    def matching(ours: str, theirs: str) -> Arrays:
        return database.arrays(f"""
            SELECT {columns}, entry FROM (SELECT *, {ours} AS key FROM {trials})
            JOIN (SELECT entry, scope, task, {theirs} AS key FROM {asked})
            USING (scope, task, key) ORDER BY entry
        """)

    place = _key("place::VARCHAR")
    found = Found(
        database.arrays(f"SELECT {columns}, reference FROM {trials} WHERE reference IS NOT NULL"),
        matching(place, _key("trial")),
        matching(f"coalesce(name, {place})", _key("trial")),
        matching(
            f"unnest(['trial ' || {_key('own')}, record])",
            f"if(logged = '', record, 'trial ' || {_key('logged')})",
        ),
    )
    database.rows(f"DROP TABLE {trials}")
    return found


def _key(text: str) -> str:
    """Makes one number of `1`, `01` and `1.0`."""
    return f"coalesce(try_cast({text} AS DECIMAL(38, 3))::VARCHAR, {text})"


def _shared_ids(scans: Sequence[Counted]) -> str:
    return sql.union(f"FROM {name}" for name in {scan.repeated_ids for scan in scans} if name)


def _table(database: Database, kind: Any, rows: Sequence[tuple[Any, ...]]) -> str:
    """Store named tuples of texts and whole numbers."""
    return database.register(
        {
            name: np.array([row[i] for row in rows], object if own is str else np.int64)
            for i, (name, own) in enumerate(kind.__annotations__.items())
        }
    )
