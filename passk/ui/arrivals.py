"""Take in what the browser uploads."""

import re
from pathlib import Path
from typing import Literal

import streamlit as st

from passk.ingest.discovery.folders import absolute
from passk.model.errors import PasskError
from passk.text.escape import markdown
from passk.text.words import listed
from passk.ui import data_sources, namesakes, session
from passk.ui.internals import free_uploaded_bytes
from passk.ui.recipes import sharing
from passk.ui.recipes.entries import with_tag
from passk.ui.uploads import Uploads, same_contents


def uploader_key(purpose: str) -> str:
    """A new key empties the uploader for the next files."""
    return f"{purpose} {st.session_state.get('uploads taken', 0)}"


def take_results() -> None:
    if not (batch := stored("results")):
        return
    recipes = [path for path in batch.entries() if path.suffix == ".toml" and path.is_file()]
    _take(batch.without(*(path.relative_to(batch.root).as_posix() for path in recipes)))
    for path in recipes:
        _use_recipes(path)


def take_toml() -> None:
    if batch := stored("recipes"):
        _use_recipes(batch.entries()[0])


def _use_recipes(path: Path) -> None:
    try:
        session.change(options=sharing.with_toml(session.source(), path), lost_files=False)
        st.toast(markdown(f"The recipes in {path.name} apply."))
    except PasskError as error:
        st.session_state.problem = str(error)


def _take(batch: Uploads) -> None:
    """An entry whose name is taken goes into a numbered folder, and its runs get a tag."""
    before = session.source()
    held = before.uploads or Uploads()
    options = data_sources.load(before).options if before.inputs else before.options
    given = [*map(absolute, before.paths), *map(Path, held.names)]
    paths = {path: held.root / path for path in given}
    numbers = re.findall(r"(?m)^upload-(\d{1,9})\b", "\n".join([*held.names, *batch.names]))
    number = 1 + max(map(int, numbers), default=1)
    added, older, same = dict[str, str](), dict[str, Path](), list[str]()
    for name, path in zip(batch.names, batch.entries(), strict=True):
        alike = [other for other in paths if other.name == path.name]
        if any(same_contents(paths[other], path) for other in alike):
            same.append(path.name)
            continue
        entry = path.name
        if alike:
            number += Path(f"upload-{number}", entry) in paths
            entry = f"upload-{number}/{entry}"
            options, older[entry] = with_tag(options, entry, f"upload {number}"), alike[-1]
        added[name], paths[Path(entry)] = entry, path
    if same:
        st.toast(markdown(f"Already loaded: {listed(same)}."))
    if not added:
        return
    session.show_runs_from(list(added.values()))
    st.toast(markdown(f"Added {listed(added.values())}."), icon=":material/upload:")
    after = session.change(uploads=held.adding(batch, added), options=options)
    options, loans = sharing.lent(before, after)
    for loan in loans:
        st.toast(markdown(loan))
    if loans:
        session.change(options=options)
    if older:
        namesakes.remember(older, after)


def take_task_info() -> None:
    if batch := stored("task information"):
        session.change(task_info=batch)


def stored(purpose: Literal["results", "recipes", "task information", "labels"]) -> Uploads | None:
    """Move an uploader's files from memory to disk."""
    given = st.session_state.get(uploader_key(purpose))
    if not given:
        return None
    files = given if isinstance(given, list) else [given]
    try:
        return Uploads.of((file.name, file) for file in files)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "its name cannot be used"
        st.session_state.problem = f"The upload of {files[0].name} was not stored: {reason}."
        return None
    finally:
        for file in files:
            file.close()
        st.session_state["uploads taken"] = st.session_state.get("uploads taken", 0) + 1
        free_uploaded_bytes()
