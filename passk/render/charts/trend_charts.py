"""Charts of a system over time."""

import json
from collections.abc import Sequence

import altair as alt
import numpy as np

from passk.render.charts import style
from passk.render.charts.registry import chart_of
from passk.render.charts.style import Spec, category, layer, number
from passk.results.history.run_trend import RunTrend
from passk.results.history.trend import Trend
from passk.text.escape import printable
from passk.text.words import points

TASKS_SHOWN = 30
_MOST_COLUMNS, _MOST_TICKS, _DOTS_UP_TO, _LABELS_UP_TO = 60, 12, 90, 6
_DIRECTIONS = {"worse": style.RED, "better": style.GREEN}
MARKS = {"worse": "\N{BLACK DOWN-POINTING TRIANGLE}", "better": "\N{BLACK UP-POINTING TRIANGLE}"}


@chart_of.register
def trends(result: Trend) -> alt.VConcatChart:
    """A panel for each history."""
    panels = (over_time(run).properties(title=printable(run.label)) for run in result.runs)
    return alt.vconcat(*panels)


def over_time(run: RunTrend) -> alt.LayerChart:
    """Each snapshot with its interval, each steady stretch's level, and a mark on each change."""
    colour = style.METRIC_COLOURS[run.metric.key]
    place = {point.label: i for i, point in enumerate(run.points)}
    rows: list[Spec] = [
        vars(run.level(point))
        | {
            "x": place[point.label],
            "snapshot": point.label,
            "text": run.level(point).cell(),
            "remark": point.remark or "none",
            "aside": "outage" if point.outage else "one-off" if point.unusual else "",
        }
        for point in run.points
    ]
    usual = [row for row in rows if row["value"] is not None and not row["aside"]]
    lowest = min((row["low"] for row in usual), default=0)
    highest = max((row["high"] for row in usual), default=1)
    domain = [max(lowest - 0.03, 0), min(highest + 0.06, 1)]
    # An outage would squash the rest, so what is set aside stays at the chart's edge.
    aside = [
        r | {"value": min(max(r["value"] or 0, domain[0]), domain[1])} for r in rows if r["aside"]
    ]
    levels = [
        {"x": place[one.first] - 0.4, "to": place[one.last] + 0.4, "value": run.level(one).value}
        for one in run.stretches
        if one.snapshots > 1
    ]
    changes = [
        {
            "x": place[change.at] - 0.5,
            "to": place[change.until or change.at],
            "value": domain[1],
            "change": change.at,
            "colour": _DIRECTIONS[change.direction],
            "size": f"{points(change.change, whole=True)} points{', gradually' * change.gradual}",
            "gradual": change.gradual,
            "text": change.headline,
        }
        for change in run.changes
    ]

    x = _time_axis([point.label for point in run.points])
    title = run.metric.name(run.tested_k)
    y = number("value", title, scale={"domain": domain}, axis={"format": "%", "tickCount": 5})
    tips = style.tooltips(snapshot="Snapshot", text=run.symbol, remark="Remarks")
    own: Spec = {"x": x, "color": category("colour", scale=None, legend=None)}
    said = style.tooltips(text="Change")
    labelled = changes if len(changes) <= _LABELS_UP_TO else []
    steps, slides = ([one for one in changes if one["gradual"] == is_] for is_ in (False, True))
    dots = {"type": "circle", "color": colour, "size": 50, "opacity": int(len(rows) <= _DOTS_UP_TO)}
    band = {"type": "area" if len(usual) > 1 else "rule", "color": colour, "opacity": 0.18}
    cross = {"type": "point", "shape": "cross", "angle": 45, "filled": True, "size": 110}
    label = {"type": "text", "align": "left", "baseline": "top", "dx": 6, "fontWeight": "bold"}
    return style.stack(
        layer(slides, {"type": "rect", "opacity": 0.08}, x2={"field": "to"}, tooltip=said, **own),
        layer(usual, band, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        layer(
            levels, {"type": "rule", "color": style.GREY, "size": 2}, x=x, x2={"field": "to"}, y=y
        ),
        layer(usual, {"type": "line", "color": colour}, x=x, y=y),
        layer(usual, dots, x=x, y=y, tooltip=tips),
        layer(aside, cross | {"color": style.GREY, "opacity": 1}, x=x, y=y, tooltip=tips),
        layer(
            aside if len(aside) <= _LABELS_UP_TO else [],
            {"type": "text", "dy": -13, "color": style.GREY},
            x=x,
            y=y,
            text=category("aside"),
        ),
        layer(steps, {"type": "rule", "size": 2}, **own),
        layer(labelled, label, y=y, text=category("size"), **own),
        layer(steps, {"type": "rule", "size": 28, "opacity": 0.1}, tooltip=said, **own),
        height=290,
    )


def task_grid(run: RunTrend, most: int = TASKS_SHOWN) -> alt.LayerChart:
    """A row for each of the first tasks. In a long history, a column holds several snapshots."""
    grid, labels = run.grid, [point.label for point in run.points]
    usable = np.array([not point.outage for point in run.points])[:, None]
    width = -(-len(labels) // _MOST_COLUMNS)
    changes = [labels.index(change.at) for change in run.changes if not change.gradual]
    starts = sorted({*range(0, len(labels), width), *changes})
    n, c = (np.add.reduceat(x[:, :most] * usable, starts).tolist() for x in (grid.n, grid.c))
    marks = {one.task_id: f" {MARKS[one.direction]}" for one in run.task_changes}
    names = [task + marks.get(task, "") for task in grid.task_ids[:most]]
    rows = [
        {
            "x": start - 0.5,
            "to": stop - 0.5,
            "row": row,
            "name": names[row],
            "task": grid.task_ids[row],
            "snapshot": " to ".join(dict.fromkeys([labels[start], labels[stop - 1]])),
            "rate": c[column][row] / trials,
            "passes": f"{c[column][row]:,} of {trials:,}",
        }
        for column, (start, stop) in enumerate(zip(starts, [*starts[1:], len(labels)], strict=True))
        for row, trials in enumerate(n[column])
        if trials
    ]
    x = _time_axis(labels)
    scale = {
        "domain": [0, 0.5, 1],
        "range": [style.RED, "#E8C07A", style.BLUE],
        "interpolate": "rgb",
    }
    legend = {
        "format": "%",
        "values": [0, 1],
        "orient": "top",
        "titleOrient": "left",
        "gradientLength": 80,
    }
    cells = layer(
        rows,
        {"type": "rect"},
        x=x,
        x2={"field": "to"},
        y=category(
            "name",
            sort={"field": "row", "op": "min"},
            scale={"paddingInner": 0.12},
            axis={"labelLimit": 220, "labelOverlap": False, "labelFlush": False, "ticks": False},
        ),
        color=number("rate", "Trials passed", scale=scale, legend=legend),
        tooltip=style.tooltips(task="Task", snapshot="Snapshot", passes="Passes"),
    )
    rules = layer(
        [{"x": at - 0.5} for at in changes], {"type": "rule", "size": 3, "color": style.GREY}, x=x
    )
    return style.stack(cells, rules, height=17 * len(names) + 90)


def _time_axis(labels: Sequence[str]) -> Spec:
    """Snapshots are evenly spaced. Their labels enter the axis's expression only as JSON text."""
    ticks = list(range(0, len(labels), -(-len(labels) // _MOST_TICKS)))
    written = json.dumps([style.shortened(printable(labels[i]), 20) for i in ticks])
    axis = {
        "values": ticks,
        "labelExpr": f"{written}[indexof({ticks}, datum.value)]",
        "grid": False,
        "labelOverlap": "greedy",
        "labelSeparation": 8,
    }
    return number(
        "x", scale={"domain": [-0.5, len(labels) - 0.5], "nice": False, "zero": False}, axis=axis
    )
