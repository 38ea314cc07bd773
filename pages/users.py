"""What is the chance that a user meets a failure in a month? Is my target met?"""

import streamlit as st

import passk
from passk.render.charts import curve_charts
from passk.results.reliability.user_risk import UserRisk
from passk.text.words import scope_line, times
from passk.ui import controls, show, table_views, widgets
from passk.ui.caching import remembered
from passk.ui.view import about, current

BADGES: dict[str | None, tuple[str, show.Tone]] = {
    "met": ("Target met", "good"),
    "missed": ("Target missed", "bad"),
    "inconclusive": ("Target undecided", "unsure"),
}

view = current()
scope = scope_line(view.scope)


def cards(risk: UserRisk) -> list[show.Card]:
    same = "The chance of at least one failure in a month, for a user who repeats one task."
    varied = "A user with a new task each time is likelier to meet one of the hard ones."
    one = risk.same_task
    shown = [
        show.Card.of(f"One task, {times(risk.repeats)}", one, graded=risk.graded, help=same),
        show.Card.of("A different task each time", risk.different_tasks, beside=one, help=varied),
        show.Card(f"Users hit, of {risk.users:,}", *risk.affected(one), basis=risk.basis),
    ]
    return shown if risk.repeats > 1 else shown[::2]


def month() -> None:
    head = st.container()
    asked = about(target=view.settings.target or 0.95, mix=view.settings.mix or (2,))
    with widgets.row():
        controls.draw("target", asked, help="The share of users who should see no failure.")
        controls.draw("users", asked, width=150, help=None)
        show.aside(f"A user brings a task {times(view.k)} a month. That is k, in the sidebar.")
    top = st.container()
    section = show.details("A month with several tasks", key="months")
    with section:
        controls.draw("mix", asked, help=None)
    (risk,) = remembered(
        "users",
        (view.run, asked),
        lambda: passk.users(view.selected, settings=asked, all_snapshots=True),
    ).runs
    with head:
        word, tone = BADGES[risk.verdict]
        show.verdict(word, risk.answer, tone=tone)
        show.cautions(risk.notes)
    with top, show.beside(*cards(risk)):
        show.chart(curve_charts.user_risk(risk), risk.answer, name="monthly-failure", caption=scope)
        show.say(risk.ruling)
        show.aside(*risk.remarks)
    if section.open:
        with section:
            table_views.plain(risk.table(), name="monthly-failure", csv=risk.to_csv)
    show.method(
        "A user who repeats one task sees no failure with the chance pass^k, where k is the number "
        "of repeats. With different tasks, each is drawn afresh and their chances multiply.",
        scope,
    )


def safety_rule() -> None:
    head = st.container()
    with widgets.row():
        controls.draw("volume", view.settings)
        assumed = widgets.toggle("Assume a failure chance", key="assume_failure")
        rate = widgets.share("Failure per attempt", 0.001, key="failure") if assumed else None
    about(use="safety")
    case = passk.safety(None if assumed else view.selected, settings=view.settings, failure=rate)
    with head:
        show.answer(case.answer)
        show.cautions(case.notes)
    ranges = "" if assumed else scope
    with show.beside(
        show.Card.of("Failure per attempt", case.per_attempt),
        show.Card.of(f"A failure in {view.settings.volume:,}", case.failure),
    ):
        show.chart(curve_charts.safety(case), case.answer, name="safety", caption=ranges)
    show.aside(*case.remarks)
    show.method("Attempts are taken to fail independently, at one rate.", ranges)


show.header("Users", view.run)
tab, body = widgets.tabs("A user's month", "A safety rule", key="case")
with body:
    if tab == "A user's month":
        month()
    else:
        safety_rule()
