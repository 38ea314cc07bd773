"""The Parquet form of a saved snapshot: its rows, its header and its checksum."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passk.model.exported import APPLIED_SHARES, APPLIED_WEIGHT, OTHER_COST
from passk.model.grades import Grade
from passk.model.saved_header import FORMAT_VERSION, Header
from passk.store import sql
from passk.store.cause_patterns import MAX_CAUSE_LENGTH, cause_pattern, cause_text
from passk.store.database import Database
from passk.store.lookup import Selection, rows_of
from passk.store.schema import TRIAL_ORDER, TrialView

VERSION_KEY, _HEADER_KEY, _CHECKSUM_KEY = "passk_format_version", "passk_header", "passk_checksum"
_CHECKSUM = re.compile(rb"(?<=passk-sha256:)[0-9a-f]{64}")
_BLANK = "0" * 64
LABEL_KEY = "passk_reference_label"
"""A trial's entry in `attributes`. With a column of its own, a folder's files would differ."""
_LABEL = f"attributes['{LABEL_KEY}']"
_GRADE = f"""
    CASE WHEN outcome = 'pass' THEN {Grade.PASS} WHEN outcome = 'error' THEN {Grade.ERROR}
    WHEN partial_credit THEN {Grade.PARTIAL} WHEN outcome = 'fail' THEN {Grade.FAIL} END
