"""The tasks that a plan starts from, each with pass rates that it could well have."""

from dataclasses import dataclass, replace

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.counts import ALMOST_ZERO, Counts, Scope
from passk.stats.curves import curve
from passk.stats.metrics import Metric
from passk.stats.sample import TaskSample
from passk.stats.spread.heterogeneity import heterogeneity
from passk.stats.spread.icc import icc_interval
from passk.stats.spread.population import Population, midpoints

POOL = 12_000
"""About how many simulated tasks stand for the population."""
_QUANTILES = 3000
_FEWEST_FAMILIES = 30
_CAUTION, _DOUBT, _MOST_DOUBT = 0.4, 1.5, 0.5
_EDGE = 1e-9
_ANY_ICC = 0.4, 0.0, 1.0
"""A middling spread, in which a metric can be the noisiest, and both limits."""


@dataclass(frozen=True)
class Hypothesis:
    """What a plan takes to be true: the metric has this `value` over tasks from `population`."""

    population: Population
    k: int
    metric: Metric
    scope: Scope
    value: float
    assumed: bool
    """True if the population was given, and not fitted to the trials at hand."""
    likely_iccs: tuple[float, ...]
    """A cautiously low icc, and a high one near that which gives the run's mean and `value`."""
    doubt: float = 0
    """The share by which bad luck is enlarged, because a small run shows the noise only roughly."""

    @classmethod
    def assuming(cls, population: Population, k: int, metric: Metric, scope: Scope) -> "Hypothesis":
        value = population.chance(k, metric)
        return cls(population, k, metric, scope, value, assumed=True, likely_iccs=(population.icc,))

    @classmethod
    def spanning(cls, mean: float, k: int, metric: Metric, scope: Scope) -> list["Hypothesis"]:
        """Take the pass rate to be right, with tasks that could be as even or uneven as any."""
        populations = [Population(mean, icc) for icc in _ANY_ICC[: None if 0 < mean < 1 else 1]]
        return [replace(cls.assuming(one, k, metric, scope), assumed=False) for one in populations]

    @classmethod
    def fitted(cls, counts: Counts, k: int, metric: Metric, scope: Scope) -> "Hypothesis":
        """Take the run's estimate to be right. Where it is 0 or unknown, take the fitted Beta's.

        A small run pins the spread down poorly, so it is moved part of the way towards the end
        of its interval that needs more data: uneven tasks for a population, luck for a suite.
        """
        value = float(curve(counts, k, metric, scope=scope).value[0])
        spread, worst = heterogeneity(counts.unweighted), int(scope == "population")
        population = (
            spread.population if spread else Population(counts.passes / counts.trials, worst)
        )
        low, high = (
            population.icc + _CAUTION * (end - population.icc)
            for end in icc_interval(counts.unweighted) or (population.icc, population.icc)
        )
        if not value > ALMOST_ZERO:
            value = population.chance(k, metric)
        matched = population = Population(population.mean, high if worst else low)
        if np.array_equal(counts.units.row_weight, counts.multiplicity):  # No task weighs more.
            matched = population.matching(k, value, metric)
            population = population.through(k, value, metric)
        doubt = min(_DOUBT / counts.units.effective**0.5, _MOST_DOUBT)
        iccs = low, min(high, matched.icc + _CAUTION * (1 - matched.icc))
        return cls(
            population, k, metric, scope, value, assumed=False, likely_iccs=iccs, doubt=doubt
        )


@dataclass(frozen=True, eq=False)
class Pilot:
    """Many copies of the tasks at hand, each with a rate drawn from what its trials suggest."""

    hypothesis: Hypothesis
    at_hand: Ints
    """The trials that each real task has had. The other arrays have an entry per copy."""
    n: Ints
    c: Ints
    rate: Floats
    weight: Floats | None
    family: Ints | None
    """Rising numbers, so that the tasks of a family are neighbours."""

    @property
    def plain(self) -> bool:
        """Whether the tasks are independent and count equally."""
        return self.weight is None and self.family is None

    @property
    def families(self) -> int:
        return len(self.n) if self.family is None else int(self.family[-1]) + 1


