"""Simulated results of a run that has not been made, and the typical and unlucky runs in them.

A plan is judged by the interval or test that passk would report. Computing that for thousands of
random runs would be slow, so it is computed for a few that are chosen to be typical or unlucky.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.per_task import task_estimates
from passk.stats.plan.pilot import Pilot, members
from passk.stats.sample import TaskSample
from passk.stats.spread.population import midpoints
from passk.stats.stopping import FIXED_N, StoppingRule

Z_UNLUCKY = 0.915
"""One run in 5.5 is worse. The step past one in five allows for the simulation's own error."""
_MOST_TASKS, _MOST_DEEP_TASKS, _DEEP = 40_000, 200, 500
_MOST_FAMILIES = 1500
_ROUNDINGS, _MANY_TASKS = 5, 150


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The trials and passes of each of the pilot's tasks in a simulated run."""

    pilot: Pilot
    n: Ints
    c: Ints
    stopping: StoppingRule = FIXED_N

    def estimates(self) -> Floats:
        """Return each task's unbiased estimate of the metric."""
        given, base = self.pilot.hypothesis, self.n.max() + 1
        rows, row = np.unique(self.n * base + self.c, return_inverse=True)
        n, c = np.divmod(rows, base)
        values, _ = task_estimates(n, c, self.stopping, np.array([given.k]), given.metric)
        return np.asarray(values[row, 0])

    def sample(self, chosen: tuple[Ints, Ints]) -> TaskSample:
        """Return the run that consists of the `chosen` tasks, with their families."""
        (tasks, family), pilot = chosen, self.pilot
        return TaskSample(
            ids=np.empty(len(tasks), object),
            n=self.n[tasks],
            c=self.c[tasks],
            weight=None if pilot.weight is None else pilot.weight[tasks],
            family=None if pilot.family is None else family,
            stopping=self.stopping,
        )


def simulate(
    pilot: Pilot, tasks: int, trials: int, stopping: StoppingRule = FIXED_N, *, afresh: bool = False
) -> Outcomes:
    """Bring the tasks at hand up to `trials`, and add new ones like them until there are `tasks`.

    The first copies stand for the tasks at hand. They keep their results, unless run `afresh`.
    """
    rng = np.random.default_rng(1)
    old = np.arange(len(pilot.n)) < len(pilot.n) * len(pilot.at_hand) / tasks
    n, c = pilot.n * old, pilot.c * old
    if stopping:
        for _trial in range(trials - n.min()):
            running = (n < trials) & ~stopping.stopped(n, c)
            n, c = n + running, c + (running & (rng.random(len(n)) < pilot.rate))
        return Outcomes(pilot, n, c, stopping)
    total = np.maximum(n, trials)
    passes = rng.binomial(total, pilot.rate) if afresh else c + rng.binomial(total - n, pilot.rate)
    return Outcomes(pilot, total, passes)


@dataclass(frozen=True, eq=False)
class Pool:
    """A score for each of the pilot's tasks, from which runs are put together family by family.

    A task with no family is a family of one.
    """

    pilot: Pilot
    score: Floats
    mean: float
    """The true mean score. `shares` corrects the simulated one to it."""

    @cached_property
    def sizes(self) -> Ints:
        family = self.pilot.family
        return np.ones(len(self.score), np.int64) if family is None else np.bincount(family)

    def totals(self, values: Floats) -> Floats:
        """Return each family's weighted sum, in units of the mean family's weight."""
        weight = np.ones(len(values)) if self.pilot.weight is None else self.pilot.weight
        values = values * weight * (len(self.sizes) / weight.sum())
        family = self.pilot.family
        return values if family is None else np.bincount(family, values).astype(np.float64)

    @cached_property
    def influence(self) -> Floats:
        """How far each family pulls a run's estimate from the mean."""
        return self.totals(self.score - self.mean)

    @cached_property
    def shares(self) -> Floats:
        """The chance of drawing each family. A family with no weight is never drawn."""
        used = self._mass > 0
        return tilted(used / used.sum(), self.influence)

    def families(self, tasks: int) -> int:
        return max(round(tasks / self.sizes.mean()), 1)

    def bad_luck(self, noise: Floats, tasks: int) -> float:
        """Return how far the families' mean `noise` is above its expectation in an unlucky run.

        This is the Cornish-Fisher quantile, which allows for skew.
        """
        noise, draws = noise - self.shares @ noise, self.families(tasks)
        variance = self.shares @ noise**2
        if variance < 1e-30:
            return 0.0
        skew = np.clip(self.shares @ (noise * noise**2) / variance**1.5 / np.sqrt(draws), -2, 2)
        # New families are drawn from the few at hand, so no cautious icc covers that doubt.
        doubt = self.pilot.hypothesis.doubt * (1 if self.pilot.family is None else 2)
        z = Z_UNLUCKY * (1 + doubt)
        return float((z + skew * (z**2 - 1) / 6) * np.sqrt(variance / draws))

    def typical(self, tasks: int) -> list[tuple[Ints, Ints]]:
        """Return typical runs. Few tasks cannot hold a rare result in its share, so they vary."""
        ways = 1 if self.pilot.plain and tasks >= _MANY_TASKS else _ROUNDINGS
        runs = [self._systematic(self.shares, tasks, offset) for offset in midpoints(ways)]
        if not self.pilot.plain and self.pilot.hypothesis.scope == "population":
            # This interval is slow to compute, so only the run with the median error is kept.
            runs.sort(key=lambda run: np.linalg.norm(self.influence[run]) / self._mass[run].sum())
            runs = [runs[ways // 2]]
        return [members(self.sizes, run) for run in runs]

    def unlucky(self, harm: Floats, tasks: int) -> tuple[Ints, Ints]:
        """Return a run in which the families' mean `harm` is `bad_luck` above its expectation."""
        excess = harm - self.shares @ harm - self.bad_luck(harm, tasks)
        return members(self.sizes, self._systematic(tilted(self.shares, excess), tasks, 0.5))

    def _systematic(self, shares: Floats, tasks: int, offset: float) -> Ints:
        """Sample the families systematically, in order of influence."""
        order = self._order
        ends = np.floor(self.families(tasks) * shares[order].cumsum() + offset).astype(np.int64)
        return np.repeat(order, np.diff(ends, prepend=0))

    @cached_property
    def _mass(self) -> Floats:
        return self.totals(np.ones(len(self.score)))

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.influence)


def tilted(shares: Floats, values: Floats) -> Floats:
    """Return the shares nearest to these under which `values` average 0, or as near as they can."""
    if np.ptp(values) < 1e-12:  # Only rounding tells them apart, and a tilt would blow that up.
        return shares
    reach = 3 / np.ptp(values)
    for _newton_step in range(12):
        mean = shares @ values
        variance = shares @ (values - mean) ** 2
        if variance < 1e-30 or mean**2 < 1e-8 * variance:
            break
        shares = shares * np.exp(np.clip(-mean / variance, -reach, reach) * (values - mean))
        shares = shares / shares.sum()
    return shares


def simulated_tasks(pilot: Pilot, tasks: int, trials: int) -> int:
    """Return how many of the tasks are simulated. Past that, margins shrink by the square root."""
    if pilot.hypothesis.scope == "suite" and trials > _DEEP:
        return min(tasks, _MOST_DEEP_TASKS)
    return min(
        tasks, _MOST_TASKS if pilot.plain else _MOST_FAMILIES * len(pilot.n) // pilot.families
    )
