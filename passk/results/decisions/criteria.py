"""What a gate measures: one run against a floor, or a candidate against its baseline.

A criterion takes the trials as it is given them. The gate asks it about several views of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from passk.model.analysis import Analysis
from passk.model.run import Run
from passk.results.decisions.grader_tolerance import counterpart
from passk.results.decisions.rulings import Ruling, Status
from passk.results.decisions.targets import Verdict, judge, what_clears
from passk.results.estimate import Estimate, estimates
from passk.stats.compare.best_of_many import widened_ends
from passk.stats.compare.drop import at_level, catchable_by_margin
from passk.stats.counts import Scope
from passk.stats.metrics import Metric
from passk.stats.sample import TaskSample
from passk.text.words import exact_percent, in_points, percent, points

HOW_OFTEN = "about 3 times in 4 (model-based)"


@dataclass(frozen=True)
class Criterion(ABC):
    runs: Sequence[Run]
    """They have the same tasks, and the one that is judged comes last."""
    labels: Sequence[str]
    k: int
    metric: Metric
    analysis: Analysis
    floor: float
    looks: int = 1

    def on(self, runs: Sequence[Run]) -> Self:
        return replace(self, runs=runs)

    def assuming(self, analysis: Analysis) -> Self:
        """The same criterion under other error rates of the grader."""
        return replace(self, analysis=analysis, metric=counterpart(self.metric, analysis))

    @property
    def symbol(self) -> str:
        return self.metric.symbol(self.k)

    @property
    @abstractmethod
    def estimate(self) -> Estimate:
        """The metric, or the difference in it."""

    @property
    @abstractmethod
    def figure(self) -> str:
        """The estimate as it is written."""

    @property
    @abstractmethod
    def verdict(self) -> Verdict:
        """On which side of the floor the estimate lies."""

    @abstractmethod
    def rulings(self) -> list[Ruling]:
        """Its checks, which are the same ones in the same order whatever the runs hold."""

    @abstractmethod
    def catches(self) -> tuple[float | None, str]:
        """The drop that a run of this size catches three times in four, and a sentence on it."""

    def too_few_trials(self, ruling: Ruling) -> Ruling:
        """An inconclusive forecast is more than sampling noise, so it cannot be waived."""
        return replace(
            ruling,
            status="unjudged",
            claim=f"too few trials were run to measure {self.symbol}",
            advice=lambda: f"Run {self.k:,} trials of every task.",
        )


class AboveFloor(Criterion):
    @cached_property
    def estimate(self) -> Estimate:
        return self._estimate(self.runs[0].sample, self.analysis.scope)

    @property
    def figure(self) -> str:
        return self.estimate.cell()

    @property
    def verdict(self) -> Verdict:
        return judge(self.estimate, self.floor)

    def rulings(self) -> list[Ruling]:
        sample, [label], scope = self.runs[0].sample, self.labels, self.analysis.scope
        status: Status = self.verdict
        detail = f"For {label}, {self.metric.name(self.k)} is {self.figure}"
        place = {"met": "above", "missed": "below"}.get(status, "on either side of")
        exact = self._estimate(sample, "suite") if status == "inconclusive" else None
        verb = "could be" if status == "inconclusive" else "is"
        if exact and judge(exact, self.floor) == "missed":
            status, verb, place = "unjudged", "is, on these exact tasks,", "below"
            detail += f", and at most {percent(exact.high)} on these exact tasks"
        elif exact and self.metric.learns:
            graded = self.assuming(self.analysis.as_graded)._estimate(sample, "suite")
            if judge(graded, self.floor) == "missed":
                status, verb, place = "unjudged", "is, as graded,", "below"
        floor = f"{place} the floor of {exact_percent(self.floor)}"
        ruling = Ruling(
            "Above the floor",
            status,
            f"{detail}; the floor is {exact_percent(self.floor)}",
            f"{self.symbol} of {label} {verb} {floor}",
            self.figure,
            lambda: what_clears(sample, self.estimate, self.k, self.floor, self.metric, scope),
        )
        if status == "unjudged":
            more = ", or label more trials" * self.metric.learns
            return [replace(ruling, advice=lambda: f"Improve the agent and run it again{more}.")]
        forecast = status == "inconclusive" and self.estimate.basis == "model"
        return [self.too_few_trials(ruling) if forecast else ruling]

    def catches(self) -> tuple[float | None, str]:
        sample = self.runs[0].sample
        if not sample.stopping:
            sample = at_level(sample, self.k, self.metric, self.floor)
        at_floor = self._estimate(sample, "suite")
        size = catchable_by_margin(at_floor.low, at_floor.high)
        if size > self.floor:
            return None, "This run is too small to show that any agent is below the floor."
        agent = f"an agent {whole_points(size)} below the floor"
        return size, f"A run of this size catches {agent} {HOW_OFTEN}."

    def _estimate(self, sample: TaskSample, scope: Scope) -> Estimate:
        found = estimates(sample, [self.k], self.metric, scope)[0]
        if self.looks == 1:
            return found
        low, high = widened_ends(sample.counts, self.k, self.metric, scope, self.looks)
        return replace(found, low=low, high=high)


def whole_points(drop: float) -> str:
    return in_points(points(drop, signed=False, whole=True))
