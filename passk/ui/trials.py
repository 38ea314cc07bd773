"""One task's trials, fetched when they are asked for: of one model, or of two side by side."""

import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from passk.api.failures import task_trials
from passk.ingest import Dataset
from passk.model.settings import Settings
from passk.model.trial import Trial, TrialDetail
from passk.results.failures.task_trials import TaskTrials, cause_of, check_grid
from passk.results.failures.transcripts import Side, align
from passk.stats.call_differences import Difference
from passk.text.blocks import Record
from passk.text.escape import markdown
from passk.text.masking import cut
from passk.text.words import count
from passk.ui import show, table_views, transcript_panel, widgets
from passk.ui.view import View, current

_READ_AT_FIRST = 10
"""How many trials are read in full for the grid of checks."""
_CHECKS_SHOWN, _TITLE_LENGTH = 12, 32
_SIDES, _COMPARED = ("left", "right"), ("baseline_trial", "candidate_trial")
_MARKS = {
    True: ":green[:material/check:] pass",
    False: ":red-badge[:material/close: fail]",
    None: "",
}
_MARKS_OF_A_PASS = _MARKS | {False: ":gray[:material/close: not met]"}


@dataclass(frozen=True)
class _Pane:
    """One side of the view: a model's trials, and the one to show unless the user picks another."""

    key: str
    title: str
    result: TaskTrials
    default: int | None
    """None stands for the expected calls."""


def task_page(
    view: View, task: str, back: Callable[[], None], matters: Collection[Difference] = ()
) -> None:
    """Draw an opened task as the whole page. `matters` holds the run's behaviours."""

    def leave() -> None:
        st.session_state.update(dict.fromkeys(_SIDES))
        back()

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        heading = st.container()
        st.button("Back", icon=":material/arrow_back:", on_click=leave)
    with show.refusals():
        title = markdown(f"Task {cut(task, _TITLE_LENGTH)}" + "..." * (len(task) > _TITLE_LENGTH))
        try:
            (result,) = _fetch(view.selected, task, None, view.run.model)
            title += f" :gray-badge[{result.c:,} of {result.n:,} passed]"
        finally:
            with heading:
                show.header(title, view.run)
        if len(task) > _TITLE_LENGTH:
            show.aside(cut(task, 400))
        if result.trials:
            picked = st.session_state.get("right")
            left, right = result.pair(picked if picked in range(len(result.trials)) else None)
            panes = [
                _Pane("left", "Left trial", result, left),
                _Pane("right", "Right trial", result, right),
            ]
            alone = left is None and not result.expected
            _side_by_side(view.selected, panes[1:] if alone else panes, matters)
        _prompt(result.prompt)
        show.subheading("All trials")
        show.say(result.answer)
        show.aside(result.missing)
        if result.trials:
            name = f"trials-{result.task_id[:40]}"
            table_views.sortable(_rows(result), name=name, csv=result.to_csv)
            _checks({"": result})


def baseline_beside_candidate(baseline: str, candidate: str, benchmark: str, task_id: str) -> None:
    """Draw two models' trials of one task, with a pass of the better beside a failure."""
    data = current().data
    with show.refusals():
        before, after = _fetch(data, task_id, benchmark, baseline, candidate)
        sides = {"Baseline": before, "Candidate": after}
        better = after if after.c * before.n > before.c * after.n else before
        panes = [
            _Pane(key, f"{title}'s trial", result, result.first(passed=result is better) or 0)
            for key, (title, result) in zip(_COMPARED, sides.items(), strict=True)
            if result.trials
        ]
        if panes:
            _side_by_side(data, panes)
        _prompt(before.prompt or after.prompt)
        for column, (title, result) in zip(st.columns(2), sides.items(), strict=True):
            with column:
                show.say(f"{title}: {result.answer}")
                show.aside(result.missing)
                if result.trials:
                    table_views.sortable(
                        _rows(result), name=f"{title.lower()}-trials", csv=result.to_csv
                    )
        _checks({title[0]: result for title, result in sides.items()})


def _fetch(data: Dataset, task: str, benchmark: str | None, *models: str) -> list[TaskTrials]:
    """Read the models' trials once, and keep them in the session until another task is opened."""
    state = st.session_state
    runs = [weakref.ref(run) for run in data.runs if run.model in models]
    wanted = task, benchmark, models, runs
    kept, results = state.get("open task", (None, []))
    if kept != wanted:
        with st.spinner("Reading the trials"):
            limit = _READ_AT_FIRST // len(models)
            results = [
                task_trials(
                    data, Settings(task=task, model=model, benchmark=benchmark, limit=limit)
                )
                for model in models
            ]
        if kept and kept[:3] != wanted[:3]:
            state.update(dict.fromkeys(_COMPARED))
        state["open task"], state["picked trials"] = (wanted, results), {}
    return list(results)


def _detail(data: Dataset, result: TaskTrials, position: int, side: str) -> TrialDetail:
    if position in result.details:
        return result.details[position]
    ref, picked = result.trials[position].ref, st.session_state["picked trials"]
    if picked.get(side, (None,))[0] != ref:
        picked[side] = ref, data.detail(ref)
    detail: TrialDetail = picked[side][1]
    return detail


