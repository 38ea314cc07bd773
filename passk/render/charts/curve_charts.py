"""Charts of chances against attempts, repeats or volume."""

from collections.abc import Mapping

import altair as alt

from passk.render.charts import style
from passk.render.charts.bands import Series, band_chart, estimated, exact
from passk.render.charts.registry import chart_of
from passk.results.reliability.calculator import Calculation
from passk.results.reliability.forecast_checks import SelfCheck
from passk.results.reliability.safety import Safety
from passk.results.reliability.summary import Summary
from passk.results.reliability.user_risk import UserRisk, Users
from passk.stats.metrics import METRICS


@chart_of.register
def self_check(result: SelfCheck) -> alt.LayerChart:
    series = []
    for metric in METRICS:
        colour = style.METRIC_COLOURS[metric.key]
        forecast = [estimated(point.k, point[metric]) for point in result.forecast]
        measured = [exact(rate.k, rate[metric], "measured") for rate in result.measured]
        series += [
            Series(metric.name(), colour, forecast),
            Series(f"{metric.symbol()}, all trials", colour, measured, overlay=True),
        ]
    return style.keyed(band_chart(series), "Dotted: measured from all the trials")


@chart_of.register
def calculation(result: Calculation) -> alt.LayerChart:
    series = [
        Series(
            metric.name(),
            style.METRIC_COLOURS[metric.key],
            [exact(rate.k, rate[metric], "measured") for rate in result.curve],
        )
        for metric in METRICS
    ]
    return band_chart(series, chosen=result.k, show_basis=False)


def populations(results: Mapping[str, Calculation]) -> alt.LayerChart:
    """Draw pass^k for up to three named populations."""
    colours = style.RED, style.PURPLE, style.GREEN
    series = [
        Series(name, colour, [exact(rate.k, rate.pass_hat_k, "measured") for rate in result.curve])
        for (name, result), colour in zip(results.items(), colours, strict=False)
    ]
    chart = band_chart(series, chosen=next(iter(results.values())).k, show_basis=False)
    return style.keyed(chart, "Each line is pass^k, the chance that all k attempts succeed")


@chart_of.register
def user_risk(result: UserRisk) -> alt.LayerChart:
    same, varied = (
        [estimated(usage.uses, usage.failure) for usage in curve]
        for curve in (result.same_task_curve, result.different_tasks_curve)
    )
    series = [
        Series("Same task", style.BLUE, same),
        Series("Different tasks", style.GREY, varied),
    ]
    worst = max(usage.failure.high for usage in result.different_tasks_curve)
    if result.target is not None and 1 - result.target < 3 * worst:  # Else it flattens the lines.
        limit = [exact(mark.x, 1 - result.target, "measured") for mark in (same[0], same[-1])]
        series.append(Series("Target: stay below", style.RED, limit, overlay=True))
    return band_chart(
        series, x_title="Uses per month", y_title="Chance of a failure", chosen=result.repeats
    )


@chart_of.register
def safety(result: Safety) -> alt.LayerChart:
    marks = [estimated(attempts, chance) for attempts, chance in result.curve]
    series = [Series("At least one failure", style.RED, marks)]
    return band_chart(series, x_title="Attempts", chosen=result.volume)


@chart_of.register
def panel_per_run(result: Summary | Users) -> alt.VConcatChart:
    panels = (chart_of(run).properties(title=run.label) for run in result.runs)
    return alt.VConcatChart(vconcat=list(panels))
