"""Paired differences with verdicts, checked against outages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from passk.model.analysis import Analysis, require_supported
from passk.results.decisions.pairing import Pairing
from passk.results.estimate import Point, known, points_at
from passk.results.labelled import advice, helps_most
from passk.results.result import PerMetric
from passk.stats.compare.difference import DifferenceBand, difference, measured_on_both
from passk.stats.compare.pairs import Pairs
from passk.stats.compare.permutation import LEVEL
from passk.stats.compare.settling import tasks_to_settle, trials_to_settle
from passk.stats.counts import Basis, Scope
from passk.stats.curves import curve
from passk.stats.metrics import Metric
from passk.text.words import flag, in_points, joined, points

Lead = Literal["better", "worse", "inconclusive"]
_WHOLE_POINTS_FROM = 0.04


@dataclass(frozen=True)
class Difference:
    """Candidate minus baseline, with a 95% interval that agrees with the verdict."""

    value: float | None
    low: float
    high: float
    verdict: Lead
    basis: Basis
    worst: float
    """The low end that also allows for broken tasks too rare to have been drawn."""
    without_errors: float | None = None
    """The value with errored trials left out, where some count as failures."""
    outage: bool = False
    """Whether a verdict was withheld because errored trials account for the difference."""
    split_pool: bool = False
    """Whether there can be no verdict, because one side pools files that disagree."""
    stale: bool = False
    """Whether a verdict was withheld because it rests on cached trials or a stray batch."""

    @property
    def why_withheld(self) -> str | None:
        if self.split_pool:
            return "One side pools files that disagree by more than chance, so it is not one run."
        if self.stale:
            return (
                "Without the cached trials and the batches that are out of line, it is not shown."
            )
        return outage_sentence(self) if self.outage else None

    def without_verdict(self) -> "Difference":
        low, worst, high = min(self.low, 0), min(self.worst, 0), max(self.high, 0)
        return replace(self, verdict="inconclusive", low=low, worst=worst, high=high)

    def short(self, *, exact: bool = False) -> str:
        """The value alone, such as "-9 points"."""
        if self.value is None:
            return "an unknown amount"
        return in_points(self._points(self.value, exact))

    def span(self, *, exact: bool = False) -> str:
        """The interval alone, such as "-14 to -5"."""
        return f"{self._points(self.low, exact)} to {self._points(self.high, exact)}"

    def text(self, *, exact: bool = False) -> str:
        """For a sentence, such as "-9 points (-14 to -5)"."""
        return f"{self.short(exact=exact)} ({self.span(exact=exact)}{flag(self.basis)})"

    def gap(self, other: str = "") -> str:
        """An unproven difference, such as "differs from B by -9 points (-20 to +2)"."""
        if self.value is not None and points(self.value) == "0":
            level = joined("is level", other and f"with {other}")
            return f"{level} ({self.span()} points{flag(self.basis)})"
        return joined("differs", other and f"from {other}", f"by {self.text()}")

    def size(self, relation: str = "") -> str:
        """A shown difference without its sign, such as "9 points (5 to 14)"."""
        ends = (self._points(end).lstrip("+-") for end in sorted((self.low, self.high), key=abs))
        size = "" if self.value is None else self.short().lstrip("+-")
        return joined(size, relation, f"({' to '.join(ends)}{flag(self.basis)})")

    def shown(self, relation: str) -> str:
        """A shown difference. With "than B" it reads "9 points worse than B (5 to 14)"."""
        return self.size(f"{self.verdict} {relation}")

    def cell(self) -> str:
        """For a table: one more digit, and the verdict where there is one."""
        span = self.span(exact=True) + flag(self.basis)
        size = span if self.value is None else f"{points(self.value)} ({span})"
        return size if self.verdict == "inconclusive" else f"{size} {self.verdict}"

    def _points(self, value: float, exact: bool = False) -> str:
        return points(value, whole=not exact and self.high - self.low >= _WHOLE_POINTS_FROM)


@dataclass(frozen=True, kw_only=True)
class DifferencePoint(PerMetric[Difference]):
    """Every metric's difference at one k, and each side's own figures on the shared tasks."""

    k: int
    basis: Basis
    scope: Scope
    baseline: Point
    candidate: Point


def as_counted(
    pairs: Pairs, k: int, metric: Metric, scope: Scope, *, level: float = LEVEL
) -> Difference:
    """One metric at one k, tested alone, with no regard to why trials failed."""
    band = difference(pairs, k, (metric,), scope=scope, level=level)[metric]
    return _differences_in(band, pairs, [k], metric)[0]


def difference_at(
    pairing: Pairing, k: int, metric: Metric, scope: Scope, *, level: float = LEVEL
) -> Difference:
    """One metric at one k, tested alone. Comparisons, rankings and gates all rest on this."""
    for sample in pairing.samples:
        require_supported(metric, sample=sample)
    found = as_counted(pairing.pairs, k, metric, scope, level=level)
    return _withhold_unsound([found], pairing, [k], metric, scope, level)[0]


def differences(
    pairing: Pairing, ks: Sequence[int], analysis: Analysis, *, alone: int
) -> tuple[DifferencePoint, ...]:
    """The difference at each k. The k `alone` is tested by itself, and the others jointly."""
    pairs, scope = pairing.pairs, analysis.scope
    before, after = (points_at(sample, ks, analysis) for sample in pairing.samples)
    found: list[dict[str, Difference]] = [{} for _ in ks]
    for metric, band in difference(pairs, ks, analysis.metrics, scope=scope).items():
        column = _differences_in(band, pairs, ks, metric)
        column[ks.index(alone)] = as_counted(pairs, alone, metric, scope)
        for i, one in enumerate(_withhold_unsound(column, pairing, ks, metric, scope)):
            if metric.defined_at(ks[i]):
                found[i][metric.key] = one
    return tuple(
        DifferencePoint(
            one,
            k=k,
            basis="measured" if any(d.basis == "measured" for d in one.values()) else "model",
            scope=scope,
            baseline=baseline,
            candidate=candidate,
        )
        for k, one, baseline, candidate in zip(ks, found, before, after, strict=True)
    )


def what_separates(
    pairing: Pairing,
    found: Difference,
    k: int,
    metric: Metric,
    scope: Scope,
    line: float = 0,
    *,
    level: float = LEVEL,
) -> str:
    """The data that would show on which side of `line` the difference lies."""
    pairs = pairing.pairs
    if found.split_pool:
        return "Compare the files one at a time."
    if found.stale:
        return "Run the cached or stray trials again."
    if found.outage:
        return "Run the errored trials again."
    more = advice(helps_most([pairs.baseline, pairs.candidate], k, metric, scope))
    if more and found.basis == "measured":
        return more
    if found.basis == "model" or found.value is None:
        return f"Run at least {k:,} trials of every task on both sides to measure it."
    if scope == "suite" and not (pairs.baseline.stopping or pairs.candidate.stopping):
        size, unit = trials_to_settle(pairs, k, metric, line, level), "trials per task"
    else:
        size, unit = tasks_to_settle(pairs, k, metric, line, level), "shared tasks"
    if size is None:
        near = "the margin" if line else "zero"
        return f"The difference is so near {near} that no practical run would settle it."
    return f"If the estimate holds, about {size:,} {unit} would settle it (model-based)."


def outage_sentence(found: Difference) -> str:
    if found.without_errors is None:
        return "Too few trials were graded on both sides to compare them."
    rest = in_points(points(found.without_errors))
    return f"Errored trials decide the result: without them the difference is {rest}."


def _differences_in(
    band: DifferenceBand, pairs: Pairs, ks: Sequence[int], metric: Metric
) -> list[Difference]:
    rows = zip(
        np.column_stack(band).tolist(), measured_on_both(pairs, np.array(ks), metric), strict=True
    )
    return [
        Difference(
            value=known(value),
            low=low,
            high=high,
            verdict="better" if sign > 0 else "worse" if sign < 0 else "inconclusive",
            basis="measured" if measured else "model",
            worst=worst,
        )
        for (value, low, high, sign, worst), measured in rows
    ]


def _withhold_unsound(
    found: list[Difference],
    pairing: Pairing,
    ks: Sequence[int],
    metric: Metric,
    scope: Scope,
    level: float = LEVEL,
) -> list[Difference]:
    """Withhold a verdict that the fresh trials do not give, or of which errors explain half."""
    if pairing.baseline.disagreeing_sources or pairing.candidate.disagreeing_sources:
        return [replace(one.without_verdict(), split_pool=True) for one in found]
    if (fresh := pairing.fresh) is not pairing:
        found = [
            one
            if one.verdict == "inconclusive"
            or (
                fresh
                and as_counted(fresh.pairs, k, metric, scope, level=level).verdict == one.verdict
            )
            else replace(one.without_verdict(), stale=True)
            for one, k in zip(found, ks, strict=True)
        ]
    if not pairing.has_errors:
        return found
    graded = np.full(len(ks), np.nan)
    if pairing.without_errors:
        before, after = (curve(s.counts, ks, metric).value for s in pairing.without_errors.samples)
        graded = after - before
    checked = []
    for one, rest in zip(found, graded.tolist(), strict=True):
        one = replace(one, without_errors=known(rest))
        sign = 1 if one.verdict == "better" else -1
        # Written so that an unknown (NaN) difference without errors also withholds the verdict.
        if one.verdict != "inconclusive" and not sign * rest > abs(one.value or 0) / 2:
            one = replace(one.without_verdict(), outage=True)
        checked.append(one)
    return checked
