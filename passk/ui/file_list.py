"""The sidebar's uploader, and its list of the loaded files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from passk.ingest import Dataset
from passk.model.errors import QuestionError
from passk.model.file_report import FileReport
from passk.model.install import APP_FOLDER
from passk.text.escape import markdown
from passk.text.message import plain
from passk.text.words import count
from passk.ui import arrivals, data_sources, launch, saved_runs, session, show
from passk.ui.data_sources import Source
from passk.ui.short_names import short_labels

_LISTED, _UNSCROLLED = 12, 4
_ICONS = {
    "failed": ":red[:material/error:]",
    "asked": ":orange[:material/help:]",
    "read": ":green[:material/check_circle:]",
    "skipped": ":gray[:material/block:]",
}


@dataclass(frozen=True)
class Entry:
    """A file, folder or archive that the visitor gave."""

    name: str
    state: str
    """A key of `_ICONS`."""
    summary: str
    remove: Callable[[], None]


def entries(source: Source, data: Dataset) -> list[Entry]:
    """The entries in the order that they were given, those with a problem first."""
    under: dict[str, list[FileReport]] = {}
    for file in data.files:
        parts = file.name.split("/")
        for depth in range(1, len(parts) + 1):
            under.setdefault("/".join(parts[:depth]), []).append(file)
    removals: dict[str, Callable[[], None]] = {}
    for path in source.paths:
        if saved_runs.is_saved_path(path, launch.current.history):
            continue
        full = path.absolute()
        endings = ("/".join(full.parts[-depth:]) for depth in range(len(full.parts), 0, -1))
        name = next((ending for ending in endings if ending in under), path.name)
        removals[name] = partial(session.close_path, path, name)
    for name in source.uploads.names if source.uploads else ():
        removals[name] = partial(session.remove_upload, name)
    found = [Entry(name, *_state(under.get(name, ())), undo) for name, undo in removals.items()]
    return sorted(found, key=lambda entry: entry.state not in ("failed", "asked"))


def _state(files: Sequence[FileReport]) -> tuple[str, str]:
    errors = [file.error for file in files if file.error]
    asked = all(isinstance(error, QuestionError) for error in errors)
    trials = sum(file.trials for file in files)
    read = count(trials, "trial")
    if errors and trials:
        return "asked" if asked else "failed", f"{read}; {count(len(errors), 'file')} not read"
    if errors:
        return ("asked", "Needs your answer") if asked else ("failed", "Could not be read")
    if trials:
        return "read", read
    reasons = [file.reason for file in files if file.reason]
    return "skipped", f"Skipped: {plain(reasons[0])}" if len(reasons) == 1 else "No trials"


def uploader(source: Source) -> None:
    st.file_uploader(
        "Drop your results here",
        accept_multiple_files="directory" if st.session_state.get("folder") else True,
        key=arrivals.uploader_key("results"),
        on_change=arrivals.take_results,
        help="A table of trials (CSV, Excel, JSON or Parquet), a harness's own output, or a zip of "
        "them. New files are added to those loaded. A passk.toml says how to read them.",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.checkbox("Folder", key="folder", help="Upload a whole folder.")
        if not source.inputs:
            show.download("Template", "template.csv", (APP_FOLDER / "data/template.csv").read_bytes)
        if source.paths:
            _action("Refresh", "refresh", partial(data_sources.refresh, source))
        if source.uploads and source.uploads.names:
            _action("Remove uploads", "delete", session.remove_uploads)


def listing(source: Source, data: Dataset) -> None:
    found = entries(source, data)
    labels = short_labels(tuple(entry.name for entry in found[:_LISTED]))
    with st.container(gap="xsmall", height=200 if len(found) > _UNSCROLLED else "content"):
        for entry in found[:_LISTED]:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap=None):
                name, summary = markdown(labels[entry.name]), markdown(entry.summary)
                st.markdown(
                    f"{_ICONS[entry.state]} {name}  \n:small[:gray[{summary}]]", width="stretch"
                )
                st.button(
                    ":material/close:",
                    key=f"remove {entry.name}",
                    help=f"Remove {markdown(entry.name)}",
                    type="tertiary",
                    on_click=entry.remove,
                )
        if len(found) > _LISTED:
            st.caption(f"The Data page has {len(found) - _LISTED:,} more.")


def _action(label: str, icon: str, on_click: Callable[[], None]) -> None:
    st.button(label, type="tertiary", icon=f":material/{icon}:", size="small", on_click=on_click)
