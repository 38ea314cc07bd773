"""How capable and how reliable is this run at my k?"""

from dataclasses import replace

import streamlit as st

import passk
from passk.render.charts.summary_charts import run_curves
from passk.results.estimate import chart_ks
from passk.results.reliability.forecast_checks import beta_curve
from passk.results.reliability.summary import WHICH_NUMBER
from passk.text.words import ASSUMPTIONS, scope_line
from passk.ui import overview, show, table_views, widgets
from passk.ui.view import current

view = current()
if view.simulated:
    overview.introduction()
show.header("Overview", view.run)

with show.refusals():
    ks = chart_ks(view.run.counts.min_n, view.k)
    (result,) = passk.summary(view.selected, settings=view.settings, k=ks, all_snapshots=True).runs
    result = replace(result, k=view.k)
    show.answer(overview.sentence(result.at(view.k)))
    show.cautions(result.notes)
    overview.cards(view, result)

    left, right = st.columns([5, 2], gap="large")
    with right:
        overview.failures(view)
    with left:
        plot = st.container()
        overlay = widgets.toggle(
            "Overlay the fitted Beta",
            key="beta_overlay",
            help="The curves if tasks' pass rates followed a Beta distribution. It is a check on "
            "the forecast, which does not assume one.",
        )
        with plot:
            curves = run_curves(result, beta_curve(view.run, ks) if overlay else ())
            show.chart(curves, result.answer, name="curves", caption=scope_line(view.scope))

    show.aside(*result.remarks)

    if len(view.present.data.runs) > 1:
        overview.all_runs(view)
    if (table := show.details("The table for every k", key="table")).open:
        with table:
            table_views.plain(result.table(), name="curves", csv=result.to_csv)
            show.aside(*result.costs)
    if (which := show.details("Which number should I report?", key="which")).open:
        with which:
            table_views.plain(WHICH_NUMBER, name="which-number")
    show.method(
        "Each task's trials give its chance of passing all k attempts, and at least one. The "
        "figures average these over tasks. Past the trials that were run, they are model-based.",
        scope_line(view.scope),
        ASSUMPTIONS,
    )
