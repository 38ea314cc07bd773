"""Puts the trials that were parsed from harness logs into the trial schema."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passk.store.database import Database
from passk.store.schema import TrialView

_TYPES = {
    **dict.fromkeys(["system", "benchmark", "task", "trial", "time", "cause", "message"], object),
    **dict.fromkeys(["source", "position", "content", "rank", "trials", "grade"], int),
    **dict.fromkeys(["slot", "id", "cost", "other_cost", "duration"], float),
    **dict.fromkeys(["beside_error", "cached"], bool),
    "reference": object,
}


def log_view(
    database: Database,
    columns: Mapping[str, Sequence[Any]],
    attributes: Mapping[str, Sequence[str | None]],
) -> TrialView:
    """Register columns of the schema, in which None stands for null, and return their view."""
    arrays: dict[str, NDArray[Any]] = {
        name: np.array(values, _TYPES[name]) for name, values in columns.items()
    }
    names = {name: f"attribute{i}" for i, name in enumerate(attributes)}
    arrays |= {names[name]: np.array(values, object) for name, values in attributes.items()}
    number = r"try_cast(regexp_extract(trial, '^\d+$') AS INT)"
    values = {name: name for name in columns} | {
        "slot": "slot::UBIGINT",
        "id": "id::UBIGINT",
        "grade": "if(trials = 0, NULL, grade)",
        "serial": number,
        "batch": number,
    }
    return TrialView(rows=database.register(arrays), values=values, attributes=names)
