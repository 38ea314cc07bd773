"""Inputs that are no settings. Each keeps its value in the URL, and reports a bad one there."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar, overload

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.errors import StreamlitAPIException

from passk.model.run import Run
from passk.text.escape import markdown
from passk.text.words import quoted
from passk.ui.short_names import short_labels

T = TypeVar("T")
_WIDTH = 210
_IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def choice(
    label: str,
    names: Sequence[str],
    default: int,
    *,
    key: str,
    labels: Mapping[str, str] | None = None,
) -> str:
    """One of the loaded runs or models, listed by short label. A link may give the full name."""
    labels = labels or short_labels(tuple(names))
    named = {text: name for name in names for text in (name, labels[name])}
    _check(label, key, named.__contains__, "is not loaded")
    asked, state = st.query_params.get(key, ""), st.session_state
    before = state.get(f"{key} among")
    if f"{key} preferred" in state:
        preferred = state.pop(f"{key} preferred")
        state[key] = preferred if preferred in names else names[default]
        with suppress(StreamlitAPIException):  # Raised where the control keeps the URL itself.
            st.query_params[key] = labels[state[key]]
    elif asked in names and labels[asked] != asked:
        state[key] = asked
    elif before and before != (labels, default):
        # Streamlit leaves a default out of the URL, so a choice must be set anew when that changes.
        state[key] = named.get(asked) or named.get(state[f"{key} name"], names[default])
    picked: str = st.selectbox(label, names, default, labels.__getitem__, key=key, **_IN_URL)
    state.update({f"{key} among": (labels, default), f"{key} name": picked})
    state[f"{key} shown"] = labels[picked]
    return picked


def prefer(key: str, name: str | None) -> None:
    """Have a `choice` take this name when it is next drawn, or with None its default."""
    st.session_state[f"{key} preferred"] = name


def chosen(key: str) -> str | None:
    """The name that a `choice` had when it was last drawn."""
    name: str | None = st.session_state.get(f"{key} name")
    return name


def select(
    label: str,
    options: Sequence[T],
    default: T | None = None,
    *,
    key: str,
    text: Callable[[T], str] = str,
    placeholder: str | None = None,
    help: str | None = None,
    width: Any = _WIDTH,
) -> T | None:
    """A drop-down list. With no default, it can be empty."""
    _check_among(label, key, [text(option) for option in options])
    place = None if default is None else options.index(default)
    picked: T | None = st.selectbox(
        label, options, place, text, key, help, placeholder=placeholder, width=width, **_IN_URL
    )
    st.session_state[f"{key} shown"] = None if picked is None else text(picked)
    return picked


@overload
def segments(
    label: str,
    options: Sequence[T],
    default: T,
    *,
    key: str,
    text: Callable[[T], str] = str,
    help: str | None = None,
) -> T: ...
@overload
def segments(
    label: str,
    options: Sequence[T],
    default: None,
    *,
    key: str,
    text: Callable[[T], str] = str,
    help: str | None = None,
) -> T | None: ...
def segments(
    label: str,
    options: Sequence[T],
    default: T | None,
    *,
    key: str,
    text: Callable[[T], str] = str,
    help: str | None = None,
) -> T | None:
    """A few short choices side by side. With no default, none need be chosen."""
    _check_among(label, key, [text(option) for option in options])
    picked: T | None = st.segmented_control(
        label,
        options,
        default=default,
        required=default is not None,
        format_func=text,
        key=key,
        help=help,
        wrap=False,
        **_IN_URL,
    )
    return picked


def toggle(label: str, default: bool = False, *, key: str, help: str | None = None) -> bool:
    _check(label, key, lambda text: text.lower() in ("true", "false"), "must be true or false")
    return st.toggle(label, default, key=key, help=help, **_IN_URL)


def search(label: str, *, key: str, placeholder: str | None = None) -> str:
    return str(st.text_input(label, key=key, type="search", placeholder=placeholder, **_IN_URL))


def hidden(key: str) -> str:
    """Text that lives in the URL and has no control, such as the task that a click opened."""
    with st.container(key=f"hidden-{key}"):
        return str(st.text_input(key, key=key, **_IN_URL))


def starting_at(value: Any, key: str) -> str:
    """The key of an input that starts with a value. One with a default could not be emptied."""
    st.session_state.setdefault(key, value)
    return key


def setter(key: str) -> Callable[[Any], None]:
    """An `on_click` that puts the clicked value in this page's control `key`."""
    return lambda value: st.session_state.update({key: value})


