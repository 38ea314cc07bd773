"""How does reliability differ between kinds of task?"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.results.conditions import slice_remark
from passk.results.estimate import Point, points_at
from passk.results.failures.remembering import remembered
from passk.results.result import Result
from passk.stats.counts import Scope
from passk.stats.metrics import PASS_HAT_K, Metric
from passk.text.blocks import Block, Record, Table
from passk.text.words import count, flag, joined, scope_line

_MOST_SLICES = 30


@dataclass(frozen=True)
class Slice:
    name: str
    tasks: int
    point: Point


@dataclass(frozen=True, kw_only=True)
class Slices(Result):
    label: str
    column: str
    k: int
    scope: Scope
    metrics: tuple[Metric, ...]
    slices: tuple[Slice, ...]
    """From the highest pass^k down."""
    unlisted: int
    """Smaller slices that are not shown."""
    remark: str | None = None
    """How the shares of use apply within the slices."""

    @property
    def answer(self) -> str:
        first, last = self.slices[0], self.slices[-1]
        high, low = (f"{s.point.pass_hat_k.text()} on {s.name}" for s in (first, last))
        start = f"By {self.column}, {PASS_HAT_K.name(self.k)}"
        if first is last:
            return joined(f"{start} is {high}.", self.remark)
        if first.point.pass_hat_k.short() == last.point.pass_hat_k.short():
            level = first.point.pass_hat_k.labelled()
            return joined(f"{start} is {level} on every slice shown.", self.remark)
        overlap = last.point.pass_hat_k.high >= first.point.pass_hat_k.low
        return joined(
            f"{start} runs from {low} to {high}.",
            "Those ranges overlap." if overlap else None,
            f"This leaves out {count(self.unlisted, 'smaller slice')}." if self.unlisted else None,
            self.remark,
        )

    def table(self) -> Table:
        return Table(
            [
                self.column,
                "Tasks",
                *(metric.name(self.k) for metric in self.metrics),
                *self._as_graded(self.slices[0]),
            ],
            [
                [
                    s.name,
                    f"{s.tasks:,}",
                    *(s.point[metric].cell() for metric in self.metrics),
                    *self._as_graded(s).values(),
                ]
                for s in self.slices
            ],
        )

    def rows(self) -> list[Record]:
        """The table with numbers that sort, and each interval in a column of its own."""
        rows: list[Record] = []
        for one in self.slices:
            row: dict[str, str | float | None] = {"Slice": one.name, "Tasks": one.tasks}
            for metric, heading in zip(self.metrics, self.percent_columns(), strict=True):
                estimate = one.point[metric]
                row[heading] = None if estimate.is_bound else estimate.value
                row[f"{heading} range"] = estimate.span(exact=True) + flag(estimate.basis)
            rows.append(row | self._as_graded(one))
        return rows

    def _as_graded(self, one: Slice) -> dict[str, str]:
        graded = one.point.graded
        return {f"pass^{self.k} as graded": graded.pass_hat_k.cell()} if graded else {}

    def percent_columns(self) -> list[str]:
        return [metric.symbol(self.k) for metric in self.metrics]

    def blocks(self) -> list[Block]:
        return [self.answer, self.table(), scope_line(self.scope)]

    def records(self) -> list[Record]:
        return [{"slice": s.name, "tasks": s.tasks, **s.point.record()} for s in self.slices]


@remembered
def slice_by(run: Run, column: str, k: int, *, analysis: Analysis = DEFAULT_ANALYSIS) -> Slices:
    """Estimate the metrics on each of the commonest values of a task attribute."""
    if column not in run.attributes:
        have = ", ".join(f'"{name}"' for name in run.attributes) or "none"
        raise PasskError(f'{run.label} has no per-task column "{column}". It has {have}.')
    values = run.attributes[column][run.kept]
    weighty = values if run.sample.weight is None else values[run.sample.weight > 0]
    sizes = Counter(weighty.tolist())
    if not sizes:
        raise PasskError("Every one of these tasks has a weight of 0, so there is no average.")
    kept = np.flatnonzero(run.kept)
    groups = {n or "(empty)": kept[values == n] for n, _ in sizes.most_common(_MOST_SLICES)}
    slices = [
        Slice(name, len(rows), *points_at(run.sample_of(rows), [k], analysis))
        for name, rows in groups.items()
    ]
    slices.sort(key=lambda s: (-(s.point.pass_hat_k.value or 0), -s.point.pass_hat_k.low))
    return Slices(
        label=run.label,
        column=column,
        k=k,
        scope=analysis.scope,
        metrics=tuple(metric for metric in analysis.metrics if metric.defined_at(k)),
        slices=tuple(slices),
        unlisted=len(sizes) - len(slices),
        remark=slice_remark(run, groups),
    )
