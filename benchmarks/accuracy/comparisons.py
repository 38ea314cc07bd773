"""How often is a model called different from itself, and how often is a real drop found?"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.accuracy.populations import ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep, sweep_with_worst
from passk.stats.compare.difference import difference
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Scope
from passk.stats.metrics import PASS_HAT_K

POPULATIONS = ("Beta(6, 4)", "Beta(0.6, 0.4)", "Beta(4.5, 0.25)")
MARGIN = 0.05
Case = tuple[int, int, list[int], Scope]
SAME_MODEL: dict[str, Case] = {
    "one k": (8, 8, [4], "population"),
    "whole curve": (8, 8, list(range(1, 9)), "population"),
    "n = 4 against 24, one k": (4, 24, [4], "population"),
    "n = 4 against 24, whole curve": (4, 24, [1, 2, 3, 4], "population"),
    "past n": (4, 4, [5, 8, 16, 64], "population"),
    "past n, n = 4 against 24": (4, 24, [5, 8, 16, 64], "population"),
    "whole curve, suite scope": (8, 8, list(range(1, 9)), "suite"),
}


def false_alarms(
    rng: np.random.Generator, draws: int, case: str, population: str, tasks: int
) -> Iterator[Row]:
    n_a, n_b, ks, scope = SAME_MODEL[case]
    for _draw in range(draws):
        rates = ORDINARY[population](rng.random(tasks))
        pairs = Pairs.of(n_a, rng.binomial(n_a, rates), n_b, rng.binomial(n_b, rates))
        bands = difference(pairs, ks, scope=scope)
        # At one k each metric has its own test. A curve's verdicts hold for both at once.
        tested = [bands[PASS_HAT_K]] if len(ks) == 1 else bands.values()
        alarm = any(band.sign.any() for band in tested)
        yield {"case": case, "setting": f"{population} x {tasks}", "alarms": alarm}


def drops_found(rng: np.random.Generator, draws: int) -> Iterator[Row]:
    for _draw in range(draws):
        rates = rng.beta(6, 4, 50)
        pairs = Pairs.of(24, rng.binomial(24, rates), 24, rng.binomial(24, (rates - 0.1).clip(0)))
        yield {"found": difference(pairs, 8)[PASS_HAT_K].sign[0] < 0}


def broken_tasks(rng: np.random.Generator, draws: int, base: float, tasks: int) -> Iterator[Row]:
    """Enough tasks break outright that pass^4 drops by exactly a gate's margin."""
    for _draw in range(draws):
        broken = rng.random(tasks) < MARGIN / base**4
        pairs = Pairs.of(4, rng.binomial(4, base, tasks), 4, rng.binomial(4, base * ~broken))
        worst = difference(pairs, 4, (PASS_HAT_K,))[PASS_HAT_K].worst[0]
        yield {"rate": base, "tasks": tasks, "met": worst > -MARGIN}


def study(draws: int) -> None:
    settings = product([draws], SAME_MODEL, POPULATIONS, (50, 200))
    rows, worst = sweep_with_worst(false_alarms, settings, ["case"], "alarms", highest=True)
    table = rows.groupby("case", sort=False)[["alarms"]].mean().join(worst)
    show(f"False alarms, {draws} simulated pairs of runs per setting", table)
    found = sweep(drops_found, [(4 * draws,)]).mean().to_frame("share")
    show("A 10-point drop on 50 Beta(6, 4) tasks, n = 24, k = 8", found)
    rows = sweep(broken_tasks, product([4 * draws], (1.0, 0.99, 0.9), (44, 80, 200, 1000)))
    show("Gates wrongly met", rows.pivot_table("met", "rate", "tasks"))
