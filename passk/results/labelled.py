"""What a run's reference labels say about its grader, and which runs they may correct."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from passk.model.analysis import Analysis
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.estimate import Estimate
from passk.stats.counts import Counts, Scope
from passk.stats.labels.allocation import More, variances
from passk.stats.labels.correction import Learned
from passk.stats.labels.evidence import Labels
from passk.stats.metrics import Metric
from passk.text.words import count, listed

_ADVICE: dict[More, str] = {
    "labels": "More labels would narrow the range most.",
    "trials": "More trials of each task would narrow the range more than labels would.",
    "tasks": "More tasks would narrow the range more than labels would.",
}


@dataclass(frozen=True)
class GraderRates:
    labels: int
    overturned: int
    """The labels that disagree with the grade."""
    false_pass: Estimate
    false_fail: Estimate

    @classmethod
    def of(cls, labels: Labels) -> "GraderRates":
        drawn = labels.rates(labels.errors.wrong)
        ends = np.quantile(drawn[1:], [0.025, 0.975], axis=0)
        low, high = np.minimum(ends[0], drawn[0]), np.maximum(ends[1], drawn[0])
        # A rate is unknown where a grade has no label, or where no trial is of its real outcome.
        good = labels.truly_passing(labels.errors.wrong[:1], labels.shares[:1])[0]
        seen = (labels.sizes > 0)[labels.shares > 0].all() & (np.array([1 - good, good]) > 1e-9)
        rates = [
            Estimate(float(value), float(least), float(most)) if known else Estimate(None, 0, 1)
            for value, least, most, known in zip(drawn[0], low, high, seen, strict=True)
        ]
        return cls(labels.total, labels.overturned, *rates)

    def sentence(self, whose: str = "") -> str:
        return (
            f"By {count(self.labels, 'label')}{whose}, the grader passes {self.false_pass.text()}"
            f" of real failures and fails {self.false_fail.text()} of real passes."
        )


def grader_rates(counts: Counts, analysis: Analysis) -> GraderRates | None:
    labels = analysis.pooled or counts.labels
    return GraderRates.of(labels) if analysis.learns and labels else None


def with_labels(analysis: Analysis, runs: Sequence[Run], pool: Sequence[Run] = ()) -> Analysis:
    """The analysis that judges these runs together, by their own labels or by those of a pool."""
    lent = [labels for run in pool if run.labels and (labels := run.counts.labels)]
    bare = [] if lent else [run.model for run in runs if not run.labels]
    if not lent and len(bare) == len(runs):
        return analysis
    if analysis.corrects:
        raise PasskError(
            "The labels give the grader's error rates, so do not give those as well"
            + hint("false_pass")
        )
    if bare:
        raise PasskError(
            f"Only some of these runs have labels: {listed(dict.fromkeys(bare), most=5)} would be"
            " left as graded, and a grader can err differently for each. Label every run, or let"
            " the labels serve them all" + hint("pool_labels")
        )
    return replace(analysis, learns=True, pooled=Labels.pooled(lent) if lent else None)


def helps_most(runs: Sequence[Counts], k: int, metric: Metric, scope: Scope) -> More | None:
    """The largest source of doubt in these runs' corrected figures; None unless labels correct."""
    if not isinstance(metric, Learned):
        return None
    parts = [variances(counts, k, metric, scope) for counts in runs]
    return max(parts[0], key=lambda source: sum(part[source] for part in parts))


def advice(more: More | None) -> str | None:
    return _ADVICE[more] if more else None