def _prompt(prompt: str) -> None:
    if prompt:
        with st.expander("What the task asked"):
            transcript_panel.text(prompt, name="task")


def _rows(result: TaskTrials) -> list[Record]:
    """A row for each trial, without the columns that no trial fills."""
    rows: list[Record] = [
        {
            "#": position,
            "Outcome": trial.outcome,
            "Cause": cause_of(trial) or "",
            "Cost": trial.cost,
            "Seconds": trial.duration,
            "Started": trial.time and trial.time[:19].replace("T", " "),
        }
        for position, trial in enumerate(result.trials, 1)
    ]
    filled = {name for row in rows for name, value in row.items() if value not in (None, "")}
    return [{name: value for name, value in row.items() if name in filled} for row in rows]


def _checks(results: dict[str, TaskTrials]) -> None:
    """Draw the checks across trials. A column is headed by its result's key and trial number."""
    columns = {
        f"{prefix or '#'}{position + 1}": result.details[position]
        for prefix, result in results.items()
        for position in sorted(result.details)
    }
    rows = check_grid(list(columns.values()))
    if not rows:
        return
    marks = [
        _MARKS_OF_A_PASS if result.trials[position].outcome == "pass" else _MARKS
        for result in results.values()
        for position in sorted(result.details)
    ]
    cells = [
        [
            (":orange-badge[flips] " if row.flips else "") + markdown(row.name[:200]),
            *(mark[passed] for mark, passed in zip(marks, row.passed, strict=True)),
        ]
        for row in rows[:_CHECKS_SHOWN]
    ]
    tip = "A check flips if it passes on some of these trials and fails on others."
    if "B" in results:
        tip += " B is the baseline, and C the candidate."
    show.subheading("Checks", help=tip)
    frame = pd.DataFrame(cells, columns=["Check", *map(markdown, columns)])
    st.table(frame, border="horizontal", hide_index=True, alt="Checks across trials")
    trials = sum(len(result.trials) for result in results.values())
    if len(columns) < trials:
        show.aside(f"These are {len(columns)} of {trials:,} trials, picked to cover each outcome.")
    if rest := rows[_CHECKS_SHOWN:]:
        section = show.details(f"{count(len(rest), 'more check')}", key="more_checks")
        if section.open:
            words = {True: "pass", False: "fail", None: None}
            records: list[Record] = [
                {"Check": row.name, **dict(zip(columns, map(words.get, row.passed), strict=True))}
                for row in rest
            ]
            with section:
                table_views.sortable(records, name="more-checks")


def _side_by_side(
    data: Dataset, panes: Sequence[_Pane], matters: Collection[Difference] = ()
) -> None:
    summary, keys = st.container(), [pane.key for pane in panes]
    results = {id(pane.result): pane.result for pane in panes}.values()
    passes = [calls for result in results for calls in result.passes]
    sides, key = [], f"task-{panes[0].result.task_id[:40]}"
    read: list[tuple[Trial | None, TrialDetail]] = []
    for column, name, pane in zip(st.columns(len(panes)), keys, panes, strict=True):
        with column:
            position = _pick(pane)
            key += f"-{position}"
            if position is None:
                sides.append(pane.result.expected or Side("", ()))
                read.append((None, TrialDetail()))
                continue
            trial, detail = pane.result.trials[position], _detail(data, pane.result, position, name)
            sides.append(pane.result.side(position, detail))
            read.append((trial, detail))
            if trial.outcome == "pass" and detail.steps and position not in pane.result.details:
                passes.append(detail.calls)
    transcripts = [detail.steps for _, detail in read]
    unrecorded = any(trial and not detail.steps for trial, detail in read)
    if any(side.calls for side in sides):
        if len(sides) == 1:
            sides, transcripts = [*sides, Side("", ())], [*transcripts, ()]
        judged = not unrecorded
        found = align(sides[0], sides[1], passes * judged, matters if judged else ())
        if judged and len(panes) > 1:
            with summary:
                show.answer(found.sentence)
        transcript_panel.aligned(found, transcripts, key=key)
    else:
        transcript_panel.messages(transcripts, key=key)
    for column, name, (graded, detail) in zip(st.columns(len(panes)), keys, read, strict=True):
        if graded:
            with column:
                if any(transcripts) and not detail.steps:
                    show.aside("The input records no transcript for this trial.")
                transcript_panel.grading(graded, detail, name=name)


def _pick(pane: _Pane) -> int | None:
    trials = pane.result.trials

    def label(position: int | None) -> str:
        return (
            "Expected calls" if position is None else f"#{position + 1} {trials[position].outcome}"
        )

    with widgets.row():
        options, default = range(len(trials)), label(pane.default)
        picked = widgets.select(
            pane.title, options, key=pane.key, text=label, placeholder=default, width=150
        )
        position = pane.default if picked is None else picked
        if position is not None:
            trial = trials[position]
            word = {"pass": "Passed", "fail": "Failed", "error": "No grade"}[trial.outcome]
            colour = {"pass": "green", "fail": "red", "error": "gray"}[trial.outcome]
            st.markdown(f":{colour}-badge[{word}] {markdown(cause_of(trial) or '')}")
    return position
