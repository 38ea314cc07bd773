"""The text, cards and charts that pages are made of. Plain text is escaped here."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
import streamlit as st

from passk.model.errors import PasskError
from passk.model.notes import Note, briefly
from passk.model.run import Run
from passk.render.charts import export
from passk.render.charts.clicks import clickable
from passk.render.charts.style import Chart
from passk.results.estimate import Estimate
from passk.results.selection import model_names, notes_for
from passk.stats.counts import Basis
from passk.text.escape import markdown, printable
from passk.text.message import plain
from passk.text.spreadsheet import for_spreadsheet
from passk.text.words import count, count_range, joined
from passk.ui import navigation
from passk.ui.short_names import run_labels
from passk.ui.view import current

Tone = Literal["good", "bad", "unsure", "neutral"]
_BADGES: dict[Tone, tuple[str, str]] = {
    "good": ("green", "check_circle"),
    "bad": ("red", "cancel"),
    "unsure": ("orange", "help"),
    "neutral": ("gray", "drag_handle"),
}
_TONES: dict[str, Tone] = {
    **dict.fromkeys(("met", "better", "pass", "passed", "ship"), "good"),
    **dict.fromkeys(("missed", "worse", "fail", "failed", "do not ship"), "bad"),
}
_NOTES_SHOWN = 2
_SIMULATED = "Made-up results. Drop your own in the sidebar."


def header(title: str, *runs: Run) -> None:
    """The page's title, the runs that it is about, and their notes, folded."""
    view = current()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.space("stretch")
        if runs and view.simulated:
            st.badge("Simulated example", color="orange", help=_SIMULATED)
        if runs:
            names = markdown("; ".join(run.label for run in runs[:8]))
            st.caption(markdown(_about(runs)), help=names, width="content")
        if runs and (found := briefly(notes_for(view.data.notes, *runs))):
            with st.popover(count(len(found), "note"), icon=":material/info:", size="small"):
                st.markdown("\n".join(f"- {message(said)}" for said in found))
                navigation.link("Data", "How the files were read")


def _about(runs: Sequence[Run]) -> str:
    short = current().short
    models = model_names(runs)
    benchmarks = list(dict.fromkeys(run.benchmark for run in runs))
    parts = [
        " against ".join(map(short, models)) if len(models) < 3 else count(len(models), "model"),
        benchmarks[0] if len(benchmarks) == 1 else count(len(benchmarks), "benchmark"),
    ]
    if len(runs) == 1:
        n = runs[0].n[runs[0].kept]
        each = count_range(n.min(), n.max())
        parts.append(f"{count(len(n), 'task')} \N{MULTIPLICATION SIGN} {each}")
    return " · ".join(filter(None, [*parts, *current().adjustments]))


def answer(sentence: str) -> None:
    st.markdown(f"#### {message(sentence)}", anchors=False)


def verdict(word: str, sentence: str, *, tone: Tone | None = None) -> None:
    """A badge and its sentence. Words such as met, missed, better and worse know their tone."""
    colour, icon = _BADGES[tone or _TONES.get(word.lower(), "unsure")]
    badge = f":{colour}-badge[:material/{icon}: {markdown(word[:1].upper() + word[1:])}]"
    st.markdown(f"#### {badge} {message(sentence)}", anchors=False)


def say(*sentences: str | None) -> None:
    if text := joined(*sentences):
        st.markdown(message(text))


def aside(*sentences: str | None) -> None:
    if text := joined(*sentences):
        st.caption(message(text))


def subheading(text: str, *, help: str | None = None) -> None:
    st.subheader(markdown(text), anchor=False, help=help and markdown(help))


def message(text: str) -> str:
    """A note or an error as Markdown."""
    return markdown(plain(text))


def _with_short_names(text: str) -> str:
    for label, short in run_labels(current().data.runs).items():
        if text.startswith(f"{label} "):
            return short + text.removeprefix(label)
    return text


def cautions(found: Sequence[Note]) -> None:
    """Put beside a verdict those of a result's notes that could change it."""
    said = briefly([note for note in found if note.headline])
    lines = [
        f":orange[:material/warning:] {markdown(_with_short_names(plain(text)))}"
        for text in said[:_NOTES_SHOWN]
    ]
    if len(said) > _NOTES_SHOWN:
        lines[-1] += f" The notes above have {len(said) - _NOTES_SHOWN} more."
    if lines:
        st.markdown("  \n".join(lines))


