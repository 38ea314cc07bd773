"""The visual language that every chart shares.

Encodings are plain dictionaries because Altair validates each helper object as it is made, which
would take most of a redraw. The tests validate the finished charts.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from passk.text.escape import printable

Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart | alt.HConcatChart
Spec = dict[str, Any]

# Mid-tones after Okabe and Ito: apart for colour-blind readers, and clear on white and on black.
BLUE, ORANGE, GREEN, PURPLE, RED = "#2B83CC", "#DB8A00", "#009E73", "#B970A6", "#D55E00"
GREY = "#808791"
_INK = "currentColor"
"""The colour of the text around the chart. No one grey is legible on both white and black."""
METRIC_COLOURS = {"pass_hat_k": BLUE, "pass_at_k": ORANGE, "at_least": GREEN}
BASELINE, CANDIDATE = PURPLE, GREEN
DASHED, DOTTED = [6, 4], [1, 4]
HEIGHT = 330
_SPANS = [step / 10**power for power in range(2, 7) for step in (6, 8, 10, 15, 20, 30, 40, 50)]


def layer(rows: Sequence[Mapping[str, object]], mark: Spec, **encoding: Any) -> alt.Chart:
    """One mark over these rows. Grey text takes the colour of the page's text.

    Rows go in as values, never as a frame: Altair passes frames through a transformer that all
    threads share, where one visitor's data could land in another's chart. They are a tuple
    because Altair would copy a list at every step.
    """
    if mark["type"] == "text" and mark.get("color", GREY) == GREY:
        mark = {**mark, "color": _INK}
    values = tuple({name: _cell(value) for name, value in row.items()} for row in rows)
    return alt.Chart({"values": values}, mark=mark, encoding=alt.FacetedEncoding(**encoding))  # type: ignore[arg-type]


def stack(*layers: alt.Chart, height: int = HEIGHT) -> alt.LayerChart:
    """The layers that have rows, first at the back."""
    filled = [one for one in layers if one.data["values"]]
    return alt.LayerChart(layer=filled or list(layers), height=height)


def number(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", "title": title, **more}


def chance(field: str, title: str | None, shown: Sequence[float] = (0, 1)) -> Spec:
    """An axis of chances. If all those `shown` lie near 0% or near 100%, it spans only that end."""
    reach = min(max(shown), 1 - min(shown))
    span = min((step for step in _SPANS if step >= reach > 0), default=1)
    domain = [0, span] if max(shown) <= span else [1 - span, 1]
    return number(field, title, scale={"domain": domain}, axis={"format": "%", "tickCount": 5})


def whole(field: str, title: str, first: int, last: int) -> Spec:
    """An axis of whole numbers; logarithmic when it is long."""
    last = max(last, first + 1)
    scale: Spec = {"domain": [first, last], "nice": False}
    if last - first < 24:
        scale["zero"] = False
        ticks = [k for k in range(first, last + 1) if last - first < 13 or k % 2 == 0]
    else:
        scale["type"] = "log"
        base = 2 if last <= 256 * first else 10
        ticks = [base**power for power in range(41) if first <= base**power <= last]
        ticks = ticks if len(ticks) > 1 else [first, last]
    axis = {"values": ticks, "format": ",d", "grid": False, "labelOverlap": True}
    return number(field, title, scale=scale, axis=axis)


def colours(field: str, palette: Mapping[str, str]) -> Spec:
    """A colour for each name, with the legend above the plot, where it hides nothing."""
    pixels = sum(6 * len(name) + 25 for name in palette)
    return category(
        field,
        scale={"domain": list(map(printable, palette)), "range": list(palette.values())},
        legend={
            "orient": "top",
            "direction": "horizontal",
            "columns": {"expr": f"width >= {pixels} ? {len(palette)} : 1"},
            "labelLimit": 280,
            "padding": 0,
            "symbolOpacity": 1,
            "symbolType": "circle",
        },
    )


def keyed(chart: alt.LayerChart, key: str) -> alt.LayerChart:
    """Add a line under the plot, such as what its dotted lines are."""
    chart.title = {
        "text": key,
        "orient": "bottom",
        "anchor": "start",
        "fontSize": 12,
        "fontWeight": "normal",
        "color": _INK,
        "offset": 4,
    }
    return chart


def shortened(name: str, length: int) -> str:
    """Cut from the middle, since versions of a model differ at the end of the name."""
    return (
        name if len(name) <= length else f"{name[: length // 3]}…{name[length // 3 + 1 - length :]}"
    )


def tooltips(**titles: str) -> list[Spec]:
    return [category(field, title) for field, title in titles.items()]


def _cell(value: object) -> object:
    return printable(value) if isinstance(value, str) else value
