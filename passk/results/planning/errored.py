"""Whether to run the errored trials again before anything else."""

from dataclasses import dataclass, replace

from passk.model.declared import hint
from passk.results.decisions.targets import judge
from passk.results.estimate import estimates
from passk.results.planning.assumptions import PlanAssumptions
from passk.results.planning.goals import Advice, as_it_stands
from passk.text.words import count

_MATERIAL = 0.2
"""Errors matter if they move an end of today's interval by this share of its width."""


@dataclass(frozen=True, kw_only=True)
class Rerun(Advice):
    """`best` adds the errored trials. Their outcomes cannot be foreseen: its ends are today's."""


def rerun(given: PlanAssumptions, target: float | None) -> Rerun | None:
    """Advise it where the other rule for errors gives another verdict, or another interval."""
    run, today, about = given.run, given.today, given.hypothesis
    if not run or not today or about.assumed or not run.errors.any():
        return None
    failing, why = run.error_rule == "fail", "No trial has a grade."
    if run.graded.any():
        ruled = replace(run, error_rule="exclude" if failing else "fail")
        (other,) = estimates(ruled.sample, [about.k], about.metric, about.scope)
        moved = max(abs(other.low - today.low), abs(other.high - today.high))
        matters = moved > _MATERIAL * (today.high - today.low)
        if target is not None:
            verdict = judge(today, target)
            matters = verdict != judge(other, target) or (matters and verdict == "inconclusive")
        if not matters:
            return None
        failed, excluded = (today, other) if failing else (other, today)
        why = (
            f"They could change the answer: {given.symbol} is {failed.span()} with errors as "
            f"failures, and {excluded.span()} with errors excluded."
        )
    trials, cost = int(run.errors.sum()), given.planner.trial_costs[: len(run.n)] @ run.errors
    best = replace(as_it_stands(given), added_trials=trials, cost=float(f"{cost:.13g}"))
    price = "" if given.prices.unit == "trials" else f", for {given.takes(best)}"
    return Rerun(
        assumptions=given,
        aim="run the errored trials again, which comes first",
        best=best,
        sentence=f"Run the {count(trials, 'errored trial')} again{price}. {why}",
        caveat="Then load the new results beside the old, and plan again with errors excluded"
        + hint("errors", value="exclude"),
    )
