"""Whether failures are luck on every task, or belong to the hard tasks."""

from dataclasses import dataclass, field

import numpy as np

from passk.model.analysis import DEFAULT_ANALYSIS, Analysis
from passk.model.run import Run
from passk.results.estimate import Estimate
from passk.results.reliability import forecast_checks
from passk.results.reliability.forecast_checks import Difficulty, SelfCheck, tenths
from passk.results.result import NOT_IN_JSON, Result
from passk.stats.spread import histogram
from passk.stats.spread.heterogeneity import Heterogeneity, heterogeneity, moments
from passk.stats.spread.icc import icc_interval
from passk.stats.spread.population import Population
from passk.text.blocks import Block, Record, Table
from passk.text.words import amount, count, percent

_SLIGHT_BELOW, _STRONG_FROM = 0.05, 0.35


@dataclass(frozen=True)
class Bar:
    """Tasks with one result: seen, and expected under two models."""

    result: str
    observed: int
    one_shared_rate: float | None
    beta_fit: float | None


@dataclass(frozen=True, kw_only=True)
class Spread(Result):
    label: str
    heterogeneity: Heterogeneity | None
    icc: Estimate | None
    """The share of the variation in outcomes that is explained by which task it is."""
    seen_rates: tuple[float, float] | None
    """The lowest and highest pass rate of a repeated task; None under a stopping rule."""
    remarks: tuple[str, ...]
    """What the figures do and do not allow for."""
    axis: str
    bars: tuple[Bar, ...]
    run: Run = field(metadata=NOT_IN_JSON)

    @property
    def answer(self) -> str:
        found, icc = self.heterogeneity, self.icc
        if found is None and self.run.counts.stopping.irregular == "unknown":
            return (
                "How uneven the tasks are cannot be known, because outcomes decided the number of "
                "trials by a rule that passk cannot tell."
            )
        if found is None:
            return (
                "How uneven the tasks are cannot be known: that takes at least two tasks with two "
                "or more trials each."
            )
        if icc is None or icc.value is None:
            return "Every repeated task had the same outcome throughout, so no spread can be seen."
        if icc.low <= 0:
            few = icc.high >= _STRONG_FROM
            shape = "Too few trials to tell tasks apart" if few else "No task is clearly harder"
        elif icc.value < _SLIGHT_BELOW:
            shape = "Tasks differ, but luck matters far more"
        elif icc.value < _STRONG_FROM:
            shape = "Some tasks are clearly harder than others"
        else:
            shape = "Some tasks are much harder than others"
        rest = "; the rest is luck" if 0 < icc.value < 1 else ""
        return f"{shape}. The task explains {icc.text()} of the variation in outcomes{rest}."

    @property
    def beta(self) -> str | None:
        """What the fitted alpha and beta mean."""
        found = self.heterogeneity
        if found is None or found.icc is None:
            return None
        if found.alpha is None or found.beta is None:
            limit = "tasks that always or never pass" if found.icc > 0.5 else "one shared rate"
            return f"The Beta fit is at its limit, {limit}, so alpha and beta are undefined."
        return (
            f"The fitted Beta has alpha {amount(found.alpha)} and beta {amount(found.beta)}. Their "
            f"ratio sets the mean of {percent(found.mean)}; the smaller their sum, the more tasks "
            "differ."
        )

    def beta_fit(self) -> str:
        return forecast_checks.beta_fit(self.run)

    def difficulty(self) -> Difficulty:
        return forecast_checks.difficulty(self.run)

    def self_check(self) -> SelfCheck:
        return forecast_checks.self_check(self.run)

    def table(self) -> Table:
        found, rows = self.heterogeneity, []
        if found:
            difference = found.observed_variance - found.noise_variance
            parts = {
                "Observed between repeated tasks": found.observed_variance,
                "Noise from few trials": found.noise_variance,
                "The difference": difference,
                "Real spread": found.variance,
            }
            if np.isclose(difference, found.variance):
                del parts["The difference"]
            else:
                parts["Real spread, at its limit"] = parts.pop("Real spread")
            rows = [[name, f"{variance:.5f}"] for name, variance in parts.items()]
        return Table(["Variance of per-task pass rates", "Value"], rows)

    def blocks(self) -> list[Block]:
        said: list[Block] = [self.answer, *self.remarks]
        return [*said, self.beta, self.table()] if self.beta else said

    def records(self) -> list[Record]:
        return [vars(bar).copy() for bar in self.bars]


def spread(run: Run, analysis: Analysis = DEFAULT_ANALYSIS) -> Spread:
    counts, found, ends = run.counts, heterogeneity(run.counts), icc_interval(run.counts)
    seen = histogram.observed(counts).round().astype(int).tolist()
    shared = fitted = [None] * len(seen)
    seen_rates = None
    if (plain := heterogeneity(counts.unweighted)) and not counts.stopping:
        shared = histogram.expected(counts, Population(plain.mean, 0)).tolist()
        fitted = histogram.expected(counts, plain.population).tolist()
        rates = (counts.c / counts.n)[counts.n > 1]
        seen_rates = float(rates.min()), float(rates.max())
    if histogram.by_passes(counts):
        axis, results = f"Passes out of {counts.max_n}", [str(c) for c in range(len(seen))]
    else:
        axis, results = "Share of the task's trials that passed", tenths()
    return Spread(
        label=run.label,
        heterogeneity=found,
        icc=Estimate(found.icc, *ends) if found and ends else None,
        seen_rates=seen_rates,
        remarks=_remarks(run, found, analysis) if found else (),
        axis=axis,
        bars=tuple(map(Bar, results, seen, shared, fitted)),
        run=run,
    )


def _remarks(run: Run, found: Heterogeneity, analysis: Analysis) -> tuple[str, ...]:
    counts, said = run.counts, []
    if single := int(counts.multiplicity @ ~moments(counts).repeated):
        said.append(
            f"The mean and the chart include {count(single, 'task')} with one trial. The icc comes "
            f"from the other {counts.tasks - single:,}."
        )
    if counts.stopping:
        said.append(
            "The figures allow for trials that stopped on their outcomes. The chart shows raw "
            "shares, which such stopping distorts."
        )
    if run.weights is not None:
        said.append("The mean and the icc use the tasks' weights. The charts count tasks.")
    if run.families is not None:
        said.append("The icc's range treats each family of tasks as one draw.")
    if analysis.corrects:
        said.append(_with_a_perfect_grader(found, analysis))
    return tuple(said)


def _with_a_perfect_grader(found: Heterogeneity, analysis: Analysis) -> str:
    """A grader's errors shrink every task's rate towards the middle, by a known factor."""
    accuracy = 1 - analysis.false_pass - analysis.false_fail
    mean = (found.mean - analysis.false_pass) / accuracy
    said = "These figures are as graded, and a grader's errors look like luck."
    if not 0 < mean < 1:
        return f"{said} The error rates given cannot fit this pass rate."
    spread = (found.icc or 0) * found.mean * (1 - found.mean)
    icc = np.clip(spread / accuracy**2 / (mean * (1 - mean)), 0, 1)
    return f"{said} At the error rates given, the true icc is about {percent(icc, whole=True)}."
