"""How near does the forecast come, and how often does its band hold the truth?"""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import passk
from benchmarks.accuracy.populations import EVERY_TASK, NOT_BETA, ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep, sweep_with_worst
from passk.stats.arrays import Floats, Ints
from passk.stats.counts import Counts
from passk.stats.curves import curve
from passk.stats.forecast.extrapolation import assumption_free
from passk.stats.metrics import PASS_HAT_K
from passk.stats.spread.heterogeneity import heterogeneity

TRIALS = (4, 8, 16)
REACH = np.array([4, 16])
TASKS = (50, 200, 1000)
POPULATIONS = ORDINARY | NOT_BETA


def judge(counts: Counts, ks: Ints, truth: Floats) -> Iterator[Row]:
    band, limits, spread = curve(counts, ks), assumption_free(counts, ks), heterogeneity(counts)
    moments = spread.population.curve(ks) if spread else np.full(len(ks), np.nan)
    for i in range(len(ks)):
        yield {
            "n": counts.min_n,
            "error": 100 * abs(band.value[i] - truth[i]),
            "moment_error": 100 * abs(moments[i] - truth[i]),
            "covers": band.low[i] <= truth[i] <= band.high[i],
            "width": band.high[i] - band.low[i],
            "free_width": limits.high[i] - limits.low[i],
        }


def thin(
    rng: np.random.Generator, draws: int, all_n: list[int], all_c: list[int], n: int, redraw: bool
) -> Iterator[Row]:
    """Keep n trials of each task, and forecast what all its trials show, for both metrics."""
    deep_n, deep_c = np.array(all_n), np.array(all_c)
    ks = np.unique(np.minimum(n * REACH, deep_n.min()))
    for passes in (deep_c, deep_n - deep_c):
        truth = PASS_HAT_K.estimate(deep_n[:, None], passes[:, None], ks).mean(axis=0)
        for _draw in range(draws):
            tasks = rng.choice(len(passes), len(passes), replace=redraw)
            c = rng.hypergeometric(passes[tasks], (deep_n - passes)[tasks], n)
            for row in judge(Counts.of(n, c), ks, truth):
                yield {"tasks": "redrawn" if redraw else "kept", **row}


def simulate(rng: np.random.Generator, draws: int, name: str, tasks: int, n: int) -> Iterator[Row]:
    truth = (POPULATIONS[name](EVERY_TASK)[:, None] ** (n * REACH)).mean(axis=0)
    for _draw in range(draws):
        counts = Counts.of(n, rng.binomial(n, POPULATIONS[name](rng.random(tasks))))
        for k, row in zip(n * REACH, judge(counts, n * REACH, truth), strict=True):
            yield {"population": name, "setting": f"{tasks} tasks, n = {n}, k = {k}", **row}


def summary(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    rows = rows.assign(mean_width_ratio=rows.width / rows.free_width)
    table = rows.groupby(by, sort=False).mean(numeric_only=True)
    table["error_ratio"] = table.error / table.moment_error
    table["width_ratio"] = table.width / table.free_width
    errors = ["error", "moment_error", "error_ratio"]
    return table[[*errors, "covers", "width_ratio", "mean_width_ratio"]]


def study(paths: Sequence[Path], least_n: int, draws: int) -> None:
    for path in paths:
        runs = [run for run in passk.load(path).runs if run.counts.min_n >= least_n]
        if not runs:
            raise SystemExit(f"No run in {path} has {least_n} trials of every task (--least-n).")
        each = max(1, 2 * draws // len(runs))
        settings = [
            (each, run.n[run.kept].tolist(), run.passes[run.kept].tolist(), n, redraw)
            for run, n, redraw in product(runs, TRIALS, (False, True))
        ]
        rows = sweep(thin, settings)
        show(f"{path.name}: {len(runs)} runs, {each} draws of each", summary(rows, ["tasks"]))
        show("By n", summary(rows, ["tasks", "n"]).sort_index())


def shapes_study(draws: int) -> None:
    each = max(1, draws // 5)
    settings = product([each], POPULATIONS, TASKS, TRIALS)
    rows, worst = sweep_with_worst(simulate, settings, ["population"])
    table = summary(rows, ["population"]).drop(columns=["error_ratio", "mean_width_ratio"])
    show(f"Simulated populations, {each} runs of each size", table.join(worst))
