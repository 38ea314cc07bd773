"""Reads the objects at a path in JSON as rows. A nested field is a column with a dotted name."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from passk.ingest.files.documents import WHOLE_FILE, JsonFile, shallow
from passk.ingest.tables.source import (
    HEAD_ROWS,
    RawTable,
    column_names,
    head_and_data,
    require_few_columns,
    take_head,
)
from passk.ingest.vocabulary import names
from passk.model.paths import ITEMS, Step, Steps, row_paths
from passk.model.recipe import Names
from passk.store import Database
from passk.store.database import IrregularFileError
from passk.store.scans import FieldPath, JsonData

Object = dict[str, Any]

VALUE = "value"
"""The column of a row that is no object."""
SMALL_FILE_BYTES = 256 * 1024
MAX_NESTING = 4
MOST_KEYS = 256
_LONGEST_INHERITED = 2000


def document_of(source: JsonFile) -> Any:
    """Return a file's object or, for a table that pandas saved by its columns, its records."""
    document = source.document
    header, data = document.get("columns"), document.get("data")
    split = isinstance(header, list) and isinstance(data, list)
    if split and all(isinstance(row, list) and len(row) == len(header) for row in data):
        return [dict(zip(map(str, header), row, strict=True)) for row in data]
    has_task = any(names.is_among(key, names.TASK) for key in document)
    if not has_task or not all(
        isinstance(v, dict | list) and not is_records(v) for v in document.values()
    ):
        return document
    columns = {k: v if isinstance(v, dict) else dict(enumerate(v)) for k, v in document.items()}
    index, *others = (column.keys() for column in columns.values())
    if not others or any(other != index for other in others):
        return document
    return [{name: column[i] for name, column in columns.items()} for i in index]


def is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def open_records(source: JsonFile, rows: str, wanted: Names, database: Database) -> RawTable | None:
    """Return the table at a path in a JSON file, or None if no row lies there.

    `wanted` are the columns that the user has named.
    """
    paths = row_paths(rows)
    format = "JSON Lines" if source.layout == "lines" else "JSON"
    records: Iterable[tuple[str, Any]] = source.records()
    if source.layout == "object":
        records = [("", document_of(source))]
    else:
        paths = tuple(steps[1:] if steps[:1] == (ITEMS,) else steps for steps in paths)
        large = source.file.path.stat().st_size > SMALL_FILE_BYTES and source.encoding == "utf-8"
        if large and paths == ((),) and (table := _scanned(source, format, wanted, database)):
            return table
    walk = _Walk(paths)
    found = walk.rows(records)
    first = list(itertools.islice(found, HEAD_ROWS))
    columns, places = _Columns(source, wanted, [own for _, _, own in first]), []

    def flat() -> Iterator[list[str]]:
        for place, around, own in itertools.chain(first, found):
            places.append(place.lstrip(".") or WHOLE_FILE)
            yield columns.row(own, around)

    head, data = head_and_data(database, flat())
    if not columns.places:
        return None
    header = columns.names()
    return RawTable(
        format=format,
        columns=header,
        head=head,
        data=data,
        places=lambda rows: [places[row - 1] for row in rows],
        cut_off=source.cut_off,
        remarks=walk.barren,
        inherited=frozenset(
            name for name, key in zip(header, columns.places, strict=True) if key[0] > 0
        ),
        one_record=places == [WHOLE_FILE],
    )


def _scanned(source: JsonFile, format: str, wanted: Names, database: Database) -> RawTable | None:
    """Let DuckDB scan a large file of plain records where it lies, unless it refuses the file."""
    columns = _Columns(source, wanted, source.sample)
    try:
        data = JsonData(source.file.path, source.layout == "array")
        examples = shallow(
            source.file, list(map(json.loads, data.examples(database, columns.objects)))
        )
    except (*IrregularFileError, ValueError, RecursionError):
        return None
    if not all(isinstance(record, dict) for record in examples):
        return None
    head = take_head(map(columns.row, source.sample))
    for record in sorted(examples, key=sorted):
        width = len(columns.places)
        if len(row := columns.row(record)) > width:
            head.append(row)
    if not 0 < len(columns.places) <= MOST_KEYS or ("",) in columns.paths:
        return None
    data = JsonData(data.path, data.array, tuple(columns.paths))
    return RawTable(
        format=format, columns=columns.names(), head=head, data=data, places=source.places
    )


@dataclass(frozen=True)
class _Level:
    """What an object around a row, or a key on the way to it, adds to the row."""

    distance: int
    """Of two fields with one name, the nearer has the name. A key is nearest, at -1."""
    holder: str
    cells: dict[FieldPath, str]


Around = tuple[_Level, ...]


