"""The choices that every question shares: the scope, the metrics, and the grader's error rates."""

from dataclasses import dataclass, replace
from typing import Literal

from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.keywords import MetricKey
from passk.stats.counts import Scope
from passk.stats.grader import Corrected
from passk.stats.labels.correction import Learned
from passk.stats.labels.evidence import Labels
from passk.stats.metrics import METRICS, PASS_HAT_K, AtLeast, Metric
from passk.stats.sample import TaskSample

_MOST_K_WITHOUT_CLOSED_FORM = 1000


@dataclass(frozen=True, kw_only=True)
class Analysis:
    scope: Scope = "population"
    at_least: int | None = None
    """Adds the chance that at least so many of k attempts pass."""
    false_pass: float = 0
    """How often the grader passes a trial that really failed."""
    false_fail: float = 0
    """How often the grader fails a trial that really passed."""
    learns: bool = False
    """Whether reference labels give the grader's errors instead."""
    pooled: Labels | None = None
    """The labels that serve every run; None where each run has its own."""

    def __post_init__(self) -> None:
        if self.false_pass + self.false_fail >= 1:
            raise PasskError(
                "The grader's two error rates add up to 1 or more, so its grades would say nothing."
            )

    @property
    def corrects(self) -> bool:
        """Whether the metrics are corrected for the grader's errors."""
        return bool(self.false_pass or self.false_fail or self.learns)

    @property
    def as_graded(self) -> "Analysis":
        """The same analysis, taking the grader to be right."""
        return replace(self, false_pass=0, false_fail=0, learns=False, pooled=None)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """pass^k, pass@k, and at least m of k if it was asked for."""
        graded = (*METRICS, *([AtLeast(self.at_least)] if self.at_least else []))
        return tuple(map(self.corrected, graded))

    def corrected(self, metric: Metric) -> Metric:
        """The metric with this analysis's correction for the grader, if it has one."""
        if self.learns:
            return Learned(metric, self.pooled)
        return Corrected(metric, self.false_pass, self.false_fail) if self.corrects else metric

    def metric(self, key: MetricKey | None, k: int) -> Metric:
        """The one metric to judge by. By default that is at least m of k if given, or pass^k."""
        by_key = {metric.key: metric for metric in self.metrics}
        found = by_key.get(key or (AtLeast.key if self.at_least else PASS_HAT_K.key))
        if found is None:
            raise PasskError("Say how many of the attempts must pass" + hint("at_least"))
        require_supported(found, k)
        return found


DEFAULT_ANALYSIS = Analysis()


def require_supported(
    metric: Metric,
    k: int | None = None,
    *,
    sample: TaskSample | None = None,
    use: Literal["plan", "safety"] | None = None,
) -> None:
    """Raise PasskError if the metric cannot work at this k, on this sample or for this use."""
    if use == "safety" and metric.as_graded != PASS_HAT_K:
        raise PasskError("A safety rule is about every attempt, so it takes no other metric.")
    if k and not metric.defined_at(k):
        raise PasskError(f"It is impossible that {metric.meaning(k)}. Raise k.")
    if k and use == "plan" and k > metric.last_k:
        raise PasskError(
            f"At these error rates the grader can be corrected only up to k = {metric.last_k}, so "
            f"no run would measure {metric.symbol(k)}."
        )
    if k and use == "plan" and k > _MOST_K_WITHOUT_CLOSED_FORM and not metric.streak:
        raise PasskError(f"Plans for this metric go up to k = {_MOST_K_WITHOUT_CLOSED_FORM:,}.")
    if sample and sample.stopping and metric.corrects:
        raise PasskError(
            "Grader error cannot be corrected in trials that stopped on their grades. Run a fixed"
            " number of trials of each task."
        )
    if sample and sample.weight is not None and not sample.weight.any():
        raise PasskError("Every one of these tasks has a weight of 0, so there is no average.")
