"""How capable and how reliable is each run?"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.run import Run
from passk.model.snapshot import Span
from passk.results.conditions import conditions, effective_tasks, family_count
from passk.results.estimate import Point, ks_up_to, points_at
from passk.results.labelled import GraderRates, advice, grader_rates, helps_most
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.arrays import Floats
from passk.stats.counts import Counts, Scope
from passk.stats.labels.allocation import More
from passk.stats.metrics import METRICS, PASS_AT_K, PASS_HAT_K, Metric
from passk.stats.per_task import measured_to
from passk.stats.spread.heterogeneity import Heterogeneity, heterogeneity
from passk.stats.stopping import FIXED_N
from passk.text.blocks import Block, Record, Table
from passk.text.words import BASIS, amount, count, count_range, every, listed, scope_line

NOT_CORRECTED = "no labels, so not corrected"
WHICH_NUMBER = Table(
    ["Use", "Report", "Why"],
    [
        [
            "Customers see the work, or nobody checks it",
            PASS_HAT_K.name(),
            "Every failure counts. Set k to how often a user repeats the task.",
        ],
        [
            "A reliable checker picks the good attempt",
            PASS_AT_K.name(),
            "One success is enough. Set k to the attempts that you can afford.",
        ],
        [
            "A safety rule must never break",
            "The failure chance, compounded over volume",
            "A rare failure becomes likely at scale.",
        ],
    ],
)


@dataclass(frozen=True, kw_only=True)
class RunSummary(Result):
    label: str
    model: str
    benchmark: str | None
    stretch: Span | None = None
    """Set where the figures are those of a history's latest steady stretch."""
    tasks: int
    trials: int
    passes: int
    errors: int
    min_n: int
    max_n: int
    effective_tasks: float
    """How many tasks of equal weight would say as much; `tasks` unless they are weighted."""
    families: int | None
    scope: Scope
    analysis: Analysis = field(metadata=NOT_IN_JSON)
    conditions: tuple[str, ...]
    """A sentence for each of weights, families and grader error that is in use."""
    grader: GraderRates | None
    """The grader's error rates, where reference labels give them."""
    counts: Counts = field(metadata=NOT_IN_JSON, repr=False)
    helps_most: More | None = field(init=False)
    """More of what would most narrow the range at `k`, where labels correct it."""
    stopped_early: bool
    """Whether outcomes decided how many trials each task got."""
    cost_per_trial: float | None
    seconds_per_trial: float | None
    heterogeneity: Heterogeneity | None
    k: int
    """The k that the answer speaks of."""
    curve: tuple[Point, ...]

    def __post_init__(self) -> None:
        found = helps_most([self.counts], self.k, self.analysis.corrected(PASS_HAT_K), self.scope)
        object.__setattr__(self, "helps_most", found)

    def at(self, k: int) -> Point:
        return {point.k: point for point in self.curve}[k]

    @property
    def answer(self) -> str:
        point = self.at(self.k)
        always, some = (point[metric].text() for metric in METRICS)
        if self.k == 1:
            return f"{self.label} passes {always} of single attempts."
        between = [
            f" at least {self.analysis.at_least:,} on {point[metric].text()},"
            for metric in self.analysis.metrics[len(METRICS) :]
            if metric in point
        ]
        return (
            f"{self.label} passes {every(self.k, 'attempts')} on {always} of tasks,"
            f"{''.join(between)} and at least one attempt on {some}."
        )

    @property
    def size(self) -> str:
        unit = "trials" if self.max_n > 1 else "trial"
        return f"{count(self.tasks, 'task')}, {count_range(self.min_n, self.max_n)} {unit} each."

    @property
    def remarks(self) -> list[str]:
        """What the reader needs to know about the answer at this k."""
        return [
            *self._why_model_based(),
            *self.conditions,
            *filter(None, [advice(self.helps_most)]),
        ]

    def _why_model_based(self) -> list[str]:
        point = self.at(self.k)
        modelled = [metric for metric in self.analysis.metrics if metric.key in point.model_based]
        if not modelled:
            return []
        if self.stopped_early:
            why = "Trials stopped on their outcomes"
        elif self.k <= self.min_n:
            why = "Correcting for the grader is too noisy at this k"
        else:
            why = f"{'No' if self.k > self.max_n else 'Not every'} task has {self.k:,} trials"
        forecast = [m.symbol(self.k) for m in modelled if point[m].value is not None]
        unknown = [m.symbol(self.k) for m in modelled if point[m].value is None]
        results = []
        if forecast:
            results.append(f"{listed(forecast)} {'is' if len(forecast) == 1 else 'are'} forecast")
        if unknown:
            results.append(f"only a range can be given for {listed(unknown)}")
        return [f"{why}, so {', and '.join(results)}."]

    @property
    def costs(self) -> list[str]:
        lines = []
        if (cost := self.cost_per_trial) is not None:
            several = f", or {amount(cost * self.k)} for {self.k:,} attempts" if self.k > 1 else ""
            lines.append(f"A trial costs {amount(cost)} on average in the log's currency{several}.")
        if (seconds := self.seconds_per_trial) is not None:
            lines.append(f"A trial takes {amount(seconds)} seconds on average.")
        return lines

    def table(self, *, as_graded: bool = False) -> Table:
        metrics = self.analysis.metrics
        points = [point.graded or point for point in self.curve] if as_graded else self.curve
        return Table(
            ["k", *(metric.name() for metric in metrics), "Basis"],
            [[f"{point.k:,}", *_cells(point, metrics)] for point in points],
        )

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [" ".join([self.answer, *self.remarks, *self.costs]), self.table()]
        if self.analysis.corrects:
            blocks += ["As graded, with no correction:", self.table(as_graded=True)]
        return [*blocks, f"{self.size} {scope_line(self.scope)}"]

    def records(self) -> list[Record]:
        names = {"model": self.model, "benchmark": self.benchmark}
        return [{**names, **point.record()} for point in self.curve]


