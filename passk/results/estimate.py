"""Estimates with their intervals, and curves made of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from passk.model.analysis import Analysis, require_supported
from passk.model.limits import MAX_K
from passk.results.result import NOT_IN_JSON, PerMetric
from passk.stats.counts import Basis, Scope
from passk.stats.curves import curve, measured_at
from passk.stats.exposure import any_failure
from passk.stats.metrics import Metric
from passk.stats.sample import TaskSample
from passk.text.blocks import Record
from passk.text.words import BASIS, percent, tag

EVERY_K_UP_TO = 16
_WHOLE_PERCENT_FROM = 0.04
"""An interval at least this wide does not justify a decimal in a headline."""


@dataclass(frozen=True)
class Estimate:
    """A probability and its 95% interval. `value` is None where only the interval is known."""

    value: float | None
    low: float
    high: float
    basis: Basis = field(default="measured", metadata=NOT_IN_JSON)

    def complement(self) -> "Estimate":
        return self.compounded(1)

    def compounded(self, tries: int) -> "Estimate":
        """Given a chance of success, the chance of a failure in so many independent tries."""
        chances = [math.nan if self.value is None else self.value, self.high, self.low]
        value, low, high = any_failure(chances, tries).tolist()
        return Estimate(known(value), low, high, self.basis)

    @property
    def is_bound(self) -> bool:
        """A forecast of exactly 0 or 1 is no claim of certainty, so it is shown as a bound."""
        return self.basis == "model" and self.value in (0, 1)

    def short(self, *, exact: bool = False, beside: "Estimate | None" = None) -> str:
        """The value alone, with the digits that its interval justifies, or those of `beside`."""
        if self.value is not None and not self.is_bound:
            return (beside or self)._percent(self.value, exact)
        bound = self._percent(self.low if self.value else self.high, exact)
        if self.value is not None and bound[0] not in "<>":
            return f"{'above' if self.value else 'below'} {bound}"
        return self.span(exact=exact)

    def labelled(self, *, exact: bool = False) -> str:
        """The value and any model-based label, with no interval."""
        return self.short(exact=exact) + tag(self.basis)

    def span(self, *, exact: bool = False) -> str:
        """The interval alone, such as "16% to 35%"."""
        low, high = self._percent(self.low, exact), self._percent(self.high, exact)
        return low if low == high else f"{low} to {high}"

    def text(self) -> str:
        """For a sentence: the value, its interval, and any model-based label."""
        return self._written(exact=False, label=self.basis == "model")

    def cell(self, *, label: bool = True) -> str:
        """For a table, with one more digit. Leave out the label if a column gives the basis."""
        return self._written(exact=True, label=label and self.basis == "model")

    def record(self, name: str) -> Record:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def _written(self, *, exact: bool, label: bool) -> str:
        value, span = self.short(exact=exact), self.span(exact=exact)
        aside = [] if span == value or self.is_bound else [span]
        if label:
            aside.append(BASIS["model"])
        return f"{value} ({', '.join(aside)})" if aside else value

    def _percent(self, value: float, exact: bool) -> str:
        return percent(value, whole=not exact and self.high - self.low >= _WHOLE_PERCENT_FROM)


@dataclass(frozen=True, kw_only=True)
class Point(PerMetric[Estimate]):
    """Every metric at one k."""

    k: int
    basis: Basis
    """Measured if any metric is. Under a stopping rule, some can be while others are not."""
    model_based: tuple[str, ...] = field(init=False)
    """The keys of the metrics that are model-based at this k."""
    scope: Scope
    graded: "Point | None" = None
    """The figures as graded, where these ones are corrected for the grader's errors."""

    def __post_init__(self) -> None:
        keys = tuple(key for key, one in self.by_metric.items() if one.basis == "model")
        object.__setattr__(self, "model_based", keys)

    def record(self) -> Record:
        cells: dict[str, str | float | None] = {"k": self.k}
        for key, estimate in self.by_metric.items():
            cells |= estimate.record(key)
        if self.graded:
            for key, estimate in self.graded.by_metric.items():
                cells |= estimate.record(f"graded_{key}")
        bases = {f"{key}_basis": estimate.basis for key, estimate in self.by_metric.items()}
        return {**cells, "basis": self.basis, **bases, "scope": self.scope}


def known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def estimates(
    sample: TaskSample, ks: Sequence[int], metric: Metric, scope: Scope
) -> list[Estimate]:
    """The metric at each k."""
    require_supported(metric, sample=sample)
    rows = np.column_stack(curve(sample.counts, ks, metric, scope=scope)).tolist()
    measured = measured_at(sample.counts, np.array(ks), metric)
    return [
        Estimate(known(value), low, high, "measured" if is_measured else "model")
        for (value, low, high), is_measured in zip(rows, measured, strict=True)
    ]


def points_at(sample: TaskSample, ks: Sequence[int], analysis: Analysis) -> tuple[Point, ...]:
    """The analysis's metrics at each k. A metric is left out where k is too small for it."""
    curves = {metric: estimates(sample, ks, metric, analysis.scope) for metric in analysis.metrics}
    graded = points_at(sample, ks, analysis.as_graded) if analysis.corrects else [None] * len(ks)
    points = []
    for i, k in enumerate(ks):
        found = {metric.key: values[i] for metric, values in curves.items() if metric.defined_at(k)}
        measured = any(estimate.basis == "measured" for estimate in found.values())
        basis: Basis = "measured" if measured else "model"
        points.append(Point(found, k=k, basis=basis, scope=analysis.scope, graded=graded[i]))
    return tuple(points)


def ks_up_to(last: int, *, including: Iterable[int] = ()) -> list[int]:
    """Every k up to 16, then about log-spaced up to `last`."""
    powers = (2**power for power in range(4, last.bit_length()))
    steps = (k for power in powers for k in (power, power * 3 // 2))
    return sorted(k for k in {*range(1, EVERY_K_UP_TO + 1), *steps, *including, last} if k <= last)


def chart_ks(measured_to: int, k: int) -> list[int]:
    """The k of a chart: all that was measured, the chosen k, and a stretch of forecast."""
    return ks_up_to(max(k, min(2 * measured_to, MAX_K), 12), including=(k, measured_to))
