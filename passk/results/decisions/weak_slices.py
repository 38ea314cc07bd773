"""Which kinds of task fall below a floor, or a baseline, that the whole run may meet?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from passk.model.run import Run
from passk.results.decisions.criteria import Criterion
from passk.results.decisions.differences import Difference, difference_at
from passk.results.decisions.pairing import pair
from passk.results.decisions.required_tasks import matching
from passk.results.estimate import Estimate, estimates
from passk.stats.arrays import Ints
from passk.stats.compare.best_of_many import widened_ends
from passk.stats.compare.permutation import LEVEL


@dataclass(frozen=True)
class WeakSlice:
    column: str
    value: str
    tasks: int
    estimate: Estimate
    shown: bool
    """Whether it is below the floor beyond chance, allowing for all the slices looked at."""


@dataclass(frozen=True)
class WeakSlices:
    looked_at: int
    unknown: int
    """The slices that have only a range, which reaches across the floor."""
    below: tuple[WeakSlice, ...]
    """Those that are shown to miss come first, and then those with the lowest high end."""


def weak_slices(run: Run, criterion: Criterion, quarantine: Sequence[str]) -> WeakSlices:
    """Hold each value of each per-task column, and each benchmark, to a gate's floor.

    As in the gate, only fresh trials count, and no quarantined task does.
    """
    run = run.fresh.subset(~matching(run, quarantine))
    k, metric, floor = criterion.k, criterion.metric, criterion.floor
    slices = _slices(run)
    scope, chances = criterion.analysis.scope, len(slices) * criterion.looks
    below, unknown = [], 0
    for column, value, rows in slices:
        sample = run.sample_of(rows)
        (found,) = estimates(sample, [k], metric, scope)
        if found.high < floor:
            _, high = widened_ends(sample.counts, k, metric, scope, chances)
            below.append(WeakSlice(column, value, len(rows), found, high < floor))
        elif found.value is None:
            unknown += found.low < floor
        elif found.value < floor - 1e-12:
            below.append(WeakSlice(column, value, len(rows), found, shown=False))
    below.sort(key=lambda one: (not one.shown, one.estimate.high))
    return WeakSlices(len(slices), unknown, tuple(below))


def worse_slices(
    runs: Sequence[Run], criterion: Criterion, quarantine: Sequence[str]
) -> list[tuple[str, str, Difference]]:
    """The slices on which the candidate is shown to be worse, allowing for their number."""
    pairing = pair(*(run.subset(~matching(run, quarantine)) for run in runs))
    before, after, found = pairing.baseline_rows, pairing.candidate_rows, []
    slices = _slices(pairing.candidate)
    weight = pairing.samples[1].weight
    for column, value, rows in slices:
        own, level = np.isin(after, rows), LEVEL / len(slices)
        if own.any() if weight is None else weight[own].any():
            part = replace(pairing, baseline_rows=before[own], candidate_rows=after[own])
            one = difference_at(
                part, criterion.k, criterion.metric, criterion.analysis.scope, level=level
            )
            found += [(column, value, one)] * (one.verdict == "worse")
    return sorted(found, key=lambda one: one[2].high)


def _slices(run: Run) -> list[tuple[str, str, Ints]]:
    """Those that are in use, and are not the whole run. Two columns may name the same tasks."""
    found: dict[bytes, tuple[str, str, Ints]] = {}
    for column, values in run.attributes.items():
        for value in dict.fromkeys(values[run.kept].tolist()):
            rows = np.flatnonzero(run.kept & (values == value))
            used = run.weights is None or run.weights[rows].any()
            if used and len(rows) < run.kept.sum():
                found.setdefault(rows.tobytes(), (column, value or "(empty)", rows))
    return list(found.values())
