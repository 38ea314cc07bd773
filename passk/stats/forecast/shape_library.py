"""Which shapes of population could have produced these counts?

A fixed, seeded library of shapes stands in for a prior. A smooth shape mixes two humps, each a Beta
or a logit-normal. A stepped one has up to four distinct pass rates, 0 and 1 among them: these take
pass^k furthest from a smooth shape's while giving the same counts. Weighting the library by the
likelihood of the counts gives a posterior.

A posterior slights whatever lies at the edge of what the counts allow, and the plainest shapes lie
just there: one shared rate, beside some tasks that always or never pass. So these get no prior,
and count if they make the counts at least 2.5% as likely as the best shape does.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, digamma, expit, logit, ndtr, polygamma, xlogy

from passk.stats.arrays import Floats, Ints
from passk.stats.counts import Counts
from passk.stats.forecast.extreme_shapes import extreme_shapes
from passk.stats.intervals.dirichlet import TAIL
from passk.stats.spread.population import midpoints

DRAWS = 1000
_SMOOTH, _STEPPED = 14_000, 34_000
_HUMPS, _MOST_STEPS = 384, 4
_CERTAIN_STEPS = 0.25
"""The share of steps that lie at exactly 0 or 1."""
_SPIKES = np.sin(np.linspace(0, np.pi / 2, 48, endpoint=False)) ** 2
"""The shares of tasks that a plain shape can have at 0 or at 1."""
_FEWEST_EFFECTIVE = 60
_POSSIBLE_ODDS, _FEWEST_POSSIBLE = 500, 150
"""Lenient, because the library's nearest shape fits worse than the true one. Set by simulation."""
_REACH = np.array([[4], [16]])
"""The multiples of n at which the extreme shapes are sought."""
_FAILURE_BINS = np.r_[-1, 0, np.unique(np.round(2 ** (np.arange(96) / 3)))]
"""Upper ends: every count up to 6, then three to a doubling."""
_MOST_CELLS = 96
_TRIALS_RESOLVED = 16

# Pass rates a point apart in the middle, and ever closer towards 1, where large k looks.
_LOGITS = 1.5 * np.sinh(np.linspace(-2.5, 3.4, 192))
_RATES = np.r_[0, expit(_LOGITS[1:-1]), 1]
_EDGES = np.r_[0, expit((_LOGITS[1:] + _LOGITS[:-1]) / 2), 1]


class _Library(NamedTuple):
    """Shape j gives `share[i, j]` of its tasks to part `part[i, j]`, a row of `masses`."""

    masses: Floats
    part: Ints
    share: Floats


@dataclass(frozen=True)
class Shapes:
    """Shapes, as places in the library.

    The library's rates are chances of passing `block` trials in a row, so that it resolves rates
    as close to 1 as the run itself does.
    """

    index: Ints
    block: float

    @property
    def rates(self) -> Floats:
        """The grid of pass rates on which the shapes lie."""
        return np.asarray(_RATES ** (1 / self.block))

    def masses(self) -> Floats:
        """The share of tasks at each of the rates, with a row for each shape."""
        masses, part, share = _library()
        return np.asarray(
            np.einsum("ij,ijr->jr", share[:, self.index], masses[part[:, self.index]])
        )

    def all_pass(self, ks: Ints | Floats) -> Floats:
        """pass^k, with a row for each shape and a column for each k."""
        masses, part, share = _library()
        moments = masses @ _RATES[:, None] ** (ks / self.block)
        curves = np.einsum("ij,ijk->jk", share[:, self.index], moments[part[:, self.index]])
        return np.asarray(curves)


class Candidates(NamedTuple):
    drawn: Shapes
    """Equally likely draws from the posterior."""
    plain: Shapes
    """The plain shapes that the counts do not reject; often none."""
    possible: Shapes
    """The other shapes that the counts do not rule out, however little the prior favours them."""
    extreme: Floats
    """The furthest shapes of any kind that the counts do not reject, as shares at each rate."""

    def at_edge(self, ks: Ints | Floats) -> Floats:
        """pass^k, with a row for each plain or extreme shape."""
        return np.vstack([self.plain.all_pass(ks), self.extreme @ self.plain.rates[:, None] ** ks])


@lru_cache(maxsize=256)
def candidates(counts: Counts, usual_n: int) -> Candidates:
    """The shapes that could have given these counts, resolved for tasks with `usual_n` trials."""
    block = max(1.0, usual_n / _TRIALS_RESOLVED)
    masses, part, share = _library()
    rates = _RATES ** (1 / block)
    if counts.stopping:
        chances, tasks = relative_likelihood(counts.c, counts.n - counts.c, rates), counts.evidence
    else:
        chances, tasks = _cells(counts, rates)
    log = np.zeros(part.shape[1])
    for chance, weight in zip(chances @ masses.T, tasks, strict=True):
        log += weight * np.log(np.einsum("ij,ij->j", share, chance.take(part)) + 1e-30)
    drawn, plain = np.split(log, [_SMOOTH + _STEPPED])
    kept = len(drawn) + np.flatnonzero(plain > log.max() + np.log(TAIL))
    least = min(drawn.max() - np.log(_POSSIBLE_ODDS), _nth_largest(drawn, _FEWEST_POSSIBLE))
    possible = np.flatnonzero(drawn >= least)
    extreme = extreme_shapes(chances, tasks, rates ** (usual_n * _REACH))
    return Candidates(
        Shapes(_resample(drawn), block), Shapes(kept, block), Shapes(possible, block), extreme
    )


