"""Coverage and false differences where whole repeats of a suite are good or bad together."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtri

from benchmarks.accuracy.settings import Row, show, sweep, sweep_with_worst
from passk.stats.arrays import Floats
from passk.stats.compare.difference import difference
from passk.stats.compare.drop import drop_is_proven
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Scope
from passk.stats.curves import curve
from passk.stats.metrics import PASS_HAT_K
from passk.stats.sample import TaskSample

SCOPES: tuple[Scope, ...] = ("population", "suite")
SHAPES = {"log odds": (1.2, 0.8), "points": (6, 4), "outage": (3, 0.6)}
"""How a batch moves the tasks' rates, and the Beta that they come from."""
_EVEN = (np.arange(40) + 0.5) / 40


def moved(rates: Floats, shape: str, spread: float, draws: Floats) -> Floats:
    """Each task's rate in each batch. `draws` are uniform, and pass^1 varies by about `spread`."""
    a, b = SHAPES[shape]
    rates, mean = rates[:, None], a / (a + b)
    if shape == "outage":  # A batch loses a share of its passes, usually a small one.
        return np.asarray(rates * (1 + np.log(draws) * spread / mean).clip(0))
    shift = spread * ndtri(draws)
    if shape == "points":
        return np.asarray((rates + shift).clip(0, 1))
    return np.asarray(expit(logit(rates) + shift / (mean * b / (a + b + 1))))


def sample(rng: np.random.Generator, rates: Floats) -> TaskSample:
    passed = rng.random(rates.shape) < rates
    return TaskSample(
        ids=np.arange(len(rates)).astype(object),
        n=np.full(len(rates), rates.shape[1]),
        c=passed.sum(axis=1),
        batches=np.where(passed, 1, -1).astype(np.int8),
    )


def runs(rng: np.random.Generator, draws: int, n: int, tasks: int, spread: float) -> Iterator[Row]:
    """The three shapes share a setting's draws."""
    about = {"n": n, "spread": spread, "setting": f"{tasks} x {n}, {spread:.0%}"}
    for shape in SHAPES:
        yield from (about | row for row in _runs_of(shape, rng, draws // 3, n, tasks, spread))


def _runs_of(
    shape: str, rng: np.random.Generator, draws: int, n: int, tasks: int, spread: float
) -> Iterator[Row]:
    """With no spread, the second model is worse by a gap that is found about half of the time."""
    ks = np.array([1, n])

    def truth(rates: Floats) -> Floats:
        usual = moved(rates, shape, spread, _EVEN).mean(axis=1)
        return np.asarray((usual[:, None] ** ks).mean(axis=0))

    overall = truth(betaincinv(*SHAPES[shape], (np.arange(2000) + 0.5) / 2000))
    kept = 1 if spread else 1 - 2.2 / np.sqrt(n * tasks)
    for _draw in range(draws):
        rates = rng.beta(*SHAPES[shape], tasks)
        both = [sample(rng, moved(rates * s, shape, spread, rng.random(n))) for s in (1, kept)]
        truths = overall, truth(rates)
        for allowed in (False, True):
            a, b = both if allowed else (replace(one, batches=None) for one in both)
            sign = difference(Pairs.between(a, b), 1, (PASS_HAT_K,))[PASS_HAT_K].sign[0]
            tests = {"differ": sign != 0, "drop": drop_is_proven(a, b, n, PASS_HAT_K)}
            for scope, true in zip(SCOPES, truths, strict=True):
                _, low, high = curve(a.counts, ks, scope=scope)
                for i, k in enumerate("1n"):
                    found = {"covers": low[i] <= true[i] <= high[i], "width": high[i] - low[i]}
                    yield {"allowed": allowed, "scope": scope, "k": k, **found, **tests}


def study(draws: int) -> None:
    sizes, by = (3, 4, 8), ["allowed", "scope", "k"]
    settings = product([draws], sizes, (50, 200, 1000), (0.02, 0.04, 0.08))
    uneven, worst = sweep_with_worst(runs, settings, by)
    for rows in (["n", "spread", "allowed"], ["n", "allowed"]):
        show("Coverage", uneven.pivot_table("covers", rows, ["scope", "k"]))
        show("Equal models differ, or drop", uneven.pivot_table(["differ", "drop"], rows))
    show("The worst settings", worst)
    ordinary = sweep(runs, product([draws], sizes, (50, 200, 1000), [0])).query("k == '1'")
    show(
        "With no spread",
        ordinary.pivot_table(["width", "differ", "drop"], ["n", "allowed"], "scope"),
    )
