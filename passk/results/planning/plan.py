"""One recommendation of what to run next, beside today's interval and the rule of thumb."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from passk.model.errors import PasskError
from passk.model.output_file import write_output
from passk.results.estimate import Estimate
from passk.results.planning import goals, verdicts
from passk.results.planning.assumptions import PlanAssumptions
from passk.results.planning.early_stopping import EarlyStopping, early_stopping
from passk.results.planning.errored import Rerun, rerun
from passk.results.planning.goals import TRIALS_PER_K, Advice, Purchase
from passk.results.planning.schedule import Schedule
from passk.results.planning.verdicts import Sizing
from passk.results.result import Result
from passk.stats.counts import Basis, Scope
from passk.stats.metrics import METRICS
from passk.stats.plan.designs import NEXT_TO_NOTHING, Design
from passk.stats.plan.precision import relative_margin
from passk.text.blocks import Block, Record, Table
from passk.text.message import edited
from passk.text.words import BASIS, count, count_range, joined

_COARSE = 0.5
_STOPS = "The schedule stops tasks early instead."


@dataclass(frozen=True)
class Margins:
    """1.96 standard errors over the value: rerunning the same tasks, and drawing new ones.

    They are None where they have no closed form, as with weights, families or no repeats.
    """

    same_tasks: float | None = None
    new_tasks: float | None = None


@dataclass(frozen=True)
class Option:
    """One line of the plan's table and chart."""

    name: str
    size: str
    added_trials: int
    cost: float
    interval: Estimate
    span: str
    """The interval in words."""


@dataclass(frozen=True, kw_only=True)
class Plan(Result):
    assumptions: PlanAssumptions
    scope: Scope
    basis: Basis = "model"
    pass_hat_k: float
    pass_at_k: float
    recommendation: Advice
    """Errored trials that matter, or else the first goal that fits the budget, if any does."""
    early_stopping: EarlyStopping | None
    stop_early: bool
    """Whether the schedule takes up `early_stopping`."""
    recommended_trials: int
    """The rule of thumb, 3k."""
    tasks: int
    trials: int
    """The size that `relative_margin` and `better_purchase` are about."""
    rule_of_thumb: Design
    relative_margin: Margins
    better_purchase: Literal["tasks", "trials"]
    purchases: tuple[Purchase, ...]
    sizings: tuple[Sizing, ...]

    @property
    def answer(self) -> str:
        if self.stop_early and self.early_stopping:
            return f"{self.recommendation.answer} {_STOPS} {self.early_stopping.sentence}"
        return self.recommendation.answer

    @property
    def advice(self) -> str:
        """What the rule of thumb would buy here."""
        given, rule = self.assumptions, self.rule_of_thumb
        said = f"The rule of thumb is {count(self.recommended_trials, 'trial')} per task (3 x k)."
        if isinstance(self.recommendation, Rerun):
            return said
        if not rule.added_trials:
            return f"{said} Every task already has that many."
        if self._rule_is_idle:
            return f"{said} Here, going that far would buy next to nothing."
        if rule != self.recommendation.best:
            said += (
                f" On {count(rule.tasks, 'task')}, that takes {given.takes(rule)} and "
                f"gives an interval of {given.interval(rule)} (model-based)."
            )
        if rule.precision > _COARSE:
            said += f" That is not enough for a precise figure: add {self.better_purchase}."
        return said

    @property
    def _rule_is_idle(self) -> bool:
        """Whether the rule of thumb is no better than today, or than fewer trials of its tasks."""
        best, rule = self.recommendation.best, self.rule_of_thumb
        fewer = best and best.added_trials and best.tasks == rule.tasks and best.cost < rule.cost
        if best and fewer and rule.width > (1 - NEXT_TO_NOTHING) * best.width:
            return True
        return goals.gains_nothing(self.assumptions, rule)

    @property
    def stopping_note(self) -> str:
        """The offer to stop early, or why there is none although it was asked for."""
        best = None if isinstance(self.recommendation, Rerun) else self.recommendation.best
        if stopping := self.early_stopping:
            return joined(stopping.sentence, stopping.gives_up)
        if not (self.stop_early and best and best.added_trials):
            return ""
        why = "needs repeats to plan from" if self.assumptions.ranged else "would save too little"
        return f"Stopping early {why} here, so each task gets its full trials."

    @property
    def schedule(self) -> Schedule | None:
        """The trials that the recommendation adds; None if its goal is out of reach."""
        best, stopping = self.recommendation.best, self.early_stopping if self.stop_early else None
        errored = isinstance(self.recommendation, Rerun)
        return Schedule(self.assumptions, best, stopping, errored) if best else None

    def save(self, path: str | Path) -> None:
        """Write the schedule as CSV, with the columns task_id, trials and stop_after_failures."""
        if self.schedule is None:
            raise PasskError(f"There is no schedule to write. {self.answer}")
        write_output(Path(path), self.schedule.to_csv())

    def options(self) -> list[Option]:
        """Return today, the recommendation, its early-stopping form and the rule of thumb."""
        given, best, stopping = self.assumptions, self.recommendation.best, self.early_stopping

        def size(tasks: int, each: str) -> str:
            return f"{count(tasks, 'task')} x {each} trial{'' if each == '1' else 's'}"

        def option(name: str, design: Design) -> Option:
            spent, each = (design.added_trials, design.cost), f"{design.trials:,}"
            interval = given.expected(design), given.interval(design)
            return Option(name, size(design.tasks, each), *spent, *interval)

        options, rule = [], self.rule_of_thumb
        if given.run and (today := given.today):
            counts = given.run.counts
            each = count_range(counts.min_n, counts.max_n)
            options.append(Option("Today", size(counts.tasks, each), 0, 0, today, today.span()))
        if isinstance(self.recommendation, Rerun):  # Every forecast rests on the errors.
            return options
        # A comparison may need only some of the tasks, whose interval alone is never displayed.
        if best and best.added_trials and best.tasks >= len(given.planner.pilot.at_hand):
            options.append(option("Recommended", best))
        if best and stopping:
            spent, each = (stopping.added_trials, stopping.cost), f"up to {stopping.most_trials:,}"
            interval = stopping.expected, stopping.expected.span()
            options.append(Option("Stopping early", size(best.tasks, each), *spent, *interval))
        if rule.added_trials and rule != best and not self._rule_is_idle:
            options.append(option("Rule of thumb", rule))
        return options

    def table(self) -> Table:
        given = self.assumptions
        return Table(
            ["Design", "Size", "Takes", given.symbol, "Basis"],
            [
                [
                    option.name,
                    option.size,
                    given.prices.of(option.added_trials, option.cost)
                    if option.added_trials
                    else "",
                    option.span,
                    BASIS[option.interval.basis],
                ]
                for option in self.options()
            ],
        )

    def blocks(self) -> list[Block]:
        others = [one for one in (*self.purchases, *self.sizings) if one is not self.recommendation]
        blocks = [*self.recommendation.blocks(), self.table()]
        if note := self.stopping_note:
            blocks.append(joined(_STOPS if self.stop_early and self.early_stopping else None, note))
        blocks += [block for other in others for block in other.blocks()]
        return [*blocks, self.advice, self.assumptions.method]

    def records(self) -> list[Record]:
        return [
            {
                "design": option.name,
                "size": option.size,
                "added_trials": option.added_trials,
                "cost": option.cost,
                "low": option.interval.low,
                "high": option.interval.high,
                "basis": option.interval.basis,
                "scope": self.scope,
            }
            for option in self.options()
        ]


