"""Charts of the causes of failure."""

import altair as alt

from passk.model.run import NO_CAUSE
from passk.render.charts import style
from passk.render.charts.registry import chart_of
from passk.render.charts.style import category, layer, number
from passk.results.failures.cause_changes import CauseChanges
from passk.results.failures.causes import Causes
from passk.text.words import flag, percent, points

MOST_CAUSES = 8
_ROW_HEIGHT = 30
_FLAKY, _HOPELESS = "Flaky", "Never pass"


@chart_of.register
def gains(result: Causes) -> alt.LayerChart:
    """A bar for the most that removing each cause would gain."""
    modelled = result.basis == "model"
    rows = [
        _named(place, cause.cause)
        | {"gain": 100 * (cause.gain or 0), "text": points(cause.gain), "trials": cause.trials}
        | {"colour": style.GREY if cause.cause == NO_CAUSE else style.BLUE}
        | {"without": cause.without.cell() if cause.without else "no interval"}
        for place, cause in enumerate(result.causes[:MOST_CAUSES])
    ]
    symbol = result.metric.symbol(result.k)
    x = number("gain", f"Most that {symbol} would gain, in points{flag(result.basis)}")
    x["axis"] = {"tickCount": 5}
    dashed = {"fillOpacity": 0.35, "stroke": style.GREY, "strokeDash": style.DASHED}
    tooltip = style.tooltips(cause="Cause", trials="Trials", without=f"{symbol} without it")
    bars = layer(
        rows,
        {"type": "bar", **(dashed if modelled else {})},
        x=x,
        y=_causes(),
        color=category("colour", scale=None),
        tooltip=tooltip,
    )
    return style.stack(bars, height=_height(result))


def tasks_by_kind(result: Causes) -> alt.LayerChart:
    """For each cause, how many of the tasks that it strikes are flaky, and how many never pass."""
    rows = [
        _named(place, cause.cause) | {"kind": kind, "tasks": tasks}
        for place, cause in enumerate(result.causes[:MOST_CAUSES])
        for kind, tasks in ((_FLAKY, cause.flaky_tasks), (_HOPELESS, cause.hopeless_tasks))
    ]
    colours = style.colours("kind", {_FLAKY: style.PURPLE, _HOPELESS: style.RED})
    bars = layer(
        rows,
        {"type": "bar"},
        x=number("tasks", "Tasks with this cause", axis={"tickMinStep": 1, "format": ",d"}),
        y=_causes(),
        color=colours,
        tooltip=style.tooltips(cause="Cause", kind="Kind", tasks="Tasks"),
    )
    return style.stack(bars, height=_height(result) + 40)


@chart_of.register
def changes(result: CauseChanges) -> alt.LayerChart:
    """Each cause's share of the baseline's trials beside its share of the candidate's."""
    shown = result.changes[:MOST_CAUSES]
    rows = [
        _named(place, change.cause)
        | {"run": run, "share": share, "text": percent(share), "verdict": change.direction}
        for place, change in enumerate(shown)
        for run, share in (("Baseline", change.baseline), ("Candidate", change.candidate))
    ]
    bars = layer(
        rows,
        {"type": "bar"},
        x=number("share", "Trials that fail with this cause", axis={"format": "%"}),
        y=_causes(),
        yOffset=category("run"),
        color=style.colours("run", {"Baseline": style.BASELINE, "Candidate": style.CANDIDATE}),
        tooltip=style.tooltips(cause="Cause", run="Run", text="Share", verdict="Change"),
    )
    return style.stack(bars, height=_ROW_HEIGHT * len(shown) + 110)


def _named(place: int, cause: str) -> style.Spec:
    """The rank in the label keeps apart two causes whose shortened names are equal."""
    # A status code stands near the start, so more of that is kept than of the end.
    short = f"{cause[:28]}\N{HORIZONTAL ELLIPSIS}{cause[-15:]}" if cause[44:] else cause
    return {"place": place, "cause": cause, "label": f"{place + 1}. {short}"}


def _causes() -> style.Spec:
    return category("label", axis={"labelLimit": 260, "ticks": False})


def _height(result: Causes) -> int:
    return _ROW_HEIGHT * min(len(result.causes), MOST_CAUSES) + 70