@dataclass
class _Walk:
    paths: Sequence[Steps]
    barren: int = 0
    """The records on the way to the rows that hold none."""

    def rows(self, records: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Around, Object]]:
        for place, record in records:
            start = place and f"{place}, "
            rows = [
                row for steps in self.paths for row in self._rows(record, steps, start, (), "file")
            ]
            self.barren += not rows
            for at, around, own in rows:
                yield at.removesuffix(", ").replace(", .", ", "), around, own

    def _rows(
        self, node: Any, steps: Steps, place: str, around: Around, holder: str
    ) -> list[tuple[str, Around, Object]]:
        """`node` is the document, an item or a keyed value, and `holder` the field that has it."""
        if not steps:
            return [(place, around, node if isinstance(node, dict) else {VALUE: node})]
        keys = tuple(step.name for step in itertools.takewhile(_is_field, steps))
        inner, rest = node, steps[len(keys) :]
        for key in keys:
            inner = inner.get(key) if isinstance(inner, dict) else None
        place, name = place + "".join(f".{key}" for key in keys), keys[-1] if keys else holder
        if isinstance(node, dict):
            cells = dict(_shared(node, (), keys, keyed=bool(rest) and rest[0] != ITEMS))
            around = (*around, _Level(len(steps), holder, cells))
        children: list[tuple[str, Around, Any]] = []
        if not rest:
            children = [(place, around, inner)] if isinstance(inner, dict) else []
        elif rest[0] == ITEMS and isinstance(inner, list):
            children = [(f"{place}[{i}]", around, item) for i, item in enumerate(inner)]
        elif rest[0] != ITEMS and isinstance(inner, dict):
            nested = any(isinstance(value, dict | list) for value in inner.values())
            children = [
                (f"{place}.{key}", (*around, _Level(-1, "key", {(rest[0].name,): key})), value)
                for key, value in inner.items()
                if isinstance(value, dict | list) or not nested
            ]
        found = [self._rows(child, rest[1:], at, levels, name) for at, levels, child in children]
        self.barren += found.count([]) if any(found) else 0
        return [row for rows in found for row in rows]


def _is_field(step: Step) -> bool:
    return step.kind == "field"


def _shared(
    node: Object, path: FieldPath, way: FieldPath, *, keyed: bool
) -> Iterator[tuple[FieldPath, str]]:
    """Yield the fields that an object lends to the rows that lie along `way` within it."""
    if keyed and path == way:
        loose = {key: value for key, value in node.items() if not isinstance(value, dict | list)}
        node = loose if len(loose) < len(node) else {}
    for key, value in node.items() if len(node) <= MOST_KEYS else ():
        inner = (*path, key)
        if (inner == way and not keyed) or is_records(value):
            continue
        if not isinstance(value, dict):
            yield inner, _text(value)[:_LONGEST_INHERITED]
        elif len(inner) < MAX_NESTING:
            yield from _shared(value, inner, way, keyed=keyed)


def _text(value: Any) -> str:
    """Return a value as DuckDB would spell it."""
    if type(value) is not str:
        if value is None or type(value) is bool:
            return {None: "", True: "true", False: "false"}[value]
        if not isinstance(value, dict | list):
            return str(value)
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return str(value if value.isascii() else value.encode(errors="replace").decode())


@dataclass
class _Columns:
    """Gives each field a column as it is first met."""

    source: JsonFile
    wanted: Names
    sample: Sequence[Object]
    places: dict[tuple[int, str, FieldPath], int] = field(default_factory=dict)
    """By each column's distance from the row, its holder and its path."""
    objects: set[FieldPath] = field(default_factory=set)
    _maps: set[FieldPath] = field(default_factory=set)
    """The objects whose keys are data, such as the names of a task's tests. Each is one column."""
    _known: dict[FieldPath, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._sort_objects(self.sample, ())

    def _sort_objects(self, rows: Sequence[Object], path: FieldPath) -> None:
        inner = defaultdict(list)
        for row in rows:
            for key, value in row.items():
                if type(value) is dict and value:
                    inner[key].append(value)
        for key, objects in inner.items():
            uses = Counter(itertools.chain.from_iterable(objects))
            rare = sum(n for n in uses.values() if 2 * n <= len(objects))
            dotted = ".".join((*path, key, "")).lower()
            fields = any(dotted in name.lower() for name in self.wanted)
            fields |= any(names.is_among(own, names.OUTCOME) for own, _ in uses.most_common(8))
            if not fields and (2 * rare > uses.total() or len(uses) > MOST_KEYS):
                self._maps.add((*path, key))
            elif len(path) + 1 < MAX_NESTING:
                self.objects.add((*path, key))
                self._sort_objects(objects, (*path, key))

    @property
    def paths(self) -> list[FieldPath]:
        return [path for _, _, path in self.places]

    def row(self, own: Object, around: Around = ()) -> list[str]:
        cells: dict[int, str] = {}
        for level in around:
            for path, text in level.cells.items():
                key = level.distance, level.holder, path
                cells[self.places.setdefault(key, len(self.places))] = text
        self._flatten(own, (), cells)
        require_few_columns(self.source.file, len(self.places))
        return [cells.get(i, "") for i in range(len(self.places))]

    def _flatten(self, node: Object, path: FieldPath, cells: dict[int, str]) -> None:
        for key, value in node.items():
            inner = (*path, key)
            if type(value) is dict and inner not in self._maps and len(inner) < MAX_NESTING:
                self._flatten(value, inner, cells)
            elif value is not None or inner not in self.objects:
                place = self._known.get(inner)
                cells[self._add(inner) if place is None else place] = _text(value)

    def _add(self, path: FieldPath) -> int:
        """A row's own keys match in any case, as they do in DuckDB."""
        folded = (path[0].lower(), *path[1:])
        if folded not in self._known:
            self._known[folded] = self.places.setdefault((0, "", path), len(self.places))
        return self._known.setdefault(path, self._known[folded])

    def names(self) -> tuple[str, ...]:
        """A field whose name a nearer one has gets its holder's name before it."""
        taken: dict[str, Any] = {}
        found = {}
        for key in sorted(self.places):
            _, holder, path = key
            name = _text(".".join(path))
            found[key] = name if taken.setdefault(name, key) == key else f"{holder or 'row'}.{name}"
        return column_names(self.source.file, map(found.__getitem__, self.places))
