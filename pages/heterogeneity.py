"""Are failures luck on every task, or do they belong to the hard tasks?"""

from dataclasses import replace

import passk
from passk.render.charts import curve_charts, spread_charts
from passk.render.charts.summary_charts import run_curves
from passk.results.estimate import chart_ks
from passk.results.reliability.forecast_checks import beta_curve
from passk.results.reliability.unevenness import Spread
from passk.text.words import percent, scope_line
from passk.ui import show, table_views, widgets
from passk.ui.view import current

ICC_HELP = (
    "The intraclass correlation (icc). At 0%, every task has the same pass rate, and retries help. "
    "At 100%, each task always or never passes, and retries do nothing."
)

view = current()


def cards(result: Spread) -> list[show.Card]:
    if result.heterogeneity is None or result.icc is None:
        return []
    shown = [
        show.Card.of("Explained by the task (icc)", result.icc, help=ICC_HELP),
        show.Card("Mean pass rate", percent(result.heterogeneity.mean, whole=True)),
    ]
    ends = dict.fromkeys(percent(rate, whole=True) for rate in result.seen_rates or ())
    if len(ends) > 1:
        span = " to ".join(ends)
        shown.append(
            show.Card("Hardest to easiest task", span, "As seen, luck included", page="Tasks")
        )
    return shown


def beta_fit(result: Spread) -> None:
    ks, fit = chart_ks(view.run.counts.min_n, view.k), result.beta_fit()
    as_graded = view.settings.without("at_least", "false_pass", "false_fail")
    (measured,) = passk.summary(view.selected, settings=as_graded, k=ks, all_snapshots=True).runs
    show.say(fit, result.beta)
    curve = tuple(point.graded or point for point in measured.curve)
    chart = run_curves(replace(measured, k=view.k, curve=curve), beta_curve(view.run, ks))
    show.chart(chart, fit, name="beta-fit", caption=scope_line(view.scope))


show.header("Heterogeneity", view.run)
result = passk.heterogeneity(view.selected, settings=view.settings)
show.answer(result.answer)
with show.beside(*cards(result)):
    tab, body = widgets.tabs("Spread", "Difficulty", "Beta fit", "Self-check", key="spread")
with body, show.refusals():
    if tab == "Spread":
        show.chart(spread_charts.histogram(result), result.answer, name="histogram")
    elif tab == "Difficulty":
        rates = result.difficulty()
        show.say(rates.answer)
        show.chart(spread_charts.difficulty(rates), rates.answer, name="difficulty")
    elif tab == "Beta fit":
        beta_fit(result)
    else:
        check = result.self_check()
        show.say(check.answer)
        show.chart(curve_charts.self_check(check), check.answer, name="self-check")
show.aside(*result.remarks)
if result.icc and (section := show.details("The split of the variance", key="variance")).open:
    with section:
        table_views.plain(result.table(), name="variance")
show.method(
    "Tasks' pass rates differ by luck even when all tasks are alike. That noise is estimated from "
    "each task's own trials and subtracted, and what is left is the real spread. The self-check "
    "hides half of each task's trials and forecasts them."
)