"""


def stage(
    database: Database,
    selection: Selection,
    parts: Sequence[tuple[int, int, str, str, int, bool]],
    tasks: Mapping[str, NDArray[Any]],
    labels: Mapping[str, NDArray[Any]],
) -> str:
    """Put the rows of the files to be saved into one table, and return its name.

    Args:
        database: The load's database.
        selection: The rows to take.
        parts: For each (source, period, system, benchmark), the number of the file that it goes
            to, and whether its rows are counts.
        tasks: Columns with an entry for each task of each `file`: its `spelling` in the rows, and
            the `task_id`, `weight`, `family` and `attributes` (as JSON) to save.
        labels: The `source`, `position`, `item` and `label` of each trial with a reference label.
    """
    names = ("source", "period", "system", "benchmark", "file", "counts")
    columns = zip(names, zip(*parts, strict=True), strict=True)
    files = database.register(
        {name: np.array(row, object if isinstance(row[0], str) else None) for name, row in columns}
    )
    own = "attributes::JSON::MAP(VARCHAR, VARCHAR)"
    with_label = f"map_concat({own}, MAP {{'{LABEL_KEY}': if(label, 'pass', 'fail')}})"
    return database.keep(f"""
        WITH trials AS (
            FROM ({rows_of(selection, numbered=True)})
            JOIN {files} USING (source, period, system, benchmark)
            LEFT JOIN {database.register(labels)} USING (source, position, item)
            WHERE grade IS NOT NULL AND trials > 0
        ),
        texts AS MATERIALIZED (
            SELECT cause, {cause_text("cause")} AS text
            FROM (SELECT DISTINCT cause FROM trials WHERE grade <> {Grade.PASS})
        ),
        causes AS (
            SELECT cause,
                if(length(text) > {MAX_CAUSE_LENGTH}, {cause_pattern("text")}, text) AS short
            FROM texts
        )
        SELECT tasks.file, task_id,
            CASE WHEN NOT counts THEN row_number() OVER (
                PARTITION BY tasks.file, task_id ORDER BY {TRIAL_ORDER}
            ) END AS "order",
            nullif({sql.masked("trim(trial)")}, '') AS trial,
            CASE WHEN grade = {Grade.PASS} THEN 'pass' WHEN grade = {Grade.ERROR} THEN 'error'
                WHEN grade IS NOT NULL THEN 'fail' END AS outcome,
            coalesce(trials, 0)::BIGINT AS trials,
            if(grade = {Grade.PASS}, NULL, nullif(short, ''))::VARCHAR AS cause,
            cost::DOUBLE AS cost, duration::DOUBLE AS duration,
            coalesce(grade = {Grade.PARTIAL}, false) AS partial_credit,
            coalesce(beside_error, false) AS beside_error,
            nullif(weight, 'nan')::DOUBLE AS weight, nullif(family, '') AS family,
            if(label IS NULL, {own}, {with_label}) AS attributes
        FROM {database.register(tasks)} AS tasks
        LEFT JOIN trials ON trials.file = tasks.file AND trials.task = spelling
        LEFT JOIN causes USING (cause)
        ORDER BY tasks.file
    """)


def stage_saved(database: Database, path: Path, header: Header) -> str:
    """Do as `stage` with the rows of one saved file. Only their credentials change."""
    kept = [*header.attributes, LABEL_KEY]
    names = sql.literals(kept)
    values = ", ".join(sql.name(f"attributes[{sql.literal(n)}]", n) for n in kept)
    pairs = f"list_zip([{names}]::VARCHAR[], [{values}]::VARCHAR[])"
    return database.keep(f"""
        SELECT 0 AS file, * EXCLUDE (system, benchmark, label, time) REPLACE (
            {sql.name("task_id")} AS task_id,
            {sql.masked("trial")} AS trial,
            {sql.masked("cause")} AS cause,
            nullif({sql.name("family", header.family_column)}, '') AS family,
            map_from_entries(list_filter({pairs}, lambda pair: pair[2] <> '')) AS attributes
        ) FROM {_scan([path])}
    """)


def digests(database: Database, staged: str) -> dict[int, str]:
    """Return for each staged file a hash of its rows, which does not depend on their order."""
    columns = ("task_id", '"order"', "outcome", "trials", "cause", "cost", "weight", "family")
    row = f"concat_ws(chr(31), {', '.join(columns)}, {_LABEL})"
    query = f"SELECT file, sum(md5_number_lower({row})::HUGEINT)::VARCHAR FROM {staged} GROUP BY 1"
    return dict(database.rows(query))


class Likeness(NamedTuple):
    """How a saved file compares with a staged one, if masked and apart from causes."""

    share_a_task: bool
    same_trials: bool
    same_weights: bool
    """Whether the families, the labels and the trials are the same too."""


def likeness(database: Database, staged: str, file: int, path: Path, header: Header) -> Likeness:
    trials = 'task_id, "order", outcome, trials, cost'
    differences = (
        f"NOT EXISTS (SELECT {columns} FROM new EXCEPT ALL SELECT {columns} FROM old)"
        f" AND NOT EXISTS (SELECT {columns} FROM old EXCEPT ALL SELECT {columns} FROM new)"
        for columns in (trials, f"{trials}, weight, family, {_LABEL}")
    )
    old = stage_saved(database, path, header)
    [found] = database.rows(f"""
        WITH new AS (FROM {staged} WHERE file = {file}), old AS (FROM {old})
        SELECT EXISTS (FROM new SEMI JOIN old USING (task_id)), {", ".join(differences)}
    """)
    database.rows(f"DROP TABLE {old}")
    return Likeness(*found)


def encode(database: Database, staged: str, file: int, header: Header, scratch: Path) -> bytes:
    """Return the bytes of one staged file. `scratch` is a path that is free to use."""
    metadata = {
        VERSION_KEY: str(FORMAT_VERSION),
        _HEADER_KEY: json.dumps(asdict(header)),
        _CHECKSUM_KEY: f"passk-sha256:{_BLANK}",
    }
    constant = {
        "system": sql.literal(header.system),
        "benchmark": sql.literal(header.benchmark),
        "label": sql.literal(header.shown_label),
        "time": f"make_timestamp(epoch_us(nullif({sql.literal(header.time)}, '')::TIMESTAMPTZ))",
    }
    pairs = ", ".join(f"{key}: {sql.literal(value)}" for key, value in metadata.items())
    rows = f"SELECT {sql.selected(constant)}, * EXCLUDE (file) FROM {staged} WHERE file = {file}"
    # Without `try`, a column that has no null is written as required, and files' schemas differ.
    database.rows(f"""
        COPY (
            SELECT try(COLUMNS(*)) AS "\\0" FROM ({rows})
            ORDER BY task_id, "order", outcome, trials
        ) TO {sql.literal(str(scratch))} (FORMAT parquet, COMPRESSION zstd, KV_METADATA {{{pairs}}})
    """)
    content = scratch.read_bytes()
    scratch.unlink()
    before, _, after = content.rpartition(_BLANK.encode())
    return before + hashlib.sha256(content).hexdigest().encode() + after


def is_intact(content: bytes) -> bool:
    """Whether a file's checksum is the SHA-256 of the file with zeros in the checksum's place."""
    if not (matches := list(_CHECKSUM.finditer(content))):
        return False
    last = matches[-1]
    blank = content[: last.start()] + _BLANK.encode() + content[last.end() :]
    return hashlib.sha256(blank).hexdigest().encode() == last[0]


def metadata(database: Database, paths: Sequence[Path]) -> dict[Path, tuple[str, str]]:
    """Return the format version and the header's text of each file. What it lacks is empty."""
    values = (f"max(decode(value)) FILTER (key = '{key}')" for key in (VERSION_KEY, _HEADER_KEY))
    rows = database.rows(f"""
        SELECT file_name, {", ".join(values)} FROM parquet_kv_metadata({_listed(paths)})
        WHERE key IN ('{VERSION_KEY}', '{_HEADER_KEY}') GROUP BY ALL
    """)
    found = {Path(name): (version or "", header or "") for name, version, header in rows}
    return {path: found.get(path.absolute(), ("", "")) for path in paths}


