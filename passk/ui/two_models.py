"""The comparison of two models."""

from dataclasses import replace

import streamlit as st

import passk
from passk.api.decisions import changed_tasks, shared_curves
from passk.api.failures import cause_changes
from passk.api.sides import sides
from passk.model.settings import Settings
from passk.render.charts import comparison_charts as charts
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.task_changes import LISTED, TaskChange, broken_sentence, change_records
from passk.results.estimate import chart_ks
from passk.stats.metrics import Metric
from passk.text.blocks import Record, to_csv
from passk.ui import (
    behaviour_panel,
    cause_panel,
    reading_options,
    release_checks,
    show,
    table_views,
    trials,
    widgets,
)
from passk.ui.caching import remembered
from passk.ui.view import View

_BEYOND_CHANCE = "Whether the change is more than chance explains, allowing for all the tasks."


def show_comparison(view: View, settings: Settings) -> None:
    """Draw both sides' figures, the verdict on their difference, and what lies behind it."""
    key = view.data, settings
    found = remembered("sides", key, lambda: sides(view.data, settings))
    runs = found.baseline, found.candidate
    ks = chart_ks(min(run.counts.min_n for run in runs), view.k)

    def compared(*ks: int) -> Comparison:
        """The verdict needs one k. Testing the whole curve takes longer, and waits until shown."""
        result = remembered(
            f"comparison {len(ks) > 1}",
            (key, ks),
            lambda: passk.compare(view.data, settings=settings, k=ks, at=view.k),
        )
        return _with_short_names(view, result)

    result = compared(view.k)
    metric, *others = result.metrics

    def curves(one: Metric) -> None:
        both = remembered(f"curves {one.key}", key, lambda: shared_curves(found, settings, ks, one))
        about = f"{one.name()} by k: baseline {result.baseline}, candidate {result.candidate}."
        figure = charts.both_curves(both, one, view.k)
        show.chart(figure, about, name=one.key, caption=result.method)

    show.verdict(result.headline[metric].verdict, result.brief)
    show.say(
        result.settle,
        result.disagreement,
        broken_sentence(result.broken_tasks),
        result.unpaired,
        *result.grading,
    )
    show.cautions(result.notes)
    if any(run.disagreeing_sources for run in runs) and st.button("Split into a run per file"):
        reading_options.split_by_file()

    tab, body = widgets.tabs(
        "Curves", "Release checks", "Tasks that changed", "Causes", "Table", key="detail"
    )
    with body:
        if tab == "Curves":
            left, right = st.columns([1, 3])
            with left:
                show.cards(*_cards(result, metric), border=False)
            with right:
                curves(metric)
            label = "The other curves, and the difference at each k"
            if (section := show.details(label, key="difference")).open:
                with section:
                    for other in others:
                        curves(other)
                    _differences(compared(*ks))
        elif tab == "Release checks":
            release_checks.show_checks(view, settings)
        elif tab == "Tasks that changed":
            _tasks(view, result, settings)
        elif tab == "Causes":
            causes = cause_changes(view.data, settings=settings)
            behaviour_panel.changes(view, settings, runs)
            cause_panel.changes(
                replace(causes, baseline=result.baseline, candidate=result.candidate)
            )
        else:
            show.say(*result.verdicts[1:])
            table_views.plain(result.side_by_side(), name="side-by-side")
            whole = compared(*ks)
            table_views.plain(whole.table(), name="differences", csv=whole.to_csv)
            show.aside(whole.method)
    show.method(result.coverage, *result.remarks, result.method)


def _with_short_names(view: View, result: Comparison) -> Comparison:
    return replace(
        result,
        baseline=view.short(result.baseline),
        candidate=view.short(result.candidate),
        lead_changes=tuple(replace(c, leader=view.short(c.leader)) for c in result.lead_changes),
    )


def _cards(result: Comparison, metric: Metric) -> list[show.Card]:
    point, symbol = result.headline, metric.symbol(result.headline.k)
    found = point[metric]
    both = ("Baseline", point.baseline), ("Candidate", point.candidate)
    cards = [
        show.Card.of(
            f"{name}, {symbol}", side[metric], graded=side.graded[metric] if side.graded else None
        )
        for name, side in both
    ]
    value = "Unknown" if found.value is None else found.short().split()[0]
    about = "The candidate minus the baseline on their shared tasks, with its 95% range."
    return [
        *cards,
        show.Card("Difference, points", value, found.span(), help=about, basis=found.basis),
    ]


def _differences(result: Comparison) -> None:
    about = f"The difference by k: {result.candidate} minus {result.baseline}."
    show.chart(charts.difference(result), about, name="difference", caption=result.method)
    show.say(*result.crossings)
    show.aside(result.method)


def _tasks(view: View, result: Comparison, settings: Settings) -> None:
    changes = result.task_changes
    show.say(changes.answer)
    changed = {one.task: one for one in (*changes.worse, *changes.better)}
    if not changed:
        return
    loaded = not settings.change  # A stretch of a history has only counts.

    def listing(way: str, tasks: tuple[TaskChange, ...]) -> None:
        def csv() -> str:
            every = changed_tasks(view.data, settings=settings)
            return to_csv(change_records(getattr(every, way)))

        cut = f", the {LISTED} clearest" if len(tasks) == LISTED else ""
        show.subheading(way.capitalize() + cut)
        table_views.sortable(
            [_row(one) for one in tasks],
            name=f"tasks-{way}",
            percents=["Baseline", "Candidate"],
            help={"Beyond chance": _BEYOND_CHANCE},
            csv=csv,
            on_click=(lambda i: widgets.setter("changed")(tasks[i].task)) if loaded else None,
        )

    placeholder = "Click a row, or choose here"
    if loaded and (
        opened := widgets.select(
            "Open a task", list(changed), key="changed", placeholder=placeholder, width=420
        )
    ):
        task = changed[opened]
        trials.baseline_beside_candidate(
            settings.baseline, settings.candidate, task.benchmark, task.task_id
        )
    for way, tasks in (("worse", changes.worse), ("better", changes.better)):
        if tasks:
            listing(way, tasks)
    if (section := show.details("Every task's two pass rates", key="rates")).open:
        with section:
            caption = f"Baseline {result.baseline}, candidate {result.candidate}."
            show.chart(
                charts.task_rates(changes), changes.answer, name="task-rates", caption=caption
            )
            show.aside("Tasks below the line got worse. A larger dot holds more tasks.")


def _row(task: TaskChange) -> Record:
    return {
        "Task": task.task,
        "Baseline": task.baseline_c / task.baseline_n,
        "Candidate": task.candidate_c / task.candidate_n,
        "Beyond chance": "yes" if task.beyond_chance else "no",
    }
