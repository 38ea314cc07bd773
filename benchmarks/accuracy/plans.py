"""Does a recommended design deliver what it promised, under the intervals and tests we report?

Each case draws a first run, plans from it, and then runs the design many times on the true rates.
A plan's promise holds if the first run's estimate is right, so the first run is the one of several
whose estimate is nearest to the truth.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from benchmarks.accuracy.settings import Row, show, sweep
from passk.model.run import Run
from passk.model.weighting import Weighting
from passk.results.planning import verdicts
from passk.results.planning.assumptions import PlanAssumptions, assumptions
from passk.stats.arrays import Floats, Ints
from passk.stats.compare.difference import difference
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Scope
from passk.stats.curves import curve
from passk.stats.intervals.dirichlet import Band
from passk.stats.metrics import PASS_AT_K, PASS_HAT_K, Metric
from passk.stats.plan.designs import Design
from passk.stats.sample import TaskSample
from passk.stats.spread.population import Population, midpoints

TASKS, FIRST_RUNS, FAMILY_SIZE, FAMILY_SHARE = 60, 60, 3, 0.7
SCOPES: tuple[Scope, ...] = ("population", "suite")


@dataclass(frozen=True)
class Case:
    beta: tuple[float, float]
    k: int
    n: tuple[int, ...] = (4,)
    """The first run's trials per task, in turn."""
    metric: Metric = PASS_HAT_K
    structured: bool = False
    """Whether tasks come in families, with uneven weights."""

    @property
    def population(self) -> Population:
        return Population.from_beta(*self.beta)

    def places(self, rng: np.random.Generator, tasks: int) -> Floats:
        """Draw the tasks' quantiles of difficulty. Most tasks in a family share theirs."""
        own, shared = rng.random(tasks), rng.random(tasks)[np.arange(tasks) // FAMILY_SIZE]
        return np.where(self.structured & (rng.random(tasks) < FAMILY_SHARE), shared, own)

    def sample(self, n: Ints, c: Ints) -> TaskSample:
        order = np.arange(len(n))
        plain = TaskSample(ids=order.astype(object), n=n, c=c)
        if not self.structured:
            return plain
        return replace(plain, weight=np.asarray(1 + order % 4, float), family=order // FAMILY_SIZE)

    def truth(self, rates: Floats) -> float:
        weight = 1.0 + self.structured * (np.arange(len(rates)) % 4)
        return float(np.average(self.metric.chance(rates, self.k), weights=weight))


CASES = {
    "moderate": Case((6, 4), 4),
    "past n": Case((2, 1), 8),
    "uneven": Case((0.9, 0.5), 4, n=(12, 12, 12, 2, 2)),
    "deep": Case((0.6, 0.4), 4, n=(1100,)),
    "near-perfect": Case((10, 0.05), 4, n=(8,)),
    "most tie": Case((0.05, 0.05), 4),
    "pass@k": Case((0.5, 4), 8, n=(8,), metric=PASS_AT_K),
    "once": Case((3, 0.5), 4, n=(1,)),
    "families": Case((0.9, 0.5), 4, n=(6,), structured=True),
}


@dataclass(frozen=True)
class Start:
    """A first run, the true rates behind it, and the plan's assumptions."""

    case: Case
    rates: Floats
    sample: TaskSample
    given: PlanAssumptions

    def run(self, rng: np.random.Generator, design: Design, *, keep: bool) -> Band:
        """Run the design. Unless the first run is kept, even its tasks are drawn again."""
        case, scope, new = self.case, self.given.hypothesis.scope, design.tasks - TASKS
        rates = case.population.rates(case.places(rng, design.tasks))
        if keep or scope == "suite":
            rates[:TASKS] = self.rates
        n, c = np.pad(self.sample.n, (0, new)), np.pad(self.sample.c, (0, new))
        total = np.maximum(n, design.trials)
        c = c + rng.binomial(total - n, rates) if keep else rng.binomial(total, rates)
        return curve(case.sample(total, c).counts, case.k, case.metric, scope=scope)


def start(rng: np.random.Generator, case: Case, scope: Scope) -> Start:
    n, wanted = np.resize(case.n, TASKS), case.population.chance(case.k, case.metric)

    def first_run() -> tuple[float, Floats, TaskSample]:
        rates = case.population.rates(case.places(rng, TASKS))
        sample = case.sample(n, rng.binomial(n, rates))
        k = case.k if max(case.n) > 1 else 1  # With no repeats, a plan rests on the pass rate.
        error = curve(sample.counts, k, case.metric).value[0] - case.population.chance(
            k, case.metric
        )
        return abs(error) + abs(case.truth(rates) - wanted), rates, sample

    _, rates, sample = min((first_run() for _ in range(FIRST_RUNS)), key=lambda run: run[0])
    run = Run(
        model="simulated",
        benchmark="",
        task_ids=sample.ids,
        task_benchmarks=np.full(TASKS, "", object),
        graded=n,
        passes=sample.c,
        errors=0 * n,
        weighting=None if sample.weight is None else Weighting.by(sample.weight),
        families=None if sample.family is None else sample.family.astype(str).astype(object),
    )
    given = assumptions(
        run, case.k, case.metric, scope, beta=None, tasks=None, trials=None, new_tasks=True,
        trial_cost=1, task_cost=10,
    )  # fmt: skip
    return Start(case, rates, sample, given)


def precision(
    rng: np.random.Generator, draws: int, name: str, scope: Scope, goal: float
) -> Iterator[Row]:
    """A goal under 1 is the share of today's width to reach, and any other is a budget."""
    first = start(rng, CASES[name], scope)
    planner = first.given.planner
    low, high = planner.today or (0, 1)
    if best := planner.cheapest(goal * (high - low)) if goal < 1 else planner.best(goal):
        bands = [first.run(rng, best, keep=True) for _ in range(draws)]
        got = np.mean([band.high - band.low for band in bands])
        about = {"case": name, "scope": scope, "goal": goal, "tasks": best.tasks, "n": best.trials}
        yield {**about, "delivered": got / best.width}


def target(
    rng: np.random.Generator, draws: int, name: str, scope: Scope, side: int
) -> Iterator[Row]:
    """The target lies 60% of the way from the truth to one end of today's interval."""
    case = CASES[name]
    first = start(rng, case, scope)
    truth = case.population.chance(case.k, case.metric)
    truth = case.truth(first.rates) if scope == "suite" else truth
    value, ends = first.given.hypothesis.value, first.given.planner.today or (0, 1)
    gap = 0.6 * (ends[side > 0] - value)
    if first.given.ranged:  # Only a target outside the range of values has a size.
        value, edge = truth, first.given.values[-(side > 0)]
        gap = edge + 0.6 * (ends[side > 0] - edge) - truth
    sizing = verdicts.settle(first.given, value + gap)
    if sizing.tasks and sizing.trials:
        best = first.given.planner.design(sizing.tasks, sizing.trials)
        bands = [first.run(rng, best, keep=False) for _ in range(draws)]
        power = np.mean([b.high < truth + gap if side > 0 else b.low > truth + gap for b in bands])
        about = {"case": name, "scope": scope, "gap": gap, "tasks": best.tasks, "n": best.trials}
        yield {**about, "delivered": power}


def detection(
    rng: np.random.Generator, draws: int, name: str, scope: Scope, gap: float
) -> Iterator[Row]:
    case = CASES[name]
    k, metric, population = case.k, case.metric, case.population
    value = population.chance(k, metric)
    if not 0 < value + gap < 1:
        return
    sizing = verdicts.detect(start(rng, case, scope).given, gap)
    models = population, population.through(k, value + gap, metric)

    def found(tasks: int, n: Ints, *, alike: bool) -> bool:
        places = midpoints(tasks) if scope == "suite" else case.places(rng, tasks)
        a = case.sample(n, rng.binomial(n, models[0].rates(places)))
        places = places if alike else case.places(rng, tasks)
        b = case.sample(n, rng.binomial(n, models[1].rates(places)))
        band = difference(Pairs.between(a, b), k, (metric,), scope=scope)[metric]
        return bool(band.sign[0] * gap > 0)

    for alike, tasks in ((True, sizing.tasks), (False, sizing.tasks_if_unrelated)):
        if tasks and sizing.trials:
            n = np.full(tasks, sizing.trials)
            about = {"case": name, "scope": scope, "gap": gap, "alike": alike, "tasks": tasks}
            power = np.mean([found(tasks, n, alike=alike) for _ in range(draws)])
            yield {**about, "n": sizing.trials, "delivered": power}


def study(draws: int) -> None:
    checks = {
        "Width delivered over that promised": (precision, draws // 2, (0.5, 2000)),
        "Targets settled, of a promised 80%": (target, 2 * draws, (-1, 1)),
        "Differences found, of a promised 80%": (detection, draws, (-0.1, 0.15)),
    }
    for title, (check, runs, goals) in checks.items():
        rows = sweep(check, product([runs], CASES, SCOPES, goals))
        show(title, rows.groupby("case").delivered.agg(["size", "min", "median", "max"]))
        show("The lowest and highest", rows.sort_values("delivered").iloc[np.r_[:5, -3:0]])
