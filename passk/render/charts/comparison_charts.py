"""Charts of one run against another."""

from collections.abc import Mapping, Sequence

import altair as alt

from passk.render.charts import style
from passk.render.charts.bands import Mark, Series, band_chart, estimated
from passk.render.charts.registry import chart_of
from passk.render.charts.style import layer, number
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.task_changes import TaskChanges
from passk.results.estimate import Estimate
from passk.stats.metrics import Metric
from passk.text.words import percent

_KINDS = {"Worse, beyond chance": style.RED, "Better, beyond chance": style.BLUE}
_CHANCE = "Within chance"
_ROLES = {"Baseline": style.BASELINE, "Candidate": style.CANDIDATE}
_HEIGHT = 300


def both_runs(result: Comparison, metric: Metric) -> alt.LayerChart:
    sides = [p.baseline for p in result.curve], [p.candidate for p in result.curve]
    curves = [{p.k: p[metric] for p in side if metric in p} for side in sides]
    names = [f": {style.shortened(name, 28)}" for name in (result.baseline, result.candidate)]
    return both_curves(curves, metric, result.headline.k, names)


def both_curves(
    curves: Sequence[Mapping[int, Estimate]],
    metric: Metric,
    k: int,
    names: Sequence[str] = ("", ""),
) -> alt.LayerChart:
    """One metric for the baseline and the candidate. `names` follow their roles in the legend."""
    series = [
        Series(role + name, colour, [estimated(*point) for point in points.items()])
        for (role, colour), name, points in zip(_ROLES.items(), names, curves, strict=True)
    ]
    return band_chart(series, y=style.chance("value", metric.name()), chosen=k, height=_HEIGHT)


def difference(result: Comparison) -> alt.LayerChart:
    series = []
    for metric in result.metrics:
        found = [(point.k, point[metric]) for point in result.curve if metric in point]
        marks = [Mark(k, d.value, d.low, d.high, d.basis, d.cell()) for k, d in found]
        series.append(Series(metric.symbol(), style.METRIC_COLOURS[metric.key], marks))
    y = number(
        "value",
        "Candidate minus baseline, points",
        axis={"labelExpr": "format(100 * datum.value, datum.value ? '+~f' : 'd')"},
    )
    extra = [layer([{"value": 0}], {"type": "rule", "color": style.GREY}, y=y)]
    crossings = [
        {"x": (change.after_k + change.by_k) / 2, "value": 0} for change in result.lead_changes
    ]
    if crossings:
        first, last = result.curve[0].k, result.curve[-1].k
        x = style.whole("x", "Attempts, k", first, last)
        diamond = {"type": "point", "shape": "diamond", "size": 130, "color": style.RED}
        late = crossings[0]["x"] ** 2 > last
        label = {"type": "text", "text": "lead changes", "color": style.RED, "dy": -14}
        extra += [
            layer(crossings, diamond, x=x, y=y),
            layer(crossings[:1], {**label, "align": "right" if late else "left"}, x=x, y=y),
        ]
    return band_chart(series, y=y, chosen=result.headline.k, extra=extra, height=_HEIGHT)


@chart_of.register
def panels(result: Comparison) -> alt.VConcatChart:
    """Each metric's curves, above the differences."""
    curves = alt.hconcat(*(both_runs(result, metric) for metric in result.metrics))
    below = difference(result).properties(width=660)
    both: alt.VConcatChart = alt.vconcat(curves, below).resolve_scale(color="independent")
    return both


@chart_of.register
def task_rates(result: TaskChanges) -> alt.LayerChart:
    rows = [
        {
            "x": cell.baseline,
            "y": cell.candidate,
            "tasks": cell.tasks,
            "kind": list(_KINDS)[cell.candidate > cell.baseline] if cell.beyond_chance else _CHANCE,
            "before": percent(cell.baseline),
            "after": percent(cell.candidate),
        }
        for cell in result.rates
    ]
    x, y = style.chance("x", "Baseline pass rate"), style.chance("y", "Candidate pass rate")
    diagonal = {"type": "line", "color": style.GREY, "strokeWidth": 1}
    most = max(cell.tasks for cell in result.rates)
    return style.stack(
        layer([{"x": 0, "y": 0}, {"x": 1, "y": 1}], diagonal, x=x, y=y),
        layer(
            rows,
            {"type": "circle", "opacity": 0.7},
            x=x,
            y=y,
            color=style.colours("kind", {**_KINDS, _CHANCE: style.GREY}),
            size=number(
                "tasks", scale={"domain": [1, max(most, 8)], "range": [90, 700]}, legend=None
            ),
            tooltip=style.tooltips(
                tasks="Tasks", before="Baseline", after="Candidate", kind="Change"
            ),
        ),
        height=420,
    )
