"""The dashboard's entry point: navigation and the shared sidebar."""

import streamlit as st
from starlette.middleware import Middleware

from passk.model.install import APP_FOLDER
from passk.ui import navigation, show, sidebar
from passk.ui.guard import LocalOnly
from passk.ui.housekeeping import lifespan
from passk.ui.internals import keep_dropped_paths

_LOGO, _ICON = (str(APP_FOLDER / "data" / name) for name in ("logo.svg", "icon.svg"))
_HIDE = "<style>:has(> [class*=st-key-hidden-]) { display: none }</style>"
"""Hides the inputs that only keep a value in the URL."""


def main() -> None:
    page = st.navigation([navigation.page(title) for title in navigation.PAGES], position="top")
    st.set_page_config(f"{page.title} · passk", _ICON, layout="wide")
    st.logo(_LOGO, size="large", icon_image=_ICON)
    st.html(_HIDE)
    keep_dropped_paths()
    view = sidebar.show(page.title)
    if (wanted := st.session_state.pop("next_page", page.title)) != page.title:
        st.switch_page(navigation.page(wanted))
    if view or page.title in ("Calculator", "Data"):
        with show.refusals():
            page.run()
    if view:
        sidebar.take_away(view)


app = st.App(main, middleware=[Middleware(LocalOnly)], lifespan=lifespan)
