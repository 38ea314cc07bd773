"""The parts of the Overview page."""

import streamlit as st

import passk
from passk.api.selecting import with_runs
from passk.model.errors import PasskError
from passk.render.charts import summary_charts
from passk.results.estimate import Estimate, Point
from passk.results.reliability.summary import NOT_CORRECTED, RunSummary
from passk.stats.metrics import PASS_AT_K, PASS_HAT_K
from passk.text.blocks import Record, to_csv
from passk.text.words import count, every
from passk.ui import behaviour_panel, navigation, show, table_views, widgets
from passk.ui.caching import remembered
from passk.ui.short_names import run_labels
from passk.ui.show import Card
from passk.ui.view import View


def introduction() -> None:
    st.info(
        "**passk says how reliable an AI agent is, from repeated trials.** "
        "This is a simulated example. Drop your results in the sidebar.",
        icon=":material/waving_hand:",
    )


def sentence(point: Point) -> str:
    always, some = point[PASS_HAT_K], point[PASS_AT_K]
    if point.k == 1:
        return f"Passes {always.text()} of single attempts."
    both = always.basis == some.basis == "model"
    shares = [one.short() if both else one.labelled() for one in (always, some)]
    first, second = (share.replace("below", "under").replace("above", "over") for share in shares)
    return (
        f"Passes {every(point.k, 'attempts')} on {first} of tasks, and at least one attempt on "
        f"{second}{' (both model-based)' if both else ''}."
    )


def cards(view: View, result: RunSummary) -> None:
    k, point = view.k, result.at(view.k)
    tasks = f"The share of tasks on which {{}} of {count(k, 'attempt')} would pass."
    wanted = [
        (point, "pass_hat_k", f"Reliability, pass^{k}", "Tasks", tasks.format("all")),
        (result.at(1), "pass_at_k", "One attempt, pass@1", "Heterogeneity", "The usual pass rate."),
        (point, "pass_at_k", f"Capability, pass@{k}", "Tasks", tasks.format("at least one")),
    ]
    if "at_least" in point.by_metric:
        least = f"{view.settings.at_least:,}"
        tip = tasks.format(f"at least {least}")
        wanted.append((point, "at_least", f"At least {least} of {k:,}", "Tasks", tip))
    shown = [
        Card.of(
            label,
            at.by_metric[key],
            graded=at.graded.by_metric[key] if at.graded else None,
            page=page,
            help=tip,
        )
        for at, key, label, page, tip in (wanted if k > 1 else wanted[1:2])
    ]
    month = Card.of(
        f"Failure in a month, {count(k, 'use')}",
        point[PASS_HAT_K].complement(),
        graded=point.graded[PASS_HAT_K].complement() if point.graded else None,
        page="Users",
    )
    show.cards(*shown, month)
    if (needed := view.settings.at_least or 0) > k:
        show.aside(f"{needed:,} passes of {k:,} attempts is impossible. Raise k to see it.")


def failures(view: View) -> None:
    """How many tasks are flaky, and the commonest reason for failing."""
    found = passk.causes(view.selected, settings=view.settings)
    tasks = {"always": found.always, "flaky": found.flaky, "never": found.never}
    show.subheading("Tasks", help="A flaky task passed some of its trials and failed others.")
    show.chart(
        summary_charts.task_kinds(tasks),
        f"Tasks that always pass: {found.always}. Flaky: {found.flaky}. Never: {found.never}.",
        name="task-kinds",
        click_field="kind",
        on_click=navigation.opener("Tasks", "kind", task="", cause="", search=""),
    )
    if view.run.n.max() == 1:
        show.aside("One trial per task cannot show which tasks are flaky.")
    with st.container(gap="xsmall"):
        if (calls := behaviour_panel.of_run(view)) and calls.behaviours:
            show.say(calls.answer)
            navigation.link("Tasks", "What to fix first", tab="Behaviours")
        else:
            show.say(found.headline)
        if found.top and not (calls and calls.behaviours):
            navigation.link("Tasks", "What to fix first", tab="Causes")
    show.aside(found.beside_error)


def all_runs(view: View) -> None:
    """Every loaded run in one table. A click selects a run."""
    key = view.present.data, view.settings
    results = remembered("all runs", key, lambda: _summaries(view))
    labels = run_labels(view.present.data.runs)
    labels |= {
        run.label: f"{labels[run.label]} ({span})" for run, span in view.present.spans.items()
    }
    rows = [_row(labels[result.label], result, view) for result in results]
    chances = [name for row in rows[:1] for name in row if name.startswith(("pass", "At least"))]
    show.subheading("All runs", help="Click a row to select its run, or a heading to sort.")
    table_views.sortable(
        rows,
        name="all-runs",
        bars=chances[:1],
        percents=chances[1:],
        help={"95% range": f"The range in which pass^{view.k} probably lies."},
        csv=lambda: to_csv([record for result in results for record in result.records()]),
        on_click=lambda row: widgets.prefer("run", results[row].label),
    )
    if len(results) < len(labels):
        show.aside("Runs that the sidebar's settings do not fit are left out.")


def _summaries(view: View) -> list[RunSummary]:
    results: list[RunSummary] = []
    for run in view.present.data.runs:
        own = with_runs(view.present.data, run)
        try:
            one = passk.summary(own, settings=view.settings, k=[1, view.k], all_snapshots=True)
        except PasskError:
            continue
        results += one.runs
    return sorted(results, key=lambda result: -(result.at(view.k)[PASS_HAT_K].value or 0))


def _row(label: str, result: RunSummary, view: View) -> Record:
    k, point = view.k, result.at(view.k)
    row: dict[str, str | float | None] = {
        "Run": label,
        f"pass^{k}": _value(point[PASS_HAT_K]),
        "95% range": point[PASS_HAT_K].span(),
    }
    if k > 1:
        row |= {f"pass@{at}": _value(result.at(at)[PASS_AT_K]) for at in (1, k)}
    if enough := point.by_metric.get("at_least"):
        row[f"At least {view.settings.at_least}"] = _value(enough)
    if (
        view.settings.false_pass
        or view.settings.false_fail
        or any(r.labels for r in view.data.runs)
    ):
        row["As graded"] = point.graded[PASS_HAT_K].short() if point.graded else NOT_CORRECTED
    basis = "model-based" if point.model_based else "measured"
    row |= {"Basis": basis, "Tasks": result.tasks, "Trials": result.trials}
    if len({run.benchmark for run in view.data.runs}) > 1:
        row["Benchmark"] = result.benchmark
    if any(run.cost is not None for run in view.data.runs):
        row["Cost per trial"] = result.cost_per_trial
    return row


def _value(estimate: Estimate) -> float | None:
    return None if estimate.is_bound else estimate.value
