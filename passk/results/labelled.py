"""What a run's reference labels say about its grader, and which runs they may correct."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr

from passk.model.analysis import Analysis
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.estimate import Estimate, known
from passk.stats.counts import Counts, Scope
from passk.stats.labels.allocation import More, variances
from passk.stats.labels.correction import Learned
from passk.stats.labels.evidence import Labels
from passk.stats.metrics import Metric
from passk.text.words import count, listed, quoted

_BY_CHANCE, _MUCH_USE = 1e-4, 0.25
_ADVICE: dict[More, str] = {
    "labels": "More labels would narrow the range most.",
    "trials": "More trials of each task would narrow the range more than labels would.",
    "tasks": "More tasks would narrow the range more than labels would.",
    "outcomes": "Every trial has a label, so read the labels as the outcome for exact figures.",
}
GRADER_ERRORS = "passes {} of real failures", "fails {} of real passes"


@dataclass(frozen=True)
class GraderRates:
    labels: int
    overturned: int
    """The labels that disagree with the grade."""
    uneven: bool
    """Whether the errors depend on the task, which widens the ranges past k = 1."""
    false_pass: Estimate
    false_fail: Estimate

    @classmethod
    def of(cls, labels: Labels) -> "GraderRates":
        rates = (Estimate(known(value), *ends) for value, *ends in labels.rate_ranges.T.tolist())
        return cls(labels.total, labels.overturned, bool(labels.unevenness), *rates)

    def sentence(self, whose: str = "") -> str:
        kinds = zip(GRADER_ERRORS, (self.false_pass, self.false_fail), strict=True)
        said = [words.format(rate.text()) for words, rate in kinds if rate.value is not None]
        start = f"{count(self.labels, 'label')}{whose}"
        if not said:
            return f"Both grades need a label to show the grader's rates, and there are {start}."
        uneven = " Its errors depend on the task, so the ranges are wider." * self.uneven
        return f"By {start}, the grader {' and '.join(said)}.{uneven}"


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
    for run in () if lent else runs:
        _require_spread(run)
    return replace(analysis, learns=True, pooled=Labels.pooled(lent) if lent else None)


def _require_spread(run: Run) -> None:
    """Refuse labels that pass over a benchmark or a slice, as no random sample would."""
    sample, kept = run.sample, run.kept
    assert sample.labels is not None
    labels, trials = sample.labels[:, [0, 2]], np.column_stack([sample.c, sample.n - sample.c])
    expected = trials @ (labels.sum(axis=0) / np.maximum(trials.sum(axis=0), 1))
    weight, seen = (
        np.ones(len(sample)) if sample.weight is None else sample.weight,
        labels.sum(axis=1),
    )
    draws = int((seen > 0).sum())
    for column, values in {"benchmark": run.task_benchmarks, **run.attributes}.items():
        names, slices = np.unique(values[kept], return_inverse=True)
        due, use, got = (
            np.bincount(slices, x) / max(x.sum(), 1e-300) for x in (expected, weight, seen)
        )
        rare = (got < due / 3) & (
            bdtr(np.ceil(got * draws), draws, due.clip(0, 1)) < _BY_CHANCE / len(names)
        )
        for name in names[rare | ((got == 0) & (use > np.maximum(2 * due, _MUCH_USE)))][:1]:
            raise PasskError(
                f"The labels of {run.model} are no random sample: {column} {quoted(name)} has few"
                " or none. Label those too, leave them out, or let the labels serve every slice"
                + hint("pool_labels")
            )


def helps_most(runs: Sequence[Counts], k: int, metric: Metric, scope: Scope) -> More | None:
    """The largest source of doubt in these runs' corrected figures; None unless labels correct."""
    if not isinstance(metric, Learned):
        return None
    if all((own := metric.labels(counts)).total >= own.trials for counts in runs):
        return "outcomes"
    parts = [variances(counts, k, metric, scope) for counts in runs]
    return max(parts[0], key=lambda source: sum(part[source] for part in parts))


def advice(more: More | None) -> str | None:
    return _ADVICE[more] if more else None
