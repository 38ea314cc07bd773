"""Which tasks fail, why, and what should be fixed first?"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

import passk
from passk.api.failures import listed_tasks
from passk.render.charts.task_charts import grid
from passk.results.failures.task_list import KINDS, Task, TaskList
from passk.results.selection import model_names
from passk.text.words import scope_line
from passk.ui import behaviour_panel, cause_panel, show, suspect_panel, table_views, trials, widgets
from passk.ui.view import current

LISTED = 2000

view = current()
open_task = widgets.setter("task")


def opener(tasks: Sequence[Task]) -> Callable[[int], None]:
    return lambda place: open_task(tasks[place].task)


def list_tasks_of(cause: str) -> None:
    st.session_state.update(tab="Tasks", cause=cause, kind=None, search="", task="")


def task_table(result: TaskList, csv: Callable[[], str]) -> None:
    errors = view.run.errors.any()
    rows = [
        {
            "Task": task.task,
            "Pass rate": task.c / task.n,
            "Passes": task.c,
            "Trials": task.n,
            **({"No grade": task.errors} if errors else {}),
            **({"Main cause": task.cause} if result.ranking.top else {}),
            **({"Mean cost": task.cost} if view.run.cost is not None else {}),
            **({"Mean seconds": task.duration} if view.run.duration is not None else {}),
        }
        for task in result.tasks
    ]
    table_views.sortable(
        rows, name="tasks", bars=["Pass rate"], csv=csv, on_click=opener(result.tasks)
    )


def task_tab(cause_names: Sequence[str]) -> None:
    controls = widgets.row()
    with controls:
        search = widgets.search("Search", key="search", placeholder="Task name")
        kind = widgets.segments("Kind", KINDS, None, key="kind")
        cause = None
        if cause_names:
            cause = widgets.select("Cause", cause_names, key="cause", placeholder="Any", width=260)
    asked = replace(view.settings, search=search, kind=kind, cause=cause)
    result = listed_tasks(view.selected, replace(asked, limit=LISTED))
    names = [task.task for task in result.tasks]
    controls.selectbox(
        "Open a task",
        names,
        None,
        key="task to open",
        placeholder="Or click one below",
        on_change=lambda: st.session_state.update(
            {"task": st.session_state["task to open"] or "", "task to open": None}
        ),
        width=210,
    )
    if result.tasks:
        show.chart(
            grid(result),
            result.answer,
            name="task-grid",
            caption=result.label,
            click_field="place",
            on_click=opener(result.grid),
        )
        task_table(result, lambda: listed_tasks(view.selected, asked).to_csv())
        show.aside(result.listing, result.gain, scope_line(view.scope) if result.fixes else None)
    else:
        show.say("No task matches.")


def slice_tab() -> None:
    columns = list(view.run.attributes)
    if not columns:
        show.say("This run has no column, such as a topic or a difficulty, to slice its tasks by.")
        return
    column = widgets.select("Slice by", columns, columns[0], key="slice", width=300) or columns[0]
    result = passk.slices(view.selected, settings=view.settings, by=column)
    show.say(result.answer)
    caption = f"{result.label}. {scope_line(view.scope)}"
    show.chart(passk.chart(result), result.answer, name="slices", caption=caption)
    table_views.sortable(
        result.rows(), name="slices", percents=result.percent_columns(), csv=result.to_csv
    )
    show.aside(scope_line(view.scope))


def list_page() -> None:
    show.header("Tasks", view.run)
    overall = listed_tasks(
        view.selected, replace(view.settings, limit=LISTED)
    )  # The tab reuses it.
    ranking = overall.ranking
    if (calls := behaviour_panel.of_run(view)) and calls.behaviours:
        behaviour_panel.lead(view, calls)
        show.say(overall.answer)
    else:
        show.answer(overall.answer)
        show.say(ranking.answer)
    several = len(model_names(view.data.runs)) > 1
    tabs = ["Tasks", *["Behaviours"] * bool(calls), "Causes", "Slices", *["Suspects"] * several]
    tab, body = widgets.tabs(*tabs, key="tab")
    with body:
        if tab == "Tasks":
            task_tab([cause.cause for cause in ranking.causes if ranking.top])
        elif tab == "Behaviours" and calls:
            behaviour_panel.ranked(view, calls)
        elif tab == "Causes":
            cause_panel.ranked(ranking, list_tasks_of)
        elif tab == "Suspects":
            suspect_panel.show_suspects(view, open_task)
        else:
            slice_tab()


if opened := widgets.hidden("task"):
    found = behaviour_panel.known(view)
    trials.task_page(view, opened, lambda: open_task(""), found.differences if found else ())
else:
    list_page()
