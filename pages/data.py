"""What was read, how, and what was left out?"""

from dataclasses import replace

import streamlit as st

from passk.api.reading import error_rules, load_summary
from passk.api.selecting import with_runs
from passk.model.file_report import FileReport
from passk.model.notes import briefly
from passk.results.count_table import count_records
from passk.text.blocks import Table, to_csv
from passk.text.message import plain
from passk.ui import file_list, link, reading_options, saved_runs, show, table_views, widgets
from passk.ui.recipes import panel
from passk.ui.view import current


def with_plain_reason(file: FileReport) -> FileReport:
    return replace(file, reason=plain(file.reason))


view = current()
data = view.own or view.data
result = load_summary(view.data if data.runs else data)

show.header("Data", *(view.data.runs if data.runs else ()))
first = st.container()
show.answer(result.answer)
if brief := briefly(data.notes):
    st.markdown("\n".join(f"- {show.message(said)}" for said in brief))
explained = replace(result, files=tuple(map(with_plain_reason, result.files)))
table_views.plain(explained.file_table(grouped=True), name="files", csv=result.to_csv)
if data.runs:
    table_views.plain(result.run_table(), name="runs")

with first if view.simulated else st.container():
    saved_runs.listing(view, link.restore)

if view.own:
    if (editor := show.details("Change how some files are read", key="recipe")).open:
        with editor:
            panel.editor(view.source, data)
    with st.expander("Change how all files are read", expanded=not data.runs):
        reading_options.for_all_files(data)
    with st.expander("Rename, pool or split runs"):
        reading_options.naming(data)
    if removals := {entry.name: entry.remove for entry in file_list.entries(view.source, data)}:
        with st.expander("Remove a file"), widgets.row():
            st.button("Remove", on_click=removals[st.selectbox("File or folder", removals)])
    with st.expander("Download or upload recipes"):
        panel.exchange(data)

if len(brief) < len(data.notes) and (notes := show.details("Every note", key="notes")).open:
    with notes:
        table_views.plain(
            Table(["Note"], [[plain(note.message)] for note in data.notes]), name="notes"
        )
if data.runs and (errored := {run.label: run for run in view.data.runs if run.errors.any()}):
    errors = show.details("Do the trials with no grade matter?", key="no_grade")
    if errors.open:
        with errors, show.refusals():
            label = st.selectbox("Run with errors", errored, disabled=len(errored) == 1)
            rules = error_rules(with_runs(view.data, errored[label]), settings=view.settings)
            show.say(rules.answer)
            table_views.plain(rules.table(), name="error-rules", csv=rules.to_csv)
if data.runs:
    show.download("Counts per task", "counts.csv", lambda: to_csv(count_records(view.data.runs)))
