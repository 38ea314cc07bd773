"""The offer to stop each task early, which buys a design's precision with fewer trials."""

from dataclasses import dataclass

import numpy as np

from passk.results.estimate import Estimate
from passk.results.planning.assumptions import PlanAssumptions
from passk.stats.arrays import Ints
from passk.stats.metrics import METRICS
from passk.stats.plan.designs import Design
from passk.stats.plan.precision import expected_interval, expected_margins
from passk.stats.plan.simulation import simulate
from passk.stats.plan.stop_early import cheapest_rule
from passk.stats.spread.population import midpoints
from passk.stats.stopping import StoppingRule
from passk.text.words import count, percent, points

_LEAST_SAVING, _BUDGET_SLACK, _RATES = 0.05, 0.05, 400
_MOST_WIDENING = 1.1
"""Equal variance does not always give an equal interval, so that is checked as well."""


@dataclass(frozen=True, kw_only=True)
class EarlyStopping:
    """Run each task until it has had so many failures (or passes) in all, or `most_trials`."""

    stop_after_failures: int | None
    stop_after_passes: int | None
    most_trials: int
    added_trials: int
    cost: float
    """Both are expected values."""
    most_cost: float
    """The cost if no task stops early."""
    saving: float
    """The share of the fixed design's whole cost that is saved, new tasks included."""
    expected: Estimate
    sentence: str
    gives_up: str


def early_stopping(
    given: PlanAssumptions, fixed: Design, *, within_budget: bool
) -> EarlyStopping | None:
    """Return the rule that matches the design's precision; None if none saves enough.

    Within a budget no task may get more trials than in the design, so that the cost cannot exceed
    the design's, and the variance may be 5% larger.
    """
    planner, run = given.planner, given.run
    k, metric, pool = given.hypothesis.k, given.hypothesis.metric.streak, planner.pilot
    if not metric or given.ranged or not fixed.added_trials or fixed.tasks < len(pool.at_hand):
        return None
    events, at_hand = _events(given)
    rates = np.quantile(pool.rate if metric.of_passes else 1 - pool.rate, midpoints(_RATES))
    found = cheapest_rule(
        rates,
        k,
        fixed.trials,
        # The trials at hand must be ones that the rule would have run, or it could not be read.
        fewest_failures=int((events + (events < at_hand)).max(initial=1)),
        most_trials=fixed.trials * (1 if within_budget else 3),
        slack=_BUDGET_SLACK if within_budget else 0,
    )
    if found is None or (run and found.trials < run.n.max()):
        return None
    rule = metric.orient(StoppingRule(failures=found.failures))
    outcomes = simulate(pool, fixed.tasks, found.trials, rule)
    added = max(round(outcomes.n.mean() * fixed.tasks - pool.at_hand.sum()), 1)
    new_tasks = planner.new_tasks(fixed.tasks) * planner.task_cost
    cost = new_tasks + (fixed.cost - new_tasks) * added / fixed.added_trials
    saving, (low, high) = 1 - cost / fixed.cost, expected_interval(outcomes, fixed.tasks)
    if saving < _LEAST_SAVING or high - low > _MOST_WIDENING * fixed.width:
        return None
    (other,) = set(METRICS) - {metric}
    other_k = min(k, found.failures)
    before, after = (
        sum(expected_margins(design, fixed.tasks, other_k, other))
        for design in (simulate(pool, fixed.tasks, fixed.trials), outcomes)
    )
    losses = []
    if after > _MOST_WIDENING * before:
        was, now = (points(width, signed=False) for width in (before, after))
        widens = f"the interval for {other.symbol(other_k)} widens from {was} to {now} points"
        losses += [f"{widens} (model-based)"] * (was != now)
    if other_k < k:
        losses.append(f"{other.symbol()} is only forecast past k = {other_k}")
    events_text = f"{found.failures} {'failures' if metric.of_passes else 'passes'}"
    if found.failures == 1:
        events_text = f"its first {'failure' if metric.of_passes else 'pass'}"
    return EarlyStopping(
        stop_after_failures=found.failures if metric.of_passes else None,
        stop_after_passes=None if metric.of_passes else found.failures,
        most_trials=found.trials,
        added_trials=added,
        cost=cost,
        most_cost=planner.cost(fixed.tasks, found.trials),
        saving=saving,
        expected=Estimate(given.hypothesis.value, low, high, "model"),
        sentence=f"Stop each task after {events_text} or {count(found.trials, 'trial')}, and the "
        f"same precision takes about {given.prices.text(cost)}, a saving of "
        f"{percent(saving, whole=True)} (model-based).",
        gives_up=f"In return, {', and '.join(losses)}." if losses else "",
    )


def _events(given: PlanAssumptions) -> tuple[Ints, Ints]:
    """Return the outcomes at hand that count towards a stop, and the trials, for each task."""
    if given.run is None:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    n, c = given.run.n, given.run.passes
    return c if given.hypothesis.metric.rises else n - c, n
