"""Divides counted rows by their time."""

from collections.abc import Mapping

import numpy as np

from passk.store import sql
from passk.store.counting import Counted, count
from passk.store.database import Database
from passk.store.repeats import unique_rows
from passk.store.schema import TrialView

_WITHOUT_SECONDS = (
    (r"(\d:\d\d):\d\d(?:[.,]\d+)?", r"\1"),
    (r"^([12]\d{7})\d\d(?:\d{3}){0,3}(?:\.\d*)?$", r"\100"),
)
MINUTE = sql.replaced("coalesce(time, '')", _WITHOUT_SECONDS)
"""A time as written, less its seconds, so that millions of trials have few distinct times."""


def written_times(database: Database, counted: Counted) -> list[tuple[int, str]]:
    """Return each source with each time that its trials have. A missing time is empty."""
    return database.rows(f"""
        SELECT DISTINCT source, {MINUTE}
        FROM (SELECT DISTINCT source, time FROM ({unique_rows(counted)}) WHERE trials > 0)
        ORDER BY ALL
    """)


def by_period(
    database: Database, counted: Counted, periods: Mapping[tuple[int, str], int]
) -> Counted:
    """Count again the rows that have one of these (source, written time), each in its period."""
    sources, texts = zip(*periods, strict=True)
    table = database.register(
        {
            "period_source": np.array(sources),
            "written": np.array(texts, object),
            "period_number": np.array(list(periods.values())),
        }
    )

    def rows(*, numbered: bool) -> str:
        return f"""(
            FROM ({unique_rows(counted, numbered=numbered)})
            JOIN {table} ON period_source = source AND written = {MINUTE}
        )"""

    kept = (counted.view.values.keys() | {"position"}) - {"slot"}
    view = TrialView(
        rows=rows(numbered=False),
        numbered_rows=rows(numbered=True),
        values={column: column for column in kept} | {"period": "period_number"},
        attributes={name: f"a{i}" for i, name in enumerate(counted.view.attributes)},
    )
    return count(database, view)
