"""Lines with bands over k: solid where measured; dashed, shaded and labelled where model-based."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import altair as alt

from passk.render.charts import style
from passk.render.charts.style import Spec, layer, number
from passk.results.estimate import Estimate
from passk.stats.counts import Basis
from passk.text.escape import printable
from passk.text.words import BASIS, percent


class Mark(NamedTuple):
    x: int
    value: float | None
    low: float | None
    high: float | None
    basis: Basis
    text: str
    """The value and interval, for the tooltip."""


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    marks: Sequence[Mark]
    overlay: bool = False
    """An overlay is dotted, has no band, and does not set the shaded range."""


def estimated(x: int, estimate: Estimate) -> Mark:
    text = estimate.cell(label=False)
    return Mark(x, estimate.value, estimate.low, estimate.high, estimate.basis, text)


def exact(x: int, value: float, basis: Basis) -> Mark:
    return Mark(x, value, None, None, basis, percent(value))


def band_chart(
    series: Sequence[Series],
    *,
    x_title: str = "Attempts, k",
    y_title: str = "Chance",
    y: Spec | None = None,
    chosen: int | None = None,
    extra: Sequence[alt.Chart] = (),
    height: int = style.HEIGHT,
    show_basis: bool = True,
) -> alt.LayerChart:
    xs = [mark.x for one in series for mark in one.marks]
    x = style.whole("x", x_title, min(xs), max(xs))
    ends = (end for one in series for m in one.marks for end in (m.value, m.low, m.high))
    y = y or style.chance("value", y_title, [end for end in ends if end is not None])
    # An overlay that has its line's colour shares that line's entry in the legend.
    names = {one.colour: one.name for one in reversed(series)}
    colour = style.colours("line", {names[one.colour]: one.colour for one in series})
    rows = [row for one in reversed(series) for row in _rows(one, names[one.colour])]
    tips = {"series": "Line", "x": x_title, "text": "Value"} | (
        {"basis": "Basis"} if show_basis else {}
    )
    dashes = {
        "domain": ["solid", "dashed", "dotted"],
        "range": [[1, 0], style.DASHED, style.DOTTED],
    }
    layers = [
        *_model_based_range(series, x),
        layer(
            [_only(row, "x low high line stroke") for row in rows if row["low"] is not None],
            {"type": "area", "opacity": 0.17},
            x=x,
            y={**y, "field": "low"},
            y2={"field": "high"},
            color=colour,
            detail=style.category("stroke"),
        ),
        layer([{"x": chosen}] if chosen else [], {"type": "rule", "color": style.GREY}, x=x),
        layer(
            [_only(row, "x value line stroke") for row in rows if row["value"] is not None],
            {"type": "line", "strokeWidth": 2.2, "strokeCap": "round"},
            x=x,
            y=y,
            color=colour,
            strokeDash=style.category("stroke", scale=dashes, legend=None),
        ),
        layer(
            [_anchored(row) for row in rows if not row["joint"]],
            {"type": "circle", "size": 45},
            x=x,
            y=y,
            color=colour,
            opacity=number("dot", scale=None),
            tooltip=style.tooltips(**tips),
        ),
    ]
    return style.stack(*layers, *extra, height=height)


def _rows(series: Series, line: str) -> list[Spec]:
    rows = [
        mark._asdict()
        | {
            "series": series.name,
            "line": line,
            "basis": BASIS[mark.basis],
            "stroke": "dotted"
            if series.overlay
            else "dashed"
            if mark.basis == "model"
            else "solid",
            "dot": int(mark.basis == "measured" and not series.overlay),
            "joint": False,
        }
        for mark in series.marks
    ]
    solid = [row for row in rows if row["stroke"] == "solid"]
    if solid and len(solid) < len(rows):  # The dashed line starts where the solid one ends.
        rows.append(solid[-1] | {"stroke": "dashed", "joint": True})
    return rows


def _only(row: Spec, fields: str) -> Spec:
    return {field: row[field] for field in fields.split()}


def _anchored(row: Spec) -> Spec:
    """With no value, the invisible point that carries the tooltip sits inside the band."""
    return row if row["value"] is not None else row | {"value": (row["low"] + row["high"]) / 2}


def _model_based_range(series: Sequence[Series], x: Spec) -> list[alt.Chart]:
    """Shade where the first line is model-based, and say so if the others differ from it."""
    lines = [one for one in series if not one.overlay]
    beyond = [{mark.x for mark in one.marks if mark.basis == "model"} for one in lines]
    if not any(beyond):
        return []
    first, span = beyond[0], []
    if first:
        start = max((mark.x for mark in lines[0].marks if mark.x < min(first)), default=min(first))
        span = [{"x": start, "end": max(first)}]
    text = "model-based"
    if any(m.x in first and m.basis != "model" for one in lines for m in one.marks):
        text += f": {lines[0].name[:1].lower()}{lines[0].name[1:]}"
    if any(own - first for own in beyond):
        text = f"{'shaded or ' * bool(first)}dashed: model-based"
    shade = {"type": "rect", "color": style.GREY, "opacity": 0.12}
    label = {"type": "text", "align": "right", "baseline": "bottom", "dy": -6, "fontSize": 12}
    return [
        layer(span, shade, x=x, x2={"field": "end"}),
        layer([{}], {**label, "text": printable(text)}, x={"value": "width"}, y={"value": 0}),
    ]
