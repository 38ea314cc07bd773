"""Parquet: one file, or the folder of parts that an engine such as Spark writes."""

from collections.abc import Iterator, Sequence
from typing import cast
from urllib.parse import unquote

from duckdb.sqltypes import DuckDBPyType

from passk import sql
from passk.readers.inputs import InputFile
from passk.readers.tables import vocabulary
from passk.readers.tables.table import Kind, Table
from passk.store import Database

MAGIC = b"PAR1"
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_NESTED = ("struct", "list")
_KINDS: dict[str, Kind] = {
    "boolean": "boolean",
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint"], "integer"),
    **dict.fromkeys(["float", "double", "decimal"], "number"),
}


def partitions(file: InputFile) -> dict[str, str]:
    """The values that folders such as `model=x` give."""
    pairs = (folder.partition("=") for folder in file.location.parent.parts)
    return {
        unquote(name): "" if value == _NULL_PARTITION else unquote(value)
        for name, equals, value in pairs
        if name and equals
    }


def open_parquet(database: Database, parts: Sequence[InputFile]) -> Table:
    paths = ", ".join(sql.file_literal(part.path) for part in parts)
    scan = f"read_parquet([{paths}], hive_partitioning = false, union_by_name = true)"
    fields = database.types(f"SELECT * FROM {scan}")
    columns = [leaf for name, kind in fields for leaf in _leaves(name, sql.identifier(name), kind)]
    own = {vocabulary.key(name) for name, _, _ in columns}
    values = [partitions(part) for part in parts]
    lent = [n for n in dict.fromkeys(n for v in values for n in v) if vocabulary.key(n) not in own]
    for name in lent:
        by_part = sql.literals(value.get(name, "") for value in values)
        columns.append((name, f"[{by_part}][file_index::INT + 1]", None))
    selected = ", ".join(f"{value} AS c{i}" for i, (_, value, _) in enumerate(columns))
    return Table(
        format="Parquet",
        columns=tuple(name for name, _, _ in columns),
        query=f"SELECT {selected} FROM {scan}",
        kinds={i: kind for i, (_, _, kind) in enumerate(columns) if kind},
    )


def _leaves(name: str, value: str, kind: DuckDBPyType) -> Iterator[tuple[str, str, Kind | None]]:
    """A column's name, SQL and kind; for a struct, or a list of them, those of its fields."""
    children = cast("list[tuple[str, DuckDBPyType]]", kind.children if kind.id in _NESTED else [])
    if kind.id == "struct":
        for field, child in children:
            yield from _leaves(f"{name}.{field}", f"({value}).{sql.identifier(field)}", child)
    elif kind.id == "list" and children[0][1].id == "struct":
        for field, _ in children[0][1].children:
            items = f"list_transform({value}, lambda item: item.{sql.identifier(field)})"
            yield f"{name}.{field}", f"{items}::VARCHAR", None
    elif kind.id in _KINDS:
        yield name, value, _KINDS[kind.id]
    else:
        yield name, f"{value}::VARCHAR", None
