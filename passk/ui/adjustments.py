"""The sidebar's folded section: which tasks count and how much, and how far to trust the grader."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from passk.ingest import Dataset
from passk.model.declared import FRACTION
from passk.model.options import Share
from passk.model.settings import Settings
from passk.text.escape import markdown
from passk.text.words import exact_percent, listed
from passk.ui import arrivals, controls, link, session
from passk.ui.caching import remembered
from passk.ui.data_sources import Source

_MOST_FILTERS, _MOST_SHARES = 200, 12
"""A column is offered as a filter, or for typed shares, if it has at most this many values."""
_OTHER_FAMILIES = {"none": "No families", "stem": "The stems of the task ids"}
_OF_TASKS = ("where", "weight_column", "family_column", "share")


def tasks(source: Source, data: Dataset, settings: Settings) -> Dataset:
    """Draw the choice of tasks, and apply it. Raises PasskError if it does not fit the data."""
    options = replace(data.options, task_info=_task_info(source) or data.options.task_info)
    every = replace(options, where=(), weight_column=None, family_column=None, share=())
    columns, numeric = remembered(
        "task columns",
        (data, every),
        lambda: _columns(data if every == data.options else data.with_tasks(every)),
    )
    filters = [f"{c}={v}" for c, own in columns.items() if len(own) <= _MOST_FILTERS for v in own]
    controls.several("where", settings, filters, placeholder="All")
    controls.one_of(
        "family_column",
        settings,
        [*_OTHER_FAMILIES, *columns],
        lambda name: _OTHER_FAMILIES.get(name, name),
        placeholder=next(filter(None, (run.family_column for run in data.runs)), "None found"),
        help="Tasks that are variants of one another are not independent, so each family counts "
        "as one when the ranges are computed.",
    )
    tip = "A column that says how much each task is used."
    controls.one_of("weight_column", settings, numeric, placeholder="All count equally", help=tip)
    _shares({c: own for c, own in columns.items() if 1 < len(own) <= _MOST_SHARES}, settings.share)
    options = replace(options, **{name: getattr(settings, name) for name in _OF_TASKS})
    if options == data.options:
        return data
    return remembered("tasks", (data, options), lambda: data.with_tasks(options))


def _task_info(source: Source) -> str | None:
    if not source.task_info:
        st.file_uploader(
            "Task information",
            key=arrivals.uploader_key("task information"),
            on_change=arrivals.take_task_info,
            help="A table with a row per task: its id, and columns such as a topic or a weight.",
        )
        return None
    label = f"Remove {markdown(source.task_info.names[0])}"
    st.button(label, icon=":material/close:", type="tertiary", on_click=session.remove_task_info)
    return str(source.task_info.entries()[0])


def _columns(data: Dataset) -> tuple[dict[str, list[str]], list[str]]:
    """Each per-task column's distinct values, and the names of those that hold numbers."""
    found: dict[str, set[str]] = {}
    for run in data.runs:
        for name, values in run.task_columns.items():
            found.setdefault(name, set()).update(filter(None, values.tolist()))
    columns = {name: sorted(values) for name, values in found.items() if values}
    numeric = [
        name
        for name, values in columns.items()
        if pd.to_numeric(pd.Series(values), errors="coerce").notna().any()
    ]
    return columns, numeric


def _shares(columns: dict[str, list[str]], shares: tuple[Share, ...]) -> None:
    def choose(column: str | None) -> None:
        st.session_state["shares by"] = column
        link.put(share=())

    def type_in(value: str, fraction: float | None) -> None:
        st.session_state["shares by"] = column
        given = typed | {value: fraction}
        link.put(share=tuple(Share(column, v, f) for v, f in given.items() if f is not None))

    column = shares[0].column if shares else st.session_state.get("shares by") or ""
    offered = list(dict.fromkeys([*columns, *(one.column for one in shares)]))
    field = partial(
        st.selectbox,
        link.ON_SCREEN["share"].label,
        offered,
        None,
        placeholder="No shares",
        help="Such as 60% for refunds. The slices that you leave empty divide the rest.",
    )
    controls.held(field, "share", column if column in offered else None, choose)
    typed = {one.value: one.fraction for one in shares}
    for value in dict.fromkeys([*columns.get(column, ()), *typed]):
        controls.number(
            markdown(f"{value}, %"),
            typed.get(value),
            FRACTION,
            partial(type_in, value),
            key=f"share of {value}",
            placeholder="Part of the rest",
            width="stretch",
        )


def grading(settings: Settings) -> None:
    controls.draw("at_least", settings, placeholder="All, or any one", width="stretch")
    controls.draw("false_pass", settings, width="stretch")
    controls.draw("false_fail", settings, width="stretch")
    controls.draw("pool_labels", settings)


def in_words(settings: Settings) -> Iterator[str]:
    """A few words on each of these settings that is in force."""
    if settings.where:
        yield listed(map(str, settings.where))
    if settings.weight_column:
        yield f"weighted by {settings.weight_column}"
    if settings.share:
        yield (
            listed(f"{one.value} {exact_percent(one.fraction)}" for one in settings.share)
            + " of use"
        )
    if settings.family_column not in (None, "none"):
        yield f"families by {settings.family_column}"
    if settings.pool_labels:
        yield "labels pooled"
    if settings.false_pass or settings.false_fail:
        rates = map(exact_percent, (settings.false_pass, settings.false_fail))
        yield "corrected for {} false passes, {} false fails".format(*rates)
