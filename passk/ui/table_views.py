"""The tables that pages show, each with its CSV download."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from passk.text.blocks import Record, Table, to_csv
from passk.text.escape import markdown
from passk.ui.show import download

_ROWS_SHOWN, _ROWS_AS_TEXT = 17, 60
_PIXELS, _LETTER, _PADDING, _BAR, _LEAST = 800, 7, 20, 140, 90
"""The room for a table in a laptop's window, and what its parts take."""


def plain(cells: Table, *, name: str, csv: Callable[[], str] | None = None) -> None:
    """A few rows of text. `csv` gives the download; by default it holds the cells shown."""
    csv = csv or cells.to_csv
    if len(cells.rows) > _ROWS_AS_TEXT:
        sortable(cells.records(), name=name, csv=csv)
        return
    rows = [list(map(markdown, row)) for row in cells.rows]
    with st.container(gap=None):
        st.table(
            pd.DataFrame(rows, columns=list(map(markdown, cells.columns))),
            border="horizontal",
            hide_index=True,
            height=560 if len(rows) > _ROWS_SHOWN else "content",
            alt=_spoken(name),
        )
        download("CSV", f"{name}.csv", csv)


def sortable(
    rows: Sequence[Record],
    *,
    name: str,
    percents: Sequence[str] = (),
    bars: Sequence[str] = (),
    help: Mapping[str, str] | None = None,
    csv: Callable[[], str] | None = None,
    on_click: Callable[[int], None] | None = None,
) -> None:
    """A table that sorts numbers as numbers. The rows' keys are its headings.

    Columns in `percents` and `bars` hold fractions, and show as percentages, `bars` with a bar.
    `help` gives headings a tooltip. A click on a row calls `on_click` with its place in `rows`.
    """
    frame = pd.DataFrame(rows)
    # Other rows get another key, or the table would keep the old ones' column widths.
    key = f"table {name} {hash(frozenset(next(iter(row.values())) for row in rows))}"
    columns: dict[str, Any] = {}
    for heading in frame:
        tip = markdown(help[heading]) if help and heading in help else None
        if heading in (*percents, *bars):
            # The nudge makes the browser round halves up, as sentences do.
            frame[heading] = frame[heading].astype(float) * (100 + 1e-11)
            columns[heading] = _percent_column(frame[heading], tip, bar=heading in bars)
        elif pd.api.types.is_numeric_dtype(frame[heading]):
            columns[heading] = st.column_config.NumberColumn(
                help=tip, format=_digits(frame[heading])
            )
        else:
            columns[heading] = st.column_config.Column(help=tip)
    for heading, width in _widths(frame, bars).items():
        columns[heading]["width"] = width
    events: dict[str, Any] = {}
    if on_click:

        def clicked() -> None:
            for row, _heading in st.session_state[key].selection.cells:
                on_click(row)

        events = {"key": key, "on_select": clicked, "selection_mode": "single-cell"}
    with st.container(gap=None):
        st.dataframe(
            frame,
            hide_index=True,
            column_config=columns,
            placeholder="",
            alt=_spoken(name),
            **events,
        )
        download("CSV", f"{name}.csv", csv or (lambda: to_csv(rows)))


def _widths(frame: pd.DataFrame, bars: Sequence[str]) -> dict[str, int]:
    """Columns of text that would push others out of view share the room that is left."""
    room, texts = _PIXELS, {}
    for heading, cells in frame.items():
        least = _LETTER * len(heading) + _PADDING
        if pd.api.types.is_numeric_dtype(cells):
            room -= max(least, _BAR if heading in bars else 60)
        else:
            texts[heading] = max(least, *(_LETTER * len(str(cell)) + _PADDING for cell in cells))
    widths = {heading: max(_BAR, _LETTER * len(heading) + _PADDING) for heading in bars}
    for left, heading in zip(
        range(len(texts), 0, -1), sorted(texts, key=texts.__getitem__), strict=True
    ):
        if texts[heading] > (share := max(room // left, _LEAST)):
            widths[heading] = share
        room -= min(texts[heading], share)
    return widths


def _digits(values: pd.Series) -> str:
    """A format that gives a typical value three significant digits, or none after the point."""
    typical = values[values != 0].abs().median()
    if (values.dropna() % 1 == 0).all() or not math.isfinite(typical):
        return "%,.0f"
    return f"%,.{max(2 - math.floor(math.log10(typical)), 0)}f"


def _percent_column(values: pd.Series, tip: str | None, *, bar: bool) -> Any:
    """The column has enough decimals that no value rounds to 0% or to 100%."""
    edges = pd.concat([values, 100 - values]).abs()
    nearest = min([1.0, *edges[edges > 1e-9].nsmallest(1)])
    written = f"%.{min(max(math.ceil(-math.log10(nearest)), 1), 6)}f%%"
    if bar:
        return st.column_config.ProgressColumn(
            help=tip, format=written, min_value=0, max_value=100, color="primary"
        )
    return st.column_config.NumberColumn(help=tip, format=written)


def _spoken(name: str) -> str:
    return name.replace("-", " ").capitalize()
