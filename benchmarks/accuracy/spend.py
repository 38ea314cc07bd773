"""The spend on retries: is it unbiased, and does its interval hold?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.accuracy.populations import EVERY_TASK, ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep_with_worst
from benchmarks.accuracy.stopped_runs import run_of
from passk.model.analysis import Analysis
from passk.results.decisions.cost import cost_frontier
from passk.results.decisions.lineup import line_up
from passk.stats.arrays import Floats

POPULATIONS = ("Beta(6, 4)", "Beta(0.6, 0.4)", "Beta(4.5, 0.25)", "Beta(0.5, 4)")
TASKS = (30, 200)
COSTS = {
    "all alike": (1, 0, 0),
    "failures cost 10 times": (10, 0, 0),
    "the same, tasks and trials vary": (10, 0.5, 0.5),
    "passes cost 5 times, and vary": (0.2, 0.5, 0.5),
    "long tails": (1, 1, 1),
}
"""A failure's cost over a pass's, and the spread of log cost between tasks and within them."""
KS = (1, 2, 4, 8)
_N = 4


def true_spend(rates: Floats, ratio: float, k: int) -> Floats:
    return np.asarray((rates + ratio * (1 - rates)) * sum((1 - rates) ** j for j in range(k)))


def spent(
    rng: np.random.Generator, draws: int, costs: str, population: str, tasks: int
) -> Iterator[Row]:
    ratio, between, within = COSTS[costs]
    everyone = ORDINARY[population](EVERY_TASK[10::20])
    truths = {k: true_spend(everyone, ratio, k).mean() for k in KS}
    for _draw in range(draws):
        passed = rng.random((tasks, _N)) < ORDINARY[population](rng.random(tasks))[:, None]
        cost = np.where(passed, 1, ratio) * rng.lognormal(-(between**2) / 2, between, (tasks, 1))
        cost *= rng.lognormal(-(within**2) / 2, within, cost.shape)
        with np.errstate(invalid="ignore"):
            passes, failures = ((cost * own).sum(1) / own.sum(1) for own in (passed, ~passed))
        run = run_of(passed, np.full(tasks, _N))
        run = replace(run, cost=cost.mean(axis=1), pass_cost=passes, fail_cost=failures)
        result = cost_frontier(
            line_up([run]), max(KS), prices={}, checker_false_pass=0, analysis=Analysis()
        )
        for one in result.options:
            if truth := truths.get(one.tries):
                yield {
                    "costs": costs,
                    "tries": one.tries,
                    "setting": f"{population} x {tasks}",
                    "error": 100 * (one.spend / truth - 1),
                    "covers": one.spend_low - 1e-9 <= truth <= one.spend_high + 1e-9,
                    "width": 100 * (one.spend_high - one.spend_low) / truth,
                }


def study(draws: int) -> None:
    by = ["costs", "tries"]
    rows, worst = sweep_with_worst(spent, product([draws // 5], COSTS, POPULATIONS, TASKS), by)
    settings = rows.groupby([*by, "setting"], sort=False).mean()
    table = (
        settings.groupby(by)
        .agg(
            mean_bias=("error", "mean"),
            covers=("covers", "mean"),
            width=("width", "median"),
        )
        .join(worst)
    )
    show(f"Spend with n = {_N}, in percent of the truth, {draws // 5} runs per setting", table)
