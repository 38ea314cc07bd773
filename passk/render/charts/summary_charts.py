"""Charts of one run at a glance: its curves over k, and how many of its tasks are flaky."""

from collections.abc import Mapping, Sequence

import altair as alt

from passk.render.charts import style
from passk.render.charts.bands import Series, band_chart, estimated, exact
from passk.render.charts.registry import chart_of
from passk.results.reliability.forecast_checks import Rate
from passk.results.reliability.summary import RunSummary
from passk.stats.metrics import METRICS

_KINDS = {
    "always": ("Always pass", style.BLUE),
    "flaky": ("Flaky", style.PURPLE),
    "never": ("Never pass", style.RED),
}


@chart_of.register
def run_curves(result: RunSummary, beta: Sequence[Rate] = ()) -> alt.LayerChart:
    """Every metric over k. Dotted lines show the fitted Beta, or else the figures as graded."""
    lines, dotted = [], []
    for metric in result.analysis.as_graded.metrics:
        key, name = metric.key, metric.name().removeprefix("the chance that ")
        points = [point for point in result.curve if key in point.by_metric]
        colour = style.METRIC_COLOURS[key]
        if points:
            lines.append(Series(name, colour, [estimated(p.k, p.by_metric[key]) for p in points]))
        if not beta and (graded := [p.graded for p in points if p.graded]):
            marks = [estimated(p.k, p.by_metric[key])._replace(low=None, high=None) for p in graded]
            known = [mark for mark in marks if mark.value is not None]
            dotted.append(Series(f"{name}, as graded", colour, known, overlay=True))
    for metric in METRICS if beta else ():
        marks = [exact(rate.k, rate[metric], "model") for rate in beta]
        name = f"{metric.symbol()}, fitted Beta"
        dotted.append(Series(name, style.METRIC_COLOURS[metric.key], marks, overlay=True))
    chart = band_chart([*lines, *dotted], chosen=result.k)
    key = "Dotted: the fitted Beta, model-based" if beta else "Dotted: as graded"
    return style.keyed(chart, key) if dotted else chart


def task_kinds(tasks: Mapping[str, int]) -> alt.LayerChart:
    """A bar each for the tasks that always pass, are flaky and never pass."""
    rows = [
        {"kind": kind, "name": name, "tasks": tasks[kind], "text": f"{tasks[kind]:,}"}
        | {"colour": colour}
        for kind, (name, colour) in _KINDS.items()
    ]
    shared = {
        "x": style.number("tasks", axis=None, scale={"domain": [0, 1.3 * max(tasks.values())]}),
        "y": style.category("name", sort=None, axis={"labelFontSize": 13}),
    }
    return style.stack(
        style.layer(
            [{name: row[name] for name in ("name", "tasks", "text")} for row in rows],
            {"type": "text", "align": "left", "dx": 6, "fontSize": 14},
            text=style.category("text"),
            **shared,
        ),
        style.layer(
            rows,
            {"type": "bar", "cornerRadiusEnd": 3, "height": 22},
            color=style.category("colour", scale=None),
            tooltip=style.tooltips(name="Kind", text="Tasks"),
            **shared,
        ),
        height=130,
    )
