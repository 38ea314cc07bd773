"""Do intervals hold when the grader's errors are learned from labels?

truescore's corrected pass@1 joins the study where that package can be imported.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from passk.stats.arrays import Bools, Floats
from passk.stats.compare.difference import difference
from passk.stats.compare.pairs import Pairs
from passk.stats.counts import Scope
from passk.stats.curves import curve
from passk.stats.labels.allocation import split
from passk.stats.labels.correction import Learned
from passk.stats.labels.evidence import Labels
from passk.stats.metrics import PASS_AT_K, PASS_HAT_K, AtLeast, Metric
from passk.stats.sample import TaskSample
from passk.stats.spread.population import Population

Rng = np.random.Generator
Grader = Callable[[Rng, Bools], Bools]


def at_random(false_pass: float, false_fail: float) -> Grader:
    return lambda rng, good: (
        good ^ (rng.random(good.shape) < np.where(good, false_fail, false_pass))
    )


def stuck(rng: Rng, good: Bools) -> Bools:
    """It passes every trial of 15% of tasks, and fails every trial of 5%."""
    task = rng.random((len(good), 1))
    return np.asarray((good | (task < 0.15)) & (task < 0.95))


def on_some_tasks(share: float, rate: float) -> Grader:
    return lambda rng, good: (
        good ^ ((rng.random((len(good), 1)) < share) & (rng.random(good.shape) < rate))
    )


def by_difficulty(easy: tuple[float, float], hard: tuple[float, float]) -> Grader:
    """Its error rates depend on whether most of a task's trials really pass."""
    return lambda rng, good: np.where(
        good.mean(axis=1, keepdims=True) > 0.5,
        at_random(*easy)(rng, good),
        at_random(*hard)(rng, good),
    )


@dataclass(frozen=True)
class Setting:
    beta: tuple[float, float] = (4, 1)
    tasks: int = 200
    n: int = 8
    k: int = 4
    grader: Grader = at_random(0.15, 0.05)  # noqa: RUF009
    labels: int = 100
    choice: str = "random"
    metric: Metric = PASS_HAT_K
    scope: Scope = "population"


USUAL = Setting()
UNEVEN = Setting(beta=(0.6, 0.3), n=4, labels=150)
SETTINGS = {
    "100 random labels": USUAL,
    "100 chosen labels": replace(USUAL, choice="chosen"),
    "20 random labels": replace(USUAL, labels=20),
    "20 chosen labels": replace(USUAL, labels=20, choice="chosen"),
    "800 random labels": replace(USUAL, labels=800),
    "Every trial of 12 tasks": replace(USUAL, labels=96, choice="whole tasks"),
    "A perfect grader": replace(USUAL, grader=at_random(0, 0)),
    "Errors too rare to find, 2,000 tasks": replace(USUAL, grader=at_random(0, 0.02), tasks=2000),
    "Rare false passes, 2,000 tasks": replace(USUAL, grader=at_random(0.12, 0), tasks=2000, k=1),
    "A near-perfect agent": replace(USUAL, beta=(99, 1)),
    "The same, with chosen labels": replace(USUAL, beta=(99, 1), choice="chosen"),
    "The same, and a lenient grader": replace(USUAL, beta=(49, 1), grader=at_random(0.5, 0)),
    "Stuck on 20% of tasks": replace(USUAL, grader=stuck),
    "Stuck, with chosen labels": replace(USUAL, grader=stuck, choice="chosen"),
    "Stuck, with 400 labels": replace(USUAL, grader=stuck, labels=400),
    "Always wrong on 7% of tasks": replace(USUAL, grader=on_some_tasks(0.07, 1), choice="chosen"),
    "A coin flip on 15% of tasks": replace(USUAL, grader=on_some_tasks(0.15, 0.5), choice="chosen"),
    "Lenient on easy tasks": replace(UNEVEN, grader=by_difficulty((0.9, 0), (0.02, 0))),
    "Lenient on hard tasks": replace(UNEVEN, grader=by_difficulty((0, 0), (0.5, 0))),
    "Harsh on hard tasks, pass@4": replace(
        UNEVEN, grader=by_difficulty((0, 0), (0, 0.7)), metric=PASS_AT_K
    ),
    "Harsh on easy tasks": replace(USUAL, grader=by_difficulty((0, 0.1), (0.2, 0))),
    "pass@4, weak agent": replace(USUAL, beta=(0.5, 1.5), metric=PASS_AT_K, choice="chosen"),
    "At least 3 of 4, uneven tasks": replace(USUAL, beta=(0.5, 0.3), metric=AtLeast(3)),
    "pass^8, 50 tasks": replace(USUAL, tasks=50, k=8, choice="chosen"),
    "Suite scope": replace(USUAL, scope="suite", choice="chosen"),
}


