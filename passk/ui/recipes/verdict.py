"""The foot of the form: what a draft gives, what it still lacks, and the button."""

from collections.abc import Sequence

import streamlit as st

from passk.model.reading import Doubt, Reading
from passk.model.recipe import Recipe
from passk.text.escape import markdown
from passk.text.words import listed, quoted
from passk.ui import show
from passk.ui.recipes import fields, roles
from passk.ui.recipes.previews import Preview

_MOST_LINES = 5


def confirmed(found: Preview, draft: Recipe, unanswered: Sequence[str], key: str) -> bool:
    """Say what the draft gives and what it lacks. Return whether the user confirms it."""
    if found.problems:
        st.error(bullets(found.problems))
    if unanswered:
        st.markdown(f":orange[Choose a role for {markdown(listed(map(quoted, unanswered)))}.]")
    elif found.doubts:
        st.warning(bullets(list(map(_with_advice, found.doubts))))
    ready = not (found.problems or found.doubts or unanswered)
    if ready:
        show.aside(*(said for reading in found.readings for said in _added(reading, draft)))
    totals = listed(map(str, found.totals), 3)
    if draft.skip:
        said = "That leaves it out. To read it, untick Skip."
    elif not totals:
        said = "That counts nothing yet."
    else:
        said = (
            f"That gives {totals}." if ready else f"If passk guesses the rest, that gives {totals}."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Read it this way"
        pressed = st.button(label, key=f"{key} confirm", type="primary", disabled=not ready)
        st.markdown(f"**{markdown(said)}**" if ready else markdown(said), width="stretch")
    return pressed and ready


def _added(reading: Reading, draft: Recipe) -> list[str]:
    """Name the roles that the form cannot take away."""
    return [
        f"{quoted(name)} has the role {roles.label(role)}, by its name or a setting for all files."
        for name, role in roles.roles_in(reading.recipe).items()
        if role != roles.IGNORED and name not in draft.used
    ]


def _with_advice(doubt: Doubt) -> str:
    options = fields.named_in(doubt.text)
    ways = [fields.label(name) for name in options if name not in roles.OPTIONS]
    if doubt.kind in ("system", "grade", "label", "tries"):
        ways.insert(0, "a role for it, or Ignore")
    return doubt.text + f" Set {listed(ways, last='or')}." if ways else doubt.text


def bullets(texts: Sequence[str]) -> str:
    lines = [show.message(text) for text in texts[:_MOST_LINES]]
    if len(texts) > _MOST_LINES:
        lines[-1] += f" And {len(texts) - _MOST_LINES:,} more."
    return "\n".join(f"- {line}" for line in lines) if lines[1:] else "".join(lines)
