"""Is a cheap model with retries better than a costly one once?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from passk.model.analysis import Analysis
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.results.decisions.lineup import Lineup
from passk.results.estimate import Estimate, estimates, known, ks_up_to
from passk.results.result import Result
from passk.stats.arrays import Floats
from passk.stats.compare.retries import (
    expected_spend,
    pareto_frontier,
    spend_by_labels,
    success_within,
)
from passk.stats.counts import Basis, Scope
from passk.stats.intervals.dirichlet import Band
from passk.stats.metrics import PASS_AT_K
from passk.stats.sample import TaskSample
from passk.text.blocks import Block, Record, Table
from passk.text.words import amount, count, exact_percent, joined, listed, scope_line

MOST_TRIES = 256
_USUAL_TRIES = 8


@dataclass(frozen=True)
class RetryOption:
    """One model, tried until the checker accepts an answer or `tries` are used up."""

    model: str
    tries: int
    basis: Basis
    success: Estimate
    """The chance of ending with a right answer."""
    spend: float
    """The expected spend on one task."""
    spend_low: float
    spend_high: float
    """The ends of its 95% interval, which is for tasks like these in either scope."""
    cost_per_success: float | None
    on_frontier: bool = False
    """Whether no other option succeeds as often for less, by the estimates."""

    @property
    def label(self) -> str:
        allowed = "one try" if self.tries == 1 else f"up to {self.tries:,} tries"
        return f"{self.model} with {allowed}"

    @property
    def spend_span(self) -> str:
        low, high = amount(self.spend_low), amount(self.spend_high)
        return low if low == high else f"{low} to {high}"

    @property
    def spend_text(self) -> str:
        """The spend, with its interval unless that is a single figure."""
        value, span = amount(self.spend), self.spend_span
        return value if span == value else f"{value} ({span})"


@dataclass(frozen=True, kw_only=True)
class CostFrontier(Result):
    scope: Scope
    checker_false_pass: float
    shared_tasks: int
    options: tuple[RetryOption, ...]
    """From the lowest spend up."""
    unpriced: tuple[str, ...]
    """Models with neither a logged cost nor a price."""
    left_out: tuple[str, ...]
    """Models that ran too few of the tasks that most of the others ran."""
    remarks: tuple[str, ...]

    @property
    def best_single(self) -> RetryOption:
        return max((option for option in self.options if option.tries == 1), key=_chance)

    @property
    def choice(self) -> RetryOption:
        """The cheapest option that succeeds as often as the best single try."""
        once = self.best_single
        cheaper = (option for option in self.options if option.spend < once.spend)
        return next((option for option in cheaper if _chance(option) >= _chance(once)), once)

    @property
    def answer(self) -> str:
        once, match = self.best_single, self.choice
        if len({option.model for option in self.options}) == 1:
            most = max(self.options, key=lambda option: option.tries)
            if most.tries == 1:
                return f"{_described(once)}."
            return (
                f"{_described(once)}, and with up to {most.tries:,} tries on {most.success.text()} "
                f"for {most.spend_text}."
            )
        if match is once:
            return f"{_described(once)}, and nothing cheaper matches that, even with retries."
        close = match.success.low <= once.success.high or match.spend_high > once.spend_low
        doubt = " Chance could reverse that." if close else ""
        return (
            f"{_described(match)}, against {once.success.labelled()} for {amount(once.spend)} from "
            f"{once.label}.{doubt}"
        )

    @property
    def omissions(self) -> str | None:
        said = []
        if self.unpriced:
            said.append(f"No cost is known for {listed(self.unpriced)}" + hint("prices"))
        if self.left_out:
            said.append(f"{listed(self.left_out)} ran too few of these tasks.")
        return joined(*said) or None

    @property
    def method(self) -> str:
        rate = self.checker_false_pass
        wrong = f"{exact_percent(rate)} of wrong ones" if rate else "no wrong one"
        said = (
            f"Tries stop at the first answer that a checker accepts. It is taken to accept every "
            f"right answer and {wrong}. Spend is the mean over "
            f"{count(self.shared_tasks, 'shared task')}, in the currency of the log or the prices."
        )
        if self.scope == "suite":
            said += " Its range also allows for other tasks like these, so it errs wide."
        return " ".join([said, *self.remarks, scope_line(self.scope)])

    def table(self) -> Table:
        return Table(
            ["Model", "Tries", "Success", "Spend per task", "Cost per success", "Frontier"],
            [
                [
                    option.model,
                    f"{option.tries:,}",
                    option.success.cell(),
                    option.spend_text,
                    "" if option.cost_per_success is None else amount(option.cost_per_success),
                    "yes" if option.on_frontier else "",
                ]
                for option in self.options
            ],
        )

    def blocks(self) -> list[Block]:
        key = "An option is on the frontier if no cheaper one succeeds as often."
        return [joined(self.answer, self.omissions), self.table(), joined(key, self.method)]

    def records(self) -> list[Record]:
        return [vars(option) | dict(option.success.record("success")) for option in self.options]


def cost_frontier(
    lineup: Lineup,
    tries: int | None,
    *,
    prices: Mapping[str, float],
    checker_false_pass: float,
    analysis: Analysis,
) -> CostFrontier:
    """Every model with up to `tries` tries. A price per trial replaces the logged costs."""
    tries = tries or min(_USUAL_TRIES, max(sample.counts.median_n for sample in lineup.samples))
    if tries > MOST_TRIES:
        raise PasskError(f"Costs are worked out for at most {MOST_TRIES} tries.")
    options, unpriced = [], []
    for i, (run, sample) in enumerate(zip(lineup.runs, lineup.samples, strict=True)):
        priced = run.model in prices
        costs = np.full((len(sample), 2), prices[run.model]) if priced else lineup.outcome_costs(i)
        if costs is None:
            unpriced.append(run.model)
        else:
            options += _options(run.model, sample, costs, tries, checker_false_pass, analysis)
    if not options:
        raise PasskError(
            "These results record no cost. Give the price of one trial" + hint("prices")
        )
    options.sort(key=lambda option: (option.spend, -_chance(option)))
    frontier = pareto_frontier(*np.array([(one.spend, _chance(one)) for one in options]).T)
    return CostFrontier(
        scope=analysis.scope,
        checker_false_pass=checker_false_pass,
        shared_tasks=lineup.shared_tasks,
        options=tuple(
            replace(option, on_frontier=on)
            for option, on in zip(options, frontier.tolist(), strict=True)
        ),
        unpriced=tuple(unpriced),
        left_out=lineup.left_out,
        remarks=lineup.remarks(analysis),
    )


def with_checker(
    sample: TaskSample, tries: int, accepts_wrong: float, analysis: Analysis
) -> list[Estimate]:
    """The chance of ending with a right answer within 1, 2, ... tries."""
    curve = estimates(sample, range(1, tries + 1), analysis.corrected(PASS_AT_K), analysis.scope)
    success = np.array([success_within(row, accepts_wrong) for row in _band(curve)]).T.tolist()
    return [
        Estimate(known(value), low, high, one.basis)
        for (value, low, high), one in zip(success, curve, strict=True)
    ]


def _options(
    model: str,
    sample: TaskSample,
    costs: Floats,
    most: int,
    accepts_wrong: float,
    analysis: Analysis,
) -> list[RetryOption]:
    """One model's options. Those whose chance of success cannot be estimated are left out."""
    success = with_checker(sample, most, accepts_wrong, analysis)
    ks = np.array([tries for tries in ks_up_to(most) if success[tries - 1].value is not None])
    if not len(ks):
        return []
    metric, every = analysis.corrected(PASS_AT_K), range(1, most + 1)
    per_task = PASS_AT_K if metric.learns else metric
    pass_at = _band(estimates(sample, every, per_task, analysis.scope))
    spend = expected_spend(sample, costs, per_task, pass_at, accepts_wrong, ks)
    if metric.learns:
        corrected = _band(estimates(sample, every, metric, analysis.scope))
        spend = spend_by_labels(spend, pass_at.value, corrected, accepts_wrong, ks)
    options = []
    for tries, (spent, cheapest, dearest) in zip(
        ks.tolist(), np.transpose(spend).tolist(), strict=True
    ):
        chance = success[tries - 1]
        per_success = spent / chance.value if chance.value else None
        options.append(
            RetryOption(model, tries, chance.basis, chance, spent, cheapest, dearest, per_success)
        )
    return options


def _band(found: Sequence[Estimate]) -> Band:
    return Band(*np.array([(one.value, one.low, one.high) for one in found], float).T)


def _chance(option: RetryOption) -> float:
    return option.success.value or 0


def _described(option: RetryOption) -> str:
    spend = option.spend_text
    return f"{option.label} succeeds on {option.success.text()} at a cost of {spend} a task"
