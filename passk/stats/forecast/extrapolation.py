"""pass^k for more attempts than some task has trials."""

from dataclasses import dataclass

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.counts import Counts, Scope
from passk.stats.forecast.shape_library import DRAWS, Shapes, candidates
from passk.stats.forecast.suite_posterior import suite_range
from passk.stats.forecast.tail_fit import tail_fit
from passk.stats.intervals.dirichlet import TAIL, Band
from passk.stats.intervals.measured import measured_bounds
from passk.stats.metrics import PASS_HAT_K
from passk.stats.per_task import measured_to, task_estimates

_NEVER_ZERO = 1e-200
_SHAPE_TAIL = 0.005
"""Sharp levels of pass rate lie far out in the posterior, so 95% of it covers them too rarely."""
_LEAST_TRUSTED = 0.001
"""A smaller lower bound depends on details that the counts do not show, so it is set to 0."""


@dataclass(frozen=True)
class _Groups:
    """Groups of like tasks, and what their own trials say about each k.

    `passed[g, j]` is the group's mean estimate of pass^min(k, n). Past n that is 0 for a task with
    a failure, and 1 for a `flawless` one, whose further attempts are left to the model.
    """

    ks: Ints
    """The last measured k, the usual n, and then each k that was asked for."""
    tasks: Floats
    passed: Floats
    flawless: Ints
    flawless_n: Floats

    @property
    def shares(self) -> Floats:
        """The groups' weights as they were seen, in one row."""
        return np.asarray(self.tasks[None] / self.tasks.sum())

    @property
    def model_ks(self) -> Floats:
        """Where `total` needs a model's curve: each k, then each flawless group's n."""
        return np.asarray(np.r_[self.ks, self.flawless_n])

    def total(self, weights: Floats, curves: Floats) -> Floats:
        """The weighted sum over tasks, for each row of `curves`."""
        at_k, at_own_n = np.hsplit(curves + _NEVER_ZERO, [len(self.ks)])
        beyond = self.ks > self.flawless_n[:, None]
        measured = self.passed.copy()
        measured[self.flawless] *= ~beyond
        modelled = at_k * (weights[:, self.flawless] / at_own_n @ beyond)
        return np.asarray(weights @ measured + modelled)


def forecast(counts: Counts, ks: Ints, scope: Scope = "population") -> Band:
    """What would pass^k be, for k past the last one that is measured?

    Only a task that has not failed yet needs a model: the chance that it goes on passing. The
    value takes that from the Betas that fit the reliable tasks. The band also admits other shapes
    and, for a population, the luck of which tasks were drawn. With one trial per task the value
    is NaN.
    """
    limits = assumption_free(counts, ks, scope)
    if counts.max_n == 1:
        return limits
    groups, fit = _groups(counts, ks), tail_fit(counts)
    value = fit.weight @ groups.total(groups.shares, fit.all_pass(groups.model_ks))
    value = np.clip(value[2:], limits.low, limits.high)
    if scope == "suite":
        # Where most tasks measure k, the model may not claim more than their trials show.
        usual_n = groups.ks[1:2]
        low, high = np.where(ks > usual_n, suite_range(counts, ks, int(usual_n[0])), limits[1:])
        low = np.where(
            ks > usual_n, np.minimum(low, assumption_free(counts, usual_n, scope).low), low
        )
    else:
        shapes = candidates(counts, int(groups.ks[1]))
        ends = np.vstack([*_ends(counts, groups, shapes.drawn), shapes.at_edge(ks)])
        # No shape can rule out tasks that always pass but are too rare to have been drawn.
        low, high = (
            ends.min(axis=0),
            ends.max(axis=0).clip(1 - TAIL ** (1 / counts.units.effective)),
        )
    low[low < _LEAST_TRUSTED] = 0
    return Band(value, np.clip(low, limits.low, value), np.clip(high, value, limits.high))


