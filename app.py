"""The dashboard's entry point: navigation and the shared sidebar."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from passk.ui import sidebar
from passk.ui.guard import LocalOnly
from passk.ui.housekeeping import lifespan

PAGES = ("Overview", "Compare", "Tasks", "Heterogeneity", "Users", "Plan", "Calculator", "Data")


def main() -> None:
    st.set_page_config(layout="wide")
    folder = Path(__file__).parent / "pages"
    pages = [st.Page(folder / f"{title.lower()}.py", title=title) for title in PAGES]
    page = st.navigation(pages, position="top")
    sidebar.show(page.title)
    page.run()


app = st.App(main, middleware=[Middleware(LocalOnly)], lifespan=lifespan)
