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
"""Takes a random generator and then a setting, which begins with the number of draws."""
SUSPECTS, MORE_DRAWS = 3, 5


def sweep(simulation: Simulation, settings: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """Each setting has a seed of its own, so its result does not depend on the others.

    A row's index is the place of its setting.
    """
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(_rows, simulation), settings))
    places = [place for place, rows in enumerate(results) for _row in rows]
    return pd.DataFrame([row for rows in results for row in rows], index=places)


def sweep_with_worst(
    simulation: Simulation,
    settings: Iterable[tuple[Any, ...]],
    by: list[str],
    column: str = "covers",
    *,
    highest: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sweep, and for each group in `by` its worst "setting", measured again.

    The worst of many noisy figures is mostly bad luck. So the settings that look worst are run
    again, on fresh and more draws, and only those draws give the worst figure.
    """
    settings = list(settings)
    rows = sweep(simulation, settings)

    def ranked(rows: pd.DataFrame) -> pd.DataFrame:
        cells = rows.rename_axis("place").groupby([*by, "setting", "place"])[column]
        table = cells.agg(worst="mean", worst_runs="size").reset_index()
        return table.sort_values("worst", ascending=not highest, kind="stable")

    suspects = ranked(rows).drop_duplicates([*by, "place"]).groupby(by).head(SUSPECTS)
    again = [settings[place] for place in suspects.place.unique()]
    fresh = sweep(simulation, [(MORE_DRAWS * draws, *rest) for draws, *rest in again])
    worst = ranked(fresh).drop_duplicates(by).set_index(by)
    return rows, worst.drop(columns="place").rename(columns={"setting": "worst_at"})


def show(title: str, table: pd.DataFrame) -> None:
    print(title, table.round(3).to_string(), "", sep="\n", flush=True)


def _rows(simulation: Simulation, setting: tuple[Any, ...]) -> list[Row]:
    return list(simulation(np.random.default_rng(zlib.crc32(repr(setting).encode())), *setting))
