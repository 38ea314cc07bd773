"""What the sidebar chose, for the page that is open."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import streamlit as st

from passk.api.latest import Present
from passk.api.selecting import with_runs
from passk.ingest import Dataset
from passk.model.run import Run
from passk.model.settings import Settings
from passk.results.selection import model_names
from passk.stats.counts import Scope
from passk.ui.data_sources import Source
from passk.ui.short_names import short_labels


@dataclass(frozen=True)
class View:
    source: Source
    own: Dataset | None
    """What the source holds, with its failures; None before anything is given."""
    data: Dataset
    """The runs that could be read, or else the example's, under the sidebar's filters."""
    run: Run
    """Already narrowed to a latest stretch where the page wants one, so ask for all snapshots."""
    settings: Settings
    """They name no model: the page says which runs it asks about."""
    present: Present
    """Every run, with each history at its latest steady stretch unless the visitor says not."""
    adjustments: tuple[str, ...] = ()
    """The filters, weights and corrections in force, each in a few words."""

    @property
    def simulated(self) -> bool:
        return not (self.own and self.own.runs)

    @property
    def scope(self) -> Scope:
        return self.settings.scope

    @property
    def k(self) -> int:
        return self.settings.needed_k()

    @cached_property
    def selected(self) -> Dataset:
        """The data with only the sidebar's run."""
        return with_runs(self.data, self.run)

    def short(self, model: str) -> str:
        """The model's name, cut to the parts that tell it from the others."""
        return short_labels(tuple(model_names(self.data.runs))).get(model, model)


def current() -> View:
    return cast(View, st.session_state.view)


def about(**subject: Any) -> Settings:
    """Say what this page asks beyond the visitor's settings, and return them with that.

    The memo and the downloaded settings are then about the same thing as the page.
    """
    st.session_state.subject |= subject
    return replace(current().settings, **subject)
