"""What a memo is asked for, and the results that it is written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from passk.model.analysis import Analysis
from passk.model.keywords import MetricKey, Use
from passk.model.settings import Settings
from passk.model.trial import ToolCall
from passk.results.decisions.comparison import Comparison
from passk.results.decisions.cost import CostFrontier
from passk.results.decisions.differences import Difference
from passk.results.decisions.gate import Gate
from passk.results.decisions.ranking import Ranking
from passk.results.decisions.weak_slices import WeakSlices
from passk.results.estimate import Estimate
from passk.results.failures.cause_changes import CauseChanges
from passk.results.failures.task_list import TaskList
from passk.results.reliability.safety import Safety
from passk.results.reliability.summary import RunSummary
from passk.stats.metrics import Metric

TOP = 3
"""How many slices, and how many things to fix, the first page names."""
USES: dict[Use, str] = {
    "customer": "Customer-facing",
    "verify": "Generate and verify",
    "safety": "Safety rule",
}
_USUAL_METRIC: dict[Use, MetricKey] = {"verify": "pass_at_k", "safety": "pass_hat_k"}


@dataclass(frozen=True)
class Brief:
    settings: Settings
    """As they were given, but with a k."""
    analysis: Analysis

    @property
    def k(self) -> int:
        return self.settings.needed_k()

    @property
    def judged_k(self) -> int:
        """The k at which models are judged. A safety rule is about single attempts."""
        return 1 if self.settings.use == "safety" else self.k

    @property
    def judged_metric(self) -> Metric:
        key = self.settings.metric or _USUAL_METRIC.get(self.settings.use)
        return self.analysis.metric(key, self.judged_k)

    @property
    def of_runs(self) -> Settings:
        """The settings for runs that are already picked, each with all its snapshots."""
        picked = self.settings.without("model", "baseline", "candidate", "change", "benchmark")
        return replace(picked, all_snapshots=True, trials=self.settings.planned_trials)

    @property
    def judging(self) -> Settings:
        """The settings with which every verdict in the memo is asked for."""
        return self.of_runs.updated(k=self.judged_k, metric=self.judged_metric.key)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    summary: RunSummary
    floor: Gate
    """The gate on the target. Without a target it still says whether the run can be judged."""
    slices: WeakSlices | None
    """None without a target, or where the run cannot be judged."""
    safety: Safety | None
    tasks: TaskList
    example_calls: Mapping[str, Sequence[ToolCall]]
    """For the top behaviours, a failure's calls of that tool. Empty unless they were asked for."""
    checked: Estimate | None = None
    """The chance of ending with a right answer, where the checker accepts some wrong ones."""
    regression: Gate | None = None
    worse_slices: Sequence[tuple[str, str, Difference]] = ()
    """Each column and value on which the candidate is shown to be worse."""
    comparison: Comparison | None = None
    cause_changes: CauseChanges | None = None
    ranking: Ranking | None = None
    low_as_best: float | None = None
    """The low end of `floor`'s estimate, allowing for the pick, if this is a ranking's leader."""
    cost: CostFrontier | None = None

    def gates(self, settings: Settings) -> list[Gate]:
        """Those that the recommendation rests on."""
        has_floor = settings.target or (settings.must_pass and self.regression is None)
        gates = [self.floor if has_floor else None, self.regression]
        return [gate for gate in gates if gate is not None]
