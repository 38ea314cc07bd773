"""Past n: do a suite's band and a comparison's band hold the truth, and how wide are they?

Widths are shown against the plain ways to get such bands: the population's band for a suite, and
for a comparison the span between the far ends of the two runs' bands.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import passk
from benchmarks.accuracy.populations import EVERY_TASK, NOT_BETA, ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep, sweep_with_worst
from passk.stats.arrays import Floats, Ints
from passk.stats.compare.difference import difference
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Counts, Scope
from passk.stats.curves import curve
from passk.stats.metrics import PASS_HAT_K

TRIALS = (4, 16)
TASKS = (30, 200)
POPULATIONS = ORDINARY | NOT_BETA
UNSEEN = 1e-4
"""A miss by less than this is below what any page shows."""


def _ks(n: int) -> Ints:
    return np.array([n + 1, 2 * n, 4 * n, 16 * n])


def judge(pairs: Pairs, scope: Scope, before: Floats, after: Floats) -> Iterator[Row]:
    """`before` and `after` are the two runs' true values of pass^k in this scope."""
    ks = _ks(pairs.min_n)
    a, b = curve(pairs.baseline, ks), curve(pairs.candidate, ks)
    cases = {}
    if scope == "suite":
        plain = np.minimum(a.high, curve(pairs.baseline, pairs.min_n, scope=scope).high) - a.low
        cases["one suite"] = *curve(pairs.baseline, ks, scope=scope)[1:], before, plain
    for i, k in enumerate(ks):
        gap = difference(pairs, k, (PASS_HAT_K,), scope=scope)[PASS_HAT_K]
        plain = a.high[i] - a.low[i] + b.high[i] - b.low[i]
        rows = {name: [column[i] for column in case] for name, case in cases.items()}
        rows[f"difference, {scope}"] = [gap.low[0], gap.high[0], after[i] - before[i], plain]
        for name, (low, high, truth, plain_width) in rows.items():
            covers = low - UNSEEN <= truth <= high + UNSEEN
            yield {
                "band": name,
                "k": k,
                "covers": covers,
                "width": high - low,
                "plain": plain_width,
            }


def simulate(rng: np.random.Generator, draws: int, name: str, tasks: int, n: int) -> Iterator[Row]:
    def improved(rates: Floats) -> Floats:
        return np.asarray(expit(logit(rates) + rng.normal(0.3, 0.5, len(rates))))

    def truth(rates: Floats) -> Floats:
        return np.asarray((rates[:, None] ** _ks(n)).mean(axis=0))

    everyone = POPULATIONS[name](EVERY_TASK[::4])
    overall = truth(everyone), truth(improved(everyone))
    for _draw in range(draws):
        after = improved(before := POPULATIONS[name](rng.random(tasks)))
        pairs = Pairs.of(n, rng.binomial(n, before), n, rng.binomial(n, after))
        own = judge(pairs, "suite", truth(before), truth(after))
        for row in (*own, *judge(pairs, "population", *overall)):
            setting = f"{name} x {tasks}, n = {n}, k = {row['k']}"
            yield {"data": "simulated", "setting": setting, **row}


def one_suite(rng: np.random.Generator, draws: int, name: str, tasks: int, n: int) -> Iterator[Row]:
    """A suite's band at each k apart, since a mean over k hides the misses far past n."""
    ks = _ks(n)
    for _draw in range(draws):
        rates = POPULATIONS[name](rng.random(tasks))
        _, low, high = curve(Counts.of(n, rng.binomial(n, rates)), ks, scope="suite")
        truth = (rates[:, None] ** ks).mean(axis=0)
        covers = (low - UNSEEN <= truth) & (truth <= high + UNSEEN)
        for k, covered, width in zip(ks, covers, high - low, strict=True):
            setting = f"{name} x {tasks}, n = {n}, k = {k}"
            yield {"band": "one suite", "setting": setting, "covers": covered, "width": width}


def thin(
    rng: np.random.Generator, draws: int, name: str, counts: list[list[list[int]]], n: int
) -> Iterator[Row]:
    """Keep n trials of each task of two deep runs, and forecast what all their trials show."""
    deep_n, deep_passes = np.array(counts)
    for deep_c in (deep_passes, deep_n - deep_passes):
        truths = PASS_HAT_K.estimate(deep_n[..., None], deep_c[..., None], _ks(n)).mean(axis=1)
        scopes: tuple[Scope, ...] = ("suite", "population")
        for _draw, scope in product(range(draws), scopes):
            tasks = rng.choice(deep_n.shape[1], deep_n.shape[1], replace=scope == "population")
            a, b = rng.hypergeometric(deep_c[:, tasks], (deep_n - deep_c)[:, tasks], n)
            for row in judge(Pairs.of(n, a, n, b), scope, *truths):
                yield {"data": name, **row}


def study(paths: Sequence[Path], least_n: int, draws: int) -> None:
    sizes = product([max(1, draws // 5)], POPULATIONS, TASKS, TRIALS)
    simulated, worst = sweep_with_worst(simulate, sizes, ["band"])
    parts = [simulated]
    for path in paths:
        runs = [run for run in passk.load(path).runs if run.counts.min_n >= least_n]
        settings = [
            (
                max(1, draws // 500),
                path.name,
                [[a.n.tolist(), b.n.tolist()], [a.passes.tolist(), b.passes.tolist()]],
                n,
            )
            for (a, b), n in product(pairwise(runs), TRIALS)
            if np.array_equal(a.task_ids, b.task_ids)
        ]
        parts.append(sweep(thin, settings))
    table = pd.concat(parts).groupby(["band", "data"])[["covers", "width", "plain"]].mean()
    show("Bands past n", table.assign(width_ratio=table.width / table.plain))
    show("The worst simulated settings", worst)
    _, worst = sweep_with_worst(one_suite, product([draws], POPULATIONS, TASKS, TRIALS), ["band"])
    show("One suite, on more draws", worst)
