"""Has it changed over time, and when?"""

from dataclasses import replace

import streamlit as st

from passk.api.history import trend
from passk.render.charts.trend_charts import over_time
from passk.text.words import scope_line
from passk.ui import navigation, show, table_views, trend_parts
from passk.ui.caching import remembered
from passk.ui.view import current

view = current()
if found := trend_parts.followed(view):
    heading = st.container()
    history = trend_parts.pick(found, view)
    with heading:
        latest = next(one.run for one in reversed(history.snapshots) if one.run.kept.any())
        show.header("Trend", replace(latest, model=history.model))

    asked = history, view.settings
    result = remembered("trend", asked, lambda: trend(history, settings=view.settings))
    [run] = result.runs
    trend_parts.verdict(run, result.notes)
    show.aside(run.basis)
    show.chart(
        over_time(run),
        run.answer,
        name="trend",
        caption=scope_line(view.scope),
        click_field="change" if run.changes else None,
        on_click=navigation.opener("Compare", "change", **trend_parts.compared(run)),
    )
    open_task = trend_parts.task_opener(history, view)
    trend_parts.changes(run, open_task)
    trend_parts.tasks(run, open_task)
    if (section := show.details("Every snapshot", key="snapshots")).open:
        with section:
            table_views.plain(run.table(), name="snapshots", csv=result.to_csv)
    if (
        run.stretches
        and (section := show.details("Steady stretches, pooled", key="stretches")).open
    ):
        with section:
            table_views.plain(run.stretch_table(), name="stretches")
    show.method(
        "Each task is held against its own average, so adding or retiring tasks is not a change.",
        "Every split of the snapshots is tested for a step that chance would rarely give, and that",
        "lasts for two snapshots or more. Outages and one-off snapshots are marked and left out.",
        "Steps that a slope fits far better are one gradual change. Each task is tested too.",
        "The grey lines are the levels of the steady stretches.",
        scope_line(view.scope),
        "The range of a change is for these exact tasks.",
        *run.conditions,
        *(note.message for note in result.notes if not note.headline),
    )
