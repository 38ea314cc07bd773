"""What a plan rests on: the tasks at hand, what is believed of their pass rates, and prices."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from passk.model.analysis import require_supported
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.estimate import Estimate, estimates
from passk.results.result import NOT_IN_JSON
from passk.stats.counts import Scope
from passk.stats.curves import curve
from passk.stats.metrics import Metric
from passk.stats.plan.designs import Design, Planner
from passk.stats.plan.pilot import Hypothesis, can_plan, pilot
from passk.stats.sample import TaskSample
from passk.stats.spread.population import Population
from passk.stats.stopping import FIXED_N
from passk.text.words import SCOPE, amount, count, in_points, percent, points

USUAL_TASKS, _FEWEST_TASKS = 100, 10
TrialCost = float | Literal["logged"]


@dataclass(frozen=True)
class Prices:
    per_trial: float
    """With logged costs, this is their mean, and each task at hand has its own."""
    per_task: float
    unit: Literal["trials", "logged", "given"]
    logged: float | None
    """The mean cost of a trial in the log, whether or not it is used."""

    def text(self, cost: float) -> str:
        """Write a cost with its unit."""
        if self.unit == "logged":
            return f"${cost:,.2f}" if 0.1 <= cost < 100 else f"${amount(cost)}"
        if self.unit == "given":
            return f"{amount(cost)} cost unit{'' if cost == 1 else 's'}"
        if self.per_task:
            return "1 trial's worth" if cost == 1 else f"{amount(cost)} trials' worth"
        return "1 trial" if cost == 1 else f"{amount(cost)} trials"

    def of(self, trials: int, cost: float) -> str:
        """Write the cost of so many trials. One that counts new tasks as trials gives both."""
        if self.unit != "trials" or not self.per_task:
            return self.text(cost)
        return count(trials, "trial") + f" ({self.text(cost)} in all)" * (cost != trials)


@dataclass(frozen=True, kw_only=True)
class PlanAssumptions:
    source: str
    hypothesis: Hypothesis
    prices: Prices
    tasks: int
    """The tasks to plan for unless a goal needs more: those asked for, those at hand, or 100."""
    today: Estimate | None
    left_out: int
    """The loaded tasks, where fewer were asked for and the plan starts afresh."""
    run: Run | None = field(metadata=NOT_IN_JSON)
    """The run whose tasks and trials are at hand."""
    planner: Planner = field(metadata=NOT_IN_JSON)

    @property
    def symbol(self) -> str:
        return self.hypothesis.metric.symbol(self.hypothesis.k)

    @property
    def ranged(self) -> bool:
        """Whether the run leaves open how uneven its tasks are, so that the plan allows for any."""
        return len(self.planner.pilots) > 1

    @property
    def values(self) -> list[float]:
        """The values that the plan takes the metric to have, from the lowest."""
        return sorted(pilot.hypothesis.value for pilot in self.planner.pilots)

    @property
    def value_text(self) -> str:
        ends = (percent(self.values[end], whole=self.ranged) for end in (0, -1))
        return " to ".join(dict.fromkeys(ends))

    def expected(self, design: Design) -> Estimate:
        """The interval that would be displayed after running the design."""
        if self.today and not design.added_trials:
            return self.today
        value = None if self.ranged else self.hypothesis.value
        return Estimate(value, design.low, design.high, "model")

    def interval(self, design: Design) -> str:
        """Write that interval, with one more digit if it would else read as today's."""
        expected, today = self.expected(design), self.today
        alike = bool(today and design.added_trials and expected.span() == today.span())
        if self.ranged and design.added_trials:
            width = in_points(points(design.width, signed=False, whole=True))
            return f"at most {width} in width"
        return expected.span(exact=alike)

    def takes(self, design: Design) -> str:
        return self.prices.of(design.added_trials, design.cost)

    def action(self, design: Design) -> str:
        """Say what to run, as an instruction that starts in lower case."""
        have, each = len(self.planner.pilot.at_hand), f"{count(design.trials, 'trial')} each"
        new = self.planner.new_tasks(design.tasks)
        topped_up = np.count_nonzero(self.planner.top_up(design.tasks, design.trials))
        if not have:
            afresh = f"set aside your {count(self.left_out, 'task')}, and " if self.left_out else ""
            return f"{afresh}run {count(new, 'task')} with {each}"
        add = f"add {count(new, 'new task')} with {each}"
        some = "your" if topped_up == have else f"{topped_up:,} of your"
        if new and topped_up:
            return f"{add}, and bring {some} {count(have, 'task')} up to {design.trials:,}"
        if topped_up:
            return f"bring {some} {count(have, 'task')} up to {each}"
        return add if new else "run nothing more"

    @property
    def method(self) -> str:
        given, pool = self.hypothesis, self.planner.pilot
        said = [
            f"The plan is model-based: it simulates {self.source}, taking {self.symbol} to be "
            f"{self.value_text}. Ranges are the 95% intervals that passk would display for "
            f"{SCOPE[given.scope]}."
        ]
        if self.run and (missing := int((pool.at_hand == 0).sum())):
            said.append(f"It includes {count(missing, 'planned task')} with no counted trial yet.")
        if pool.family is not None:
            said.append("New tasks are taken to come in new families, as large as today's.")
        if pool.weight is not None:
            said.append("New tasks are taken to have weights like today's.")
        if self.run and self.run.weighting and self.run.weighting.shares:
            said.append(f"As given, {self.run.weighting.stated}.")
        if given.metric.corrects:
            said.append("It takes the grader's error rates to be exactly those given.")
        if self.run and self.run.sample.stopping:
            said.append(
                "Trials stopped on their outcomes, so the plan first brings every task up to the "
                "same number."
            )
        return " ".join(said)


