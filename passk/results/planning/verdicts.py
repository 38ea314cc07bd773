"""What to run for a verdict: on a reliability target, or between two models."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from passk.model.declared import hint
from passk.results.decisions.rulings import capitalised
from passk.results.decisions.targets import judge
from passk.results.planning import goals
from passk.results.planning.assumptions import PlanAssumptions
from passk.results.planning.goals import TRIALS_PER_K, Advice, any_run, free_tasks
from passk.stats.compare.best_of_many import widened_ends
from passk.stats.compare.settling import practical_size
from passk.stats.plan import power
from passk.stats.plan.designs import Design, Planner
from passk.text.message import edited
from passk.text.words import count, exact_percent, joined

_FEWEST_PAIRS = 6
"""With fewer tasks no paired test at 5% can find anything."""
_FIRST_BATCH = 30
"""A batch doubles the tasks, or brings them up to this many."""
_PRICE_OF_LOOKS = 1.6
"""About how much more data a verdict takes when its interval allows for several looks."""


@dataclass(frozen=True, kw_only=True)
class Sizing(Advice):
    """The size that gives an 80% chance of a verdict; none where that is out of reach."""

    question: Literal["target", "difference"]
    tasks: int | None = None
    trials: int | None = None
    looks: int | None = None
    """What to give the gate, where `best` is only the next batch on the way to that size."""
    tasks_if_unrelated: int | None = None
    """For a difference, `tasks` takes the two models to find the same tasks hard."""


def settle(given: PlanAssumptions, target: float, looks: int = 1) -> Sizing:
    """Recommend the run that settles the target, or a batch of it if that is far larger than now.

    Such a size rests on the gap between estimate and target, which the run has not yet pinned down.
    """
    planner, values, run, today = given.planner, given.values, given.run, given.today
    below, line = values[-1] < target, exact_percent(target)

    def sizing(best: Design | None, sentence: str, *more: str, looks: int | None = None) -> Sizing:
        tasks, trials = (full.tasks, full.trials) if full else (None, None)
        return Sizing(
            assumptions=given, question="target", best=best, tasks=tasks, trials=trials,
            looks=looks, sentence=sentence, caveat=joined(*more), aim=f"settle the {line} target",
        )  # fmt: skip

    full: Design | None
    if side := _side_shown(given, target, looks):
        full, shown = goals.as_it_stands(given), f"{given.symbol} is {side} {line}"
        return sizing(full, f"Run nothing more: today's interval already shows that {shown}.")

    full = _settling(planner, target, looks)
    goal = f"{given.symbol} is {'below' if below else 'above'} {line}"
    premise = f"if {given.symbol} really is {given.value_text}"
    miss = "A miss is the likelier verdict, so improving the agent may help more." * below
    limit = _doubled(given) if run and not given.hypothesis.assumed else None
    if full and not (limit and (full.tasks > limit.tasks or full.cost > limit.cost)):
        return sizing(
            full,
            f"{capitalised(given.action(full))}. That takes {given.takes(full)}, "
            f"and has an 80% chance of showing that {goal} (model-based).",
            *(free_tasks(given, full), f"This holds {premise}.", miss),
        )

    free = replace(planner, fixed_tasks=given.hypothesis.scope == "suite", fixed_trials=None)
    bound = planner.fixed_trials or planner.fixed_tasks != free.fixed_tasks
    batch = None
    if limit and today and today.basis != "measured":
        batch = planner.least()
    elif limit and (full or not bound):
        batch = planner.design(limit.tasks, min(limit.trials, (full or limit).trials))
    if batch and batch.added_trials and (full or not goals.gains_nothing(given, batch)):
        growth, practical = _growth(given, batch, full)
        if practical or not goals.is_precise(given):
            # Today's look counts, and so does one after each doubling.
            looks = looks if looks > 1 else 2 + math.ceil(math.log2(growth * _PRICE_OF_LOOKS))
            at_once = full and given.takes(full)
            return sizing(
                batch,
                f"{capitalised(given.action(batch))}. That takes {given.takes(batch)}. "
                f"Then check the {line} target with a gate that allows for {looks} looks"
                + hint("looks", value=str(looks)),
                free_tasks(given, batch),
                "If the target is still open, plan the next batch with the same looks.",
                f"Settling it at once would take {at_once}, {premise}." if at_once else "",
                miss,
                looks=looks,
            )
    helps = (
        f"The plan takes it to be {given.value_text}, which is too near. Improve the agent first."
    )
    if bound and (other := settle(replace(given, planner=free), target, looks)).best:
        said = edited(
            other.sentence, lambda text: f"What would help instead: {text[0].lower()}{text[1:]}"
        )
        helps = joined(said, other.caveat)
    question = f"whether {given.symbol} is above {line} (model-based)"
    return sizing(None, f"No practical {any_run(given)} would settle {question}.", helps)


def detect(given: PlanAssumptions, gap: float) -> Sizing:
    """Add tasks at the given trials, or at 3k. Tasks that are fixed and too few gain trials."""
    planner, values, k = given.planner, given.values, given.hypothesis.k

    def fits(gap: float) -> bool:
        return values[0] + gap >= 0 and values[-1] + gap <= 1

    def needed(
        least: power.Size, *, alike: bool = True, deepest: int | None = None
    ) -> power.Size | None:
        size: power.Size | None = least
        for pilot in planner.pilots:
            size = size and power.detect(pilot, gap, size, alike=alike, deepest=deepest)
        return size

    gap = -gap if fits(-gap) and not fits(gap) else gap  # There is room for it only the other way.
    goal = f"a {abs(gap) * 100:g}-point {'lead' if gap > 0 else 'drop'} in {given.symbol}"
    suite, fewest = given.hypothesis.scope == "suite", planner.fewest_tasks
    depth = planner.fixed_trials or max(TRIALS_PER_K * k, planner.fewest_trials)
    if suite:
        size = free = needed((fewest, planner.depths[0]), deepest=planner.depths[-1])
    else:
        size = free = needed((_FEWEST_PAIRS, depth))
    if free and planner.fixed_tasks and free[0] > fewest:
        size = needed((fewest, depth), deepest=planner.fixed_trials or TRIALS_PER_K * depth)
    if size is None:
        room = f"There is no room for {goal}, which is {given.value_text}."
        far = f"No practical {any_run(given)} would detect {goal} (model-based)."
        helps = free and f"{count(free[0], 'task')} with {count(free[1], 'trial')} each"
        return Sizing(
            assumptions=given,
            question="difference",
            best=None,
            sentence=far if fits(gap) else room,
            caveat=f"What would help instead: run both models on {helps}." if helps else "",
        )
    design = planner.design(*size)
    unrelated = None if suite else needed(size, alike=False)
    other, text = design.tasks * design.trials * planner.trial_cost, given.prices.text
    total = given.prices.of(design.added_trials + design.tasks * design.trials, design.cost + other)
    said = [
        f"For both models, that takes {total}: {text(design.cost) if design.cost else 'nothing'} "
        f"for this one, and {text(other)} for the other if it has no trials yet and costs as much.",
        free_tasks(given, design),
    ]
    if unrelated and unrelated[0] > 1.1 * design.tasks:
        said.append(
            "The size is for models that find the same tasks hard, as two versions of one agent "
            f"nearly do. If their hard tasks are unrelated, it takes {unrelated[0]:,} tasks."
        )
    return Sizing(
        assumptions=given,
        question="difference",
        aim=f"detect {goal}",
        other_cost=other,
        best=design,
        tasks=design.tasks,
        trials=design.trials,
        tasks_if_unrelated=unrelated and unrelated[0],
        sentence=f"Run both models on the same {count(design.tasks, 'task')} with "
        f"{count(design.trials, 'trial')} each. That has an 80% chance of detecting {goal} "
        "(model-based).",
        caveat=joined(*said),
    )


def _side_shown(given: PlanAssumptions, target: float, looks: int) -> str | None:
    """Return the side of the target that today's interval is on, as a gate would judge it."""
    run, today, about = given.run, given.today, given.hypothesis
    if not run or not today or about.assumed:
        return None
    if looks > 1:
        low, high = widened_ends(run.counts, about.k, about.metric, about.scope, looks)
        today = replace(today, low=low, high=high)
    return {"met": "above", "missed": "below"}.get(judge(today, target))