def relative_likelihood(passes: Ints | Floats, failures: Ints | Floats, rates: Floats) -> Floats:
    """Each task's likelihood at each rate, over its largest. No stopping rule changes it."""
    log = xlogy(passes[:, None], rates) + xlogy(failures[:, None], 1 - rates)
    return np.asarray(np.exp(log - log.max(axis=1, keepdims=True)))


def _cells(counts: Counts, rates: Floats) -> tuple[Floats, Floats]:
    """Group tasks by trials and failures: each group's chance at each rate, and its size.

    Where n takes very many values, the commonest ones speak for the run.
    """
    bins = np.searchsorted(_FAILURE_BINS, counts.n - counts.c)
    keys, cell = np.unique(counts.n * len(_FAILURE_BINS) + bins, return_inverse=True)
    tasks = np.bincount(cell, counts.evidence).astype(np.float64)
    n, bins = np.divmod(keys, len(_FAILURE_BINS))
    _, size, cells = np.unique(n, return_inverse=True, return_counts=True)
    order = np.argsort(np.bincount(size, tasks), kind="stable")[::-1]
    kept = np.isin(size, order[cells[order].cumsum() - cells[order] < _MOST_CELLS])
    n, bins = n[kept, None], bins[kept, None]

    def at_most(failures: Floats) -> Floats:
        inside = betainc(np.maximum(n - failures, 1), np.maximum(failures + 1, 1), rates)
        return np.where(failures < 0, 0.0, np.where(failures >= n, 1.0, inside))

    chances = at_most(_FAILURE_BINS[bins]) - at_most(_FAILURE_BINS[bins - 1])
    return np.maximum(chances, 0), tasks[kept]


def _nth_largest(values: Floats, nth: int) -> float:
    return float(np.partition(values, -nth)[-nth])


def _resample(log_likelihood: Floats) -> Ints:
    """Systematic draws. Evidence sharper than the library is softened, which widens the band."""
    log = log_likelihood - log_likelihood.max()
    log *= min(1, 30 / max(-_nth_largest(log, _FEWEST_EFFECTIVE), 1))
    while True:
        likely = np.flatnonzero(log > -15)
        weight = np.exp(log[likely])
        if weight.sum() ** 2 >= _FEWEST_EFFECTIVE * (weight @ weight):
            break
        log *= 0.8
    total = weight.cumsum()
    return np.asarray(likely[total.searchsorted(midpoints(DRAWS) * total[-1])])


@cache
def _library() -> _Library:
    """Steps follow Jeffreys' prior, and shares are uniform."""
    rng = np.random.default_rng(0)
    masses = np.vstack([_humps(), np.eye(len(_RATES))])
    steps = (1 - _CERTAIN_STEPS) * np.diff(betainc(0.5, 0.5, _EDGES))
    steps[[0, -1]] += _CERTAIN_STEPS / 2
    smooth = rng.integers(_HUMPS, size=(_MOST_STEPS, _SMOOTH))
    stepped = _HUMPS + rng.choice(len(_RATES), (_MOST_STEPS, _STEPPED), p=steps)
    part = np.hstack([smooth, stepped])
    parts = np.r_[np.full(_SMOOTH, 2), rng.integers(1, _MOST_STEPS + 1, _STEPPED)]
    share = rng.exponential(size=part.shape) * (np.arange(_MOST_STEPS)[:, None] < parts)

    rate, end, spike = np.reshape(np.meshgrid(np.arange(len(_RATES)), [0, 1], _SPIKES), (3, -1))
    plain_part, plain_share = np.zeros((2, _MOST_STEPS, len(rate)))
    plain_part[:2] = _HUMPS + rate, _HUMPS + end * (len(_RATES) - 1)
    plain_share[:2] = 1 - spike, spike
    part = np.hstack([part, plain_part.astype(np.int64)])
    return _Library(masses, part, np.hstack([share / share.sum(axis=0), plain_share]))


def _humps() -> Floats:
    """Means follow Jeffreys' prior, and sqrt(icc) is uniform.

    Every other Beta gives way to the logit-normal with its moments, which has thinner tails.
    """
    place = np.arange(_HUMPS)[:, None]
    mean = np.sin(np.pi / 2 * ((place + 1) * (np.sqrt(5) - 1) / 2 % 1)) ** 2
    size = (_HUMPS / (place + 0.5)) ** 2 - 1
    alpha, beta = mean * size, (1 - mean) * size
    centre = digamma(alpha) - digamma(beta)
    normal = ndtr((logit(_EDGES) - centre) / np.sqrt(polygamma(1, alpha) + polygamma(1, beta)))
    below = np.where(place % 2, normal, betainc(alpha, beta, _EDGES))
    return np.asarray(np.maximum(np.diff(below), 0))
