"""A history's counts, lined up by snapshot and task."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from passk.model.run import Run, Texts, family_numbers
from passk.model.weighting import Weighting
from passk.stats.arrays import Bools, Floats, Ints
from passk.stats.metrics import Metric
from passk.stats.per_task import is_measured, task_estimates
from passk.stats.sample import TaskSample
from passk.stats.stopping import StoppingRule
from passk.stats.trend.panel import Panel


@dataclass(frozen=True, eq=False, kw_only=True)
class TaskGrid:
    """The counts have a row for each snapshot and a column for each task that any of them has."""

    task_ids: Texts
    samples: Sequence[TaskSample | None]
    """None for a snapshot with no trial to count."""
    n: Ints
    c: Ints
    ran: Bools
    """Whether the task was tried, even if every trial errored."""
    weighting: Weighting | None
    families: Ints | None
    """A task has the weight, the slice and the family that its latest snapshot gives it."""

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        ids = sorted(set().union(*(run.task_ids.tolist() for run in runs)))
        index = {task: column for column, task in enumerate(ids)}
        samples = _samples(runs)
        n, c = np.zeros((2, len(runs), len(ids)), np.int64)
        ran = np.zeros(n.shape, bool)
        own, slices = np.zeros(len(ids)), np.zeros(len(ids), np.int64)
        latest, families = None, np.full(len(ids), "", object)
        for row, (run, sample) in enumerate(zip(runs, samples, strict=True)):
            columns = np.fromiter(map(index.__getitem__, run.task_ids), np.intp)
            ran[row, columns] = run.tried > 0
            if sample is not None:
                n[row, columns[run.kept]], c[row, columns[run.kept]] = sample.n, sample.c
            if run.weighting:
                latest = run.weighting
                own[columns], slices[columns] = latest.own, latest.slices
            if run.families is not None:
                families[columns] = run.families
        return cls(
            task_ids=np.array(ids, object),
            samples=samples,
            n=n,
            c=c,
            ran=ran,
            weighting=replace(latest, own=own, slices=slices) if latest and own.any() else None,
            families=family_numbers(families) if (families != "").any() else None,
        )

    def weights(self, judged: Bools) -> Floats:
        """Each task's weight, with the shares of use applied to the judged tasks."""
        return self.weighting.over(judged) if self.weighting else np.ones(len(judged))

    def estimates(self, metric: Metric, k: int) -> Floats:
        """Each cell's unbiased estimate; NaN where the task had too few trials for one."""
        values, ks = np.full(self.n.shape, np.nan), np.array([k])
        rules = [None if sample is None else sample.stopping for sample in self.samples]
        for rule in {rule for rule in rules if rule is not None}:
            cells = np.array([own == rule for own in rules])[:, None] & (self.n > 0)
            radix = self.n.max() + 1
            pairs, index = np.unique(self.n[cells] * radix + self.c[cells], return_inverse=True)
            n, c = np.divmod(pairs, radix)
            least, _ = task_estimates(n, c, rule, ks, metric)
            values[cells] = np.where((n >= k) | rule.stopped(n, c), least[:, 0], np.nan)[index]
        for row, sample in enumerate(self.samples):
            if sample and sample.stopping and not is_measured(sample.counts, ks, metric)[0]:
                values[row] = np.nan
        return values

    def pass_rates(self) -> Floats:
        """Each cell's passes over its trials; NaN where it has none."""
        return np.asarray(self.c / np.where(self.n > 0, self.n, np.nan))

    def panel(self, values: Floats, judged: Bools | None = None) -> Panel:
        """Where outcomes decided n, weighting by it would favour the outcomes that ran longest."""
        cap = self.n.max()
        most = [s.n.min() if s and s.stopping else cap for s in self.samples]
        weights = self.weights(self.n.sum(axis=0) > 0 if judged is None else judged)
        return Panel.of(values, np.minimum(self.n, np.c_[most]), weights, self.families)


def _samples(runs: Sequence[Run]) -> list[TaskSample | None]:
    """One snapshot may be too small to show a stopping rule, so it takes that of most others."""
    samples = [run.sample if run.kept.any() else None for run in runs]
    rules = Counter(sample.stopping for sample in samples if sample)
    usual = max(rules, key=rules.__getitem__, default=StoppingRule())

    def follows(sample: TaskSample) -> bool:
        within = (sample.c <= usual.passes) & (sample.n - sample.c <= usual.failures)
        return not usual.irregular and sample.stopping == StoppingRule() and bool(within.all())

    return [replace(s, stopping=usual) if s and usual and follows(s) else s for s in samples]
