"""The parts of the Trend page."""

from collections.abc import Callable, Sequence

import streamlit as st

from passk.api.history import histories
from passk.ingest.vocabulary.dates import AmbiguousDateError
from passk.model.errors import PasskError
from passk.model.notes import Note
from passk.model.snapshot import History
from passk.render.charts.trend_charts import MARKS, TASKS_SHOWN, task_grid
from passk.results.history.run_trend import RunTrend
from passk.text.blocks import to_csv
from passk.text.escape import markdown
from passk.text.message import plain
from passk.text.words import count
from passk.ui import navigation, session, show, table_views, widgets
from passk.ui.caching import remembered
from passk.ui.view import View

_MOST_TASKS = 300
_BADGES: dict[str, tuple[str, show.Tone]] = {
    "worse": ("Worse", "bad"),
    "better": ("Better", "good"),
    "tasks changed": ("Tasks changed", "unsure"),
    "steady": ("Steady", "neutral"),
    "too few": ("Too early", "unsure"),
}


def followed(view: View) -> list[History]:
    """The histories that have more than one snapshot. If there is none, say why."""
    try:
        found = remembered("histories", view.data, lambda: histories(view.data))
        if several := [history for history in found if len(history.snapshots) > 1]:
            return several
        show.header("Trend", view.run)
        show.answer("There is nothing to follow yet: each system here has results from one time.")
        show.say(
            "Load a file or folder for each night, a table with a date column, or saved runs. If"
            " the nights name their model differently, give them one name on the Data page."
        )
    except AmbiguousDateError as error:
        show.header("Trend")
        show.answer(f"{plain(str(error)).partition(' Say which')[0]} Which is it?")
        with widgets.row():
            for label, order in (("Day first", "dmy"), ("Month first", "mdy")):
                if st.button(label):
                    session.set_options(date_order=order)
                    st.rerun()
    except PasskError as error:
        show.header("Trend")
        show.answer("These results cannot be put in order of time.")
        st.info(show.message(str(error)))
    return []


def pick(found: Sequence[History], view: View) -> History:
    """One history: by default that of the sidebar's run, or else the longest."""
    if len(found) == 1:
        return found[0]
    labels = [history.label for history in found]
    default = max(found, key=lambda one: (one.label == view.run.label, len(one.snapshots)))
    return found[
        labels.index(widgets.choice("History", labels, found.index(default), key="follow"))
    ]


def verdict(run: RunTrend, notes: Sequence[Note]) -> None:
    word, tone = _BADGES[run.verdict]
    show.verdict(word, run.answer, tone=tone)
    if run.caution:
        st.markdown(f":orange[:material/warning:] {markdown(run.caution)}")
    show.cautions(notes)


def compared(run: RunTrend) -> dict[str, str]:
    """The values that open this history's changes in Compare, apart from the change itself."""
    return {"history": run.model} | ({"benchmark": run.benchmark} if run.benchmark else {})


def changes(run: RunTrend, open_task: Callable[[str], None]) -> None:
    """What accounts for the latest change, with the earlier ones folded."""
    for change in run.changes[-1:]:
        show.say(change.explanation)
        navigation.link("Compare", "Compare before and after", change=change.at, **compared(run))
    if run.changes and (section := show.details("The tasks behind it", key="movers")).open:
        with section:
            moved = run.changes[-1].tasks
            table_views.sortable(
                [{"Task": task} for task in moved],
                name="tasks-behind-the-change",
                on_click=lambda row: open_task(moved[row]),
            )
    if len(run.changes) > 1 and (section := show.details("Earlier changes", key="earlier")).open:
        with section:
            for change in run.changes[-2::-1]:
                show.say(change.headline, change.explanation)
                label = f"Compare before and after {markdown(change.at)}"
                navigation.link("Compare", label, change=change.at, **compared(run))


def task_opener(history: History, view: View) -> Callable[[str], None]:
    """Opens a task in the run that has its latest trials. Each file may be a run of its own."""

    def open_task(task: str) -> None:
        latest = next(one.run for one in reversed(history.snapshots) if task in one.run.task_ids)
        own = [
            run
            for run in view.data.runs
            if run.benchmark == history.benchmark and set(run.files) & set(latest.files)
        ]
        run = max(
            own,
            key=lambda run: (run.model == history.model, task in run.task_ids),
            default=view.run,
        )
        widgets.prefer("run", run.label)
        navigation.opener("Tasks", "task")(task)

    return open_task


def tasks(run: RunTrend, open_task: Callable[[str], None]) -> None:
    """The grid of tasks, and the list of those that changed."""
    show.subheading("Tasks over time")
    changed, names = len({one.task_id for one in run.task_changes}), run.grid.task_ids
    most = min(len(names), _MOST_TASKS)
    show.aside(
        f"{count(changed, 'task')} changed by more than chance: {MARKS['worse']} is worse, and"
        f" {MARKS['better']} is better."
        if changed
        else "No task shows a step of its own. Those that fell most come first.",
        f"The CSV has all {len(names):,} tasks." if most < len(names) else None,
    )
    with widgets.row():
        st.selectbox(
            "Open a task",
            names[:most],
            None,
            key="trend task",
            placeholder="Or click one below",
            on_change=lambda: open_task(st.session_state["trend task"]),
            width=300,
        )
        label = f"Show {most} tasks, not {TASKS_SHOWN}"
        expanded = most > TASKS_SHOWN and widgets.toggle(label, key="more_tasks")
    show.chart(
        task_grid(run, most if expanded else TASKS_SHOWN),
        "The share of each task's trials that passed, in each snapshot.",
        name="tasks-over-time",
        csv=lambda: to_csv(run.grid_records()),
        click_field="task",
        on_click=open_task,
    )
    if changed and (section := show.details("Tasks that changed", key="task_steps")).open:
        with section:
            table_views.sortable(
                run.task_table().records(),
                name="task-changes",
                on_click=lambda row: open_task(run.task_changes[row].task_id),
            )