def plan(
    given: PlanAssumptions,
    *,
    looks: int,
    sized_by_hand: bool,
    budget: float | None,
    precision: float | None,
    target: float | None,
    detect: float | None,
    stop_early: bool,
) -> Plan:
    """Answer each goal that is given. With none, recommend a next step."""
    planner, hypothesis, tasks = given.planner, given.hypothesis, given.tasks
    k, scope, trials = hypothesis.k, hypothesis.scope, planner.fixed_trials
    rule = planner.design(tasks, max(TRIALS_PER_K * k, planner.fewest_trials))
    asked: list[Advice] = [
        *([] if precision is None else [goals.reach(given, precision)]),
        *([] if target is None else [verdicts.settle(given, target, looks)]),
        *([] if detect is None else [verdicts.detect(given, detect)]),
    ]
    asked = [_within(budget, one) for one in asked]
    advice = next((one for one in asked if one.best), asked[0] if asked else None)
    if budget is not None and not (advice and advice.best):
        asked.append(goals.spend(given, budget))
        advice = asked[0]
    # A size that is given with no goal is the user's own order, and stands.
    again = rerun(given, target) if asked or not sized_by_hand else None
    first = planner.design(tasks, trials) if trials else rule
    advice = _within(budget, again) if again else advice
    advice = advice or goals.next_step(given, first, chosen=sized_by_hand)
    asked = [one if one is advice else _alternative(one, errors=bool(again)) for one in asked]
    depth = trials or max(rule.trials, given.run.counts.median_n if given.run else 0)
    tasks_help = scope == "population" and (
        planner.design(2 * tasks, depth).width <= planner.design(tasks, 2 * depth).width
    )
    values = {metric.key: hypothesis.population.chance(k, metric) for metric in METRICS}
    values[hypothesis.metric.key] = hypothesis.value
    stopping = None
    if advice.best and not (again or advice.other_cost):
        stopping = early_stopping(given, advice.best, within_budget=budget is not None)
    return Plan(
        assumptions=given,
        scope=scope,
        pass_hat_k=values["pass_hat_k"],
        pass_at_k=values["pass_at_k"],
        recommendation=advice,
        early_stopping=stopping,
        stop_early=stop_early,
        recommended_trials=TRIALS_PER_K * k,
        tasks=tasks,
        trials=depth,
        rule_of_thumb=rule,
        relative_margin=_margins(given, depth),
        better_purchase="tasks" if tasks_help else "trials",
        purchases=tuple(one for one in asked if isinstance(one, Purchase)),
        sizings=tuple(one for one in asked if isinstance(one, Sizing)),
    )


def _within(budget: float | None, advice: Advice) -> Advice:
    """Put a goal out of reach if the budget does not cover it, and say what it would take."""
    if budget is None or not advice.best or advice.best.cost + advice.other_cost <= budget:
        return advice
    return replace(
        advice,
        best=None,
        sentence=f"A budget of {advice.assumptions.prices.text(budget)} is too small to "
        f"{advice.aim}.",
        caveat=joined(_after("If you can spend more than the budget", advice), advice.caveat),
    )


def _alternative(advice: Advice, *, errors: bool) -> Advice:
    """Word an answer that is not the recommendation so that it reads as no second order."""
    if not advice.best:
        return advice
    choice = "leave the errors as they are and " * errors + advice.aim
    return replace(advice, sentence=_after(f"If you would rather {choice}", advice))


def _after(condition: str, advice: Advice) -> str:
    return edited(advice.sentence, lambda text: f"{condition}, {text[0].lower()}{text[1:]}")


def _margins(given: PlanAssumptions, trials: int) -> Margins:
    pool, metric = given.planner.pilot, given.hypothesis.metric.streak
    if not metric or not pool.plain or given.ranged:
        return Margins()
    size = given.hypothesis.population, given.hypothesis.k, given.tasks, trials, metric
    return Margins(relative_margin(*size, "suite"), relative_margin(*size, "population"))