@dataclass(frozen=True)
class Card:
    label: str
    value: str
    detail: str = ""
    """A short line under the value, such as its interval."""
    help: str | None = None
    page: str | None = None
    """The title of the page that explains the value."""
    basis: Basis = "measured"

    @classmethod
    def of(
        cls,
        label: str,
        estimate: Estimate,
        *,
        graded: Estimate | None = None,
        beside: Estimate | None = None,
        **more: Any,
    ) -> "Card":
        """A probability with its interval. `graded` is the figure before a grader's correction."""
        value, span = estimate.short(beside=beside), estimate.span()
        before = f"as graded {graded.short(beside=estimate)}" if graded else ""
        detail = ["" if span == value else span, before]
        return cls(label, value, "; ".join(filter(None, detail)), basis=estimate.basis, **more)


def cards(*shown: Card, border: bool = True) -> None:
    """Figures side by side. They wrap on a narrow screen."""
    pixels = max(max(16 * len(c.value), 6 * len(c.label) + 20 * bool(c.help)) for c in shown) + 32
    grid = st.grid(len(shown), min_column_width=min(max(pixels, 150), 300), border=border)
    for card in shown:
        with grid.container(gap=None):
            tip = card.help and markdown(card.help)
            st.metric(markdown(card.label), markdown(card.value), help=tip)
            with st.container(horizontal=True, horizontal_alignment="distribute", gap=None):
                basis = " :gray-badge[model-based]" if card.basis == "model" else ""
                detail = card.detail and f":small[:gray[{markdown(card.detail)}]]"
                st.markdown(detail + basis, width="content")
                if card.page:
                    navigation.link(card.page, f":small[{card.page}]")


def beside(*shown: Card) -> Any:
    """Stack these cards at the left, and return the room for a chart at their right."""
    if not shown:
        return st.container()
    left, right = st.columns([2, 5], gap="medium")
    with left:
        cards(*shown)
    return right


def details(label: str, *, key: str) -> Any:
    """A folded section. Compute its content only `if section.open`, so that it costs no time."""
    return st.expander(markdown(label), key=key, on_change="rerun", bind="query-params")


def method(*sentences: str | None) -> None:
    with st.expander("How this is computed"):
        say(*sentences)


def chart(
    figure: Chart,
    alternative: str,
    *,
    name: str,
    caption: str = "",
    csv: Callable[[], str] | None = None,
    click_field: str | None = None,
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """`alternative` is read out in its place. An exported image carries it and the caption.

    A click on a mark calls `on_click` with the value of `click_field` in the mark's row.
    """
    view = current()
    title = " ".join([alternative, caption, *(f"({said})" for said in view.adjustments)])
    if view.simulated:
        title += " Simulated example."
    spec, key = figure.to_dict(validate=False), f"chart {name}"
    events: dict[str, Any] = {}
    if click_field and on_click:

        def clicked() -> None:
            for row in st.session_state[key].selection.clicked[:1]:
                on_click(row[click_field])

        spec, events = clickable(spec, click_field), {"key": key, "on_select": clicked}
    for source, rows in spec.get("datasets", {}).items():
        with suppress(pa.ArrowException, TypeError, OverflowError):  # Rows of mixed kinds, or none.
            # Streamlit would go through pandas, which takes ten times as long.
            spec["datasets"][source] = pa.Table.from_struct_array(pa.array(rows, from_pandas=True))
    with st.container(gap=None):
        st.vega_lite_chart(spec, width="stretch", alt=printable(alternative), **events)
        with st.container(horizontal=True):  # On the right, the next toolbar would cover them.
            if why := export.why_unavailable():
                st.caption("No download", help=why, width="content")
            else:
                download("PNG", f"{name}.png", lambda: export.to_png(figure, caption=title))
                download("SVG", f"{name}.svg", lambda: export.to_svg(figure, caption=title))
            if csv:
                download("CSV", f"{name}.csv", csv)


def download(
    label: str, file: str, content: Callable[[], str | bytes], *, primary: bool = False
) -> None:
    """The content is made only when it is asked for. A CSV file is made fit for a spreadsheet."""

    def encoded() -> bytes:
        made = content()
        if isinstance(made, bytes):
            return made
        return (for_spreadsheet(made) if file.endswith(".csv") else made).encode()

    st.download_button(
        label,
        encoded,
        re.sub(r"[^\w.-]+", "-", file),
        key=f"download {file} {label}",
        type="primary" if primary else "tertiary",
        icon=":material/download:",
        on_click="ignore",
        size=None if primary else "small",
    )


@contextmanager
def refusals() -> Iterator[None]:
    """Show why a question has no answer, in place of the rest of the block."""
    try:
        yield
    except PasskError as error:
        st.info(message(str(error)))
