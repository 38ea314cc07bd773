"""The pages, and links between them that keep the sidebar's choices in the URL."""

from collections.abc import Callable

import streamlit as st

from passk.model.install import APP_FOLDER

_ORDER = "Overview Compare Tasks Trend Users Plan Heterogeneity Labels Calculator Data"
_FILES = {title: APP_FOLDER / "pages" / f"{title.lower()}.py" for title in _ORDER.split()}
PAGES = tuple(title for title, file in _FILES.items() if file.exists())


def page(title: str) -> st.Page:
    return st.Page(_FILES[title], title=title, default=title == PAGES[0])


def link(title: str, label: str, **params: str) -> None:
    """A link to a page. `label` is Markdown, and `params` set that page's controls by key."""
    st.page_link(
        page(title),
        label=label,
        icon=":material/arrow_forward:",
        icon_position="right",
        query_params=params,
    )


def opener(title: str, key: str, **params: str) -> Callable[[str], None]:
    """An `on_click` that opens a page with the clicked value in its control `key`."""
    return lambda value: st.switch_page(page(title), query_params={**params, key: value})