def whole(
    label: str,
    default: int,
    most: int,
    *,
    key: str,
    least: int = 1,
    help: str | None = None,
    width: Any = _WIDTH,
) -> int:
    return int(_number(label, default, least, most, key, help=help, width=width))


def optional_whole(
    label: str,
    most: int,
    *,
    key: str,
    placeholder: str,
    least: int = 1,
    help: str | None = None,
    width: Any = _WIDTH,
) -> int | None:
    """None while the field is empty. Use it where the default follows another control."""
    value = _number(label, None, least, most, key, help=help, width=width, placeholder=placeholder)
    return None if value is None else int(value)


def number(
    label: str,
    default: float,
    least: float,
    most: float,
    *,
    key: str,
    step: float = 1,
    help: str | None = None,
    width: Any = _WIDTH,
) -> float:
    more = {"step": float(step), "format": "%g", "help": help, "width": width}
    return float(_number(label, float(default), float(least), float(most), key, **more))


def share(
    label: str, default: float, *, key: str, closed: bool = False, help: str | None = None
) -> float:
    """A fraction, typed as a percentage. Only a `closed` share may be 0 or 1."""
    least, most = (0, 100) if closed else (0.0001, 99.9999)
    return round(number(f"{label}, %", default * 100, least, most, key=key, help=help) / 100, 12)


def benchmark(runs: Sequence[Run]) -> str | None:
    """One of several benchmarks, or None for all."""
    names = sorted({run.benchmark for run in runs})
    if len(names) < 2:
        return None
    return select("Benchmark", names, key="benchmark", placeholder="All")


def tabs(*labels: str, key: str) -> tuple[str, DeltaGenerator]:
    """The open tab's label and body. Only that tab is computed."""
    _check_among("The tab", key, labels)
    bodies = st.tabs(labels, key=key, on_change="rerun", bind="query-params")
    for body in bodies:
        if not body.open:
            body.empty()  # An input that stayed in a closed tab would go on writing to the URL.
    return next(pair for pair in zip(labels, bodies, strict=True) if pair[1].open)


def row() -> DeltaGenerator:
    """Inputs side by side, wrapping on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def _number(
    label: str, default: float | None, least: float, most: float, key: str, **more: Any
) -> Any:
    def fits(text: str) -> bool:
        try:
            return least <= type(least)(text) <= most
        except ValueError:
            return text == "" and default is None

    kind = "a whole number" if isinstance(least, int) else "a number"
    _check(label, key, fits, f"must be {kind} from {least:,.10g} to {most:,.10g}")
    return st.number_input(label, least, most, default, key=key, **more, **_IN_URL)


def _check_among(label: str, key: str, texts: Sequence[str]) -> None:
    _check(label, key, lambda text: text in texts or not text, "is not one of the choices")


def _check(label: str, key: str, fits: Callable[[str], bool], fault: str) -> None:
    """Report a value in the URL that the control cannot take, since Streamlit drops it silently.

    A value that the control itself put there, before the data changed, is no fault of the link.
    """
    for text in st.query_params.get_all(key):
        if not fits(text) and text != st.session_state.get(f"{key} shown"):
            said = f"{label} in this link, {quoted(text)}, {fault}, so it was ignored."
            st.session_state.notices.warning(markdown(said), icon=":material/link_off:")
