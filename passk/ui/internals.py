"""The two uses of parts of Streamlit that are not public."""

import logging

import streamlit as st


def free_uploaded_bytes() -> None:
    """Free the memory of this session's uploads, which Streamlit holds until the session ends.

    If its internals have moved, the bytes only stay until then.
    """
    try:
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_session_files(context.session_id)
    except (ImportError, AttributeError, TypeError) as error:
        logging.getLogger(__name__).warning("Uploads stay in memory until a tab closes: %s", error)


_PATHS = """<script>
if (!window.passkKeepsPaths) {
    window.passkKeepsPaths = true;
    const own = Object.getOwnPropertyDescriptor(File.prototype, "webkitRelativePath").get;
    Object.defineProperty(File.prototype, "webkitRelativePath", {
        get() { return own.call(this) || (this.path ?? "").replace(/^\\.?\\//, "") },
    });
}
</script>"""


def keep_dropped_paths() -> None:
    """Have the uploader name a dropped folder's files by their paths, as it does a chosen one's.

    It knows each path, but sends only the name, so two files called result.json would be rivals.
    """
    with st.container(key="hidden-paths"):
        st.html(_PATHS, unsafe_allow_javascript=True)