@dataclass(frozen=True, kw_only=True)
class Summary(Result):
    scope: Scope
    runs: tuple[RunSummary, ...]

    @property
    def answer(self) -> str:
        return " ".join(run.answer for run in self.runs)

    def table(self) -> Table:
        """Every run at one k, the largest that they all show, from the most reliable down."""
        shown = set.intersection(*({point.k for point in run.curve} for run in self.runs))
        k = max(one for one in shown if one <= min(run.k for run in self.runs))
        metrics = self.runs[0].analysis.metrics
        if k == 1:  # Every metric is then the plain pass rate.
            metrics = metrics[:1]
        rows = sorted(
            ((run, run.at(k)) for run in self.runs), key=lambda row: -(row[1].pass_hat_k.value or 0)
        )
        header = ["Run", *(metric.symbol(k) for metric in metrics), "Basis"]
        cells = [[run.label, *_cells(point, metrics)] for run, point in rows]
        if any(point.graded for _, point in rows):
            header.append(f"pass^{k} as graded")
            for row, (_, point) in zip(cells, rows, strict=True):
                row.append(point.graded.pass_hat_k.cell() if point.graded else NOT_CORRECTED)
        return Table(header, cells)

    def blocks(self) -> list[Block]:
        each = [block for run in self.runs for block in run.blocks()]
        return [self.table(), *each] if len(self.runs) > 1 else each

    def records(self) -> list[Record]:
        return [record for run in self.runs for record in run.records()]


def summarize(
    run: Run,
    ks: Sequence[int] | None = None,
    *,
    k: int | None = None,
    analysis: Analysis = DEFAULT_ANALYSIS,
) -> RunSummary:
    """The curves at `ks`, by default up to the median n.

    The answer is at `k`, or else the last of `ks`, or else the last k that is measured.
    """
    counts, n = run.counts, run.n[run.kept]
    measured = max(1, *(measured_to(counts, metric) for metric in METRICS))
    k = k or (max(ks) if ks else max(measured, analysis.at_least or 1))
    ks = sorted({*(ks or ks_up_to(max(counts.median_n, k))), k})
    return RunSummary(
        label=run.label,
        model=run.model,
        benchmark=run.benchmark or None,
        tasks=counts.tasks,
        trials=int(n.sum()),
        passes=int(run.passes.sum()),
        errors=int(run.errors.sum()),
        min_n=int(n.min()),
        max_n=int(n.max()),
        effective_tasks=effective_tasks(run),
        families=family_count(run),
        scope=analysis.scope,
        analysis=analysis,
        conditions=tuple(conditions(run, analysis)),
        grader=grader_rates(counts, analysis),
        counts=counts,
        stopped_early=run.stopping != FIXED_N,
        cost_per_trial=_mean(run.cost, run),
        seconds_per_trial=_mean(run.duration, run),
        heterogeneity=heterogeneity(counts),
        k=k,
        curve=points_at(run.sample, ks, analysis),
    )


def _cells(point: Point, metrics: Sequence[Metric]) -> list[str]:
    """A cell for each metric, and one for the basis."""
    cells = [point[metric].cell(label=False) if metric in point else "" for metric in metrics]
    modelled = [metric.symbol() for metric in metrics if metric.key in point.model_based]
    if point.basis == "measured" and modelled:
        return [*cells, f"{listed(modelled)} {BASIS['model']}"]
    return [*cells, BASIS[point.basis]]


def _mean(per_task: Floats | None, run: Run) -> float | None:
    if per_task is None:
        return None
    logged = ~np.isnan(per_task)
    weights = logged * (run.weighting.over(logged) if run.weighting else 1.0)
    return float(np.nan_to_num(per_task) @ weights / weights.sum()) if weights.any() else None
