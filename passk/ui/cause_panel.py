"""The causes of failure: ranked for one run, and compared between two."""

from collections.abc import Callable

import streamlit as st

from passk.render.charts import cause_charts
from passk.results.failures.cause_changes import CauseChanges
from passk.results.failures.causes import LISTED, Cause, Causes
from passk.text.blocks import Record
from passk.text.words import flag, points, scope_line
from passk.ui import show, table_views

_GAIN = "Gain at most, points"
_HELP = {
    _GAIN: "How much higher the metric would be if every trial with this cause had passed.",
    "Flaky": "Tasks with this cause that pass on some other trial.",
    "Never pass": "Tasks with this cause that pass on no trial.",
    "No grade": "Trials that ended in an error before they were graded.",
}


def ranked(result: Causes, on_click: Callable[[str], None]) -> None:
    """Draw a run's causes. A click on one calls `on_click` with its name."""
    if not result.top:
        advice = "A column with a reason or an error for each trial would give them one."
        show.say(result.headline, advice if result.causes else None, result.beside_error)
        return

    def clicked(place: int) -> None:
        on_click(result.causes[place].cause)

    show.say(result.pattern, result.beside_error)
    charts = {}
    if any(cause.gain for cause in result.causes):
        charts["cause-gains"] = cause_charts.gains(result), result.answer
    if result.repeated:
        said = result.pattern or result.headline
        charts["cause-tasks"] = cause_charts.tasks_by_kind(result), said
    for name, (figure, said) in charts.items():
        caption = f"{result.label}. {result.caveat}"
        show.chart(figure, said, name=name, caption=caption, click_field="place", on_click=clicked)
    modelled = result.basis == "model"
    any_errors = any(cause.errors for cause in result.causes)
    gain = _GAIN + flag(result.basis)
    without = f"{result.metric.symbol(result.k)} without it"
    rows = [
        {
            "Cause": cause.cause,
            gain: None if cause.gain is None else float(points(cause.gain)),
            **({without: cause.without.cell()} if modelled and cause.without else {}),
            "Trials": cause.trials,
            **({"No grade": cause.errors} if any_errors else {}),
            **(_tasks(cause) if result.repeated else {}),
        }
        for cause in result.causes
    ]
    tips = _HELP | {gain: _HELP[_GAIN]}
    table_views.sortable(rows, name="causes", help=tips, csv=result.to_csv, on_click=clicked)
    bands = scope_line(result.scope) if modelled else None
    show.aside("Click a cause to list its tasks.", result.caveat, bands)
    if shortened := [cause for cause in result.causes[:LISTED] if cause.example]:
        with show.details("An example of each long message", key="examples"):
            for cause in shortened:
                show.say(cause.cause)
                st.code(cause.example, language=None, wrap_lines=True)


def _tasks(cause: Cause) -> Record:
    return {"Tasks": cause.tasks, "Flaky": cause.flaky_tasks, "Never pass": cause.hopeless_tasks}


def changes(result: CauseChanges) -> None:
    """Draw which causes grew or shrank from the baseline to the candidate."""
    show.say(result.answer)
    if not result.changes:
        return
    caption = f"Baseline {result.baseline}, candidate {result.candidate}."
    show.chart(cause_charts.changes(result), result.answer, name="cause-changes", caption=caption)
    rows: list[Record] = [
        {
            "Cause": change.cause,
            "Baseline": change.baseline,
            "Candidate": change.candidate,
            "Change": change.change,
            "Verdict": change.direction,
        }
        for change in result.changes
    ]
    shares = ["Baseline", "Candidate", "Change"]
    table_views.sortable(rows, name="cause-changes", percents=shares, csv=result.to_csv)
    show.aside(result.method)
