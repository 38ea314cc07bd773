"""Runs a simulation in each of its settings, and prints what came of them."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

Row = dict[str, Any]
Simulation = Callable[..., Iterable[Row]]
"""Takes a random generator and then a setting."""


def sweep(simulation: Simulation, settings: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """Each setting has a seed of its own, so its result does not depend on the others."""
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(_rows, simulation), settings)
        return pd.DataFrame([row for rows in results for row in rows])


def show(title: str, table: pd.DataFrame) -> None:
    print(title, table.round(3).to_string(), "", sep="\n", flush=True)


def _rows(simulation: Simulation, setting: tuple[Any, ...]) -> list[Row]:
    return list(simulation(np.random.default_rng(zlib.crc32(repr(setting).encode())), *setting))
