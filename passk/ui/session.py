"""Which source this visitor has open. It lives in the URL, so a reload keeps it.

A token stands for uploads and options, and ends with the server. Saved runs and the rule for errors
outlast it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from passk.model.errors import PasskError
from passk.model.options import FileRecipe
from passk.ui import data_sources, saved_links, widgets
from passk.ui.data_sources import Source
from passk.ui.recipes.entries import without_files
from passk.ui.uploads import Uploads

_TOKEN, _SAVED, _ERRORS = "data", "saved", "errors"


def open_source() -> Source:
    """Bind the source to the URL, once in each run of the script, and return it."""
    for key in (_TOKEN, _SAVED, _ERRORS):
        if f"next {key}" in st.session_state:
            st.session_state[key] = st.session_state.pop(f"next {key}")
        widgets.hidden(key)
    keys = saved_keys()
    if _get(_TOKEN) and not data_sources.find(_get(_TOKEN)):
        st.error(
            "This link's uploads and reading options have expired. It shows only its saved runs."
            if keys
            else "This link's upload was removed or has expired. Upload it again."
        )
    if set(keys) - saved_links.paths(keys).keys():
        st.error("A saved run in this link is no longer there. The Data page lists those that are.")
    return source()


def source() -> Source:
    """What the token names, and the saved runs. With neither, it is the command line's."""
    usual = data_sources.NOTHING if saved_keys() else data_sources.launched()
    rest = data_sources.find(_get(_TOKEN)) or usual
    if _get(_ERRORS) == "exclude" != rest.options.errors:
        rest = replace(rest, options=replace(rest.options, errors="exclude"))
    added = [path for path in saved_paths() if path not in rest.paths]
    return replace(rest, paths=(*rest.paths, *added)) if added else rest


def change(**fields: Any) -> Source:
    """Open a changed source under a new token. The URL gets it in the next run of the script."""
    new, saved = source().changed(**fields), set(saved_paths())
    rest = tuple(path for path in new.paths if path not in saved)
    _set(_TOKEN, data_sources.register(replace(new, paths=rest)))
    set_error_rule(new.options.errors)
    return source()


def set_error_rule(rule: str) -> None:
    _set(_ERRORS, rule if rule == "exclude" else "")


def saved_keys() -> list[str]:
    return [key for key in _get(_SAVED).split("-") if key]


def saved_paths() -> list[Path]:
    found = saved_links.paths(saved_keys()).values()
    return list(dict.fromkeys(path for paths in found for path in paths))


def show_saved(keys: Sequence[str], *, alone: bool = False) -> None:
    """Make these the open saved runs, `alone` or beside the other files that are open."""
    if alone:
        _set(_TOKEN, "")
    elif source().uploads or set(source().paths) - set(saved_paths()) or _get(_TOKEN):
        change(lost_files=True)
    _set(_SAVED, "-".join(dict.fromkeys(keys)))


def _get(key: str) -> str:
    return str(st.session_state.get(f"next {key}", st.session_state.get(key, "")))


def _set(key: str, value: str) -> None:
    st.session_state[f"next {key}"] = value


def set_options(**changes: Any) -> Source:
    in_force = data_sources.load(source()).options
    return change(options=in_force.updated(**changes), lost_files=False)


def use_labels(file: Uploads) -> None:
    """Read the results with this file of labels. Raises PasskError, and keeps all, if it is bad."""
    before = data_sources.load(source())
    fields: dict[str, Any] = {
        "options": before.options.updated(labels=str(file.entries()[0])),
        "labels": file,
        "lost_files": False,
    }
    failures = set(map(str, data_sources.load(source().changed(**fields)).failures))
    if new := failures - set(map(str, before.failures)):
        raise PasskError(min(new))
    change(**fields)


def remove_labels() -> None:
    _revise(lambda one: replace(one, labels=None, options=replace(one.options, labels=None)))


def set_recipes(files: tuple[FileRecipe, ...]) -> None:
    change(options=replace(source().options, files=files), lost_files=True)


def show_runs_from(entries: Sequence[str]) -> None:
    """Have the sidebar select a run from these entries, and Compare choose its pair anew."""
    st.session_state.arrived = tuple(entries)
    for side in ("baseline", "candidate"):
        widgets.prefer(side, None)


def close_path(path: Path, name: str) -> None:
    """Stop showing a path from the command line. The file and other links stay as they are."""
    current = source()
    rest = tuple(other for other in current.paths if other != path)
    change(paths=rest, options=without_files(current.options, [name]), lost_files=True)


def remove_upload(name: str) -> None:
    """Delete one uploaded file or folder from this link, and from those before and after it."""

    @cache
    def without(uploads: Uploads) -> Uploads:
        return uploads.without(name)

    def changed(one: Source) -> Source | None:
        if not (one.uploads and (one.uploads.root / name).exists()):
            return one
        options = without_files(one.options, [name])
        left = one.changed(uploads=without(one.uploads), options=options, lost_files=True)
        return left if left.inputs else None

    _revise(changed)


def remove_task_info() -> None:
    _revise(lambda one: replace(one, task_info=None))


def remove_uploads() -> None:
    """Delete every upload of this link, and of those before and after it."""
    _revise(lambda _: None)


def _revise(changed: Callable[[Source], Source | None]) -> None:
    data_sources.revise(source().lineage, changed)
    if not data_sources.find(_get(_TOKEN)):
        _set(_TOKEN, "")
        set_error_rule("")
