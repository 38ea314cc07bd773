"""Which tasks x trials to buy: the cheapest for a precision, or the best for a budget."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal

import numpy as np

from passk.stats.arrays import Floats, Ints
from passk.stats.plan.pilot import Pilot
from passk.stats.plan.precision import expected_interval
from passk.stats.plan.search import smallest_below
from passk.stats.plan.simulation import simulate

MOST_TASKS = 10_000_000
MOST_TRIALS = 100_000
NEXT_TO_NOTHING = 0.05
"""Narrowing an interval by less than this share is not worth paying for."""
_REAL_SAVING = 0.25
_RUNGS = 8
Measure = Literal["width", "precision"]


@dataclass(frozen=True)
class Design:
    """So many `tasks` in all, each with at least so many `trials`."""

    tasks: int
    trials: int
    added_trials: int
    cost: float
    low: float
    high: float
    """The expected ends of the 95% interval that passk would display."""
    width: float
    precision: float
    """That interval's half-width over the metric's value.

    With several pilots, the ends span all their intervals, and these two are the worst of any.
    """


@dataclass(frozen=True, eq=False, kw_only=True)
class Planner:
    """Prices designs and searches among them. The trials and tasks at hand are free."""

    pilots: tuple[Pilot, ...]
    """The same tasks under each hypothesis that a design must serve."""
    trial_costs: Floats
    """The cost of one trial of each task at hand."""
    trial_cost: float
    """The cost of one trial of a new task."""
    task_cost: float
    fewest_tasks: int
    fewest_trials: int
    fixed_tasks: bool
    """True if a design cannot have more than `fewest_tasks`."""
    fixed_trials: int | None = None
    """The trials per task that every design must have."""
    today: tuple[float, float] | None = None
    """The interval that is displayed now, which is also that of a design that adds nothing."""
    _designs: dict[tuple[int, int], Design] = field(default_factory=dict, init=False)

    @property
    def pilot(self) -> Pilot:
        return self.pilots[0]

    @property
    def depths(self) -> range:
        """The trials per task that a design may have."""
        most = max(MOST_TRIALS, 4 * self.fewest_trials, 4 * int(self.pilot.at_hand.max(initial=0)))
        return range(self.fixed_trials or self.fewest_trials, (self.fixed_trials or most) + 1)

    def top_up(self, tasks: int, trials: int) -> Ints:
        """Return the trials to add to each task at hand. Fewer `tasks` are a random subset."""
        added = np.maximum(trials - self.pilot.at_hand, 0)
        if tasks < len(added):
            added[np.random.default_rng(0).permutation(len(added))[tasks:]] = 0
        return added

    def new_tasks(self, tasks: int) -> int:
        return max(tasks - len(self.pilot.at_hand), 0)

    def cost(self, tasks: int, trials: int) -> float:
        new = self.new_tasks(tasks) * (self.task_cost + trials * self.trial_cost)
        return float(f"{self.trial_costs @ self.top_up(tasks, trials) + new:.13g}")

    def design(self, tasks: int, trials: int) -> Design:
        if (tasks, trials) not in self._designs:
            self._designs[tasks, trials] = self._design(tasks, trials)
        return self._designs[tasks, trials]

    def tradeoff(self, budget: float) -> list[Design]:
        """Return what the budget buys at each of a ladder of trials per task."""
        deepest = self.deepest(budget)
        if deepest is None or self.fixed_tasks:
            return [deepest] if deepest else []
        least, k = self.depths[0], self.pilot.hypothesis.k
        ladder = np.geomspace(least, min(deepest.trials, max(16 * least, 64)), _RUNGS).round()
        rungs = sorted(n for n in {*map(int, ladder), 3 * k} if least <= n < deepest.trials)
        return [self._widest(budget, trials) for trials in [*rungs, deepest.trials]]

    def deepest(self, budget: float) -> Design | None:
        """Spend the budget on trials of the fewest tasks. None if it cannot buy enough of them."""
        tasks, sizes = self.fewest_tasks, self.depths
        bought = bisect_right(sizes, budget, key=lambda trials: self.cost(tasks, trials))
        return self.design(tasks, sizes[bought - 1]) if bought else None

    def best(self, budget: float, by: Measure = "width") -> Design | None:
        """Return the design with the narrowest interval that the budget buys, if it buys any."""
        useful = [design for design in self.tradeoff(budget) if design.added_trials]
        return min(useful, key=attrgetter(by, "cost"), default=None)

    def least(self) -> Design:
        """Return the smallest design that is allowed. It may add nothing."""
        return self.design(self.fewest_tasks, self.depths[0])

    def cheapest(self, goal: float, by: Measure = "width") -> Design | None:
        """Return the cheapest design whose interval is this narrow; None if it is out of reach."""

        def more_trials() -> Design | None:
            tasks, span = self.fewest_tasks, (self.depths[0], self.depths[-1])
            trials = smallest_below(lambda n: getattr(self.design(tasks, n), by), goal, *span)
            return None if trials is None else self.design(tasks, trials)

        def more_tasks(trials: int) -> Design | None:
            span = self.fewest_tasks, MOST_TASKS
            tasks = smallest_below(lambda t: getattr(self.design(t, trials), by), goal, *span)
            return None if tasks is None else self.design(tasks, trials)

        if self.fixed_tasks:
            return more_trials()
        # The best use of what one design costs shows how many trials a task should get.
        first = more_tasks(self.depths[0])
        better = self.best(first.cost, by) if first else None
        if first is None or better is None or better.trials == first.trials:
            return first
        second = more_trials() if better.tasks == self.fewest_tasks else more_tasks(better.trials)
        return second if second and second.cost < first.cost else first

    def trimmed(self, design: Design) -> Design:
        """Cut a design back to where the rest of it buys next to nothing, if that saves much."""
        width = design.width / (1 - NEXT_TO_NOTHING)
        most = (1 - _REAL_SAVING) * design.cost
        if self.cost(self.fewest_tasks, design.trials) <= most:
            wide = self._widest(most, design.trials)
            if wide.width >= width and wide.tasks > self.fewest_tasks:
                return design
        deepens = design.tasks == self.fewest_tasks and not self.fixed_tasks
        less = (replace(self, fixed_tasks=True) if deepens else self).cheapest(width)
        return less if less and less.cost <= most else design

    def capped(self, design: Design, fine: float) -> Design:
        """Stop at a width that is `fine`, and at the depth where more trials buy next to nothing.

        Neither point depends on the design's cost, so every budget that passes it stops there.
        """
        if design.width < fine:
            return min(self.cheapest(fine) or design, design, key=attrgetter("cost"))
        if not self.top_up(design.tasks, design.trials).any():
            return design
        floor = self.design(self.fewest_tasks, self.depths[-1]).width
        enough = replace(self, fixed_tasks=True).cheapest(floor / (1 - NEXT_TO_NOTHING))
        if enough is None or enough.trials >= design.trials:
            return design
        return self._widest(design.cost, enough.trials) if design.tasks > enough.tasks else enough

    def _widest(self, budget: float, trials: int) -> Design:
        sizes = range(self.fewest_tasks, max(MOST_TASKS, self.fewest_tasks) + 1)
        bought = bisect_right(sizes, budget, key=lambda tasks: self.cost(tasks, trials))
        return self.design(sizes[bought - 1], trials)

    def _design(self, tasks: int, trials: int) -> Design:
        added = int(self.top_up(tasks, trials).sum()) + self.new_tasks(tasks) * trials
        known = None if added else self.today
        ends = [known or expected_interval(simulate(p, tasks, trials), tasks) for p in self.pilots]
        (lows, highs), widths = zip(*ends, strict=True), [high - low for low, high in ends]
        precision = max(
            width / 2 / pilot.hypothesis.value if pilot.hypothesis.value else math.inf
            for width, pilot in zip(widths, self.pilots, strict=True)
        )
        cost = self.cost(tasks, trials)
        return Design(tasks, trials, added, cost, min(lows), max(highs), max(widths), precision)
