"""The first rows of a table, with a role above each column."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from passk.model.declared import declarations
from passk.model.reading import Reading
from passk.model.recipe import EVERY_COLUMN, Names, Recipe
from passk.text.escape import markdown, printable
from passk.text.masking import cut
from passk.ui import widgets
from passk.ui.caching import remembered

Role = tuple[str, ...]
"""The options that name a column. Nearly always there is one."""
OPTIONS = tuple(name for name in declarations(Recipe) if name.endswith("_column"))
IGNORED: Role = ("ignore_column",)
_LABELS: dict[Role, str] = {
    IGNORED: "Ignore",
    ("task_column",): "Task",
    ("outcome_column",): "Outcome",
    ("model_column",): "Model",
    ("trial_column",): "Trial no.",
    ("label_column",): "Reference label",
    ("n_column",): "Trials, n",
    ("c_column",): "Passes, c",
    ("failures_column",): "Failures",
    ("errors_column",): "Errors",
    ("tries_column",): "Tries to pass",
    ("id_column",): "Unique id",
    ("task_column", "trial_column"): "Task, then trial",
    ("model_column", "outcome_column"): "One model's outcome",
    ("n_column", "c_column"): "Passes / trials",
}
_ROLES = list(dict.fromkeys([*_LABELS, *((name,) for name in OPTIONS)]))
_IN_VIEW, _MOST_COLUMNS, _ROWS, _CELL_LENGTH, _PIXELS = 5, 20, 4, 16, 150


def label(role: Role) -> str:
    plain = " and ".join(name.removesuffix("_column") for name in role)
    return _LABELS.get(role, plain.capitalize())


def roles_in(recipe: Recipe) -> dict[str, Role]:
    found: dict[str, Role] = {}
    for role, columns in recipe.roles.items():
        for column in columns:
            found[column] = (*found.get(column, ()), f"{role}_column")
    return {name: IGNORED for name in recipe.ignore_column if name != EVERY_COLUMN} | found


def possible_systems(reading: Reading) -> Names:
    """The columns that could name a system. Only the user may give these a role."""
    with_role = {column for own in reading.recipe.roles.values() for column in own}
    found = (
        column
        for doubt in reading.doubts
        for column in doubt.columns
        if doubt.kind == "system" or (doubt.kind == "repeat" and column in with_role)
    )
    return tuple(dict.fromkeys(found))


def first_roles(reading: Reading) -> dict[str, Role]:
    unsure = set(possible_systems(reading))
    return {name: role for name, role in roles_in(reading.recipe).items() if name not in unsure}


def with_roles(recipe: Recipe, roles: Mapping[str, Role], *, ignore_rest: bool) -> Recipe:
    """The columns of a role keep their order, since their values are joined in it."""
    options: dict[str, Any] = {}
    for option in OPTIONS:
        ordered = dict.fromkeys([*getattr(recipe, option), *roles])
        options[option] = tuple(name for name in ordered if option in roles.get(name, ()))
    options["ignore_column"] += (EVERY_COLUMN,) if ignore_rest else ()
    return replace(recipe, **options)


def table(reading: Reading, *, key: str, slot: str) -> dict[str, Role]:
    """Return the role of each column that has one, whether or not the column is on screen."""
    roles = remembered(slot, key, lambda: first_roles(reading))
    unsure = possible_systems(reading)
    tested = {one.column for own in reading.recipe.conditions.values() for one in own}
    places = {name: place for place, name in enumerate(reading.columns)}
    strip = st.container(horizontal=True, wrap=False, gap="xsmall")
    for name in _shown(reading, unsure, key):
        with strip.container(width=_PIXELS, gap="xsmall"):
            now, heading = roles.get(name), markdown(cut(name, 200)) or "(no name)"
            st.markdown(
                f":orange[**{heading}**]" if name in unsure else f"**{heading}**", wrap=False
            )
            choices = _ROLES if now in (None, *_ROLES) else [*_ROLES, now]
            role = st.selectbox(
                heading,
                choices,
                None,
                label,
                key=widgets.starting_at(now, f"{key} role {name}"),
                placeholder="Choose" if name in unsure else "In a rule" if name in tested else "",
                label_visibility="collapsed",
            )
            cells = (row[places[name]] for row in reading.rows[:_ROWS] if places[name] < len(row))
            st.text("\n".join(map(_short, cells)))
        if role:
            roles[name] = role
        else:
            roles.pop(name, None)
    return dict(roles)


def _short(cell: str) -> str:
    text = cut(printable(cut(cell, 200)), _CELL_LENGTH)
    return text + "\N{HORIZONTAL ELLIPSIS}" * (len(cell) > _CELL_LENGTH) or "\N{NO-BREAK SPACE}"


def _shown(reading: Reading, unsure: Collection[str], key: str) -> list[str]:
    """In a wide table the columns that matter come first, and the others on request."""
    columns = list(reading.columns)
    if len(columns) > _IN_VIEW:
        used, doubted = set(reading.recipe.used), {c for d in reading.doubts for c in d.columns}
        first = set(list(unsure)[:_IN_VIEW])
        columns.sort(key=lambda name: (name not in first, name not in used, name not in doubted))
    if not (rest := columns[_MOST_COLUMNS:]):
        if columns[_IN_VIEW:]:
            st.caption(f"Scroll sideways for all {len(columns)} columns.")
        return columns
    more = st.multiselect(
        "Show other columns",
        rest,
        format_func=printable,
        key=f"{key} more",
        max_selections=_MOST_COLUMNS,
        select_all=False,
        placeholder=f"Scroll sideways, or find one of {len(rest):,} other columns",
        label_visibility="collapsed",
    )
    return [*reversed(more), *columns[:_MOST_COLUMNS]]
