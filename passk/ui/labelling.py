"""Shows the trials to label one by one, and keeps a visitor's answers while they are away."""

import io
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from secrets import token_urlsafe
from typing import Any

import streamlit as st

import passk
from passk.api.labelling import given_labels
from passk.ingest import Dataset
from passk.model.errors import PasskError
from passk.results.to_label import ToLabel, TrialKey
from passk.text.escape import markdown
from passk.text.masking import cut
from passk.text.spreadsheet import for_spreadsheet
from passk.text.words import count
from passk.ui import arrivals, session, show, transcript_panel
from passk.ui.caching import remembered
from passk.ui.uploads import Uploads
from passk.ui.view import View

_FILE = "labels.csv"
_APPLY = "Correct every page by your labels so far."
_NOT_THE_EXAMPLE = "Labels apply to your own results. Drop them in the sidebar."
_ROUNDS, _TOKEN = "label rounds", "answers"
_CHOICES = (
    ("Pass", True, "check", "P"),
    ("Fail", False, "close", "F"),
    ("Skip", None, "redo", "S"),
)
Answers = dict[TrialKey, bool | None]
"""None stands for a trial that was skipped, or whose answer was taken back."""


@dataclass
class _Round:
    sheet: ToLabel
    keys: list[TrialKey]
    answers: Answers
    """All those for its model, of earlier rounds too."""
    done: int = 0

    def answer(self, value: bool | None) -> None:
        self.answers[self.keys[self.done]] = value
        self.done += 1

    def back(self) -> None:
        self.done -= 1
        self.answers[self.keys[self.done]] = None


def desk(view: View) -> None:
    """Draw the buttons, the progress, and the next trial."""
    turn = _round(view)
    given = remembered("given labels", view.data, lambda: given_labels(view.data))
    models = {run.model for run in view.data.load.runs}
    answers = {k: v for model in models for k, v in _answers(view.data, model).items()}
    labels = {key: value for key, value in (given | answers).items() if value is not None}
    sheet, total = replace(turn.sheet, labels=labels), len(turn.keys)
    fresh = sum(given.get(key) != value for key, value in answers.items())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        # A key for each trial drops a second press that comes before the next trial is drawn.
        for word, value, icon, shortcut in _CHOICES:
            st.button(
                word,
                f"{word} {turn.done}",
                on_click=turn.answer,
                args=(value,),
                icon=f":material/{icon}:",
                shortcut=shortcut,
                disabled=turn.done == total,
            )
        st.button(
            "Back", f"Back {turn.done}", None, turn.back, shortcut="B", disabled=not turn.done
        )
        st.space("stretch")
        st.button(
            f"Apply {count(fresh, 'label')}" if fresh else "Apply",
            key="apply labels",
            help=_NOT_THE_EXAMPLE if view.simulated else _APPLY,
            on_click=_apply,
            args=(sheet,),
            type="primary",
            disabled=not fresh or view.simulated,
        )
        show.download("Download", _FILE, sheet.to_csv)
    own = sum(key.model == view.run.model for key in labels)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(width="content"):
            show.answer(f"{turn.done:,} of {total:,} read. This model has {count(own, 'label')}.")
        st.progress(turn.done / total if total else 1.0)
    if turn.done < total:
        key = turn.keys[turn.done]
        _trial(key, sheet)
    elif total:
        show.say("That was the last of these trials.")
        tip = "This applies your labels first."
        st.button("Choose more", help=tip, on_click=_more, args=(sheet,), disabled=view.simulated)
    else:
        show.say(sheet.answer)


def uploader(view: View) -> None:
    st.file_uploader(
        "Labels from a file",
        key=arrivals.uploader_key("labels"),
        on_change=_take_upload,
        help="A table with the columns model, task_id, trial and label, such as an earlier"
        " download. It takes the place of the file in use.",
        disabled=view.simulated,
    )
    if view.data.options.labels and (file := view.source.labels):
        label = f"Remove {markdown(file.names[0])}"
        st.button(label, icon=":material/close:", type="tertiary", on_click=session.remove_labels)


def _trial(key: TrialKey, sheet: ToLabel) -> None:
    detail, name = sheet.trials[key], f"label-{list(sheet.trials).index(key)}"
    title = f"Task {cut(key.task_id, 200)} #{key.trial}"
    left, right = st.columns([2, 3])
    height: Any = transcript_panel.PANE_HEIGHT if detail.expected else "content"
    with left.container(height=height, border=True, key=f"{name}-task"):
        st.markdown(f"**{markdown(title)}**")
        show.aside(f"In the results: {cut(key.in_results, 200)}")
        transcript_panel.task(detail, key=name)
    with right.container(height=transcript_panel.PANE_HEIGHT, key=f"{name}-work", gap="xsmall"):
        transcript_panel.conversation(detail, key=name)


def _origin(data: Dataset, model: str) -> Hashable:
    """What a model's trials were read from. Other results may come under the same name."""
    files = {file for run in data.load.runs if run.model == model for file in run.files}
    stamps = data.load.stamps.items()
    return model, frozenset((file.name, stamp) for file, stamp in stamps if file.name in files)


def _answers(data: Dataset, model: str) -> Answers:
    return _all_answers().setdefault(_origin(data, model), {})


def _all_answers() -> dict[Hashable, Answers]:
    """The server keeps them under a token in the URL, so that a reload loses none."""
    token = st.session_state.setdefault(_TOKEN, st.query_params.get(_TOKEN) or token_urlsafe(16))
    st.query_params[_TOKEN] = token
    return _kept(token)


@st.cache_resource(max_entries=2000, show_spinner=False)
def _kept(token: str) -> dict[Hashable, Answers]:
    return {}


def _round(view: View) -> _Round:
    """A round lasts while the run has the same tasks and grades, so applying labels keeps it."""
    run, rounds = view.run, st.session_state.setdefault(_ROUNDS, {})
    tasks = run.benchmark, view.settings.where, hash(run.passes.tobytes())
    if (key := (_origin(view.data, run.model), tasks)) not in rounds:
        own = [one for one in view.data.runs if one.benchmark in run.task_benchmarks]
        with st.spinner("Choosing the trials"):
            sheet = passk.label(
                replace(view.data, runs=tuple(own)), settings=view.settings, model=run.model
            )
        answers = _answers(view.data, run.model)
        rounds[key] = _Round(sheet, [k for k in sheet.trials if answers.get(k) is None], answers)
    found: _Round = rounds[key]
    return found


def _apply(sheet: ToLabel) -> None:
    """Read the very file that is downloaded, so that the memo's command and hashes hold."""
    if not sheet.labels:
        session.change(options=session.source().options.updated(labels=None), labels=None)
        return
    with _reported():
        content = for_spreadsheet(sheet.to_csv()).encode()
        session.use_labels(Uploads.of([(_FILE, io.BytesIO(content))]))


def _more(sheet: ToLabel) -> None:
    _apply(sheet)
    st.session_state.pop(_ROUNDS, None)


def _take_upload() -> None:
    if not (file := arrivals.stored("labels")):
        return
    with _reported():
        session.use_labels(file)
        st.session_state.pop(_ROUNDS, None)
        for answers in _all_answers().values():
            for skipped in [key for key, value in answers.items() if value is None]:
                del answers[skipped]


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except PasskError as error:
        st.session_state.problem = str(error)
    except OSError as error:
        st.session_state.problem = f"The labels were not stored: {error.strerror}."