def model_range(counts: Counts, ks: Ints) -> Band:
    """How far the forecast moves with the shape alone, if the tasks drawn are typical."""
    groups = _groups(counts, ks)
    found = candidates(counts, int(groups.ks[1]))
    drawn, edge = (
        groups.total(groups.shares, curves(groups.model_ks))[:, 2:]
        for curves in (found.drawn.all_pass, found.at_edge)
    )
    ends = np.vstack([np.quantile(drawn, [TAIL, 1 - TAIL], axis=0), edge])
    return Band(np.median(drawn, axis=0), ends.min(axis=0), ends.max(axis=0))


def assumption_free(counts: Counts, ks: Ints, scope: Scope = "population") -> Band:
    """What can be said of pass^k whatever the shape of the population? The value is NaN.

    At best, a task that has not failed never will. At worst it fails at once, but by Jensen's
    inequality pass^k is never under (pass^n)^(k/n).
    """
    last = measured_to(counts, PASS_HAT_K)
    distinct, place = np.unique(np.r_[last, np.minimum(ks, counts.max_n + 1)], return_inverse=True)
    _, _, low, high = np.array(measured_bounds(counts, distinct, PASS_HAT_K, scope))[:, place]
    return Band(np.full(len(ks), np.nan), np.maximum(low[0] ** (ks / last), low[1:]), high[1:])


def _ends(counts: Counts, groups: _Groups, shapes: Shapes) -> tuple[Floats, Floats]:
    """The measured interval's Dirichlet weights and pseudo-task, extended by each likely shape."""
    curves = shapes.all_pass(groups.model_ks) + _NEVER_ZERO
    curves = curves[np.argsort(curves[:, 1], kind="stable")]
    goes_on = np.minimum(curves[:, : len(groups.ks)] / curves[:, 1:2], 1)
    rng = np.random.default_rng(0)
    weights = rng.gamma(np.r_[groups.tasks, 1], size=(DRAWS, len(groups.tasks) + 1))
    weights, pseudo = np.hsplit(weights / weights.sum(axis=1, keepdims=True), [-1])

    def end(flawless: Floats, level: float, measured: Floats) -> Floats:
        # Pair the draws that favour reliable tasks with the shapes that favour them too.
        order = np.argsort(weights @ groups.passed[:, 1] + flawless[:, 0], kind="stable")
        draws = groups.total(weights[order], curves) + flawless[order] * goes_on
        quantile = np.sort(draws, axis=0)[round(level * (DRAWS - 1))]
        # Scale to the measured bound, so that the band has no jump where the forecast begins.
        return np.asarray(quantile[2:] * (measured / quantile[0] if quantile[0] > 0 else 0))

    _, _, low, high = measured_bounds(counts, groups.ks[:1], PASS_HAT_K, "population")
    return end(np.zeros_like(pseudo), _SHAPE_TAIL, low), end(pseudo, 1 - _SHAPE_TAIL, high)


def _groups(counts: Counts, ks: Ints) -> _Groups:
    """Tasks with nearly the same n and failures share a group, which bounds the cost."""
    last = measured_to(counts, PASS_HAT_K)
    ks = np.r_[last, last if counts.stopping else counts.median_n, ks]
    used = counts.evidence > 0
    n, c, evidence = counts.n[used], counts.c[used], counts.evidence[used]
    key = np.round(4 * np.log2(n)) * 4096 + np.round(8 * np.log2(n - c + 1))
    key[c < last] = 0  # With too few passes for any streak, tasks need not be told apart.
    key = np.where(c == n, -np.round(16 * np.log2(n)) - 1, key)  # Flawless tasks go by n alone.
    keys, group = np.unique(key, return_inverse=True)
    tasks = np.bincount(group, evidence).astype(np.float64)
    passed = np.zeros((len(keys), len(ks)))
    at_best = task_estimates(n, c, counts.stopping, ks, PASS_HAT_K)[1]
    np.add.at(passed, group, evidence[:, None] * at_best)
    flawless = np.flatnonzero(keys < 0)
    mean_n = (np.bincount(group, evidence * n) / tasks).round(6)
    return _Groups(ks, tasks, passed / tasks[:, None], flawless, mean_n[flawless])