def can_plan(sample: TaskSample, k: int) -> bool:
    """Return whether the sample shows enough of how its tasks differ to plan for this k."""
    counts = sample.counts
    return heterogeneity(counts.unweighted) is not None or (k == 1 and not counts.stopping)


def pilot(hypothesis: Hypothesis, tasks: TaskSample | None) -> Pilot:
    """Draw each task's rate from its posterior, with the hypothesis' population as the prior.

    `tasks` may include some that never ran, with n = 0. The rates follow an assumed population
    exactly, and the trials at hand then only say which tasks are the harder ones.
    """
    rng, none = np.random.default_rng(0), np.zeros(1, np.int64)
    given = tasks or TaskSample(ids=none.astype(object), n=none, c=none)
    alone = np.arange(len(given))
    family = alone if given.family is None else np.unique(given.family, return_inverse=True)[1]
    alpha, beta = _prior(hypothesis.population, given.n, given.c, family)
    task, copy = _copies(rng, family)
    n, c = given.n[task], given.c[task]
    rate = rng.beta(alpha[task] + c, beta[task] + (n - c))
    if hypothesis.assumed:
        rate = ranked_like(rate, hypothesis.population)
        c = rng.binomial(n, rate)
    return Pilot(
        hypothesis,
        at_hand=tasks.n if tasks else none[:0],
        n=n,
        c=c,
        rate=rate,
        weight=None if given.weight is None else given.weight[task],
        family=None if given.family is None else copy,
    )


def ranked_like(rates: Floats, population: Population) -> Floats:
    """Return rates from `population` that put the tasks in the same order of difficulty."""
    place = np.empty(len(rates), np.int64)
    place[np.argsort(rates)] = np.arange(len(rates)) * _QUANTILES // len(rates)
    return population.rates(midpoints(_QUANTILES))[place]


def members(sizes: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """List the tasks of the `chosen` families, and for each task its family's place in the list.

    The families have these `sizes` and lie one after another.
    """
    place = np.repeat(np.arange(len(chosen)), sizes[chosen])
    shift = sizes.cumsum()[chosen] - sizes[chosen].cumsum()
    return np.arange(len(place)) + shift[place], place


def _copies(rng: np.random.Generator, family: Ints) -> tuple[Ints, Ints]:
    """Repeat all the families until they fill the pool, or draw some if they overfill it."""
    sizes = np.bincount(family)
    if len(family) <= POOL:
        chosen = np.tile(np.arange(len(sizes)), POOL // len(family))
    else:
        chosen = rng.permutation(len(sizes))[
            : max(len(sizes) * POOL // len(family), _FEWEST_FAMILIES)
        ]
    task, copy = members(sizes, chosen)
    return np.argsort(family, kind="stable")[task], copy


def _prior(population: Population, n: Ints, c: Ints, family: Ints) -> tuple[Floats, Floats]:
    """Return each task's prior Beta. In a family, its mean moves towards the family's."""
    mean = np.full(len(n), population.mean)
    variance = population.icc * population.mean * (1 - population.mean)
    icc = population.icc
    if np.bincount(family).max() > 1 and variance > 0:
        mean = mean + _family_effects(n, c, family, variance)
        mean = np.clip(mean, _EDGE, 1 - _EDGE)
        icc = (variance - mean.var()) / np.mean(mean * (1 - mean))
    size = 1 / np.clip(icc, _EDGE, 1 - 1e-3) - 1
    return size * mean + _EDGE**2, size * (1 - mean) + _EDGE**2


def _family_effects(n: Ints, c: Ints, family: Ints, variance: float) -> Floats:
    """Predict how far each task's family lies from the mean, by a random-effects model."""
    ran = n > 0
    rate = c / np.maximum(n, 1)
    residual = (rate - rate[ran].mean()) * ran
    size, total = np.bincount(family, ran), np.bincount(family, residual)
    siblings = max(size @ (size - 1), 1)
    shared = np.clip((total @ total - residual @ residual) / siblings, 0, variance)
    own = max(rate[ran].var() - shared, _EDGE)
    return np.asarray((shared * total / (shared * size + own))[family])
