"""The controls that every page shares: data, run, k and scope."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import streamlit as st

from passk.api.latest import Present, present
from passk.ingest import Dataset
from passk.model.errors import PasskError
from passk.model.limits import MAX_K
from passk.model.notes import Note
from passk.model.run import Run
from passk.model.settings import Settings
from passk.model.usage import Period, monthly_repeats
from passk.results.selection import model_names, pooled, runs_of
from passk.text.escape import markdown
from passk.text.words import count, listed
from passk.ui import (
    adjustments,
    controls,
    data_sources,
    file_list,
    link,
    memo_dialog,
    problems,
    saved_runs,
    session,
    widgets,
)
from passk.ui.caching import remembered
from passk.ui.data_sources import Source
from passk.ui.recipes import sharing
from passk.ui.short_names import run_labels, short_labels
from passk.ui.show import download, message
from passk.ui.uploads import is_under
from passk.ui.view import View

_DEFAULT_K = 4
_SHOW_LATEST, _SHOW_POOLED = ("Overview", "Users"), ("Tasks", "Plan", "Heterogeneity")
"""The pages about one run, by what they make of a history that changed."""
_ONE_RUN = (*_SHOW_LATEST, *_SHOW_POOLED, "Labels")
_ALL_SNAPSHOTS = (
    "Off: results that changed over time count only from their last change. On: all snapshots"
    " count, as they always do on the other pages."
)


def show(page: str) -> View | None:
    """Draw the sidebar and what must stand above the page. Return the view, if it can be shown.

    Neither the example nor unfiltered data may stand in for what the visitor asked for.
    """
    st.session_state.notices = notices = st.container()
    with notices:
        source = session.open_source()
        settings = link.bind(source)
        own = _load(source) if source.inputs else None
        problems.show(source, own, page)
    read = own if own and own.runs else data_sources.load(data_sources.EXAMPLE)
    with st.sidebar:
        file_list.uploader(source)
        if own:
            file_list.listing(source, own)
        main_controls = st.container()
        with st.expander("Tasks, traffic and grader"):
            tasks, problem = read, None
            try:
                tasks = adjustments.tasks(source, read, settings)
            except PasskError as error:
                problem = str(error)
            adjustments.grading(settings)
        data = remembered("readable", tasks, lambda: _readable(tasks))
        now = remembered("present", data, lambda: present(data))
        with main_controls:
            with st.container(key=None if page in _ONE_RUN else "hidden-run"):
                picked = data.runs[:1] if own and not own.runs else _runs(data.runs, now)
            if page in _SHOW_LATEST and now.spans:
                controls.draw("all_snapshots", settings, help=_ALL_SNAPSHOTS)
            now = Present(data) if settings.all_snapshots else now
            shown = picked if page in _ONE_RUN else data.runs
            if page in _SHOW_LATEST:
                shown = tuple(now.stand_ins.get(run, run) for run in shown)
            usual = _DEFAULT_K if page == "Calculator" or any(map(_repeated, shown)) else 1
            settings = replace(settings, k=(_k(settings, usual),), benchmark=None)
            _scope(settings)
        run = remembered("run", picked, lambda: pooled(picked))
        view = View(source, own, data, run, settings, now, tuple(adjustments.in_words(settings)))
        st.session_state.view = _for_page(view, picked, page)
        st.session_state.subject = _subject(run, data)
    if problem:
        notices.error(message(problem), title="The sidebar's task settings cannot be used")
    return None if problem or (own and view.simulated) else view


def _subject(run: Run, data: Dataset) -> dict[str, str | None]:
    """The options that pick the run from the data."""
    benchmarks = {one.benchmark for one in data.runs}
    several = len(benchmarks) > 1 and run.benchmark in benchmarks
    return {
        "model": run.model if len(model_names(data.runs)) > 1 else None,
        "benchmark": (several and run.benchmark) or None,
    }


def take_away(view: View) -> None:
    """Draw the ways to keep what is on screen. The page has said by now what that is."""
    asked = replace(view.settings, **st.session_state.subject)
    with st.sidebar:
        memo_dialog.button(replace(view, settings=asked))
        saved_runs.save_button(view, link.to_save(view.settings))
        download("Settings", sharing.FILE_NAME, lambda: sharing.to_toml(view.data, asked))


def _for_page(view: View, picked: Sequence[Run], page: str) -> View:
    """Narrow a history to its latest stretch, or else say in the header that it is pooled."""
    now = view.present
    runs = tuple(now.stand_ins.get(run, run) for run in picked)
    spans = [str(now.spans[run]) for run in runs if run in now.spans]
    if page in _SHOW_LATEST and set(runs) <= set(now.data.runs):
        run = remembered("latest run", runs, lambda: pooled(runs)) if spans else view.run
        corrected = ["corrected by labels"] if run.labels and not view.settings.pool_labels else []
        said = (*dict.fromkeys(spans), *view.adjustments, *corrected)
        return replace(view, data=now.data, run=run, adjustments=said)
    if page in _SHOW_POOLED and spans and runs[0].model == view.run.model:
        return replace(view, adjustments=("all snapshots pooled", *view.adjustments))
    return view


def _scope(settings: Settings) -> None:
    tip = (
        "Off: the ranges hold for other tasks like these. On: your tasks are the whole workload, so"
        " the ranges allow only for the luck of a rerun."
    )
    controls.held(
        partial(st.toggle, link.ON_SCREEN["scope"].label, help=tip),
        "scope",
        settings.scope == "suite",
        lambda exact: link.put(scope="suite" if exact else "population"),
    )


def _load(source: Source) -> Dataset:
    slot = st.empty()

    def progress(done: float, label: str) -> None:
        slot.progress(done, markdown(label))

    dataset = data_sources.load(source, progress)
    slot.empty()
    return dataset


def _readable(data: Dataset) -> Dataset:
    """The data with a note in place of its failures, which the public functions would refuse."""
    if not data.failures:
        return data
    names = listed(file.name for file in data.files if file.error) or "Some input"
    note = Note("unreadable", f"{names} could not be read, and is left out.")
    return replace(data, failures=(), notes=(note, *data.notes))


def _runs(runs: Sequence[Run], now: Present) -> tuple[Run, ...]:
    """Pick one run, or all those of a model that has several benchmarks."""
    current = {*now.data.runs, *now.stand_ins}

    def merit(run: Run) -> tuple[bool, bool]:
        return run in current, _repeated(run)

    choices: dict[str, Sequence[Run]] = {}
    labels, short = run_labels(runs), short_labels(tuple(model_names(runs)))
    for model in model_names(runs):
        own = runs_of(runs, model)
        choices |= {run.label: [run] for run in own}
        if len(own) > 1:
            everywhere = f" on all {len(own)} benchmarks"
            choices[model + everywhere], labels[model + everywhere] = own, short[model] + everywhere
    if arrived := st.session_state.pop("arrived", ()):
        new = (r for r in runs if any(is_under(f, entry) for f in r.files for entry in arrived))
        if run := max(new, key=merit, default=None):
            widgets.prefer("run", run.label)
    merits = [(own[0].model == link.base().model, *merit(own[0])) for own in choices.values()]
    first = merits.index(max(merits))
    return tuple(choices[widgets.choice("Run", list(choices), first, key="run", labels=labels)])


def _repeated(run: Run) -> bool:
    """Whether most tasks have several trials. If not, only one attempt is measured."""
    return bool(2 * (run.n > 1).sum() >= (run.n > 0).sum())


def _k(settings: Settings, usual: int) -> int:
    how = widgets.segments(
        "Attempts at each task",
        ["Type it", "From usage"],
        "Type it",
        key="k_from",
        help="For work that customers see, k is how often a user repeats the task in a month.",
    )
    if how == "Type it":
        k = max(settings.k, default=link.base().repeats or usual)
        controls.draw("k", replace(settings, k=(k,)), width="stretch", help=None)
        return k
    left, right = st.columns(2)
    with left:
        times = widgets.number("A user repeats it", 2, 0.1, MAX_K // 30, key="times")
    with right:
        periods: tuple[Period, ...] = get_args(Period)
        period = widgets.select("times a", periods, periods[1], key="per") or periods[1]
    k = monthly_repeats(times, period)
    st.caption(f"That is about {count(k, 'repeat')} a month, so k = {k:,}.")
    return k
