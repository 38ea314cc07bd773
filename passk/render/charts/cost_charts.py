"""The chance of success against spend, for each model and number of tries."""

import altair as alt

from passk.render.charts import style
from passk.render.charts.registry import chart_of
from passk.render.charts.style import layer, number
from passk.results.decisions.cost import CostFrontier
from passk.text.words import BASIS, amount

_COLOURS = style.BLUE, style.ORANGE, style.GREEN, style.PURPLE, style.RED
_OTHERS = "Other models"


@chart_of.register
def frontier(result: CostFrontier) -> alt.LayerChart:
    """A line for each model. The few nearest the frontier get a colour, and rings mark it."""
    ordered = sorted(result.options, key=lambda option: not option.on_frontier)
    models = list(dict.fromkeys(option.model for option in ordered))
    palette = dict(zip(models, _COLOURS, strict=False))
    rows: list[style.Spec] = [
        {
            "model": option.model,
            "line": option.model if option.model in palette else _OTHERS,
            "tries": option.tries,
            "spend": option.spend,
            "value": option.success.value,
            "low": option.success.low,
            "high": option.success.high,
            "success": option.success.cell(),
            "spent": amount(option.spend),
            "each": "" if option.cost_per_success is None else amount(option.cost_per_success),
            "basis": BASIS[option.basis],
            "frontier": option.on_frontier,
        }
        for option in result.options
    ]
    if len(models) > len(palette):
        palette[_OTHERS] = style.GREY
    best = [row for row in rows if row["frontier"]]
    scale = {"type": "log" if result.options[0].spend else "linear", "nice": False, "padding": 24}
    x = number("spend", "Expected spend per task", scale=scale, axis={"tickCount": 6})
    y = style.chance("value", "Chance of success") | {"scale": {"zero": False}}
    colour = style.colours("line", palette)
    shapes = {"domain": list(BASIS.values()), "range": ["circle", "diamond"]}
    modelled = any(option.basis == "model" for option in result.options)
    tips = {"success": "Success", "spent": "Spend per task", "each": "Cost per success"}
    chart = style.stack(
        layer(
            best,
            {"type": "rule", "opacity": 0.35},
            x=x,
            y={**y, "field": "low"},
            y2={"field": "high"},
            color=colour,
        ),
        layer(
            rows,
            {"type": "line", "strokeWidth": 1.5},
            x=x,
            y=y,
            color=colour,
            detail=style.category("model"),
        ),
        layer(best, {"type": "point", "size": 190, "color": style.GREY}, x=x, y=y),
        layer(
            best, {"type": "text", "dy": -15, "color": style.GREY}, x=x, y=y, text=number("tries")
        ),
        layer(
            rows,
            {"type": "point", "filled": True, "size": 55, "opacity": 1},
            x=x,
            y=y,
            color=colour,
            shape=style.category(
                "basis", scale=shapes, legend={"orient": "top"} if modelled else None
            ),
            tooltip=style.tooltips(model="Model", tries="Tries", **tips),
        ),
        height=330 + 22 * len(palette),
    )
    return style.keyed(chart, "Rings mark the frontier. Each number is the most tries allowed.")
