"""Coverage where tasks come in families, have weights, or are graded with errors."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import expit

from benchmarks.accuracy.populations import EVERY_TASK, ORDINARY
from benchmarks.accuracy.settings import Row, show, sweep_with_worst
from passk.stats.arrays import Floats, Ints
from passk.stats.compare.difference import difference
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Scope
from passk.stats.curves import curve
from passk.stats.grader import Corrected
from passk.stats.metrics import PASS_AT_K, PASS_HAT_K, AtLeast, Metric
from passk.stats.sample import TaskSample

N = 8
KS = np.array([1, 4, 8, 16])
POPULATIONS = ("Beta(6, 4)", "Beta(0.6, 0.4)", "Beta(4.5, 0.25)")
SCOPES: tuple[Scope, ...] = ("population", "suite")
METRICS: dict[str, Metric] = {
    "at least 3 of k": AtLeast(3),
    "pass^k, grader wrong 5% each way": Corrected(PASS_HAT_K, 0.05, 0.05),
    "pass@k, grader wrong 5% each way": Corrected(PASS_AT_K, 0.05, 0.05),
    "pass^k, 20% false passes": Corrected(PASS_HAT_K, 0.2, 0),
    "pass^k, 15% false fails": Corrected(PASS_HAT_K, 0, 0.15),
}


def _sample(rng: np.random.Generator, rates: Floats) -> TaskSample:
    ids = np.arange(len(rates)).astype(object)
    return TaskSample(ids=ids, n=np.full(len(rates), N), c=rng.binomial(N, rates))


def family_rates(
    rng: np.random.Generator, families: int, mean_size: int, shared: float
) -> tuple[Ints, Floats]:
    """Family sizes are geometric, and `shared` of a task's log-odds variance is its family's."""
    family = np.repeat(np.arange(families), rng.geometric(1 / mean_size, families))
    effects = rng.normal(size=families)[family], rng.normal(size=len(family))
    return family, expit(0.7 + 2 * (shared**0.5 * effects[0] + (1 - shared) ** 0.5 * effects[1]))


def families(
    rng: np.random.Generator, draws: int, many: int, mean_size: int, shared: float
) -> Iterator[Row]:
    truths = (family_rates(rng, 200_000, 1, 0)[1][:, None] ** KS).mean(axis=0)
    for _draw in range(draws):
        family, rates = family_rates(rng, many, mean_size, shared)
        independent = _sample(rng, rates)
        grouped = replace(independent, family=family)
        before, after = curve(independent.counts, KS), curve(grouped.counts, KS)
        # A second model that differs by family, but is as good on average.
        other = _sample(rng, rates)
        swap = rng.random(many)[family] < 0.5
        worse = _sample(rng, rates * 0.8)
        a, b = (replace(grouped, c=np.where(side, other.c, worse.c)) for side in (swap, ~swap))
        alarm = difference(Pairs.between(a, b), 4, (PASS_HAT_K,))[PASS_HAT_K].sign[0] != 0
        for i, k in enumerate(KS):
            yield {
                "case": "by family",
                "setting": f"{many} families of about {mean_size}, sharing {shared:.0%}, k = {k}",
                "as_independent": before.low[i] <= truths[i] <= before.high[i],
                "covers": after.low[i] <= truths[i] <= after.high[i],
                "width_ratio": (after.high[i] - after.low[i]) / (before.high[i] - before.low[i]),
                "false_alarms": alarm,
            }


def weights(
    rng: np.random.Generator, draws: int, population: str, tasks: int, tilt: float
) -> Iterator[Row]:
    """Weights are log-normal, and `tilt` makes the easy tasks commoner or rarer."""
    everyone = ORDINARY[population](EVERY_TASK[::20])
    overall = np.average(everyone[:, None] ** KS, axis=0, weights=np.exp(tilt * everyone))
    for _draw in range(draws):
        rates = ORDINARY[population](rng.random(tasks))
        weight = np.exp(tilt * rates + rng.normal(size=tasks))
        counts = replace(_sample(rng, rates), weight=weight).counts
        own = np.average(rates[:, None] ** KS, axis=0, weights=weight)
        for scope, truths in zip(SCOPES, (overall, own), strict=True):
            _, low, high = curve(counts, KS, scope=scope)
            for k, covers in zip(KS, (low <= truths) & (truths <= high), strict=True):
                setting = f"{population} x {tasks}, tilt {tilt}, k = {k}"
                yield {"case": f"weights, {scope}", "setting": setting, "covers": covers}


def metrics(
    rng: np.random.Generator, draws: int, name: str, population: str, tasks: int
) -> Iterator[Row]:
    metric = METRICS[name]
    true, a, b = (metric, 0.0, 0.0)
    if isinstance(metric, Corrected):
        true, a, b = metric.graded, metric.false_pass, metric.false_fail
    ks = KS[[metric.defined_at(k) for k in KS]]
    overall = true.chance(ORDINARY[population](EVERY_TASK[::20])[:, None], ks).mean(axis=0)
    for _draw in range(draws):
        rates = ORDINARY[population](rng.random(tasks))
        counts = _sample(rng, a + (1 - a - b) * rates).counts
        own = true.chance(rates[:, None], ks).mean(axis=0)
        for scope, truths in zip(SCOPES, (overall, own), strict=True):
            _, low, high = curve(counts, ks, metric, scope=scope)
            covered = (low - 1e-9 <= truths) & (truths <= high + 1e-9)
            for k, covers in zip(ks, covered, strict=True):
                setting = f"{population} x {tasks}, k = {k}"
                yield {"case": f"{name}, {scope}", "setting": setting, "covers": covers}


def study(draws: int) -> None:
    sizes = product([draws], (5, 12, 36, 100), (2, 5), (0.3, 0.7))
    rows, worst = sweep_with_worst(families, sizes, ["case"])
    settings = rows.groupby("setting", sort=False).mean(numeric_only=True)
    show(f"Families, {draws} simulated runs per setting", settings.agg(["mean", "min", "max"]))
    show("Measured again", worst)
    failing = settings[settings.as_independent.between(0.85, 0.9)]
    by_count = failing.groupby(failing.index.str.split(" of").str[0], sort=False).width_ratio.mean()
    show("Where independence covers 85% to 90%", failing.agg(["size", "mean", "min", "max"]))
    show("The width there, by the number of families", by_count.to_frame())
    for rows, worst in (
        sweep_with_worst(weights, product([draws], POPULATIONS, (30, 200), (-2, 0, 2)), ["case"]),
        sweep_with_worst(metrics, product([draws], METRICS, POPULATIONS, (30, 200)), ["case"]),
    ):
        covers = rows.groupby(["case", "setting"], sort=False).covers.mean()
        show("Coverage", covers.groupby("case", sort=False).agg(["size", "mean"]).join(worst))
