"""Drops the rows that repeat a trial. Only tasks whose groups show a repeat are scanned again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from passk.model.grades import Grade
from passk.store import sql
from passk.store.counting import Counted, grouping_query
from passk.store.database import Database
from passk.store.schema import LABEL_GAP, MOMENT, NAMED, TrialView

_MOST_LISTED = 20_000
_TASK = "system, benchmark, task"
_LAST = f"rank DESC, coalesce(moment, {MOMENT}) DESC, source DESC, position DESC"
_PREFERRED = {
    "all": f"grade = {Grade.PASS}, grade = {Grade.ERROR}",
    "any": f"grade <> {Grade.PASS}, grade = {Grade.ERROR}",
    "majority": f"grade = {Grade.ERROR}, (grade = {Grade.PASS}) <> most_pass",
    "last": "NULL::INT",
}
"""For each way in which the rows of one trial combine, the order in which they stand for it."""


class Clash(NamedTuple):
    """Two rows that are the same trial and differ, each by its source and position."""

    task: str
    trial: str | None
    rows: tuple[tuple[int, int], tuple[int, int]]
    trials: int
    """How many trials have such rows."""
    sources: frozenset[int]
    """The sources that have any."""


def unique_rows(counted: Counted, where: str = "true", *, numbered: bool = False) -> str:
    """Select the rows that were counted, with tidy names. `where` sees the names as written."""
    numbered |= counted.repeats_slots and bool(counted.view.same_trial)
    rows = f"SELECT * REPLACE ({NAMED}) FROM ({counted.view.query(numbered=numbered)})"
    rows = f"FROM ({rows} WHERE ({where}))"
    if counted.repeats_slots:
        rows = f"FROM ({_ranked(counted.view, rows)}) WHERE slot IS NULL OR nth = 1"
    if counted.repeated_ids:
        rows = f"FROM ({rows}) ANTI JOIN {counted.repeated_ids} USING (source, task, id)"
    return rows


def _ranked(view: TrialView, rows: str) -> str:
    """Add each row's place, `nth`, among those of its trial, and some columns of the first."""
    same = f"PARTITION BY {view.scope}, {_TASK}, slot"
    votes = f"CASE grade WHEN {Grade.PASS} THEN 1 WHEN {Grade.ERROR} THEN 0 ELSE -1 END"
    if view.same_trial == "majority":
        rows = f"SELECT *, sum({votes}) OVER ({same}) > 0 AS most_pass FROM ({rows})"
    if "reference" in view.values and view.same_trial in ("all", "any", "majority"):
        # These rows judge one attempt, whereas a retry is not the attempt that was labelled.
        labels = f"string_agg(reference, '{LABEL_GAP}') OVER ({same})"
        rows = f"SELECT * REPLACE ({labels} AS reference) FROM ({rows})"
    firsts = (f"first_value({c}) OVER same AS first_{c}" for c in ("content", "source", "position"))
    return f"""
        SELECT *, row_number() OVER same AS nth, {", ".join(firsts)} FROM ({rows})
        WINDOW same AS ({same} ORDER BY {_PREFERRED[view.same_trial or "last"]}, {_LAST})
    """


def drop_repeated_rows(database: Database, counted: Counted) -> Counted | Clash:
    """Count once the rows that share a slot, unless they differ and the view has no rule for it."""
    view = counted.view
    if "slot" not in view.values:
        return counted
    tasks: str | None
    if view.small_serials:
        tasks = f"""
            SELECT task FROM {counted.groups} WHERE block IS NOT NULL
            GROUP BY {view.scope}, {_TASK}, block HAVING bit_count(bit_or(bits)::BIT) < sum(records)
        """
    else:
        hashes = f"""
            SELECT task, hash({view.scope}, {_TASK}) AS scope, slots AS hashes
            FROM {counted.groups} WHERE block IS NOT NULL
        """
        tasks = _tasks_with_equal_hashes(database, hashes)
    suspects = tasks and task_filter(database, [counted], tasks)
    if not suspects:
        return counted

    def repeats(*, numbered: bool) -> str:
        rows = f"FROM ({unique_rows(counted, suspects, numbered=numbered)}) WHERE slot IS NOT NULL"
        return f"FROM ({_ranked(view, rows)}) WHERE nth > 1"

    surplus = database.keep(repeats(numbered=bool(view.same_trial)))
    differs = "content <> first_content"
    clashing = f"SELECT DISTINCT unnest([source, first_source]) FROM {surplus} WHERE {differs}"
    if not view.same_trial and (sources := frozenset(n for (n,) in database.rows(clashing))):
        [(task, trial, *rows, trials)] = database.rows(f"""
            SELECT task, trial, (source, position), (first_source, first_position),
                count(DISTINCT hash({view.scope}, {_TASK}, slot)) OVER ()
            FROM ({repeats(numbered=True)}) WHERE {differs} ORDER BY source, position LIMIT 1
        """)
        return Clash(task, trial, (min(rows), max(rows)), trials, sources)
    return replace(_with_surplus(database, counted, f"FROM {surplus}"), repeats_slots=True)