def _settling(planner: Planner, target: float, looks: int) -> Design | None:
    """Add tasks at the cheapest of k, 2k and 3k trials. Tasks that are fixed gain trials."""
    have, k, fewest = planner.pilot.at_hand, planner.pilot.hypothesis.k, planner.depths[0]
    if len({pilot.hypothesis.value > target for pilot in planner.pilots}) > 1:
        return None
    if planner.fixed_tasks:
        grown = int(have.min()) + 1 if len(have) == planner.fewest_tasks else 1
        starts = [(planner.fewest_tasks, max(fewest, grown))]
    else:
        depths = {planner.fixed_trials or max(n, fewest) for n in (k, 2 * k, TRIALS_PER_K * k)}
        starts = [(len(have) + int((have >= n).all()), n) for n in sorted(depths)]
    sizes: list[power.Size | None] = [*starts]
    for pilot in planner.pilots:
        fixed = planner.fixed_tasks
        sizes = [
            s and power.settle(pilot, target, s, fixed_tasks=fixed, looks=looks) for s in sizes
        ]
    allowed = [size for size in sizes if size and size[1] in planner.depths]
    return planner.design(*min(allowed, key=lambda size: planner.cost(*size))) if allowed else None


def _doubled(given: PlanAssumptions) -> Design:
    """Return the largest batch that is modest: twice the tasks, or else twice their trials."""
    planner = given.planner
    usual = max(int(np.median(planner.pilot.at_hand)), planner.fewest_trials)
    if planner.fixed_tasks:
        return planner.design(planner.fewest_tasks, planner.fixed_trials or 2 * usual)
    trials = min(usual, max(TRIALS_PER_K * given.hypothesis.k, planner.fewest_trials))
    return planner.design(
        max(2 * planner.fewest_tasks, _FIRST_BATCH), planner.fixed_trials or trials
    )


def _growth(given: PlanAssumptions, batch: Design, full: Design | None) -> tuple[float, bool]:
    """Return how many times the batch's size a verdict may take, and whether it is practical."""
    axis, now = int(given.planner.fixed_tasks), (batch.tasks, batch.trials)
    most, end = practical_size(*now)[axis], (full.tasks, full.trials)[axis] if full else math.inf
    return max(min(end, most) / now[axis], 1), end <= most
