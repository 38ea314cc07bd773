"""Which source this visitor has open. Its token lives in the URL, so a reload keeps it."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from passk.ui import sources
from passk.ui.sources import Source
from passk.ui.uploads import Uploads

_TOKEN = "data"


def source() -> Source:
    """The source that the URL names, or else this session's, or else the command line's."""
    token = st.query_params.get(_TOKEN) or st.session_state.get(_TOKEN)
    found = sources.find(token) if token else None
    if token and not found:
        st.session_state.problem = "That link's upload was removed or has expired. Upload it again."
    _open(token if found else None)
    return found or sources.launched()


def uploader_key() -> str:
    return f"upload{st.session_state.get('uploads_taken', 0)}"


def take_uploads() -> None:
    """Move uploads from memory to disk, and empty the uploader for the next ones."""
    files = st.session_state.get(uploader_key())
    if not files:
        return
    try:
        _change(uploads=(source().uploads or Uploads()).adding((f.name, f) for f in files))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "its name cannot be used"
        st.session_state.problem = f"The upload of {files[0].name} was not stored: {reason}."
    for file in files:  # The widget's state would hold the bytes until the session ends.
        file.close()
    st.session_state.uploads_taken = st.session_state.get("uploads_taken", 0) + 1
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def set_options(**changes: Any) -> None:
    _change(options=replace(source().options, **changes))


def remove_upload(entry: str | None = None) -> None:
    """Delete one uploaded file or folder, or with None all of them."""
    current = source()
    rest = current.uploads.without(entry) if current.uploads and entry else None
    sources.delete(st.session_state.get(_TOKEN) or "")
    keep = rest is not None and rest.entries()
    left = replace(current, uploads=rest)
    if keep and not sources.load(left).runs:  # The options were for the file that went.
        left = replace(left, options=sources.launched().options)
    _open(sources.register(left, after=None) if keep else None)


def _change(**changes: Any) -> None:
    changed = replace(source(), **changes)
    _open(sources.register(changed, after=st.session_state.get(_TOKEN)))


def _open(token: str | None) -> None:
    st.session_state[_TOKEN] = token
    if token is None and _TOKEN in st.query_params:
        del st.query_params[_TOKEN]
    elif token and st.query_params.get(_TOKEN) != token:
        st.query_params[_TOKEN] = token
