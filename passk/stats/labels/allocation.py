"""Where a corrected interval's width comes from, and which labels would narrow it most."""

from typing import Literal

import numpy as np

from passk.stats.counts import Counts, Scope
from passk.stats.intervals.measured import measured_bounds
from passk.stats.labels.correction import Learned, on_fixed_tasks, shift
from passk.stats.sample import TaskSample

More = Literal["labels", "trials", "tasks", "outcomes"]
_GUESS, _WORTH = 0.1, 20
"""Both error rates are first guessed. The guess counts as so many labels of each grade."""


def split(sample: TaskSample, count: int) -> tuple[int, int]:
    """How many more graded passes and graded failures to label.

    Neyman's allocation is best for pass^1, and other k want more of the rarer grade. Its fourth
    root (Bankier, 1988) serves them all.
    """
    table = np.zeros(5, np.int64) if sample.labels is None else sample.labels.sum(axis=0)
    trials = np.array([sample.c.sum(), (sample.n - sample.c).sum() - table[4]])
    labelled, left = table[[0, 2]], np.maximum(trials - table[[0, 2]], 0)
    guess = np.minimum(_GUESS * trials[::-1] / np.maximum(trials, 1), 0.5)
    wrong = (table[[1, 3]] + _WORTH * guess + 0.5) / (labelled + _WORTH + 1)
    need = (np.maximum(trials, 1) * np.sqrt(wrong * (1 - wrong))) ** 0.25
    wanted = np.clip(round(need[1] / need.sum() * (count + labelled.sum()) - labelled[1]), 0, count)
    failures = int(min(max(wanted, count - left[0]), left[1]))
    return int(min(count - failures, left[0])), failures


def variances(counts: Counts, k: int, metric: Learned, scope: Scope) -> dict[More, float]:
    """The squared width that is owed to few labels, to the luck of trials, and to few tasks."""
    ks = np.array([min(k, counts.median_n, metric.last_k)])
    by_labels = on_fixed_tasks(counts, int(ks[0]), metric)
    slope = shift(counts, ks, metric).slope[0]
    trials, both = (
        float(slope * np.ptp(measured_bounds(counts, ks, metric.graded, each)[2:])) ** 2
        for each in ("suite", scope)
    )
    labels = float(np.ptp(np.quantile(by_labels, [0.025, 0.975]))) ** 2
    return {"labels": labels, "trials": trials, "tasks": max(both - trials, 0)}