def drop_shared_ids(database: Database, scans: Sequence[Counted]) -> tuple[list[Counted], set[int]]:
    """Count each trial in one source only, where several hold its id.

    Also return the sources whose ids are ignored. These give one id different grades although
    neither outranks the other, so their ids name something other than a trial.
    """
    with_ids = [scan for scan in scans if scan.keeps_ids]
    if not with_ids:
        return list(scans), set()
    hashes = sql.union(
        f"SELECT task, hash(task) AS scope, ids AS hashes FROM {scan.groups}" for scan in with_ids
    )
    tasks = _tasks_with_equal_hashes(database, hashes)
    suspects = tasks and task_filter(database, with_ids, tasks)
    if not suspects:
        return list(scans), set()
    rows = {id(scan): database.keep(unique_rows(scan, suspects)) for scan in with_ids}
    shared = sql.union(
        f"SELECT source, task, id, rank, grade FROM {kept} WHERE id IS NOT NULL"
        for kept in rows.values()
    )
    reused = database.keep(f"""
        SELECT DISTINCT source FROM ({shared}) WHERE grade <> {Grade.ERROR}
        WINDOW peers AS (PARTITION BY task, id, rank)
        QUALIFY min(grade) OVER peers < max(grade) OVER peers
    """)
    repeated = database.keep(f"""
        SELECT source, task, id FROM ({shared}) ANTI JOIN {reused} USING (source)
        WINDOW same AS (PARTITION BY task, id ORDER BY rank DESC, grade = {Grade.ERROR}, source)
        QUALIFY source <> first_value(source) OVER same
    """)

    def unique(scan: Counted) -> Counted:
        surplus = f"FROM {rows[id(scan)]} SEMI JOIN {repeated} USING (source, task, id)"
        return replace(_with_surplus(database, scan, surplus), repeated_ids=repeated)

    ignored = {source for (source,) in database.rows(f"FROM {reused}")}
    return [unique(scan) if id(scan) in rows else scan for scan in scans], ignored


def contained_sources(database: Database, counted: Counted, owner: str) -> dict[int, int]:
    """Return each source whose every row another source of its model has, with that other.

    `owner` tells apart the models that the rows do not name. The groups rule out most pairs, so
    that the rows are seldom read again.
    """
    key = f"{owner}, {_TASK}, grade"
    groups = f"SELECT source, hash({key}) AS item, sum(trials) AS n FROM ({counted.net})"
    if not _contained(database, f"{groups} GROUP BY ALL HAVING n > 0"):
        return {}
    rows = f"SELECT source, hash({key}, content) AS item, count(*) AS n"
    return _contained(database, f"{rows} FROM ({unique_rows(counted)}) GROUP BY ALL")


def _contained(database: Database, items: str) -> dict[int, int]:
    """Only the sources that have a source's rarest item can have all of its items."""
    return dict(
        database.rows(f"""
            WITH items AS MATERIALIZED (
                SELECT *, count(*) OVER (PARTITION BY item) AS holders,
                    count(*) OVER (PARTITION BY source) AS kinds,
                    (sum(n) OVER (PARTITION BY source), -source) AS size
                FROM ({items})
            ), pairs AS (
                SELECT small.source AS part, large.source AS whole FROM (
                    SELECT source, size, arg_min(item, holders) AS item FROM items GROUP BY ALL
                ) AS small JOIN items AS large USING (item) WHERE large.size > small.size
            )
            SELECT part, arg_max(whole, size) FROM (
                SELECT part, whole, b.size FROM pairs JOIN items AS a ON a.source = part
                JOIN items AS b ON b.source = whole AND b.item = a.item AND b.n >= a.n
                GROUP BY part, whole, b.size, a.kinds HAVING count(*) = a.kinds
            ) GROUP BY part
        """)
    )


def _tasks_with_equal_hashes(database: Database, lists: str) -> str | None:
    """Select the tasks whose lists of `hashes` hold some value twice within one `scope`.

    Sorting in NumPy takes a fraction of the time and memory of a hash table in DuckDB.
    """
    keyed = f"SELECT task, xor(scope, unnest(hashes)) AS key FROM ({lists})"
    keys = database.arrays(f"SELECT key FROM ({keyed}) WHERE key IS NOT NULL")["key"]
    keys.sort()
    if not len(twice := keys[1:][keys[1:] == keys[:-1]]):
        return None
    return f"SELECT task FROM ({keyed}) SEMI JOIN {database.register({'key': twice})} USING (key)"


def task_filter(database: Database, scans: Sequence[Counted], tasks: str) -> str | None:
    """Return a condition that holds in the rows of some tasks, or None if there are no such tasks.

    DuckDB tests a short list before it works out the other columns, which is what makes it quick.
    """
    groups = sql.union(f"SELECT task, spelling FROM {scan.groups}" for scan in scans)
    found = database.rows(f"""
        SELECT DISTINCT spelling FROM ({groups}) WHERE task IN ({tasks}) LIMIT {_MOST_LISTED}
    """)
    if not found:
        return None
    if len(found) == _MOST_LISTED or (None,) in found:
        return "true"
    return f"task IN ({sql.literals(spelling for (spelling,) in found)})"


def _with_surplus(database: Database, counted: Counted, rows: str) -> Counted:
    """Record some rows as repeats, so that the tallies subtract them."""
    surplus = database.keep(grouping_query(counted.view, rows))
    return replace(counted, surplus=(*counted.surplus, surplus))
