"""How often does each 95% interval for pass^k hold the value that it speaks of?"""

from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import product

import numpy as np

from benchmarks.accuracy.populations import EVERY_TASK, ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep_with_worst
from passk.stats.arrays import Ints
from passk.stats.counts import Counts, Scope
from passk.stats.curves import curve
from passk.stats.metrics import PASS_HAT_K

Ends = tuple[float, float]
TASKS = (20, 50, 200)
SIZES = ((4, 1), (4, 4), (8, 8), (24, 8), (96, 8))


def ours(scope: Scope) -> Callable[[int, Ints, int], Ends]:
    def interval(n: int, c: Ints, k: int) -> Ends:
        band = curve(Counts.of(n, c), k, scope=scope)
        return band.low[0], band.high[0]

    return interval


def bootstrap(n: int, c: Ints, k: int) -> Ends:
    counts = Counts.of(n, c)
    drawn = np.random.default_rng(0).multinomial(len(c), counts.multiplicity / len(c), 1000)
    low, high = np.quantile(drawn @ PASS_HAT_K.estimate(n, counts.c, k) / len(c), [0.025, 0.975])
    return low, high


def inspect_wilson(n: int, c: Ints, k: int) -> Ends:
    scorer = import_module("inspect_ai.scorer")
    scores = [
        scorer.SampleScore(score=scorer.Score(value=v))
        for v in PASS_HAT_K.estimate(n, c, k).tolist()
    ]
    ends = scorer.ci_wilson()(scores)
    return ends["lower"], ends["upper"]


def scorio(n: int, c: Ints, k: int) -> Ends:
    trials = (np.arange(n) < c[:, None]).astype(int)
    *_, low, high = import_module("scorio.eval").pass_hat_k_ci(trials, k)
    return low, high


METHODS = {
    ("population", "passk"): ours("population"),
    ("population", "percentile bootstrap"): bootstrap,
    **({("population", "Inspect's Wilson"): inspect_wilson} if find_spec("inspect_ai") else {}),
    ("suite", "passk"): ours("suite"),
    **({("suite", "scorio"): scorio} if find_spec("scorio") else {}),
}


def simulate(
    rng: np.random.Generator, draws: int, population: str, tasks: int, size: tuple[int, int]
) -> Iterator[Row]:
    n, k = size
    overall = np.mean(ORDINARY[population](EVERY_TASK) ** k)
    for _draw in range(draws):
        rates = ORDINARY[population](rng.random(tasks))
        c = rng.binomial(n, rates)
        for (scope, method), interval in METHODS.items():
            low, high = interval(n, c, k)
            truth = np.mean(rates**k) if scope == "suite" else overall
            yield {
                "scope": scope,
                "method": method,
                "setting": f"{population}, {tasks} tasks, n = {n}, k = {k}",
                "covers": low - 1e-12 <= truth <= high + 1e-12,
                "width": high - low,
            }


def study(draws: int) -> None:
    by = ["scope", "method"]
    rows, worst = sweep_with_worst(simulate, product([draws], ORDINARY, TASKS, SIZES), by)
    settings = rows.groupby([*by, "setting"]).mean()
    our_width = settings.xs("passk", level="method").width
    settings["width"] /= our_width.reindex(settings.index.droplevel("method")).to_numpy()
    table = settings.groupby(by).agg(
        settings=("covers", "size"),
        mean=("covers", "mean"),
        under_90=("covers", lambda covers: (covers < 0.9).sum()),
        median_width_to_ours=("width", "median"),
    )
    show(f"Coverage, {draws} simulated runs per setting", table.join(worst))
