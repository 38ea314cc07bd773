"""What to run next, for a budget or for a precision. Each stops where more buys next to nothing."""

from dataclasses import dataclass, field, replace

from passk.model.declared import hint
from passk.results.decisions.rulings import capitalised
from passk.results.planning.assumptions import PlanAssumptions
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.counts import Basis
from passk.stats.plan.designs import NEXT_TO_NOTHING, Design
from passk.text.blocks import Block, Record
from passk.text.words import count, joined, margin, percent

TRIALS_PER_K = 3
_WORTHWHILE = 0.2
"""The rule of thumb is recommended if it narrows today's interval by this share."""
_PRECISE, _FINE = 0.1, 0.02
"""Widths, as shares of the rarer outcome's chance, that need no next step and no more money."""
_RAREST = 0.005
_NEARLY_ALL = 0.9


@dataclass(frozen=True, kw_only=True)
class Advice(Result):
    """The design for one goal; `best` is None where the goal is out of reach."""

    assumptions: PlanAssumptions = field(metadata=NOT_IN_JSON)
    best: Design | None
    sentence: str
    caveat: str = ""
    basis: Basis = "model"
    aim: str = field(default="", metadata=NOT_IN_JSON)
    """The goal, in words that follow "to"."""
    other_cost: float = 0
    """What the goal takes beside `best`: the other model's trials in a comparison."""

    @property
    def answer(self) -> str:
        return self.sentence

    def blocks(self) -> list[Block]:
        return [joined(self.sentence, self.caveat)]

    def records(self) -> list[Record]:
        about = {"basis": self.basis, "scope": self.assumptions.hypothesis.scope}
        return [{**vars(design), **about} for design in self.designs()]

    def designs(self) -> list[Design]:
        return [self.best] if self.best else []


@dataclass(frozen=True, kw_only=True)
class Purchase(Advice):
    """The cheapest design for a `precision`, or the most precise within a `budget`."""

    precision: float | None = None
    budget: float | None = None
    without_new_tasks: Design | None = None
    """The same money spent on the tasks at hand."""

    def designs(self) -> list[Design]:
        """Return the best design, and the others that the same money buys."""
        if self.best is None:
            return []
        others = self.assumptions.planner.tradeoff(self.budget or self.best.cost)
        by_trials = {design.trials: design for design in (*others, self.best)}
        return [by_trials[trials] for trials in sorted(by_trials)]


def next_step(given: PlanAssumptions, rule: Design, *, chosen: bool) -> Advice:
    """Recommend the rule of thumb where it is worth its cost, and else a step that is.

    A design that the user has `chosen` stands as it is.
    """
    today, best, k = given.today, rule, given.hypothesis.k
    stalls = gains_nothing(given, rule)
    if is_precise(given) and not chosen:
        best = as_it_stands(given)
    elif today and not chosen:
        goal = (1 - _WORTHWHILE) * (today.high - today.low)
        if today.basis == "measured" and rule.width > goal:
            step = given.planner.cheapest(goal)
            stalls = not step or _wasteful(given, step)
            best = step if step and not stalls else rule
        best = worthwhile(given, best)
    repeats = None
    if given.ranged:
        repeats = f"It takes {count(k, 'trial')} of each task to measure {given.symbol}."
    elif given.run and given.run.n.max() == k == 1:
        repeats = "One trial per task measures only k = 1. A larger k takes at least k of each."
    stalls = stalls or not best.added_trials
    caveat = joined(repeats, instead(given, best) if stalls else _caveat(given, best))
    return Advice(assumptions=given, best=best, sentence=_outcome(given, best), caveat=caveat)


def spend(given: PlanAssumptions, budget: float) -> Purchase:
    planner, prices = given.planner, given.prices
    most, least = planner.best(budget), planner.least()
    best, about = None, f"budget of {prices.text(budget)}"
    if most is None and least.added_trials:
        sentence = (
            f"A {about} is too small. The least that would do is to {given.action(least)}, which "
            f"takes {given.takes(least)}."
        )
        caveat = ""
    else:
        best = _if_it_gains(given, planner.capped(most or least, _fine(given, _FINE)))
        sentence, caveat = _outcome(given, best), _caveat(given, best)
        if most is None and planner.fixed_trials and planner.fixed_tasks:
            sentence = "Spend nothing: the run already has the tasks and trials that you ask for."
        elif not best.added_trials:
            sentence = (
                f"Spend nothing: a {about} would barely narrow {given.symbol}'s interval of "
                f"{given.interval(best)}."
            )
        if not most or best.cost < _NEARLY_ALL * most.cost:
            rest = f"The rest of the {about} would buy next to nothing."
            caveat = joined(rest if best.added_trials else None, instead(given, best))
    if prices.unit == "trials" and prices.logged:
        caveat = joined(
            caveat,
            f"The budget counts trials. The log prices one at ${prices.logged:.3g}, which can be "
            "used instead" + hint("trial_cost", value="logged"),
        )
    return Purchase(
        assumptions=given,
        aim="spend the budget on a narrower interval",
        budget=budget,
        best=best,
        without_new_tasks=planner.deepest(budget) if given.run else None,
        sentence=sentence,
        caveat=caveat,
    )


