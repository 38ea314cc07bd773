"""Charts of what more data buys."""

import altair as alt

from passk.render.charts import style
from passk.render.charts.registry import chart_of
from passk.render.charts.style import category, layer, number
from passk.results.planning.goals import Purchase
from passk.results.planning.plan import Plan
from passk.text.words import BASIS, count

_TRIALS = "Trials per task"


@chart_of.register
def intervals(result: Plan) -> alt.LayerChart:
    """Draw today's interval above those that each design is expected to give."""
    given, options = result.assumptions, result.options()
    rows = [
        {
            "design": option.name,
            "size": option.size,
            "cost": given.prices.text(option.cost),
            "value": option.interval.value,
            "low": option.interval.low,
            "high": option.interval.high,
            "text": option.span,
            "label": f"{option.size}: {option.span}",
            "basis": BASIS[option.interval.basis],
        }
        for option in options
    ]
    low, high = min(o.interval.low for o in options), max(o.interval.high for o in options)
    room = (high - low) / 4
    x = number(
        "low",
        f"95% interval for {given.symbol}; dashed if model-based",
        scale={"domain": [max(low - room, 0), min(high + room, 1)], "nice": False},
        axis={"format": "~%", "tickCount": 6},
    )
    y = category("design", sort=None, axis={"ticks": False, "domain": False})
    colour = style.METRIC_COLOURS[given.hypothesis.metric.key]
    dashes = {"domain": list(BASIS.values()), "range": [[1, 0], style.DASHED]}
    tips = style.tooltips(size="Size", cost="Takes", text="Interval", basis="Basis")
    return style.stack(
        layer(
            rows,
            {"type": "rule", "color": colour, "strokeWidth": 5},
            x=x,
            x2={"field": "high"},
            y=y,
            strokeDash=category("basis", scale=dashes, legend=None),
            tooltip=tips,
            description=category("label"),
        ),
        layer(
            rows,
            {
                "type": "text",
                "color": style.GREY,
                "dy": -14,
                "align": "left",
                "fontSize": 13,
                "aria": False,
            },
            x=x,
            y=y,
            text=category("label"),
        ),
        height=60 + 42 * len(rows),
    )


@chart_of.register
def tradeoff(result: Purchase) -> alt.LayerChart:
    """Draw the interval's width for each way to split the same money between tasks and trials."""
    given, designs = result.assumptions, result.designs()
    rows = [
        {
            "tasks": design.tasks,
            "trials": design.trials,
            "width": design.width * 100,
            "text": given.interval(design),
            "label": f"best: {count(design.tasks, 'task')} x {design.trials:,}",
        }
        for design in designs
    ]
    trials = [design.trials for design in designs] or [1]
    x = style.whole("trials", _TRIALS, min(trials), max(trials))
    y = number("width", "Interval's width in points, model-based")
    best = [row for row, design in zip(rows, designs, strict=True) if design == result.best]
    late = bool(result.best and result.best.trials**2 > min(trials) * max(trials))
    label = {"type": "text", "color": style.RED, "dy": 18, "align": "right" if late else "left"}
    tips = style.tooltips(tasks="Tasks", trials=_TRIALS, text="Interval, model-based")
    line = {"type": "line", "strokeDash": style.DASHED, "color": style.GREY}
    return style.stack(
        layer(rows, {**line, "point": {"color": style.GREY}}, x=x, y=y, tooltip=tips),
        layer(best, {"type": "circle", "size": 130, "color": style.RED, "opacity": 1}, x=x, y=y),
        layer(best, label, x=x, y=y, text=category("label")),
        height=300,
    )
