"""Which trials should I run next?"""

from functools import partial
from typing import Any

import streamlit as st

import passk
from passk.model import questions
from passk.model.settings import SHAPE, Settings
from passk.render.charts import plan_charts
from passk.results.planning.assumptions import logged_cost
from passk.results.planning.goals import Purchase
from passk.results.planning.plan import Plan
from passk.results.planning.verdicts import Sizing
from passk.text.words import percent
from passk.ui import controls, link, show, table_views, widgets
from passk.ui.caching import remembered
from passk.ui.view import about, current

GOALS = {
    "Next step": ("", 0),
    "Spend a budget": ("budget", 2000),
    "Reach a precision": ("precision", 0.2),
    "Settle a target": ("target", 0.95),
    "Detect a difference": ("detect", 0.1),
}
"""Each goal's option, and the value that it starts with."""
USUAL_BETA = 6.0, 4.0
UNITS = {"Trials": "trials", "Logged cost": "dollars", "My own price": "cost units"}

view = current()


def goal() -> Settings:
    """Draw the goal, and return the settings with no other."""
    given = (words for words, (name, _) in GOALS.items() if getattr(link.base(), name, None))
    chosen = widgets.segments(
        "What do you want?", list(GOALS), next(given, "Next step"), key="plan"
    )
    name, usual = GOALS[chosen]
    goals: dict[str, Any] = dict.fromkeys(questions.GOALS)
    goals |= {name: getattr(view.settings, name) or usual} if name else {}
    asked = about(**goals)
    if name:
        controls.draw(name, asked, width=130)
    if name == "budget":
        st.markdown(UNITS[unit(asked)], width="content")
    return asked


def unit(asked: Settings) -> str:
    own = asked.trial_cost != 1 or st.session_state.get("own price", False)
    return list(UNITS)[1 if asked.trial_cost == "logged" else 2 * own]


def prices(asked: Settings) -> None:
    def choose(chosen: str) -> None:
        st.session_state["own price"] = chosen == "My own price"
        link.put(trial_cost="logged" if chosen == "Logged cost" else 1)

    logged, now = logged_cost(view.run), unit(asked)
    offered = [one for one in UNITS if logged or one != "Logged cost" or one == now]
    tip = f"The log prices a trial at ${logged:.3g} on average." if logged else None
    controls.held(partial(st.selectbox, "Count in", offered, help=tip), "unit", now, choose)
    controls.draw("task_cost", asked, width="stretch", help=f"To write one, in {UNITS[now]}.")
    if now == "My own price":
        controls.draw("trial_cost", asked, width="stretch", help=f"In {UNITS[now]}.")


def assumptions(asked: Settings) -> None:
    def shape(place: int, value: float | None) -> None:
        link.put(beta=(*asked.beta[:place], value or USUAL_BETA[place], *asked.beta[place + 1 :]))

    own, grid = link.ON_SCREEN["beta"], partial(st.grid, 3, min_column_width=200)
    with grid():
        controls.draw("tasks", asked, placeholder="Let the plan choose", width="stretch")
        controls.draw("trials", asked, placeholder="Let the plan choose", width="stretch")
        controls.metric(asked)
        prices(asked)
    with grid():
        if view.scope == "population" or not asked.new_tasks:
            controls.draw("new_tasks", asked)
        controls.draw("stop_early", asked)
        field = partial(st.toggle, own.label, help=own.help)
        controls.held(field, "beta", bool(asked.beta), lambda on: link.put(beta=USUAL_BETA * on))
    with grid():
        if asked.target:
            controls.draw("looks", asked, width="stretch")
        for place, value in enumerate(asked.beta):
            label, change = ("Alpha", "Beta")[place], partial(shape, place)
            controls.number(label, value, SHAPE, change, key=label, help=own.help, width="stretch")


def cards(result: Plan) -> None:
    given, best = result.assumptions, result.recommendation.best
    advice, shown = result.recommendation, []
    if best and best.added_trials:
        plain = given.prices.unit == "trials" and best.cost == best.added_trials
        detail = "" if plain else f"for {given.prices.text(best.cost)}"
        shown.append(show.Card("Trials to add", f"{best.added_trials:,}", detail))
    if best and (new := given.planner.new_tasks(best.tasks)):
        price = given.prices.per_task
        detail = f"each for {given.prices.text(price)}" if price else "assumed free to write"
        shown.append(
            show.Card("New tasks", f"{new:,}", detail, help="Price them under Assumptions.")
        )
    if isinstance(advice, Sizing) and advice.looks:
        shown.append(show.Card("Looks for the gate", f"{advice.looks:,}", "one for each batch"))
    if isinstance(advice, Sizing) and advice.tasks_if_unrelated:
        detail = f"{advice.tasks_if_unrelated:,} for unrelated models"
        shown.append(show.Card("Shared tasks needed", f"{advice.tasks:,}", detail, basis="model"))
    if stopping := result.early_stopping:
        label, trials = "Trials if tasks stop early", f"{stopping.added_trials:,}"
        detail = f"costs {percent(stopping.saving, whole=True)} less"
        shown.append(show.Card(label, trials, detail, help=stopping.sentence, basis="model"))
    if shown:
        show.cards(*shown)


def run_it(result: Plan) -> None:
    stopping = result.early_stopping
    if schedule := result.schedule:
        show.download("Download the trials to run", "next.csv", schedule.to_csv, primary=True)
    show.say(result.stopping_note)
    if stopping and result.stop_early:
        show.aside("No harness does this alone. In Python, passk.next_tasks drives the loop.")
    if schedule and (harness := schedule.harness()):
        with st.expander("The harness's options"):
            show.say(harness[0])
            st.code(harness[1], language="bash")


def other_designs(result: Plan) -> None:
    advice = result.recommendation
    if (section := show.details("Other designs", key="designs")).open:
        with section:
            table_views.plain(result.table(), name="plan", csv=result.to_csv)
            if isinstance(advice, Purchase) and len(advice.designs()) > 1:
                about = "The same money, split in other ways between tasks and trials."
                show.aside(about)
                show.chart(plan_charts.tradeoff(advice), about, name="trade-off")


show.header("Plan", view.run)
with widgets.row():
    asked = goal()
top = st.container()
with st.expander("Assumptions: sizes, prices and new tasks", expanded=True):
    assumptions(asked)
bottom = st.container()

with top, show.refusals():
    plan = remembered("plan", (view.run, asked), lambda: passk.plan(view.selected, settings=asked))
    advice = plan.recommendation
    show.answer(plan.answer)
    show.say(advice.caveat)
    if plan.options():
        show.chart(plan_charts.intervals(plan), plan.answer, name="plan")
    cards(plan)
    with bottom:
        if advice.best and advice.best.added_trials:
            run_it(plan)
        show.aside(plan.advice)
        other_designs(plan)
        show.method(plan.assumptions.method)
