"""JSON objects as rows. A nested field is a column with a dotted name."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from passk import sql
from passk.readers.documents import JsonFile
from passk.readers.inputs import Scratch
from passk.readers.tables.objects import is_rows, rows_within
from passk.readers.tables.table import Table

MAX_FIELDS = 400
MAX_NESTING = 4
EACH = None
"""In a path, stands for each item of a list."""
FieldPath = tuple[str | None, ...]


def open_records(source: JsonFile, scratch: Scratch) -> Table | None:
    """None for JSON that holds no rows."""
    if source.layout == "object":
        rows = rows_within(source.document)
        paths = _paths(row for _, row in rows)
        return _saved(rows, paths, scratch) if paths else None
    paths = _paths(source.sample)
    if not paths:
        return None
    format, layout = (
        ("JSON", "array") if source.layout == "array" else ("JSON Lines", "newline_delimited")
    )

    def tidied() -> Table:
        table = _saved(source.records(), paths, scratch)
        return replace(table, format=format, cut_off=source.cut_off)

    if source.encoding != "utf-8":
        return tidied()
    table = _table(source.file.path, layout, paths)
    return replace(table, format=format, places=source.places, repair=tidied)


def _saved(rows: Iterable[tuple[str, Any]], paths: Sequence[FieldPath], scratch: Scratch) -> Table:
    target, places = scratch.new_path(), []
    with target.open("w", encoding="utf-8", errors="replace") as out:
        for place, row in rows:
            out.write(json.dumps(row, ensure_ascii=False) + "\n")
            places.append(place)
    table = _table(target, "newline_delimited", paths)
    return replace(table, places=lambda rows: [places[row - 1] for row in rows])


def _table(path: Path, layout: str, paths: Sequence[FieldPath]) -> Table:
    """Fields are declared, never sniffed, so that a late key or a late fraction changes nothing."""
    tops = {str(path[0]).lower(): str(path[0]) for path in paths}
    nested = {str(path[0]).lower() for path in paths if len(path) > 1}
    declared = ", ".join(
        f"{sql.identifier(name)}: '{'JSON' if key in nested else 'VARCHAR'}'"
        for key, name in tops.items()
    )
    selected = ", ".join(
        f"{_value(path) if str(path[0]).lower() in nested else sql.identifier(str(path[0]))} AS c{i}"
        for i, path in enumerate(paths)
    )
    return Table(
        format="JSON",
        columns=tuple(".".join(filter(None, path)) for path in paths),
        query=f"""
            SELECT {selected} FROM read_json(
                {sql.file_literal(path)}, columns = {{{declared}}}, format = '{layout}',
                records = true, case_insensitive_keys = true, hive_partitioning = false,
                compression = 'uncompressed'
            )
        """,
    )


def _value(path: FieldPath) -> str:
    def pointer(keys: FieldPath) -> str:
        steps = (str(key).replace("~", "~0").replace("/", "~1") for key in keys)
        return sql.literal("".join(f"/{step}" for step in steps) or "$")

    top, *keys = path
    if EACH not in keys:
        return f"json_extract_string({sql.identifier(str(top))}, {pointer(path[1:])})"
    split = path.index(EACH)
    items = (
        f"json_extract(json_extract({sql.identifier(str(top))}, {pointer(path[1:split])}), '$[*]')"
    )
    item = f"json_extract_string(item, {pointer(path[split + 1 :])})"
    return f"list_transform({items}, lambda item: {item})::VARCHAR"


def _paths(rows: Iterable[Any]) -> list[FieldPath]:
    """The fields of the rows, shallow ones first. Top-level keys match in any case."""
    found: dict[FieldPath, FieldPath] = {}
    for row in rows:
        for path in _leaves(row, ()):
            if path and path[0]:
                found.setdefault((path[0].lower(), *path[1:]), path)
    parents = {key[:length] for key in found for length in range(1, len(key))}
    return sorted((path for key, path in found.items() if key not in parents), key=len)[:MAX_FIELDS]


def _leaves(value: Any, path: FieldPath) -> Iterator[FieldPath]:
    if isinstance(value, dict) and len(path) < MAX_NESTING:
        for key, child in value.items():
            yield from _leaves(child, (*path, key))
    elif path and EACH not in path and is_rows(value):
        for item in value[:3]:
            yield from _leaves(item, (*path, EACH))
    else:
        yield path