def assumptions(
    run: Run | None,
    k: int,
    metric: Metric,
    scope: Scope,
    *,
    beta: tuple[float, float] | None,
    tasks: int | None,
    trials: int | None,
    new_tasks: bool,
    trial_cost: TrialCost,
    task_cost: float,
) -> PlanAssumptions:
    """Plan on the assumed Beta if there is one, and else on the run's own tasks.

    Every design then has the `tasks` and the `trials` per task that are given.
    """
    require_supported(metric, k, use="plan")
    if trials and trials < k:
        raise PasskError(
            f"Measuring k = {k:,} takes at least {k:,} trials per task, not {trials:,}."
        )
    today = estimates(run.sample, [k], metric, scope)[0] if run else None
    if beta:
        source = f"pass rates from an assumed Beta({beta[0]:g}, {beta[1]:g})"
        hypotheses = [Hypothesis.assuming(Population.from_beta(*beta), k, metric, scope)]
    elif run is None or today is None:
        raise PasskError(
            "A plan needs a run to start from, or an assumed Beta" + hint("beta", value="6,4")
        )
    elif can_plan(run.sample, k) or today.basis == "measured":
        source, hypotheses = (
            "tasks like this run's",
            [Hypothesis.fitted(run.counts, k, metric, scope)],
        )
    elif (rate := float(curve(run.counts, 1).value[0])) >= 0:
        source = f"tasks with this run's pass rate of {percent(rate)}, however uneven they are"
        hypotheses = Hypothesis.spanning(rate, k, metric, scope)
    else:
        raise PasskError(
            f"{run.label} does not show its pass rate, because its trials stopped on their "
            "outcomes. Plan from assumed pass rates instead" + hint("beta", value="6,4")
        )
    planned = _planned_tasks(run) if run else None
    pilots = tuple(pilot(hypothesis, planned) for hypothesis in hypotheses)
    prices, have, left_out = _prices(run, trial_cost, task_cost), len(pilots[0].at_hand), 0
    if tasks and have and tasks != have and not new_tasks:
        raise PasskError(
            f"With no new tasks, a plan has the run's {count(have, 'task')}, not {tasks:,}. "
            "Leave out the number of tasks, or allow new ones" + hint("tasks")
        )
    if tasks and tasks < have:  # A smaller benchmark than this one starts afresh.
        run, today, have, left_out = None, None, 0, have
        pilots = tuple(replace(one, at_hand=one.at_hand[:0]) for one in pilots)
    fixed = scope == "suite" or not new_tasks or bool(tasks)
    tasks = tasks or have or USUAL_TASKS
    # Trials that stopped on their outcomes are only unbiased again once all are as many.
    fewest = max(k, int(run.n.max()) if run and run.stopping != FIXED_N else 1)
    trial_costs = np.full(have, prices.per_trial)
    if run and (costs := run.full_cost) is not None and prices.unit == "logged":
        trial_costs[: len(costs)] = np.nan_to_num(costs, nan=prices.per_trial)
    planner = Planner(
        pilots=pilots,
        trial_costs=trial_costs,
        trial_cost=prices.per_trial,
        task_cost=task_cost,
        fewest_tasks=tasks if fixed else have or _FEWEST_TASKS,
        fewest_trials=fewest,
        fixed_tasks=fixed,
        fixed_trials=trials and max(trials, fewest),
        today=(today.low, today.high) if today else None,
    )
    return PlanAssumptions(
        source=source,
        hypothesis=hypotheses[0],
        prices=prices,
        tasks=tasks,
        today=today,
        left_out=left_out,
        run=run,
        planner=planner,
    )


def logged_cost(run: Run) -> float | None:
    """Return the mean over tasks of all that a trial cost; None if the log does not say."""
    known = np.zeros(0) if (costs := run.full_cost) is None else costs[np.isfinite(costs)]
    return float(known.mean()) if known.sum() > 0 else None


def _prices(run: Run | None, trial_cost: TrialCost, task_cost: float) -> Prices:
    logged = logged_cost(run) if run else None
    if trial_cost != "logged":
        return Prices(trial_cost, task_cost, "trials" if trial_cost == 1 else "given", logged)
    if logged is None:
        whose = " for the agent" if run and run.other_cost is not None else ""
        raise PasskError(f"These results log no cost{whose}. Give the cost of a trial as a number.")
    return Prices(logged, task_cost, "logged", logged)


def _planned_tasks(run: Run) -> TaskSample:
    """Every task that the log names or plans, with all its trials, even if it has none."""
    named, unnamed = run.sample_of(np.arange(len(run.n))), (0, run.unstarted_tasks)
    weight, family = named.weight, named.family
    if family is not None:
        family = np.r_[family, family.max() + 1 + np.arange(run.unstarted_tasks)]
    return TaskSample(
        ids=np.pad(named.ids, unnamed),
        n=np.pad(run.n, unnamed),
        c=np.pad(run.passes, unnamed),
        weight=None if weight is None else np.pad(weight, unnamed, "mean"),
        family=family,
    )