def reach(given: PlanAssumptions, precision: float) -> Purchase:
    planner, value, today = given.planner, given.hypothesis.value, given.today
    goal, best = f"{margin(precision)} of the estimate", planner.cheapest(precision, "precision")
    measured = today and today.basis == "measured" and not given.hypothesis.assumed
    if today and measured and today.high - today.low <= 2 * precision * value:
        best = as_it_stands(given)
    if best and _wasteful(given, best):
        full, best = best, worthwhile(given, best)
        sentence = _outcome(given, best)
        caveat = joined(
            f"Going on to {goal} would take {given.takes(full)} in all, and buy next to nothing.",
            instead(given, best, precision),
        )
    elif best:
        sentence, caveat = f"For {goal}, {_outcome(given, best, start=False)}", _caveat(given, best)
    elif value == 0:
        sentence, caveat = (
            f"No trial passed, so {given.symbol} has no relative precision to reach.",
            "",
        )
    else:
        sentence = (
            f"No practical {any_run(given)} brings {given.symbol} within {goal} (model-based)."
        )
        caveat = instead(given, planner.least(), precision)
    return Purchase(
        assumptions=given,
        aim="reach the precision",
        precision=precision,
        best=best,
        without_new_tasks=planner.deepest(best.cost) if best and given.run else None,
        sentence=sentence,
        caveat=caveat,
    )


def worthwhile(given: PlanAssumptions, design: Design) -> Design:
    """Return as much of the design as is worth its cost, which may be none of it."""
    design = _if_it_gains(given, design)
    return _if_it_gains(given, given.planner.trimmed(design)) if design.added_trials else design


def _if_it_gains(given: PlanAssumptions, design: Design) -> Design:
    planner = given.planner
    chosen = planner.fixed_trials or planner.new_tasks(planner.fewest_tasks)
    idle = not design.added_trials or (not chosen and gains_nothing(given, design))
    return as_it_stands(given) if idle and given.run else design


def gains_nothing(given: PlanAssumptions, design: Design) -> bool:
    """Whether the design is next to no better than what has been measured already."""
    today = given.today
    if not today or today.basis != "measured" or given.hypothesis.assumed:
        return False
    whole = given.planner.pilot.at_hand.all()  # Tasks that never ran may differ from the rest.
    return bool(whole and design.width > (1 - NEXT_TO_NOTHING) * (today.high - today.low))


def is_precise(given: PlanAssumptions) -> bool:
    today = given.today
    return bool(
        today and today.basis == "measured" and today.high - today.low < _fine(given, _PRECISE)
    )


def instead(given: PlanAssumptions, design: Design, precision: float | None = None) -> str:
    """Say what would narrow the design's interval, or reach a precision, with no limit on size."""
    if precision is None and design.width < _fine(given, _PRECISE):
        checks = "What would help instead: check the grader, and that tasks are like real traffic."
        return joined(free_tasks(given, design), checks)
    free = replace(given.planner, fixed_tasks=given.hypothesis.scope == "suite", fixed_trials=None)
    if precision:
        step = free.cheapest(precision, "precision")
    else:
        step = free.cheapest((1 - _WORTHWHILE) * design.width)
    if step is None or step.cost == 0:
        return free_tasks(given, design)
    return joined(
        f"What would help instead: {given.action(step)}. {_buys(given, step)}",
        free_tasks(given, step) or free_tasks(given, design),
    )


def free_tasks(given: PlanAssumptions, design: Design) -> str:
    """Say so if the design's cost leaves out the work of writing its new tasks."""
    if given.prices.per_task or not given.planner.new_tasks(design.tasks):
        return ""
    return "This assumes that new tasks cost nothing to write" + hint("task_cost")


def any_run(given: PlanAssumptions) -> str:
    """Name the runs that the plan may choose among."""
    planner, trials = given.planner, given.planner.fixed_trials
    tasks = f" of {count(planner.fewest_tasks, 'task')}" if planner.fixed_tasks else ""
    return f"run{tasks}" + (f" with {count(trials, 'trial')} per task" if trials else "")


def as_it_stands(given: PlanAssumptions) -> Design:
    """Return the design that adds nothing to the run at hand."""
    ran = given.planner.pilot.at_hand[given.planner.pilot.at_hand > 0]
    return replace(given.planner.design(len(ran), 0), trials=int(ran.min()))


def _fine(given: PlanAssumptions, share: float) -> float:
    return share * max(min(given.values[0], 1 - given.values[-1]), _RAREST)


def _wasteful(given: PlanAssumptions, design: Design) -> bool:
    """Whether half the trials of the finished run would buy next to nothing."""
    spare = design.added_trials - worthwhile(given, design).added_trials
    return bool(2 * spare > given.planner.pilot.at_hand.sum() + design.added_trials)


def _outcome(given: PlanAssumptions, design: Design, *, start: bool = True) -> str:
    """Say what to run, what it costs, and which interval it buys."""
    action = capitalised(given.action(design)) if start else given.action(design)
    if not design.added_trials:
        return f"{action}: the interval for {given.symbol} is {given.interval(design)}."
    return f"{action}. {_buys(given, design)}"


def _buys(given: PlanAssumptions, design: Design) -> str:
    return (
        f"That takes {given.takes(design)}, and should give {given.symbol} an interval "
        f"of {given.interval(design)} (model-based)."
    )


def _caveat(given: PlanAssumptions, design: Design) -> str:
    """New tasks may be hard to come by, so say what the same money gives on the tasks at hand."""
    planner, said = given.planner, [free_tasks(given, design)]
    if given.ranged:
        even, uneven = (percent(one.hypothesis.value, whole=True) for one in planner.pilots[1:])
        said.append(
            f"At this run's pass rate, {given.symbol} is {even} if all tasks are equally hard, and "
            f"{uneven} if the same ones always fail. Repeats will show which."
        )
    elif given.run and design.tasks > planner.fewest_tasks:
        owned = planner.deepest(design.cost)
        if owned and owned.added_trials:
            gives = f"give {given.interval(owned)} (model-based)"
            gives = "buy next to nothing" if gains_nothing(given, owned) else gives
            said.append(f"The same spend on today's tasks would {gives}.")
    return joined(*said)
