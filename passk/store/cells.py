"""The cells of the tables of one layout, as one relation."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from passk.store import sql
from passk.store.database import Database
from passk.store.scans import Data, Kind, PackedData, ParquetData


@dataclass(frozen=True)
class Piece:
    """The rows of one large table, or of all the small ones."""

    data: Data
    columns: Sequence[str]
    source: int | None = None
    """None where the rows have their own."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """Further columns, with one value throughout."""
    text_view: str | None = None
    """For a text file, the view of its numbered rows, which `Database.spool` can speed up."""

    @classmethod
    def scan(
        cls,
        database: Database,
        data: Data,
        columns: Sequence[str],
        source: int,
        constants: Mapping[str, str],
    ) -> "Piece":
        in_text = not isinstance(data, PackedData | ParquetData)
        view = database.view(_with_positions(data)) if in_text else None
        return cls(data, columns, source, constants, view)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.columns)}

    def rows(self, *, numbered: bool) -> str:
        """Numbering the rows takes away a file scan's threads."""
        if isinstance(self.data, PackedData) or not numbered:
            return self.data.query()
        return f"FROM {self.text_view}" if self.text_view else _with_positions(self.data)

    def kind(self, name: str) -> Kind:
        if (
            isinstance(self.data, ParquetData)
            and name in self._places
            and name not in self.constants
        ):
            return self.data.columns[self._places[name]].kind
        return "text"

    def cell(self, name: str) -> str:
        if name in self.constants:
            return sql.literal(self.constants[name])
        if (place := self._places.get(name)) is None:
            return "NULL::VARCHAR"
        return (
            f"nullif(cells[{place + 1}], '')" if isinstance(self.data, PackedData) else f"c{place}"
        )

    def cells(self, names: Sequence[str]) -> str:
        if isinstance(self.data, PackedData) and self.constants.keys().isdisjoint(names):
            places = [self._places.get(name, len(self.columns)) + 1 for name in names]
            return f"list_select(cells, '{places}'::INT[])"
        return f"[{', '.join(f'{self.cell(name)}::VARCHAR' for name in names)}]::VARCHAR[]"


def read_through(database: Database, data: Data) -> None:
    """Read every cell, to raise what DuckDB finds wrong with a file."""
    database.rows(f"SELECT count(COLUMNS(*)) FROM ({data.query()})")


def _with_positions(data: Data) -> str:
    given = data.numbered_query() if isinstance(data, ParquetData) else None
    return given or f"SELECT *, row_number() OVER () AS position FROM ({data.query()})"


@dataclass(frozen=True)
class Cells:
    columns: Sequence[str]
    pieces: Sequence[Piece]

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {name: f"cell{i}" for i, name in enumerate(self.columns)}

    def query(
        self, names: Collection[str], lists: Mapping[str, Sequence[str]], *, numbered: bool
    ) -> str:
        """Select `source`, some columns under the names that `cell` gives, and lists of others."""

        def select(piece: Piece) -> str:
            values = {"source": "source" if piece.source is None else str(piece.source)}
            values |= {"position": "position"} if numbered else {}
            for name in names:
                cast = "" if self.kind(name) == piece.kind(name) else "::VARCHAR"
                values[self.cell(name)] = piece.cell(name) + cast
            values |= {alias: piece.cells(own) for alias, own in lists.items()}
            return f"SELECT {sql.selected(values)} FROM ({piece.rows(numbered=numbered)})"

        return sql.union(map(select, self.pieces))

    def kind(self, name: str) -> Kind:
        kinds = {piece.kind(name) for piece in self.pieces}
        return kinds.pop() if len(kinds) == 1 else "text"

    def cell(self, name: str) -> str:
        return self._aliases[name]

    def text(self, name: str) -> str:
        return self.cell(name) + ("" if self.kind(name) == "text" else "::VARCHAR")

    def blank(self, names: Sequence[str]) -> str:
        return f"trim(concat({', '.join(map(self.text, names))})) = ''"

    def joined(self, names: Sequence[str], joiner: str) -> str:
        if len(names) == 1:
            return self.text(names[0])
        parts = "".join(f", nullif(trim({self.text(name)}), '')" for name in names)
        return f"concat_ws({sql.literal(joiner)}{parts})" if names else "''"

    def at(
        self, database: Database, source: int, positions: Sequence[int]
    ) -> dict[int, dict[str, str]]:
        """Return the cells of one source's rows at these positions, for those that exist."""
        found = database.rows(f"""
            SELECT position, whole FROM ({self._of(source, self.columns)})
            WHERE position IN {list(map(int, positions))}
            LIMIT {len(set(positions))}
        """)
        return {
            position: dict(zip(self.columns, ((cell or "").strip() for cell in row), strict=True))
            for position, row in found
        }

    def each(
        self, database: Database, source: int, names: Sequence[str]
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield the position and some cells of each of one source's rows, in one scan."""
        for position, row in database.stream(self._of(source, names)):
            yield position, dict(zip(names, ((cell or "").strip() for cell in row), strict=True))

    def _of(self, source: int, names: Sequence[str]) -> str:
        own = [piece for piece in self.pieces if piece.source == source] or self.pieces[:1]
        rows = Cells(self.columns, own).query((), {"whole": names}, numbered=True)
        return f"SELECT position, whole FROM ({rows}) WHERE source = {source}"

    def distinct(self, database: Database, name: str) -> list[str]:
        rows = self.query([name], {}, numbered=False)
        found = database.rows(f"SELECT DISTINCT {self.text(name)} FROM ({rows}) ORDER BY ALL")
        return [cell or "" for (cell,) in found]

    def all_rows(self, database: Database) -> list[list[str]]:
        rows = self.query((), {"whole": self.columns}, numbered=False)
        return [[cell or "" for cell in row] for _, row in database.rows(rows)]
