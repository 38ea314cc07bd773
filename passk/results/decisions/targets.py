"""Is a floor met, and if the data cannot say, what would settle it?"""

from typing import Literal

from passk.results.estimate import Estimate
from passk.results.labelled import advice, helps_most
from passk.stats.compare.settling import practical_size
from passk.stats.counts import Scope
from passk.stats.intervals.dirichlet import flawless_needed
from passk.stats.metrics import Metric
from passk.stats.plan.pilot import can_plan
from passk.stats.plan.power import size_to_settle
from passk.stats.sample import TaskSample
from passk.text.words import count, exact_percent

Verdict = Literal["met", "missed", "inconclusive"]


def judge(estimate: Estimate, floor: float) -> Verdict:
    if estimate.low > floor:
        return "met"
    return "missed" if estimate.high < floor else "inconclusive"


def what_clears(
    sample: TaskSample, estimate: Estimate, k: int, floor: float, metric: Metric, scope: Scope
) -> str:
    """The data that would decide an inconclusive floor, if the estimate is about right."""
    said = []
    if metric.learns and estimate.basis == "measured":
        said.append(advice(helps_most([sample.counts], k, metric, scope)) or "")
    elif estimate.value is not None and can_plan(sample, k) and not metric.learns:
        size = size_to_settle(sample, k, floor, metric=metric, scope=scope)
        most = practical_size(len(sample), max(sample.counts.max_n, k))
        if size and size[0] <= most[0] and size[1] <= most[1]:
            said.append(
                f"If the estimate holds, about {count(size[0], 'task')} with "
                f"{count(size[1], 'trial')} each would settle it (model-based)."
            )
        else:
            said.append("The estimate is so near the target that no practical run would settle it.")
    elif estimate.basis == "model":
        said.append(f"Run at least {k:,} trials of every task to measure it.")
    if scope == "population" and len(sample) < (needed := flawless_needed(floor)):
        said.append(
            f"For tasks like these, showing {exact_percent(floor)} takes at least {needed:,} "
            "flawless tasks, however many trials run."
        )
    return " ".join(said) or "Run more tasks, each at least twice, to settle it."
