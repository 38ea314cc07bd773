"""The sidebar's button that writes the memo."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import passk
from passk.model.settings import Settings
from passk.render.memo.evidence import USES
from passk.results.selection import model_names
from passk.ui import controls, link, show
from passk.ui.view import View

_BEST, _NO_BASELINE = "The best of all models", "No baseline"
_PLACE = " in the memo"


def button(view: View) -> None:
    """`view.settings` name the run or comparison on screen."""
    if st.button("Write the memo", icon=":material/description:", width="stretch"):
        _dialog(view)


@st.dialog("Launch memo", width="medium", on_dismiss="rerun")
def _dialog(view: View) -> None:
    settings, use = link.latest(view.settings), link.ON_SCREEN["use"]
    field = partial(
        st.segmented_control,
        use.label,
        list(USES),
        required=True,
        format_func=USES.__getitem__,
        help=use.help,
    )
    controls.held(field, "use", settings.use, lambda new: link.put(use=new, metric=None))
    left, right = st.columns(2)
    if settings.change:
        show.aside(f"It compares the runs before and after the change at {settings.change}.")
    elif len(model_names(view.data.runs)) > 1:
        settings = _subject(settings, view, left, right)
    paired = settings.baseline or settings.change
    asked = [
        "target",
        *["margin"] * bool(paired),
        "trials",
        *["volume"] * (settings.use == "safety"),
    ]
    for name, place in zip(asked, (left, right) * 2, strict=False):
        with place:
            controls.draw(name, settings, place=_PLACE, width="stretch")
    if paired:
        controls.draw("shared_only", settings, place=_PLACE)

    with show.refusals():
        memo = passk.report(view.data, settings=settings)
        advised = memo.recommendation
        show.verdict(advised.action, advised.reason)
        show.say(advised.advice)
        show.say(*advised.slices)
        show.aside(*(note.message for note in memo.notes if note.code == "retries"))
        with st.container(horizontal=True):
            st.download_button(
                "Download HTML", lambda: memo.html, "memo.html", type="primary", on_click="ignore"
            )
            st.download_button("Download Markdown", memo.markdown, "memo.md", on_click="ignore")


def _subject(
    settings: Settings, view: View, left: DeltaGenerator, right: DeltaGenerator
) -> Settings:
    def pick(place: DeltaGenerator, label: str, names: list[str], chosen: str, none: str) -> str:
        choices = ["", *names]
        default = choices.index(chosen) if chosen in names else 0
        return place.selectbox(label, choices, default, lambda name: view.short(name) or none)

    names = model_names(view.data.runs)
    model = pick(left, "About", names, settings.candidate or settings.model or "", _BEST)
    others = [name for name in names if model and name != model]
    if baseline := pick(right, "Against", others, settings.baseline, _NO_BASELINE):
        return replace(settings, model=None, baseline=baseline, candidate=model)
    return replace(settings, model=model or None, baseline=None, candidate=None)