def parse_header(text: str) -> Header:
    """A later release may add fields to version 1, so unknown ones are ignored."""
    given = json.loads(text)
    return Header(**{f.name: given[f.name] for f in fields(Header) if f.name in given}).masked()


def saved_view(paths: Sequence[Path], headers: Sequence[Header], first_source: int) -> TrialView:
    """Return the rows of saved files in the trial schema, as consecutive sources.

    The latest file comes last. Its weights, shares and families hold for the others of its system,
    since a run has one of each for a task.
    """
    rows = f"(SELECT *, file_index, file_row_number FROM {_scan(paths)})"
    names = dict.fromkeys(name for header in headers for name in header.attributes)
    attributes = {name: f"attributes[{sql.literal(name)}]" for name in names}
    if shares := attributes.get(APPLIED_SHARES):
        rows = f"""(
            SELECT *, arg_max(coalesce({shares}, ''), file_index) FILTER (weight IS NOT NULL)
                OVER (PARTITION BY system, benchmark) AS latest_shares
            FROM {rows}
        )"""
        attributes[APPLIED_SHARES] = "latest_shares"
    used = {}
    if any(header.weight_column for header in headers):
        used[APPLIED_WEIGHT] = "weight"
    if any(header.family_column and "family" not in header.attributes for header in headers):
        used["family"] = "family"
    if used:
        latest = (f"arg_max({column}, file_index) AS latest_{column}" for column in used.values())
        rows = f"""(
            FROM {rows} JOIN (
                SELECT system, benchmark, task_id, {", ".join(latest)} FROM {rows} GROUP BY ALL
            ) USING (system, benchmark, task_id)
        )"""
        attributes |= {name: f"latest_{column}::VARCHAR" for name, column in used.items()}
    if any(pooled := ["; ".join(header.disagreeing_sources) for header in headers]):
        attributes["disagreeing_sources"] = f"[{sql.literals(pooled)}][file_index::INT + 1]"
    values = {name: name for name in ("benchmark", "trial", "trials", "cause", "beside_error")}
    values |= {
        "source": f"({first_source} + file_index)::INT",
        "task": "task_id",
        "position": "file_row_number + 1",
        "serial": '"order"::INT',
        "batch": "try_cast(trial AS INT)",
        "time": "time::VARCHAR",
        "grade": _GRADE,
        "cost": "cost",
        "duration": "duration",
    }
    if any(header.labelled for header in headers):
        values["reference"] = _LABEL
    if other_cost := attributes.pop(OTHER_COST, None):
        values["other_cost"] = f"try_cast({other_cost} AS DOUBLE)"
    return TrialView(rows=rows, values=values, attributes=attributes)


def _scan(paths: Sequence[Path]) -> str:
    return f"read_parquet({_listed(paths)}, hive_partitioning = false)"


def _listed(paths: Sequence[Path]) -> str:
    return f"[{', '.join(map(sql.file_literal, paths))}]"
