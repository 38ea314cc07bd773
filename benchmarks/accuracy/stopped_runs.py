"""Runs whose outcomes decide n: is the rule recognised, and are the estimates right?"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import get_args

import numpy as np

from benchmarks.accuracy.populations import EVERY_TASK, ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep_with_worst
from passk.model.run import Run
from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.counts import Scope
from passk.stats.curves import curve, measured_at
from passk.stats.metrics import METRICS

POPULATIONS = ("Beta(6, 4)", "Beta(0.6, 0.4)", "Beta(4.5, 0.25)", "Beta(0.5, 4)")
TASKS = (30, 200)
KS = np.array([1, 2, 4, 8])
_MOST = 16

Stop = Callable[[Ints, Ints], Bools]
"""Says, from the trials and passes so far, after which trials a task stops."""
RULES: dict[str, Stop] = {
    "until a pass, at most 5": lambda n, c: (c >= 1) | (n >= 5),
    "until a failure, at most 8": lambda n, c: (n - c >= 1) | (n >= 8),
    "until the third failure, at most 16": lambda n, c: (n - c >= 3) | (n >= 16),
    "best of three": lambda n, c: (c >= 2) | (n - c >= 2),
    "3 trials, and 10 after a failure": lambda n, c: (n == 3) & (c == 3) | (n >= 10),
    "until one side leads by 2, at most 8": lambda n, c: (np.abs(2 * c - n) >= 2) | (n >= 8),
}
Sizes = Callable[[np.random.Generator, Floats], Ints]
UNEVEN: dict[str, Sizes] = {
    "n from 1 to 5 by chance": lambda rng, rates: rng.integers(1, 6, len(rates)),
    "a tenth of 4 trials lost": lambda rng, rates: np.maximum(rng.binomial(4, 0.9, len(rates)), 1),
    "cut off during the second round": lambda rng, rates: 1 + (rng.random(len(rates)) < 0.5),
    "harder tasks finish fewer of 8": lambda rng, rates: 1 + rng.binomial(7, 0.5 + rates / 2),
    "known hard tasks get 12, others 4": lambda rng, rates: np.where(rates < 0.5, 12, 4),
    "3 tasks crash before 8": lambda rng, rates: np.r_[rng.integers(1, 8, 3), [8] * len(rates[3:])],
}
RERUNS = ((1, 1, 5), (2, 2, 8), (3, 3, 10), (3, 2, 10), (5, 5, 16))
"""The first trials, the passes among them that end a task, and the trials that the others get."""
WEAK = ((0.5, 4), (0.3, 8), (2, 6))


def run_of(outcomes: Bools, n: Ints) -> Run:
    """The run in which each task kept the first n of its outcomes."""
    passes = outcomes.cumsum(axis=1)
    ids = np.arange(len(n)).astype(str).astype(object)
    return Run(
        model="simulated",
        benchmark="",
        task_ids=ids,
        task_benchmarks=np.full(len(n), "", object),
        graded=n,
        passes=passes[np.arange(len(n)), n - 1],
        errors=np.zeros_like(n),
        first_passes=passes[:, n.min() - 1],
    )


def stopped_run(rng: np.random.Generator, rates: Floats, rule: str) -> Run:
    outcomes = rng.random((len(rates), _MOST)) < rates[:, None]
    stops = RULES[rule](np.arange(1, _MOST + 1), outcomes.cumsum(axis=1))
    return run_of(outcomes, stops.argmax(axis=1) + 1)


def stopped(
    rng: np.random.Generator, draws: int, rule: str, population: str, tasks: int
) -> Iterator[Row]:
    everyone = ORDINARY[population](EVERY_TASK[::20])[:, None]
    for _draw in range(draws):
        rates = ORDINARY[population](rng.random(tasks))
        run = stopped_run(rng, rates, rule)
        recognised = bool(run.stopping or run.stopping.irregular)
        for metric, scope in product(METRICS, get_args(Scope)):
            truths = metric.chance(rates[:, None] if scope == "suite" else everyone, KS).mean(
                axis=0
            )
            band = curve(run.counts, KS, metric, scope=scope)
            measured = measured_at(run.counts, KS, metric)
            for value, low, high, truth, known, k in zip(*band, truths, measured, KS, strict=True):
                yield {
                    "rule": rule,
                    "setting": f"{population} x {tasks}, {metric.symbol(k)}, {scope}",
                    "recognised": recognised,
                    "error": 100 * (value - truth) if known else np.nan,
                    "covers": low - 1e-9 <= truth <= high + 1e-9,
                }


def uneven(
    rng: np.random.Generator, draws: int, sizes: str, population: str, tasks: int
) -> Iterator[Row]:
    for _draw in range(draws):
        rates = ORDINARY[population](rng.random(tasks))
        outcomes = rng.random((tasks, _MOST)) < rates[:, None]
        rule = run_of(outcomes, UNEVEN[sizes](rng, rates)).stopping
        setting = f"{population} x {tasks}"
        yield {"run": sizes, "setting": setting, "mistaken": bool(rule or rule.irregular)}


def rerun(
    rng: np.random.Generator,
    draws: int,
    plan: tuple[int, int, int],
    shape: tuple[float, float],
    tasks: int,
) -> Iterator[Row]:
    """A weak agent's suite interval, where nearly every task is run again."""
    first, mark, most = plan
    ks = np.arange(1, first + 1)
    for _draw in range(draws):
        rates = rng.beta(*shape, (tasks, 1))
        outcomes = rng.random((tasks, most)) < rates
        run = run_of(outcomes, np.where(outcomes[:, :first].sum(axis=1) >= mark, first, most))
        for metric in METRICS:
            _, low, high = curve(run.counts, ks, metric, scope="suite")
            for k, truth in enumerate(metric.chance(rates, ks).mean(axis=0), 1):
                yield {
                    "rule": f"{most} trials unless {mark} of the first {first} pass",
                    "setting": f"Beta{shape} x {tasks}, {metric.symbol(k)}",
                    "covers": low[k - 1] <= truth <= high[k - 1],
                }


def study(draws: int) -> None:
    settings = product([draws // 5], RULES, POPULATIONS, TASKS)
    rows, worst = sweep_with_worst(stopped, settings, ["rule"])
    table = rows.groupby(["rule", "setting"], sort=False).mean().groupby("rule", sort=False).mean()
    show(f"Stopping rules, {draws // 5} simulated runs per setting", table.join(worst))
    rows, worst = sweep_with_worst(rerun, product([draws], RERUNS, WEAK, TASKS), ["rule"])
    table = rows.groupby("rule", sort=False)[["covers"]].mean()
    show("Reruns of a weak agent", table.join(worst))
    sizes = product([draws], UNEVEN, POPULATIONS, TASKS)
    rows, worst = sweep_with_worst(uneven, sizes, ["run"], "mistaken", highest=True)
    table = rows.groupby("run", sort=False)[["mistaken"]].mean()
    show("Uneven runs mistaken for a stopping rule", table.join(worst))
