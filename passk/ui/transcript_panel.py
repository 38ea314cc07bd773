"""One trial, or two in shared rows. Their text is untrusted, so it is never drawn as Markdown."""

import json
from collections.abc import Callable, Collection, Sequence
from itertools import takewhile, zip_longest
from typing import Any, TypeVar

import streamlit as st

from passk.model.trial import Step, ToolCall, Trial, TrialDetail
from passk.results.failures.transcripts import Alignment, Row, brief
from passk.text.escape import markdown
from passk.text.masking import cut
from passk.text.words import count
from passk.ui import show

T = TypeVar("T")
Transcripts = Sequence[Sequence[Step]]
LONG_TEXT, LONG_LINES = 700, 14
"""Past either, a text is drawn in a box that scrolls."""
HUGE_TEXT = 10_000
"""Past this, only the start is drawn, and the whole is a download."""
PANE_HEIGHT = 440
_STEPS_AT_ONCE = 150
_ROWS_AT_ONCE, _FAILED_CHECKS_SHOWN, _BOX_HEIGHT, _LINE = 30, 5, 220, 48
_SPEAKERS = "system", "user", "assistant", "agent", "reasoning"


def text(content: str, *, name: str, code: bool = False, first: Collection[str] = ()) -> None:
    """Draw untrusted text. `name` is unique on the page, and names its download.

    JSON in `code` is formatted, with the keys in `first` at the top.
    """
    formatted = _json(content, first) if code and len(content) <= HUGE_TEXT else None
    shown = formatted or content[:HUGE_TEXT]
    long = len(shown) > LONG_TEXT or shown.count("\n") > LONG_LINES
    with st.container(height=_BOX_HEIGHT if long else "content", border=False):
        if code:
            st.code(shown, language="json" if formatted else None, wrap_lines=True)
        else:
            st.text(shown)
    if len(content) > HUGE_TEXT:
        show.aside(f"The first {HUGE_TEXT:,} of {len(content):,} characters are shown.")
        show.download("The whole text", f"{name}.txt", lambda: content.encode(errors="replace"))


def _json(content: str, first: Collection[str]) -> str | None:
    try:
        value = json.loads(content)
        if isinstance(value, dict):
            value = dict(sorted(value.items(), key=lambda item: item[0] not in first))
        return _indented(value).encode(errors="replace").decode()
    except (ValueError, RecursionError):
        return None


def _indented(value: Any) -> str:
    """JSON in which only what is too long for a line is spread over several."""
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= _LINE or not isinstance(value, dict | list):
        return line
    keys = [f"{_indented(key)}: " for key in value] if isinstance(value, dict) else []
    items = map(_indented, value.values() if isinstance(value, dict) else value)
    body = ",\n".join(key + item for key, item in zip_longest(keys, items, fillvalue=""))
    return f"{line[0]}\n{body}".replace("\n", "\n  ") + f"\n{line[-1]}"


def grading(trial: Trial, detail: TrialDetail, *, name: str) -> None:
    """Draw why the trial got its grade, and the other values that its file records."""
    explanation = detail.explanation or trial.message
    if explanation and explanation != trial.cause:
        show.aside("The error" if trial.outcome == "error" else "The grader's explanation")
        text(explanation, name=f"{name}-explanation")
    failed = [c for c in detail.checks if not c.passed and c.explanation not in ("", explanation)]
    shown = [] if trial.outcome == "pass" else failed[:_FAILED_CHECKS_SHOWN]
    for number, check in enumerate(shown, 1):
        show.aside(f"Failed: {check.name[:200]}")
        text(check.explanation, name=f"{name}-check-{number}")
    with st.expander("Other values", expanded=not detail.steps, type="compact"):
        named = [("trial", trial.trial)] if trial.trial else []
        values = (*detail.fields, *named, ("file", f"{trial.ref.file}, {trial.ref.place}"))
        text("\n".join(f"{key}: {value}" for key, value in values), name=f"{name}-values")


def aligned(found: Alignment, transcripts: Transcripts, *, key: str) -> None:
    """Draw the calls in shared rows, with what both make folded, and then the last messages."""
    parts = [_around_calls(steps) for steps in transcripts]

    def draw(row: Row | list[Row]) -> None:
        if isinstance(row, list):
            label, name = f"{count(len(row), 'call')} in common", f"{key}-common-{row[0].places[0]}"
            _fold(label, name, lambda: _paged(row, draw, name))
            return
        name = f"{key}-call-{row.places[0]}-{row.places[1]}"
        with st.container(border=True, gap="xsmall"):
            left, right = st.columns(2)
            beside = right.container(horizontal=True, wrap=False, gap="xsmall")
            cells = left, beside.container()
            opened = beside.toggle("Open", key=name)
            for side, cell in enumerate(cells):
                with cell:
                    _call(found, row, side, opened, f"{name}-{side}")
            if opened:
                around = [
                    part[place] if place is not None and steps else []
                    for part, steps, place in zip(parts, transcripts, row.places, strict=True)
                ]
                messages(around, key=name)

    with st.container(gap="xsmall"):
        _paged(list(found.folded()), draw, key)
        if any(last := [part[-1] for part in parts]):
            _fold("The last messages", f"{key}-end", lambda: messages(last, key=f"{key}-last"))