def labelled_run(
    rng: Rng, rates: Floats, setting: Setting
) -> tuple[TaskSample, Bools, Bools, Bools]:
    """Return the sample, and each trial's real outcome, its grade and whether it has a label."""
    good = rng.random((len(rates), setting.n)) < rates[:, None]
    grade = setting.grader(rng, good)
    ids, n = np.arange(len(rates)).astype(object), np.full(len(rates), setting.n)
    sample, seen = TaskSample(ids=ids, n=n, c=grade.sum(axis=1)), np.zeros(good.size, bool)
    if setting.choice == "chosen":
        for size, value in zip(split(sample, setting.labels), (1, 0), strict=True):
            seen[rng.choice(np.flatnonzero(grade == value), size, replace=False)] = True
    elif setting.choice == "random":
        seen[rng.choice(good.size, setting.labels, replace=False)] = True
    else:
        seen[: setting.labels] = True
    has = seen.reshape(good.shape)
    cells = has & grade, has & grade & ~good, has & ~grade, has & ~grade & good, has & False
    return replace(sample, labels=np.sum(cells, axis=2).T), good, grade, has


def coverage(setting: Setting, draws: int, seed: int = 0) -> tuple[float, float]:
    """Return how often the interval holds the truth, and its mean width."""
    rng, metric, (a, b) = np.random.default_rng(seed), setting.metric, setting.beta
    truth, found = Population(a / (a + b), 1 / (a + b + 1)).chance(setting.k, metric), []
    for _ in range(draws):
        rates = rng.beta(a, b, setting.tasks)
        if setting.scope == "suite":
            truth = metric.chance(rates, setting.k).mean()
        counts = labelled_run(rng, rates, setting)[0].counts
        _, (low,), (high,) = curve(counts, setting.k, Learned(metric), scope=setting.scope)
        found.append((low <= truth <= high, high - low))
    covered, width = np.mean(found, axis=0)
    return covered, width


def called_different(graders: tuple[Grader, Grader], draws: int, *, pooled: bool) -> Floats:
    """How often two equally good models differ in pass^4: as graded, and with their labels."""
    rng, found = np.random.default_rng(1), []
    for _ in range(draws):
        rates = rng.beta(*USUAL.beta, USUAL.tasks)
        sides = [
            labelled_run(rng, rates, replace(USUAL, grader=one, choice="chosen"))[0]
            for one in graders
        ]
        own = [labels for side in sides if (labels := side.counts.labels)]
        metrics = PASS_HAT_K, Learned(PASS_HAT_K, Labels.pooled(own) if pooled else None)
        found.append([difference(Pairs.between(*sides), 4, (m,))[m].sign[0] != 0 for m in metrics])
    return np.asarray(np.mean(found, axis=0))


def against_truescore(draws: int) -> None:
    """pass@1 from the same random labels. truescore cannot cluster partly labelled tasks."""
    try:
        from truescore.correct import ppi_estimate, rogan_gladen_estimate
    except ImportError:
        return
    rng = np.random.default_rng(2)
    for name, setting in {
        "100 labels": USUAL,
        "20 labels": replace(USUAL, labels=20),
        "Near-perfect": replace(USUAL, beta=(99, 1)),
    }.items():
        ends: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for _ in range(draws):
            sample, good, grade, has = labelled_run(rng, rng.beta(*setting.beta, 200), setting)
            _, (low,), (high,) = curve(sample.counts, 1, Learned(PASS_HAT_K))
            ends["passk"].append((low, high))
            given = grade.ravel() * 1, good[has] * 1, np.flatnonzero(has)
            for peer in (ppi_estimate, rogan_gladen_estimate):
                with suppress(ValueError):
                    found = peer(*given)
                    ends[peer.__name__].append((found.low, found.high))
        truth = setting.beta[0] / sum(setting.beta)
        for method, own in ends.items():
            low, high = np.transpose(own)
            covered, width = np.mean((low <= truth) & (truth <= high)), np.mean(high - low)
            print(
                f"{name}, {method}: {len(own)} answers cover {covered:.1%}, {width * 100:.1f} wide"
            )


def study(draws: int) -> None:
    for name, setting in SETTINGS.items():
        covered, width = coverage(setting, draws)
        print(f"{name:40} covers {covered:.1%}, {width * 100:.1f} points wide", flush=True)
    for name, other, pooled in (
        ("A grader that favours one", at_random(0.5, 0.01), False),
        ("An even-handed grader, labels pooled", USUAL.grader, True),
    ):
        graded, corrected = called_different((USUAL.grader, other), draws, pooled=pooled)
        print(f"{name}: equal models differ in {graded:.1%} as graded, {corrected:.1%} corrected")
    against_truescore(draws)
