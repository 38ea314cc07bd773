"""The one trial schema. Tables and harness logs both become a `TrialView` with these columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from passk.store import sql

MOMENT = """coalesce(try_cast(time AS DOUBLE),
    if(time ILIKE '%m', NULL, epoch(try_cast(time AS TIMESTAMPTZ))))"""
"""A `time` that is a number or in ISO 8601, as a number that sorts."""

SCHEMA = {
    # Whose trial it is. A source is one table or one log, by its number in the load.
    "source": "0",
    "system": "''",
    "benchmark": "''",
    "task": "''",
    # Where it lies: the row in its source, and the place in a row that holds many trials.
    "position": "NULL::BIGINT",
    "item": "1",
    # Its order: the label as written, the number in the label, and the time as written and
    # as a number.
    "trial": "NULL::VARCHAR",
    "serial": "NULL::INT",
    "time": "NULL::VARCHAR",
    "moment": "NULL::DOUBLE",
    "period": "0",
    # The repeat of the whole suite that it belongs to, where the labels repeat from task to task.
    "batch": "NULL::BIGINT",
    # Its identity. Rows of a task are one trial if they share a `slot` in one scope, where their
    # `content` must then agree, or an `id` in any sources. The row of higher `rank` counts.
    "slot": "NULL::UBIGINT",
    "content": "0::UBIGINT",
    "id": "NULL::UBIGINT",
    "rank": "0",
    # Its outcome. A row of counts stands for many trials, and a withdrawn one for none.
    "grade": "NULL::INT",
    "trials": "1",
    "cause": "NULL::VARCHAR",
    "message": "NULL::VARCHAR",
    "beside_error": "false",
    "cached": "false",
    # Its reference labels as written, with `LABEL_GAP` between several.
    "reference": "NULL::VARCHAR",
    # What the agent cost, what the rest of the trial cost, and the seconds that it took.
    "cost": "NULL::DOUBLE",
    "other_cost": "NULL::DOUBLE",
    "duration": "NULL::DOUBLE",
}
"""Each column, and its value in a view that lacks it."""

LABEL_GAP, UNALIGNED = "\x1f", "\x1e"
"""The second stands for the labels of a row that has more or fewer of them than trials."""

NAMED = sql.selected({key: sql.name(key) for key in ("system", "benchmark", "task")})
"""Replaces the names as they are written by the names that passk shows."""

_WITHOUT_TIME_OF_DAY = ((r"[T ]\d\d?:\d\d.*", ""), (r"^([12]\d{4})\d{5,}(?:\.\d*)?$", r"\100000"))
DAY = f"""if(time LIKE '____-__-__%', left(time, 10),
    {sql.replaced("coalesce(time, '')", _WITHOUT_TIME_OF_DAY)})"""
"""The `time` as it is written, less its time of day."""

TRIAL_ORDER = f"coalesce(moment, {MOMENT}), serial, source, position, item"
"""Sorts a task's trials in the order in which they ran, as far as the input shows it."""


@dataclass(frozen=True, kw_only=True)
class TrialView:
    """Rows of trials, which stay where they lie."""

    rows: str
    """A query or a table's name, to which `values` and `attributes` refer."""
    values: Mapping[str, str]
    """The expressions for those columns of the schema that the rows have."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """By name, the expressions for columns of text that may describe the task."""
    numbered_rows: str | None = None
    """The rows with a `position`, where numbering them slows the scan."""
    scope: str = "source"
    """An expression of `source` that is equal for the sources which number their trials as one."""
    same_trial: str | None = None
    """How the rows of one slot combine, if they may differ."""
    small_serials: bool = False
    """Whether rows that share a slot share a `serial` too, and serials are small numbers."""
    batch_labels: Mapping[int, str] = field(default_factory=dict)
    """The trial label behind a `batch`, where that is known."""

    def query(self, *, numbered: bool = False) -> str:
        """Select the schema's columns, and the attributes as `a0`, `a1` and so on."""
        values = SCHEMA | dict(self.values)
        values |= {f"a{i}": value for i, value in enumerate(self.attributes.values())}
        rows = self.rows
        if numbered and self.numbered_rows:
            rows, values["position"] = self.numbered_rows, "position"
        return f"SELECT {sql.selected(values)} FROM (FROM {rows})"