def _call(found: Alignment, row: Row, side: int, opened: bool, name: str) -> None:
    place, failure = row.places[side], found.sides[side].outcome == "fail"
    mark = ""
    if row.matters and failure:
        mark = f" :orange-badge[:material/priority_high: Matters: {markdown(cut(row.mark, 80))}]"
    if place is None:
        st.markdown(mark or f":small[:gray[{found.gap(row, side) or '&nbsp;'}]]")
        return
    call = found.sides[side].calls[place]
    mark += " :gray-badge[error]" * call.failed
    title = f"**{markdown(cut(call.name, 80)) or 'Unnamed'}**{mark}"
    against_expected = found.sides[0].outcome is None and not call.failed
    if opened or (row.changed and (row.matters or against_expected)):
        st.markdown(title)
        text(call.arguments, name=name, code=True, first=row.changed)
    else:
        said = markdown(cut(brief(call, row.changed), 4 * _LINE))
        st.markdown(f"{title} :small[:gray[{said}]]" if said else title, wrap=False)


def _around_calls(steps: Sequence[Step]) -> list[list[Step]]:
    """Return, for each call, what was said before it and its answer, and last all that follows."""
    parts: list[list[Step]] = [[]]
    waiting: list[list[Step]] = []
    for step in steps:
        if waiting and not step.tool_calls and step.role not in _SPEAKERS:
            (waiting.pop(0) if len(waiting) > 1 else waiting[0]).append(step)
            continue
        if step.text:
            parts[-1].append(Step(step.role, step.text))
        parts += [[] for _ in step.tool_calls]
        waiting = parts[-1 - len(step.tool_calls) : -1]
    return parts


def messages(transcripts: Transcripts, *, key: str) -> None:
    """Draw messages in shared rows, with the start that is word for word the same folded."""
    rows = list(enumerate(zip_longest(*transcripts)))
    same = list(takewhile(lambda row: len(row[1]) > 1 and len(set(row[1])) == 1, rows[:-1]))

    def draw(row: tuple[int, tuple[Step | None, ...]]) -> None:
        place, steps = row
        for side, (column, step) in enumerate(zip(st.columns(len(steps)), steps, strict=True)):
            if step:
                with column.container(border=True, gap="xsmall"):
                    show.aside(cut(step.role, 60))
                    name = f"{key}-message-{place + 1}-{side}"
                    text(step.text, name=name, code=step.role not in _SPEAKERS)

    if same:
        label = f"{count(len(same), 'message')} in common"
        _fold(label, f"{key}-same", lambda: _paged(same, draw, f"{key}-same"))
    _paged(rows[len(same) :], draw, f"{key}-messages")


def task(detail: TrialDetail, *, key: str) -> None:
    """Draw what the task asked, and the calls that it expects."""
    text(detail.prompt, name=f"{key}-prompt")
    if detail.expected is not None:
        show.aside("Expected calls" if detail.expected else "No call is expected.")
        _calls(detail.expected, f"{key}-expected")


def conversation(detail: TrialDetail, *, key: str) -> None:
    """Draw one trial from start to end, with no marks. The system's messages are folded."""

    def draw(row: tuple[int, Step]) -> None:
        step, name = row[1], f"{key}-step-{row[0]}"
        if step.role == "system":
            _fold("system", name, lambda: text(step.text, name=name))
            return
        with st.container(border=True, gap="xsmall"):
            show.aside(cut(step.role, 60))
            if step.text:
                text(step.text, name=name, code=step.role == "tool")
            _calls(step.tool_calls, name)

    steps = [*detail.steps, *(Step(*field) for field in detail.fields)]
    if not steps:
        show.aside("The input records no output for this trial.")
    _paged(list(enumerate(steps)), draw, key, _STEPS_AT_ONCE)


def _calls(calls: Sequence[ToolCall], key: str) -> None:
    for number, call in enumerate(calls):
        st.markdown(f"**{markdown(cut(call.name, 80)) or 'Unnamed'}**")
        text(call.arguments, name=f"{key}-call-{number}", code=True)


def _paged(
    rows: Sequence[T], draw: Callable[[T], None], key: str, at_once: int = _ROWS_AT_ONCE
) -> None:
    for row in rows[:at_once]:
        draw(row)
    if rest := rows[at_once:]:
        label = count(len(rest), "more row")
        _fold(label, f"{key}-more-{len(rest)}", lambda: _paged(rest, draw, key, at_once))


def _fold(label: str, key: str, draw: Callable[[], None]) -> None:
    """A section that is drawn only once it is opened."""
    section = st.expander(label, key=key, on_change="rerun", type="compact")
    if section.open:
        with section:
            draw()
