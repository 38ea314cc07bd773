"""Ship, do not ship, or run more: the gates' verdicts in words for whoever signs the launch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from passk.model.declared import hint
from passk.model.run import Run
from passk.results.decisions.gate import Gate
from passk.results.decisions.ranking import Ranking
from passk.text.words import count, percent, points, tag

Action = Literal["Ship", "Do not ship", "Run more", "Set a target"]
_NEGLIGIBLE = 1e-5


@dataclass(frozen=True)
class Recommendation:
    action: Action
    reason: str
    advice: str | None = None
    """What to run, where more is needed."""
    changes: tuple[str, ...] = ()
    """What would change the recommendation."""
    slices: tuple[str, ...] = ()
    """The kinds of task that are below the target, which the whole run may still meet."""

    @property
    def sentence(self) -> str:
        return f"{self.action}. {self.reason}"


@dataclass(frozen=True)
class Goal:
    """A gate, and the words for what it tests."""

    gate: Gate
    claim: str
    """What is true of the model if the gate is met, such as "meets the target of 95%"."""
    denial: str
    """What is true of it if the gate is missed."""
    change: str
    """The other target or margin that would give another verdict."""


def target_goal(gate: Gate, target: str, low: float) -> Goal:
    """`low` is the low end of the chance that the target is set on."""
    if gate.verdict == "met":
        change = f"A target above {percent(low)} would no longer be shown to be met."
    elif low > _NEGLIGIBLE:
        change = f"A target below {percent(low)} would be met."
    else:
        change = "No lower target would help, as the chance could be next to nothing."
    return Goal(gate, f"meets {target}", f"misses {target}", change)


def baseline_goal(gate: Gate, baseline: str) -> Goal:
    if gate.verdict == "missed" and gate.criterion.verdict != "missed":
        change = "The candidate would have to make up its drop on these tasks."
        worse = f"is worse than {baseline}"
        why = "" if gate.reason.endswith(worse) else f": {gate.reason}"
        return Goal(gate, "", worse + why, change)
    drop = f"{points(gate.estimate.low, signed=False)} points"
    if gate.verdict != "met":
        change = f"The candidate would pass if a drop of more than {drop} were acceptable."
    elif gate.estimate.low < 0:
        change = f"A drop of up to {drop} remains possible, so a smaller margin would not be met."
    else:
        change = f"The gain is only shown to be {drop} or more."
    if not gate.floor:
        return Goal(gate, f"is better than {baseline}", f"is worse than {baseline}", change)
    margin = f"{-gate.floor * 100:.10g} points worse than {baseline}"
    return Goal(gate, f"is at most {margin}", f"is more than {margin}", change)


def recommend(model: str, goals: list[Goal]) -> Recommendation:
    """Ship only if every goal is met."""
    missed = [goal for goal in goals if goal.gate.verdict == "missed"]
    undecided = [goal for goal in goals if goal.gate.verdict == "inconclusive"]
    deciding = missed or undecided or goals
    label = tag(*(goal.gate.basis for goal in deciding))
    # Where unknown trials hold a verdict back, moving the target or margin need not free it.
    changes = tuple(
        goal.change
        for goal in deciding
        if goal.gate.verdict in ("missed", goal.gate.criterion.verdict)
    )
    if missed:
        denials = " and ".join(goal.denial for goal in missed)
        return Recommendation("Do not ship", f"{model} {denials}{label}.", changes=changes)
    claims = " and ".join(goal.claim for goal in deciding)
    if not undecided:
        return Recommendation("Ship", f"{model} {claims}{label}.", changes=changes)
    advice = " ".join(dict.fromkeys(goal.gate.settle for goal in undecided if goal.gate.settle))
    if unjudged := [goal.gate for goal in undecided if not goal.gate.waivable]:
        return Recommendation("Run more", unjudged[0].why, advice)
    reason = f"The results do not yet show whether {model} {claims}{label}."
    return Recommendation("Run more", reason, advice, changes)


def maybe_lucky(model: str, target: str, models: int) -> Recommendation:
    """For a leader that meets the target only if no allowance is made for having picked it."""
    return Recommendation(
        "Run more",
        f"{model} seems to meet {target}, but as the best of {models:,} it may have been lucky.",
        "Run it again by itself, and judge it on the new trials.",
    )


def without_leader(ranking: Ranking, runs: Sequence[Run]) -> Recommendation:
    """For models of which none can be ranked."""
    if not any(run.graded.any() for run in runs):
        return Recommendation("Run more", "Every trial of every model errored.", "Run them again.")
    k, metric = ranking.k, ranking.ranked_by
    more = f"Run {count(k, 'trial')} of every task for each model"
    if metric.corrects and all(run.counts.min_n >= k for run in runs):
        more = "Label more trials of each model" if metric.learns else "Use a more accurate grader"
    smaller = ", or lower k" + hint("k") if k > 1 else "."
    reason = f"No model can be ranked on {metric.name(k)}, so none is recommended."
    return Recommendation("Run more", reason, more + smaller)


def without_goal(model: str, chance: str, low: float, high: float) -> Recommendation:
    """With no target and no baseline, say which targets the results would meet and miss."""
    said = []
    if low > _NEGLIGIBLE:
        said.append(f"Ship {model} if {percent(low).lstrip('>')} is enough for {chance}.")
    if high < 1 - _NEGLIGIBLE:
        subject = "it if that" if said else f"{model} if {chance}"
        said.append(f"Do not ship {subject} must be above {percent(high).lstrip('<')}.")
    reason = " ".join(said) or f"The results do not bound {chance}."
    between = f"A target between {percent(low)} and {percent(high)} needs more data."
    return Recommendation("Set a target", reason, changes=(between,) * (len(said) == 2))
